//! A scalar that a loop changes.

use pathfold_exec::{Machine, Path};
use pathfold_ir::{Scalar, TypeId};
use pathfold_state::{ObjectId, Offset, Origin, Pointer, Shadowed, Value, Values, Word};

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) home: Home,
    pub(crate) width: u8,
    pub(crate) sort: Sort,
    /// Missing for a temporary, and in a block without a declared type.
    pub(crate) name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Slot(usize),
    Memory(ObjectId, u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Signed,
    Unsigned,
    Float,
    /// It stays within the object and the member of this pointer, and its number is its offset. It comes with the
    /// size of what it points to.
    Pointer(Pointer, u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Number {
    pub(crate) bits: Word,
    /// Those that are uninitialised.
    pub(crate) unset: Word,
    pub(crate) is_signed: bool,
}

impl Number {
    pub(crate) fn set(bits: Word, is_signed: bool) -> Self {
        Self { bits, unset: Word::new(0, bits.width()), is_signed }
    }

    pub(crate) fn wide(self, values: &Values) -> Word {
        values.resize(self.bits, 64, self.is_signed)
    }
}

impl Home {
    pub(crate) fn value(self, path: &Path, width: u8) -> Value {
        match self {
            Self::Slot(index) => path.state.peek_slot(index),
            Self::Memory(object, offset) => path.summarised_value(object, Word::size(offset), width / 8),
        }
    }
}

impl Variable {
    /// Nothing if what it holds cannot be made unknown.
    pub(crate) fn typed(path: &Path, home: Home, ty: TypeId, name: Option<String>) -> Option<Self> {
        let types = &path.program.types;
        let stride = types.element(ty).and_then(|it| types.size(it)).unwrap_or(1);
        Self::new(path, home, types.scalar(ty)?, stride, name)
    }

    pub(crate) fn new(
        path: &Path,
        home: Home,
        ty: Scalar,
        stride: u64,
        name: Option<String>,
    ) -> Option<Self> {
        // A call needs to see that the offset is 0.
        let is_function = |object| {
            path.state.objects().get(object).is_some_and(|it| matches!(it.origin, Origin::Function(_)))
        };
        let sort = match (ty, home.value(path, ty.bits())) {
            (Scalar::Int { signed: true, .. }, _) => Sort::Signed,
            (Scalar::Int { .. }, _) => Sort::Unsigned,
            (Scalar::Float(_), _) => Sort::Float,
            (_, Value::Pointer(it)) if !is_function(it.object) => {
                Sort::Pointer(Pointer { offset: Offset::ZERO, ..it }, stride.max(1))
            }
            _ => return None,
        };
        Some(Self { home, width: ty.bits(), sort, name }).filter(|it| it.get(path).is_some())
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.sort != Sort::Float
    }

    /// Nothing if it holds something of another sort.
    pub(crate) fn get(&self, path: &Path) -> Option<Number> {
        match (self.sort, self.home.value(path, self.width)) {
            (Sort::Pointer(start, _), Value::Pointer(it)) => (Pointer { offset: Offset::ZERO, ..it }
                == start)
                .then(|| Number::set(path.offset_of(it), true)),
            (Sort::Pointer(..), _) => None,
            (sort, value) => {
                let Shadowed { bits, unset } = path.as_number(value, self.width)?;
                Some(Number { bits, unset, is_signed: sort == Sort::Signed })
            }
        }
    }

    pub(crate) fn set(&self, machine: &mut Machine, Number { bits, unset, .. }: Number) {
        let value = match self.sort {
            Sort::Pointer(start, _) => Value::Pointer(machine.with_offset(start, bits)),
            _ => machine.shadowed_value(Shadowed { bits, unset }),
        };
        match self.home {
            Home::Slot(index) => machine.state.set_slot(index, value),
            Home::Memory(object, offset) => machine.write_at(object, offset, self.width / 8, value),
        }
    }

    pub(crate) fn bytes(&self) -> Option<(ObjectId, std::ops::Range<u64>)> {
        let Home::Memory(object, start) = self.home else { return None };
        Some((object, start..start.saturating_add(u64::from(self.width / 8))))
    }
}
