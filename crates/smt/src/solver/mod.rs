//! The path condition and the chain of layers that answers queries about it.

mod arcs;
mod cache;
mod current;
mod explain;
mod outcome;
mod path;
mod ranges;
#[cfg(all(debug_assertions, not(target_family = "wasm")))]
mod referee;
mod witness;

pub use outcome::{Answer, Layer, NotReady, Outcome, Patience, Stats};
pub(crate) use outcome::{Effort, Verdict};

use rustc_hash::FxHashSet;

use crate::reason::Reasoner;
use crate::smtlib;
use crate::term::{Node, Symbol, Term, Terms};
use crate::z3::{Session, SharedZ3, Z3Error};
use arcs::Arcs;
use cache::Cache;
use current::CurrentModel;
use path::{Path, Slice};
use ranges::Ranges;

/// A stack of constraints, which the caller keeps satisfiable. Use it with one [`Terms`] throughout.
pub struct Solver {
    path: Path,
    current: CurrentModel,
    ranges: Ranges,
    arcs: Arcs,
    cache: Cache,
    reasoner: Reasoner,
    session: Session,
    /// The slice for the query in hand.
    slice: Slice,
    patience: Patience,
    stats: Stats,
    failure: Option<String>,
    /// Effort that is counted nowhere else, and effort that is counted but came to nothing.
    work: u64,
    refunded_work: u64,
}

impl Solver {
    pub fn new(z3: SharedZ3) -> Self {
        Self {
            path: Path::default(),
            current: CurrentModel::default(),
            ranges: Ranges::default(),
            arcs: Arcs::default(),
            cache: Cache::default(),
            reasoner: Reasoner::default(),
            session: Session::new(z3),
            slice: Slice::default(),
            patience: Patience::Full,
            stats: Stats::default(),
            failure: None,
            work: 0,
            refunded_work: 0,
        }
    }

    /// Holds for later queries, and is [`Patience::Full`] at first. With more of it, what was left undecided is
    /// tried again.
    pub fn set_patience(&mut self, patience: Patience) {
        if patience > std::mem::replace(&mut self.patience, patience) {
            self.cache.forget_unknown();
        }
    }

    /// Whether `query` can be true on the path.
    pub fn check(&mut self, terms: &mut Terms, query: Term) -> Result<Outcome, NotReady> {
        let outcome = self.refunding(|solver| solver.ask_each_layer(terms, query))?;
        #[cfg(all(debug_assertions, not(target_family = "wasm")))]
        if outcome.answer == Answer::Unsat && query != Term::FALSE {
            referee::check_refutation(terms, outcome.layer, || {
                self.path.slice_aside(terms, query).assertions
            });
        }
        self.work += 2;
        self.stats.queries += 1;
        self.stats.by_layer[outcome.layer as usize] += 1;
        self.stats.unknown += u64::from(outcome.answer == Answer::Unknown);
        Ok(outcome)
    }

    /// Pushes one constraint, which must be satisfiable on the path. This never solves anything.
    pub fn assume(&mut self, terms: &mut Terms, constraint: Term) {
        let is_broken = !self.current.satisfies(terms, constraint);
        self.current.push(is_broken);
        if is_broken && let Some(Some(value)) = self.arcs.solve(terms, &self.path, constraint) {
            self.current.adopt(&[value], &[self.depth()]);
        } else if is_broken {
            // If it was checked, the cache has its model. If not, a later query will find one.
            self.path.slice(terms, constraint, &mut self.slice);
            if let Some(Verdict::Sat(values)) = self.cache.get(&self.slice.assertions) {
                self.slice.positions.push(self.depth());
                self.current.adopt(&values, &self.slice.positions);
            }
        }
        self.arcs.push(terms, constraint, self.depth());
        self.path.push(terms, constraint);
        self.work += 2;
    }

    pub fn constraints(&self) -> &[Term] {
        self.path.constraints()
    }

    pub fn depth(&self) -> usize {
        self.constraints().len()
    }

    /// Keeps the first `depth` constraints.
    pub fn truncate(&mut self, depth: usize) {
        self.path.truncate(depth);
        self.current.truncate(depth);
        self.ranges.truncate(depth);
        self.arcs.truncate(depth);
        self.reasoner.lemmas.truncate(depth);
    }

    /// Unsigned bounds that hold on the path. They are cheap, not tight.
    pub fn range(&mut self, terms: &Terms, term: Term) -> (u64, u64) {
        self.ranges.facts(terms, self.path.constraints(), term).unsigned()
    }

    pub fn signed_range(&mut self, terms: &Terms, term: Term) -> (i64, i64) {
        self.ranges.facts(terms, self.path.constraints(), term).signed()
    }

