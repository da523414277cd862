//! The user's own programs, kept in local storage. Each has its own key, and a tab writes only to a draft that
//! still holds what that tab last saw, so tabs don't overwrite each other's text.

use pathfold_wire::Request;
use serde::{Deserialize, Serialize};

use super::{App, Effect};
use crate::text::{counted, shortened};

const KEY_PREFIX: &str = "pathfold.draft.";
const MAX_DRAFTS: usize = 200;
/// Milliseconds for which a deleted draft can be restored: 30 days.
const GRACE: u64 = 30 * 24 * 3_600_000;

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
    /// When the user deleted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<u64>,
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

    pub(super) fn holding(&self, request: &Request) -> Option<u64> {
        self.kept().find(|draft| draft.has_texts_of(request)).map(|draft| draft.id)
    }

    /// If other drafts have the same gist, the first line in which this one parts from all of them.
    pub fn difference(&self, draft: &Draft) -> Option<String> {
        let gist = draft.gist();
        let alike = self.list.iter().filter(|other| other.id != draft.id && other.gist() == gist);
        let common = alike.map(|other| draft.lines().zip(other.lines()).take_while(|(a, b)| a == b).count());
        draft.lines().nth(common.max()?).map(|line| shortened(line, 40))
    }

    /// Those that are not deleted.
    pub(super) fn kept(&self) -> impl Iterator<Item = &Draft> {
        self.list.iter().filter(|draft| draft.deleted.is_none())
    }
}

impl Draft {
    fn key(&self) -> String {
        format!("{KEY_PREFIX}{}", self.id)
    }

    fn has_texts_of(&self, other: &Request) -> bool {
        (&self.request.files, &self.request.pairing) == (&other.files, &other.pairing)
    }

    fn storing(&self) -> Effect {
        Effect::Store(self.key(), serde_json::to_string(self).ok())
    }

    /// The first line that says something about the task, or else about the program.
    pub fn gist(&self) -> String {
        let task = self.request.pairing.as_ref().and_then(|it| it.task.trim().lines().next());
        shortened(task.or_else(|| self.lines().find(|line| !line.starts_with('#'))).unwrap_or("(empty)"), 48)
    }

    /// `list.c and 2 more, 120 lines`
    pub fn extent(&self) -> String {
        let files = &self.request.files;
        let lines = counted(files.iter().map(|file| file.text.lines().count() as u64).sum(), "line");
        let role = match &self.request.pairing {
            Some(pairing) if pairing.is_exercise() => ", an attempt",
            Some(_) => ", with a reference",
            None => "",
        };
        match files.len() - 1 {
            0 => format!("{}, {lines}{role}", files[0].name),
            more => format!("{} and {more} more, {lines}{role}", files[0].name),
        }
    }

    /// `today 14:05`, in a zone that is so many minutes ahead of UTC.
    pub fn time(&self, now: u64, zone: i64) -> String {
        const DAY: i64 = 24 * 60;
        let [saved, now] = [self.saved, now].map(|time| (time / 60_000) as i64 + zone);
        let day = match now.div_euclid(DAY) - saved.div_euclid(DAY) {
            ..=0 => "today".into(),
            1 => "yesterday".into(),
            days => format!("{days} days ago,"),
        };
        format!("{day} {:02}:{:02}", saved.rem_euclid(DAY) / 60, saved.rem_euclid(60))
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.request.files.iter().flat_map(|file| file.text.lines());
        lines.map(|line| line.trim_matches(['/', '*', ' ', '\t'])).filter(|line| !line.is_empty())
    }
}

impl App {
    pub fn open_draft(&mut self, id: u64) {
        if let Some(draft) = self.drafts.list.iter().find(|draft| draft.id == id) {
            self.open(draft.request.clone(), self.view_of_panels());
        }
    }

    /// It keeps its row in the list, from which it can be restored.
    pub fn delete_draft(&mut self, id: u64) {
        self.mark_deleted(id, Some(self.environment.now));
        self.document.is_own &= self.document.draft.take_if(|open| *open == id).is_none();
    }

    pub fn restore_draft(&mut self, id: u64) {
        self.mark_deleted(id, None);
    }

    fn mark_deleted(&mut self, id: u64, deleted: Option<u64>) {
        if let Some(draft) = self.drafts.list.iter_mut().find(|draft| draft.id == id) {
            draft.deleted = deleted;
            self.effects.push(draft.storing());
        }
    }

    /// Removes for good the drafts that were deleted, or only those whose time is up.
    pub fn forget_deleted_drafts(&mut self, only_old: bool) {
        let now = self.environment.now;
        let is_due =
            |draft: &mut Draft| draft.deleted.is_some_and(|at| !only_old || now.saturating_sub(at) > GRACE);
        self.effects
            .extend(self.drafts.list.extract_if(.., is_due).map(|draft| Effect::Store(draft.key(), None)));
    }

    /// Another tab may have changed local storage. If it has changed the open draft, this tab's text goes its own way.
    pub fn reread_drafts(&mut self, stored: &[(String, String)]) {
        self.drafts.list = Drafts::load(stored).list;
        let request = &self.document.request;
        let is_changed =
            |id: &mut u64| !self.drafts.kept().any(|it| it.id == *id && it.has_texts_of(request));
        self.document.draft.take_if(is_changed);
    }

    /// Storage is full or forbidden. Says so once.
    pub fn storing_failed(&mut self) {
        if !std::mem::replace(&mut self.drafts.has_warned, true) {
            self.notify("This browser won’t let Pathfold save anything. Your text is still here, and in the address: keep the link.");
        }
    }

    pub(super) fn save_draft(&mut self) {
        self.document.is_own = true;
        let (same, saved) = (self.drafts.holding(&self.document.request), self.environment.now);
        let list = &mut self.drafts.list;
        let fresh = || list.iter().map(|draft| draft.id + 1).fold(saved, u64::max);
        let id = *self.document.draft.get_or_insert_with(|| same.unwrap_or_else(fresh));
        let draft = Draft { id, saved, request: self.document.request.clone(), deleted: None };
        // Playing with a slide's example must not push the reader's own work aside.
        if !self.environment.is_embedded {
            self.effects.push(draft.storing());
            list.retain(|draft| draft.id != id);
            list.insert(0, draft);
            if list.len() > MAX_DRAFTS {
                let oldest = list.iter().rposition(|draft| draft.deleted.is_some()).unwrap_or(list.len() - 1);
                self.effects.push(Effect::Store(list.remove(oldest).key(), None));
            }
        }
    }
}
