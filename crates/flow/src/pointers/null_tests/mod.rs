//! Whether a program tests the result of an allocation.
//!
//! The result is followed from its call through variables, members and parameters, and back to the callers that
//! are under way. A test counts if it comes before any use of the block. After a use, it counts only if it can
//! see nothing but this result: the test that ends a walk along a list is not about allocation.

mod decisions;
mod holders;

use std::collections::VecDeque;

use pathfold_ir::{Call, Callee, FunctionId, Op, Operand, Program, SlotId};
use rustc_hash::FxHashMap;

use self::decisions::{Test, only_source, test_at};
use self::holders::Holders;
use crate::{Liveness, Point};

/// How far a result is followed: through so many callers, into calls so deep, and over so many nodes.
const MOST_CALLS: usize = 5;
const MOST_NODES: u32 = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Testing {
    pub is_tested: bool,
    /// Whether the same call may have another answer under other callers.
    pub depends_on_callers: bool,
}

pub struct NullTests {
    has_tests: bool,
    /// The nodes that all walks have passed so far.
    pub(super) work: u64,
    answers: FxHashMap<Vec<Point>, Testing>,
    liveness: FxHashMap<FunctionId, Liveness>,
}

impl NullTests {
    pub fn new(program: &Program) -> Self {
        let mut points =
            program.functions.ids().flat_map(|function| Point::with_decisions(program, function));
        Self {
            has_tests: points.any(|point| test_at(program, point).is_some()),
            work: 0,
            answers: FxHashMap::default(),
            liveness: FxHashMap::default(),
        }
    }

    /// `calls` are those under way, from the allocation outwards.
    pub fn of(&mut self, program: &Program, calls: impl Iterator<Item = Point>) -> Testing {
        let (mut stack, mut testing) = (Vec::new(), Testing::default());
        for call in calls.take(if self.has_tests { MOST_CALLS } else { 0 }) {
            stack.push(call);
            if let Some(body) = &program.functions[call.function].body {
                self.liveness.entry(call.function).or_insert_with(|| Liveness::new(body));
            }
            let answer = self.answers.get(&stack).copied().unwrap_or_else(|| {
                let (answer, nodes) = Walk::answer(program, &self.liveness, &stack);
                self.work += u64::from(nodes);
                *self.answers.entry(stack.clone()).or_insert(answer)
            });
            testing.is_tested = answer.is_tested;
            testing.depends_on_callers |= answer.depends_on_callers;
            if !answer.depends_on_callers {
                break;
            }
        }
        testing
    }
}

/// What holds the result on the paths that have not used the block, and on those that have.
type Reached = [Option<Holders>; 2];

struct Walk<'p> {
    program: &'p Program,
    /// Of the functions whose calls are under way.
    liveness: &'p FxHashMap<FunctionId, Liveness>,
    /// The call from which the result has just come back.
    call: Point,
    /// Whether that call returns this result or null, and nothing else.
    is_direct: bool,
    /// The tests that are met before a use, and after one.
    tests: [Vec<Point>; 2],
    has_direct_test: bool,
    nodes: u32,
}

impl<'p> Walk<'p> {
    /// Also gives how many nodes it has passed.
    fn answer(
        program: &'p Program,
        liveness: &'p FxHashMap<FunctionId, Liveness>,
        stack: &[Point],
    ) -> (Testing, u32) {
        let (tests, call) = (Default::default(), stack[0]);
        let mut walk =
            Self { program, liveness, call, is_direct: true, tests, has_direct_test: false, nodes: 0 };
        let mut reached = [Some(Holders::of_result(program, call)), None];
        for (depth, &call) in stack.iter().enumerate() {
            if let Some(callee) = depth.checked_sub(1).map(|inner| stack[inner].function) {
                reached = reached.map(|it| Some(it?.after_return(program, callee, call)));
            }
            walk.call = call;
            reached = walk.follow(Point { instr: call.instr + 1, ..call }, reached, 0);
            if walk.has_direct_test || reached.iter().all(Option::is_none) {
                break;
            }
            let result = program.functions[call.function].body.as_ref().and_then(|body| body.result);
            let exit = Point::exit(program, call.function);
            walk.is_direct &= result.is_some_and(|result| walk.is_only_source(exit, result, true));
        }
        let [early, late] = &walk.tests;
        let is_tested = walk.has_direct_test || early.iter().any(|test| !late.contains(test));
        let leaves = |it: &Holders| it.outlive(program, walk.call.function);
        let goes_on = reached[0].as_ref().is_some_and(leaves) || (walk.is_direct && reached[1].is_some());
        (Testing { is_tested, depends_on_callers: !is_tested && goes_on }, walk.nodes)
    }

