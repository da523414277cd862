//! What only a program with threads has: their signs, their lanes, and the switch for reduction.

use pathfold_ui::app::Panel;
use pathfold_wire::thread_colour;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::{Ui, button, hint, toggle};

/// A thread's number on its colour.
pub(super) fn badge(thread: u32) -> Html {
    html! { <span class={format!("thread-badge t{}", thread_colour(thread))}>{ thread }</span> }
}

pub(super) fn lanes(ui: &Ui) -> Html {
    let ((markup, caption), handle) = (ui.app.lanes(), ui.handle.clone());
    let onclick = Callback::from(move |event: MouseEvent| {
        let row =
            event.target().and_then(|it| it.unchecked_into::<Element>().closest("[data-moment]").ok()?);
        let moment = row.and_then(|it| it.get_attribute("data-moment")).unwrap_or_default();
        let mut numbers = moment.split(' ').filter_map(|it| it.parse::<u32>().ok());
        if let Some((decisions, steps)) = numbers.next().zip(numbers.next()) {
            handle.change(move |app| app.select_in_lanes(decisions as usize, steps));
        }
    });
    let content = match markup {
        None => Html::default(),
        Some("") => hint("Lanes begin when a second thread is created."),
        // The worker has escaped the program's text.
        Some(markup) => Html::from_html_unchecked(markup.to_owned().into()),
    };
    html! {
        <>
            { caption.map(|it| hint(&it)) }
            <div class="lanes" role="group" aria-label="What each thread has done" tabindex="0" {onclick}>{ content }</div>
        </>
    }
}

pub(super) fn reduction(ui: &Ui) -> Html {
    let is_on = ui.app.document.request.options.reduction;
    html! {
        <div class="staging reduction">
            <div class="segmented">{ toggle("Reduction", is_on, ui.on(move |app| app.set_reduction(!is_on))) }</div>
            { button("link", "Compare", ui.on(|app| app.toggle_panel(Panel::Compare))) }
        </div>
    }
}
