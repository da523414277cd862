//! Builds and serves the playground, with Trunk.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, Shell};
use crate::{licenses, setup};

/// The packages that are compiled to WebAssembly, as Cargo's arguments.
pub(crate) const PACKAGES: [&str; 4] = ["--package", "pathfold-ui", "--package", "pathfold-worker"];

pub(crate) fn build(shell: &mut Shell) -> Result<()> {
    setup::site(shell)?;
    trunk(shell, "build").arg("--dist").arg(shell.dist()).run()?;
    fs::write(shell.dist().join("licenses.txt"), licenses::notices(shell)?)?;
    eprintln!("The site is in {}", shell.dist().display());
    Ok(())
}

pub(crate) fn serve(shell: &mut Shell, arguments: &[OsString]) -> Result<()> {
    setup::site(shell)?;
    // Apart from dist/, which must never hold a page that waits for a development server.
    trunk(shell, "serve").arg("--dist").arg(shell.root.join("target/serve")).args(arguments).run()
}

fn trunk(shell: &Shell, task: &str) -> Command {
    let mut trunk = shell.command("trunk");
    trunk.current_dir(shell.www()).args([task, "--release", "--skip-version-check"]);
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
