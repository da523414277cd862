//! The leak check: when `main` returns, every live block must be reachable from a global.

use pathfold_wire::Kind;
use rustc_hash::FxHashMap;

use crate::explore::Explanation;
use crate::machine::{Machine, Step};
use crate::state::{Background, Life, Location, ObjectId, Origin};
use crate::value::{Byte, Value, Word};

/// A pointer from the first object to the second, on the inputs that meet the condition.
type Link = (ObjectId, ObjectId, Word);

impl Machine<'_> {
    pub(crate) fn check_leaks(&mut self) -> Step {
        if !self.checks(Kind::MemoryLeak) {
            return Ok(());
        }
        self.state.note_read(Location::Heap);
        if self.state.at.live_blocks == 0 {
            return Ok(());
        }
        let reached = self.reachability()?;
        let mut leaks = Vec::new();
        for (id, object) in self.state.objects.iter().filter(|(_, object)| object.is_live_block()) {
            let is_lost = self.not(reached.get(&id).copied().unwrap_or(Word::FALSE));
            if let (Origin::Heap(at), false) = (&object.origin, is_lost == Word::FALSE) {
                leaks.push((*at, is_lost, object.header.size));
            }
        }
        leaks.dedup_by_key(|&mut (at, is_lost, _)| (at, is_lost));
        for (at, is_lost, size) in leaks {
            self.check_and_go_on(Kind::MemoryLeak, is_lost, at, &|machine, example| Explanation {
                message: format!(
                    "the block of {} bytes allocated here is never freed",
                    example.get(machine, size)
                ),
                related: vec![(
                    machine.span(),
                    "main returns here, and no global leads to the block".to_owned(),
                )],
            })?;
        }
        Ok(())
    }

    /// Whether an object's pointers can keep a block from leaking.
    pub(crate) fn can_keep_blocks(&self, id: ObjectId) -> bool {
        let object = &self.state.objects[id];
        object.header.life == Life::Alive && matches!(object.origin, Origin::Global(_) | Origin::Heap(_))
    }

    /// The condition under which each object is reachable.
    fn reachability(&mut self) -> Step<FxHashMap<ObjectId, Word>> {
        let objects = self.state.objects.iter().filter(|&(id, _)| self.can_keep_blocks(id));
        let is_root =
            |object: &crate::state::Object| !object.is_live_block() || object.header.address.is_some();
        let mut pending: Vec<_> = objects.filter(|(_, object)| is_root(object)).map(|(id, _)| id).collect();
        let mut reached: FxHashMap<_, _> = pending.iter().map(|&root| (root, Word::TRUE)).collect();
        let mut conditional: Vec<Link> = Vec::new();
        while let Some(from) = pending.pop() {
            for (to, guard) in self.links_from(from)? {
                let is_certain = guard == Word::TRUE && reached[&from] == Word::TRUE;
                if !is_certain {
                    conditional.push((from, to, guard));
                }
                let old = reached.get(&to).copied();
                if old.is_none() || (is_certain && old != Some(Word::TRUE)) {
                    reached.insert(to, Word::truth(is_certain));
                    pending.push(to);
                }
            }
        }
        // No shortest way to a block passes more blocks than are in doubt.
        for _ in 0..reached.values().filter(|&&condition| condition != Word::TRUE).count() {
            let mut next = reached.clone();
            for &(from, to, guard) in &conditional {
                next.insert(to, self.or(next[&to], self.and(reached[&from], guard)));
            }
            if std::mem::replace(&mut reached, next) == reached {
                break;
            }
        }
        Ok(reached)
    }

    fn links_from(&mut self, from: ObjectId) -> Step<Vec<(ObjectId, Word)>> {
        let object = &self.state.objects[from];
        let mut bytes: Vec<_> = self.pointer_bytes(from).into_iter().map(|(_, byte)| byte).collect();
        add_layered_bytes(&object.header.background, &mut bytes);
        let mut links = Vec::new();
        // The first byte of a pointer stands for all of it.
        for (value, _) in bytes.into_iter().map(Byte::source).filter(|&(_, index)| index == 0) {
            for (guard, alternative) in self.alternatives(value)? {
                if let (Value::Pointer(pointer), 0) = self.byte_of(alternative, 0).source()
                    && self.can_keep_blocks(pointer.object)
                {
                    links.push((pointer.object, guard));
                }
            }
        }
        Ok(links)
    }

    /// The bytes of an object that may belong to a pointer.
    pub(crate) fn pointer_bytes(&self, id: ObjectId) -> Vec<(u64, Byte)> {
        let object = &self.state.objects[id];
        if !object.may_hold_pointers {
            return Vec::new();
        }
        let is_pointer =
            |byte| matches!(byte, Byte::Pointer(..) | Byte::Rare(..)) && self.byte_as_number(byte).is_none();
        object.written_bytes().filter(|&(_, byte)| is_pointer(byte)).collect()
    }
}

fn add_layered_bytes(background: &Background, bytes: &mut Vec<Byte>) {
    for layer in background.layers() {
        bytes.extend(layer.image.bytes.iter().map(|&(_, byte)| byte));
        add_layered_bytes(&layer.image.background, bytes);
    }
}
