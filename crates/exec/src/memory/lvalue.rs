//! The C that reaches a part of an object: `m[1][0]`, `node->key`.

use pathfold_ir::{Scalar, Storage, Type, TypeId, Types};
use pathfold_state::{ObjectId, Origin, Value};

use crate::Path;

type Wanted<'a> = &'a dyn Fn(TypeId) -> bool;

/// An object, as C names it.
pub struct Whole<'a> {
    pub name: &'a str,
    pub ty: TypeId,
    /// Whether the name is that of a pointer to the first of some `ty`s.
    pub is_pointer: bool,
}

impl Whole<'_> {
    /// The outermost part of a wanted type that starts at this offset.
    pub fn part(&self, types: &Types, offset: i64, is_wanted: Wanted) -> Option<(String, TypeId)> {
        let find = if self.is_pointer { element_at } else { part_at };
        let (path, ty) = find(types, self.ty, offset, is_wanted)?;
        Some(match path.strip_prefix("[0].").filter(|_| self.is_pointer) {
            Some(member) => (format!("{}->{member}", self.name), ty),
            None => (format!("{}{path}", self.name), ty),
        })
    }
}

fn part_at(types: &Types, ty: TypeId, offset: i64, is_wanted: Wanted) -> Option<(String, TypeId)> {
    match types[ty] {
        _ if offset == 0 && is_wanted(ty) => Some((String::new(), ty)),
        Type::Array(element, _) => element_at(types, element, offset, is_wanted),
        Type::Record(record) => types.records[record].fields.iter().find_map(|field| {
            let inside = u64::try_from(offset).ok()?.checked_sub(field.offset)?;
            if field.bits.is_some() || types.size(field.ty).is_some_and(|size| inside >= size) {
                return None;
            }
            let (path, ty) = part_at(types, field.ty, inside as i64, is_wanted)?;
            Some((field.name.as_ref().map_or(path.clone(), |name| format!(".{name}{path}")), ty))
        }),
        _ => None,
    }
}

fn element_at(types: &Types, element: TypeId, offset: i64, is_wanted: Wanted) -> Option<(String, TypeId)> {
    let stride = i64::try_from(types.size(element)?).ok().filter(|&stride| stride > 0)?;
    let (path, ty) = part_at(types, element, offset.rem_euclid(stride), is_wanted)?;
    Some((format!("[{}]{path}", offset.div_euclid(stride)), ty))
}

impl Path<'_> {
    /// Whether the program knows an object only through pointers.
    pub fn is_named_by_pointer(&self, id: ObjectId) -> bool {
        !matches!(self.state[id].origin, Origin::Global(_) | Origin::Stack { slot: Some(_), .. })
    }

    /// The source text of an lvalue, with the element that it means now: `a[1]` for `a[i]`.
    pub fn element_name(&self, text: &str, address: Value, ty: Scalar) -> String {
        if !text.contains(['[', '+']) {
            return text.to_owned();
        }
        self.scalar_name(address, ty).unwrap_or_else(|| {
            let subscript = |part: &str| {
                let known =
                    part.split_once(']').and_then(|(index, rest)| Some((self.known_local(index)?, rest)));
                known.map_or_else(|| part.to_owned(), |(index, rest)| format!("{index}]{rest}"))
            };
            text.split('[').map(subscript).collect::<Vec<_>>().join("[")
        })
    }

    fn scalar_name(&self, address: Value, wanted: Scalar) -> Option<String> {
        let Value::Pointer(pointer) = address else { return None };
        let (name, types) = (self.variable_name(pointer.object)?, &self.program.types);
        let (ty, is_pointer) = (self.object_type(pointer.object)?, self.is_named_by_pointer(pointer.object));
        let sort = |scalar: Scalar| (scalar.size(), matches!(scalar, Scalar::Float(_)));
        let is_wanted = |ty| types.scalar(ty).map(sort) == Some(sort(wanted));
        let offset = self.offset_of(pointer).known()? as i64;
        Some(Whole { name: &name, ty, is_pointer }.part(types, offset, &is_wanted)?.0)
    }

    /// The value of an integer variable in scope, if it is concrete.
    fn known_local(&self, name: &str) -> Option<i64> {
        let (frame, at) = (self.state.frame(), self.span());
        let named = frame.body.slots.iter().filter(|(_, slot)| slot.name.as_deref() == Some(name.trim()));
        let (id, slot) =
            named.filter(|(_, slot)| slot.scope.contains(at)).max_by_key(|it| it.1.scope.start)?;
        match (slot.storage, self.state.peek_slot(frame.slot(id)), self.program.types.scalar(slot.ty)?) {
            (Storage::Value, Value::Known(bits), Scalar::Int { bits: width, signed }) => {
                Some(if signed { pathfold_smt::sign_extend(bits, width) } else { bits as i64 })
            }
            _ => None,
        }
    }
}
