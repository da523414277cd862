//! Where threads must be able to switch, besides where they synchronise. A run learns that as it goes.
//!
//! To switch only at synchronisation misses nothing as long as nothing races. So each conflict that a walk meets is
//! noted, and the search starts again with a pause at the accesses that it is about.

use pathfold_ir::{Callee, FunctionId, GlobalId, NodeId, Op, Operand, Role, Span, library_function};
use pathfold_state::cell::NEWEST_OBJECT;
use pathfold_state::{ObjectId, Origin, Value};

use crate::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contested {
    Global(GlobalId),
    /// The variables or blocks that are declared or allocated here.
    Made(Span),
    /// What pointer inputs point to.
    Inputs,
    /// This access or call, which is about the library's own state.
    Access(Span),
    /// An instruction that ends the path, or leaves inputs behind. The others must get to see what came before it.
    Instruction(FunctionId, NodeId, u32),
    /// What a thread does after this join depends on the others, so it cannot be foreseen.
    Join(Span),
    /// Every access, for comparing with all of the above.
    Everything,
}

impl Path<'_> {
    pub(super) fn is_contested(&self, contested: Contested) -> bool {
        self.settings.contested.iter().any(|&it| it == contested || it == Contested::Everything)
    }

    pub(super) fn contest(&mut self, contested: Contested) {
        if !self.is_contested(contested) && !self.ledger.contested.contains(&contested) {
            self.ledger.contested.push(contested);
        }
    }

    /// Nothing for the library's own.
    pub(super) fn kind_of_object(&self, object: ObjectId) -> Option<Contested> {
        match self.state.objects().get(object)?.origin {
            Origin::Global(global) => Some(Contested::Global(global)),
            Origin::Stack { span, .. } | Origin::Heap(span) => Some(Contested::Made(span)),
            Origin::Input(_) => Some(Contested::Inputs),
            Origin::Null | Origin::Function(_) | Origin::Library(_) | Origin::Lazy(_) => None,
        }
    }

    pub(super) fn this_instruction(&self) -> Contested {
        Contested::Instruction(self.state.frame().function, self.state.at().node, self.state.at().instr)
    }

    /// Whether the next instruction, or the return if there is none, may be one that has been contested.
    pub(super) fn is_at_contested(&self, op: Option<&Op>) -> bool {
        if self.settings.contested.is_empty() {
            return false;
        }
        let is_one = |operand| self.may_point_to_contested(operand);
        let is_site = || self.is_contested(Contested::Access(self.caret()));
        self.settings.contested.contains(&self.this_instruction())
            || match op {
                Some(
                    &(Op::Load { address, .. }
                    | Op::Store { address, .. }
                    | Op::ZeroBytes { target: address, .. }),
                ) => is_one(address) || is_site(),
                Some(&Op::CopyBytes { target, source, .. }) => is_one(target) || is_one(source) || is_site(),
                Some(&Op::Destroy { slot }) => is_one(Operand::Slot(slot)),
                Some(Op::Call(call)) => {
                    let callee = if let Callee::Direct(it) = call.callee {
                        Some(&self.program.functions[it])
                    } else {
                        None
                    };
                    let types = &self.program.types;
                    let mut pointers = call
                        .arguments
                        .iter()
                        .filter(|it| types.element(it.ty).is_some() || types.scalar(it.ty).is_none());
                    match callee {
                        Some(callee) if callee.body.is_some() => {
                            pointers.any(|it| types.scalar(it.ty).is_none() && is_one(it.value))
                        }
                        Some(callee) if self.code.library.synchronises(&callee.name) => {
                            self.settings.contested.contains(&Contested::Access(self.caret()))
                        }
                        // These reach more than their arguments point to.
                        Some(callee)
                            if callee.name.starts_with('v')
                                || library_function(&callee.name).role == Role::Opaque =>
                        {
                            true
                        }
                        _ => pointers.any(|it| is_one(it.value)) || is_site(),
                    }
                }
                Some(_) => false,
                None => self.is_at_return() && self.has_contested_variable(),
            }
    }

    pub(super) fn is_at_return(&self) -> bool {
        self.state.at().node == self.state.frame().body.exit
    }

    fn may_point_to_contested(&self, operand: Operand) -> bool {
        match self.peek_any_operand(operand) {
            Value::Pointer(pointer) => self.is_contested_object(pointer.object),
            Value::NULL | Value::Unset => false,
            _ => true,
        }
    }

    pub fn is_contested_object(&self, object: ObjectId) -> bool {
        self.kind_of_object(object).is_some_and(|it| self.is_contested(it))
            && !self.state[object].header.is_read_only
    }

    fn has_contested_variable(&self) -> bool {
        let older = |&object: &ObjectId| match self.state[object].origin {
            Origin::Stack { older, .. } => Some(older),
            _ => None,
        };
        std::iter::successors(self.state.peek(NEWEST_OBJECT), older).any(|it| self.is_contested_object(it))
    }

    pub(super) fn peek_any_operand(&self, operand: Operand) -> Value {
        match operand {
            Operand::Slot(slot) => self.state.peek_slot(self.state.frame().slot(slot)),
            Operand::Constant(bits) => Value::Known(bits),
            Operand::Global(global) => self.global_pointer(global).into(),
            Operand::Function(_) => Value::NULL,
        }
    }
}
