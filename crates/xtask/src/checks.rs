//! `cargo xtask test`: every lint and test, the quickest first.

use std::ffi::OsString;
use std::thread;

use anyhow::Result;

use crate::shell::{Run, Shell};
use crate::{install, setup, site};

const DENY: [&str; 3] = ["--", "-D", "warnings"];

pub(crate) fn all(shell: &mut Shell) -> Result<()> {
    let chromium = setup::chromium(shell)?;
    setup::z3(shell)?;
    setup::site(shell)?;

    shell.command("cargo fmt --all --check").run()?;
    shell.command("npm run lint").current_dir(shell.www()).run()?;
    shell.command("npm run typecheck").current_dir(shell.www()).run()?;

    // Each of the two leaves a core idle for minutes: crates wait for each other, and linking the site takes one.
    let mut other = shell.clone();
    let building = thread::spawn(move || wasm(&mut other).and_then(|()| install::check(&other)));
    let tested = rust(shell);
    tested.and(building.join().expect("the build does not panic"))?;

    let mut browser_tests = shell.command("npm test");
    browser_tests
        .current_dir(shell.www())
        .env("PATHFOLD_DIST", shell.dist())
        .env("PATHFOLD_CLI", shell.pathfold("debug"))
        .env("PATHFOLD_CHROMIUM", chromium)
        .envs(setup::firefox(shell).map(|firefox| ("PATHFOLD_FIREFOX", firefox)));
    browser_tests.run()
}

/// In the site's profile, the lints and the site share their macros and build scripts.
fn wasm(shell: &mut Shell) -> Result<()> {
    let mut clippy = shell.command("cargo clippy --profile site --target");
    clippy.arg(setup::WASM).args(site::PACKAGES).args(DENY).run()?;
    site::build(shell)
}

fn rust(shell: &Shell) -> Result<()> {
    shell.command("cargo clippy --workspace --all-targets").args(DENY).run()?;
    shell.command("cargo test --workspace --no-fail-fast").run()
}

/// The soundness test, optimised and for as many programs as asked.
pub(crate) fn soundness(shell: &mut Shell, arguments: &[OsString]) -> Result<()> {
    setup::z3(shell)?;
    shell.command("cargo run --release --package pathfold-tests --").args(arguments).run()
}
