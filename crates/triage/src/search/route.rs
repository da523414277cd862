//! Where a path is on its route to the sink, and which side brings it closer.

use std::rc::Rc;

use pathfold_exec::Path;
use pathfold_explore::Strategy;
use pathfold_state::State;
use pathfold_state::cell::NOTES;

use super::{Plan, Route, point};

/// Below so many calls, it would cost more to ask each whether it leads to the sink than that can save.
const DEEPEST_ROUTE: usize = 24;

/// Takes the side first that is closest to the source, and then to the sink.
pub(super) struct Towards(pub(super) Rc<Plan>);

impl Strategy for Towards {
    fn order(&mut self, path: &mut Path, sides: &mut Vec<u32>) {
        self.0.order_sides(&mut path.state, sides);
    }
}

impl Plan {
    /// How many of the calls under way, from the first on, may lead to the sink.
    pub(super) fn frames_on_route(&self, state: &State) -> usize {
        match &self.route {
            Route::Exact(..) => state.at().depth as usize,
            Route::Lazy { chain, .. } => {
                state.frames().zip(chain).take_while(|(it, next)| it.function == **next).count()
            }
        }
    }

    /// The current frame's place in the chain of calls to the sink, if it has one.
    pub(super) fn level(&self, state: &State) -> Option<usize> {
        let depth = state.at().depth as usize;
        (self.frames_on_route(state) == depth).then(|| depth - 1)
    }

    pub(super) fn can_reach_sink(&self, state: &State) -> bool {
        let (mut point, on_route) = (point(state), self.frames_on_route(state));
        on_route > DEEPEST_ROUTE
            || state.frames().enumerate().rev().any(|(level, frame)| {
                point.function = frame.function;
                let is_ahead = level < on_route && self.has_goal_from(level, point);
                (point.node, point.instr) = (frame.call_site().0, frame.call_site().1 + 1);
                is_ahead
            })
    }

    fn order_sides(&self, state: &mut State, sides: &mut [u32]) {
        let point = point(state);
        let node = &state.frame().body.nodes[point.node];
        if (point.instr as usize) < node.instrs.len() {
            return;
        }
        let targets: Vec<_> = node.terminator.successors().collect();
        let is_before_source = !self.has_passed_source(&self.notes.borrow()[..state.peek(NOTES) as usize]);
        let to_source = is_before_source.then(|| self.distances_to_source(point.function));
        let to_sink = self.level(state).map(|level| self.distances(level, point.function));
        sides.sort_by_key(|&side| {
            let distances = [&to_source, &to_sink].map(|it| it.as_ref()?.from(*targets.get(side as usize)?));
            std::cmp::Reverse(distances.map(|distance| distance.unwrap_or(u32::MAX)))
        });
    }
}
