//! The undo log, newest entry first.

use pathfold_ui::text::grouped;
use pathfold_wire::{LogEntry, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

/// How many moments the chart looks back.
const HISTORY: usize = 80;

pub(super) fn log(ui: &Ui, snapshot: &Snapshot) -> Html {
    let entry = |entry: &LogEntry| html! { <li class={entry.is_mark.then_some("mark")}>{ &entry.text }</li> };
    let length = match snapshot.log_length {
        0 => "Empty: there is no fork to go back to.".into(),
        1 => "1 entry.".into(),
        length => format!(
            "{} entries. Backtracking undoes them from the top, down to a fork.",
            grouped(length.into())
        ),
    };
    html! {
        <>
            { hint(&length) }
            { chart(ui) }
            <ol class="log" reversed=true start={snapshot.log_length.to_string()}>{ for snapshot.log.iter().rev().map(entry) }</ol>
        </>
    }
}

/// The log's length up to now. It climbs as the path goes on, and drops at each backtrack.
fn chart(ui: &Ui) -> Html {
    let at = ui.app.player.at;
    let recent = &ui.app.run.timeline.moments[at.saturating_sub(HISTORY - 1)..=at];
    let top = recent.iter().map(|moment| moment.log).max().unwrap_or(0).max(1);
    let steps: Vec<_> = recent.iter().map(|moment| format!("V{}h1", top - moment.log)).collect();
    html! {
        <svg class="log-chart" viewBox={format!("0 0 {HISTORY} {top}")} preserveAspectRatio="none" aria-hidden="true">
            <path d={format!("M0 {top}{}V{top}", steps.concat())} />
        </svg>
    }
}
