//! What each parameter is taken for, and what is assumed of the input. Both can be changed.

use pathfold_ui::app::{App, Extent, FIELDS};
use pathfold_wire::Parameter;
use yew::prelude::*;

use crate::view::{Icon, Ui, icon_button, prose, toggle};

const SWITCHES: [&str; 4] = ["valid_input", "null_parameters", "alias_parameters", "all_entries"];

pub(super) fn inputs(ui: &Ui) -> Html {
    let (parameters, assumptions) = (&ui.app.run.outline.parameters, &ui.app.document.request.options.assume);
    let switches = SWITCHES.iter().filter_map(|key| FIELDS.iter().find(|field| field.key == *key));
    let add = |app: &mut App, text: &str| app.add_assumption(text);
    html! {
        <div class="inputs">
            if !parameters.is_empty() {
                <div>{ for parameters.chunk_by(|one, next| one.function == next.function).map(|it| function(ui, it)) }</div>
            }
            <div>
                <h3>{ "Assumptions" }</h3>
                <>{ for assumptions.iter().enumerate().map(|(index, it)| assumption(ui, index, it)) }</>
                <p class="assumption">{ text_box(ui, "Add an assumption".into(), "", "Add one, such as n >= 1 && n <= 100", add) }</p>
                <div class="fields">{ for switches.map(|it| super::options::field(ui, it)) }</div>
            </div>
        </div>
    }
}

fn function(ui: &Ui, parameters: &[Parameter]) -> Html {
    html! {
        <>
            <h3><code>{ &parameters[0].function }</code></h3>
            <ul>{ for parameters.iter().map(|it| parameter(ui, it)) }</ul>
        </>
    }
}

fn parameter(ui: &Ui, parameter: &Parameter) -> Html {
    let (extent, own, same) = (ui.app.extent(parameter), parameter.clone(), parameter.clone());
    let count = if let Extent::Elements(count) = &extent { count } else { "" };
    let set_count = move |app: &mut App, text: &str| {
        app.set_extent(
            &own,
            &if text.trim().is_empty() { Extent::Inferred } else { Extent::Elements(text.trim().to_owned()) },
        );
    };
    let other = if extent == Extent::String { Extent::Inferred } else { Extent::String };
    let label = format!("Elements of {} in {}", parameter.name, parameter.function);
    html! {
        <li>
            <span><code title={parameter.ty.clone()}>{ &parameter.name }</code>{ ": " }{ prose(&ui.app.meaning(parameter)) }</span>
            if parameter.may_be_string && parameter.meaning != "a string" {
                { toggle("A string", extent == Extent::String, ui.on(move |app| app.set_extent(&same, &other))) }
            }
            { parameter.has_extent.then(|| text_box(ui, label, count, "Set its length", set_count)) }
        </li>
    }
}

fn assumption(ui: &Ui, index: usize, text: &str) -> Html {
    html! {
        <p class="assumption">
            { text_box(ui, format!("Assumption {}", index + 1), text, "", move |app, text| app.change_assumption(index, text)) }
            { icon_button(Icon::Close, &format!("Drop {text}"), ui.on(move |app| app.change_assumption(index, ""))) }
        </p>
    }
}

fn text_box(
    ui: &Ui,
    label: String,
    value: &str,
    placeholder: &'static str,
    enter: impl Fn(&mut App, &str) + 'static,
) -> Html {
    let value = ui.app.typed_in(&label).unwrap_or(value).to_owned();
    let (oninput, onchange, onblur) = ui.entering(label.clone(), enter);
    html! { <input aria-label={label} {value} {placeholder} {oninput} {onchange} {onblur} spellcheck="false" autocapitalize="off" /> }
}
