//! How time and memory grow when a program has ten times as much of something.

use std::fs;

use anyhow::{Result, bail};

use super::measure::{self, Measured};
use super::{Bench, heading};

/// What there is much of, how many in the smaller program, and the text. Of its parts between `|`, every
/// second is repeated, with `@` for its number. `$` is how many there are.
const SHAPES: [(&str, usize, &str); 19] = [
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
    (
        "Entries of a table that an input indexes",
        1000,
        "int t[] = { |@ * 7 % 1000 + 1,\n|}; int main(void) { unsigned k = nondet_int(); return k < $ ? 100 / t[k] : 0; }",
    ),
    (
        "Leaks",
        500,
        "void *malloc(unsigned long); int main(void) { if (nondet_int() > 3) return 0; |{ char *p = malloc(@ + 1); }\n|}",
    ),
    (
        "Findings in the cases of a switch",
        200,
        "int main(void) { int z = 0; switch (nondet_int()) { |case @: return 1 / z;\n|} }",
    ),
    (
        "Findings one after the other",
        200,
        "int main(void) { int x = nondet_int(), z = 0; |if (x == @) return 1 / z;\n|}",
    ),
    (
        "Iterations up to an input",
        200,
        "int main(void) { int n = nondet_int(), s = 0; if (n <= $) for (int i = 0; i < n; i++) s++; return s; }",
    ),
    (
        "Levels of recursion up to an input",
        200,
        "int f(int n) { return n <= 0 ? 0 : 1 + f(n - 1); } int main(void) { int n = nondet_int(); return n > $ ? 0 : f(n); }",
    ),
    ("Parameters that are tested", 300, "int f(|int p@, |int s) { |if (p@ > 0) s = 1;\n| return s; }"),
    ("Pointer parameters", 300, "int f(|int *p@, int n@, |int s) { |s ^= *p@;\n| return s; }"),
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
    let text = text.replace('$', &count.to_string());
    let parts = text.split('|').zip([1, count].into_iter().cycle());
    let source: String =
        parts.flat_map(|(part, times)| (0..times).map(move |n| part.replace('@', &n.to_string()))).collect();
    let path = bench.scratch()?.join("growth.c");
    fs::write(&path, source)?;
    let run = measure::typical(|| {
        let mut command = bench.pathfold("check --format json --loop-bound 1000000");
        command.arg(&path);
        command
    })?;
    match run.gap() {
        Some(gap) => bail!("{} is incomplete: {gap}", path.display()),
        None => Ok(run),
    }
}
