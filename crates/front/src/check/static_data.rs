//! The initial contents of objects with static storage.

use std::collections::BTreeMap;

use pathfold_ir::{BitField, GlobalId, Initial, IntKind, Span};

use super::evaluate::Value;
use super::{Checker, Entity};
use crate::diagnostic::{Result, fail};
use crate::limits;
use crate::tree::{Expr, Kind, Part};
use crate::types::{Length, Ty};

/// Bytes and addresses by offset. An address takes eight bytes.
#[derive(Default)]
struct Image {
    bytes: BTreeMap<u64, u8>,
    addresses: BTreeMap<u64, Initial>,
}

impl<'a> Checker<'a, '_> {
    /// Gives the type as the initialiser completes it.
    pub(super) fn initialize_global(
        &mut self,
        id: GlobalId,
        span: Span,
        initializer: impl FnOnce(&mut Self) -> Result<(Ty<'a>, &'a [Part<'a>])>,
    ) -> Result<Ty<'a>> {
        let outer = std::mem::replace(&mut self.frame.in_static_initializer, true);
        let result = initializer(self);
        self.frame.in_static_initializer = outer;
        let ((ty, parts), mut image, mut unsupported) = (result?, Image::default(), None);
        for part in parts {
            if part.value.ty.record().is_some() {
                self.count_repeated(part.size, part.value.span())?;
            }
            match part.value.kind {
                Kind::Unsupported(name) => unsupported = Some(name),
                _ if self.write_part(part, &mut image).is_some() => {}
                _ => {
                    return fail(
                        part.value.span(),
                        "the initial value of a global or static variable must be a constant",
                    );
                }
            }
        }
        let global = &mut self.linker.tree.globals[id];
        (global.ty, global.span, global.unsupported) = (ty, span, unsupported);
        (global.initial, global.has_initializer) = (Some(image.into_runs()), true);
        global.extent = parts.iter().map(|part| part.offset + part.size).max().unwrap_or(0);
        Ok(ty)
    }

    pub(super) fn count_repeated(&mut self, values: u64, span: Span) -> Result<()> {
        self.linker.repeated_values = self.linker.repeated_values.saturating_add(values);
        if self.linker.repeated_values > limits::REPEATED_VALUES {
            return fail(
                span,
                format!("initialisers repeat more than the limit of {} values", limits::REPEATED_VALUES),
            );
        }
        Ok(())
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>, letter: IntKind, span: Span) -> Expr<'a> {
        let length = Length::Fixed(bytes.len() as u64 / letter.scalar().size());
        let ty = Ty::int(letter).array(length, self.arena);
        let id = self.add_global(None, ty, span);
        let global = &mut self.linker.tree.globals[id];
        (global.initial, global.has_initializer, global.is_string) =
            (Some(vec![(0, Initial::Bytes(bytes))]), true, true);
        self.make(Kind::Global(id), ty, span)
    }

    fn write_part(&self, part: &Part<'a>, image: &mut Image) -> Option<()> {
        if part.value.ty.scalar().is_none() {
            let source = if let Kind::Load(source) = part.value.kind { source } else { part.value };
            let Kind::Global(source) = source.kind else { return None };
            image.copy(part, self.constant_contents(source)?);
            return Some(());
        }
        match (self.evaluate(part.value)?, part.bits) {
            (Value::Bits(value), Some(bits)) => image.write_bits(part.offset, bits, value),
            (Value::Bits(value), None) => {
                image.write(part.offset, &value.to_le_bytes()[..part.size as usize])
            }
            (Value::Address(..), Some(_)) => return None,
            (Value::Address(Entity::Global(it), _), _)
                if self.linker.tree.globals[it].thread_local.is_some() =>
            {
                return None;
            }
            (Value::Address(Entity::Global(global), offset), _) => {
                image.point(part.offset, Initial::Global(global, offset))
            }
            (Value::Address(Entity::Function(function), 0), _) => {
                image.point(part.offset, Initial::Function(function))
            }
            (Value::Address(..), _) => return None,
        }
        Some(())
    }

    /// The contents of a literal, or of a `const` variable that has its initialiser.
    pub(super) fn constant_contents(&self, global: GlobalId) -> Option<&[(u64, Initial)]> {
        let global = &self.linker.tree.globals[global];
        let is_constant =
            global.name.is_none() || (global.ty.qualifiers.is_const && !global.ty.qualifiers.is_volatile);
        global
            .initial
            .as_deref()
            .filter(|_| is_constant && global.has_initializer && global.unsupported.is_none())
    }
}

impl Image {
    fn erase(&mut self, offset: u64, size: u64) {
        self.bytes.extract_if(offset..offset + size, |_, _| true).for_each(drop);
        self.addresses.extract_if(offset.saturating_sub(7)..offset + size, |_, _| true).for_each(drop);
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) {
        self.erase(offset, bytes.len() as u64);
        self.bytes.extend((offset..).zip(bytes.iter().copied()));
    }

    fn write_bits(&mut self, offset: u64, bits: BitField, value: u128) {
        let mask = ((1_u128 << bits.width) - 1) << bits.shift;
        let bytes = mask.to_le_bytes().into_iter().zip((value << bits.shift & mask).to_le_bytes());
        for (at, (mask, byte)) in (offset..).zip(bytes).filter(|(_, (mask, _))| *mask != 0) {
            self.write(at, &[self.bytes.get(&at).map_or(0, |old| old & !mask) | byte]);
        }
    }

    fn point(&mut self, offset: u64, address: Initial) {
        self.erase(offset, 8);
        self.addresses.insert(offset, address);
    }

    fn copy(&mut self, part: &Part, contents: &[(u64, Initial)]) {
        self.erase(part.offset, part.size);
        for (at, initial) in contents.iter().filter(|(at, _)| *at < part.size) {
            match initial {
                Initial::Bytes(bytes) => {
                    self.write(part.offset + at, &bytes[..(bytes.len() as u64).min(part.size - at) as usize])
                }
                address => self.point(part.offset + at, address.clone()),
            }
        }
    }

    fn into_runs(self) -> Vec<(u64, Initial)> {
        let mut runs: Vec<(u64, Initial)> = Vec::new();
        for (at, byte) in self.bytes {
            match runs.last_mut() {
                Some((start, Initial::Bytes(run))) if *start + run.len() as u64 == at => run.push(byte),
                _ => runs.push((at, Initial::Bytes(vec![byte]))),
            }
        }
        runs.extend(self.addresses);
        runs.sort_by_key(|&(at, _)| at);
        runs
    }
}
