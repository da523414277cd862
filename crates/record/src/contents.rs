//! What an object holds, as cells that are arranged by its type.

use std::collections::BTreeSet;

use pathfold_exec::Example;
use pathfold_ir::{BitField, IntKind, Record, Scalar, Type, TypeId};
use pathfold_state::{Byte, Location, ObjectId, Value, Word};
use pathfold_wire::Layout;

use crate::threads::Primitive;
use crate::view::View;

/// Past this many cells an object's arrays show only what is in focus, and past the second number nothing does.
const ENOUGH_CELLS: usize = 100;
const MOST_CELLS: usize = 400;
const MOST_ELEMENTS: usize = 64;
/// In a longer array, so many equal elements in a row are shown as one.
const LONGEST_UNFOLDED: u64 = 16;
const SHORTEST_RUN: u64 = 4;
const MOST_COMPARED_BYTES: u64 = 1 << 16;

/// What the viewer is after.
#[derive(Default)]
pub(super) struct Outlook<'e> {
    /// For a picture. It gives the sizes that depend on inputs, and lets equal elements be folded.
    pub(super) example: Option<&'e Example>,
    /// Bytes whose cells are shown, however long their arrays are.
    pub(super) focus: BTreeSet<(ObjectId, u64)>,
    /// The object that a fault is about.
    pub(super) culprit: Option<ObjectId>,
}

impl Outlook<'_> {
    /// On the first and the last byte of each stretch of these.
    pub(super) fn on(places: &[Location]) -> Self {
        let byte = |place: &Location| if let Location::Byte(id, at) = *place { Some((id, at)) } else { None };
        let bytes: Vec<_> = places.iter().filter_map(byte).collect();
        let stretches = bytes.chunk_by(|a, b| (a.0, a.1.wrapping_add(1)) == *b);
        Self { focus: stretches.flat_map(|it| [it[0], it[it.len() - 1]]).collect(), ..Self::default() }
    }
}

pub(super) struct Cell {
    pub(super) path: String,
    /// Its slot, or its first byte.
    pub(super) location: Location,
    /// Missing for a byte of an object without a type.
    pub(super) ty: Option<TypeId>,
    pub(super) scalar: Scalar,
    pub(super) value: Value,
    /// What to show in place of the value, for a lock or the like.
    pub(super) meaning: Option<String>,
}

impl Cell {
    pub(super) fn is_among(&self, places: &[Location]) -> bool {
        places.iter().any(|&place| match (self.location, place) {
            (Location::Byte(own, start), Location::Byte(object, at)) => {
                own == object && (start..start + self.scalar.size()).contains(&at)
            }
            (Location::Byte(own, _), Location::Contents(object)) => own == object,
            (own, place) => own == place,
        })
    }
}

struct Walk<'a, 'p> {
    view: &'a View<'a, 'p>,
    outlook: &'a Outlook<'a>,
    object: ObjectId,
    size: u64,
    /// Where the part of an input ends that the run has made.
    made: u64,
    cells: Vec<Cell>,
}

impl View<'_, '_> {
    /// The object holds one `ty`, or an array of them, or else bytes.
    pub(super) fn contents(
        &self,
        id: ObjectId,
        ty: Option<TypeId>,
        outlook: &Outlook,
    ) -> (Vec<Cell>, Layout) {
        let (size, types) = (self.shown_size(id, outlook.example), &self.program.types);
        let frontier = self.state[id].header.frontier.as_ref();
        let made =
            frontier.filter(|it| size > it.reach).map_or(size, |it| it.made.max(self.written_size(id)));
        let mut walk = Walk { view: self, outlook, object: id, size, made, cells: Vec::new() };
        let is_open_ended =
            |record: &Record| record.fields.last().is_some_and(|it| types.size(it.ty).is_none());
        let is_single = |ty: TypeId| match types[ty] {
            _ if !self.is_named_by_pointer(id) => true,
            Type::Record(record) if is_open_ended(&types.records[record]) => true,
            Type::Int(IntKind::Char) | Type::Array(..) => false,
            _ => types.size(ty).is_none_or(|own| size / own.max(1) < 2),
        };
        let layout = match ty {
            Some(ty) if is_single(ty) => walk.visit(Some(ty), String::new(), 0, None),
            _ => walk.array(ty, None, "", 0),
        };
        (walk.cells, layout)
    }

    pub(super) fn shown_size(&self, id: ObjectId, example: Option<&Example>) -> u64 {
        let header = &self.state[id].header;
        let bytes = |size: Word| size.known().or(example.map(|it| it.get(self, size)));
        let size = bytes(header.size).unwrap_or_else(|| self.written_size(id));
        // A string that was written to has room that is only a guess.
        match header.frontier.as_ref().filter(|_| header.is_elastic) {
            Some(frontier) => size.min(bytes(frontier.ends).unwrap_or(0).max(self.written_size(id))),
            None => size,
        }
    }

    fn written_size(&self, id: ObjectId) -> u64 {
        self.state[id].written_bytes().last().map_or(0, |(offset, _)| offset + 1)
    }

    pub(super) fn peek_value(&self, object: ObjectId, offset: u64, size: u64) -> Value {
        self.assemble(&(offset..offset + size).map(|at| self.peek_byte(object, at)).collect::<Vec<Byte>>())
    }

