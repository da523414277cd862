//! Strings that are inputs: arguments, environment variables and what a `char *` points to.

use std::rc::Rc;

use pathfold_ir::IntKind;
use pathfold_state::{
    Ask, Byte, Compound, Frontier, Happening, Header, InputType, LazyPointer, Life, ObjectId, Origin,
    Pointer, PointerKind, Rest, Value, Word,
};
use pathfold_wire::Size;

use crate::{Access, Area, EVERYTHING, FirstUse, LARGEST_SHOWN, Machine, Notice, Path, Step};

/// A string is made in one step, which nothing can interrupt.
const MOST_CHARACTERS: u64 = 1 << 14;
/// No process has more bytes.
pub(super) const LARGEST_OBJECT: u64 = 1 << 47;

/// The array that holds a string, if anything says how long that is.
#[derive(Clone, Copy)]
pub(super) enum Room {
    Unknown,
    Exactly(u64),
    AtLeast(Word),
}

impl Machine<'_, '_> {
    pub(crate) fn longest_string(&mut self) -> Step<u64> {
        match self.bound(Size::Characters) {
            longest @ ..=MOST_CHARACTERS => Ok(longest),
            _ => self
                .limit(&format!("an input string of more than {MOST_CHARACTERS} characters (--max-string)")),
        }
    }

    /// Characters that are not zero, then the terminator. That ends the object, unless it has room for a tail of any
    /// bytes.
    pub(super) fn make_string(&mut self, lazy: Rc<LazyPointer>, room: Room) -> Step<Pointer> {
        if self.given.is_some() {
            return Ok(self.given_string(lazy, room));
        }
        let (ty, is_whole) = (InputType::Pointer(lazy.ty), matches!(room, Room::Unknown));
        let largest = match room {
            Room::Exactly(size) => size.max(1),
            _ if lazy.kind == PointerKind::Plain => LARGEST_OBJECT,
            _ => LARGEST_SHOWN,
        };
        let made = if self.settings.is_proof { 0 } else { self.longest_string()?.min(largest - 1) };
        let end =
            if is_whole { self.input(lazy.ask(), ty) } else { self.hidden_input(lazy.name.clone(), ty) };
        let (length, first_clause) = (self.sub(end, Word::size(1)), self.solver.depth());
        self.constrain(self.below(length, Word::size(largest)));
        let size = self.size_with_room(end, room);
        if !is_whole {
            self.note_input(lazy.ask(), ty, size, None);
        }
        let (reach, most) = (if self.settings.is_proof { u64::MAX } else { made + 1 }, made);
        let frontier = Frontier {
            certain: size,
            made,
            reach,
            ends: size,
            size: Size::Characters,
            most,
            length: Some(length),
        };
        let header =
            Header { is_text: true, frontier: Some(Rc::new(frontier)), ..Header::new(size, Byte::Known(0)) };
        let object = self.state.add_object(Origin::Input(lazy.clone()), header);
        if self.settings.is_proof {
            self.fill_arbitrarily(&Area::start_of(object), EVERYTHING)?;
            self.write_if(
                Word::TRUE,
                &Area { offset: length, ..Area::start_of(object) },
                1,
                Value::Known(0),
            )?;
            return Ok(Pointer::to(object));
        }
        let mut has_name = Word::truth(lazy.kind != PointerKind::Variable || made < 2);
        let mut tail = Vec::new();
        for index in 0..made {
            let guard = self.below(Word::size(index), length);
            let character = self.character(&lazy, index, guard);
            self.constrain(self.not(self.is(character, 0)));
            let beyond = if is_whole { Word::new(0, 8) } else { self.tail_byte(&lazy, index, length) };
            tail.push(beyond);
            self.write_at(object, index, 1, self.ite(guard, character, beyond).into());
            if index > 0 && has_name != Word::TRUE {
                has_name = self.or(has_name, self.and(guard, self.is(character, b'='.into())));
            }
        }
        if !is_whole {
            tail.push(self.tail_byte(&lazy, made, length));
            self.write_at(object, made, 1, tail[made as usize].into());
        }
        self.constrain(has_name);
        self.notice(Notice::Definitions(first_clause));
        self.ledger.extra_work += made;
        self.ledger.sized.insert(Size::Characters);
        let rest = Rest {
            lazy: lazy.clone(),
            element: None,
            made,
            count: length,
            room: (!is_whole).then_some(size),
        };
        self.note(Word::TRUE, Happening::Rest(Rc::new(rest)));
        for (index, byte) in (0..).zip(tail).filter(|it| it.1.known().is_none()) {
            let guard = self.and(self.below(Word::size(index), size), self.not(self.is(byte, 0)));
            let ask = Ask { name: &format!("{}[{index}]", lazy.name), source: &lazy.source, guard };
            self.note_input(ask, InputType::Int(IntKind::Char), byte, None);
        }
        Ok(Pointer::to(object))
    }

