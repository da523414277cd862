//! Comparing a submission with a reference.

mod property;
mod recording;

use pathfold::{
    CompareOptions, Compared, Comparison, File, Likeness, Options, Program, Progress, Rejection, Request, Z3,
};

const HEADERS: &str =
    "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

fn options() -> Options {
    let mut options = Options::default();
    options.max_steps = 2_000_000;
    options
}

fn compile(name: &str, text: &str, options: &Options) -> Result<Program, Rejection> {
    Program::compile(&Request::new(vec![File::new(name, format!("{HEADERS}{text}"))], options.clone()))
}

fn start(
    reference: &str,
    submission: &str,
    options: &Options,
    settings: &CompareOptions,
) -> Result<Comparison, Rejection> {
    let (reference, submission) = (
        compile("reference.c", reference, options).unwrap(),
        compile("student.c", submission, &Options::default())?,
    );
    Comparison::new(&reference, &submission, options, settings, Z3::from_environment())
}

fn finish(comparison: &mut Comparison, slice: u64) -> Compared {
    while comparison.advance(slice) != Progress::Done {}
    comparison.result()
}

#[test]
fn each_case_has_its_verdict_and_its_input() {
    let mut wrong = Vec::new();
    for section in include_str!("cases.txt").split("\n=== ").skip(1) {
        let mut parts = section.split("\n--- ").map(|it| it.split_once('\n').unwrap());
        let (title, reference) = parts.next().unwrap();
        let (mut options, mut settings) = (options(), CompareOptions::default());
        match title.split_once(' ') {
            Some(("--ignore", names)) => {
                settings.ignore = names.split(',').map(|it| it.parse().unwrap()).collect()
            }
            Some(("--assume", condition)) => options.assume.push(condition.trim_matches('\'').to_owned()),
            Some(("--valid-input", _)) => options.valid_input = true,
            Some(("--entry", name)) => options.entry = Some(name.to_owned()),
            _ => {}
        }
        for (wanted, submission) in parts {
            let result = match start(reference, submission, &options, &settings) {
                Ok(mut comparison) => finish(&mut comparison, u64::MAX),
                Err(rejection) => Compared::rejected("", rejection.into()),
            };
            if wanted != result.verdict.name()
                && wanted != format!("{} {}", result.verdict, result.difference.input_text())
            {
                wrong.push(format!("{title}: wants {wanted}, but is {}: {}", result.verdict, result.message));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_line_is_that_of_the_first_difference() {
    let reference =
        "int main(void) {\n int n;\n scanf(\"%d\", &n);\n puts(\"a\");\n printf(\"%d\\n\", n);\n}";
    let line = |submission: &str| {
        let result =
            finish(&mut start(reference, submission, &options(), &Default::default()).unwrap(), u64::MAX);
        (result.difference.line.unwrap() - HEADERS.lines().count() as u32, result.difference.got)
    };
    assert_eq!(line(&reference.replace("\", n", "\", -n")), (5, "a\n-1\n".to_owned()));
    assert_eq!(line(&reference.replace("puts(\"a\")", "printf(\"a \")")), (4, "a 1\n".to_owned()));
    assert_eq!(line(&reference.replace("%d\\n", "%d")), (5, "a\n1".to_owned()));
}

#[test]
fn a_function_differs_at_its_return_or_at_its_write() {
    let reference = "int f(int *p, int n) {\n *p = n;\n if (n > 5)\n  return 1;\n return 0;\n}";
    let line = |submission: &str| {
        let result =
            finish(&mut start(reference, submission, &options(), &Default::default()).unwrap(), u64::MAX);
        result.difference.line.unwrap() - HEADERS.lines().count() as u32
    };
    assert_eq!(
        [line(&reference.replace("= n", "= n / 2")), line(&reference.replace("n > 5", "n > 4"))],
        [2, 4]
    );
}

#[test]
fn outputs_are_shown_as_gcc_gives_them_and_never_look_alike() {
    let outputs = |reference, submission| {
        let result =
            finish(&mut start(reference, submission, &options(), &Default::default()).unwrap(), u64::MAX);
        [result.difference.expected, result.difference.got]
    };
    assert_eq!(outputs("int main() { putchar(0xe9); }", "int main() { putchar(0xe1); }"), ["\\xe9", "\\xe1"]);
    assert_eq!(outputs("int main() { double x = 0; printf(\"%f\", x / x); }", "int main() {}"), ["-nan", ""]);
    let flexible =
        "struct v { int n, d[]; }; struct v *f(void) { struct v *v = calloc(3, 4); v->d[1] = 1; return v; }";
    assert_eq!(outputs(flexible, &flexible.replace("= 1", "= 2"))[0], "{.n = 0, .d[0] = 0, .d[1] = 1}");
}

#[test]
fn an_unknown_result_says_how_far_the_two_agree() {
    let reference =
        "unsigned f(unsigned n) { unsigned s = 0; for (unsigned i = 0; i < n; i++) s += 2; return s; }";
    let mut comparison =
        start(reference, "unsigned f(unsigned n) { return 2 * n; }", &options(), &Default::default())
            .unwrap();
    let result = finish(&mut comparison, u64::MAX);
    assert_eq!((result.verdict, result.cuts[0].reason), (Likeness::Unknown, pathfold::CutReason::LoopBound));
    assert!(
        result.covered[&pathfold::Size::Iterations] >= 16 && result.message.contains("up to"),
        "{result:?}"
    );
}
