//! Other tools' SARIF: triage clears only what it has looked at.

use serde_json::{Value, json};

use crate::{Project, Ran};

/// A report on line 4 is refuted.
const GUARDED: &str = "\
int get(int ready) {
    int x = 1, *p = 0;
    if (ready) p = &x;
    return ready ? *p : 0;
}
";

const SHA_256: &str = "1e554589d5bf29751be5808c36b60fd575cc76479974f741f348caef94e1e6d9";
const MD5: &str = "d76f01b8898d377aab810ff0888b10f7";

fn result(artifact: Value) -> Value {
    let location = json!({ "artifactLocation": artifact, "region": { "startLine": 4 } });
    json!({
        "ruleId": "core.NullDereference",
        "message": { "text": "Dereference of null pointer" },
        "locations": [{ "physicalLocation": location }],
    })
}

fn about(uri: &str) -> Value {
    result(json!({ "uri": uri }))
}

fn project(run: &Value) -> Project {
    let log = json!({ "version": "2.1.0", "runs": [run] });
    Project::new("").with("src/util.c", GUARDED).with("r.sarif", log.to_string())
}

fn triage(run: &Value) -> Ran {
    project(run).run("triage src/util.c --report r.sarif")
}

#[test]
fn a_report_on_a_namesake_is_not_applied() {
    for uri in ["test/util.c", "file:///ci/test/util.c"] {
        let run = json!({ "results": [about(uri)] });
        triage(&run).exits(3).says("test/util.c is not one of the program's files");

        let project = project(&run).with("test/util.c", GUARDED);
        let mut from_inside = project.command("triage util.c --report ../r.sarif");
        Ran::from(from_inside.current_dir(project.0.path().join("src")).output().unwrap()).exits(3);
    }
    let run = json!({ "results": [about("util.c")] });
    triage(&run).exits(0).says("1 refuted");
    project(&run).with("util.c", GUARDED).run("triage src/util.c --report r.sarif").exits(3);
    let twins = project(&run).with("lib/util.c", "int other;");
    twins
        .run("triage src/util.c lib/util.c --report r.sarif")
        .exits(3)
        .says("may be src/util.c or lib/util.c");
}

#[test]
fn a_file_is_found_however_it_is_named() {
    let project = project(&json!({ "results": [about("file:///ci/work/src/util.c"), about("src/util.c")] }));
    let absolute = project.0.path().join("src/util.c");
    for name in ["./src/../src/util.c", absolute.to_str().unwrap()] {
        Ran::from(project.command("triage --report r.sarif").arg(name).output().unwrap())
            .exits(0)
            .says("2 refuted");
    }
}

#[test]
fn bases_and_indices_are_followed() {
    let artifacts =
        ["TESTS", "SOURCES"].map(|base| json!({ "location": { "uri": "util.c", "uriBaseId": base } }));
    let run = |artifact| {
        json!({
            "originalUriBaseIds": {
                "ROOT": { "uri": "file:///ci/" },
                "SOURCES": { "uri": "src/", "uriBaseId": "ROOT" },
                "TESTS": { "uri": "test/", "uriBaseId": "ROOT" },
            },
            "artifacts": artifacts,
            "results": [result(artifact)],
        })
    };
    triage(&run(json!({ "uri": "u%74il.c", "uriBaseId": "SOURCES" }))).exits(0).says("1 refuted");
    triage(&run(json!({ "index": 1 }))).exits(0).says("1 refuted");
    triage(&run(json!({ "uri": "util.c", "uriBaseId": "TESTS" }))).exits(3);
    triage(&run(json!({ "index": 0 }))).exits(3);
}

