//! Pathfold's chores. Each installs what it needs into a cache outside the checkout.

mod checks;
mod licenses;
mod setup;
mod shell;
mod site;

use anyhow::{Result, bail};
use pico_args::Arguments;

use crate::shell::Shell;

const HELP: &str = "\
Usage: cargo xtask TASK

  serve [--port N]   Build the playground and serve it, building again on each change
  test               Lint everything and run every test
  dist               Write the static site to dist/
";

fn main() -> Result<()> {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{HELP}");
        return Ok(());
    }
    let mut shell = Shell::new()?;
    match arguments.subcommand()?.as_deref() {
        Some("serve") => site::serve(&mut shell, &arguments.finish()),
        Some("test") => finish(arguments).and_then(|()| checks::all(&mut shell)),
        Some("dist") => finish(arguments).and_then(|()| site::build(&mut shell)),
        _ => bail!("name a task\n\n{HELP}"),
    }
}

fn finish(arguments: Arguments) -> Result<()> {
    match arguments.finish().first() {
        Some(extra) => bail!("unexpected argument {extra:?}\n\n{HELP}"),
        None => Ok(()),
    }
}
