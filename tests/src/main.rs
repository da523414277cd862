//! The long run of the soundness tests: `soundness [proofs|schedules] PROGRAMS [FIRST_SEED]`. It uses every core that it is given.

use std::cell::Cell;
use std::error::Error;
use std::fmt::Display;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{panic, thread};

use pathfold_tests::soundness::{self, Engine};
use pathfold_tests::{induction, schedules};

const REPORT_EVERY: u64 = 5_000;
const MOST_FAILURES: u64 = 20;

thread_local! {
    static SEED: Cell<u64> = const { Cell::new(0) };
}

/// Gives the report of a seed that fails.
type Check<T> = fn(u64, &Mutex<T>) -> Result<(), String>;

#[derive(Default)]
struct Progress<T> {
    begun: AtomicU64,
    failures: AtomicU64,
    tally: Mutex<T>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let is_of_proofs = arguments.next_if_eq("proofs").is_some();
    let is_of_schedules = arguments.next_if_eq("schedules").is_some();
    let mut numbers = arguments.map(|argument| argument.parse::<u64>());
    let programs = numbers.next().ok_or("usage: soundness [proofs|schedules] PROGRAMS [FIRST_SEED]")??;
    let first = numbers.next().unwrap_or(Ok(0))?;
    let source = match () {
        _ if is_of_proofs => induction::source,
        _ if is_of_schedules => schedules::source,
        _ => soundness::source,
    };
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        println!("seed {} panics:\n{}", SEED.get(), source(SEED.get()));
        usual_hook(panic);
    }));
    if is_of_proofs {
        return run(first, programs, |seed, tally| induction::check_seed(seed, pathfold_prove::start, tally));
    } else if is_of_schedules {
        return run(first, programs, schedules::check_seed);
    }
    run(first, programs, |seed, tally| {
        soundness::check_seed(seed, Engine::Real, tally).map_err(|failure| failure.shrunk().to_string())
    })
}

fn run<T: Default + Display + Send>(
    first: u64,
    programs: u64,
    check: Check<T>,
) -> Result<ExitCode, Box<dyn Error>> {
    let (progress, cores) = (Progress::default(), thread::available_parallelism()?.get());
    thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(|| progress.work(first, programs, check))));
    progress.print();
    Ok(if progress.failures.load(Relaxed) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl<T: Display> Progress<T> {
    fn work(&self, first: u64, programs: u64, check: Check<T>) {
        while let index = self.begun.fetch_add(1, Relaxed)
            && index < programs
            && self.failures.load(Relaxed) < MOST_FAILURES
        {
            if index > 0 && index % REPORT_EVERY == 0 {
                self.print();
            }
            SEED.set(first + index);
            if let Err(failure) = check(first + index, &self.tally) {
                println!("{failure}");
                self.failures.fetch_add(1, Relaxed);
            }
        }
    }

    fn print(&self) {
        let tally = self.tally.lock().expect("no thread panics while it counts");
        println!("{tally}; {} failed", self.failures.load(Relaxed));
    }
}
