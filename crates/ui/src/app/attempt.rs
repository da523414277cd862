//! An input that the user types, and the way that it takes. The values outlive edits and changes of options.

use pathfold_wire::permalink::Tried;
use pathfold_wire::protocol::Command;
use pathfold_wire::{Input, InputView, TreeKind, Trial, Witness};

use super::{App, Effect, Panel, spelling};
use crate::run::Route;
use crate::{constant, text};

#[derive(Debug, Default)]
pub struct Attempt {
    /// Past the inputs that the last trial asked for come those that another path or text has asked for.
    pub typed: Tried,
    /// The last trial, which is that of the typed values unless one is refused.
    pub trial: Option<Trial>,
    route: Option<Route>,
    /// How many of the typed inputs it asked for.
    asked: usize,
    /// Changes with what is typed.
    pub(super) revision: u32,
    /// The run for which the last trial was asked.
    tried_in: u32,
    is_sent: bool,
    pub(super) is_waiting: bool,
}

impl Attempt {
    pub(super) fn new(typed: Tried) -> Self {
        Self { typed, ..Self::default() }
    }

    /// The inputs that the last trial asked for.
    pub fn asked(&self) -> &[Input] {
        self.typed.inputs.get(..self.asked).unwrap_or(&self.typed.inputs)
    }

    /// The indices of those that the user types.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        spelling::with_fields(self.asked())
    }

    /// What is wrong with the value of one of those.
    pub fn complaint(&self, index: usize) -> Option<String> {
        let input = self.asked().get(index)?;
        let answer = self.trial.as_ref().filter(|_| self.is_answered()).and_then(|it| it.inputs.get(index));
        let taken = answer.filter(|_| is_whole(input)).map(|it| &it.example);
        match constant::read(&input.value, &input.ty) {
            Err(why) => Some(why),
            // A bit-field or `rand()` holds less than its type, and some pointers are never null.
            Ok(value) if let Some(taken) = taken.filter(|&it| *it != value) => {
                match constant::string_bytes(&input.value, &input.ty) {
                    Some(bytes) => (taken.parse().unwrap_or(0) <= bytes.len())
                        .then(|| format!("There is room for only {taken} bytes.")),
                    None => Some(format!("It can’t be that here, so the run takes `{taken}`.")),
                }
            }
            Ok(_) => None,
        }
    }

    pub fn is_refused(&self) -> bool {
        self.asked().iter().any(|input| constant::read(&input.value, &input.ty).is_err())
    }

    pub(super) fn witness(&self) -> Witness {
        let value = |input: &Input| {
            Input::new(&input.name, constant::read(&input.value, &input.ty).unwrap_or_default())
        };
        let mut witness = Witness::default();
        (witness.entry, witness.inputs) =
            (self.typed.entry.clone(), self.typed.inputs.iter().map(value).collect());
        witness.stdin = text::unescaped(&self.typed.stdin);
        witness.schedule.clone_from(&self.typed.schedule);
        witness
    }

    fn is_answered(&self) -> bool {
        self.is_sent && !self.is_waiting
    }

    /// The tree is a new one.
    pub(super) fn forget_run(&mut self) {
        (self.route, self.is_sent, self.is_waiting) = (None, false, false);
    }

    pub(super) fn forget_question(&mut self) {
        self.is_sent &= !std::mem::take(&mut self.is_waiting);
    }

    fn changed(&mut self) {
        (self.revision, self.is_sent) = (self.revision + 1, false);
    }

    /// Which inputs a run asks for depends on the text and on the earlier ones, so values go by their names.
    /// Gives whether the run took the wrong value for some input.
    fn rearrange(&mut self, asked: &[InputView]) -> bool {
        let (inputs, mut has_moved) = (&mut self.typed.inputs, false);
        let mut first_new = asked.len();
        for (index, wanted) in asked.iter().enumerate() {
            if index == inputs.len() {
                first_new = first_new.min(index);
                inputs.push(Input::new("", &wanted.example));
            }
            let own = &inputs[index];
            if !own.name.is_empty() && own.name != wanted.name {
                let is_renamed = own.ty == wanted.ty && asked[index..].iter().all(|it| it.name != own.name);
                match inputs[index..].iter().position(|it| it.name == wanted.name) {
                    Some(distance) => {
                        let later = inputs.remove(index + distance);
                        inputs.insert(index, later);
                    }
                    None if is_renamed => {}
                    None => {
                        inputs.insert(index, Input::new("", if wanted.ty == "char[]" { "\"\"" } else { "0" }))
                    }
                }
                has_moved = true;
            }
            let input = &mut inputs[index];
            has_moved |= !input.ty.is_empty() && input.ty != wanted.ty;
            (input.name, input.ty) = (wanted.name.clone(), wanted.ty.clone());
        }
        spelling::spell(&mut inputs[first_new..asked.len()]);
        has_moved
    }
}

