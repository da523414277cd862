//! `cargo xtask fuzz`: libFuzzer on one of the readers in `crates/fuzz`.

use std::{env, fs};

use anyhow::{Result, ensure};

use crate::shell::{Run, Shell};

/// Coverage and comparisons guide the mutations. These options need no nightly compiler.
const INSTRUMENT: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub(crate) fn run(shell: &Shell, reader: &str, seconds: u32) -> Result<()> {
    let seeds = shell.root.join("crates/fuzz/seeds").join(reader);
    ensure!(seeds.is_dir(), "name a reader: source, program, link, sarif or z3");
    let home = shell.root.join("target/fuzzing");
    // With a target named, build scripts are not instrumented.
    let host = shell.command("rustc --print host-tuple").read()?;
    let mut build = shell.command("cargo build --package pathfold-fuzz --features libfuzzer --profile fuzz");
    build.args(["--target", &host, "--target-dir"]).arg(&home).env("RUSTFLAGS", INSTRUMENT).run()?;

    let corpus = home.join("corpus").join(reader);
    fs::create_dir_all(&corpus)?;
    let mut fuzzer = shell.program(&home.join(host).join(format!("fuzz/fuzz{}", env::consts::EXE_SUFFIX)));
    fuzzer.current_dir(&home).env("PATHFOLD_READER", reader).arg(corpus).arg(seeds);
    if matches!(reader, "source" | "program") {
        fuzzer.arg(shell.root.join("fixtures"));
    }
    fuzzer.args(["-max_len=4096", "-timeout=20", "-rss_limit_mb=2048", "-print_final_stats=1"]);
    fuzzer.arg(format!("-max_total_time={seconds}")).run()
}
