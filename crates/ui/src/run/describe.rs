//! The tree and its moments in plain words, for the narration, tooltips and screen readers.

use pathfold_wire::{Side, Sparing, Stage, TreeKind};

use super::{Happening, Moment, Run, Sequel, Spot};
use crate::text::{self, counted, sentence};

impl Run {
    pub fn describe(&self, spot: Spot) -> String {
        if let Some(told) = self.describe_compared(spot) {
            return told;
        } else if let Some(side) = self.tree.side(spot) {
            let omission = spot.side.and_then(|side| self.tree[spot.node].omission(side));
            return omission.map_or_else(|| describe_side(side), |it| it.reason.clone());
        }
        let node = &self.tree[spot.node];
        let line = self.place(node.site).map_or(0, |place| place.line);
        match &node.kind {
            TreeKind::Root => {
                format!("The exploration starts in `{}`.", self.function_name(node.site.function))
            }
            TreeKind::Fork { question, .. } if node.is_schedule() => {
                let most_telling = node.left_out.iter().min_by_key(|it| it.sparing == Sparing::Needless);
                most_telling.filter(|_| node.forced.is_some()).map_or(question, |it| &it.reason).clone()
            }
            TreeKind::Fork { question, sides, .. } => {
                let open = sides.iter().filter(|side| side.feasible == Some(true)).count();
                let outcome = match (open, sides.len()) {
                    (0, _) => "No side can be taken".into(),
                    (1, _) => "Only one side is feasible".into(),
                    (2, 2) => "Both sides are feasible, so the path forks".into(),
                    (open, all) => format!("{open} of {all} sides are feasible, so the path forks"),
                };
                format!("Line {line} asks: `{}`? {outcome}.", question.trim_end_matches('?'))
            }
            TreeKind::MergePoint { title, refused: None } => {
                format!("Later paths may merge into this one: {title}.")
            }
            TreeKind::MergePoint { refused: Some(twins), .. } => {
                format!("No merge: {}", sentence(&twins.reason))
            }
            TreeKind::Merged { twins } => format!("Merged into an earlier path. {}", sentence(&twins.reason)),
            TreeKind::Parked => "The path waits here, to be combined with the other sides.".into(),
            TreeKind::Combined { arms, values } => {
                let values: Vec<_> =
                    values.iter().map(|it| format!("`{} = {}`", it.name, it.value)).collect();
                match (arms.len(), values.is_empty()) {
                    (1, _) => "The waiting path goes on alone.".into(),
                    (arms, true) => format!("{arms} paths go on as one."),
                    (arms, false) => format!("{arms} paths go on as one, with {}.", values.join(", ")),
                }
            }
            TreeKind::Fault { finding, condition, certain } => {
                let Some(finding) = self.findings.get(*finding as usize) else { return "A fault.".into() };
                let when = if *certain || condition.is_empty() {
                    String::new()
                } else {
                    format!(", if `{condition}`")
                };
                format!("{} on line {}{when}.", text::fault_title(finding.kind), finding.place.line)
            }
            TreeKind::End { how, witness } => match text::inputs(witness) {
                inputs if inputs.is_empty() => format!("The path ends: {how}."),
                inputs => {
                    format!("The path ends: {how}. For example with `{}`.", text::shortened(&inputs, 160))
                }
            },
            TreeKind::Compared { leaf, .. } => sentence(&leaf.message),
            TreeKind::Skipped { callee, .. } => format!("The call of `{callee}` is skipped."),
            TreeKind::Dropped { why } => format!("The path is dropped: {}.", why.trim_end_matches('.')),
            TreeKind::Cut { cut, .. } => match self.sequel(node) {
                Some(Sequel::Fold(index)) => self.describe_fold(index),
                Some(Sequel::Covered) => "The tree stops here, but the verdict covers what follows.".into(),
                None => format!("Not explored further: {}", sentence(&cut.message)),
            },
        }
    }

