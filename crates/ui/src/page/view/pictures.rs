//! The frames of the two pictures. Their canvases are drawn in [`crate::browser`].

use pathfold_ui::app::{Panel, order_title};
use pathfold_ui::picture::{Click, Disclosure};
use pathfold_ui::text::{counted, grouped};
use pathfold_wire::{Merge, SearchOrder, Stage};
use yew::prelude::*;

use super::{Icon, Ui, button, prompt, threads, toggle};

/// In the order of [`Merge::ALL`].
pub(super) const MERGE_MODES: [(Merge, &str); 4] =
    [(Merge::None, "Off"), (Merge::Exit, "Exits"), (Merge::Join, "Joins"), (Merge::Values, "Values")];

pub(super) fn graph_pane(ui: &Ui) -> Html {
    let name = ui.app.shown_function().map_or("", |function| ui.app.run.function_name(function));
    let label = ui
        .app
        .shown_flow()
        .map_or_else(|| format!("The control-flow graph of {name}"), |_| "The report’s value flow".into());
    let note =
        matches!(ui.app.graph_picture(), Some(None)).then_some("This function’s graph is too large to draw.");
    html! {
        <section class={if ui.app.run.has_threads { "pane graph threaded" } else { "pane graph" }} aria-label="Control flow">
            <div class="pane-head">
                if ui.app.run.value_flow.is_some() {
                    { flow_switch(ui, "Value flow", ui.app.shown_flow().is_some()) }
                } else if ui.app.run.has_threads {
                    { flow_switch(ui, "Lanes", ui.app.shows_lanes()) }
                } else {
                    <h2>{ "Control flow" }</h2><code class="function">{ name }</code>
                }
            </div>
            { ui.app.shows_lanes().then(|| threads::lanes(ui)) }
            { stage(&ui.refs.graph, label, note, Html::default()) }
        </section>
    }
}

pub(super) fn tree_pane(ui: &Ui) -> Html {
    let (run, tally) = (ui.app.drawn(), ui.app.tally());
    let (paths, merges) = (counted(tally.paths.into(), "path"), counted(tally.merged.into(), "merge"));
    let is_whole = run.value_flow.is_none() && run.detour().is_none() && !run.is_own_schedule();
    let counts = if is_whole { format!(", with {paths} and {merges}") } else { String::new() };
    let label = format!("The execution tree{counts}. The Outline panel has it as text.");
    let note = match (run.tree_omitted, run.steps_omitted) {
        (true, _) => Some("This run is too large to draw whole: the tree and its counts are its first part."),
        (_, true) => Some("This run is long: its later part steps from node to node."),
        _ if run.order == SearchOrder::Bfs && !Disclosure::can_be_whole(run) => {
            Some("This tree is large: it plays depth first, though it is searched breadth first.")
        }
        _ => None,
    };
    html! {
        <section class="pane tree" aria-label="Execution tree">
            <div class="pane-head"><h2>{ "Execution tree" }</h2>{ merge_switch(ui) }</div>
            <div class="counts">
                if run.detour().is_some() || run.is_own_schedule() {
                    <p class="detour">
                        { if run.is_own_schedule() { "Only your own schedule. " } else { "Only the path to this fault. " } }
                        { button("link", "Back to the tree", ui.on(|app| app.end_detour())) }
                    </p>
                } else if run.is_comparison() {
                    <p class="agreeing"><strong>{ grouped(tally.agreeing.into()) }</strong>{ if tally.agreeing == 1 { " path agrees" } else { " paths agree" } }</p>
                    <p class={(tally.faults > 0).then_some("differing")}><strong>{ grouped(tally.faults.into()) }</strong>{ if tally.faults == 1 { " differs" } else { " differ" } }</p>
                } else if is_whole {
                    <p class="explored">
                        <strong>{ grouped(tally.paths.into()) }</strong>
                        { if tally.paths == 1 { " path explored" } else { " paths explored" } }
                    </p>
                    <p class="covered"><strong>{ tally.covered.to_string() }</strong>{ " covered" }</p>
                    { staging(ui) }
                    { run.has_threads.then(|| threads::reduction(ui)) }
                }
            </div>
            { stage(&ui.refs.tree, label, note, tree_tools(ui)) }
            { prompt::prompt(ui) }
        </section>
    }
}

