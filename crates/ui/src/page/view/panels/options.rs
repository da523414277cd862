//! The options of the analysis.

use pathfold_ui::app::{App, Control, FIELDS, Field};
use pathfold_ui::text::fault_name;
use pathfold_wire::Kind;
use yew::prelude::*;

use crate::view::Ui;

pub(super) fn options(ui: &Ui) -> Html {
    let functions = ui.app.run.outline.functions.iter().filter(|graph| !graph.nodes.is_empty()).take(500);
    html! {
        <div class="fields">
            <>{ for FIELDS.iter().map(|it| field(ui, it)) }</>
            <datalist id="functions">{ for functions.map(|graph| html! { <option value={graph.name.clone()} /> }) }</datalist>
        </div>
    }
}

pub(super) fn field(ui: &Ui, field: &'static Field) -> Html {
    control(ui, field, field.get(&ui.app.document.request.options), App::set_option)
}

pub(super) fn control(
    ui: &Ui,
    field: &'static Field,
    value: String,
    set: fn(&mut App, &Field, &str),
) -> Html {
    let (oninput, onchange, onblur) = ui.entering(field.key, move |app, text| set(app, field, text));
    let text = |placeholder: &'static str, list: Option<&'static str>, inputmode: &'static str| {
        let value = ui.app.typed_in(field.key).unwrap_or(&value).to_owned();
        html! { <input {value} oninput={oninput.clone()} onchange={onchange.clone()} onblur={onblur.clone()} {placeholder} {list} {inputmode} spellcheck="false" /> }
    };
    let control = match field.control {
        Control::Number { placeholder } => text(placeholder, None, "numeric"),
        Control::Name { placeholder } => text(placeholder, Some("functions"), "text"),
        Control::Words { placeholder } => text(placeholder, None, "text"),
        Control::Conditions => {
            let value = ui.app.typed_in(field.key).unwrap_or(&value).to_owned();
            html! { <textarea rows="1" {value} {oninput} {onchange} {onblur} placeholder="n >= 1" spellcheck="false" /> }
        }
        Control::Choice(choices) => {
            let option =
                |choice: &&'static str| html! { <option selected={*choice == value}>{ *choice }</option> };
            html! { <select ~value={value.clone()} {onchange}>{ for choices.iter().map(option) }</select> }
        }
        Control::Switch => {
            let is_on = value == "true";
            return switch(field.label, is_on, ui.on(move |app| set(app, field, &(!is_on).to_string())));
        }
        Control::Seed => return super::search::seed(ui),
        Control::Checks => {
            return html! { <fieldset class="wide"><legend>{ field.label }</legend>{ for Kind::ALL.iter().map(|&it| check(ui, it)) }</fieldset> };
        }
    };
    html! { <label><span>{ field.label }</span>{ control }</label> }
}

fn check(ui: &Ui, kind: Kind) -> Html {
    let is_on = !ui.app.document.request.options.no_check.contains(&kind);
    switch(&fault_name(kind), is_on, ui.on(move |app| app.set_check(kind, !is_on)))
}

fn switch(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="switch"><input type="checkbox" {checked} {onchange} />{ label }</label> }
}
