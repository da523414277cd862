//! Keeps the address bar and the page in step.

use pathfold_wire::{View, permalink};

use super::dropping::LINK_SUFFIX;
use super::player::Arrival;
use super::{Alarm, App, Content, Effect, Panel, opening_example};
use crate::run::Happening;

/// Safari refuses to change an address more than 100 times in 30 seconds. After a burst of changes, it is
/// written only when things have been quiet for so many milliseconds.
const BURST: usize = 20;
const BURST_TIME: u64 = 30_000;
const QUIET: u32 = 400;
/// Safari opens no longer link, and Firefox keeps no longer address.
const LONGEST_LINK: usize = 80_000;
const LONGEST_ADDRESS: usize = 1_000_000;

#[derive(Debug, Default)]
pub(super) struct Address {
    /// What the page showed when it was last looked at.
    shown: Option<Shown>,
    /// Whether the page was opened without a link, and the user has done nothing since.
    is_blank: bool,
    /// Why the last link was refused.
    error: Option<String>,
    is_behind: bool,
    /// The times of the latest changes.
    changes: Vec<u64>,
}

/// Stands for a link, and is quicker to make.
#[derive(Clone, Debug, PartialEq)]
struct Shown {
    /// Stands for the request and the reports.
    run: u32,
    view: View,
    moment: Option<usize>,
    attempt: u32,
    task: u32,
}

impl App {
    /// The address has a new fragment: the page has just opened, or the user went back, forward or to a link.
    pub fn navigate(&mut self, fragment: &str) {
        let is_link = fragment.len() > 1;
        let decoded = is_link.then(|| permalink::decode(fragment));
        let error = decoded.as_ref().and_then(|decoded| decoded.as_ref().err()).map(ToString::to_string);
        // After a bad link, the program that was open stays, and gets its address back.
        let stays = error.is_some() && !self.document.request.files.is_empty();
        match decoded {
            Some(Ok((request, view))) => self.load(request, view),
            _ if stays => {}
            _ => {
                let draft = self.drafts.kept().next().filter(|_| !self.environment.is_embedded);
                self.load(draft.map_or_else(opening_example, |draft| draft.request.clone()), View::default());
            }
        }
        self.address.shown = (!stays).then(|| self.shown());
        (self.address.is_behind, self.address.is_blank) = (false, !is_link || (error.is_some() && !stays));
        if let Some(error) = &error {
            self.report_trouble(error.clone());
            self.effects.push(Effect::ReplaceAddress(String::new()));
        }
        self.address.error = error;
    }

    /// While the page says so, the run on show is not the one that the address asked for.
    pub fn is_link_refused(&self) -> bool {
        self.address.error.as_ref().is_some_and(|error| self.notices.contains(error))
    }

    /// Without what takes long to find or to copy.
    fn brief_view(&self) -> View {
        let mut view = self.view_of_panels();
        view.lesson.clone_from(&self.lesson);
        view.mode = self.mode.name().map(str::to_owned);
        (view.report, view.triage) = (self.reports.selected, self.reports.stated_options());
        view.whole_trace = view.report.is_some() && self.reports.whole_trace;
        view.control_flow = (view.report.is_some() || self.run.has_threads) && !self.reports.shows_flow;
        if !self.player.is_playing {
            view.file = self.document.file as u32;
        }
        match (&self.player.arrival, self.moment()) {
            (Some(Arrival::At(wanted)), _) => {
                (view.step, view.repeat) = (wanted.step.clone(), wanted.repeat);
                (view.side, view.whole_tree) = (wanted.side, wanted.whole_tree);
                view.followed.clone_from(&wanted.followed);
            }
            (Some(arrival), _) => view.at_end = *arrival == Arrival::End,
            (None, Some(moment)) if moment.what == Happening::Finish => view.at_end = true,
            (None, Some(moment)) if !self.player.is_playing => {
                (view.step, view.side) = (Some(self.run.position(moment)), self.player.side);
                view.whole_tree = self.player.horizon > self.player.at;
                view.followed = self.followed().cloned();
            }
            (None, _) => {}
        }
        view.stage = self.stage.or(view.step.as_ref().map(|_| self.run.stage.unwrap_or_default()));
        view
    }

