//! Values in terms of the state at one point. Equal terms have equal ids.

use pathfold_flow::Places;
use pathfold_ir::{Arithmetic, BitField, Comparison, FunctionId, GlobalId, Scalar, SlotId, Table, id};
use rustc_hash::FxHashMap;

use super::numbers;
use super::range::{Integer, Range, mask};

id!(pub(super) TermId);

/// Some value of which nothing is known. Two of them need not be equal.
pub(super) const ANY: TermId = TermId(0);
/// What a load through null would give. No run gets past that.
pub(super) const CRASH: TermId = TermId(1);
pub(super) const UNSET: TermId = TermId(2);
pub(super) const ZERO: TermId = TermId(3);
/// The one index, or address of a link, that a query says there is without saying which.
pub(super) const CHOSEN: TermId = TermId(4);
/// A counter that a loop keeps adding to is unknown after so many additions.
const DEEPEST_ARITHMETIC: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Any,
    Crash,
    Unset,
    Constant(u64),
    Chosen,
    /// Like `Any`, but within a range.
    Among(Range),
    Slot(SlotId),
    /// The address of a local variable.
    Variable(SlotId),
    /// A value of the caller's, which the callee can't change.
    Outer(u32),
    Global(GlobalId),
    Function(FunctionId),
    /// The stream that `stdin`, `stdout` or `stderr` always leads to.
    Stream(GlobalId),
    /// The object that is about to be made, and what it will hold.
    Fresh(TermId),
    Member(TermId, i64),
    /// A pointer, an index of 64 bits, and the size of an element.
    Element(TermId, TermId, i64),
    Load(TermId, Width, Places),
    /// An integer of this type, cut or extended to so many bits.
    Resized(TermId, Integer, u8),
    Arithmetic(Arithmetic, u8, TermId, TermId),
    /// A pointer as an integer or the reverse. Only its range is known.
    Cast(TermId),
    /// A sum with a constant that does not overflow, as a signed number of so many bits.
    Stepped(TermId, u8, i64),
    /// Some signed number that is greater, or else less: a counter after further steps.
    Beyond(TermId, u8, bool),
    Divided(TermId, Integer, Division),
    /// 1 if it holds, and else 0.
    Truth(Comparison, Scalar, TermId, TermId),
}

/// By a positive constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Division {
    Quotient(u64),
    Remainder(u64),
    Shift(u8),
}

/// The bits that an access moves, from its address on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Width {
    pub(super) shift: u8,
    pub(super) bits: u8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct About {
    /// The same without places, so that two loads of one address agree.
    pub(super) shape: TermId,
    /// A bit for each slot that it may mention, modulo 64.
    pub(super) slots: u64,
    /// The most loads that lie inside one another.
    pub(super) loads: u8,
    /// Whether two copies of it may differ.
    pub(super) is_vague: bool,
    /// Whether nothing at all is known of some part.
    pub(super) is_blank: bool,
    pub(super) has_choice: bool,
    /// Whether it mentions the object that is about to be made.
    pub(super) is_fresh: bool,
    pub(super) size: u8,
    pub(super) arithmetic: u8,
}

pub(super) struct Terms {
    all: Table<TermId, (Term, About)>,
    ids: FxHashMap<Term, TermId>,
}

pub(super) fn slot_bit(slot: SlotId) -> u64 {
    1 << (slot.0 % 64)
}

impl Width {
    /// Whether both are bit-fields that could lie in one byte without overlapping.
    pub(super) fn is_beside(self, other: Self) -> bool {
        let (low, high) = if self.shift < other.shift { (self, other) } else { (other, self) };
        low.shift + low.bits <= high.shift && high.shift + high.bits <= 8
    }

    pub(super) fn of(ty: Scalar, field: Option<BitField>) -> Self {
        field.map_or(Self { shift: 0, bits: ty.bits() }, |it| Self { shift: it.shift, bits: it.width })
    }
}

impl Term {
    pub(super) fn parts(self) -> impl Iterator<Item = TermId> {
        let parts = match self {
            Self::Member(part, _)
            | Self::Load(part, ..)
            | Self::Resized(part, ..)
            | Self::Cast(part)
            | Self::Stepped(part, ..)
            | Self::Beyond(part, ..)
            | Self::Divided(part, ..) => [Some(part), None],
            Self::Element(a, b, _) | Self::Arithmetic(_, _, a, b) | Self::Truth(_, _, a, b) => {
                [Some(a), Some(b)]
            }
            _ => [None, None],
        };
        parts.into_iter().flatten()
    }