    fn is_only_source(&self, at: Point, slot: SlotId, or_constant: bool) -> bool {
        only_source(self.program, &self.liveness[&at.function].predecessors, at, slot, self.call, or_constant)
    }

    /// Gives what reaches the function's exit.
    fn follow(&mut self, start: Point, holders: Reached, depth: usize) -> Reached {
        let Some(body) = &self.program.functions[start.function].body else { return holders };
        let mut pending: VecDeque<_> = each(holders).map(|(is_used, it)| (start, is_used, it)).collect();
        let mut seen: FxHashMap<_, Holders> = FxHashMap::default();
        let mut at_exit = Reached::default();
        while let Some((point, mut is_used, mut holders)) = pending.pop_front() {
            if self.nodes == MOST_NODES || self.has_direct_test {
                break;
            } else if point.instr == 0 {
                if depth == 0 {
                    holders.forget_dead(|slot| self.liveness[&point.function].is_live(point.node, slot));
                }
                if !seen.entry((point.node, is_used)).or_default().include(&holders) {
                    continue;
                }
                self.nodes += 1;
            }
            if (depth == 0 && point == self.call) || !self.passes(point, is_used, &holders, depth) {
                continue;
            }
            let next = Point { instr: point.instr + 1, ..point };
            match point.get(self.program).map(|instr| &instr.op) {
                Some(Op::Call(call)) => {
                    for (uses, holders) in each(self.cross_call(point, call, is_used, holders, depth)) {
                        pending.push_front((next, uses, holders));
                    }
                }
                Some(op) => {
                    is_used |= holders.is_used_by(op);
                    holders.step(self.program, point, op);
                    pending.push_front((next, is_used, holders));
                }
                None if point.node == body.exit => {
                    at_exit[usize::from(is_used)].get_or_insert_default().include(&holders);
                }
                None => pending.extend(
                    (body.nodes[point.node].terminator.successors())
                        .map(|node| (Point { node, instr: 0, ..point }, is_used, holders.clone())),
                ),
            }
        }
        at_exit
    }

    /// Notes a test of the result, if there is one here. Gives whether the result is still in doubt after it.
    fn passes(&mut self, point: Point, is_used: bool, holders: &Holders, depth: usize) -> bool {
        let Some(slot) = test_at(self.program, point).filter(|&slot| holders.holds(Operand::Slot(slot)))
        else {
            return true;
        };
        // What is written before the call is met only on the way round a loop, and asks whether to allocate.
        let is_earlier = depth == 0 && point.span(self.program).end <= self.call.span(self.program).start;
        match Test::purpose(self.program, point, slot) {
            Test::Assertion => false,
            Test::Failure if !is_earlier => {
                self.tests[usize::from(is_used)].push(point);
                self.has_direct_test |=
                    depth == 0 && self.is_direct && self.is_only_source(point, slot, false);
                is_used
            }
            _ => true,
        }
    }

    fn cross_call(
        &mut self,
        at: Point,
        call: &Call,
        is_used: bool,
        holders: Holders,
        depth: usize,
    ) -> Reached {
        let only =
            |is_used: bool, holders| if is_used { [None, Some(holders)] } else { [Some(holders), None] };
        let is_given = call.arguments.iter().any(|argument| holders.holds(argument.value));
        let mut kept = holders.clone();
        kept.forget(call.to);
        let Callee::Direct(callee) = call.callee else { return only(is_used, kept) };
        let function = &self.program.functions[callee];
        let Some(body) = function.body.as_ref().filter(|_| depth < MOST_CALLS) else {
            let ends = function.never_returns || (is_given && function.name == "free");
            return if ends { Reached::default() } else { only(is_used || is_given, kept) };
        };
        let given = holders.on_entry(body, call);
        if given.is_empty() || decisions::is_assertion(&function.name) {
            return only(is_used, kept);
        }
        let start = Point { function: callee, node: body.start, instr: 0 };
        self.follow(start, only(is_used, given), depth + 1).map(|returned| {
            let mut holders = returned?.after_return(self.program, callee, at);
            holders.include(&kept);
            Some(holders)
        })
    }
}

fn each(reached: Reached) -> impl Iterator<Item = (bool, Holders)> {
    [false, true].into_iter().zip(reached).filter_map(|(is_used, holders)| Some((is_used, holders?)))
}
