//! Triage: its verdicts on small programs, and that it never refutes a fault that `check` finds.

use pathfold::{Calls, File, Judgement, Kind, Options, Progress, Triage, TriageOptions, Triaged, Z3};
use pathfold_wire::{Event, TreeKind};
use serde_json::json;

mod aliases;
mod analyzers;
mod backward;
mod invariants;
mod numbers;

use crate::{analyse, compile, generator, options};

const REGISTRY: &str = include_str!("../../../fixtures/triage/registry.c");
const FLIPPED: &str = include_str!("../../../fixtures/triage/registry_flipped.c");
const HEADERS: &str = "#include <stdlib.h>\n#include <string.h>\n#include <setjmp.h>\n";

fn own_reports(source: &str, options: &Options, settings: &TriageOptions) -> Triage {
    Triage::new(&compile(source, options).unwrap(), options, settings).unwrap()
}

fn results(triage: &Triage) -> Vec<Triaged> {
    thread_local! {
        static SOLVER: Z3 = Z3::from_environment();
    }
    SOLVER.with(|z3| triage.run(z3).reports)
}

/// Leaves the verdict to the lazy searches.
fn lazily() -> TriageOptions {
    let mut settings = TriageOptions::default();
    settings.confirm = false;
    settings
}

/// The result of a report about the line that ends with `//!`. Its steps are the messages at these lines.
fn triaged(rule: &str, source: &str, steps: &[(usize, &str)], settings: &TriageOptions) -> Triaged {
    triaged_as((rule, ""), source, steps, settings)
}

fn triaged_as(
    (rule, text): (&str, &str),
    source: &str,
    steps: &[(usize, &str)],
    settings: &TriageOptions,
) -> Triaged {
    let location = |line: usize| {
        let region = json!({ "startLine": HEADERS.lines().count() + line });
        json!({ "physicalLocation": { "artifactLocation": { "uri": "test.c" }, "region": region } })
    };
    let step = |&(line, text): &(usize, &str)| {
        let mut location = location(line);
        location["message"] = json!({ "text": text });
        json!({ "location": location })
    };
    let flows = json!([{ "threadFlows": [{ "locations": steps.iter().map(step).collect::<Vec<_>>() }] }]);
    let line = source.lines().position(|line| line.ends_with("//!")).unwrap() + 1;
    let result = json!({ "ruleId": rule, "message": { "text": text }, "locations": [location(line)], "codeFlows": flows });
    let file = File::new("a.sarif", json!({ "runs": [{ "results": [result] }] }).to_string());
    let program = compile(&format!("{HEADERS}{source}"), &Options::default()).unwrap();
    results(&Triage::from_sarif(&program, &Options::default(), settings, &[file]).unwrap()).remove(0)
}

fn verdict(kind: Kind, source: &str) -> Judgement {
    triaged(kind.name(), source, &[], &lazily()).verdict
}

/// The own reporter's warnings, without an exact search.
fn own_results(source: &str) -> Vec<Triaged> {
    results(&own_reports(&format!("{HEADERS}{source}"), &Options::default(), &lazily()))
}

#[test]
fn the_papers_example_is_refuted_as_written_and_real_when_flipped() {
    let run = |source| results(&own_reports(source, &Options::default(), &TriageOptions::default()));
    let ([refuted], [real]) = (&run(REGISTRY)[..], &run(FLIPPED)[..]) else { panic!("one report each") };
    assert_eq!((refuted.verdict, real.verdict), (Judgement::Refuted, Judgement::Confirmed));
    assert_eq!(refuted.skipped, ["get_table"]);
    assert_eq!(refuted.conflicts.len(), 2);
    assert!(real.trace.iter().any(|step| step.message == "`error == 0` is true"));
}

#[test]
fn the_search_can_be_watched_and_marks_skipped_calls() {
    let triage = own_reports(REGISTRY, &Options::default(), &TriageOptions::default());
    assert!(triage.graph(0).unwrap().edges.iter().any(|edge| edge.is_summary));
    let mut investigation = triage.investigate(0, Z3::from_environment()).unwrap();
    while investigation.advance(10) != Progress::Done {}
    let mut search = investigation.search(false).unwrap();
    search.record();
    while search.advance(10) != Progress::Done {}
    let skipped = TreeKind::Skipped { callee: "get_table".to_owned(), is_summarised: true };
    assert!(search.take_events().iter().any(|it| matches!(it, Event::Node(node) if node.kind == skipped)));
}

