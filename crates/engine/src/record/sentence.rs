//! One plain sentence on what a step did.

use pathfold_ir::NodeKind;
use pathfold_wire::{Side, TreeKind};

use super::expression::Printer;
use super::retrace::LastStep;
use super::values::Scene;
use crate::machine::Machine;
use crate::state::Location;

const MOST_CHANGES: usize = 3;

impl Machine<'_> {
    pub(super) fn sentence(
        &self,
        step: &LastStep,
        scene: &Scene,
        printer: &Printer,
        changes: &[Location],
    ) -> String {
        if let Some(sentence) = step.nodes.last().and_then(|node| self.about_node(node, step.side)) {
            return sentence;
        }
        let frame = self.state.frame();
        let name = &self.program.functions[frame.function].name;
        if step.at.depth != self.state.at.depth {
            return format!(
                "{} `{name}`.",
                if step.at.depth < self.state.at.depth { "Calls" } else { "Returns to" }
            );
        }
        let changed = scene.cells().filter(|(_, cell)| changes.iter().any(|&change| cell.covers(change)));
        let changed: Vec<_> = changed
            .map(|(name, cell)| format!("`{name}` is now `{}`", self.text_or_unset(printer, cell)))
            .collect();
        let node = &frame.body.nodes[self.state.at.node];
        match (node.kind, changed.len()) {
            (NodeKind::Start, _) => format!("Enters `{name}`."),
            (NodeKind::Decision, _) => {
                format!("`{}` is the same for every input, so the path does not fork.", self.excerpt())
            }
            (NodeKind::Branch, _) => "Follows the side that was chosen.".to_owned(),
            (NodeKind::Connector, _) => "Control flow comes together here.".to_owned(),
            (_, 0) => format!("Runs `{}`", self.program.sources.excerpt(node.span)),
            (_, ..=MOST_CHANGES) => format!("{}.", changed.join(", and ")),
            (_, count) => format!("{}, and {} more values change.", changed[0], count - 1),
        }
    }

    fn about_node(&self, node: &TreeKind, side: Option<u32>) -> Option<String> {
        Some(match node {
            TreeKind::Fork { question, sides } => about_fork(question, sides, side),
            TreeKind::Fault { finding, condition, certain } => {
                let message = &self.ledger.findings.list.get(*finding as usize)?.message;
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
            TreeKind::Skipped { callee, .. } => format!("The call of `{callee}` is skipped."),
            TreeKind::Dropped { why } => format!("The path is dropped: {why}."),
            TreeKind::Cut { cut, .. } => format!("The path is cut: {}.", cut.message),
            _ => return None,
        })
    }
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
