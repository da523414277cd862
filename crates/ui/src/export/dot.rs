//! The tree and the control-flow graphs in Graphviz's language. Unlike the pictures, it has labels in full.

use pathfold_wire::{Graph, Shape, TreeKind, thread_colour};

use crate::picture::{Glyph, Item, Scene};
use crate::run::Run;

const MANY: usize = 200;
const THREAD_COLOURS: [&str; 6] =
    ["slategray", "steelblue", "chocolate", "mediumvioletred", "darkcyan", "olivedrab"];

pub fn tree_as_dot(run: &Run, scene: &Scene) -> String {
    let (mut lines, mut twins) = (Vec::new(), Vec::new());
    // Sideways, a leaf takes a line and not the width of its label. Long or curved edges and many rounds of
    // polishing would keep Graphviz busy for minutes, so a merge names its twin in place of an arrow.
    let is_large = scene.items.len() > MANY;
    if is_large {
        lines.push("graph [rankdir=LR, splines=line, nodesep=0.1, nslimit=1, mclimit=0.1]".into());
    }
    for (index, item) in scene.items.iter().enumerate() {
        let (mut label, look) = tree_node(run, item);
        let named_twin = item.links.first().filter(|_| is_large && item.glyph == Glyph::Merged);
        if let Some(twin) = named_twin {
            label = format!("merged into n{twin}");
            twins.push(format!("n{twin} [label=n{twin}, shape=oval, color=purple]"));
        }
        let ghost = if item.is_ghost { ", style=dashed" } else { "" };
        lines.push(format!("n{index} [label={}, {look}{ghost}]", quoted(&label)));
        let is_combined = item.glyph == Glyph::Combined && !item.links.is_empty();
        if let Some(parent) = item.parent.filter(|_| !is_combined) {
            let is_dashed = item.is_ghost
                || matches!(item.glyph, Glyph::Infeasible | Glyph::Undecided | Glyph::Bud | Glyph::Spared);
            let style = if is_dashed { ", style=dashed" } else { "" };
            let colour = item
                .threads
                .first()
                .map(|&it| format!(", color={}", THREAD_COLOURS[thread_colour(it) as usize]));
            let style = style.to_owned() + &colour.unwrap_or_default();
            lines.push(format!("n{parent} -> n{index} [label={}{style}]", quoted(edge_label(run, item))));
        }
        lines.extend(item.links.iter().filter(|_| named_twin.is_none()).map(|link| match is_combined {
            true => format!("n{link} -> n{index} [color=purple]"),
            false => format!("n{index} -> n{link} [color=purple, style=dashed, constraint=false]"),
        }));
    }
    twins.dedup();
    digraph("execution tree", &[lines, twins].concat())
}

fn tree_node(run: &Run, item: &Item) -> (String, &'static str) {
    let caption = item.caption.clone();
    match (item.glyph, &run.tree[item.spot.node].kind) {
        (Glyph::Fork, TreeKind::Fork { question, .. }) => (question.clone(), "shape=hexagon"),
        (Glyph::Switch, _) => ("which thread?".into(), "shape=box, style=rounded"),
        (Glyph::Pleat | Glyph::Spared, _) => (run.describe(item.spot), "shape=plaintext, fontcolor=purple"),
        (Glyph::End, TreeKind::End { how, .. }) => (how.clone(), "shape=box"),
        (Glyph::End, TreeKind::Compared { .. }) => ("agree".into(), "shape=box"),
        (Glyph::Differs, TreeKind::Compared { leaf, .. }) => {
            (format!("differ on {}", leaf.example.input_text()), "shape=box, color=red")
        }
        (Glyph::Combined, TreeKind::Combined { values, .. }) => {
            let values: Vec<_> = values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
            (values.join(", "), "shape=box, color=purple")
        }
        (Glyph::Merged, _) => ("merged".into(), "color=purple"),
        (Glyph::Fold, _) => {
            let invariant = item.fold.and_then(|index| run.invariants().get(index));
            (invariant.map_or(caption, |it| it.invariant.clone()), "shape=box, color=purple")
        }
        (Glyph::Refused, _) => ("not merged".into(), "shape=plaintext"),
        (Glyph::Infeasible, _) => ("infeasible".into(), "shape=plaintext"),
        (Glyph::Rung, _) => (caption, "shape=box3d"),
        (Glyph::Summary, _) => (caption, "shape=folder"),
        (Glyph::Fault, _) => (caption, "shape=octagon, color=red"),
        _ if caption.is_empty() => (caption, "shape=point"),
        _ => (caption, "shape=oval"),
    }
}

fn edge_label<'a>(run: &'a Run, item: &'a Item) -> &'a str {
    let side = item.from.and_then(|from| run.tree.side(from)).filter(|side| !side.condition.is_empty());
    match (&run.tree[item.spot.node].kind, side) {
        _ if item.label.is_empty() => "",
        (TreeKind::Fault { condition, certain: false, .. }, _) if item.is_aside => condition,
        (_, Some(side)) => &side.condition,
        _ => &item.label,
    }
}

pub fn graph_as_dot(graph: &Graph) -> String {
    let mut lines = Vec::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let (label, shape) = match node.shape {
            Shape::Start => (graph.name.as_str(), "oval"),
            Shape::Exit => ("exit", "oval"),
            Shape::Connector => ("", "point"),
            Shape::Statement => (node.label.as_str(), "box"),
            Shape::Decision => (node.label.as_str(), "hexagon"),
            Shape::Branch => (node.label.as_str(), "plaintext"),
        };
        lines.push(format!("n{index} [label={}, shape={shape}]", quoted(label)));
        lines.extend(node.successors.iter().map(|next| format!("n{index} -> n{next}")));
    }
    digraph(&graph.name, &lines)
}

fn digraph(name: &str, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!(
        "digraph {} {{\n  node [fontname=monospace];\n  edge [fontname=monospace];\n{body}}}\n",
        quoted(name)
    )
}

/// Graphviz reads both backslash escapes and HTML's entities in a label.
fn quoted(text: &str) -> String {
    let text = super::escaped(text, |character| match character {
        '"' => Some("\\\""),
        '\\' => Some("\\\\"),
        '&' => Some("&amp;"),
        _ => None,
    });
    format!("\"{text}\"")
}
