//! Inputs that the path has compared with constants many times, and has used in no other way.
//!
//! The bound of a loop or a recursion gets a constraint in each round. Together they leave one range with a few holes,
//! which answers the next comparison without a look at any of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::Path;
use crate::op::{BinaryOp, UnaryOp, mask};
use crate::term::{Node, Symbol, Term, Terms};

/// With fewer constraints the general layers are quick enough, and keep closer to the current model.
const LEAST_CONSTRAINTS: usize = 16;

/// The values from `start` to `start + span`, wrapping around.
#[derive(Clone, Copy)]
struct Arc {
    start: u64,
    span: u64,
}

/// What `count` constraints leave of an input, but for the holes.
#[derive(Clone, Copy)]
struct Allowed {
    arc: Arc,
    count: usize,
}

#[derive(Default)]
pub(super) struct Arcs {
    allowed: FxHashMap<Term, Allowed>,
    holes: FxHashSet<(Term, u64)>,
    trail: Vec<Undo>,
}

struct Undo {
    position: usize,
    input: Term,
    old: Allowed,
    hole: Option<u64>,
}

impl Arcs {
    /// Takes in the constraint at this position, if it is such a comparison.
    pub(super) fn push(&mut self, terms: &Terms, constraint: Term, position: usize) {
        let Some((input, own)) = arc_of(terms, constraint) else { return };
        let all = mask(terms.width(input));
        let old = self
            .allowed
            .get(&input)
            .copied()
            .unwrap_or(Allowed { arc: Arc { start: 0, span: all }, count: 0 });
        let (mut arc, hole) = match old.arc.meet(own, all) {
            [Some(arc), None] | [None, Some(arc)] => (arc, None),
            _ if own.span == all - 1 => (
                old.arc,
                Some(own.start.wrapping_sub(1) & all).filter(|&hole| self.holes.insert((input, hole))),
            ),
            _ => return,
        };
        while arc.span > 0 && self.holes.contains(&(input, arc.start)) {
            arc = Arc { start: arc.start.wrapping_add(1) & all, span: arc.span - 1 };
        }
        self.allowed.insert(input, Allowed { arc, count: old.count + 1 });
        self.trail.push(Undo { position, input, old, hole });
    }

    pub(super) fn truncate(&mut self, depth: usize) {
        while let Some(Undo { input, old, hole, .. }) = self.trail.pop_if(|undo| undo.position >= depth) {
            self.allowed.insert(input, old);
            if let Some(hole) = hole {
                self.holes.remove(&(input, hole));
            }
        }
    }

    /// Whether the path leaves an input only one value.
    pub(super) fn fixes(&self, input: Term) -> bool {
        self.allowed.get(&input).is_some_and(|it| it.count >= LEAST_CONSTRAINTS && it.arc.span == 0)
    }

    /// A value that satisfies the query and the path, or none if there is none. Nothing if this layer can't tell.
    pub(super) fn solve(&self, terms: &Terms, path: &Path, query: Term) -> Option<Option<(Symbol, u64)>> {
        let (input, wanted) = arc_of(terms, query)?;
        let Allowed { arc, count } = *self.allowed.get(&input)?;
        if count < LEAST_CONSTRAINTS || count != path.mention_count(input) {
            return None;
        }
        let (symbol, all) = (terms.as_symbol(input)?, mask(terms.width(input)));
        let pieces = arc.meet(wanted, all).into_iter().flatten();
        let mut values =
            pieces.flat_map(|arc| (0..=arc.span).map(move |step| arc.start.wrapping_add(step) & all));
        Some(values.find(|&value| !self.holes.contains(&(input, value))).map(|value| (symbol, value)))
    }
}

