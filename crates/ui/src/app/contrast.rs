//! What a comparison has found, and stepping through both programs on one input.

use pathfold_wire::protocol::Command;
use pathfold_wire::{
    Compared, CutReason, Difference, Event, InputView, Leaf, Likeness, Position, TreeId, Trial, View, Witness,
};

use super::{App, Effect, Headline, Panel, Status, Tone, in_page_words};
use crate::run::Run;
use crate::text::{capitalized, fault_title, sentence, shortened};

/// Lines that show before the first difference, and bytes that show of each part of an output.
const CONTEXT: usize = 3;
const MOST_BYTES: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct Findings {
    /// It stays on show while the next comparison starts.
    result: Option<Compared>,
    /// The run that it is of.
    run: u32,
    /// The answer for the typed input.
    tried: Option<Leaf>,
    /// The input that was last stepped through.
    followed: Option<Witness>,
}

/// Both programs on one input.
#[derive(Debug, PartialEq)]
pub struct Contrast<'a> {
    pub verdict: Likeness,
    pub example: &'a Difference,
    pub message: &'a str,
}

/// An output, around the place where it parts from the other.
#[derive(Debug, Default, PartialEq)]
pub struct Excerpt<'a> {
    /// The lines that are left out at the start.
    pub skipped: usize,
    pub before: &'a str,
    /// From there to the end of the word. It is empty where the output is over, and missing if the two agree.
    pub marked: Option<&'a str>,
    pub after: &'a str,
    pub is_shortened: bool,
}

impl<'a> Contrast<'a> {
    fn of(leaf: &'a Leaf) -> Self {
        Self { verdict: leaf.verdict, example: &leaf.example, message: &leaf.message }
    }

    pub fn input(&self) -> Witness {
        input_of(self.example)
    }

    /// The reference's output, and the program's.
    pub fn excerpts(&self) -> [Excerpt<'a>; 2] {
        let at = self.example.parts_at.filter(|_| self.verdict == Likeness::Different);
        [
            Excerpt::new(&self.example.expected, at.map(|it| it.0)),
            Excerpt::new(&self.example.got, at.map(|it| it.1)),
        ]
    }
}

impl<'a> Excerpt<'a> {
    fn new(output: &'a str, at: Option<u32>) -> Self {
        let (before, rest) = output.split_at(output.floor_char_boundary(at.unwrap_or(0) as usize));
        // A mark on part of a number would be misread.
        let is_part = |it: char| it.is_alphanumeric() || matches!(it, '.' | '-');
        let is_in_word = rest.starts_with(is_part);
        let before = if is_in_word { before.trim_end_matches(is_part) } else { before };
        let rest = &output[before.len()..];
        let rest = &rest[..rest.floor_char_boundary(MOST_BYTES)];
        let word = rest.find(|it: char| !is_part(it)).unwrap_or(rest.len());
        let (marked, after) =
            rest.split_at(if at.is_some() { rest.ceil_char_boundary(word.max(1)) } else { 0 });
        let start = before.rmatch_indices('\n').nth(CONTEXT).map_or(0, |(index, _)| index + 1);
        let start = before.ceil_char_boundary(start.max(before.len().saturating_sub(MOST_BYTES)));
        Self {
            skipped: before[..start].lines().count(),
            before: &before[start..],
            marked: at.map(|_| marked),
            after,
            is_shortened: before.len() + rest.len() < output.len(),
        }
    }
}

fn failure(example: &Difference) -> String {
    let input = shortened(&example.input_text(), 48).replace('`', "\\x60");
    let line = example.line.map(|line| format!(" on line {line}")).unwrap_or_default();
    match &example.fault {
        Some(fault) => format!("{}{line}, for the input `{input}`.", fault_title(fault.kind)),
        None => format!("First{line}, for the input `{input}`."),
    }
}

fn input_of(example: &Difference) -> Witness {
    let mut input = Witness::default();
    (input.stdin, input.inputs) = (example.stdin.clone(), example.inputs.clone());
    input
}

impl App {
    /// The comparison's result for the texts on show.
    pub fn likeness(&self) -> Option<&Compared> {
        self.findings.result.as_ref().filter(|_| self.findings.run == self.analysis.id)
    }

