//! Trying a small space of inputs whole: a path forks on every value, and then computes with plain numbers.
//!
//! A loop that forks in each iteration then forks no more, so it needs no bound and no query.

use pathfold_smt::{Model, Term};
use pathfold_state::{Value, Word};

use crate::{ForkLabels, Machine, Path, Step};

/// For all the inputs that the path condition mentions, together.
const MOST_COMBINATIONS: u64 = 1 << 16;
/// A loop that has forked in so many iterations may be worth it.
const TELLING_ITERATIONS: u64 = 8;

impl Machine<'_, '_> {
    /// In a run that does not split its inputs, notes whether one that does could help with a loop.
    pub(super) fn note_few_inputs(&mut self, forking_iterations: u64) {
        if forking_iterations == TELLING_ITERATIONS && !self.ledger.has_few_inputs {
            self.ledger.has_few_inputs = self.path.has_few_inputs();
        }
    }

    /// Before the test of a loop.
    pub(super) fn split_few_inputs(&mut self) -> Step {
        if self.path.once(|path| Ok(path.has_few_inputs().into()))? == 0 {
            return Ok(());
        }
        let (inputs, mut model) = (self.solver.inputs(), Model::default());
        for &input in &inputs {
            let symbol = self.terms().only_symbol(input).expect("an input is a symbol");
            model.set(symbol, self.each_value(Word::Symbolic { term: input, width: symbol.width })?);
        }
        let frame = self.state.frame();
        for slot in frame.base as usize..frame.base as usize + frame.body.slots.len() {
            if let Value::Symbolic(term) = self.state.peek_slot(slot)
                && let Some(value) = self.path.value_from(term, &inputs, &model)
            {
                self.state.set_slot(slot, Value::Known(value));
            }
        }
        Ok(())
    }

    /// Memory keeps its terms, which become numbers as they are loaded.
    #[inline(always)]
    pub(super) fn plain_if_split(&mut self, loaded: Value) -> Value {
        match loaded {
            Value::Symbolic(term) if self.settings.splits_inputs => self.plain_if_fixed(term),
            _ => loaded,
        }
    }

    #[cold]
    fn plain_if_fixed(&mut self, term: Term) -> Value {
        let (least, greatest) = self.path.solver.range(&self.path.values.terms(), term);
        if least == greatest { Value::Known(least) } else { Value::Symbolic(term) }
    }

    /// Forks by halves, so that a value costs two queries however many there are.
    fn each_value(&mut self, input: Word) -> Step<u64> {
        let mut least = self.path.once(|path| Ok(path.range(input).0))?;
        let mut greatest = self.path.once(|path| Ok(path.range(input).1))?;
        while least < greatest {
            let middle = least.midpoint(greatest);
            let is_high = self.below(Word::new(middle, input.width()), input);
            let labels = |_: &Path| ForkLabels {
                question: "which value an input has".to_owned(),
                sides: vec![format!("up to {middle}"), format!("above {middle}")],
            };
            match self.branch(&[self.not(is_high), is_high], labels)? {
                0 => greatest = middle,
                _ => least = middle + 1,
            }
        }
        // A side that was the only one has left no constraint.
        if self.path.once(|path| Ok((path.range(input) != (least, least)).into()))? == 1 {
            self.constrain(self.is(input, least));
        }
        Ok(least)
    }
}

impl Path<'_> {
    fn has_few_inputs(&mut self) -> bool {
        self.solver.has_few_inputs(&self.values.terms(), MOST_COMBINATIONS)
    }

    /// The value of a term that depends on no other inputs than these.
    fn value_from(&self, term: Term, inputs: &[Term], model: &Model) -> Option<u64> {
        let terms = self.terms();
        let is_given = |&symbol| inputs.iter().any(|&input| terms.only_symbol(input) == Some(symbol));
        terms.symbols(term).iter().all(is_given).then(|| model.evaluate(&terms, term))
    }
}
