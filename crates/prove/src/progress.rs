//! How a loop moves: that it cannot run on the spot, and how far its variables can come in so many rounds.

use pathfold_exec::Path;
use pathfold_smt::BinaryOp;
use pathfold_state::{Happening, Mark, Word};

use crate::linear::{Claim, Linear, Relation};
use crate::may;
use crate::plan::Plan;
use crate::survey::Survey;
use crate::variable::Number;

/// Stands for a depth of recursion that nothing bounds, so it must overflow the stack.
pub(crate) const COUNTLESS_CALLS: u64 = 1 << 32;

/// Those that are tried besides the loop's own steps: a count, a digit, a byte.
const STRIDES: [i64; 3] = [1, 16, 256];

/// Of the difference of two 32-bit numbers, before it is no longer positive.
const MOST_HALVINGS: u64 = 35;

/// It never falls in an iteration that takes no input. If each such iteration raises one, no state comes twice.
#[derive(Clone)]
pub(crate) enum Measure {
    /// A variable, or with `false` its opposite.
    Value(usize, bool),
    Truth(Claim),
}

/// A variable rises, or with `false` falls, by at most so much in a round.
#[derive(Clone, Copy)]
pub(crate) struct Stride(usize, bool, i64);

#[derive(Clone, Default)]
pub(crate) struct Motion {
    measures: Vec<Measure>,
    /// The least first.
    strides: Vec<Stride>,
    /// Of a recursion: the forms that each call at least halves, and whether a call may change no measure.
    halving: Vec<Linear>,
    may_stall: bool,
}

/// What is known of the loops on a path, if they have gone round so many times in all. It is never assumed, only
/// added to questions about that number.
#[derive(Clone, Copy)]
pub(crate) struct Reckoning {
    pub(crate) rounds: Word,
    pub(crate) holds: Word,
}

impl Motion {
    pub(crate) fn new(plan: &Plan, survey: &Survey, is_recursion: bool) -> Self {
        let mut motion = Self::default();
        for variable in (0..plan.variables.len())
            .filter(|&it| plan.variables[it].is_integer() && Some(it) != plan.result())
        {
            let steps: Vec<_> =
                survey.moves.iter().map(|new| new[variable].minus(&Linear::now(variable))).collect();
            for (rises, sign) in [(true, 1), (false, -1)] {
                motion.measures.push(Measure::Value(variable, rises));
                let own = steps
                    .iter()
                    .filter_map(Linear::as_constant)
                    .map(|it| it.saturating_mul(sign))
                    .max()
                    .unwrap_or(0);
                let is_plain = steps.iter().all(|it| it.terms.is_empty());
                let others = STRIDES
                    .into_iter()
                    .filter(|&it| it > own && !is_plain && !survey.inputs.contains(&variable));
                let strides = (1..1 << 16).contains(&own).then_some(own).into_iter().chain(others);
                motion.strides.extend(strides.map(|most| Stride(variable, rises, most)));
            }
        }
        if is_recursion {
            let is_narrow = |&it: &usize| {
                plan.is_parameter(it) && plan.variables[it].is_integer() && plan.variables[it].width <= 32
            };
            let parameters: Vec<_> = (0..plan.variables.len()).filter(is_narrow).map(Linear::now).collect();
            let spans = parameters
                .iter()
                .flat_map(|high| parameters.iter().map(|low| high.minus(low)))
                .filter(|it| !it.terms.is_empty());
            motion.halving =
                spans.flat_map(|it| [it.plus(1), it]).chain(parameters.iter().cloned()).collect();
            return motion;
        }
        let equalities = survey.tests.iter().filter(|(_, is_equality)| *is_equality);
        motion
            .measures
            .extend(equalities.map(|(form, _)| Measure::Truth(Claim::new(Relation::Zero, form.clone()))));
        motion
    }

    pub(crate) fn count(&self) -> usize {
        self.measures.len() + self.strides.len() + self.halving.len() + usize::from(!self.may_stall)
    }

    /// Drops the measures that this iteration lowers. Gives whether it may have changed none of the others.
    pub(crate) fn may_stand_still(
        &mut self,
        path: &mut Path,
        is_idle: Word,
        before: &[Number],
        after: &[Number],
    ) -> bool {
        let mut stands = is_idle;
        if !may(path, stands) {
            return false;
        }
        self.measures.retain(|measure| {
            let (old, new, order) = match measure {
                Measure::Value(it, rises) => {
                    let (old, new) =
                        if *rises { (before[*it], after[*it]) } else { (after[*it], before[*it]) };
                    (old.bits, new.bits, if old.is_signed { BinaryOp::Slt } else { BinaryOp::Ult })
                }
                Measure::Truth(claim) => {
                    (claim.evaluate(path, before), claim.evaluate(path, after), BinaryOp::Ult)
                }
            };
            let is_kept = !may(path, path.and(is_idle, path.binary(order, new, old)));
            stands = if is_kept { path.and(stands, path.eq(old, new)) } else { stands };
            is_kept
        });
        may(path, stands)
    }

