//! The arguments after `...`. They lie in one object, each in a multiple of 8 bytes, and a `va_list` points to
//! the next. Their types are read from the call, which is under way for as long as the object lives.

use pathfold_ir::{Argument, ListState, Op, Type, TypeId};
use pathfold_state::{Byte, Compound, Life, Origin, Pointer, Value, Word};
use pathfold_wire::Kind;

use super::agreement::are_interchangeable;
use crate::{Machine, Step};

const UNKNOWN_LIST: &str = "a va_list whose arguments come from outside the program";

impl<'p> Machine<'_, 'p> {
    pub(super) fn variadic_arguments<'a>(
        &mut self,
        arguments: impl Iterator<Item = (&'a Argument, &'a Value)>,
    ) -> Step<Vec<Byte>> {
        let mut bytes = Vec::new();
        for (argument, &value) in arguments {
            let size = self.program.types.size(argument.ty).unwrap_or_default();
            if self.program.types.scalar(argument.ty).is_some() {
                self.state.note_kept(value);
                bytes.extend((0..size as u8).map(|index| self.byte_of(value, index)));
            } else {
                bytes.extend(self.read_bytes(value, size)?);
            }
            bytes.resize(bytes.len().next_multiple_of(8), Byte::Known(0));
        }
        Ok(bytes)
    }

    /// Before `va_arg` takes an argument of the type `wanted`, or without one, before `va_copy`.
    pub(crate) fn check_list(&mut self, list: Value, wanted: Option<TypeId>) -> Step {
        let Some((arguments, offset)) = self.listed_arguments(list)? else { return Ok(()) };
        let Some(wanted) = wanted.filter(|_| self.checks(Kind::InvalidCall)) else { return Ok(()) };
        let (types, mut start, mut is_past_end) = (&self.program.types, 0, Word::TRUE);
        for argument in arguments {
            let is_next = self.is(offset, start);
            let is_wrong = Word::truth(!are_interchangeable(types, argument.ty, wanted));
            self.check(Kind::InvalidCall, self.and(is_next, is_wrong), |path, _| {
                let is_promoted = matches!(types[wanted], Type::Int(_) | Type::Float(_))
                    && types.size(wanted) < Some(if matches!(types[wanted], Type::Int(_)) { 4 } else { 8 });
                let hint =
                    if is_promoted { ": arguments after `...` are widened to 'int' or 'double'" } else { "" };
                let (text, given) = (path.program.sources.excerpt(argument.span), types.name(argument.ty));
                format!(
                    "va_arg expects '{}', but the argument `{text}` is '{given}'{hint}",
                    types.name(wanted)
                )
            })?;
            is_past_end = self.and(is_past_end, self.not(is_next));
            start += types.size(argument.ty).unwrap_or_default().next_multiple_of(8);
        }
        self.check(Kind::InvalidCall, is_past_end, |_, _| {
            let given = arguments.len();
            format!("va_arg asks for argument {} of `...`, but the call gives only {given}", given + 1)
        })
    }

    /// Checks that a `va_list` is ready for use. Gives the arguments that it runs through and its offset among
    /// them.
    pub fn listed_arguments(&mut self, list: Value) -> Step<Option<(&'p [Argument], Word)>> {
        let flaw = match self.one_target(list)? {
            Value::Pointer(pointer) if self.state.header(pointer.object).life == Life::Alive => {
                let Some(arguments) = self.arguments_in(pointer) else {
                    return self.unsupported(UNKNOWN_LIST);
                };
                return Ok(Some((arguments, self.offset_of(pointer))));
            }
            Value::Compound(id) if matches!(self.compound(id), Compound::Lazy(_)) => {
                return self.unsupported(UNKNOWN_LIST);
            }
            Value::Pointer(_) => "of a function that has returned",
            Value::Known(state) if state == ListState::Ended as u64 => "after va_end",
            Value::Known(state) if state == ListState::Spent as u64 => {
                "that an earlier call has used up: start it again, or use va_copy"
            }
            Value::Unset | Value::Known(_) => "before va_start",
            Value::Symbolic(_) | Value::Compound(_) | Value::Unknown => return Ok(None),
        };
        self.check_call(|path| format!("`{}` uses a va_list {flaw}", path.excerpt()))?;
        Ok(None)
    }

    fn arguments_in(&self, list: Pointer) -> Option<&'p [Argument]> {
        let Origin::Stack { slot: None, span, depth, .. } = self.state[list.object].origin else {
            return None;
        };
        let frame = self
            .state
            .frames()
            .nth(depth as usize - 1)
            .filter(|frame| depth > 1 && frame.body.span == span)?;
        let (node, instr) = frame.call_site();
        let op = &self.state.frame_at(depth - 1).body.nodes[node].instrs.get(instr as usize)?.op;
        let Op::Call(call) = op else { return None };
        call.arguments.get(frame.body.parameters.len()..)
    }
}
