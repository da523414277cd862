//! Checks that `cargo install` gives a command line that works away from the checkout.

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::{Run, Shell};

/// The command line and what it is built from.
const PUBLISHED: [&str; 17] = [
    "pathfold",
    "pathfold-cli",
    "pathfold-state",
    "pathfold-exec",
    "pathfold-libc",
    "pathfold-explore",
    "pathfold-prove",
    "pathfold-compare",
    "pathfold-suite",
    "pathfold-record",
    "pathfold-deferred",
    "pathfold-flow",
    "pathfold-front",
    "pathfold-ir",
    "pathfold-smt",
    "pathfold-triage",
    "pathfold-wire",
];

/// Optimising would take minutes and show nothing. Other people's crates are built as in the checkout, so that the
/// tests' builds of them serve again, and ours without debug assertions, as in a release.
const PROFILE: &str = "\
[profile.dev]
debug = false
incremental = false
[profile.dev.package]
lang-c.opt-level = 1
";

/// Needs built-in headers and a function of the built-in runtime for its fault, and Z3 for its assertion.
const PROGRAM: &str = "\
#include <assert.h>
#include <stdlib.h>
#include <sys/types.h>
int mix(float a, float b, unsigned char c) {
    assert(!(a > 1 && b > 1) || a * b >= a || c);
    return div(7, 7).quot / (c - 1);
}
";

pub(crate) fn check(shell: &Shell) -> Result<()> {
    let outside = tempfile::tempdir()?;
    from_packages(shell, outside.path())
}

/// No registry has this version yet, so the unpacked packages stand in for one.
fn from_packages(shell: &Shell, home: &Path) -> Result<()> {
    let packed = shell.root.join("target/install");
    let mut package = shell.command("cargo package --quiet --no-verify --allow-dirty --target-dir");
    package.arg(&packed).args(PUBLISHED.map(|name| format!("--package={name}"))).run()?;

    let folder = |name| format!("{name}-{}", env!("CARGO_PKG_VERSION"));
    let mut manifest =
        format!("[workspace]\nmembers = ['{}']\nresolver = '3'\n[patch.crates-io]\n", folder("pathfold-cli"));
    for name in PUBLISHED {
        let archive = packed.join(format!("package/{}.crate", folder(name)));
        shell.command("tar -xmzf").arg(archive).current_dir(home).read()?;
        if name != "pathfold-cli" {
            manifest += &format!("{name}.path = '{}'\n", folder(name));
        }
    }
    manifest += PROFILE;
    manifest.extend(PUBLISHED.map(|name| format!("{name}.debug-assertions = false\n")));
    fs::write(home.join("Cargo.toml"), manifest)?;
    // The checkout's versions of the other crates, less those that only the page needs.
    fs::copy(shell.root.join("Cargo.lock"), home.join("Cargo.lock"))?;
    shell.command("cargo update --quiet --workspace").current_dir(home).run()?;
    install_and_try(shell, home, &folder("pathfold-cli"))
}

fn install_and_try(shell: &Shell, home: &Path, package: &str) -> Result<()> {
    let mut install = shell.command("cargo install --quiet --debug --locked --root . --target-dir");
    install.arg(shell.root.join("target/install")).args(["--path", package]).current_dir(home);
    install.env("CARGO_BUILD_BUILD_DIR", shell.target()).run()?;

    fs::write(home.join("a.c"), PROGRAM)?;
    let mut check = shell.program(&home.join(format!("bin/pathfold{}", env::consts::EXE_SUFFIX)));
    check.args(["check", "a.c", "--format", "json"]).current_dir(home);
    let output = check.env("PATH", "").env_remove("PATHFOLD_Z3").output()?;
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let advice = report["cuts"][0]["message"].as_str().unwrap_or_default();
    ensure!(
        report["findings"][0]["kind"] == "division-by-zero" && advice.contains("install Z3"),
        "the installed program should find the fault and say how to get Z3: {output:?}"
    );
    Ok(())
}
