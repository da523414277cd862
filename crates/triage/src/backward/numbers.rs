//! What claims about integers imply: a bound on the difference of each two, and so on each one.
//!
//! The same bits are one number when read as signed and another when not. An operation relates its result to its
//! operands only once their bounds show that it does not wrap around. Only a counter's step is taken not to.

use pathfold_ir::Arithmetic;

use super::claim::Claim;
use super::range::{EQUAL, GREATER, Integer, LESS, Range, mirrored};
use super::term::{Division, Term, TermId, Terms};

/// Claims that need more are left out.
const MOST_NUMBERS: usize = 32;
/// A chain of inferences that is longer is not followed. Bounds can creep by one for ever.
const MOST_PASSES: usize = 6;

type Bounds = (i128, i128);
/// A position in [`Numbers::all`], and a constant to add. The first is zero.
type Number = (usize, i128);
const ZERO: Number = (0, 0);

struct Entry {
    term: TermId,
    ty: Integer,
    operands: Vec<Number>,
}

pub(super) struct Numbers<'t> {
    terms: &'t Terms,
    all: Vec<Entry>,
    /// The most that one exceeds another by.
    excess: Vec<Vec<i128>>,
    is_contradictory: bool,
    has_changed: bool,
}

/// Whether it says more about integers than that one lies in a range, or that two are equal.
pub(super) fn is_relation(terms: &Terms, claim: Claim) -> bool {
    match claim {
        Claim::Ordered { orders, .. } if orders != mirrored(orders) => true,
        Claim::Ordered { .. } | Claim::Within(..) => claim.terms().any(|it| terms.is_computed(it)),
        _ => false,
    }
}

/// Adds the values from which a term is computed.
pub(super) fn leaves(terms: &Terms, term: TermId, found: &mut Vec<TermId>) {
    match terms[term] {
        _ if terms.is_computed(term) => {
            terms[term].parts().for_each(|part| leaves(terms, part, found));
        }
        Term::Constant(_) => {}
        _ if terms.about(term).is_vague || found.contains(&terms.about(term).shape) => {}
        _ => found.push(terms.about(term).shape),
    }
}

pub(super) fn range_of(terms: &Terms, term: TermId, bits: u8) -> Range {
    let mut numbers = Numbers::new(terms, &[]);
    let views = [true, false].map(|is_signed| numbers.number(term, Integer { bits, is_signed }));
    numbers.infer(&[], &[]);
    let [one, other] = views.map(|it| Range::spanning(numbers.between(it, ZERO), bits));
    if one.span < other.span { one } else { other }
}

impl<'t> Numbers<'t> {
    pub(super) fn new(terms: &'t Terms, claims: &[Claim]) -> Self {
        let zero = Entry {
            term: super::term::ZERO,
            ty: Integer { bits: 1, is_signed: false },
            operands: Vec::new(),
        };
        let mut numbers = Self {
            terms,
            all: vec![zero],
            excess: vec![vec![0]],
            is_contradictory: false,
            has_changed: false,
        };
        let is_order = |orders| orders != mirrored(orders);
        let has_view = |wanted| {
            claims.iter().any(|it| matches!(*it, Claim::Ordered { orders, is_signed, .. } if is_order(orders) && is_signed == wanted))
        };
        // A range and an equality hold however the bits are read.
        let views: Vec<_> = [true, false].into_iter().filter(|&it| has_view(it) || !has_view(!it)).collect();
        let (mut ranges, mut pairs) = (Vec::new(), Vec::new());
        for &claim in claims {
            match claim {
                _ if numbers.all.len() >= MOST_NUMBERS => {}
                Claim::Ordered { left, right, orders, bits, is_signed } => {
                    for &is_signed in if is_order(orders) { std::slice::from_ref(&is_signed) } else { &views }
                    {
                        pairs.push((
                            [left, right].map(|it| numbers.number(it, Integer { bits, is_signed })),
                            orders,
                        ));
                    }
                }
                Claim::Within(term, range) => {
                    for &is_signed in &views {
                        ranges.push((numbers.number(term, Integer { bits: range.bits, is_signed }), range));
                    }
                }
                _ => {}
            }
        }
        numbers.infer(&ranges, &pairs);
        numbers
    }

