//! Threads in the page: their lanes, where each of them is, and schedules that the user makes.
//!
//! The tree lacks most schedules, since they are merged or left out. So the worker retraces the user's own, from the
//! start to its next fork, and that one path is shown in place of the tree.

use pathfold_wire::protocol::Command;
use pathfold_wire::{Decision, Event, Position, Site, TreeKind, View};

use super::{App, Effect, Mode, Panel, Prompt};
use crate::run::{Moment, Node, Spot};

/// A schedule is followed for so many steps after its last decision.
const FURTHEST: u32 = 10_000;

impl App {
    /// Whether the lanes stand in place of the control-flow graph.
    pub fn shows_lanes(&self) -> bool {
        self.run.has_threads && self.reports.shows_flow
    }

    /// Their markup once it has come, and what they show if that is not the current path.
    pub fn lanes(&self) -> (Option<&str>, Option<String>) {
        if let Some(trial) =
            self.inspector.attempt.trial.as_ref().filter(|_| self.panels.contains(&Panel::Input))
        {
            return (Some(&trial.lanes), Some("The run on the typed input.".into()));
        }
        let caption = |node: &Node| match node.children.is_empty() {
            true => self.run.describe(node.id.into()),
            false => "The start of a long path.".into(),
        };
        (self.inspector.snapshot().map(|it| &*it.lanes), self.featured_node().map(caption))
    }

    /// At the end of a run no path is under way, so the lanes show the first that ends in a fault, or else the first.
    /// One that lies past the timeline's steps could take long to retrace.
    fn featured_node(&self) -> Option<&Node> {
        let is_wanted = self.run.has_threads && self.live_moment().is_none();
        let rank = |node: &&Node| match node.kind {
            TreeKind::Fault { certain, .. } => u32::from(!certain),
            TreeKind::End { .. } => 2,
            _ if node.children.is_empty() => 3,
            _ => u32::MAX - node.id,
        };
        let near = self.run.structure.news.iter().take_while(|&&it| is_wanted && self.run.has_steps_to(it));
        near.map(|&it| &self.run.tree[it]).min_by_key(rank)
    }

    /// The moment that a snapshot is wanted of.
    pub(super) fn inspected_moment(&self) -> Option<&Moment> {
        let timeline = &self.run.timeline;
        self.live_moment().or_else(|| timeline.moments.get(timeline.birth(self.featured_node()?.id)))
    }

    /// Goes back along the path in the lanes, to so many steps after so many decisions.
    pub fn select_in_lanes(&mut self, decisions: usize, steps: u32) {
        let Some(mut position) = self.inspected_moment().map(|it| self.run.position(it)) else { return };
        position.decisions.truncate(decisions);
        if let Some(index) = self.run.moment_at(&Position { steps, fault: None, ..position }) {
            self.visit(index);
        }
    }

    /// Where each thread is that has not ended.
    pub fn thread_sites(&self) -> Vec<(u32, Site)> {
        let mut sites = Vec::new();
        let Some(&Moment { thread: Some(running), site, .. }) = self.live_moment() else { return sites };
        for (thread, view) in (0..).zip(self.inspector.snapshot().map_or(&[][..], |it| &it.threads)) {
            sites.extend(if thread == running { Some(site) } else { view.site }.map(|site| (thread, site)));
        }
        sites
    }

    /// Threads go by their own numbers, and other sides count from 1.
    pub fn choose_by_digit(&mut self, digit: u32) {
        let is_thread =
            matches!(self.prompt(), Some(Prompt::Choose([first, ..])) if first.prospect.is_some());
        self.choose(digit - u32::from(!is_thread));
    }

    /// Makes the user the scheduler, from one side of a fork on.
    pub fn steer_into(&mut self, spot: Spot) {
        let mut position = self.run.position(&self.run.timeline.moments[self.run.timeline.birth(spot.node)]);
        position.decisions.extend(spot.side.map(Decision::Side));
        let mut view = View::default();
        view.step = Some(Position { steps: 0, ..position });
        if !matches!(self.mode, Mode::Steer(_)) {
            self.mode = Mode::steer();
        }
        self.ask_for_schedule(&view);
    }

    /// Whether to select this side is to make a new schedule.
    pub(super) fn is_new_choice(&self, spot: Spot) -> bool {
        let is_known = self.run.is_own_schedule() && self.run.tree.after(spot).next().is_some();
        matches!(self.mode, Mode::Steer(_))
            && self.run.has_threads
            && self.run.tree.side(spot).is_some_and(|it| it.feasible == Some(true) && !is_known)
    }

    /// Gives whether a link's step is one of a schedule that is steered, or that the tree lacks.
    pub(super) fn ask_if_own_schedule(&mut self, view: &View) -> bool {
        let is_open =
            |it: &&Position| self.run.has_threads && !self.run.is_own_schedule() && it.detour.is_none();
        let Some(step) = view.step.as_ref().filter(is_open).filter(|it| !it.decisions.is_empty()) else {
            return false;
        };
        let closest = self.run.moment_at(step).map(|it| self.run.position(&self.run.timeline.moments[it]));
        let is_in_tree = closest.is_some_and(|it| it.decisions == step.decisions && it.steps >= step.steps);
        let is_own = !is_in_tree || matches!(self.mode, Mode::Steer(_));
        if is_own {
            self.ask_for_schedule(view);
        }
        is_own
    }

    fn ask_for_schedule(&mut self, view: &View) {
        let Some(step) = view.step.clone() else { return };
        self.reload_program();
        self.effects.push(Effect::Send(Command::Retrace(Position { steps: FURTHEST, fault: None, ..step })));
        self.inspector.detour = Some(view.clone());
    }

    pub(super) fn take_schedule(&mut self, route: Position, events: Vec<Event>) {
        let is_wanted =
            |view: &mut View| view.step.as_ref().is_some_and(|it| it.decisions == route.decisions);
        let Some(view) = self.inspector.detour.take_if(is_wanted) else { return };
        self.run.take_detour(route, events);
        // The last snapshot stays until the next has come, so that the lanes do not flicker.
        let inspector = std::mem::take(&mut self.inspector);
        self.rewind();
        self.inspector = inspector;
        self.arrive(&view);
        if view.step.is_some_and(|it| it.steps == 0) && self.mode.is_interactive() {
            self.play();
        }
    }

    /// What the user's own schedule has come to.
    pub fn schedule_outcome(&self) -> Option<String> {
        let faults = self.run.tree.iter().filter(|it| matches!(it.kind, TreeKind::Fault { .. }));
        let last = self.run.is_own_schedule().then(|| faults.last())?;
        Some(match last.map(|it| (it.is_aside(), self.run.describe(it.id.into()))) {
            Some((false, fault)) => format!("You broke it. {fault}"),
            Some((true, fault)) => format!("It ends, but not cleanly. {fault}"),
            None => "This schedule meets no fault.".into(),
        })
    }

    pub fn set_reduction(&mut self, is_on: bool) {
        let mut options = self.document.request.options.clone();
        options.reduction = is_on;
        self.set_options(options);
    }
}
