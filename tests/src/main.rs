//! The long run of the soundness test: `soundness PROGRAMS [FIRST_SEED]`.

use std::cell::Cell;
use std::error::Error;
use std::panic;
use std::process::ExitCode;

use pathfold_tests::soundness::{self, Engine, Tally};

const REPORT_EVERY: u64 = 5_000;
const MOST_FAILURES: u32 = 5;

thread_local! {
    static SEED: Cell<u64> = const { Cell::new(0) };
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut numbers = std::env::args().skip(1).map(|argument| argument.parse::<u64>());
    let programs = numbers.next().ok_or("usage: soundness PROGRAMS [FIRST_SEED]")??;
    let first = numbers.next().unwrap_or(Ok(0))?;
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        println!("seed {} panics:\n{}", SEED.get(), soundness::source(SEED.get()));
        usual_hook(panic);
    }));
    let (mut tally, mut failures) = (Tally::default(), 0);
    for (seed, done) in (first..).zip(1..=programs) {
        SEED.set(seed);
        if let Err(failure) = soundness::check_seed(seed, Engine::Real, &mut tally) {
            println!("{}", failure.shrunk());
            failures += 1;
        }
        if done % REPORT_EVERY == 0 || done == programs || failures == MOST_FAILURES {
            println!("{tally}; {failures} failed");
        }
        if failures == MOST_FAILURES {
            break;
        }
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