    /// The symbols that the constraints mention, in the order in which they first do.
    pub fn inputs(&self) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        self.path.symbols().iter().copied().filter(|&symbol| seen.insert(symbol)).collect()
    }

    /// Whether the constraints mention some symbols, and their ranges leave at most so many combinations of them.
    pub fn has_few_inputs(&mut self, terms: &Terms, most: u64) -> bool {
        let (inputs, mut combinations) = (self.inputs(), 1u64);
        self.work += self.path.symbols().len() as u64 / 4;
        let are_few_with = |&input: &Term| {
            let values = self.ranges.facts(terms, self.path.constraints(), input).size();
            combinations = combinations.saturating_mul(values);
            combinations <= most
        };
        !inputs.is_empty() && inputs.iter().all(are_few_with)
    }

    /// The ascending positions of the constraints that share symbols with `seeds`, directly or not.
    pub fn connected(&mut self, terms: &Terms, seeds: &[Symbol]) -> Vec<usize> {
        self.path.connected(seeds.iter().filter_map(|&seed| terms.find(Node::Symbol(seed), seed.width)))
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The effort so far, Z3's included, in units of about 50 ns. Equal runs give equal numbers.
    pub fn work(&self) -> u64 {
        let layers = self.current.work() + self.ranges.work + self.reasoner.work + self.session.work;
        self.work + self.path.work + layers - self.refunded_work
    }

    /// Why Z3 first failed to answer, if it has.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    fn ask_each_layer(&mut self, terms: &Terms, query: Term) -> Result<Outcome, NotReady> {
        let decided =
            |holds, layer| Outcome { answer: if holds { Answer::Sat } else { Answer::Unsat }, layer };
        if let Some(value) = terms.as_constant(query) {
            return Ok(decided(value == 1, Layer::Simplifier));
        }
        let is_satisfied = self.current.satisfies(terms, query);
        if is_satisfied && self.current.is_whole() {
            return Ok(decided(true, Layer::Model));
        }
        if let Some(value) = self.ranges.facts(terms, self.path.constraints(), query).as_constant() {
            return Ok(decided(value == 1, Layer::Ranges));
        }
        if let Some(value) = self.arcs.solve(terms, &self.path, query) {
            return Ok(decided(value.is_some(), Layer::Ranges));
        }
        self.path.slice(terms, query, &mut self.slice);
        let needs_mending = self.slice.positions.iter().any(|&position| self.current.is_broken(position));
        if is_satisfied && !needs_mending {
            return Ok(decided(true, Layer::Model));
        }
        Ok(match self.solve_slice(terms)? {
            (Verdict::Sat(values), layer) => {
                if needs_mending {
                    self.current.adopt(&values, &self.slice.positions);
                }
                decided(true, layer)
            }
            (Verdict::Unsat, layer) => {
                self.reasoner.lemmas.note_refuted(terms.node(query), self.depth());
                decided(false, layer)
            }
            (Verdict::Unknown, layer) => Outcome { answer: Answer::Unknown, layer },
        })
    }

    fn solve_slice(&mut self, terms: &Terms) -> Result<(Verdict, Layer), NotReady> {
        if let Some(verdict) = self.cache.get(&self.slice.assertions) {
            return Ok((verdict, Layer::Cache));
        }
        let (verdict, layer) = self.solve_anew(terms)?;
        self.cache.insert(&self.slice.assertions, &verdict);
        Ok((verdict, layer))
    }

    fn solve_anew(&mut self, terms: &Terms) -> Result<(Verdict, Layer), NotReady> {
        let assertions = &self.slice.assertions;
        let mut last = Layer::Bits;
        for &effort in self.patience.rounds() {
            if let Some(decided) = self.reasoner.solve(terms, assertions, self.current.model(), effort) {
                return Ok(decided);
            }
            if effort == Effort::Glance || !smtlib::can_express(terms, assertions) {
                continue;
            }
            last = Layer::Z3;
            let reply = self.session.solve(terms, assertions, effort);
            if effort == Effort::Quick && !matches!(reply, Err(Z3Error::NotReady)) {
                self.stats.z3_queries += 1;
                if !matches!(reply, Ok(Verdict::Unknown)) {
                    self.reasoner.note_setback();
                }
            }
            match reply {
                Ok(Verdict::Unknown) => {}
                Ok(verdict) => return Ok((verdict, Layer::Z3)),
                Err(Z3Error::NotReady) => return Err(NotReady),
                Err(Z3Error::Unavailable(reason)) => {
                    self.failure.get_or_insert(reason);
                    break;
                }
            }
        }
        Ok((Verdict::Unknown, last))
    }

    /// Runs `attempt`, and leaves no trace of it in the counts if it has to be made again.
    fn refunding<T>(
        &mut self,
        attempt: impl FnOnce(&mut Self) -> Result<T, NotReady>,
    ) -> Result<T, NotReady> {
        let (work, taken_in, setbacks) = (self.work(), self.ranges.depth(), self.reasoner.setbacks);
        attempt(self).inspect_err(|_| {
            self.refunded_work += self.work() - work;
            self.ranges.truncate(taken_in);
            self.reasoner.setbacks = setbacks;
            self.current.forget();
        })
    }
}
