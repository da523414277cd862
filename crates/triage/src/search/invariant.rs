//! What a lazy search keeps of a loop whose other effects it forgets.
//!
//! A *case* says of each variable that matters whether it is null, zero, negative, freed, or a certain constant. The
//! state at the head becomes the most general one of its case, and one more iteration is run. A path that comes back
//! in a case that it has already started from ends, since that start stands for it. Any other makes a further case.
//! So the cases of a finished search are an invariant: `head` and `tail` are both null, or neither is.

use std::rc::Rc;

use pathfold_exec::Step;
use pathfold_flow::{FixedBitSet, LoopId, Point, Relevance};
use pathfold_ir::{Body, Comparison, Id, Op, Operand, Scalar, SlotId, Span, Storage, Terminator};
use pathfold_smt::BinaryOp;
use pathfold_state::cell::{CUSTODY, FORKING_ITERATIONS, WATCHED};
use pathfold_state::{Life, Pointer, Value, Word};

use super::Tracer;
use super::lazy::Reference;
use super::notes::Note;
use super::plan::Nodes;

/// In place of a count of iterations, it marks the number of the cases that a path has started from.
pub(super) const SUMMARISED: u64 = 1 << 62;
/// After so many, constants no longer keep cases apart.
const MOST_CASES: usize = 4;

/// Null or 0.
const ZERO: u8 = 1;
/// A pointer to something that is alive, or a positive number.
const PLUS: u8 = 2;
/// A pointer to something that may be freed, or a negative number.
const MINUS: u8 = 4;
const ANY: Fact = Fact::Among(ZERO | PLUS | MINUS);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Among(u8),
    Constant(u64),
    /// This and the next are never joined with another fact, since no unknown value stands for them.
    Unset,
    Watched,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Case {
    /// What has become of what the search watches.
    custody: u32,
    facts: Vec<Fact>,
}

/// A slot that the loop assigns, or a place that it may write.
pub(super) struct Variable {
    /// For a place, the slot that it is loaded into.
    slot: SlotId,
    ty: Scalar,
    place: Option<Place>,
    /// Whether it bears on the sink enough to ask the solver about it.
    matters: bool,
    /// Whether the loop only assigns it constants.
    is_flag: bool,
}

/// An offset from a pointer that the loop does not change.
#[derive(Clone, Copy)]
struct Place {
    base: Operand,
    offset: u64,
    address: Operand,
    text: Span,
}

impl Fact {
    fn signs(self, ty: Scalar) -> Option<u8> {
        match self {
            Self::Among(signs) => Some(signs),
            Self::Constant(0) => Some(ZERO),
            Self::Constant(bits) => {
                Some(if ty.is_signed() && bits >> (ty.bits() - 1) != 0 { MINUS } else { PLUS })
            }
            Self::Unset | Self::Watched => None,
        }
    }
}

impl Case {
    /// The least case that holds both, unless they are to be kept apart.
    fn joined(
        &self,
        other: &Self,
        variables: &[Variable],
        joins: impl Fn(Fact, Fact) -> bool,
    ) -> Option<Self> {
        let join = |((&own, &other), variable): ((&Fact, &Fact), &Variable)| match own == other {
            true => Some(own),
            false => Some(Fact::Among(own.signs(variable.ty)? | other.signs(variable.ty)?))
                .filter(|_| joins(own, other)),
        };
        let facts = self.facts.iter().zip(&other.facts).zip(variables).map(join).collect::<Option<_>>()?;
        (self.custody == other.custody).then_some(Self { custody: self.custody, facts })
    }
}

