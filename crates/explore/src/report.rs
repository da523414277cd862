//! From a fault that may be possible to a finding with an input, or else to a cut.

use pathfold_exec::{Activation, Explanation, Fault, Host, Loss, Path, Step};
use pathfold_ir::Span;
use pathfold_smt::Answer;
use pathfold_wire::{Cut, CutReason, Finding, Place, Remark, Witness};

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
            Some(number) if self.may_shorten(path, fault, number) => self.find(path, fault)?,
            Some(number) => Some(number),
            None if self.replays.has_given_up(fault) => self.note_unconfirmed(path, fault),
            None => self.find(path, fault)?,
        };
        if let Some(number) = number {
            self.tell(|it| it.fault(path, number, fault.condition, fault.is_certain));
        }
        Ok(())
    }

    fn may_shorten(&self, path: &Path, fault: &Fault, number: u32) -> bool {
        self.results.findings.is_longer(number, path, self.shortens_above)
            && !self.replays.has_given_up(fault)
    }

    /// Gives the number of the finding, unless it has made a cut instead.
    fn find<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Option<u32>> {
        let Fault { kind, at, condition, explain, .. } = *fault;
        if self.reporting == Reporting::Bare {
            let finding = Finding::new(kind, Place::default(), String::new(), Witness::default());
            return Ok(Some(self.results.findings.add(path, at, finding)));
        }
        let Some(example) = path.example(condition)? else { return self.note_no_example(path, fault) };
        let witness = path.witness(&example);
        if self.is_searching() && !self.confirms(path, fault, &witness)? {
            return Ok(self.note_unconfirmed(path, fault));
        }
        let Explanation { message, related } = explain(path, &example);
        let remark = |(span, message): (Span, String)| Remark::new(path.code.place(span), message);
        let caller = |it: Activation| {
            (it.span(), format!("called from {}", path.program.functions[it.frame.function].name))
        };
        let mut finding = Finding::new(kind, path.code.place(at), message, witness);
        finding.related =
            related.into_iter().filter(|(span, _)| !path.program.is_built_in(*span)).map(remark).collect();
        finding.callers = path.own_activations().skip(1).take(MOST_CALLERS).map(caller).map(remark).collect();
        finding.replayed = true;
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
