//! The objects in which the library keeps its state.

use pathfold_ir::Id;

use super::stream::File;
use super::text::Letters;
use crate::machine::{Machine, Step};
use crate::state::{Header, ObjectId, Origin, Static};
use crate::value::{Byte, Pointer, Value, Word};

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
    const ALL: [(Self, &str); 5] = [
        (Self::Errno, "errno"),
        (Self::Descriptors, "the file descriptors"),
        (Self::Stdin, "stdin"),
        (Self::Stdout, "stdout"),
        (Self::Stderr, "stderr"),
    ];
    pub(crate) const COUNT: usize = Self::ALL.len();
}

impl Machine<'_> {
    pub(crate) fn create_library_objects(&mut self) {
        for (which, name) in Fixed::ALL {
            let size = match which {
                Fixed::Errno => 4,
                Fixed::Descriptors => 8 * super::descriptors::MOST_DESCRIPTORS,
                _ => File::SIZE,
            };
            self.state.add_object(Origin::Library(name), Header::new(Word::size(size), Byte::Known(0)));
        }
    }

    pub(super) fn fixed(&self, which: Fixed) -> ObjectId {
        ObjectId::new(self.fixed_objects() as usize - Fixed::COUNT + which as usize)
    }

    /// Fills in a global that the library defines, such as `stdin`. Gives whether it is one.
    pub(crate) fn define_library_global(&mut self, name: &str, object: ObjectId) -> bool {
        let stream = Fixed::ALL[Fixed::Stdin as usize..].iter().find(|(_, own)| *own == name);
        if let Some(&(which, _)) = stream {
            self.write_at(object, 0, 8, Pointer::to(self.fixed(which)).into());
        }
        stream.is_some()
    }

    /// A new one, zeroed. It never leaks.
    pub(super) fn library_object(&mut self, name: &'static str, size: u64) -> Step<Pointer> {
        self.sized_library_object(name, Word::size(size))
    }

    fn sized_library_object(&mut self, name: &'static str, size: Word) -> Step<Pointer> {
        self.make_room()?;
        Ok(Pointer::to(self.state.add_object(Origin::Library(name), Header::new(size, Byte::Known(0)))))
    }

    pub(super) fn library_string(&mut self, name: &'static str, text: &Letters) -> Step<Value> {
        let string = self.sized_library_object(name, self.add(text.length(self), Word::size(1)))?;
        self.initialise_string(string.object, 1, text);
        Ok(string.into())
    }

    /// A number that the library itself has stored.
    pub(super) fn stored_word(&mut self, object: ObjectId, offset: u64, size: u8) -> Word {
        let value = self.read_at(object, offset, size);
        self.as_number(value, 8 * size).map_or(Word::new(0, 8 * size), |number| number.bits)
    }

    /// Adds to a list in the library's state, whose links are the first 8 bytes of its objects.
    pub(super) fn link(&mut self, list: Static, item: Pointer) {
        let rest = self.static_value(list);
        self.write_at(item.object, 0, 8, rest);
        self.set_static(list, item.into());
    }

    /// The newest object of such a list whose next 8 bytes point to this name.
    pub(super) fn find_linked(&mut self, list: Static, name: &str) -> Step<Option<ObjectId>> {
        let mut next = self.static_value(list);
        while let Value::Pointer(item) = next {
            let own = self.read_at(item.object, 8, 8);
            if own != Value::NULL && self.constant_string(own)?.as_deref() == Some(name) {
                return Ok(Some(item.object));
            }
            next = self.read_at(item.object, 0, 8);
        }
        Ok(None)
    }
}