impl Tracer<'_, '_> {
    /// At the head of a loop. `count` is what the loop's counter holds.
    pub(super) fn summarise(&mut self, of: LoopId, count: u64) -> Step {
        let variables = self.variables();
        let facts = variables.iter().map(|it| self.fact_about(it)).collect::<Step<_>>()?;
        let case = Case { custody: self.state.get(CUSTODY), facts };
        let mut cases = count.checked_sub(SUMMARISED).map_or(Vec::new(), |it| self.plan.cases.get(it));
        if cases.iter().any(|it| it.joined(&case, &variables, |_, _| true).as_ref() == Some(it)) {
            return self.drop_path("the iteration before stands for all later ones".to_owned());
        }
        let joins = |a, b| cases.len() >= MOST_CASES || matches!((a, b), (Fact::Among(_), Fact::Among(_)));
        let mut case = cases.iter().rev().find_map(|it| it.joined(&case, &variables, joins)).unwrap_or(case);

        self.take_note(Note::Widened);
        let kept = variables.iter().zip(&case.facts).filter(|it| matches!(it.1, Fact::Watched | Fact::Unset));
        let kept: Vec<_> = kept.map(|it| it.0.slot).collect();
        self.forget_effects_of(Nodes::Loop(self.state.at().node), &kept);
        variables.iter().zip(&case.facts).for_each(|(variable, &fact)| self.restore(variable, fact));
        if let Some(text) = self.describe(&variables, &case) {
            self.take_note(Note::Invariant(self.plan.invariants.number(text)));
        }
        case.custody = self.state.get(CUSTODY);
        cases.push(case);
        let number = self.plan.cases.number(cases);
        self.state.set(FORKING_ITERATIONS.of(of.index()), SUMMARISED + number);
        Ok(())
    }

    /// Nothing if it says nothing.
    fn describe(&self, variables: &[Variable], case: &Case) -> Option<String> {
        let slots = &self.state.frame().body.slots;
        let clause = |(variable, &fact): (&Variable, &Fact)| {
            let (about, ty) = (&slots[variable.slot], variable.ty);
            let name = about.name.clone().filter(|_| variable.place.is_none());
            let name = name.unwrap_or_else(|| {
                self.program.sources.excerpt(variable.place.map_or(about.span, |it| it.text))
            });
            let signs = fact.signs(ty)?;
            let what = match (ty, signs & ZERO != 0, signs & PLUS != 0, signs & MINUS != 0) {
                (_, true, true, true) => return None,
                (Scalar::Pointer, true, false, _) => "null",
                (Scalar::Pointer, true, ..) => "not freed",
                (Scalar::Pointer, false, _, true) => "not null",
                (Scalar::Pointer, ..) => "neither null nor freed",
                (_, true, false, false) => "0",
                (_, true, true, _) if !ty.is_signed() => return None,
                (_, true, true, _) => "not negative",
                (_, true, false, _) => "not positive",
                (_, false, true, false) => "positive",
                (_, false, false, _) => "negative",
                (_, false, true, true) => "not 0",
            };
            Some(format!("`{name}` is {what}"))
        };
        let clauses: Vec<_> = variables.iter().zip(&case.facts).filter_map(clause).collect();
        (!clauses.is_empty())
            .then(|| format!("a later round starts in any state in which {}", clauses.join(" and ")))
    }

