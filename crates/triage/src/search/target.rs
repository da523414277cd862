//! What a search is after, and by which route.

use pathfold_exec::place;
use pathfold_flow::{Facts, Handling, Point};
use pathfold_ir::{Argument, Call, FunctionId, Op, Operand, Program, Role, Scalar, Span};
use pathfold_wire::{Finding, Kind, Witness};

use crate::Fault;

/// A fault of one kind at any of some instructions.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) fault: Fault,
    pub(crate) sinks: Vec<Point>,
    /// The functions through which the report says that the value passes.
    pub(crate) through: Vec<FunctionId>,
    /// Where the report says that the pointer becomes null or is freed. The search is steered there first.
    pub(crate) source: Option<Point>,
    /// For a fault of one block, stream or descriptor: the calls that lead to the one which makes it, or which fails.
    pub(crate) origin: Vec<Point>,
    pub(crate) arguments: Arguments,
}

/// The arguments of a call that a report is about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Arguments {
    /// Those that a function of the library goes through.
    #[default]
    Followed,
    /// Every pointer, since it is wrong even to pass it on.
    All,
    Only(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Route {
    /// From this entry, as `check` runs it, and perhaps on one input.
    Exact(FunctionId, Option<Box<Witness>>),
    /// From the first function in any state, by a call of each next one. The last holds the sink.
    Lazy { chain: Vec<FunctionId>, zeal: Zeal },
}

/// How much a lazy search tries to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zeal {
    /// It goes on past a doubt, in the hope of a trace.
    Trace,
    /// It ends as soon as it can no longer refute, and summarises a loop as soon as that forks.
    Proof,
    /// Like the paper, it takes unknown objects to be distinct. So it finds more traces, and its silence shows nothing.
    Bold,
}

impl Target {
    pub(crate) fn new(fault: Fault) -> Self {
        let (sinks, through, source, origin, arguments) = Default::default();
        Self { fault, sinks, through, source, origin, arguments }
    }

    /// The values at an instruction that a fault of the target's kind would be due to.
    pub(crate) fn operands_at(&self, facts: &Facts, point: Point) -> Vec<Operand> {
        use pathfold_ir::Arithmetic::{Divide, Remainder};
        let program = &*facts.program;
        let op = point.get(program).map(|instr| &instr.op);
        match (self.fault, op) {
            // Analyzers place a fault within `assert(…)` at the macro's name.
            (Fault::Uninitialised(_), _) if facts.externals_at(point).any(|it| it.role == Role::Assume) => {
                Vec::new()
            }
            (Fault::Uninitialised(_), Some(Op::Create { size: Operand::Constant(_), .. })) => Vec::new(),
            (Fault::Uninitialised(_), Some(&Op::Load { to, address, .. })) => {
                vec![Operand::Slot(to), address]
            }
            (Fault::Uninitialised(_), _) => {
                point.operands(program).into_iter().filter(|it| !matches!(it, Operand::Function(_))).collect()
            }
            (Fault::ReturnedLocal, None) => {
                let body = program.functions[point.function].body.as_ref();
                Vec::from_iter(body.and_then(|it| it.result).map(Operand::Slot))
            }
            (Fault::Bounds, Some(&Op::CheckIndex { index, .. })) => vec![index],
            (_, Some(Op::Call(call))) if self.arguments != Arguments::Followed => {
                let is_meant = |&(index, it): &(usize, &Argument)| {
                    [Arguments::All, Arguments::Only(index)].contains(&self.arguments)
                        && program.types.scalar(it.ty).is_none_or(|it| it == Scalar::Pointer)
                };
                call.arguments.iter().enumerate().filter(is_meant).map(|it| it.1.value).collect()
            }
            _ if matches!(self.arguments, Arguments::Only(_)) => Vec::new(),
            (Fault::Null | Fault::UseAfterFree | Fault::Bounds, Some(op)) => {
                // A null that is spelled out for an optional argument is meant.
                let accesses = facts.accesses(point, op).into_iter();
                let arguments = point.call(program).into_iter().flat_map(|it| &it.arguments);
                let copied = arguments
                    .filter(|it| self.fault != Fault::Bounds && program.types.scalar(it.ty).is_none());
                accesses
                    .filter(|it| it.is_required || it.pointer != Operand::Constant(0))
                    .map(|it| it.pointer)
                    .chain(copied.map(|it| it.value))
                    .collect()
            }
            (Fault::DoubleFree, _) => Vec::from_iter(facts.freed_at(point)),
            (
                Fault::Division,
                Some(&Op::Arithmetic { op: Divide | Remainder, ty: Scalar::Int { .. }, right, .. }),
            ) => {
                vec![right]
            }
            (fault, Some(Op::Call(call))) if fault.follows_failure() => {
                let is_plain = facts.externals_at(point).any(|it| it.handling != Handling::Closes);
                Vec::from_iter(stream_of(program, call).filter(|_| is_plain))
            }
            (Fault::ClosedDescriptor | Fault::InvalidDescriptor, Some(Op::Call(call))) => {
                let numbers =
                    call.arguments.iter().filter(|it| program.types.scalar(it.ty) == Some(Scalar::INT));
                numbers.map(|it| it.value).filter(|it| matches!(it, Operand::Slot(_))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Where a run reports the fault.
    pub(crate) fn carets(&self, program: &Program) -> impl Iterator<Item = Span> {
        let points = if self.fault.is_leak() { self.source.as_slice() } else { &self.sinks };
        points.iter().map(move |point| {
            let span = point.span(program);
            Span { start: point.get(program).map_or(span.start, |it| it.caret), ..span }
        })
    }

    /// What a run calls the fault. To close a stream twice is to use it after it is freed.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        [self.fault.kind()].into_iter().chain((self.fault == Fault::DoubleFree).then_some(Kind::UseAfterFree))
    }

    pub(crate) fn is_shown_by(&self, facts: &Facts, finding: &Finding) -> bool {
        // A finding names the allocation alone, which a wrapper makes for many callers.
        let is_only_way = |call: &Point| facts.callers(call.function).len() == 1;
        self.kinds().any(|it| it == finding.kind)
            && self.origin.iter().skip(1).all(is_only_way)
            && self.carets(&facts.program).any(|it| place(&facts.program.sources, it) == finding.place)
    }
}

pub(super) fn stream_of(program: &Program, call: &Call) -> Option<Operand> {
    call.arguments.iter().find(|it| program.types.name(it.ty).ends_with("FILE *")).map(|it| it.value)
}