    pub(super) fn is_contradictory(&self) -> bool {
        self.is_contradictory
    }

    /// What finding all this has cost, in steps of an ordinary run.
    pub(super) fn work(&self) -> u64 {
        (self.all.len() * self.all.len()) as u64 / 2
    }

    /// The order in which two terms must stand, if there is one.
    pub(super) fn order(&self, left: TermId, right: TermId) -> Option<Claim> {
        let views =
            |term| self.all.iter().enumerate().skip(1).filter(move |it| self.terms.are_same(it.1.term, term));
        let mut pairs = views(left).flat_map(|one| views(right).map(move |other| (one, other)));
        pairs.find_map(|((one, left), (other, right))| {
            let (least, most) = self.between((one, 0), (other, 0));
            let orders = [(least < 0, LESS), (least <= 0 && most >= 0, EQUAL), (most > 0, GREATER)];
            let orders = orders.iter().filter(|it| it.0).map(|it| it.1).sum();
            let Integer { bits, is_signed } = left.ty;
            let is_signed = is_signed && orders != EQUAL;
            (left.ty == right.ty && (least >= 0 || most <= 0)).then_some(Claim::Ordered {
                left: left.term,
                right: right.term,
                orders,
                bits,
                is_signed,
            })
        })
    }

    fn number(&mut self, term: TermId, ty: Integer) -> Number {
        if let Some(known) =
            self.all.iter().skip(1).position(|it| it.ty == ty && self.terms.are_same(it.term, term))
        {
            return (known + 1, 0);
        }
        let operands = match self.terms[term] {
            Term::Constant(bits) => return (0, ty.value(bits)),
            Term::Resized(value, from, _) | Term::Divided(value, from, _) => vec![self.number(value, from)],
            Term::Stepped(value, _, step) => vec![self.number(value, ty), (0, step.into())],
            Term::Beyond(value, ..) => vec![self.number(value, ty)],
            Term::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _, left, right)
                if let Term::Constant(step) = self.terms[right] =>
            {
                vec![self.number(left, ty), (0, Integer { is_signed: true, ..ty }.value(step))]
            }
            Term::Arithmetic(_, _, left, right) => vec![self.number(left, ty), self.number(right, ty)],
            _ => Vec::new(),
        };
        let (least, most) = match self.terms[term] {
            Term::Among(range) if range.bits == ty.bits => range.narrowed(ty.limits()),
            Term::Truth(..) if ty.bits > 1 => (0, 1),
            _ => ty.limits(),
        };
        self.excess.iter_mut().for_each(|row| row.push(row[0] - least));
        let mut row: Vec<_> = self.excess[0].iter().map(|it| most + it).collect();
        row[self.all.len()] = 0;
        self.excess.push(row);
        self.all.push(Entry { term, ty, operands });
        (self.all.len() - 1, 0)
    }

    /// Of the first minus the second.
    fn between(&self, one: Number, other: Number) -> Bounds {
        (one.1 - other.1 - self.excess[other.0][one.0], one.1 - other.1 + self.excess[one.0][other.0])
    }

    fn confine(&mut self, one: Number, other: Number, (least, most): Bounds) {
        for (high, low, most) in [(one, other, most), (other, one, -least)] {
            let (high, low, most) = (high.0, low.0, most - high.1 + low.1);
            self.is_contradictory |= most + self.excess[low][high] < 0;
            if self.is_contradictory || most >= self.excess[high][low] {
                continue;
            }
            self.has_changed = true;
            let onward = self.excess[low].clone();
            for row in &mut self.excess {
                let so_far = row[high] + most;
                row.iter_mut().zip(&onward).for_each(|(own, rest)| *own = (so_far + rest).min(*own));
            }
        }
    }

    fn infer(&mut self, ranges: &[(Number, Range)], pairs: &[([Number; 2], u8)]) {
        for _ in 0..MOST_PASSES {
            for &(number, range) in ranges {
                self.confine(number, ZERO, range.narrowed(self.between(number, ZERO)));
            }
            for &([left, right], orders) in pairs {
                let (least, most) = self.between(left, right);
                let least = if orders & LESS == 0 { least.max(0) } else { least };
                let most = if orders & GREATER == 0 { most.min(0) } else { most };
                let step = |edge| i128::from(orders & EQUAL == 0 && edge == 0);
                self.confine(left, right, (least + step(least), most - step(most)));
            }
            (1..self.all.len()).for_each(|it| self.compute(it));
            if self.is_contradictory || !std::mem::take(&mut self.has_changed) {
                return;
            }
        }
    }

    fn fits(&self, (least, most): Bounds, number: Number) -> bool {
        let limits = self.all[number.0].ty.limits();
        number.0 != 0 && limits.0 <= least && most <= limits.1
    }

    /// Relates a number to its operands, and to the other reading of its bits.
    fn compute(&mut self, position: usize) {
        let (&Entry { term, ty, ref operands }, own) = (&self.all[position], (position, 0));
        let [first, second] = [0, 1].map(|it| operands.get(it).copied().unwrap_or(ZERO));
        let ([a, b], bounds) = ([first, second].map(|it| self.between(it, ZERO)), self.between(own, ZERO));
        let result = match self.terms[term] {
            Term::Resized(..) if self.fits(a, own) => return self.confine(own, first, (0, 0)),
            // With 64 bits it may be one step of an unsigned number.
            Term::Stepped(_, ..64, step) if ty.is_signed => {
                return self.confine(own, first, (step.into(), step.into()));
            }
            Term::Beyond(_, bits, is_above) if ty.is_signed => {
                return self.confine(own, first, if is_above { (1, 1 << bits) } else { (-1 << bits, -1) });
            }
            sum @ (Term::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..) | Term::Stepped(..)) => {
                let op = if let Term::Arithmetic(op, ..) = sum { op } else { Arithmetic::Add };
                let (step, sum) = if op == Arithmetic::Add {
                    (b, (a.0 + b.0, a.1 + b.1))
                } else {
                    ((-b.1, -b.0), self.between(first, second))
                };
                let is_exact =
                    self.fits(sum, own) || self.fits((bounds.0 - step.1, bounds.1 - step.0), first);
                if is_exact {
                    self.confine(own, first, step);
                    match op {
                        Arithmetic::Add => self.confine(own, second, a),
                        _ => self.confine(first, second, bounds),
                    }
                }
                Some(sum).filter(|_| is_exact)
            }
            Term::Arithmetic(Arithmetic::Multiply, ..) => {
                let corners = [a.0, a.1].map(|it| [b.0, b.1].map(|by| it.saturating_mul(by)));
                let corners = corners.as_flattened().iter().copied();
                corners.clone().min().zip(corners.max()).filter(|&it| self.fits(it, own))
            }
            Term::Arithmetic(Arithmetic::And, ..) => {
                [a, b].iter().filter(|it| it.0 >= 0).map(|it| (0, it.1)).min()
            }
            Term::Divided(_, _, division) => Some(divided(a, division)).filter(|&it| self.fits(it, own)),
            _ => None,
        };
        if let Some(result) = result {
            self.confine(own, ZERO, result);
        }
        let is_twin = |it: &Entry| it.ty != ty && it.ty.bits == ty.bits && self.terms.are_same(it.term, term);
        if let Some(twin) = self.all.iter().position(is_twin).filter(|&it| self.fits(bounds, (it, 0))) {
            self.confine(own, (twin, 0), (0, 0));
        }
    }
}

