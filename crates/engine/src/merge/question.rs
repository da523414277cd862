//! A read set as questions that any state can answer, whatever ids its objects have.

use std::collections::BTreeMap;
use std::ops::Range;

use super::key::Key;
use crate::machine::Machine;
use crate::state::{Location, ObjectId, Origin};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Slots(Vec<u32>),
    /// An object's header, and these of its bytes, or all of them.
    Object(ObjectName, Option<Vec<Range<u64>>>),
    Addresses,
    Heap,
    /// What the path condition says about the symbols in the answers so far.
    Clauses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ObjectName {
    Fixed(ObjectId),
    /// The object that earlier answers mentioned as the nth.
    Met(u32),
}

/// Turns a read set into questions. An object is asked about only after an answer has led to it.
pub(super) struct Questionnaire {
    slots: Option<Vec<u32>>,
    objects: BTreeMap<ObjectId, Option<Vec<Range<u64>>>>,
    asks_addresses: bool,
    /// Those that come last, in reverse.
    closing: Vec<Question>,
    next_met: u32,
}

impl Questionnaire {
    /// `reads` must be sorted.
    pub(super) fn new(reads: &[Location]) -> Self {
        let (mut slots, mut objects) = (Vec::new(), BTreeMap::new());
        for &location in reads {
            match location {
                Location::Slot(index) => slots.push(index),
                Location::Header(object) => _ = objects.insert(object, Some(Vec::new())),
                Location::Contents(object) => _ = objects.insert(object, None),
                Location::Byte(object, offset) => {
                    let ranges: &mut Vec<Range<u64>> =
                        objects.entry(object).or_default().get_or_insert_default();
                    match ranges.last_mut() {
                        Some(last) if last.end == offset => last.end = offset.saturating_add(1),
                        _ => ranges.push(offset..offset.saturating_add(1)),
                    }
                }
                Location::Addresses | Location::Heap => {}
            }
        }
        let asks = |location| reads.binary_search(&location).is_ok();
        let closing =
            [Question::Clauses].into_iter().chain(asks(Location::Heap).then_some(Question::Heap)).collect();
        Self { slots: Some(slots), objects, asks_addresses: asks(Location::Addresses), closing, next_met: 0 }
    }

    /// The next question, given the answers so far.
    pub(super) fn next(&mut self, key: &Key) -> Option<Question> {
        if let Some(slots) = self.slots.take() {
            return Some(Question::Slots(slots));
        }
        if std::mem::take(&mut self.asks_addresses) {
            return Some(Question::Addresses);
        }
        if let Some(first) = self.objects.first_entry().filter(|first| key.is_shared(*first.key())) {
            let (object, ranges) = first.remove_entry();
            return Some(Question::Object(ObjectName::Fixed(object), ranges));
        }
        while let Some(object) = key.objects.items().get(self.next_met as usize) {
            self.next_met += 1;
            if let Some(ranges) = self.objects.remove(object) {
                return Some(Question::Object(ObjectName::Met(self.next_met - 1), ranges));
            }
        }
        self.closing.pop()
    }

    /// Whether every object that was read could be named.
    pub(super) fn is_complete(&self) -> bool {
        self.objects.is_empty()
    }
}

impl ObjectName {
    fn resolve(self, key: &Key) -> ObjectId {
        match self {
            Self::Fixed(object) => object,
            Self::Met(number) => key.objects.items()[number as usize],
        }
    }
}

impl Question {
    /// What the question looks at in the state that gave the answers in `key`.
    pub(super) fn add_locations(&self, key: &Key, locations: &mut Vec<Location>) {
        match self {
            Self::Slots(slots) => locations.extend(slots.iter().copied().map(Location::Slot)),
            Self::Object(name, ranges) => {
                let object = name.resolve(key);
                locations.push(Location::Header(object));
                match ranges {
                    Some(ranges) => locations
                        .extend(ranges.iter().cloned().flatten().map(|at| Location::Byte(object, at))),
                    None => locations.push(Location::Contents(object)),
                }
            }
            Self::Addresses => locations.push(Location::Addresses),
            Self::Heap => locations.push(Location::Heap),
            Self::Clauses => {}
        }
    }

    /// Roughly, in words.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Slots(slots) => slots.len(),
            Self::Object(_, Some(ranges)) => 4 * ranges.len(),
            _ => 0,
        }
    }
}

impl Machine<'_> {
    /// Puts the current state's answer into the key's words.
    pub(super) fn answer(&mut self, question: &Question, key: &mut Key) {
        key.clear();
        match question {
            Question::Slots(slots) => {
                slots.iter().for_each(|&slot| key.value(self, self.state.peek_slot(slot as usize)))
            }
            Question::Object(name, ranges) => {
                let id = name.resolve(key);
                match (key.header(self, id), ranges) {
                    (false, _) => {}
                    (true, None) => key.contents(self, id),
                    (true, Some(ranges)) => {
                        let object = &self.state.objects[id];
                        key.bytes(self, ranges.iter().cloned().flatten().map(|offset| object.peek(offset)));
                    }
                }
            }
            Question::Addresses => {
                for (id, _) in self.state.objects.iter().filter(|(_, object)| object.header.address.is_some())
                {
                    key.object(id);
                    key.header(self, id);
                }
            }
            Question::Heap => self.write_heap(key),
            Question::Clauses => {
                let clauses = self.clauses_about(key);
                key.clauses(self, &clauses);
            }
        }
    }

    pub(super) fn clauses_about(&mut self, key: &Key) -> Vec<usize> {
        self.solver.connected(self.terms.get_mut(), key.symbols.items())
    }

    /// The live blocks with their allocation sites, and the pointers that can keep them from leaking.
    fn write_heap(&mut self, key: &mut Key) {
        if self.state.at.live_blocks == 0 {
            return;
        }
        self.ledger.extra_work += self.state.objects.len() as u64 / 16;
        let mut keepers: Vec<_> = self.state.objects.ids().filter(|&id| self.can_keep_blocks(id)).collect();
        keepers.sort_by_key(|&id| (!key.is_shared(id), key.objects.get(id).unwrap_or(u32::MAX)));
        for id in keepers {
            let (object, pointers) = (&self.state.objects[id], self.pointer_bytes(id));
            match object.origin {
                Origin::Heap(site) => key.span(site),
                _ if pointers.is_empty() && object.header.background.layers.is_none() => continue,
                _ => key.number(u64::MAX),
            }
            key.object(id);
            key.number(object.header.address.is_some().into());
            key.placed_bytes(self, &pointers);
            key.background(self, &object.header.background);
        }
    }
}
