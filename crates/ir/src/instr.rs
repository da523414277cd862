//! The instructions inside a node.

mod uses;

use crate::{FloatKind, FunctionId, GlobalId, NodeId, SlotId, Span, TypeId};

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

    /// Whether they are the same but for a sign.
    pub fn is_alike(self, other: Self) -> bool {
        match (self, other) {
            (Self::Int { bits, .. }, Self::Int { bits: others, .. }) => bits == others,
            _ => self == other,
        }
    }
}

/// A slot is read when its instruction runs. Operands are evaluated left to right, so a variable that a
/// later operand may assign is copied to a temporary first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        /// Whether the result must lie in its object or just past it. An access that follows at once sees to that.
        is_checked: bool,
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
    /// Faults unless the pointer is aligned and, if it is about to be accessed, a `target` may be there.
    CheckPointer {
        pointer: Operand,
        target: TypeId,
        align: u8,
        is_accessed: bool,
        /// What the pointer that leads here points to, unless it is converted on the spot. If the program
        /// converts no pointer to that type, the instruction is left out.
        through: Option<TypeId>,
    },
    /// Faults if `other` holds `address`. It is null until an access that is unsequenced with the next one
    /// is reached. A variable that is not in memory has the address 1.
    CheckSequenced {
        address: Operand,
        other: SlotId,
        clash: Box<str>,
    },
    /// Lifts the bounds of a row from the pointer in a slot, if `count * size` bytes from it are several whole rows.
    SpanRows {
        slot: SlotId,
        count: Operand,
        size: Operand,
    },
    /// Begins a node with a site. Paths that differ in the orders of earlier sites may merge here.
    Meet {
        site: u32,
    },
    /// Stands before, between and after operands whose order is unspecified and may matter. A path that
    /// takes those of this site from right to left goes on at the node and instruction `reversed`.
    Turn {
        site: u32,
        is_first: bool,
        reversed: (NodeId, u32),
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
    /// Forbids writes to the slot's object, as after the initialiser of a `const` variable, or allows them again.
    SetReadOnly {
        slot: SlotId,
        is_read_only: bool,
    },
    /// Ends its life. Every edge that leaves the object's block does this, except on the way to the exit.
    Destroy {
        slot: SlotId,
    },

    Call(Box<Call>),
    /// Control is about to leave a function that should give a value, without one.
    NoResult,
    /// Faults unless the `va_list` is ready for use and, if a type is wanted, its next argument has that type.
    CheckList {
        list: Operand,
        wanted: Option<TypeId>,
    },
    /// A loop invariant that the program states, as an `int` that is 0 or 1. The span is its expression.
    Invariant {
        holds: Operand,
    },
    /// A construct that Pathfold does not model, named for the user. It cuts each path that reaches it.
    Unsupported(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitField {
    pub shift: u8,
    pub width: u8,
    /// The bytes since the first of the adjacent bit-fields, with which it is one memory location (C17 3.14).
    pub lead: u16,
}

/// A member or a row with bounds of its own. Flexible members, and last members of 0 or 1 elements, have none.
#[derive(Clone, Debug)]
pub struct MemberArray {
    pub name: String,
    pub ty: TypeId,
    pub size: u64,
    /// The size of the structure, if this is its last member: a larger allocation extends the array.
    pub trailing_in: Option<u64>,
    pub is_row: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// The function type through which the call is made. It says whether there is a prototype.
    pub callee_ty: TypeId,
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
