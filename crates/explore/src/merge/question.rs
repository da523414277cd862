//! A read set as questions that any state can answer, whatever ids its objects have.

use std::collections::BTreeMap;
use std::ops::Range;

use pathfold_exec::Path;
use pathfold_state::cell::LIVE_BLOCKS;
use pathfold_state::{Key, Location, ObjectId, Origin};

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
        while let Some(object) = key.objects.get_index(self.next_met as usize) {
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
            Self::Met(number) => key.objects[number as usize],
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

/// Puts the current state's answer into the key's words.
pub(super) fn answer(path: &mut Path, question: &Question, key: &mut Key) {
    key.clear();
    match question {
        Question::Slots(slots) => {
            slots.iter().for_each(|&slot| key.value(path, path.state.peek_slot(slot as usize)))
        }
        Question::Object(name, ranges) => {
            let id = name.resolve(key);
            match (key.header(path, &path.state, id), ranges) {
                (false, _) => {}
                (true, None) => key.contents(path, &path.state, id),
                (true, Some(ranges)) => {
                    let object = &path.state[id];
                    key.bytes(path, ranges.iter().cloned().flatten().map(|offset| object.peek(offset)));
                }
            }
        }
        Question::Addresses => {
            for (id, _) in path.state.objects().iter().filter(|(_, object)| object.header.address.is_some()) {
                key.object(id);
                key.header(path, &path.state, id);
            }
        }
        Question::Heap => write_heap(path, key),
        Question::Clauses => {
            let clauses = clauses_about(path, key);
            key.clauses(path, clauses.iter().map(|&at| path.solver.constraints()[at]));
        }
    }
}

pub(crate) fn clauses_about(path: &mut Path, key: &Key) -> Vec<usize> {
    path.solver.connected(&path.values.terms_mut(), &Vec::from_iter(key.symbols.iter().copied()))
}

/// What the end of a run finds without a pointer: the objects in which the entry leaves results, the live
/// blocks with their allocation sites, and the pointers that can keep them from leaking.
fn write_heap(path: &mut Path, key: &mut Key) {
    let results = path.pointer_results();
    key.number(results.len() as u64);
    results.into_iter().for_each(|object| key.object(object));
    if path.state.peek(LIVE_BLOCKS) == 0 {
        return;
    }
    path.ledger.extra_work += path.state.objects().len() as u64 / 16;
    let mut keepers: Vec<_> = path.state.objects().ids().filter(|&id| path.can_keep_blocks(id)).collect();
    keepers.sort_by_key(|&id| (!key.is_shared(id), key.objects.get_index_of(&id).unwrap_or(usize::MAX)));
    for id in keepers {
        let (object, pointers) = (&path.state[id], path.pointer_bytes(id));
        match object.origin {
            Origin::Heap(site) => key.span(site),
            _ if pointers.is_empty() && object.header.background.layers.is_none() => continue,
            _ => key.number(u64::MAX),
        }
        key.object(id);
        key.number(object.has_escaped().into());
        key.placed_bytes(path, &pointers);
        key.background(path, &object.header.background);
    }
}
