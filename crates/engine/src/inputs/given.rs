//! The outside world of a concrete run.

use std::collections::VecDeque;

use pathfold_ir::FloatKind;
use pathfold_wire::{Site, Witness};

use super::{Happening, InputType, Text};
use crate::machine::Machine;
use crate::value::{Value, Word};

/// The standard streams of a program that really runs.
pub trait Console {
    /// The next bytes of standard input, or none at its end.
    fn read(&mut self) -> Vec<u8>;
    fn write(&mut self, stream: Stream, bytes: &[u8]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Default)]
pub(crate) struct Given<'p> {
    inputs: VecDeque<String>,
    stdin: VecDeque<u8>,
    /// Only in a real run, as opposed to the replay of a witness.
    pub(crate) console: Option<&'p mut dyn Console>,
    pub(crate) arguments: &'p [String],
    /// How the run ended, and its exit status.
    pub(crate) ending: Option<(String, Option<i32>)>,
    /// The steps so far with their library outcomes, if someone wants them.
    pub(crate) trail: Option<Vec<(Site, Vec<String>)>>,
}

impl Given<'_> {
    pub(crate) fn from_witness(witness: &Witness) -> Self {
        let inputs = witness.inputs.iter().map(|input| input.value.clone()).collect();
        Self { inputs, stdin: witness.stdin.iter().copied().collect(), ..Self::default() }
    }

    /// What is missing or unreadable counts as 0.
    pub(super) fn next_input(&mut self, ty: InputType) -> u64 {
        let text = self.inputs.pop_front().unwrap_or_default();
        let bits = match ty {
            InputType::Float(kind) => parse_float(text.trim(), kind),
            _ => parse_integer(text.trim()),
        };
        bits.unwrap_or_default()
    }

    pub(super) fn peek_input(&self) -> u64 {
        self.inputs.front().and_then(|text| parse_integer(text.trim())).unwrap_or_default()
    }

    /// The next byte of standard input, which stays unread.
    pub(crate) fn peek_stdin(&mut self) -> Option<u8> {
        if let (true, Some(console)) = (self.stdin.is_empty(), &mut self.console) {
            self.stdin.extend(console.read());
        }
        self.stdin.front().copied()
    }

    pub(crate) fn read_stdin(&mut self) -> Option<u8> {
        self.peek_stdin().and(self.stdin.pop_front())
    }

    pub(crate) fn end(&mut self, how: &str, status: Option<Value>) {
        let status =
            status.map(|status| if let Value::Known(bits) = status { i32::from(bits as u8) } else { 0 });
        self.ending = Some((how.to_owned(), status));
    }
}

fn parse_integer(text: &str) -> Option<u64> {
    if let [b'\'', character, b'\''] = *text.as_bytes() {
        return Some(character.into());
    }
    let value = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    value.ok().map(|value| value as u64)
}

fn parse_float(text: &str, kind: FloatKind) -> Option<u64> {
    if let Some(bits) = text.strip_prefix("nan(").and_then(|rest| rest.strip_suffix(')')) {
        return parse_integer(bits);
    }
    match kind {
        FloatKind::Float => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        _ => text.parse::<f64>().ok().map(f64::to_bits),
    }
}

impl Machine<'_> {
    /// The program writes to a standard stream.
    pub(crate) fn print(&mut self, stream: Stream, text: Text) {
        const MOST_ENTRIES: usize = 1 << 18;
        match self.given.as_mut().and_then(|given| given.console.as_mut()) {
            Some(console) => {
                let values: Vec<_> = text.words.iter().map(|word| word.known().unwrap_or_default()).collect();
                console.write(stream, &text.spell(&values));
            }
            None if stream == Stream::Out && self.state.journal.len() < MOST_ENTRIES => {
                self.note(Word::TRUE, Happening::Output(text));
            }
            None => {}
        }
    }

    /// In a concrete run that someone watches, lists the step that is about to begin.
    pub(crate) fn extend_trail(&mut self) {
        let site = (!self.state.frame().routine.is_built_in).then(|| self.site());
        if let Some(trail) = self.given.as_mut().and_then(|given| given.trail.as_mut()) {
            trail.extend(site.map(|site| (site, Vec::new())));
        }
    }

    /// In a concrete run, says which of its outcomes a library call has met.
    pub(crate) fn note_outcome(&mut self, label: &str) {
        if let Some((_, outcomes)) = self.given.as_mut().and_then(|given| given.trail.as_mut()?.last_mut()) {
            outcomes.push(label.to_owned());
        }
    }
}
