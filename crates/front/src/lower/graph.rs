//! Builds the nodes of a control-flow graph in source order.

use pathfold_ir::{Id, Instr, Node, NodeId, NodeKind, Op, Span, StatedInvariants, Table, Terminator};

use crate::tree::Place;

pub(super) struct Graph {
    pub(super) nodes: Table<NodeId, Node>,
    /// The node that control is in. There is none after a jump.
    pub(super) current: Option<NodeId>,
    pub(super) invariants: Vec<StatedInvariants>,
    /// The text that is being lowered.
    text: Span,
    /// Whether the next instruction starts a statement node for that text.
    is_fresh: bool,
}

impl Graph {
    pub(super) fn new(name: Span) -> Self {
        let (nodes, current, invariants) = Default::default();
        let mut graph = Self { nodes, current, invariants, text: name, is_fresh: false };
        graph.begin(NodeKind::Start, name);
        graph
    }

    /// Adds a node that nothing leads to yet.
    pub(super) fn add(&mut self, kind: NodeKind, span: Span) -> NodeId {
        self.nodes.push(Node { kind, span, instrs: Vec::new(), terminator: Terminator::Return })
    }

    /// Moves control to a new node.
    pub(super) fn begin(&mut self, kind: NodeKind, span: Span) -> NodeId {
        let ends = self.leave();
        self.meet(ends, kind, span)
    }

    /// Moves control to a new node, to which these ends lead.
    pub(super) fn meet(
        &mut self,
        ends: impl IntoIterator<Item = NodeId>,
        kind: NodeKind,
        span: Span,
    ) -> NodeId {
        let node = self.add(kind, span);
        self.link(ends, node);
        self.current = Some(node);
        node
    }

    /// Goes on from a connector after these ends, if there are any.
    pub(super) fn join(&mut self, ends: Vec<NodeId>, span: Span) {
        self.current = (!ends.is_empty()).then(|| self.meet(ends, NodeKind::Connector, span));
    }

    /// Goes on from these ends, with a connector only between several.
    pub(super) fn resume(&mut self, ends: Vec<NodeId>, span: Span) {
        if let [end] = ends[..] { self.current = Some(end) } else { self.join(ends, span) }
    }

    pub(super) fn link(&mut self, ends: impl IntoIterator<Item = NodeId>, target: NodeId) {
        ends.into_iter().for_each(|end| self.nodes[end].terminator = Terminator::Jump(target));
    }

    /// Gives the loose end, which the caller must lead somewhere.
    pub(super) fn leave(&mut self) -> Option<NodeId> {
        self.current.take()
    }

    /// Has the next instruction start a node for `text`. Gives the text so far, to return to.
    pub(super) fn start_text(&mut self, text: Span) -> Span {
        self.is_fresh = true;
        std::mem::replace(&mut self.text, text)
    }

    /// The node for the current text.
    pub(super) fn open(&mut self) -> NodeId {
        match (std::mem::take(&mut self.is_fresh), self.current) {
            (false, Some(node)) => node,
            _ => self.begin(NodeKind::Statement, self.text),
        }
    }

    /// Makes a decision of the current text's node. The caller gives it its terminator.
    pub(super) fn decide(&mut self) -> NodeId {
        let node = self.open();
        self.nodes[node].kind = NodeKind::Decision;
        self.current = None;
        node
    }

    pub(super) fn emit(&mut self, op: Op, place: Place) {
        let node = self.open();
        self.nodes[node].instrs.push(Instr { op, span: place.span, caret: place.caret });
    }

    /// Adds an instruction that has no text of its own to the node that control is in.
    pub(super) fn append(&mut self, op: Op, span: Span) {
        if let Some(node) = self.current {
            self.nodes[node].instrs.push(Instr { op, span, caret: span.start });
        }
    }

    /// Drops the connectors that nothing leads to.
    pub(super) fn finish(mut self) -> (Table<NodeId, Node>, Vec<StatedInvariants>) {
        let mut entries = vec![0_u32; self.nodes.len()];
        self.nodes
            .values()
            .flat_map(|node| node.terminator.successors())
            .for_each(|next| entries[next.index()] += 1);
        let (mut numbers, mut kept) = (Vec::with_capacity(entries.len()), Table::default());
        for (id, node) in self.nodes.ids().zip(self.nodes.values_mut()) {
            numbers.push(NodeId::new(kept.len()));
            if node.kind == NodeKind::Connector && entries[id.index()] == 0 {
                node.terminator.successors().for_each(|next| entries[next.index()] -= 1);
            } else {
                let (instrs, terminator) = (
                    std::mem::take(&mut node.instrs),
                    std::mem::replace(&mut node.terminator, Terminator::Return),
                );
                kept.push(Node { instrs, terminator, ..*node });
            }
        }
        let renumber = |target: &mut NodeId| *target = numbers[target.index()];
        for node in kept.values_mut() {
            match &mut node.terminator {
                Terminator::Jump(target) => renumber(target),
                Terminator::Branch { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(renumber)
                }
                Terminator::Switch { cases, default, .. } => {
                    cases.iter_mut().map(|it| &mut it.target).chain([default]).for_each(renumber)
                }
                Terminator::Return => {}
            }
        }
        self.invariants.retain(|it| entries[it.head.index()] > 0);
        self.invariants.iter_mut().flat_map(|it| [&mut it.head, &mut it.end]).for_each(renumber);
        (kept, self.invariants)
    }
}
