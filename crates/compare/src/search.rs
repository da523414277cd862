//! Looking for a difference at the end of each path, and at each fault of the submission.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pathfold_exec::{Fault, Halt, Machine, Path, Step};
use pathfold_explore::{Explorer, Strategy};
use pathfold_libc::paired::{History, Transcript};
use pathfold_state::Word;
use pathfold_wire::{Cut, CutReason, Leaf};

use crate::dice::{self, Dive};
use crate::output::Reading;
use crate::pair::Pair;
use crate::policy::{IMPROVING_WORK, OTHER_FLOATS, TRIAL_STEPS};
use crate::rules::{Course, Judge, Ruling};
use crate::sample::{Atom, Cost, Sample, tiers};
use crate::shrink::shrink;
use crate::{doubts, results, trial};

/// What all walks of a search have found.
#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) best: RefCell<Option<(Cost, Leaf)>>,
    /// The paths on which the two agree, and those on which they do not.
    pub(crate) agreed: Cell<u64>,
    pub(crate) differed: Cell<u64>,
    /// The work since the first difference.
    improving: Cell<u64>,
}

impl Evidence {
    pub(crate) fn cost(&self) -> Option<Cost> {
        self.best.borrow().as_ref().map(|it| it.0)
    }

    /// Whether a difference is all that the search will get.
    pub(crate) fn is_final(&self) -> bool {
        self.improving.get() > IMPROVING_WORK
    }
}

pub(crate) struct Searcher {
    pub(crate) pair: Rc<Pair>,
    pub(crate) evidence: Rc<Evidence>,
    /// Whether each leaf gets an example, and no best one is kept.
    pub(crate) draws: bool,
    /// The seed, if it takes one path at random.
    pub(crate) dive: Option<u64>,
    /// Of a trial.
    most_steps: u64,
    /// The path's work at the latest step.
    work: Cell<u64>,
    /// That of the latest trial which had one, since the latest ruling.
    doubt: Cell<Option<&'static str>>,
}

impl Searcher {
    pub(crate) fn new(pair: &Rc<Pair>, evidence: &Rc<Evidence>, path_steps: u64) -> Self {
        let (pair, evidence, most_steps) = (pair.clone(), evidence.clone(), path_steps.max(TRIAL_STEPS));
        Self {
            pair,
            evidence,
            draws: false,
            dive: None,
            most_steps,
            work: Cell::new(0),
            doubt: Cell::new(None),
        }
    }

    /// Tries inputs of the path that meet a condition. Gives a ruling if one shows a difference, or if none could be
    /// better than the one that is known.
    fn suspect(&self, path: &mut Path, condition: Word) -> Step<Option<Ruling>> {
        let mut tried: Vec<Sample> = Vec::new();
        self.doubt.set(None);
        for tier in tiers(path) {
            let Some(sample) = sample(path, path.and(condition, tier))? else { continue };
            if self.evidence.cost().is_some_and(|best| best <= sample.cost()) {
                return Ok(Some(Ruling::Settled(None)));
            } else if !tried.contains(&sample) {
                if let Some(ruling) = self.try_sample(path, &sample) {
                    return Ok(Some(ruling));
                }
                tried.push(sample);
            }
        }
        // The solver knows that two floats differ, but not whether that shows in print.
        let has_floats =
            |it: &&Sample| self.dive.is_none() && it.atoms().any(|it| matches!(it, Atom::Real(..)));
        let Some(sample) = tried.first().filter(has_floats) else { return Ok(None) };
        let mut random = fastrand::Rng::with_seed(sample.stdin.len() as u64);
        Ok((0..OTHER_FLOATS).find_map(|_| {
            let mut sample = sample.clone();
            for atom in sample.atoms_mut() {
                if let Atom::Real(value, _) = atom {
                    *value = dice::real(&mut random);
                }
            }
            self.try_sample(path, &sample)
        }))
    }

    fn try_sample(&self, path: &mut Path, sample: &Sample) -> Option<Ruling> {
        let (code, pair) = (path.code, &self.pair);
        let first = trial::run(code, pair, &sample.witness(), self.most_steps, false);
        path.ledger.extra_work += first.work;
        self.doubt.set(first.doubt.or(self.doubt.get()));
        if !first.is_wrong() {
            return None;
        }
        self.evidence.differed.update(|count| count + 1);
        let explained = |sample: &Sample| {
            trial::run(code, pair, &sample.witness(), self.most_steps, true).into_leaf(pair)
        };
        if self.draws {
            return Some(Ruling::Settled(Some(Box::new(explained(sample)))));
        }
        let (sample, work) = shrink(code, pair, sample.clone(), &first, self.most_steps);
        path.ledger.extra_work += work;
        if self.evidence.cost().is_none() {
            self.work.set(path.work());
        }
        if self.evidence.cost().is_none_or(|best| sample.cost() < best) {
            *self.evidence.best.borrow_mut() = Some((sample.cost(), explained(&sample)));
        }
        Some(Ruling::Settled(None))
    }

