//! Filling memory with inputs.

use std::rc::Rc;

use pathfold_ir::{IntKind, Type, TypeId};
use pathfold_state::{Ask, InputType, LazyPointer, Lineage, Origin, Word};

use super::MOST_LEAVES;
use super::counts::Integer;
use crate::{Area, Leaf, Machine, Step, leaves};

/// What is being filled: an area of which only `size` bytes exist.
pub(super) struct Filling<'a> {
    pub(super) ask: Ask<'a>,
    pub(super) area: &'a Area,
    pub(super) size: Word,
    /// The pointer input that leads to it.
    pub(super) owner: Option<Rc<LazyPointer>>,
    pub(super) lineage: Option<Lineage>,
}

impl Machine<'_, '_> {
    /// Fills an area that holds one `ty`, or an array of them, with inputs. Only `size` of its `most` bytes exist.
    pub fn fill_with_inputs(&mut self, ask: Ask, area: &Area, ty: TypeId, size: Word, most: u64) -> Step {
        let owner = match &self.state[area.pointer.object].origin {
            Origin::Input(lazy) => Some(lazy.clone()),
            _ => None,
        };
        let lineage =
            owner.as_ref().filter(|owner| owner.source == ask.source).and_then(|it| it.lineage.clone());
        self.fill_elements(&Filling { ask, area, size, owner, lineage }, ty, most)
    }

    pub(super) fn fill_elements(&mut self, filling: &Filling, ty: TypeId, most: u64) -> Step {
        let leaves = leaves(&self.program.types, ty, most, MOST_LEAVES + 1);
        if leaves.len() > MOST_LEAVES {
            return self.limit(&format!("an input of more than {MOST_LEAVES} values"));
        }
        let stride = self.program.types.size(ty).unwrap_or(u64::MAX).max(1);
        for element in leaves.chunk_by(|a, b| a.offset / stride == b.offset / stride) {
            // The numbers come first, since they may be the counts of the pointers.
            let (pointers, numbers): (Vec<_>, Vec<_>) =
                element.iter().partition(|leaf| matches!(self.program.types[leaf.ty], Type::Pointer(_)));
            let mut integers = Vec::new();
            for leaf in numbers {
                let path = filling
                    .lineage
                    .as_ref()
                    .filter(|_| !pointers.is_empty())
                    .map(|it| it.path.then(leaf.offset % stride));
                if let (Some((name, kind, value)), Some(path)) = (self.fill_number(filling, leaf)?, path) {
                    integers.push(Integer { path, name, kind, value });
                }
            }
            self.relate_members(filling, element, stride);
            let lineage = filling.lineage.as_ref().filter(|_| !pointers.is_empty());
            let lineage = lineage.map(|it| Lineage {
                counts: self.admit_counts(it.function, &integers, &it.counts),
                ..it.clone()
            });
            for leaf in pointers {
                let name = filling.name(leaf);
                let mut lazy = LazyPointer::inside(
                    filling.owner.as_deref(),
                    Ask { name: &name, ..filling.ask },
                    leaf.ty,
                );
                lazy.lineage = lineage.clone().map(|Lineage { function, path, counts }| {
                    // Every link of a list is like the first.
                    let is_link = filling.owner.as_ref().is_some_and(|owner| owner.ty == leaf.ty);
                    Lineage {
                        function,
                        path: if is_link { path } else { path.then(leaf.offset % stride) },
                        counts,
                    }
                });
                let lazy = self.lazy_pointer(lazy);
                self.write_if(Word::TRUE, &filling.area.part(self, leaf.offset), 8, lazy)?;
            }
        }
        Ok(())
    }

    /// Gives the input if it is an integer and no bit-field.
    fn fill_number(&mut self, filling: &Filling, leaf: &Leaf) -> Step<Option<(String, IntKind, Word)>> {
        let (name, types) = (filling.name(leaf), &self.program.types);
        let guard = self.and(filling.ask.guard, self.below(Word::size(leaf.offset), filling.size));
        let (ask, part) = (Ask { name: &name, guard, ..filling.ask }, filling.area.part(self, leaf.offset));
        let Some(scalar) = types.scalar(leaf.ty) else { return Ok(None) };
        match (leaf.bits, &types[leaf.ty]) {
            (Some(bits), &Type::Int(kind)) => {
                let value = self.narrow_input(ask, InputType::Int(kind), bits.width);
                self.store_bits(
                    self.with_offset(part.pointer, part.offset).into(),
                    scalar,
                    bits,
                    value.into(),
                )?;
            }
            (None, &Type::Int(kind)) => {
                let value = self.input(ask, InputType::Int(kind));
                self.write_if(Word::TRUE, &part, scalar.size() as u8, value.into())?;
                return Ok(Some((name, kind, value)));
            }
            _ => {
                let value = self.typed_input(ask, leaf.ty)?;
                self.write_if(Word::TRUE, &part, scalar.size() as u8, value)?;
            }
        }
        Ok(None)
    }

    /// Fills `size` bytes, which are at most `most`, with inputs, for memory that has no declared type.
    pub fn fill_with_input_bytes(&mut self, ask: Ask, area: &Area, size: Word, most: u64) -> Step {
        if most > MOST_LEAVES as u64 {
            return self.limit(&format!("an input of more than {MOST_LEAVES} values"));
        }
        // What lies past the size must stay as it is, unless the object ends there too.
        let is_whole = size == self.state.header(area.pointer.object).size;
        for index in 0..most {
            let is_inside = self.below(Word::size(index), size);
            let (guard, is_written) =
                (self.and(ask.guard, is_inside), self.or(Word::truth(is_whole), is_inside));
            let name = format!("{}[{index}]", ask.name);
            let byte = self.input(Ask { name: &name, guard, ..ask }, InputType::Int(IntKind::UnsignedChar));
            self.write_if(is_written, &area.part(self, index), 1, byte.into())?;
        }
        Ok(())
    }
}

impl Filling<'_> {
    pub(super) fn name(&self, leaf: &Leaf) -> String {
        element_name(self.ask.name, &leaf.path, self.owner.is_some())
    }
}

/// `name` is an object, or a pointer to one.
pub(super) fn element_name(name: &str, path: &str, is_pointer: bool) -> String {
    match path.strip_prefix('.') {
        Some(member) if is_pointer => format!("{name}->{member}"),
        None if is_pointer && path.is_empty() => format!("{name}[0]"),
        _ => format!("{name}{path}"),
    }
}
