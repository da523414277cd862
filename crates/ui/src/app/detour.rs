//! Going to a finding, by way of a detour if the tree lacks its path.

use pathfold_wire::protocol::Command;
use pathfold_wire::{Event, Position, View};

use super::{App, Effect, Mode};

impl App {
    pub fn select_finding(&mut self, index: usize) {
        if self.run.is_own_schedule()
            || self.run.detour().is_some_and(|detour| detour.finding as usize != index)
        {
            self.end_detour();
        }
        if let Some(leaf) =
            self.run.leaf_of(index).map(|leaf| leaf.id).filter(|&leaf| !self.run.lacks_steps_to(leaf))
        {
            self.inspector.detour = None;
            self.player.horizon = self.last_moment();
            self.select_spot(leaf.into());
        } else if let Some(place) = self.run.findings.get(index).map(|finding| finding.place.clone()) {
            self.select_place(&place);
            self.follow_finding(index);
        }
    }

    /// Shows the path of its witness alone. With threads, that has the schedule with the fewest switches.
    pub fn follow_finding(&mut self, index: usize) {
        let mut view = View::default();
        (view.step, view.whole_tree) = (self.run.route_to(index).cloned(), true);
        if self.run.has_threads {
            self.mode = Mode::Watch;
        }
        self.ask_for_detour(&view);
    }

    /// Gives whether the view's step lies on a detour that this run has. The page goes there when the worker answers.
    pub(super) fn ask_for_detour(&mut self, view: &View) -> bool {
        let route = view.step.as_ref().and_then(finding_of).and_then(|finding| self.run.route_to(finding));
        let Some(route) = route.filter(|_| self.is_current()).cloned() else { return false };
        self.reload_program();
        self.effects.push(Effect::Send(Command::Retrace(route)));
        self.inspector.detour = Some(view.clone());
        true
    }

    pub(super) fn retraced(&mut self, route: Position, events: Vec<Event>) {
        if route.detour.is_none() {
            return self.take_schedule(route, events);
        }
        let is_wanted = |view: &mut View| view.step.as_ref().and_then(finding_of) == finding_of(&route);
        let Some(view) = self.inspector.detour.take_if(is_wanted) else { return };
        self.run.take_detour(route, events);
        self.rewind();
        self.arrive(&view);
    }

    pub fn end_detour(&mut self) {
        if self.run.is_own_schedule() {
            self.mode = Mode::Watch;
        }
        self.run.end_detour();
        self.rewind_beside_tree();
        self.scrub(self.last_moment());
        self.follow_run();
    }
}

fn finding_of(position: &Position) -> Option<usize> {
    position.detour.as_ref().map(|detour| detour.finding as usize)
}
