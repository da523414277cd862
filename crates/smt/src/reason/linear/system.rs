//! Linear inequalities over the integers, joined by any logic: the SAT solver chooses which hold, and the
//! simplex says whether they can.

use rustc_hash::FxHashMap;

use super::form::{Form, Multiples, Unknown, gcd};
use super::simplex::{Bound, Simplex};
use crate::facts::Interval;
use crate::reason::domains::Contradiction;
use crate::reason::race::Standing;
use crate::sat::{Check, Circuit, Literal, Sat, Theory};

const TICKS_PER_WORK: u64 = 8;
/// Splitting on fractions need not end.
const MOST_SPLITS: usize = 128;

#[derive(Default)]
pub(super) struct System {
    pub circuit: Circuit,
    pub simplex: Simplex,
    /// The unknown that stands for a sum.
    sums: FxHashMap<Multiples, Unknown>,
    /// For a variable that says `unknown <= bound`, those two; and the reverse.
    meanings: Vec<Option<(Unknown, i128)>>,
    atoms: FxHashMap<(Unknown, i128), Literal>,
    /// How much of the trail has been taken in, and the bounds that each place on it has replaced.
    taken: usize,
    replaced: Vec<(usize, Unknown, bool, Bound)>,
    is_settled: bool,
    splits: usize,
    work_limit: u64,
}

impl System {
    /// A multiple of `step` within a range, which will stay near `start` if it can.
    pub(super) fn unknown(&mut self, range: Interval, step: i128, start: i128) -> Form {
        if range.0 >= range.1 {
            return Form::constant(range.0);
        }
        Form { terms: vec![(self.simplex.add_unknown(range, step, start), 1)], constant: 0, range }
    }

    /// The value that the search starts from.
    pub(super) fn start(&self, form: &Form) -> i128 {
        self.simplex.sum(&form.terms).unwrap_or(0) + form.constant
    }

    /// In the solution, rounded down.
    pub(super) fn value(&self, form: &Form) -> i128 {
        let multiples =
            form.terms.iter().map(|&(unknown, factor)| self.simplex.value(unknown) * i128::from(factor));
        multiples.sum::<i128>() + form.constant
    }

    pub(super) fn at_most(&mut self, form: &Form, limit: i128) -> Literal {
        if form.range.1 <= limit || form.range.0 > limit {
            return Literal::constant(form.range.1 <= limit);
        }
        // Over the integers, `2x <= 1` is `x <= 0`, and `-x <= 0` is `!(x <= -1)`.
        let is_negated = form.terms[0].1 < 0;
        let shared = form.terms.iter().fold(0, |shared, term| gcd(shared, term.1));
        let limit = if is_negated { form.constant - limit - 1 } else { limit - form.constant };
        let unknown = match form.terms[..] {
            [(unknown, _)] => unknown,
            _ => {
                let divisor = if is_negated { -shared } else { shared };
                let terms = form.terms.iter().map(|&(unknown, factor)| (unknown, factor / divisor)).collect();
                *self.sums.entry(terms).or_insert_with_key(|terms| self.simplex.add_row(1, terms.clone()))
            }
        };
        let step = self.simplex.columns[unknown].step;
        let limit =
            if shared == 1 && step == 1 { limit } else { limit.div_euclid(i128::from(shared) * step) * step };
        let atom = *self.atoms.entry((unknown, limit)).or_insert_with(|| self.circuit.input(false));
        self.define(atom, unknown, limit);
        atom.negated_if(is_negated)
    }

    pub(super) fn at_least(&mut self, form: &Form, limit: i128) -> Literal {
        !self.at_most(form, limit - 1)
    }

    pub(super) fn within(&mut self, form: &Form, (low, high): Interval) -> Literal {
        let (above, below) = (self.at_least(form, low), self.at_most(form, high));
        self.circuit.and(above, below)
    }

    /// Whether `a - b` is within a range. Anything, if the difference is too large to be written down.
    pub(super) fn differ_by(&mut self, a: &Form, b: &Form, range: Interval) -> Literal {
        match a.plus_times(-1, b) {
            Some(difference) => self.within(&difference, range),
            None => self.circuit.input(true),
        }
    }

    /// Requires a form to be within a range, and notes that it is.
    pub(super) fn confined(&mut self, mut form: Form, (low, high): Interval) -> Form {
        for holds in [self.at_least(&form, low), self.at_most(&form, high)] {
            self.circuit.require(&[holds]);
        }
        if form.range.0 <= high && low <= form.range.1 {
            form.range = (form.range.0.max(low), form.range.1.min(high));
        }
        form
    }

    /// Looks for a solution in integers, until the work so far passes a limit.
    pub(super) fn solve(&mut self, sat: &mut Sat, work_limit: u64) -> Result<Standing, Contradiction> {
        self.work_limit = work_limit;
        while self.splits < MOST_SPLITS {
            match sat.solve(self, work_limit) {
                Some(true) => {}
                Some(false) => return Err(Contradiction),
                None if self.simplex.is_broken => break,
                None => return Ok(Standing::Unfinished),
            }
            match self.simplex.fraction() {
                _ if self.simplex.is_broken => break,
                Some((unknown, below)) => self.define(sat.add_variable(true, true), unknown, below),
                None => return Ok(Standing::Solved),
            }
            self.splits += 1;
        }
        Ok(Standing::GivenUp)
    }

    fn define(&mut self, atom: Literal, unknown: Unknown, limit: i128) {
        if self.meanings.len() <= atom.variable() {
            self.meanings.resize(atom.variable() + 1, None);
        }
        self.meanings[atom.variable()] = Some((unknown, limit));
        self.simplex.ticks += 30;
    }
}

impl Theory for System {
    fn check(&mut self, trail: &[Literal]) -> Check {
        while let Some(&reason) = trail.get(self.taken) {
            if let Some(&Some((unknown, limit))) = self.meanings.get(reason.variable()) {
                let (column, is_upper) = (&self.simplex.columns[unknown], !reason.is_negative());
                let at = if is_upper { limit } else { limit + column.step };
                let [old, other] = [is_upper, !is_upper].map(|side| column.bounds[usize::from(side)]);
                let is_inside = |bound: Bound| if is_upper { at < bound.at } else { at > bound.at };
                if is_inside(other) {
                    return Check::Conflict(vec![!reason, !other.reason]);
                } else if is_inside(old) {
                    self.replaced.push((self.taken, unknown, is_upper, old));
                    self.simplex.set_bound(unknown, is_upper, Bound { at, reason });
                    self.is_settled = false;
                }
                self.simplex.ticks += 4;
            }
            self.taken += 1;
        }
        if self.is_settled {
            return Check::Consistent;
        }
        let outcome = self.simplex.check(self.work_limit * TICKS_PER_WORK);
        self.is_settled = matches!(outcome, Check::Consistent);
        outcome
    }

    fn backtrack(&mut self, length: usize) {
        while let Some((_, unknown, is_upper, old)) = self.replaced.pop_if(|entry| entry.0 >= length) {
            self.simplex.set_bound(unknown, is_upper, old);
        }
        self.taken = self.taken.min(length);
    }

    fn leaning(&self, variable: usize) -> Option<bool> {
        let (unknown, limit) = (*self.meanings.get(variable)?)?;
        Some(self.simplex.value(unknown) <= limit)
    }

    fn work(&self) -> u64 {
        self.simplex.ticks / TICKS_PER_WORK
    }
}
