//! Calls and returns.

use pathfold_ir::{Argument, Body, Call, Callee, FunctionId, Op, Operand, Scalar, TypeId};
use pathfold_wire::{CutReason, Kind, Merge};

use crate::inputs::FirstUse;
use crate::library::{self, Invocation};
use crate::machine::{Machine, Step};
use crate::state::{Frame, Mark, ObjectId, Origin, Static};
use crate::value::{Pointer, Value, Word};

pub(crate) const MOST_FRAMES: u32 = 100_000;

impl<'p> Machine<'p> {
    pub(super) fn call(&mut self, call: &'p Call) -> Step {
        let callee = match call.callee {
            Callee::Direct(function) => Some(function),
            Callee::Indirect(pointer) => self.indirect_callee(pointer)?,
        };
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let function = callee.map(|callee| (callee, &self.program.functions[callee]));
        if let Some((callee, function)) = function
            && let Some(body) = &function.body
        {
            return self.call_body(callee, body, call, &arguments);
        }
        self.begin_attempt();
        let name = function.map_or("(*function)", |(_, function)| library::plain_name(&function.name));
        let model = callee.map_or(library::UNKNOWN, |callee| self.code.model(callee));
        let result = model(self, &Invocation { name, call, arguments })?;
        if let (Some(to), false) = (call.to, self.state.at.arriving) {
            let value = self.fitted(result, call.result_ty);
            self.assign(to, value);
        }
        Ok(())
    }

    /// Nothing for a function pointer that is an input.
    fn indirect_callee(&mut self, pointer: Operand) -> Step<Option<FunctionId>> {
        let address = self.pointer_operand(pointer, FirstUse::Access)?;
        if let Some(pointer) = self.target_if(Word::TRUE, address)? {
            self.state.header(pointer.object);
            match self.state.objects[pointer.object].origin {
                Origin::Function(function) if self.offset_of(pointer) == Word::size(0) => {
                    return Ok(Some(function));
                }
                Origin::Input(_) => return Ok(None),
                _ => {}
            }
        }
        self.check(Kind::OutOfBounds, Word::TRUE, |machine, _| {
            format!("`{}` calls something that is not a function", machine.excerpt())
        })?;
        Ok(None)
    }

