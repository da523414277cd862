//! The instructions inside a node.

use crate::{FloatKind, FunctionId, GlobalId, SlotId, Span, TypeId};

#[derive(Clone, Debug)]
pub struct Instr {
    pub op: Op,
    /// The expression that messages quote: the lvalue of an access, the whole operation or call.
    pub span: Span,
    /// The byte of the span's file at which a fault is reported: the operator, else the span's start.
    pub caret: u32,
}

/// How the machine sees a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int { bits: u8, signed: bool },
    Float(FloatKind),
    Pointer,
}

impl Scalar {
    pub const INT: Self = Self::Int { bits: 32, signed: true };
    pub const LONG: Self = Self::Int { bits: 64, signed: true };
    pub const SIZE: Self = Self::Int { bits: 64, signed: false };

    #[inline]
    pub fn size(self) -> u64 {
        match self {
            Self::Int { bits, .. } => u64::from(bits / 8),
            Self::Float(FloatKind::Float) => 4,
            Self::Float(FloatKind::Double) | Self::Pointer => 8,
            Self::Float(FloatKind::LongDouble) => 16,
        }
    }

    #[inline]
    pub fn bits(self) -> u8 {
        self.size() as u8 * 8
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { signed: true, .. })
    }
}

/// A slot is read when its instruction runs. Operands are evaluated left to right, so a variable that a
/// later operand may assign is copied to a temporary first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Slot(SlotId),
    /// An integer's bits extended with zeros, the bits of a `float` or `double`, or a pointer's address.
    Constant(u64),
    /// The address of a global.
    Global(GlobalId),
    Function(FunctionId),
}

#[derive(Clone, Debug)]
pub enum Op {
    Copy {
        to: SlotId,
        from: Operand,
    },
    /// A `long double` constant, as its 80 bits.
    LongDouble {
        to: SlotId,
        bits: Box<u128>,
    },
    Unary {
        to: SlotId,
        op: Unary,
        ty: Scalar,
        operand: Operand,
    },
    /// Both operands have the type `ty`.
    Arithmetic {
        to: SlotId,
        op: Arithmetic,
        ty: Scalar,
        left: Operand,
        right: Operand,
    },
    /// The count keeps its own promoted type.
    Shift {
        to: SlotId,
        leftward: bool,
        ty: Scalar,
        value: Operand,
        count_ty: Scalar,
        count: Operand,
    },
    /// Gives an `int`. Also serves `!x`, and conversion to `_Bool` with a [`Op::Convert`] after it.
    Compare {
        to: SlotId,
        condition: crate::Condition,
    },
    Convert {
        to: SlotId,
        from_ty: Scalar,
        to_ty: Scalar,
        operand: Operand,
    },

    /// `base + index * scale` in bytes, where `index` is an integer of `index_ty`. `p - i` has a negative scale.
    Offset {
        to: SlotId,
        base: Operand,
        index: Operand,
        index_ty: Scalar,
        scale: i64,
    },
    /// `(left - right) / scale` of two pointers, as a `long`.
    Distance {
        to: SlotId,
        left: Operand,
        right: Operand,
        scale: u64,
    },
    /// The address of a member. That of an array member may only move within the array.
    Member {
        to: SlotId,
        base: Operand,
        offset: u64,
        array: Option<Box<MemberArray>>,
    },
    /// A conversion to a pointer to a record of `size` bytes, which may leave a member's bounds.
    Widen {
        to: SlotId,
        pointer: Operand,
        size: u64,
    },
    /// Faults unless `0 <= index < length`. It guards an accessed subscript of a row of an array of arrays.
    CheckIndex {
        index: Operand,
        index_ty: Scalar,
        length: u64,
    },

    Load {
        to: SlotId,
        ty: Scalar,
        address: Operand,
        bits: Option<BitField>,
    },
    Store {
        address: Operand,
        ty: Scalar,
        value: Operand,
        bits: Option<BitField>,
    },
    CopyBytes {
        target: Operand,
        source: Operand,
        size: u64,
    },
    ZeroBytes {
        target: Operand,
        size: u64,
    },

