//! Reads the `key: value` lines of a `run` block.

use std::fs;
use std::path::Path;

use pathfold_wire::{File, Merge, Options, Pairing, Stage};
use serde_json::Value;

use crate::model::{Cue, Experiment};
use crate::{EXAMPLES, Result};

pub(crate) fn read(label: &str, lines: &str, programs: &[File]) -> Result<Experiment> {
    let mut experiment = Experiment { label: label.to_owned(), ..Experiment::default() };
    experiment.request.options.merge = Merge::None;
    let mut program = programs.last().cloned();
    for line in lines.lines() {
        let (key, value) = line.split_once(": ").ok_or_else(|| format!("`{line}` is not `key: value`"))?;
        let words = || value.split_whitespace().map(str::to_owned).collect();
        match key {
            "about" => experiment.about = value.to_owned(),
            "file" => program = Some(example(value)?),
            "program" => program = programs.iter().find(|it| it.name == value).cloned(),
            "reference" => {
                let above = programs.iter().find(|it| it.name == value).cloned();
                pairing(&mut experiment).reference.push(above.map_or_else(|| example(value), Ok)?);
            }
            "ignore" => pairing(&mut experiment).ignore.push(value.parse()?),
            "task" => pairing(&mut experiment).task += &format!("{value}\n\n"),
            "edit" => edit(program.as_mut().ok_or("there is no program to edit")?, value)?,
            "option" => set(&mut experiment.request.options, value)?,
            "panels" => experiment.panels = words(),
            "inputs" => experiment.inputs = words(),
            "stage" => experiment.stage = Stage::Small(value.parse()?),
            "go" => experiment.cue = cue(value)?,
            "expect" => experiment.expected = value.to_owned(),
            // The browser tests read these from the file.
            "shows" | "hides" | "click" | "press" | "type" => {}
            _ => return Err(format!("there is no key `{key}`").into()),
        }
    }
    experiment.request.files.push(program.ok_or("there is no program above, and no `file`")?);
    if let Some(pairing) = experiment.request.pairing.as_mut().filter(|it| !it.task.is_empty()) {
        pairing.start.clone_from(&experiment.request.files);
    }
    Ok(experiment)
}

fn example(path: &str) -> Result<File> {
    let name = path.rsplit('/').next().unwrap_or(path);
    Ok(File::new(name, fs::read_to_string(Path::new(EXAMPLES).join(path))?))
}

fn pairing(experiment: &mut Experiment) -> &mut Pairing {
    experiment.request.pairing.get_or_insert_default()
}

fn edit(program: &mut File, change: &str) -> Result<()> {
    let (old, new) = change.split_once(" => ").ok_or("an edit is `old => new`")?;
    let [old, new] = [old, new].map(|text| text.replace("\\n", "\n"));
    if program.text.matches(&old).count() != 1 {
        return Err(format!("`{old}` must occur exactly once in {}", program.name).into());
    }
    program.text = program.text.replace(&old, &new);
    Ok(())
}

/// Takes `name = value`, both as in a request's JSON. A word needs no quotes.
fn set(options: &mut Options, setting: &str) -> Result<()> {
    let (name, value) = setting.split_once(" = ").ok_or("an option is `name = value`")?;
    let mut json = serde_json::to_value(&options)?;
    *json.get_mut(name).ok_or_else(|| format!("there is no option `{name}`"))? =
        serde_json::from_str(value).unwrap_or_else(|_| Value::from(value));
    *options = serde_json::from_value(json)?;
    Ok(())
}

fn cue(text: &str) -> Result<Cue> {
    let (word, number) = text.split_once(' ').unwrap_or((text, "1"));
    let number = number.parse::<std::num::NonZero<usize>>()?.get();
    Ok(match word {
        "play" => Cue::Play,
        "start" => Cue::Start,
        "end" => Cue::End,
        "fork" => Cue::Fork(number),
        "backtrack" => Cue::Backtrack(number),
        "leaf" => Cue::Leaf(number),
        "merge" => Cue::Merge(number),
        "fault" => Cue::Fault(number),
        "line" => Cue::Line(number),
        "steer" => Cue::Steer,
        "predict" => Cue::Predict,
        _ => return Err(format!("the page cannot go to `{text}`").into()),
    })
}