fn divided((least, most): Bounds, division: Division) -> Bounds {
    match division {
        Division::Quotient(by) => (least / i128::from(by), most / i128::from(by)),
        Division::Shift(count) => (least >> count, most >> count),
        Division::Remainder(by) if least == most => (least % i128::from(by), most % i128::from(by)),
        Division::Remainder(by) => (least.clamp(1 - i128::from(by), 0), most.clamp(0, i128::from(by) - 1)),
    }
}

#[cfg(test)]
mod tests {
    use pathfold_ir::SlotId;

    use super::*;
    use crate::backward::range::mask;

    const BITS: u8 = 4;

    /// Nothing if a counter overflows.
    fn value(terms: &Terms, term: TermId, slots: [u64; 2]) -> Option<u64> {
        let (of, signed) = (|it| value(terms, it, slots), Integer { bits: BITS, is_signed: true });
        let number = match terms[term] {
            Term::Constant(bits) => bits.into(),
            Term::Slot(slot) => slots[slot.0 as usize].into(),
            Term::Stepped(start, _, step) => {
                Some(signed.value(of(start)?) + i128::from(step)).filter(|it| (-8..8).contains(it))?
            }
            Term::Divided(start, ty, Division::Quotient(by)) => ty.value(of(start)?) / i128::from(by),
            Term::Divided(start, ty, Division::Remainder(by)) => ty.value(of(start)?) % i128::from(by),
            Term::Divided(start, ty, Division::Shift(count)) => ty.value(of(start)?) >> count,
            Term::Arithmetic(op, _, left, right) => match (op, i128::from(of(left)?), i128::from(of(right)?))
            {
                (Arithmetic::Add, a, b) => a + b,
                (Arithmetic::Subtract, a, b) => a - b,
                (Arithmetic::Multiply, a, b) => a * b,
                (_, a, b) => a & b,
            },
            _ => return None,
        };
        Some(number as u64 & mask(BITS))
    }

