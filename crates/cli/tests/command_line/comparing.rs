//! `pathfold compare`.

use serde_json::json;

use crate::Project;

const REFERENCE: &str = "\
#include <stdio.h>
int main(void) {
    int n;
    scanf(\"%d\", &n);
    printf(\"%d\\n\", n / 2);
}
";

fn class() -> Project {
    Project::new(REFERENCE)
        .with("class/ana.c", REFERENCE.replace("n / 2", "(n - n % 2) / 2"))
        .with("class/bob.c", REFERENCE.replace("n / 2", "n >> 1"))
        .with("class/cem.c", REFERENCE.replace("int n;", "int n"))
        .with("class/dan.c", REFERENCE.replace("n / 2", "n < 0 ? -n : n / 2"))
        .with("class/eve.c", REFERENCE.replace("    printf", "    while (n > 0);\n    printf"))
        .with("class/._ana.c", "\0")
        .with("class/notes.txt", "")
}

#[test]
fn one_submission_is_shown_in_full() {
    let project = class();
    let ran = project.run("compare a.c class/bob.c").exits(1).says("--> class/bob.c:5:5");
    ran.says("input: \"-1\\n\"").says("expected: \"0\\n\"").says("got: \"-1\\n\"");
    project.run("compare a.c class/ana.c").exits(0).says("same: ");
    project.run("compare a.c class/bob.c --valid-input --assume n>=0").exits(0);
    project.run("compare a.c class/cem.c").exits(1).says("rejected: ").says("--> class/cem.c:3");
    project.run_with_input("compare a.c -", REFERENCE).exits(0);
}

#[test]
fn a_directory_is_grouped_by_the_input_that_fails() {
    let project = class();
    let ran =
        project.run("compare a.c class").exits(1).says("2 fail on \"-1\\n\", where \"0\\n\" is expected:");
    ran.says("5 submissions: 1 same, 2 different, 1 faulty, 1 rejected");

    let report = project.run("compare a.c class --format json --jobs 1").exits(1).json();
    let results = report["results"].as_array().unwrap();
    assert!(results.iter().map(|it| &it["verdict"]).eq([
        "same",
        "different",
        "rejected",
        "different",
        "faulty"
    ]));
    assert_eq!((&report["version"], &report["groups"]), (&json!(1), &json!([[1, 3], [4]])));
    let wanted = json!({"file": "class/bob.c", "stdin": b"-1\n", "inputs": [], "expected": "0\n", "got": "-1\n", "line": 5, "cuts": []});
    for (field, value) in wanted.as_object().unwrap() {
        assert_eq!(&results[1][field], value);
        assert!(results.iter().all(|it| it.get(field).is_some()), "{field}");
    }
}

#[test]
fn no_cell_of_the_csv_is_a_formula() {
    let project = class().with("=1+1.c", REFERENCE.replace("%d\\n", "%d,;=A1\\n"));
    let csv = project.run("compare a.c =1+1.c class/ana.c --format csv").exits(1).out;
    let rows = Vec::from_iter(csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap));
    assert!(
        rows[0].iter().take(7).eq([
            "'=1+1.c",
            "different",
            "1",
            "5",
            r#""1\n""#,
            r#""0\n""#,
            r#""0,;'=A1\n""#
        ]),
        "{csv}"
    );
    assert!(rows[1].iter().take(3).eq(["class/ana.c", "same", ""]));
}

#[test]
fn one_that_hangs_stops_no_other() {
    let project = class().with("slow.c", "int main(void) { for (unsigned long i = 1; i != 0; i++); }");
    let report = project
        .run("compare a.c slow.c class/ana.c --format json --max-steps 10000 --jobs 1")
        .exits(3)
        .json();
    assert_eq!(
        [&report["results"][0]["cuts"][0]["reason"], &report["results"][1]["verdict"]],
        ["max-steps", "same"]
    );
}

#[test]
fn bad_usage_and_a_bad_reference_give_2() {
    let project = class()
        .with("empty/notes.txt", "")
        .with("two.c", "int f(void) { return 1; } int g(void) { return 2; }");
    project.run("compare class/cem.c a.c").exits(2).says("class/cem.c:3");
    project.run("compare a.c missing.c").exits(2).says("cannot read missing.c");
    project.run("compare a.c empty").exits(2).says("empty has no C files");
    project.run("compare a.c").exits(2);
    project.run("compare a.c a.c --ignore all").exits(2);
    project.run("compare two.c two.c").exits(2).says("--entry");
    project.run("compare two.c two.c --entry g").exits(0);
}
