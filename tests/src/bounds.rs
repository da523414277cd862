//! Bounds and budgets: what is left unexplored is said aloud, and never hides a shallow fault.

use pathfold::{
    Analysis, CutReason, Kind, Merge, Options, Progress, Report, Size, Verdict, Z3, Z3Backend, Z3Error,
};
use pathfold_explore::{Exploration, Setup};
use pathfold_smt::SharedZ3;

use crate::{analyse, compile, finish, options, start};

fn check(flags: &str, source: &str) -> Report {
    analyse(source, &options(flags))
}

fn cuts(report: &Report) -> Vec<(CutReason, u32)> {
    report.cuts.iter().map(|cut| (cut.reason, cut.place.line)).collect()
}

fn findings(report: &Report) -> Vec<(Kind, u32)> {
    report.findings.iter().map(|finding| (finding.kind, finding.place.line)).collect()
}

#[test]
fn a_forking_loop_is_cut_at_its_line_in_every_mode() {
    for merge in Merge::ALL {
        let source = "int main(void) {\n while (__VERIFIER_nondet_bool()) {}\n}";
        let report = check(&format!("--merge {merge} --loop-bound 5"), source);
        assert_eq!((report.verdict, cuts(&report)), (Verdict::Unknown, vec![(CutReason::LoopBound, 2)]));
    }
}

#[test]
fn a_forking_recursion_is_cut_but_a_concrete_one_is_not() {
    let forking = "void down(void) {\n if (__VERIFIER_nondet_bool())\n down(); }\nint main(void) { down(); }";
    assert_eq!(cuts(&check("--loop-bound 5", forking)), [(CutReason::LoopBound, 3)]);
    let concrete = "void down(int n) { if (n) down(n - 1); }\nint main(void) { if (__VERIFIER_nondet_bool()) down(500); }";
    assert_eq!(check("--loop-bound 5", concrete).verdict, Verdict::Safe);
}

const READS_A_LINE: &str = "#include <stdio.h>
    int main(void) {
        char s[SIZE];
        int c, i = 0;
        while ((c = getchar()) != '\\n' && c != EOF) s[i++] = c;
    }";

#[test]
fn the_search_goes_as_deep_as_an_array_is_long() {
    for size in [80, 2000] {
        let report = check(&format!("-DSIZE={size}"), READS_A_LINE);
        assert_eq!((findings(&report), report.complete), (vec![(Kind::OutOfBounds, 5)], true));
        assert_eq!(report.findings[0].witness.stdin.len(), size + 1);
    }
}

#[test]
fn a_loop_bound_that_is_set_is_kept_and_named() {
    let report = check("-DSIZE=80 --loop-bound 64", READS_A_LINE);
    assert_eq!(report.sentence(), "no fault for up to 64 iterations");
}

#[test]
fn a_deep_fault_is_reached_though_its_stage_explodes() {
    for reading in [
        "while (__VERIFIER_nondet_bool()) v[n++] = __VERIFIER_nondet_int();",
        "for (;;) { if (__VERIFIER_nondet_bool()) break; v[n++] = __VERIFIER_nondet_int(); }",
    ] {
        let source = format!(
            "unsigned long history;
            int main(void) {{
                int v[100], n = 0;
                {reading}
                for (int i = 0; i < n; i++) for (int j = 0; j < v[i]; j++) history = history * 3 + i;
            }}"
        );
        let options = options("--merge none");
        let mut analysis = start(&compile(&source, &options).unwrap(), &options).unwrap();
        analysis.advance(1 << 22);
        assert_eq!(findings(&analysis.report()), [(Kind::OutOfBounds, 4)]);
    }
}

#[test]
fn a_witness_takes_as_few_rounds_as_its_fault_needs() {
    for (least, merge) in [0, 1, 7, 37].into_iter().zip(Merge::ALL) {
        let looping = "int n = 0; while (__VERIFIER_nondet_bool()) n++; return n;";
        let recursive = "return __VERIFIER_nondet_bool() ? count() + 1 : 0;";
        for count in [looping, recursive] {
            let source =
                format!("int count(void) {{ {count} }} int main(void) {{ assert(count() < {least}); }}");
            let report = check(&format!("--merge {merge}"), &source);
            assert_eq!(report.findings[0].witness.inputs.len(), least + 1, "{merge}: {count}");
        }
    }
}

