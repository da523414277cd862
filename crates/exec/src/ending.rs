//! The ways in which a path ends, and the cuts after which it goes on.

use pathfold_smt::Answer;
use pathfold_state::Word;
use pathfold_wire::{Cut, CutReason};

use crate::{Ending, Halt, Loss, Machine, Path, Purpose, Step};

impl Machine<'_, '_> {
    pub fn end<T>(&mut self, ending: Ending) -> Step<T> {
        self.host.end(self.path, ending)?;
        Err(Halt::PathEnded)
    }

    /// No run of the program that we are asked about goes this way.
    pub fn drop_path<T>(&mut self, why: String) -> Step<T> {
        self.end(Ending::Dropped(&why))
    }

    /// Leaves the rest of the path unexplored, which makes the run incomplete.
    pub fn cut<T>(&mut self, reason: CutReason, message: String) -> Step<T> {
        self.host.cut(self.path, self.cut_here(reason, message), Loss::Path);
        Err(Halt::PathEnded)
    }

    /// Cuts the inputs that meet a condition, as some do, and goes on with the others.
    pub fn cut_inputs(&mut self, case: Word, reason: CutReason, message: &str) -> Step {
        if self.ask(self.not(case), Purpose::Case)? != Answer::Sat {
            return self.cut(reason, message.to_owned());
        }
        self.note_cut(reason, message)?;
        self.constrain(self.not(case));
        Ok(())
    }

    /// A cut of some inputs, in an instruction that may be run again.
    pub fn note_cut(&mut self, reason: CutReason, message: &str) -> Step {
        self.lose(Loss::SomeInputs, reason, message)
    }

    /// The path goes on with all its inputs, but not in every way that a real run could.
    pub fn note_guess(&mut self, message: &str) -> Step {
        self.lose(Loss::Certainty, CutReason::Unsupported, message)
    }

    pub(crate) fn lose(&mut self, loss: Loss, reason: CutReason, message: &str) -> Step {
        self.path.once(|path| {
            self.host.cut(path, path.cut_here(reason, message.to_owned()), loss);
            Ok(0)
        })?;
        Ok(())
    }

    pub fn unsupported<T>(&mut self, what: &str) -> Step<T> {
        self.cut(CutReason::Unsupported, format!("not supported: {what}"))
    }

    pub fn limit<T>(&mut self, what: &str) -> Step<T> {
        self.cut(CutReason::Limit, what.to_owned())
    }
}

impl Path<'_> {
    pub fn cut_here(&self, reason: CutReason, message: String) -> Cut {
        Cut::new(reason, self.code.place(self.span()), message)
    }

    pub fn undecided(&self, what: &str) -> String {
        let why = self.solver.failure().map(|failure| format!(": {failure}")).unwrap_or_default();
        format!("the solver could not decide {what}{why}")
    }
}
