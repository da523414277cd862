//! Typed control-flow graphs of C programs. Internal to Pathfold: this API may change in any release.
//!
//! A [`Program`] is linked and fully typed. Each function is a graph of source-level [`Node`]s, and each
//! node holds a few [`Instr`]s in which conversions, evaluation order and lifetimes are explicit.

mod assertions;
mod body;
mod index;
mod instr;
mod library;
mod print;
mod program;
mod source;
mod types;
mod verify;

pub use assertions::{ASSERTS, FAILURES};
pub use body::{
    Body, Case, Clause, ClauseKind, Condition, DeclaredExtent, InputPath, ListState, Node, NodeId, NodeKind,
    Slot, SlotId, StatedInvariants, Storage, Terminator,
};
pub use index::{Id, Table};
pub use instr::{
    Argument, Arithmetic, BitField, Call, Callee, Comparison, Instr, MemberArray, Op, Operand, Scalar, Unary,
};
pub use library::{
    InputEffect, LibraryFunction, Returns, Role, Usage, is_error_call, is_indifferent, library_function,
    plain_name, starts_thread,
};
pub use program::{Function, FunctionId, Global, GlobalId, Initial, Program};
pub use source::{FileId, SourceFile, Sources, Span};
pub use types::{Field, FloatKind, IntKind, Record, RecordId, Signature, Type, TypeId, Types};
pub use verify::verify;
