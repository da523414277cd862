//! The order of the search, its seed, and the stage whose tree is on show.

use pathfold_wire::protocol::Command;
use pathfold_wire::{SearchOrder, Stage};

use super::player::Arrival;
use super::{App, Effect, Panel, Status};

/// Up to here the control goes from one stage to the next, and beyond it doubles.
const SINGLE_STAGES: u32 = 8;
const DEEPEST_STAGE: u32 = 1 << 16;
/// Where it goes from the full tree.
const FIRST_STAGE: u32 = 3;

pub fn order_title(order: SearchOrder) -> &'static str {
    match order {
        SearchOrder::Dfs => "Depth first",
        SearchOrder::Bfs => "Breadth first",
        SearchOrder::Random => "Random",
        SearchOrder::Concolic => "Concolic",
        _ => "Deepening",
    }
}

impl App {
    /// An order is something to watch, so the run plays from its start.
    pub fn set_order(&mut self, order: SearchOrder) {
        let mut options = self.document.request.options.clone();
        if std::mem::replace(&mut options.search, order) != order {
            self.set_options(options);
            self.player.arrival = Some(Arrival::Play);
        }
        if order == SearchOrder::Concolic {
            self.show_panel(Panel::Path);
        }
    }

    /// Starts a concolic search from the typed input.
    pub fn seed_with_attempt(&mut self) {
        let mut options = self.document.request.options.clone();
        let mut seed = self.inspector.attempt.witness();
        seed.inputs.truncate(self.inspector.attempt.asked().len());
        (options.search, options.seed) = (SearchOrder::Concolic, Some(seed));
        self.set_options(options);
        self.player.arrival = Some(Arrival::Play);
        self.panels.retain(|&panel| panel != Panel::Input);
        self.show_panel(Panel::Path);
    }

    pub fn forget_seed(&mut self) {
        let mut options = self.document.request.options.clone();
        options.seed = None;
        self.set_options(options);
    }

    /// The next smaller or deeper stage than that on show, if there is one.
    pub fn neighbouring_stage(&self, is_deeper: bool) -> Option<Stage> {
        let number = match (self.run.stage?, is_deeper) {
            (Stage::Full, true) => return None,
            (Stage::Full, false) => FIRST_STAGE,
            (Stage::Small(number @ ..SINGLE_STAGES), true) => number + 1,
            (Stage::Small(number), true) => number.checked_mul(2)?,
            (Stage::Small(number @ ..=SINGLE_STAGES), false) => number.checked_sub(1)?,
            (Stage::Small(number), false) => (number / 2).max(SINGLE_STAGES),
        };
        let most = self.document.request.options.loop_bound.min(DEEPEST_STAGE);
        Some(Stage::Small(number.min(most))).filter(|&next| Some(next) != self.run.stage)
    }

    /// The search goes on, or keeps its verdict, if the worker still has it.
    pub fn set_stage(&mut self, stage: Stage) {
        self.stage = Some(stage);
        let is_alive = self.analysis.status == Status::Running || self.report().is_some();
        if is_alive && self.is_current() && self.analysis.is_loaded {
            self.run.end_detour();
            self.effects.push(Effect::Send(Command::Show(stage)));
        } else {
            self.rerun();
        }
    }
}