#[test]
fn each_rule_for_calls_has_its_effect() {
    let run = |calls| {
        let mut settings = lazily();
        settings.calls = calls;
        let result = results(&own_reports(REGISTRY, &Options::default(), &settings)).remove(0);
        (result.verdict, result.skipped.contains(&"insert".to_owned()), result.skipped.len())
    };
    assert_eq!(run(Calls::Enter), (Judgement::Refuted, false, 0));
    assert!(matches!(run(Calls::Summarize), (Judgement::Undecided, true, _)));
}

#[test]
fn correlated_tests_and_callers_refute() {
    for source in [
        "int f(int c, int n) { int x = 0, *p = 0; if (c) p = &x; while (n--) x++;\n if (c) return *p; //!\n return 0; }",
        "static int get(int *p, int c) { if (c) return *p; //!\n return 0; }\n int f(int x) { return get(0, 0) + get(&x, 1); }",
        // A library call that has used the pointer, a test of two pointers, and an argument that is always there.
        "int f(char *p) { int n = strlen(p);\n return p[n]; //!\n }",
        "int f(int ***in) { int x = 0, *p = &x; if (*in != &p) return 0;\n return ***in; //!\n }",
        "int main(int argc, char **argv) {\n return *argv[0]; //!\n }",
        // A run with null has crashed before, in a loop or a callee that moves no pointer.
        "int f(int *p, int n) { for (int i = 0; i < n; i++) p[i] = i;\n return n > 0 ? *p : 0; //!\n }",
        "static void set(int *p) { p[1] = 0; } int f(int *p) { set(p);\n return *p; //!\n }",
        "static void stop(void) { exit(1); } int f(int *p) { if (!p) stop();\n return *p; //!\n }",
    ] {
        assert_eq!(verdict(Kind::NullDereference, source), Judgement::Refuted, "{source}");
    }
}

#[test]
fn what_is_unknown_is_never_assumed_harmless() {
    let null = [
        // Aliasing, a global, unknown code, a late iteration, a jump, and a caller that we can't see.
        "int f(int **a, int **b) { static int x; *a = &x; *b = 0;\n return **a; //!\n }",
        "int mode; int f(void) { int x = 0, *p = &x; if (mode) p = 0;\n return *p; //!\n }",
        "void reset(int **); int f(void) { int x = 0, *p = &x; reset(&p);\n return *p; //!\n }",
        "int f(int n) { int x = 0, *p = &x; for (int i = 0; i < n; i++) if (i == 5000) p = 0;\n return *p; //!\n }",
        "static jmp_buf to; int f(void) { int x = 0, *volatile p = &x;\n if (setjmp(to)) return *p; //!\n p = 0; longjmp(to, 1); }",
        "int f(int *p) {\n return *p; //!\n }",
        // Calls that may touch nothing, and a pointer that was copied out of a union.
        "int f(char *p, char *q, int n) { memcpy(q, p, n);\n return *p; //!\n }",
        "static int x; static union { long n; struct { int *a, *b; } s; } u; static struct { int *a, *b; } t = { &x, &x };\n\
         static void set(int n) { if (n) set(n - 1); else { u.s.a = &x; u.s.b = 0; memcpy(&t, &u.s, sizeof t); } }\n\
         int main(void) { set(50);\n return *t.b; //!\n }",
    ];
    let freed = [
        "int f(int *a, int *b) { free(a);\n return *b; //!\n }",
        "void drop(int *); int f(void) { int *p = malloc(4); drop(p);\n return *p; //!\n }",
        "static void drop(int *p, int n) { if (n) drop(p, n - 1); else free(p); }\n int f(void) { int *p = malloc(4); drop(p, 50);\n return *p; //!\n }",
    ];
    let cases = null
        .map(|it| (Kind::NullDereference, it))
        .into_iter()
        .chain(freed.map(|it| (Kind::UseAfterFree, it)));
    for (kind, source) in cases {
        assert_ne!(verdict(kind, source), Judgement::Refuted, "{source}");
    }
}

