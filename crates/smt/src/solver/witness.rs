//! Models of the whole path, for showing to people.

use rustc_hash::FxHashMap;

use super::{NotReady, Solver, Verdict};
use crate::model::Model;
use crate::reason::Wish;
use crate::term::{Symbol, Term, Terms};

/// The work that making one model readable may take, about 20 ms.
const TIDYING_WORK: u64 = 400_000;

impl Solver {
    /// Values that satisfy the path and `extra`; `None` if there are none, or none could be found.
    pub fn model(&mut self, terms: &mut Terms, extra: Term) -> Result<Option<Model>, NotReady> {
        self.refunding(|solver| solver.find_model(terms, extra))
    }

    /// Like [`Solver::model`], granting as many wishes as is cheap.
    pub fn small_model(
        &mut self,
        terms: &mut Terms,
        extra: Term,
        wishes: &[(Symbol, Wish)],
    ) -> Result<Option<Model>, NotReady> {
        let Some(mut model) = self.model(terms, extra)? else { return Ok(None) };
        let mut ungranted: FxHashMap<_, _> = wishes.iter().copied().collect();
        let work_limit = self.reasoner.work + TIDYING_WORK;
        // With `extra` on the path, each slice can be tidied apart from the others.
        let depth = self.depth();
        self.path.push(terms, extra);
        for &(symbol, wish) in wishes {
            if !ungranted.contains_key(&symbol) {
                continue;
            }
            let seed = terms.symbol(symbol);
            if self.arcs.fixes(seed) {
                continue;
            }
            self.path.slice(terms, seed, &mut self.slice);
            match &self.slice.assertions[..self.slice.positions.len()] {
                [] => model.set(symbol, wish.favourite()),
                constraints => {
                    let wish_for = |symbol| ungranted.get(&symbol).copied();
                    self.reasoner.tidy(terms, constraints, wish_for, &mut model, work_limit);
                }
            }
            for symbol in self.slice.symbols.iter().filter_map(|&symbol| terms.as_symbol(symbol)) {
                ungranted.remove(&symbol);
            }
        }
        self.path.truncate(depth);
        Ok(Some(model))
    }

    fn find_model(&mut self, terms: &Terms, extra: Term) -> Result<Option<Model>, NotReady> {
        if extra == Term::FALSE {
            return Ok(None);
        }
        let mut model = Model::default();
        let on_path = self.path.symbols().iter().filter_map(|&symbol| terms.as_symbol(symbol));
        for symbol in on_path.chain(terms.symbols(extra)) {
            model.set(symbol, self.current.model().get(symbol));
        }
        let mut is_solved = vec![false; self.depth()];
        let mut goals = vec![(None, extra)];
        let broken = (0..self.depth()).filter(|&position| self.current.is_broken(position));
        goals.extend(broken.map(|position| (Some(position), self.constraints()[position])));
        for (position, goal) in goals {
            if position.is_some_and(|position| is_solved[position]) {
                continue;
            }
            self.path.slice(terms, goal, &mut self.slice);
            let needs_mending = self.slice.positions.iter().any(|&position| self.current.is_broken(position));
            if needs_mending || !self.current.satisfies(terms, goal) {
                let (Verdict::Sat(values), _) = self.solve_slice(terms)? else { return Ok(None) };
                values.iter().for_each(|&(symbol, value)| model.set(symbol, value));
            }
            self.slice.positions.iter().for_each(|&position| is_solved[position] = true);
        }
        Ok(Some(model))
    }
}
