//! The objects that exist from the start, with the same ids on every path: null, globals, the library's, and
//! the functions whose address is taken.

use pathfold_ir::{FunctionId, GlobalId, Id, Initial};
use pathfold_state::{Byte, Header, Life, ObjectId, Origin, Pointer, Word};

use crate::{Area, Machine, Path};

impl Machine<'_, '_> {
    pub(crate) fn create_fixed_objects(&mut self) {
        let empty = Header::new(Word::size(0), Byte::Unset);
        self.state
            .add_object(Origin::Null, Header { life: Life::Forgotten, address: Some(0), ..empty.clone() });
        for (id, global) in self.program.globals.iter() {
            let header = Header {
                is_read_only: global.read_only,
                ..Header::new(Word::size(global.size), Byte::Known(0))
            };
            self.state.add_object(Origin::Global(id), header);
        }
        for &(name, size) in self.code.library.objects() {
            self.state.add_object(Origin::Library(name), Header::new(Word::size(size), Byte::Known(0)));
        }
        for &function in self.code.calls().address_taken() {
            self.state.add_object(Origin::Function(function), empty.clone());
        }
        for (id, global) in self.program.globals.iter() {
            for (offset, initial) in global.initial.iter().flatten() {
                self.initialise(self.global_pointer(id).object, *offset, initial);
            }
        }
    }

    pub(crate) fn initialise(&mut self, object: ObjectId, offset: u64, initial: &Initial) {
        let pointer = match *initial {
            Initial::Bytes(ref bytes) => {
                return self.set_bytes(
                    &Area::start_of(object),
                    offset,
                    bytes.iter().copied().map(Byte::Known),
                );
            }
            Initial::Global(global, bytes) => {
                self.moved(self.global_pointer(global), Word::size(bytes as u64))
            }
            Initial::Function(function) => self.function_pointer(function),
        };
        self.write_at(object, offset, 8, pointer.into());
    }
}

impl Path<'_> {
    #[inline]
    pub fn global_pointer(&self, global: GlobalId) -> Pointer {
        Pointer::to(ObjectId::new(1 + global.index()))
    }

    pub(crate) fn function_pointer(&self, function: FunctionId) -> Pointer {
        let index = self.code.calls().address_taken().binary_search(&function);
        self.library_pointer(self.code.library_objects + index.expect("the program names the function"))
    }

    /// The first id after those of null, the globals, the functions and the library.
    pub fn fixed_objects(&self) -> u32 {
        (1 + self.program.globals.len() + self.code.library_objects + self.code.calls().address_taken().len())
            as u32
    }

    /// The library's object with this index.
    pub fn library_pointer(&self, index: usize) -> Pointer {
        Pointer::to(ObjectId::new(1 + self.program.globals.len() + index))
    }

    /// The globals that some path has changed.
    pub fn changed_globals(&self) -> impl Iterator<Item = GlobalId> {
        let was_written = |&global: &GlobalId| {
            self.state.objects().get(self.global_pointer(global).object).is_some_and(|it| it.was_written())
        };
        self.program.globals.ids().filter(was_written)
    }
}
