//! How far each node of a function is from a goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathfold_ir::{FunctionId, NodeId, Table};

use super::{Facts, Point, Tracked, Variable, body};
use crate::graph;

pub struct Distances(Table<NodeId, Option<u32>>);

impl Distances {
    /// `rest` gives the distance that remains from an instruction which is a goal.
    pub fn new(facts: &Facts, function: FunctionId, rest: impl Fn(Point) -> Option<u32>) -> Self {
        let goals = Point::with_terminators(&facts.program, function)
            .filter_map(|point| Some((rest(point)?, point.node)));
        Self::along(facts, function, goals, |_, _| true)
    }

    /// Along the paths on which a bad pointer stays in its variable, and is not used.
    pub fn carrying(facts: &Facts, goal: Point, carrier: Option<Variable>, tracked: Tracked) -> Self {
        let survives = |variable, from: NodeId, to| {
            let instr = body(&facts.program, goal.function).nodes[from].instrs.len() as u32;
            let end = Point { node: from, instr, ..goal };
            (tracked != Tracked::Null || facts.side_without_null(end, variable) != Some(to))
                && Point::in_node(&facts.program, goal.function, from).all(|(at, op)| {
                    !facts.replaces(at, op, variable) && !facts.dereferences(at, op, variable)
                })
        };
        let is_open = |from, to| carrier.is_none_or(|variable| survives(variable, from, to));
        Self::along(facts, goal.function, [(0, goal.node)].into_iter(), is_open)
    }

    fn along(
        facts: &Facts,
        function: FunctionId,
        goals: impl Iterator<Item = (u32, NodeId)>,
        is_open: impl Fn(NodeId, NodeId) -> bool,
    ) -> Self {
        let body = body(&facts.program, function);
        let predecessors = graph::predecessors(body);
        let mut distances: Table<NodeId, Option<u32>> = body.nodes.ids().map(|_| None).collect();
        let mut pending: BinaryHeap<_> = goals.map(Reverse).collect();
        while let Some(Reverse((distance, node))) = pending.pop() {
            if distances[node].is_none() {
                distances[node] = Some(distance);
                let before = predecessors[node].iter();
                let before = before.filter(|&&it| !facts.halts_in(function, it) && is_open(it, node));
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
