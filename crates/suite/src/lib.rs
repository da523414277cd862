//! Small suites of tests, and their coverage. Internal to Pathfold: this API may change in any release.
//!
//! A [`Generator`] has walks of its own, so a suite is the same in every merge mode and order. Each `pass` has a `walk`
//! head for the code that no test has reached, and every input that it finds is run concretely, in a `trial`. Only
//! what a trial does counts. The `pool` keeps the inputs and chooses among them, and a `proof` rules code out.

mod aim;
mod coverage;
mod findings;
mod leftovers;
mod map;
mod pass;
mod pool;
mod possible;
mod proof;
mod subject;
mod trial;
mod walk;

use std::rc::Rc;

use pathfold_explore::Progress;
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{Coverage, Finding, OnFault, Options, Suite, Witness};

use self::findings::FindingTests;
pub use self::leftovers::{NOT_NULL, NULL, RESULT};
use self::map::Map;
use self::pass::{Agenda, Turn};
use self::pool::Pool;
use self::possible::Possible;
use self::proof::Proof;
pub use self::subject::Subject;
use self::walk::Walk;

/// What all jobs of a generator share.
struct Context<'p> {
    subject: &'p Subject,
    map: Rc<Map>,
    options: Options,
    z3: SharedZ3,
}

/// What is known of one entry function.
struct Entry {
    function: FunctionId,
    /// Whether it only calls the others, one after another.
    is_sequence: bool,
    possible: Possible,
    agenda: Agenda,
}

enum Job<'p> {
    Walk(Box<Walk<'p>>),
    Proof(Proof<'p>),
}

/// Makes a suite, a slice of work at a time. The result does not depend on how the work is sliced.
pub struct Generator<'p> {
    context: Context<'p>,
    entries: Vec<Entry>,
    /// The entries take turns, so that a suite which is stopped has tests for each.
    turn: usize,
    job: Option<Job<'p>>,
    is_done: bool,
    is_stopped: bool,
    pool: Pool,
    findings: FindingTests<'p>,
    work: u64,
}

impl<'p> Generator<'p> {
    /// `entries` must not be empty. If the program has a function for their sequences, that is one more.
    pub fn new(subject: &'p Subject, options: &Options, entries: &[FunctionId], z3: SharedZ3) -> Self {
        let sequence = subject.code.program.definition(Witness::SEQUENCE);
        let entries = &Vec::from_iter(entries.iter().copied().chain(sequence));
        let is_whole = options.entry.as_deref().is_none_or(|name| name == "main");
        let map = Rc::new(Map::new(&subject.code, entries, is_whole));
        let entry = |&function: &FunctionId| Entry {
            function,
            is_sequence: Some(function) == sequence,
            possible: Possible::new(&map, function),
            agenda: Agenda::new(entries.len()),
        };
        let (entries, pool) = (entries.iter().map(entry).collect(), Pool::new(&map));
        let findings = FindingTests::new(options);
        let mut options = options.clone();
        (options.coverage, options.on_fault) = (Coverage::Paths, OnFault::Stop);
        let (turn, job, is_done, is_stopped, work) = Default::default();
        let context = Context { subject, map, options, z3 };
        Self { context, entries, turn, job, is_done, is_stopped, pool, findings, work }
    }

    /// Goes on with the search for about this much work.
    pub fn advance(&mut self, work: u64) -> Progress {
        let until = self.work.saturating_add(work.max(1));
        while !self.is_done() && self.work < until {
            let Some(mut job) = self.job.take().or_else(|| self.next_job()) else {
                self.is_done = true;
                break;
            };
            let (entry, left) = (&mut self.entries[self.turn], until - self.work);
            let (progress, spent) = match &mut job {
                Job::Walk(walk) => walk.advance(&self.context, entry, &mut self.pool, left),
                Job::Proof(proof) => proof.advance(&self.context, entry, left),
            };
            self.work += spent;
            if progress == Progress::Done {
                self.turn = (self.turn + 1) % self.entries.len();
            } else {
                self.job = Some(job);
            }
            if progress == Progress::NeedsZ3 {
                return progress;
            }
        }
        if self.is_done() { Progress::Done } else { Progress::Running }
    }

    fn next_job(&mut self) -> Option<Job<'p>> {
        for _ in 0..self.entries.len() {
            let (earlier, rest) = self.entries.split_at_mut(self.turn);
            let entry = &mut rest[0];
            if entry.is_sequence {
                entry.possible.keep_within(earlier.iter().map(|it| &it.possible));
            }
            while let Some(turn) = entry.agenda.next(&self.context, entry.function) {
                let job = match turn {
                    Turn::Walk(plan) => Walk::new(&self.context, entry, &self.pool, plan).map(Job::Walk),
                    Turn::Proof(effort) => {
                        Proof::new(&self.context, entry, &self.pool, effort).map(Job::Proof)
                    }
                };
                if job.is_some() {
                    return job;
                }
            }
            self.turn = (self.turn + 1) % self.entries.len();
        }
        None
    }

    /// Runs the inputs of findings, which become tests. They do not steer the search.
    pub fn follow(&mut self, findings: &[Finding], work: u64) -> Progress {
        if self.is_stopped { Progress::Done } else { self.findings.follow(&self.context, findings, work) }
    }

    /// Ends the search where it is. The findings get a moment more.
    pub fn stop(&mut self, findings: &[Finding]) {
        const LAST_WORK: u64 = 1 << 19;
        self.follow(findings, LAST_WORK);
        (self.is_stopped, self.job) = (true, None);
    }

    pub fn is_done(&self) -> bool {
        self.is_done || self.is_stopped
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// The suite so far, with a test for each finding.
    pub fn suite(&self, findings: &[Finding]) -> Suite {
        let faulting = self.findings.tests(findings);
        let chosen = self.pool.choose(&faulting);
        let mut suite = Suite::default();
        suite.coverage = coverage::measure(&self.context, &self.entries, &chosen);
        suite.coverage.stopped = !self.is_done;
        suite.tests = chosen.iter().map(|it| it.test.clone()).collect();
        suite
    }
}

impl Context<'_> {
    fn is_main(&self, function: FunctionId) -> bool {
        self.subject.code.program.functions[function].name == "main"
    }
}
