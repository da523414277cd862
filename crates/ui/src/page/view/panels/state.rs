//! The call stack and memory, as boxes. `www/src/arrows.ts` draws the arrows between them.

use pathfold_ui::app::{Chain, chains};
use pathfold_ui::text::counted;
use pathfold_wire::wording::input_rows;
use pathfold_wire::{Block, CellView, Layout, Region, Snapshot, thread_colour};
use yew::prelude::*;

use crate::view::{Ui, hint, prose, threads};

/// A structure with more members is a column.
const MOST_IN_A_ROW: usize = 4;

type Parts = [(String, Layout)];

pub(super) fn state(ui: &Ui, snapshot: &Snapshot) -> Html {
    let all = snapshot.frames.iter().flat_map(|it| &it.variables).chain(&snapshot.blocks);
    let pointed: Vec<_> = all.flat_map(|it| &it.cells).filter_map(|cell| Some(cell.target?.0)).collect();
    let frame = |class: &str, name: &str, note: &str, variables: Vec<&Block>| {
        let variables =
            variables.into_iter().map(|it| variable(it, it.id.is_some_and(|id| pointed.contains(&id))));
        group(class, [heading(name, "", note)].into_iter().chain(variables).collect())
    };
    let mut stack = Vec::new();
    for thread in 0..snapshot.threads.len().max(1) {
        let mut calls = Vec::new();
        for it in snapshot.frames.iter().rev().filter(|it| it.thread as usize == thread) {
            let line = ui.app.run.place(it.site).map(|place| format!("line {}", place.line));
            calls.push(frame(
                "box frame",
                &it.function,
                &line.unwrap_or_default(),
                it.variables.iter().collect(),
            ));
        }
        if let Some(view) = snapshot.threads.get(thread) {
            let status = prose(&format!("{} {}", view.name, view.status));
            calls.insert(0, html! { <p>{ threads::badge(thread as u32) }{ status }</p> });
            calls = vec![group(&format!("thread t{}", thread_colour(thread as u32)), calls)];
        }
        stack.append(&mut calls);
    }
    stack.extend(more(snapshot.earlier_calls, "more call"));
    let globals: Vec<_> = snapshot.blocks.iter().filter(|block| block.region == Region::Global).collect();
    stack.extend((!globals.is_empty()).then(|| frame("box globals", "", "globals", globals)));
    let mut heap: Vec<_> = chains(snapshot).iter().map(|it| chain(snapshot, it)).collect();
    heap.extend(more(snapshot.more_blocks, "more object"));
    let input = |(text, ty): (String, &str)| html! { <code title={ty.to_owned()}>{ text }</code> };
    html! {
        <>
            if let Some(fault) = &snapshot.fault {
                <p class="faulting">{ prose(&format!("Fault: {fault}.")) }</p>
            }
            <div class="memory">
                { group("stack", stack) }{ group("heap", heap) }
                <svg class="arrows" aria-hidden="true" />
            </div>
            if !snapshot.inputs.is_empty() {
                <h3>{ if snapshot.fault.is_some() { "Inputs that cause it" } else { "Example inputs" } }</h3>
                <p class="chips">{ for input_rows(&snapshot.inputs).map(input) }</p>
            }
            if !snapshot.output.is_empty() {
                <h3>{ "Output so far" }</h3>
                <pre class="output">{ &snapshot.output }</pre>
            }
        </>
    }
}

fn more(count: u32, noun: &str) -> Option<Html> {
    (count > 0).then(|| hint(&format!("And {}.", counted(count.into(), noun))))
}

fn group(class: &str, children: Vec<Html>) -> Html {
    html! { <div class={class.to_owned()}>{ for children }</div> }
}

fn heading(name: &str, ty: &str, note: &str) -> Html {
    html! { <h3><code title={ty.to_owned()}>{ name }</code><small>{ note }</small></h3> }
}

fn variable(block: &Block, is_pointed_at: bool) -> Html {
    let note = if block.is_shadowed { format!("{}, hidden", block.note) } else { block.note.clone() };
    let name = html! {
        <span class="name"><code title={block.ty.clone()}>{ &block.name }</code><small>{ note }</small></span>
    };
    let class =
        classes!("variable", block.is_shadowed.then_some("shadowed"), is_pointed_at.then_some("pointed"));
    addressable(class, block, name, None)
}

