//! The control-flow graphs, for the page.

use pathfold_exec::{place, side_label};
use pathfold_ir::{Body, FunctionId, Node, NodeKind, Program};
use pathfold_wire::{Graph, GraphNode, Outline, Shape, Witness};

pub fn outline(program: &Program, entries: &[FunctionId]) -> Outline {
    let graph = |function: &pathfold_ir::Function| {
        let body = function.body.as_ref().filter(|body| !program.is_built_in(body.span));
        Graph {
            name: function.name.clone(),
            place: place(&program.sources, body.map_or(function.span, |body| body.span)),
            nodes: body.map(|body| nodes(program, &function.name, body)).unwrap_or_default(),
        }
    };
    Outline {
        functions: program.functions.values().map(graph).collect(),
        reference: None,
        entries: entries.iter().map(|entry| entry.0).collect(),
        parameters: Vec::new(),
    }
}

fn nodes(program: &Program, name: &str, body: &Body) -> Vec<GraphNode> {
    let node = |node: &Node| {
        let (shape, label) = match node.kind {
            NodeKind::Start => (Shape::Start, name.to_owned()),
            NodeKind::Statement => (Shape::Statement, program.sources.excerpt(node.span)),
            NodeKind::Decision => (Shape::Decision, program.sources.excerpt(node.span)),
            NodeKind::Branch => (Shape::Branch, String::new()),
            NodeKind::Connector => (Shape::Connector, String::new()),
            NodeKind::Exit => (Shape::Exit, "exit".to_owned()),
        };
        let successors = node.terminator.successors().map(|next| next.0).collect();
        GraphNode { shape, label, place: place(&program.sources, node.span), successors }
    };
    let mut nodes: Vec<_> = body.nodes.values().map(node).collect();
    for (id, decision) in body.nodes.iter().filter(|(_, node)| node.kind == NodeKind::Decision) {
        for (side, target) in decision
            .terminator
            .successors()
            .enumerate()
            .filter(|&(_, to)| body.nodes[to].kind == NodeKind::Branch)
        {
            nodes[target.0 as usize].label = side_label(program, body, id, side);
        }
    }
    if name == Witness::SEQUENCE {
        name_calls(&mut nodes);
    }
    nodes
}

/// A sequence has no text of its own. Each side of its decision leads to a call, or else to the exit.
fn name_calls(nodes: &mut [GraphNode]) {
    for index in 0..nodes.len() {
        let next = nodes[index].successors.first().map(|&it| &nodes[it as usize]);
        nodes[index].label = match (nodes[index].shape, next) {
            (Shape::Decision, _) => "the next call".to_owned(),
            (Shape::Branch, Some(call)) if call.shape == Shape::Statement => String::new(),
            (Shape::Branch, _) => "no more".to_owned(),
            (Shape::Statement, _) => format!("{}(…)", nodes[index].label),
            _ => continue,
        };
    }
}
