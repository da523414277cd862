//! What must be true at a point, if a run is to go on from there to the fault.

use pathfold_ir::{Arithmetic, Comparison, Scalar};

use super::term::{ANY, CRASH, Integer, Term, TermId, Terms, UNSET, ZERO, mask};

/// No object lies below it, so programs use such numbers as marks.
const LEAST_ADDRESS: u64 = 4096;
pub(super) const LESS: u8 = 1;
pub(super) const EQUAL: u8 = 2;
pub(super) const GREATER: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Claim {
    Within(TermId, Range),
    /// The first is less than, equal to or greater than the second, as the bits allow.
    Ordered {
        left: TermId,
        right: TermId,
        orders: u8,
        bits: u8,
        is_signed: bool,
    },
    /// The program goes through this pointer, and survives.
    Followed(TermId),
    Freed(TermId),
    /// Whether two pointers lead into one block.
    Together(TermId, TermId, bool),
    Unset(TermId),
}

/// The values from `low` to `low + span`, modulo the width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Range {
    pub(super) bits: u8,
    pub(super) low: u64,
    pub(super) span: u64,
}

/// A claim, unless it is decided.
pub(super) type Open = Result<Claim, bool>;

impl Range {
    pub(super) fn only(value: u64, bits: u8) -> Self {
        Self { bits, low: value, span: 0 }
    }

    pub(super) fn between(low: u64, high: u64, bits: u8) -> Self {
        Self { bits, low, span: high.wrapping_sub(low) & mask(bits) }
    }

