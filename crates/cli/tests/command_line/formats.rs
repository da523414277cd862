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
fn sarif_has_what_code_scanning_asks_for() {
    let run =
        |source: &str| Project::new(source).run("check a.c --format sarif").exits(1).json()["runs"][0].take();
    let (first, moved) = (run(FAULTY), run(&format!("// A new line.\n{FAULTY}")));
    for rule in first["tool"]["driver"]["rules"].as_array().unwrap() {
        let texts = ["shortDescription", "fullDescription", "help"].map(|it| &rule[it]["text"]);
        assert!(texts.iter().all(|it| it.is_string()) && rule["properties"]["tags"].is_array(), "{rule}");
    }
    let fingerprints = &first["results"][0]["partialFingerprints"];
    assert!(fingerprints["primaryLocationLineHash"].is_string());
    assert_eq!(*fingerprints, moved["results"][0]["partialFingerprints"]);
    let steps = first["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(steps[0]["location"]["message"]["text"], "the run starts in main, with x = 10");
    assert_eq!(steps.last().unwrap()["location"]["physicalLocation"]["region"]["startLine"], 6);
}

#[test]
fn sarif_has_the_verdicts_sentence_and_the_notes() {
    let project = Project::new("int main(void) { return 0; }");
    let log = project.run("check a.c --format sarif --no-check assertion").exits(0).json();
    let sentence = "safe: no input leads to a fault; assertion is not checked";
    assert_eq!(log["runs"][0]["properties"]["sentence"], sentence);
    let notifications = log["runs"][0]["invocations"][0]["toolExecutionNotifications"].to_string();
    assert!(
        notifications.contains(sentence) && notifications.contains("Nothing in this program is an input")
    );
}

#[test]
fn sarif_names_the_errors_of_a_program_that_does_not_compile() {
    for command in ["check", "triage"] {
        let project = Project::new("\n#error no");
        let ran = project.run(&format!("{command} a.c --format sarif")).exits(2);
        let invocation = &ran.json()["runs"][0]["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        let error = &invocation["toolExecutionNotifications"][0];
        assert_eq!(error["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    }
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
