//! The tree as a list.

use pathfold_ui::app::OutlineRow;
use pathfold_ui::text::counted;
use yew::prelude::*;

use crate::view::{Ui, hint, prose};

const DEEPEST_INDENT: usize = 12;

pub(super) fn outline(ui: &Ui) -> Html {
    let (rows, omitted) = ui.app.outline();
    html! {
        <>
            <ul class="outline">{ for rows.into_iter().map(|it| row(ui, it)) }</ul>
            { (omitted > 0).then(|| hint(&format!("And {}: select one near an end of the list.", counted(omitted as u64, "more node")))) }
        </>
    }
}

fn row(ui: &Ui, row: OutlineRow) -> Html {
    let (spot, indent) = (row.spot, "\u{2003}".repeat(row.level.min(DEEPEST_INDENT)));
    html! {
        <li aria-level={(row.level + 1).to_string()}>
            <span class="indent" aria-hidden="true">{ indent }</span>
            <button type="button" aria-current={row.is_current.then_some("step")} onclick={ui.on(move |app| app.select_spot(spot))}
                onmouseenter={ui.on(move |app| app.hover = app.pointer_in_tree(spot))} onmouseleave={ui.on(|app| app.hover = None)}>
                if !row.condition.is_empty() {
                    <code class="condition">{ row.condition }</code>{ " " }
                }
                { prose(&row.text) }
            </button>
        </li>
    }
}
