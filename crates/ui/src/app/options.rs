//! A control for each option of `pathfold check`. Controls reach their options by the names that JSON has.

use pathfold_wire::{Kind, Options};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::App;

/// Whatever a link asks for, a run in the page ends.
const MAX_TIMEOUT: u32 = 600;
const MAX_STEPS: u64 = 10_000_000_000;

pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// If it has a placeholder, it may be left empty.
    Number {
        placeholder: &'static str,
    },
    Switch,
    Choice(&'static [&'static str]),
    /// A name, or nothing for the default.
    Name {
        placeholder: &'static str,
    },
    /// Words with spaces between them.
    Words {
        placeholder: &'static str,
    },
    /// Conditions in C, which have a panel of their own. Its text has one on each line.
    Conditions,
    /// A switch for each kind of fault, of which those that are off are listed.
    Checks,
    /// An input, which is typed in its own panel. Its text is JSON.
    Seed,
}

const NUMBER: Control = Control::Number { placeholder: "" };
const BOUND: Control = Control::Number { placeholder: "fitted" };

pub const FIELDS: [Field; 27] = [
    field("entry", "Entry function", Control::Name { placeholder: "main" }),
    field("assume", "Assume", Control::Conditions),
    field("merge", "Merging", Control::Choice(&["none", "exit", "join", "values"])),
    field("coverage", "Cover all", Control::Choice(&["paths", "branches"])),
    field("search", "Search order", Control::Choice(&["deepening", "dfs", "bfs", "random", "concolic"])),
    field("seed", "Seed", Control::Seed),
    field("on_fault", "After an overflow", Control::Choice(&["stop", "continue"])),
    field("loop_bound", "Loop bound", BOUND),
    field("max_steps", "Most steps", NUMBER),
    field("timeout", "Time limit (s)", NUMBER),
    field("defines", "Macros (-D)", Control::Words { placeholder: "N=4 DEBUG" }),
    field("include_dirs", "Include folders (-I)", Control::Words { placeholder: "include" }),
    field("max_args", "Most arguments", BOUND),
    field("max_string", "Longest input string", BOUND),
    field("max_elements", "Most array elements", BOUND),
    field("max_links", "Longest pointer chain", BOUND),
    field("max_calls", "Longest sequence of calls", BOUND),
    field("max_preemptions", "Most preemptions", Control::Number { placeholder: "any" }),
    field("stack_size", "Stack size (bytes)", NUMBER),
    field("valid_input", "The input is well-formed", Control::Switch),
    field("reduction", "Leave out equivalent schedules", Control::Switch),
    field("all_entries", "Start in every function", Control::Switch),
    field("alias_parameters", "Pointer parameters may be equal", Control::Switch),
    field("malloc_may_fail", "Every allocation may fail", Control::Switch),
    field("null_parameters", "Pointer parameters may be null", Control::Switch),
    field("tests", "Put tests and coverage in the report", Control::Switch),
    field("no_check", "Look for", Control::Checks),
];

/// Those of [`TriageOptions`](pathfold_wire::TriageOptions).
pub const TRIAGE_FIELDS: [Field; 6] = [
    field("calls", "Calls off the way to the sink", Control::Choice(&["skip", "enter", "summarize"])),
    field("unroll", "Iterations before a summary", NUMBER),
    field("budget", "Steps for each report", NUMBER),
    field("slice", "Pass over what has no bearing", Control::Switch),
    field("steer", "Take the closest side first", Control::Switch),
    field("confirm", "Look for an input that confirms", Control::Switch),
];

const fn field(key: &'static str, label: &'static str, control: Control) -> Field {
    Field { key, label, control }
}

pub(super) fn clamp(options: &mut Options) {
    options.timeout = options.timeout.clamp(1, MAX_TIMEOUT);
    options.max_steps = options.max_steps.min(MAX_STEPS);
}

impl Field {
    /// The option as the text of its control.
    pub fn get(&self, options: &impl Serialize) -> String {
        let spell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match &serde_json::to_value(options).unwrap_or_default()[self.key] {
            Value::Null => String::new(),
            Value::Array(words) => {
                let gap = if self.control == Control::Conditions { "\n" } else { " " };
                words.iter().map(spell).collect::<Vec<_>>().join(gap)
            }
            value => spell(value),
        }
    }

    /// Nothing, if the text is no value for this option.
    pub fn set<O: Serialize + DeserializeOwned>(&self, options: &O, text: &str) -> Option<O> {
        let (text, mut json) = (text.trim(), serde_json::to_value(options).ok()?);
        json[self.key] = match self.control {
            Control::Name { .. } | Control::Number { .. } | Control::Seed if text.is_empty() => Value::Null,
            Control::Seed => serde_json::from_str(text).ok()?,
            Control::Number { .. } => text.parse::<u64>().ok()?.into(),
            Control::Switch => (text == "true").into(),
            Control::Name { .. } | Control::Choice(_) => text.into(),
            Control::Conditions => text.lines().map(str::trim).filter(|it| !it.is_empty()).collect(),
            Control::Words { .. } | Control::Checks => text.split_whitespace().collect(),
        };
        serde_json::from_str(&json.to_string()).ok()
    }
}

impl App {
    pub fn set_check(&mut self, kind: Kind, is_on: bool) {
        let mut options = self.document.request.options.clone();
        options.no_check.retain(|&off| off != kind);
        options.no_check.extend((!is_on).then_some(kind));
        self.set_options(options);
    }

    pub fn set_option(&mut self, field: &Field, text: &str) {
        let Some(options) = field.set(&self.document.request.options, text) else {
            return self.refuse(format!("“{text}” is not a value for “{}”.", field.label));
        };
        let new_entry =
            options.entry.as_ref().filter(|_| options.entry != self.document.request.options.entry);
        let functions = &self.run.outline.functions;
        let is_missing = |name: &&String| functions.iter().all(|it| it.name != **name || it.nodes.is_empty());
        if let Some(name) = new_entry.filter(|_| self.is_current()).filter(is_missing) {
            return self.refuse(format!("The program has no function named “{name}”."));
        }
        self.set_options(options.clone());
        if options != self.document.request.options {
            let limit = field.get(&self.document.request.options);
            self.refuse(format!("In the page, “{}” is held to {limit}.", field.label));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_has_a_control_that_keeps_its_value() {
        let options = Options::default();
        for key in serde_json::to_value(&options).unwrap().as_object().unwrap().keys() {
            let field = FIELDS
                .iter()
                .find(|field| field.key == key)
                .unwrap_or_else(|| panic!("{key} has no control"));
            assert_eq!(field.set(&options, &field.get(&options)), Some(options.clone()), "{key}");
        }
    }

    #[test]
    fn controls_read_words_and_refuse_what_does_not_fit() {
        let set =
            |key, text| FIELDS.iter().find(|field| field.key == key).unwrap().set(&Options::default(), text);
        assert_eq!(set("defines", " N=4  DEBUG ").unwrap().defines, ["N=4", "DEBUG"]);
        assert_eq!(set("loop_bound", "-1"), None);
        assert_eq!(set("loop_bound", "99999999999"), None);
    }
}
