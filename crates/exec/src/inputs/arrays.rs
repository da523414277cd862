//! What a pointer input points to, if that is no string: so many elements, or as many as the program uses.

use std::rc::Rc;

use pathfold_ir::{DeclaredExtent, InputPath, Type, TypeId};
use pathfold_state::{
    Byte, Frontier, Happening, Header, InputType, LazyPointer, Origin, Pointer, Rest, Word,
};
use pathfold_wire::Size;

use super::MOST_LEAVES;
use super::strings::LARGEST_OBJECT;
use crate::memory::is_plain;
use crate::{Area, EVERYTHING, LARGEST_SHOWN, Machine, Step};

/// An array that is declared with no more bytes is made whole.
const LARGEST_DECLARED: u64 = 4096;

/// An array in scalars or structures, with rows of variable length laid end to end.
struct Shape {
    element: TypeId,
    stride: u64,
    /// The elements in one row, and a bound on that.
    row: Word,
    longest_row: u64,
}

impl Machine<'_, '_> {
    pub(super) fn make_array(&mut self, lazy: Rc<LazyPointer>) -> Step<Pointer> {
        let extent = self.extent_of(&lazy);
        let (shape, has_known_rows) = self.shape(&lazy)?;
        let types = &self.program.types;
        let (is_void, bound) = (types[shape.element] == Type::Void, self.bound(Size::Elements));
        let unit = if is_void { extent.unit.max(1) } else { 1 };
        let Some(rows) = self.stated_count(&lazy).filter(|_| has_known_rows) else {
            let is_single =
                matches!(types[shape.element], Type::Record(_) | Type::Function(_)) && !extent.is_indexed;
            let certain = if is_void { extent.viewed.max(1) } else { 1 };
            return self.make_guessed_array(
                lazy,
                &shape,
                certain,
                if is_single { 1 } else { bound.max(certain) },
            );
        };
        let row_bytes = shape.stride.saturating_mul(shape.longest_row).saturating_mul(unit).max(1);
        self.assume(self.at_most(rows, Word::size(LARGEST_OBJECT / row_bytes)), |_| {
            format!("no memory holds {}", lazy.name)
        })?;
        let count = self.mul(rows, self.mul(shape.row, Word::size(unit)));
        if self.settings.is_proof && (is_void || is_plain(&self.program.types, shape.element)) {
            let header = Header::new(self.mul(count, Word::size(shape.stride)), Byte::Unset);
            let area = Area::start_of(self.state.add_object(Origin::Input(lazy), header));
            return self.fill_arbitrarily(&area, EVERYTHING).and(Ok(area.pointer));
        }
        let declared = extent.declared.filter(|rows| rows.saturating_mul(row_bytes) <= LARGEST_DECLARED);
        let most = match self.given {
            Some(_) => rows.known().unwrap_or_default().min(LARGEST_SHOWN / row_bytes + 1),
            None => bound.max(declared.unwrap_or(0)).min(self.range(rows).1),
        };
        if self.given.is_some() {
            self.given_count(&lazy);
        }
        self.note_input(lazy.ask(), InputType::Array(lazy.ty), self.mul(rows, Word::size(unit)), None);
        let (size, made) = (self.mul(count, Word::size(shape.stride)), most.saturating_mul(row_bytes));
        let frontier = Frontier {
            certain: size,
            made,
            reach: made,
            ends: size,
            size: Size::Elements,
            most,
            length: None,
        };
        let is_partial = self.below(Word::size(made), size) != Word::FALSE;
        let frontier = is_partial.then(|| Rc::new(frontier));
        let has_rest = is_partial && self.given.is_none();
        let pointer = self.make_elements(
            &lazy,
            &shape,
            Header { frontier, ..Header::new(size, Byte::Known(0)) },
            made,
        )?;
        if has_rest {
            self.ledger.sized.insert(Size::Elements);
            let (element, made) = (Some(shape.element), made / shape.stride);
            self.note(Word::TRUE, Happening::Rest(Rc::new(Rest { lazy, element, made, count, room: None })));
        }
        Ok(pointer)
    }

    /// The caller has given `certain` elements, and the run makes `most`.
    fn make_guessed_array(
        &mut self,
        lazy: Rc<LazyPointer>,
        shape: &Shape,
        certain: u64,
        most: u64,
    ) -> Step<Pointer> {
        let row_bytes = shape.stride.saturating_mul(shape.longest_row);
        let most = match self.given {
            Some(_) => match self.given_count(&lazy) {
                0 => most,
                listed => listed.min(MOST_LEAVES as u64),
            },
            None => most,
        };
        self.note_input(lazy.ask(), InputType::Pointer(lazy.ty), Word::size(most), None);
        let (made, certain) =
            (most.saturating_mul(row_bytes), self.mul(shape.row, Word::size(certain * shape.stride)));
        let ends = Word::size(u64::MAX);
        let frontier =
            Frontier { certain, made, reach: made, ends, size: Size::Elements, most, length: None };
        let frontier = self.given.is_none().then(|| Rc::new(frontier));
        let header = Header { is_elastic: true, frontier, ..Header::new(Word::size(made), Byte::Unset) };
        self.make_elements(&lazy, shape, header, made)
    }

    fn make_elements(
        &mut self,
        lazy: &Rc<LazyPointer>,
        shape: &Shape,
        header: Header,
        made: u64,
    ) -> Step<Pointer> {
        let size = header.size;
        let area = Area::start_of(self.state.add_object(Origin::Input(lazy.clone()), header));
        match self.program.types[shape.element] {
            Type::Void => self.fill_with_input_bytes(lazy.ask(), &area, size, made)?,
            _ => self.fill_with_inputs(lazy.ask(), &area, shape.element, size, made)?,
        }
        Ok(area.pointer)
    }

    /// Also says whether the lengths of all rows are known. Those that are parameters keep to the bound.
    fn shape(&mut self, lazy: &LazyPointer) -> Step<(Shape, bool)> {
        let (types, bound) = (&self.program.types, self.bound(Size::Elements).max(1));
        let mut element = types.element(lazy.ty).unwrap_or(lazy.ty);
        let (mut row, mut longest_row, mut is_known) = (Word::size(1), 1u64, true);
        let (parameter, functions) =
            (lazy.lineage.iter().filter(|it| it.path.offsets.is_empty()), &self.program.functions);
        let rows = parameter
            .filter_map(|it| functions[it.function].body.as_ref()?.row_extents.get(it.path.parameter));
        let mut declared = rows.flatten();
        while let (&Type::Array(inner, length), None) = (&types[element], types.size(element)) {
            let counted = match declared.next() {
                Some(&DeclaredExtent::Parameter(index)) => lazy.count(&InputPath::parameter(index)),
                _ => None,
            };
            let length = length.map(Word::size).or(counted.map(|count| count.elements));
            is_known &= length.is_some();
            let length = length.unwrap_or(Word::size(bound));
            if length.known().is_none() {
                self.keep_within(Size::Elements, bound, self.below(Word::size(bound), length))?;
            }
            (element, row) = (inner, self.mul(row, length));
            longest_row = longest_row.saturating_mul(length.known().unwrap_or(bound));
        }
        Ok((Shape { element, stride: types.size(element).unwrap_or(1).max(1), row, longest_row }, is_known))
    }
}
