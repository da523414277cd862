//! Lifetimes: which variables a declaration starts, and which a jump ends or skips into.

use pathfold_ir::{Instr, NodeId, Op, Operand, Span, Table, id};

use super::function::Builder;
use crate::limits;
use crate::tree::{Block, Declared, LocalId};

id!(pub(super) LinkId);

/// The variables that exist at a point: the newest, which links to those before it.
pub(super) type Scope = Option<LinkId>;

#[derive(Default)]
pub(super) struct Scopes {
    pub(super) current: Scope,
    links: Table<LinkId, (LocalId, Scope)>,
}

impl<'a> Builder<'a, '_, '_> {
    pub(super) fn block(&mut self, block: &Block<'a>) {
        let outer = self.scopes.current;
        self.block_contents(block);
        self.leave_scope(outer, block.close);
    }

    pub(super) fn block_contents(&mut self, block: &Block<'a>) {
        for &local in block.early.iter().filter(|&&local| self.definition.locals[local].is_in_memory) {
            let start = self.start_of(local);
            self.graph.append(start, self.definition.locals[local].span);
            self.add_to_scope(local);
        }
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn declare(&mut self, declared: &Declared<'a>) {
        let (id, size, parts, temporaries) = match *declared {
            Declared::Effect(effect) => return self.effect(effect),
            Declared::Variable { local, size, parts, temporaries } => (local, size, parts, temporaries),
        };
        let (local, slot) = (&self.definition.locals[id], self.variable(id));
        if !local.is_in_memory {
            if parts.is_none_or(|parts| parts.iter().any(|part| part.value.reads(id))) {
                self.graph.emit(Op::Unset { slot }, local.span.into());
            }
            self.add_to_scope(id);
        } else if !local.is_early {
            let size = self.value(size);
            self.graph.emit(Op::Create { slot, size }, local.span.into());
            self.add_to_scope(id);
        }
        if let Some(parts) = parts {
            self.with_temporaries(temporaries, local.span, |this| this.initialize(id, parts));
        }
    }

    pub(super) fn with_temporaries(
        &mut self,
        temporaries: &[LocalId],
        span: Span,
        inside: impl FnOnce(&mut Self),
    ) {
        let outer = self.scopes.current;
        for &temporary in temporaries {
            let start = self.start_of(temporary);
            self.graph.emit(start, self.definition.locals[temporary].span.into());
            self.add_to_scope(temporary);
        }
        inside(self);
        self.leave_scope(outer, span);
    }

    /// Adds to `node` what it takes to go from one scope to another.
    pub(super) fn cross(&mut self, node: NodeId, mut from: Scope, mut to: Scope, span: Span) {
        let (mut ops, mut entered) = (Vec::new(), Vec::new());
        // A link is newer than those that it leads to, so the newer side steps back until they meet.
        while let Some(newer) = from.max(to).filter(|_| from != to) {
            self.output.crossed_variables += 1;
            if self.output.crossed_variables > limits::CROSSED_VARIABLES {
                ops.push(Op::Unsupported("a program whose jumps pass so many variables".into()));
                break;
            }
            let (local, outer) = self.scopes.links[newer];
            if from < to {
                entered.push(local);
                to = outer;
            } else {
                ops.extend(
                    self.definition.locals[local]
                        .is_in_memory
                        .then(|| Op::Destroy { slot: self.variable(local) }),
                );
                from = outer;
            }
        }
        ops.extend(entered.into_iter().rev().map(|local| self.start_of(local)));
        self.graph.nodes[node].instrs.extend(ops.into_iter().map(|op| Instr { op, span, caret: span.start }));
    }

    fn leave_scope(&mut self, outer: Scope, span: Span) {
        if let Some(node) = self.graph.current {
            self.cross(node, self.scopes.current, outer, span);
        }
        self.scopes.current = outer;
    }

    fn add_to_scope(&mut self, local: LocalId) {
        self.scopes.current = Some(self.scopes.links.push((local, self.scopes.current)));
    }

    /// What starts a variable's life without its declaration.
    fn start_of(&mut self, id: LocalId) -> Op {
        let (local, slot) = (&self.definition.locals[id], self.variable(id));
        match local.ty.size() {
            _ if !local.is_in_memory => Op::Unset { slot },
            Some(size) => Op::Create { slot, size: Operand::Constant(size) },
            None => Op::Unsupported("a jump into the scope of a variable-length array".into()),
        }
    }
}
