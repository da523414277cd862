//! Timeouts, Ctrl-C and readers that leave.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use crate::{FAULTY, NEEDS_Z3, Project, Ran};

/// A Z3 that notes its process id and then never answers, alone or as the child of a script.
const STUCK: &str = "echo $$ > new && mv new pid\nexec sleep 1000";
const WRAPPED: &str = "sleep 1000 &\necho $! > new && mv new pid\nwait";

fn start_with_z3(project: Project, script: &str, arguments: &str) -> (Project, Child) {
    let project = project.with("z3", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.0.path().join("z3"), Permissions::from_mode(0o755)).unwrap();
    let child = project.command(arguments).env("PATHFOLD_Z3", "./z3").spawn();
    (project, child.unwrap())
}

fn check_with_z3(script: &str, flags: &str) -> (Project, Child) {
    start_with_z3(Project::new(NEEDS_Z3), script, &format!("check a.c --format json {flags}"))
}

fn z3_process(project: &Project) -> String {
    for _ in 0..3000 {
        match fs::read_to_string(project.0.path().join("pid")) {
            Ok(id) => return id.trim().to_owned(),
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("Z3 was never started");
}

fn signal(name: &str, process: &str) -> bool {
    Command::new("sh").arg("-c").arg(format!("kill -{name} {process}")).output().unwrap().status.success()
}

fn assert_stopped(child: Child, reason: &str, z3: &str) {
    let report = Ran::from(child.wait_with_output().unwrap()).exits(1).json();
    assert_eq!((&report["findings"][0]["line"], &report["complete"]), (&3.into(), &false.into()));
    let reasons: Vec<_> = report["cuts"].as_array().unwrap().iter().map(|cut| &cut["reason"]).collect();
    assert_eq!(reasons, [reason]);
    assert_ends(z3);
}

/// A process whose parent is gone may stay listed as a zombie.
fn assert_ends(process: &str) {
    let is_zombie =
        || fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|it| it.contains(") Z "));
    let has_ended = |_| {
        thread::sleep(Duration::from_millis(10));
        !signal("0", process) || is_zombie()
    };
    assert!((0..3000).any(has_ended), "Z3 is still running");
}

#[test]
fn ctrl_c_prints_what_was_found_and_ends_z3() {
    for (name, script) in [("INT", STUCK), ("TERM", STUCK), ("INT", WRAPPED)] {
        let (project, child) = check_with_z3(script, "");
        let z3 = z3_process(&project);
        assert!(signal(name, &child.id().to_string()));
        assert_stopped(child, "stopped", &z3);
    }
}

#[test]
fn the_timeout_ends_a_query() {
    let (project, child) = check_with_z3(WRAPPED, "--timeout 3");
    assert_stopped(child, "timeout", &z3_process(&project));
}

#[test]
fn ctrl_c_ends_a_query_of_triage() {
    let source = "\
int first(void) { int *p = 0; return *p; }
int mix(unsigned a) {
    int *p = 0;
    return (unsigned)(double)a == a ? 0 : *p;
}
";
    let (project, child) = start_with_z3(Project::new(source), WRAPPED, "triage a.c -j1");
    let z3 = z3_process(&project);
    assert!(signal("INT", &child.id().to_string()));
    Ran::from(child.wait_with_output().unwrap()).exits(1).says("2 reports: 1 confirmed");
    assert_ends(&z3);
}

/// A source that never ends stands for any step that does not.
#[test]
fn the_timeout_answers_even_before_the_program_is_compiled() {
    let results = r#"{"runs": [{"results": [{"ruleId": "core.DivideZero"}]}]}"#;
    let project = Project::new("").with("r.sarif", results);
    let cases = [
        ("check", "unexplored[timeout]"),
        ("check --format json", r#""reason": "timeout""#),
        ("check --format sarif", "Left unexplored (timeout)"),
        ("triage", "some reports may be missing"),
        ("triage --format json", r#""complete": false"#),
        ("triage --format sarif", r#""executionSuccessful": false"#),
        ("triage --report r.sarif", "1 undecided"),
        ("triage --report r.sarif --format sarif", r#""verdict": "undecided""#),
    ];
    let start =
        |(command, text)| (project.command(&format!("{command} - --timeout 2")).spawn().unwrap(), text);
    for (mut child, text) in cases.map(start) {
        let _open = child.stdin.take();
        Ran::from(child.wait_with_output().unwrap()).exits(3).says(text).says("(--timeout)");
    }
}

#[test]
fn the_timeout_ends_a_long_step_with_what_was_found() {
    let source = "\
#include <stdlib.h>
#include <string.h>
char text[1 << 22], word[1 << 20];
int main(int count, char **words) {
    int share = 100 / (count - 1);
    memset(text, 'a', sizeof text - 1);
    memset(word, 'a', sizeof word - 2);
    word[sizeof word - 2] = 'b';
    while (!strstr(text, word)) {}
    return share;
}
";
    let report = Project::new(source).run("check a.c --timeout 3 --format json").exits(1).json();
    assert_eq!((&report["findings"][0]["line"], &report["complete"]), (&5.into(), &false.into()));
}

#[test]
fn the_timeout_ends_an_endless_loop() {
    let project = Project::new("int main(void) { for (unsigned long i = 0;; i++); }");
    // A bound that is set rules out a proof, which would race the clock.
    project.run("check a.c --timeout 1 --max-steps 1000000000000 --loop-bound 64").exits(3).says("timeout");
}

#[test]
fn many_long_witnesses_end_the_run() {
    let leaks = "malloc(1);\n".repeat(1000);
    let main = format!("int main(void) {{ for (int i = 0; i < 2000; i++) rand();\n{leaks} }}");
    let project = Project::new(format!("#include <stdlib.h>\n{main}"));
    project.run("check a.c").exits(1).says("the inputs of the findings so far take more than");
}

#[test]
fn a_closed_pipe_leaves_the_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(Project::new(FAULTY).command("check a.c").stdout(writer).output().unwrap()).exits(1);
    assert_eq!(ran.err, "");
}

#[test]
fn a_program_that_prints_for_ever_ends_with_its_reader() {
    let project =
        Project::new("#include <stdio.h>\nint main(void) { for (;;) puts(\"yes, yes, yes, yes\"); }");
    let mut child = project.command("run a.c").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(141).err, "");
}