    pub(super) fn with_parts(self, mut new: impl FnMut(TermId) -> TermId) -> Self {
        match self {
            Self::Member(base, offset) => Self::Member(new(base), offset),
            Self::Element(base, index, scale) => Self::Element(new(base), new(index), scale),
            Self::Load(address, width, places) => Self::Load(new(address), width, places),
            Self::Resized(value, from, bits) => Self::Resized(new(value), from, bits),
            Self::Arithmetic(op, bits, a, b) => Self::Arithmetic(op, bits, new(a), new(b)),
            Self::Cast(value) => Self::Cast(new(value)),
            Self::Stepped(value, bits, step) => Self::Stepped(new(value), bits, step),
            Self::Beyond(value, bits, is_above) => Self::Beyond(new(value), bits, is_above),
            Self::Divided(value, ty, division) => Self::Divided(new(value), ty, division),
            Self::Truth(comparison, ty, a, b) => Self::Truth(comparison, ty, new(a), new(b)),
            leaf => leaf,
        }
    }
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self { all: Table::default(), ids: FxHashMap::default() };
        [Term::Any, Term::Crash, Term::Unset, Term::Constant(0), Term::Chosen]
            .into_iter()
            .for_each(|it| _ = terms.intern(it));
        terms
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id].0
    }
}

impl Terms {
    pub(super) fn about(&self, id: TermId) -> About {
        self.all[id].1
    }

