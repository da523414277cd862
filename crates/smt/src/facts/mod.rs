//! What is known of a value without knowing the value: ranges and single bits.

mod backward;
mod float;
mod forward;
mod function;
mod members;

pub(crate) use backward::{Side, backward, backward_work, binary_operand, extracted_word, unary_operand};
pub(crate) use forward::{forward, overflow};

use crate::op::{mask, sign_extend};

/// A set of words that holds every value that a term can take.
///
/// It has one range for the words whose top bit is clear and one for the rest. Within either, the signed
/// and unsigned orders agree and arithmetic is monotonic, so one set of rules serves both readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    halves: [Span; 2],
    bits: KnownBits,
    width: u8,
}

/// Masks of the bits known to be 0 and known to be 1, within the term's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

/// Inclusive bounds on a mathematical integer; empty if the first is greater.
pub(crate) type Interval = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    low: u64,
    high: u64,
}

impl Facts {
    pub(crate) fn any(width: u8) -> Self {
        Self { halves: Span::halves(width), bits: KnownBits::NONE, width }
    }

    pub(crate) fn empty(width: u8) -> Self {
        Self { halves: [Span::EMPTY; 2], bits: KnownBits { zeros: mask(width), ones: mask(width) }, width }
    }

    pub(crate) fn constant(value: u64, width: u8) -> Self {
        let mut halves = [Span::EMPTY; 2];
        halves[(value >> (width - 1)) as usize] = Span { low: value, high: value };
        Self { halves, bits: KnownBits { zeros: !value & mask(width), ones: value }, width }
    }

    /// A truth value, from what it can be.
    pub(crate) fn truth(can_hold: bool, can_fail: bool) -> Self {
        match (can_hold, can_fail) {
            (true, true) => Self::any(1),
            (false, false) => Self::empty(1),
            _ => Self::constant(u64::from(can_hold), 1),
        }
    }

    /// The words that have these bits and that some integer in the intervals wraps to.
    #[inline]
    pub(crate) fn new(width: u8, intervals: impl IntoIterator<Item = Interval>, bits: KnownBits) -> Self {
        let mut halves = [Span::EMPTY; 2];
        intervals.into_iter().for_each(|interval| include(&mut halves, width, interval));
        Self::tightened(width, halves, bits)
    }

    pub(crate) fn within(width: u8, intervals: impl IntoIterator<Item = Interval>) -> Self {
        Self::new(width, intervals, KnownBits::NONE)
    }

    pub(crate) fn with_bits(width: u8, bits: KnownBits) -> Self {
        Self::tightened(width, Span::halves(width), bits)
    }

    pub(crate) fn width(&self) -> u8 {
        self.width
    }

    pub(crate) fn bits(&self) -> KnownBits {
        self.bits
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bits.zeros & self.bits.ones != 0
    }

    #[inline]
    pub(crate) fn as_constant(&self) -> Option<u64> {
        (self.bits.zeros ^ self.bits.ones == mask(self.width)).then_some(self.bits.ones)
    }

    pub(crate) fn contains(&self, value: u64) -> bool {
        self.bits.force(value) == value && self.halves.iter().any(|s| s.low <= value && value <= s.high)
    }

    pub(crate) fn unsigned(&self) -> (u64, u64) {
        let hull = self.halves[0].hull(self.halves[1]);
        (hull.low, hull.high)
    }

    pub(crate) fn signed(&self) -> (i64, i64) {
        let [positive, negative] = self.halves;
        let least = if negative.is_empty() { positive.low } else { negative.low };
        let greatest = if positive.is_empty() { negative.high } else { positive.high };
        (sign_extend(least, self.width), sign_extend(greatest, self.width))
    }

    /// The bounds under either reading.
    pub(crate) fn bounds(&self, signed: bool) -> Interval {
        if signed {
            let (least, greatest) = self.signed();
            (least.into(), greatest.into())
        } else {
            let (least, greatest) = self.unsigned();
            (least.into(), greatest.into())
        }
    }

    /// The one or two ranges under either reading. Neither mixes negative numbers with others.
    #[inline]
    pub(crate) fn pieces(&self, signed: bool) -> impl Iterator<Item = Interval> + Clone + use<> {
        let width = self.width;
        let read = move |word| if signed { sign_extend(word, width).into() } else { i128::from(word) };
        self.halves.into_iter().filter(|span| !span.is_empty()).map(move |s| (read(s.low), read(s.high)))
    }

