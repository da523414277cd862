//! The program's types. A record that several units define alike becomes one.

use pathfold_ir::{self as ir, Field, IntKind, RecordId, Type, TypeId};
use rustc_hash::FxHashMap;

use super::Output;
use crate::types::{Layout, Length, Member, Opaque, Record, Shape, Ty};

#[derive(Default)]
pub(super) struct Records<'a> {
    ids: FxHashMap<*const Record<'a>, RecordId>,
    /// The latest record of each name, and its most complete definition.
    by_name: FxHashMap<&'a str, (RecordId, &'a Record<'a>)>,
    opaque: FxHashMap<(&'static str, u64), RecordId>,
    /// Their fields are still to be listed. Records may point to one another in chains of any length.
    waiting: Vec<(RecordId, Layout<'a>)>,
}

impl<'a> Output<'a, '_> {
    pub(super) fn ty(&mut self, ty: Ty<'a>) -> TypeId {
        let ty = match ty.shape {
            Shape::Void => Type::Void,
            Shape::Int(kind) => Type::Int(kind),
            Shape::Float(kind) => Type::Float(kind),
            Shape::Pointer(target) => Type::Pointer(self.ty(*target)),
            Shape::Array(array) => Type::Array(
                self.ty(array.element),
                if let Length::Fixed(length) = array.length { Some(length) } else { None },
            ),
            Shape::Record(record) => Type::Record(self.record(record)),
            Shape::Opaque(opaque) => Type::Record(self.opaque(opaque)),
            Shape::Function(signature) => Type::Function(ir::Signature {
                result: self.ty(signature.result),
                parameters: signature.parameters.iter().map(|&parameter| self.ty(parameter)).collect(),
                points_to_const: (signature.parameters.iter())
                    .map(|parameter| parameter.pointee().is_some_and(|target| target.qualifiers.is_const))
                    .collect(),
                variadic: signature.is_variadic,
                prototyped: signature.is_prototype,
            }),
        };
        self.program.types.intern(ty)
    }

    pub(super) fn pointer_to(&mut self, ty: Ty<'a>) -> TypeId {
        let target = self.ty(ty);
        self.program.types.intern(Type::Pointer(target))
    }

    /// The type of the slot that holds a value: a record is held by its address.
    pub(super) fn held(&mut self, ty: Ty<'a>) -> TypeId {
        if ty.scalar().is_some() { self.ty(ty) } else { self.pointer_to(ty) }
    }

    pub(super) fn fill_records(&mut self) {
        while let Some((id, layout)) = self.records.waiting.pop() {
            let field = |it: &Member<'a>| Field {
                name: it.name.map(str::to_owned),
                ty: self.ty(it.ty),
                offset: it.offset,
                bits: it.bits,
            };
            self.program.types.records[id].fields = layout.members.iter().map(field).collect();
        }
    }

    fn record(&mut self, record: &'a Record<'a>) -> RecordId {
        if let Some(&id) = self.records.ids.get(&std::ptr::from_ref(record)) {
            return id;
        }
        let (name, records) = (record.name.get(), &mut self.program.types.records);
        let twin =
            self.records.by_name.get(name).filter(|(_, twin)| are_alike(record, twin)).map(|&(id, _)| id);
        let incomplete = || ir::Record {
            name: name.to_owned(),
            is_union: record.is_union,
            fields: Vec::new(),
            size: None,
            align: 1,
        };
        let id = twin.unwrap_or_else(|| records.push(incomplete()));
        if records[id].size.is_none() {
            self.records.by_name.insert(name, (id, record));
            if let Some(layout) = record.layout.get() {
                (records[id].size, records[id].align) = (Some(layout.size), layout.align);
                self.records.waiting.push((id, layout));
            }
        }
        self.records.ids.insert(record, id);
        id
    }

    fn opaque(&mut self, opaque: &Opaque) -> RecordId {
        let Opaque { name, size, align } = *opaque;
        let mut half = |name: &str, offset, kind| Field {
            name: Some(name.to_owned()),
            ty: self.ty(Ty::int(kind)),
            offset,
            bits: None,
        };
        let halves = opaque.wide_sign().map(|is_signed| {
            let high = if is_signed { IntKind::Long } else { IntKind::UnsignedLong };
            vec![half("low", 0, IntKind::UnsignedLong), half("high", 8, high)]
        });
        let record = ir::Record {
            name: name.to_owned(),
            is_union: false,
            fields: halves.unwrap_or_default(),
            size: Some(size),
            align,
        };
        *self.records.opaque.entry((name, size)).or_insert_with(|| self.program.types.records.push(record))
    }
}

fn are_alike<'a>(one: &Record<'a>, other: &Record<'a>) -> bool {
    let (Some(first), Some(second)) = (one.layout.get(), other.layout.get()) else { return true };
    let describe = |member: &Member<'a>| {
        (member.name, member.offset, member.bits, member.ty.to_string(), member.ty.size())
    };
    let has_unnamed_part = first.members.iter().any(|member| member.name.is_none());
    one.is_union == other.is_union
        && first.size == second.size
        && !has_unnamed_part
        && first.members.iter().map(describe).eq(second.members.iter().map(describe))
}
