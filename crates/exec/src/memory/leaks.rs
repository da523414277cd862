//! The leak check: when a run ends, something that is still there must lead to every live block.

use pathfold_ir::{Slot, SlotId, Span};
use pathfold_state::cell::LIVE_BLOCKS;
use pathfold_state::{Byte, Fate, Life, Location, ObjectId, Origin, Pointer, Value, Word};
use pathfold_wire::Kind;
use rustc_hash::FxHashMap;

use crate::{Explanation, Machine, Notice, Path, Step};

/// A pointer from the first object to the second, on the inputs that meet the condition.
type Link = (ObjectId, ObjectId, Word);

impl Machine<'_, '_> {
    /// At `exit`, where the variables of all calls under way still hold their blocks.
    pub fn check_leaks(&mut self) -> Step {
        if !self.may_leak() {
            return Ok(());
        }
        let slots = self.holding_slots(self.state.running());
        let held: Vec<_> = slots.into_iter().map(|slot| self.state.slot(slot)).collect();
        self.report_leaks(held, false, "the program ends here, and no variable leads to the block")
    }

    /// What the other threads hold while they run, and what they have left for whoever joins them.
    fn held_by_threads(&self) -> Vec<Value> {
        let mut held = Vec::new();
        for (number, thread) in
            self.state.has_threads().then(|| &self.state.roster().threads).into_iter().flatten().enumerate()
        {
            held.extend(
                thread.result.filter(|_| thread.fate == Fate::Joinable).iter().chain(&thread.specific),
            );
            if number != self.state.running() && !thread.has_ended() {
                held.extend(
                    self.holding_slots(number).into_iter().map(|slot| self.state.stack(number).slot(slot)),
                );
            }
        }
        held
    }

    fn holding_slots(&self, thread: usize) -> Vec<usize> {
        let mut slots = Vec::new();
        for activation in self.activations_of(thread) {
            let (frame, at) = (activation.frame, activation.span());
            let liveness = self.code.liveness(frame);
            let instrs = &frame.body.nodes[activation.node].instrs;
            let done = instrs
                .iter()
                .take_while(|&it| !activation.instr.is_some_and(|own| std::ptr::eq(own, it)))
                .count();
            let holds = |&(id, slot): &(SlotId, &Slot)| match slot.name {
                // A variable has no value yet while its own initialiser runs.
                Some(_)
                    if instrs[done..].iter().any(|it| it.op.result() == Some(id))
                        && is_within(slot.span, frame.body.nodes[activation.node].span) =>
                {
                    false
                }
                Some(_) => is_within(at, slot.scope) || frame.body.parameters.contains(&id),
                None => {
                    liveness.is_live(activation.node, id)
                        || instrs[..done].iter().any(|it| it.op.result() == Some(id))
                }
            };
            slots.extend(frame.body.slots.iter().filter(holds).map(|(id, _)| frame.slot(id)));
        }
        slots
    }

    /// When the entry function returns, its caller holds the result and all that it has passed.
    pub(crate) fn check_leaks_at_return(&mut self, result: Option<Value>) -> Step {
        if !self.may_leak() {
            return Ok(());
        }
        let remark = match self.program.functions[self.entry].name.as_str() {
            "main" => "main returns here, and no global leads to the block".to_owned(),
            _ if self.is_sequence() => {
                "after the last call, neither a global nor a result leads to the block".to_owned()
            }
            name => format!("{name} returns here, and nothing that its caller has leads to the block"),
        };
        self.report_leaks(Vec::from_iter(result), true, &remark)
    }

    fn may_leak(&mut self) -> bool {
        if self.checks(Kind::MemoryLeak) {
            self.state.note_read(Location::Heap);
        }
        self.checks(Kind::MemoryLeak) && self.state.peek(LIVE_BLOCKS) > 0
    }

