//! The programs of `fixtures/stress.json`, in an address space of 2 GiB.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::{Project, Ran};

/// A part is text, or text and how often it is repeated.
fn spell(part: &Value) -> String {
    let Some(count) = part[1].as_u64() else { return part.as_str().unwrap().to_owned() };
    let text = part[0].as_str().unwrap();
    (0..count).map(|n| text.replace("{n}", &n.to_string()).replace("{n+1}", &(n + 1).to_string())).collect()
}

#[test]
fn each_gets_a_short_clear_answer() {
    let cases: Vec<Value> =
        serde_json::from_str(&fs::read_to_string("../../fixtures/stress.json").unwrap()).unwrap();
    for case in cases {
        println!("{}", case["name"]);
        let source: String = case["source"].as_array().unwrap().iter().map(spell).collect();
        let project = Project::new("").with("main.c", source);
        let options = case["options"].as_object().into_iter().flatten();
        let mut capped = Command::new("sh");
        capped
            .args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_pathfold")])
            .args(["check", "main.c"])
            .args(options.map(|(name, value)| format!("--{}={value}", name.replace('_', "-"))));
        let status = match case["result"].as_str().unwrap() {
            "safe" => 0,
            "faulty" => 1,
            "refused" => 2,
            _ => 3,
        };
        let ran = Ran::from(capped.current_dir(&project.0).output().unwrap());
        let ran = ran.exits(status).says(case["says"].as_str().unwrap());
        assert!(ran.out.len() + ran.err.len() < 2_000, "{ran:?}");
    }
}
