//! The library as its users see it. Later versions must compile and pass this file: only add to it.

use pathfold::{
    Alarm, Analysis, Coverage, Cut, CutReason, Diagnostic, File, Finding, Fix, Flags, Input, Judgement, Kind,
    Merge, OnFault, Options, Place, Program, Progress, Ran, Rejection, Remark, Report, Request, Severity,
    Stats, Triage, TriageOptions, TriageReport, Triaged, Verdict, Witness, Z3, Z3Backend, Z3Error, Z3Process,
    Z3Stopper,
};

const SHARE: &str = "\
static int share(int guests) { return 12 / guests; }
int party(int guests) { return share(guests); }
";

fn request(text: &str) -> Request {
    Request::new(vec![File::new("a.c", text)], Options::default())
}

fn finish(mut analysis: Analysis) -> Report {
    while analysis.advance(1000) == Progress::Running {}
    analysis.report()
}

#[test]
fn a_finding_has_a_place_and_a_witness_that_replays() -> Result<(), Box<dyn std::error::Error>> {
    let mut request = request(SHARE);
    let options = &mut request.options;
    (options.merge, options.coverage, options.on_fault) = (Merge::Exit, Coverage::Paths, OnFault::Stop);
    let report: Report = pathfold::check(&request)?;
    assert_eq!((report.version, report.verdict, report.complete), (1, Verdict::Faulty, true));
    let Stats { paths, .. } = report.stats;
    assert!(paths >= 1u64);

    let Finding { kind, place, callers, witness, replayed, .. } = &report.findings[0];
    assert_eq!((*kind, place, *replayed), (Kind::DivisionByZero, &Place::new("a.c", (1, 42), (1, 50)), true));
    assert_eq!((kind.name(), "division-by-zero".parse()), ("division-by-zero", Ok(*kind)));
    assert!(matches!(&callers[..], [Remark { place: Place { line: 2, .. }, .. }]));
    assert!(pathfold::sarif(&report).contains(kind.name()));

    let program = Program::compile(&request)?;
    assert!(program.reproducer(&report.findings[0]).contains("12 / guests"));
    let Ran { findings, .. } = program.replay(&request.options, witness);
    assert_eq!(findings[0].place, *place);
    let mut harmless = Witness::default();
    (harmless.entry, harmless.inputs) = ("party".into(), vec![Input::new("guests", "4")]);
    assert!(program.replay(&request.options, &harmless).findings.is_empty());
    Ok(())
}

#[test]
fn a_rejection_lists_errors_with_their_fixes() {
    let rejection: Rejection = pathfold::check(&request("int a = 1\nint b;")).unwrap_err();
    let Diagnostic { severity, fix, .. } = &rejection[0];
    let Some(Fix { edits, .. }) = fix else { panic!("{rejection}") };
    assert_eq!((*severity, edits[0].0.line, edits[0].1.as_str()), (Severity::Error, 1, ";"));

    let mut request = request(SHARE);
    request.options.entry = Some("nowhere".into());
    let program = Program::compile(&request).unwrap();
    let refused: Option<Rejection> = Analysis::new(&program, &request.options, Z3::from_environment()).err();
    assert_eq!(refused.unwrap()[0].severity, Severity::Error);
}

#[test]
fn check_keeps_to_the_timeout() {
    let mut request = request("int main(void) { for (unsigned long i = 0;; i++); }");
    (request.options.timeout, request.options.max_steps) = (1, u64::MAX);
    let report = pathfold::check(&request).unwrap();
    assert!(matches!(&report.cuts[..], [Cut { reason: CutReason::Timeout, .. }]), "{report:?}");
}

