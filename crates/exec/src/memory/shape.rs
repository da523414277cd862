//! The scalars that an object of some type is made of.

use pathfold_ir::{BitField, Type, TypeId, Types};

use crate::Machine;

pub struct Leaf {
    /// How C reaches it from the object: `[2].next`.
    pub path: String,
    pub offset: u64,
    pub ty: TypeId,
    pub bits: Option<BitField>,
}

/// The first `most` scalars in `size` bytes that hold one `ty`, or else an array of them. A union is its
/// largest member.
pub fn leaves(types: &Types, ty: TypeId, size: u64, most: usize) -> Vec<Leaf> {
    let mut walk = Walk { types, size, most, leaves: Vec::new() };
    match types.size(ty) {
        Some(own) if own > 0 && size / own > 1 => walk.array(ty, None, "", 0),
        _ => walk.visit(ty, String::new(), 0, None),
    }
    walk.leaves
}

struct Walk<'t> {
    types: &'t Types,
    size: u64,
    most: usize,
    leaves: Vec<Leaf>,
}

impl Walk<'_> {
    fn visit(&mut self, ty: TypeId, path: String, offset: u64, bits: Option<BitField>) {
        match self.types[ty] {
            _ if self.leaves.len() >= self.most => {}
            Type::Array(element, length) => self.array(element, length, &path, offset),
            Type::Record(record) => {
                let record = &self.types.records[record];
                let largest = record.fields.iter().rev().max_by_key(|field| self.types.size(field.ty));
                let fields = if record.is_union {
                    largest.map_or(&[][..], std::slice::from_ref)
                } else {
                    &record.fields
                };
                for field in fields.iter().filter(|field| field.name.is_some() || field.bits.is_none()) {
                    let path = field.name.as_ref().map_or(path.clone(), |name| format!("{path}.{name}"));
                    self.visit(field.ty, path, offset + field.offset, field.bits);
                }
            }
            _ => {
                let extent = if bits.is_some() { Some(1) } else { self.types.size(ty) };
                if extent.is_some_and(|extent| offset + extent <= self.size) {
                    self.leaves.push(Leaf { path, offset, ty, bits });
                }
            }
        }
    }

    fn array(&mut self, element: TypeId, length: Option<u64>, path: &str, offset: u64) {
        let Some(stride) = self.types.size(element).filter(|&stride| stride > 0) else {
            // Rows of variable length are shown as one long row.
            let inner =
                self.types.element(element).filter(|_| matches!(self.types[element], Type::Array(_, None)));
            return inner.into_iter().for_each(|inner| self.array(inner, None, path, offset));
        };
        let room = self.size.saturating_sub(offset) / stride;
        for index in 0..length.unwrap_or(room).min(self.most as u64) {
            self.visit(element, format!("{path}[{index}]"), offset + index * stride, None);
        }
    }
}

impl Machine<'_, '_> {
    /// The declared type of exactly these bytes, if it is made of numbers that leave no gaps.
    pub fn plain_type_at(&self, area: &super::Area, size: u64) -> Option<TypeId> {
        let types = &self.program.types;
        let mut ty = self.object_type(area.pointer.object)?;
        let mut offset = area.offset.known()?;
        while offset != 0 || types.size(ty) != Some(size) {
            ty = match types[ty] {
                Type::Array(element, _) => {
                    let stride = types.size(element).filter(|&stride| stride > 0)?;
                    offset %= stride;
                    if offset == 0 && size.is_multiple_of(stride) {
                        ty = element;
                        break;
                    }
                    element
                }
                Type::Record(record) => {
                    let field = types.records[record].fields.iter().rfind(|field| field.offset <= offset)?;
                    offset -= field.offset;
                    field.ty
                }
                _ => return None,
            };
        }
        is_plain(types, ty).then_some(ty)
    }
}

/// Whether it is made of numbers that leave no gaps.
pub(crate) fn is_plain(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Int(_) => true,
        Type::Float(kind) => kind != pathfold_ir::FloatKind::LongDouble,
        Type::Array(element, _) => is_plain(types, element),
        Type::Record(record) => {
            let record = &types.records[record];
            let sizes = record.fields.iter().map(|field| {
                types.size(field.ty).filter(|_| field.bits.is_none() && is_plain(types, field.ty))
            });
            sizes.sum::<Option<u64>>() == record.size
        }
        _ => false,
    }
}
