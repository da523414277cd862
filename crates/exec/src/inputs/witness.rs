//! Example inputs for a path, small and printable where the path allows.

use pathfold_ir::{IntKind, Type};
use pathfold_smt::{Model, Patience, Solver, Symbol, Wish, sign_extend};
use pathfold_state::cell::SYMBOLS;
use pathfold_state::{Happening, Input, InputType, Rest, Text, Values, Word};
use pathfold_wire::{self as wire, Witness};
use rustc_hash::FxHashSet;

use super::MOST_LEAVES;
use super::fill::element_name;
use super::given::string_literal;
use crate::{LARGEST_SHOWN, Leaf, Path, Step, leaves};

const LONGEST_OUTPUT: usize = 1 << 16;
const LONGEST_FILE: usize = 1 << 21;

/// Values for all inputs.
#[derive(Default)]
pub struct Example(Model);

impl Example {
    pub fn get(&self, values: &Values, word: Word) -> u64 {
        match word {
            Word::Known { bits, .. } => bits,
            Word::Symbolic { term, .. } => self.0.evaluate(&values.terms(), term),
        }
    }

    pub fn signed(&self, values: &Values, word: Word) -> i64 {
        sign_extend(self.get(values, word), word.width())
    }

    pub fn integer(&self, values: &Values, word: Word, is_signed: bool) -> i128 {
        if is_signed { self.signed(values, word).into() } else { self.get(values, word).into() }
    }

    /// Like [`Self::get`], but what the words share is worked out once.
    fn get_all(&self, values: &Values, words: &[Word]) -> Vec<u64> {
        let symbolic: Vec<_> =
            words.iter().filter(|word| word.known().is_none()).map(|&word| values.term(word)).collect();
        let mut results = self.0.evaluate_all(&values.terms(), &symbolic).into_iter();
        words.iter().map(|word| word.known().or_else(|| results.next()).unwrap_or_default()).collect()
    }
}