    fn holds(terms: &Terms, claim: Claim, slots: [u64; 2]) -> Option<bool> {
        match claim {
            Claim::Within(term, range) => Some(range.contains(value(terms, term, slots)?)),
            Claim::Ordered { left, right, orders, bits, is_signed } => {
                let of = |it| Some(Integer { bits, is_signed }.value(value(terms, it, slots)?));
                Some(orders & 1 << (of(left)?.cmp(&of(right)?) as i8 + 1) != 0)
            }
            _ => None,
        }
    }

    fn any_term(terms: &mut Terms, below: &mut dyn FnMut(u64) -> u64, depth: u8) -> TermId {
        use Arithmetic::{Add, And, Multiply, Subtract};
        let (ty, by) = (Integer { bits: BITS, is_signed: below(2) == 0 }, below(3) + 1);
        let term = match below(if depth == 0 { 3 } else { 8 }) {
            0 => Term::Constant(below(16)),
            slot @ 1..3 => Term::Slot(SlotId(slot as u32 - 1)),
            3 => Term::Stepped(any_term(terms, below, depth - 1), BITS, [-2, -1, 1, 3][below(4) as usize]),
            4 => {
                let division = [Division::Quotient(by), Division::Remainder(by), Division::Shift(by as u8)];
                Term::Divided(any_term(terms, below, depth - 1), ty, division[below(3) as usize])
            }
            _ => {
                let [left, right] = [(); 2].map(|()| any_term(terms, below, depth - 1));
                Term::Arithmetic(
                    [Add, Subtract, Add, Subtract, Multiply, And][below(6) as usize],
                    BITS,
                    left,
                    right,
                )
            }
        };
        terms.make(term)
    }

    #[test]
    fn what_is_inferred_holds_for_all_values_that_meet_the_claims() {
        let (mut random, mut terms) = (fastrand::Rng::with_seed(1), Terms::default());
        let (mut below, mut contradictions) = (|count| random.u64(..count), 0);
        let [x, y] = [0, 1].map(|it| terms.make(Term::Slot(SlotId(it))));
        for _ in 0..2000 {
            let claims = [(); 3].map(|()| {
                let [left, right] = [2, 1].map(|depth| any_term(&mut terms, &mut below, depth));
                match below(3) {
                    0 => Claim::Within(left, Range::between(below(16), below(16), BITS)),
                    _ => Claim::Ordered {
                        left,
                        right,
                        orders: below(6) as u8 + 1,
                        bits: BITS,
                        is_signed: below(2) == 0,
                    },
                }
            });
            let numbers = Numbers::new(&terms, &claims);
            contradictions += usize::from(numbers.is_contradictory());
            let states = (0..256).map(|it| [it / 16, it % 16]);
            for slots in
                states.filter(|&slots| claims.iter().all(|&it| holds(&terms, it, slots) == Some(true)))
            {
                assert!(!numbers.is_contradictory());
                assert!(numbers.order(x, y).is_none_or(|it| holds(&terms, it, slots) == Some(true)));
            }
        }
        assert!(contradictions > 400, "{contradictions}");
    }
}
