//! The results of a function that have one incoming value, so that a call can be skipped (the paper's Rule 2).

use pathfold_ir::{FunctionId, Id, Op, Operand, Scalar, SlotId};

use super::{Facts, Point, SetId, body};

/// Bounds the recursion over a chain of copies.
const DEEPEST: u8 = 8;

/// A value in terms of the state at the call.
#[derive(Clone, Debug, PartialEq)]
pub enum Incoming {
    /// A constant, or the address of a global or a function.
    Fixed(Operand),
    Argument(usize),
    /// A pointer, that many bytes further on.
    Member(Box<Incoming>, u64),
    /// What this load of the callee finds at an address. The callee does not write there.
    Content(Box<Incoming>, Point),
}

pub struct Summary {
    pub result: Option<Incoming>,
    /// The pointers that every call stores: the store, its address and its value.
    pub stores: Vec<(Point, Incoming, Incoming)>,
}

impl Summary {
    pub fn new(facts: &Facts, function: FunctionId) -> Self {
        let (program, body) = (&*facts.program, body(&facts.program, function));
        let finder = Finder { facts, function };
        let returns_scalar = program.types.scalar(program.signature(function).result).is_some();
        let result = body.result.filter(|_| returns_scalar).and_then(|slot| finder.in_slot(slot, DEEPEST));
        let stores = Point::all(program, function).filter_map(|(point, op)| {
            let &Op::Store { address, ty: Scalar::Pointer, value, .. } = op else { return None };
            let (target, value) = (finder.incoming(address, DEEPEST)?, finder.incoming(value, DEEPEST)?);
            let is_certain = !facts.following(function, body.start, Some(point.node)).contains(&body.exit);
            let is_alone = finder.writers(facts.footprint(function, address, Some(8))) == 1;
            (is_certain && is_alone).then_some((point, target, value))
        });
        Self { result, stores: stores.collect() }
    }
}

struct Finder<'f> {
    facts: &'f Facts,
    function: FunctionId,
}

impl Finder<'_> {
    fn incoming(&self, operand: Operand, depth: u8) -> Option<Incoming> {
        match operand {
            Operand::Slot(slot) => self.in_slot(slot, depth.checked_sub(1)?),
            fixed => Some(Incoming::Fixed(fixed)),
        }
    }

    fn in_slot(&self, slot: SlotId, depth: u8) -> Option<Incoming> {
        let program = &self.facts.program;
        let argument = body(program, self.function).parameters.iter().position(|&it| it == slot);
        let assignments = Point::all(program, self.function)
            .filter(|(_, op)| op.result() == Some(slot) && !matches!(op, Op::Unset { .. }));
        let assigned = assignments.map(|(point, op)| self.assigned(point, op, depth));
        let mut values = argument.map(|index| Some(Incoming::Argument(index))).into_iter().chain(assigned);
        let first = values.next()??;
        values.all(|other| other.as_ref() == Some(&first)).then_some(first)
    }

    fn assigned(&self, point: Point, op: &Op, depth: u8) -> Option<Incoming> {
        match *op {
            Op::Copy { from, .. } | Op::Widen { pointer: from, .. } => self.incoming(from, depth),
            Op::Member { base, offset, .. } => {
                Some(Incoming::Member(self.incoming(base, depth)?.into(), offset))
            }
            Op::Load { ty, address, bits: None, .. } => {
                let is_stable =
                    self.writers(self.facts.footprint(self.function, address, Some(ty.size()))) == 0;
                Some(Incoming::Content(self.incoming(address, depth).filter(|_| is_stable)?.into(), point))
            }
            _ => None,
        }
    }

    /// How many instructions may write one of these cells.
    fn writers(&self, cells: SetId) -> usize {
        let facts = self.facts;
        let cells = facts.with_aliases(&facts.cells(cells).iter().map(|it| it.index()).collect());
        let overlaps = |set| facts.meets(set, &cells);
        let is_written = |effects: &super::Effects| !effects.writes.is_disjoint(&cells);
        let writes = |&(point, op): &(Point, &Op)| {
            let mut accesses = facts.accesses(point, op).into_iter();
            accesses.any(|it| it.writes && overlaps(facts.footprint(self.function, it.pointer, it.size)))
                || facts.callees(point).iter().any(|&callee| is_written(facts.effects(callee)))
                || (facts.is_opaque(point, op) && is_written(&facts.opaque))
        };
        Point::all(&facts.program, self.function).filter(writes).count()
    }
}
