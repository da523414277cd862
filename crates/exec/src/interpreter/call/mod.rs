//! Calls and returns.

mod agreement;
mod result;
mod stack;
mod variadic;

use pathfold_ir::{Body, Call, Callee, FunctionId, Op, Operand, Scalar, TypeId};
use pathfold_state::cell::{FORKING_LEVEL, FORKS, NEWEST_OBJECT, STACK_CEILING, STACK_GROWTH};
use pathfold_state::{Frame, Origin, Value, Word};
use pathfold_wire::{Kind, Size};

use super::loops::counted_forks;
use crate::{FirstUse, Machine, Next, Step};

/// More than a stack of the default size holds.
const MOST_FRAMES: u32 = 1 << 20;

impl<'p> Machine<'_, 'p> {
    pub(super) fn call(&mut self, call: &'p Call) -> Step {
        let callee = match call.callee {
            Callee::Direct(function) => Some(function),
            Callee::Indirect(pointer) => self.indirect_callee(pointer)?,
        };
        if let Some(callee) = callee {
            self.check_agreement(callee, call)?;
        }
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let function = callee.map(|callee| (callee, &self.program.functions[callee]));
        if let Some((callee, function)) = function
            && let Some(body) = &function.body
            && !pathfold_ir::is_error_call(&function.name)
        {
            return self.call_body(callee, body, call, &arguments);
        }
        self.begin_attempt();
        let result = self.code.library.call(Machine::new(self.path, self.host), callee, call, arguments)?;
        if let (Some(to), false) = (call.to, self.state.at().arriving) {
            let value = self.fitted(result, call.result_ty);
            self.assign(to, value);
        }
        Ok(())
    }

    /// Nothing for a function pointer that is an input.
    fn indirect_callee(&mut self, pointer: Operand) -> Step<Option<FunctionId>> {
        let address = self.pointer_operand(pointer, FirstUse::Access)?;
        self.function_at(address)
    }

    fn function_at(&mut self, address: Value) -> Step<Option<FunctionId>> {
        if let Some(pointer) = self.target_if(Word::TRUE, address)? {
            self.state.header(pointer.object);
            match self.state[pointer.object].origin {
                Origin::Function(function) if self.offset_of(pointer) == Word::size(0) => {
                    return Ok(Some(function));
                }
                Origin::Input(_) => return Ok(None),
                _ => {}
            }
        }
        self.check(Kind::OutOfBounds, Word::TRUE, |path, _| {
            format!("`{}` calls something that is not a function", path.excerpt())
        })?;
        Ok(None)
    }

    /// A model's result in the width that the caller expects, which without a prototype may be any.
    fn fitted(&self, result: Value, ty: TypeId) -> Value {
        match (result, self.program.types.scalar(ty)) {
            (Value::Known(bits), Some(ty)) if ty.bits() < 64 => Word::new(bits, ty.bits()).into(),
            (Value::Symbolic(term), Some(ty)) if ty.bits() <= 64 => {
                let word = Word::of(&self.terms(), term);
                self.resize(word, ty.bits(), word.width() > 1).into()
            }
            _ => result,
        }
    }

    fn call_body(
        &mut self,
        function: FunctionId,
        body: &'p Body,
        call: &'p Call,
        arguments: &[Value],
    ) -> Step {
        if self.state.at().depth >= MOST_FRAMES {
            return self.limit(&format!("calls are nested more than {MOST_FRAMES} deep"));
        }
        let level = self.forking_level(function)?;
        self.check_room_for_call(function, body)?;
        let mut values = Vec::with_capacity(body.parameters.len());
        for ((&value, argument), &parameter) in arguments.iter().zip(&call.arguments).zip(&body.parameters) {
            values.push(self.passed(value, argument.ty, body.slots[parameter].ty)?);
        }
        let extra = call.arguments.iter().zip(arguments).skip(body.parameters.len());
        let variadic = body.variadic.map(|_| self.variadic_arguments(extra)).transpose()?;
        let record = call.record.map(|record| self.operand(record));
        self.end_attempt();

        self.enter_function(function, body);
        self.state.set(FORKING_LEVEL, level);
        values.resize(body.parameters.len(), Value::Unset);
        body.parameters.iter().zip(values).for_each(|(&parameter, value)| self.assign(parameter, value));
        if let Some((slot, bytes)) = body.variadic.zip(variadic) {
            let pointer = self.create_with_bytes(body.span, &bytes);
            self.assign(slot, pointer.into());
        }
        if let Some((slot, record)) = body.result.zip(record) {
            self.assign(slot, record);
        }
        if self.state.at().depth == 2 && self.is_sequence() {
            self.begin_sequenced_call(body)
        } else {
            Ok(())
        }
    }

    /// A value as its receiver's type has it. The types differ only where a prototype is missing.
    fn passed(&mut self, value: Value, from: TypeId, to: TypeId) -> Step<Value> {
        match (self.program.types.scalar(from), self.program.types.scalar(to)) {
            (Some(from), Some(to)) if from != to => self.convert(value, from, to),
            _ => Ok(value),
        }
    }

    /// The loop bound also limits how many levels of one recursion may fork.
    fn forking_level(&mut self, function: FunctionId) -> Step<u64> {
        if self.state.peek(FORKS) == 0 || !self.code.calls().is_recursive(function) {
            return Ok(0);
        }
        let Some(outer) = self.state.frames().rev().find(|frame| frame.function == function) else {
            return Ok(0);
        };
        let has_forked = counted_forks(self.state.at()) > counted_forks(outer.entry.at);
        let level = self.state.peek(FORKING_LEVEL.at_depth(outer.entry.at.depth + 1)) + u64::from(has_forked);
        if level > 0 {
            self.count_round(Size::Levels, level).inspect_err(|_| {
                (1..=self.state.at().depth)
                    .for_each(|depth| self.state.depend_on(FORKING_LEVEL.at_depth(depth)));
            })?;
        }
        Ok(level)
    }

    pub fn enter_function(&mut self, function: FunctionId, body: &'p Body) {
        let frame =
            self.code.frame(function, body, self.state.free_slot(), self.host.enter(self.path, function));
        let ceiling = self.ceiling_above(body);
        self.state.push_frame(frame);
        self.state.set(STACK_CEILING, ceiling);
        self.state.set(STACK_GROWTH, Value::Known(0));
        self.state.set(NEWEST_OBJECT, None);
        self.state.set(FORKING_LEVEL, 0);
    }

    /// For a function that the library calls, with one argument or none.
    pub(crate) fn enter_with(&mut self, function: FunctionId, body: &'p Body, argument: Value) {
        self.enter_function(function, body);
        let values = std::iter::once(argument).chain(std::iter::repeat(Value::Unset));
        for (&parameter, value) in body.parameters.iter().zip(values) {
            let value = self.fitted(value, body.slots[parameter].ty);
            self.assign(parameter, value);
        }
    }

    /// Nothing if an address is that of a function without a body.
    pub(crate) fn own_function_at(&mut self, address: Value) -> Step<Option<(FunctionId, &'p Body)>> {
        let address = self.use_pointer_if(Word::TRUE, address, FirstUse::Access, &|_| None)?;
        let function = self.function_at(address)?;
        Ok(function.and_then(|it| Some((it, self.program.functions[it].body.as_ref()?))))
    }

    #[inline(never)]
    pub fn leave_function(&mut self) -> Step<Next> {
        let frame = *self.state.frame();
        let result = frame.body.result.map(|slot| frame.slot(slot));
        if self.program.functions[frame.function].never_returns && self.settings.is_pedantic {
            self.check_forbidden_return()?;
        }
        if self.state.at().depth == 1 {
            return self.leave_entry().and(Ok(Next::Moved));
        } else if self.state.at().depth == 2 && self.is_sequence() {
            self.leave_sequenced_call()?;
        }
        self.path.state.note_kept(result.map_or(Value::Unset, |slot| self.state.peek_slot(slot)));
        self.end_frame_objects();
        Ok(Next::Return)
    }

    pub fn return_from_call(&mut self) {
        let frame = *self.state.frame();
        let result = frame.body.result.map(|slot| frame.slot(slot));

        let Some(call) = self.pending_call(&frame) else {
            self.return_to_caller(&frame);
            return self.state.move_to(frame.entry.at.node, frame.entry.at.instr);
        };
        let value = match result.filter(|_| call.to.is_some()) {
            Some(slot) => {
                let value = self.state.slot(slot);
                self.returned(value, frame.function, call)
            }
            None => Value::Unset,
        };
        self.return_to_caller(&frame);
        if let Some(to) = call.to {
            self.assign(to, value);
        }
    }

    /// The result in the width that the caller expects.
    fn returned(&self, value: Value, function: FunctionId, call: &Call) -> Value {
        let types = &self.program.types;
        let width = |ty| types.scalar(ty).map(Scalar::bits);
        let is_as_expected = width(self.program.signature(function).result) == width(call.result_ty);
        if is_as_expected { value } else { self.fitted(value, call.result_ty) }
    }

    /// Pops a frame whose objects have ended, and goes on after its call.
    pub(super) fn return_to_caller(&mut self, frame: &Frame) {
        if frame.entry.is_restorable() && self.state.peek(FORKS) == frame.entry.at.get(FORKS) {
            self.state.release(&frame.entry);
        }
        self.state.pop_frame();
        self.state.drop_forgotten_objects();
        let (node, instr) = frame.call_site();
        self.state.move_to(node, instr + 1);
    }

    /// The call that made the current frame. An exit handler has none.
    fn pending_call(&self, frame: &Frame) -> Option<&'p Call> {
        let (node, instr) = frame.call_site();
        let caller = self.state.frames().nth_back(1)?.body;
        let Op::Call(call) = &caller.nodes[node].instrs.get(instr as usize)?.op else { return None };
        (!matches!(call.callee, Callee::Direct(callee) if callee != frame.function)).then_some(call)
    }
}
