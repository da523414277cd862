//! Memory in a proof. An array that a loop or an input fills is a stack of layers, some of arbitrary contents, so
//! that its cost does not depend on its size.

use std::ops::Range;

use pathfold_state::cell::SYMBOLS;
use pathfold_state::{Arbitrary, Background, Byte, Image, Layer, ObjectId, Pointer, Value, WindowId, Word};

use crate::{Area, Machine, Path, Step};

/// The length of a layer that starts at 0 and covers the whole object.
pub const EVERYTHING: Word = Word::size(u64::MAX);
const MOST_SAMPLES: usize = 12;

impl Machine<'_, '_> {
    /// Writes any initialised bytes.
    pub fn fill_arbitrarily(&mut self, area: &Area, length: Word) -> Step {
        let source = self.unknown(1);
        let image = Image::arbitrary(self.term(source), false);
        self.write_wide(area, length, image, area.offset)
    }

    /// Puts a layer over all that a pointer can reach, whose single bytes first become layers too.
    pub(super) fn cover(&mut self, pointer: Pointer, layer: Layer) -> Step {
        let (object, hull, size) =
            (pointer.object, self.hull(pointer), self.state[pointer.object].header.size);
        let is_whole =
            pointer.window == WindowId::WHOLE || (hull.start == 0 && hull.end >= self.range(size).1);
        let hull = if is_whole { Layer::ANYWHERE } else { hull };
        let bytes = self.take_bytes(object, &hull);
        let frozen = bytes.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| {
            let (start, length) = (Word::size(run[0].0), Word::size(run.len() as u64));
            let image = match run[0].1 {
                fill @ Byte::Known(_) if run.iter().all(|it| it.1 == fill) => Image::new(Vec::new(), fill),
                _ => Image::new(run.to_vec(), Byte::Known(0)),
            };
            Layer { start, length, from: start, image, hull: hull.clone() }
        });
        self.add_layers(object, frozen.chain([Layer { hull: hull.clone(), ..layer }]))
    }

    /// Removes the bytes of a range that were written one by one.
    pub fn take_bytes(&mut self, object: ObjectId, range: &Range<u64>) -> Vec<(u64, Byte)> {
        let bytes: Vec<_> = self.state[object].written_bytes().filter(|(at, _)| range.contains(at)).collect();
        bytes.iter().for_each(|&(at, _)| self.state.set_byte(object, at, Byte::Background));
        self.ledger.extra_work += bytes.len() as u64 / 8;
        bytes
    }
}