    fn intern(&mut self, term: Term) -> TermId {
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }
        let is_blank = matches!(term, Term::Any | Term::Unset);
        let (is_vague, has_choice) = (
            is_blank || matches!(term, Term::Among(_) | Term::Beyond(..) | Term::Cast(_)),
            term == Term::Chosen,
        );
        let mut about = About { is_vague, is_blank, has_choice, size: 1, ..About::default() };
        for part in term.parts().map(|it| self.about(it)) {
            about.slots |= part.slots;
            about.is_vague |= part.is_vague;
            about.is_blank |= part.is_blank;
            about.has_choice |= part.has_choice;
            about.is_fresh |= part.is_fresh;
            about.size = about.size.saturating_add(part.size);
            (about.loads, about.arithmetic) =
                (about.loads.max(part.loads), about.arithmetic.max(part.arithmetic));
        }
        let mut shape = term.with_parts(|it| self.about(it).shape);
        match &mut shape {
            Term::Slot(slot) | Term::Variable(slot) => about.slots = slot_bit(*slot),
            Term::Load(_, _, places) => {
                (*places, about.loads) = (Places::default(), about.loads.saturating_add(1))
            }
            Term::Arithmetic(..) | Term::Stepped(..) | Term::Divided(..) => about.arithmetic += 1,
            Term::Fresh(_) => about.is_fresh = true,
            _ => {}
        }
        about.shape = if shape == term { TermId(self.all.len() as u32) } else { self.intern(shape) };
        let id = self.all.push((term, about));
        *self.ids.entry(term).or_insert(id)
    }

    pub(super) fn constant(&mut self, bits: u64) -> TermId {
        self.intern(Term::Constant(bits))
    }

    /// The simplest term that stands for this one.
    pub(super) fn make(&mut self, term: Term) -> TermId {
        if term.parts().any(|it| it == CRASH) {
            return CRASH;
        }
        match term {
            Term::Member(base, 0) | Term::Element(base, ZERO, _) => base,
            Term::Member(ANY | UNSET, _) | Term::Element(ANY | UNSET, ..) | Term::Resized(UNSET, ..) => ANY,
            // Whatever is known of a lost index, it may be any element's.
            Term::Element(base, index, scale) if index != ANY && self.about(index).is_vague => {
                self.make(Term::Element(base, ANY, scale))
            }
            Term::Member(base, offset) if let Term::Member(inner, more) = self[base] => {
                self.make(Term::Member(inner, offset.wrapping_add(more)))
            }
            // A pointer that a loop keeps moving.
            Term::Element(base, _, scale)
                if let Term::Element(inner, _, own) = self[base]
                    && own.abs() == scale.abs() =>
            {
                let (id, most) = (self.intern(term), i64::from(DEEPEST_ARITHMETIC));
                let ((stem, offset), (start, before)) = (self.stem(id), self.stem(inner));
                let steps = offset
                    .wrapping_sub(before)
                    .checked_div(scale.abs())
                    .filter(|it| stem == start && it.abs() <= most);
                let index = steps.map_or(ANY, |it| self.constant(it as u64));
                self.make(Term::Element(inner, index, scale.abs()))
            }
            Term::Load(address, width, places) => match self[self.object(address)] {
                Term::Constant(0) => CRASH,
                Term::Fresh(contents) => contents,
                Term::Unset => self.intern(Term::Load(ANY, width, places)),
                _ => self.intern(term),
            },
            Term::Resized(value, from, bits) => match self[value] {
                _ if from.bits == bits => value,
                Term::Constant(known) => self.constant(from.value(known) as u64 & mask(bits)),
                Term::Any | Term::Among(_) => self.bounded(term, bits),
                Term::Truth(..) if from.bits > 1 || !from.is_signed => value,
                Term::Resized(inner, first, _) if first.bits <= from.bits && bits <= from.bits => {
                    self.make(Term::Resized(inner, first, bits))
                }
                _ => self.intern(term),
            },
            Term::Arithmetic(op, bits, left, right) => self.arithmetic(op, bits, left, right),
            Term::Cast(value) if self.is_closed(value) || matches!(self[value], Term::Cast(_)) => {
                if value == UNSET { ANY } else { value }
            }
            Term::Stepped(value, bits, step) if let Term::Constant(known) = self[value] => {
                self.constant(known.wrapping_add(step as u64) & mask(bits))
            }
            Term::Stepped(value, bits, _) | Term::Beyond(value, bits, _) if self.is_closed(value) => {
                self.bounded(term, bits)
            }
            Term::Stepped(value, bits, step)
                if self.about(value).arithmetic >= DEEPEST_ARITHMETIC
                    || matches!(self[value], Term::Beyond(..)) =>
            {
                self.make(Term::Beyond(value, bits, step > 0))
            }
            Term::Beyond(value, bits, is_above) => match self[value] {
                Term::Stepped(inner, _, step) if (step > 0) == is_above => {
                    self.make(Term::Beyond(inner, bits, is_above))
                }
                Term::Beyond(_, _, own) if own == is_above => value,
                _ if self.about(value).arithmetic > 0 || self.about(value).is_vague => ANY,
                _ => self.intern(term),
            },
            Term::Divided(value, ty, _) if self.is_closed(value) => self.bounded(term, ty.bits),
            Term::Divided(value, ..) if self.about(value).arithmetic >= DEEPEST_ARITHMETIC => {
                self.make(term.with_parts(|_| ANY))
            }
            Term::Truth(_, _, ANY | UNSET, _) | Term::Truth(_, _, _, ANY | UNSET) => ANY,
            _ => self.intern(term),
        }
    }

    /// Whether it says nothing about the state.
    fn is_closed(&self, id: TermId) -> bool {
        matches!(self[id], Term::Constant(_) | Term::Among(_) | Term::Any | Term::Unset)
    }

    /// The range of a term whose parts are closed.
    fn bounded(&mut self, term: Term, bits: u8) -> TermId {
        if matches!(term, Term::Stepped(ANY | UNSET, ..) | Term::Beyond(ANY | UNSET, ..)) {
            return ANY;
        }
        let id = self.intern(term);
        if self[id] != term {
            return id;
        }
        let bounded = match numbers::range_of(self, id, bits) {
            Range { low, span: 0, .. } => self.constant(low),
            range if range.span == mask(bits) => ANY,
            range => self.intern(Term::Among(range)),
        };
        self.ids.insert(term, bounded);
        bounded
    }

    fn arithmetic(&mut self, op: Arithmetic, bits: u8, left: TermId, right: TermId) -> TermId {
        use Arithmetic::{Add, And, Multiply, Or, Subtract, Xor};
        let known = |op, a: u64, b: u64| {
            mask(bits)
                & match op {
                    Add => a.wrapping_add(b),
                    Subtract => a.wrapping_sub(b),
                    Multiply => a.wrapping_mul(b),
                    And => a & b,
                    Or => a | b,
                    _ => a ^ b,
                }
        };
        match (op, self[left], self[right]) {
            (Arithmetic::Divide | Arithmetic::Remainder, ..) => ANY,
            (_, Term::Constant(a), Term::Constant(b)) => self.constant(known(op, a, b)),
            (Add | Multiply | And | Or | Xor, Term::Constant(_), _) => self.arithmetic(op, bits, right, left),
            (And | Multiply, _, Term::Constant(0)) => ZERO,
            (_, _, Term::Constant(0)) => left,
            // Flags are set, cleared and tested.
            (And, Term::Arithmetic(inner @ (And | Or), _, flags, first), Term::Constant(second))
                if let Term::Constant(first) = self[first] =>
            {
                let (common, rest) = (self.constant(first & second), self.constant(second & !first));
                let kept = self.arithmetic(And, bits, flags, if inner == And { common } else { rest });
                if inner == And { kept } else { self.arithmetic(Or, bits, kept, common) }
            }
            _ if self.is_closed(left) && self.is_closed(right) => {
                self.bounded(Term::Arithmetic(op, bits, left, right), bits)
            }
            _ if [left, right].iter().any(|&it| self.about(it).arithmetic >= DEEPEST_ARITHMETIC) => ANY,
            (_, Term::Any | Term::Unset, _) | (_, _, Term::Any | Term::Unset) => ANY,
            _ => self.intern(Term::Arithmetic(op, bits, left, right)),
        }
    }

    /// Puts what `new` gives in place of the outermost parts for which it gives something.
    pub(super) fn replaced(
        &mut self,
        id: TermId,
        new: &mut dyn FnMut(&mut Self, TermId) -> Option<TermId>,
    ) -> TermId {
        new(self, id).unwrap_or_else(|| {
            let (old, term) = (self[id], self[id].with_parts(|part| self.replaced(part, new)));
            if term == old { id } else { self.make(term) }
        })
    }

    pub(super) fn with(&mut self, id: TermId, old: TermId, new: TermId) -> TermId {
        self.replaced(id, &mut |terms, part| terms.are_same(part, old).then_some(new))
    }

    /// The outermost part that is wanted.
    pub(super) fn find(&self, id: TermId, is_wanted: &dyn Fn(TermId) -> bool) -> Option<TermId> {
        is_wanted(id).then_some(id).or_else(|| self[id].parts().find_map(|part| self.find(part, is_wanted)))
    }

    pub(super) fn any_part(&self, id: TermId, is_wanted: &dyn Fn(Term) -> bool) -> bool {
        is_wanted(self[id]) || self[id].parts().any(|part| self.any_part(part, is_wanted))
    }

    /// Whether it is a number that is computed from its parts.
    pub(super) fn is_computed(&self, id: TermId) -> bool {
        matches!(
            self[id],
            Term::Arithmetic(..)
                | Term::Stepped(..)
                | Term::Beyond(..)
                | Term::Divided(..)
                | Term::Resized(..)
        )
    }

    /// The pointer from which this one is derived.
    pub(super) fn object(&self, id: TermId) -> TermId {
        match self[id] {
            Term::Member(base, _) | Term::Element(base, ..) => self.object(base),
            _ => id,
        }
    }

    /// A pointer, and the constant distance from there to this one.
    pub(super) fn stem(&self, id: TermId) -> (TermId, i64) {
        let (base, offset) = match self[id] {
            Term::Member(base, offset) => (base, offset),
            Term::Element(base, index, scale) if let Term::Constant(index) = self[index] => {
                (base, scale.wrapping_mul(index as i64))
            }
            _ => return (id, 0),
        };
        let (stem, more) = self.stem(base);
        (stem, offset.wrapping_add(more))
    }

    /// Whether they are sure to have one value.
    pub(super) fn are_same(&self, one: TermId, other: TermId) -> bool {
        self.about(one).shape == self.about(other).shape && !self.about(one).is_vague
    }

    /// Whether two pointers are sure to lead into different objects.
    pub(super) fn are_apart(&self, one: TermId, other: TermId) -> bool {
        let [one, other] = [one, other].map(|it| self[self.object(it)]);
        let is_named =
            |it| matches!(it, Term::Variable(_) | Term::Global(_) | Term::Function(_) | Term::Constant(0));
        match (one, other) {
            _ if [one, other].iter().any(|it| {
                matches!(it, Term::Any | Term::Among(_) | Term::Cast(_) | Term::Unset | Term::Chosen)
            }) =>
            {
                false
            }
            (Term::Fresh(_), _) | (_, Term::Fresh(_)) => one != other,
            _ => one != other && is_named(one) && is_named(other),
        }
    }
}