#[test]
fn a_stopped_run_says_what_its_small_stages_have_covered() {
    let source = "unsigned long history;
        int main(void) {
            for (int i = 0; i < 60 && __VERIFIER_nondet_bool(); i++)
                if (__VERIFIER_nondet_bool()) history = history * 2; else history = history * 2 + 1;
        }";
    let covered = |steps| {
        let report = check(&format!("--merge none --max-steps {steps}"), source);
        assert_eq!(report.cuts[0].reason, CutReason::MaxSteps);
        let most = report.covered[&Size::Iterations];
        assert_eq!(report.sentence(), format!("no fault for up to {most} iterations"));
        most
    };
    assert!((2..covered(400_000)).contains(&covered(10_000)));
}

#[test]
fn a_loop_that_ends_by_itself_pays_little_for_the_small_stages() {
    let source = "int main(void) {
        unsigned n = __VERIFIER_nondet_uint(), sum = 0;
        for (int i = 0; i < 100000; i++) sum += i;
        for (unsigned i = 0; i < n && n <= 40; i++) sum += i;
    }";
    let code = compile(source, &Options::default()).unwrap();
    let (code, setup, z3) = (code.code(), Setup::new(Options::default()), SharedZ3::new(Absent));
    let entries = code.entries(None).unwrap();
    let mut alone = Exploration::single_pass(&code, setup.clone(), entries[0], z3.clone());
    let mut whole = Exploration::new(&code, setup, entries, z3);
    assert_eq!([alone.advance(u64::MAX), whole.advance(u64::MAX)], [Progress::Done; 2]);
    assert!(whole.report().complete && whole.work() < alone.work() * 115 / 100);
}

#[test]
fn an_endless_loop_is_cut_and_an_endless_recursion_overflows_the_stack() {
    assert_eq!(
        cuts(&check("--max-steps 5000", "int main(void) { for (;;) {} }")),
        [(CutReason::MaxSteps, 1)]
    );
    assert_eq!(findings(&check("", "int main(void) { return main(); }")), [(Kind::StackOverflow, 1)]);
}

#[test]
fn a_path_that_takes_too_much_memory_is_cut() {
    let source = "char huge[1L << 40];\nint main(void) { for (long i = 0;; i += 256) huge[i] = 1; }";
    assert_eq!(cuts(&check("", source)), [(CutReason::Limit, 2)]);
}

#[test]
fn what_is_unsupported_counts_only_where_a_path_reaches_it() {
    let program = |test| {
        format!(
            "int main(void) {{\n unsigned x = __VERIFIER_nondet_uint();\n if ({test})\n __asm__(\"nop\"); }}"
        )
    };
    assert_eq!(check("", &program("x > 5 && x < 3")).verdict, Verdict::Safe);
    assert_eq!(cuts(&check("", &program("x > 5"))), [(CutReason::Unsupported, 4)]);
}

const EXPLOSION: &str = "unsigned long history;
void explode(void) {
    for (int i = 0; i < 60; i++)
        if (__VERIFIER_nondet_bool()) history = history * 2; else history = history * 2 + 1;
    while (history % 2) history /= 2;
}
";

#[test]
fn a_shallow_fault_does_not_hide_behind_an_explosion() {
    let main = "int main(void) {
        int x = __VERIFIER_nondet_int();
        if (x == 1) explode(); else if (x == 2) for (;;) {} else if (x == 3) explode();
        else return 1 / (x - 4 == 0 ? 0 : 1);
    }";
    for merge in Merge::ALL {
        let report = check(
            &format!("--merge {merge} --max-steps 8000 --no-check signed-overflow"),
            &format!("{EXPLOSION}{main}"),
        );
        assert_eq!(
            (findings(&report), report.complete),
            (vec![(Kind::DivisionByZero, 10)], false),
            "{merge}"
        );
    }
}

#[test]
fn a_function_that_explodes_does_not_hide_the_next() {
    let report = check(
        "--merge none --max-steps 8000",
        &format!("{EXPLOSION}unsigned share(unsigned n) {{ return 1 / n; }}"),
    );
    assert_eq!(findings(&report), [(Kind::DivisionByZero, 7)]);
}

#[test]
fn branch_coverage_stops_early_and_says_so() {
    let main = "int main(void) { explode(); return __VERIFIER_nondet_bool() ? 0 : 1 / (int)(history & 0); }";
    let report = check("--merge none --coverage branches", &format!("{EXPLOSION}{main}"));
    assert_eq!(findings(&report), [(Kind::DivisionByZero, 7)]);
    assert!(
        report.stats.paths < 1000
            && report.cuts.iter().all(|cut| cut.reason == CutReason::Coverage)
            && !report.complete
    );
}

