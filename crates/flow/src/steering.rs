//! Which variables steer execution: they index memory, size it, divide, are tested as floats, or end a loop or
//! a recursion.
//!
//! Making such a value conditional turns cheap concrete work into hard queries, so paths that differ in
//! one are better kept apart. This only guides that choice: any answer is sound.

use pathfold_ir::{
    Arithmetic, Body, Call, Condition, FloatKind, FunctionId, GlobalId, Op, Operand, Program, Scalar, SlotId,
    Terminator,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{CallGraph, Loops};

/// Something that holds values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Slot(FunctionId, SlotId),
    /// A scalar global, accessed by its name.
    Global(GlobalId),
    /// All other memory.
    Memory,
}

#[derive(Default)]
pub struct Steering {
    steers: FxHashSet<Holder>,
}

impl Steering {
    /// `is_indifferent` names the functions without a body that take a conditional argument in their stride.
    pub fn new(program: &Program, calls: &CallGraph, is_indifferent: impl Fn(FunctionId) -> bool) -> Self {
        let mut flows = Flows::default();
        for (function, body) in program.functions.iter().filter_map(|(id, it)| Some((id, it.body.as_ref()?)))
        {
            flows.function = function;
            flows.note_tests(body, calls.is_recursive(function));
            for instr in body.nodes.values().flat_map(|node| &node.instrs) {
                match &instr.op {
                    Op::Call(call) => {
                        flows.note_call(program, calls.targets(&call.callee), call, &is_indifferent)
                    }
                    op => flows.note(op),
                }
            }
        }
        let mut steers = FxHashSet::default();
        while let Some(holder) = flows.steering.pop() {
            if steers.insert(holder) {
                flows.steering.extend(flows.sources.get(&holder).into_iter().flatten());
            }
        }
        Self { steers }
    }

    pub fn steers(&self, holder: Holder) -> bool {
        self.steers.contains(&holder)
    }
}

#[derive(Default)]
struct Flows {
    function: FunctionId,
    sources: FxHashMap<Holder, Vec<Holder>>,
    steering: Vec<Holder>,
}

impl Flows {
    fn note_tests(&mut self, body: &Body, is_recursive: bool) {
        let loops = Loops::new(body);
        for (id, node) in body.nodes.iter() {
            let is_float = matches!(node.terminator,
                Terminator::Branch { condition, .. } if matches!(condition.ty, Scalar::Float(_)));
            if is_recursive || is_float || loops.test(id).is_some() {
                node.terminator.operands().into_iter().for_each(|operand| self.steer(operand));
            }
        }
    }

    fn note(&mut self, op: &Op) {
        match *op {
            Op::Offset { index: operand, .. }
            | Op::Create { size: operand, .. }
            | Op::Convert { to_ty: Scalar::Pointer, operand, .. }
            | Op::Convert { from_ty: Scalar::Float(_), to_ty: Scalar::Int { .. }, operand, .. } => {
                self.steer(operand)
            }
            Op::Compare { condition: Condition { ty: Scalar::Float(_), .. }, .. }
            | Op::Convert { to_ty: Scalar::Float(FloatKind::LongDouble), .. } => {
                op.operands().into_iter().for_each(|it| self.steer(it))
            }
            Op::Load { ty: Scalar::Pointer, .. } | Op::Store { ty: Scalar::Pointer, .. } => {}
            Op::Load { to, address, .. } => self.flow(Some(memory_at(address)), self.slot(to)),
            Op::Store { address, value, .. } => self.flow(self.holder(value), memory_at(address)),
            _ => {
                if let Op::Arithmetic {
                    op: Arithmetic::Divide | Arithmetic::Remainder,
                    ty: Scalar::Int { .. },
                    right,
                    ..
                } = *op
                {
                    self.steer(right);
                }
                if let Some(to) = op.result() {
                    op.operands()
                        .into_iter()
                        .for_each(|operand| self.flow(self.holder(operand), self.slot(to)));
                }
            }
        }
    }

    fn note_call(
        &mut self,
        program: &Program,
        targets: &[FunctionId],
        call: &Call,
        is_indifferent: impl Fn(FunctionId) -> bool,
    ) {
        for &callee in targets {
            let Some(body) = &program.functions[callee].body else {
                if !is_indifferent(callee) {
                    call.arguments.iter().for_each(|argument| self.steer(argument.value));
                }
                continue;
            };
            for (argument, &parameter) in call.arguments.iter().zip(&body.parameters) {
                self.flow(self.holder(argument.value), Holder::Slot(callee, parameter));
            }
            if let Some(to) = call.to {
                self.flow(body.result.map(|result| Holder::Slot(callee, result)), self.slot(to));
            }
        }
    }

    fn slot(&self, slot: SlotId) -> Holder {
        Holder::Slot(self.function, slot)
    }

    fn holder(&self, operand: Operand) -> Option<Holder> {
        match operand {
            Operand::Slot(slot) => Some(self.slot(slot)),
            _ => None,
        }
    }

    fn flow(&mut self, from: Option<Holder>, to: Holder) {
        self.sources.entry(to).or_default().extend(from);
    }

    fn steer(&mut self, operand: Operand) {
        self.steering.extend(self.holder(operand));
    }
}

fn memory_at(address: Operand) -> Holder {
    match address {
        Operand::Global(global) => Holder::Global(global),
        _ => Holder::Memory,
    }
}
