//! What some code may do with the value in a slot, and with its copies, also in the functions that it calls.

use fixedbitset::FixedBitSet;
use pathfold_ir::{Call, FunctionId, Id, NodeId, Op, Operand, Returns, Role, Scalar, SlotId, Storage, Table};

use super::memory_ssa::carried;
use super::{Facts, Handling, Point, body};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// It is released, returned, stored, or given to unknown code.
    Keep,
    Dereference,
}

/// The slots whose value may be used, and those that lead to such a value through memory.
#[derive(Clone, Default, PartialEq)]
pub struct Used(FixedBitSet);

impl Used {
    pub fn has(&self, slot: SlotId) -> bool {
        self.0.contains(itself(slot))
    }

    pub fn has_contents_of(&self, slot: SlotId) -> bool {
        self.has(slot) || self.0.contains(contents(slot))
    }
}

fn itself(slot: SlotId) -> usize {
    2 * slot.index()
}

fn contents(slot: SlotId) -> usize {
    2 * slot.index() + 1
}

impl Facts {
    /// In the whole of a function. That of all functions is worked out when it is first asked for.
    pub fn used(&self, how: Use, function: FunctionId) -> &Used {
        &self.uses_by_function(how)[function]
    }

    /// In some of its nodes, after which the slots in `lasting` may be used too.
    pub fn used_in(&self, how: Use, function: FunctionId, nodes: &[NodeId], lasting: &[SlotId]) -> Used {
        Finder::new(self, how, self.uses_by_function(how)).find(function, nodes, lasting)
    }

    fn uses_by_function(&self, how: Use) -> &Table<FunctionId, Used> {
        self.uses[how as usize].get_or_init(|| {
            let functions = &self.program.functions;
            let mut all: Table<_, _> = functions.ids().map(|_| Used::default()).collect();
            let mut pending: FixedBitSet = functions.ids().map(Id::index).collect();
            while let Some(function) = pending.minimum().map(FunctionId::new) {
                pending.remove(function.index());
                let Some(body) = &functions[function].body else { continue };
                let (nodes, result): (Vec<_>, _) = (body.nodes.ids().collect(), body.result.as_slice());
                let lasting = if how == Use::Keep { result } else { &[] };
                let used = Finder::new(self, how, &all).find(function, &nodes, lasting);
                let is_news = |&it: &SlotId| {
                    let known = &all[function];
                    (used.has(it), used.has_contents_of(it)) != (known.has(it), known.has_contents_of(it))
                };
                if body.parameters.iter().any(is_news) {
                    pending.extend(self.callers(function).iter().map(|call| call.function.index()));
                }
                all[function] = used;
            }
            all
        })
    }
}

struct Finder<'f> {
    facts: &'f Facts,
    how: Use,
    callees: &'f Table<FunctionId, Used>,
    pending: Vec<usize>,
    /// If the first is used, so is the second.
    implied: Vec<(usize, usize)>,
}

impl<'f> Finder<'f> {
    fn new(facts: &'f Facts, how: Use, callees: &'f Table<FunctionId, Used>) -> Self {
        Self { facts, how, callees, pending: Vec::new(), implied: Vec::new() }
    }

    fn find(mut self, function: FunctionId, nodes: &[NodeId], lasting: &[SlotId]) -> Used {
        let program = &*self.facts.program;
        self.pending.extend(lasting.iter().copied().map(itself));
        for (point, op) in nodes.iter().flat_map(|&node| Point::in_node(program, function, node)) {
            self.derive(op.result(), carried(op));
            match self.how {
                Use::Keep => self.keeping(point, op),
                Use::Dereference => {
                    let accesses = self.facts.accesses(point, op).into_iter().filter(|it| it.is_required);
                    accesses.for_each(|it| self.mark(it.pointer, itself));
                }
            }
            if let Op::Call(call) = op {
                self.facts.callees(point).iter().for_each(|&callee| self.pass(call, callee));
            }
        }
        self.implied.sort_unstable();
        let mut used = FixedBitSet::with_capacity(2 * body(program, function).slots.len());
        while let Some(next) = self.pending.pop() {
            if !used.put(next) {
                let implied = &self.implied[self.implied.partition_point(|it| it.0 < next)..];
                self.pending.extend(implied.iter().take_while(|it| it.0 == next).map(|it| it.1));
            }
        }
        Used(used)
    }

