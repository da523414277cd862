//! How far each node of a function is from a goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathfold_ir::{FunctionId, NodeId, Table};

use super::{Facts, Point, body};
use crate::graph;

pub struct Distances(Table<NodeId, Option<u32>>);

impl Distances {
    /// `rest` gives the distance that remains from an instruction which is a goal.
    pub fn new(facts: &Facts, function: FunctionId, rest: impl Fn(Point) -> Option<u32>) -> Self {
        let goals = Point::with_terminators(&facts.program, function)
            .filter_map(|point| Some((rest(point)?, point.node)));
        let body = body(&facts.program, function);
        let predecessors = graph::predecessors(body);
        let mut distances: Table<NodeId, Option<u32>> = body.nodes.ids().map(|_| None).collect();
        let mut pending: BinaryHeap<_> = goals.map(Reverse).collect();
        while let Some(Reverse((distance, node))) = pending.pop() {
            if distances[node].is_none() {
                distances[node] = Some(distance);
                let before = predecessors[node].iter();
                let before = before.filter(|&&it| !facts.halts_in(function, it));
                pending.extend(before.map(|&it| Reverse((distance + 1, it))));
            }
        }
        Self(distances)
    }

    /// In nodes. Nothing if no goal can follow.
    pub fn from(&self, node: NodeId) -> Option<u32> {
        self.0[node]
    }
}
