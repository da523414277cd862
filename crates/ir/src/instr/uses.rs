//! What an instruction reads and assigns.

use super::{Callee, Op, Operand};
use crate::SlotId;

impl Op {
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
            | Self::CheckPointer { .. }
            | Self::CheckSequenced { .. }
            | Self::SpanRows { .. }
            | Self::Meet { .. }
            | Self::Turn { .. }
            | Self::SetReadOnly { .. }
            | Self::Destroy { .. }
            | Self::NoResult
            | Self::CheckList { .. }
            | Self::Invariant { .. }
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
            | Self::CheckList { list: operand, .. }
            | Self::Invariant { holds: operand }
            | Self::CheckPointer { pointer: operand, .. }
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
            Self::CheckSequenced { address, other, .. } => vec![address, Operand::Slot(other)],
            Self::SpanRows { slot, count, size } => vec![Operand::Slot(slot), count, size],
            Self::SetReadOnly { slot, .. } | Self::Destroy { slot } => vec![Operand::Slot(slot)],
            Self::Call(ref call) => {
                let callee = match call.callee {
                    Callee::Direct(function) => Operand::Function(function),
                    Callee::Indirect(pointer) => pointer,
                };
                let arguments = call.arguments.iter().map(|argument| argument.value);
                std::iter::once(callee).chain(arguments).chain(call.record).collect()
            }
            Self::LongDouble { .. }
            | Self::Unset { .. }
            | Self::Meet { .. }
            | Self::Turn { .. }
            | Self::NoResult
            | Self::Unsupported(_) => Vec::new(),
        }
    }
}
