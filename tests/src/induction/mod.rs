//! Proofs of generated programs, against all that their runs do: each fault that a run meets is an open check, which
//! claims to need no more rounds than that run took. The quick tests are in `pathfold-prove`, which can break itself.

mod generator;
mod machine;

use std::fmt;
use std::sync::Mutex;

use pathfold::{Kind, Options, Progress};
use pathfold_exec::{Code, Settings};
use pathfold_explore::{Brief, Proof, StartProver};

use self::machine::Truth;
use crate::compile;

/// A proof that takes more is given up, as it is in an analysis.
const MOST_WORK: u64 = 1 << 16;
/// Beyond the usual loop bound.
const LATE: u64 = 64;

pub fn source(seed: u64) -> String {
    generator::program(seed).0
}

/// An error says what is wrong with a proof of the seed's program, and has its source.
pub fn check_seed(seed: u64, start: StartProver, tally: &Mutex<Tally>) -> Result<(), String> {
    let (source, truth) = generator::program(seed);
    let (code, proofs) = prove(&source, start);
    tally.lock().expect("no thread panics while it counts").add(&truth, &proofs);
    proofs.iter().try_for_each(|proof| {
        let name = if proof.is_thorough { "thorough" } else { "quick" };
        compare(&code, proof, &truth)
            .map_err(|problem| format!("seed {seed}: the {name} proof {problem}\n{source}"))
    })
}

/// The quick and the thorough proof of `main`, if they cover every run.
pub fn prove(source: &str, start: StartProver) -> (Code, Vec<Proof>) {
    let options = Options::default();
    let code = compile(source, &options).unwrap_or_else(|errors| panic!("{errors:#?}\n{source}")).code();
    let main = code.program.definition("main").expect("each program has a main");
    let proofs = [false, true].map(|is_thorough| {
        let mut prover =
            start(&code, Settings::new(options.clone()), main, Brief { is_thorough, explains: false });
        (prover.advance(MOST_WORK) == Progress::Done)
            .then(|| prover.conclude())?
            .filter(|it| it.cuts.is_empty())
    });
    (code, proofs.into_iter().flatten().collect())
}

fn compare(code: &Code, proof: &Proof, truth: &Truth) -> Result<(), String> {
    for (&(kind, line), &rounds) in &truth.faults {
        let open = proof.open.iter().filter(|it| it.kind == kind && code.place(it.at).line == line);
        let fault = format!("{kind} on line {line}, which a run meets after {rounds} rounds");
        match open.map(|it| it.rounds).min() {
            None => return Err(format!("rules out the {fault}")),
            Some(claimed) if claimed > rounds => {
                return Err(format!("asks {claimed} rounds for the {fault}"));
            }
            Some(_) => {}
        }
    }
    if truth.is_endless && !proof.open.iter().any(|it| it.kind == Kind::EndlessLoop) {
        return Err("says that each loop ends, but one does not".to_owned());
    }
    Ok(())
}

/// How much the checked programs exercised.
#[derive(Default)]
pub struct Tally {
    pub programs: u64,
    /// The programs of which every reachable state was visited.
    pub exhausted: u64,
    pub proofs: u64,
    pub safe: u64,
    /// These three count only in programs that have a proof.
    pub faults: u64,
    pub late_faults: u64,
    pub endless: u64,
}

impl Tally {
    fn add(&mut self, truth: &Truth, proofs: &[Proof]) {
        self.programs += 1;
        self.exhausted += u64::from(truth.is_exhaustive);
        self.proofs += proofs.len() as u64;
        self.safe += u64::from(proofs.iter().any(|it| it.open.is_empty()));
        if !proofs.is_empty() {
            self.faults += truth.faults.len() as u64;
            self.late_faults += truth.faults.values().filter(|&&rounds| rounds > LATE).count() as u64;
            self.endless += u64::from(truth.is_endless);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, exhausted, proofs, safe, faults, late_faults, endless } = self;
        write!(
            formatter,
            "{programs} programs, {exhausted} run on every input; {proofs} proofs concluded, "
        )?;
        write!(formatter, "{safe} programs proved safe; compared with {faults} concrete faults ")?;
        write!(formatter, "({late_faults} after more than {LATE} rounds) and {endless} endless loops")
    }
}
