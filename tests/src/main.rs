//! The long run of the soundness test: `soundness PROGRAMS [FIRST_SEED]`. It uses every core that it is given.

use std::cell::Cell;
use std::error::Error;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{panic, thread};

use pathfold_tests::soundness::{self, Engine, Tally};

const REPORT_EVERY: u64 = 5_000;
const MOST_FAILURES: u64 = 20;

thread_local! {
    static SEED: Cell<u64> = const { Cell::new(0) };
}

#[derive(Default)]
struct Progress {
    begun: AtomicU64,
    failures: AtomicU64,
    tally: Mutex<Tally>,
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
    let (progress, cores) = (Progress::default(), thread::available_parallelism()?.get());
    thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(|| progress.work(first, programs))));
    progress.print();
    Ok(if progress.failures.load(Relaxed) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Progress {
    fn work(&self, first: u64, programs: u64) {
        while let index = self.begun.fetch_add(1, Relaxed)
            && index < programs
            && self.failures.load(Relaxed) < MOST_FAILURES
        {
            if index > 0 && index % REPORT_EVERY == 0 {
                self.print();
            }
            SEED.set(first + index);
            if let Err(failure) = soundness::check_seed(first + index, Engine::Real, &self.tally) {
                println!("{}", failure.shrunk());
                self.failures.fetch_add(1, Relaxed);
            }
        }
    }

    fn print(&self) {
        let tally = self.tally.lock().expect("no thread panics while it counts");
        println!("{tally}; {} failed", self.failures.load(Relaxed));
    }
}
