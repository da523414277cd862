//! One function's body: its slots, its start and its exit.

use pathfold_ir::{Body, NodeId, NodeKind, Op, Operand, Slot, SlotId, Span, Storage, Table, TypeId};
use rustc_hash::FxHashMap;

use super::Output;
use super::graph::Graph;
use super::scope::Scopes;
use super::statement::Jumps;
use super::thread::Section;
use crate::tree::{Definition, Function, LocalId};
use crate::types::Ty;

pub(super) struct Builder<'a, 't, 'o> {
    pub(super) output: &'o mut Output<'a, 't>,
    pub(super) definition: &'t Definition<'a>,
    pub(super) graph: Graph,
    pub(super) scopes: Scopes<'a>,
    pub(super) jumps: Jumps,
    pub(super) result: Option<SlotId>,
    /// The old value and the operand of the update that is being computed.
    pub(super) update: [Operand; 2],
    pub(super) section: Option<Section>,
    pub(super) slots: Table<SlotId, Slot>,
    pub(super) volatile_accesses: Vec<Span>,
    variables: FxHashMap<LocalId, SlotId>,
    /// The temporaries that hold a value, the newest last, and the others by type.
    busy: Vec<SlotId>,
    free: FxHashMap<TypeId, Vec<SlotId>>,
}

pub(super) fn lower<'a, 't>(
    output: &mut Output<'a, 't>,
    function: &Function<'a>,
    definition: &'t Definition<'a>,
) -> Body {
    let (scopes, jumps, slots, variables, busy, free) = Default::default();
    let (graph, update) = (Graph::new(function.span), [Operand::Constant(0); 2]);
    let mut builder = Builder {
        output,
        definition,
        graph,
        scopes,
        jumps,
        result: None,
        update,
        section: None,
        slots,
        volatile_accesses: Vec::new(),
        variables,
        busy,
        free,
    };
    let parameters =
        definition.parameters.iter().map(|&(local, arrival)| builder.parameter(local, arrival)).collect();
    let variadic = definition.variadic.map(|local| builder.variable(local));
    let result_ty = function.ty.signature().map_or(Ty::VOID, |signature| signature.result);
    builder.prepare_result(result_ty, function.span);
    let is_main = function.name == "main";
    if is_main && let Some(unasked) = builder.output.tree.functions.values().find(|it| it.runs_unasked) {
        builder.graph.emit(Op::Unsupported("constructors and destructors".into()), unasked.span.into());
    }
    if let Some([begin, _]) = definition.atomic_section {
        let call = builder.implied_call(begin, Vec::new(), None);
        builder.graph.emit(call, function.span.into());
    }
    definition.lengths.iter().for_each(|length| builder.effect(length));

    builder.block_contents(&definition.body);
    if let Some(to) = builder.result.filter(|_| is_main && result_ty.is_integer()) {
        builder.graph.append(Op::Copy { to, from: Operand::Constant(0) }, definition.body.close);
    } else if builder.result.is_some() && !function.never_returns {
        builder.graph.append(Op::NoResult, definition.body.close);
    }
    if let Some(node) = builder.graph.current {
        builder.clean_up_all(node, definition.body.close);
    }
    builder.resolve_gotos();
    let (frame_size, ends) = (builder.frame_size(), builder.epilogue());
    if let Some([_, end]) = definition.atomic_section {
        for &node in &ends {
            let call = builder.implied_call(end, Vec::new(), None);
            builder.graph.current = Some(node);
            builder.graph.append(call, definition.body.close);
        }
    }
    let Builder { mut graph, result, slots, volatile_accesses, .. } = builder;
    graph.meet(ends, NodeKind::Exit, definition.body.close);
    let (nodes, invariants) = graph.finish();
    let exit = NodeId(nodes.len() as u32 - 1);
    let (extents, row_extents) = super::extent::of_parameters(definition);
    Body {
        span: definition.span,
        slots,
        parameters,
        extents,
        row_extents,
        variadic,
        result,
        frame_size,
        nodes,
        start: NodeId(0),
        exit,
        invariants,
        clauses: definition.contract.clauses.clone(),
        volatile_accesses,
    }
}

