//! Views of a body as a plain graph.

use pathfold_ir::{Body, Id, NodeId, Table};
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) fn predecessors(body: &Body) -> Table<NodeId, Vec<NodeId>> {
    let mut predecessors: Table<NodeId, Vec<NodeId>> = body.nodes.ids().map(|_| Vec::new()).collect();
    for (from, to) in edges(body) {
        predecessors[to].push(from);
    }
    predecessors
}

pub(crate) fn edges(body: &Body) -> impl Iterator<Item = (NodeId, NodeId)> {
    body.nodes.iter().flat_map(|(from, node)| node.terminator.successors().map(move |to| (from, to)))
}

pub(crate) fn digraph(size: usize, edges: impl Iterator<Item = (usize, usize)>) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(size, size);
    for _ in 0..size {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    graph
}

/// The strongly connected components that hold a cycle.
pub(crate) fn cycles(graph: &DiGraph<(), ()>) -> impl Iterator<Item = Vec<usize>> {
    // Unlike petgraph's version of Tarjan's algorithm, this one does not recurse.
    let components = petgraph::algo::kosaraju_scc(graph).into_iter();
    let cyclic = components.filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    cyclic.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect())
}

/// Each node's rank in a depth-first walk from the start. Unreachable nodes come last.
pub(crate) fn preorder(body: &Body) -> Vec<usize> {
    let mut ranks = vec![usize::MAX; body.nodes.len()];
    let mut pending = vec![body.start];
    let mut next = 0..;
    while let Some(node) = pending.pop() {
        if ranks[node.index()] == usize::MAX {
            ranks[node.index()] = next.next().unwrap_or_default();
            pending.extend(body.nodes[node].terminator.successors());
        }
    }
    ranks
}
