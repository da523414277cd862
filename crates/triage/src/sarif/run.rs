//! One run in a SARIF file, with its references by index, id and base followed.

use pathfold_wire::{Place, Remark};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::changes::Evidence;
use super::{Claim, paths, rules, whole_number};
use crate::Fault;

/// Ends a circle of bases.
const MOST_BASES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Run<'r>(pub(super) &'r Value);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Null if there is no such index or item.
fn item<'r>(list: &'r Value, index: &Value) -> &'r Value {
    &list[whole_number(index).unwrap_or(usize::MAX)]
}

impl<'r> Run<'r> {
    pub(super) fn results(self) -> Result<&'r [Value], String> {
        if items(&self.0["invocations"]).filter_map(|it| it.get("executionSuccessful")).any(|it| *it != true)
        {
            let error = self.error().map(|it| format!(": {it}")).unwrap_or_default();
            return Err(format!("its analyzer failed (`executionSuccessful` is false){error}"));
        }
        let results = self.0["results"].as_array();
        Ok(results.ok_or("it has no list of `results`, so its analyzer did not finish")?)
    }

    /// Why there may be more results than those listed.
    pub(super) fn gap(self) -> Option<String> {
        let has_external = items(&self.0["externalPropertyFileReferences"]["results"]).next().is_some();
        let error = self.error().map(|it| format!("its analyzer met an error: {it}"));
        error.or(has_external.then(|| "more are in external files, which are not read".to_owned()))
    }

    fn error(self) -> Option<String> {
        let lists =
            |it: &'r Value| [&it["toolExecutionNotifications"], &it["toolConfigurationNotifications"]];
        let mut notifications = items(&self.0["invocations"]).flat_map(lists).flat_map(items);
        let error = notifications.find(|it| it["level"] == "error")?;
        Some(text(&error["message"], &[&self.0["tool"]["driver"]["globalMessageStrings"]]))
    }

    pub(super) fn artifacts(self) -> Vec<(String, Evidence)> {
        let artifacts = items(&self.0["artifacts"]);
        artifacts.map(|it| (self.path(&it["location"]), Evidence::of_artifact(it))).collect()
    }

    /// Adds the result's snippets to the evidence.
    pub(super) fn claim(
        self,
        (run, index): (usize, usize),
        result: &Value,
        evidence: &mut Vec<(String, Evidence)>,
    ) -> Claim {
        let (tool, reference) = (&self.0["tool"], &result["rule"]);
        let extension = item(&tool["extensions"], &reference["toolComponent"]["index"]);
        let component = if extension.is_null() { &tool["driver"] } else { extension };
        let id = result["ruleId"].as_str().or(reference["id"].as_str());
        let indexed = [&result["ruleIndex"], &reference["index"]].map(|it| item(&component["rules"], it));
        let named = items(&component["rules"]).filter(|it| it["id"].as_str() == id);
        let rule = indexed.into_iter().chain(named).find(|it| it.is_object()).unwrap_or(&Value::Null);
        let strings = [&rule["messageStrings"], &component["globalMessageStrings"]];

        let mut place = |location: &Value| {
            let physical = &location["physicalLocation"];
            let path = self.path(&physical["artifactLocation"]);
            let snippets = ["region", "contextRegion"].map(|it| Evidence::of_region(&physical[it]));
            evidence.extend(snippets.into_iter().flatten().map(|it| (path.clone(), it)));
            place(path, &physical["region"])
        };
        let steps = items(&result["codeFlows"][0]["threadFlows"][0]["locations"]).map(|step| {
            let shared = &item(&self.0["threadFlowLocations"], &step["index"])["location"];
            let location = step.get("location").unwrap_or(shared);
            Remark::new(place(location), text(&location["message"], &strings))
        });
        let mut steps: Vec<_> = steps.collect();
        let (rule, message) =
            (id.or(rule["id"].as_str()).unwrap_or("unknown"), text(&result["message"], &strings));
        let fault = rules::fault(rule, &message);
        let mut places: Vec<_> = items(&result["locations"]).map(&mut place).collect();
        // Its locations are the way to one fault. That of a dead store ends at the next store.
        if tool["driver"]["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("cppcheck"))
            && places.len() > 1
        {
            steps.extend(places.iter().map(|it| Remark::new(it.clone(), "on the way to the fault")));
            places =
                vec![places.swap_remove(if fault == Some(Fault::DeadStore) { 0 } else { places.len() - 1 })];
        }
        Claim {
            run,
            result: index,
            rule: rule.to_owned(),
            fault,
            message,
            has_other_places: places.len() > 1,
            place: places.into_iter().next().unwrap_or_else(|| place(&Value::Null)),
            steps,
        }
    }

    /// It stays relative if the run does not say where its base is.
    fn path(self, location: &Value) -> String {
        let listed = &item(&self.0["artifacts"], &location["index"])["location"];
        let mut location = if location["uri"].is_string() { location } else { listed };
        let mut path = decode(location["uri"].as_str().unwrap_or_default());
        for _ in 0..MOST_BASES {
            let Some(id) = location["uriBaseId"].as_str().filter(|_| !paths::is_absolute(&path)) else {
                break;
            };
            location = &self.0["originalUriBaseIds"][id];
            let Some(base) = location["uri"].as_str().filter(|it| !it.is_empty()) else { break };
            path = format!("{}/{path}", decode(base).trim_end_matches('/'));
        }
        let directory = self.0["invocations"][0]["workingDirectory"]["uri"].as_str();
        if let Some(directory) = directory.filter(|_| !paths::is_absolute(&path) && !path.is_empty()) {
            path = format!("{}/{path}", decode(directory));
        }
        paths::tidy(&path)
    }
}

