//! How a backward search has ended, in words.

use pathfold_exec::place;
use pathfold_flow::Point;
use pathfold_ir::Op;
use pathfold_wire::{Conflict, Remark};

use super::Refutation;
use super::query::Need;
use super::round::ItemId;
use crate::Fault;
use crate::search::decision_into;

const MOST_CONFLICTS: usize = 6;

impl Refutation<'_> {
    /// Those that take the most conditions come first, since the others are plain to see.
    pub(super) fn conflicts(&mut self) -> Vec<Conflict> {
        let program = &*self.stepper.facts.program;
        let remark =
            |point: Point, message| Remark::new(place(&program.sources, point.span(program)), message);
        // Of the whole statement or test.
        let excerpt = |point: Point| program.sources.excerpt(point.end(program).span(program));
        let good = match self.fault {
            Fault::Null => "the pointer is not null",
            Fault::Division => "the divisor is not zero",
            Fault::Uninitialised(_) => "the value is initialised",
            _ => "the block is not freed",
        };
        self.stepper.conflicts.sort_by_key(|it| std::cmp::Reverse(it.1.len().min(2)));
        let mut told = Vec::new();
        for (at, origins) in
            self.stepper.conflicts.iter().filter(|it| !program.is_built_in(it.0.span(program)))
        {
            let condition = |&it: &Point| {
                decision_into(program, it).unwrap_or_else(|| remark(it, format!("`{}` has run", excerpt(it))))
            };
            let outcome = match (origins.is_empty(), at.get(program)) {
                (true, _) => format!("after `{}`, {good}", excerpt(*at)),
                (false, Some(_)) => format!("no run gets from `{}` to the fault that way", excerpt(*at)),
                (false, None) => "no run gets to the fault that way".to_owned(),
            };
            let conflict = Conflict {
                conditions: origins.iter().map(condition).collect(),
                outcome: remark(*at, outcome),
            };
            told.extend((!told.contains(&conflict)).then_some(conflict));
            if told.len() == MOST_CONFLICTS {
                break;
            }
        }
        told
    }

    pub(super) fn reason_at(&self, last: ItemId) -> String {
        let facts = self.stepper.facts;
        let (start, program) = (self.round.items[last].at, &*facts.program);
        let name = &program.functions[start.function].name;
        let reason = match self.round.items[last].query.fault {
            Need::Source(at) => {
                let verb = if self.fault.minds_frees() { "may free it" } else { "may be its source" };
                format!("{} {verb}, on a path whose conditions were not found to conflict", self.quoted(at))
            }
            Need::Lost(at) => match at.get(program).map(|it| &it.op) {
                Some(op @ Op::Call(_)) if facts.is_opaque(at, op) => {
                    format!("the unknown code behind {} may give or change it", self.quoted(at))
                }
                Some(Op::Store { .. } | Op::CopyBytes { .. }) => {
                    format!("{} may change it through an alias", self.quoted(at))
                }
                _ => format!("nothing is known of what {} gives or writes", self.quoted(at)),
            },
            _ if name == "main" => "it depends on what main starts with".to_owned(),
            _ => format!("it depends on the callers of {name}, which code outside the program may call"),
        };
        let unknown = self.fault.doubt();
        format!("{unknown}: {reason}")
    }

    pub(super) fn quoted(&self, point: Point) -> String {
        let program = &*self.stepper.facts.program;
        let span = point.span(program);
        format!("`{}` at {}", program.sources.excerpt(span), place(&program.sources, span))
    }
}
