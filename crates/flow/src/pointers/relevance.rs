//! The nodes of one function that some given ones depend on, by data or by control.

use fixedbitset::FixedBitSet;
use pathfold_ir::{Body, FunctionId, Id, NodeId, Op, Operand, Table};
use petgraph::algo::dominators;
use petgraph::graph::NodeIndex;

use super::{Facts, Point, body};
use crate::graph;

/// The part of a slice that lies in one function.
pub struct Relevance {
    pub(super) slots: FixedBitSet,
    pub(super) nodes: FixedBitSet,
    post_dominators: Table<NodeId, Option<NodeId>>,
}

impl Relevance {
    pub(super) fn new(body: &Body) -> Self {
        let reversed =
            graph::digraph(body.nodes.len(), graph::edges(body).map(|(from, to)| (to.index(), from.index())));
        let tree = dominators::simple_fast(&reversed, NodeIndex::new(body.exit.index()));
        let parent =
            |node: NodeId| Some(NodeId::new(tree.immediate_dominator(NodeIndex::new(node.index()))?.index()));
        Self {
            slots: FixedBitSet::with_capacity(body.slots.len()),
            nodes: FixedBitSet::with_capacity(body.nodes.len()),
            post_dominators: body.nodes.ids().map(parent).collect(),
        }
    }

    /// Adds what the relevant nodes depend on, by data or by control.
    pub(super) fn close(&mut self, facts: &Facts, function: FunctionId) {
        let body = body(&facts.program, function);
        let mut read = FixedBitSet::new();
        let mut done = FixedBitSet::with_capacity(body.nodes.len());
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (id, node) in body.nodes.iter().rev() {
                let ops = || Point::in_node(&facts.program, function, id);
                let accesses = || ops().flat_map(|(point, op)| facts.accesses(point, op));
                let cells = |access: super::Access| facts.footprint(function, access.pointer, access.size);
                let is_new = !done.contains(id.index())
                    && (self.nodes.contains(id.index())
                        || ops()
                            .any(|(_, op)| op.result().is_some_and(|to| self.slots.contains(to.index())))
                        || accesses().any(|it| it.writes && facts.meets(cells(it), &read))
                        || self.controls_something(body, id));
                if !is_new {
                    continue;
                }
                has_grown = true;
                done.insert(id.index());
                self.nodes.insert(id.index());
                // The data of a statement matters less than that of a test, and would pull in everything.
                let is_test = node.terminator.has_several_sides();
                let is_needed = |op: &Op, slots: &FixedBitSet| {
                    is_test || op.result().is_none_or(|to| slots.contains(to.index()))
                };
                self.add_slots(node.terminator.operands());
                for instr in node.instrs.iter().rev() {
                    if is_needed(&instr.op, &self.slots) {
                        self.add_slots(instr.op.operands());
                    }
                }
                let loads = accesses().filter(|it| is_test && !it.writes);
                read.extend(loads.flat_map(|it| facts.cells(cells(it))).map(|cell| cell.index()));
            }
        }
    }

    fn add_slots(&mut self, operands: Vec<Operand>) {
        for operand in operands {
            if let Operand::Slot(slot) = operand {
                self.slots.insert(slot.index());
            }
        }
    }

    fn controls_something(&self, body: &Body, decision: NodeId) -> bool {
        let end = self.post_dominators[decision];
        let is_relevant =
            |node: NodeId| self.nodes.contains(node.index()) || self.post_dominators[node].is_none();
        body.nodes[decision].terminator.successors().any(|side| {
            let certain = std::iter::successors(Some(side), |&node| self.post_dominators[node]);
            certain.take_while(|&node| Some(node) != end).any(is_relevant)
        })
    }

    pub fn needs(&self, slot: pathfold_ir::SlotId) -> bool {
        self.slots.contains(slot.index())
    }

    /// Where the sides of a decision meet, if nothing between has a bearing on the sink.
    pub fn bypass(&self, decision: NodeId) -> Option<NodeId> {
        self.post_dominators[decision].filter(|_| !self.nodes.contains(decision.index()))
    }
}
