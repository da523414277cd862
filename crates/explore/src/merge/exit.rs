//! Ibing's merging at function exits (sections II and III of the paper).
//!
//! All paths through one activation share its call context, so only their reduced local contexts need to be
//! compared: what they changed that outlives the frame, and what they learnt about anything live.

use std::collections::BTreeMap;

use pathfold_exec::{Path, Step};
use pathfold_ir::Id;
use pathfold_state::cell::SYMBOLS;
use pathfold_state::{Byte, Compound, Epoch, Frame, Key, Location, Object, ObjectId, Origin, Undo};
use pathfold_wire::TreeId;
use rustc_hash::FxHashMap;

use crate::Live;
use crate::policy::{EXIT_WORDS_PER_WORK, MOST_EXIT_WORDS};
use crate::search::Search;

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
    seen: FxHashMap<Box<[u32]>, TreeId>,
    latest: Option<TreeId>,
    words: usize,
}

impl ExitCache {
    fn remember(&mut self, entry: Epoch, key: &Key, point: TreeId) {
        let words = key.words().len() + WORDS_PER_CONTEXT;
        if self.words + words <= MOST_EXIT_WORDS {
            self.words += words;
            let contexts = self.contexts(entry);
            (contexts.words, contexts.latest) = (contexts.words + words, Some(point));
            contexts.seen.insert(key.words().into(), point);
        }
    }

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

impl Search {
    pub(super) fn merge_by_context(&mut self, path: &mut Path) -> Step {
        let frame = *path.state.frame();
        let (context, live) = reduced_local_context(path, &frame);
        path.ledger.extra_work += context.words().len() as u64 / EXIT_WORDS_PER_WORK;
        let Contexts { seen, latest, .. } = self.exits.contexts(frame.entry.epoch);
        // An earlier path through this exit has been explored to its end, or we would not be here.
        if let Some(&twin) = seen.get(context.words()) {
            return self.prune(path, twin, &live);
        }
        let closest = *latest;
        let point = self.tell(|it| it.merge_point(path, closest, Some(&live)));
        self.exits.remember(frame.entry.epoch, &context, point);
        Ok(())
    }
}

fn reduced_local_context(path: &mut Path, frame: &Frame) -> (Key, Live) {
    let mut key = Key::new(frame.entry.at.get(SYMBOLS), frame.entry.objects);
    let mut locations = surviving_changes(path, frame);
    let is_record = path.program.types.scalar(path.program.signature(frame.function).result).is_none();
    locations
        .extend(frame.body.result.filter(|_| !is_record).map(|slot| Location::Slot(frame.slot(slot) as u32)));
    key.number(locations.len() as u64);
    for &location in &locations {
        write_location(path, &mut key, location);
    }
    write_new_objects(path, &mut key, frame.entry.objects);
    locations.extend(key.objects.iter().map(|&object| Location::Contents(object)));
    let clauses = live_clauses(path, &key, frame);
    key.clauses(path, clauses.iter().map(|&at| path.solver.constraints()[at]));
    (key, Live { locations, clauses })
}

/// Reads the log back to the function's entry, for what differs now and does not die with the frame.
fn surviving_changes(path: &Path, frame: &Frame) -> Vec<Location> {
    let is_old = |object: ObjectId| object.0 < frame.entry.objects;
    let mut differs = BTreeMap::new();
    // Backwards, so that the value on entry has the last word.
    for undo in path.state.log().since(frame.entry.log).rev() {
        match *undo {
            Undo::Slot(index, old) if index < frame.base => {
                differs.insert(Location::Slot(index), path.state.peek_slot(index as usize) != old)
            }
            Undo::Byte(object, offset, old) if is_old(object) => {
                differs.insert(Location::Byte(object, offset), path.state[object].peek(offset) != old)
            }
            Undo::Header(object, _) if is_old(object) => differs.insert(Location::Header(object), true),
            _ => None,
        };
    }
    let is_dead = |location| matches!(location, Location::Byte(object, _) if !path.state[object].is_alive());
    differs
        .into_iter()
        .filter(|&(location, differs)| differs && !is_dead(location))
        .map(|(location, _)| location)
        .collect()
}

fn write_location(path: &Path, key: &mut Key, location: Location) {
    match location {
        Location::Slot(index) => {
            key.number(u64::from(index) << 2);
            key.value(path, path.state.peek_slot(index as usize));
        }
        Location::Header(object) => {
            key.number((object.index() as u64) << 2 | 1);
            key.header(path, &path.state, object);
        }
        Location::Byte(object, offset) => {
            key.number((object.index() as u64) << 2 | 2);
            key.number(offset);
            key.bytes(path, [path.state[object].peek(offset)]);
        }
        Location::Contents(_) | Location::Addresses | Location::Heap => {
            unreachable!("the log holds no such change")
        }
    }
}

/// The objects made since entry that can still be reached, and where the lost ones were allocated.
fn write_new_objects(path: &Path, key: &mut Key, old: u32) {
    let keeps_blocks = |id, object: &Object| {
        let has_pointers = || object.header.background.layers.is_some() || holds_made_pointer(path, id);
        path.can_keep_blocks(id) && !object.is_live_block() && has_pointers()
    };
    let roots: Vec<_> =
        path.state.objects_since(old).filter(|&(id, it)| it.has_escaped() || keeps_blocks(id, it)).collect();
    key.number(roots.len() as u64);
    roots.into_iter().for_each(|(object, _)| key.object(object));
    let mut written = 0;
    while let Some(&object) = key.objects.get_index(written) {
        if key.header(path, &path.state, object) {
            key.contents(path, &path.state, object);
        }
        written += 1;
    }
    let lost = path
        .state
        .objects_since(old)
        .filter(|&(id, object)| object.is_live_block() && !key.objects.contains(&id));
    let mut sites: Vec<_> = (lost.map(|(_, object)| &object.origin))
        .filter_map(|origin| if let Origin::Heap(site) = origin { Some(*site) } else { None })
        .collect();
    sites.sort_unstable();
    sites.dedup();
    key.number(sites.len() as u64);
    sites.into_iter().for_each(|site| key.span(site));
}

fn holds_made_pointer(path: &Path, object: ObjectId) -> bool {
    let is_lazy =
        |byte| matches!(byte, Byte::Compound(id, _) if matches!(path.compound(id), Compound::Lazy(_)));
    path.pointer_bytes(object).into_iter().any(|(_, byte)| !is_lazy(byte))
}

/// The clauses added since entry that bear on a live value, or on any input from before the call.
fn live_clauses(path: &mut Path, key: &Key, frame: &Frame) -> Vec<usize> {
    let first = frame.entry.constraints as usize;
    let terms = &mut *path.values.terms_mut();
    let mentioned = path.solver.constraints()[first..].iter().flat_map(|&clause| terms.symbols(clause));
    let older = mentioned.filter(|symbol| symbol.index < frame.entry.at.get(SYMBOLS));
    let seeds: Vec<_> = older.chain(key.symbols.iter().copied()).collect();
    let mut clauses = path.solver.connected(terms, &seeds);
    clauses.retain(|&position| position >= first);
    clauses
}
