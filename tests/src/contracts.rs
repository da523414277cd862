//! What a report says of causes, preconditions and sequences. `fixtures/preconditions` has what contracts mean.

use pathfold::{Advice, Finding, Kind, Options, Program, Progress, Report, Verdict, Witness, Z3};
use pathfold_wire::wording::sequence;

use crate::fixtures::Fixture;
use crate::{analyse, compile, options, start};

fn in_main(statements: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{\n{statements}\n}}")
}

fn causes(report: &Report) -> Vec<(Kind, Option<u32>)> {
    report.findings.iter().map(|it| (it.kind, it.cause.as_ref().map(|it| it.place.line))).collect()
}

#[test]
fn the_findings_of_one_unchecked_call_share_it_as_their_cause() {
    let report = analyse(&Fixture::load("preconditions/unchecked_scanf.c").source, &Options::default());
    assert!(
        report.findings.len() > 1
            && causes(&report).iter().all(|it| *it == (Kind::UninitializedRead, Some(7)))
    );
    let cause = report.findings[0].cause.as_ref().unwrap();
    assert_eq!(cause.message, "if this `scanf` fails, `a`, `b` and `c` are unset");
    assert_eq!((report.verdict, report.well_formed), (Verdict::Faulty, Some(Verdict::Safe)));
    assert_eq!(report.sentence(), "no fault on well-formed input; 1 unchecked call");
}

#[test]
fn ordinary_input_comes_first_and_unchecked_calls_last() {
    let source = in_main("int n;\nscanf(\"%d\", &n);\nint next = n + 1;\nreturn 7 / next;");
    let report = analyse(&source, &Options::default());
    let order =
        [(Kind::DivisionByZero, None), (Kind::SignedOverflow, None), (Kind::UninitializedRead, Some(4))];
    assert_eq!(causes(&report), order);
    assert_eq!(
        report.sentence(),
        "1 finding on ordinary input; 1 that needs an extreme value; 1 unchecked call"
    );
}

#[test]
fn a_fault_that_well_formed_input_meets_too_has_no_cause() {
    let first_on_failure =
        "int n = 0, m = 1;\nscanf(\"%d\", &m);\nif (m != 1) n = 1;\nif (m == 5) n = 0;\nreturn 1 / n;";
    let only_on_a_long_line = "char s[90]; int c, i = 0;\nwhile ((c = getchar()) != '\\n')\ns[i++] = c;";
    for statements in [first_on_failure, only_on_a_long_line] {
        for merge in ["none", "values"] {
            let report = analyse(&in_main(statements), &options(&format!("--merge {merge}")));
            assert!(matches!(causes(&report)[..], [(_, None)]), "{statements}: {:?}", report.findings);
        }
    }
}

#[test]
fn a_verdict_names_what_it_rests_on() {
    let source = in_main("int n;\nscanf(\"%d\", &n);\nreturn 7 / n;");
    let report = analyse(&source, &options("--valid-input --assume n>0"));
    assert_eq!(report.sentence(), "no input leads to a fault, if `n>0` and the input is well-formed");
    let contract = Fixture::load("preconditions/cbmc_requires.c").source;
    assert_eq!(analyse(&contract, &Options::default()).sentence(), "no input leads to a fault, if `n > 0`");
}

#[test]
fn an_assumption_that_applies_nowhere_is_refused() {
    let source =
        "static int inner(int k) { return k; }\nint outer(int n) { int local = n; return inner(local); }";
    for (assumption, why) in [
        ("m>0", "neither"),
        ("local>0", "neither"),
        ("k>0", "no entry"),
        ("n>", "expected"),
        ("n>0&&", "expected"),
        ("(n>0", "parentheses"),
    ] {
        let options = options(&format!("--assume {assumption}"));
        let refusal = compile(source, &options).and_then(|it| start(&it, &options)).err().expect(assumption);
        assert!(refusal[0].message.contains(assumption) && refusal[0].message.contains(why), "{refusal}");
    }
}