    /// Goes to the step of a link, once the run is over.
    pub(super) fn arrive(&mut self, view: &View) {
        let (file, last) = (self.document.file, self.last_moment());
        let is_elsewhere = self.run.detour().is_none()
            && (self.ask_to_follow(view) || self.ask_for_detour(view) || self.ask_if_own_schedule(view));
        let step = view.step.as_ref().filter(|_| !is_elsewhere);
        let found = step.and_then(|step| self.run.repeated_moment(step, view.repeat));
        self.player.horizon = if view.whole_tree { last } else { 0 };
        self.visit(found.unwrap_or(last));
        let sides = self.live_moment().map_or(0, |moment| self.run.tree[moment.spot.node].sides().len());
        (self.document.file, self.player.side) = (file, view.side.filter(|&side| (side as usize) < sides));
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
        let mut view = self.brief_view();
        if view.step.is_some() && self.player.arrival.is_none() {
            view.repeat = self.run.repeat_of(self.player.at);
        }
        (view.sarif, view.analysed) = (self.reports.sarif.clone(), self.reports.analysed.clone());
        view.tried = self.panels.contains(&Panel::Input).then(|| self.inspector.attempt.typed.clone());
        permalink::encode(&self.document.request, &view)
    }

    fn shown(&self) -> Shown {
        let view = self.brief_view();
        let moment = view.step.as_ref().filter(|_| self.player.arrival.is_none()).map(|_| self.player.at);
        Shown {
            run: self.analysis.id,
            view,
            moment,
            attempt: self.inspector.attempt.revision,
            task: self.document.task_revision,
        }
    }

    pub fn is_too_long(link: &str) -> bool {
        link.len() > LONGEST_LINK
    }

    /// The file opens like the link when it is dropped on the page.
    pub fn save_link(&mut self) {
        self.save(&format!("link{LINK_SUFFIX}"), Content::Text(self.link()));
    }

    /// Without a fragment, the address opens the newest draft.
    fn address_fragment(&self) -> String {
        Some(self.fragment()).filter(|fragment| fragment.len() <= LONGEST_ADDRESS).unwrap_or_default()
    }

    pub(super) fn watch_address(&mut self) {
        let (shown, now) = (Some(self.shown()), self.environment.now);
        if shown == std::mem::replace(&mut self.address.shown, shown.clone()) {
            return;
        }
        self.address.is_blank = false;
        self.address.changes.retain(|&time| now.saturating_sub(time) < BURST_TIME);
        if self.address.changes.len() < BURST {
            self.address.changes.push(now);
            self.leave_address();
        } else {
            self.address.is_behind = true;
            self.effects.extend([
                Effect::DeferAddress(self.address_fragment()),
                Effect::Alarm(Alarm::Address, QUIET),
            ]);
        }
    }

    /// A run that plays by itself is no reason to put a link into the address of a plain visit.
    pub(super) fn keep_address_blank(&mut self) {
        if self.address.is_blank {
            self.address.shown = Some(self.shown());
        }
    }

    pub(super) fn write_address(&mut self) {
        if self.address.is_behind {
            self.leave_address();
        }
    }

    /// Makes sure that going back comes to what shows now.
    pub(super) fn leave_address(&mut self) {
        self.address.is_behind = false;
        self.effects.push(Effect::ReplaceAddress(self.address_fragment()));
    }

    pub(super) fn push_address(&mut self) {
        (self.address.shown, self.address.is_behind, self.address.is_blank) =
            (Some(self.shown()), false, false);
        self.effects.push(Effect::PushAddress(self.address_fragment()));
    }
}
