//! Proofs beside the search. A proof leaves some checks open, and the search then only has to decide those.

use pathfold_exec::{Code, stated_bound};
use pathfold_wire::{Coverage, Cut, CutReason, Invariant, Merge, Size};

use super::outcome::{Outcome, is_at_bound};
use super::schedule::Schedule;
use crate::policy::{
    ENDLESS_ROUNDS, LEAST_THOROUGH_PROOF, PATIENCE_WITH_COUNTED_LOOPS, PATIENCE_WITH_OPEN_LOOPS,
    PATIENCE_WITH_PATHS, PROOF_WORK, THOROUGH_FACTOR, WELL_FORMED_WORK,
};
use crate::results::Findings;
use crate::{Brief, Exploration, Explorer, OpenCheck, Progress, Proof, Prover};

/// A quick proof of one entry function, and then perhaps a thorough one.
#[derive(Default)]
pub(super) struct Proving<'p> {
    /// With the work at which it is given up.
    running: Option<(Box<dyn Prover<'p> + 'p>, u64)>,
    attempts: u8,
    /// Whether the main walk has met anything that a proof treats otherwise.
    pub(super) has_loops: bool,
    /// That of the latest attempt.
    work: u64,
    /// Whether the attempt on well-formed input has begun, and whether it is the one that runs.
    has_tried_well_formed: bool,
    is_well_formed: bool,
    /// The work of the run at which a finding's cause was first in doubt, with nothing else left to decide.
    doubt_since: Option<u64>,
}

/// The work of a main walk from which a proof may take its place. One that may yet finish gets time to, since its tree
/// and its counts are what people study.
pub(super) fn patience(main: &Explorer) -> u64 {
    match main.search.merge {
        _ if main.results().cuts.iter().any(is_at_bound) => 0,
        Merge::Values if main.path.ledger.has_open_rounds => PATIENCE_WITH_OPEN_LOOPS,
        Merge::Values => PATIENCE_WITH_COUNTED_LOOPS,
        _ => PATIENCE_WITH_PATHS,
    }
}

impl Proof {
    pub(super) fn undecided<'a>(&'a self, findings: &'a Findings) -> impl Iterator<Item = &'a OpenCheck> {
        self.open.iter().filter(|it| findings.number(it.kind, it.at).is_none())
    }

    pub(super) fn all_cuts(&self, code: &Code, findings: &Findings) -> Vec<Cut> {
        let cut = |check: &OpenCheck| {
            let mut cut = Cut::new(CutReason::Unproved, code.place(check.at), check.message.clone());
            (cut.kind, cut.rounds) = (Some(check.kind), Some(check.rounds));
            cut
        };
        self.undecided(findings).map(cut).chain(self.cuts.iter().cloned()).collect()
    }

    /// Each of the two covers every run, so a check is open only if it is in both.
    fn sharpen(&mut self, other: Self, findings: &Findings) {
        let before = self.undecided(findings).count();
        if !other.cuts.iter().all(|it| self.cuts.contains(it)) {
            return;
        }
        self.open.retain_mut(|own| {
            let same = other
                .open
                .iter()
                .find(|it| (it.kind, it.at.file, it.at.start) == (own.kind, own.at.file, own.at.start));
            same.filter(|it| it.rounds > own.rounds).into_iter().for_each(|it| own.clone_from(it));
            same.is_some()
        });
        if self.undecided(findings).count() < before {
            (self.invariants, self.is_thorough) = (other.invariants, other.is_thorough);
        }
    }
}

impl<'p> Exploration<'p> {
    /// Whoever sets a bound asks for a bounded run, and a proof knows only one thread.
    fn wants_proofs(&self) -> bool {
        let options = &self.setup.settings.options;
        let is_stated = |&size: &Size| stated_bound(options, size).is_some();
        options.coverage == Coverage::Paths
            && !Size::ALL.iter().any(is_stated)
            && !self.code.may_synchronise(self.entries[self.outcomes.len()])
    }