#[test]
fn what_is_assumed_of_all_elements_holds_within_the_loop_that_reads_them() {
    let source =
        in_main("int v[3], s = 0;\nfor (int i = 0; i < 3; i++) {\nscanf(\"%d\", &v[i]);\ns += 9 / v[i];\n}");
    let assuming = |claim: &str| {
        let mut options = options("--valid-input");
        options.assume.push(format!("\\forall int k; {claim}"));
        options
    };
    assert_eq!(analyse(&source, &assuming("0 <= k < 3 ==> v[k] > 0")).verdict, Verdict::Safe);
    assert_eq!(analyse(&source, &assuming("0 <= k < 2 ==> v[k] > 0")).verdict, Verdict::Faulty);
    let refusal = compile(&source, &assuming("0 <= k < 2 ==> 0 < v[k] < v[k + 1]")).err().unwrap();
    assert!(refusal[0].message.contains("uses it too"), "{refusal}");
}

#[test]
fn no_precondition_is_offered_that_names_an_element_past_the_end() {
    let source = "/*@ requires 1 <= n <= 4 && \\valid(a + (0 .. n - 1)); */ int f(int *a, int n) { return a[n - 1] - a[0]; }";
    let findings = advised(&compile(source, &Options::default()).unwrap(), source);
    assert!(findings[0].precondition.iter().all(|it| !it.assume.contains("a[1]")), "{findings:?}");
}

fn advised(program: &Program, source: &str) -> Vec<Finding> {
    let mut report = analyse(source, &Options::default());
    let mut advice = Advice::new(program, &Options::default(), &report, Z3::from_environment());
    while advice.advance() == Progress::Running {}
    advice.add_to(&mut report);
    report.findings
}

#[test]
fn the_precondition_of_a_finding_rules_it_out() {
    let cases: [(&str, &[Option<&str>]); 4] = [
        ("int size(int x) { return x < 0 ? -x : x; }", &[Some("x > INT_MIN")]),
        ("int first(int n, int a[n]) { return a[0]; }", &[Some("n > 0")]),
        ("int one(unsigned k) { return 1u << k; } int two(int k) { return k; }", &[Some("one: k <= 31")]),
        ("int past(int n, int a[n]) { return a[n]; }", &[None]),
    ];
    for (source, expected) in cases {
        let findings = advised(&compile(source, &Options::default()).unwrap(), source);
        let offered: Vec<_> =
            findings.iter().map(|it| it.precondition.as_ref().map(|it| &*it.assume)).collect();
        assert_eq!(offered, expected, "{source}");
        let mut options = Options::default();
        options.assume.extend(offered[0].map(str::to_owned));
        assert_eq!(analyse(source, &options).verdict == Verdict::Safe, offered[0].is_some(), "{source}");
    }
}

#[test]
fn the_witness_of_a_sequence_replays_without_the_options_that_found_it() {
    for (name, calls) in [("eleven_pushes", Some("push(0) × 11")), ("frees_both", None)] {
        let fixture = Fixture::load(format!("preconditions/{name}.c"));
        let finding = analyse(&fixture.source, &fixture.options).findings.remove(0);
        assert_eq!(sequence(&finding.witness.inputs).as_deref(), calls);
        assert_eq!(finding.witness.entry == Witness::SEQUENCE, calls.is_some());
        let program = compile(&fixture.source, &Options::default()).unwrap();
        assert_eq!(program.replay(&Options::default(), &finding.witness).findings[0].place, finding.place);
    }
}

#[test]
fn the_outline_says_what_each_parameter_is_taken_for() {
    let source =
        "int f(const int *a, int n, const char *s, int *out) { while (n--) *out = a[n] == *s; return 0; }";
    let outline =
        start(&compile(source, &Options::default()).unwrap(), &Options::default()).unwrap().outline();
    let meanings: Vec<_> = outline.parameters.iter().map(|it| &*it.meaning).collect();
    assert_eq!(meanings, ["`n` elements", "the length of `a`", "a string", "one element"]);
}