#[test]
fn an_allocation_fails_where_the_program_tests_it() {
    let with_main =
        |body: &str| format!("static int *make(void) {{ return malloc(4); }}\nint main(void) {{ {body} }}");
    for (kind, body) in [
        (Kind::NullDereference, "int x = 0, *q = &x, *p = malloc(4); if (!p) q = 0;\n return *q; //!\n"),
        (Kind::NullDereference, "int x = 0, *q = &x; if (!make()) q = 0;\n return *q; //!\n"),
        (Kind::UseAfterFree, "int *q = calloc(1, 4), *p = make(); if (!p) free(q);\n return *q; //!\n"),
        (Kind::NullDereference, "int *p = realloc(make(), 0);\n return *p; //!\n"),
    ] {
        assert_ne!(verdict(kind, &with_main(body)), Judgement::Refuted, "{body}");
        let exactly = triaged(kind.name(), &with_main(body), &[], &TriageOptions::default());
        assert_eq!(exactly.verdict, Judgement::Confirmed, "{body}");
    }
    for body in ["int *p = make();\n *p = 1; //!\n", "int *p = make(); if (!p) return 1;\n *p = 1; //!\n"] {
        assert_eq!(verdict(Kind::NullDereference, &with_main(body)), Judgement::Refuted, "{body}");
    }
}

#[test]
fn a_run_that_is_cut_or_ended_by_another_fault_refutes_nothing() {
    for source in [
        "int main(int argc, char **argv) { int x = 0, *p = argc > 900 ? 0 : &x;\n return *p; //!\n }",
        "int main(void) { int x = 0, *p = 0; char s[4] = \"abc\"; memcpy(s, s + 1, 2);\n return *p + x; //!\n }",
        "int main(void) { int x = 0, *p = 0; double d = 1e30; x = d; x = x++;\n return *p; //!\n }",
        "int main(void) { int a[2], *p = 0, *q = a + 5; volatile char big[1 << 24]; big[0] = !q;\n return *p; //!\n }",
    ] {
        let result = triaged("null-dereference", source, &[], &TriageOptions::default());
        assert_ne!(result.verdict, Judgement::Refuted, "{source}");
    }
}

#[test]
fn a_trace_is_likely_until_a_run_shows_it() {
    let source = "struct s { int *p; };\nint f(struct s *s) { free(s->p); return *s->p; }";
    let result = own_results(source).remove(0);
    assert_eq!((result.verdict, result.witness), (Judgement::Likely, None));
    assert!(!result.approximations.is_empty());
}

#[test]
fn a_run_confirms_from_a_public_function_or_wherever_check_finds_the_fault() {
    for (kind, entry, source) in [
        (
            Kind::NullDereference,
            "f",
            "struct s { int n; }; int f(struct s *s) { int *p = s->n == 7 ? 0 : &s->n;\n return *p; //!\n }",
        ),
        // No run of `main` gets past the assembly.
        (
            Kind::NullDereference,
            "f",
            "int f(int n) { int *p = n == 7 ? 0 : &n;\n return *p; //!\n }\n static void spin(void) { __asm__(\"cpuid\"); } int main(void) { spin(); return f(rand()); }",
        ),
        (
            Kind::MemoryLeak,
            "main",
            "static int *make(void) {\n return malloc(4); //!\n } int main(void) { make(); }",
        ),
        (
            Kind::OutOfBounds,
            "main",
            "#include <stdio.h>\nint main(void) { char a[40]; int n = 0; while (getchar() == 'a')\n a[n++] = 0; //!\n }",
        ),
    ] {
        let result = triaged(kind.name(), source, &[], &TriageOptions::default());
        assert_eq!(result.reason, format!("the input replays from {entry}"), "{source}");
        assert!(
            result.witness.is_some() && result.trace[0].message == format!("{entry} starts"),
            "{result:#?}"
        );
    }
}

#[test]
fn a_trace_passes_the_tests_of_a_caller_and_no_earlier_crash() {
    for source in [
        // The caller's pointer is unknown, and its number is never the one that makes null.
        "static int get(int *p, int n) { if (n == 3) p = 0;\n return *p; //!\n } int f(int *p, int n) { return n > 3 ? get(p, n) : 0; }",
        "static void fill(int *p, int n) { for (int i = 0; i < n; i++) { p[i] = i; if (i & 1) p[i]++; if (i & 2) p[i]++; if (i & 4) p[i]++;\
           if (i & 8) p[i]++; if (i & 16) p[i]++; if (i & 32) p[i]++; if (i & 64) p[i]++; if (i & 128) p[i]++; if (i & 256) p[i]++; if (i & 512) p[i]++; if (i & 1024) p[i]++; } }\n\
         int f(int n) { int *p = 0; fill(p, n); if (n < 1) return 0;\n return *p; //!\n }",
    ] {
        assert_ne!(verdict(Kind::NullDereference, source), Judgement::Likely, "{source}");
    }
    let product =
        include_str!("../../../fixtures/reports/product_zero.c").replace("size : 0;", "size : 0; //!");
    assert_eq!(verdict(Kind::DivisionByZero, &product), Judgement::Refuted);
}

