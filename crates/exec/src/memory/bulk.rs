//! Copying and filling ranges of bytes.

use pathfold_state::{Byte, Image, Location, ObjectId, PAGE, Value, Word};

use super::scalar::MOST_PLACES;
use crate::{Access, Area, Machine, Step};

/// Longer ranges at concrete places become one layer instead of so many cells.
const LONGEST_CONCRETE: u64 = 1 << 16;
/// Up to this length they are still written cell by cell, once their object has so many layers. It is then written
/// over and over, and each further layer would slow down all its reads.
const LONGEST_REWRITTEN: u64 = 1 << 22;
const FEW_LAYERS: usize = 4;

impl Machine<'_, '_> {
    /// The ranges may overlap.
    pub fn copy(&mut self, target: Value, source: Value, length: Word) -> Step {
        // The bound on an input must not hide that it overflows the target.
        if matches!(source, Value::Pointer(it) if self.state.header(it.object).frontier.is_some()) {
            self.access(target, length, Access::Write)?;
        }
        let source = self.access(source, length, Access::Read)?;
        let target = self.access(target, length, Access::Write)?;
        self.copy_areas(&target, &source, length)
    }

    pub fn copy_areas(&mut self, target: &Area, source: &Area, length: Word) -> Step {
        let is_unmade = self.is_unmade(source.pointer.object, source.offset, length);
        self.keep_to_made(source.pointer.object, is_unmade)?;
        let most = self.most_bytes(target, length).min(self.most_bytes(source, length));
        if let (Some(to), Some(from)) = (concrete_start(target, length), concrete_start(source, length)) {
            let (target_object, source_object) = (target.pointer.object, source.pointer.object);
            let is_sparse = (LONGEST_CONCRETE + 1..=LONGEST_REWRITTEN).contains(&most)
                && self
                    .plain_fill(source_object)
                    .is_some_and(|fill| self.plain_fill(target_object) == Some(fill));
            if is_sparse {
                self.copy_changed_pages((target_object, to), (source_object, from), most);
                return Ok(());
            } else if self.is_worth_cells(target_object, most) {
                let bytes: Vec<_> =
                    (0..most).map(|index| self.byte_at(source_object, from + index)).collect();
                self.set_bytes(target, to, bytes);
                return Ok(());
            }
        }
        if !self.is_worth_unrolling(&[target, source], most) {
            let image = self.state.image(source.pointer.object);
            return self.write_wide(target, length, image, source.offset);
        }
        let unit = self.unit_of(length, most);
        let mut values = Vec::new();
        for distance in (0..most).step_by(unit.into()) {
            values.push((distance, self.read(&source.part(self, distance), unit)?));
        }
        for (distance, value) in values {
            self.write_if(
                self.below(Word::size(distance), length),
                &target.part(self, distance),
                unit,
                value,
            )?;
        }
        Ok(())
    }

    /// Between objects with equal backgrounds. A page that is right already is left alone.
    fn copy_changed_pages(
        &mut self,
        (target, to): (ObjectId, u64),
        (source, from): (ObjectId, u64),
        length: u64,
    ) {
        self.state.note_read(Location::Contents(source));
        let (pages, mut new, mut old) = (length.div_ceil(PAGE), Vec::new(), Vec::new());
        self.ledger.extra_work += pages;
        for page in 0..pages {
            let distance = PAGE * if target == source && to > from { pages - 1 - page } else { page };
            let (to, from, count) = (to + distance, from + distance, PAGE.min(length - distance));
            let is_made = |object, start| {
                self.state[object].has_page(start) || self.state[object].has_page(start + count - 1)
            };
            if !is_made(source, from) && !is_made(target, to) {
                continue;
            }
            for (bytes, object, start) in [(&mut new, source, from), (&mut old, target, to)] {
                bytes.clear();
                self.state[object].peek_range(start..start + count, bytes);
            }
            if new != old {
                self.state.set_bytes(target, to, &new);
            }
            self.ledger.extra_work += count / 16;
        }
    }

