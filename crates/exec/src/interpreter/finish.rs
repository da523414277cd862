//! The return of the entry function, and what its caller does next.

use pathfold_ir::{Type, TypeId};
use pathfold_state::{Life, Location, ObjectId, Origin, Value, Word};
use pathfold_wire::Kind;

use crate::{Ending, Explanation, Machine, Path, Step};

impl Machine<'_, '_> {
    pub(super) fn leave_entry(&mut self) -> Step {
        let frame = *self.state.frame();
        let name = &self.program.functions[frame.function].name;
        let status = frame.body.result.map(|slot| self.state.slot(frame.slot(slot)));

        if self.state.running() > 0 {
            return self.end_thread(status.unwrap_or_default());
        } else if self.settings.is_pedantic {
            self.use_result(status)?;
        }
        if name != "main" && !self.is_alone() {
            return self.end_thread(status.unwrap_or_default());
        }
        if name == "main" && self.enter_exit_handler()? {
            return Ok(());
        }
        self.check_leaks_at_return(status)?;
        self.end(Ending::Return(status))
    }

    #[cold]
    pub(super) fn leave_sequenced_call(&mut self) -> Step {
        let frame = *self.state.frame();
        let result = frame.body.result.map(|slot| self.state.slot(frame.slot(slot)));
        if self.settings.is_pedantic {
            self.use_result(result)?;
        }
        result.into_iter().for_each(|result| self.keep_result(result));
        self.end_attempt();
        Ok(())
    }

    /// The caller uses the result, and the pointers that the function has stored through its parameters.
    fn use_result(&mut self, result: Option<Value>) -> Step {
        let (types, result_ty) =
            (&self.program.types, self.program.signature(self.state.frame().function).result);
        match (result, &types[result_ty]) {
            (Some(Value::Pointer(record)), Type::Record(_)) => {
                self.check_record_is_set(record.object, result_ty)?;
                self.check_held_pointers(Word::TRUE, record.object, "returns a structure with", true)?;
            }
            (Some(value), ty) => {
                self.check_returned(value)?;
                if matches!(ty, Type::Pointer(_)) {
                    self.check_outlives(Word::TRUE, value, "returns", true)?;
                    self.check_returned_block(value)?;
                }
            }
            (None, _) => {}
        }
        if self.has_pointer_results() {
            self.state.note_read(Location::Heap);
        }
        for holder in self.pointer_results() {
            let verb = format!("leaves in *{}", self.object_name(holder));
            self.check_held_pointers(Word::TRUE, holder, &verb, false)?;
        }
        Ok(())
    }

    fn check_returned_block(&mut self, result: Value) -> Step {
        for (guard, value) in self.alternatives(result)? {
            if let Value::Pointer(block) = value
                && self.state[block.object].is_live_block()
            {
                self.check_held_pointers(guard, block.object, "returns a block with", false)?;
            }
        }
        Ok(())
    }

    /// Arrays and unions may be set in part, but the structure may not be unset as a whole.
    fn check_record_is_set(&mut self, record: ObjectId, ty: TypeId) -> Step {
        if !self.checks(Kind::UninitializedRead) {
            return Ok(());
        }
        let (types, name) = (&self.program.types, &self.program.functions[self.state.frame().function].name);
        let is_unset = self.is_unset_throughout(record, 0, types.size(ty).unwrap_or_default());
        self.check(Kind::UninitializedRead, is_unset, |_, _| {
            format!("{name} returns an uninitialised structure")
        })?;
        let mut members = vec![(ty, 0, String::new())];
        while let Some((ty, offset, path)) = members.pop() {
            match types[ty] {
                Type::Record(id) if !types.records[id].is_union => {
                    let fields = types.records[id].fields.iter().rev().filter(|it| it.bits.is_none());
                    members.extend(fields.map(|field| {
                        let step = field.name.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
                        (field.ty, offset + field.offset, format!("{path}{step}"))
                    }));
                }
                _ => {
                    let size = types.scalar(ty).map_or(0, |scalar| scalar.size());
                    let is_unset = self.is_unset_throughout(record, offset, size);
                    self.check(Kind::UninitializedRead, is_unset, |_, _| {
                        format!("{name} returns a structure whose member {} is uninitialised", &path[1..])
                    })?;
                }
            }
        }
        Ok(())
    }

    fn is_unset_throughout(&mut self, object: ObjectId, start: u64, size: u64) -> Word {
        let mut is_unset = Word::truth(size > 0);
        for offset in start..start + size {
            if is_unset == Word::FALSE {
                break;
            }
            let byte = self.read_at(object, offset, 1);
            is_unset =
                self.and(is_unset, self.as_number(byte, 8).map_or(Word::FALSE, |it| self.is(it.unset, 0xff)));
        }
        is_unset
    }

    fn check_held_pointers(&mut self, guard: Word, holder: ObjectId, verb: &str, minds_freed: bool) -> Step {
        self.state.note_read(Location::Contents(holder));
        let pointers = self.pointer_bytes(holder).into_iter().map(|(_, byte)| byte.source());
        pointers
            .filter(|&(_, index)| index == 0)
            .try_for_each(|(value, _)| self.check_outlives(guard, value, verb, minds_freed))
    }

    fn check_outlives(&mut self, given: Word, value: Value, verb: &str, minds_freed: bool) -> Step {
        for (guard, alternative) in self.alternatives(value)? {
            let (Value::Pointer(pointer), 0) = self.byte_of(alternative, 0).source() else { continue };
            let life = self.state.header(pointer.object).life;
            let (kind, fate, remark) = match (&self.state[pointer.object].origin, life) {
                (&Origin::Stack { span, .. }, _) => {
                    (Kind::UseAfterScope, "does not outlive the call", (span, "it is declared here"))
                }
                (_, Life::Freed(span)) if minds_freed => {
                    (Kind::UseAfterFree, "was freed", (span, "it is freed here"))
                }
                _ => continue,
            };
            self.check(kind, self.and(given, guard), |path, _| Explanation {
                message: format!(
                    "{} {verb} a pointer to {}, which {fate}",
                    path.program.functions[path.state.frame().function].name,
                    path.object_name(pointer.object)
                ),
                related: vec![(remark.0, remark.1.to_owned())],
            })?;
        }
        Ok(())
    }
}

impl Path<'_> {
    fn has_pointer_results(&self) -> bool {
        self.program.functions[self.entry].name != "main"
            && self.program.signature(self.entry).parameters.iter().any(|&ty| self.points_to_pointer(ty))
    }

    /// What the parameters point to that are pointers to pointers. Merging counts them to the heap's shape.
    pub fn pointer_results(&self) -> Vec<ObjectId> {
        if !self.has_pointer_results() {
            return Vec::new();
        }
        let is_parameter = |origin: &Origin| matches!(origin, Origin::Input(it) if it.links == 0 && self.points_to_pointer(it.ty));
        let objects = self.state.objects().iter().filter(|(_, it)| it.is_alive() && is_parameter(&it.origin));
        objects.map(|(id, _)| id).collect()
    }

    fn points_to_pointer(&self, ty: TypeId) -> bool {
        let types = &self.program.types;
        types.element(ty).is_some_and(|it| matches!(types[it], Type::Pointer(_)))
    }
}
