//! The checks that a proof could not rule out, and what it can say of each.

use pathfold_exec::{Fault, Path};
use pathfold_explore::OpenCheck;
use pathfold_ir::Span;
use pathfold_state::Word;
use pathfold_wire::Kind;

use crate::may;
use crate::progress::Reckoning;

/// Above the last of these, a number of rounds is only placed among them.
const MILESTONES: [(u64, &str); 3] =
    [(2_000_000_001, "two billion"), (100_000_001, "a hundred million"), (1_000_001, "a million")];

#[derive(Default)]
pub(crate) struct OpenChecks(Vec<Open>);

struct Open {
    kind: Kind,
    at: Span,
    excerpt: String,
    /// It is known to need so many.
    rounds: u64,
    circumstance: Circumstance,
}

/// What the invariants that the program states have to do with a check.
pub(crate) enum Circumstance {
    Plain,
    StatedOnEntry,
    /// With the state before the iteration.
    StatedAfterIteration(String),
    DespiteStated,
}

impl OpenChecks {
    pub(crate) fn add(
        &mut self,
        path: &mut Path,
        fault: &Fault,
        reckoning: Reckoning,
        circumstance: Circumstance,
    ) {
        let open = self.entry(
            fault.kind,
            fault.at,
            || {
                path.program.sources.excerpt(if fault.kind == Kind::MemoryLeak {
                    fault.at
                } else {
                    path.span()
                })
            },
            circumstance,
        );
        let is_possible = path.and(fault.condition, reckoning.holds);
        let mut is_sooner = |rounds: u64| {
            rounds > 0 && may(path, path.and(is_possible, path.below(reckoning.rounds, Word::size(rounds))))
        };
        if !is_sooner(open.rounds) {
            return;
        } else if is_sooner(1) {
            return open.rounds = 0;
        }
        let milestones = MILESTONES.iter().map(|it| it.0).filter(|&it| it < open.rounds);
        let milestone = milestones.into_iter().find(|&it| !is_sooner(it));
        let (mut needed, mut enough) =
            (milestone.unwrap_or(1), milestone.unwrap_or(open.rounds.min(MILESTONES[2].0)));
        while needed + 1 < enough {
            let middle = needed.midpoint(enough).min(needed.saturating_mul(8));
            *if is_sooner(middle) { &mut enough } else { &mut needed } = middle;
        }
        open.rounds = needed;
    }

    pub(crate) fn add_endless(&mut self, at: Span) {
        self.entry(Kind::EndlessLoop, at, String::new, Circumstance::Plain).rounds = 0;
    }

    fn entry(
        &mut self,
        kind: Kind,
        at: Span,
        excerpt: impl FnOnce() -> String,
        circumstance: Circumstance,
    ) -> &mut Open {
        let known =
            self.0.iter().position(|it| (it.kind, it.at.file, it.at.start) == (kind, at.file, at.start));
        let index = known.unwrap_or_else(|| {
            self.0.push(Open { kind, at, excerpt: excerpt(), rounds: MILESTONES[0].0, circumstance });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    pub(crate) fn into_list(self) -> Vec<OpenCheck> {
        let check = |open: Open| OpenCheck {
            kind: open.kind,
            at: open.at,
            rounds: open.rounds,
            message: open.message(),
        };
        self.0.into_iter().map(check).collect()
    }
}

impl Open {
    fn message(&self) -> String {
        let Self { kind, excerpt, .. } = self;
        let danger = match kind {
            Kind::EndlessLoop => return "nothing shows that this loop ends".to_owned(),
            Kind::SignedOverflow => "overflow".to_owned(),
            Kind::Assertion => "fail".to_owned(),
            Kind::OutOfBounds => "go out of bounds".to_owned(),
            Kind::UninitializedRead => "use what is uninitialised".to_owned(),
            Kind::DivisionByZero => "divide by zero".to_owned(),
            Kind::StackOverflow => "overflow the stack".to_owned(),
            Kind::MemoryLeak => "leak".to_owned(),
            _ => format!("meet a fault of the kind {kind}"),
        };
        let when = match MILESTONES.iter().find(|it| it.0 <= self.rounds) {
            Some((_, name)) => format!(", after more than {name} rounds"),
            None if self.rounds > 1 => format!(", after at least {} rounds", self.rounds),
            None => String::new(),
        };
        match &self.circumstance {
            Circumstance::Plain => format!("`{excerpt}` may {danger}{when}"),
            Circumstance::DespiteStated => {
                format!("`{excerpt}` may {danger}{when}: the stated invariant is too weak to rule that out")
            }
            Circumstance::StatedOnEntry => {
                format!("the loop invariant `{excerpt}` may fail on entry to the loop")
            }
            Circumstance::StatedAfterIteration(state) if state.is_empty() => {
                format!("the loop invariant `{excerpt}` is not preserved")
            }
            Circumstance::StatedAfterIteration(state) => format!(
                "the loop invariant `{excerpt}` is not preserved by an iteration that starts with {state}"
            ),
        }
    }
}
