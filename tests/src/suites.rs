//! Suites of tests: what they reach, what they call unreachable, and whether a compiler's build agrees with them.

use pathfold::{Covered, Merge, Progress, Reach, Report, SearchOrder};

use crate::compiler::build_and_run;
use crate::{analyse, compile, options, start};

fn suite(source: &str, flags: &str) -> Report {
    analyse(source, &options(&format!("--tests {flags}")))
}

/// The sides that no test takes, as `x < 5: true unreachable`.
fn left(source: &str, flags: &str) -> Vec<String> {
    let sides =
        suite(source, flags).coverage.unwrap().by_branch.into_iter().filter(|it| it.status != Reach::Reached);
    sides.map(|Covered { text, side, status, .. }| format!("{text}: {side} {status}")).collect()
}

#[test]
fn the_suite_is_small_and_the_same_in_every_mode_order_and_slicing() {
    let tests: String = (0..10).map(|it| format!("if (a[{it}] > {it}) n++;")).collect();
    let source = format!("int f(int a[static 10]) {{ int n = 0; {tests} return n == 7 ? 7 : n; }}");
    let first = suite(&source, "");
    let branches = first.coverage.as_ref().unwrap().branches;
    assert!(
        first.tests.len() <= 3 && (branches.reached, branches.not_reached) == (22, 0),
        "{:?}",
        first.tests
    );
    let modes = Merge::ALL.iter().map(|it| format!("--merge {it}"));
    for flags in modes.chain(SearchOrder::ALL.iter().map(|it| format!("--search {it} --max-steps 3000"))) {
        assert_eq!(suite(&source, &flags).tests, first.tests, "{flags}");
    }
    let options = options("--tests");
    let mut analysis = start(&compile(&source, &options).unwrap(), &options).unwrap();
    while analysis.advance(7) == Progress::Running {}
    assert_eq!(analysis.report(), first);
}

#[test]
fn every_reachable_branch_is_taken() {
    let sources = [
        "int blank(char c) { return c == ' ' || c == '\\t'; }",
        "int f(int n) { int c = 0; for (int i = 0; i < n; i++) if (i == 90) c = 1; return c; }",
        "#include <stdio.h>
         int main(void) { char s[40]; int c, i = 0; while (i < 39 && (c = getchar()) != EOF) s[i++] = c; return i && s[0]; }",
        "int f(int x) { if (x) for (volatile int i = 0; i < 300000; i++); return x; }",
        "#include <stdlib.h>
         static int x; static void last(void) { if (x == 3) x = 0; } int main(void) { x = rand(); atexit(last); if (x > 9) x = 1; }",
        "#include <assert.h>
         void __VERIFIER_assume(int); int f(int x) { __VERIFIER_assume(x > 0 && x < 9); assert(x > 0 && x < 10); while (1) return x; }",
    ];
    for source in sources {
        assert_eq!(left(source, ""), [""; 0], "{source}");
    }
    assert_eq!(suite(sources[0], "").tests.len(), 3);
}

#[test]
fn code_is_unreachable_only_where_that_is_proved() {
    let cases = [
        ("int f(int x) { return x > 9 && x < 5 ? 1 : 100 / x; }", "", "x < 5: true unreachable"),
        ("void f(int n) { for (int i = 0; i < n; i++) if (i < 0) n = 0; }", "", "i < 0: true unreachable"),
        (
            "void f(unsigned n) { for (unsigned i = 0; i < n; i++) if (i == 3000000000) n = 0; }",
            "",
            "i == 3000000000: true not-reached",
        ),
        (
            "int f(int n) { int i = 0; while (i < n) i++; return i == 7 ? 1 : 0; }",
            "--loop-bound 2",
            "i == 7: true not-reached",
        ),
        // Compiled code gets past these faults.
        ("int f(int x) { return x <= 0 ? 0 : x + 1 < 0 ? 1 : 2; }", "", "x + 1 < 0: true not-reached"),
        (
            "int f(int x) { int a[2]; a[2] = 0; if (x) x = 1; return x; }",
            "",
            "x: true not-reached, x: false not-reached",
        ),
        ("int debug; int f(void) { return debug ? 1 : 0; }", "", "debug: true not-reached"),
        ("int debug; int main(void) { return debug ? 1 : 0; }", "", "debug: true unreachable"),
        (
            "#include <signal.h>\nstatic volatile int got; static void on(int s) { got = s; }
             int main(void) { signal(2, on); return got ? 1 : 0; }",
            "",
            "got: true not-reached",
        ),
    ];
    for (source, flags, expected) in cases {
        assert_eq!(left(source, flags).join(", "), expected, "{source}");
    }
}

#[test]
fn each_finding_has_its_test_after_those_without_a_fault() {
    let report = suite("int f(int x, int y) { int a[4] = {0}; return y > 0 ? a[x] : 7 / y; }", "");
    let faults: Vec<_> = report
        .tests
        .iter()
        .map(|it| it.expected.as_ref().unwrap().fault.as_ref().map(|it| it.kind))
        .collect();
    let found = report.findings.iter().map(|it| Some(it.kind));
    assert_eq!(faults, [None, None].into_iter().chain(found).collect::<Vec<_>>());
    assert_eq!(faults.len(), 4);
}