fn is_whole(input: &Input) -> bool {
    !matches!(&*input.ty, "float" | "double" | "char[]")
}

impl App {
    pub fn type_input(&mut self, index: usize, value: String) {
        let attempt = &mut self.inspector.attempt;
        let (before, asked) = (attempt.typed.inputs.len(), attempt.asked().len());
        if index < before {
            attempt.typed.inputs[index].value = value;
            spelling::list_characters(&mut attempt.typed.inputs, index);
            attempt.asked = (asked + attempt.typed.inputs.len()).saturating_sub(before);
            attempt.changed();
        }
    }

    pub fn type_stdin(&mut self, text: String) {
        self.inspector.attempt.typed.stdin = text;
        self.inspector.attempt.changed();
    }

    /// The threads then take turns in the usual way.
    pub fn forget_schedule(&mut self) {
        self.inspector.attempt.typed.schedule.clear();
        self.inspector.attempt.changed();
    }

    /// Fills the input panel with a finding's or a path's own input.
    pub fn try_witness(&mut self, witness: &Witness) {
        let attempt = &mut self.inspector.attempt;
        (attempt.typed.entry, attempt.typed.inputs) = (witness.entry.clone(), witness.inputs.clone());
        attempt.typed.schedule.clone_from(&witness.schedule);
        spelling::spell(&mut attempt.typed.inputs);
        (attempt.trial, attempt.route, attempt.asked) = (None, None, 0);
        self.type_stdin(text::escaped(&witness.stdin));
        self.show_panel(Panel::Input);
    }

    /// A function in which the exploration does not start has no tree yet, so it becomes the entry function.
    pub fn try_entry(&mut self, name: &str) {
        if !self.is_entry(name) {
            let mut options = self.document.request.options.clone();
            options.entry = Some(name.to_owned());
            return self.set_options(options);
        }
        let ends = self.run.tree.iter().filter_map(|node| match &node.kind {
            TreeKind::End { witness, .. } => Some(witness),
            _ => None,
        });
        let faults = self.run.findings.iter().map(|finding| &finding.witness);
        let known = ends.chain(faults).find(|witness| witness.entry == name).cloned();
        let mut witness = known.or_else(|| self.example_input()).unwrap_or_default();
        witness.entry = name.to_owned();
        self.try_witness(&witness);
    }

    pub fn is_entry(&self, name: &str) -> bool {
        self.run.outline.entries.iter().any(|&entry| self.run.function_name(entry) == name)
    }

    /// The way of the typed input, while its panel is open.
    pub fn route(&self) -> Option<&Route> {
        let attempt = &self.inspector.attempt;
        attempt.route.as_ref().filter(|_| self.panels.contains(&Panel::Input) && self.is_current())
    }

    pub(super) fn tried(&mut self, trial: Trial) {
        let attempt = &mut self.inspector.attempt;
        // The values have changed meanwhile, and with them perhaps what the run asks for.
        if !std::mem::take(&mut attempt.is_waiting) || !attempt.is_sent {
            return;
        }
        attempt.is_sent = !attempt.rearrange(&trial.inputs);
        (attempt.revision, attempt.asked) = (attempt.revision + 1, trial.inputs.len());
        let route = (attempt.is_sent && !self.run.is_comparison())
            .then(|| self.run.route(&attempt.typed.entry, &trial));
        attempt.trial = Some(trial);
        attempt.route = route.filter(|_| !attempt.is_refused());
    }

    pub(super) fn request_trial(&mut self) {
        let attempt = &self.inspector.attempt;
        // A comparison may go on for long after it has drawn its tree.
        let is_free = !self.analysis.is_busy || self.run.is_comparison();
        let is_idle = is_free && !attempt.is_waiting && self.run.value_flow.is_none();
        if !self.panels.contains(&Panel::Input) || attempt.is_sent || !is_idle {
            return;
        }
        if let Some(&first) =
            self.run.outline.entries.first().filter(|_| !self.is_entry(&attempt.typed.entry))
        {
            let name = self.run.function_name(first).to_owned();
            self.try_entry(&name);
        }
        let attempt = &mut self.inspector.attempt;
        // A value that is half typed must not make the other fields come and go.
        if attempt.is_refused() && attempt.tried_in == self.run.id {
            return attempt.route = None;
        }
        let witness = attempt.witness();
        (attempt.is_sent, attempt.is_waiting, attempt.tried_in) = (true, true, self.run.id);
        self.effects.push(Effect::Send(Command::Try(witness)));
    }
}
