//! What a run has found. Backtracking does not touch it.

use std::cmp::Ordering;

use pathfold_exec::{Ledger, Path};
use pathfold_ir::{FileId, Span};
use pathfold_state::Value;
use pathfold_state::cell::ROUNDS;
use pathfold_wire::{Cut, CutReason, Finding, Kind, Remark, Witness};
use rustc_hash::FxHashMap;

use crate::long_inputs::LongInputs;
use crate::policy::MOST_TRIES_FOR_ORDINARY;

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
    /// With which the latest path has ended the program.
    pub(crate) status: Option<Value>,
    pub(crate) negations: Vec<Remark>,
    pub(crate) has_combined: bool,
    /// Whether one of the findings is its own.
    pub(crate) has_found: bool,
    pub(crate) paths: u64,
    pub(crate) merged: u64,
}

impl Results {
    pub(crate) fn add_cut(&mut self, cut: &Cut) {
        if !self
            .cuts
            .iter()
            .any(|known| (known.reason, known.kind, &known.place) == (cut.reason, cut.kind, &cut.place))
        {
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
    pub(crate) fn note_if_pathless(&mut self, path: &Path, findings: &Findings) {
        let name = &path.program.functions[path.entry].name;
        let has_fault = findings.rounds_of(name).next().is_some();
        let has_shown_nothing = self.paths == 0 && self.cuts.is_empty() && !has_fault;
        if let Some(at) = self.dropped.filter(|_| has_shown_nothing) {
            let message = format!("no input gets past the assumptions, so no path of {name} reaches its end");
            self.add_cut(&Cut::new(CutReason::NoPath, path.code.place(at), message));
        }
    }
}

/// Stands for the rounds of a run on given inputs, which has no forks to count.
pub(crate) const CONCRETE: u64 = u64::MAX;

/// One for each kind and place.
#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// How often a loop or a recursion forks on the way to each.
    rounds: Vec<u64>,
    /// How many further paths have looked for an ordinary input to each.
    tries: Vec<u8>,
    numbers: FxHashMap<(Kind, FileId, u32), u32>,
}

impl Findings {
    pub fn number(&self, kind: Kind, at: Span) -> Option<u32> {
        self.numbers.get(&(kind, at.file, at.start)).copied()
    }

    pub(crate) fn add(&mut self, path: &Path, at: Span, finding: Finding) -> u32 {
        let number = self.list.len() as u32;
        self.numbers.insert((finding.kind, at.file, at.start), number);
        self.list.push(finding);
        self.rounds.push(rounds(path));
        self.tries.push(0);
        number
    }

    /// The kind and the start of one.
    pub(crate) fn key(&self, number: usize) -> Option<(Kind, Span)> {
        let (&(kind, file, start), _) = self.numbers.iter().find(|it| *it.1 as usize == number)?;
        Some((kind, Span { file, start, end: start }))
    }

    /// Those of an entry function's findings.
    pub(crate) fn rounds_of(&self, entry: &str) -> impl Iterator<Item = u64> {
        self.list.iter().zip(&self.rounds).filter(move |(it, _)| it.witness.entry == entry).map(|it| *it.1)
    }

    /// Whether a finding of the path's entry function takes more rounds than the path, and than so many.
    pub(crate) fn is_longer(&self, number: u32, path: &Path, least: u64) -> bool {
        self.rounds[number as usize] > least.max(rounds(path))
            && self.list[number as usize].witness.entry == path.program.functions[path.entry].name
    }

    /// A finding's schedule with the path's. One without a spurious wake-up is the shorter, whatever its switches.
    pub(crate) fn compare_switches(&self, number: u32, path: &Path) -> Ordering {
        let witness = &self.list[number as usize].witness;
        if !path.state.has_threads() || witness.entry != path.program.functions[path.entry].name {
            return Ordering::Equal;
        }
        let tally = path.state.roster().tally;
        length_of(witness).cmp(&(tally.spurious_wakeups > 0, tally.switches))
    }

    pub(crate) fn takes_another_try(&mut self, number: u32) -> bool {
        let tries = &mut self.tries[number as usize];
        *tries = tries.saturating_add(1);
        *tries <= MOST_TRIES_FOR_ORDINARY
    }

    /// Whether there is such a finding, and it needs an unchecked call to fail.
    pub(crate) fn has_cause(&self, kind: Kind, at: Span) -> bool {
        self.number(kind, at).is_some_and(|number| self.list[number as usize].cause.is_some())
    }

    pub(crate) fn replace(&mut self, number: u32, path: &Path, finding: Finding) {
        (self.list[number as usize], self.rounds[number as usize]) = (finding, rounds(path));
    }
}

/// Whether it has a spurious wake-up, and its switches.
pub(crate) fn length_of(witness: &Witness) -> (bool, u32) {
    (witness.schedule.iter().any(|it| it.spurious), witness.schedule.len().saturating_sub(1) as u32)
}

fn rounds(path: &Path) -> u64 {
    if path.given.is_some() { CONCRETE } else { path.state.peek(ROUNDS).into() }
}
