//! Why two paths merged, or did not: their states side by side.

use pathfold_ui::run::{Happening, Spot, Stride};
use pathfold_ui::text::sentence;
use pathfold_wire::{Binding, LeftOut, TreeKind, TwinRow, Twins};
use yew::prelude::*;

use crate::view::{Ui, button, hint, prose, threads};

pub(super) fn merge(ui: &Ui) -> Html {
    use Happening::{Combination, Fold, Meeting, MergePoint, Refusal};
    let app = ui.app;
    let fork = app.moment().filter(|it| it.what == Happening::Fork).map(|it| &app.run.tree[it.spot.node]);
    if let Some(fork) = fork.filter(|it| !it.left_out.is_empty()) {
        return fork.left_out.iter().map(|it| left_out(ui, it)).collect();
    }
    let moment = app
        .moment()
        .filter(|moment| matches!(moment.what, Meeting | Fold | MergePoint | Refusal | Combination));
    match moment.map(|moment| &app.run.tree[moment.spot.node].kind) {
        Some(TreeKind::Merged { twins }) => comparison(ui, "Merged.", twins),
        Some(TreeKind::MergePoint { refused: Some(twins), .. }) => comparison(ui, "Not merged.", twins),
        Some(TreeKind::Combined { values, .. }) => combination(values),
        _ => {
            match [app.player.at, 0].into_iter().find_map(|from| app.run.stride(from, Stride::Merge, true)) {
                Some(next) => html! {
                    <p class="hint">
                        { "No two paths meet at this step. " }
                        { button("link", "Go to the next meeting", ui.on(move |app| app.visit(next))) }
                    </p>
                },
                None => hint("No two paths meet in this run."),
            }
        }
    }
}

fn left_out(ui: &Ui, left_out: &LeftOut) -> Html {
    let spot = Spot { node: left_out.fork, side: Some(left_out.side) };
    html! {
        <p>
            { threads::badge(left_out.side) }<strong>{ "Left out: " }</strong>{ prose(&left_out.reason) }{ " " }
            { button("link", "Run it anyway", ui.on(move |app| app.steer_into(spot))) }
        </p>
    }
}

fn comparison(ui: &Ui, outcome: &str, twins: &Twins) -> Html {
    let (is_revealed, twin) = (ui.app.secret().is_none(), twins.twin);
    let next =
        ui.app.run.stride(ui.app.player.at, Stride::Merge, true).filter(|_| !ui.app.mode.is_interactive());
    html! {
        <>
            if let Some(next) = next {
                <p class="hint">{ button("link", "Next meeting", ui.on(move |app| app.visit(next))) }</p>
            }
            if is_revealed {
                <p><strong>{ outcome }</strong>{ " " }{ prose(&sentence(&twins.reason)) }</p>
            }
            <table class="twins">
                <tr>
                    <td />
                    <th scope="col">{ button("link", "The earlier path", ui.on(move |app| app.select_spot(twin.into()))) }</th>
                    <th scope="col">{ "This path" }</th>
                    <td />
                </tr>
                { for twins.rows.iter().map(|it| row(it, is_revealed)) }
            </table>
        </>
    }
}

fn row(row: &TwinRow, is_revealed: bool) -> Html {
    let fate = match row {
        _ if !is_revealed => "",
        TwinRow { blocks: true, .. } => "differs",
        TwinRow { live: true, .. } => "live",
        _ => "dead",
    };
    let value = |text: &str| html! { <td><code>{ if text.is_empty() { "—" } else { text } }</code></td> };
    html! {
        <tr class={fate}>
            <th scope="row">if row.name.is_empty() { { "assumes" } } else { <code>{ &row.name }</code> }</th>
            { value(&row.theirs) }{ value(&row.ours) }
            <td class="fate">{ fate }</td>
        </tr>
    }
}

fn combination(values: &[Binding]) -> Html {
    let row = |it: &Binding| html! { <tr><th scope="row"><code>{ &it.name }</code></th><td><code>{ &it.value }</code></td></tr> };
    let what = if values.is_empty() {
        "They left no variable different."
    } else {
        "What differs becomes a conditional value."
    };
    html! {
        <>
            <p><strong>{ "Combined." }</strong>{ format!(" The sides go on as one path. {what}") }</p>
            <table class="twins">{ for values.iter().map(row) }</table>
        </>
    }
}
