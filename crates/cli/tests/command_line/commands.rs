//! Each command, its options and its exit status.

use std::fs;

use pathfold::{Coverage, Kind, Merge, OnFault, Options};
use pathfold_wire::permalink;
use serde_json::json;

use crate::{FAULTY, NEEDS_Z3, Project, Ran};

const SAFE: &str = "int main(void) { return 0; }\n";

#[test]
fn the_exit_status_is_the_verdict() {
    Project::new(SAFE).run("check a.c").exits(0).says("safe");
    Project::new(FAULTY).run("check a.c").exits(1).says("faulty");
    Project::new("int main(void) { for (unsigned i = 0;; i++); }")
        .run("check a.c --max-steps 1000")
        .exits(3)
        .says("max-steps");
}

#[test]
fn bad_input_and_usage_exit_with_2() {
    let project = Project::new(SAFE).with("broken.c", "int main(void) {\n    return missing;\n}\n");
    project.run("check broken.c").exits(2).says("broken.c:2:12").says("return missing;");
    project.run("run broken.c").exits(2).says("broken.c:2:12");
    project.run("check absent.c").exits(2).says("cannot read absent.c");
    project.run("check .").exits(2).says("cannot read .");
    project.run("check a.c --entry nowhere").exits(2).says("nowhere");
    project.run("check a.c --merge some").exits(2).says("none, exit, join, values");
    project.run("check a.c --tests a.c").exits(2).says("cannot create a.c");
    project.run("check").exits(2).says("Usage");
    project.run("").exits(2).says("Usage");
}

#[test]
fn z3_starts_only_when_needed_and_its_absence_is_explained() {
    let without_z3 = |source| -> Ran {
        Project::new(source).command("check a.c").env("PATHFOLD_Z3", "./absent").output().unwrap().into()
    };
    without_z3(FAULTY).exits(1).says("1 finding (");
    without_z3(NEEDS_Z3).exits(1).says("left unexplored").says("PATHFOLD_Z3");
    Project::new(NEEDS_Z3)
        .run("check a.c")
        .exits(1)
        .says("1 finding on ordinary input; 1 that needs an extreme value (");
}

#[test]
fn run_passes_on_arguments_streams_and_status() {
    let project = Project::new(
        r#"#include <stdio.h>
        int main(int argc, char **argv) {
            int n;
            scanf("%d", &n);
            printf("%s %d\n", argv[argc - 1], 100 / n);
            fputs("done", stderr);
            return 7;
        }"#,
    );
    let ran = project.run_with_input("run a.c -- one --two", "4").exits(7);
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("--two 25\n", "done"));
    project.run_with_input("run a.c", "0").exits(134).says("division-by-zero").says("a.c:5");
}

#[test]
fn each_finding_gets_a_reproducer() {
    let project = Project::new(FAULTY);
    project.run("check a.c --reproducers out").exits(1);
    let reproducer = fs::read_to_string(project.0.path().join("out/finding-1-out-of-bounds.c")).unwrap();
    assert!(reproducer.contains("table[x] = 1;"), "{reproducer}");
}

#[test]
fn a_link_holds_every_option() {
    let flags = "-DA=1 -I . --entry main --merge join --coverage branches --loop-bound 1 --max-steps 2 --timeout 3 \
                 --on-fault continue --malloc-may-fail --no-check assertion,memory-leak --max-args 4 \
                 --max-string 5 --max-elements 6 --max-links 7 --null-parameters --stack-size 8 \
                 --search concolic --seed typed --assume n>0 --valid-input --alias-parameters --max-calls 9 \
                 --no-reduction --max-preemptions 2";
    let ran = Project::new(SAFE).with("typed", "z").run(&format!("link a.c {flags}")).exits(0);
    assert!(ran.out.starts_with("#v1/"));
    let options = permalink::decode(&ran.out).unwrap().0.options;
    assert_eq!(
        (options.merge, options.coverage, options.on_fault),
        (Merge::Join, Coverage::Branches, OnFault::Continue)
    );
    assert_eq!(options.no_check, [Kind::Assertion, Kind::MemoryLeak]);
    let (given, default) = (json!(options), json!(Options::default()));
    let untouched: Vec<_> =
        given.as_object().unwrap().keys().filter(|&name| given[name] == default[name]).collect();
    assert_eq!(untouched, ["all_entries", "tests"], "each option needs a flag");
    // It excludes --entry.
    let ran = Project::new(SAFE).run("link a.c --all-entries").exits(0);
    assert!(permalink::decode(&ran.out).unwrap().0.options.all_entries);
}

#[test]
fn a_link_makes_an_exercise_of_a_reference_and_a_task() {
    let project = Project::new(SAFE)
        .with("set/start.c", "#include \"f.h\"\nint f(int x) { return 0; }")
        .with("set/model.c", "#include \"f.h\"\n#include \"own.h\"\nint f(int x) { return x; }")
        .with("set/f.h", "int f(int);")
        .with("set/own.h", "")
        .with("task.txt", "\u{feff}Return <x>.\r\n\r\nMind `x`.\r\n")
        .with("bad.c", "int f(");
    let link = |flags: &str| {
        let ran = project.run(&format!("link set/start.c --reference set/model.c {flags}")).exits(0);
        permalink::decode(&ran.out).unwrap().0
    };
    assert!(!link("").pairing.unwrap().is_exercise());
    let request = link("--task task.txt --ignore case --assume x>0");
    let pairing = request.pairing.unwrap();
    let names = |files: &[pathfold::File]| Vec::from_iter(files.iter().map(|it| &*it.name)).join(" ");
    assert_eq!([names(&request.files), names(&pairing.reference)], ["start.c f.h", "model.c own.h"]);
    assert_eq!((&*pairing.task, pairing.start), ("Return <x>.\n\nMind `x`.", request.files));
    assert_eq!(
        (pairing.ignore, request.options.assume),
        (vec![pathfold::Ignore::Case], vec!["x>0".to_owned()])
    );
    project.run("link a.c --task task.txt").exits(2).says("--reference");
    project.run("link a.c --reference bad.c --task task.txt").exits(2).says("does not compile");
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let project = Project::new(SAFE);
    project.run("--help").exits(0).says("pathfold check main.c");
    project.run("check --help").exits(0).says("Exit status");
    for shell in ["bash", "zsh", "fish"] {
        project.run(&format!("completions {shell}")).exits(0).says("loop-bound");
    }
}

#[test]
fn concolic_search_starts_from_a_test_or_a_stdin_and_names_what_it_negates() {
    let project = Project::new(FAULTY).with("test.json", r#"{"inputs": [{"value": "-5"}]}"#);
    project.run("check a.c --seed test.json").exits(1).says("run 2 negates `x >= 0`: false becomes true");
    project.run("check a.c --search concolic").exits(1).says("run 2 negates `x <= 10`: true becomes false");
    project.run("check a.c --search bfs --seed test.json").exits(2).says("--seed needs");
    project.run("check a.c --seed missing").exits(2).says("cannot read missing");

    let source = "#include <stdio.h>\nint main(void) { if (getchar() == 'q') return 1; }";
    let report =
        Project::new(source).with("in", "z").run("check a.c --seed in --format json").exits(0).json();
    assert_eq!(report["negations"][0]["message"], "run 2 negates `getchar() == 'q'`: false becomes true");
}
