//! The search for a trace to the sink of a static report (Li et al., section III-B).
//!
//! An *exact* search is an ordinary run from an entry, steered to the sink. A *lazy* search starts in any
//! function and knows nothing about the state there. It runs on the same machine, with other rules for memory
//! (`lazy`, `forget`), calls (`call`) and loops (`step`). Each of them over-approximates: what the search does
//! not follow becomes unknown, and no bound cuts a path. So a lazy search that ends without having met a fault,
//! or the chance of one, shows that there is none. A `hunt` gives that up, in order to find more traces.

mod call;
mod forget;
mod garbage;
mod hunt;
mod instruction;
mod lazy;
mod notes;
mod plan;
mod sink;
mod step;
mod target;

use pathfold_flow::{Point, SetId};
use pathfold_wire::CutReason;

use self::notes::Note;
pub use self::notes::{Outcome, Trace};
pub use self::plan::Plan;
pub use self::target::{Route, Target, Zeal};
use crate::machine::{Halt, Machine, Step};

/// A plan, and how to take a step along it.
#[derive(Clone)]
pub(crate) struct Course {
    pub(crate) plan: std::rc::Rc<Plan>,
    /// Pointers, so that a program that never searches is linked without this module.
    pub(crate) step: fn(&mut Machine, &Plan) -> Step,
    order: fn(&mut Machine, &Plan, &mut [u32]),
}

impl Course {
    pub(crate) fn new(plan: std::rc::Rc<Plan>) -> Self {
        Self {
            plan,
            step: |machine, plan| machine.step_along(plan),
            order: |machine, plan, sides| machine.order_sides_along(plan, sides),
        }
    }
}

/// What a lazy search knows about an object besides its contents.
#[derive(Clone, Copy, Default)]
pub(crate) struct Alias {
    /// What the points-to analysis has for a pointer to its start.
    set: SetId,
    /// Whether a pointer that the search does not know may lead to it.
    is_exposed: bool,
    may_be_freed: bool,
    /// Whether it comes from a call that can really give null instead.
    may_fail: bool,
}

impl Alias {
    pub(crate) fn words(self) -> [u32; 2] {
        let flags =
            u32::from(self.is_exposed) | u32::from(self.may_be_freed) << 1 | u32::from(self.may_fail) << 2;
        [self.set.0, flags]
    }
}

impl Machine<'_> {
    fn step_along(&mut self, plan: &Plan) -> Step {
        let step = self.step_towards_sink(plan);
        if self.is_guided() || step == Err(Halt::NeedsZ3) {
            return step;
        }
        if plan.is_exact() {
            self.look_for_finding(plan);
        }
        if !plan.is_answered() {
            if self.work() <= plan.budget {
                return step;
            }
            self.note_cut(CutReason::MaxSteps, "the search used up its budget (--budget)".to_owned(), false);
        }
        self.pending.clear();
        Err(Halt::PathEnded)
    }

    fn step_towards_sink(&mut self, plan: &Plan) -> Step {
        let at = self.state.at;
        if at.depth > 0 && at.arriving {
            if at.instr == 0 {
                self.take_note(plan, Note::Node);
            }
            if plan.is_hunt() {
                if at.instr == 0 && self.distance_on_hunt(plan, at.node).is_none() {
                    return self.drop_path("it leaves the way that the report describes".to_owned());
                }
            } else if !self.can_reach_sink(plan) {
                self.note_miss(plan, "the sink can't be reached from here".to_owned());
                return self.drop_path("it can no longer reach the sink".to_owned());
            }
        }
        if plan.is_exact() { self.run_node() } else { self.run_node_lazily(plan) }
    }

    fn point(&self) -> Point {
        Point { function: self.state.frame().function, node: self.state.at.node, instr: self.state.at.instr }
    }

    /// How many of the calls under way, from the first on, may lead to the sink.
    fn frames_on_route(&self, plan: &Plan) -> usize {
        match &plan.route {
            Route::Exact(_) => self.state.at.depth as usize,
            Route::Hunt { .. } => self.state.at.depth as usize,
            Route::Lazy { chain, .. } => {
                self.state.frames().zip(chain).take_while(|(it, next)| it.function == **next).count()
            }
        }
    }

    /// The current frame's place in the chain of calls to the sink, if it has one.
    fn level(&self, plan: &Plan) -> Option<usize> {
        let depth = if plan.is_hunt() { return Some(0) } else { self.state.at.depth as usize };
        (self.frames_on_route(plan) == depth).then(|| depth - 1)
    }

    fn can_reach_sink(&self, plan: &Plan) -> bool {
        let (mut point, on_route) = (self.point(), self.frames_on_route(plan));
        self.state.frames().enumerate().rev().any(|(level, frame)| {
            point.function = frame.function;
            let is_ahead = level < on_route && plan.has_goal_from(level, point);
            (point.node, point.instr) = (frame.call_site().0, frame.call_site().1 + 1);
            is_ahead
        })
    }

    /// Puts the side that is closest to the source, and then to the sink, last, where it is taken first.
    pub(crate) fn order_sides(&mut self, sides: &mut [u32]) {
        if let Some(course) = self.settings.trace.clone().filter(|it| it.plan.options.steer) {
            (course.order)(self, &course.plan, sides);
        }
    }

    fn order_sides_along(&mut self, plan: &Plan, sides: &mut [u32]) {
        let point = self.point();
        let node = &self.state.frame().body.nodes[point.node];
        if (point.instr as usize) < node.instrs.len() {
            return;
        }
        let targets: Vec<_> = node.terminator.successors().collect();
        if plan.is_hunt() {
            let mut distance = |side: u32| self.distance_on_hunt(plan, *targets.get(side as usize)?);
            sides.sort_by_key(|&side| std::cmp::Reverse(distance(side).unwrap_or(u32::MAX)));
            return sides.rotate_right(usize::from(!sides.is_empty() && self.has_whim(plan)));
        }
        let is_before_source = !plan.has_passed_source(&plan.notes.borrow()[..self.state.at.notes as usize]);
        let to_source = is_before_source.then(|| plan.distances_to_source(point.function));
        let to_sink = self.level(plan).map(|level| plan.distances(level, point.function));
        sides.sort_by_key(|&side| {
            let distances = [&to_source, &to_sink].map(|it| it.as_ref()?.from(*targets.get(side as usize)?));
            std::cmp::Reverse(distances.map(|distance| distance.unwrap_or(u32::MAX)))
        });
    }
}
