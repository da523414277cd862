//! The JSON that the first release printed, in `fixtures/version-1/reports`. Fields may be added to it.

use std::fs;

use pathfold::{Report, TriageReport};
use serde_json::{Value, json};

use crate::Project;

/// Wording, statistics and the way that a search takes: these keep only their shape.
const FREE: [&str; 9] =
    ["message", "title", "assumptions", "notes", "stats", "steps", "trace", "skipped", "conflicts"];

struct Frozen {
    project: Project,
    arguments: String,
    status: i32,
    output: Value,
}

fn frozen() -> Vec<Frozen> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let case: Value = serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        let files = case["files"].as_object().unwrap().iter();
        Frozen {
            project: files.fold(Project::new(""), |all, (name, text)| all.with(name, text.as_str().unwrap())),
            arguments: case["arguments"].as_str().unwrap().to_owned(),
            status: case["status"].as_i64().unwrap() as i32,
            output: case["output"].clone(),
        }
    };
    fs::read_dir("../../fixtures/version-1/reports").unwrap().map(read).collect()
}

fn assert_keeps(old: &Value, new: &Value, path: &str, is_free: bool) {
    match (old, new) {
        // The solver's layers may come and go.
        (Value::Object(_), Value::Object(_)) if path.ends_with("/layers") => {}
        (Value::Object(fields), Value::Object(_)) => {
            for (name, old) in fields {
                // A cut's reason is a name, but that of a triaged report is a sentence.
                let is_prose = name == "reason" && fields.contains_key("verdict");
                let is_free = is_free || is_prose || FREE.contains(&name.as_str());
                match new.get(name) {
                    Some(new) => assert_keeps(old, new, &format!("{path}/{name}"), is_free),
                    // It is left out when it is empty.
                    None => assert_eq!(name, "conflicts", "{path} has lost a field"),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert!(is_free || old.len() == new.len(), "{path} was {old:?}, and is {new:?}");
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_keeps(old, new, &format!("{path}/{index}"), is_free);
            }
        }
        _ if is_free => assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}"),
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn the_same_command_gives_the_same_fields_and_meaning() {
    for Frozen { project, arguments, mut status, mut output } in frozen() {
        // The first release called a program safe that calls an undeclared function. That call is a cut.
        if output["warnings"].to_string().contains("mystery") {
            (status, output["verdict"], output["complete"]) = (3, json!("unknown"), json!(false));
            output["cuts"] = json!([{ "reason": "unsupported", "line": output["warnings"][0]["line"] }]);
        }
        assert_keeps(&output, &project.run(&arguments).exits(status).json(), &arguments, false);
    }
}

#[test]
fn the_library_reads_every_field() {
    for Frozen { arguments, output, .. } in frozen().into_iter().filter(|it| it.status != 2) {
        let again = match arguments.starts_with("triage") {
            true => serde_json::from_value::<TriageReport>(output.clone()).and_then(serde_json::to_value),
            false => serde_json::from_value::<Report>(output.clone()).and_then(serde_json::to_value),
        };
        assert_keeps(&output, &again.unwrap(), &arguments, false);
    }
}

#[test]
fn findings_replay() {
    for Frozen { project, arguments, output, .. } in frozen() {
        let Some(finding) = output["findings"].get(0) else { continue };
        let files: Vec<_> = arguments.split(' ').filter(|word| word.ends_with(".c")).collect();
        project
            .with("finding.json", finding.to_string())
            .run(&format!("run {} --input finding.json", files.join(" ")))
            .says(finding["kind"].as_str().unwrap())
            .says(&format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]));
    }
}