    pub fn describe_fold(&self, invariant: usize) -> String {
        self.invariants().get(invariant).map_or_else(String::new, |it| {
            let holding = match it.invariant.as_str() {
                "1" => "from any state".to_owned(),
                claim => format!("each with `{}`", text::shortened(claim, 160)),
            };
            format!(
                "The loop on line {} folds into itself: a proof covers all further rounds, {holding}.",
                it.place.line
            )
        })
    }

    /// What happens at a moment. Plain steps have no sentence here: only the engine knows what they did.
    pub fn narrate(&self, moment: &Moment) -> Option<String> {
        let node = &self.tree[moment.spot.node];
        let told = match (moment.what, &node.kind) {
            _ if let Some(told) = self.narrate_compared(moment) => told,
            (Happening::Step, _) => return None,
            (Happening::MergePoint, _) if node.is_idle() && !node.is_repeat => return None,
            (Happening::Take, _) => match self.tree.side(moment.spot)? {
                Side { prospect: Some(prospect), .. } => prospect.about.clone(),
                Side { label, condition, .. } if condition.is_empty() => format!("Take the side “{label}”."),
                Side { label, condition, .. } => {
                    format!("Take the side “{label}”, and from here on assume `{condition}`.")
                }
            },
            (Happening::Backtrack, _) if let Some(negation) = self.narrate_negation(moment) => negation,
            (Happening::Backtrack, _) if node.is_schedule() => {
                "Backtrack, to let another thread go first.".into()
            }
            (Happening::Backtrack, _) => {
                let line = self.place(node.site).map_or(0, |place| place.line);
                format!("Backtrack: undo everything since the fork on line {line}.")
            }
            (Happening::Meeting, TreeKind::Merged { twins }) if node.thread.is_some() => twins.reason.clone(),
            (Happening::Fold, _) if node.is_circle => {
                "The path folds into itself: another round would show nothing new.".into()
            }
            (Happening::Meeting, TreeKind::Merged { twins }) => {
                format!("An earlier path was here. {}", sentence(&twins.reason))
            }
            (Happening::Fold, TreeKind::Merged { twins }) => {
                match self.tree.covered_below(twins.twin).to_string() {
                    one if one == "1" => {
                        "The path folds into its twin: one more path is covered without exploring it.".into()
                    }
                    many => format!(
                        "The path folds into its twin: {many} more paths are covered without exploring them."
                    ),
                }
            }
            // A search drops most paths before their end, so it has no count of them.
            (Happening::Finish, _) if self.value_flow.is_some() => {
                format!("The search is over, after {}.", counted(self.stats.steps, "step"))
            }
            (Happening::Finish, _) if let Some(Stage::Small(most)) = self.stage => {
                let tally = self.tree.tally(self.tree.len());
                let (paths, merges) =
                    (counted(tally.paths.into(), "path"), counted(tally.merged.into(), "merge"));
                let rounds = match most {
                    0 => "before any loop goes round".to_owned(),
                    _ => format!("with up to {}", counted(most.into(), "iteration")),
                };
                format!("This stage is over: {paths} and {merges}, {rounds}.")
            }
            // The report counts only what the search did until the proof was there.
            (Happening::Finish, _) if self.is_proved() => {
                format!(
                    "The tree ends here, with {}.",
                    counted(self.tree.tally(self.tree.len()).paths.into(), "path")
                )
            }
            (Happening::Finish, _) => {
                let (paths, merges) =
                    (counted(self.stats.paths, "path"), counted(self.stats.merged, "merge"));
                format!("The run is over: {paths}, {merges} and {}.", counted(self.stats.steps, "step"))
            }
            _ => self.describe(moment.spot),
        };
        Some(if moment.what == Happening::Finish && self.is_proved() {
            told + " A proof covers the rest."
        } else {
            told
        })
    }
}

fn describe_side(side: &Side) -> String {
    let Side { label, condition, feasible, prospect } = side;
    if let Some(prospect) = prospect {
        return prospect.about.clone();
    }
    let needs = if condition.is_empty() { String::new() } else { format!(" (`{condition}`)") };
    let verdict = match feasible {
        Some(true) => "is feasible",
        Some(false) => "is infeasible: no input on this path leads there",
        None => "is left out: the solver could not decide",
    };
    format!("The side “{label}”{needs} {verdict}.")
}