    /// Starts the next attempt if there is a reason for one. Gives the work that the current one has left.
    pub(super) fn proof_work(&self, schedule: &mut Schedule<'p>) -> Option<u64> {
        let Proving { running, attempts, work, has_tried_well_formed, is_well_formed, .. } =
            &mut schedule.proving;
        let is_open =
            schedule.outcome.proof.as_ref().is_some_and(|it| it.undecided(&self.findings).next().is_some());
        if running.is_none() && self.wants_proofs() && (*attempts == 0 || (*attempts == 1 && is_open)) {
            let brief = Brief { is_thorough: *attempts > 0, explains: false };
            let whole = PROOF_WORK / self.entries.len() as u64;
            let limit = if brief.is_thorough {
                whole.min(LEAST_THOROUGH_PROOF + *work * THOROUGH_FACTOR)
            } else {
                whole
            };
            let entry = self.entries[self.outcomes.len()];
            *running =
                Some((self.start_prover?(self.code, self.setup.settings.clone(), entry, brief), limit));
            *attempts += 1;
        } else if running.is_none()
            && !*has_tried_well_formed
            && schedule.outcome.doubts_a_cause(&self.findings)
        {
            let (settings, entry) =
                (self.setup.settings.with(|it| it.valid_input = true), self.entries[self.outcomes.len()]);
            let prover =
                self.start_prover?(self.code, settings, entry, Brief { is_thorough: false, explains: false });
            (*running, *has_tried_well_formed, *is_well_formed) =
                (Some((prover, LEAST_THOROUGH_PROOF + *work * 2)), true, true);
        }
        running.as_ref().map(|(prover, limit)| limit.saturating_sub(prover.work()))
    }

    /// Gives the work that it took, and whether the attempt is over.
    pub(super) fn advance_proof(&mut self, schedule: &mut Schedule<'p>, work: u64) -> (u64, bool) {
        let Some((mut prover, limit)) = schedule.proving.running.take() else { return (0, true) };
        let (before, progress) = (prover.work(), prover.advance(work));
        let after = prover.work();
        if progress != Progress::Done && after < limit {
            schedule.proving.running = Some((prover, limit));
            return (after - before, false);
        }
        schedule.proving.work = after;
        let proof = (progress == Progress::Done).then(|| prover.conclude()).flatten();
        if std::mem::take(&mut schedule.proving.is_well_formed) {
            schedule.outcome.well_formed_proof = proof;
        } else if let Some(mut proof) = proof {
            let Explorer { path, search, .. } = prover.explorer();
            search.results.note_if_pathless(path, &self.findings);
            proof.cuts.append(&mut search.results.cuts);
            self.retire(prover.explorer());
            match &mut schedule.outcome.proof {
                Some(earlier) => earlier.sharpen(proof, &self.findings),
                none => *none = Some(proof),
            }
        }
        (after - before, true)
    }

    /// The invariants with the guesses that stood and fell. Each proof is made again for that, and no count includes it.
    pub fn explain_invariants(&self) -> Vec<Invariant> {
        let explain = |(outcome, &entry): (&Outcome, _)| {
            let proof = outcome.needed_proof().filter(|it| !it.invariants.is_empty())?;
            let brief = Brief { is_thorough: proof.is_thorough, explains: true };
            let mut prover = self.start_prover?(self.code, self.setup.settings.clone(), entry, brief);
            (prover.advance(2 * PROOF_WORK) == Progress::Done).then(|| prover.conclude())?
        };
        self.outcomes_so_far().zip(&self.entries).filter_map(explain).flat_map(|it| it.invariants).collect()
    }

    /// Between two turns. Gives whether no search can add to what is known.
    pub(super) fn review_proof(&mut self, schedule: &mut Schedule<'p>) -> bool {
        let Some(proof) = &schedule.outcome.proof else { return false };
        if let Some(missed) = self.missed_by(proof) {
            let message = "a proof has ruled out this fault, which is a bug in Pathfold".to_owned();
            self.lasting_cuts.push(Cut::new(CutReason::Unsupported, missed, message));
            schedule.outcome.proof = None;
            return false;
        }
        let undecided: Vec<_> = proof.undecided(&self.findings).map(|it| it.rounds).collect();
        schedule.deep.needed_rounds.clone_from(&undecided);
        let is_last = schedule.proving.attempts > 1 && schedule.proving.running.is_none();
        let is_out_of_reach = |&rounds: &u64| is_last && rounds > ENDLESS_ROUNDS && !schedule.may_try_whole();
        proof.cuts.is_empty()
            && undecided.iter().all(is_out_of_reach)
            && (!schedule.outcome.doubts_a_cause(&self.findings)
                || self.work - *schedule.proving.doubt_since.get_or_insert(self.work) > WELL_FORMED_WORK)
    }

    /// The place of a finding of the current entry that the proof says cannot be.
    fn missed_by(&self, proof: &Proof) -> Option<pathfold_wire::Place> {
        let name = &self.code.program.functions[self.entries[self.outcomes.len()]].name;
        let open: Vec<_> = proof.open.iter().filter_map(|it| self.findings.number(it.kind, it.at)).collect();
        let mut own =
            (0..).zip(self.findings()).filter(|(_, it)| it.witness.entry == *name && proof.cuts.is_empty());
        own.find(|(number, _)| !open.contains(number)).map(|(_, it)| it.place.clone())
    }
}
