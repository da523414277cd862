//! The tree as a list.

use pathfold_ui::app::OutlineRow;
use pathfold_ui::picture::Click;
use pathfold_ui::text::counted;
use yew::prelude::*;

use crate::view::{Ui, hint, prose};

const DEEPEST_INDENT: usize = 12;

pub(super) fn outline(ui: &Ui) -> Html {
    let (rows, omitted) = ui.app.outline();
    // In a compact tree they may be inside what is closed.
    let troubles =
        if ui.app.player.disclosure.is_compact(ui.app.drawn()) { ui.app.troubles() } else { Vec::new() };
    let trouble = |spot| {
        let (click, text) = (Click::Select(spot), ui.app.drawn().describe(spot));
        row(ui, OutlineRow { spot, click, level: 0, condition: String::new(), text, is_current: false })
    };
    html! {
        <>
            if !troubles.is_empty() {
                <ul class="outline troubles" aria-label="Faults and cuts">{ for troubles.into_iter().map(trouble) }</ul>
            }
            <ul class="outline">{ for rows.into_iter().map(|it| row(ui, it)) }</ul>
            { (omitted > 0).then(|| hint(&format!("And {}: select one near an end of the list.", counted(omitted as u64, "more node")))) }
        </>
    }
}

fn row(ui: &Ui, row: OutlineRow) -> Html {
    let (spot, indent) = (row.spot, "\u{2003}".repeat(row.level.min(DEEPEST_INDENT)));
    let click = row.click;
    let expanded = match click {
        Click::Select(_) => None,
        Click::Open(_) => Some("false"),
        Click::Close(_) => Some("true"),
    };
    html! {
        <li aria-level={(row.level + 1).to_string()}>
            <span class="indent" aria-hidden="true">{ indent }</span>
            <button type="button" aria-current={row.is_current.then_some("step")} aria-expanded={expanded}
                onclick={ui.on(move |app| app.click_tree(click))}
                onmouseenter={ui.on(move |app| app.hover = app.pointer_in_tree(spot))} onmouseleave={ui.on(|app| app.hover = None)}>
                if !row.condition.is_empty() {
                    <code class="condition">{ row.condition }</code>{ " " }
                }
                { prose(&row.text) }
            </button>
        </li>
    }
}