#[test]
fn an_analyzer_that_failed_clears_nothing() {
    let notifications = json!([{ "level": "error", "message": { "text": "out of memory" } }]);
    let run = |is_successful| {
        let invocation =
            json!({ "executionSuccessful": is_successful, "toolExecutionNotifications": notifications });
        json!({ "invocations": [invocation], "results": [] })
    };
    triage(&run(false)).exits(2).says("`executionSuccessful` is false").says("out of memory");
    triage(&run(true)).exits(3).says("out of memory").says("some reports may be missing");
    for run in [json!({ "results": null }), json!({}), json!(7)] {
        triage(&run).exits(2).says("no list of `results`");
    }
    Project::new(GUARDED).with("r.sarif", r#"{"runs": []}"#).run("triage a.c --report r.sarif").exits(2);
    triage(&json!({ "results": [] })).exits(0).says("0 reports");
}

#[test]
fn a_message_may_be_given_by_its_id() {
    let mut result = about("src/util.c");
    result["message"] = json!({ "id": "default", "arguments": ["null pointer"] });
    let rule =
        json!({ "id": "core.NullDereference", "messageStrings": { "default": { "text": "Use of a {0}" } } });
    let run = json!({ "tool": { "driver": { "rules": [rule] } }, "results": [result] });
    triage(&run).exits(0).says("refuted[null-dereference]: Use of a null pointer");
}

#[test]
fn what_claims_no_fault_is_left_out_aloud_and_given_back() {
    let with = |name: &str, value: Value| {
        let mut result = about("src/util.c");
        result[name] = value;
        result
    };
    let results = [
        with("suppressions", json!([{ "kind": "inSource" }])),
        with("suppressions", json!([{ "kind": "external", "status": "rejected" }])),
        with("kind", json!("pass")),
        with("kind", json!("review")),
        with("suppressions", json!([])),
    ];
    let run = json!({ "results": results });
    triage(&run).exits(0).says("3 reports").says("1 result in r.sarif is left out, because it is suppressed");
    let log = project(&run).run("triage src/util.c --report r.sarif --format sarif").json();
    let given_back = log["runs"][0]["results"].as_array().unwrap().iter();
    let judged: Vec<_> = given_back.map(|it| it["properties"]["pathfold"]["verdict"] == "refuted").collect();
    assert_eq!(judged, [false, true, false, true, true]);
}

#[test]
fn a_report_with_several_places_is_not_refuted_at_the_first() {
    let mut result = about("src/util.c");
    result["locations"] = json!([result["locations"][0], about("other.c")["locations"][0]]);
    triage(&json!({ "results": [result] })).exits(3).says("only the first");
}

#[test]
fn a_source_that_has_changed_leaves_its_reports_undecided() {
    let listing = |name: &str, value: Value| {
        let artifact = json!({ "location": { "uri": "src/util.c" }, name: value });
        json!({ "artifacts": [artifact], "results": [about("src/util.c")] })
    };
    let mut quoting = json!({ "results": [about("src/util.c")] });
    quoting["results"][0]["locations"][0]["physicalLocation"]["region"]["snippet"] =
        json!({ "text": "return ready ? *p : 0;" });
    for run in [
        listing("length", json!(GUARDED.len())),
        listing("hashes", json!({ "sha-256": SHA_256 })),
        listing("hashes", json!({ "unheard-of": "00", "md5": MD5 })),
        listing("contents", json!({ "text": GUARDED })),
        quoting,
    ] {
        let on =
            |text: String| project(&run).with("src/util.c", text).run("triage src/util.c --report r.sarif");
        on(GUARDED.to_owned()).exits(0).says("1 refuted");
        on(GUARDED.replace('\n', "\r\n")).exits(0).says("1 refuted");
        on(GUARDED.replace(": 0;", ": 1000;")).exits(3).says("src/util.c has changed");
    }
}

#[test]
fn a_length_counts_the_bytes_on_the_disk() {
    let bytes = [b"\xEF\xBB\xBF", GUARDED.as_bytes(), b"// caf\xE9\n"].concat();
    let artifact = json!({ "location": { "uri": "src/util.c" }, "length": bytes.len() });
    let run = json!({ "artifacts": [artifact], "results": [about("src/util.c")] });
    project(&run).with("src/util.c", bytes).run("triage src/util.c --report r.sarif").exits(0);
}
