//! Example inputs for a path, small and printable where the path allows.

use pathfold_ir::{FloatKind, IntKind};
use pathfold_smt::{Model, Solver, Symbol, Wish, sign_extend};
use pathfold_wire::{self as wire, Witness};

use super::given::string_literal;
use super::{Happening, Input, InputType, Text};
use crate::machine::{Machine, Step};
use crate::value::Word;

const LONGEST_OUTPUT: usize = 1 << 16;

/// Values for all inputs.
#[derive(Default)]
pub(crate) struct Example(Model);

impl Example {
    pub(crate) fn get(&self, machine: &Machine, word: Word) -> u64 {
        match word {
            Word::Known { bits, .. } => bits,
            Word::Symbolic { term, .. } => self.0.evaluate(&machine.terms.borrow(), term),
        }
    }

    pub(crate) fn signed(&self, machine: &Machine, word: Word) -> i64 {
        sign_extend(self.get(machine, word), word.width())
    }

    pub(crate) fn integer(&self, machine: &Machine, word: Word, is_signed: bool) -> i128 {
        if is_signed { self.signed(machine, word).into() } else { self.get(machine, word).into() }
    }

    /// Like [`Self::get`], but what the words share is worked out once.
    fn get_all(&self, machine: &Machine, words: &[Word]) -> Vec<u64> {
        let symbolic: Vec<_> =
            words.iter().filter(|word| word.known().is_none()).map(|&word| machine.term(word)).collect();
        let mut values = self.0.evaluate_all(&machine.terms.borrow(), &symbolic).into_iter();
        words.iter().map(|word| word.known().or_else(|| values.next()).unwrap_or_default()).collect()
    }
}

impl InputType {
    /// A NaN keeps its bits, so that it replays exactly.
    pub(crate) fn spell(self, bits: u64) -> String {
        match self {
            Self::Int(kind) if kind.is_signed() => sign_extend(bits, kind.bits()).to_string(),
            Self::Int(_) | Self::Pointer(_) => bits.to_string(),
            Self::Float(FloatKind::Float) if !f32::from_bits(bits as u32).is_nan() => {
                format!("{:?}", f32::from_bits(bits as u32))
            }
            Self::Float(FloatKind::Double) if !f64::from_bits(bits).is_nan() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Self::Float(_) => format!("nan({bits:#x})"),
        }
    }
}

impl Machine<'_> {
    /// Inputs that follow this path and meet the condition.
    pub(crate) fn example(&mut self, condition: Word) -> Step<Option<Example>> {
        if self.state.at.symbols == 0 {
            return Ok(Some(Example::default()));
        }
        let (condition, wishes) = (self.term(condition), self.wishes());
        Ok(self.solver.small_model(self.terms.get_mut(), condition, &wishes)?.map(Example))
    }

    /// Inputs that follow this path, from another solver, so that looking does not change the run.
    pub(crate) fn example_from(&self, observer: &mut Solver) -> Step<Example> {
        let (terms, clauses) = (&mut *self.terms.borrow_mut(), self.solver.constraints());
        let common =
            clauses.iter().zip(observer.constraints()).take_while(|(ours, theirs)| ours == theirs).count();
        observer.truncate(common);
        clauses[common..].iter().for_each(|&clause| observer.assume(terms, clause));
        Ok(observer
            .small_model(terms, pathfold_smt::Term::TRUE, &self.wishes())?
            .map(Example)
            .unwrap_or_default())
    }

    /// Those that the witness lists, and those that it spells out as stdin.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.state.journal.iter().filter_map(|entry| match &entry.what {
            Happening::Input(input) | Happening::Hidden(input) => Some(&**input),
            _ => None,
        })
    }

    fn wishes(&self) -> Vec<(Symbol, Wish)> {
        let wish = |input: &Input| match input.ty {
            InputType::Int(IntKind::Char) => Wish::Printable,
            InputType::Int(IntKind::UnsignedChar) if input.source.is_empty() || input.name.ends_with(']') => {
                Wish::Printable
            }
            InputType::Int(kind)
                if kind.is_signed() && input.symbol.is_some_and(|it| it.width == kind.bits()) =>
            {
                Wish::SmallSigned
            }
            _ => Wish::SmallUnsigned,
        };
        self.inputs().filter_map(|input| Some((input.symbol?, wish(input)))).collect()
    }

    pub(crate) fn witness(&self, example: &Example) -> Witness {
        let mut words = Vec::new();
        for entry in &self.state.journal {
            words.push(entry.guard);
            match &entry.what {
                Happening::Input(input) => words.push(input.value),
                Happening::Stdin(text) | Happening::Output(text) | Happening::FileBytes(_, text) => {
                    words.extend(&*text.words)
                }
                Happening::Hidden(_) | Happening::File(..) => {}
            }
        }
        let mut values = example.get_all(self, &words).into_iter();
        let mut witness = Witness::default();
        let (mut output, mut files) = (Vec::new(), Vec::new());
        for entry in &self.state.journal {
            let happened = values.next() == Some(1);
            let mut spell = |text: &Text, onto: &mut Vec<u8>| {
                let values: Vec<_> = values.by_ref().take(text.words.len()).collect();
                if happened {
                    onto.extend(text.spell(&values));
                }
            };
            match &entry.what {
                Happening::Stdin(text) => spell(text, &mut witness.stdin),
                Happening::Output(text) => spell(text, &mut output),
                Happening::File(file, name) => {
                    files.push((*file, witness.inputs.len(), Vec::new()));
                    witness.inputs.push(listed_file(name));
                }
                Happening::FileBytes(file, text) => match files.iter_mut().rfind(|it| it.0 == *file) {
                    Some((_, _, bytes)) => spell(text, bytes),
                    None => spell(text, &mut Vec::new()),
                },
                Happening::Input(input) => {
                    witness
                        .inputs
                        .extend(values.next().filter(|_| happened).map(|bits| self.listed(input, bits)));
                }
                Happening::Hidden(_) => {}
            }
        }
        for (_, index, bytes) in files {
            witness.inputs[index].value = string_literal(&bytes);
        }
        output.truncate(LONGEST_OUTPUT);
        witness.output = String::from_utf8_lossy(&output).into_owned();
        witness.entry = self.program.functions[self.entry].name.clone();
        witness
    }

    fn listed(&self, input: &Input, bits: u64) -> wire::Input {
        let mut listed = wire::Input::new(&input.name, input.ty.spell(bits));
        (listed.ty, listed.source) = (input.ty.name(&self.program.types), input.source.clone());
        listed
    }
}

fn listed_file(name: &str) -> wire::Input {
    let mut listed = wire::Input::new(format!("the contents of {name}"), "");
    (listed.ty, listed.source) = ("char[]".to_owned(), "file".to_owned());
    listed
}