    /// A model's result in the width that the caller expects, which without a prototype may be any.
    fn fitted(&self, result: Value, ty: TypeId) -> Value {
        match (result, self.program.types.scalar(ty)) {
            (Value::Known(bits), Some(ty)) if ty.bits() < 64 => Word::new(bits, ty.bits()).into(),
            (Value::Symbolic(term), Some(ty)) if ty.bits() <= 64 => {
                let word = Word::of(&self.terms.borrow(), term);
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
        if self.state.at.depth >= MOST_FRAMES {
            return self.limit(&format!("calls are nested more than {MOST_FRAMES} deep"));
        }
        let level = self.forking_level(function)?;
        let mut values = Vec::with_capacity(body.parameters.len());
        for ((&value, argument), &parameter) in arguments.iter().zip(&call.arguments).zip(&body.parameters) {
            values.push(self.passed(value, argument.ty, body.slots[parameter].ty)?);
        }
        let extra = call.arguments.iter().zip(arguments).skip(body.parameters.len());
        let variadic = body.variadic.map(|_| self.variadic_arguments(extra)).transpose()?;
        let record = call.record.map(|record| self.operand(record));
        self.end_attempt();

        self.enter_function(function, body);
        self.state.set_slot(self.state.frame().forking_level(), Value::Known(level));
        values.resize(body.parameters.len(), Value::Unset);
        body.parameters.iter().zip(values).for_each(|(&parameter, value)| self.assign(parameter, value));
        if let Some((slot, bytes)) = body.variadic.zip(variadic) {
            let pointer = self.create_with_bytes(body.span, &bytes);
            self.assign(slot, pointer.into());
        }
        if let Some((slot, record)) = body.result.zip(record) {
            self.assign(slot, record);
        }
        Ok(())
    }

    /// A value as its receiver's type has it. The types differ only where a prototype is missing.
    fn passed(&mut self, value: Value, from: TypeId, to: TypeId) -> Step<Value> {
        match (self.program.types.scalar(from), self.program.types.scalar(to)) {
            (Some(from), Some(to)) if from != to => self.convert(value, from, to),
            _ => Ok(value),
        }
    }

    fn variadic_arguments<'a>(
        &mut self,
        arguments: impl Iterator<Item = (&'a Argument, &'a Value)>,
    ) -> Step<Vec<crate::value::Byte>> {
        let mut bytes = Vec::new();
        for (argument, &value) in arguments {
            let size = self.program.types.size(argument.ty).unwrap_or_default();
            if self.program.types.scalar(argument.ty).is_some() {
                self.note_kept(value);
                bytes.extend((0..size as u8).map(|index| self.byte_of(value, index)));
            } else {
                bytes.extend(self.read_bytes(value, size)?);
            }
            bytes.resize(bytes.len().next_multiple_of(8), crate::value::Byte::Known(0));
        }
        Ok(bytes)
    }

    /// The loop bound also limits how many levels of one recursion may fork.
    fn forking_level(&mut self, function: FunctionId) -> Step<u64> {
        if self.state.at.forks == 0 || !self.code.calls().is_recursive(function) {
            return Ok(0);
        }
        let Some(outer) = self.state.frames().rev().find(|frame| frame.function == function) else {
            return Ok(0);
        };
        let counter = outer.forking_level();
        let level = self.counter(counter) + u64::from(self.state.at.forks > outer.entry.at.forks);
        let bound = self.options().loop_bound;
        if level > bound.into() {
            // The cut is part of this path's future, and it depends on the levels so far.
            let levels: Vec<_> = self.state.frames().map(Frame::forking_level).collect();
            levels.into_iter().for_each(|level| _ = self.state.slot(level));
            return self
                .cut(CutReason::LoopBound, format!("the recursion forks at more than {bound} levels"));
        }
        Ok(level)
    }

    pub(crate) fn enter_function(&mut self, function: FunctionId, body: &'p Body) {
        let is_entry = self.state.at.depth == 0;
        let entry = match self.settings.merge {
            Merge::Exit if !is_entry => self.mark(),
            _ => Mark::unrestorable(self.state.at),
        };
        let base = if is_entry { Static::COUNT } else { self.state.frame().end() } as u32;
        let routine = self.code.routine(function, body);
        let frame = Frame { function, body, routine, base, entry, context: self.context_of_call(function) };
        self.state.push_frame(frame);
        self.state.set_slot(frame.newest_object(), Pointer::to(ObjectId::NULL).into());
        self.state.set_slot(frame.forking_level(), Value::Known(0));
        (self.state.at.node, self.state.at.instr, self.state.at.arriving) = (body.start, 0, true);
    }

    #[inline(never)]
    pub(crate) fn leave_function(&mut self) -> Step {
        let frame = *self.state.frame();
        let result = frame.body.result.map(|slot| frame.slot(slot));
        if self.state.at.depth == 1 {
            let name = &self.program.functions[frame.function].name;
            if name == "main" {
                if self.enter_exit_handler()? {
                    return Ok(());
                }
                self.check_leaks()?;
            }
            let status = result.map(|slot| self.state.peek_slot(slot));
            let how = if self.is_recording() || self.given.is_some() {
                self.about_return(name, status)
            } else {
                String::new()
            };
            return self.end_program(&how, status);
        }
        self.note_kept(result.map_or(Value::Unset, |slot| self.state.peek_slot(slot)));
        self.end_frame_objects();
        self.meet_at_exit()?;

        let Some(call) = self.pending_call(&frame) else {
            self.return_to_caller(&frame);
            self.state.at.instr -= 1;
            return Ok(());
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
        Ok(())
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
        if self.settings.merge == Merge::Exit && self.state.at.forks == frame.entry.at.forks {
            self.state.release(&frame.entry);
        }
        self.state.pop_frame();
        self.state.drop_forgotten_objects();
        let (node, instr) = frame.call_site();
        (self.state.at.node, self.state.at.instr, self.state.at.arriving) = (node, instr + 1, true);
    }

    /// The call that made the current frame. An exit handler has none.
    fn pending_call(&self, frame: &Frame) -> Option<&'p Call> {
        let (node, instr) = frame.call_site();
        let caller = self.state.frames().nth_back(1)?.body;
        let Op::Call(call) = &caller.nodes[node].instrs.get(instr as usize)?.op else { return None };
        (!matches!(call.callee, Callee::Direct(callee) if callee != frame.function)).then_some(call)
    }
}
