//! One plain sentence on what a step did.

use pathfold_ir::NodeKind;
use pathfold_state::Location;
use pathfold_wire::{Finding, Side, TreeKind};

use super::guide::LastStep;
use super::scene::Scene;
use super::values::Speller;
use crate::view::View;

const MOST_CHANGES: usize = 3;

impl View<'_, '_> {
    pub(super) fn sentence(
        &self,
        step: &LastStep,
        scene: &Scene,
        speller: &Speller,
        changes: &[Location],
        findings: &[Finding],
    ) -> String {
        if let Some(sentence) = step.nodes.last().and_then(|node| about_node(node, step.side, findings)) {
            return sentence;
        }
        let frame = self.state.frame();
        let name = &self.program.functions[frame.function].name;
        let changed = scene.cells_at(changes).into_iter().filter(|it| it.1.meaning.is_none());
        let changed: Vec<_> =
            changed.map(|(name, cell)| format!("`{name}` is now `{}`", speller.cell(cell))).collect();
        if self.has_paused_since(step) {
            return self.about_pause(&changed);
        } else if step.at.depth != self.state.at().depth {
            return format!(
                "{} `{name}`.",
                if step.at.depth < self.state.at().depth { "Calls" } else { "Returns to" }
            );
        }
        let node = &frame.body.nodes[self.state.at().node];
        match (node.kind, changed.len()) {
            (NodeKind::Start, _) => format!("Enters `{name}`."),
            (NodeKind::Decision, _) => {
                format!("`{}` is the same for every input, so the path does not fork.", self.excerpt())
            }
            (NodeKind::Branch, _) => "Follows the side that was chosen.".to_owned(),
            (NodeKind::Connector, _) => "Control flow comes together here.".to_owned(),
            (_, 0) => format!("Runs `{}`", self.program.sources.excerpt(node.span)),
            (_, ..=MOST_CHANGES) => format!("{}.", changed.join(", and ")),
            _ => format!("{}, and more values change.", changed[0]),
        }
    }

    /// Whether the step's thread has paused or ended in it.
    pub(super) fn has_paused_since(&self, step: &LastStep) -> bool {
        self.is_choosing() || self.choices() != step.choices
    }
}

fn about_node(node: &TreeKind, side: Option<u32>, findings: &[Finding]) -> Option<String> {
    Some(match node {
        TreeKind::Fork { question, sides, .. } => about_fork(question, sides, side),
        TreeKind::Fault { finding, condition, certain } => {
            let message = &findings.get(*finding as usize)?.message;
            match (certain, condition.as_str()) {
                (true, _) => format!("Every input on this path meets a fault: {message}."),
                (false, "") => format!("A fault: {message}."),
                (false, _) => format!(
                    "If {condition}, there is a fault: {message}. The path goes on with the other inputs."
                ),
            }
        }
        TreeKind::Combined { arms, .. } if arms.len() > 1 => {
            format!("{} paths go on as one, with conditional values.", arms.len())
        }
        TreeKind::Combined { .. } => {
            "This path goes on by itself: combining it with the others would not pay.".to_owned()
        }
        TreeKind::End { how, .. } => format!("The path ends: {how}."),
        TreeKind::Compared { leaf, partial: true } => format!("On some inputs, {}.", leaf.message),
        TreeKind::Compared { leaf, .. } => format!("The path ends: {}.", leaf.message),
        TreeKind::Skipped { callee, .. } => format!("The call of `{callee}` is skipped."),
        TreeKind::Dropped { why } => format!("The path is dropped: {why}."),
        TreeKind::Cut { cut, .. } => format!("The path is cut: {}.", cut.message),
        _ => return None,
    })
}

fn about_fork(question: &str, sides: &[Side], taken: Option<u32>) -> String {
    let feasible: Vec<_> = sides.iter().filter(|side| side.feasible == Some(true)).collect();
    match (taken.and_then(|side| sides.get(side as usize)), feasible.as_slice()) {
        (_, [only]) => format!("Only the side “{}” of {question} is feasible on this path.", only.label),
        (Some(side), _) if side.condition.is_empty() => {
            format!("Takes the outcome “{}” of {question}.", side.label)
        }
        (Some(side), _) => {
            format!("Takes the side “{}”, and adds {} to the path condition.", side.label, side.condition)
        }
        (None, _) => {
            format!("{question} depends on the inputs and can go {} ways, so the path forks.", feasible.len())
        }
    }
}
