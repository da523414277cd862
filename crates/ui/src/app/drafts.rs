//! The user's own programs, kept in local storage. Each has its own key, so tabs don't overwrite each other's.

use pathfold_wire::{File, Request};
use serde::{Deserialize, Serialize};

use super::{App, Effect};
use crate::text::shortened;

const KEY_PREFIX: &str = "pathfold.draft.";
const MAX_DRAFTS: usize = 200;

#[derive(Debug, Default)]
pub struct Drafts {
    /// The newest first.
    pub list: Vec<Draft>,
    has_warned: bool,
}

/// A stored format: add to it, but never rename or remove.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// The end of its key.
    #[serde(skip)]
    pub id: u64,
    /// Milliseconds since 1970.
    pub saved: u64,
    pub request: Request,
}

impl Drafts {
    pub(super) fn load(stored: &[(String, String)]) -> Self {
        let read = |(key, value): &(String, String)| {
            let draft = Draft {
                id: key.strip_prefix(KEY_PREFIX)?.parse().ok()?,
                ..serde_json::from_str(value).ok()?
            };
            (!draft.request.files.is_empty()).then_some(draft)
        };
        let mut list: Vec<_> = stored.iter().filter_map(read).collect();
        list.sort_by_key(|draft| std::cmp::Reverse(draft.saved));
        Self { list, has_warned: false }
    }

    pub(super) fn holding(&self, files: &[File]) -> Option<u64> {
        self.list.iter().find(|draft| draft.request.files == files).map(|draft| draft.id)
    }
}

impl Draft {
    /// The first line that says something about the program.
    pub fn gist(&self) -> String {
        let lines = self.request.files.iter().flat_map(|file| file.text.lines());
        let mut lines = lines.map(|line| line.trim_matches(['/', '*', ' ', '\t']));
        shortened(lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or("(empty)"), 48)
    }

    pub fn age(&self, now: u64) -> String {
        match now.saturating_sub(self.saved) / 60_000 {
            0 => "just now".into(),
            minutes @ ..120 => format!("{minutes} min ago"),
            minutes @ ..2880 => format!("{} hours ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        }
    }
}

impl App {
    pub fn open_draft(&mut self, id: u64) {
        if let Some(draft) = self.drafts.list.iter().find(|draft| draft.id == id) {
            self.open(draft.request.clone(), self.view_of_panels());
        }
    }

    pub fn delete_draft(&mut self, id: u64) {
        self.drafts.list.retain(|draft| draft.id != id);
        self.document.draft.take_if(|open| *open == id);
        self.effects.push(Effect::Store(format!("{KEY_PREFIX}{id}"), None));
    }

    /// Storage is full or forbidden. Says so once.
    pub fn storing_failed(&mut self) {
        if !std::mem::replace(&mut self.drafts.has_warned, true) {
            self.notify("This browser won’t let Pathfold save anything. Your text is still here, and in the address: keep the link.");
        }
    }

    pub(super) fn save_draft(&mut self) {
        let (list, saved) = (&mut self.drafts.list, self.environment.now);
        let id =
            *self.document.draft.get_or_insert(list.iter().map(|draft| draft.id + 1).fold(saved, u64::max));
        let draft = Draft { id, saved, request: self.document.request.clone() };
        // Playing with a slide's example must not push the reader's own work aside.
        if !self.environment.is_embedded {
            self.effects.push(Effect::Store(format!("{KEY_PREFIX}{id}"), serde_json::to_string(&draft).ok()));
            list.retain(|draft| draft.id != id);
            list.insert(0, draft);
            if let Some(oldest) = list.get(MAX_DRAFTS).map(|draft| draft.id) {
                self.delete_draft(oldest);
            }
        }
    }
}
