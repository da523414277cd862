//! How time and memory grow when a program has ten times as much of something.

use std::fs;

use anyhow::{Result, bail};

use super::measure::{self, Measured};
use super::{Bench, heading};

/// What there is much of, how many in the smaller program, and the text. Of its parts between `|`, every
/// second is repeated, with `@` for its number.
const SHAPES: [(&str, usize, &str); 11] = [
    ("Statements", 2000, "int main(void) { unsigned s = nondet_int(); |s = s * 3 + @;\n| return s & 1; }"),
    ("Functions", 2000, "|int f@(int x) { return x ^ @; }\n|int main(void) { int s = 0; |s = f@(s);\n|}"),
    ("Local arrays", 2000, "int main(void) { |int v@[2] = {1};\n|}"),
    ("Globals", 2000, "|int g@ = @;\n|int main(void) { int s = 0; |s ^= g@;\n|}"),
    ("Members", 2000, "struct { |int m@;\n|} g; int main(void) { |g.m@ = 1;\n|}"),
    ("Macros", 2000, "|#define M@ @\n|int main(void) { int s = 0; |s ^= M@;\n|}"),
    ("Values in an initialiser", 20_000, "int t[] = { |@,\n|}; int main(void) { return t[3]; }"),
    ("Loops", 2000, "int main(void) { int s = 0; |for (int i = 0; i < 2; i++) s++;\n|}"),
    ("Branches on inputs", 2000, "int main(void) { |{ int v = nondet_int(); if (v > 0) v = 1; }\n|}"),
    ("Entry functions", 500, "|int f@(int x) { if (x > @) return 1; return 0; }\n|"),
    (
        "Cases of a switch on an input",
        200,
        "int main(void) { switch (nondet_int()) { |case @: return 1;\n|} }",
    ),
];

pub(super) fn measure(bench: &Bench) -> Result<()> {
    heading("Growth", "Much of | N | ms | MB | At 10 N, ms | MB | Time grows");
    for (name, count, text) in SHAPES {
        let (small, large) = (check(bench, text, count)?, check(bench, text, 10 * count)?);
        let cost = |run: &Measured| format!("{:.0} | {:.0}", run.milliseconds, run.megabytes);
        let factor = large.milliseconds / small.milliseconds;
        println!("| {name} | {count} | {} | {} | {factor:.0} times |", cost(&small), cost(&large));
    }
    Ok(())
}

fn check(bench: &Bench, text: &str, count: usize) -> Result<Measured> {
    let parts = text.split('|').zip([1, count].into_iter().cycle());
    let source: String =
        parts.flat_map(|(part, times)| (0..times).map(move |n| part.replace('@', &n.to_string()))).collect();
    let path = bench.scratch()?.join("growth.c");
    fs::write(&path, source)?;
    let run = measure::typical(|| {
        let mut command = bench.pathfold("check --format json");
        command.arg(&path);
        command
    })?;
    match run.gap() {
        Some(gap) => bail!("{} is incomplete: {gap}", path.display()),
        None => Ok(run),
    }
}
