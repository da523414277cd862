//! The places that may hold one value, and how instructions move it between them.

use pathfold_ir::{Body, Call, FunctionId, Op, Operand, Program, SlotId, Storage};

use crate::Point;

/// Longer chains of pointers are not followed.
const MOST_LOADS: usize = 3;

/// The value is reached from the root by adding each offset in turn, and loading. Indices are left out.
#[derive(Clone, PartialEq)]
struct Holder {
    root: Operand,
    offsets: Vec<u64>,
    /// Whether it is one element among others, which only its own function is likely to mean again.
    is_element: bool,
}

#[derive(Clone, Default)]
pub(super) struct Holders(Vec<Holder>);

impl Holders {
    pub(super) fn of_result(program: &Program, call: Point) -> Self {
        let holder = |to| Holder { root: Operand::Slot(to), offsets: Vec::new(), is_element: false };
        Self(call.call(program).and_then(|call| call.to).map(holder).into_iter().collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn holds(&self, operand: Operand) -> bool {
        self.under(operand).any(|holder| holder.offsets.is_empty())
    }

    /// Gives whether any was new.
    pub(super) fn include(&mut self, others: &Self) -> bool {
        let before = self.0.len();
        others.0.iter().for_each(|other| self.add(other.clone()));
        self.0.len() > before
    }

    pub(super) fn forget(&mut self, slot: Option<SlotId>) {
        self.0.retain(|holder| Some(holder.root) != slot.map(Operand::Slot));
    }

    /// Forgets the slots that hold the value itself and are not read again.
    pub(super) fn forget_dead(&mut self, is_live: impl Fn(SlotId) -> bool) {
        self.0
            .retain(|it| !matches!(it.root, Operand::Slot(slot) if it.offsets.is_empty() && !is_live(slot)));
    }

    fn add(&mut self, holder: Holder) {
        if holder.offsets.len() <= MOST_LOADS && !self.0.contains(&holder) {
            self.0.push(holder);
        }
    }

    fn under(&self, root: Operand) -> impl Iterator<Item = &Holder> {
        self.0.iter().filter(move |holder| holder.root == root)
    }

    /// Whether the instruction takes the value to point to something.
    pub(super) fn is_used_by(&self, op: &Op) -> bool {
        match *op {
            Op::Member { base: pointer, .. }
            | Op::Offset { base: pointer, .. }
            | Op::Load { address: pointer, .. }
            | Op::Store { address: pointer, .. }
            | Op::ZeroBytes { target: pointer, .. } => self.holds(pointer),
            Op::CopyBytes { target, source, .. } => self.holds(target) || self.holds(source),
            _ => false,
        }
    }

    pub(super) fn step(&mut self, program: &Program, at: Point, op: &Op) {
        let first = op.operands().first().copied().unwrap_or(Operand::Constant(0));
        let mut moved: Vec<_> = self.under(first).cloned().collect();
        match *op {
            Op::Copy { .. } | Op::Convert { .. } | Op::Widen { .. } => {}
            Op::Offset { .. } => moved.retain(|it| !it.offsets.is_empty()),
            Op::Member { offset, .. } => moved.retain_mut(|it| {
                it.offsets
                    .first_mut()
                    .and_then(|own| own.checked_sub(offset).map(|rest| *own = rest))
                    .is_some()
            }),
            Op::Load { .. } => moved.retain_mut(|it| !it.offsets.is_empty() && it.offsets.remove(0) == 0),
            Op::Store { address, value, .. } => {
                let place = Holder::pointed_to(program, at, address);
                let stored: Vec<_> = self.under(value).map(|inner| place.leading_to(inner)).collect();
                let is_overwritten =
                    |it: &Holder| it.root == place.root && it.offsets.starts_with(&place.offsets);
                self.0.retain(|it| place.is_element || !is_overwritten(it));
                return stored.into_iter().for_each(|holder| self.add(holder));
            }
            Op::CopyBytes { target, source, .. } => {
                return self.include_contents(
                    &self.clone(),
                    source,
                    &Holder::pointed_to(program, at, target),
                );
            }
            _ => moved.clear(),
        }
        self.forget(op.result());
        if let Some(to) = op.result() {
            moved.into_iter().for_each(|it| self.add(Holder { root: Operand::Slot(to), ..it }));
        }
    }

    /// What `others` have behind a pointer is now at a place.
    fn include_contents(&mut self, others: &Self, pointer: Operand, place: &Holder) {
        for inner in others.under(pointer) {
            let Some((first, rest)) = inner.offsets.split_first() else { continue };
            let inner = Holder { offsets: rest.to_vec(), ..inner.clone() };
            self.add(place.clone().moved(*first).leading_to(&inner));
        }
    }

    /// The same holders as a callee sees them.
    pub(super) fn on_entry(&self, callee: &Body, call: &Call) -> Self {
        let mut given = self.in_globals();
        for (argument, &parameter) in call.arguments.iter().zip(&callee.parameters) {
            let passed = self.under(argument.value).filter(|it| !it.is_element || it.offsets.is_empty());
            passed.for_each(|it| given.add(Holder { root: Operand::Slot(parameter), ..it.clone() }));
        }
        given
    }

    /// Those at a callee's exit, as its caller sees them.
    pub(super) fn after_return(mut self, program: &Program, callee: FunctionId, at: Point) -> Self {
        self.0.retain(|it| !it.is_element || it.offsets.is_empty());
        let mut seen = self.in_globals();
        let (Some(body), Some(call)) = (&program.functions[callee].body, at.call(program)) else {
            return seen;
        };
        let pointers = body.parameters.iter().copied().zip(call.arguments.iter().map(|it| it.value));
        for (parameter, pointer) in pointers.chain(body.result.zip(call.record)) {
            seen.include_contents(&self, Operand::Slot(parameter), &Holder::pointed_to(program, at, pointer));
        }
        if let Some((result, to)) = body.result.zip(call.to) {
            seen.forget(Some(to));
            for holder in self.under(Operand::Slot(result)) {
                seen.add(Holder { root: Operand::Slot(to), ..holder.clone() });
            }
        }
        seen
    }

    /// Whether a caller can see any of those at a function's exit.
    pub(super) fn outlive(&self, program: &Program, function: FunctionId) -> bool {
        let Some(body) = &program.functions[function].body else { return false };
        self.0.iter().any(|holder| match holder.root {
            Operand::Slot(slot) if body.parameters.contains(&slot) => !holder.offsets.is_empty(),
            Operand::Slot(slot) => body.result == Some(slot),
            _ => true,
        })
    }

    fn in_globals(&self) -> Self {
        let is_global = |it: &&Holder| matches!(it.root, Operand::Global(_)) && !it.is_element;
        Self(self.0.iter().filter(is_global).cloned().collect())
    }
}

impl Holder {
    /// The place that a pointer points to, in terms of variables rather than of temporaries.
    fn pointed_to(program: &Program, at: Point, pointer: Operand) -> Self {
        let itself = Self { root: pointer, offsets: vec![0], is_element: false };
        let (Operand::Slot(slot), Some(body)) = (pointer, &program.functions[at.function].body) else {
            return itself;
        };
        let is_temporary = body.slots[slot].name.is_none() && body.slots[slot].storage == Storage::Value;
        let earlier = &body.nodes[at.node].instrs[..at.instr as usize];
        let source = earlier.iter().rposition(|instr| is_temporary && instr.op.result() == Some(slot));
        let Some(index) = source else { return itself };
        let before = |pointer| Self::pointed_to(program, Point { instr: index as u32, ..at }, pointer);
        match earlier[index].op {
            Op::Copy { from: pointer, .. } | Op::Widen { pointer, .. } => before(pointer),
            Op::Member { base, offset, .. } => before(base).moved(offset),
            Op::Offset { base, .. } => Self { is_element: true, ..before(base) },
            Op::Load { address, .. } => before(address).leading_to(&itself),
            _ => itself,
        }
    }

    fn moved(mut self, bytes: u64) -> Self {
        self.offsets.last_mut().into_iter().for_each(|last| *last = last.wrapping_add(bytes));
        self
    }

    /// The holder that `inner` becomes when its root is stored here.
    fn leading_to(&self, inner: &Self) -> Self {
        let offsets = [&self.offsets[..], &inner.offsets].concat();
        Self { root: self.root, offsets, is_element: self.is_element || inner.is_element }
    }
}