    /// Makes a [`Storage::Value`](crate::Storage::Value) slot uninitialised, as a declaration without an
    /// initialiser does, and a jump past any declaration.
    Unset {
        slot: SlotId,
    },
    /// Starts the life of the slot's object, uninitialised, with `size` (a `size_t`) bytes.
    Create {
        slot: SlotId,
        size: Operand,
    },
    /// Ends it. Every edge that leaves the object's block does this, except on the way to the exit.
    Destroy {
        slot: SlotId,
    },

    Call(Box<Call>),
    /// A construct that Pathfold does not model, named for the user. It cuts each path that reaches it.
    Unsupported(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// `width` bits from bit `shift` (below 8) of the addressed byte on. Only the bytes that hold them are
/// accessed, and a load extends them to the instruction's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub shift: u8,
    pub width: u8,
}

/// An array member with bounds of its own. Flexible members, and last members of 0 or 1 elements, have none.
#[derive(Clone, Debug)]
pub struct MemberArray {
    pub name: String,
    pub ty: TypeId,
    pub size: u64,
    /// The size of the structure, if this is its last member: a larger allocation extends the array.
    pub trailing_in: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    /// The type that the caller expects, which without a prototype may not be the callee's.
    pub result_ty: TypeId,
    /// Receives a scalar result.
    pub to: Option<SlotId>,
    /// Points to the caller's object that receives a record result.
    pub record: Option<Operand>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(FunctionId),
    Indirect(Operand),
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// Converted or promoted already. A record is given as a pointer to it.
    pub value: Operand,
    pub ty: TypeId,
    pub span: Span,
}

impl Op {
    /// What [`Op::Unsupported`] names just before a call that starts a thread.
    pub const THREADS: &str = "threads";

    /// The slot that the instruction assigns.
    pub fn result(&self) -> Option<SlotId> {
        match *self {
            Self::Copy { to, .. }
            | Self::LongDouble { to, .. }
            | Self::Unary { to, .. }
            | Self::Arithmetic { to, .. }
            | Self::Shift { to, .. }
            | Self::Compare { to, .. }
            | Self::Convert { to, .. }
            | Self::Offset { to, .. }
            | Self::Distance { to, .. }
            | Self::Member { to, .. }
            | Self::Widen { to, .. }
            | Self::Load { to, .. } => Some(to),
            Self::Unset { slot } | Self::Create { slot, .. } => Some(slot),
            Self::Call(ref call) => call.to,
            Self::CheckIndex { .. }
            | Self::Store { .. }
            | Self::CopyBytes { .. }
            | Self::ZeroBytes { .. }
            | Self::Destroy { .. }
            | Self::Unsupported(_) => None,
        }
    }

    /// Everything that the instruction reads, memory aside.
    pub fn operands(&self) -> Vec<Operand> {
        match *self {
            Self::Copy { from: operand, .. }
            | Self::Unary { operand, .. }
            | Self::Convert { operand, .. }
            | Self::Member { base: operand, .. }
            | Self::Widen { pointer: operand, .. }
            | Self::CheckIndex { index: operand, .. }
            | Self::Load { address: operand, .. }
            | Self::ZeroBytes { target: operand, .. }
            | Self::Create { size: operand, .. } => vec![operand],
            Self::Arithmetic { left, right, .. }
            | Self::Shift { value: left, count: right, .. }
            | Self::Compare { condition: crate::Condition { left, right, .. }, .. }
            | Self::Offset { base: left, index: right, .. }
            | Self::Distance { left, right, .. }
            | Self::Store { address: left, value: right, .. }
            | Self::CopyBytes { target: left, source: right, .. } => vec![left, right],
            Self::Destroy { slot } => vec![Operand::Slot(slot)],
            Self::Call(ref call) => {
                let callee = match call.callee {
                    Callee::Direct(function) => Operand::Function(function),
                    Callee::Indirect(pointer) => pointer,
                };
                let arguments = call.arguments.iter().map(|argument| argument.value);
                std::iter::once(callee).chain(arguments).chain(call.record).collect()
            }
            Self::LongDouble { .. } | Self::Unset { .. } | Self::Unsupported(_) => Vec::new(),
        }
    }
}
