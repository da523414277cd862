//! Opening and closing parts of the tree.

use super::Player;
use crate::app::App;
use crate::picture::{Click, Disclosure, Glyph, Part, Scene};

/// A tree of so many nodes can be read whole.
const FEW: u32 = 40;

impl App {
    pub fn click_tree(&mut self, click: Click) {
        match click {
            Click::Select(spot) if self.step_through_leaf(spot.node) => {}
            _ if self.is_stepping() => {
                self.end_detour();
                self.click_tree(click);
            }
            Click::Select(spot) => self.select_spot(spot),
            Click::Open(part) => self.disclose(part, true),
            Click::Close(part) => self.disclose(part, false),
        }
    }

    fn disclose(&mut self, part: Part, opens: bool) {
        // A click can come from the picture of an earlier run.
        let last = if let Part::Rounds { to, .. } = part { to } else { part.top() };
        if !self.run.tree.has(last.into()) {
            return;
        }
        let Disclosure { opened, closed, .. } = &mut self.player.disclosure;
        let (exceptions, is_exception) = match part {
            Part::Rounds { .. } => (opened, opens),
            Part::Call { .. } => (closed, !opens),
        };
        exceptions.retain(|&other| other != part);
        exceptions.extend(is_exception.then_some(part));
        // What holds the current step stays open, so step out of it.
        if let Some(origin) = self.run.tree[part.top()].origin().filter(|_| !opens && self.is_inside(part)) {
            self.visit(self.run.timeline.moment_of(origin));
        }
        self.player.toggled = Some(part);
    }

    fn is_inside(&self, part: Part) -> bool {
        self.live_moment().is_some_and(|moment| part.holds(&self.run, moment.spot.node))
    }

    /// The call that the user most likely wants to close, and its function: the innermost around the current step,
    /// if the tree has grown past that. Or else the last that has returned, unless the tree has handles for those.
    pub fn closable_call(&self) -> Option<(Part, &str)> {
        let Player { at, horizon, is_playing, disclosure, .. } = &self.player;
        let node = self
            .moment()
            .filter(|_| !is_playing && !self.is_stepping() && !self.mode.is_interactive())?
            .spot
            .node;
        let around: Vec<_> =
            self.live_moment().into_iter().flat_map(|_| Part::calls_around(&self.run, node)).collect();
        let above = self.run.tree.ancestry(node).take_while(|_| !disclosure.is_compact(&self.run));
        let mut returned = above.flat_map(|it| Part::calls_at(&self.run, it.id).rev());
        let call = around.first().copied().filter(|_| horizon > at);
        let call = call
            .or_else(|| returned.find(|call| !around.contains(call) && !disclosure.closed.contains(call)))?;
        let Part::Call { function, .. } = call else { return None };
        Some((call, self.run.function_name(function)))
    }

    /// Closes the call or the rounds around the current step, or else opens the next that are closed.
    pub fn toggle_nearest(&mut self) {
        if self.is_stepping() {
            return;
        }
        let node = self.live_moment().map_or(0, |moment| moment.spot.node);
        let scene = Scene::new(&self.run, &self.viewpoint());
        let closed = scene.items.iter().filter(|item| item.glyph == Glyph::Rung && !item.is_ghost);
        let next = closed
            .filter(|item| self.run.tree.subtree(node).contains(&item.spot.node))
            .find_map(|it| it.part);
        let rounds = self.player.disclosure.opened.iter().rev().copied().find(|&part| self.is_inside(part));
        let call = self.closable_call().map(|(call, _)| call);
        let undo = self.player.toggled.map(|part| {
            if scene.items.iter().any(|it| Click::on(it) == Click::Open(part)) {
                Click::Open(part)
            } else {
                Click::Close(part)
            }
        });
        if let Some(click) = undo.or(rounds.or(call).map(Click::Close)).or(next.map(Click::Open)) {
            self.click_tree(click);
        }
    }

    /// Whether the user can ask for every node, or else for fewer. Nothing, if neither would change much.
    pub fn other_detail(&self) -> Option<bool> {
        let is_compact = self.player.disclosure.is_compact(self.drawn());
        let is_possible =
            if is_compact { Disclosure::can_be_whole(self.drawn()) } else { self.drawn().tree.len() > FEW };
        is_possible.then_some(is_compact)
    }

    /// Shows every node, or as few as tell the story.
    pub fn show_whole(&mut self, is_whole: bool) {
        self.player.disclosure = Disclosure { is_whole: Some(is_whole), ..Disclosure::default() };
        self.player.toggled = None;
    }
}
