//! A run that calls several functions in turn. Which one comes next is an input, and so are its arguments.

use std::rc::Rc;

use pathfold_flow::sequence_callees;
use pathfold_ir::{Body, IntKind, Type};
use pathfold_state::cell::{FORKING_ITERATIONS, LIVE_BLOCKS};
use pathfold_state::{Ask, Byte, Header, InputType, LazyPointer, Origin, Value, Word};
use pathfold_wire::wording::call_parts;
use pathfold_wire::{Input, Size};

use crate::{Machine, Step};

impl<'p> Machine<'_, 'p> {
    /// Forks on the index of the next callee. After the last of them comes the end of the sequence.
    pub fn next_call(&mut self) -> Step<u64> {
        let callees: Vec<_> =
            sequence_callees(self.state.frame().body).map(|it| &self.program.functions[it]).collect();
        let (made, most) = (FORKING_ITERATIONS.of(0), self.bound(Size::Calls));
        let is_full = self.given.is_none() && !self.settings.is_proof && self.state.peek(made) >= most;
        if is_full {
            self.state.depend_on(made);
            self.note_bound(Size::Calls, most)?;
        }
        let listed = self.given.as_ref().map(|given| {
            let call = given.next_fact();
            call.and_then(|call| callees.iter().position(|it| it.name == call_parts(call).0))
                .unwrap_or(callees.len())
        });
        let labels = callees.iter().map(|it| it.name.as_str()).chain(["no more"]).enumerate();
        let is_possible = |index| listed.map_or(!is_full || index == callees.len(), |it| it == index);
        let sides: Vec<_> = labels.map(|(index, label)| (label, Word::truth(is_possible(index)))).collect();
        let chosen = self.outcome_of("the next call", &sides)?;
        if let Some((callee, body)) = callees.get(chosen).and_then(|it| Some((it, it.body.as_ref()?))) {
            let names = parameter_names(body, self.calls_so_far() + 1);
            let call = format!("{}({})", callee.name, names.join(", "));
            let (ask, ty) = (Ask::new(&call, Input::CALL), InputType::Int(IntKind::Bool));
            self.given.iter_mut().for_each(|given| _ = given.next_input(ask, ty));
            self.note_input(ask, ty, Word::new(1, 8), None);
        }
        Ok(chosen as u64)
    }

    fn calls_so_far(&self) -> usize {
        self.inputs().filter(|input| input.source == Input::CALL).count()
    }

    /// The callee has just got its frame.
    pub(crate) fn begin_sequenced_call(&mut self, body: &'p Body) -> Step {
        self.make_parameters(body, &parameter_names(body, self.calls_so_far()))?;
        self.end_attempt();
        Ok(())
    }

    /// Whoever makes the calls holds each result, so the blocks that it leads to do not leak.
    pub(crate) fn keep_result(&mut self, result: Value) {
        let ty = self.program.signature(self.state.frame().function).result;
        if self.state.peek(LIVE_BLOCKS) > 0
            && matches!(self.program.types[ty], Type::Pointer(_) | Type::Record(_))
        {
            let origin = Origin::Input(Rc::new(LazyPointer::new(Ask::new("the result", Input::CALL), ty)));
            let holder = self.state.add_object(origin, Header::new(Word::size(8), Byte::Unset));
            self.write_at(holder, 0, 8, result);
        }
    }
}

fn parameter_names(body: &Body, call: usize) -> Vec<String> {
    body.parameters.iter().map(|&slot| format!("{}_{call}", body.parameter_name(slot))).collect()
}
