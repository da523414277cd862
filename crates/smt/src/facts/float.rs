//! Facts about floats. The bit patterns of one sign are in order of magnitude, with the NaNs last, so the two
//! ranges of words are two ranges of floats. On those, every operator is monotonic, rounding included.

use super::{Facts, Interval, Side, function};
use crate::op::{BinaryOp, UnaryOp, canonical_nan, encode_float, float_rank, mask, sign_extend};

pub(super) fn unary(op: UnaryOp, a: &Facts, width: u8) -> Facts {
    let apply = |word| op.apply(a.width, width, word);
    if matches!(op, UnaryOp::SignedToFloat | UnaryOp::UnsignedToFloat) {
        let pieces = a.pieces(false).map(|(low, high)| between([low as u64, high as u64].map(apply), width));
        return union(pieces, width);
    }
    let read =
        |word| if op == UnaryOp::FloatToSigned { sign_extend(word, width).into() } else { i128::from(word) };
    let pieces = numbers(a).map(|ends| match (op, ends.map(apply)) {
        (UnaryOp::FloatToSigned | UnaryOp::FloatToUnsigned, [p, q]) => {
            Facts::within(width, [(read(p).min(read(q)), read(p).max(read(q)))])
        }
        (UnaryOp::Function(function), _) if ends[0] != ends[1] => function::of_one(function, ends),
        (_, results) => between(results, width),
    });
    let from_nan = a.may_be_nan().then(|| Facts::constant(apply(canonical_nan(a.width)), width));
    union(pieces.chain(from_nan), width)
}

pub(super) fn binary(op: BinaryOp, a: &Facts, b: &Facts) -> Facts {
    let (from, width) = (a.width, if op.is_predicate() { 1 } else { a.width });
    let corners = |op: BinaryOp, x: [u64; 2], y: [u64; 2]| {
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| op.apply(from, x[i], y[j]))
    };
    let is_function = op.function_name().is_some();
    let pairs = numbers(a).flat_map(|x| numbers(b).map(move |y| (x, y)));
    let pieces = pairs.map(|(x, y)| match (op, corners(op, x, y)) {
        (BinaryOp::FloatEq, results) => {
            let may_be_at_most = |x, y| corners(BinaryOp::FloatLe, x, y).contains(&1);
            Facts::truth(may_be_at_most(x, y) && may_be_at_most(y, x), results.contains(&0))
        }
        _ if is_function && (x[0] != x[1] || y[0] != y[1]) => function::of_two(op, x, y),
        (_, results) if op.is_predicate() => Facts::truth(results.contains(&1), results.contains(&0)),
        (_, results) => between(results, width),
    });
    let nan = canonical_nan(from);
    let from_nan = (a.may_be_nan() || b.may_be_nan()).then(|| {
        if is_function { function::of_nan(op) } else { Facts::constant(op.apply(from, nan, nan), width) }
    });
    union(pieces.chain(from_nan), width)
}

pub(super) fn square(a: &Facts) -> Facts {
    let squared = |word| BinaryOp::FloatMul.apply(a.width, word, word);
    let from_nan = a.may_be_nan().then(|| Facts::constant(canonical_nan(a.width), a.width));
    union(numbers(a).map(|ends| between(ends.map(squared), a.width)).chain(from_nan), a.width)
}

/// The floats that can stand on one side of a comparison when that holds, or when it fails.
pub(super) fn compared(op: BinaryOp, side: Side, holds: bool, this: &Facts, other: &Facts) -> Facts {
    let width = other.width;
    let Some((least, greatest)) = other.ranks().filter(|_| holds || !other.may_be_nan()) else {
        return if holds { Facts::empty(width) } else { *this };
    };
    let (gap, infinity) = (i128::from((op == BinaryOp::FloatLt) == holds), infinite_rank(width));
    let ranks = match op {
        BinaryOp::FloatEq if holds => (least, greatest),
        BinaryOp::FloatEq if least == greatest => {
            return of_ranks((least, least), width).values().fold(*this, |rest, equal| rest.without(equal));
        }
        BinaryOp::FloatEq => return *this,
        _ if (side == Side::Left) == holds => (-infinity, greatest - gap),
        _ => (least + gap, infinity),
    };
    let numbers = of_ranks(ranks, width);
    if holds { numbers } else { this.meet(&numbers).join(&this.meet(&nans(width))) }
}

