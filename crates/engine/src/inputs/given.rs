//! The outside world of a concrete run.

use std::collections::VecDeque;

use pathfold_ir::FloatKind;
use pathfold_wire::{Site, Witness};
use rustc_hash::FxHashMap;

use super::{Happening, InputType, Text};
use crate::machine::Machine;
use crate::state::ObjectId;
use crate::value::{Value, Word};

/// The standard streams of a program that really runs.
pub trait Console {
    /// The next bytes of standard input, or none at its end.
    fn read(&mut self) -> Vec<u8>;
    fn write(&mut self, stream: Stream, bytes: &[u8]);
}

/// Standard output or standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Default)]
pub(crate) struct Given<'p> {
    inputs: VecDeque<String>,
    stdin: VecDeque<u8>,
    has_console_ended: bool,
    files: FxHashMap<ObjectId, VecDeque<u8>>,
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

    /// What is left of an input file, or of standard input.
    pub(crate) fn unread(&mut self, file: Option<ObjectId>) -> &mut VecDeque<u8> {
        match file {
            Some(file) => self.files.entry(file).or_default(),
            None => &mut self.stdin,
        }
    }

    /// The byte at a distance in that, which stays unread.
    pub(crate) fn peek(&mut self, file: Option<ObjectId>, distance: usize) -> Option<u8> {
        while file.is_none() && self.stdin.len() <= distance && !self.has_console_ended {
            let bytes = self.console.as_mut().map(|console| console.read()).unwrap_or_default();
            self.has_console_ended = bytes.is_empty();
            self.stdin.extend(bytes);
        }
        self.unread(file).get(distance).copied()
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

/// The bytes of a C string literal whose escapes are `\n`, `\"`, `\\` or three octal digits.
fn parse_bytes(text: &str) -> VecDeque<u8> {
    let text = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
    let (mut rest, mut bytes) = (text.as_bytes(), VecDeque::new());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', escaped, ..] => (if escaped == b'n' { b'\n' } else { escaped }, 2),
            [plain, ..] => (plain, 1),
        };
        bytes.push_back(byte);
        rest = &rest[length..];
    }
}

/// What [`parse_bytes`] reads.
pub(super) fn string_literal(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\n' | b'"' | b'\\' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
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
    /// Lists the bytes of a stream as one input; in a concrete run, they are the next of the given ones.
    pub(crate) fn note_input_file(&mut self, file: ObjectId, name: &str) {
        self.note(Word::TRUE, Happening::File(file, name.into()));
        if let Some(given) = &mut self.given {
            let bytes = parse_bytes(given.inputs.pop_front().unwrap_or_default().trim());
            given.files.insert(file, bytes.clone());
            self.note(
                Word::TRUE,
                Happening::FileBytes(file, Text::new(Vec::new(), move |_| bytes.clone().into())),
            );
        }
    }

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