#[test]
fn undecided_says_where_the_fact_was_lost() {
    for (cause, source) in [
        (
            "the unknown code behind `reset(&p)` at test.c:4",
            "void reset(int **); int f(void) { int x = 0, *p = &x; reset(&p);\n return *p; //!\n }",
        ),
        (
            "`*b` at test.c:4:56 may change it through an alias",
            "int f(int **a, int **b, int *y) { int x = 0; *a = &x;  *b = y;\n return **a; //!\n }",
        ),
        (
            "the loop at test.c:4",
            "int f(int **a, int n) { int x = 0, *p = &x; for (int i = 0; i < n; i++) if (i > 9) p = a[i];\n return *p; //!\n }",
        ),
        ("the result of `strchr(s, 1)`", "int f(char *s) { char *p = strchr(s, 1);\n return *p; //!\n }"),
        ("the callers of f", "int f(int *p) {\n return *p; //!\n }"),
    ] {
        let result = triaged("null-dereference", source, &[], &lazily());
        assert!(
            result.verdict == Judgement::Undecided && result.reason.contains(cause),
            "{source}: {}",
            result.reason
        );
    }
}

#[test]
fn a_trace_follows_the_value_past_writes_that_may_alias() {
    let source = "struct s { int *p; };
        int f(struct s *a, struct s *b, int *x) { a->p = 0; b->p = x; return *a->p; }";
    let [result] = &own_results(source)[..] else { panic!("one report") };
    assert_eq!(result.verdict, Judgement::Likely);
    assert!(result.approximations.iter().any(|it| it.message.contains("taken to be distinct")));
}

#[test]
fn a_trace_does_not_jump_before_the_pointer_is_set() {
    let source = "static jmp_buf to; static int x, *p; static void work(void) { p = &x; longjmp(to, 1); }
        int main(void) { if (setjmp(to)) return *p; work(); }";
    assert_eq!(own_results(source)[0].verdict, Judgement::Undecided);
}

#[test]
fn uninitialised_values_are_traced_and_refuted_as_far_as_the_rule_goes() {
    for source in [
        "int f(int c) { int x; if (c) x = 1;\n if (x) //!\n return 1; return 0; }",
        "int f(int c) { int a[2]; a[0] = c;\n return a[1] + 1; //!\n }",
        "static int use(int x) {\n return x + 1; //!\n } int f(void) { int *p = malloc(4), y = *p; return use(y); }",
    ] {
        assert_eq!(verdict(Kind::UninitializedRead, source), Judgement::Likely, "{source}");
    }
    let sound = "int main(void) { int x, c = rand() > 5; if (c) x = 1;\n if (c && x) //!\n return 1; }";
    let exactly = |rule| triaged(rule, sound, &[], &TriageOptions::default()).verdict;
    assert_eq!(verdict(Kind::UninitializedRead, sound), Judgement::Undecided);
    assert_eq!(exactly("uninitialized-read"), Judgement::Refuted);
    assert_eq!(triaged("core.uninitialized.Branch", sound, &[], &lazily()).verdict, Judgement::Refuted);
    for source in [
        "int f(int n) { int x; for (int i = 0; i < n; i++) if (i == 900) x = 1;\n if (n > 50 && x) //!\n return 1; return 0; }",
        "int f(int n) { for (int i = 0; i < n; i++) { int x; if (i != 900) x = 1;\n if (x) //!\n n--; } return 0; }",
        "void fill(int *); int f(int n) { int a[4]; fill(a);\n if (a[1] + n) //!\n return 1; return 0; }",
        "int f(int *a) {\n if (*a) //!\n return 1; return 0; }",
    ] {
        assert_ne!(
            triaged("core.uninitialized.Branch", source, &[], &lazily()).verdict,
            Judgement::Refuted,
            "{source}"
        );
    }
}