    pub(super) fn contains(self, value: u64) -> bool {
        value.wrapping_sub(self.low) & mask(self.bits) <= self.span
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
    fn before_extension(self, from: Integer) -> Option<Self> {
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

impl Claim {
    pub(super) fn is_zero(term: TermId, bits: u8) -> Self {
        Self::Within(term, Range::only(0, bits))
    }

    pub(super) fn is_not_zero(term: TermId, bits: u8) -> Self {
        Self::Within(term, Range::between(1, u64::MAX, bits))
    }

    pub(super) fn compared(
        comparison: Comparison,
        ty: Scalar,
        left: TermId,
        right: TermId,
        holds: bool,
    ) -> Self {
        let orders = match comparison {
            Comparison::Equal => EQUAL,
            Comparison::NotEqual => LESS | GREATER,
            Comparison::Less => LESS,
            Comparison::LessOrEqual => LESS | EQUAL,
            Comparison::Greater => GREATER,
            Comparison::GreaterOrEqual => GREATER | EQUAL,
        };
        let is_signed = ty.is_signed() && orders != mirrored(orders);
        let orders = if holds { orders } else { orders ^ (LESS | EQUAL | GREATER) };
        Self::Ordered { left, right, orders, bits: ty.bits(), is_signed }
    }

    pub(super) fn terms(self) -> impl Iterator<Item = TermId> + Clone {
        let (first, second) = match self {
            Self::Within(term, _) | Self::Followed(term) | Self::Freed(term) | Self::Unset(term) => {
                (term, None)
            }
            Self::Ordered { left, right, .. } | Self::Together(left, right, _) => (left, Some(right)),
        };
        [first].into_iter().chain(second)
    }

    pub(super) fn with_terms(self, mut new: impl FnMut(TermId) -> TermId) -> Self {
        match self {
            Self::Within(term, range) => Self::Within(new(term), range),
            Self::Ordered { left, right, orders, bits, is_signed } => {
                Self::Ordered { left: new(left), right: new(right), orders, bits, is_signed }
            }
            Self::Followed(term) => Self::Followed(new(term)),
            Self::Freed(term) => Self::Freed(new(term)),
            Self::Together(one, other, holds) => Self::Together(new(one), new(other), holds),
            Self::Unset(term) => Self::Unset(new(term)),
        }
    }

    /// Its simplest form, which may be weaker.
    pub(super) fn simplified(self, terms: &Terms) -> Open {
        if self.terms().any(|it| it == CRASH) {
            return Err(false);
        }
        let is_block = |it| {
            !matches!(terms[it], Term::Constant(0) | Term::Variable(_) | Term::Global(_) | Term::Function(_))
        };
        match self {
            Self::Within(term, range) => within(terms, term, range),
            Self::Ordered { left, right, orders, bits, is_signed } => {
                ordered(terms, [left, right], orders, bits, is_signed)
            }
            Self::Followed(pointer) => match terms[terms.object(pointer)] {
                Term::Constant(address) => Err(address != 0),
                Term::Variable(_) | Term::Global(_) | Term::Function(_) | Term::Fresh(_) => Err(true),
                _ => Ok(Self::Followed(terms.object(pointer))),
            },
            Self::Freed(pointer) => match terms.object(pointer) {
                block if !is_block(block) || matches!(terms[block], Term::Fresh(_)) => Err(false),
                block => Ok(Self::Freed(block)),
            },
            Self::Together(one, other, holds) => match [one, other].map(|it| terms.object(it)) {
                [one, other] if terms.are_apart(one, other) || !is_block(one) || !is_block(other) => {
                    Err(!holds)
                }
                [one, other] if terms.are_same(one, other) => Err(holds),
                [one, other] => Ok(Self::Together(one.min(other), one.max(other), holds)),
            },
            Self::Unset(UNSET) => Err(true),
            Self::Unset(term) if let Term::Resized(field, ..) = terms[term] => {
                Self::Unset(field).simplified(terms)
            }
            Self::Unset(term)
                if matches!(terms[term], Term::Slot(_) | Term::Outer(_) | Term::Load(..) | Term::Any) =>
            {
                Ok(self)
            }
            Self::Unset(_) => Err(false),
        }
    }
}

fn within(terms: &Terms, term: TermId, range: Range) -> Open {
    let is_zero = range == Range::only(0, range.bits);
    match terms[term] {
        _ if range.span == mask(range.bits) => Err(true),
        Term::Constant(value) => Err(range.contains(value)),
        Term::Unset => Ok(Claim::Within(ANY, range)),
        Term::Variable(_) | Term::Global(_) | Term::Function(_) | Term::Fresh(_) => {
            Err(range.low.saturating_add(range.span) >= LEAST_ADDRESS)
        }
        // What is derived from null counts as null.
        Term::Member(base, _) | Term::Element(base, ..) if is_zero => within(terms, base, range),
        Term::Member(..) | Term::Element(..) => Err(true),
        Term::Truth(comparison, ty, left, right) => match (range.contains(0), range.contains(1)) {
            (fails, holds) if fails == holds => Err(holds),
            (_, holds) => Claim::compared(comparison, ty, left, right, holds).simplified(terms),
        },
        Term::Resized(value, from, bits) if from.bits < bits => {
            range.before_extension(from).map_or(Err(false), |it| within(terms, value, it))
        }
        Term::Arithmetic(Arithmetic::Or, _, _, flags)
            if is_zero && matches!(terms[flags], Term::Constant(1..)) =>
        {
            Err(false)
        }
        _ => Ok(Claim::Within(term, range)),
    }
}

fn ordered(terms: &Terms, [left, right]: [TermId; 2], orders: u8, bits: u8, is_signed: bool) -> Open {
    let ((one, offset), (other, other_offset)) = (terms.stem(left), terms.stem(right));
    let is_equality = orders == mirrored(orders);
    match (terms[left], terms[right]) {
        (_, Term::Constant(value)) => Range::relative_to(value, orders, bits, is_signed)
            .map_or(Err(false), |it| within(terms, left, it)),
        (Term::Constant(_), _) => ordered(terms, [right, left], mirrored(orders), bits, is_signed),
        _ if terms.are_same(one, other) => Err(orders & 1 << (offset.cmp(&other_offset) as i8 + 1) != 0),
        _ if is_equality && terms.are_apart(left, right) && ![one, other].contains(&ZERO) => {
            Err(orders != EQUAL)
        }
        _ if is_equality && offset == other_offset && offset != 0 => {
            ordered(terms, [one, other], orders, bits, is_signed)
        }
        (Term::Element(base, index, scale), Term::Element(other, other_index, other_scale))
            if is_equality && scale == other_scale && terms.are_same(base, other) =>
        {
            ordered(terms, [index, other_index], orders, bits, false)
        }
        _ if left > right => {
            Ok(Claim::Ordered { left: right, right: left, orders: mirrored(orders), bits, is_signed })
        }
        _ => Ok(Claim::Ordered { left, right, orders, bits, is_signed }),
    }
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