pub(super) fn all_numbers(width: u8) -> Facts {
    of_ranks((-infinite_rank(width), infinite_rank(width)), width)
}

pub(super) fn nans(width: u8) -> Facts {
    let sign = 1 << (width - 1);
    Facts::within(width, [0, sign].map(|start| (start + infinite_rank(width) + 1, start + sign - 1)))
}

fn of_ranks((low, high): Interval, width: u8) -> Facts {
    let sign = 1 << (width - 1);
    Facts::within(width, [(low.max(0), high), (sign - high.min(0), sign - low)])
}

fn infinite_rank(width: u8) -> i128 {
    encode_float(f64::INFINITY, width).into()
}

/// Cuts from the ends of each range of `this` the longest stretch on which `forward` can't give `result`.
/// Bisection with the forward rule gets rounding right, which inverting each operator easily would not.
pub(super) fn shaved(this: &Facts, result: &Facts, forward: impl Fn(&Facts) -> Facts) -> Facts {
    let is_ruled_out = |low: i128, high: i128| {
        forward(&Facts::within(this.width, [(low.min(high), low.max(high))])).meet(result).is_empty()
    };
    let first_kept = |start: i128, end: i128| {
        if !is_ruled_out(start, start) {
            return start;
        }
        let (mut cut, mut kept) = (start, end);
        while cut.abs_diff(kept) > 1 {
            let middle = (cut + kept) / 2;
            *if is_ruled_out(start, middle) { &mut cut } else { &mut kept } = middle;
        }
        kept
    };
    let pieces = this.pieces(false).filter(|&(low, high)| !is_ruled_out(low, high));
    Facts::new(
        this.width,
        pieces.map(|(low, high)| (first_kept(low, high), first_kept(high, low))),
        this.bits,
    )
}

fn magnitude(word: u64, width: u8) -> u64 {
    word & mask(width - 1)
}

fn is_nan(word: u64, width: u8) -> bool {
    magnitude(word, width) > encode_float(f64::INFINITY, width)
}

impl Facts {
    pub(crate) fn may_be_nan(&self) -> bool {
        self.ends().any(|end| is_nan(end, self.width))
    }

    /// Bounds on the ranks of the floats that are not NaN, if there are any.
    pub(crate) fn ranks(&self) -> Option<Interval> {
        let ranks = numbers(self).flatten().filter_map(|end| float_rank(end, self.width));
        ranks.map(|rank| (rank, rank)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }
}

/// The ends of each range, without its NaNs.
fn numbers(facts: &Facts) -> impl Iterator<Item = [u64; 2]> {
    let infinities = [f64::INFINITY, f64::NEG_INFINITY].map(|infinity| encode_float(infinity, facts.width));
    let spans = facts.halves.into_iter().zip(infinities).map(|(span, last)| [span.low, span.high.min(last)]);
    spans.filter(|[low, high]| low <= high)
}

/// The floats from the least of `results` to the greatest.
pub(super) fn between<const N: usize>(results: [u64; N], width: u8) -> Facts {
    if results.iter().any(|&result| is_nan(result, width)) {
        return Facts::any(width);
    }
    let hull = union(results.into_iter().map(|result| Facts::constant(result, width)), width);
    // With both signs, each range runs from its zero.
    let start =
        |low: i128| if hull.has_both_signs() { low - i128::from(magnitude(low as u64, width)) } else { low };
    Facts::within(width, hull.pieces(false).map(|(low, high)| (start(low), high)))
}

fn union(sets: impl Iterator<Item = Facts>, width: u8) -> Facts {
    sets.fold(Facts::empty(width), |union, set| union.join(&set))
}