    fn peek_bits(&self, object: ObjectId, offset: u64, ty: Scalar, field: BitField) -> Value {
        let size = (field.shift + field.width).div_ceil(8);
        let Some(unit) = self.as_number(self.peek_value(object, offset, size.into()), 8 * size) else {
            return Value::Unset;
        };
        let bits =
            |word| self.resize(self.extract(word, field.shift, field.width), ty.bits(), ty.is_signed());
        self.shadowed_value(unit.map(bits))
    }
}

impl Walk<'_, '_> {
    fn visit(&mut self, ty: Option<TypeId>, path: String, offset: u64, bits: Option<BitField>) -> Layout {
        let (view, types) = (self.view, &self.view.program.types);
        let scalar = match ty.map(|ty| (&types[ty], types.scalar(ty))) {
            _ if self.cells.len() >= MOST_CELLS => return Layout::Omitted,
            Some((&Type::Array(element, length), _)) => {
                return self.array(Some(element), length, &path, offset);
            }
            Some((&Type::Record(record), _)) if let Some(it) = Primitive::of(&types.records[record]) => {
                return self.primitive(it, path, offset);
            }
            Some((&Type::Record(record), _)) => return self.record(&types.records[record], &path, offset),
            Some((_, None)) => return Layout::Omitted,
            Some((_, Some(scalar))) => scalar,
            None => IntKind::UnsignedChar.scalar(),
        };
        let value = match bits {
            _ if offset + bits.map_or(scalar.size(), |_| 1) > self.size => return Layout::Outside,
            Some(bits) => view.peek_bits(self.object, offset, scalar, bits),
            None => view.peek_value(self.object, offset, scalar.size()),
        };
        let location = Location::Byte(self.object, offset);
        self.cells.push(Cell { path, location, ty, scalar, value, meaning: None });
        Layout::Cell(self.cells.len() as u32 - 1)
    }

    fn primitive(&mut self, primitive: Primitive, path: String, offset: u64) -> Layout {
        let layout = self.visit(None, path, offset, None);
        if let (Layout::Cell(_), Some(cell)) = (&layout, self.cells.last_mut()) {
            (cell.value, cell.meaning) =
                (Value::Known(0), Some(self.view.about_primitive(primitive, self.object, offset)));
        }
        layout
    }

    fn record(&mut self, record: &Record, path: &str, offset: u64) -> Layout {
        let mut parts = Vec::new();
        for field in record.fields.iter().filter(|field| field.name.is_some() || field.bits.is_none()) {
            let label = field.name.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
            let layout =
                self.visit(Some(field.ty), format!("{path}{label}"), offset + field.offset, field.bits);
            parts.push((label, layout));
        }
        if record.is_union { Layout::Union(parts) } else { Layout::Struct(parts) }
    }

    fn array(&mut self, element: Option<TypeId>, length: Option<u64>, path: &str, offset: u64) -> Layout {
        let types = &self.view.program.types;
        let Some(stride) = element.map_or(Some(1), |it| types.size(it)).filter(|&stride| stride > 0) else {
            // Rows of variable length are shown as one long row.
            return match element.map(|it| &types[it]) {
                Some(&Type::Array(inner, _)) => self.array(Some(inner), None, path, offset),
                _ => Layout::Omitted,
            };
        };
        let within = |end: u64| (end.saturating_sub(offset) / stride).min(length.unwrap_or(u64::MAX));
        let (count, made) = (within(self.size), within(self.made));
        // Locks with equal bytes may have different holders.
        let is_primitive = matches!(element.map(|it| &types[it]), Some(&Type::Record(it)) if Primitive::of(&types.records[it]).is_some());
        let (mut parts, mut index) = (Vec::new(), 0);
        while index < count {
            let start = offset + index * stride;
            let focus = self.outlook.focus.range((self.object, start)..=(self.object, u64::MAX)).next();
            let before_focus =
                focus.map_or(u64::MAX, |&(_, at)| (at - start) / stride).min(made.saturating_sub(index));
            let folds = self.outlook.example.is_some() && count > LONGEST_UNFOLDED && !is_primitive;
            let run = if folds { self.equal_elements(start, stride, before_focus) } else { 1 };
            let is_full = parts.len() >= MOST_ELEMENTS || self.cells.len() >= ENOUGH_CELLS;
            let (covered, is_shown) = match () {
                _ if index >= made || self.cells.len() >= MOST_CELLS => (count - index, false),
                _ if is_full && run < before_focus => (before_focus, false),
                _ => (if run >= SHORTEST_RUN { run } else { 1 }, true),
            };
            let label =
                if covered == 1 { index.to_string() } else { format!("{index}…{}", index + covered - 1) };
            let path = format!("{path}[{label}]");
            parts.push((
                label,
                if is_shown { self.visit(element, path, start, None) } else { Layout::Omitted },
            ));
            index += covered;
        }
        Layout::Array(parts)
    }

    /// How many of the next `most` elements hold what the first does.
    fn equal_elements(&self, start: u64, stride: u64, most: u64) -> u64 {
        let (view, object) = (self.view, self.object);
        if most < 2 || view.state[object].header.background.layers.is_some() {
            return 1;
        }
        let differs =
            |&at: &u64| view.peek_byte(object, start + at) != view.peek_byte(object, start + at - stride);
        let compared = (most * stride).min(MOST_COMPARED_BYTES);
        match (stride..compared).find(differs) {
            Some(at) => at / stride,
            // What was never written is all alike.
            None if compared == most * stride || view.written_size(object) + stride <= start + compared => {
                most
            }
            None => (compared / stride).max(1),
        }
    }
}
