//! Linear forms over integer unknowns.

use crate::facts::Interval;

/// With these limits, the value of a form fits in an `i128` whatever its unknowns are.
const GREATEST_COEFFICIENT: i128 = 1 << 33;
pub(super) const GREATEST_VALUE: i128 = 1 << 76;
const MOST_TERMS: usize = 160;

pub(super) type Unknown = usize;
/// Unknowns, ascending, with coefficients other than 0.
pub(super) type Multiples = Vec<(Unknown, i64)>;

/// A constant plus multiples of unknowns.
#[derive(Clone, Default)]
pub(super) struct Form {
    pub terms: Multiples,
    pub constant: i128,
    /// Bounds that follow from what has been required so far.
    pub range: Interval,
}

impl Form {
    pub(super) fn constant(constant: i128) -> Self {
        Self { terms: Vec::new(), constant, range: (constant, constant) }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn plus(mut self, constant: i128) -> Self {
        self.constant += constant;
        self.range = (self.range.0 + constant, self.range.1 + constant);
        self
    }

    /// `self + factor * other`, unless that is too large.
    pub(super) fn plus_times(&self, factor: i128, other: &Self) -> Option<Self> {
        let is_small = |value: &i128| (-GREATEST_VALUE..=GREATEST_VALUE).contains(value);
        let times = |value: i128| value.checked_mul(factor).filter(is_small);
        let (p, q) = (times(other.range.0)?, times(other.range.1)?);
        let factor = if other.terms.is_empty() { 0 } else { i64::try_from(factor).ok()? };
        let terms = combined(1, &self.terms, factor, &other.terms, GREATEST_COEFFICIENT)?;
        let constant = self.constant + times(other.constant)?;
        let range = if terms.is_empty() {
            (constant, constant)
        } else {
            (self.range.0 + p.min(q), self.range.1 + p.max(q))
        };
        let fits = terms.len() <= MOST_TERMS && [constant, range.0, range.1].iter().all(is_small);
        fits.then_some(Self { terms, constant, range })
    }

    pub(super) fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }
}

/// `p * a + q * b`, unless a coefficient is beyond `limit`.
pub(super) fn combined(
    p: i64,
    a: &[(Unknown, i64)],
    q: i64,
    b: &[(Unknown, i64)],
    limit: i128,
) -> Option<Multiples> {
    let (mut terms, mut i, mut j) = (Vec::with_capacity(a.len() + b.len()), 0, 0);
    while i < a.len() || j < b.len() {
        let (left, right) = (*a.get(i).unwrap_or(&(usize::MAX, 0)), *b.get(j).unwrap_or(&(usize::MAX, 0)));
        let (unknown, mut coefficient) = (left.0.min(right.0), 0);
        if left.0 == unknown {
            (coefficient, i) = (i128::from(p) * i128::from(left.1), i + 1);
        }
        if right.0 == unknown {
            (coefficient, j) = (coefficient + i128::from(q) * i128::from(right.1), j + 1);
        }
        if coefficient.abs() > limit {
            return None;
        } else if coefficient != 0 {
            terms.push((unknown, coefficient as i64));
        }
    }
    Some(terms)
}

pub(super) fn position(terms: &[(Unknown, i64)], unknown: Unknown) -> Option<usize> {
    terms.binary_search_by_key(&unknown, |term| term.0).ok()
}

pub(super) fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a.abs()
}