fn chain(snapshot: &Snapshot, links: &Chain) -> Html {
    let links = links.iter().map(|link| {
        let block = link.block;
        let note = match (block.region, block.alive) {
            (Region::Heap, false) => "freed",
            (_, false) => "out of scope",
            (Region::Heap, _) => &block.note,
            (Region::Literal, _) => "literal",
            (Region::Input, _) => "input",
            _ => "stack",
        };
        let object =
            addressable("box object".into(), block, heading(&block.name, &block.ty, note), Some(snapshot));
        let branches = link.branches.iter().map(|it| chain(snapshot, it)).collect();
        group("family", vec![object, group("branches", branches)])
    });
    group("chain", links.collect())
}

/// What an arrow can point at.
fn addressable(class: Classes, block: &Block, name: Html, heap: Option<&Snapshot>) -> Html {
    let class = classes!(class, (!block.alive).then_some("dead"), block.is_faulty.then_some("faulty"));
    let contents = Contents { cells: &block.cells, neighbours: heap.map_or(&[], |it| &it.blocks) };
    html! { <div {class} data-block={block.id.map(|id| id.to_string())}>{ name }{ contents.part("", &block.layout) }</div> }
}

struct Contents<'a> {
    cells: &'a [CellView],
    /// The objects for which an arrow says enough, without their name.
    neighbours: &'a [Block],
}

impl Contents<'_> {
    fn part(&self, label: &str, layout: &Layout) -> Html {
        let filler = |text: &str| CellView { value: Some(text.to_owned()), ..CellView::default() };
        let (class, parts) = match layout {
            Layout::Cell(index) => return self.cell(label, &self.cells[*index as usize], None),
            Layout::Omitted => return self.cell(label, &filler("…"), Some(("omitted", "Not shown"))),
            Layout::Outside => {
                return self.cell(label, &filler("✕"), Some(("outside", "Outside the object")));
            }
            Layout::Array(parts) if is_flat(parts) => ("row", parts),
            Layout::Array(parts) if is_table(parts) => ("table", parts),
            Layout::Struct(parts) if is_flat(parts) && parts.len() <= MOST_IN_A_ROW => ("row", parts),
            Layout::Array(parts) | Layout::Struct(parts) => ("column", parts),
            Layout::Union(parts) => ("column union", parts),
        };
        let parts = group(class, parts.iter().map(|(label, layout)| self.part(label, layout)).collect());
        html! { <div class="part"><small>{ label }</small>{ parts }</div> }
    }

    fn cell(&self, label: &str, cell: &CellView, filler: Option<(&'static str, &str)>) -> Html {
        let text = cell.value.as_deref().unwrap_or("?");
        let flags = [
            (cell.is_faulty, "faulty"),
            (cell.changed, "changed"),
            (cell.value.is_none(), "unset"),
            (text == "NULL", "null"),
            (cell.target.is_some() && self.neighbours.iter().any(|block| block.name == text), "plain"),
        ];
        let mut class = classes!("cell", filler.map(|it| it.0));
        flags.into_iter().filter(|flag| flag.0).for_each(|flag| class.push(flag.1));
        let title = filler.map(|it| it.1).or(cell.value.as_deref()).unwrap_or("Uninitialised").to_owned();
        let target = cell.target.map(|(block, offset)| format!("{block} {offset}"));
        html! {
            <span {class} {title} data-offset={filler.is_none().then(|| cell.offset.to_string())} data-target={target}>
                <small>{ label }</small>
                <span class="value">
                    <code>{ text }</code>
                    if let Some(example) = &cell.example {
                        <em>{ format!("e.g. {example}") }</em>
                    }
                </span>
            </span>
        }
    }
}

fn inner(layout: &Layout) -> Option<&Parts> {
    match layout {
        Layout::Array(parts) | Layout::Struct(parts) | Layout::Union(parts) => Some(parts),
        _ => None,
    }
}

fn is_flat(parts: &Parts) -> bool {
    parts.iter().all(|(_, layout)| inner(layout).is_none())
}

/// Whether the rows can share the first one's labels.
fn is_table(rows: &Parts) -> bool {
    let Some(first) = rows.first().and_then(|(_, layout)| inner(layout)) else { return false };
    let is_alike = |row: &Parts| is_flat(row) && row.iter().map(|it| &it.0).eq(first.iter().map(|it| &it.0));
    rows.iter().all(|(_, layout)| !matches!(layout, Layout::Union(_)) && inner(layout).is_none_or(is_alike))
}
