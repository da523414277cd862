//! Runs the program on typed values, whose path lights up in all three panes.

use pathfold_ui::app::App;
use pathfold_ui::constant::is_pointer;
use pathfold_ui::run::Route;
use pathfold_ui::text::{input_names, sentence};
use pathfold_wire::{Input, Trial};
use yew::prelude::*;

use crate::view::{Ui, button, findings, hint, prose};

const MOST: usize = 100;

pub(super) fn input(ui: &Ui) -> Html {
    if ui.app.run.value_flow.is_some() {
        return hint(
            "A report’s search starts in mid-program, so it takes no input. Deselect the report first.",
        );
    }
    let attempt = &ui.app.inspector.attempt;
    let names = input_names(attempt.asked());
    let tried = attempt.trial.as_ref().zip(ui.app.route());
    let invitation = if ui.app.run.is_comparison() {
        "Type an input, and both programs run on it."
    } else {
        "Type values, and their path lights up."
    };
    html! {
        <>
            <div class="outcome" role="status">{ tried.map_or_else(|| hint(invitation), ending) }</div>
            <div class="fields attempt">
                { entry(ui) }
                <>{ for attempt.fields().take(MOST).map(|index| field(ui, index, &names[index], &attempt.asked()[index])) }</>
                <label class="wide">
                    <span>{ "Standard input" }</span>
                    <textarea rows="1" spellcheck="false" value={attempt.typed.stdin.clone()} oninput={ui.on_value(|app, text| app.type_stdin(text))} />
                </label>
            </div>
            if !attempt.typed.schedule.is_empty() {
                { findings::schedule(&attempt.typed.schedule) }
                <p class="seed">{ button("link", "Forget this schedule", ui.on(App::forget_schedule)) }</p>
            }
            if tried.is_some() {
                <p class="seed">{ button("link", "Search from this input", ui.on(App::seed_with_attempt)) }</p>
            }
            if let Some((trial, _)) = tried.filter(|(trial, _)| !trial.output.is_empty()) {
                <pre class="output">{ &trial.output }</pre>
            }
        </>
    }
}

/// Nothing if there is no choice.
fn entry(ui: &Ui) -> Html {
    let (app, chosen) = (ui.app, &ui.app.inspector.attempt.typed.entry);
    let functions = app.run.outline.functions.iter().filter(|graph| !graph.nodes.is_empty());
    let names: Vec<_> = functions.map(|graph| &graph.name).take(500).collect();
    let option = |name: &&String| {
        let note = if app.is_entry(name) { "" } else { " (explores anew)" };
        html! { <option value={name.to_string()} selected={*name == chosen}>{ format!("{name}{note}") }</option> }
    };
    html! {
        if names.len() > 1 && !app.run.is_comparison() {
            <label>
                <span>{ "Start in" }</span>
                <select ~value={chosen.clone()} onchange={ui.on_value(|app, name| app.try_entry(&name))}>{ for names.iter().map(option) }</select>
            </label>
        }
    }
}

fn field(ui: &Ui, index: usize, name: &str, input: &Input) -> Html {
    let (complaint, id) = (ui.app.inspector.attempt.complaint(index), format!("about-input-{index}"));
    let about = if is_pointer(&input.ty) && !input.value.starts_with('"') {
        "its length, or NULL"
    } else {
        &input.ty
    };
    html! {
        <div class="value">
            <label>
                <code>{ name }</code>
                <input spellcheck="false" autocapitalize="off" value={input.value.clone()} aria-describedby={id.clone()}
                    aria-invalid={complaint.is_some().to_string()} oninput={ui.on_value(move |app, value| app.type_input(index, value))} />
            </label>
            <small {id} aria-live="polite">{ prose(complaint.as_deref().unwrap_or(about)) }</small>
        </div>
    }
}

fn ending((trial, route): (&Trial, &Route)) -> Html {
    html! {
        <>
            <p class={classes!("ending", trial.finding.is_some().then_some("faulty"))}>{ "The run ends: " }{ prose(&sentence(&trial.ending)) }</p>
            { (!route.is_whole).then(|| hint("The rest of this path is not in the tree.")) }
        </>
    }
}
