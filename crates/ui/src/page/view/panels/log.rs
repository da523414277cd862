//! The undo log, newest entry first.

use pathfold_ui::text::grouped;
use pathfold_wire::{LogEntry, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

pub(super) fn log(_: &Ui, snapshot: &Snapshot) -> Html {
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
            <ol class="log" reversed=true start={snapshot.log_length.to_string()}>{ for snapshot.log.iter().rev().map(entry) }</ol>
        </>
    }
}
