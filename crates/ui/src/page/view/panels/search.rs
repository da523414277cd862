//! The orders of search, each with the steps that it takes to its first fault.

use pathfold_ui::app::{App, Effort, Panel, Status, order_title};
use pathfold_ui::text::{self, grouped};
use pathfold_wire::SearchOrder;
use yew::prelude::*;

use crate::view::{Ui, button, hint, toggle};

pub(super) fn search(ui: &Ui) -> Html {
    if ui.app.analysis.status == Status::Rejected {
        return hint("There is nothing to search until the program compiles.");
    }
    let (results, current) = (&ui.app.race.results, ui.app.document.request.options.search);
    let most = results.iter().flatten().map(|it| it.stats.steps).max().unwrap_or(1).max(1);
    let row = |(index, &order)| {
        let cell = match results.get::<usize>(index) {
            Some(Some(effort)) => bar(effort, most),
            Some(None) => html! { <td class="hint">{ "This run failed." }</td> },
            None => html! { <td class="hint">{ "Counting…" }</td> },
        };
        let choice = toggle(order_title(order), order == current, ui.on(move |app| app.set_order(order)));
        html! { <tr><th scope="row">{ choice }</th>{ cell }</tr> }
    };
    html! {
        <>
            <table class="chart race" aria-busy={(results.len() < SearchOrder::ALL.len()).to_string()}>
                <tr><th scope="col">{ "Order" }</th><th scope="col">{ "Steps to the first fault" }</th></tr>
                { for SearchOrder::ALL.iter().enumerate().map(row) }
            </table>
            if matches!(current, SearchOrder::Concolic | SearchOrder::Random) {
                { seed(ui) }
            }
        </>
    }
}

fn bar(effort: &Effort, most: u64) -> Html {
    let steps = effort.stats.steps;
    let result = effort.fault.map_or_else(|| "· none found".to_owned(), |line| format!("· line {line}"));
    html! {
        <td>
            <strong>{ grouped(steps) }</strong>{ " " }<span>{ result }</span>
            <svg aria-hidden="true"><rect width={format!("{}%", (steps * 100).div_ceil(most))} height="100%" rx="2" /></svg>
        </td>
    }
}

pub(super) fn seed(ui: &Ui) -> Html {
    let seed = ui.app.document.request.options.seed.as_ref().map(text::inputs);
    html! {
        <p class="seed wide">
            <span>{ "Seed" }</span>
            if let Some(seed) = seed.filter(|it| !it.is_empty()) {
                <code>{ text::shortened(&seed, 80) }</code>
                { button("link", "Clear", ui.on(App::forget_seed)) }
            } else {
                <span>{ "zeros, and no stdin" }</span>
            }
            { button("link", "Choose", ui.on(|app| app.show_panel(Panel::Input))) }
        </p>
    }
}
