//! Linear inequalities over bounded integers, refuted by Fourier and Motzkin's elimination.
//!
//! Leaving an inequality out is always sound, so whatever grows too large is dropped.

use std::collections::BTreeMap;

use crate::facts::Interval;

/// With these limits no sum of products leaves an `i128`.
const GREATEST_COEFFICIENT: i128 = 1 << 40;
const GREATEST_CONSTANT: i128 = 1 << 80;
const MOST_TERMS: usize = 24;
const MOST_COMBINATIONS: usize = 600;

/// A constant plus multiples of unknowns. As an inequality it stands for `form <= 0`.
#[derive(Clone, Default)]
pub(super) struct Form {
    /// Unknowns, ascending, with coefficients other than 0.
    terms: Vec<(usize, i128)>,
    constant: i128,
}

impl Form {
    pub(super) fn constant(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub(super) fn unknown(index: usize) -> Self {
        Self { terms: vec![(index, 1)], constant: 0 }
    }

    pub(super) fn plus(&self, constant: i128) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant + constant }
    }

    /// `self + factor * other`, unless that is too large.
    pub(super) fn plus_times(&self, factor: i128, other: &Self) -> Option<Self> {
        let mut terms = self.terms.clone();
        for &(index, coefficient) in &other.terms {
            let added = coefficient.checked_mul(factor).filter(|c| c.unsigned_abs() < 1 << 100)?;
            match terms.binary_search_by_key(&index, |term| term.0) {
                Ok(at) => terms[at].1 += added,
                Err(at) => terms.insert(at, (index, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        let constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        let is_small = terms.len() <= MOST_TERMS
            && terms.iter().all(|term| term.1.abs() <= GREATEST_COEFFICIENT)
            && (-GREATEST_CONSTANT..=GREATEST_CONSTANT).contains(&constant);
        is_small.then_some(Self { terms, constant })
    }

    pub(super) fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }

    fn coefficient(&self, index: usize) -> i128 {
        self.terms.iter().find(|term| term.0 == index).map_or(0, |term| term.1)
    }

    fn range(&self, bounds: &[Interval]) -> Interval {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), &(index, coefficient)| {
            let (p, q) = (bounds[index].0 * coefficient, bounds[index].1 * coefficient);
            (low + p.min(q), high + p.max(q))
        })
    }
}

/// Whether no integers within `bounds` satisfy all the inequalities, and how many inequalities it handled.
pub(super) fn refute<'a>(bounds: &[Interval], inequalities: impl Iterator<Item = &'a Form>) -> (bool, usize) {
    let mut system = System { bounds: bounds.to_vec(), rows: BTreeMap::new(), steps: 0, is_refuted: false };
    inequalities.for_each(|row| system.add(row.clone()));
    let limit = system.steps + MOST_COMBINATIONS;
    while let Some(index) = system.cheapest_unknown().filter(|_| !system.is_refuted && system.steps < limit) {
        system.eliminate(index, limit);
    }
    (system.is_refuted, system.steps)
}

struct System {
    bounds: Vec<Interval>,
    /// For each left-hand side, the strongest constant.
    rows: BTreeMap<Vec<(usize, i128)>, i128>,
    steps: usize,
    is_refuted: bool,
}

impl System {
    fn add(&mut self, mut row: Form) {
        self.steps += 1;
        // Over the integers, 2x + 1 <= 0 is x + 1 <= 0.
        let divisor = row.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.abs())).max(1);
        if divisor > 1 {
            row.terms.iter_mut().for_each(|term| term.1 /= divisor);
            row.constant = -(-row.constant).div_euclid(divisor);
        }
        let (least, greatest) = row.range(&self.bounds);
        match row.terms[..] {
            _ if least > 0 => self.is_refuted = true,
            _ if greatest <= 0 => {}
            [(index, 1)] => self.bounds[index].1 = -row.constant,
            [(index, _)] => self.bounds[index].0 = row.constant,
            _ => {
                let strongest = self.rows.entry(row.terms).or_insert(row.constant);
                *strongest = row.constant.max(*strongest);
            }
        }
    }

    /// The unknown whose elimination makes the fewest new rows. Those with multiples come last, since
    /// eliminating `q` from `x = 7q + 2` forgets that it is whole.
    fn cheapest_unknown(&self) -> Option<usize> {
        let mut uses: BTreeMap<usize, (bool, [usize; 2])> = BTreeMap::new();
        for &(index, coefficient) in self.rows.keys().flatten() {
            let (has_multiples, signs) = uses.entry(index).or_default();
            *has_multiples |= coefficient.abs() > 1;
            signs[usize::from(coefficient > 0)] += 1;
        }
        let cheapest = uses
            .into_iter()
            .min_by_key(|&(_, (has_multiples, [below, above]))| (has_multiples, below * above));
        cheapest.map(|(index, _)| index)
    }

    /// Replaces the rows that mention an unknown by what each lower bound on it says to each upper bound.
    fn eliminate(&mut self, index: usize, limit: usize) {
        let (low, high) = self.bounds[index];
        let mut lower = vec![Form { terms: vec![(index, -1)], constant: low }];
        let mut upper = vec![Form { terms: vec![(index, 1)], constant: -high }];
        for (terms, constant) in self.rows.extract_if(.., |terms, _| terms.iter().any(|term| term.0 == index))
        {
            let row = Form { terms, constant };
            if row.coefficient(index) > 0 { upper.push(row) } else { lower.push(row) }
        }
        let pairs = lower.iter().flat_map(|below| upper.iter().map(move |above| (below, above)));
        for (below, above) in pairs.take(limit - self.steps) {
            let scaled = below.times(above.coefficient(index));
            if let Some(row) = scaled.and_then(|scaled| scaled.plus_times(-below.coefficient(index), above)) {
                self.add(row);
            }
        }
    }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
