//! Starting a run: the globals, and the entry function with its parameters as inputs.

use pathfold_ir::{Body, IntKind, Operand, Slot, SlotId, Type};
use pathfold_wire::TreeKind;

use super::{Ask, InputType, Promise, Role};
use crate::machine::{Machine, Step};
use crate::memory::Area;
use crate::state::{Header, Origin};
use crate::value::{Byte, Pointer, Value, Word};

const PARAMETER: &str = "parameter";
const MOST_ARGUMENTS: u32 = 1024;

impl<'p> Machine<'p> {
    /// The first step. It asks the solver nothing, so it is never undone.
    pub(crate) fn start(&mut self) -> Step {
        let function = &self.program.functions[self.entry];
        let body = function.body.as_ref().expect("an entry function has a body");
        self.create_fixed_objects();
        self.enter_function(self.entry, body);
        self.record_node(|_| TreeKind::Root);
        self.make_external_globals()?;
        if function.name == "main" {
            self.make_main_parameters(body)?;
        } else {
            self.ledger.assume(&format!("{} starts with each global at its initial value", function.name));
            self.make_parameters(body)?;
        }
        if let Some(slot) = body.variadic {
            let none = self.create_with_bytes(body.span, &[]);
            self.assign(slot, none.into());
        }
        self.end_attempt();
        Ok(())
    }

    fn make_external_globals(&mut self) -> Step {
        for (id, global) in self.program.globals.iter().filter(|(_, global)| global.initial.is_none()) {
            let (name, object) = (global.name.as_deref().unwrap_or_default(), self.global_pointer(id).object);
            if !self.define_library_global(name, object) {
                self.ledger.assume(&format!("{name} is not defined, so it may start with any value"));
                self.fill_with_inputs(
                    Ask::new(name, "global"),
                    &Area::start_of(object),
                    global.ty,
                    Word::size(global.size),
                    global.size,
                )?;
            }
        }
        Ok(())
    }

    fn make_main_parameters(&mut self, body: &'p Body) -> Step {
        body.parameters.iter().for_each(|&parameter| self.assign(parameter, Value::Unset));
        let Some(&count_slot) = body.parameters.first() else { return Ok(()) };
        if !body.parameters.iter().any(|&parameter| is_read(body, parameter)) {
            self.assign(count_slot, Value::Known(1));
            return Ok(());
        }
        let count = self.argument_count(body.parameter_name(count_slot))?;
        self.assign(count_slot, count.into());
        // The environment, if there is a third parameter, is empty.
        for (&slot, count) in body.parameters[1..].iter().zip([self.resize(count, 64, false), Word::size(0)])
        {
            let promise = Promise::new(Ask::new(body.parameter_name(slot), PARAMETER), body.slots[slot].ty);
            let value = self.promise(Promise { count: Some(count), role: Role::Arguments, ..promise });
            self.assign(slot, value);
        }
        Ok(())
    }

    fn argument_count(&mut self, name: &str) -> Step<Word> {
        if let Some(given) = self.given.as_ref().filter(|given| given.console.is_some()) {
            return Ok(Word::new(given.arguments.len().max(1) as u64, 32));
        }
        let most = self.options().max_args;
        if most > MOST_ARGUMENTS {
            return self.limit(&format!("more than {MOST_ARGUMENTS} arguments (--max-args)"));
        }
        self.ledger.assume(&format!("the program has at most {most} arguments (--max-args)"));
        Ok(self.bounded_input(name, IntKind::Int, 1, u64::from(most) + 1))
    }

    fn bounded_input(&mut self, name: &str, ty: IntKind, least: u64, most: u64) -> Word {
        let value = self.input(Ask::new(name, PARAMETER), InputType::Int(ty));
        let word = |bits| Word::new(bits, ty.bits());
        if let Some(bits) = value.known() {
            return word(bits.clamp(least, most));
        }
        self.constrain(self.at_most(value, word(most)));
        self.constrain(self.at_most(word(least), value));
        value
    }

