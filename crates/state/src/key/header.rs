//! The words of a key for everything about an object but its bytes.
//!
//! Each structure is taken apart in full, so that a new field does not compile until it is in the key or is said
//! not to matter. Names only appear in messages.

use pathfold_ir::Span;

use crate::{Alias, Frontier, Header, Key, LazyPointer, Life, ObjectId, Origin, State, Value, Values, Word};

impl Key {
    /// Gives whether the object is alive, and so whether its bytes matter.
    pub fn header(&mut self, values: &Values, state: &State, id: ObjectId) -> bool {
        let object = &state[id];
        let Header {
            size,
            life,
            is_read_only,
            is_elastic,
            is_text,
            frontier,
            is_kept,
            address,
            background,
            alias,
        } = &object.header;
        let is_alive = *life == Life::Alive;
        self.origin(values, &object.origin, is_alive);
        let life = match life {
            Life::Alive => 0,
            Life::Freed(_) => 1,
            Life::OutOfScope(_) | Life::Forgotten => 2,
        };
        let flags = [*is_read_only, *is_elastic, *is_text, *is_kept, frontier.is_some()];
        self.extend([flags.into_iter().fold(life, |word, flag| word << 1 | u32::from(flag))]);
        self.number(address.unwrap_or_default());
        self.word(values, *size);
        if let Some(frontier) = frontier {
            self.frontier(values, frontier);
        }
        if state.keeps_aliases {
            let Alias { set, is_exposed, may_be_freed, may_fail } = *alias;
            self.extend([
                set,
                u32::from(is_exposed) | u32::from(may_be_freed) << 1 | u32::from(may_fail) << 2,
            ]);
        }
        if is_alive {
            self.background(values, background);
        }
        is_alive
    }

    fn origin(&mut self, values: &Values, origin: &Origin, is_alive: bool) {
        match origin {
            // They stand for themselves.
            Origin::Null | Origin::Function(_) | Origin::Global(_) => self.extend([0]),
            Origin::Stack { slot: Some(slot), depth, span: _, older: _ } => {
                self.extend([1, *depth, slot.ty.0])
            }
            Origin::Stack { slot: None, depth, span, older: _ } => {
                self.extend([2, *depth]);
                self.span(*span);
            }
            Origin::Heap(span) => {
                self.extend([3]);
                self.span(if is_alive { *span } else { Span::default() });
            }
            // The library knows its objects by their names.
            Origin::Library(name) => {
                self.extend([4, name.len() as u32].into_iter().chain(name.bytes().map(u32::from)))
            }
            Origin::Lazy(lazy) | Origin::Input(lazy) => {
                self.extend([5 + u32::from(matches!(origin, Origin::Input(_)))]);
                self.lazy_pointer(values, lazy, matches!(origin, Origin::Lazy(_)));
            }
        }
    }

    /// Once the object is made, its header has all that the counts say.
    fn lazy_pointer(&mut self, values: &Values, lazy: &LazyPointer, is_open: bool) {
        let LazyPointer {
            name: _,
            source: _,
            ty,
            lineage,
            length,
            links,
            kind,
            stated_count,
            is_stated_string,
            stated_ranges,
            is_stated_read_only,
        } = lazy;
        let stated = u32::from(stated_count.is_some()) << 8
            | u32::from(*is_stated_string) << 9
            | u32::from(*is_stated_read_only) << 10
            | (stated_ranges.len() as u32) << 11;
        self.extend([ty.0, *links, *kind as u32 | stated]);
        for range in stated_ranges {
            [range.start, range.end, Word::truth(range.writes)]
                .into_iter()
                .for_each(|it| self.word(values, it));
        }
        self.number(lineage.as_ref().map_or(u64::MAX, |lineage| lineage.counts.len() as u64));
        if let Some(lineage) = lineage {
            self.extend([
                lineage.function.0,
                lineage.path.parameter as u32,
                lineage.path.offsets.len() as u32,
            ]);
            lineage.path.offsets.iter().for_each(|&offset| self.number(offset));
        }
        if is_open {
            self.value(values, length.map_or(Value::Unset, Value::from));
            lineage.iter().flat_map(|it| &*it.counts).for_each(|count| self.word(values, count.elements));
        }
    }

    fn frontier(&mut self, values: &Values, frontier: &Frontier) {
        let Frontier { certain, made, reach, ends, size, most, length } = *frontier;
        [made, reach, size as u64, most].into_iter().for_each(|number| self.number(number));
        [certain, ends, length.unwrap_or(Word::FALSE)].into_iter().for_each(|word| self.word(values, word));
    }
}
