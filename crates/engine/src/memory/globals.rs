//! The objects that exist from the start, with the same ids on every path: null, globals, functions, and
//! the library's.

use pathfold_ir::{FunctionId, GlobalId, Id, Initial};

use super::Area;
use crate::library::Fixed;
use crate::machine::Machine;
use crate::state::{Header, Life, ObjectId, Origin, Static};
use crate::value::{Byte, Pointer, Value, Word};

impl Machine<'_> {
    #[inline]
    pub(crate) fn global_pointer(&self, global: GlobalId) -> Pointer {
        Pointer::to(ObjectId::new(1 + global.index()))
    }

    #[inline]
    pub(crate) fn function_pointer(&self, function: FunctionId) -> Pointer {
        Pointer::to(ObjectId::new(1 + self.program.globals.len() + function.index()))
    }

    /// The first id after those of null, the globals, the functions and the library.
    pub(crate) fn fixed_objects(&self) -> u32 {
        (1 + self.program.globals.len() + self.program.functions.len() + Fixed::COUNT) as u32
    }

    pub(crate) fn create_fixed_objects(&mut self) {
        self.state.reserve_slots(Static::COUNT);
        (0..Static::COUNT).for_each(|index| self.state.set_slot(index, Value::Known(0)));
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
        for function in self.program.functions.ids() {
            self.state.add_object(Origin::Function(function), empty.clone());
        }
        self.create_library_objects();
        for (id, global) in self.program.globals.iter() {
            for (offset, initial) in global.initial.iter().flatten() {
                self.initialise(self.global_pointer(id).object, *offset, initial);
            }
        }
    }

    fn initialise(&mut self, object: ObjectId, offset: u64, initial: &Initial) {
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
