//! The kinds that other tools report, and the SARIF that they really write.

use pathfold::{File, Judgement, Options, Triage, TriageOptions};

use super::{lazily, results, triaged};
use crate::compile;

const KINDS: &str = include_str!("../../../fixtures/reports/analyzers/kinds.c");

#[test]
fn every_report_of_clang_gcc_and_cppcheck_gets_its_true_verdict() {
    let program = compile(KINDS, &Options::default()).unwrap();
    for (sarif, count) in [
        (include_str!("../../../fixtures/reports/analyzers/clang.sarif"), 19),
        (include_str!("../../../fixtures/reports/analyzers/gcc.sarif"), 17),
        (include_str!("../../../fixtures/reports/analyzers/cppcheck.sarif"), 14),
    ] {
        let files = [File::new("a.sarif", sarif.replace("kinds.c", "test.c"))];
        let triage = Triage::from_sarif(&program, &Options::default(), &TriageOptions::default(), &files);
        let mut results = results(&triage.unwrap());
        // The others are about style.
        results.retain(|it| !it.reason.contains("does not trace this kind"));
        assert_eq!(results.len(), count);
        for result in results {
            let before = KINDS.lines().take(result.alarm.place.line as usize);
            let is_real = before.filter(|it| it.ends_with(") {")).last().unwrap().contains("real_");
            let expected: &[_] =
                if is_real { &[Judgement::Confirmed, Judgement::Likely] } else { &[Judgement::Refuted] };
            assert!(expected.contains(&result.verdict), "{result:#?}");
        }
    }
}

#[test]
fn a_block_leaks_unless_it_is_freed_or_a_caller_can_reach_it() {
    use Judgement::{Likely, Refuted, Undecided};
    let helpers = "struct s { char *p; }; char *g; void unknown(char *); static int look(char *p) { return *p; } \
        static void keep(char *p) { g = p; } static void drop(char *p, int n) { if (n) free(p); }";
    for (expected, body) in [
        (Likely, "look(p); strlen(p);"),
        (Likely, "drop(p, n);"),
        (Likely, "struct s own = { p }; look(own.p);"),
        (Likely, "s->p = p; s->p = 0;"),
        (Likely, "s->p = p; if (n) s->p = g;"),
        (Likely, "for (int i = 0; i < n; i++) if (i == 900) { free(p); break; }"),
        (Likely, "for (char *q = p; *q; q++) n++;"),
        (Refuted, "drop(p, 1);"),
        (Refuted, "keep(p);"),
        (Refuted, "if (n) s->p = p; else return p;"),
        (Refuted, "unknown(p); while (n--) look(p); free(p);"),
        (Refuted, "struct s *box = malloc(sizeof *box); box->p = p; return box;"),
        (Undecided, "unknown(p);"),
        (Undecided, "s->p = p; unknown((char *)s);"),
    ] {
        let source = format!(
            "{helpers}\nvoid *f(struct s *s, int n) {{\n char *p = malloc(8);\n {body} return 0; //!\n }}"
        );
        let steps = [(3, "allocated here"), (4, "it leaks")];
        assert_eq!(triaged("-Wanalyzer-malloc-leak", &source, &steps, &lazily()).verdict, expected, "{body}");
    }
    let late = "void f(int n) { for (int i = 0; i < n; i++) {\n char *p = malloc(8);\n if (i != 900) free(p); } //!\n }";
    let verdict =
        |source: &str| triaged("memleak", source, &[(2, "allocated here"), (3, "")], &lazily()).verdict;
    assert_eq!((verdict(late), verdict(&late.replace("i != 900", "p"))), (Likely, Refuted));
}

#[test]
fn a_stream_that_is_tested_or_reset_has_not_failed() {
    for (is_real, between) in
        [(true, ";"), (false, "< 1 && abort1();"), (false, "; rewind(f);"), (false, "; if (feof(f)) return;")]
    {
        let source = format!(
            "#include <stdio.h>\nstatic int abort1(void) {{ abort(); }} void load(FILE *f, char *a) {{\n fread(a, 1, 1, f) {between}\n fgetc(f); //!\n }}"
        );
        let steps = [(3, "Assuming stream reaches end-of-file here"), (4, "")];
        let result = super::triaged_as(("unix.Stream", "in EOF state"), &source, &steps, &lazily());
        assert_eq!(
            result.verdict,
            if is_real { Judgement::Likely } else { Judgement::Undecided },
            "{between}"
        );
    }
}

#[test]
fn liveness_decides_a_dead_store() {
    for (is_dead, source) in [
        (true, "int g(void); int f(void) { int c;\n while ((c = g()) != 0) //!\n ; return 0; }"),
        (true, "int f(int n) { int x;\n x = n; //!\n if (0) return x; return 0; }"),
        (true, "int f(int n) { int x = 0; if (n) {\n x = 1; //!\n exit(1); } return x; }"),
        (false, "int f(int n) { int x = 0, s = 0; while (n--) { s += x;\n x = n; //!\n } return s; }"),
    ] {
        let verdict = triaged("deadcode.DeadStores", source, &[], &lazily()).verdict;
        assert_eq!(verdict, if is_dead { Judgement::Confirmed } else { Judgement::Refuted }, "{source}");
    }
}

#[test]
fn a_report_at_the_second_use_in_a_statement_is_not_refuted_by_the_first() {
    let source = "struct s { struct s *a, *b; } *p; void f(void) { p = 0;\np->a->b = p->b; }";
    let region = r#""region": { "startLine": 2, "startColumn": 11, "endColumn": 15 }"#;
    let place =
        format!(r#"{{ "physicalLocation": {{ "artifactLocation": {{ "uri": "test.c" }}, {region} }} }}"#);
    let log = format!(
        r#"{{ "runs": [{{ "results": [{{ "ruleId": "null-dereference", "locations": [{place}] }}] }}] }}"#
    );
    let (program, files) = (compile(source, &Options::default()).unwrap(), [File::new("a.sarif", log)]);
    let triage = Triage::from_sarif(&program, &Options::default(), &TriageOptions::default(), &files);
    assert_eq!(results(&triage.unwrap())[0].verdict, Judgement::Confirmed);
}
