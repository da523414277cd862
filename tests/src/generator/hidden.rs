//! State that a careless merge overlooks: that of the library, of lazy inputs, and of unusual values.

use super::Generator;

pub(super) struct Hidden {
    pub(super) header: Option<&'static str>,
    pub(super) globals: &'static str,
    /// Only the entry `with_parameters` can have a state that needs one.
    pub(super) parameter: Option<&'static str>,
    pub(super) has_large_objects: bool,
    /// One of them starts the entry function.
    pub(super) beginnings: &'static [&'static str],
    /// Statements that change the state.
    pub(super) changes: &'static [(u32, &'static str)],
    /// Expressions that show it as a small number.
    pub(super) views: &'static [(u32, &'static str)],
}

impl Generator {
    pub(super) fn hides(&self, state: &Hidden) -> bool {
        self.hidden.iter().any(|it| it.changes == state.changes)
    }

    pub(super) fn declare_hidden(&mut self) {
        for state in self.hidden.clone() {
            if let Some(header) = state.header {
                self.line(&format!("#include <{header}>"));
            }
            self.line(state.globals);
        }
    }

    pub(super) fn begin_hidden(&mut self) {
        for state in self.hidden.clone() {
            if let Some(beginning) = self.rng.choice(state.beginnings) {
                self.line(beginning);
            }
        }
    }

    /// Mostly on one side of a branch only, which then has nothing else to tell it from the other.
    pub(super) fn change_hidden(&mut self) -> Option<()> {
        let change = self.hidden_text(|state| state.changes)?;
        let condition = match self.rng.u8(..8) {
            0 => {
                self.line(&change);
                return Some(());
            }
            1..4 => self.condition(0),
            _ => self.bit().unwrap_or_else(|| self.leaf()),
        };
        let other = self.chance(25).then(|| self.hidden_text(|state| state.changes)).flatten();
        let other = other.map(|other| format!(" else {{ {other} }}")).unwrap_or_default();
        self.line(&format!("if ({condition}) {{ {change} }}{other}"));
        Some(())
    }

    pub(super) fn view_hidden(&mut self) -> Option<String> {
        self.hidden_text(|state| state.views)
    }

    fn hidden_text(&mut self, texts: fn(&Hidden) -> &[(u32, &str)]) -> Option<String> {
        let state = *self.rng.choice(&self.hidden)?;
        let &(bits, text) = self.rng.choice(texts(state))?;
        self.spend(bits)?;
        Some(text.replace('@', &self.leaf()))
    }
}
