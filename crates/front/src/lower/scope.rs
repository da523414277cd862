//! Lifetimes: which variables a declaration starts, and which a jump ends or skips into.

use pathfold_ir::{Argument, Call, Callee, Instr, NodeId, Op, Operand, Span, Table, id};

use super::function::Builder;
use crate::limits;
use crate::tree::{Block, Cleanup, Declared, LocalId, Part};
use crate::types::Ty;

id!(pub(super) LinkId);

/// The variables that exist at a point: the newest, which links to those before it.
pub(super) type Scope = Option<LinkId>;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    pub(super) current: Scope,
    /// The most bytes that the named variables of one scope take.
    pub(super) most_bytes: u64,
    links: Table<LinkId, Link<'a>>,
}

#[derive(Clone, Copy)]
struct Link<'a> {
    item: Item<'a>,
    outer: Scope,
    /// These two cover the outer links too.
    bytes: u64,
    has_cleanup: bool,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Variable(LocalId),
    Cleanup(Cleanup<'a>),
}

impl<'a> Scopes<'a> {
    fn add(&mut self, item: Item<'a>, size: u64) {
        let outer = self.current.map(|outer| self.links[outer]);
        let bytes = outer.map_or(0, |it| it.bytes).saturating_add(size);
        let has_cleanup = matches!(item, Item::Cleanup(_)) || outer.is_some_and(|it| it.has_cleanup);
        self.most_bytes = self.most_bytes.max(bytes);
        self.current = Some(self.links.push(Link { item, outer: self.current, bytes, has_cleanup }));
    }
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
            Declared::Cleanup(cleanup) => return self.scopes.add(Item::Cleanup(cleanup), 0),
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
        match parts {
            Some(parts) => {
                self.with_temporaries(temporaries, local.span, |this| this.initialize_sealed(id, parts))
            }
            None => self.set_read_only(id, true),
        }
    }

    /// Initialises a variable, after which a `const` one can't be written.
    pub(super) fn initialize_sealed(&mut self, id: LocalId, parts: &[Part<'a>]) {
        let local = &self.definition.locals[id];
        // An object that lives from its block's start may have been initialised before.
        if local.is_early || local.name.is_none() {
            self.set_read_only(id, false);
        }
        self.initialize(id, parts);
        self.set_read_only(id, true);
    }

    pub(super) fn set_read_only(&mut self, id: LocalId, is_read_only: bool) {
        let local = &self.definition.locals[id];
        if local.is_in_memory && local.ty.qualifiers.is_const {
            let slot = self.variable(id);
            self.graph.append(Op::SetReadOnly { slot, is_read_only }, local.span);
        }
    }

    /// Adds to `node` the calls that are due when the function returns from here.
    pub(super) fn clean_up_all(&mut self, node: NodeId, span: Span) {
        let mut scope = self.scopes.current;
        while let Some(link) = scope.map(|id| self.scopes.links[id]).filter(|link| link.has_cleanup) {
            self.output.crossed_variables += 1;
            let op = match link.item {
                _ if self.output.crossed_variables > limits::CROSSED_VARIABLES => Some(too_many_crossings()),
                Item::Cleanup(cleanup) => Some(self.cleanup_call(cleanup)),
                Item::Variable(_) => None,
            };
            scope = link.outer.filter(|_| !matches!(op, Some(Op::Unsupported(_))));
            self.graph.nodes[node].instrs.extend(op.map(|op| Instr { op, span, caret: span.start }));
        }
    }

    fn cleanup_call(&mut self, Cleanup { variable, function, ty }: Cleanup<'a>) -> Op {
        let local = &self.definition.locals[variable];
        let value = Operand::Slot(self.variable(variable));
        Op::Call(Box::new(Call {
            callee: Callee::Direct(self.output.function(function)),
            callee_ty: self.output.ty(ty),
            arguments: vec![Argument { value, ty: self.output.pointer_to(local.ty), span: local.span }],
            result_ty: self.output.ty(ty.signature().map_or(Ty::VOID, |signature| signature.result)),
            to: None,
            record: None,
        }))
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
                ops.push(too_many_crossings());
                break;
            }
            let (Link { item, outer, .. }, is_entering) = (self.scopes.links[newer], from < to);
            match item {
                Item::Variable(local) if is_entering => entered.push(local),
                Item::Variable(local) if self.definition.locals[local].is_in_memory => {
                    ops.push(Op::Destroy { slot: self.variable(local) });
                }
                Item::Cleanup(cleanup) if !is_entering => ops.push(self.cleanup_call(cleanup)),
                _ => {}
            }
            *if is_entering { &mut to } else { &mut from } = outer;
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

    fn add_to_scope(&mut self, id: LocalId) {
        let local = &self.definition.locals[id];
        self.scopes.add(Item::Variable(id), local.name.and(local.ty.size()).unwrap_or(0));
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

fn too_many_crossings() -> Op {
    Op::Unsupported("a program whose jumps pass so many variables".into())
}
