//! Spin loops. A thread spins if it comes back to the very state when it runs by itself, in a loop that could end.

use pathfold_flow::{Drift, LoopId};
use pathfold_ir::{NodeId, Span};
use pathfold_state::cell::PATH;
use pathfold_state::{Byte, Gate, Mark, ObjectId, Origin, Undo, Wait};

use super::Readiness;
use super::look::Look;
use crate::{Path, Step};

/// A loop that waits for something has few operations, even if it looks at an array.
const LONGEST_SPIN: u32 = 512;

#[derive(Clone, Copy)]
pub(super) struct Spin {
    pub(super) thread: usize,
    pub(super) at: Span,
    /// Whether it looks at anything that another thread could change.
    pub(super) is_waiting: bool,
    /// Whether another thread could see it change something for a moment.
    pub(super) is_restless: bool,
    /// Whether it lets a blocked thread go on for a moment.
    pub(super) frees_others: bool,
}

impl<'p> Path<'p> {
    /// Those of the first of these threads, up to one that does not spin.
    pub(super) fn find_spins(&mut self, threads: &[usize]) -> Step<Vec<Spin>> {
        let mut spins = Vec::new();
        for &thread in threads {
            let Some(outer) = self.loop_to_wait_in(thread) else { break };
            let Some(spin) = self.look_at(thread, |look| look.find_spin(outer))? else { break };
            spins.push(spin);
        }
        Ok(spins)
    }

    /// The outermost one that the thread is in, with its depth.
    pub(super) fn loop_to_wait_in(&self, thread: usize) -> Option<(u32, LoopId)> {
        let depths = (1..=self.state.stack(thread).at.depth).rev();
        let outermost = self.activations_of(thread).zip(depths).filter_map(|(it, depth)| {
            let may_wait = |&of: &LoopId| {
                self.code.drift(it.frame, of) == Drift::None && self.code.loop_can_end(it.frame, of)
            };
            Some((depth, self.code.loops(it.frame).around(it.node).filter(may_wait).last()?))
        });
        outermost.last()
    }

    /// Whether a thread is in a loop that has no way out, and so is meant to run for ever.
    pub fn has_endless_thread(&self) -> bool {
        let threads = self.state.roster().threads.iter().enumerate().filter(|it| !it.1.has_ended());
        let mut activations = threads.flat_map(|it| self.activations_of(it.0));
        activations.any(|it| {
            self.code.loops(it.frame).around(it.node).any(|of| !self.code.loop_can_end(it.frame, of))
        })
    }

    pub(super) fn is_shared(&self, object: ObjectId) -> bool {
        self.state
            .objects()
            .get(object)
            .is_some_and(|it| it.may_be_pointed_to() || !matches!(it.origin, Origin::Stack { .. }))
    }

    fn has_changed_byte(&self, object: ObjectId, offset: u64, old: Byte) -> bool {
        self.state.objects().get(object).filter(|it| it.is_alive()).is_some_and(|object| {
            let seen = |byte| if byte == Byte::Background { object.header.background.fill } else { byte };
            seen(old) != seen(object.peek(offset))
        })
    }

    /// Whether the current thread, which has not been switched since, is where it was, and so is all that it may read.
    fn is_back_at(&self, mark: &Mark) -> bool {
        let live: Vec<_> = self
            .activations()
            .flat_map(|it| {
                self.live_slots(&it).read.iter().map(|&slot| it.frame.slot(slot)).collect::<Vec<_>>()
            })
            .collect();
        let is_change = |undo: &Undo| match *undo {
            Undo::Slot(index, old) => {
                let index = index as usize;
                (index < PATH.len() || live.contains(&index)) && self.state.peek_slot(index) != old
            }
            Undo::Byte(object, offset, old) => self.has_changed_byte(object, offset, old),
            Undo::Header(object, _) => object.0 < mark.objects,
            Undo::Frame(index, ref old) if index < mark.at.depth => {
                let new = self.state.frame_at(index + 1);
                (old.function, old.call_site()) != (new.function, new.call_site())
            }
            Undo::Frame(..) | Undo::Roster(_) => false,
        };
        !self.state.log().since(mark.log).any(is_change)
            && !self.state.objects_since(mark.objects).any(|it| it.1.is_alive())
    }

    fn position(&self) -> (u32, NodeId, u32, bool) {
        let (at, pause) = (self.state.at(), self.state.thread().pause);
        (at.depth, at.node, at.instr, pause.is_some_and(|it| it.gate == Gate::Synchronising))
    }
}

impl Look<'_, '_> {
    fn find_spin(&mut self, outer: (u32, LoopId)) -> Step<Option<Spin>> {
        let (thread, before) = (self.path.state.running(), self.path.state.roster().clone());
        let is_blocked = |path: &Path, other| path.readiness(other) >= Readiness::Spurious;
        let blocked: Vec<_> = (0..before.threads.len()).filter(|&it| is_blocked(self.path, it)).collect();
        let (start, position) = (self.path.mark(), self.path.position());
        let mut spin =
            Spin { thread, at: self.path.span(), is_waiting: false, is_restless: false, frees_others: false };
        let (mut rounds, mut level) = (0, (u32::MAX, 0));
        for _ in 0..LONGEST_SPIN {
            let wait = self.path.state.thread().wait();
            let held = self.path.state.thread().held.len();
            if !self.advance()? || is_blocked(self.path, thread) {
                break;
            }
            let (path, at) = (&*self.path, self.path.state.at());
            let is_shared_change = |undo: &Undo| match *undo {
                Undo::Byte(object, offset, old) => {
                    path.is_shared(object) && path.has_changed_byte(object, offset, old)
                }
                _ => false,
            };
            // A lock that was only tried may make another's try fail.
            spin.is_restless |= (matches!(wait, Some(Wait::Use(_))) && path.state.thread().held.len() > held)
                || path.state.log().since(start.log).any(is_shared_change);
            spin.frees_others |= blocked.iter().any(|&it| !is_blocked(path, it));
            let loops = path.loops();
            if at.depth < outer.0 || (at.depth == outer.0 && !loops.contains(outer.1, at.node)) {
                break;
            }
            if let Some(of) =
                loops.innermost(at.node).filter(|&of| loops.head(of) == at.node && at.instr == 0)
            {
                rounds += u32::from((at.depth, of) == outer);
                if rounds > 1 || !path.code.loop_can_end(path.state.frame(), of) {
                    break;
                }
                let own = (at.depth, loops.around(at.node).count());
                (level, spin.at) = if own < level { (own, path.loop_span(of)) } else { (level, spin.at) };
            }
            let (old, new) = (&before.threads[thread], path.state.thread());
            if path.position() == position
                && level.0 != u32::MAX
                && (&old.held, old.sleep, &old.specific) == (&new.held, new.sleep, &new.specific)
                && path.is_back_at(&start)
            {
                spin.is_waiting = path.threading.footprint.iter().any(|it| {
                    path.is_shared(it.1.object)
                        && !matches!(path.state[it.1.object].origin, Origin::Library(_))
                });
                return Ok(Some(spin));
            }
        }
        Ok(None)
    }
}