    /// The values in both sets.
    pub(crate) fn meet(&self, other: &Self) -> Self {
        let halves = [0, 1].map(|half| self.halves[half].overlap(other.halves[half]));
        let bits = self.bits.and_also(other.bits);
        if halves == self.halves && bits == self.bits {
            return *self;
        }
        Self::tightened(self.width, halves, bits)
    }

    /// The values in either set, and maybe more.
    pub(crate) fn join(&self, other: &Self) -> Self {
        let halves = [0, 1].map(|half| self.halves[half].hull(other.halves[half]));
        Self { halves, bits: self.bits.or_else(other.bits), width: self.width }
    }

    /// Lets the ranges and the bits sharpen each other.
    fn tightened(width: u8, mut halves: [Span; 2], bits: KnownBits) -> Self {
        let all = mask(width);
        let bits = KnownBits { zeros: bits.zeros & all, ones: bits.ones & all };
        if bits.zeros & bits.ones != 0 {
            return Self::empty(width);
        }
        let mut shared = KnownBits { zeros: all, ones: all };
        for span in &mut halves {
            *span = span.matching(bits, all);
            if !span.is_empty() {
                let prefix = all & !smear(span.low ^ span.high);
                shared = shared.or_else(KnownBits { zeros: !span.low & prefix, ones: span.low & prefix });
            }
        }
        Self { halves, bits: bits.and_also(shared), width }
    }
}

/// Widens `halves` to hold the words that an interval wraps to.
fn include(halves: &mut [Span; 2], width: u8, (least, greatest): Interval) {
    let all = mask(width);
    let mut add = |low, high| {
        for (half, limits) in halves.iter_mut().zip(Span::halves(width)) {
            *half = half.hull(Span { low, high }.overlap(limits));
        }
    };
    let (low, high) = (least as u64 & all, greatest as u64 & all);
    if least > greatest {
    } else if greatest.abs_diff(least) >= u128::from(all) {
        add(0, all);
    } else if low <= high {
        add(low, high);
    } else {
        add(low, all);
        add(0, high);
    }
}

/// Sets every bit below the highest set one.
fn smear(word: u64) -> u64 {
    u64::MAX.checked_shr(word.leading_zeros()).unwrap_or(0)
}

impl Span {
    const EMPTY: Self = Self { low: u64::MAX, high: 0 };

    fn halves(width: u8) -> [Self; 2] {
        let all = mask(width);
        [Self { low: 0, high: all >> 1 }, Self { low: (all >> 1) + 1, high: all }]
    }

    fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn overlap(self, other: Self) -> Self {
        let span = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if span.is_empty() { Self::EMPTY } else { span }
    }

    /// Moves both ends inwards to words that have the known bits.
    fn matching(self, bits: KnownBits, all: u64) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        match (bits.next_match(self.low, all), bits.inverted().next_match(!self.high & all, all)) {
            (Some(low), Some(inverted)) if low <= self.high => Self { low, high: !inverted & all },
            _ => Self::EMPTY,
        }
    }
}

impl KnownBits {
    pub(crate) const NONE: Self = Self { zeros: 0, ones: 0 };

    /// `word` with the known bits put right.
    pub(crate) fn force(self, word: u64) -> u64 {
        (word & !self.zeros) | self.ones
    }

    fn inverted(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self { zeros: change(self.zeros), ones: change(self.ones) }
    }

    fn with_zeros(self, zeros: u64) -> Self {
        Self { zeros: self.zeros | zeros, ..self }
    }

    fn and_also(self, other: Self) -> Self {
        Self { zeros: self.zeros | other.zeros, ones: self.ones | other.ones }
    }

    fn or_else(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// The least word from `start` on that has the known bits.
    fn next_match(self, start: u64, all: u64) -> Option<u64> {
        let wrong = self.force(start) ^ start;
        if wrong == 0 {
            return Some(start);
        }
        // Raise the lowest bit that may be raised, at or above the highest wrong one; then keep the rest low.
        let raisable = !start & !self.zeros & all & !(smear(wrong) >> 1);
        let raised = raisable & raisable.wrapping_neg();
        (raised != 0).then(|| (start & !(raised - 1)) | raised | self.ones)
    }
}