#[test]
fn check_brings_the_stack_for_the_deepest_programs() {
    let (chain, open, close) = ("if (x) x = 0; else ".repeat(990), "(x & ".repeat(250), ")".repeat(250));
    let request = request(&format!("int f(int x) {{ {chain}; return {open}x{close}; }}"));
    let caller = std::thread::Builder::new().stack_size(128 << 10).spawn(move || pathfold::check(&request));
    assert_eq!(caller.unwrap().join().unwrap().unwrap().verdict, Verdict::Safe);
}

#[test]
fn the_caller_can_supply_headers_and_z3() {
    struct Absent;
    impl Z3Backend for Absent {
        fn eval(&mut self, _script: &str) -> Result<String, Z3Error> {
            Err(Z3Error::Unavailable("there is no Z3".into()))
        }
    }
    let request = request("#include \"zero.h\"\nint main(void) { return 1 / ZERO; }");
    let read = |path: &str| path.ends_with("zero.h").then(|| "#define ZERO 0".to_owned());
    let program = Program::compile_with(&request, &read).unwrap();
    assert_eq!(program.warnings(), []);

    let process = Z3Process::new("z3");
    let stopper: Z3Stopper = process.stopper();
    stopper.stop();
    for z3 in [Z3::new(Absent), Z3::new(process)] {
        assert_eq!(finish(Analysis::new(&program, &request.options, z3).unwrap()).verdict, Verdict::Faulty);
    }
}

#[test]
fn an_analysis_can_be_watched_and_stopped() {
    let request = request("int main(void) { for (;;); }");
    let program = Program::compile(&request).unwrap();
    let mut analysis = Analysis::new(&program, &request.options, Z3::from_environment()).unwrap();
    assert_eq!(analysis.advance(100), Progress::Running);
    assert!(analysis.findings().is_empty() && analysis.stats().steps > 0);
    analysis.stop(CutReason::Stopped);
    let report = finish(analysis);
    assert_eq!((report.verdict, report.cuts[0].reason), (Verdict::Unknown, CutReason::Stopped));
}

#[test]
fn triage_judges_a_projects_reports() -> Result<(), Rejection> {
    let request = request("int main(void) {\n    int *p = NOWHERE;\n    return *p;\n}");
    let mut flags = Flags::default();
    flags.defines.push("NOWHERE=0".into());
    let program = Program::compile_project(&request, &[flags], &|_| None)?;
    let triage = Triage::new(&program, &request.options, &TriageOptions::default())?;
    let report: TriageReport = triage.run(&Z3::from_environment());
    let Triaged { alarm: Alarm { place, .. }, verdict, .. } = &report.reports[0];
    assert_eq!((place.line, *verdict), (3, Judgement::Confirmed));

    let sarif = [File::new("a.sarif", triage.sarif(&report))];
    let again = Triage::from_sarif(&program, &request.options, &TriageOptions::default(), &sarif)?;
    let mut investigation = again.investigate(0, Z3::from_environment()).unwrap();
    while investigation.advance(1000) == Progress::Running {}
    assert_eq!(again.report(vec![investigation.result()]).reports[0].verdict, Judgement::Confirmed);
    Ok(())
}

#[test]
fn a_report_says_what_it_covers_and_takes_for_granted() {
    use pathfold::{Convention, Size};

    let mut request =
        request("int any(const int *a, int n) { while (n-- > 0) if (a[n]) return 1; return 0; }");
    assert_eq!((request.options.max_elements, request.options.stack_size), (Options::FITTED, 8 << 20));
    request.options.max_elements = 5;
    request.options.no_check = vec![Kind::Unsequenced];
    let report = pathfold::check(&request).unwrap();
    assert_eq!((report.verdict, report.cuts[0].reason), (Verdict::Unknown, CutReason::InputBound));
    assert_eq!(report.covered.get(&Size::Elements), Some(&5));
    assert_eq!(report.conventions, [Convention::NonNullPointers]);
    assert_eq!(report.unchecked, [Kind::Unsequenced]);
    assert!(report.sentence().starts_with("no fault for arrays of up to 5 elements"));
}

