//! The drawer under the panes, and its panels.

mod compare;
mod input;
mod inputs;
mod log;
mod merge;
mod options;
mod outline;
mod path;
mod proof;
mod reports;
mod search;
mod solver;
mod state;
mod tests;

use pathfold_ui::app::Panel;
use pathfold_wire::Snapshot;
use yew::prelude::*;

use super::{Icon, Ui, button, hint, icon_button, toggle};

pub(super) fn drawer(ui: &Ui) -> Html {
    let open = &ui.app.panels;
    if open.is_empty() {
        return Html::default();
    }
    // The options have their own button, in the top line.
    let switch = |panel: Panel| {
        toggle(panel.title(), open.contains(&panel), ui.on(move |app| app.toggle_panel(panel)))
    };
    html! {
        <aside class="drawer" aria-label="Panels">
            <div class={classes!("switches", ui.app.is_choosing_panels.then_some("choosing"))}>
                <div role="group" aria-label="Show or hide panels">{ for Panel::ALL.into_iter().filter(|&it| it != Panel::Options && ui.app.offers(it)).map(switch) }</div>
                <button type="button" class="icon-button choose" aria-label="Choose panels" title="Choose panels"
                    aria-expanded={ui.app.is_choosing_panels.to_string()} onclick={ui.on(|app| app.is_choosing_panels ^= true)}>
                    { Icon::Plus.view() }
                </button>
                { icon_button(Icon::Close, "Close the panels", ui.on(|app| app.panels.clear())) }
            </div>
            <div class="panels">{ for open.iter().map(|&it| panel(ui, it)) }</div>
        </aside>
    }
}

fn panel(ui: &Ui, panel: Panel) -> Html {
    let content = match panel {
        Panel::State => at_step(ui, state::state),
        Panel::Path => at_step(ui, path::path),
        Panel::Solver => at_step(ui, solver::solver),
        Panel::Log => at_step(ui, log::log),
        Panel::Merge => merge::merge(ui),
        Panel::Compare => compare::compare(ui),
        Panel::Search => search::search(ui),
        Panel::Proof => proof::proof(ui),
        Panel::Tests => tests::tests(ui),
        Panel::Inputs => inputs::inputs(ui),
        Panel::Input => input::input(ui),
        Panel::Reports => reports::reports(ui),
        Panel::Outline => outline::outline(ui),
        Panel::Options => options::options(ui),
    };
    html! {
        <section key={panel.name()} class="panel" data-panel={panel.name()} aria-label={panel.title()} tabindex="0">
            <h2>{ panel.title() }</h2>
            { content }
        </section>
    }
}

/// A panel about the state at the current step.
fn at_step(ui: &Ui, view: fn(&Ui, &Snapshot) -> Html) -> Html {
    match (ui.app.live_moment(), ui.app.inspector.snapshot()) {
        (Some(_), Some(snapshot)) => view(ui, snapshot),
        (Some(_), None) if ui.app.has_fresh_snapshot() => hint("This step cannot be retraced."),
        (Some(_), None) => Html::default(),
        (None, _) => html! {
            <p class="hint">
                { "No path is under way. Select a node of the tree, or " }
                { button("link", "step back", ui.on(|app| app.visit(app.last_moment().saturating_sub(1)))) }{ "." }
            </p>
        },
    }
}
