//! The files of a path, which live in its memory.

use crate::library::text::{Letter, Letters};
use crate::machine::{Machine, Step};
use crate::memory::Area;
use crate::state::{ObjectId, Static};
use crate::value::{Pointer, Value, Word};

/// An object in the list of files.
#[derive(Clone, Copy)]
pub(crate) struct Contents(pub(super) ObjectId);

impl Contents {
    /// A pointer to its name, or null if no name leads to it.
    const NAME: u64 = 8;
    const LENGTH: u64 = 16;
    const BYTES: u64 = 24;
    /// Memory costs only what is written of it.
    const LARGEST: u64 = 1 << 48;

    pub(super) fn new(machine: &mut Machine, name: Option<&str>) -> Step<Self> {
        let object = machine.library_object("the file", Self::LARGEST)?;
        if name.is_some() {
            machine.link(Static::Files, object);
        }
        Self(object.object).rename(machine, name)?;
        Ok(Self(object.object))
    }

    pub(super) fn named(machine: &mut Machine, name: &str) -> Step<Option<Self>> {
        Ok(machine.find_linked(Static::Files, name)?.map(Self))
    }

    pub(super) fn rename(self, machine: &mut Machine, name: Option<&str>) -> Step {
        let text = |name: &str| machine.library_string("the name", &Letters::of_bytes(name.as_bytes()));
        let name = name.map_or(Ok(Value::NULL), text)?;
        machine.write_at(self.0, Self::NAME, 8, name);
        Ok(())
    }

    pub(super) fn length(self, machine: &mut Machine) -> Word {
        machine.stored_word(self.0, Self::LENGTH, 8)
    }

    pub(super) fn set_length(self, machine: &mut Machine, length: Word) {
        machine.write_at(self.0, Self::LENGTH, 8, length.into());
    }

    /// Also wipes its bytes, since a write after the end leaves zeros in the gap.
    pub(super) fn truncate(self, machine: &mut Machine) -> Step {
        let length = self.length(machine);
        let most = Word::size(machine.range(length).1.min(Self::LARGEST - Self::BYTES));
        self.set_length(machine, Word::size(0));
        machine.fill(&Area::start_of(self.0).part(machine, Self::BYTES), most, Word::new(0, 8))
    }

    pub(super) fn address(self, machine: &Machine, position: Word) -> Value {
        machine.moved(Pointer::to(self.0), machine.add(position, Word::size(Self::BYTES))).into()
    }

    pub(super) fn letter(self, machine: &mut Machine, position: Word) -> Step<Letter> {
        let length = self.length(machine);
        if machine.range(position).0 >= machine.range(length).1 {
            return Ok(Letter::NONE);
        }
        let area = Area { offset: machine.add(position, Word::size(Self::BYTES)), ..Area::start_of(self.0) };
        let value = machine.read(&area, 1)?;
        Ok(Letter { is_there: machine.below(position, length), code: machine.number(value, 8)?.bits })
    }
}