impl Arc {
    /// The common values from the start of `self` on, and those from the start of `other` on.
    fn meet(self, other: Self, all: u64) -> [Option<Self>; 2] {
        if self.span == all {
            return [None, Some(other)];
        }
        let from_start = |one: Self, within: Self| {
            let left = within.span.checked_sub(one.start.wrapping_sub(within.start) & all)?;
            Some(Self { span: one.span.min(left), ..one })
        };
        [from_start(self, other), from_start(other, self).filter(|_| self.start != other.start)]
    }
}

/// The input and its values for which a condition holds, if that compares `input + k` with a constant.
fn arc_of(terms: &Terms, condition: Term) -> Option<(Term, Arc)> {
    let (test, is_negated) = match terms.node(condition) {
        Node::Unary(UnaryOp::Not, test) => (test, true),
        _ => (condition, false),
    };
    let Node::Binary(op, left, right) = terms.node(test) else { return None };
    let (subject, constant) = match (terms.as_constant(left), terms.as_constant(right)) {
        (Some(constant), None) => (right, constant),
        (None, Some(constant)) => (left, constant),
        _ => return None,
    };
    let all = mask(terms.width(subject));
    let least = if op.is_signed_order() { all / 2 + 1 } else { 0 };
    let (rank, strict) = (constant.wrapping_sub(least) & all, u64::from(op.is_strict_order()));
    let mut arc = match op {
        BinaryOp::Eq => Arc { start: constant, span: 0 },
        _ if op.opposite_order().is_none() => return None,
        _ if subject == left => Arc { start: least, span: rank.checked_sub(strict)? },
        _ => Arc { start: constant.wrapping_add(strict), span: (all - rank).checked_sub(strict)? },
    };
    if is_negated {
        arc = Arc {
            start: arc.start.wrapping_add(arc.span).wrapping_add(1),
            span: (all - arc.span).checked_sub(1)?,
        };
    }
    let (input, offset) = terms.split_offset(subject);
    terms.as_symbol(input)?;
    Some((input, Arc { start: arc.start.wrapping_sub(offset) & all, ..arc }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn it_agrees_with_trying_every_value() {
        use BinaryOp::{Add, Eq, Sle, Slt, Ule, Ult};
        let (mut random, mut terms) = (fastrand::Rng::with_seed(1), Terms::default());
        let symbol = Symbol { index: 0, width: 6 };
        let holds = |terms: &Terms, term, value| {
            let mut model = Model::default();
            model.set(symbol, value);
            model.evaluate(terms, term) == 1
        };
        let (mut path, mut arcs, mut answers) = (Path::default(), Arcs::default(), [0, 0]);
        let mut left = vec![Vec::from_iter(0..64)];
        for _ in 0..80_000 {
            let (input, constant) = (terms.symbol(symbol), terms.constant(random.u64(..), 6));
            let subject = terms.with_constant(Add, input, random.u64(..3) * random.u64(..64));
            let op = [Eq, Eq, Eq, Eq, Ult, Ule, Slt, Sle][random.usize(..8)];
            let test = if random.bool() {
                terms.binary(op, subject, constant)
            } else {
                terms.binary(op, constant, subject)
            };
            let query = if random.bool() { terms.not(test) } else { test };
            let depth = path.constraints().len();
            let passing = Vec::from_iter(left[depth].iter().copied().filter(|&it| holds(&terms, query, it)));
            if let Some(answer) = arcs.solve(&terms, &path, query) {
                assert!(answer.map_or(passing.is_empty(), |(_, value)| passing.contains(&value)));
                answers[usize::from(answer.is_some())] += 1;
            }
            if depth == 2 * LEAST_CONSTRAINTS {
                let kept = random.usize(..depth) * random.usize(..2);
                path.truncate(kept);
                arcs.truncate(kept);
                left.truncate(kept + 1);
            } else if 4 * passing.len() > 3 * left[depth].len() {
                arcs.push(&terms, query, depth);
                path.push(&terms, query);
                left.push(passing);
            }
        }
        assert!(answers.iter().all(|&count| count > 200), "{answers:?}");
    }
}
