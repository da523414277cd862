//! What a report says of proofs. The programs in `fixtures/proofs` are also checked like all fixtures.

use pathfold::{CutReason, Kind, Merge, Report, Verdict};

use crate::fixtures::Fixture;
use crate::{analyse, options};

fn check(body: &str, flags: &str) -> Report {
    let source = format!("#include <assert.h>\n#include <stdlib.h>\nint nondet_int(void);\n{body}");
    analyse(&source, &options(flags))
}

fn unproved(report: &Report) -> Vec<(Kind, &str)> {
    let cuts = report.cuts.iter().filter(|cut| cut.reason == CutReason::Unproved);
    cuts.map(|cut| (cut.kind.expect("an unproved check has a kind"), cut.message.as_str())).collect()
}

#[test]
fn what_stays_open_is_named_by_check() {
    let report = Fixture::load("proofs/counts_without_end.c").analyse(Merge::Values);
    assert_eq!(
        report.sentence(),
        "the assertion is proved; `all++` may overflow, after more than two billion rounds"
    );
    assert_eq!(
        Vec::from_iter(report.proved.iter().map(|it| (it.kind, it.place.line))),
        [(Kind::Assertion, 13)]
    );
    let [invariant] = &report.invariants[..] else { panic!("{:?}", report.invariants) };
    assert_eq!((invariant.place.line, invariant.invariant.as_str()), (8, "lines >= 0 && lines <= all"));
}

#[test]
fn an_invariant_is_stated_only_if_each_caller_keeps_it() {
    let program =
        "static void count(int k) { int i = 0; while (k > 5 ? i < k : nondet_int()) if (i < k) i++; }
        void open_ended(void) { count(5); }";
    assert_eq!(check(program, "").invariants.len(), 1);
    assert!(check(&format!("{program} void counted(void) {{ count(9); }}"), "").invariants.is_empty());
}

#[test]
fn a_bound_that_is_set_is_kept() {
    let program = "void f(void) { int s = 1; while (nondet_int()) s = 0; }";
    assert_eq!(check(program, "").verdict, Verdict::Safe);
    let bounded = check(program, "--loop-bound 64");
    assert_eq!((bounded.verdict, bounded.cuts[0].reason), (Verdict::Unknown, CutReason::LoopBound));
}

#[test]
fn a_failed_proof_says_how_deep_to_search() {
    let report = check(
        "void f(int k) { int n = 0; while (nondet_int() && n < 20 * 20) n++; assert(n / 10 < 3 * 9); }",
        "",
    );
    assert_eq!((report.findings[0].kind, report.complete), (Kind::Assertion, true));
}

#[test]
fn a_late_write_of_any_kind_is_not_overlooked() {
    let late = [
        ("int x = 1;", "x = 0", "assert(x)"),
        ("static int x = 1;", "x = 0", "assert(x)"),
        ("int a[3] = {1, 1, 1};", "a[n % 3] = 0", "assert(a[0] && a[1] && a[2])"),
        ("struct { int a[2], b; } s = {{1, 1}, 1};", "s.b = s.a[n % 2] = 0", "assert(s.b)"),
        ("int x = 1, *p = &x;", "p = 0", "*p = 2"),
        ("int x = 1, y;", "x = y", "assert(x)"),
        ("char s[2] = \"1\";", "s[1] = '2'", "atoi(s)"),
        ("int *p = calloc(1, 4); if (!p) return;", "*p = 1", "assert(!*p); free(p)"),
        ("int *p = calloc(1, 4);", "p = 0", "free(p)"),
    ];
    for (before, write, after) in late {
        let body = format!(
            "void f(void) {{ {before} unsigned n = 0; while (nondet_int()) if (++n == 3000000) {write}; {after}; }}"
        );
        assert_eq!(check(&body, "").verdict, Verdict::Unknown, "{write}");
        assert_eq!(check(&body.replace(write, "n = 0"), "").verdict, Verdict::Safe, "without {write}");
    }
}

#[test]
fn a_loop_that_may_stand_still_is_not_safe() {
    let report = check("void f(unsigned n) { unsigned i = 0; while (i < n) if (i != 3000000) i++; }", "");
    assert_eq!(unproved(&report), [(Kind::EndlessLoop, "nothing shows that this loop ends")]);
}

#[test]
fn a_stated_invariant_is_used_and_judged() {
    let squares = |invariant: &str| {
        let body = "{ square += 2 * i + 1; i++; } assert(square == i * i);";
        check(
            &format!(
                "void f(void) {{ unsigned char i = 0, square = 0; while (nondet_int()) __CPROVER_loop_invariant({invariant}) {}}}",
                body.replace("i * i", "(unsigned char)(i * i)")
            ),
            "",
        )
    };
    let strong = squares("square == (unsigned char)(i * i)");
    assert_eq!(strong.verdict, Verdict::Safe);
    assert!(strong.invariants[0].invariant.ends_with("/* as stated: square == (unsigned char)(i * i) */"));
    let (weak, loose) = (squares("1"), squares("square != 2"));
    assert!(!loose.invariants[0].invariant.contains("as stated"));
    assert!(
        unproved(&weak)[0].1.ends_with("the stated invariant is too weak to rule that out"),
        "{:?}",
        weak.cuts
    );
    assert!(
        unproved(&loose)
            .iter()
            .any(|it| it.1.contains("`square != 2` is not preserved by an iteration that starts with i = "))
    );
}

#[test]
fn a_recursion_is_safe_only_if_the_stack_holds_it() {
    let count = "static int count(int n) { return n <= 0 ? 0 : 1 + count(n - 1); }";
    let up_to = |most: u32| {
        check(&format!("{count} void f(int n) {{ if (0 <= n && n <= {most}) assert(count(n) == n); }}"), "")
    };
    assert_eq!(up_to(100_000).verdict, Verdict::Safe);
    let deep = up_to(10_000_000);
    assert_eq!((deep.proved.len(), unproved(&deep)[0].0), (1, Kind::StackOverflow));
}
