//! A row for each leaf of the tree.

use pathfold_wire::{TreeId, TreeKind};

use super::Row;
use crate::run::{Node, Run, Sequel};
use crate::text::{self, fault_name};

/// Conditions repeat what their paths share, so a table can be far larger than its tree.
const MOST_BYTES: usize = 8 << 20;

pub fn paths(run: &Run) -> Vec<Row> {
    let (mut rows, mut leaves, mut bytes) = (Vec::new(), Vec::new(), 0);
    for node in run.tree.iter() {
        let Some((outcome, inputs)) = outcome(run, node, &leaves) else { continue };
        if bytes > MOST_BYTES {
            break;
        }
        leaves.push(node.id);
        let row = Row { path: leaves.len().to_string(), outcome, condition: condition(run, node), inputs };
        bytes += row.outcome.len() + row.condition.len() + row.inputs.len();
        rows.push(row);
    }
    let is_whole = (run.report.is_some() || run.is_comparison() && run.is_drawn())
        && !run.tree_omitted
        && bytes <= MOST_BYTES;
    rows.extend(
        (!is_whole).then(|| Row { outcome: "further paths are not listed".into(), ..Row::default() }),
    );
    rows
}

/// How a leaf ends, and an input that leads there. `leaves` are those before it.
fn outcome(run: &Run, node: &Node, leaves: &[TreeId]) -> Option<(String, String)> {
    Some(match &node.kind {
        TreeKind::End { how, witness } => (how.clone(), text::inputs(witness)),
        TreeKind::Fault { finding: index, .. } => {
            let finding = run.findings.get(*index as usize)?;
            // A finding has one witness, which takes the first path that met it.
            let is_first = run.leaf_of(*index as usize).is_some_and(|leaf| leaf.id == node.id);
            let inputs = if is_first { text::inputs(&finding.witness) } else { String::new() };
            (format!("{} on line {}", fault_name(finding.kind), finding.place.line), inputs)
        }
        TreeKind::Merged { twins } => (
            format!("merged into path {}", leaves.partition_point(|&leaf| leaf < twins.twin) + 1),
            String::new(),
        ),
        TreeKind::Compared { leaf, .. } => (crate::run::outcome(leaf), leaf.example.input_text()),
        TreeKind::Dropped { why } => (format!("dropped: {why}"), String::new()),
        TreeKind::Cut { cut, .. } => {
            let outcome = match run.sequel(node) {
                Some(Sequel::Fold(index)) => format!("folded, with {}", run.invariants()[index].invariant),
                Some(Sequel::Covered) => "covered by the verdict".to_owned(),
                None => format!("cut: {}", cut.message),
            };
            (outcome, String::new())
        }
        _ => return None,
    })
}

/// The sides that the path took, and the possible faults that it passed.
fn condition(run: &Run, leaf: &Node) -> String {
    let possible_fault = |node: &Node| match &node.kind {
        TreeKind::Fault { condition, certain: false, .. } if !condition.is_empty() => Some(condition.clone()),
        _ => None,
    };
    let mut clauses: Vec<_> = possible_fault(leaf).into_iter().collect();
    for node in run.tree.ancestry(leaf.id) {
        let Some(origin) = node.origin() else { continue };
        let earlier: Vec<_> =
            run.tree.after(origin).take_while(|it| it.id < node.id).filter_map(possible_fault).collect();
        clauses.extend(earlier.iter().rev().map(|fault| format!("!({fault})")));
        clauses.extend(run.tree.side(origin).map(|side| match side.condition.as_str() {
            "" if side.label.is_empty() => "[reference]".to_owned(),
            "" => format!("[{}]", side.label),
            condition => condition.to_owned(),
        }));
    }
    let needs_brackets = |clause: &str| clauses.len() > 1 && (clause.contains("||") || clause.contains('?'));
    let bracketed =
        clauses.iter().rev().map(|it| if needs_brackets(it) { format!("({it})") } else { it.clone() });
    bracketed.collect::<Vec<_>>().join(" && ")
}