    /// Any byte if the index is past the terminator, and else 0. A witness lists it only if it is not 0.
    fn tail_byte(&mut self, lazy: &LazyPointer, index: u64, length: Word) -> Word {
        if index == 0 {
            return Word::new(0, 8);
        }
        let byte = self.hidden_input(format!("{}[{index}]", lazy.name), InputType::Int(IntKind::SignedChar));
        self.ite(self.below(length, Word::size(index)), byte, Word::new(0, 8))
    }

    fn size_with_room(&self, end: Word, room: Room) -> Word {
        match room {
            Room::Unknown => end,
            Room::Exactly(size) => Word::size(size.max(1)),
            Room::AtLeast(size) => self.ite(self.below(size, end), end, size),
        }
    }

    fn character(&mut self, lazy: &LazyPointer, index: u64, guard: Word) -> Word {
        let name = format!("{}[{index}]", lazy.name);
        self.input(Ask { name: &name, source: &lazy.source, guard }, InputType::Int(IntKind::Char))
    }

    /// In a concrete run. Where there is room to spare, a listed terminator ends the characters, and the tail is
    /// found by name.
    fn given_string(&mut self, lazy: Rc<LazyPointer>, room: Room) -> Pointer {
        let listed = self.given_count(&lazy).clamp(1, LARGEST_SHOWN + 1);
        // A stored test may list the characters as an array, without a terminator.
        let last = format!("{}[{}]", lazy.name, listed - 1);
        let is_unterminated = self.given.as_ref().is_some_and(|given| given.is_listed(&last));
        let size = self.size_with_room(Word::size(listed + u64::from(is_unterminated)), room);
        self.note_input(lazy.ask(), InputType::Pointer(lazy.ty), size, None);
        let header = Header { is_text: true, ..Header::new(size, Byte::Known(0)) };
        let object = self.state.add_object(Origin::Input(lazy.clone()), header);
        let (size, is_whole) = (size.known().unwrap_or(1), matches!(room, Room::Unknown));
        let mut indices = 0..size - u64::from(is_whole);
        for index in indices.by_ref() {
            let character = self.character(&lazy, index, Word::TRUE);
            if !is_whole && (character.known() == Some(0) || index + 1 == size) {
                break;
            }
            self.write_at(object, index, 1, character.into());
        }
        for index in indices.take_while(|&index| index <= MOST_CHARACTERS) {
            if self.given.as_ref().is_some_and(|given| given.is_listed(&format!("{}[{index}]", lazy.name))) {
                let byte = self.character(&lazy, index, Word::TRUE);
                self.write_at(object, index, 1, byte.into());
            }
        }
        Pointer::to(object)
    }

    /// A string that is written to loses its known length. If only the caller knows its room, that is a guess.
    pub fn prepare_string_for_write(&mut self, object: ObjectId) {
        self.begin_attempt();
        let is_guess =
            matches!(&self.state[object].origin, Origin::Input(lazy) if self.has_unknown_room(lazy));
        let guess = match self.given {
            Some(_) => 4 * LARGEST_SHOWN,
            None if self.settings.is_proof => 4 * LARGEST_OBJECT,
            None => 4 * self.bound(Size::Characters).max(64),
        };
        self.state.change_header(object, |header| {
            header.is_text = false;
            if is_guess {
                (header.size, header.is_elastic) = (Word::size(guess), true);
            }
        });
    }

    fn has_unknown_room(&self, lazy: &LazyPointer) -> bool {
        lazy.kind == PointerKind::Plain && matches!(self.room_of(lazy), Room::Unknown)
    }

    /// An input string that is still as it was given, from its start, and its length.
    pub fn untouched_string(&mut self, address: Value) -> Step<Option<(ObjectId, Word)>> {
        let is_input = |path: &Path, value| match value {
            Value::Pointer(pointer) => path.state[pointer.object].header.is_text,
            Value::Compound(id) => matches!(path.compound(id), Compound::Lazy(_)),
            _ => false,
        };
        // With threads, each character must count as read.
        if !is_input(self, address) || !self.is_alone() {
            return Ok(None);
        }
        let Value::Pointer(pointer) =
            self.use_pointer_if(Word::TRUE, address, FirstUse::Access, &|_| None)?
        else {
            return Ok(None);
        };
        let is_start = self.offset_of(pointer) == Word::size(0);
        let header = self.state.header(pointer.object);
        let is_untouched = is_start && header.is_text && header.life == Life::Alive;
        let length = header.frontier.as_ref().and_then(|frontier| frontier.length).filter(|_| is_untouched);
        Ok(length.map(|length| (pointer.object, length)))
    }

    /// Checks a copy of an input string by its length alone, which no bound limits. `used` bytes come before it.
    pub fn check_room_for_input(&mut self, target: Value, used: Word, source: Value) -> Step {
        if let Some((_, length)) = self.untouched_string(source)? {
            self.access(target, self.add(used, self.add(length, Word::size(1))), Access::Write)?;
        }
        Ok(())
    }
}
