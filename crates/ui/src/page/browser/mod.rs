//! Workers, timers, storage, the address, the editor and the canvases.

mod address;
mod canvas;
mod editor;
mod graph;
pub(crate) mod host;
mod keys;
mod saving;
mod services;
mod stage;
mod tree;

use pathfold_ui::app::{App, Environment, Settings, Status};
use web_sys::{Document, Storage, Window};

pub(crate) use address::{first_fragment, fragment};
pub(crate) use keys::SHORTCUTS;
pub(crate) use services::Services;

use crate::root::Handle;
use crate::view::Refs;

/// The parts of the page that Yew only makes room for.
pub(crate) struct Panes {
    editors: [editor::EditorPane; 2],
    graph: graph::GraphPane,
    tree: tree::TreePane,
    settings: Option<Settings>,
}

impl Panes {
    pub(crate) fn new(refs: &Refs, handle: &Handle) -> Self {
        host::watch_splitter();
        let editors = [(&refs.editor, editor::Role::Program), (&refs.reference, editor::Role::Reference)]
            .map(|(parent, role)| editor::EditorPane::new(parent, role, handle));
        let (graph, tree) =
            (graph::GraphPane::new(&refs.graph, handle), tree::TreePane::new(&refs.tree, handle));
        Self { editors, graph, tree, settings: None }
    }

    pub(crate) fn show(&mut self, app: &App) {
        if self.settings.replace(app.settings) != Some(app.settings) {
            host::apply_settings(app.settings.theme.name(), app.settings.projector);
        }
        self.editors.iter_mut().for_each(|editor| editor.show(app));
        self.graph.show(app);
        self.tree.show(app);
        host::decorate();
        host::reveal();
        publish(app);
    }
}

/// The attributes of `<body>` by which scripts and tests follow a run.
fn publish(app: &App) {
    let Some(data) = document().body().map(|body| body.dataset()) else { return };
    let status = if app.is_link_refused() { Status::Rejected } else { app.analysis.status };
    let report = app.report().filter(|_| status == Status::Done);
    let likeness = app.likeness().filter(|_| status == Status::Done).map(|it| it.verdict.to_string());
    let attributes = [
        ("verdict", report.map(|report| report.verdict.to_string()).or(likeness)),
        ("paths", report.map(|report| report.stats.paths.to_string())),
        ("merged", report.map(|report| report.stats.merged.to_string())),
        ("findings", report.map(|report| report.findings.len().to_string())),
        ("status", Some(status.name().to_owned())),
    ];
    for (name, value) in attributes.into_iter().filter(|(name, value)| data.get(name) != *value) {
        match value {
            Some(value) => drop(data.set(name, &value)),
            None => data.delete(name),
        }
    }
}

pub(crate) fn environment() -> Environment {
    let address = window().location().href().unwrap_or_default();
    let query = window().location().search().unwrap_or_default();
    Environment {
        base: address.split(['?', '#']).next().unwrap_or_default().to_owned(),
        is_embedded: query.split(['?', '&']).any(|parameter| parameter.split('=').next() == Some("embed")),
        reduces_motion: reduces_motion(),
        is_editing: false,
        now: now(),
    }
}

pub(crate) fn is_editing() -> bool {
    document().active_element().is_some_and(|it| it.matches(".editor, .tab input").unwrap_or(false))
}

/// All of local storage, or nothing where it is forbidden.
pub(crate) fn stored() -> Vec<(String, String)> {
    let Some(storage) = storage() else { return Vec::new() };
    let item = |index| {
        let key = storage.key(index).ok()??;
        storage.get_item(&key).ok()?.map(|value| (key, value))
    };
    (0..storage.length().unwrap_or(0)).filter_map(item).collect()
}

pub(crate) fn now() -> u64 {
    web_sys::js_sys::Date::now() as u64
}

pub(crate) fn document() -> Document {
    window().document().expect("a page has a document")
}

fn window() -> Window {
    web_sys::window().expect("a page has a window")
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn reduces_motion() -> bool {
    window()
        .match_media("(prefers-reduced-motion: reduce)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches())
}
