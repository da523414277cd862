//! Builds and serves the playground, with Trunk.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, Shell};
use crate::{licenses, setup};

/// The packages that are compiled to WebAssembly, as Cargo's arguments.
pub(crate) const PACKAGES: [&str; 4] = ["--package", "pathfold-ui", "--package", "pathfold-worker"];

pub(crate) fn build(shell: &mut Shell) -> Result<()> {
    setup::site(shell)?;
    trunk(shell).run()?;
    fs::write(shell.dist().join("licenses.txt"), licenses::notices(shell)?)?;
    eprintln!("The site is in {}", shell.dist().display());
    Ok(())
}

/// Not `trunk serve`, whose inline script the page's content security policy would block.
pub(crate) fn serve(shell: &mut Shell, port: Option<u16>) -> Result<()> {
    build(shell)?;
    shell
        .command("npm run --silent serve --")
        .args(port.map(|it| it.to_string()))
        .current_dir(shell.www())
        .run()
}

fn trunk(shell: &Shell) -> Command {
    let mut trunk = shell.command("trunk build --release --skip-version-check");
    // Without wasm-opt, Trunk downloads one.
    if shell.find(&["wasm-opt"]).is_some() {
        trunk.arg("--offline=true");
    }
    // Trunk refuses the customary value 1.
    if std::env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    trunk
}