    fn fact_about(&mut self, variable: &Variable) -> Step<Fact> {
        let value = match variable.place {
            None => self.operand(Operand::Slot(variable.slot)),
            Some(place) => {
                self.pointer_to(place).map_or(Value::Unknown, |it| self.recall(it, variable.ty.size() as u8))
            }
        };
        let is_slot = variable.place.is_none();
        let is_carrier = || self.plan.slice.carries(self.point().function, Operand::Slot(variable.slot));
        let cases = match (value, variable.ty) {
            (Value::Unset, _) if is_slot && self.seeks_uninitialised() && is_carrier() => {
                return Ok(Fact::Unset);
            }
            _ if is_slot && self.is_watching() && value == self.state.get(WATCHED) => {
                return Ok(Fact::Watched);
            }
            _ if !variable.matters || !self.is_settled(value, variable.ty) => return Ok(ANY),
            (Value::Known(bits), Scalar::Int { .. }) if variable.is_flag => return Ok(Fact::Constant(bits)),
            (_, Scalar::Int { bits, signed }) => {
                let number = self.use_value(value, bits)?;
                let (zero, below) =
                    (self.is(number, 0), self.binary(BinaryOp::Slt, number, Word::new(0, bits)));
                let minus = self.and(Word::truth(signed), below);
                [(zero, ZERO), (minus, MINUS), (self.not(self.or(zero, minus)), PLUS)]
            }
            (Value::NULL, Scalar::Pointer) => return Ok(Fact::Constant(0)),
            (_, Scalar::Pointer) => {
                let (is_null, Some(target)) = self.sides_of(value) else { return Ok(ANY) };
                if self.split(value).is_some_and(|it| it.1 != Value::NULL) && self.may(is_null)? {
                    return Ok(ANY);
                }
                let may_be_freed = !self.plan.target.fault.minds_frees() || {
                    let header = self.state.header(target.object);
                    header.life != Life::Alive || header.alias.may_be_freed
                };
                let signs = if may_be_freed { PLUS | MINUS } else { PLUS };
                [(is_null, ZERO), (self.not(is_null), signs), (Word::FALSE, 0)]
            }
            (_, Scalar::Float(_)) => return Ok(ANY),
        };
        let mut signs = 0;
        for (condition, sign) in cases {
            signs |= if self.may(condition)? { sign } else { 0 };
        }
        Ok(if signs == ZERO && variable.ty == Scalar::Pointer {
            Fact::Constant(0)
        } else {
            Fact::Among(signs)
        })
    }

    fn pointer_to(&mut self, place: Place) -> Option<Pointer> {
        let base = self.operand(place.base);
        let pointer = self.sides_of(self.shifted(base, Word::size(place.offset))).1;
        self.if_alive(pointer).filter(|&it| self.offset_of(it).known().is_some())
    }

    /// Gives a variable that has been forgotten any value of which the fact holds.
    fn restore(&mut self, &Variable { slot, ty, place, .. }: &Variable, fact: Fact) {
        let (function, size) = (self.point().function, ty.size() as u8);
        let pointer = place.and_then(|it| self.pointer_to(it));
        let known = pointer.map_or(Value::Unknown, |it| self.recall(it, size));
        let value = match fact {
            ANY | Fact::Unset | Fact::Watched => return,
            _ if known != Value::Unknown => return,
            Fact::Constant(bits) => Value::Known(bits),
            Fact::Among(ZERO) => Value::Known(0),
            Fact::Among(signs) => {
                let any = self.unknown(function, slot, ty);
                self.with_signs(any, ty, signs)
            }
        };
        match (place, pointer) {
            (None, _) => self.assign(slot, value),
            (Some(Place { address, .. }), Some(pointer)) => {
                self.remember(
                    Reference { function, pointer: address, size: Some(ty.size()) },
                    pointer,
                    size,
                    value,
                );
            }
            (Some(_), None) => {}
        }
    }

    /// Narrows a value that is new.
    fn with_signs(&mut self, any: Value, ty: Scalar, signs: u8) -> Value {
        if let (Scalar::Pointer, Some(target)) = (ty, self.sides_of(any).1) {
            self.state.change_header(target.object, |it| it.alias.may_be_freed &= signs & MINUS != 0);
            return if signs & ZERO == 0 { target.into() } else { any };
        }
        if let Some(number) = self.as_number(any, ty.bits()).map(|it| it.bits) {
            let (zero, signed) = (Word::new(0, ty.bits()), Word::truth(ty.is_signed()));
            let (is_zero, minus) =
                (self.eq(number, zero), self.and(signed, self.binary(BinaryOp::Slt, number, zero)));
            let excluded = [(ZERO, is_zero), (MINUS, minus), (PLUS, self.not(self.or(is_zero, minus)))];
            for (_, condition) in excluded.into_iter().filter(|it| signs & it.0 == 0) {
                self.machine.constrain(self.not(condition));
            }
        }
        any
    }

