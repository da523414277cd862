//! Accesses that could reach too many bytes to treat each, as in a block whose size is an input.
//!
//! Such a write updates the bytes that have been written one by one, and becomes a layer of the object's
//! background for all the others. A read then depends only on what was written, not on the object's size.

use std::rc::Rc;

use pathfold_state::{Background, Byte, Image, Layer, ObjectId, Word};

use crate::{Area, Machine, Path, Step};

/// Counting those inside copies. This also bounds the recursion over them.
const MOST_LAYERS: usize = 512;
const MOST_WRITTEN_BYTES: usize = 1 << 16;

impl Machine<'_, '_> {
    #[inline]
    pub(super) fn background_byte(&mut self, object: ObjectId, offset: u64) -> Byte {
        let background = &self.state.header(object).background;
        if background.layers.is_none() {
            return background.fill;
        }
        let background = background.clone();
        self.byte_in_background(&background, Word::size(offset))
    }

    /// Writes `length` bytes of `image`, from its offset `from` on.
    pub(super) fn write_wide(&mut self, area: &Area, length: Word, image: Rc<Image>, from: Word) -> Step {
        let object = area.pointer.object;
        let mut layer = Layer { start: area.offset, length, from, image, hull: Layer::ANYWHERE };
        if area.may_overflow {
            self.clip(&mut layer, area);
        }
        if self.settings.is_proof {
            return self.cover(area.pointer, layer);
        }
        let old = self.state.image(object);
        let is_symbolic = [area.offset, from].iter().any(|word| word.known().is_none());
        if is_symbolic || length.known().is_none() {
            self.afford(old.bytes.len().saturating_mul(if is_symbolic {
                layer.image.bytes.len().div_ceil(8).max(1)
            } else {
                1
            }))?;
        }
        for &(offset, byte) in &old.bytes {
            self.path.state.set_byte(object, offset, self.byte_under(&layer, Word::size(offset), byte));
        }
        self.add_layers(object, [layer])
    }

    /// They lie below the bytes that are written one by one.
    pub fn add_layers(&mut self, object: ObjectId, new: impl IntoIterator<Item = Layer>) -> Step {
        let layers: Rc<[Layer]> =
            self.state.header(object).background.layers().iter().cloned().chain(new).collect();
        if weight(&layers) > MOST_LAYERS {
            return self.limit("too many writes at unknown places in one large object");
        }
        self.state.change_header(object, |header| header.background.layers = Some(layers));
        Ok(())
    }

    /// Cuts a layer down to the array members that bound it. What lies beyond the object is never read.
    fn clip(&self, layer: &mut Layer, area: &Area) {
        let less = |a, b| self.binary(pathfold_smt::BinaryOp::Slt, a, b);
        let zero = Word::size(0);
        for window in self.windows(area.pointer) {
            let skipped =
                self.ite(less(layer.start, window.start), self.sub(window.start, layer.start), zero);
            let rest = self.ite(self.below(skipped, layer.length), self.sub(layer.length, skipped), zero);
            (layer.start, layer.from) = (self.add(layer.start, skipped), self.add(layer.from, skipped));
            let room = self.sub(self.add(window.start, Word::size(window.member.size)), layer.start);
            layer.length = self.ite(less(room, zero), zero, self.ite(self.below(room, rest), room, rest));
        }
    }

    pub(super) fn fill_whole(&mut self, object: ObjectId, fill: Byte) {
        for &(offset, _) in &self.state.image(object).bytes {
            self.state.set_byte(object, offset, Byte::Background);
        }
        self.state.change_header(object, |header| header.background = Background { fill, layers: None });
    }

    fn afford(&mut self, bytes: usize) -> Step {
        if bytes > MOST_WRITTEN_BYTES {
            return self.limit("an access at an unknown place in an object with too many distinct contents");
        }
        self.ledger.extra_work += bytes as u64;
        Ok(())
    }
}

impl Path<'_> {
    /// A byte of an object, for display: it does not count as read.
    pub fn peek_byte(&self, object: ObjectId, offset: u64) -> Byte {
        let object = &self.state[object];
        match object.peek(offset) {
            Byte::Background => self.byte_in_background(&object.header.background, Word::size(offset)),
            byte => byte,
        }
    }

    pub fn byte_in_background(&self, background: &Background, offset: Word) -> Byte {
        background.layers().iter().fold(background.fill, |below, layer| self.byte_under(layer, offset, below))
    }

    fn byte_under(&self, layer: &Layer, offset: Word, below: Byte) -> Byte {
        let distance = self.sub(offset, layer.start);
        match self.below(distance, layer.length) {
            Word::FALSE => below,
            is_covered => self.select_byte(
                is_covered,
                self.byte_in_image(&layer.image, self.add(layer.from, distance)),
                below,
            ),
        }
    }

    fn byte_in_image(&self, image: &Image, offset: Word) -> Byte {
        if let Some(arbitrary) = image.arbitrary {
            return self.byte_of(self.shadowed_value(self.sample(arbitrary, offset, 8)), 0);
        }
        let background = || self.byte_in_background(&image.background, offset);
        match offset.known() {
            Some(offset) => {
                let found = image.bytes.binary_search_by_key(&offset, |&(at, _)| at);
                found.map_or_else(|_| background(), |index| image.bytes[index].1)
            }
            None => (image.bytes.iter())
                .fold(background(), |rest, &(at, byte)| self.select_byte(self.is(offset, at), byte, rest)),
        }
    }
}

fn weight(layers: &[Layer]) -> usize {
    layers.iter().map(|layer| 1 + weight(layer.image.background.layers())).sum()
}