impl<'a> Builder<'a, '_, '_> {
    /// Gives the slot in which the argument arrives.
    fn parameter(&mut self, id: LocalId, arrival: Ty<'a>) -> SlotId {
        let local = &self.definition.locals[id];
        if !local.is_in_memory && arrival.matches(local.ty) {
            return self.variable(id);
        }
        let (span, ty) = (local.span, self.output.held(arrival));
        let scope = Span { end: span.start, ..span };
        let slot = self.slots.push(Slot {
            name: local.name.map(str::to_owned),
            ty,
            storage: Storage::Value,
            span,
            scope,
        });
        let mut value = Operand::Slot(slot);
        if let (Some(from_ty), Some(to_ty)) = (arrival.scalar(), local.ty.scalar())
            && from_ty != to_ty
        {
            let to = self.temporary_for(local.ty, span);
            self.graph.emit(Op::Convert { to, from_ty, to_ty, operand: value }, span.into());
            value = Operand::Slot(to);
        }
        let variable = self.variable(id);
        if local.is_in_memory {
            self.graph.emit(
                Op::Create { slot: variable, size: Operand::Constant(local.ty.size().unwrap_or(0)) },
                span.into(),
            );
            self.store(Operand::Slot(variable), local.ty, None, value, span.into());
            self.set_read_only(id, true);
        } else {
            self.graph.emit(Op::Copy { to: variable, from: value }, span.into());
        }
        self.release(0);
        slot
    }

    /// Checks the postconditions, and gives the ends that lead to the exit.
    fn epilogue(&mut self) -> Vec<NodeId> {
        let ends: Vec<_> = self.jumps.returns.drain(..).chain(self.graph.leave()).collect();
        let contract = &self.definition.contract;
        if contract.epilogue.is_empty() || ends.is_empty() {
            return ends;
        }
        self.variables.extend(contract.result.zip(self.result));
        self.graph.resume(ends, self.definition.body.close);
        contract.epilogue.iter().for_each(|statement| self.statement(statement));
        Vec::from_iter(self.graph.leave())
    }

    /// Variables of blocks that are never open together may share their room.
    fn frame_size(&self) -> u64 {
        if self.output.program.is_built_in(self.definition.span) {
            return 0;
        }
        let parameters = self.definition.parameters.iter().filter_map(|(_, ty)| ty.size());
        let variables = parameters.fold(self.scopes.most_bytes, u64::saturating_add);
        variables.div_ceil(Body::EMPTY_FRAME).saturating_add(1).saturating_mul(Body::EMPTY_FRAME)
    }

    fn prepare_result(&mut self, ty: Ty<'a>, span: Span) {
        if ty.is_void() {
            return;
        }
        let held = self.output.held(ty);
        let slot = self.slots.push(Slot {
            name: None,
            ty: held,
            storage: Storage::Value,
            span,
            scope: self.definition.span,
        });
        self.result = Some(slot);
        if ty.scalar().is_some() {
            self.graph.emit(Op::Unset { slot }, span.into());
        }
    }

    pub(super) fn variable(&mut self, id: LocalId) -> SlotId {
        *self.variables.entry(id).or_insert_with(|| {
            let local = &self.definition.locals[id];
            let storage = if local.is_in_memory { Storage::Object } else { Storage::Value };
            let (span, ty) = (local.span, self.output.ty(local.ty));
            let scope = Span { end: local.scope_end.max(span.end), ..span };
            self.slots.push(Slot { name: local.name.map(str::to_owned), ty, storage, span, scope })
        })
    }

    pub(super) fn temporary_for(&mut self, ty: Ty<'a>, span: Span) -> SlotId {
        let ty = self.output.held(ty);
        self.temporary(ty, span)
    }

    pub(super) fn temporary(&mut self, ty: TypeId, span: Span) -> SlotId {
        let unused = self.free.get_mut(&ty).and_then(Vec::pop);
        let slot = unused.unwrap_or_else(|| {
            self.slots.push(Slot { name: None, ty, storage: Storage::Value, span, scope: span })
        });
        self.busy.push(slot);
        slot
    }

    /// The point to which [`Self::release`] goes back.
    pub(super) fn mark(&self) -> usize {
        self.busy.len()
    }

    /// Lets the temporaries that were taken since `mark` be used again.
    pub(super) fn release(&mut self, mark: usize) {
        for slot in self.busy.drain(mark..).rev() {
            self.free.entry(self.slots[slot].ty).or_default().push(slot);
        }
    }
}
