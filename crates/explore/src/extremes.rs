//! Which inputs are ordinary, and which have an extreme value.

use std::rc::Rc;

use pathfold_exec::{Code, Path};
use pathfold_flow::Sizes;
use pathfold_ir::FunctionId;
use pathfold_state::{InputType, Word};
use pathfold_wire::{Input, Witness};

/// What C promises that an `int` holds.
const LARGEST: u64 = i16::MAX as u64;
/// A program names a number below this for its own sake, and one above as the limit of a type.
const LARGEST_NAMED: u64 = 1 << 30;
/// Of these, a huge value is the usual one.
const HUGE_SOURCES: [&str; 6] = ["rand", "random", "lrand48", "time", "clock", "getpid"];

/// The numbers that are ordinary for one entry function: small ones, and those that its text names.
pub struct Ordinary(Rc<Sizes>);

impl Ordinary {
    pub fn new(code: &Code, entry: FunctionId) -> Self {
        Self(code.sizes(entry))
    }

    pub(crate) fn holds_for(&self, witness: &Witness) -> bool {
        let is_letter = |it: &&Input| it.ty == "char" && it.name.starts_with("argv[");
        let arguments =
            witness.inputs.iter().map(|it| Some(it).filter(is_letter).and_then(|it| it.value.parse().ok()));
        let arguments: Vec<u8> = arguments.map(|code| code.unwrap_or(b' ')).collect();
        witness.inputs.iter().all(|it| self.includes(it))
            && self.is_text(&witness.stdin)
            && self.is_text(&arguments)
    }

    pub fn includes(&self, input: &Input) -> bool {
        let is_number =
            !input.ty.contains('*') && !input.ty.ends_with("short") && !input.source.starts_with("file");
        !is_number || HUGE_SOURCES.contains(&input.source.as_str()) || self.is_word(&input.value)
    }

    fn is_text(&self, bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        let is_apart = |letter: char| !letter.is_ascii_alphanumeric() && !"+-.".contains(letter);
        text.split(is_apart).all(|word| {
            self.is_word(word)
                && (word.parse::<f64>().is_ok()
                    || word.split(|it: char| !it.is_ascii_digit()).all(|it| self.is_word(it)))
        })
    }

    fn is_word(&self, word: &str) -> bool {
        let Ok(size) = word.parse::<f64>().map(f64::abs) else { return !word.starts_with("nan(") };
        let is_named = |number: u64| {
            let near = number.saturating_sub(1)..=number + 1;
            self.0.constants.range(near.clone()).chain(self.0.lengths.range(near)).next().is_some()
        };
        let is_small = size == 0.0 || (1.0 / LARGEST as f64..=LARGEST as f64).contains(&size);
        is_small || ((1.0..LARGEST_NAMED as f64).contains(&size) && is_named(size as u64))
    }
}

/// Whether all of a path's integer inputs are small. Nothing if none of them could be otherwise.
pub(crate) fn are_small(path: &Path) -> Option<Word> {
    let wide = path.inputs().filter(|it| it.symbol.is_some() && !HUGE_SOURCES.contains(&it.source.as_str()));
    let bounds =
        wide.filter_map(|input| match input.ty {
            InputType::Int(kind) if kind.bits() > 16 => {
                let (shift, width) = (if kind.is_signed() { LARGEST } else { 0 }, input.value.width());
                Some(path.at_most(
                    path.add(input.value, Word::new(shift, width)),
                    Word::new(LARGEST + shift, width),
                ))
            }
            _ => None,
        });
    bounds.reduce(|all, bound| path.and(all, bound))
}