    /// The same in an instruction that may be run again.
    fn suspect_once(&self, machine: &mut Machine, condition: Word) -> Step<Option<Ruling>> {
        let mut ruling = None;
        machine.once(|path| self.suspect(path, condition).map(|found| ruling = found).and(Ok(0)))?;
        Ok(ruling)
    }

    /// Why no trial has confirmed what the solver has found, if that is known.
    fn doubted(&self, path: &Path) -> Option<Cut> {
        let has_order = path.inputs().any(|it| it.source == "the compiler");
        let doubt = self.doubt.get().or(has_order.then_some(doubts::ORDER))?;
        Some(path.cut_here(CutReason::Unsupported, doubt.to_owned()))
    }

    fn agreement(&self, path: &mut Path) -> Step<Ruling> {
        let sample = if self.draws { ordinary_sample(path)? } else { None };
        let leaf = sample.map(|it| {
            trial::run(path.code, &self.pair, &it.witness(), self.most_steps, true).into_leaf(&self.pair)
        });
        self.evidence.agreed.update(|count| count + 1);
        Ok(Ruling::Settled(leaf.map(Box::new)))
    }
}

impl Judge for Searcher {
    fn before_step(&self, explorer: &mut Explorer, _: &History<Course>) -> Step<bool> {
        let spent = explorer.path.work().saturating_sub(self.work.replace(explorer.path.work()));
        if self.evidence.best.borrow().is_some() {
            self.evidence.improving.update(|work| work + spent);
        }
        if self.evidence.is_final() {
            explorer.give_up();
            return Err(Halt::PathEnded);
        }
        Ok(false)
    }

    fn fault<'p>(&self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Ruling> {
        let open = |path: &Path| match fault.is_possible {
            true => {
                let message = format!(
                    "a fault of the kind {} seemed possible, but no input was found that shows it",
                    fault.kind
                );
                path.cut_here(CutReason::Solver, message)
            }
            false => {
                path.cut_here(CutReason::Solver, path.undecided(&format!("the check for {}", fault.kind)))
            }
        };
        Ok(self
            .suspect(path, fault.condition)?
            .unwrap_or_else(|| Ruling::Open(self.doubted(path).unwrap_or_else(|| open(path)))))
    }

    fn verdict(&self, machine: &mut Machine, course: &Course) -> Step<Ruling> {
        let [expected, got] = Transcript::of(machine).outputs(machine);
        let returned = match course.ends {
            [Some(a), Some(b)] if !self.pair.are_programs => {
                results::compare(machine, self.pair.entries, course, [a, b])?.mismatch
            }
            _ => Word::FALSE,
        };
        // Most paths are settled by the values that are printed, without their digits.
        for spells in [false, true] {
            let printed = Reading { ignore: &self.pair.ignore, spells, part: None }
                .mismatch(machine, [&expected, &got])?;
            let mismatch = machine.or(printed, returned);
            if !machine.may(mismatch)? {
                if self.pair.may_have_other_nans
                    && machine.may(doubts::prints_nan(machine, [&expected, &got]))?
                {
                    machine.note_cut(CutReason::Unsupported, doubts::NAN)?;
                }
                return self.agreement(machine);
            } else if let Some(ruling) = self.suspect_once(machine, mismatch)? {
                return Ok(ruling);
            }
        }
        let message = machine
            .undecided("whether the two give the same here, and no input was found on which they do not");
        Ok(Ruling::Open(
            self.doubted(machine).unwrap_or_else(|| machine.cut_here(CutReason::Solver, message)),
        ))
    }

    /// What is printed so far may differ already, and a run needs no bound.
    fn cut_short(&self, path: &mut Path) {
        if !self.draws
            && let Ok(Some(sample)) = ordinary_sample(path)
            && self.evidence.cost().is_none_or(|best| sample.cost() < best)
        {
            self.try_sample(path, &sample);
        }
    }

    fn strategy(&self) -> Option<Box<dyn Strategy>> {
        self.dive.map(|seed| Box::new(Dive::new(seed)) as _)
    }
}

fn sample(path: &mut Path, condition: Word) -> Step<Option<Sample>> {
    let example = if condition == Word::FALSE { None } else { path.example(condition)? };
    Ok(example.map(|example| Sample::of(path, &example)))
}

fn ordinary_sample(path: &mut Path) -> Step<Option<Sample>> {
    tiers(path).into_iter().find_map(|tier| sample(path, tier).transpose()).transpose()
}