    fn make_parameters(&mut self, body: &'p Body) -> Step {
        let signature = self.program.signature(self.entry);
        let counts: Vec<_> =
            (0..body.parameters.len()).map(|index| self.count_parameter(body, index)).collect();
        for (index, &slot) in body.parameters.iter().enumerate() {
            let ask = Ask::new(body.parameter_name(slot), PARAMETER);
            let ty = signature.parameters.get(index).copied().unwrap_or(body.slots[slot].ty);
            let value = match self.program.types[ty] {
                Type::Pointer(_) => continue,
                Type::Record(_) => self.record_parameter(ask, &body.slots[slot], ty)?,
                Type::Int(kind) if counts.contains(&Some(slot)) => {
                    let most = u64::from(self.options().max_elements).min(u64::MAX >> (65 - kind.bits()));
                    self.bounded_input(ask.name, kind, 0, most).into()
                }
                _ => self.typed_input(ask, body.slots[slot].ty)?,
            };
            self.assign(slot, value);
        }
        for (index, (&slot, count)) in body.parameters.iter().zip(counts).enumerate() {
            if self.is_pointer_parameter(body, index) {
                self.promise_parameter(body, slot, count)?;
            }
        }
        if let (Some(slot), Type::Record(_)) = (body.result, &self.program.types[signature.result]) {
            let size = self.program.types.size(signature.result).unwrap_or_default();
            let result = self
                .state
                .add_object(Origin::Library("the result"), Header::new(Word::size(size), Byte::Unset));
            self.assign(slot, Pointer::to(result).into());
        }
        Ok(())
    }

    fn promise_parameter(&mut self, body: &'p Body, slot: SlotId, count: Option<SlotId>) -> Step {
        let name = body.parameter_name(slot);
        let mut promise = Promise::new(Ask::new(name, PARAMETER), body.slots[slot].ty);
        if let Some(count) = count {
            let (count_name, most) = (body.parameter_name(count), self.options().max_elements);
            self.ledger.assume(&format!("{name} has {count_name} elements but at least 1, and {count_name} is from 0 to {most} (--max-elements)"));
            let value = self.operand(Operand::Slot(count));
            promise.count = Some(self.use_value(value, 64)?);
        }
        let value = self.promise(promise);
        self.assign(slot, value);
        Ok(())
    }

    fn record_parameter(&mut self, ask: Ask, slot: &Slot, ty: pathfold_ir::TypeId) -> Step<Value> {
        let size = self.program.types.size(ty).unwrap_or_default();
        let copy = self.create_with_bytes(slot.span, &vec![Byte::Unset; size.min(1 << 20) as usize]);
        self.fill_with_inputs(ask, &Area::start_of(copy.object), ty, Word::size(size), size)?;
        Ok(copy.into())
    }

    fn is_pointer_parameter(&self, body: &Body, index: usize) -> bool {
        let declared = self.program.signature(self.entry).parameters.get(index).copied();
        matches!(
            self.program.types[declared.unwrap_or(body.slots[body.parameters[index]].ty)],
            Type::Pointer(_)
        )
    }

    /// The parameter that holds a pointer parameter's number of elements: the nearest that is named like one.
    fn count_parameter(&self, body: &Body, index: usize) -> Option<SlotId> {
        let types = &self.program.types;
        let ty = body.slots[body.parameters[index]].ty;
        let is_linked = |record| types.records[record].fields.iter().any(|field| field.ty == ty);
        let is_array = self.is_pointer_parameter(body, index)
            && match types[types.element(ty)?] {
                Type::Record(record) => types.records[record].size.is_some() && !is_linked(record),
                Type::Function(_) => false,
                _ => true,
            };
        let (before, after) = body.parameters.split_at(index);
        let is_count = |slot: &SlotId| {
            matches!(types[body.slots[*slot].ty], Type::Int(_))
                && is_named_like_a_count(body.parameter_name(*slot))
        };
        is_array.then(|| after.iter().chain(before.iter().rev()).copied().find(is_count))?
    }
}

fn is_named_like_a_count(name: &str) -> bool {
    const WHOLE: &[&str] =
        &["n", "m", "na", "nb", "n1", "n2", "nmemb", "nelem", "nelems", "nitems", "nbytes", "cap", "argc"];
    const PARTS: &[&str] = &["len", "size", "sz", "count", "cnt", "capacity", "num_", "n_"];
    let name = name.to_lowercase();
    let has = |part: &&str| if part.ends_with('_') { name.starts_with(part) } else { name.contains(part) };
    WHOLE.contains(&name.as_str()) || PARTS.iter().any(has)
}

fn is_read(body: &Body, slot: SlotId) -> bool {
    let operands = |node: &pathfold_ir::Node| -> Vec<_> {
        node.instrs.iter().flat_map(|instr| instr.op.operands()).chain(node.terminator.operands()).collect()
    };
    body.nodes.values().any(|node| operands(node).contains(&Operand::Slot(slot)))
}
