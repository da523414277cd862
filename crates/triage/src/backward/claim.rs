//! What must be true at a point, if a run is to go on from there to the fault.

use pathfold_ir::{Arithmetic, Comparison, Scalar};

use super::range::{EQUAL, GREATER, Integer, LESS, Range, mask, mirrored};
use super::term::{ANY, CRASH, Term, TermId, Terms, UNSET, ZERO};

/// No object lies below it, so programs use such numbers as marks.
pub(super) const LEAST_ADDRESS: u64 = 4096;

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

/// A claim, unless it is decided.
pub(super) type Open = Result<Claim, bool>;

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

    pub(super) fn implies(self, other: Self) -> bool {
        match (self, other) {
            (Self::Within(term, own), Self::Within(same, range)) => term == same && range.includes(own),
            (Self::Ordered { left, right, orders, bits, is_signed }, Self::Ordered { orders: wider, .. }) => {
                orders & !wider == 0 && other == Self::Ordered { left, right, orders: wider, bits, is_signed }
            }
            _ => self == other,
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
                Term::Variable(_)
                | Term::Global(_)
                | Term::Function(_)
                | Term::Stream(_)
                | Term::Fresh(_) => Err(true),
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
                if matches!(
                    terms[term],
                    Term::Slot(_) | Term::Outer(_) | Term::Load(..) | Term::Any | Term::Among(_)
                ) =>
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
        Term::Among(own) if own.bits == range.bits && !own.meets(range) => Err(false),
        Term::Among(_) | Term::Unset => Ok(Claim::Within(ANY, range)),
        Term::Variable(_) | Term::Global(_) | Term::Function(_) | Term::Stream(_) | Term::Fresh(_) => {
            Err(range.low.saturating_add(range.span) >= LEAST_ADDRESS)
        }
        // What is derived from null counts as null.
        Term::Member(base, _) | Term::Element(base, ..) if is_zero => within(terms, base, range),
        Term::Member(..) | Term::Element(..) => Err(true),
        Term::Truth(comparison, ty, left, right) => match (range.contains(0), range.contains(1)) {
            (fails, holds) if fails == holds => Err(holds),
            (_, holds) => Claim::compared(comparison, ty, left, right, holds).simplified(terms),
        },
        Term::Cast(value) => within(terms, value, range),
        // A counter gets there from wherever it starts.
        Term::Beyond(_, bits, is_above) if range.contains((mask(bits) >> 1) + u64::from(!is_above)) => {
            Ok(Claim::is_zero(ANY, bits))
        }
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
        (_, Term::Among(range)) => {
            let ty = Integer { bits, is_signed };
            let (least, most) = range.narrowed(ty.limits());
            let range = match (orders & LESS != 0, orders & GREATER != 0) {
                (true, true) => return Ok(Claim::is_zero(ANY, bits)),
                (false, false) => Some(range),
                (is_less, _) => {
                    let edge = if is_less { most } else { least } as u64 & mask(bits);
                    Range::relative_to(edge, orders, bits, is_signed)
                }
            };
            range.map_or(Err(false), |it| within(terms, left, it))
        }
        (_, Term::Beyond(start, _, is_above)) => {
            let toward = if is_above { GREATER } else { LESS };
            match (is_signed || is_equality) && orders & mirrored(toward) == 0 {
                true => ordered(terms, [left, start], toward, bits, true),
                false => Ok(Claim::is_zero(ANY, bits)),
            }
        }
        (Term::Constant(_) | Term::Among(_) | Term::Beyond(..), _) => {
            ordered(terms, [right, left], mirrored(orders), bits, is_signed)
        }
        _ if terms.are_same(one, other) => Err(orders & 1 << (offset.cmp(&other_offset) as i8 + 1) != 0),
        _ if is_equality && terms.are_apart(left, right) && ![one, other].contains(&ZERO) => {
            Err(orders != EQUAL)
        }
        _ if is_equality && let Some(open) = in_one_array(terms, [left, right], orders) => open,
        _ if is_equality && offset == other_offset && offset != 0 => {
            ordered(terms, [one, other], orders, bits, is_signed)
        }
        _ if left > right => {
            Ok(Claim::Ordered { left: right, right: left, orders: mirrored(orders), bits, is_signed })
        }
        _ => Ok(Claim::Ordered { left, right, orders, bits, is_signed }),
    }
}

/// That two addresses in one array are equal, or are not, in terms of their indices.
fn in_one_array(terms: &Terms, addresses: [TermId; 2], orders: u8) -> Option<Open> {
    let [one, other] = addresses.map(|address| {
        let (stem, offset) = terms.stem(address);
        let Term::Element(start, index, scale) = terms[stem] else { return (stem, offset, None) };
        let (start, more) = terms.stem(start);
        (start, offset.wrapping_add(more), Some((index, scale)))
    });
    let (one, other) = if one.2.is_some() { (one, other) } else { (other, one) };
    let ((index, scale), distance) =
        (one.2.filter(|_| terms.are_same(one.0, other.0))?, other.1.wrapping_sub(one.1));
    match other.2 {
        Some((_, own)) if own != scale => None,
        _ if distance.checked_rem(scale)? != 0 => Some(Err(orders != EQUAL)),
        Some((own, _)) => (distance == 0).then(|| ordered(terms, [index, own], orders, 64, false)),
        None => Some(within(terms, index, Range::relative_to((distance / scale) as u64, orders, 64, false)?)),
    }
}