    fn report_leaks(&mut self, mut held: Vec<Value>, has_returned: bool, remark: &str) -> Step {
        held.extend(self.held_by_threads());
        let reached = self.reachability(&held, has_returned && self.is_alone())?;
        let mut leaks = Vec::new();
        for (id, object) in self.state.objects().iter().filter(|(_, object)| object.is_live_block()) {
            let is_lost = self.not(reached.get(&id).copied().unwrap_or(Word::FALSE));
            if let (Origin::Heap(at), false) = (&object.origin, is_lost == Word::FALSE) {
                leaks.push((*at, is_lost, object.header.size, id));
            }
        }
        leaks.dedup_by_key(|&mut (at, is_lost, ..)| (at, is_lost));
        for (at, is_lost, size, id) in leaks {
            self.notice(Notice::Access(Pointer::to(id), Word::size(0)));
            self.check_and_go_on(Kind::MemoryLeak, is_lost, at, &|path, example| Explanation {
                message: format!(
                    "the block of {} bytes allocated here is never freed",
                    example.get(path, size)
                ),
                related: vec![(path.span(), remark.to_owned())],
            })?;
        }
        Ok(())
    }

    /// The condition under which each object is reachable.
    fn reachability(&mut self, held: &[Value], has_returned: bool) -> Step<FxHashMap<ObjectId, Word>> {
        let objects = self.state.objects().iter().filter(|&(id, _)| self.can_keep_blocks(id));
        let roots = objects.filter(|(_, object)| !object.is_live_block() || object.has_escaped());
        let mut pending: Vec<_> = roots.map(|(id, _)| id).collect();
        pending.push(ObjectId::NULL);
        let mut reached: FxHashMap<_, _> = pending.iter().map(|&root| (root, Word::TRUE)).collect();
        let mut conditional: Vec<Link> = Vec::new();
        while let Some(from) = pending.pop() {
            // The null object stands for whoever holds the values.
            let links =
                if from == ObjectId::NULL { self.links_in(held.to_vec())? } else { self.links_from(from)? };
            for (to, guard) in links {
                if !self.can_keep_blocks(to) {
                    if has_returned && matches!(self.state[to].origin, Origin::Stack { .. }) {
                        continue;
                    }
                    // To merging, the heap's shape has this link only once there is a block.
                    self.state.note_read(Location::Contents(from));
                }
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
        if !self.can_keep_blocks(from) {
            self.state.note_read(Location::Contents(from));
        }
        // The first byte of a pointer stands for all of it.
        let bytes = self.pointer_bytes(from).into_iter().map(|(_, byte)| byte.source());
        let mut links = self.links_in(bytes.filter(|it| it.1 == 0).map(|it| it.0).collect())?;
        for (shows, pointer) in self.pointers_in_layers(from) {
            let own = self.links_in(vec![pointer])?;
            links.extend(own.into_iter().map(|(to, guard)| (to, self.and(shows, guard))));
        }
        Ok(links)
    }

    fn links_in(&mut self, values: Vec<Value>) -> Step<Vec<(ObjectId, Word)>> {
        let mut links = Vec::new();
        for value in values {
            for (guard, alternative) in self.alternatives(value)? {
                if let (Value::Pointer(pointer), 0) = self.byte_of(alternative, 0).source()
                    && self.state.objects().get(pointer.object).is_some()
                    && self.state.header(pointer.object).life == Life::Alive
                {
                    links.push((pointer.object, guard));
                }
            }
        }
        Ok(links)
    }
}

impl Path<'_> {
    /// Whether an object's pointers can keep a block from leaking.
    pub fn can_keep_blocks(&self, id: ObjectId) -> bool {
        let object = &self.state[id];
        object.header.life == Life::Alive
            && matches!(object.origin, Origin::Global(_) | Origin::Heap(_) | Origin::Input(_))
    }

    /// The bytes of an object that may belong to a pointer.
    pub fn pointer_bytes(&self, id: ObjectId) -> Vec<(u64, Byte)> {
        let object = &self.state[id];
        if !object.may_hold_pointers() {
            return Vec::new();
        }
        object.written_bytes().filter(|&(_, byte)| self.may_be_of_pointer(byte)).collect()
    }

    pub(super) fn may_be_of_pointer(&self, byte: Byte) -> bool {
        matches!(byte, Byte::Pointer(..) | Byte::Compound(..)) && self.byte_as_number(byte).is_none()
    }
}

fn is_within(inner: Span, outer: Span) -> bool {
    inner.file == outer.file && (outer.start..=outer.end).contains(&inner.start)
}
