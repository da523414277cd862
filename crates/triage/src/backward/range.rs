//! Integers of a fixed width, and ranges of them that may wrap around.

use pathfold_ir::Scalar;

pub(super) const LESS: u8 = 1;
pub(super) const EQUAL: u8 = 2;
pub(super) const GREATER: u8 = 4;

/// Unlike a [`Scalar`], it may have the width of a bit-field.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Integer {
    pub(super) bits: u8,
    pub(super) is_signed: bool,
}

impl From<Scalar> for Integer {
    fn from(ty: Scalar) -> Self {
        Self { bits: ty.bits(), is_signed: ty.is_signed() }
    }
}

/// The values from `low` to `low + span`, modulo the width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Range {
    pub(super) bits: u8,
    pub(super) low: u64,
    pub(super) span: u64,
}

pub(super) fn mask(bits: u8) -> u64 {
    u64::MAX >> (64 - bits.min(64))
}

impl Integer {
    /// The number that these bits stand for.
    pub(super) fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits.min(64);
        if self.is_signed { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }

    pub(super) fn limits(self) -> (i128, i128) {
        let least = if self.is_signed { -1 << (self.bits - 1) } else { 0 };
        (least, least + i128::from(mask(self.bits)))
    }
}

impl Range {
    pub(super) fn only(value: u64, bits: u8) -> Self {
        Self { bits, low: value, span: 0 }
    }

    pub(super) fn between(low: u64, high: u64, bits: u8) -> Self {
        Self { bits, low, span: high.wrapping_sub(low) & mask(bits) }
    }

    /// Of numbers that are less than the width's modulus apart.
    pub(super) fn spanning((least, most): (i128, i128), bits: u8) -> Self {
        Self::between(least as u64 & mask(bits), most as u64, bits)
    }

    pub(super) fn contains(self, value: u64) -> bool {
        value.wrapping_sub(self.low) & mask(self.bits) <= self.span
    }

    pub(super) fn includes(self, other: Self) -> bool {
        let start = other.low.wrapping_sub(self.low) & mask(self.bits);
        self.bits == other.bits && start.checked_add(other.span).is_some_and(|end| end <= self.span)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.contains(other.low) || other.contains(self.low)
    }

    /// The least and the greatest of its members within these bounds, which cross if there is none.
    pub(super) fn narrowed(self, (least, most): (i128, i128)) -> (i128, i128) {
        let distance = |from: u64, to: u64| i128::from(to.wrapping_sub(from) & mask(self.bits));
        let (first, last) = (least as u64, most as u64);
        (
            if self.contains(first) { least } else { least + distance(first, self.low) },
            if self.contains(last) { most } else { most - distance(self.low.wrapping_add(self.span), last) },
        )
    }

    pub(super) fn shifted(self, by: u64) -> Self {
        Self { low: self.low.wrapping_add(by) & mask(self.bits), ..self }
    }

    pub(super) fn complement(self) -> Option<Self> {
        let span = (mask(self.bits) - self.span).checked_sub(1)?;
        Some(Self { span, ..self.shifted(self.span + 1) })
    }

    /// The values that stand in one of these orders to a constant.
    pub(super) fn relative_to(value: u64, orders: u8, bits: u8, is_signed: bool) -> Option<Self> {
        let least = if is_signed { 1 << (bits - 1) } else { 0 };
        let (up_to, from) =
            (Self::between(least, value, bits), Self::between(value, least.wrapping_sub(1), bits));
        match (orders & LESS != 0, orders & EQUAL != 0, orders & GREATER != 0) {
            (false, true, false) => Some(Self::only(value, bits)),
            (true, false, true) => Self::only(value, bits).complement(),
            (true, true, _) => Some(up_to),
            (false, true, true) => Some(from),
            (true, false, false) => from.complement(),
            (false, false, _) => up_to.complement(),
        }
    }

    /// The values of a narrower type that are among these once they are extended.
    pub(super) fn before_extension(self, from: Integer) -> Option<Self> {
        let (bits, most) = (from.bits, mask(from.bits));
        let bias = if from.is_signed { 1 << (bits - 1) } else { 0 };
        let Self { low, span, .. } = self.shifted(bias);
        let high = low.wrapping_add(span) & mask(self.bits);
        let (low, high) = match (low <= high, low <= most) {
            (true, false) => return None,
            (true, true) => (low, high.min(most)),
            (false, false) => (0, high.min(most)),
            (false, true) => (low, high),
        };
        Some(Self::between(low, high, bits).shifted(bias.wrapping_neg()))
    }
}

pub(super) fn mirrored(orders: u8) -> u8 {
    (orders & EQUAL) | (orders & LESS) << 2 | (orders & GREATER) >> 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_an_extended_byte_holds_just_the_bytes_that_extend_into_it() {
        let edges = [0, 1, 126, 127, 128, 255, 256, 0x7fff, 0xff7f, 0xff80, 0xff81, 0xffff];
        for (signed, low, high) in
            edges.iter().flat_map(|&a| edges.map(|b| [(false, a, b), (true, a, b)])).flatten()
        {
            let wide = Range::between(low, high, 16);
            let narrow = wide.before_extension(Integer { bits: 8, is_signed: signed });
            for byte in 0..=u8::MAX {
                let extended = if signed { byte as i8 as u16 } else { byte.into() };
                assert_eq!(narrow.is_some_and(|it| it.contains(byte.into())), wide.contains(extended.into()));
            }
        }
    }

    #[test]
    fn a_comparison_with_a_constant_is_a_range() {
        for (orders, constant, signed) in
            (1..7).flat_map(|it| [0, 5, 127, 128, 255].map(|c| [(it, c, false), (it, c, true)])).flatten()
        {
            let (range, key) =
                (Range::relative_to(constant, orders, 8, signed), |it: u64| it ^ u64::from(signed) << 7);
            for value in 0..256 {
                let order = 1 << (key(value).cmp(&key(constant)) as i8 + 1);
                assert_eq!(range.is_some_and(|it| it.contains(value)), orders & order != 0);
            }
        }
    }
}