#[test]
fn a_program_without_inputs_is_told_how_to_get_one() {
    assert!(check("", "int main(void) { return 0; }").notes[0].contains("__VERIFIER_nondet_int"));
    assert!(check("", "int main(void) { return __VERIFIER_nondet_int(); }").notes.is_empty());
}

#[test]
fn going_on_after_a_fault_does_the_part_that_is_in_bounds() {
    let source = "#include <string.h>
        struct { char name[4]; int after; } s;
        int main(void) {
            memcpy(s.name, \"abcdefg\", 8);
            return 1 / (s.after + s.name[3] - 'd');
        }";
    assert_eq!(findings(&check("", source)), [(Kind::OutOfBounds, 4)]);
    assert_eq!(
        findings(&check("--on-fault continue", source)),
        [(Kind::OutOfBounds, 4), (Kind::DivisionByZero, 5)]
    );
}

struct Absent;

impl Z3Backend for Absent {
    fn eval(&mut self, _: &str) -> Result<String, Z3Error> {
        Err(Z3Error::Unavailable("there is no Z3".to_owned()))
    }
}

fn check_without_z3(source: &str) -> Report {
    let options = Options::default();
    let program = compile(source, &options).expect("the program compiles");
    finish(Analysis::new(&program, &options, Z3::new(Absent)).expect("the program has a main"))
}

#[test]
fn what_the_solver_cannot_decide_is_not_safe() {
    let source = "int main(void) {
        unsigned a = __VERIFIER_nondet_uint();
        assert((unsigned)(double)a == a);
    }";
    let report = check_without_z3(source);
    assert_eq!((report.verdict, cuts(&report)), (Verdict::Unknown, vec![(CutReason::Solver, 3)]));
}

#[test]
fn few_inputs_are_tried_whole() {
    let collatz = |most_steps| {
        format!(
            "int main(void) {{
                int n, steps = 0;
                if (scanf(\"%d\", &n) != 1 || n < -3 || n > 1000) return 0;
                for (; n > 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
                assert(steps <= {most_steps});
            }}"
        )
    };
    assert_eq!(check_without_z3(&collatz(178)).verdict, Verdict::Safe);
    let report = check_without_z3(&collatz(177));
    assert_eq!((findings(&report), report.complete), (vec![(Kind::Assertion, 5)], true));
    assert!(report.findings[0].witness.stdin.starts_with(b"871"));
}

/// A Z3 that gives up on every short try. At the first long one it pauses the run, or else refutes the query.
struct Slow {
    is_waited_for: bool,
}

impl Z3Backend for Slow {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        let answer = match (script.contains(":rlimit 30000000"), self.is_waited_for) {
            (false, _) => "unknown",
            (true, true) => "unsat",
            (true, false) => return Err(Z3Error::NotReady),
        };
        Ok(format!("(:rlimit 0) {answer} (:rlimit 5)"))
    }
}

#[test]
fn a_hard_query_gets_its_time_after_the_other_paths() {
    let source = "int main(void) {
        unsigned a = __VERIFIER_nondet_uint();
        if (a > 9) assert((unsigned)(double)a == a);
        else return 1 / a;
    }";
    let options = Options::default();
    let program = compile(source, &options).expect("the program compiles");
    let start = |is_waited_for| Analysis::new(&program, &options, Z3::new(Slow { is_waited_for })).unwrap();
    let mut waiting = start(false);
    assert_eq!(waiting.advance(u64::MAX), pathfold::Progress::NeedsZ3);
    assert_eq!(findings(&waiting.report()), [(Kind::DivisionByZero, 4)]);
    let report = finish(start(true));
    assert_eq!((findings(&report), report.complete), (vec![(Kind::DivisionByZero, 4)], true));
}

#[test]
fn text_that_is_too_hard_is_split_by_its_length() {
    let source = "int main(void) {
        char line[8];
        int numbers[3], count = 0;
        if (fgets(line, sizeof line, stdin))
            for (char *word = strtok(line, \",\"); word; word = strtok(0, \",\"))
                numbers[count++] = atoi(word);
    }";
    let report = check_without_z3(source);
    assert_eq!((findings(&report), report.complete), (vec![(Kind::OutOfBounds, 6)], true));
}
