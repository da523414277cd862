//! Proofs of loops for any number of iterations. Internal to Pathfold: this API may change in any release.
//!
//! A proof is an exploration in which a loop is not unrolled. What the loop writes is made unknown (`plan`), facts
//! about that are guessed (`survey`, `guesses`), and one iteration is run from there. Guesses that it does not preserve
//! fall, and it is run again until none does (`summary`). Start reading at `walk`; `docs/proofs.md` says why it is sound.

mod conserved;
mod fact;
mod footprint;
mod guesses;
mod invariants;
mod linear;
mod names;
mod open;
mod plan;
mod progress;
mod reading;
mod spelling;
mod summary;
mod survey;
#[cfg(test)]
mod tests;
mod variable;
mod walk;
mod writes;

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Code, Fault, Path, Settings, Step};
use pathfold_explore::{Brief, Explorer, NoZ3, Progress, Proof, Prover, Semantics, Setup, Strategy};
use pathfold_ir::FunctionId;
use pathfold_smt::{Answer, Model, Patience, SharedZ3};
use pathfold_state::Word;
use pathfold_wire::{Coverage, Merge, Options};

pub use self::footprint::{Footprint, Held};
use self::walk::Walk;

pub fn start<'p>(
    code: &'p Code,
    settings: Settings,
    entry: FunctionId,
    brief: Brief,
) -> Box<dyn Prover<'p> + 'p> {
    let loop_bound = Options::default().loop_bound;
    let settings = settings.with(|it| (it.coverage, it.loop_bound) = (Coverage::Paths, loop_bound));
    let rules = Rc::new(Rules(RefCell::new(Walk::new(brief)), RefCell::default()));
    let settings = Settings { is_proof: true, splits_text: false, ..settings };
    let setup = Setup { settings, merge: Merge::Values, semantics: Some(rules.clone()) };
    // A question that is hard only costs a guess, and is not worth the wait.
    let mut explorer = Explorer::new(code, setup, entry, SharedZ3::new(NoZ3));
    explorer.approximate();
    explorer.path.solver.set_patience(Patience::Glance);
    Box::new(Attempt { explorer, rules })
}

struct Attempt<'p> {
    explorer: Explorer<'p>,
    rules: Rc<Rules>,
}

impl<'p> Prover<'p> for Attempt<'p> {
    fn advance(&mut self, work: u64) -> Progress {
        let progress = self.explorer.explore(u64::MAX, self.work().saturating_add(work));
        let mut walk = self.rules.0.borrow_mut();
        // Only a watcher that stops the run makes it wait.
        walk.has_failed |= progress == Progress::NeedsZ3;
        walk.note_cuts(self.explorer.take_cuts(), false);
        if walk.has_failed { Progress::Done } else { progress }
    }

    fn explorer(&mut self) -> &mut Explorer<'p> {
        &mut self.explorer
    }

    fn work(&self) -> u64 {
        self.explorer.path.work()
    }

    fn trace(&mut self, visit: Tracer) {
        self.rules.1.replace(Some(visit));
    }

    fn conclude(&mut self) -> Option<Proof> {
        self.rules.0.borrow_mut().conclude(&mut self.explorer.path)
    }
}

type Tracer = Box<dyn FnMut(&Path)>;

struct Rules(RefCell<Walk>, RefCell<Option<Tracer>>);

impl Semantics for Rules {
    fn step(&self, explorer: &mut Explorer) -> Step {
        self.0.borrow_mut().note_cuts(explorer.take_cuts(), false);
        if let Some(visit) = &mut *self.1.borrow_mut()
            && explorer.path.state.at().depth > 0
            && !self.0.borrow().is_surveying(&explorer.path)
        {
            visit(&explorer.path);
        }
        let watched = self.0.borrow_mut().watch(&mut explorer.machine());
        let step = watched.and_then(|()| explorer.step());
        let (mut walk, cuts) = (self.0.borrow_mut(), explorer.take_cuts());
        let is_imagined = !cuts.is_empty() && walk.is_surveying(&explorer.path);
        walk.note_cuts(cuts, is_imagined);
        if walk.has_failed {
            explorer.give_up();
        }
        step
    }

    fn strategy(self: Rc<Self>) -> Option<Box<dyn Strategy>> {
        Some(Box::new(Faults(self)))
    }
}

struct Faults(Rc<Rules>);

impl Strategy for Faults {
    fn insists_on_combining(&self) -> Option<bool> {
        // The walk is busy only while it forks by itself, which is never the start of a region.
        self.0.0.try_borrow().ok()?.keeps_ways_apart.then_some(false)
    }

    fn meet_fault<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        self.0.0.borrow_mut().meet_fault(path, fault);
        Ok(())
    }
}

/// False only if the condition is known never to hold on the path.
fn may(path: &mut Path, condition: Word) -> bool {
    match condition {
        Word::Known { bits, .. } => bits != 0,
        Word::Symbolic { term, .. } => {
            !matches!(path.solver.check(&mut path.values.terms_mut(), term), Ok(it) if it.answer == Answer::Unsat)
        }
    }
}

/// Values for which it holds, as small as is cheap.
fn model(path: &mut Path, condition: Word, shown: &[Word]) -> Option<Model> {
    let (condition, shown) = (path.term(condition), Vec::from_iter(shown.iter().map(|&it| path.term(it))));
    let terms = &mut *path.values.terms_mut();
    let symbols = shown.into_iter().flat_map(|it| terms.symbols(it));
    let wishes: Vec<_> = symbols.map(|it| (it, pathfold_smt::Wish::SmallSigned)).collect();
    path.solver.small_model(terms, condition, &wishes).ok()?
}
