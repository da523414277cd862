//! Installs what is missing. Every step does nothing if its tool is already there.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{Run, Shell};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "trunk@0.21.14";
/// `www/split-engine.js` is tested with this one.
const BINARYEN: &str = "binaryen=121";
/// The version that the npm package `z3-solver` holds, so that the page and the command line agree.
const Z3: &str = "z3-solver==5.1.0.0";

/// Everything that building the site needs.
pub(crate) fn site(shell: &mut Shell) -> Result<()> {
    npm_packages(shell)?;
    wasm_target(shell)?;
    trunk(shell)?;
    wasm_opt(shell);
    wasm_bindgen(shell)
}

/// A Z3 program, which the children of `shell` find as `pathfold` does.
pub(crate) fn z3(shell: &mut Shell) -> Result<()> {
    let home = shell.cache.join("z3");
    shell.prefer(home.join("bin"));
    if env::var_os("PATHFOLD_Z3").is_some() || shell.find(&["z3"]).is_some() {
        return Ok(());
    }
    let advice = "cannot install Z3 with Python's pip. Install `z3` with your package manager \
                  (apt install z3, brew install z3), or set PATHFOLD_Z3 to the program";
    let mut python = shell.program(&shell.find(&["python3", "python"]).context(advice)?);
    python.args(["-m", "pip", "install", "--quiet", "--upgrade", "--only-binary=:all:", Z3, "--target"]);
    python.arg(home).run().context(advice)?;
    shell.find(&["z3"]).map(drop).context(advice)
}

/// The headless shell has no windows to draw, which halves the cost of a test.
pub(crate) fn chromium(shell: &Shell) -> Result<PathBuf> {
    let names = [
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome",
    ];
    browser(shell, "PATHFOLD_CHROMIUM", &names).context(
        "the browser tests need Chromium or Chrome. Install one (apt install chromium-headless-shell, \
         brew install --cask google-chrome), or set PATHFOLD_CHROMIUM to the program",
    )
}

pub(crate) fn firefox(shell: &Shell) -> Option<PathBuf> {
    let names = ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"];
    browser(shell, "PATHFOLD_FIREFOX", &names)
}

fn browser(shell: &Shell, variable: &str, names: &[&str]) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).or_else(|| shell.find(names))
}

fn npm_packages(shell: &Shell) -> Result<()> {
    ensure!(shell.find(&["npm"]).is_some(), "the site needs Node.js 20 or later, with npm");
    let modified = |file: &str| fs::metadata(shell.www().join(file)).and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    shell.command("npm ci --no-audit --no-fund").current_dir(shell.www()).run()
}

fn wasm_target(shell: &mut Shell) -> Result<()> {
    if has_wasm_target(shell)? {
        return Ok(());
    }
    let conda = shell.cache.join("toolchain");
    if !conda.join("bin/trunk").exists() {
        if shell.command("rustup target add").arg(WASM).run().is_ok() && has_wasm_target(shell)? {
            return Ok(());
        }
        if shell.find(&["micromamba"]).is_none() {
            bail!("Rust's {WASM} target is missing. Install it the way you installed Rust");
        }
        from_conda_forge(shell, "--file crates/xtask/conda-toolchain.txt", &conda)?;
    }
    shell.prefer(conda.join("bin"));
    Ok(())
}

fn from_conda_forge(shell: &Shell, packages: &str, home: &Path) -> Result<()> {
    let create = format!("micromamba create --quiet --yes --channel conda-forge {packages} --prefix");
    shell.command(&create).arg(home).run()
}

fn has_wasm_target(shell: &Shell) -> Result<bool> {
    let libraries = shell.command("rustc --print target-libdir --target").arg(WASM).read()?;
    Ok(Path::new(&libraries).is_dir())
}

fn trunk(shell: &mut Shell) -> Result<()> {
    let home = shell.cache.join("trunk");
    shell.prefer(home.join("bin"));
    if shell.find(&["trunk"]).is_some() {
        return Ok(());
    }
    // Trunk only starts other programs, so optimising it would buy nothing.
    shell
        .command("cargo install --locked --debug --config profile.dev.debug=false")
        .args([TRUNK, "--root"])
        .arg(home)
        .run()
}

/// Failing this, Trunk fetches one from GitHub, which a machine with only package mirrors can't reach.
fn wasm_opt(shell: &mut Shell) {
    let home = shell.cache.join("binaryen");
    shell.prefer(home.join("bin"));
    if shell.find(&["wasm-opt"]).is_some() {
        return;
    }
    if shell.find(&["micromamba"]).is_none() || from_conda_forge(shell, BINARYEN, &home).is_err() {
        eprintln!("Trunk will fetch wasm-opt from GitHub. To do without, install the package `binaryen`.");
    }
}

/// The program must have exactly the version of the library.
fn wasm_bindgen(shell: &mut Shell) -> Result<()> {
    let id = shell.command("cargo pkgid wasm-bindgen-shared").read()?;
    let (_, version) = id.rsplit_once('@').context("Cargo.lock does not name wasm-bindgen's version")?;
    let directory = shell.cache.join(format!("wasm-bindgen-{version}")).join("bin");
    shell.prefer(directory.clone());
    if shell.command("wasm-bindgen --version").read().is_ok_and(|it| it.split(' ').nth(1) == Some(version)) {
        return Ok(());
    }
    let build = shell.cache.join("build");
    let command = "cargo build --package xtask --bin bindgen --features bindgen --profile tool --target-dir";
    shell.command(command).arg(&build).run()?;
    fs::create_dir_all(&directory)?;
    fs::rename(
        build.join(format!("tool/bindgen{EXE_SUFFIX}")),
        directory.join(format!("wasm-bindgen{EXE_SUFFIX}")),
    )?;
    Ok(fs::remove_dir_all(build)?)
}
