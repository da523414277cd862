//! Timeouts, Ctrl-C and readers that leave.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use crate::{FAULTY, NEEDS_Z3, Project, Ran};

/// Starts a check whose Z3 notes its process id and then never answers.
fn check_with_stuck_z3(flags: &str) -> (Project, Child) {
    let project =
        Project::new(NEEDS_Z3).with("z3", "#!/bin/sh\necho $$ > new && mv new pid\nexec sleep 100\n");
    fs::set_permissions(project.0.path().join("z3"), Permissions::from_mode(0o755)).unwrap();
    let child =
        project.command(&format!("check a.c --format json {flags}")).env("PATHFOLD_Z3", "./z3").spawn();
    (project, child.unwrap())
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
    assert!(!signal("0", z3), "Z3 is still running");
}

#[test]
fn ctrl_c_prints_what_was_found_and_ends_z3() {
    for name in ["INT", "TERM"] {
        let (project, child) = check_with_stuck_z3("");
        let z3 = z3_process(&project);
        assert!(signal(name, &child.id().to_string()));
        assert_stopped(child, "stopped", &z3);
    }
}

#[test]
fn the_timeout_ends_a_query() {
    let (project, child) = check_with_stuck_z3("--timeout 2");
    assert_stopped(child, "timeout", &z3_process(&project));
}

#[test]
fn the_timeout_ends_an_endless_loop() {
    let project = Project::new("int main(void) { for (unsigned long i = 0;; i++); }");
    project.run("check a.c --timeout 1 --max-steps 1000000000000").exits(3).says("timeout");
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