    /// What all unwritten bytes of an object hold, if that is the same.
    fn plain_fill(&mut self, object: ObjectId) -> Option<Byte> {
        let background = &self.state.header(object).background;
        background.layers.is_none().then_some(background.fill)
    }

    /// For a write of so many bytes at a concrete place.
    fn is_worth_cells(&mut self, object: ObjectId, length: u64) -> bool {
        length <= LONGEST_CONCRETE
            || (length <= LONGEST_REWRITTEN
                && self.state.header(object).background.layers().len() >= FEW_LAYERS)
    }

    /// Sets `length` bytes to `byte`.
    pub fn fill(&mut self, area: &Area, length: Word, byte: Word) -> Step {
        let filler = self.byte_of(byte.into(), 0);
        let most = self.most_bytes(area, length);
        let is_all = area.offset == Word::size(0) && self.state.header(area.pointer.object).size == length;
        if is_all && !area.may_overflow && (most > MOST_PLACES || length.known().is_none()) {
            self.fill_whole(area.pointer.object, filler);
        } else if let Some(start) = concrete_start(area, length)
            && self.is_worth_cells(area.pointer.object, most)
        {
            self.set_bytes(area, start, std::iter::repeat_n(filler, most as usize));
        } else if self.is_worth_unrolling(&[area], most) {
            let unit = self.unit_of(length, most);
            let value = self.assemble(&[filler; 8][..unit.into()]);
            for distance in (0..most).step_by(unit.into()) {
                self.write_if(
                    self.below(Word::size(distance), length),
                    &area.part(self, distance),
                    unit,
                    value,
                )?;
            }
        } else {
            self.write_wide(area, length, Image::new(Vec::new(), filler), Word::size(0))?;
        }
        Ok(())
    }

    /// The bytes of a record that is passed by value.
    pub(crate) fn read_bytes(&mut self, address: Value, length: u64) -> Step<Vec<Byte>> {
        let area = self.access(address, Word::size(length), Access::Read)?;
        let mut bytes = Vec::new();
        for distance in 0..length {
            let value = self.read(&area.part(self, distance), 1)?;
            bytes.push(self.byte_of(value, 0));
        }
        Ok(bytes)
    }

    pub(super) fn set_bytes(&mut self, area: &Area, start: u64, bytes: impl IntoIterator<Item = Byte>) {
        for (byte, offset) in bytes.into_iter().zip(start..) {
            self.state.set_byte(area.pointer.object, offset, byte);
            self.ledger.extra_work += u64::from(offset % 8 == 7);
        }
    }

    /// How many bytes of a range can be in bounds.
    pub fn most_bytes(&mut self, area: &Area, length: Word) -> u64 {
        let most = self.range(length).1;
        if length.known().is_some() && !area.may_overflow {
            return most;
        }
        let hull = self.hull(area.pointer);
        match self.range(area.offset) {
            // A range that starts before its object reaches further than the object is long.
            (_, latest) if area.may_overflow && latest >= 1 << 63 => most,
            (earliest, _) => most.min(hull.end.saturating_sub(earliest)),
        }
    }

    /// Whether updating each possible byte is cheaper than a layer.
    fn is_worth_unrolling(&mut self, areas: &[&Area], most: u64) -> bool {
        let starts = |area: &&Area| match area.offset.known() {
            Some(_) => 1,
            None => self.hull(area.pointer).end,
        };
        let starts = areas.iter().map(starts).max().unwrap_or(1);
        !self.settings.is_proof && most <= MOST_PLACES && starts.saturating_mul(most) <= 16 * MOST_PLACES
    }

    /// The largest scalar in which a range can be moved, so that pointers and integers stay whole.
    fn unit_of(&self, length: Word, most: u64) -> u8 {
        let zeros = match length {
            Word::Known { bits, .. } => bits.trailing_zeros(),
            Word::Symbolic { term, .. } => self.terms().known_bits(term).zeros.trailing_ones(),
        };
        1 << zeros.min(most.trailing_zeros()).min(3)
    }
}

fn concrete_start(area: &Area, length: Word) -> Option<u64> {
    area.offset.known().filter(|_| length.known().is_some() && !area.may_overflow)
}
