//! What an iteration has changed of the live state, as the undo log shows it.

use std::collections::BTreeMap;

use pathfold_ir::Scalar;
use pathfold_smt::{BinaryOp, Symbol};
use pathfold_state::cell::{Combined, SYMBOLS};
use pathfold_state::{Byte, Location, Mark, Undo, Value, Word};

use crate::{Halt, Machine, Path, Step};

/// A number that may have any value, but for its lowest bits.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Loose {
    old: Word,
    kept_bits: u8,
}

struct Change {
    location: Location,
    old: Value,
    new: Value,
    width: u8,
}

impl Path<'_> {
    /// The inputs on which the state at a loop's head is as it was at the mark.
    pub(super) fn is_unchanged(&self, mark: &Mark) -> Word {
        if self.has_new_objects(mark) {
            return Word::FALSE;
        }
        let mut same = Word::TRUE;
        for undo in self.state.log().since(mark.log) {
            let is_same = match *undo {
                Undo::Header(object, _) => Word::truth(object.0 >= mark.objects),
                _ => self.change(undo).map_or(Word::TRUE, |change| self.is_same(undo, &change)),
            };
            same = self.and(same, is_same);
            if same == Word::FALSE {
                break;
            }
        }
        same
    }

    fn has_new_objects(&self, mark: &Mark) -> bool {
        self.state.objects_since(mark.objects).any(|(_, object)| object.is_alive())
    }

    /// Nothing for a place that is dead at the end of the current node.
    fn change(&self, undo: &Undo) -> Option<Change> {
        let (location, frame) = (undo.location()?, self.state.frame());
        let (old, new, width) = match *undo {
            Undo::Slot(index, old) => {
                let width = match frame.own_slot(index as usize) {
                    Some(slot) => {
                        let next = frame.body.nodes[self.state.at().node].terminator.successors().next()?;
                        let ty = self.program.types.scalar(frame.body.slots[slot].ty);
                        self.code.liveness(frame).is_live(next, slot).then(|| ty.map_or(64, Scalar::bits))?
                    }
                    None => (self.state.combined(location, &self.program.types) != Combined::Dropped)
                        .then_some(64)?,
                };
                (old, self.state.peek_slot(index as usize), width)
            }
            Undo::Byte(object, offset, old) => {
                let object = self.state.objects().get(object).filter(|it| it.is_alive())?;
                let value = |byte| match byte {
                    Byte::Background => self
                        .assemble(&[self.byte_in_background(&object.header.background, Word::size(offset))]),
                    _ => self.assemble(&[byte]),
                };
                (value(old), value(object.peek(offset)), 8)
            }
            Undo::Header(..) | Undo::Frame(..) | Undo::Roster(_) => return None,
        };
        Some(Change { location, old, new, width })
    }

    fn is_same(&self, undo: &Undo, &Change { old, new, width, .. }: &Change) -> Word {
        // One question about a whole number is easier than one for each of its bytes.
        if let Undo::Byte(object, offset, Byte::Symbolic(old, index)) = *undo
            && let Byte::Symbolic(new, same_index) = self.state[object].peek(offset)
            && let [old, new] = [old, new].map(|term| Word::of(&self.terms(), term))
            && (index, old.width()) == (same_index, new.width())
        {
            return self.eq(old, new);
        }
        match (old, new, self.as_number(old, width).zip(self.as_number(new, width))) {
            _ if old == new => Word::TRUE,
            (.., Some((old, new))) => self.and(self.eq(old.bits, new.bits), self.eq(old.unset, new.unset)),
            (Value::Pointer(old), Value::Pointer(new), _)
                if (old.object, old.window) == (new.object, new.window) =>
            {
                self.eq(self.offset_of(old), self.offset_of(new))
            }
            _ => Word::FALSE,
        }
    }

    fn initialised(&self, value: Value, width: u8) -> Step<Word> {
        let number = self.as_number(value, width).filter(|number| number.unset.known() == Some(0));
        number.map(|number| number.bits).ok_or(Halt::PathEnded)
    }
}

fn low_bits(count: u8, width: u8) -> Word {
    Word::new(!u64::MAX.unbounded_shl(count.into()), width)
}

impl Machine<'_, '_> {
    pub(super) fn loosen(&mut self, places: &BTreeMap<Location, Loose>) {
        for (&location, &Loose { old, kept_bits }) in places {
            let symbol = Symbol { index: self.state.peek(SYMBOLS), width: old.width() };
            self.state.set(SYMBOLS, symbol.index + 1);
            let any = Word::Symbolic { term: self.terms_mut().symbol(symbol), width: symbol.width };
            let kept = low_bits(kept_bits, symbol.width);
            let value = self.or(self.and(any, self.not(kept)), self.and(old, kept)).into();
            self.state.note_read(location);
            match location {
                Location::Byte(object, offset) => self.write_at(object, offset, 1, value),
                Location::Slot(index) => self.state.set_slot(index as usize, value),
                _ => {}
            }
        }
    }

    /// Makes `places` loose enough to take in the state. The path ends if more than numbers have changed.
    pub(super) fn cover_changes(&mut self, mark: &Mark, places: &mut BTreeMap<Location, Loose>) -> Step {
        let log = || self.state.log().since(mark.log);
        let is_old_header = |undo: &Undo| matches!(undo, Undo::Header(object, _) if object.0 < mark.objects);
        if self.has_new_objects(mark) || log().any(is_old_header) {
            return Err(Halt::PathEnded);
        }
        let changes: Vec<_> =
            log().filter_map(|undo| self.change(undo)).filter(|it| it.old != it.new).collect();
        for Change { location, old, new, width } in changes {
            if self.state.combined(location, &self.program.types) != Combined::Conditional {
                return Err(Halt::PathEnded);
            }
            let (old, new) = (self.initialised(old, width)?, self.initialised(new, width)?);
            let difference = self.binary(BinaryOp::Xor, old, new);
            let kept_bits = match places.get(&location) {
                None => difference.known().map_or(0, |bits| (bits.trailing_zeros() as u8).min(width)),
                Some(&Loose { kept_bits, .. }) => {
                    let lost = self.and(difference, low_bits(kept_bits, width));
                    if self.may(self.not(self.is(lost, 0)))? { 0 } else { kept_bits }
                }
            };
            places.insert(location, Loose { old, kept_bits });
        }
        Ok(())
    }
}
