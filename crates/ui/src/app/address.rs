//! Keeps the address bar and the page in step.

use pathfold_wire::{View, permalink};

use super::player::Arrival;
use super::{Alarm, App, Effect, opening_example};
use crate::run::Happening;

/// Browsers refuse to change the address many times a second.
const QUIET: u32 = 400;

#[derive(Debug, Default)]
pub(super) struct Address {
    /// What the page showed when it was last looked at: a run, which stands for its request, and a view.
    shown: Option<(u32, View)>,
    has_fragment: bool,
}

impl App {
    /// The address has a new fragment: the page has just opened, or the user went back, forward or to a link.
    pub fn navigate(&mut self, fragment: &str) {
        let is_link = fragment.len() > 1;
        let decoded = is_link.then(|| permalink::decode(fragment)).transpose().unwrap_or_else(|error| {
            self.notify(error.to_string());
            self.effects.push(Effect::ReplaceAddress(String::new()));
            None
        });
        self.address.has_fragment = decoded.is_some();
        match decoded {
            Some((request, view)) => self.load(request, view),
            None if !is_link || self.document.request.files.is_empty() => {
                let draft = self.drafts.list.first().filter(|_| !self.environment.is_embedded);
                self.load(draft.map_or_else(opening_example, |draft| draft.request.clone()), View::default());
            }
            // After a bad link, the program that was open stays, and gets its address back.
            None => return self.address.shown = None,
        }
        self.address.shown = Some(self.shown());
    }

    pub fn view(&self) -> View {
        let mut view = self.view_of_panels();
        view.lesson.clone_from(&self.lesson);
        view.report = self.reports.selected;
        if !self.player.is_playing {
            view.file = self.document.file as u32;
        }
        (view.step, view.whole_tree) = match (&self.player.arrival, self.moment()) {
            (Some(Arrival::At(step, whole_tree)), _) => (Some(step.clone()), *whole_tree),
            (None, Some(moment)) if !self.player.is_playing && moment.what != Happening::Finish => {
                (Some(self.run.position(moment)), self.player.horizon > self.player.at)
            }
            _ => (None, false),
        };
        view
    }

    pub fn link(&self) -> String {
        format!("{}{}", self.environment.base, self.fragment())
    }

    /// HTML for a slide or a course page.
    pub fn embedding(&self) -> String {
        let address = format!("{}?embed{}", self.environment.base, self.fragment())
            .replace('&', "&amp;")
            .replace('"', "%22");
        format!(r#"<iframe src="{address}" title="Pathfold" width="100%" height="560"></iframe>"#)
    }

    pub fn copy(&mut self, text: String) {
        self.has_copy_failed = false;
        self.effects.push(Effect::Copy(text));
    }

    fn fragment(&self) -> String {
        let mut view = self.view();
        view.sarif.clone_from(&self.reports.sarif);
        permalink::encode(&self.document.request, &view)
    }

    fn shown(&self) -> (u32, View) {
        (self.analysis.id, self.view())
    }

    /// A link that no longer holds goes at once, and the new one comes when things are quiet.
    pub(super) fn watch_address(&mut self) {
        let shown = Some(self.shown());
        if shown != self.address.shown {
            self.address.shown = shown;
            if std::mem::take(&mut self.address.has_fragment) {
                self.effects.push(Effect::ReplaceAddress(String::new()));
            }
            self.effects.push(Effect::Alarm(Alarm::Address, QUIET));
        }
    }

    pub(super) fn write_address(&mut self) {
        if !self.address.has_fragment {
            self.leave_address();
        }
    }

    /// Makes sure that going back comes to what shows now.
    pub(super) fn leave_address(&mut self) {
        self.address.has_fragment = true;
        self.effects.push(Effect::ReplaceAddress(self.fragment()));
    }

    pub(super) fn push_address(&mut self) {
        self.address = Address { shown: Some(self.shown()), has_fragment: true };
        self.effects.push(Effect::PushAddress(self.fragment()));
    }
}