#[test]
fn the_reporter_follows_no_impossible_flow() {
    for source in [
        // Null goes back only to the call that passed it.
        "static int *same(int *p) { return p; } int main(void) { int x = 0; same(0); return *same(&x); }",
        "int main(void) { int x = 0, *p = 0, *q = &x; memcpy(&p, &q, sizeof p); return *p; }",
        // The copy is of an earlier block than the one that is freed.
        "int *get(void); void sweep(void) { int *kept = 0;
            for (;;) { int *it = get(); if (*it) kept = it; else { free(it); if (kept) *kept = 0; } } }",
        // The compiler reaches both members through one temporary.
        "struct s { int n; int *a, *b; }; int main(void) { struct s s, *p = &s; p->b = &s.n; p->a = 0; return *p->b; }",
        // The two callers are never under way together.
        "static int x; static void set(int **p) { *p = &x; }
         static int a(void) { int *p = 0; set(&p); return *p; } static int b(void) { int *p = 0; set(&p); return *p; }
         int main(void) { return a() + b(); }",
    ] {
        assert!(own_results(source).is_empty(), "{source}");
    }
}

#[test]
fn a_null_that_a_call_may_not_accept_is_not_refuted() {
    for source in [
        "int printf(const char *, ...); void f(void) { char *s = 0;\n printf(\"%s at %p\", s, s); //!\n}",
        "int snprintf(char *, size_t, const char *, ...); void f(void) { char *s = 0;\n snprintf(s, 9, \"a\"); //!\n}",
    ] {
        assert_eq!(verdict(Kind::NullDereference, source), Judgement::Undecided, "{source}");
    }
}

#[test]
fn what_a_run_shows_is_not_refuted() {
    for (kind, source) in [
        (Kind::NullDereference, "int main(void) { size_t n = -1; char *p = malloc(n);\n *p = 1; //!\n}"),
        (
            Kind::UseAfterFree,
            "#include <stdio.h>\nint main(void) { FILE *f = tmpfile(); fclose(f);\n fputc(1, f); //!\n}",
        ),
        (Kind::UninitializedRead, "int main(void) { int x;\n return x; //!\n}"),
    ] {
        let verdict = triaged(kind.name(), source, &[], &TriageOptions::default()).verdict;
        assert_ne!(verdict, Judgement::Refuted, "{source}");
    }
}

/// `PATHFOLD_TRIAGE_PROGRAMS` asks for more.
#[test]
fn no_fault_that_check_finds_in_a_generated_program_is_refuted() {
    let programs = std::env::var("PATHFOLD_TRIAGE_PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let (mut faults, mut refuted) = (0, 0);
    let sources = (0..).map(|seed| (seed, generator::program(seed, seed % 4 == 3)));
    let has_bad_pointers = |source: &str| source.contains("free(") || source.contains("= NULL;");
    for (seed, source) in sources.filter(|it| has_bad_pointers(&it.1)).take(programs) {
        let options = options(["", "--malloc-may-fail", "", "--entry with_parameters"][seed as usize % 4]);
        let (report, program) = (analyse(&source, &options), compile(&source, &options).unwrap());
        let mut settings = lazily();
        (settings.calls, settings.unroll) = (Calls::ALL[seed as usize % 3], (seed % 5) as u32);
        // A small budget leaves the verdict to the cheaper proofs.
        settings.budget >>= seed % 13;
        (settings.slice, settings.confirm) = (seed % 7 != 0, seed % 11 == 0);
        let sarif = [File::new("check.sarif", pathfold::sarif(&report))];
        let given = results(&Triage::from_sarif(&program, &options, &settings, &sarif).unwrap());
        faults += given.iter().filter(|it| it.verdict == Judgement::Likely).count();
        for result in given.iter().chain(&results(&Triage::new(&program, &options, &settings).unwrap())) {
            let alarm = &result.alarm;
            let is_real =
                report.findings.iter().any(|it| it.kind.name() == alarm.kind && it.place == alarm.place);
            assert!(!is_real || result.verdict != Judgement::Refuted, "seed {seed}: {result:#?}\n{source}");
            refuted += usize::from(result.verdict == Judgement::Refuted);
        }
    }
    println!("{programs} programs: {faults} of check's faults traced, {refuted} reports refuted");
    assert!(faults >= 10 && refuted >= 10, "the programs exercise too little: {faults}, {refuted}");
}
