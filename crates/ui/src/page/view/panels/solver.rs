//! The questions that the current step asked, and who answered them.

use pathfold_wire::{QueryView, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

pub(super) fn solver(ui: &Ui, snapshot: &Snapshot) -> Html {
    if ui.app.secret().is_some() {
        return hint("Make your guess first.");
    } else if snapshot.queries.is_empty() {
        return hint("This step asked the solver nothing. Forks and checks do.");
    }
    let layers = ui.app.moment().map_or(&[][..], |moment| ui.app.run.timeline.layers(moment));
    snapshot.queries.iter().enumerate().take(50).map(|(index, it)| query(it, layers.get(index))).collect()
}

fn query(query: &QueryView, layer: Option<&String>) -> Html {
    let (class, answer) = match query.satisfiable {
        Some(true) => ("sat", "Yes: satisfiable"),
        Some(false) => ("unsat", "No: unsatisfiable"),
        None => ("unknown", "Unknown"),
    };
    html! {
        <div class="query">
            <p>{ &query.purpose }</p>
            <code>{ &query.condition }</code>
            <p class="answer"><strong {class}>{ answer }</strong>{ layer.map(|layer| format!(" · answered by {layer}")) }</p>
            <details><summary>{ "As SMT-LIB" }</summary><pre>{ &query.smtlib }</pre></details>
        </div>
    }
}
