//! Loops over a short text. Their tests depend on inputs, but no input can keep them going for long, so they are
//! spared the loop bound like those that count between concrete values.

use pathfold_ir::{Comparison, Condition, Op, Operand, Scalar};
use pathfold_smt::sign_extend;
use pathfold_state::Value;
use pathfold_wire::Size;

use crate::{Path, stated_bound};

/// Enough for the usual buffer of a line. Longer loops are left to deeper stages, which have a budget.
const MOST_ROUNDS: u64 = 256;

impl Path<'_> {
    /// For a test that depends on inputs, a number that falls as the loop nears an end that is certain.
    pub(super) fn rounds_left(&self, condition: &Condition) -> Option<u64> {
        if stated_bound(self.options(), Size::Iterations).is_some() {
            return None;
        }
        match (self.elements_left(), self.values_left(condition)) {
            (Some(elements), Some(values)) => Some(elements + values),
            (elements, values) => elements.or(values),
        }
    }

    /// After the one that the test reads, as in `while (s[i])`.
    fn elements_left(&self) -> Option<u64> {
        let instrs = &self.state.frame().body.nodes[self.state.at().node].instrs;
        instrs.iter().find_map(|instr| {
            let Op::Load { address, ty: ty @ Scalar::Int { .. }, .. } = instr.op else { return None };
            let Value::Pointer(pointer) = self.peek_operand(address) else { return None };
            let size = self.state.objects().get(pointer.object)?.header.size.known()?;
            let left = size.checked_sub(pointer.offset.as_small()? as u64)? / ty.size();
            (2..=MOST_ROUNDS).contains(&(size / ty.size())).then_some(left)
        })
    }

    /// How far the greater operand can be above the lesser, as in `i < strlen(s)`.
    fn values_left(&self, &Condition { comparison, ty, left, right }: &Condition) -> Option<u64> {
        let Scalar::Int { bits, .. } = ty else { return None };
        let range = |operand| match self.peek_operand(operand) {
            Value::Known(word) => Some((sign_extend(word, bits), sign_extend(word, bits))),
            Value::Symbolic(term) => Some(self.terms().signed_range(term)),
            _ => None,
        };
        let ((least, _), (_, most)) = match comparison {
            Comparison::Less | Comparison::LessOrEqual => (range(left)?, range(right)?),
            Comparison::Greater | Comparison::GreaterOrEqual => (range(right)?, range(left)?),
            Comparison::Equal | Comparison::NotEqual => return None,
        };
        u64::try_from(most.checked_sub(least)?).ok().filter(|&left| left <= MOST_ROUNDS)
    }

    fn peek_operand(&self, operand: Operand) -> Value {
        match operand {
            Operand::Slot(slot) => self.state.peek_slot(self.state.frame().slot(slot)),
            Operand::Constant(bits) => Value::Known(bits),
            Operand::Global(_) | Operand::Function(_) => Value::Unset,
        }
    }
}
