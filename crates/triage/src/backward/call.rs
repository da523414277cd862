//! Calls: passing over those that change nothing of a query, the library's, and the way into a callee and out again.

use pathfold_flow::{Effects, External, FixedBitSet, Places, Point};
use pathfold_ir::{
    Call, Callee, Comparison, FunctionId, Id, Op, Operand, Returns, Role, Scalar, SlotId, Storage,
};

use super::claim::{Claim, LEAST_ADDRESS};
use super::query::{Condition, Need, Query};
use super::range::Range;
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId, Terms, UNSET, ZERO};
use super::write::{Contents, Write};

/// What a caller keeps while the rest of its query goes through a callee.
#[derive(Clone)]
pub(super) struct Frame {
    pub(super) call: Point,
    pub(super) callee: FunctionId,
    kept: Query,
    /// What each [`Term::Outer`] stands for.
    outers: Vec<TermId>,
}

impl<'f> Stepper<'f> {
    fn call(&self, at: Point) -> &'f Call {
        at.call(&self.facts.program).expect("it is asked only of calls")
    }

    fn is_affected(&self, at: Point, callee: FunctionId, claim: Claim) -> bool {
        let (effects, result) = (self.facts.effects(callee), self.call(at).to);
        let is_result = |it| matches!(it, Term::Slot(slot) if Some(slot) == result);
        (matches!(claim, Claim::Freed(_)) && self.may_free_block(effects))
            || claim.terms().any(|it| {
                self.is_changed(at.function, it, &effects.changes) || self.terms.any_part(it, &is_result)
            })
    }

    fn may_free_block(&self, effects: &Effects) -> bool {
        self.may_be_among(|it| self.facts.typed.meets(it, &effects.changes.frees), &effects.frees)
    }

    /// Whether both analyses of aliases allow that the sink's block is one of some that are freed.
    fn may_be_among(&self, is_freed: impl Fn(Places) -> bool, cells: &FixedBitSet) -> bool {
        let facts = self.facts;
        self.blocks.iter().any(|&(places, set)| {
            is_freed(places)
                && (facts.cells(set).is_empty() || facts.meets(facts.extent(set), &facts.with_aliases(cells)))
        })
    }

    pub(super) fn must_enter(&self, at: Point, callee: FunctionId, query: &Query) -> bool {
        let tracked = query.conditions.iter().filter(|it| it.is_tracked).map(|it| it.claim);
        (query.claim().is_some() && self.tracked.contains(&at))
            || query.claim().into_iter().chain(tracked).any(|it| self.is_affected(at, callee, it))
    }

    pub(super) fn pass_over(&mut self, at: Point, callee: FunctionId, query: Query) -> Option<Query> {
        let query = self.give(at, query, ANY)?;
        let query = self.before_changes(at, query, &self.facts.effects(callee).changes)?;
        self.calling(at, callee, query)
    }

    /// Adds that a call through a pointer is of this function.
    fn calling(&mut self, at: Point, callee: FunctionId, query: Query) -> Option<Query> {
        match self.call(at).callee {
            Callee::Indirect(pointer) if self.facts.callees(at).len() > 1 => {
                let [pointer, callee] =
                    [pointer, Operand::Function(callee)].map(|it| self.term(at.function, it));
                self.assume(
                    at,
                    query,
                    Claim::compared(Comparison::Equal, Scalar::Pointer, pointer, callee, true),
                )
            }
            _ => Some(query),
        }
    }

    fn give(&mut self, at: Point, query: Query, result: TermId) -> Option<Query> {
        match self.call(at).to {
            Some(to) => self.assign(at, query, to, |_| result),
            None => Some(query),
        }
    }

    /// What must hold when the callee returns, in its own terms. It may take in conditions that are not tracked.
    pub(super) fn enter(&mut self, at: Point, callee: FunctionId, query: &Query) -> Option<(Frame, Query)> {
        let assigned = &self.graph(callee).assigned_parameters;
        let (call, body, caller) = (self.call(at), self.body(callee), self.body(at.function));
        let (mut kept, mut inner) = (Query::new(query.fault), Query::new(Need::Outside));
        if query.claim().is_some_and(|it| self.tracked.contains(&at) || self.is_affected(at, callee, it)) {
            std::mem::swap(&mut kept.fault, &mut inner.fault);
        }
        for &condition in &query.conditions {
            // The callee may choose another index for the fault.
            let is_chosen =
                inner.claim().is_some() && condition.claim.terms().any(|it| self.terms.about(it).has_choice);
            match is_chosen || self.is_affected(at, callee, condition.claim) {
                true if condition.is_tracked || self.dropped.is_some() => inner.conditions.push(condition),
                true => {}
                false => kept.conditions.push(condition),
            }
        }
        let types = &self.facts.program.types;
        let fits = |own: SlotId, other: SlotId| {
            types
                .scalar(body.slots[own].ty)
                .zip(types.scalar(caller.slots[other].ty))
                .is_some_and(|it| it.0.is_alike(it.1))
        };
        let (mut outers, mut given) = (Vec::new(), Vec::new());
        for (&parameter, argument) in body.parameters.iter().zip(&call.arguments) {
            if matches!(argument.value, Operand::Slot(slot) if !assigned.contains(&parameter) && (fits(parameter, slot) || caller.slots[slot].storage == Storage::Object))
            {
                let (own, value) =
                    (self.terms.make(Term::Slot(parameter)), self.spelled_out(at, argument.value));
                given.push((self.term(at.function, argument.value), own));
                let (stem, offset) = self.terms.stem(value);
                let is_result = |it| matches!(it, Term::Slot(slot) if call.to == Some(slot));
                if !self.is_changed(at.function, stem, &self.facts.effects(callee).changes)
                    && !self.terms.any_part(stem, &is_result)
                    && self.terms.about(stem).slots != 0
                {
                    given.push((stem, self.terms.make(Term::Member(own, offset.wrapping_neg()))));
                }
            }
        }
        let mut rename = |terms: &mut Terms, term| {
            let own = match terms[term] {
                Term::Slot(slot) if call.to == Some(slot) => {
                    body.result.filter(|&it| fits(it, slot)).map_or(Term::Any, Term::Slot)
                }
                _ if let Some(&(_, own)) = given.iter().find(|it| terms.are_same(it.0, term)) => {
                    return Some(own);
                }
                Term::Slot(_) | Term::Variable(_) | Term::Outer(_) => {
                    outers.extend((!outers.contains(&term)).then_some(term));
                    Term::Outer(outers.iter().position(|&it| it == term)? as u32)
                }
                _ => return None,
            };
            Some(terms.make(own))
        };
        let inner = self.rewrite(at, &inner, &mut |it, term| it.terms.replaced(term, &mut rename))?;
        Some((Frame { call: at, callee, kept, outers }, inner))
    }

    /// From what must hold when the callee starts to what must before its call.
    pub(super) fn leave(&mut self, frame: &Frame, inner: &Query) -> Option<Query> {
        let mut query = self.at_call(frame.call, frame.callee, &frame.outers, inner)?;
        if frame.kept.fault != Need::Outside || query.fault == Need::Outside {
            query.fault = frame.kept.fault;
        }
        frame.kept.conditions.iter().for_each(|&it| query.add(it));
        self.checked(frame.call, query)
    }

    pub(super) fn at_call(
        &mut self,
        at: Point,
        callee: FunctionId,
        outers: &[TermId],
        inner: &Query,
    ) -> Option<Query> {
        let (call, body, types) = (self.call(at), self.body(callee), &self.facts.program.types);
        let shape = |ty| types.scalar(ty).unwrap_or(Scalar::Pointer);
        let parameters = body.parameters.iter().zip(&call.arguments);
        let given = parameters
            .filter(|it| shape(body.slots[*it.0].ty).is_alike(shape(it.1.ty)))
            .map(|it| (*it.0, it.1.value));
        let given: Vec<_> = given
            .chain(body.result.zip(call.record))
            .map(|it| (it.0, self.term(at.function, it.1)))
            .collect();
        let mut rename = |terms: &mut Terms, term| match terms[term] {
            Term::Slot(slot) | Term::Variable(slot) => {
                Some(given.iter().find(|it| it.0 == slot).map_or(ANY, |it| it.1))
            }
            Term::Outer(index) => Some(outers[index as usize]),
            _ => None,
        };
        let query = self.rewrite(at, inner, &mut |it, term| it.terms.replaced(term, &mut rename))?;
        self.calling(at, callee, query)
    }

    /// Before what unknown code or a library does behind the program's back.
    pub(super) fn before_hidden(&mut self, at: Point, mut query: Query) -> Option<Query> {
        let Some(changes) = self.facts.typed.hidden_changes(at) else { return Some(query) };
        if matches!(query.claim(), Some(Claim::Freed(_)))
            && self.may_be_among(|it| self.facts.typed.meets(it, &changes.frees), &self.facts.opaque.frees)
        {
            query.fault = Need::Lost(at);
        }
        self.before_changes(at, query, changes)
    }

    pub(super) fn before_unknown(&mut self, at: Point, query: Query) -> Option<Query> {
        let query = self.give(at, query, ANY)?;
        self.before_hidden(at, query)
    }

    pub(super) fn before_library(
        &mut self,
        at: Point,
        external: External,
        query: Query,
        is_related: bool,
    ) -> Vec<Query> {
        let (call, function) = (self.call(at), at.function);
        let operand = |index: usize| call.arguments.get(index).map_or(Operand::Constant(0), |it| it.value);
        let (first, second) = (self.term(function, operand(0)), self.term(function, operand(1)));
        let fresh = match (external.returns, external.role, &call.arguments[..]) {
            (Returns::ZeroedBlock, ..) => Some(ZERO),
            (Returns::Block | Returns::StackBlock, Role::Plain, [size])
                if self.facts.program.types.element(size.ty).is_none() =>
            {
                Some(UNSET)
            }
            (Returns::Block | Returns::StackBlock, ..) => Some(ANY),
            _ => None,
        };
        let result = match (fresh, external.returns) {
            (Some(contents), _) => self.terms.make(Term::Fresh(contents)),
            (_, Returns::First) => first,
            (_, Returns::Static) => self.terms.make(Term::Among(Range::between(LEAST_ADDRESS, u64::MAX, 64))),
            _ => match (external.results, self.facts.program.types.scalar(call.result_ty)) {
                (Some((least, most)), Some(Scalar::Int { bits, .. }))
                    if bits == 64 || most <= i32::MAX.into() =>
                {
                    self.terms.make(Term::Among(Range::spanning((least.into(), most.into()), bits)))
                }
                _ => ANY,
            },
        };
        let mut queries = match external.role {
            Role::SetJump => return self.before_set_jump(at, external, query),
            _ if fresh.is_some() && self.facts.may_fail(at) => {
                Vec::from_iter(self.give(at, query.clone(), ZERO))
            }
            _ => Vec::new(),
        };
        // With a size of 0, a `realloc` that gives null has freed the block.
        let keeps_block = external.role == Role::Reallocate && matches!(operand(1), Operand::Constant(1..));
        let failed = if keeps_block { std::mem::take(&mut queries) } else { Vec::new() };
        queries.extend(self.give(at, query, result));
        if matches!(external.role, Role::Free | Role::Reallocate) {
            queries = queries.into_iter().flat_map(|it| self.before_free(at, operand(0), it)).collect();
        }
        queries.extend(failed);
        for access in external.accesses(&self.facts.program, call) {
            let size = self.facts.length_of(at, access);
            let contents = match external.role {
                Role::Copy if size.is_some() => {
                    Contents::From(second, Some(self.facts.typed.touched(function, operand(1), size)))
                }
                Role::Fill if external.counts_bytes && second == ZERO => Contents::Zero,
                _ => Contents::Unknown,
            };
            if access.writes && access.pointer != Operand::Constant(0) {
                let write = Write { pointer: access.pointer, size, contents };
                queries = queries.into_iter().flat_map(|it| self.before_write(at, write, it)).collect();
            }
            if access.is_required && !external.may_touch_nothing && (is_related || self.tracked.contains(&at))
            {
                queries = self.follow(at, access.pointer, queries);
            }
        }
        let assumed = call.arguments.first().filter(|_| external.role == Role::Assume);
        let assumed = assumed
            .and_then(|it| self.facts.program.types.scalar(it.ty))
            .filter(|it| !matches!(it, Scalar::Float(_)));
        let before = |query| match (self.before_hidden(at, query)?, assumed) {
            (query, Some(ty)) => self.assume(at, query, Claim::is_not_zero(first, ty.bits())),
            (query, None) => Some(query),
        };
        queries.into_iter().filter_map(before).collect()
    }

    /// Either it is this call that frees the block, or an earlier one.
    fn before_free(&mut self, at: Point, pointer: Operand, query: Query) -> Vec<Query> {
        let Some(Claim::Freed(block)) = query.claim() else { return vec![query] };
        let (facts, places) = (self.facts, self.facts.typed.touched(at.function, pointer, None));
        let cells =
            facts.cells(facts.footprint(at.function, pointer, None)).iter().map(|it| it.index()).collect();
        let freed = self.term(at.function, pointer);
        let may_be_it = self.terms.are_same(block, self.terms.object(freed))
            || self.may_be_among(|it| facts.typed.overlap(it, places), &cells);
        if !may_be_it {
            return vec![query];
        }
        let now = self.need(at, Claim::Together(block, freed, true)).and_then(|fault| {
            let mut query = Query { fault, ..query.clone() };
            self.put(
                at,
                &mut query,
                Condition {
                    claim: Claim::Followed(freed),
                    origin: at,
                    is_tracked: self.tracked.contains(&at),
                },
            )?;
            self.checked(at, query)
        });
        now.into_iter().chain(self.assume(at, query, Claim::Together(block, freed, false))).collect()
    }

    /// A jump comes back after any of what follows.
    fn before_set_jump(&mut self, at: Point, external: External, query: Query) -> Vec<Query> {
        let (facts, result) = (self.facts, self.call(at).to);
        let called = self.give(at, query.clone(), ZERO);
        let nodes = facts.following(at.function, at.node, None);
        let later = nodes.iter().flat_map(|&node| Point::in_node(&facts.program, at.function, node));
        let assigned: Vec<_> =
            later.filter(|it| !matches!(it.1, Op::Create { .. })).filter_map(|it| it.1.result()).collect();
        let jumped = || {
            let result = result.map_or(ANY, |it| self.term(at.function, Operand::Slot(it)));
            let claim = if external.results == Some((0, 0)) { Claim::is_zero } else { Claim::is_not_zero };
            let mut query = self.assume(at, query, claim(result, 32))?;
            let effects = facts.effects_of(at.function, &nodes);
            if matches!(query.claim(), Some(Claim::Freed(_))) && self.may_free_block(&effects) {
                query.fault = Need::Lost(at);
            }
            let mut forget = |terms: &mut Terms, term| {
                matches!(terms[term], Term::Slot(it) if assigned.contains(&it)).then_some(ANY)
            };
            let query = self.rewrite(at, &query, &mut |it, term| it.terms.replaced(term, &mut forget))?;
            self.before_changes(at, query, &effects.changes)
        };
        called.into_iter().chain(jumped()).collect()
    }
}
