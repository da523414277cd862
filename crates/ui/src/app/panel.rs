//! What appears when asked for.

use super::App;

/// Open panels stand side by side under the three panes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Panel {
    State,
    Path,
    Solver,
    Log,
    Merge,
    Compare,
    Search,
    Proof,
    Tests,
    Inputs,
    Input,
    Reports,
    Outline,
    Options,
}

/// At most one menu is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    Programs,
    Gallery,
    Exercise,
    Lessons,
    Display,
    Share,
    Steps,
    Keys,
}

impl Panel {
    pub const ALL: [Self; 14] = [
        Self::State,
        Self::Path,
        Self::Solver,
        Self::Log,
        Self::Merge,
        Self::Compare,
        Self::Search,
        Self::Proof,
        Self::Tests,
        Self::Inputs,
        Self::Input,
        Self::Reports,
        Self::Outline,
        Self::Options,
    ];

    /// Links hold these names, so they never change.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::State => ("state", "State"),
            Self::Path => ("path", "Path condition"),
            Self::Solver => ("solver", "Solver"),
            Self::Log => ("log", "Undo log"),
            Self::Merge => ("merge", "Why merged"),
            Self::Compare => ("compare", "Compare merging"),
            Self::Search => ("search", "Search order"),
            Self::Proof => ("proof", "Proof"),
            Self::Tests => ("tests", "Tests"),
            Self::Inputs => ("inputs", "Inputs"),
            Self::Input => ("input", "Try an input"),
            Self::Reports => ("reports", "Reports"),
            Self::Outline => ("outline", "Outline"),
            Self::Options => ("options", "Options"),
        }
    }
}

impl App {
    pub fn toggle_panel(&mut self, panel: Panel) {
        self.is_choosing_panels = false;
        match self.panels.binary_search(&panel) {
            Ok(index) => drop(self.panels.remove(index)),
            Err(index) => self.panels.insert(index, panel),
        }
    }

    pub fn show_panel(&mut self, panel: Panel) {
        if !self.panels.contains(&panel) {
            self.toggle_panel(panel);
        }
    }

    pub fn is_inspecting(&self) -> bool {
        self.panels.iter().any(|&panel| panel != Panel::Options)
    }

    /// Opens the two panels that most steps call for, or closes all.
    pub fn toggle_drawer(&mut self) {
        self.panels = if self.is_inspecting() { Vec::new() } else { vec![Panel::State, Panel::Path] };
        self.panels.retain(|&panel| panel == Panel::State || self.document.request.pairing.is_none());
        // At the end of a run there would be nothing in them.
        if !self.panels.is_empty() && self.moment().is_some() && self.live_moment().is_none() {
            self.visit(self.last_moment() - 1);
        }
    }

    pub fn toggle_menu(&mut self, menu: Menu) {
        self.menu = (self.menu != Some(menu)).then_some(menu);
    }
}
