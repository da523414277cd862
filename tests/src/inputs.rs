//! Inputs of any size: what a run covers, what it takes for granted, and the tests that earlier runs have stored.

use pathfold::{Convention, CutReason, Input, Kind, Options, Report, Size, Verdict, Witness};
use serde_json::Value;

use crate::{analyse, compile, options};

const SUM: &str =
    "int sum(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s ^= a[i]; return s; }";
const INTO_TEN: &str =
    "void copy(const int *a, int n) { int t[10]; for (int i = 0; i < n; i++) t[i] = a[i]; }";

fn check(flags: &str, source: &str) -> Report {
    analyse(source, &options(flags))
}

fn reasons(report: &Report) -> Vec<CutReason> {
    report.cuts.iter().map(|cut| cut.reason).collect()
}

#[test]
fn the_verdict_says_what_was_covered_and_on_what_conditions() {
    let report = check("--max-elements 6 --no-check invalid-shift", SUM);
    assert_eq!((report.verdict, reasons(&report)), (Verdict::Unknown, vec![CutReason::InputBound]));
    assert_eq!(
        (&report.covered, &report.conventions[..]),
        (&[(Size::Elements, 6)].into(), &[Convention::NonNullPointers][..])
    );
    assert_eq!(
        report.sentence(),
        "no fault for arrays of up to 6 elements, if untested pointer inputs are not null; invalid-shift is not checked"
    );
    let swap = check("", "void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }");
    assert!(
        swap.sentence()
            .starts_with("no input leads to a fault, if pointer inputs point to separate objects and")
    );
}

#[test]
fn a_bound_is_fitted_unless_the_user_has_set_it() {
    let (fitted, stated) = (check("", INTO_TEN), check("--max-elements 4", INTO_TEN));
    assert_eq!((fitted.findings[0].kind, fitted.complete), (Kind::OutOfBounds, true));
    assert_eq!((stated.verdict, stated.covered), (Verdict::Unknown, [(Size::Elements, 4)].into()));
}

#[test]
fn nothing_is_called_covered_if_something_else_cuts_the_run() {
    let report = check("--max-elements 4", &format!("{SUM} int third(const int *a) {{ return a[2]; }}"));
    assert_eq!((reasons(&report), report.covered.len()), (vec![CutReason::InputBound, CutReason::Extent], 0));
}

#[test]
fn one_entry_without_a_path_is_enough_for_a_cut() {
    let report =
        check("", "int a(int x) { return x; } int b(int x) { __VERIFIER_assume(x != x); return x; }");
    assert_eq!((report.verdict, reasons(&report)), (Verdict::Unknown, vec![CutReason::NoPath]));
}

#[test]
fn a_witness_lists_an_empty_array_and_all_of_a_long_one() {
    let inputs = |source| check("", source).findings[0].witness.inputs.clone();
    assert_eq!(inputs("int first(int n, int a[n]) { return a[0]; }")[1].value, Input::EMPTY);
    assert_eq!(inputs("int past(int n, int a[n]) { return n == 3000 ? a[n] : 0; }").len(), 2 + 3000);
}

#[test]
fn a_fault_that_takes_gigabytes_is_a_cut() {
    let report = check("", "int twice(int n, char a[n]) { return n > 0 && a[0] ? n * 2 : 0; }");
    assert_eq!((report.verdict, reasons(&report)), (Verdict::Unknown, vec![CutReason::InputBound]));
}

#[test]
fn the_tests_of_the_first_release_run_as_they_did() {
    let stored: Vec<Value> =
        serde_json::from_str(include_str!("../../fixtures/version-1/tests.json")).unwrap();
    for case in &stored {
        let program = compile(case["source"].as_str().unwrap(), &Options::default()).unwrap();
        for test in case["tests"].as_array().unwrap() {
            let witness: Witness = serde_json::from_value(test["test"].clone()).unwrap();
            let ran = program.replay(&Options::default(), &witness);
            assert_eq!((ran.output, ran.status.map(i64::from)), (witness.output, test["status"].as_i64()));
        }
    }
}
