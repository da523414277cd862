//! What a search is after, and by which route.

use pathfold_flow::{Facts, Point, Waypoint};
use pathfold_ir::{FunctionId, Op, Operand, Role};
use pathfold_wire::Kind;

/// A fault of one kind at any of some instructions.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) kind: Kind,
    pub(crate) sinks: Vec<Point>,
    /// The functions through which the report says that the value passes.
    pub(crate) through: Vec<FunctionId>,
    /// Where the report says that the pointer becomes null or is freed. The search is steered there first.
    pub(crate) source: Option<Point>,
    /// The report's value flow, if it is known to the instruction.
    pub(crate) waypoints: Vec<Waypoint>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// From this entry, as `check` runs it.
    Exact(FunctionId),
    /// From the first function in any state, by a call of each next one. The last holds the sink.
    Lazy { chain: Vec<FunctionId>, zeal: Zeal },
    /// Along the target's waypoints. Each attempt takes some sides in another order.
    Hunt { attempt: u32 },
}

/// How much a lazy search tries to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zeal {
    /// It goes on past a doubt, in the hope of a trace.
    Trace,
    /// It ends as soon as it can no longer refute.
    Proof,
    /// The same, with fewer paths: it summarises each loop after one iteration.
    ShortProof,
    /// With fewer still: its slice is narrow, and a loop is summarised from its start.
    NarrowProof,
}

impl Target {
    /// Only an exact search knows the other kinds.
    pub(crate) fn is_traced_lazily(kind: Kind) -> bool {
        Self::is_refutable(kind) || kind == Kind::UninitializedRead
    }

    pub(crate) fn is_refutable(kind: Kind) -> bool {
        matches!(kind, Kind::NullDereference | Kind::UseAfterFree | Kind::DoubleFree | Kind::DivisionByZero)
    }

    /// The values at an instruction that a fault of the target's kind would be due to.
    pub(crate) fn operands_at(&self, facts: &Facts, point: Point) -> Vec<Operand> {
        use pathfold_ir::Arithmetic::{Divide, Remainder};
        if self.kind == Kind::UninitializedRead {
            // Analyzers place a fault within `assert(…)` at the macro's name.
            if facts.externals_at(point).any(|it| it.role == Role::Assume) {
                return Vec::new();
            }
            let loaded = point
                .get(&facts.program)
                .and_then(|it| matches!(it.op, Op::Load { .. }).then(|| it.op.result())?);
            return loaded.map(Operand::Slot).into_iter().chain(point.operands(&facts.program)).collect();
        }
        let Some(op) = point.get(&facts.program).map(|instr| &instr.op) else { return Vec::new() };
        match (self.kind, op) {
            (Kind::NullDereference | Kind::UseAfterFree, _) => {
                // A null that is spelled out for an optional argument is meant.
                let accesses = facts.accesses(point, op).into_iter();
                accesses
                    .filter(|it| it.is_required || it.pointer != Operand::Constant(0))
                    .map(|it| it.pointer)
                    .collect()
            }
            (Kind::DoubleFree, _) => Vec::from_iter(facts.freed_at(point)),
            (
                Kind::DivisionByZero,
                &Op::Arithmetic {
                    op: Divide | Remainder, ty: pathfold_ir::Scalar::Int { .. }, right, ..
                },
            ) => vec![right],
            _ => Vec::new(),
        }
    }
}
