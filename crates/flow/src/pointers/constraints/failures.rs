//! The allocations that may give null: those that the program tests, as in an ordinary run, or all.

use pathfold_ir::{FunctionId, Operand, Program, Returns, Role};
use rustc_hash::FxHashMap;

use crate::pointers::points_to::Solver;
use crate::{NullTests, Point};

/// An allocation with more stacks of callers than this, or whose result takes more nodes to follow through them, is
/// taken to be tested by one of them.
const MOST_STACKS: usize = 256;
const MOST_NODES: u64 = 4096;

impl Solver<'_> {
    pub(super) fn let_allocations_fail(&mut self, tests: &mut NullTests, all_may_fail: bool) {
        let program = self.program;
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        let mut sites = Vec::new();
        for (&point, callees) in &self.callees {
            for &callee in callees {
                callers.entry(callee).or_default().push(point);
                let external = self.externals[callee];
                let allocator =
                    external.filter(|it| matches!(it.returns, Returns::Block | Returns::ZeroedBlock));
                sites.extend(allocator.map(|it| (point, it)));
            }
        }
        for (point, external) in sites {
            let Some(call) = point.call(program) else { continue };
            let only_frees = external.role == Role::Reallocate
                && call.arguments.iter().skip(1).any(|it| it.value == Operand::Constant(0));
            if (all_may_fail
                || only_frees
                || external.opens_stream()
                || is_tested(program, tests, &callers, point))
                && self.failing.insert(point)
                && let Some(to) = call.to
            {
                self.assign(point.function, to, point.function, Operand::Constant(0));
            }
        }
    }
}

/// Whether it is under some stack of callers.
fn is_tested(
    program: &Program,
    tests: &mut NullTests,
    callers: &FxHashMap<FunctionId, Vec<Point>>,
    allocation: Point,
) -> bool {
    let mut stacks = vec![vec![allocation]];
    let most_work = tests.work + MOST_NODES;
    for _ in 0..MOST_STACKS {
        let Some(stack) = stacks.pop() else { return false };
        if tests.work > most_work {
            break;
        }
        let mut is_read_whole = false;
        let end = std::iter::from_fn(|| {
            is_read_whole = true;
            None
        });
        if tests.of(program, stack.iter().copied().chain(end)).is_tested {
            return true;
        }
        // The answer asked for a further caller.
        let outer = callers.get(&stack[stack.len() - 1].function).filter(|_| is_read_whole);
        stacks.extend(outer.into_iter().flatten().map(|&call| [&stack[..], &[call]].concat()));
    }
    true
}
