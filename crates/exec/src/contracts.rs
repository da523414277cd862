//! Preconditions. They are assumed of the call with which a run starts, and a fault in one is a cut.

use pathfold_ir::{Clause, ClauseKind, Span};
use pathfold_state::Word;
use pathfold_wire::{CutReason, Kind, Witness};

use crate::{Activation, Explanation, Machine, Path, Step};

/// How the cut starts for the inputs on which a precondition meets a fault.
pub const UNDEFINED_PRECONDITION: &str = "a precondition is neither true nor false on some inputs";

impl Path<'_> {
    /// Whether the entry function only calls others, with inputs as their arguments.
    #[inline]
    pub fn is_sequence(&self) -> bool {
        self.program.functions[self.entry].name == Witness::SEQUENCE && self.state.running() == 0
    }

    /// That of the calls whose arguments are inputs.
    pub(crate) fn entry_depth(&self) -> u32 {
        1 + u32::from(self.is_sequence())
    }

    pub fn is_in_entry_call(&self) -> bool {
        self.state.at().depth == self.entry_depth() && self.state.running() == 0
    }

    /// Whether the current instruction computes something that is about to be assumed.
    pub fn is_assuming(&self) -> bool {
        let depths = (1..=self.state.at().depth).rev();
        self.activations().zip(depths).any(|(activation, depth)| {
            clauses_at(&activation).any(|clause| match clause.kind {
                ClauseKind::Requires => depth == self.entry_depth() && self.state.running() == 0,
                ClauseKind::Ensures => false,
                ClauseKind::OfParameters | ClauseKind::OfInput | ClauseKind::Extent => true,
            })
        })
    }

    pub fn is_in_postcondition(&self) -> bool {
        self.activations().take(1).any(|it| clauses_at(&it).any(|clause| clause.kind == ClauseKind::Ensures))
    }
}

fn clauses_at<'p>(activation: &Activation<'_, 'p>) -> impl Iterator<Item = &'p Clause> + use<'p> {
    let at = activation.span();
    activation.frame.body.clauses.iter().filter(move |clause| clause.span.contains(at))
}

impl Machine<'_, '_> {
    /// A precondition may meet a fault. Only a variable that a failed read has left unset just does not meet it.
    pub(crate) fn leave_undefined(&mut self, kind: Kind, fault: Word) -> Step {
        let is_unread = kind == Kind::UninitializedRead
            && (self.settings.is_proof || self.is_reference() || self.has_failed_call());
        if is_unread || self.given.is_some() {
            return self
                .assume(self.not(fault), |_| format!("a precondition meets a fault of the kind {kind}"));
        }
        let message =
            format!("{UNDEFINED_PRECONDITION}: `{}` meets a fault of the kind {kind}", self.excerpt());
        self.cut_inputs(fault, CutReason::Unsupported, &message)
    }

    /// A part of the current function's precondition. To break it is the fault of the call.
    pub fn require(&mut self, holds: Word) -> Step {
        if !self.is_in_entry_call() && self.checks(Kind::Assertion) {
            let name = &self.program.functions[self.state.frame().function].name;
            let (clause, text) = (self.span(), self.excerpt());
            let call = self.own_activations().nth(1).map_or(clause, |caller| Span {
                start: caller.instr.map_or(caller.span().start, |it| it.caret),
                ..caller.span()
            });
            return self.check_at(Kind::Assertion, self.not(holds), call, &|_, _| Explanation {
                message: format!("this call breaks the precondition `{text}` of {name}"),
                related: vec![(clause, "it is required here".to_owned())],
            });
        }
        self.assume(holds, |path| format!("the precondition `{}` does not hold", path.excerpt()))
    }
}
