//! `pathfold triage`.

use serde_json::{Value, json};

use super::Project;

const PROGRAM: &str = "\
#include <stdlib.h>
int main(void) {
    int x = 0, ready = rand(), *p = NULL, *q = malloc(4);
    if (ready)
        p = &x;
    if (ready)
        *p = 1;
    free(q);
    return *q;
}
";

fn verdicts(report: &Value) -> Vec<String> {
    let reports = report["reports"].as_array().unwrap().iter();
    reports.map(|it| format!("{} {} {}", it["kind"], it["line"], it["verdict"]).replace('"', "")).collect()
}

fn result(rule: &str, message: &str, uri: &str, line: u32) -> Value {
    let location = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
    json!({ "ruleId": rule, "message": { "text": message }, "locations": [{ "physicalLocation": location }] })
}

fn sarif(results: &[Value]) -> String {
    json!({ "version": "2.1.0", "runs": [{ "results": results }] }).to_string()
}

#[test]
fn its_own_reports_get_verdicts() {
    let project = Project::new(PROGRAM);
    let report = project.run("triage a.c --format json").exits(1).json();
    assert_eq!(verdicts(&report), ["null-dereference 7 refuted", "use-after-free 9 confirmed"]);
    project.run("triage a.c").exits(1).says("2 reports: 1 confirmed, 0 likely, 1 refuted, 0 undecided");
    project.run("triage a.c --budget 0").exits(3).says("--budget");
}

#[test]
fn code_that_was_left_out_is_not_cleared() {
    let project = Project::new("int main(void) { int *p = 0; return *p + undeclared; }");
    project.run("triage a.c").exits(3).says("0 reports").says("some reports may be missing");
}

#[test]
fn every_result_in_sarif_is_answered_and_given_back() {
    let results = [
        result("-Wanalyzer-null-dereference", "dereference of NULL", "a.c", 7),
        result("unix.Malloc", "Use of memory after it is freed", "file:///else%20where/a.c", 9),
        result("unix.MallocSizeof", "Result of 'malloc' is converted", "a.c", 9),
        result("core.NullDereference", "Dereference of null pointer", "b.c", 1),
        result("core.NullDereference", "Dereference of null pointer", "a.c", 1),
        json!(7),
    ];
    let project = Project::new(PROGRAM).with("r.sarif", sarif(&results));
    let report = project.run("triage a.c --report r.sarif --format json").exits(1).json();
    let expected = [
        "null-dereference 7 refuted",
        "use-after-free 9 confirmed",
        "unix.MallocSizeof 9 undecided",
        "null-dereference 1 undecided",
        "null-dereference 1 undecided",
        "unknown 0 undecided",
    ];
    assert_eq!(verdicts(&report), expected);
    let given_back =
        &project.run("triage a.c --report r.sarif --format sarif").json()["runs"][0]["results"][1];
    assert_eq!(given_back["properties"]["pathfold"]["verdict"], "confirmed");
    assert_eq!(given_back["message"], results[1]["message"]);
    assert!(given_back["codeFlows"][0]["threadFlows"][0]["locations"].is_array());
    project.run("triage a.c --report a.c").exits(2).says("not JSON");
}

#[test]
fn a_report_finds_its_line_in_a_preprocessed_file() {
    let source = "# 40 \"src/list.c\"\nint main(void) {\n    int *p = 0;\n    return *p;\n}\n";
    let results = [result("core.NullDereference", "Dereference of null pointer", "src/list.c", 42)];
    let project = Project::new("").with("list.i", source).with("r.sarif", sarif(&results));
    let report = project.run("triage list.i --report r.sarif --format json").json();
    assert_eq!(verdicts(&report), ["null-dereference 4 confirmed"]);
}

#[test]
fn each_file_of_a_compilation_database_has_its_own_flags() {
    let database = json!([
        { "directory": "..", "file": "a.c", "command": "cc -I 'my headers' -DWHAT=0 -c a.c" },
        { "directory": "..", "file": "b.c", "arguments": ["cc", "-D", "WHAT=p", "-c", "b.c"] },
        { "directory": "..", "file": "other.cpp", "command": "c++ -c other.cpp" },
    ]);
    let project = Project::new("#include <b.h>\nint main(void) { return get(WHAT); }\n")
        .with("my headers/b.h", "int get(int *);\n")
        .with("b.c", "int get(int *p) { return *WHAT; }\nint odd(void) { return undeclared; }\n")
        .with("build/compile_commands.json", database.to_string());
    let report = project.run("triage -p build --format json").exits(1).json();
    assert_eq!(verdicts(&report), ["null-dereference 1 confirmed"]);
    assert_eq!(report["warnings"][0]["line"], 2);
    project.run("triage -p build missing.c").exits(2).says("missing.c is not in");
}

/// Rust's linker needs the C library's development files, so these headers are there.
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#[test]
fn the_machines_headers_serve_a_program_that_needs_them() {
    let source = "#include <error.h>\n#include <stdlib.h>\n#include <termios.h>\n#include <vendor.h>\n\
        int main(int count, char **words) {\n\
            struct termios state, *p = NULL;\n\
            if (tcgetattr(0, &state) == 0) p = &state;\n\
            else error(STATUS, 0, \"no terminal\");\n\
            if (count == 2) return p->c_lflag & ECHO;\n\
            return first(NULL);\n\
        }\n";
    let run = |status: &str| {
        let command = format!("cc -std=gnu11 -isystem vendor -include config.h -DWANTED={status} -c a.c");
        let database = json!([{ "directory": ".", "file": "a.c", "command": command }]);
        let project = Project::new(source)
            .with("config.h", "#define STATUS WANTED\n")
            .with("vendor/vendor.h", "static inline int first(int *p) { return *p; }\n")
            .with("compile_commands.json", database.to_string());
        let results = [result("core.NullDereference", "Dereference of null pointer", "a.c", 9)];
        let project = project.with("r.sarif", sarif(&results));
        let own = project.run("triage -p . --format json").json();
        assert_eq!(own["warnings"], json!([]));
        assert!(own["reports"].as_array().unwrap().iter().all(|it| it["file"] == "a.c"));
        verdicts(&project.run("triage -p . --report r.sarif --format json").json())
    };
    assert_eq!(run("1"), ["null-dereference 9 refuted"]);
    assert_eq!(run("0"), ["null-dereference 9 likely"]);
}
