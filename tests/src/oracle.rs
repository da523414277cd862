//! Runs a generated program on every input, with no solver and no merging.
//!
//! A concrete run lists the inputs that it has asked for, and the next run changes the last of them that has a
//! value left. Before it may take a byte of stdin, the program evaluates `ASK`: an input that it does not use,
//! and whose value is that byte here.

use std::collections::BTreeSet;

use pathfold::{Analysis, Cut, Input, Kind, OnFault, Options, Program, Witness};

use crate::soundness::{Fault, fault};

/// The generator's programs treat every other byte as one of these. The end of input is a fourth choice.
const BYTES: [u8; 3] = *b"a1\n";
/// The type of `ASK`.
const BYTE_OF_STDIN: &str = "unsigned short";
const MOST_RUNS: u64 = 300;
const MOST_INPUTS: usize = 100;

#[derive(Default)]
pub(crate) struct Runs {
    pub(crate) count: u64,
    /// Whether no input was left for lack of time.
    pub(crate) is_exhaustive: bool,
    pub(crate) faults: BTreeSet<Fault>,
    pub(crate) cuts: Vec<Cut>,
}

/// The analysis is one of this program with these options.
pub(crate) fn run_every_input(program: &Program, options: &Options, analysis: &Analysis) -> Runs {
    let (mut runs, mut choices) = (Runs::default(), Vec::new());
    while !runs.is_exhaustive && runs.count < MOST_RUNS {
        let witness = witness(options, &choices);
        let trial = analysis.try_input(&witness);
        match trial.finding {
            Some(last) if last.kind != Kind::MemoryLeak && options.on_fault != OnFault::Continue => {
                runs.faults.insert(fault(&last));
            }
            // A trial tells neither its later faults nor its cut.
            _ => {
                let ran = program.replay(options, &witness);
                runs.faults.extend(ran.findings.iter().map(fault));
                runs.cuts.extend(ran.cut);
            }
        }
        runs.count += 1;
        if trial.inputs.len() > MOST_INPUTS {
            break;
        }
        for input in trial.inputs.into_iter().skip(choices.len()) {
            let has_ended = choices.iter().any(Choice::is_end_of_input);
            let is_byte = input.ty == BYTE_OF_STDIN;
            let values = if is_byte && has_ended { &["0"] } else { values(&input.name, &input.ty, options) };
            choices.push(Choice { name: input.name, is_byte, values });
        }
        runs.is_exhaustive = !advance(&mut choices);
    }
    runs
}

struct Choice {
    name: String,
    is_byte: bool,
    /// The current one, and those that are left.
    values: &'static [&'static str],
}

impl Choice {
    fn is_end_of_input(&self) -> bool {
        self.is_byte && self.values[0] == "0"
    }
}

/// Those that the generator's programs tell apart, within the bounds. The first is what a run takes when its
/// witness has ended.
fn values(name: &str, ty: &str, options: &Options) -> &'static [&'static str] {
    match ty {
        _ if name.matches("->next").count() >= options.max_links as usize && ty.ends_with('*') => &["0"],
        "char[]" => &[r#""""#, r#""a""#, r#""1""#, r#""a1""#, r#""1a""#],
        "char" => &["0", "97", "49"],
        "int" | "char *" => &["0", "1", "2"],
        "unsigned char" | BYTE_OF_STDIN => &["0", "1", "2", "3"],
        _ => &["0", "1"],
    }
}

fn advance(choices: &mut Vec<Choice>) -> bool {
    while let Some(last) = choices.pop() {
        if last.values.len() > 1 {
            choices.push(Choice { values: &last.values[1..], ..last });
            return true;
        }
    }
    false
}

fn witness(options: &Options, choices: &[Choice]) -> Witness {
    let byte = |choice: &Choice| Some(BYTES[choice.values[0].parse::<usize>().ok()?.checked_sub(1)?]);
    let mut witness = Witness::default();
    witness.entry = options.entry.as_deref().unwrap_or("main").to_owned();
    witness.inputs = choices.iter().map(|choice| Input::new(&choice.name, choice.values[0])).collect();
    witness.stdin = choices.iter().filter(|choice| choice.is_byte).map_while(byte).collect();
    witness
}
