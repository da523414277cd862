//! The inputs of findings, as tests.

use pathfold_explore::Progress;
use pathfold_wire::{Finding, Options, Witness};

use crate::Context;
use crate::pool::{Candidate, Grade};
use crate::trial::{Trial, expected_fault};

pub(crate) struct FindingTests<'p> {
    options: Options,
    /// The inputs that have had their trial.
    tried: Vec<(Witness, Option<Candidate>)>,
    /// The index of the next finding, and its trial.
    next: usize,
    trial: Option<Box<Trial<'p>>>,
}

impl<'p> FindingTests<'p> {
    pub(crate) fn new(options: &Options) -> Self {
        let mut options = options.clone();
        // As when a finding is confirmed.
        options.valid_input = false;
        Self { options, tried: Vec::new(), next: 0, trial: None }
    }

    /// The findings must be the same in each call.
    pub(crate) fn follow(&mut self, context: &Context<'p>, findings: &[Finding], mut work: u64) -> Progress {
        while let Some(finding) = findings.get(self.next) {
            if self.trial.is_none() && self.tried.iter().all(|it| it.0 != finding.witness) {
                self.trial = Trial::of_finding(context, &self.options, finding).map(Box::new);
            }
            if let Some(mut trial) = self.trial.take() {
                let (before, progress) = (trial.work(), trial.advance(work.max(1)));
                work = work.saturating_sub(trial.work() - before);
                if progress != Progress::Done {
                    self.trial = Some(trial);
                    return progress;
                }
                self.tried.push((finding.witness.clone(), trial.into_candidate()));
            }
            self.next += 1;
        }
        Progress::Done
    }

    /// One for each input. One that has had no trial counts as reaching nothing.
    pub(crate) fn tests(&self, findings: &[Finding]) -> Vec<Candidate> {
        let is_first = |&(index, it): &(usize, &Finding)| {
            findings[..index].iter().all(|other| other.witness != it.witness)
        };
        let test = |(_, finding): (usize, &Finding)| {
            let tried = self.tried.iter().find(|it| it.0 == finding.witness).and_then(|it| it.1.clone());
            let (hits, beyond) = Default::default();
            let mut candidate = tried.unwrap_or_else(|| Candidate {
                test: finding.witness.clone(),
                grade: Grade::Faulty,
                hits,
                beyond,
            });
            candidate.test.expected.get_or_insert_default().fault = Some(expected_fault(finding));
            candidate
        };
        findings.iter().enumerate().filter(is_first).map(test).collect()
    }
}