    /// Of the loop whose head this is.
    fn variables(&self) -> Rc<Vec<Variable>> {
        let (frame, head, level) = (self.state.frame(), self.state.at().node, self.plan.level(&self.state));
        self.plan.variables.get((level, frame.function, head), || {
            let (body, facts, function) = (frame.body, &self.plan.facts, frame.function);
            let (stretch, within) = (self.stretch(Nodes::Loop(head)), self.plan.relevance(level, function));
            let (tested, liveness) = (tested_numbers(body), self.code.liveness(frame));
            let variable = |slot: SlotId, place, is_flag| {
                let ty = self.program.types.scalar(body.slots[slot].ty)?;
                let matters =
                    self.matters(&within, slot, ty == Scalar::Pointer || tested.contains(slot.index()));
                (body.slots[slot].storage == Storage::Value).then_some(Variable {
                    slot,
                    ty,
                    place,
                    matters,
                    is_flag,
                })
            };
            let ops = || stretch.nodes.iter().flat_map(|&node| &body.nodes[node].instrs).map(|it| &it.op);
            let is_flag = |slot| {
                ops().all(|op| {
                    op.result() != Some(slot) || matches!(op, Op::Copy { from: Operand::Constant(_), .. })
                })
            };
            let live = stretch.assigned.iter().copied().filter(|&slot| liveness.is_live(head, slot));
            let mut variables: Vec<_> = live.filter_map(|slot| variable(slot, None, is_flag(slot))).collect();
            let written = facts.with_aliases(&stretch.effects.writes);
            for (point, op) in Point::all(self.program, function) {
                let &Op::Load { to, ty, address, bits: None } = op else { continue };
                let place = place_of(body, point, address);
                let is_fixed = match place.base {
                    Operand::Slot(base) => !stretch.assigned.contains(&base) && liveness.is_live(head, base),
                    _ => true,
                };
                let is_same = |it: Place| (it.base, it.offset) == (place.base, place.offset);
                if is_fixed
                    && facts.meets(facts.footprint(function, address, Some(ty.size())), &written)
                    && !variables.iter().any(|it| it.place.is_some_and(is_same))
                {
                    variables.extend(variable(to, Some(place), false).filter(|it| it.matters && it.ty == ty));
                }
            }
            variables
        })
    }

    fn matters(&self, within: &Relevance, slot: SlotId, is_tested: bool) -> bool {
        let slice = &self.plan.slice;
        (within.needs(slot) && (slice.minds_numbers || is_tested))
            || slice.carries(self.point().function, Operand::Slot(slot))
    }
}

fn place_of(body: &Body, load: Point, address: Operand) -> Place {
    let mut place = Place {
        base: address,
        offset: 0,
        address,
        text: body.nodes[load.node].instrs[load.instr as usize].span,
    };
    for instr in body.nodes[load.node].instrs[..load.instr as usize].iter().rev() {
        if let Op::Member { to, base, offset, .. } = instr.op
            && Operand::Slot(to) == place.base
        {
            (place.base, place.offset) = (base, place.offset + offset);
        }
    }
    place
}

/// The slots that are compared with 0, or tested for being another constant.
fn tested_numbers(body: &Body) -> FixedBitSet {
    let mut tested = FixedBitSet::new();
    let add = |tested: &mut FixedBitSet, operand| {
        if let Operand::Slot(slot) = operand {
            tested.grow_and_insert(slot.index());
        }
    };
    for node in body.nodes.values() {
        match node.terminator {
            Terminator::Switch { value, .. } => add(&mut tested, value),
            Terminator::Branch { condition, .. } => {
                let is_equality = matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual);
                for (own, other) in [(condition.left, condition.right), (condition.right, condition.left)] {
                    if matches!(other, Operand::Constant(bits) if is_equality || bits == 0) {
                        add(&mut tested, own);
                    }
                }
            }
            _ => {}
        }
        for instr in node.instrs.iter().rev() {
            if let Op::Convert { to, operand, .. } = instr.op
                && tested.contains(to.index())
            {
                add(&mut tested, operand);
            }
        }
    }
    tested
}
