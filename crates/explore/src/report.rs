//! From a fault that may be possible to a finding with an input, or else to a cut.

use std::cmp::Ordering;

use pathfold_exec::{Activation, Example, Explanation, Fault, Host, Loss, Path, Step};
use pathfold_ir::Span;
use pathfold_smt::Answer;
use pathfold_state::Word;
use pathfold_wire::{Cut, CutReason, Finding, Kind, Place, Rank, Remark, Witness};

use crate::extremes::{Ordinary, are_small};
use crate::search::Search;

const MOST_CALLERS: usize = 16;

/// What is done for a new finding.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Reporting {
    /// It gets a witness, which must lead a concrete run to it.
    #[default]
    Replayed,
    /// It gets a witness. The path is known to be real.
    Explained,
    /// It has only its kind and place.
    Bare,
}

impl Search {
    pub(crate) fn report_fault<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        let number = match self.results.findings.number(fault.kind, fault.at) {
            _ if !fault.is_possible && !fault.is_certain => self.note_undecided(path, fault),
            Some(number) => self.improve(path, fault, number).and(Ok(Some(number)))?,
            None if self.replays.has_given_up(fault) => self.note_unconfirmed(path, fault),
            None => self.find(path, fault)?,
        };
        if let Some(number) = number {
            self.tell(|it| it.fault(path, number, fault.condition, fault.is_certain));
        }
        Ok(())
    }

    /// A known finding gets this path's input if that is more ordinary, or as ordinary and shorter.
    fn improve<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>, number: u32) -> Step {
        let findings = &mut self.results.findings;
        let known = findings.list[number as usize].rank();
        let is_shorter = match findings.compare_switches(number, path) {
            Ordering::Equal => findings.is_longer(number, path, self.shortens_above),
            order => order.is_gt(),
        };
        let is_blamed = (known != Rank::Ordinary || is_shorter) && path.has_failed_call();
        if self.reporting == Reporting::Bare
            || self.replays.has_given_up(fault)
            || (is_blamed && known != Rank::UncheckedCall)
        {
            return Ok(());
        }
        let is_searching = self.reporting == Reporting::Replayed;
        let example = if is_shorter || (known == Rank::UncheckedCall && !is_blamed) {
            self.example(path, fault)?
        } else if known == Rank::Extreme && is_searching && findings.takes_another_try(number) {
            ordinary_example(path, fault.condition)
        } else {
            None
        };
        let Some((example, witness)) = example else { return Ok(()) };
        let is_extreme = !Ordinary::new(path.code, path.entry).holds_for(&witness);
        if known != Rank::Ordinary || !is_extreme {
            self.explain(path, fault, &example, witness)?;
        }
        Ok(())
    }

    /// An input that meets the fault, and an ordinary one if that is easy to find.
    fn example(&self, path: &mut Path, fault: &Fault) -> Step<Option<(Example, Witness)>> {
        let Some(example) = path.example(fault.condition)? else { return Ok(None) };
        let witness = path.witness(&example);
        let is_extreme = self.is_searching() && !Ordinary::new(path.code, path.entry).holds_for(&witness);
        Ok(is_extreme.then(|| ordinary_example(path, fault.condition)).flatten().or(Some((example, witness))))
    }

    /// Gives the number of the finding, unless it has made a cut instead.
    fn find<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Option<u32>> {
        if self.reporting == Reporting::Bare {
            let finding = Finding::new(fault.kind, Place::default(), String::new(), Witness::default());
            return Ok(Some(self.results.findings.add(path, fault.at, finding)));
        }
        match self.example(path, fault)? {
            Some((example, witness)) => self.explain(path, fault, &example, witness),
            None => self.note_no_example(path, fault),
        }
    }

    fn explain<'p>(
        &mut self,
        path: &mut Path<'p>,
        fault: &Fault<'_, 'p>,
        example: &Example,
        witness: Witness,
    ) -> Step<Option<u32>> {
        let Fault { kind, at, explain, .. } = *fault;
        if self.is_searching() && !self.confirms(path, fault, &witness)? {
            return Ok(self.note_unconfirmed(path, fault));
        }
        let cause = path.has_failed_call().then(|| path.cause()).flatten();
        let is_extreme = !Ordinary::new(path.code, path.entry).holds_for(&witness);
        let Explanation { message, related } = explain(path, example);
        let remark = |(span, message): (Span, String)| Remark::new(path.code.place(span), message);
        let caller = |it: Activation| {
            (it.span(), format!("called from {}", path.program.functions[it.frame.function].name))
        };
        let mut finding = Finding::new(kind, path.code.place(at), message, witness);
        finding.related =
            related.into_iter().filter(|(span, _)| !path.program.is_built_in(*span)).map(remark).collect();
        let is_written = |it: &Activation| it.frame.function != path.entry || !path.is_sequence();
        let is_elsewhere =
            |it: &Activation| it.span().file != at.file || it.span().end != at.end || kind != Kind::Assertion;
        let callers = path.own_activations().skip(1).skip_while(|it| !is_elsewhere(it)).filter(is_written);
        // The place of a race or a deadlock may be another thread's.
        let is_own =
            !matches!(kind, Kind::DataRace | Kind::Deadlock) || at == path.caret() || at == path.span();
        finding.callers = callers.filter(|_| is_own).take(MOST_CALLERS).map(caller).map(remark).collect();
        (finding.replayed, finding.cause, finding.extreme) = (true, cause, is_extreme);
        if let Some(number) = self.results.findings.number(kind, at) {
            self.tell(|it| it.shortened(path, number, &finding));
            self.results.findings.replace(number, path, finding);
            return Ok(Some(number));
        }
        path.settings.watcher.iter().for_each(|watcher| watcher.found(&finding));
        Ok(Some(self.add_finding(path, at, finding)))
    }

    pub(crate) fn add_finding(&mut self, path: &Path, at: Span, finding: Finding) -> u32 {
        self.tell(|it| it.found(path, self.results.findings.list.len() as u32, &finding));
        self.results.withdraw_huge_input(finding.kind, at);
        self.results.has_found = true;
        self.results.findings.add(path, at, finding)
    }

    /// Perhaps only an input that is too large to show reaches the fault.
    fn note_no_example(&mut self, path: &mut Path, fault: &Fault) -> Step<Option<u32>> {
        let shown = path.term(path.and(fault.condition, path.is_showable()));
        if path.solver.check(&mut path.values.terms_mut(), shown)?.answer != Answer::Unsat {
            return Ok(self.note_undecided(path, fault));
        }
        let (cut, known) = (path.cut_huge_input(fault.kind), self.results.cuts.len());
        self.cut(path, cut, Loss::SomeInputs);
        self.results.huge.extend(self.results.cuts.get(known).map(|cut| (fault.kind, fault.at, cut.clone())));
        Ok(None)
    }

    fn note_undecided(&mut self, path: &Path, fault: &Fault) -> Option<u32> {
        let message = path.undecided(&format!("the check for {}", fault.kind));
        self.cut(path, path.cut_here(CutReason::Solver, message), Loss::SomeInputs);
        None
    }

    fn note_unconfirmed(&mut self, path: &Path, fault: &Fault) -> Option<u32> {
        let message = format!(
            "a fault of the kind {} seemed possible here, but the input for it did not lead to it when it was run, \
             which is a bug in Pathfold",
            fault.kind
        );
        self.cut(
            path,
            Cut::new(CutReason::Unsupported, path.code.place(fault.at), message),
            Loss::SomeInputs,
        );
        None
    }
}

fn ordinary_example(path: &Path, condition: Word) -> Option<(Example, Witness)> {
    let example = path.example_at_a_glance(path.and(condition, are_small(path)?))?;
    let witness = path.witness(&example);
    Ordinary::new(path.code, path.entry).holds_for(&witness).then_some((example, witness))
}