/// The order, unless it is the usual one, and the control for smaller and deeper stages.
fn staging(ui: &Ui) -> Html {
    let (order, stage) = (ui.app.run.order, ui.app.run.stage);
    let step = |icon: Icon, label: &'static str, is_deeper| {
        let next = ui.app.neighbouring_stage(is_deeper);
        let onclick = ui.on(move |app| next.into_iter().for_each(|stage| app.set_stage(stage)));
        html! { <button type="button" class="icon-button" aria-label={label} title={label} disabled={next.is_none()} {onclick}>{ icon.view() }</button> }
    };
    html! {
        if order != SearchOrder::Deepening || stage.is_some() {
            <div class="staging">
                if order != SearchOrder::Deepening {
                    { button("link", &format!("{} order", order_title(order)), ui.on(|app| app.toggle_panel(Panel::Search))) }
                }
                if let Some(stage) = stage {
                    <span id="staging">{ "Iterations" }</span>
                    <div class="segmented" role="group" aria-labelledby="staging">
                        { step(Icon::Minus, "Smaller stage", false) }
                        if let Stage::Small(most) = stage {
                            <output>{ if most == 0 { "0".to_owned() } else { format!("≤ {}", grouped(most.into())) } }</output>
                            { step(Icon::Plus, "Deeper stage", true) }
                        }
                        { toggle("Full", stage == Stage::Full, ui.on(|app| app.set_stage(Stage::Full))) }
                    </div>
                }
            </div>
        }
    }
}

/// Buttons that open and close parts of the tree.
fn tree_tools(ui: &Ui) -> Html {
    let app = ui.app;
    let close = app.closable_call().map(|(call, name)| {
        button("tree-tool", &format!("Close {name}()"), ui.on(move |app| app.click_tree(Click::Close(call))))
    });
    let whole = app.other_detail().map(|is_whole| {
        let text = if is_whole { "Show every node" } else { "Show less" };
        button("tree-tool", text, ui.on(move |app| app.show_whole(is_whole)))
    });
    html! { <>{ close }{ whole }</> }
}

fn flow_switch(ui: &Ui, other: &str, shows_other: bool) -> Html {
    let choice =
        |text, is_flow| toggle(text, shows_other == is_flow, ui.on(move |app| app.show_flow(is_flow)));
    html! { <div class="segmented" role="group" aria-label="Graph">{ choice(other, true) }{ choice("Control flow", false) }</div> }
}

fn merge_switch(ui: &Ui) -> Html {
    if ui.app.run.value_flow.is_some() {
        return html! { <small>{ "The search for this report" }</small> };
    }
    // A comparison's tree has no merges at exits and joins.
    let is_offered = |merge| ui.app.pairing().is_none() || matches!(merge, Merge::None | Merge::Values);
    let current =
        Some(ui.app.document.request.options.merge).filter(|&it| is_offered(it)).unwrap_or(Merge::None);
    html! {
        <div class="merging">
            <span id="merging">{ "Merging" }</span>
            <div class="segmented" role="group" aria-labelledby="merging">
                { for MERGE_MODES.into_iter().filter(|it| is_offered(it.0)).map(|(merge, text)| toggle(text, merge == current, ui.on(move |app| app.set_merge(merge)))) }
            </div>
        </div>
    }
}

/// `www/src/stage.ts` handles the zoom buttons and fills the tooltip.
fn stage(canvas: &NodeRef, label: String, note: Option<&str>, more_tools: Html) -> Html {
    let tools = [("out", Icon::Minus, "Zoom out"), ("in", Icon::Plus, "Zoom in"), ("fit", Icon::Fit, "Fit")];
    let tool = |(zoom, icon, label): (&'static str, Icon, &'static str)| {
        html! { <button type="button" class="icon-button" data-zoom={zoom} aria-label={label} title={label}>{ icon.view() }</button> }
    };
    html! {
        <div class="stage">
            <canvas ref={canvas} role="img" aria-label={label} tabindex="0" />
            <div class="tip" role="tooltip" hidden=true />
            <div class="zoom">{ more_tools }{ for tools.map(tool) }</div>
            if let Some(note) = note {
                <p class="stage-note">{ note }</p>
            }
        </div>
    }
}
