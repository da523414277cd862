//! The tree of a comparison, each of whose paths runs the reference and then the program.

use pathfold_wire::{Leaf, Likeness, Shape, Site, TreeKind};

use super::{Happening, Moment, Node, Run, Spot};
use crate::text::{counted, fault_name, shortened};

impl Node {
    pub fn leaf(&self) -> Option<&Leaf> {
        if let TreeKind::Compared { leaf, .. } = &self.kind { Some(leaf) } else { None }
    }

    /// Whether it is a leaf at which the program prints something else, or faults.
    pub fn differs(&self) -> bool {
        self.leaf().is_some_and(|leaf| matches!(leaf.verdict, Likeness::Different | Likeness::Faulty))
    }
}

impl Run {
    pub fn is_comparison(&self) -> bool {
        self.outline.reference.is_some()
    }

    pub fn is_in_reference(&self, site: Site) -> bool {
        self.outline.reference.is_some_and(|it| site.function < it.functions)
    }

    pub fn is_hidden(&self, site: Site) -> bool {
        self.is_in_reference(site) && self.outline.reference.is_some_and(|it| it.is_hidden)
    }

    pub fn note_likeness(&mut self, verdict: Likeness) {
        self.is_same = verdict == Likeness::Same;
        self.behind.iter_mut().for_each(|behind| behind.1.note_likeness(verdict));
    }

    /// Nothing where a comparison is told like any other run.
    pub(super) fn describe_compared(&self, spot: Spot) -> Option<String> {
        let node = &self.tree[spot.node];
        let Some(leaf) = node.leaf() else {
            return match (&node.kind, self.tree.side(spot)) {
                (TreeKind::Root, _) if self.is_comparison() => Some("The reference runs first.".into()),
                (TreeKind::Fork { .. }, side) if self.is_hidden(node.site) => {
                    Some(match side.map(|it| it.feasible) {
                        None => "The reference decides something here, out of sight.".into(),
                        Some(Some(true)) => "The reference goes this way for some inputs.".into(),
                        Some(Some(false)) => "No input on this path takes the reference this way.".into(),
                        Some(None) => {
                            "The solver could not decide whether the reference goes this way.".into()
                        }
                    })
                }
                _ => None,
            };
        };
        let on = match leaf.example.input_text() {
            input if input.is_empty() => "without any input".to_owned(),
            input => format!("on `{}`", shortened(&input, 160).replace('`', "\\x60")),
        };
        Some(match leaf.verdict {
            Likeness::Same if self.detour().is_some() => format!("The two agree {on}."),
            Likeness::Same => format!("The two agree on every input of this path, as {on}."),
            Likeness::Different => format!("The two differ {on}."),
            Likeness::Faulty => format!("The program has a fault {on}: {}.", outcome(leaf)),
            _ => "Whether the two agree on this path is not decided.".into(),
        })
    }

    pub(super) fn narrate_compared(&self, moment: &Moment) -> Option<String> {
        let node = self.graph_node(moment.site).filter(|_| self.is_comparison())?;
        let is_program_start =
            node.shape == Shape::Start && moment.depth == 1 && !self.is_in_reference(moment.site);
        Some(match (moment.what, node.shape) {
            (Happening::Finish, _) => {
                let tally = self.tree.tally(self.tree.len());
                let paths = counted(tally.paths.into(), "path");
                match tally.faults {
                    _ if self.is_same => format!("The tree has {paths}. The two agree on every valid input."),
                    0 => {
                        format!(
                            "The tree has {paths}, and none of them differs. It does not cover every input."
                        )
                    }
                    _ => format!("The tree has {paths}. Select a red leaf to step through its input."),
                }
            }
            (Happening::Step, _) if self.is_hidden(moment.site) => "The reference runs, out of sight.".into(),
            (Happening::Take, _) if self.is_hidden(moment.site) => self.describe(moment.spot),
            (Happening::Backtrack, _) if self.is_hidden(moment.site) => {
                "Backtrack to a fork in the reference.".into()
            }
            (Happening::Step, _) if is_program_start => {
                "The reference is done. Now the program runs, on the same input.".into()
            }
            (Happening::Step, Shape::Decision) if self.detour().is_some() => {
                format!("Tests `{}`.", node.label)
            }
            (Happening::Step, Shape::Branch) if self.detour().is_some() => {
                format!("Takes the side “{}”.", node.label)
            }
            _ => return None,
        })
    }
}

/// How a leaf ends, in a word or two.
pub fn outcome(leaf: &Leaf) -> String {
    match (leaf.verdict, &leaf.example.fault) {
        (Likeness::Same, _) => "agree".into(),
        (Likeness::Different, _) => "differ".into(),
        (_, Some(fault)) => fault_name(fault.kind),
        _ => "undecided".into(),
    }
}
