//! The undo log, newest entry first.

use pathfold_ui::app::HISTORY;
use pathfold_ui::text::grouped;
use pathfold_wire::{LogEntry, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

pub(super) fn log(ui: &Ui, snapshot: &Snapshot) -> Html {
    let entry = |entry: &LogEntry| html! { <li class={entry.is_mark.then_some("mark")}>{ &entry.text }</li> };
    let Some(length) = snapshot.log_length else {
        return hint("This path is too long for its log to be shown.");
    };
    let older = u64::from(length) - snapshot.log.iter().filter(|entry| !entry.is_mark).count() as u64;
    html! {
        <>
            <p>{ "Entries: " }<strong class="log-length">{ grouped(length.into()) }</strong></p>
            { chart(ui, length) }
            { hint("Backtracking undoes them from the top, down to a fork.") }
            <ul class="log">{ for snapshot.log.iter().rev().map(entry) }</ul>
            { (older > 0).then(|| hint(&format!("And {} older.", grouped(older)))) }
        </>
    }
}

/// The log's length up to now. It climbs as the path goes on, and drops at each backtrack.
fn chart(ui: &Ui, now: u32) -> Html {
    // A moment knows the length before its step, and the snapshot that after it.
    let before = ui.app.history().into_iter().map(|index| ui.app.run.timeline.moments[index].log);
    let lengths = before.skip(1).chain([now]);
    let top = lengths.clone().max().unwrap_or(0);
    let height = top - lengths.clone().min().unwrap_or(0) + 1;
    let steps: Vec<_> = lengths.map(|length| format!("V{}h1", top - length)).collect();
    html! {
        <svg class="log-chart" viewBox={format!("0 0 {HISTORY} {height}")} preserveAspectRatio="none" aria-hidden="true">
            <path d={format!("M0 {height}{}V{height}", steps.concat())} />
        </svg>
    }
}