    /// Drops what a recursive call belies.
    pub(crate) fn descend(&mut self, path: &mut Path, before: &[Number], after: &[Number]) {
        self.may_stall |= self.may_stand_still(path, Word::TRUE, before, after);
        self.halving.retain(|form| {
            let (old, new) = (form.evaluate(path, before), form.evaluate(path, after));
            let is_halved = path.and(
                path.binary(BinaryOp::Slt, Word::size(0), old),
                path.binary(BinaryOp::Sle, path.add(new, new), old),
            );
            !may(path, path.not(is_halved))
        });
    }

    /// A bound on the calls of a recursion that lead from the outermost to one with these parameters.
    pub(crate) fn depth(&self, path: &Path, entry: &[Number], now: &[Number]) -> Word {
        const FAR: Word = Word::size(COUNTLESS_CALLS);
        let distance = |measure: &Measure| {
            let &Measure::Value(it, rises) = measure else { return FAR };
            let (old, new) = (entry[it].wide(path), now[it].wide(path));
            let distance = if rises { path.sub(new, old) } else { path.sub(old, new) };
            path.ite(path.below(distance, FAR), distance, FAR)
        };
        match () {
            _ if !self.halving.is_empty() => Word::size(MOST_HALVINGS),
            _ if self.may_stall => FAR,
            _ => self.measures.iter().map(distance).fold(Word::size(0), |sum, it| path.add(sum, it)),
        }
    }

    /// Drops the strides that this iteration exceeds. Each round of an inner loop counts as one more.
    pub(crate) fn weed_strides(
        &mut self,
        path: &mut Path,
        before: &[Number],
        after: &[Number],
        inner: Reckoning,
    ) {
        let (rounds, mut kept) = (path.add(inner.rounds, Word::size(1)), None);
        self.strides.retain(|&stride @ Stride(variable, rises, _)| {
            let is_kept = kept == Some((variable, rises))
                || !may(path, path.and(inner.holds, path.not(stride.covers(path, before, after, rounds))));
            kept = is_kept.then_some((variable, rises));
            is_kept
        });
    }

    pub(crate) fn reckoning(&self, path: &Path, entry: &[Number], now: &[Number], rounds: Word) -> Reckoning {
        let least = self.strides.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|it| it[0]);
        Reckoning {
            rounds,
            holds: least.fold(Word::TRUE, |all, it| path.and(all, it.covers(path, entry, now, rounds))),
        }
    }
}

impl Stride {
    fn covers(self, path: &Path, before: &[Number], after: &[Number], rounds: Word) -> Word {
        let Self(variable, rises, most) = self;
        let (old, new) = (before[variable].wide(path), after[variable].wide(path));
        let (low, high) = if rises { (old, new) } else { (new, old) };
        let (distance, reach) = (path.sub(high, low), path.mul(rounds, Word::size(most as u64)));
        if before[variable].bits.width() < 64 {
            return path.binary(BinaryOp::Sle, distance, reach);
        }
        // The distance wraps, so long steps back would add up to one ahead.
        let order = if before[variable].is_signed { BinaryOp::Sle } else { BinaryOp::Ule };
        path.or(path.binary(order, high, low), path.at_most(distance, reach))
    }
}

impl Reckoning {
    pub(crate) const NONE: Self = Self { rounds: Word::size(0), holds: Word::TRUE };

    pub(crate) fn and(self, path: &Path, other: Self) -> Self {
        Self { rounds: path.add(self.rounds, other.rounds), holds: path.and(self.holds, other.holds) }
    }
}

pub(crate) fn has_taken_input(path: &Path, mark: &Mark) -> Word {
    let is_input = |what: &Happening| match what {
        Happening::Input(input) => input.symbol.is_some(),
        _ => matches!(what, Happening::Stdin(_) | Happening::FileBytes(..)),
    };
    let entries = path.state.journal()[mark.journal as usize..].iter().filter(|it| is_input(&it.what));
    entries.fold(Word::FALSE, |any, it| path.or(any, it.guard))
}
