//! Operands whose order is unspecified (C17 6.5p3, 6.5.2.2p10).
//!
//! They are lowered from left to right, with an [`Op::Turn`] around each if a call is among them. Once all
//! effects are known, the turns go again wherever the order can't matter. So no site adds a node to the graph.

use pathfold_ir::{Body, Instr, NodeId, NodeKind, Op, Operand, Slot, Span, Storage, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Builder;
use super::value::Want;
use super::{Output, cell};
use crate::tree::{Expr, Kind};

#[derive(Clone, Copy)]
pub(super) struct Site {
    number: u32,
    span: Span,
}

impl<'a> Builder<'a, '_, '_> {
    /// Comes before the first of the operands of `whole` is lowered.
    pub(super) fn begin_operands(&mut self, whole: Expr<'a>, operands: &[Expr<'a>]) -> Option<Site> {
        if !whole.has_effects || self.is_built_in() || self.section.is_some() {
            return None;
        }
        self.watch(whole, operands);
        let may_matter = operands.iter().filter(|operand| self.uses_memory(operand)).count() > 1
            && operands.iter().any(|operand| calls(operand));
        let site = may_matter.then(|| Site { number: self.output.effects.add_site(), span: whole.span() })?;
        self.turn(site, true);
        Some(site)
    }

    /// An operand after the first. It is copied if it is a variable that a later one may assign.
    pub(super) fn next_operand(&mut self, site: Option<Site>, expr: Expr<'a>, may_change: bool) -> Operand {
        let Some(site) = site else {
            let value = self.value(expr);
            return self.protect(value, may_change, expr);
        };
        self.turn(site, false);
        // The operands before it may run after it, and use any of the shared temporaries.
        let (ty, span) = (self.output.held(expr.ty), expr.span());
        let to = self.slots.push(Slot { name: None, ty, storage: Storage::Value, span, scope: span });
        match self.compute(expr, Want::In(to)) {
            from @ Operand::Slot(slot)
                if slot != to
                    && self.slots[slot].storage == Storage::Value
                    && (may_change || self.slots[slot].name.is_none()) =>
            {
                self.graph.append(Op::Copy { to, from }, span);
                Operand::Slot(to)
            }
            value => value,
        }
    }

    /// An operand after the first, which keeps its value in a variable of its own.
    pub(super) fn next_effect(&mut self, site: Option<Site>, expr: Expr<'a>) {
        site.into_iter().for_each(|site| self.turn(site, false));
        self.effect(expr);
    }

    pub(super) fn last_operand(&mut self, site: Option<Site>, expr: Expr<'a>) -> Operand {
        if site.is_none() {
            return self.value(expr);
        }
        let value = self.next_operand(site, expr, false);
        self.end_operands(site);
        value
    }

    pub(super) fn end_operands(&mut self, site: Option<Site>) {
        site.into_iter().for_each(|site| self.turn(site, false));
    }

    fn turn(&mut self, site: Site, is_first: bool) {
        self.output.effects.add_turn(site.number);
        self.graph.append(Op::Turn { site: site.number, is_first, reversed: Default::default() }, site.span);
    }

    fn uses_memory(&self, expr: Expr<'a>) -> bool {
        let mut uses = match expr.kind {
            Kind::Load(target) | Kind::Assign(target, _) | Kind::Update { target, .. } => {
                cell::register(self.definition, target).is_none()
            }
            _ => matches!(expr.kind, Kind::Call { .. } | Kind::Block(_) | Kind::Atomic(_)),
        };
        expr.kind.for_each_operand(|operand| uses = uses || self.uses_memory(operand));
        uses
    }
}

fn calls(expr: Expr) -> bool {
    let mut found = matches!(expr.kind, Kind::Call { .. } | Kind::Block(_) | Kind::Atomic(_));
    expr.kind.for_each_operand(|operand| found = found || (operand.has_effects && calls(operand)));
    found
}

impl Output<'_, '_> {
    pub(super) fn settle_orders(&mut self, has_one_order: bool) {
        let kept = if has_one_order {
            Some(FxHashMap::default())
        } else {
            self.effects.sites_that_matter(self.tree)
        };
        let Some(kept) = kept else { return };
        for body in self.program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
            keep_turns(body, &kept);
            move_turns_to_their_text(body);
            add_meetings(body);
            link_turns(body);
        }
    }
}

/// `kept` has the number of turns of each site. Some are lost where control never leaves an operand.
fn keep_turns(body: &mut Body, kept: &FxHashMap<u32, usize>) {
    let whole: FxHashSet<_> = turns(body)
        .iter()
        .filter(|(site, all)| kept.get(site) == Some(&all.len()))
        .map(|(&site, _)| site)
        .collect();
    for node in body.nodes.values_mut() {
        node.instrs.retain(|instr| !matches!(instr.op, Op::Turn { site, .. } if !whole.contains(&site)));
    }
}

/// A first turn is added before its statement has a node.
fn move_turns_to_their_text(body: &mut Body) {
    for id in body.nodes.ids() {
        let Terminator::Jump(next) = body.nodes[id].terminator else { continue };
        if matches!(body.nodes[next].kind, NodeKind::Statement | NodeKind::Decision) {
            let instrs = &mut body.nodes[id].instrs;
            let count = instrs.iter().rev().take_while(|it| matches!(it.op, Op::Turn { .. })).count();
            let moved = instrs.split_off(instrs.len() - count);
            body.nodes[next].instrs.splice(..0, moved);
        }
    }
}

fn add_meetings(body: &mut Body) {
    for node in
        body.nodes.values_mut().filter(|it| matches!(it.kind, NodeKind::Statement | NodeKind::Decision))
    {
        let meeting = node.instrs.iter().find_map(|instr| match instr.op {
            Op::Turn { site, is_first: true, .. } => Some(Instr { op: Op::Meet { site }, ..*instr }),
            _ => None,
        });
        node.instrs.splice(..0, meeting);
    }
}

/// From the first turn to the last operand, from each operand's end to the one before, and then to the end.
fn link_turns(body: &mut Body) {
    for all in turns(body).into_values() {
        for (index, &(node, instr)) in all.iter().enumerate() {
            let (target, turn) = all[(index + all.len() - 2) % all.len()];
            if let Op::Turn { reversed, .. } = &mut body.nodes[node].instrs[instr].op {
                *reversed = (target, turn as u32 + 1);
            }
        }
    }
}

/// Nodes are numbered as they are lowered, so the turns of each site come in order.
fn turns(body: &Body) -> FxHashMap<u32, Vec<(NodeId, usize)>> {
    let mut turns = FxHashMap::<_, Vec<_>>::default();
    for (id, node) in body.nodes.iter() {
        for (index, instr) in node.instrs.iter().enumerate() {
            if let Op::Turn { site, .. } = instr.op {
                turns.entry(site).or_default().push((id, index));
            }
        }
    }
    turns
}
