//! Linear forms over a loop's variables, and claims about them.
//!
//! How a claim was come by does not matter to soundness. It is only a function from a state to a truth value, and the
//! same function is assumed at the head and checked at the end of an iteration.

use pathfold_smt::{BinaryOp, Term};
use pathfold_state::{Values, Word};

use crate::variable::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quantity {
    /// The loop's variable with this index.
    Now(usize),
    /// A value from before the loop, and whether it is signed.
    Fixed(Term, bool),
    /// One that an iteration makes. No claim may have it: the next iteration's is another.
    Other(Term, bool),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Linear {
    /// Sorted, and without zeros.
    pub(crate) terms: Vec<(Quantity, i64)>,
    pub(crate) constant: i64,
}

/// What is said of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Zero,
    AtMostZero,
    /// In so many low bits.
    WrapsToZero(u8),
    Multiple(u64),
    NonZero,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Claim {
    pub(crate) relation: Relation,
    pub(crate) form: Linear,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<Quantity> for Linear {
    fn from(quantity: Quantity) -> Self {
        Self { terms: vec![(quantity, 1)], constant: 0 }
    }
}

impl Linear {
    pub(crate) fn now(variable: usize) -> Self {
        Quantity::Now(variable).into()
    }

    /// `self + factor * other`
    pub(crate) fn plus_times(&self, factor: i64, other: &Self) -> Self {
        let mut terms = self.terms.clone();
        for &(quantity, own) in &other.terms {
            let index = terms.partition_point(|it| it.0 < quantity);
            match terms.get_mut(index).filter(|it| it.0 == quantity) {
                Some(term) => term.1 = term.1.wrapping_add(own.wrapping_mul(factor)),
                None => terms.insert(index, (quantity, own.wrapping_mul(factor))),
            }
        }
        terms.retain(|it| it.1 != 0);
        Self { terms, constant: self.constant.wrapping_add(other.constant.wrapping_mul(factor)) }
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.plus_times(-1, other)
    }

    pub(crate) fn times(&self, factor: i64) -> Self {
        Self::default().plus_times(factor, self)
    }

    pub(crate) fn plus(&self, constant: i64) -> Self {
        self.plus_times(1, &constant.into())
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter_map(|it| if let Quantity::Now(index) = it.0 { Some(index) } else { None })
    }

    pub(crate) fn has_other(&self) -> bool {
        self.terms.iter().any(|it| matches!(it.0, Quantity::Other(..)))
    }

    /// Whether a guess can be made of it.
    pub(crate) fn is_tame(&self) -> bool {
        !self.has_other()
            && self.terms.iter().all(|it| it.1.unsigned_abs() < 1 << 16)
            && self.constant.unsigned_abs() < 1 << 62
    }

    pub(crate) fn substituted(&self, value: impl Fn(usize) -> Self) -> Self {
        self.terms.iter().fold(self.constant.into(), |sum: Self, &(quantity, factor)| {
            sum.plus_times(
                factor,
                &if let Quantity::Now(index) = quantity { value(index) } else { quantity.into() },
            )
        })
    }

    /// In 64 bits.
    pub(crate) fn evaluate(&self, values: &Values, now: &[Number]) -> Word {
        let part = |&(quantity, factor): &(Quantity, i64)| {
            let number = quantity.number(values, now);
            (values.mul(number.wide(values), Word::size(factor.unsigned_abs())), factor < 0)
        };
        let sum = self.terms.iter().map(part).fold(Word::size(0), |sum, (part, is_negative)| {
            if is_negative { values.sub(sum, part) } else { values.add(sum, part) }
        });
        values.add(sum, Word::size(self.constant as u64))
    }

    fn side(&self, sign: i64) -> Self {
        let terms =
            self.terms.iter().filter(|it| it.1.signum() == sign).map(|&(it, factor)| (it, factor * sign));
        Self { terms: terms.collect(), constant: 0 }
    }
}

impl Quantity {
    fn number(self, values: &Values, now: &[Number]) -> Number {
        match self {
            Self::Now(index) => now[index],
            Self::Fixed(term, is_signed) | Self::Other(term, is_signed) => {
                Number::set(Word::of(&values.terms(), term), is_signed)
            }
        }
    }
}

impl Claim {
    /// The common factor is divided out, so that equal claims look alike.
    pub(crate) fn new(relation: Relation, mut form: Linear) -> Self {
        let divisor =
            form.terms.iter().fold(0, |all, it| greatest_common_divisor(all, it.1.unsigned_abs())) as i64;
        let is_exact = divisor > 1 && form.constant % divisor == 0;
        if divisor > 1
            && (relation == Relation::AtMostZero
                || (is_exact && matches!(relation, Relation::Zero | Relation::NonZero)))
        {
            form.terms.iter_mut().for_each(|it| it.1 /= divisor);
            form.constant = form.constant.wrapping_neg().div_euclid(divisor).wrapping_neg();
        }
        let is_reversed = relation != Relation::AtMostZero && form.terms.first().is_some_and(|it| it.1 < 0);
        Self { relation, form: if is_reversed { form.times(-1) } else { form } }
    }

    /// `left <= right`
    pub(crate) fn at_most(left: &Linear, right: &Linear) -> Self {
        Self::new(Relation::AtMostZero, left.minus(right))
    }

    pub(crate) fn negated(&self) -> Option<Self> {
        Some(match self.relation {
            Relation::Zero => Self { relation: Relation::NonZero, ..self.clone() },
            Relation::NonZero => Self { relation: Relation::Zero, ..self.clone() },
            Relation::AtMostZero => Self::at_most(&1.into(), &self.form),
            _ => return None,
        })
    }

    /// Only where the two differ in nothing but a constant.
    pub(crate) fn implies(&self, other: &Self) -> bool {
        let is_bound = self.relation == Relation::AtMostZero && other.relation == Relation::AtMostZero;
        self == other
            || (is_bound && self.form.terms == other.form.terms && self.form.constant > other.form.constant)
    }

    pub(crate) fn may_wrap(&self, values: &Values, now: &[Number]) -> bool {
        self.form.terms.iter().any(|it| it.0.number(values, now).bits.width() == 64)
    }

    /// Whether the sides are compared without a sign, as C does beside an `unsigned long`.
    pub(crate) fn is_unsigned(&self, values: &Values, now: &[Number]) -> bool {
        self.form
            .terms
            .iter()
            .map(|it| it.0.number(values, now))
            .any(|it| it.bits.width() == 64 && !it.is_signed)
    }

    /// Two sides without a minus, as a person would write them, and whether the left is strictly less.
    pub(crate) fn sides(&self, is_unsigned: bool) -> (Linear, Linear, bool) {
        let (left, right, constant) = (self.form.side(1), self.form.side(-1), self.form.constant);
        let is_strict = self.relation == Relation::AtMostZero
            && constant > 0
            && !left.terms.is_empty()
            && !right.terms.is_empty();
        let goes_left = match () {
            _ if !is_unsigned && (left.terms.is_empty() || right.terms.is_empty()) => left.terms.is_empty(),
            _ => constant > 0,
        };
        match goes_left {
            true => (left.plus(constant - i64::from(is_strict)), right, is_strict),
            false => (left, right.plus(constant.wrapping_neg()), false),
        }
    }

    pub(crate) fn evaluate(&self, values: &Values, now: &[Number]) -> Word {
        let is_unsigned = self.is_unsigned(values, now);
        let (left, right, is_strict) = self.sides(is_unsigned);
        let (left, right) = (left.evaluate(values, now), right.evaluate(values, now));
        match self.relation {
            Relation::Zero => values.eq(left, right),
            Relation::NonZero => values.not(values.eq(left, right)),
            Relation::WrapsToZero(bits) => {
                values.eq(values.resize(left, bits, false), values.resize(right, bits, false))
            }
            Relation::Multiple(of) if of.is_power_of_two() => {
                values.is(values.and(values.sub(left, right), Word::size(of - 1)), 0)
            }
            Relation::Multiple(of) => {
                let remainder = if is_unsigned { BinaryOp::URem } else { BinaryOp::SRem };
                values.is(values.binary(remainder, values.sub(left, right), Word::size(of)), 0)
            }
            Relation::AtMostZero => {
                let orders =
                    if is_unsigned { [BinaryOp::Ule, BinaryOp::Ult] } else { [BinaryOp::Sle, BinaryOp::Slt] };
                values.binary(orders[usize::from(is_strict)], left, right)
            }
        }
    }
}

pub(crate) fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
