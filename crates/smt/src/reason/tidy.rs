//! Making a solution easy to read: small numbers and printable text, where the constraints allow.

use super::Reasoner;
use super::domains::Domains;
use super::order::arrange;
use super::problem::{Decimals, Id, Problem};
use super::search::search;
use crate::facts::{Facts, Interval};
use crate::model::Model;
use crate::op::{mask, signed_limits};
use crate::term::{Symbol, Term, Terms};

const PASSES_PER_TRY: usize = 6;

/// What would make an input easy to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    SmallSigned,
    SmallUnsigned,
    Printable,
}

impl Wish {
    /// The value for an input that nothing constrains.
    pub(crate) fn favourite(self) -> u64 {
        if self == Self::Printable { b'a'.into() } else { 0 }
    }

    /// Sets of values to try for, the best first.
    fn choices(self, width: u8) -> impl Iterator<Item = Facts> {
        let ranges: &[Interval] = match self {
            Self::SmallSigned => {
                &[(0, 0), (0, 9), (-9, 9), (-128, 128), (-9_999, 9_999), (-(1 << 20), 1 << 20)]
            }
            Self::SmallUnsigned => &[(0, 0), (0, 9), (0, 255), (0, 9_999), (0, 1 << 20)],
            // Lower-case letters, digits, capitals, the rest, and a newline.
            Self::Printable => &[(97, 122), (48, 57), (65, 90), (32, 126), (10, 10)],
        };
        let least = if self == Self::SmallSigned { signed_limits(width).0.into() } else { 0 };
        let greatest = least + i128::from(mask(width));
        ranges.iter().map(move |&(low, high)| Facts::within(width, [(low.max(least), high.min(greatest))]))
    }

    /// Whether a value is as good as any other.
    fn is_granted(self, value: u64) -> bool {
        if self == Self::Printable { matches!(value, 10 | 32..=126) } else { value == 0 }
    }
}

impl Reasoner {
    /// Changes `model`, which satisfies the assertions and goes on doing so, to grant wishes. Gives up when
    /// the reasoner's work reaches `work_limit`.
    pub(crate) fn tidy(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        wish_for: impl Fn(Symbol) -> Option<Wish>,
        model: &mut Model,
        work_limit: u64,
    ) {
        let problem = Problem::new(terms, assertions, Decimals::Computed, &mut self.ids);
        let Ok(domains) = Domains::new(&problem, &problem.roots) else { return };
        let values = problem.values(|symbol| model.get(symbol));
        let work_limit = work_limit.saturating_sub(self.work);
        let mut tidier = Tidier { problem: &problem, domains, values, work_limit };
        for decimal in problem.decimals.iter().rev() {
            tidier.grant(decimal.number, Wish::SmallSigned);
        }
        let mut wishes: Vec<_> =
            problem.symbols().filter_map(|(id, s)| Some((s, id, wish_for(s)?))).collect();
        wishes.sort_unstable_by_key(|&(symbol, ..)| symbol);
        let mut wishes: Vec<_> = wishes.into_iter().map(|(_, id, wish)| (id, wish)).collect();
        wishes.retain(|&(id, wish)| wish != Wish::Printable || !tidier.keep_if_granted(id, wish));
        tidier.grant_in_bulk(&wishes);
        wishes.iter().for_each(|&(id, wish)| tidier.grant(id, wish));
        // Text that is too long for the budget still gets one try, which costs less than setting it up did.
        wishes.retain(|&(id, wish)| wish == Wish::Printable && !wish.is_granted(tidier.values[id]));
        if !wishes.is_empty() && problem.work() >= work_limit {
            tidier.grant_together(&wishes);
        }
        problem.symbols().for_each(|(id, symbol)| model.set(symbol, tidier.values[id]));
        self.work += problem.work();
    }
}

struct Tidier<'a> {
    problem: &'a Problem,
    /// Narrowed by each wish granted, so that later ones don't undo it.
    domains: Domains,
    /// Always a solution.
    values: Vec<u64>,
    work_limit: u64,
}

impl Tidier<'_> {
    /// Gives whole runs of inputs their favourite values, halving a run that fails. Most of a long line of
    /// text is settled in a few evaluations.
    fn grant_in_bulk(&mut self, wishes: &[(Id, Wish)]) {
        let mut runs = vec![wishes];
        while let Some(run) = runs.pop().filter(|_| self.problem.work() < self.work_limit) {
            if !self.grant_together(run) && run.len() > 1 {
                let (first, second) = run.split_at(run.len() / 2);
                runs.extend([second, first]);
            }
        }
    }

    fn grant_together(&mut self, wishes: &[(Id, Wish)]) -> bool {
        let mut trial = self.values.clone();
        wishes.iter().for_each(|&(id, wish)| trial[id] = self.domains[id].nearest(wish.favourite()));
        let is_solution = self.problem.evaluate(&mut trial) && self.keeps_numbers(&trial);
        if is_solution {
            self.values = trial;
        }
        is_solution
    }

    fn keeps_numbers(&self, trial: &[u64]) -> bool {
        self.problem
            .decimals
            .iter()
            .all(|decimal| self.domains[decimal.number].contains(trial[decimal.number]))
    }

    fn keep_if_granted(&mut self, id: Id, wish: Wish) -> bool {
        let (value, width) = (self.values[id], self.problem.width(id));
        wish.is_granted(value) && self.domains.narrow(id, &Facts::constant(value, width)).is_ok()
    }

    fn grant(&mut self, id: Id, wish: Wish) {
        if self.keep_if_granted(id, wish) {
            return;
        }
        for choice in wish.choices(self.problem.width(id)) {
            let is_settled = if choice.contains(self.values[id]) {
                self.domains.narrow(id, &choice).is_ok()
            } else {
                self.move_into(id, &choice)
            };
            if is_settled {
                return;
            }
        }
    }

    fn move_into(&mut self, id: Id, choice: &Facts) -> bool {
        let problem = self.problem;
        if problem.work() >= self.work_limit || self.domains[id].meet(choice).is_empty() {
            return false;
        }
        let Ok(domains) = self.domains.supposing(problem, id, choice) else { return false };
        let mut trial = self.values.clone();
        let is_moved = arrange(problem, &domains, &mut trial).is_ok()
            && search(problem, &domains, &mut trial, PASSES_PER_TRY);
        if is_moved {
            (self.domains, self.values) = (domains, trial);
        }
        is_moved
    }
}
