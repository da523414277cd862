//! The objects in which the library keeps its state.

use pathfold_exec::Step;
use pathfold_state::cell::{Cell, Content};
use pathfold_state::{ObjectId, Pointer, Value, Word};

use super::stream::File;
use super::text::Letters;
use crate::Call;

/// Those that exist from the start, so that they are the same objects on every path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fixed {
    Errno,
    Descriptors,
    Stdin,
    Stdout,
    Stderr,
}

impl Fixed {
    pub(crate) const ALL: &[(&str, u64)] = &[
        ("errno", 4),
        ("the file descriptors", 8 * super::descriptors::MOST_DESCRIPTORS),
        ("stdin", File::SIZE),
        ("stdout", File::SIZE),
        ("stderr", File::SIZE),
    ];
}

impl Call<'_, '_> {
    pub(super) fn fixed(&self, which: Fixed) -> ObjectId {
        self.library_pointer(which as usize).object
    }

    /// A new one, zeroed. It never leaks.
    pub(super) fn new_object(&mut self, name: &'static str, size: u64) -> Step<Pointer> {
        self.library_object(name, Word::size(size)).map(Pointer::to)
    }

    pub(super) fn library_string(&mut self, name: &'static str, text: &Letters) -> Step<Value> {
        let string = self.library_object(name, self.add(text.length(self), Word::size(1)))?;
        self.initialise_string(string, 1, text);
        Ok(Pointer::to(string).into())
    }

    /// A number that the library itself has stored.
    pub(super) fn stored_word(&mut self, object: ObjectId, offset: u64, size: u8) -> Word {
        let value = self.read_at(object, offset, size);
        self.as_number(value, 8 * size).map_or(Word::new(0, 8 * size), |number| number.bits)
    }

    /// The objects of a [list](Self::link), newest first.
    pub(super) fn linked(&mut self, list: Cell<Option<ObjectId>>) -> Vec<ObjectId> {
        let (mut next, mut items) = (self.get(list), Vec::new());
        while let Some(item) = next {
            items.push(item);
            next = Content::from_value(self.read_at(item, 0, 8));
        }
        self.spend(items.len() as u64);
        items
    }
}
