//! The outside world of a concrete run.

use std::collections::VecDeque;

use pathfold_ir::FloatKind;
use pathfold_state::{Ask, Happening, InputType, ObjectId, Text, Word};
use pathfold_wire::{Input, Witness};
use rustc_hash::FxHashMap;

use super::PARAMETER;
use crate::Machine;
use crate::threads::Script;

const STREAM_START: usize = 256;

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
pub struct Given<'p> {
    inputs: VecDeque<Input>,
    /// The parameters and what they lead to, once they are known to have the entry function's own names.
    named: Option<FxHashMap<String, String>>,
    stdin: VecDeque<u8>,
    has_console_ended: bool,
    files: FxHashMap<ObjectId, VecDeque<u8>>,
    /// Only in a real run, as opposed to the replay of a witness.
    pub console: Option<&'p mut dyn Console>,
    pub arguments: &'p [String],
    /// Whether someone has typed the inputs in. They are then taken in order, and all that are asked for are listed.
    pub is_typed_in: bool,
    pub(crate) script: Script,
}

impl Given<'_> {
    pub fn from_witness(witness: &Witness) -> Self {
        let inputs = witness.inputs.iter().cloned().collect();
        let (stdin, script) = (witness.stdin.iter().copied().collect(), Script::new(&witness.schedule));
        Self { inputs, stdin, script, ..Self::default() }
    }

    /// The run ends with the last turn of the schedule, if there is one.
    pub fn end_with_schedule(&mut self) {
        self.script.is_whole_run = true;
    }

    /// A copy with no more of each stream than a read may look at and leave there.
    pub(crate) fn start_of_streams(&self) -> Self {
        let start = |bytes: &VecDeque<u8>| bytes.iter().copied().take(STREAM_START).collect();
        let files = self.files.iter().map(|(&file, bytes)| (file, start(bytes))).collect();
        Self { stdin: start(&self.stdin), files, is_typed_in: self.is_typed_in, ..Self::default() }
    }

    /// Whether such a copy is still as it was made.
    pub(crate) fn starts_with(&self, copy: &Self) -> bool {
        let is_start = |copy: &VecDeque<u8>, whole: Option<&VecDeque<u8>>| {
            whole.into_iter().flatten().take(STREAM_START).eq(copy)
        };
        is_start(&copy.stdin, Some(&self.stdin))
            && copy.files.iter().all(|(file, bytes)| is_start(bytes, self.files.get(file)))
    }

    /// From now on parameters are found by name. What a pointer leads to depends on what is known of its extent,
    /// so a test that was stored by another version may list more or less of it.
    pub(super) fn name_parameters(&mut self, names: &[&str]) {
        let is_parameter = |input: &Input| input.source == PARAMETER;
        let is_own =
            |input: &Input| names.contains(&input.name.split(['[', '-', '.']).next().unwrap_or_default());
        if !self.is_typed_in
            && self.inputs.iter().any(is_parameter)
            && self
                .inputs
                .iter()
                .all(|input| !input.source.is_empty() && (!is_parameter(input) || is_own(input)))
        {
            let (named, others): (VecDeque<_>, _) =
                std::mem::take(&mut self.inputs).into_iter().partition(is_parameter);
            (self.named, self.inputs) =
                (Some(named.into_iter().map(|it| (it.name, it.value)).collect()), others);
        }
    }

    /// Whether a parameter's value is given by name, and is not 0.
    pub(super) fn is_listed(&self, name: &str) -> bool {
        self.named.as_ref().and_then(|named| named.get(name)).is_some_and(|value| value != "0")
    }

    /// A sequence need not list all that a call asks for before the next one.
    fn is_left_out(&self, ask: Ask) -> bool {
        ask.source != Input::CALL && self.inputs.front().is_some_and(|input| input.source == Input::CALL)
    }

    fn next_text(&self, ask: Ask) -> &str {
        let text = match self.named.as_ref().filter(|_| ask.source == PARAMETER) {
            Some(named) => named.get(ask.name),
            None => self.inputs.front().filter(|_| !self.is_left_out(ask)).map(|input| &input.value),
        };
        text.map_or("", |text| text.trim())
    }

    /// What is missing or unreadable counts as 0.
    pub(super) fn next_input(&mut self, ask: Ask, ty: InputType) -> u64 {
        let text = self.next_text(ask);
        let bits = match ty {
            InputType::Float(kind) => parse_float(text, kind),
            _ => parse_integer(text),
        };
        if (self.named.is_none() || ask.source != PARAMETER) && !self.is_left_out(ask) {
            self.inputs.pop_front();
        }
        bits.unwrap_or_default()
    }

    pub(super) fn is_null(&self, pointer: Ask) -> bool {
        let text = self.next_text(pointer);
        text != Input::EMPTY && parse_integer(text).unwrap_or_default() == 0
    }

    /// Whether the next input has this name. That is how an input is met that a witness may leave out.
    pub fn is_next(&self, name: &str) -> bool {
        self.inputs.front().is_some_and(|input| input.name == name)
    }

    /// The next input, unless it is 0. One that is typed in has no source, so its name must tell what it is.
    pub(super) fn next_fact(&self) -> Option<&Input> {
        self.inputs.front().filter(|input| input.value.trim() != "0")
    }

    /// What is left of an input file, or of standard input.
    pub fn unread(&mut self, file: Option<ObjectId>) -> &mut VecDeque<u8> {
        match file {
            Some(file) => self.files.entry(file).or_default(),
            None => &mut self.stdin,
        }
    }

    /// The byte at a distance in that, which stays unread.
    pub fn peek(&mut self, file: Option<ObjectId>, distance: usize) -> Option<u8> {
        while file.is_none() && self.stdin.len() <= distance && !self.has_console_ended {
            let bytes = self.console.as_mut().map(|console| console.read()).unwrap_or_default();
            self.has_console_ended = bytes.is_empty();
            self.stdin.extend(bytes);
        }
        self.unread(file).get(distance).copied()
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

impl Machine<'_, '_> {
    /// Lists the bytes of a stream as one input; in a concrete run, they are the next of the given ones.
    pub fn note_input_file(&mut self, file: ObjectId, name: &str) {
        self.note(Word::TRUE, Happening::File(file, name.into()));
        if let Some(given) = &mut self.given {
            let bytes = parse_bytes(given.inputs.pop_front().unwrap_or_default().value.trim());
            given.files.insert(file, bytes.clone());
            self.note(
                Word::TRUE,
                Happening::FileBytes(file, Text::new(Vec::new(), move |_| bytes.clone().into())),
            );
        }
    }

    /// The program writes to a standard stream.
    pub fn print(&mut self, stream: Stream, text: Text) {
        const MOST_ENTRIES: usize = 1 << 18;
        match self.path.given.as_mut().and_then(|given| given.console.as_mut()) {
            Some(console) => {
                let values: Vec<_> = text.words.iter().map(|word| word.known().unwrap_or_default()).collect();
                console.write(stream, &text.spell(&values));
            }
            None if stream == Stream::Out && self.path.state.journal().len() < MOST_ENTRIES => {
                self.note(Word::TRUE, Happening::Output(text));
            }
            None => {}
        }
    }
}
