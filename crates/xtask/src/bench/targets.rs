//! Speed and memory on the programs in `fixtures/scaling`, against the project's targets.

use std::fs;

use anyhow::{Result, bail};

use super::cases::c_files;
use super::measure::{self, Measured};
use super::{Bench, heading, peers};
use crate::shell::Run;

/// A program and its size, the speed-up over KLEE that we aim at, and the milliseconds that KLEE 3.2 took when
/// it was recorded as docs/benchmarks.md describes.
const AGAINST_KLEE: [(&str, u32, f64, f64); 3] =
    [("calls", 20, 1000.0, 71_000.0), ("count", 20, 1000.0, 37_000.0), ("sort", 6, 50.0, 48_000.0)];

pub(super) fn measure(bench: &Bench) -> Result<()> {
    heading("Targets", "Work | Target | Measured | Holds");
    against_klee(bench)?;
    completion(bench)?;
    growth(bench)?;
    cost_of_merging(bench)?;
    share_without_z3(bench)
}

fn against_klee(bench: &Bench) -> Result<()> {
    for (name, size, target, recorded) in AGAINST_KLEE {
        let ours = check(bench, name, size, "values")?.milliseconds;
        let (klee, origin) = match peers::klee(bench, &source(name), size)? {
            Some(measured) => (measured, "in this run"),
            None => (recorded, "as recorded; KLEE was not run"),
        };
        let measured =
            format!("{:.0} times: {ours:.1} ms against {:.0} s ({origin})", klee / ours, klee / 1e3);
        row(
            &format!("`{name}.c`, N={size}"),
            &format!("at least {target} times KLEE's speed"),
            &measured,
            klee / ours >= target,
        );
    }
    Ok(())
}

fn completion(bench: &Bench) -> Result<()> {
    for (merge, most) in [("join", 5051), ("values", 101)] {
        let run = check(bench, "count", 100, merge)?;
        let total = run.stat("paths") + run.stat("merged");
        let target = format!("complete, with at most {most} paths and merges");
        row(
            &format!("`count.c`, N=100, `{merge}`"),
            &target,
            &format!("{total}, in {:.1} ms", run.milliseconds),
            total <= most,
        );
    }
    let run = check(bench, "sort", 7, "values")?;
    row("`sort.c`, N=7", "complete", &format!("{:.0} ms", run.milliseconds), true);
    Ok(())
}

pub(super) fn against_gcc(bench: &Bench) -> Result<Measured> {
    const SIZE: u32 = 1_000_000;
    let native = bench.scratch()?.join("sieve");
    bench.shell.command(&format!("gcc -O0 -DN={SIZE} {} -o", source("sieve"))).arg(&native).read()?;
    let gcc = measure::typical(|| bench.shell.program(&native))?.milliseconds;
    let run = check(bench, "sieve", SIZE, "values")?;
    let ours = run.milliseconds;
    let measured = format!("{:.0} times: {ours:.0} ms against {gcc:.1} ms", ours / gcc);
    row(
        &format!("`sieve.c`, N={SIZE}"),
        "at most 45 times the time of `gcc -O0`",
        &measured,
        ours / gcc <= 45.0,
    );
    Ok(run)
}

fn growth(bench: &Bench) -> Result<()> {
    let (small, large) = (check(bench, "calls", 10, "none")?, check(bench, "calls", 20, "none")?);
    let measured = format!(
        "{:.1} MB and {:.1} MB; N=20 takes {:.0} ms",
        small.megabytes, large.megabytes, large.milliseconds
    );
    let holds = large.megabytes <= 1.1 * small.megabytes;
    row("`calls.c`, `none`, N=10 and N=20", "the same peak memory, within 10%", &measured, holds);

    let (small, large) = (check(bench, "calls", 1_000, "exit")?, check(bench, "calls", 10_000, "exit")?);
    let cost = |run: &Measured| format!("{:.1} ms, {:.1} MB", run.milliseconds, run.megabytes);
    let holds = large.milliseconds <= 11.0 * small.milliseconds && large.megabytes <= 11.0 * small.megabytes;
    let target = "time and memory grow linearly: at most 11 times";
    row(
        "`calls.c`, `exit`, N=1000 and N=10000",
        target,
        &format!("{} and {}", cost(&small), cost(&large)),
        holds,
    );
    Ok(())
}

/// The modes take turns, and each counts its best run, since the differences are as small as the noise.
fn cost_of_merging(bench: &Bench) -> Result<()> {
    const MODES: [&str; 4] = ["none", "exit", "join", "values"];
    for (name, size) in [("sort", 7), ("sieve", 1_000_000)] {
        let mut best = [f64::INFINITY; MODES.len()];
        for _ in 0..5 {
            for (best, merge) in best.iter_mut().zip(MODES) {
                *best = best.min(measure::once(command(bench, name, size, merge))?.milliseconds);
            }
        }
        let extra = best.map(|time| 100.0 * (time / best[0] - 1.0));
        let parts: Vec<_> =
            MODES.iter().zip(extra).skip(1).map(|(mode, extra)| format!("`{mode}` {extra:+.0}%")).collect();
        let work = format!("`{name}.c`, N={size}, where merging saves nothing");
        row(&work, "at most 15% slower than `none`", &parts.join(", "), extra.iter().all(|&it| it <= 15.0));
    }
    Ok(())
}

fn share_without_z3(bench: &Bench) -> Result<()> {
    let (mut queries, mut z3_queries) = (0, 0);
    let fixtures = c_files(&bench.shell.root.join("fixtures"))?;
    for fixture in &fixtures {
        let source = fs::read_to_string(fixture)?;
        let options = source.lines().find_map(|line| line.strip_prefix("// options:")).unwrap_or_default();
        let mut command = bench.pathfold(&format!("check --format json {options}"));
        command.arg(fixture);
        let run = measure::once(command)?;
        queries += run.stat("queries");
        z3_queries += run.stat("z3_queries");
    }
    let share = 100.0 * (queries - z3_queries) as f64 / queries as f64;
    let work = format!("Queries answered without Z3, over {} fixtures", fixtures.len());
    row(&work, "at least 90%", &format!("{share:.1}% of {queries}"), share >= 90.0);
    Ok(())
}

/// The cost of an incomplete run would mean nothing.
fn check(bench: &Bench, name: &str, size: u32, merge: &str) -> Result<Measured> {
    let run = measure::typical(|| command(bench, name, size, merge))?;
    match run.gap() {
        Some(gap) => bail!("{name}.c with N={size} and `{merge}` is incomplete: {gap}"),
        None => Ok(run),
    }
}

fn command(bench: &Bench, name: &str, size: u32, merge: &str) -> std::process::Command {
    let budgets = "--max-steps 10000000000 --timeout 300";
    bench.pathfold(&format!("check --format json {budgets} --merge {merge} -DN={size} {}", source(name)))
}

fn source(name: &str) -> String {
    format!("fixtures/scaling/{name}.c")
}

pub(super) fn row(work: &str, target: &str, measured: &str, holds: bool) {
    println!("| {work} | {target} | {measured} | {} |", if holds { "yes" } else { "**no**" });
}
