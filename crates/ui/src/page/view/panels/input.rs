//! Runs the program on typed values, whose path lights up in all three panes.

use pathfold_ui::run::Route;
use pathfold_ui::text::{input_names, sentence};
use pathfold_wire::{Input, Trial};
use yew::prelude::*;

use crate::view::{Ui, hint, prose};

const MOST: usize = 100;

pub(super) fn input(ui: &Ui) -> Html {
    if ui.app.run.value_flow.is_some() {
        return hint(
            "A report’s search starts in mid-program, so it takes no input. Deselect the report first.",
        );
    }
    let attempt = &ui.app.inspector.attempt;
    let asked = attempt.outcome.as_ref().map_or(MOST, |(trial, _)| trial.inputs.len().min(MOST));
    let named = input_names(&attempt.inputs).into_iter().zip(&attempt.inputs);
    html! {
        <>
            { hint("Change a value, and its path lights up.") }
            <div class="fields">
                <>{ for named.take(asked).enumerate().map(|(index, (name, it))| field(ui, index, name, it)) }</>
                <label class="wide">
                    <span>{ "Standard input" }</span>
                    <textarea rows="1" spellcheck="false" value={attempt.stdin.clone()} oninput={ui.on_value(|app, text| app.type_stdin(text))} />
                </label>
            </div>
            <div role="status">{ attempt.outcome.as_ref().map(|(trial, route)| outcome(trial, route)) }</div>
        </>
    }
}

fn field(ui: &Ui, index: usize, name: String, input: &Input) -> Html {
    html! {
        <label title={input.ty.clone()}>
            <code>{ name }</code>
            <input spellcheck="false" value={input.value.clone()} oninput={ui.on_value(move |app, value| app.type_input(index, value))} />
        </label>
    }
}

fn outcome(trial: &Trial, route: &Route) -> Html {
    html! {
        <>
            <p class={classes!("ending", trial.finding.is_some().then_some("faulty"))}>{ "The run ends: " }{ prose(&sentence(&trial.ending)) }</p>
            { (!route.is_whole).then(|| hint("The rest of this path is not in the tree.")) }
            if !trial.output.is_empty() {
                <pre class="output">{ &trial.output }</pre>
            }
        </>
    }
}
