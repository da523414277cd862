//! `--tests`, `--lcov`, `--paths` and `--smtlib`.

use std::process::Command;
use std::{env, fs};

use crate::{Project, Ran};

const GRADE: &str = r#"#include <stdio.h>
int main(void) {
    int mark = 0;
    scanf("%d", &mark);
    if (mark > 100) return 2;
    if (mark >= 50) printf("pass\n");
    else printf("%d\377\n", 100 / mark);
    if (mark > 200)
        printf("never\n");
}
"#;

impl Project {
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self, directory: &str) -> Vec<String> {
        let files = fs::read_dir(self.0.path().join(directory)).unwrap();
        let mut names: Vec<_> = files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn drive(&self) -> Ran {
        let mut compiler = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()));
        Ran::from(compiler.current_dir(&self.0).args(["out/tests.c", "-o", "t"]).output().unwrap()).exits(0);
        Command::new(self.0.path().join("t")).output().unwrap().into()
    }
}

#[test]
fn a_suite_has_inputs_outputs_and_a_driver_that_tests_the_source_as_it_is_now() {
    let project = Project::new(GRADE);
    let ran = project.run("check a.c --tests out --lcov a.info").exits(1).says("tests: 4, 1 with a fault");
    ran.says("unreachable: a.c:8: `mark > 200` is true")
        .says("branch coverage: 5 of 5 reached; 1 more is unreachable");
    let mut statuses = [1, 2, 3, 4].map(|it| {
        project
            .command(&format!("run a.c --input out/test-000{it}.json"))
            .output()
            .unwrap()
            .status
            .code()
            .unwrap()
    });
    statuses[..3].sort();
    assert_eq!(statuses, [0, 0, 2, 134]);
    assert_eq!(project.read("out/test-0004.in").trim_ascii(), b"0");
    assert!((1..4).any(|it| project.read(&format!("out/test-000{it}.out")).ends_with(b"\xff\n")));

    let lcov = String::from_utf8(project.read("a.info")).unwrap();
    assert!(
        lcov.starts_with("TN:\nSF:a.c\nFN:2,main\nFNDA:4,main\n") && lcov.contains("\nBRDA:5,0,1,3\n"),
        "{lcov}"
    );
    assert!(lcov.ends_with("DA:8,2\nLF:7\nLH:7\nend_of_record\n"), "{lcov}");

    project.drive().exits(0).says("3 passed, 1 not checked");
    let changed = project.with("a.c", GRADE.replace("pass", "Pass").replace("return 2", "return 3"));
    changed
        .drive()
        .exits(1)
        .says("should print \"pass\\n\"")
        .says("should exit with status 2")
        .says("2 FAILED");
}

#[test]
fn a_driver_keeps_the_programs_files_apart_and_does_not_check_addresses() {
    let source = r#"#include <stdio.h>
        int main(void) {
            int n = unknown();
            if (n) printf("%p", (void *)&n);
            else fputs("lost", fopen("notes", "w"));
        }"#;
    let project = Project::new(source).with("notes", "mine");
    project.run("check a.c --tests out --valid-input");
    let ran = project.drive().exits(0).says("not checked: it prints an address").says("1 passed");
    assert!(!ran.out.contains("copy") && project.read("notes") == b"mine", "{}", ran.out);
}

#[test]
fn an_earlier_suite_goes_and_the_users_files_stay() {
    let project =
        Project::new(GRADE).with("b.c", "int one(void) { return 1; }").with("out/notes.txt", "mine");
    project.run("check a.c --tests out").exits(1);
    let project = project.with("out/test-0002.out", "edited").with("out/test-0077.in", "by hand");
    project.run("check b.c --tests out").exits(0).says("moved to out/set-aside-1: 2 files");
    assert_eq!(
        project.names("out"),
        [".pathfold-tests", "notes.txt", "set-aside-1", "test-0001.json", "tests.c"]
    );
    assert_eq!(project.names("out/set-aside-1"), ["test-0002.out", "test-0077.in"]);
    assert_eq!(project.read("out/set-aside-1/test-0002.out"), b"edited");

    let project = project.with("own/tests.c", "int main(void) {}");
    project.run("check a.c --tests own").exits(2).says("own/tests.c is not from Pathfold");
    project.run("check a.c --lcov b.c").exits(2).says("would be overwritten");
    project.run("check a.c --smtlib missing/a.smt2").exits(2).says("no such directory");
    assert_eq!(project.names("own"), ["tests.c"]);
}

#[test]
fn paths_are_printed_with_their_conditions() {
    let project =
        Project::new("int f(int x, int y) {\nif (x > 3) return y < 0 ? 1 : 2;\nreturn 1 / 0 * x; }");
    let ran = project
        .run("check a.c --paths")
        .exits(1)
        .says("path 1: f returns 1")
        .says("condition: x > 3 && y < 0\n");
    ran.says("path 3: division-by-zero at a.c:3");
    let report = project.run("check a.c --paths --format json").json();
    assert_eq!(report["paths"][1]["condition"], serde_json::json!(["x > 3", "y >= 0"]));
    assert!(report.get("coverage").is_none());
}

#[test]
fn z3_gives_each_query_the_same_answer() {
    let project = Project::new(
        GRADE.replace("int mark = 0;", "int mark = getchar(); float f = mark; if (f > 3.5) mark++;"),
    );
    let script = project.run("check a.c --smtlib -").exits(1).says("faulty").out;
    let ours: Vec<_> = script.lines().filter_map(|it| it.strip_prefix("; Pathfold's answer: ")).collect();
    let project = project.with("a.smt2", &script);
    let mut z3 = Command::new(env::var_os("PATHFOLD_Z3").unwrap_or_else(|| "z3".into()));
    let theirs = Ran::from(z3.current_dir(&project.0).arg("a.smt2").output().unwrap()).exits(0).out;
    assert_eq!(ours, theirs.lines().collect::<Vec<_>>());
    assert!(ours.contains(&"sat") && ours.contains(&"unsat"));
}
