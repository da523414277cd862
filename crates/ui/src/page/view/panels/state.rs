//! The call stack and memory, as boxes. `www/src/decorate.ts` draws the arrows between them.

use pathfold_ui::app::in_pointer_order;
use pathfold_ui::text::grouped;
use pathfold_wire::{Block, CellView, FrameView, Region, Snapshot};
use yew::prelude::*;

use crate::view::{Ui, hint};

const MOST_FRAMES: usize = 20;

pub(super) fn state(ui: &Ui, snapshot: &Snapshot) -> Html {
    let input = |input: &pathfold_wire::InputView| html! { <code title={input.ty.clone()}>{ format!("{} = {}", input.name, input.example) }</code> };
    let hidden = snapshot.frames.len().saturating_sub(MOST_FRAMES);
    html! {
        <>
            <div class="memory">
                <div class="stack">
                    <>{ for snapshot.frames.iter().rev().take(MOST_FRAMES).map(|it| frame(ui, it)) }</>
                    { (hidden > 0).then(|| hint(&format!("And {} more calls.", grouped(hidden as u64)))) }
                </div>
                <div class="heap">{ for in_pointer_order(snapshot).into_iter().map(object) }</div>
                <svg class="arrows" aria-hidden="true" />
            </div>
            if !snapshot.inputs.is_empty() {
                <h3>{ "Example inputs" }</h3>
                <p class="chips">{ for snapshot.inputs.iter().take(200).map(input) }</p>
            }
            if !snapshot.output.is_empty() {
                <h3>{ "Output so far" }</h3>
                <pre class="output">{ &snapshot.output }</pre>
            }
        </>
    }
}

fn frame(ui: &Ui, frame: &FrameView) -> Html {
    let line = ui.app.run.place(frame.site).map(|place| format!("line {}", place.line));
    html! {
        <div class="box frame">
            <h3><code>{ &frame.function }</code><small>{ line }</small></h3>
            { for frame.variables.iter().map(variable) }
        </div>
    }
}

fn variable(block: &Block) -> Html {
    html! {
        <div class={classes!("variable", (!block.alive).then_some("dead"))} data-block={block.id.map(|id| id.to_string())}>
            <code class="name" title={block.ty.clone()}>{ &block.name }</code>
            { cells(block) }
        </div>
    }
}

fn object(block: &Block) -> Html {
    let region = match (block.region, block.alive) {
        (Region::Heap, false) => "freed",
        (_, false) => "out of scope",
        (Region::Stack, _) => "stack",
        (Region::Global, _) => "global",
        (Region::Literal, _) => "literal",
        (Region::Heap, _) => "heap",
        (Region::Input, _) => "input",
    };
    html! {
        <div class={classes!("box", "object", (!block.alive).then_some("dead"))} data-block={block.id.map(|id| id.to_string())}>
            <h3><code title={block.ty.clone()}>{ &block.name }</code><small>{ region }</small></h3>
            { cells(block) }
        </div>
    }
}

fn cells(block: &Block) -> Html {
    html! {
        <div class="cells">
            <>{ for block.cells.iter().map(cell) }</>
            if block.omitted > 0 {
                <span class="more">{ format!("+{}", grouped(block.omitted)) }</span>
            }
        </div>
    }
}

fn cell(cell: &CellView) -> Html {
    let class = classes!("cell", cell.changed.then_some("changed"), cell.value.is_none().then_some("unset"));
    let target = cell.target.map(|(block, offset)| format!("{block} {offset}"));
    let title = cell.changed.then_some("Just changed").or(cell.value.is_none().then_some("Uninitialised"));
    html! {
        <span {class} {title} data-offset={cell.offset.to_string()} data-target={target}>
            if !cell.name.is_empty() {
                <small>{ &cell.name }</small>
            }
            <code>{ cell.value.as_deref().unwrap_or("?") }</code>
            if let Some(example) = &cell.example {
                <em>{ format!("e.g. {example}") }</em>
            }
        </span>
    }
}