fn place(path: String, region: &Value) -> Place {
    let number = |name: &str| u32::try_from(whole_number(&region[name])?).ok();
    let start = (number("startLine").unwrap_or(0), number("startColumn").unwrap_or(1));
    let end = (number("endLine").unwrap_or(start.0), number("endColumn").unwrap_or(u32::MAX));
    Place::new(path, start, end.max((start.0, start.1.saturating_add(1))))
}

/// The path in a URI. That of another host, or of another scheme, starts with the host's name.
fn decode(uri: &str) -> String {
    let path = match uri.split_once(":/") {
        Some((scheme, rest)) if scheme.len() > 1 && scheme.bytes().all(|it| it.is_ascii_alphabetic()) => {
            format!("/{}", rest.strip_prefix("/localhost/").unwrap_or(rest).trim_start_matches('/'))
        }
        _ => uri.to_owned(),
    };
    let path = percent_decode_str(&path).decode_utf8_lossy();
    path.strip_prefix('/').filter(|it| paths::has_drive(it)).unwrap_or(&path).to_owned()
}

/// A message's own text, or that which its id has in the first of these tables, with the arguments filled in.
fn text(message: &Value, tables: &[&Value]) -> String {
    let id = message["id"].as_str().unwrap_or_default();
    let mut forms = [message].into_iter().chain(tables.iter().map(|table| &table[id]));
    let mut rest = forms.find_map(|it| it["text"].as_str().or(it["markdown"].as_str())).unwrap_or(id);
    let mut text = String::new();
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        let (brace, after) = rest[at..].split_at(1);
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let number = after[..digits].parse::<usize>().ok().filter(|_| brace == "{");
        let argument = number.and_then(|it| message["arguments"][it].as_str());
        let filled = argument.zip(after[digits..].strip_prefix('}'));
        let piece;
        (piece, rest) = filled.unwrap_or((brace, after.strip_prefix(brace).unwrap_or(after)));
        text += piece;
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_message_gets_its_arguments() {
        let table = json!({ "null": { "text": "{1} of {{{0}}} is null, {2} {" } });
        let message = json!({ "id": "null", "arguments": ["{1}", "next"] });
        assert_eq!(text(&message, &[&Value::Null, &table]), "next of {{1}} is null, {2} {");
    }

    #[test]
    fn uris_become_paths() {
        let bases = json!({ "originalUriBaseIds": {
            "ROOT": { "uri": "file:///my%20work/" },
            "TESTS": { "uri": "test/", "uriBaseId": "ROOT" },
            "HIDDEN": { "description": { "text": "the checkout" } },
            "SOURCES": { "uri": "src/", "uriBaseId": "HIDDEN" },
            "CIRCLE": { "uri": "./", "uriBaseId": "CIRCLE" },
        } });
        for (uri, base, path) in [
            ("a.c", "TESTS", "/my work/test/a.c"),
            ("../src/./%C3%BC.c", "TESTS", "/my work/src/ü.c"),
            ("a.c", "SOURCES", "src/a.c"),
            ("../a.c", "%SRCROOT%", "../a.c"),
            ("a.c", "CIRCLE", "a.c"),
            ("file:/x/a.c", "TESTS", "/x/a.c"),
            ("file://localhost/x/a.c", "", "/x/a.c"),
            ("file:///C%3A/x/a.c", "", "C:/x/a.c"),
            (r"C:\x\a.c", "TESTS", "C:/x/a.c"),
        ] {
            assert_eq!(Run(&bases).path(&json!({ "uri": uri, "uriBaseId": base })), path);
        }
        let run = json!({ "invocations": [{ "workingDirectory": { "uri": "file:///ci/test/" } }] });
        assert_eq!(Run(&run).path(&json!({ "uri": "util.c" })), "/ci/test/util.c");
    }
}
