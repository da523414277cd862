//! The size of the stack. Each frame counts as the least that GCC gives it without optimising, so an overflow
//! that is reported is real. The library's frames count as nothing.
//!
//! A call reads only a coarse upper bound on the stack in use. So the exact length of an array keeps paths from
//! merging only near the limit.

use pathfold_ir::{Body, FunctionId, Slot};
use pathfold_state::cell::{STACK_CEILING, STACK_GROWTH};
use pathfold_state::{Value, Values, Word};
use pathfold_wire::Kind;

use crate::{Machine, Path, Step};

/// Blocks up to this size all raise the bound alike.
const GRAIN: u64 = 1024;

impl<'p> Machine<'_, 'p> {
    /// A frame that alone is too large is reported at its variable, and counts as empty from then on.
    #[inline]
    fn counted_size(&self, body: &Body) -> u64 {
        if body.frame_size > self.stack_size() { Body::EMPTY_FRAME } else { body.frame_size }
    }

    /// The bound for a new frame.
    #[inline]
    pub(super) fn ceiling_above(&mut self, body: &Body) -> u64 {
        let below = if self.state.at().depth == 0 { 0 } else { self.state.get(STACK_CEILING) };
        below.saturating_add(self.counted_size(body))
    }

    #[inline]
    pub(super) fn check_room_for_call(&mut self, function: FunctionId, body: &Body) -> Step {
        if self.ceiling_above(body) <= self.stack_size() || !self.checks_stack() {
            return Ok(());
        }
        let (size, used) = (self.counted_size(body), self.stack_in_use());
        self.check(Kind::StackOverflow, self.overflows(used, Word::size(size)), |path, example| {
            let (name, limit) = (|id: FunctionId| &path.program.functions[id].name, path.stack_limit());
            let calls = |id| path.state.frames().filter(|frame| frame.function == id).count();
            let suspects = [function, path.state.frame().function];
            match suspects.into_iter().find(|&id| calls(id) > 1) {
                Some(id) => {
                    format!(
                        "the recursion goes too deep: {} unfinished calls of {} fill {limit}",
                        calls(id),
                        name(id)
                    )
                }
                None => {
                    let (name, used) = (name(function), example.get(path, used));
                    format!(
                        "{name} needs {size} bytes for its variables, but {used} bytes of {limit} are in use"
                    )
                }
            }
        })
    }

    /// Before a variable of fixed size begins its life. The path goes on, so that later faults are found too.
    #[inline]
    pub(crate) fn check_room_for_variable(&mut self, slot: &Slot) -> Step {
        let body = self.state.frame().body;
        if body.frame_size <= self.stack_size() || !self.checks_stack() {
            return Ok(());
        }
        let size = |slot: &Slot| slot.name.as_ref().and(self.program.types.size(slot.ty)).unwrap_or_default();
        let largest = body.slots.values().max_by_key(|slot| size(slot));
        let (own, name) = (size(slot), slot.name.as_deref().unwrap_or_default());
        let is_enough = own > self.stack_size();
        let fault = Word::truth(is_enough || largest.is_some_and(|largest| std::ptr::eq(largest, slot)));
        self.check_and_go_on(Kind::StackOverflow, fault, self.caret(), &|path, _| {
            let need = if is_enough {
                format!("{name} needs {own} bytes")
            } else {
                format!("{name} and the other variables need {} bytes", body.frame_size)
            };
            format!("{need}, more than {}: make {name} static, or use malloc", path.stack_limit()).into()
        })?;
        Ok(())
    }

    /// Takes room for a variable-length array of this name, or for `alloca`.
    pub(crate) fn grow_stack(&mut self, name: Option<&str>, size: Word) -> Step {
        if !self.checks_stack() || self.state.frame().is_built_in {
            return Ok(());
        }
        self.begin_attempt();
        let coarse = self.coarse_size(size);
        if self.state.get(STACK_CEILING).saturating_add(coarse) > self.stack_size() {
            let used = self.stack_in_use();
            let fault = self.overflows(used, size);
            if self.may(fault)? {
                // The block is left out of the count, or each later call would be blamed for it again.
                return self.check(Kind::StackOverflow, fault, |path, example| {
                    let what = name.map_or_else(|| format!("`{}`", path.excerpt()), |it| format!("the array {it}"));
                    let (size, limit) = (example.get(path, size), path.stack_limit());
                    format!("{what} needs {size} bytes, more than is left of {limit}: limit its size, or use malloc")
                });
            }
        }
        let (ceiling, Path { state, values, .. }) = (self.state.get(STACK_CEILING), &mut *self.path);
        state.update(STACK_GROWTH, |old| values.add(growth(values, old), size).into());
        state.set(STACK_CEILING, ceiling.saturating_add(coarse));
        Ok(())
    }

    /// A variable-length array has ended. Blocks of these sizes remain in the frame.
    pub(crate) fn shrink_stack(&mut self, sizes: &[Word]) {
        let (frame, depth) = (*self.state.frame(), self.state.at().depth);
        let below = if depth == 1 { 0 } else { self.state.get(STACK_CEILING.at_depth(depth - 1)) };
        let (mut growth, mut ceiling) = (Word::size(0), below.saturating_add(self.counted_size(frame.body)));
        for &size in sizes {
            (growth, ceiling) = (self.add(growth, size), ceiling.saturating_add(self.coarse_size(size)));
        }
        let ceiling = ceiling.min(self.state.get(STACK_CEILING));
        self.state.update(STACK_GROWTH, |_| growth.into());
        self.state.update(STACK_CEILING, |_| ceiling);
    }

    fn checks_stack(&self) -> bool {
        self.checks(Kind::StackOverflow) && self.settings.is_pedantic
    }

    fn coarse_size(&mut self, size: Word) -> u64 {
        self.range(size).1.max(GRAIN).checked_next_power_of_two().unwrap_or(u64::MAX)
    }

    /// Adds up all frames, and lowers the bound to what that shows.
    fn stack_in_use(&mut self) -> Word {
        let mut used = Word::size(0);
        for depth in 1..=self.state.at().depth {
            let fixed = Word::size(self.counted_size(self.state.frame_at(depth).body));
            let grown = self.state.get(STACK_GROWTH.at_depth(depth));
            used = self.add(used, self.add(fixed, growth(self, grown)));
        }
        self.ledger.extra_work += u64::from(self.state.at().depth) / 8;
        let ceiling = self.range(used).1.min(self.state.get(STACK_CEILING));
        self.state.set(STACK_CEILING, ceiling);
        used
    }

    fn overflows(&self, used: Word, more: Word) -> Word {
        let limit = Word::size(self.stack_size());
        self.or(self.below(limit, used), self.below(self.sub(limit, used), more))
    }
}

impl Path<'_> {
    /// That of the current thread.
    #[inline]
    fn stack_size(&self) -> u64 {
        let usual = self.options().stack_size;
        if self.state.running() == 0 { usual } else { self.state.thread().stack_size.unwrap_or(usual) }
    }

    fn stack_limit(&self) -> String {
        match self.stack_size() {
            bytes if bytes % (1 << 20) == 0 => format!("the stack's {} MiB", bytes >> 20),
            bytes => format!("the stack's {bytes} bytes"),
        }
    }
}

fn growth(values: &Values, held: Value) -> Word {
    values.as_number(held, 64).map_or(Word::size(0), |number| number.bits)
}