impl Path<'_> {
    #[inline]
    pub fn is_summarised(&self, object: ObjectId) -> bool {
        self.settings.is_proof && self.state[object].header.background.layers.is_some()
    }

    /// A scalar at any offset. It is taken whole from each layer that is aligned to it, which keeps its term small.
    pub fn summarised_value(&self, object: ObjectId, offset: Word, size: u8) -> Value {
        let object = &self.state[object];
        let bytes = match offset.known() {
            Some(start) => {
                let places = (0..size.into()).map(|index| start.wrapping_add(index));
                places.map(|at| (at, object.peek(at))).filter(|it| it.1 != Byte::Background).collect()
            }
            None => object.written_bytes().collect(),
        };
        self.value_in(
            &Image { bytes, background: object.header.background.clone(), arbitrary: None },
            offset,
            size,
        )
    }

    /// The offsets at which a string in the object may well end: single bytes that were written, first zeros, and
    /// its last byte.
    pub fn likely_ends(&self, object: ObjectId) -> Vec<Word> {
        let object = &self.state[object];
        let first_zero =
            |bytes: &[(u64, Byte)]| bytes.iter().find(|it| it.1 == Byte::Known(0)).map(|it| Word::size(it.0));
        let mut ends = Vec::from_iter(first_zero(&object.written_bytes().collect::<Vec<_>>()));
        for layer in object.header.background.layers().iter().filter(|it| it.image.arbitrary.is_none()) {
            let inside = if self.is_at_most(layer.length, 1) {
                Some(layer.from)
            } else {
                first_zero(&layer.image.bytes)
            };
            ends.extend(inside.map(|at| self.add(layer.start, self.sub(at, layer.from))));
        }
        ends.push(self.sub(object.header.size, Word::size(1)));
        ends.dedup();
        ends
    }

    /// Those at which the path may have learnt something by reading an object's arbitrary contents.
    pub fn sampled_offsets(&self, object: ObjectId) -> Vec<Word> {
        let mut layers = self.state[object].header.background.layers().iter().rev();
        let Some(Arbitrary { source, .. }) = layers.find_map(|it| it.image.arbitrary) else {
            return Vec::new();
        };
        let mut offsets = self.values.sampled_offsets(source, MOST_SAMPLES);
        offsets.retain(|&it| self.predates(self.term(it), self.state.peek(SYMBOLS)));
        offsets
    }

    fn value_in(&self, image: &Image, offset: Word, size: u8) -> Value {
        if let (Some(arbitrary), ..=8) = (image.arbitrary, size) {
            return self.shadowed_value(self.sample(arbitrary, offset, 8 * size));
        }
        let is_aligned = |layer: &Layer| {
            [layer.start, layer.length, layer.from]
                .into_iter()
                .all(|it| it == EVERYTHING || self.is_aligned(it, size))
        };
        let cells: Vec<_> =
            image.bytes.chunk_by(|a, b| a.0 / u64::from(size) == b.0 / u64::from(size)).collect();
        let is_whole =
            size <= 8 && self.is_aligned(offset, size) && image.background.layers().iter().all(is_aligned);
        if !is_whole || cells.iter().any(|cell| cell.len() < size.into()) {
            let byte = |index: u8| {
                self.byte_of(self.value_in(image, self.add(offset, Word::size(index.into())), 1), 0)
            };
            return self.assemble(&(0..size).map(byte).collect::<Vec<_>>());
        }
        let value = |cell: &[(u64, Byte)]| self.assemble(&cell.iter().map(|it| it.1).collect::<Vec<_>>());
        let cells: Vec<_> = cells.into_iter().map(|cell| (cell[0].0, value(cell))).collect();
        let runs = cells.chunk_by(|a, b| a.0 + u64::from(size) == b.0 && a.1 == b.1);
        runs.fold(self.value_below(&image.background, offset, size), |rest, run| {
            let length = Word::size(run.len() as u64 * u64::from(size));
            self.select(self.lies_in(offset, Word::size(run[0].0), length, size), run[0].1, rest, 8 * size)
        })
    }

    fn value_below(&self, background: &Background, offset: Word, size: u8) -> Value {
        let (mut above, mut value) = (Vec::new(), self.assemble(&[background.fill; 8][..size.into()]));
        for layer in background.layers().iter().rev() {
            let is_covered = self.lies_in(offset, layer.start, layer.length, size);
            let inside = match () {
                _ if is_covered == Word::FALSE => continue,
                _ if layer.image.arbitrary.is_none() && self.is_at_most(layer.length, size) => layer.from,
                _ if layer.from == layer.start => offset,
                _ => self.add(layer.from, self.sub(offset, layer.start)),
            };
            let own = self.value_in(&layer.image, inside, size);
            if is_covered == Word::TRUE {
                value = own;
                break;
            }
            above.push((is_covered, own));
        }
        above
            .into_iter()
            .rev()
            .fold(value, |rest, (is_covered, own)| self.select(is_covered, own, rest, 8 * size))
    }

    /// All three are multiples of `size`.
    pub fn lies_in(&self, offset: Word, start: Word, length: Word, size: u8) -> Word {
        match () {
            _ if length == EVERYTHING && start == Word::size(0) => Word::TRUE,
            _ if self.is_at_most(length, size) => {
                self.and(self.not(self.is(length, 0)), self.eq(offset, start))
            }
            _ => self.below(self.sub(offset, start), length),
        }
    }

    fn is_at_most(&self, length: Word, most: u8) -> bool {
        let term = self.term(length);
        self.terms().unsigned_range(term).1 <= most.into()
    }

    pub fn is_aligned(&self, word: Word, size: u8) -> bool {
        let term = self.term(word);
        size.is_power_of_two() && self.terms().known_bits(term).zeros.trailing_ones() >= size.ilog2()
    }
}
