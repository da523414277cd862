//! The path condition. Each clause leads to the branch that added it.

use pathfold_ui::app::App;
use pathfold_wire::{Clause, Snapshot};
use yew::prelude::*;

use crate::view::findings::whereabouts;
use crate::view::{Ui, hint, prose};

const MOST: usize = 300;

pub(super) fn path(ui: &Ui, snapshot: &Snapshot) -> Html {
    let refuted = ui.app.refuted_query();
    let conflicts = |index: usize| refuted.is_some_and(|query| query.conflict.contains(&(index as u32)));
    let negation = ui.app.live_moment().and_then(|moment| ui.app.run.next_negation(moment));
    let is_negated =
        |clause: &Clause| negation.as_ref().is_some_and(|it| clause.decision == Some(it.decision as u32));
    let clauses = snapshot.clauses.iter().enumerate().filter(|(_, clause)| !clause.is_definition);
    let count = clauses.clone().count();
    let first = count.saturating_sub(MOST);
    let shown =
        (0..).zip(clauses).filter(|&(rank, (index, _))| rank >= first || conflicts(index)).map(|it| it.1);
    html! {
        <>
            if ui.app.run.detour().is_some_and(|detour| detour.is_concrete) {
                { hint("This is a run on one input, so it has no conditions.") }
            } else if count == 0 {
                { hint("Nothing is assumed yet: every input leads here.") }
            } else if first > 0 {
                { hint(&format!("The last {MOST} of {count} clauses.")) }
            }
            <ol class="clauses">{ for shown.map(|(index, it)| clause(ui, it, conflicts(index), is_negated(it))) }</ol>
            if let Some(negation) = &negation {
                <p class="negation"><strong>{ "Negated next: " }</strong>{ prose(&negation.change()) }</p>
            }
            if snapshot.clauses.last().is_some_and(|clause| clause.is_fault) {
                { hint("The last clause is what makes the fault happen.") }
            }
            if let Some(query) = refuted {
                <p class="refuted">
                    <code>{ &query.condition }</code>
                    { if query.conflict.is_empty() { " can never hold." } else { " cannot hold together with what is marked ✕." } }
                </p>
            }
        </>
    }
}

fn clause(ui: &Ui, clause: &Clause, conflicts: bool, is_negated: bool) -> Html {
    let (selected, hovered) = (clause.clone(), clause.place.clone());
    html! {
        <li class={conflicts.then_some("conflict").or(clause.is_fault.then_some("fault")).or(is_negated.then_some("negated"))}>
            <button type="button" onclick={ui.on(move |app| app.select_clause(&selected))}
                onmouseenter={ui.on(move |app| app.hover = app.pointer_at(&hovered))}
                onmouseleave={ui.on(|app: &mut App| app.hover = None)}>
                <code>{ &clause.text }</code><small>{ whereabouts(ui, &clause.place) }</small>
            </button>
        </li>
    }
}
