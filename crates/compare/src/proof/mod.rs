//! Proving that two programs agree for any number of iterations, where their loops run in step.
//!
//! At a loop, the reference forgets all that the loop changes, and runs on from there: either out of the loop, or to
//! the end of one iteration, where it pauses. The submission follows from its start. At its loop of the same number it
//! must have read and printed as much, and forgets likewise, but for facts that relate its variables to the
//! reference's. It must then leave its loop too, or end one iteration with the facts intact. Facts that fail are
//! dropped, and all is walked again until none does. `docs/compare.md` says why that is sound.

mod anchor;
mod facts;
mod lead;
mod pass;

use std::rc::Rc;

use pathfold_exec::{Code, Settings};
use pathfold_explore::{Explorer, NoZ3, Progress};
use pathfold_smt::{Patience, SharedZ3};

use self::anchor::Anchor;
use self::pass::{Knowledge, Method, Pass};
use crate::pair::Pair;
use crate::policy::PROOF_WORK;
use crate::rules::Rules;

const USUAL: Method = Method { anchor: Anchor::LastTest, unrolls_counts: true, peels: [false; 2] };
const METHODS: [Method; 7] = [
    USUAL,
    Method { anchor: Anchor::FirstTest, ..USUAL },
    Method { anchor: Anchor::Head, ..USUAL },
    Method { peels: [true, true], ..USUAL },
    Method { peels: [true, false], ..USUAL },
    Method { peels: [false, true], ..USUAL },
    Method { anchor: Anchor::FirstTest, unrolls_counts: false, ..USUAL },
];

/// A recursion that forks is given up at this depth.
const MOST_LEVELS: u32 = 3;

pub(crate) struct Proof<'p> {
    code: &'p Code,
    pair: Rc<Pair>,
    /// An index into [`METHODS`], and the work before it was begun.
    method: usize,
    work_before: u64,
    knowledge: Rc<Knowledge>,
    walk: Explorer<'p>,
    spent: u64,
    /// What it takes for granted, once it holds.
    pub(crate) assumptions: Option<Vec<String>>,
}

impl<'p> Proof<'p> {
    pub(crate) fn new(code: &'p Code, pair: &Rc<Pair>) -> Self {
        let knowledge = Rc::default();
        let walk = walk(code, pair, METHODS[0], &knowledge);
        Self {
            code,
            pair: pair.clone(),
            method: 0,
            work_before: 0,
            knowledge,
            walk,
            spent: 0,
            assumptions: None,
        }
    }

    pub(crate) fn work(&self) -> u64 {
        self.spent + self.walk.path.work()
    }

    pub(crate) fn advance(&mut self, work: u64) -> Progress {
        let most = (self.work_before + PROOF_WORK).saturating_sub(self.spent);
        let progress = self.walk.explore(u64::MAX, self.walk.path.work().saturating_add(work).min(most));
        if progress != Progress::Done && self.walk.path.work() < most {
            return progress;
        }
        let is_settled = !self.knowledge.has_changed.take();
        if progress == Progress::Done && is_settled && self.walk.results().cuts.is_empty() {
            self.assumptions =
                Some(self.walk.path.ledger.assumptions.iter().map(ToString::to_string).collect());
            return Progress::Done;
        }
        if progress != Progress::Done || is_settled {
            (self.method, self.work_before, self.knowledge) = (self.method + 1, self.work(), Rc::default());
        }
        let Some(&method) = METHODS.get(self.method) else { return Progress::Done };
        self.spent = self.work() + 1;
        self.walk = walk(self.code, &self.pair, method, &self.knowledge);
        Progress::Running
    }
}

fn walk<'p>(code: &'p Code, pair: &Rc<Pair>, method: Method, knowledge: &Rc<Knowledge>) -> Explorer<'p> {
    let settings = Settings {
        is_proof: true,
        ..pair.settings.with(|it| (it.loop_bound, it.merge) = (MOST_LEVELS, pathfold_wire::Merge::Values))
    };
    let rules = Rules::new(pair, Rc::new(Pass::new(pair, method, knowledge)), u64::MAX, &[]);
    let mut walk = rules.walk(code, settings, SharedZ3::new(NoZ3), None);
    walk.path.solver.set_patience(Patience::Glance);
    walk
}