#[test]
fn a_witness_can_point_to_no_elements() {
    let report = pathfold::check(&request("int first(int n, int a[n]) { return a[0]; }")).unwrap();
    assert!(report.findings[0].witness.inputs.iter().any(|input| input.value == Input::EMPTY));
}

#[test]
fn a_report_can_have_tests_coverage_and_paths() -> Result<(), Rejection> {
    use pathfold::{Listing, Reach, Tally};

    let mut request = request("int f(int x) { return x > 3 && x < 2 ? 1 : 6 / x; }");
    (request.options.tests, request.options.merge) = (true, Merge::None);
    let (program, mut listing) = (Program::compile(&request)?, Listing::default());
    let mut analysis = Analysis::new(&program, &request.options, Z3::from_environment())?;
    (listing.paths, listing.queries) = (true, true);
    analysis.list(listing);
    while analysis.advance(1000) == Progress::Running {}
    let Report { tests, coverage: Some(coverage), paths, .. } = analysis.report() else {
        panic!("no coverage")
    };

    let Tally { reached, unreachable, not_reached, .. } = coverage.branches;
    assert_eq!((reached, unreachable, not_reached, coverage.by_line[0].status), (3, 1, 0, Reach::Reached));
    assert_eq!(
        tests[2].expected.as_ref().and_then(|it| Some(it.fault.as_ref()?.kind)),
        Some(Kind::DivisionByZero)
    );
    assert!(pathfold::lcov(&coverage).contains("SF:a.c") && program.test_files(&tests, &|_| None).len() == 4);
    assert!(paths[0].condition == ["x > 3"] && analysis.queries().contains("(check-sat)"));
    Ok(())
}

const _: () = {
    const fn threads_can_share<T: Send + Sync>() {}
    threads_can_share::<(Request, Program, Report, Rejection, Triage, TriageReport, Z3Stopper)>();
};

#[test]
fn compare_gives_an_input_and_both_outputs() -> Result<(), Rejection> {
    use pathfold::{CompareOptions, Compared, Comparison, ComparisonReport, Difference, Ignore, Likeness};
    let printing =
        |format| request(&format!("int main(void) {{\nint n; scanf(\"%d\", &n);\nprintf({format});\n}}"));
    let (reference, mut settings) = (printing(r#""%d\n", n"#), CompareOptions::default());

    let result: Compared = pathfold::compare(&reference, &printing(r#""%d", n"#), &settings)?;
    let Difference { stdin, expected, got, line, fault, .. } = &result.difference;
    assert_eq!(
        (result.verdict, &stdin[..], &**expected, &**got),
        (Likeness::Different, &b"1\n"[..], "1\n", "1")
    );
    assert_eq!((*line, fault, result.file.as_str()), (Some(3), &None, "a.c"));
    assert_eq!(ComparisonReport::new(vec![result.clone(), result]).groups, [[0, 1]]);

    assert_eq!(pathfold::compare(&reference, &request("int a = b;"), &settings)?.verdict, Likeness::Rejected);
    assert!(pathfold::compare(&request("int a = b;"), &reference, &settings).is_err());

    settings.ignore.push(Ignore::Whitespace);
    let programs = [Program::compile(&reference)?, Program::compile(&printing(r#""%d", n"#))?];
    let start =
        || Comparison::new(&programs[0], &programs[1], &reference.options, &settings, Z3::from_environment());
    let (mut whole, mut stopped) = (start()?, start()?);
    while whole.advance(1000) == Progress::Running {}
    assert_eq!(
        (whole.result().verdict, whole.difference(), whole.stats().paths > 0),
        (Likeness::Same, None, true)
    );
    stopped.stop(CutReason::Stopped);
    let Compared { verdict, cuts, covered, .. } = stopped.result();
    assert_eq!((verdict, cuts[0].reason, covered.len()), (Likeness::Unknown, CutReason::Stopped, 0));
    Ok(())
}
