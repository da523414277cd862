//! Ibing's merging at function exits (sections II and III of the paper).
//!
//! All paths through one activation share its call context, so only their reduced local contexts need to be
//! compared: what they changed that outlives the frame, and what they learnt about anything live.

use std::collections::BTreeMap;

use pathfold_ir::Id;
use rustc_hash::FxHashMap;

use super::Live;
use super::key::Key;
use crate::machine::{Machine, Step};
use crate::record::Twin;
use crate::state::{Epoch, Frame, Location, ObjectId, Origin, Undo};

/// Past this many words in all, new contexts are not kept, which only costs merges.
const MOST_WORDS: usize = 1 << 24;
const WORDS_PER_CONTEXT: usize = 16;

/// The paper's ContextCache.
#[derive(Default)]
pub(crate) struct ExitCache {
    /// For each activation that can still be returned into, by the time of its entry.
    activations: Vec<(Epoch, Contexts)>,
    words: usize,
}

#[derive(Default)]
struct Contexts {
    seen: FxHashMap<Box<[u32]>, Twin>,
    latest: Option<Twin>,
    words: usize,
}

impl ExitCache {
    /// Backtracking has gone to before these activations.
    pub(crate) fn forget_after(&mut self, epoch: Epoch) {
        while let Some((_, contexts)) = self.activations.pop_if(|(entry, _)| *entry > epoch) {
            self.words -= contexts.words;
        }
    }

    fn contexts(&mut self, entry: Epoch) -> &mut Contexts {
        let found = self.activations.binary_search_by_key(&entry, |&(entry, _)| entry);
        let index = found.unwrap_or_else(|index| {
            self.activations.insert(index, (entry, Contexts::default()));
            index
        });
        &mut self.activations[index].1
    }
}

impl Machine<'_> {
    pub(super) fn merge_by_context(&mut self) -> Step {
        let frame = *self.state.frame();
        let (key, live) = self.reduced_local_context(&frame);
        self.ledger.extra_work += key.words().len() as u64 / 8;
        let contexts = self.exits.contexts(frame.entry.epoch);
        // An earlier path through this exit has been explored to its end, or we would not be here.
        if let Some(twin) = contexts.seen.get(key.words()).cloned() {
            return self.merge_into(&twin, &live);
        }
        let closest = contexts.latest.clone();
        let twin = self.record_merge_point(closest.as_ref(), Some(&live));
        let words = key.words().len() + WORDS_PER_CONTEXT;
        if self.exits.words + words <= MOST_WORDS {
            self.exits.words += words;
            let contexts = self.exits.contexts(frame.entry.epoch);
            contexts.words += words;
            contexts.latest = Some(twin.clone());
            contexts.seen.insert(key.words().into(), twin);
        }
        Ok(())
    }

    fn reduced_local_context(&mut self, frame: &Frame) -> (Key, Live) {
        let mut key = Key::new(frame.entry.at.symbols, frame.entry.objects);
        let mut locations = self.surviving_changes(frame);
        let is_record = self.program.types.scalar(self.program.signature(frame.function).result).is_none();
        locations.extend(
            frame.body.result.filter(|_| !is_record).map(|slot| Location::Slot(frame.slot(slot) as u32)),
        );
        key.number(locations.len() as u64);
        for &location in &locations {
            self.write_location(&mut key, location);
        }
        self.write_new_objects(&mut key, frame.entry.objects);
        locations.extend(key.objects.items().iter().map(|&object| Location::Contents(object)));
        let clauses = self.live_clauses(&key, frame);
        key.clauses(self, &clauses);
        (key, Live { locations, clauses })
    }

    /// Reads the log back to the function's entry, for what differs now and does not die with the frame.
    fn surviving_changes(&self, frame: &Frame) -> Vec<Location> {
        let is_old = |object: ObjectId| object.0 < frame.entry.objects;
        let mut differs = BTreeMap::new();
        // Backwards, so that the value on entry has the last word.
        for undo in self.state.log.since(frame.entry.log).rev() {
            match *undo {
                Undo::Slot(index, old) if index < frame.base => {
                    differs.insert(Location::Slot(index), self.state.peek_slot(index as usize) != old)
                }
                Undo::Byte(object, offset, old) if is_old(object) => differs
                    .insert(Location::Byte(object, offset), self.state.objects[object].peek(offset) != old),
                Undo::Header(object, _) if is_old(object) => differs.insert(Location::Header(object), true),
                _ => None,
            };
        }
        let is_dead = |location| matches!(location, Location::Byte(object, _) if !self.state.objects[object].is_alive());
        differs
            .into_iter()
            .filter(|&(location, differs)| differs && !is_dead(location))
            .map(|(location, _)| location)
            .collect()
    }

    fn write_location(&self, key: &mut Key, location: Location) {
        match location {
            Location::Slot(index) => {
                key.number(u64::from(index) << 2);
                key.value(self, self.state.peek_slot(index as usize));
            }
            Location::Header(object) => {
                key.number((object.index() as u64) << 2 | 1);
                key.header(self, object);
            }
            Location::Byte(object, offset) => {
                key.number((object.index() as u64) << 2 | 2);
                key.number(offset);
                key.bytes(self, [self.state.objects[object].peek(offset)]);
            }
            Location::Contents(_) | Location::Addresses | Location::Heap => {
                unreachable!("the log holds no such change")
            }
        }
    }

    /// The objects made since entry that can still be reached, and where the lost ones were allocated.
    fn write_new_objects(&self, key: &mut Key, old: u32) {
        let addressed: Vec<_> =
            self.state.objects_since(old).filter(|(_, it)| it.header.address.is_some()).collect();
        key.number(addressed.len() as u64);
        addressed.into_iter().for_each(|(object, _)| key.object(object));
        let mut written = 0;
        while let Some(&object) = key.objects.items().get(written) {
            if key.header(self, object) {
                key.contents(self, object);
            }
            written += 1;
        }
        let lost = self
            .state
            .objects_since(old)
            .filter(|&(id, object)| object.is_live_block() && key.objects.get(id).is_none());
        let mut sites: Vec<_> = (lost.map(|(_, object)| &object.origin))
            .filter_map(|origin| if let Origin::Heap(site) = origin { Some(*site) } else { None })
            .collect();
        sites.sort_unstable();
        sites.dedup();
        key.number(sites.len() as u64);
        sites.into_iter().for_each(|site| key.span(site));
    }

    /// The clauses added since entry that bear on a live value, or on any input from before the call.
    fn live_clauses(&mut self, key: &Key, frame: &Frame) -> Vec<usize> {
        let first = frame.entry.constraints as usize;
        let terms = self.terms.get_mut();
        let mentioned = self.solver.constraints()[first..].iter().flat_map(|&clause| terms.symbols(clause));
        let older = mentioned.filter(|symbol| symbol.index < frame.entry.at.symbols);
        let seeds: Vec<_> = older.chain(key.symbols.items().iter().copied()).collect();
        let mut clauses = self.solver.connected(terms, &seeds);
        clauses.retain(|&position| position >= first);
        clauses
    }
}
