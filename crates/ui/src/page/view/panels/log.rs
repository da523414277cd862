//! The undo log, newest entry first.

use pathfold_ui::text::grouped;
use pathfold_wire::{LogEntry, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

/// How many moments the chart looks back.
const HISTORY: usize = 80;

pub(super) fn log(ui: &Ui, snapshot: &Snapshot) -> Html {
    let entry = |entry: &LogEntry| html! { <li class={entry.is_mark.then_some("mark")}>{ &entry.text }</li> };
    let length = grouped(ui.app.moment().map_or(0, |moment| moment.log).into());
    html! {
        <>
            <p>{ "Entries: " }<strong class="log-length">{ length }</strong></p>
            { chart(ui) }
            { hint("Backtracking undoes them from the top, down to a fork. These concern what is in scope:") }
            <ul class="log">{ for snapshot.log.iter().rev().map(entry) }</ul>
        </>
    }
}

/// The log's length up to now. It climbs as the path goes on, and drops at each backtrack.
fn chart(ui: &Ui) -> Html {
    let at = ui.app.player.at;
    let recent = &ui.app.run.timeline.moments[at.saturating_sub(HISTORY - 1)..=at];
    let lengths = recent.iter().map(|moment| moment.log);
    let top = lengths.clone().max().unwrap_or(0);
    let height = top - lengths.min().unwrap_or(0) + 1;
    let steps: Vec<_> = recent.iter().map(|moment| format!("V{}h1", top - moment.log)).collect();
    html! {
        <svg class="log-chart" viewBox={format!("0 0 {HISTORY} {height}")} preserveAspectRatio="none" aria-hidden="true">
            <path d={format!("M0 {height}{}V{height}", steps.concat())} />
        </svg>
    }
}