    fn mark(&mut self, operand: Operand, part: fn(SlotId) -> usize) {
        if let Operand::Slot(slot) = operand {
            self.pending.push(part(slot));
        }
    }

    fn derive(&mut self, to: Option<SlotId>, from: Option<Operand>) {
        if let (Some(to), Some(Operand::Slot(from))) = (to, from) {
            self.implied.extend([(itself(to), itself(from)), (contents(to), contents(from))]);
        }
    }

    /// A part of the operand is among what the holder has or leads to.
    fn hold(&mut self, holder: SlotId, operand: Operand, part: fn(SlotId) -> usize) {
        if let Operand::Slot(slot) = operand {
            self.implied.extend([(itself(holder), part(slot)), (contents(holder), part(slot))]);
        }
    }

    fn keeping(&mut self, point: Point, op: &Op) {
        match *op {
            Op::Store { address, value, .. } => self.store(point, address, value, itself),
            Op::CopyBytes { target, source, .. } => self.store(point, target, source, contents),
            Op::Load { to, ty: Scalar::Pointer, address, .. } => self.hold(to, address, contents),
            Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Int { .. }, operand, .. } => {
                self.mark(operand, itself);
            }
            Op::Convert { to, .. } | Op::Arithmetic { to, .. } | Op::Unary { to, .. } => {
                op.operands().into_iter().for_each(|from| self.derive(Some(to), Some(from)));
            }
            Op::Call(ref call) if self.facts.is_opaque(point, op) => {
                call.arguments.iter().for_each(|it| self.mark(it.value, itself));
            }
            Op::Call(ref call) => {
                let argument =
                    |index: usize| call.arguments.get(index).map_or(Operand::Constant(0), |it| it.value);
                for external in self.facts.externals_at(point) {
                    let takes_over = matches!(external.handling, Handling::Closes | Handling::Adopts);
                    if takes_over || matches!(external.role, Role::Free | Role::Reallocate) {
                        self.mark(argument(0), itself);
                    } else if external.role == Role::Copy {
                        self.store(point, argument(0), argument(1), contents);
                    }
                    let gives_pointer =
                        self.facts.program.types.scalar(call.result_ty) == Some(Scalar::Pointer);
                    if gives_pointer && matches!(external.returns, Returns::First | Returns::Anything) {
                        self.derive(call.to, Some(argument(0)));
                    }
                }
            }
            _ => {}
        }
    }

    /// What is stored in a local variable is kept only if that is.
    fn store(&mut self, at: Point, mut address: Operand, value: Operand, part: fn(SlotId) -> usize) {
        let body = body(&self.facts.program, at.function);
        for instr in body.nodes[at.node].instrs[..at.instr as usize].iter().rev() {
            if instr.op.result().map(Operand::Slot) == Some(address) {
                address = carried(&instr.op).unwrap_or(address);
            }
        }
        match address {
            Operand::Slot(slot) if body.slots[slot].storage == Storage::Object => {
                self.hold(slot, value, part)
            }
            _ => self.mark(value, part),
        }
    }

    fn pass(&mut self, call: &Call, callee: FunctionId) {
        let Some(body) = &self.facts.program.functions[callee].body else { return };
        let used = &self.callees[callee];
        for (index, argument) in call.arguments.iter().enumerate() {
            match body.parameters.get(index) {
                Some(&it) if used.has(it) => self.mark(argument.value, itself),
                Some(&it) if used.has_contents_of(it) => self.mark(argument.value, contents),
                None if self.how == Use::Keep => self.mark(argument.value, itself),
                _ => {}
            }
        }
    }
}
