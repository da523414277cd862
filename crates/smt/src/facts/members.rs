//! Counting, listing and picking the values that some facts allow.

use super::Facts;
use crate::op::{mask, sign_extend};

impl Facts {
    /// At least the number of values.
    pub(crate) fn size(&self) -> u64 {
        let in_ranges: i128 = self.pieces(false).map(|(low, high)| high - low + 1).sum();
        let open_bits = u32::from(self.width) - (self.bits.zeros | self.bits.ones).count_ones();
        u64::try_from(in_ranges.min(1 << open_bits)).unwrap_or(u64::MAX)
    }

    /// Every value, ascending.
    pub(crate) fn values(&self) -> impl Iterator<Item = u64> + use<> {
        let (bits, all) = (self.bits, mask(self.width));
        self.halves.into_iter().filter(|span| !span.is_empty()).flat_map(move |span| {
            let next = move |&value: &u64| (value < span.high).then(|| bits.next_match(value + 1, all))?;
            std::iter::successors(Some(span.low), next)
        })
    }

    /// An allowed value like `wanted`: the same but for the known bits, or else the closest end of a range.
    pub(crate) fn nearest(&self, wanted: u64) -> u64 {
        let forced = self.bits.force(wanted & mask(self.width));
        if self.contains(forced) {
            return forced;
        }
        let distance = |end: &u64| sign_extend(end.wrapping_sub(wanted), self.width).unsigned_abs();
        self.ends().min_by_key(distance).unwrap_or(forced)
    }

    /// The first and last value of each range.
    pub(crate) fn ends(&self) -> impl Iterator<Item = u64> + use<> {
        self.halves.into_iter().filter(|span| !span.is_empty()).flat_map(|span| [span.low, span.high])
    }

    /// Two smaller sets that make up this one, which must have several values: by sign, or else by halves.
    pub(crate) fn bisect(&self) -> [Self; 2] {
        let (least, greatest) = self.bounds(true);
        let middle = if self.has_both_signs() { -1 } else { (least + greatest) >> 1 };
        [self.clipped(true, (middle + 1, greatest)), self.clipped(true, (least, middle))]
    }

    pub(crate) fn has_both_signs(&self) -> bool {
        self.halves.iter().all(|span| !span.is_empty())
    }
}
