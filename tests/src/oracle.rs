//! Runs a generated program on every input, with no solver and no merging.
//!
//! The program is built with `ASK` printing a letter whenever it is about to take an input. A run's output so
//! lists the choices that it met, and the next run changes the last choice that has a value left.

use std::collections::BTreeSet;

use pathfold::{Input, Options, Witness};

use crate::compile;
use crate::soundness::{Fault, fault};

/// The generator's programs treat every other byte as one of these. The end of input is a fourth choice.
const BYTES: [u8; 3] = *b"ab\n";

#[derive(Default)]
pub(crate) struct Runs {
    pub(crate) count: u64,
    pub(crate) faults: BTreeSet<Fault>,
}

pub(crate) fn run_every_input(source: &str, options: &Options) -> Result<Runs, String> {
    let mut options = options.clone();
    options.defines.push("ASK=putchar".to_owned());
    let program = compile(source, &options).map_err(|errors| format!("{errors:?}"))?;
    let (mut runs, mut choices) = (Runs::default(), Vec::new());
    loop {
        let ran = program.replay(&options, &witness(&choices));
        if let Some(cut) = ran.cut {
            return Err(format!("a concrete run is cut: {cut:?}"));
        }
        runs.count += 1;
        runs.faults.extend(ran.findings.iter().map(fault));
        let new = ran.output.bytes().skip(choices.len());
        choices.extend(new.map(|letter| Choice { letter, value: 0 }));
        if !advance(&mut choices) {
            return Ok(runs);
        }
    }
}

struct Choice {
    /// `c` for a byte of stdin, else the number of values as a digit.
    letter: u8,
    /// What a run takes when its witness has ended is value 0: the number 0, or the end of input.
    value: u8,
}

impl Choice {
    fn is_end_of_input(&self) -> bool {
        self.letter == b'c' && self.value == 0
    }
}

fn advance(choices: &mut Vec<Choice>) -> bool {
    while let Some(last) = choices.pop() {
        let values = match last.letter {
            b'c' if choices.iter().any(Choice::is_end_of_input) => 1,
            b'c' => BYTES.len() as u8 + 1,
            digit => digit - b'0',
        };
        if last.value + 1 < values {
            choices.push(Choice { value: last.value + 1, ..last });
            return true;
        }
    }
    false
}

fn witness(choices: &[Choice]) -> Witness {
    let (bytes, numbers): (Vec<_>, Vec<_>) = choices.iter().partition(|choice| choice.letter == b'c');
    let mut witness = Witness::default();
    witness.entry = "main".to_owned();
    witness.inputs = numbers.iter().map(|choice| Input::new("", choice.value.to_string())).collect();
    witness.stdin =
        bytes.iter().map_while(|choice| Some(BYTES[usize::from(choice.value.checked_sub(1)?)])).collect();
    witness
}
