//! Text, JSON and SARIF.

use serde_json::json;

use crate::{FAULTY, Project};

const USE_AFTER_FREE: &str = "\
#include <stdlib.h>
static int first(int *p) { return *p; }
int main(void) {
    int *p = calloc(1, sizeof *p);
    free(p);
    return first(p);
}
";

#[test]
fn text_shows_the_line_and_the_input() {
    let ran = Project::new(FAULTY).run("check a.c").exits(1);
    ran.says("error[out-of-bounds]")
        .says("a.c:6:9")
        .says("table[x] = 1;")
        .says("^^^")
        .says("input: x = 10 (int)");
}

#[test]
fn text_shows_arrays_and_strings_whole() {
    let project = Project::new(
        "int f(char *s, int *a) { return s[0] == 'o' && s[1] == 'k' && !s[2] && a[0] == 7 ? 1 / a[1] : 0; }",
    );
    project.run("check a.c").exits(1).says("s[0] to s[1] = \"ok\" (char)").says("a[0] to a[3] = {7, 0, ");
}

#[test]
fn text_shows_related_places() {
    Project::new(USE_AFTER_FREE)
        .run("check a.c")
        .exits(1)
        .says("calloc(1")
        .says("free(p);")
        .says("return first(p);");
}

#[test]
fn json_has_the_fields_of_version_1() {
    let report = Project::new(FAULTY).run("check a.c --format json --merge none").exits(1).json();
    let expected = [
        ("/version", json!(1)),
        ("/verdict", json!("faulty")),
        ("/complete", json!(true)),
        ("/findings/0/kind", json!("out-of-bounds")),
        ("/findings/0/file", json!("a.c")),
        ("/findings/0/line", json!(6)),
        ("/findings/0/column", json!(9)),
        ("/findings/0/inputs/0/name", json!("x")),
        ("/findings/0/inputs/0/value", json!("10")),
        ("/findings/0/stdin", json!([])),
        ("/cuts", json!([])),
        ("/stats/paths", json!(3)),
        ("/stats/merged", json!(0)),
        ("/stats/z3_queries", json!(0)),
    ];
    for (pointer, value) in expected {
        assert_eq!(report.pointer(pointer), Some(&value), "{pointer}");
    }
    assert!(
        report["assumptions"].is_array()
            && report["stats"]["steps"].is_u64()
            && report["stats"]["queries"].is_u64()
    );
}

#[test]
fn json_names_the_errors_of_a_program_that_does_not_compile() {
    let answer =
        Project::new("\nint main(void) { return x; }").run("check a.c --format json").exits(2).json();
    assert_eq!(answer["diagnostics"][0]["line"], 2);
}

#[test]
fn sarif_has_rules_results_and_related_places() {
    let log = Project::new(USE_AFTER_FREE).run("check a.c --format sarif").exits(1).json();
    assert_eq!(log["version"], "2.1.0");
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(result["ruleId"], "use-after-free");
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "use-after-free"
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&json!("a.c"), &json!(2))
    );
    assert_eq!(result["relatedLocations"].as_array().unwrap().len(), 2);
    assert_eq!(result["stacks"][0]["frames"][1]["location"]["physicalLocation"]["region"]["startLine"], 6);
}

#[test]
fn sarif_says_what_was_left_unexplored() {
    let project = Project::new("int main(void) { for (;;); }");
    let log = project.run("check a.c --format sarif --max-steps 100").exits(3).says("max-steps").json();
    assert_eq!(log["runs"][0]["properties"]["complete"], false);
}

#[test]
fn the_users_text_cannot_command_the_terminal() {
    let commands = "\x1b]0;title\x07\u{9b}2J\u{202e}\x7f";
    let source = format!(
        "#include <assert.h>\n#include <stdio.h>\n#include <klee/klee.h>\n\
         int main(void) {{ int x; klee_make_symbolic(&x, sizeof x, \"{commands}\"); \
         puts(\"{commands}\"); assert(x && \"{commands}\"); }}"
    );
    let project = Project::new(source).with("b.c", format!("#error {commands}"));
    for (arguments, status) in [("a.c", 1), ("a.c --format json", 1), ("a.c --format sarif", 1), ("b.c", 2)] {
        let output =
            project.command(&format!("check {arguments}")).env("CLICOLOR_FORCE", "1").output().unwrap();
        let ran = crate::Ran::from(output).exits(status).says("title");
        let shown = ran.out + &ran.err;
        assert!(
            !shown.contains(['\x07', '\u{9b}', '\u{202e}', '\x7f']) && !shown.contains("\x1b]"),
            "{shown:?}"
        );
    }
}
