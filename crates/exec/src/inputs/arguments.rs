//! The parameters of `main`: the arguments and the environment.

use std::rc::Rc;

use pathfold_flow::is_read;
use pathfold_ir::{Body, IntKind};
use pathfold_state::{
    Ask, Byte, Frontier, Happening, Header, InputType, LazyPointer, Origin, Pointer, PointerKind, Rest,
    Value, Word,
};
use pathfold_wire::Size;

use super::PARAMETER;
use crate::{LARGEST_SHOWN, Machine, Step};

/// Each is made in the first step.
const MOST_MADE: u64 = 1024;
/// More than fit into what Linux allows a new process.
const MOST_STRINGS: u64 = 1 << 20;

impl<'p> Machine<'_, 'p> {
    pub(super) fn make_main_parameters(&mut self, body: &'p Body) -> Step {
        body.parameters.iter().for_each(|&parameter| self.assign(parameter, Value::Unset));
        let Some(&count_slot) = body.parameters.first() else { return Ok(()) };
        if !body.parameters.iter().any(|&parameter| is_read(body, parameter)) {
            self.assign(count_slot, Value::Known(1));
            return Ok(());
        }
        let count = match self.real_arguments() {
            Some(arguments) => Word::new(arguments.len().max(1) as u64, 32),
            None => self.list_length(
                Ask::new(body.parameter_name(count_slot), PARAMETER),
                InputType::Int(IntKind::Int),
            ),
        };
        self.assign(count_slot, count.into());
        for (&slot, length) in body.parameters[1..].iter().zip([Some(self.resize(count, 64, false)), None]) {
            let lazy = LazyPointer::new(Ask::new(body.parameter_name(slot), PARAMETER), body.slots[slot].ty);
            let value = self.lazy_pointer(LazyPointer { length, kind: PointerKind::Arguments, ..lazy });
            self.assign(slot, value);
        }
        Ok(())
    }

    fn real_arguments(&self) -> Option<&'p [String]> {
        self.given.as_ref().filter(|given| given.console.is_some()).map(|given| given.arguments)
    }

    /// At least 1: `argc` counts the program's name, and the size of `envp` its null pointer.
    fn list_length(&mut self, ask: Ask, ty: InputType) -> Word {
        let value = self.input(ask, ty);
        let word = |bits| Word::new(bits, value.width());
        if let Some(bits) = value.known() {
            return word(bits.clamp(1, LARGEST_SHOWN));
        }
        self.constrain(self.at_most(value, word(MOST_STRINGS)));
        self.constrain(self.at_most(word(1), value));
        value
    }

    /// `argv` or `envp`: strings, and a null pointer.
    pub(super) fn make_arguments(&mut self, lazy: &Rc<LazyPointer>) -> Step<Value> {
        let (size, kind) = match lazy.length {
            Some(_) => (Size::Arguments, PointerKind::NeverNull),
            None => (Size::Elements, PointerKind::Variable),
        };
        let (most, real) = (self.bound(size), self.real_arguments().filter(|_| lazy.length.is_some()));
        if most > MOST_MADE {
            return self.limit(&format!("more than {MOST_MADE} arguments (--max-args)"));
        }
        let count = lazy.length.unwrap_or_else(|| {
            let elements = self.list_length(lazy.ask(), InputType::Pointer(lazy.ty));
            self.sub(elements, Word::size(1))
        });
        let made = count.known().unwrap_or(most + u64::from(size == Size::Arguments));
        let (bytes, ty) =
            (self.mul(self.add(count, Word::size(1)), Word::size(8)), self.program.types.element(lazy.ty));
        let mut header = Header::new(bytes, Byte::Known(0));
        if count.known().is_none() {
            let (certain, ends, reach) = (bytes, bytes, 8 * made + 8);
            header.frontier =
                Some(Rc::new(Frontier { certain, made: 8 * made, reach, ends, size, most, length: None }));
            let rest = Rest { lazy: lazy.clone(), element: ty, made, count, room: None };
            self.note(Word::TRUE, Happening::Rest(Rc::new(rest)));
        }
        let array = self.state.add_object(Origin::Input(lazy.clone()), header);
        for index in 0..made {
            let name = format!("{}[{index}]", lazy.name);
            let argument = LazyPointer {
                kind,
                ..LazyPointer::new(Ask::new(&name, &lazy.source), ty.unwrap_or(lazy.ty))
            };
            let value = match real.and_then(|arguments| arguments.get(index as usize)) {
                Some(text) => self.real_string(argument, text),
                None => self.lazy_pointer(argument),
            };
            let value = self.select(self.below(Word::size(index), count), value, Value::NULL, 64);
            self.write_at(array, 8 * index, 8, value);
        }
        Ok(Pointer::to(array).into())
    }

    fn real_string(&mut self, lazy: LazyPointer, text: &str) -> Value {
        let header = Header::new(Word::size(text.len() as u64 + 1), Byte::Known(0));
        let object = self.state.add_object(Origin::Input(Rc::new(lazy)), header);
        text.bytes()
            .zip(0..)
            .for_each(|(byte, offset)| self.state.set_byte(object, offset, Byte::Known(byte)));
        Pointer::to(object).into()
    }
}
