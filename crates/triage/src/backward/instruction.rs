//! From what must hold after an instruction to what must hold before it.

use pathfold_flow::{Point, SetId};
use pathfold_ir::{Arithmetic, Op, Operand, Scalar, SlotId, Unary};

use super::claim::Claim;
use super::query::{Need, Query};
use super::range::{Integer, Range, mask};
use super::stepper::Stepper;
use super::term::{Division, Term, TermId, UNSET, Width, ZERO};
use super::write::{Contents, Write};

impl Stepper<'_> {
    /// The call that comes just before, if it may be of a function with a body.
    pub(super) fn call_before(&self, at: Point) -> Option<Point> {
        let call = Point { instr: at.instr.checked_sub(1)?, ..at };
        call.call(&self.facts.program)?;
        self.facts.callees(call).iter().any(|&it| self.facts.external(it).is_none()).then_some(call)
    }

    /// Goes back to the start of the node, or to just after a call of a function with a body. Of such a call it takes
    /// only the other callees, and stops there.
    pub(super) fn run(&mut self, mut at: Point, query: Query) -> (Point, Vec<Query>) {
        let is_related = self.dropped.is_some() || self.is_related(at, query.terms());
        let (is_call, mut queries) = (self.call_before(at).is_some(), vec![query]);
        loop {
            at.instr -= 1;
            queries =
                queries.into_iter().flat_map(|it| self.before_instruction(at, it, is_related)).collect();
            if is_call || at.instr == 0 || self.call_before(at).is_some() {
                return (at, queries);
            }
        }
    }

    /// With `is_related`, it is taken into account that the program survives the instruction.
    pub(super) fn before_instruction(&mut self, at: Point, query: Query, is_related: bool) -> Vec<Query> {
        let (facts, op) = (self.facts, &self.body(at.function).nodes[at.node].instrs[at.instr as usize].op);
        self.work += 1;
        let Op::Call(call) = op else { return self.before(at, op, query, is_related) };
        let mut queries = Vec::new();
        for external in
            facts.callees(at).iter().filter(|&&it| facts.may_return(it)).filter_map(|&it| facts.external(it))
        {
            queries.extend(self.before_library(at, external, query.clone(), is_related));
        }
        let is_unknown = facts.may_call_outside(at, call) || facts.callees(at).is_empty();
        queries.extend(is_unknown.then(|| self.before_unknown(at, query)).flatten());
        queries
    }

    fn before(&mut self, at: Point, op: &Op, query: Query, is_related: bool) -> Vec<Query> {
        let function = at.function;
        let written = match *op {
            Op::Store { address, ty, value, bits } => {
                let value = self.term(function, value);
                Some((address, ty.size(), Contents::Value(value, ty, Width::of(ty, bits))))
            }
            Op::CopyBytes { target, source, size } => {
                let typed = &self.facts.typed;
                let read = (!typed.is_structure(function, source))
                    .then(|| typed.touched(function, source, Some(size)));
                Some((target, size, Contents::From(self.term(function, source), read)))
            }
            Op::ZeroBytes { target, size } => Some((target, size, Contents::Zero)),
            _ => None,
        };
        let mut queries = match (written, op.result()) {
            (Some((pointer, size, contents)), _) => {
                self.before_write(at, Write { pointer, size: Some(size), contents }, query)
            }
            (_, Some(to)) => Vec::from_iter(self.assign(at, query, to, |it| it.value_of(at, op))),
            // What it assigns is not in the graph.
            _ if matches!(op, Op::Unsupported(_)) => {
                self.has_guessed = true;
                vec![Query::new(if query.claim().is_some() { Need::Lost(at) } else { query.fault })]
            }
            _ => vec![query],
        };
        if is_related || self.tracked.contains(&at) {
            for access in self.facts.accesses(at, op) {
                queries = self.follow(at, access.pointer, queries);
            }
        }
        queries.retain(|query| !self.rules_out_by_points_to(at, query));
        queries
    }

    pub(super) fn follow(&mut self, at: Point, pointer: Operand, queries: Vec<Query>) -> Vec<Query> {
        let claim = Claim::Followed(self.term(at.function, pointer));
        queries.into_iter().filter_map(|query| self.assume(at, query, claim)).collect()
    }

    pub(super) fn rules_out_by_points_to(&mut self, at: Point, query: &Query) -> bool {
        let facts = self.facts;
        let set = |term| match self.terms[term] {
            Term::Slot(slot) => {
                Some(facts.points_to(at.function, Operand::Slot(slot))).filter(|&it| it != SetId::default())
            }
            _ => None,
        };
        let is_false = match query.claim() {
            Some(Claim::Within(term, Range { bits: 64, low: 0, span: 0 })) => {
                set(term).is_some_and(|it| !facts.may_be_null(it))
            }
            Some(Claim::Freed(term)) => {
                set(term).is_some_and(|it| !facts.meets(facts.extent(it), &facts.total.frees))
            }
            _ => false,
        };
        is_false && self.end::<()>(at, Vec::new()).is_none()
    }

    pub(super) fn value_of(&mut self, at: Point, op: &Op) -> TermId {
        let (function, node) = (at.function, &self.body(at.function).nodes[at.node]);
        let operands: Vec<_> = op.operands().into_iter().map(|it| self.term(function, it)).collect();
        let term = match (op, &operands[..]) {
            (Op::Copy { .. } | Op::Widen { .. }, &[value]) => return value,
            (Op::Unset { .. }, _) => return UNSET,
            (Op::Create { .. }, _) => Term::Fresh(UNSET),
            (&Op::Convert { from_ty, to_ty, .. }, &[value]) => match (from_ty, to_ty) {
                (Scalar::Pointer, Scalar::Pointer) => return value,
                (Scalar::Int { .. }, Scalar::Int { bits, .. }) => Term::Resized(value, from_ty.into(), bits),
                (Scalar::Int { .. }, Scalar::Pointer) => {
                    Term::Cast(self.terms.make(Term::Resized(value, from_ty.into(), 64)))
                }
                (Scalar::Pointer, Scalar::Int { bits: 64, .. })
                    if value == self.tested(function, op.operands()[0]) =>
                {
                    Term::Cast(value)
                }
                _ => Term::Any,
            },
            (&Op::Unary { op, ty: Scalar::Int { bits, .. }, .. }, &[value]) => match op {
                Unary::Negate => Term::Arithmetic(Arithmetic::Subtract, bits, ZERO, value),
                Unary::Complement => {
                    Term::Arithmetic(Arithmetic::Xor, bits, value, self.terms.constant(mask(bits)))
                }
            },
            (&Op::Arithmetic { op, ty: ty @ Scalar::Int { .. }, .. }, &[left, right]) => {
                self.operation(op, ty.into(), left, right)
            }
            (&Op::Shift { leftward, ty, count: Operand::Constant(count), .. }, &[value, _])
                if count < ty.bits().into() =>
            {
                match leftward {
                    true => Term::Arithmetic(
                        Arithmetic::Multiply,
                        ty.bits(),
                        value,
                        self.terms.constant(1 << count),
                    ),
                    false => Term::Divided(value, ty.into(), Division::Shift(count as u8)),
                }
            }
            (&Op::Compare { condition, .. }, &[_, _]) if !matches!(condition.ty, Scalar::Float(_)) => {
                let [left, right] = [condition.left, condition.right].map(|it| self.tested(function, it));
                Term::Truth(condition.comparison, condition.ty, left, right)
            }
            (&Op::Member { offset, .. }, &[base]) => Term::Member(base, offset as i64),
            (&Op::Offset { index_ty, scale, .. }, &[base, index]) => {
                Term::Element(base, self.terms.make(Term::Resized(index, index_ty.into(), 64)), scale)
            }
            // No instruction has written the arguments after `...`.
            (Op::Load { .. }, _)
                if node.instrs.iter().any(|it| matches!(it.op, Op::CheckList { wanted: Some(_), .. })) =>
            {
                Term::Any
            }
            (&Op::Load { ty, address, bits, .. }, &[pointer]) => {
                let typed = &self.facts.typed;
                let places = if bits.is_none() {
                    typed.read(function, address, ty.size())
                } else {
                    typed.touched(function, address, Some(ty.size()))
                };
                let load = self.terms.make(Term::Load(pointer, Width::of(ty, bits), places));
                let Some(field) = bits else { return self.if_constant(load) };
                Term::Resized(load, Integer { bits: field.width, is_signed: ty.is_signed() }, ty.bits())
            }
            _ => Term::Any,
        };
        self.terms.make(term)
    }

    fn operation(&self, op: Arithmetic, ty: Integer, left: TermId, right: TermId) -> Term {
        let Term::Constant(by @ 1..) = self.terms[right] else {
            return Term::Arithmetic(op, ty.bits, left, right);
        };
        let (step, is_counter) = (ty.value(by) as i64, ty.is_signed || (ty.bits == 64 && by == 1));
        match op {
            Arithmetic::Add if is_counter => Term::Stepped(left, ty.bits, step),
            Arithmetic::Subtract if is_counter && step != i64::MIN => Term::Stepped(left, ty.bits, -step),
            Arithmetic::Divide if ty.value(by) > 0 => Term::Divided(left, ty, Division::Quotient(by)),
            Arithmetic::Remainder if ty.value(by) > 0 => Term::Divided(left, ty, Division::Remainder(by)),
            _ => Term::Arithmetic(op, ty.bits, left, right),
        }
    }

    /// An operand in terms of variables, rather than of the temporaries that the node has just computed.
    pub(super) fn spelled_out(&mut self, at: Point, operand: Operand) -> TermId {
        let (body, mut value) = (self.body(at.function), self.term(at.function, operand));
        for instr in body.nodes[at.node].instrs[..at.instr as usize].iter().rev() {
            let is_temporary = |&it: &SlotId| {
                body.slots[it].name.is_none() && !matches!(instr.op, Op::Call(_) | Op::Create { .. })
            };
            let Some(to) = instr.op.result().filter(is_temporary) else { break };
            if instr.op.operands().contains(&Operand::Slot(to)) {
                break;
            }
            let own = self.value_of(at, &instr.op);
            value =
                self.terms.replaced(value, &mut |terms, part| (terms[part] == Term::Slot(to)).then_some(own));
        }
        value
    }
}
