//! Bounds on unknowns that are tied by linear equations, solved over the rationals by the simplex method.
//!
//! Each row gives one *basic* unknown in terms of others, which always have whole values within their bounds.
//! A bound can be taken back without touching the rows.

use super::form::{GREATEST_VALUE, Multiples, Unknown, combined, gcd, position};
use crate::facts::Interval;
use crate::sat::{Check, Literal};

const GREATEST_COEFFICIENT: i128 = 1 << 61;
/// Stands for no bound. A check that gets this far gives up, so no conflict rests on it.
const FAR: i128 = GREATEST_VALUE << 4;
/// After so many pivots in one check, Bland's rule takes over, which can't go round in circles.
const FREE_PIVOTS: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub at: i128,
    pub reason: Literal,
}

pub(super) struct Column {
    /// The lower and the upper.
    pub bounds: [Bound; 2],
    /// Its values are the multiples of this.
    pub step: i128,
    /// While it is not basic.
    value: i128,
    row: Option<usize>,
    /// Whether it stands for a form, and is therefore whole if the others are.
    is_derived: bool,
}

/// `scale * basic = terms`, which come to `sum`. The scale is positive.
struct Row {
    basic: Unknown,
    scale: i64,
    terms: Multiples,
    sum: i128,
}

#[derive(Default)]
pub(super) struct Simplex {
    pub columns: Vec<Column>,
    rows: Vec<Row>,
    /// Effort, in units of about 6 ns.
    pub ticks: u64,
    /// The numbers have grown too large, and the rows mean nothing any more.
    pub is_broken: bool,
}

impl Simplex {
    /// `start` and the bounds are multiples of `step`.
    pub(super) fn add_unknown(&mut self, (low, high): Interval, step: i128, start: i128) -> Unknown {
        let bounds = [low, high].map(|at| Bound { at, reason: Literal::TRUE });
        self.columns.push(Column {
            bounds,
            step,
            value: start.max(low).min(high),
            row: None,
            is_derived: false,
        });
        self.columns.len() - 1
    }

    /// An unknown that is `terms / scale`, none of which is basic.
    pub(super) fn add_row(&mut self, scale: i64, terms: Multiples) -> Unknown {
        let basic = self.add_unknown((-FAR, FAR), 1, 0);
        (self.columns[basic].row, self.columns[basic].is_derived) = (Some(self.rows.len()), true);
        let sum = self.sum(&terms);
        self.is_broken |= sum.is_none();
        self.rows.push(Row { basic, scale, sum: sum.unwrap_or(0), terms });
        basic
    }

    /// Of unknowns that are not basic, unless it is too large.
    pub(super) fn sum(&self, terms: &[(Unknown, i64)]) -> Option<i128> {
        let mut sum = 0;
        for &(unknown, coefficient) in terms {
            sum = plus_times(sum, self.columns[unknown].value, coefficient)?;
        }
        Some(sum)
    }

    /// Rounded down.
    pub(super) fn value(&self, unknown: Unknown) -> i128 {
        match self.columns[unknown].row.map(|row| &self.rows[row]) {
            Some(Row { scale: 1, sum, .. }) => *sum,
            Some(row) => row.sum.div_euclid(row.scale.into()),
            None => self.columns[unknown].value,
        }
    }

    /// Sets a bound that does not cross the other.
    pub(super) fn set_bound(&mut self, unknown: Unknown, is_upper: bool, bound: Bound) {
        let column = &mut self.columns[unknown];
        column.bounds[usize::from(is_upper)] = bound;
        if column.row.is_none() && column.value != bound.at && (column.value > bound.at) == is_upper {
            let change = bound.at - std::mem::replace(&mut column.value, bound.at);
            for row in &mut self.rows {
                if let Some(at) = position(&row.terms, unknown) {
                    let sum = plus_times(row.sum, change, row.terms[at].1);
                    (row.sum, self.is_broken) = (sum.unwrap_or(0), self.is_broken || sum.is_none());
                }
            }
            self.ticks += self.rows.len() as u64;
        }
    }

    /// Pivots until every unknown is within its bounds, or a row shows why none can be.
    pub(super) fn check(&mut self, tick_limit: u64) -> Check {
        let mut pivots = 0;
        while let Some((index, is_above)) = self.first_violation() {
            let row = &self.rows[index];
            let violated = self.columns[row.basic].bounds[usize::from(is_above)];
            if self.is_broken || violated.at.abs() >= FAR {
                self.is_broken = true;
                return Check::TooHard;
            }
            // The bound that an unknown meets on moving the way that would help.
            let stop = |&(unknown, coefficient): &(Unknown, i64)| {
                self.columns[unknown].bounds[usize::from((coefficient > 0) != is_above)]
            };
            let movable = row.terms.iter().filter(|term| stop(term).at != self.columns[term.0].value);
            let entering =
                movable.min_by_key(|&&term| if pivots < FREE_PIVOTS { self.awkwardness(term) } else { 0 });
            let Some(&(entering, _)) = entering else {
                return Check::Conflict(
                    row.terms.iter().map(stop).chain([violated]).map(|it| !it.reason).collect(),
                );
            };
            self.is_broken = self.pivot(index, entering, violated.at).is_none();
            if self.is_broken || self.ticks > tick_limit {
                return Check::TooHard;
            }
            pivots += 1;
        }
        if self.is_broken { Check::TooHard } else { Check::Consistent }
    }

