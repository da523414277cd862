//! What the report says of each loop: that which holds on every path that comes to it, without what follows from the rest.

use std::collections::BTreeMap;

use pathfold_exec::Path;
use pathfold_explore::OpenCheck;
use pathfold_ir::{Id, NodeId, Op, Span};
use pathfold_smt::Symbol;
use pathfold_state::Word;
use pathfold_wire::{Guess, Invariant};

use crate::fact::{Fact, strongest};
use crate::may;
use crate::spelling::{Name, Spelled};
use crate::summary::Summary;
use crate::variable::Number;

#[derive(Default)]
pub(crate) struct Invariants(BTreeMap<Span, Common>);

#[derive(Default)]
struct Common {
    names: Vec<Name>,
    /// Missing until a summary has been added.
    facts: Option<Vec<Spelled>>,
    /// Those of the first summary.
    guesses: Vec<Guess>,
    is_after_first_round: bool,
    /// The parts of the invariant that the program states.
    stated: Vec<Span>,
}

impl Invariants {
    /// The summary is final, and the path is at its entry.
    pub(crate) fn add(&mut self, path: &mut Path, summary: &Summary, is_after_first_round: bool) {
        let Some(common) = summary.site.shown_at.map(|at| self.0.entry(at).or_default()) else { return };
        let mut own = Vec::new();
        for fact in strongest(&summary.known.facts) {
            let Some(spelled) = Spelled::new(path, &summary.names, fact, &mut common.names) else { continue };
            if summary.known.fallen.is_some() && common.facts.is_none() {
                common.guesses.push(Guess { text: spelled.text(&common.names), ..Guess::default() });
            }
            own.extend((!matches!(fact, Fact::IsSet(_) | Fact::IsAllSet(_))).then_some(spelled));
        }
        common.is_after_first_round = is_after_first_round;
        common.stated = stated_parts(path, summary);
        common.facts = Some(match common.facts.take() {
            Some(known) => {
                known.iter().filter_map(|it| own.iter().find_map(|own| weaker(it, own))).cloned().collect()
            }
            None => {
                common.guesses.extend(summary.known.fallen.iter().flatten().cloned());
                own
            }
        });
    }

    /// It uses the path's solver, whose clauses it drops.
    pub(crate) fn into_list(self, path: &mut Path, open: &[OpenCheck]) -> Vec<Invariant> {
        path.solver.truncate(0);
        let invariant = |(at, common): (Span, Common)| {
            let (mut invariant, mut facts) = (Invariant::default(), common.facts.unwrap_or_default());
            let is_open = |part: &Span| {
                open.iter()
                    .any(|it| it.at.file == part.file && (part.start..=part.end).contains(&it.at.start))
            };
            if !common.stated.is_empty() && !common.stated.iter().any(is_open) {
                let parts = Vec::from_iter(common.stated.iter().map(|&it| path.program.sources.excerpt(it)));
                // An annotation need not be C, so it goes into the comment.
                facts.push(Spelled::Words(format!("as stated: {}", parts.join(", ")).replace("*/", "* /")));
            }
            (invariant.place, invariant.invariant) = (path.code.place(at), text(path, &common.names, facts));
            (invariant.after_first_round, invariant.guesses) = (common.is_after_first_round, common.guesses);
            invariant
        };
        self.0.into_iter().map(invariant).collect()
    }
}

fn stated_parts(path: &Path, summary: &Summary) -> Vec<Span> {
    let (head, body) = (summary.site.head, path.state.frame().body);
    let nodes = head.index()..summary.site.stated_until.unwrap_or(head).index();
    let instrs = nodes.flat_map(|node| &body.nodes[NodeId::new(node)].instrs);
    instrs.filter(|it| matches!(it.op, Op::Invariant { .. })).map(|it| it.span).collect()
}

/// The one that follows from both, if that is plain to see.
fn weaker<'s>(one: &'s Spelled, other: &'s Spelled) -> Option<&'s Spelled> {
    match (one, other) {
        (Spelled::Claims(a), Spelled::Claims(b)) if a.len() == 1 && b.len() == 1 => {
            a[0].implies(&b[0]).then_some(other).or(b[0].implies(&a[0]).then_some(one))
        }
        _ => (one == other).then_some(one),
    }
}

fn text(path: &mut Path, names: &[Name], mut facts: Vec<Spelled>) -> String {
    let number = |(index, name): (u32, &Name)| {
        let term = path.terms_mut().symbol(Symbol { index, width: name.width });
        Number::set(Word::Symbolic { term, width: name.width }, name.is_signed)
    };
    let numbers: Vec<_> = (0..).zip(names).map(number).collect();
    let truth = |path: &Path, fact: &Spelled| match fact {
        Spelled::Claims(claims) => {
            Some(claims.iter().fold(Word::FALSE, |any, it| path.or(any, it.evaluate(path, &numbers))))
        }
        Spelled::Words(_) => None,
    };
    // The longest go first, where the others imply them.
    facts.sort_by_cached_key(|it| it.text(names).len());
    for index in (0..facts.len()).rev() {
        let Some(own) = truth(path, &facts[index]) else { continue };
        let others = facts.iter().enumerate().filter(|it| it.0 != index).filter_map(|it| truth(path, it.1));
        if !may(path, others.fold(path.not(own), |all, it| path.and(all, it))) {
            facts.remove(index);
        }
    }
    let (claims, words): (Vec<_>, Vec<_>) = facts.iter().partition(|it| matches!(it, Spelled::Claims(_)));
    let is_alone = claims.len() == 1;
    let part = |it: &Spelled| match it {
        Spelled::Claims(own) if own.len() > 1 && !is_alone => format!("({})", it.text(names)),
        _ => it.text(names),
    };
    let [claims, words] = [(claims, " && "), (words, "; ")]
        .map(|(facts, joint)| facts.into_iter().map(part).collect::<Vec<_>>().join(joint));
    let claims = if claims.is_empty() { "1" } else { &claims };
    if words.is_empty() { claims.to_owned() } else { format!("{claims} /* {words} */") }
}
