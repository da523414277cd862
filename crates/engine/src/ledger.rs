//! What a run has found. Backtracking does not touch it.

use pathfold_ir::{FileId, Span};
use pathfold_wire::{Cut, CutReason, Finding, Kind, Witness};
use rustc_hash::FxHashMap;

use crate::record::Recorder;

#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) findings: Findings,
    pub(crate) cuts: Vec<Cut>,
    pub(crate) assumptions: Vec<String>,
    pub(crate) tests: Vec<Witness>,
    pub(crate) has_inputs: bool,
    pub(crate) has_combined: bool,
    pub(crate) has_conditional_text: bool,
    pub(crate) paths: u64,
    pub(crate) merged: u64,
    pub(crate) steps: u64,
    /// The effort of what is no step, and of the solvers of earlier machines.
    pub(crate) extra_work: u64,
    pub(crate) recorder: Option<Box<Recorder>>,
}

impl Ledger {
    pub(crate) fn add_cut(&mut self, cut: &Cut) {
        if !self.cuts.iter().any(|known| known.reason == cut.reason && known.place == cut.place) {
            self.cuts.push(cut.clone());
        }
    }

    /// Such a run is given up at once, for one that keeps values apart.
    pub(crate) fn is_undecided_on_conditional_values(&self) -> bool {
        (self.has_combined || self.has_conditional_text)
            && self.cuts.iter().any(|cut| cut.reason == CutReason::Solver)
    }

    /// Lists something that the verdict takes for granted.
    pub(crate) fn assume(&mut self, assumption: &str) {
        if !self.assumptions.iter().any(|known| known == assumption) {
            self.assumptions.push(assumption.to_owned());
        }
    }
}

/// One for each kind and place.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) list: Vec<Finding>,
    numbers: FxHashMap<(Kind, FileId, u32), u32>,
}

impl Findings {
    pub(crate) fn number(&self, kind: Kind, at: Span) -> Option<u32> {
        self.numbers.get(&(kind, at.file, at.start)).copied()
    }

    pub(crate) fn add(&mut self, at: Span, finding: Finding) -> u32 {
        let number = self.list.len() as u32;
        self.numbers.insert((finding.kind, at.file, at.start), number);
        self.list.push(finding);
        number
    }
}
