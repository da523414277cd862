//! The state of the whole page. Its methods are what a user, a worker or a timer can do to it. Whatever they
//! need of the browser they leave as [`Effect`]s.

mod address;
mod analysis;
mod assumptions;
mod attempt;
mod class;
mod comparison;
mod contrast;
mod course;
mod detour;
mod document;
mod drafts;
mod dropping;
mod editor;
mod graphs;
mod inspector;
mod memory;
mod notices;
mod options;
mod outline;
mod pairing;
mod panel;
mod player;
mod pointer;
mod proof;
mod remedy;
mod reports;
mod saving;
mod schedule;
mod search;
mod settings;
mod spelling;
mod testing;
mod verdict;

use pathfold_wire::Stage;
use pathfold_wire::protocol::Command;

pub use analysis::{Analysis, Status};
pub use assumptions::Extent;
pub use attempt::Attempt;
pub use class::{Guess, HISTORY, Mode, Prompt};
pub use comparison::{Comparison, Effort, REDUCTIONS};
pub use contrast::{Contrast, Excerpt};
pub use document::{Document, opening_example};
pub use drafts::{Draft, Drafts};
pub use editor::EditorMarks;
pub use inspector::Inspector;
pub use memory::{Chain, chains};
pub use options::{Control, FIELDS, Field, TRIAGE_FIELDS};
pub use outline::OutlineRow;
pub use panel::{Menu, Panel};
pub use player::{Player, SPEEDS};
pub use pointer::{Pane, Pointer};
pub use proof::{Felling, fellings};
pub use remedy::{Remedy, cut_title, in_page_words};
pub use reports::Reports;
pub use saving::{Content, PictureFormat, Subject};
pub use search::order_title;
pub use settings::{Settings, Theme};
pub use testing::Testing;
pub use verdict::{Headline, Tone};

use crate::picture::GraphShape;
use crate::run::Run;

#[derive(Debug, Default)]
pub struct App {
    pub environment: Environment,
    pub document: Document,
    pub drafts: Drafts,
    pub settings: Settings,
    pub analysis: Analysis,
    /// The run on show. It stays while the next one starts, or while the text has errors.
    pub run: Run,
    pub player: Player,
    pub mode: Mode,
    pub inspector: Inspector,
    /// The stage that the user or a link has asked for. Without one, the run chooses.
    stage: Option<Stage>,
    /// Of the merge modes, and of the orders of search.
    pub comparison: Comparison,
    pub race: Comparison,
    pub reports: Reports,
    /// Of a comparison with a reference.
    findings: contrast::Findings,
    /// What the mouse is over.
    pub hover: Option<Pointer>,
    /// What was last clicked in the editor or the graph.
    pub selection: Option<Pointer>,
    pub panels: Vec<Panel>,
    /// Whether the panels' switches show in a drawer that has no room to show them always.
    pub is_choosing_panels: bool,
    pub menu: Option<Menu>,
    pub lesson: Option<String>,
    pub notices: Vec<String>,
    /// The notice that goes by itself.
    refusal: Option<String>,
    /// The box that the user is typing in, and its text, which counts only once it is entered.
    typing: Option<(String, String)>,
    /// The latest moments that the user has steered through.
    steered: Vec<usize>,
    staged: Option<course::Staged>,
    /// Whether the lessons and the gallery were wanted after the last change.
    wants_course: bool,
    /// Whether the browser refused the last copy.
    pub has_copy_failed: bool,
    graphs: graphs::Graphs,
    address: address::Address,
    effects: Vec<Effect>,
}

/// What the page knows of its surroundings.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The page's address, without query or fragment.
    pub base: String,
    pub is_embedded: bool,
    pub reduces_motion: bool,
    /// Whether the editor or a file's name has the focus.
    pub is_editing: bool,
    /// Milliseconds since 1970.
    pub now: u64,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Send(Command),
    /// End the engine's worker. The next command starts a new one.
    EndWorker,
    /// Send to the worker that compares merge modes and orders, and give its replies to [`App::counted`].
    Count(Command),
    EndCounter,
    /// Lay a graph out, and give the result to [`App::laid_out`].
    LayOut(GraphShape),
    /// Call [`App::ring`] after so many milliseconds, in place of any earlier alarm of this kind.
    Alarm(Alarm, u32),
    /// Set or remove an item of local storage.
    Store(String, Option<String>),
    /// Change the fragment of the address, in the same history entry.
    ReplaceAddress(String),
    /// Leave the address as it is for now, but let it stand for this fragment if the tab comes back to it.
    DeferAddress(String),
    PushAddress(String),
    /// Fetch the lessons and the gallery, and give them to [`App::receive_course`].
    FetchCourse,
    Copy(String),
    /// Hand the user a file of this name.
    Save(String, Content),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alarm {
    /// The user has stopped typing.
    Analyse,
    /// The worker should have answered by now.
    Patience,
    Play,
    Address,
    /// A refusal has been on show for long enough.
    Refusal,
}

impl App {
    /// `stored` is all of local storage, and `fragment` that of the address.
    pub fn start(environment: Environment, stored: &[(String, String)], fragment: &str) -> Self {
        let mut app = Self {
            settings: Settings::load(stored),
            drafts: Drafts::load(stored),
            environment,
            ..Self::default()
        };
        app.forget_deleted_drafts(true);
        app.navigate(fragment);
        app
    }

    /// To be called after each change: does what follows from it, and hands over the effects.
    pub fn settle(&mut self) -> Vec<Effect> {
        self.close_other_panels();
        self.follow_reports_panel();
        self.request_course();
        self.follow_cue();
        self.request_comparisons();
        self.request_snapshot();
        self.request_explanation();
        self.request_tests();
        self.request_layout();
        self.watch_address();
        std::mem::take(&mut self.effects)
    }

    pub fn ring(&mut self, alarm: Alarm) {
        match alarm {
            Alarm::Analyse => self.analyse(),
            Alarm::Patience => self.lose_patience(),
            Alarm::Play => {
                self.tick();
                self.keep_address_blank();
            }
            Alarm::Refusal => self.forget_refusal(),
            Alarm::Address => self.write_address(),
        }
    }
}

#[cfg(test)]
mod tests;
