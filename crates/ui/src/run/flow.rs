//! A report's value-flow graph, which is drawn as if it were one more function of the program.

use pathfold_wire::{FlowGraph, FlowRole, Graph, GraphNode, Place, Shape};

use super::Run;

impl Run {
    pub fn add_value_flow(&mut self, flow: &FlowGraph) {
        let node = |shape, label, place: &Place| GraphNode {
            shape,
            label,
            place: place.clone(),
            successors: Vec::new(),
        };
        let mut nodes = Vec::new();
        for it in &flow.nodes {
            let (shape, role) = match it.role {
                FlowRole::Source => (Shape::Decision, "source: "),
                FlowRole::Free => (Shape::Decision, ""),
                FlowRole::Sink => (Shape::Decision, "sink: "),
                FlowRole::Value | FlowRole::Memory => (Shape::Statement, ""),
            };
            nodes.push(node(shape, format!("{role}{}", it.label), &it.place));
        }
        for edge in &flow.edges {
            let mut to = edge.to;
            // An edge's label is a node of its own, like the `true` of a decision.
            if !edge.label.is_empty() {
                let label = node(Shape::Branch, edge.label.clone(), &flow.nodes[to as usize].place);
                nodes.push(GraphNode { successors: vec![to], ..label });
                to = nodes.len() as u32 - 1;
            }
            nodes[edge.from as usize].successors.push(to);
        }
        self.value_flow = Some(self.outline.functions.len() as u32);
        self.outline.functions.push(Graph { name: String::new(), place: Place::default(), nodes });
    }
}