impl Path<'_> {
    /// Inputs that follow this path and meet the condition.
    pub fn example(&mut self, condition: Word) -> Step<Option<Example>> {
        if self.state.peek(SYMBOLS) == 0 {
            return Ok(Some(Example::default()));
        }
        let (condition, wishes) = (self.term(self.and(condition, self.is_showable())), self.wishes());
        Ok(self.solver.small_model(&mut self.values.terms_mut(), condition, &wishes)?.map(Example))
    }

    /// Inputs that follow this path, from another solver, so that looking does not change the run.
    pub fn example_from(&self, other: &mut Solver) -> Step<Example> {
        let is_showable = self.term(self.is_showable());
        let (terms, clauses) = (&mut *self.terms_mut(), self.solver.constraints());
        let common =
            clauses.iter().zip(other.constraints()).take_while(|(ours, theirs)| ours == theirs).count();
        other.truncate(common);
        clauses[common..].iter().for_each(|&clause| other.assume(terms, clause));
        Ok(other.small_model(terms, is_showable, &self.wishes())?.map(Example).unwrap_or_default())
    }

    /// Inputs that follow this path and meet the condition, if a glance finds some. That does not change the run.
    pub fn example_at_a_glance(&self, condition: Word) -> Option<Example> {
        let (condition, wishes) = (self.term(self.and(condition, self.is_showable())), self.wishes());
        let (terms, mut other) = (&mut *self.terms_mut(), Solver::new(self.z3.clone()));
        other.set_patience(Patience::Glance);
        self.solver.constraints().iter().for_each(|&clause| other.assume(terms, clause));
        other.small_model(terms, condition, &wishes).ok()?.map(Example)
    }

    /// Those that the witness lists, and those that it spells out as stdin.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.state.journal().iter().filter_map(|entry| match &entry.what {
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

    pub fn witness(&self, example: &Example) -> Witness {
        let mut words = Vec::new();
        for entry in self.state.journal() {
            words.push(entry.guard);
            match &entry.what {
                Happening::Input(input) => words.push(input.value),
                Happening::Rest(rest) => words.push(rest.count),
                Happening::Stdin(text) | Happening::Output(text) | Happening::FileBytes(_, text) => {
                    words.extend(&*text.words)
                }
                Happening::Hidden(_) | Happening::File(..) | Happening::Switch(_) => {}
            }
        }
        let mut values = example.get_all(self, &words).into_iter();
        let mut witness = Witness::default();
        let (mut output, mut files) = (Vec::new(), Vec::new());
        let mut usual = Vec::new();
        for entry in self.state.journal() {
            let happened = values.next() == Some(1);
            let mut spell = |text: &Text, onto: &mut Vec<u8>| {
                let values: Vec<_> = values.by_ref().take(text.words.len()).collect();
                if happened {
                    onto.extend(text.spell(&values));
                }
            };
            match &entry.what {
                Happening::Stdin(text) => spell(text, &mut witness.stdin),
                Happening::Output(text) if text.is_divider => output.clear(),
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
                    usual.extend((happened && input.is_usual).then_some(witness.inputs.len()));
                    witness
                        .inputs
                        .extend(values.next().filter(|_| happened).map(|bits| self.listed(input, bits)));
                }
                Happening::Rest(rest) => {
                    let count = values.next().filter(|_| happened);
                    let filled = count.map(|count| self.filled_in(rest, count, &witness.inputs));
                    witness.inputs.extend(filled.into_iter().flatten());
                }
                Happening::Hidden(_) | Happening::Switch(_) => {}
            }
        }
        for (_, index, mut bytes) in files {
            // A file whose length is an input ends in zeros, which are spelled out unless they are too many.
            let length = witness.inputs.get(index + 1).filter(|input| input.source == "file length");
            let length = length.and_then(|input| input.value.parse().ok());
            if let Some(length) = length.filter(|&length| length <= LONGEST_FILE) {
                bytes.resize(length, 0);
                usual.insert(usual.partition_point(|&other| other <= index), index + 1);
            }
            witness.inputs[index].value = string_literal(&bytes);
        }
        if self.given.as_ref().is_none_or(|given| !given.is_typed_in) {
            leave_out_usual(&mut witness.inputs, &usual);
        }
        output.truncate(LONGEST_OUTPUT);
        witness.output = String::from_utf8_lossy(&output).into_owned();
        witness.schedule = self.schedule();
        witness.entry = self.program.functions[self.entry].name.clone();
        witness
    }

    /// A string goes on by repeating its characters, which were the last to be listed. An array goes on with zeros.
    fn filled_in(&self, rest: &Rest, count: u64, earlier: &[wire::Input]) -> Vec<wire::Input> {
        let (types, name) = (&self.program.types, &rest.lazy.name);
        let listed = |name, ty: InputType, bits| {
            let (source, value) = (rest.lazy.source.clone(), Word::size(bits));
            self.listed(&Input { name, ty, source, value, symbol: None, is_usual: false }, bits)
        };
        let scalar = |kind, index, bits| listed(format!("{name}[{index}]"), InputType::Int(kind), bits);
        let indices = rest.made..count.min(LARGEST_SHOWN);
        let Some(element) = rest.element else {
            let made = &earlier[earlier.len().saturating_sub(rest.made as usize)..];
            let codes = made.iter().filter_map(|it| Some(it.value.parse::<i8>().ok()? as u8));
            let codes = codes.cycle().chain(std::iter::repeat(b'a'));
            let letters = indices.zip(codes).map(|(index, code)| scalar(IntKind::Char, index, code.into()));
            return letters.chain(rest.room.map(|_| scalar(IntKind::Char, count, 0))).collect();
        };
        let Some(stride) = types.size(element).filter(|_| !indices.is_empty()) else {
            return indices.map(|index| scalar(IntKind::UnsignedChar, index, 0)).collect();
        };
        let leaves = leaves(types, element, indices.end.saturating_mul(stride), MOST_LEAVES);
        let zero = |leaf: Leaf| {
            let ty = match types[leaf.ty] {
                Type::Int(kind) => InputType::Int(kind),
                Type::Float(kind) => InputType::Float(kind),
                _ => return None,
            };
            Some(listed(element_name(name, &leaf.path, true), ty, 0))
        };
        leaves.into_iter().filter(|leaf| leaf.offset / stride.max(1) >= rest.made).filter_map(zero).collect()
    }

    fn listed(&self, input: &Input, bits: u64) -> wire::Input {
        let mut listed = wire::Input::new(&input.name, input.ty.spell(bits));
        (listed.ty, listed.source) = (input.ty.name(&self.program.types), input.source.clone());
        listed
    }
}

/// A usual outcome stays only where it tells which call of its function has the unusual one.
fn leave_out_usual(inputs: &mut Vec<wire::Input>, usual: &[usize]) {
    let mut later_sources = FxHashSet::default();
    for (index, input) in std::mem::take(inputs).into_iter().enumerate().rev() {
        if usual.binary_search(&index).is_err() || later_sources.contains(&input.source) {
            later_sources.insert(input.source.clone());
            inputs.push(input);
        }
    }
    inputs.reverse();
}

fn listed_file(name: &str) -> wire::Input {
    let mut listed = wire::Input::new(format!("the contents of {name}"), "");
    (listed.ty, listed.source) = ("char[]".to_owned(), "file".to_owned());
    listed
}
