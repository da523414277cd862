//! Pathfold's chores. Each installs what it needs into a cache outside the checkout.

mod bench;
mod checks;
mod fuzz;
mod install;
mod licenses;
mod setup;
mod shell;
mod site;

use anyhow::{Context, Result, bail};
use pico_args::Arguments;

use crate::shell::Shell;

const HELP: &str = "\
Usage: cargo xtask TASK

  serve [--port N]   Build the playground and serve it
  test               Lint everything and run every test
  test-install       Only the part of `test` that installs the command line
  dist               Write the static site to dist/
  soundness N [SEED] Check the law of merging on N generated programs; after `proofs` or `schedules`, check those
  fuzz READER [S]    Fuzz source, program, link, sarif or z3 for S seconds [default: 600]
  bench [OPTIONS]    Measure the figures in docs/benchmarks.md

Options of bench:
  --juliet DIR       A checkout of the Juliet test suite, for the parts everyday, ibing, satracer, wide and triage
  --c-testsuite DIR  A checkout of c-testsuite, for the part c-testsuite
  --cpack DIR        A checkout of C-Pack-IPAs, for the parts everyday, compare and suites
  --sctbench DIR     A checkout of SCTBench, for the part threads
  --ostep DIR        A checkout of ostep-code, for the part threads
  --native           Also run SCTBench's faulty programs under ThreadSanitizer
  --code2inv DIR     A checkout of Code2Inv, for the part everyday
  --finishing DIR    Programs that should finish, for the part everyday [default: fixtures/finishing]
  --project DIR      A project with a compile_commands.json, and any flags, for the part triage; repeatable
  --parts LIST       Only some of: targets,everyday,compare,suites,threads,growth,page,ibing,satracer,wide,triage,c-testsuite
  --sample N|all     How many cases of each Juliet set to run, and how many submissions for compare and suites [default: 500]
  --only TEXT        Only the cases whose name contains the text
  --no-peers         Leave out Clang's analyzer, Frama-C's Eva and KLEE
  --jobs N           How many cases to run at once [default: 1]
  --pathfold FILE    Measure this program, instead of building one
";

fn main() -> Result<()> {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{HELP}");
        return Ok(());
    }
    let mut shell = Shell::new()?;
    match arguments.subcommand()?.as_deref() {
        Some("serve") => {
            let port = arguments.opt_value_from_str("--port")?;
            finish(arguments).and_then(|()| site::serve(&mut shell, port))
        }
        Some("test") => finish(arguments).and_then(|()| checks::all(&mut shell)),
        Some("test-install") => finish(arguments).and_then(|()| install::check(&shell)),
        Some("dist") => finish(arguments).and_then(|()| site::build(&mut shell)),
        Some("soundness") => checks::soundness(&mut shell, &arguments.finish()),
        Some("fuzz") => {
            let reader: String = arguments.free_from_str().context(HELP)?;
            let seconds = arguments.opt_free_from_str()?.unwrap_or(600);
            finish(arguments).and_then(|()| fuzz::run(&shell, &reader, seconds))
        }
        Some("bench") => {
            let settings = bench::Settings::parse(&mut arguments)?;
            finish(arguments).and_then(|()| bench::run(shell, settings))
        }
        _ => bail!("name a task\n\n{HELP}"),
    }
}

fn finish(arguments: Arguments) -> Result<()> {
    match arguments.finish().first() {
        Some(extra) => bail!("unexpected argument {extra:?}\n\n{HELP}"),
        None => Ok(()),
    }
}