    /// An unknown whose value is not one that it can have, and the next one below that is.
    pub(super) fn fraction(&mut self) -> Option<(Unknown, i128)> {
        self.first_fraction()?;
        // An equation shows in the other rows only once its unknown is not basic.
        for index in 0..self.rows.len() {
            let is_fixed =
                |unknown: Unknown| self.columns[unknown].bounds[0].at == self.columns[unknown].bounds[1].at;
            let Row { basic, ref terms, .. } = self.rows[index];
            let open = terms.iter().filter(|term| is_fixed(basic) && !is_fixed(term.0));
            if let Some(&(entering, _)) = open.min_by_key(|&&term| self.awkwardness(term)) {
                self.is_broken = self.pivot(index, entering, self.columns[basic].bounds[0].at).is_none();
                if self.is_broken {
                    return None;
                }
            }
        }
        let mut unknown = self.first_fraction()?;
        let Column { step, row, .. } = self.columns[unknown];
        // A step of Euclid's algorithm. Without its whole multiples, `3q = 3p + r` leaves `q - p`, which two cases
        // settle however large `q` is; and `2q = 13p` leaves the half of `p`, which will then take its place.
        if let Some(&Row { scale, ref terms, .. }) = row.map(|row| &self.rows[row]).filter(|_| step == 1) {
            let rest = |&(unknown, coefficient): &(Unknown, i64)| {
                (unknown, (coefficient + scale / 2).rem_euclid(scale) - scale / 2)
            };
            unknown = self.add_row(scale, terms.iter().map(rest).filter(|term| term.1 != 0).collect());
        }
        let below = self.value(unknown).div_euclid(step) * step;
        self.is_broken |= below.abs() >= FAR;
        Some((unknown, below))
    }

    /// Those with steps come first, since they have few values.
    fn first_fraction(&self) -> Option<Unknown> {
        let is_fraction = |row: &&Row| {
            let Column { step, is_derived, .. } = self.columns[row.basic];
            !is_derived && (step > 1 || row.scale > 1) && row.sum % (i128::from(row.scale) * step) != 0
        };
        self.rows
            .iter()
            .filter(is_fraction)
            .map(|row| row.basic)
            .min_by_key(|&it| (self.columns[it].step == 1, it))
    }

    /// How likely a pivot on a term is to make fractions.
    fn awkwardness(&self, (unknown, coefficient): (Unknown, i64)) -> i64 {
        if self.columns[unknown].step > 1 { i64::MAX } else { coefficient.abs() }
    }

    /// The row of the first unknown that is out of bounds, and whether it is above them.
    fn first_violation(&mut self) -> Option<(usize, bool)> {
        self.ticks += self.rows.len() as u64;
        let mut first: Option<(usize, bool)> = None;
        for (index, row) in self.rows.iter().enumerate() {
            let ([low, high], scale) = (&self.columns[row.basic].bounds, i128::from(row.scale));
            let scaled = |at: i128| if scale == 1 { at } else { at.saturating_mul(scale) };
            let is_above = row.sum > scaled(high.at);
            if (is_above || row.sum < scaled(low.at))
                && first.is_none_or(|(it, _)| self.rows[it].basic > row.basic)
            {
                first = Some((index, is_above));
            }
        }
        first
    }

    /// Makes `entering` the basic unknown of a row, and gives the one that was a value.
    fn pivot(&mut self, index: usize, entering: Unknown, value: i128) -> Option<()> {
        let Row { basic: leaving, scale, .. } = self.rows[index];
        let mut old = std::mem::take(&mut self.rows[index].terms);
        let (_, coefficient) = old.remove(position(&old, entering)?);
        let sign = coefficient.signum();
        let (terms, scale) =
            (combined(-sign, &old, sign, &[(leaving, scale)], GREATEST_COEFFICIENT)?, coefficient.abs());
        (self.columns[leaving].row, self.columns[leaving].value) = (None, value);
        self.columns[entering].row = Some(index);
        for other in 0..self.rows.len() {
            let row = &mut self.rows[other];
            let Some(at) = position(&row.terms, entering) else { continue };
            let (_, factor) = row.terms.remove(at);
            let shared = gcd(scale, factor);
            row.terms = combined(scale / shared, &row.terms, factor / shared, &terms, i64::MAX.into())?;
            row.scale = row.scale.checked_mul(scale / shared)?;
            row.reduce()?;
            self.ticks += 12 + 3 * row.terms.len() as u64;
            self.rows[other].sum = self.sum(&self.rows[other].terms)?;
        }
        self.ticks += 16 + self.rows.len() as u64;
        self.rows[index] = Row { basic: entering, scale, sum: self.sum(&terms)?, terms };
        Some(())
    }
}

impl Row {
    /// Divides by what all coefficients share. `None` if they are still too large.
    fn reduce(&mut self) -> Option<()> {
        let shared = self.terms.iter().fold(self.scale, |shared, term| gcd(shared, term.1));
        if shared > 1 {
            self.scale /= shared;
            self.terms.iter_mut().for_each(|term| term.1 /= shared);
        }
        let greatest = self.terms.iter().fold(self.scale, |greatest, term| greatest.max(term.1.abs()));
        (i128::from(greatest) <= GREATEST_COEFFICIENT).then_some(())
    }
}

#[inline]
fn plus_times(sum: i128, value: i128, coefficient: i64) -> Option<i128> {
    // A product of two words needs no check, which is slow.
    let product = match i64::try_from(value) {
        Ok(value) => i128::from(value) * i128::from(coefficient),
        Err(_) => value.checked_mul(coefficient.into())?,
    };
    sum.checked_add(product)
}