    /// The input that is stepped through or typed, that of the selected leaf, or else the smallest difference.
    pub fn contrast(&self) -> Option<Contrast<'_>> {
        let leaf = |node: TreeId| self.run.tree[node].leaf();
        let stepped = self.run.tree.len().checked_sub(1).filter(|_| self.is_stepping()).and_then(leaf);
        let tried = self
            .findings
            .tried
            .as_ref()
            .filter(|_| self.panels.contains(&Panel::Input) && !self.inspector.attempt.is_refused());
        let is_resting = !self.player.is_playing && self.player.arrival.is_none();
        let selected = self.live_moment().filter(|_| is_resting).and_then(|moment| leaf(moment.spot.node));
        let smallest = || {
            let Compared { verdict, difference, message, .. } = self.findings.result.as_ref()?;
            matches!(verdict, Likeness::Different | Likeness::Faulty).then_some(Contrast {
                verdict: *verdict,
                example: difference,
                message,
            })
        };
        stepped.or(tried).or(selected).map(Contrast::of).or_else(smallest).filter(|_| !self.hides_outcome())
    }

    /// Nothing where the usual line says it as well, as for an error.
    pub(super) fn likeness_headline(&self) -> Option<Headline> {
        self.pairing().filter(|_| self.analysis.z3_download.is_none() && !self.hides_outcome())?;
        let said = |result: &Compared| sentence(&capitalized(&in_page_words(&result.message)));
        let (tone, word, detail) = match (self.likeness(), self.analysis.status) {
            (Some(it), _) if it.verdict == Likeness::Different => {
                (Tone::Faulty, "Different", failure(&it.difference))
            }
            (Some(it), _) if it.verdict == Likeness::Faulty => {
                (Tone::Faulty, "Faulty", failure(&it.difference))
            }
            (Some(it), _) if it.verdict == Likeness::Same => (Tone::Safe, "Same", said(it)),
            (Some(it), Status::Running) if !it.covered.is_empty() => (Tone::Busy, "Comparing", said(it)),
            (_, Status::Running) => (Tone::Busy, "Comparing", String::new()),
            (Some(it), Status::Done) => (Tone::Unknown, "Unknown", said(it)),
            (_, Status::Stopped) => {
                (Tone::Unknown, "Stopped", "No difference so far. The rest is not compared.".into())
            }
            _ => return None,
        };
        Some(Headline { tone, word, detail })
    }

    pub(super) fn compared(&mut self, result: Compared, is_last: bool) {
        let was_stopped = result.verdict == Likeness::Unknown
            && result.cuts.iter().any(|it| it.reason == CutReason::Stopped);
        self.run.note_likeness(result.verdict);
        (self.findings.result, self.findings.run) = (Some(result), self.analysis.id);
        if is_last {
            self.conclude(if was_stopped { Status::Stopped } else { Status::Done }, None);
        }
    }

    pub(super) fn tried_both(&mut self, leaf: Leaf) {
        let inputs = leaf.example.inputs.iter().cloned();
        let inputs = inputs.map(|it| InputView { name: it.name, ty: it.ty, example: it.value }).collect();
        self.tried(Trial { inputs, ..Trial::default() });
        self.findings.tried = Some(leaf);
    }

    /// For the input panel to start with.
    pub(super) fn example_input(&self) -> Option<Witness> {
        let any =
            || self.drawn().tree.iter().find_map(|node| node.leaf()).map(|leaf| input_of(&leaf.example));
        self.contrast().map(|it| it.input()).or_else(any)
    }

    /// Whether the timeline is that of both programs on one input.
    pub fn is_stepping(&self) -> bool {
        self.run.is_comparison() && self.run.detour().is_some()
    }

    /// The run whose tree is on show. A comparison keeps its tree while one input is stepped through.
    pub fn drawn(&self) -> &Run {
        if self.is_stepping() { self.run.whole() } else { &self.run }
    }

    pub(super) fn followed(&self) -> Option<&Witness> {
        self.findings.followed.as_ref().filter(|_| self.is_stepping())
    }

    /// The leaf whose example is the input on show, if the tree has it.
    pub(super) fn followed_leaf(&self) -> Option<TreeId> {
        let input = self.followed()?;
        let is_it =
            |leaf: &Leaf| (&leaf.example.stdin, &leaf.example.inputs) == (&input.stdin, &input.inputs);
        self.drawn().tree.iter().find(|node| node.leaf().is_some_and(is_it)).map(|node| node.id)
    }

    /// Plays the reference and then the program on this input.
    pub fn step_through(&mut self, input: Witness) {
        let mut view = View::default();
        view.followed = Some(input);
        self.ask_to_follow(&view);
    }

    /// Gives whether the node is a leaf that differs.
    pub(super) fn step_through_leaf(&mut self, node: TreeId) -> bool {
        let (tree, is_watching) = (&self.drawn().tree, !self.mode.is_interactive());
        let differs = (tree.has(node.into()) && is_watching).then(|| &tree[node]).filter(|it| it.differs());
        let input = differs.and_then(|node| node.leaf()).map(|leaf| input_of(&leaf.example));
        input.map(|input| self.step_through(input)).is_some()
    }

    /// Gives whether the view is of one input's run. The page goes there when the worker answers.
    pub(super) fn ask_to_follow(&mut self, view: &View) -> bool {
        let Some(input) = view.followed.clone().filter(|_| self.is_current() && self.run.is_comparison())
        else {
            return false;
        };
        self.reload_program();
        self.effects.push(Effect::Send(Command::Follow(input)));
        self.inspector.detour = Some(view.clone());
        true
    }

    pub(super) fn follow(&mut self, input: Witness, route: Position, events: Vec<Event>) {
        let Some(view) = self.inspector.detour.take_if(|it| it.followed.as_ref() == Some(&input)) else {
            return;
        };
        if events.is_empty() {
            return self.refuse("The run on this input cannot be stepped through.".into());
        }
        self.findings.followed = Some(input);
        self.run.take_detour(route, events);
        self.mode = super::Mode::Watch;
        self.rewind_beside_tree();
        if view.step.is_some() {
            return self.arrive(&view);
        }
        self.scrub(0);
        if !self.environment.reduces_motion {
            self.play();
        }
    }

    /// The timeline is another, but the tree stays as the user has opened it.
    pub(super) fn rewind_beside_tree(&mut self) {
        let disclosure = std::mem::take(&mut self.player.disclosure);
        self.rewind();
        if self.run.is_comparison() {
            self.player.disclosure = disclosure;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_marks_the_whole_word_after_a_few_lines() {
        let excerpt = Excerpt::new("a\nb\nc\nd\ne\nsum 105 é\n", Some(16));
        assert_eq!(
            (excerpt.skipped, excerpt.before, excerpt.marked, excerpt.after),
            (2, "c\nd\ne\nsum ", Some("105"), " é\n")
        );
        let marked = |output, at| Excerpt::new(output, at).marked;
        assert_eq!(
            [
                marked("1\n", Some(1)),
                marked("1", Some(1)),
                marked("€", Some(1)),
                marked("1", Some(9)),
                marked("1", None)
            ],
            [Some("\n"), Some(""), Some("€"), Some(""), None]
        );
    }
}
