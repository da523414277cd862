//! Starting a run: the globals, and the entry function with its parameters as inputs.

use std::rc::Rc;

use pathfold_ir::{Body, InputPath, Slot, Type, TypeId};
use pathfold_state::{Ask, Byte, Header, InputType, LazyPointer, Lineage, Origin, Pointer, Value, Word};

use super::PARAMETER;
use super::counts::Integer;
use super::fill::Filling;
use crate::{Area, Assumption, Machine, Notice, Step};

impl<'p> Machine<'_, 'p> {
    /// The first step. It asks the solver nothing, so it is never undone.
    pub fn start(&mut self) -> Step {
        let function = &self.program.functions[self.entry];
        let body = function.body.as_ref().expect("an entry function has a body");
        self.begin_path(body);
        self.make_external_globals()?;
        self.state.forget_writes();
        let names: Vec<_> = body.parameters.iter().map(|&it| body.parameter_name(it)).collect();
        if let Some(given) = &mut self.given {
            given.name_parameters(&names);
        }
        if function.name == "main" {
            self.make_main_parameters(body)?;
        } else {
            if self.has_variables() {
                self.ledger.assume(Assumption::FirstCall(function.name.clone()));
            }
            self.make_parameters(body, &names)?;
        }
        if let Some(slot) = body.variadic {
            let none = self.create_with_bytes(body.span, &[]);
            self.assign(slot, none.into());
        }
        self.end_attempt();
        Ok(())
    }

    /// Makes the objects that exist from the start, and the frame of the entry function.
    pub fn begin_path(&mut self, body: &'p Body) {
        self.create_fixed_objects();
        self.enter_function(self.entry, body);
        self.notice(Notice::Started);
    }

    /// Whether the program has globals of its own that can change.
    pub(super) fn has_variables(&self) -> bool {
        self.program
            .globals
            .values()
            .any(|global| !global.read_only && !self.program.is_built_in(global.span))
    }

    fn make_external_globals(&mut self) -> Step {
        for (id, global) in self.program.globals.iter().filter(|(_, global)| global.initial.is_none()) {
            let (name, object) = (global.name.as_deref().unwrap_or_default(), self.global_pointer(id).object);
            if let Some(index) = self.code.library.objects().iter().position(|&(own, _)| own == name) {
                self.write_at(object, 0, 8, self.library_pointer(index).into());
            } else {
                self.ledger.assume(Assumption::UndefinedGlobal(name.to_owned()));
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

    pub(super) fn make_parameters(&mut self, body: &'p Body, names: &[impl AsRef<str>]) -> Step {
        let function = self.state.frame().function;
        let (types, signature) = (&self.program.types, self.program.signature(function));
        let parameters = body.parameters.iter().enumerate().map(|(index, &slot)| {
            let ty = signature.parameters.get(index).copied().unwrap_or(body.slots[slot].ty);
            (InputPath::parameter(index), slot, ty, Ask::new(names[index].as_ref(), PARAMETER))
        });
        let (mut integers, mut counts) = (Vec::new(), Rc::default());
        for (path, slot, ty, ask) in parameters.clone() {
            let value = match (&types[ty], &types[body.slots[slot].ty]) {
                (Type::Pointer(_), _) => continue,
                (Type::Record(_), _) => {
                    let lineage = Lineage {
                        function,
                        path,
                        counts: self.admit_counts(function, &std::mem::take(&mut integers), &counts),
                    };
                    counts = lineage.counts.clone();
                    self.record_parameter(ask, &body.slots[slot], ty, lineage)?
                }
                (_, &Type::Int(kind)) => {
                    let value = self.input(ask, InputType::Int(kind));
                    integers.push(Integer { path, name: ask.name.to_owned(), kind, value });
                    value.into()
                }
                _ => self.typed_input(ask, body.slots[slot].ty)?,
            };
            self.assign(slot, value);
        }
        let counts = self.admit_counts(function, &integers, &counts);
        for (path, slot, _, ask) in parameters.filter(|&(_, _, ty, _)| matches!(types[ty], Type::Pointer(_)))
        {
            let lineage = Some(Lineage { function, path, counts: counts.clone() });
            let lazy = LazyPointer { lineage, ..LazyPointer::new(ask, body.slots[slot].ty) };
            self.assume_count(&lazy);
            let value = self.lazy_pointer(lazy);
            self.assign(slot, value);
        }
        if let (Some(slot), Type::Record(_)) = (body.result, &types[signature.result]) {
            let header =
                Header::new(Word::size(types.size(signature.result).unwrap_or_default()), Byte::Unset);
            let result = self.state.add_object(Origin::Library("the result"), header);
            self.assign(slot, Pointer::to(result).into());
        }
        Ok(())
    }

    fn record_parameter(&mut self, ask: Ask, slot: &Slot, ty: TypeId, lineage: Lineage) -> Step<Value> {
        let size = self.program.types.size(ty).unwrap_or_default();
        let copy = self.create_with_bytes(slot.span, &vec![Byte::Unset; size.min(1 << 20) as usize]);
        let area = &Area::start_of(copy.object);
        self.fill_elements(
            &Filling { ask, area, size: Word::size(size), owner: None, lineage: Some(lineage) },
            ty,
            size,
        )?;
        Ok(copy.into())
    }
}
