//! The path condition. Each clause leads to the branch that added it.

use pathfold_ui::app::App;
use pathfold_wire::{Clause, Snapshot};
use yew::prelude::*;

use crate::view::findings::whereabouts;
use crate::view::{Ui, hint};

const MOST: usize = 300;

pub(super) fn path(ui: &Ui, snapshot: &Snapshot) -> Html {
    let refuted = ui.app.refuted_query();
    let conflicts = |index: usize| refuted.is_some_and(|query| query.conflict.contains(&(index as u32)));
    let first = snapshot.clauses.len().saturating_sub(MOST);
    let shown = snapshot.clauses.iter().enumerate().filter(|&(index, _)| index >= first || conflicts(index));
    html! {
        <>
            if snapshot.clauses.is_empty() {
                { hint("Nothing is assumed yet: every input leads here.") }
            } else if first > 0 {
                { hint(&format!("The last {MOST} of {} clauses.", snapshot.clauses.len())) }
            }
            <ol class="clauses">{ for shown.map(|(index, it)| clause(ui, it, conflicts(index))) }</ol>
            if let Some(query) = refuted {
                <p class="refuted">
                    <code>{ &query.condition }</code>
                    { if query.conflict.is_empty() { " can never hold." } else { " cannot hold together with what is marked ✕." } }
                </p>
            }
        </>
    }
}

fn clause(ui: &Ui, clause: &Clause, conflicts: bool) -> Html {
    let (selected, hovered) = (clause.clone(), clause.place.clone());
    html! {
        <li class={conflicts.then_some("conflict")}>
            <button type="button" onclick={ui.on(move |app| app.select_clause(&selected))}
                onmouseenter={ui.on(move |app| app.hover = app.pointer_at(&hovered))}
                onmouseleave={ui.on(|app: &mut App| app.hover = None)}>
                <code>{ &clause.text }</code><small>{ whereabouts(ui, &clause.place) }</small>
            </button>
        </li>
    }
}
