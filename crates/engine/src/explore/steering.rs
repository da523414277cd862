//! Explorations that leave sides out on purpose: sweeps, branch coverage, and retracing one path.

use pathfold_ir::{FunctionId, NodeId, NodeKind};
use pathfold_wire::{Coverage, Cut, CutReason, Options};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Fork;
use crate::machine::{Halt, Machine, Step};
use crate::record::Guide;

/// How often a covered side is taken again in the hope of a new branch.
const MOST_FRUITLESS_VISITS: u32 = 64;

#[derive(Clone, Copy)]
pub(crate) enum Budget {
    Steps(u64),
    Work(u64),
}

pub(crate) struct Steering {
    /// In a sweep, the spending at which the current subtree is given up.
    deadline: u64,
    /// In a sweep, the least that is worth giving to a side.
    least_ration: u64,
    counts_steps: bool,
    /// The subtrees given up so far.
    pub(crate) abandoned: u64,
    covered: FxHashSet<(FunctionId, NodeId)>,
    fruitless: FxHashMap<(FunctionId, NodeId), u32>,
    pub(crate) guide: Option<Guide>,
    /// Whether [`Machine::steer`] has anything to do.
    pub(crate) is_active: bool,
}

impl Steering {
    pub(crate) fn new(options: &Options) -> Self {
        let is_active = options.coverage == Coverage::Branches;
        let (covered, fruitless) = Default::default();
        Self {
            deadline: u64::MAX,
            least_ration: 0,
            counts_steps: false,
            abandoned: 0,
            covered,
            fruitless,
            guide: None,
            is_active,
        }
    }
}

impl Machine<'_> {
    /// Shares a budget among the sides of the early forks, so that no subtree can hide its siblings.
    pub(crate) fn sweep(&mut self, budget: Budget) {
        self.steering.counts_steps = matches!(budget, Budget::Steps(_));
        let (Budget::Steps(amount) | Budget::Work(amount)) = budget;
        (self.steering.deadline, self.steering.least_ration) = (amount, amount / 32);
        self.steering.is_active = true;
    }

    /// How much of a sweep's budget is used.
    fn spent(&self) -> u64 {
        if self.steering.counts_steps { self.ledger.steps } else { self.work() }
    }

    /// Called before each step.
    pub(crate) fn steer(&mut self) -> Step {
        if self.spent() > self.steering.deadline {
            self.steering.abandoned += 1;
            return Err(Halt::PathEnded);
        }
        let (frame, node) = (self.state.frame(), self.state.at.node);
        if self.options().coverage == Coverage::Branches
            && frame.body.nodes[node].kind == NodeKind::Branch
            && self.steering.covered.insert((frame.function, node))
        {
            self.steering.fruitless.clear();
        }
        self.extend_trail();
        self.stop_if_guide_is_done()
    }

    /// Gives the side that is about to be taken its share of the budget. Returns the deadline for all sides.
    pub(super) fn ration(&mut self, later_sides: usize) -> u64 {
        let deadline = self.steering.deadline;
        if deadline != u64::MAX {
            let left = deadline.saturating_sub(self.spent());
            let share = left / (later_sides as u64 + 1);
            let is_outermost = !self.pending.iter().any(|it| matches!(it, super::Pending::Fork(_)));
            let least = if is_outermost { 0 } else { self.steering.least_ration.min(left) };
            self.steering.deadline = self.spent() + share.max(least);
        }
        deadline
    }

    /// The next side of a fork that is worth taking. The state is that before the fork.
    pub(super) fn next_side(&mut self, fork: &mut Fork) -> Option<u32> {
        if self.spent() > fork.deadline {
            self.steering.abandoned += 1;
            return None;
        }
        loop {
            let side = fork.sides.pop()?;
            if self.options().coverage == Coverage::Paths || self.may_cover_more(side) {
                self.steering.deadline = fork.deadline;
                self.ration(fork.sides.len());
                return Some(side);
            }
            self.steering.abandoned += 1;
            self.reenter_region(fork.region);
            self.leave_region();
            let message = "a side that leads to no new branch was skipped".to_owned();
            self.ledger.add_cut(&Cut::new(CutReason::Coverage, self.code.place(self.span()), message));
        }
    }

    fn may_cover_more(&mut self, side: u32) -> bool {
        let mut starts: Vec<_> = self.activations().map(|it| (it.frame.function, it.node)).collect();
        let node = &self.state.frame().body.nodes[self.state.at.node];
        if self.state.at.instr as usize == node.instrs.len()
            && let Some(target) = node.terminator.successors().nth(side as usize)
        {
            starts[0].1 = target;
        }
        let visits = self.steering.fruitless.entry(starts[0]).or_default();
        *visits += 1;
        let is_new = |function: FunctionId, node: NodeId| {
            let body = self.program.functions[function].body.as_ref();
            body.is_some_and(|body| body.nodes[node].kind == NodeKind::Branch)
                && !self.steering.covered.contains(&(function, node))
        };
        *visits <= MOST_FRUITLESS_VISITS && self.code.calls().leads_to(self.program, starts, is_new)
    }
}
