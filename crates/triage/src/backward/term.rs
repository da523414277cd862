//! Values in terms of the state at one point. Equal terms have equal ids.

use pathfold_flow::Places;
use pathfold_ir::{Arithmetic, BitField, Comparison, FunctionId, GlobalId, Scalar, SlotId, Table, id};
use rustc_hash::FxHashMap;

id!(pub(super) TermId);

/// Some value of which nothing is known. Two of them need not be equal.
pub(super) const ANY: TermId = TermId(0);
/// What a load through null would give. No run gets past that.
pub(super) const CRASH: TermId = TermId(1);
pub(super) const UNSET: TermId = TermId(2);
pub(super) const ZERO: TermId = TermId(3);
/// A counter that a loop keeps adding to is unknown after so many additions.
const DEEPEST_ARITHMETIC: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Any,
    Crash,
    Unset,
    Constant(u64),
    Slot(SlotId),
    /// The address of a local variable.
    Variable(SlotId),
    /// A value of the caller's, which the callee can't change.
    Outer(u32),
    Global(GlobalId),
    Function(FunctionId),
    /// The object that is about to be made, and what it will hold.
    Fresh(TermId),
    Member(TermId, i64),
    /// A pointer, an index of 64 bits, and the size of an element.
    Element(TermId, TermId, i64),
    Load(TermId, Width, Places),
    /// An integer of this type, cut or extended to so many bits.
    Resized(TermId, Integer, u8),
    Arithmetic(Arithmetic, u8, TermId, TermId),
    /// 1 if it holds, and else 0.
    Truth(Comparison, Scalar, TermId, TermId),
}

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
    pub(super) is_vague: bool,
    /// Whether it mentions the object that is about to be made.
    pub(super) is_fresh: bool,
    pub(super) size: u8,
    arithmetic: u8,
}

pub(super) struct Terms {
    all: Table<TermId, (Term, About)>,
    ids: FxHashMap<Term, TermId>,
}

pub(super) fn mask(bits: u8) -> u64 {
    u64::MAX >> (64 - bits.min(64))
}

pub(super) fn slot_bit(slot: SlotId) -> u64 {
    1 << (slot.0 % 64)
}

fn extended(value: u64, from: Integer) -> u64 {
    let unused = 64 - from.bits.min(64);
    if from.is_signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

impl Width {
    pub(super) fn of(ty: Scalar, field: Option<BitField>) -> Self {
        field.map_or(Self { shift: 0, bits: ty.bits() }, |it| Self { shift: it.shift, bits: it.width })
    }
}

impl Term {
    pub(super) fn parts(self) -> impl Iterator<Item = TermId> {
        let parts = match self {
            Self::Member(part, _) | Self::Load(part, ..) | Self::Resized(part, ..) => [Some(part), None],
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
            Self::Truth(comparison, ty, a, b) => Self::Truth(comparison, ty, new(a), new(b)),
            leaf => leaf,
        }
    }
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self { all: Table::default(), ids: FxHashMap::default() };
        [Term::Any, Term::Crash, Term::Unset, Term::Constant(0)]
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
        let mut about =
            About { is_vague: matches!(term, Term::Any | Term::Unset), size: 1, ..About::default() };
        for part in term.parts().map(|it| self.about(it)) {
            about.slots |= part.slots;
            about.is_vague |= part.is_vague;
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
            Term::Arithmetic(..) => about.arithmetic += 1,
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
            Term::Member(ANY | UNSET, _)
            | Term::Element(ANY | UNSET, ..)
            | Term::Resized(ANY | UNSET, ..) => ANY,
            Term::Member(base, offset) if let Term::Member(inner, more) = self[base] => {
                self.make(Term::Member(inner, offset.wrapping_add(more)))
            }
            // A pointer that a loop keeps moving.
            Term::Element(base, _, scale)
                if let Term::Element(inner, _, own) = self[base]
                    && own.abs() == scale.abs() =>
            {
                self.intern(Term::Element(inner, ANY, scale.abs()))
            }
            Term::Load(address, width, places) => match self[self.object(address)] {
                Term::Constant(0) => CRASH,
                Term::Fresh(contents) => contents,
                Term::Unset => self.intern(Term::Load(ANY, width, places)),
                _ => self.intern(term),
            },
            Term::Resized(value, from, bits) => match self[value] {
                _ if from.bits == bits => value,
                Term::Constant(known) => self.constant(extended(known, from) & mask(bits)),
                Term::Truth(..) if from.bits > 1 || !from.is_signed => value,
                Term::Resized(inner, first, _) if first.bits <= from.bits && bits <= from.bits => {
                    self.make(Term::Resized(inner, first, bits))
                }
                _ => self.intern(term),
            },
            Term::Arithmetic(op, bits, left, right) => self.arithmetic(op, bits, left, right),
            Term::Truth(_, _, ANY | UNSET, _) | Term::Truth(_, _, _, ANY | UNSET) => ANY,
            _ => self.intern(term),
        }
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

    pub(super) fn any_part(&self, id: TermId, is_wanted: &dyn Fn(Term) -> bool) -> bool {
        is_wanted(self[id]) || self[id].parts().any(|part| self.any_part(part, is_wanted))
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
            (Term::Any | Term::Unset, _) | (_, Term::Any | Term::Unset) => false,
            (Term::Fresh(_), _) | (_, Term::Fresh(_)) => one != other,
            _ => one != other && is_named(one) && is_named(other),
        }
    }
}
