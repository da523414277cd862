//! The pointers in an object's layers. Each still counts only on the inputs on which nothing has been written over it.

use pathfold_state::{Background, Byte, Layer, Location, ObjectId, Value, Word};

use crate::Path;

/// The first byte of a pointer.
struct Buried {
    pointer: Value,
    offset: Word,
    shows: Word,
}

impl Path<'_> {
    /// Each with the inputs on which the object holds it.
    pub(super) fn pointers_in_layers(&mut self, object: ObjectId) -> Vec<(Word, Value)> {
        let mut buried = self.buried_in(&self.state[object].header.background);
        if !buried.is_empty() {
            self.state.note_read(Location::Contents(object));
            let written: Vec<_> = self.state[object].written_bytes().collect();
            self.hide_under(&written, &mut buried);
        }
        let size = self.state[object].header.size;
        buried.into_iter().map(|it| (self.and(it.shows, self.below(it.offset, size)), it.pointer)).collect()
    }

    fn buried_in(&self, background: &Background) -> Vec<Buried> {
        let mut buried: Vec<Buried> = Vec::new();
        for layer in background.layers() {
            for older in &mut buried {
                older.shows = self.and(older.shows, self.not(self.is_covered(layer, older.offset)));
            }
            let mut own = self.buried_in(&layer.image.background);
            self.hide_under(&layer.image.bytes, &mut own);
            for &(offset, byte) in layer.image.bytes.iter().filter(|it| self.may_be_of_pointer(it.1)) {
                if let (pointer, 0) = byte.source() {
                    own.push(Buried { pointer, offset: Word::size(offset), shows: Word::TRUE });
                }
            }
            buried.extend(own.into_iter().map(|it| {
                let offset = self.add(layer.start, self.sub(it.offset, layer.from));
                Buried { offset, shows: self.and(it.shows, self.is_covered(layer, offset)), ..it }
            }));
            buried.retain(|it| it.shows != Word::FALSE);
        }
        buried
    }

    fn is_covered(&self, layer: &Layer, offset: Word) -> Word {
        self.below(self.sub(offset, layer.start), layer.length)
    }

    /// `written` is in ascending order.
    fn hide_under(&self, written: &[(u64, Byte)], buried: &mut [Buried]) {
        for it in buried {
            let is_hidden = match it.offset.known() {
                Some(offset) => Word::truth(written.binary_search_by_key(&offset, |it| it.0).is_ok()),
                None => written.chunk_by(|a, b| a.0 + 1 == b.0).fold(Word::FALSE, |any, run| {
                    let distance = self.sub(it.offset, Word::size(run[0].0));
                    self.or(any, self.below(distance, Word::size(run.len() as u64)))
                }),
            };
            it.shows = self.and(it.shows, self.not(is_hidden));
        }
    }
}
