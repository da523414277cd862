//! The control-flow graph of one function, at the level of its source (Ibing, Figure 2).

use crate::{Comparison, Instr, Operand, Scalar, Span, Table, TypeId, id};

id!(pub NodeId);
id!(pub SlotId);

#[derive(Clone, Debug)]
pub struct Body {
    /// The whole definition.
    pub span: Span,
    pub slots: Table<SlotId, Slot>,
    /// The slots that receive the arguments, all of [`Storage::Value`]. A parameter that must live in
    /// memory is copied into a second slot's object by the start node. A record arrives as a pointer.
    pub parameters: Vec<SlotId>,
    /// For each parameter, the length that it is declared with, if it is written as an array.
    pub extents: Vec<Option<DeclaredExtent>>,
    /// For each parameter, the lengths of the arrays that it points to, the outermost first.
    pub row_extents: Vec<Vec<DeclaredExtent>>,
    /// Receives a pointer to the arguments after `...`, each in a multiple of 8 bytes, records in place.
    pub variadic: Option<SlotId>,
    /// Holds the value to return, and is unset on entry. For a function that returns a record, it instead
    /// receives [`Call::record`](crate::Call::record), to which `return` copies.
    pub result: Option<SlotId>,
    /// The least stack that a compiler gives it without optimising, in bytes. 0 for a built-in function.
    pub frame_size: u64,
    pub nodes: Table<NodeId, Node>,
    pub start: NodeId,
    /// The only node that returns.
    pub exit: NodeId,
    pub invariants: Vec<StatedInvariants>,
    pub clauses: Vec<Clause>,
    /// The `volatile` lvalues that it reads or writes.
    pub volatile_accesses: Vec<Span>,
}

/// The nodes from `head` up to `end` compute a loop's invariants, on entry and after each iteration. Each part of a
/// conjunction ends in an [`Op::Invariant`](crate::Op::Invariant) of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedInvariants {
    /// The connector at the loop's keyword. A loop that never goes round, such as `do ... while (0)`, has one too.
    pub head: NodeId,
    /// The connector before the loop's test, or before the body of a `do`.
    pub end: NodeId,
}

/// A condition that the function's contract, its text or the options state. The code for it lies within the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// It is assumed of the call with which a run starts, and checked at every other.
    Requires,
    /// It is checked.
    Ensures,
    /// An option assumes it of the call with which a run starts.
    OfParameters,
    /// An option assumes it after a read.
    OfInput,
    /// The part of a call of `assume` that says how much lies behind a pointer.
    Extent,
}

/// What a `va_list` holds when it points to no argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListState {
    /// After `va_end`.
    Ended = 1,
    /// After a function such as `vprintf`.
    Spent,
}

/// What stands between the brackets of a parameter's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclaredExtent {
    Constant(u64),
    /// `a[static 3]`
    AtLeast(u64),
    /// `a[n]`, with the index of `n` among the parameters.
    Parameter(usize),
    /// A precondition here says it instead.
    Stated(Span),
    /// Any other expression.
    Other,
}

impl Body {
    /// The return address and the frame pointer. Frames are multiples of this.
    pub const EMPTY_FRAME: u64 = 16;

    pub fn parameter_name(&self, parameter: SlotId) -> &str {
        self.slots[parameter].name.as_deref().unwrap_or("parameter")
    }
}

/// A register of one activation: a variable, or a temporary of one full expression.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Missing for a temporary.
    pub name: Option<String>,
    /// The type of the value, or of the object.
    pub ty: TypeId,
    pub storage: Storage,
    /// The declared name, or the expression that a temporary holds.
    pub span: Span,
    /// From the declared name to the end of its block.
    pub scope: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A scalar whose address is never taken. The slot holds it.
    Value,
    /// The slot holds a pointer to the object that [`Op::Create`](crate::Op::Create) made.
    Object,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// The statement, the tested expression, the function's name (start) or its closing brace (exit).
    /// A branch has its decision's span or its `case` label's, and a connector its statement's keyword's.
    pub span: Span,
    pub instrs: Vec<Instr>,
    pub terminator: Terminator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Start,
    Statement,
    /// Ends in a [`Terminator::Branch`] or [`Terminator::Switch`].
    Decision,
    /// One side of a decision, which is its only predecessor.
    Branch,
    /// Where control flow meets: after `if`, `?:`, `&&`, `||` and `switch`, at loop heads and ends, at labels.
    Connector,
    Exit,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(NodeId),
    Branch {
        condition: Condition,
        then: NodeId,
        otherwise: NodeId,
    },
    /// The cases are in source order and do not overlap.
    Switch {
        value: Operand,
        ty: Scalar,
        cases: Vec<Case>,
        default: NodeId,
    },
    /// Ends every object that the activation still has, and returns [`Body::result`].
    Return,
}

/// `if (x)` is `x != 0`.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub comparison: Comparison,
    pub ty: Scalar,
    pub left: Operand,
    pub right: Operand,
}

/// The values from `low` to `high` in the order of the switch's type, as [`Operand::Constant`] holds them.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u64,
    pub high: u64,
    pub target: NodeId,
}

impl Terminator {
    /// In the order of exploration: the true side first, and `default` last.
    pub fn successors(&self) -> impl Iterator<Item = NodeId> {
        let (cases, rest): (&[Case], _) = match *self {
            Self::Jump(target) => (&[], [Some(target), None]),
            Self::Branch { then, otherwise, .. } => (&[], [Some(then), Some(otherwise)]),
            Self::Switch { ref cases, default, .. } => (cases, [Some(default), None]),
            Self::Return => (&[], [None, None]),
        };
        cases.iter().map(|case| case.target).chain(rest.into_iter().flatten())
    }

    pub fn has_several_sides(&self) -> bool {
        self.successors().nth(1).is_some()
    }

    pub fn operands(&self) -> Vec<Operand> {
        match *self {
            Self::Branch { condition, .. } => vec![condition.left, condition.right],
            Self::Switch { value, .. } => vec![value],
            Self::Jump(_) | Self::Return => Vec::new(),
        }
    }
}

/// A parameter, or a value that it leads to. Each offset loads from an element of what the last value points
/// to. A structure that is passed by value counts as a pointer to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputPath {
    pub parameter: usize,
    pub offsets: Vec<u64>,
}

impl InputPath {
    pub fn parameter(parameter: usize) -> Self {
        Self { parameter, offsets: Vec::new() }
    }

    pub fn then(&self, offset: u64) -> Self {
        Self { parameter: self.parameter, offsets: self.offsets.iter().copied().chain([offset]).collect() }
    }
}