#[test]
fn contracts_sequences_and_aliases_reach_the_driver() {
    let stack = "static int items[6], top;
        int push(int x) { if (top == 6) return -1; items[top++] = x; return top; }
        int pop(void) { return top ? items[--top] : -1; }";
    let contracts = "int half(int n) __CPROVER_requires(n > 0 && n < 99) __CPROVER_ensures(__CPROVER_return_value < n) {
            return n < 0 ? 1 : n / 2;
        }
        /*@ requires 0 < n < 5 && \\valid(a + (0 .. n - 1)); requires \\forall integer i; 0 <= i < n ==> a[i] > 3; */
        int first(int *a, int n) { assume(n > 1 || unknown()); return a[0] > 7 ? n : 0; }";
    let aliases = "int same(int *a, int *b) { *a = 1; *b = 2; return *a == 2 ? 5 : 6; }";
    let cases = [
        (stack, "", (4, 0), ("return top;", "return 9;", "result_1 is 9, not 1")),
        (contracts, "", (3, 1), ("n / 2", "n / 2 + 1", "the result is")),
        (aliases, "--alias-parameters", (2, 0), ("? 5", "? 4", "the result is 4, not 5")),
    ];
    for (source, flags, counts, (old, new, complaint)) in cases {
        let report = suite(source, flags);
        let branches = report.coverage.unwrap().branches;
        assert_eq!(((branches.reached, branches.unreachable), branches.not_reached), (counts, 0), "{source}");
        let driver = compile(source, &options(flags)).unwrap().test_driver(&report.tests, &|_| None);
        let said = |driver: &str| String::from_utf8(build_and_run(driver, "").unwrap().stdout).unwrap();
        assert!(said(&driver).ends_with(" passed\n"), "{}", said(&driver));
        assert!(said(&driver.replace(old, new)).contains(complaint), "{source}");
    }
}

#[test]
fn the_driver_runs_beside_any_names_and_inline_functions() {
    let source = "static int fork, waitpid; inline int alarm(int x) { return x > 3 ? fork : waitpid + 1; }";
    let driver = compile(source, &options("")).unwrap().test_driver(&suite(source, "").tests, &|_| None);
    let said = String::from_utf8(build_and_run(&driver, "").unwrap().stdout).unwrap();
    assert!(said.ends_with("\n2 passed\n"), "{said}");
}

const LIBRARY: &str = r#"#include <stdio.h>
#include <stdlib.h>
struct node { int value; struct node *next; };
struct point { long x; double y; };
int sensor(int *state);
void sort(int *a, int n) { for (int i = 1; i < n; i++) if (a[i - 1] > a[i]) { int t = a[i]; a[i] = a[i - 1]; a[i - 1] = t; } }
struct node *reverse(struct node *list) {
    struct node *done = 0;
    while (list) { struct node *next = list->next; list->next = done; done = list; list = next; }
    return done;
}
char *find(char *s, char c) { for (; *s; s++) if (*s == c) return s + 1; return 0; }
struct point make(int k) {
    struct point p = {-9223372036854775807 - 1, 0.1};
    switch (k) { case 1: p.y = 2; break; case 7: exit(3); default: if (rand() == 4) abort(); }
    return p;
}
unsigned long *three(void) { unsigned long *p = malloc(8); if (p) *p = -3; return p; }
int poll(void) { int state = 0; return sensor(&state) > 5 && state == 2 ? puts("on?") >= 0 : 8; }
int first(void) { FILE *f = fopen("data", "r"); if (!f) return -1; int c = fgetc(f); fclose(f); return c == 'x' ? 1 : 0; }
"#;

#[test]
fn the_driver_passes_and_notices_each_change_of_a_result() {
    let options = options("--tests");
    let (program, report) = (compile(LIBRARY, &options).unwrap(), analyse(LIBRARY, &options));
    let driver = program.test_driver(&report.tests, &|_| None);
    let run = |driver: &str| {
        let output = build_and_run(driver, "").unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let (status, said) = run(&driver);
    assert!(status == Some(0) && said.ends_with(&format!("\n{} passed\n", report.tests.len())), "{said}");

    let changes = [
        ("a[i - 1] = t;", "a[i - 1] = t + 1;", "    a["),
        ("list->next = done;", "list->next = 0;", "next should be "),
        ("return s + 1;", "return s;", "the result should be &s["),
        ("p.y = 2;", "p.y = 2.5;", "result.y is 2.5, not 2"),
        ("exit(3)", "exit(4)", "should exit with status 3"),
        ("== 4) abort();", "== 4) k = 0;", "should abort"),
        ("*p = -3;", "*p = 3;", "result[0] is 3, not 18446744073709551613"),
        (">= 0 : 8;", ">= 0 : -8;", "the result is -8, not 8"),
        ("puts(\"on?\")", "puts(\"off\")", "should print \"on?\\n\""),
    ];
    let (status, said) = run(&changes.iter().fold(driver, |text, (old, new, _)| text.replace(old, new)));
    assert!(status == Some(1) && changes.iter().all(|it| said.contains(it.2)), "{said}");
}
