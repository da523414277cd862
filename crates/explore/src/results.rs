//! What a run has found. Backtracking does not touch it.

use pathfold_exec::{Ledger, Path};
use pathfold_ir::{FileId, Span};
use pathfold_state::Value;
use pathfold_wire::{Cut, CutReason, Finding, Kind, Witness};
use rustc_hash::FxHashMap;

use crate::long_inputs::LongInputs;

#[derive(Default)]
pub struct Results {
    pub findings: Findings,
    pub cuts: Vec<Cut>,
    /// Those of the cuts that stand for a fault which only a huge input reached.
    pub(crate) huge: Vec<(Kind, Span, Cut)>,
    /// Missing where the run does not want any.
    pub(crate) long_inputs: Option<LongInputs>,
    /// Where an assumption first ended a path.
    pub(crate) dropped: Option<Span>,
    pub(crate) tests: Vec<Witness>,
    /// With which the latest path has ended the program.
    pub(crate) status: Option<Value>,
    pub(crate) has_combined: bool,
    pub(crate) paths: u64,
    pub(crate) merged: u64,
}

impl Results {
    pub(crate) fn add_cut(&mut self, cut: &Cut) {
        if !self.cuts.iter().any(|known| known.reason == cut.reason && known.place == cut.place) {
            self.cuts.push(cut.clone());
        }
    }

    /// Another path has shown the fault with an input of ordinary size.
    pub(crate) fn withdraw_huge_input(&mut self, kind: Kind, at: Span) {
        for (.., cut) in self.huge.extract_if(.., |it| (it.0, it.1) == (kind, at)) {
            self.cuts.retain(|known| *known != cut);
        }
    }

    /// Such a run is given up at once, for one that keeps values apart.
    pub(crate) fn is_undecided_on_conditional_values(&self, ledger: &Ledger) -> bool {
        (self.has_combined || ledger.has_conditional_text)
            && self.cuts.iter().any(|cut| cut.reason == CutReason::Solver)
    }

    /// At the end of an entry's exploration: it has shown nothing if assumptions have ended all its paths.
    pub(crate) fn note_if_pathless(&mut self, path: &Path, earlier_paths: u64) {
        let name = &path.program.functions[path.entry].name;
        let has_fault = self.findings.list.iter().any(|finding| finding.witness.entry == *name);
        let has_shown_nothing = self.paths == earlier_paths && self.cuts.is_empty() && !has_fault;
        if let Some(at) = self.dropped.filter(|_| has_shown_nothing) {
            let message = format!("no input gets past the assumptions, so no path of {name} reaches its end");
            self.add_cut(&Cut::new(CutReason::NoPath, path.code.place(at), message));
        }
    }
}

/// One for each kind and place.
#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    numbers: FxHashMap<(Kind, FileId, u32), u32>,
}

impl Findings {
    pub fn number(&self, kind: Kind, at: Span) -> Option<u32> {
        self.numbers.get(&(kind, at.file, at.start)).copied()
    }

    pub(crate) fn add(&mut self, at: Span, finding: Finding) -> u32 {
        let number = self.list.len() as u32;
        self.numbers.insert((finding.kind, at.file, at.start), number);
        self.list.push(finding);
        number
    }
}
