//! Running one thread, and the places at which it pauses.

use pathfold_ir::{Call, Callee, Node, NodeKind, Op, Terminator};
use pathfold_state::cell::{FORKS, IS_LOOK_DUE, SPARED_FORKS};
use pathfold_state::{Gate, Origin, Pause, Thread, Value, Wait};

use super::{Readiness, Role, Touch};
use crate::{Assumption, Halt, Machine, Next, Path, Step};

/// A thread that does not synchronise pauses after so many operations, and then after twice as many each time. So a spin
/// on a plain variable is soon seen, and a long computation has few pauses.
const FIRST_SLICE: u64 = 256;
const MOST_DOUBLINGS: u32 = 9;

impl<'p> Machine<'_, 'p> {
    /// What [`Self::run_node`] does for a path without threads. The thread may pause before any instruction.
    pub fn run_thread(&mut self) -> Step<Next> {
        let node = &self.state.frame().body.nodes[self.state.at().node];
        loop {
            let op = node.instrs.get(self.state.at().instr as usize).map(|instr| &instr.op);
            if self.state.roster().gate == Gate::Before && !self.pass_gate(node, op) {
                return Ok(Next::Moved);
            }
            let (instruction, tally) = (self.this_instruction(), self.state.roster().tally);
            self.threading.has_narrowed = false;
            let next = self.run_operation(node, op);
            let is_last = matches!(next, Err(Halt::PathEnded)) || self.threading.has_narrowed;
            if is_last && tally.operations > tally.operations_at_choice + 1 && self.may_be_stopped() {
                self.contest(instruction);
            }
            let next = next?;
            self.state.roster_mut().gate = Gate::Before;
            match next {
                Some(next) => return Ok(next),
                None if self.state.at().arriving => return Ok(Next::Moved),
                None => self.state.pass_instruction(),
            }
        }
    }

    /// Gives what is left to do, if that was the node's terminator.
    fn run_operation(&mut self, node: &'p Node, op: Option<&'p Op>) -> Step<Option<Next>> {
        match op {
            None if let (Terminator::Jump(next), false) =
                (&node.terminator, self.state.peek(IS_LOOK_DUE)) =>
            {
                return Ok(Some(Next::Node(*next)));
            }
            None => return self.leave_node(&node.terminator).map(Some),
            Some(op @ Op::Call(call)) if self.is_plain_library_call(call) => {
                self.call_library_in_thread(op)?
            }
            Some(op @ (Op::Load { .. } | Op::Store { .. })) => self.execute(op)?,
            Some(op) if self.execute_quickly(op, true).is_none() => self.execute(op)?,
            Some(_) => {}
        }
        self.end_attempt();
        Ok(None)
    }

    fn is_plain_library_call(&self, call: &Call) -> bool {
        let callee = match call.callee {
            Callee::Direct(callee) => callee,
            Callee::Indirect(pointer) => match self.peek_any_operand(pointer) {
                Value::Pointer(it) if let Origin::Function(callee) = self.state[it.object].origin => callee,
                // It may be either, and a body's call reads none of the library's state.
                _ => return true,
            },
        };
        let callee = &self.program.functions[callee];
        callee.body.is_none() && !self.code.library.synchronises(&callee.name)
    }

    /// Gives whether the thread goes on.
    fn pass_gate(&mut self, node: &Node, op: Option<&Op>) -> bool {
        if let Some(wait) = self.reason_to_pause(node, op) {
            self.pause(wait, Gate::Running);
            return false;
        }
        let roster = self.state.roster_mut();
        (roster.gate, roster.tally.operations) = (Gate::Running, roster.tally.operations + 1);
        true
    }

    fn reason_to_pause(&self, node: &Node, op: Option<&Op>) -> Option<Wait> {
        let (at, tally) = (self.state.at(), &self.state.roster().tally);
        if self.threading.is_looking {
            return Some(Wait::Nothing);
        } else if self.state.thread().atomic_depth > 0 {
            return None;
        } else if let Some(given) = &self.given {
            return given.script.is_turn_over(tally).then_some(Wait::Slice);
        }
        if at.instr == 0 && node.kind == NodeKind::Connector {
            // Paths that have forked may meet here.
            if self.state.peek(FORKS) != tally.forks_at_choice {
                return Some(Wait::Nothing);
            } else if tally.operations - tally.operations_at_choice
                >= FIRST_SLICE << tally.slices.min(MOST_DOUBLINGS)
            {
                return Some(Wait::Slice);
            }
        }
        let ends_program = op.is_none() && at.depth == 1 && self.state.running() == 0 && self.is_at_return();
        (!self.is_alone() && (ends_program || self.is_at_contested(op))).then_some(Wait::Nothing)
    }

    /// The first call of the thread library on a path makes the roster, and is then run again. Gives whether it goes on.
    pub fn begin_threads(&mut self) -> Step<bool> {
        if self.is_inside_a_look() && !self.threading.is_looking {
            return Err(Halt::PathEnded);
        } else if self.state.has_threads() {
            return Ok(true);
        } else if !self.runs_threads() {
            return self.unsupported("threads and their locks, which only `check` and `run` follow");
        }
        self.escape()?;
        // The calls under way have had a fork now, so that their returns release no mark.
        self.state.update(FORKS, |forks| forks + 1);
        self.state.update(SPARED_FORKS, |forks| forks + 1);
        let (first, forks, at) = (Thread::new(self.entry), self.state.peek(FORKS), self.state.at());
        let roster = self.state.roster_mut();
        (roster.threads, roster.unfinished, roster.tally.forks_at_choice) = (vec![first.into()], 1, forks);
        self.given.iter_mut().for_each(|given| given.script.begin());
        self.state.move_to(at.node, at.instr);
        Ok(false)
    }

    /// A call must get past this before it does anything that synchronises. If it does not, the thread has paused, and
    /// the call is run again when it may go on.
    pub fn synchronise(&mut self, wait: Wait) -> bool {
        let roster = self.state.roster();
        if roster.gate != Gate::Synchronising {
            let may_pause = match &self.given {
                _ if self.threading.is_looking => true,
                _ if self.state.thread().atomic_depth > 0 => false,
                Some(given) => {
                    given.script.is_turn_over(&roster.tally)
                        || (wait == Wait::Yield && given.script.is_free())
                }
                None => !self.is_alone(),
            };
            if may_pause || self.readiness_for(self.state.running(), wait) != Readiness::Ready {
                self.pause(wait, Gate::Synchronising);
                return false;
            }
            let roster = self.state.roster_mut();
            (roster.gate, roster.tally.operations) = (Gate::Synchronising, roster.tally.operations + 1);
        }
        if wait != Wait::Yield {
            self.order_accesses_of(self.state.running());
        }
        true
    }

    /// The call has done its first part, and is run again when it may do the next.
    pub fn block(&mut self, wait: Wait) {
        self.pause(wait, Gate::Synchronising);
    }

    fn pause(&mut self, wait: Wait, gate: Gate) {
        let (running, at) = (self.state.running(), self.state.at());
        Touch::intended(wait).for_each(|touch| self.trace(Role::Intended, touch));
        self.state.thread_mut(running).pause = Some(Pause { wait, gate });
        self.state.roster_mut().is_choosing = true;
        self.state.move_to(at.node, at.instr);
    }

    /// A paused thread runs again.
    pub(super) fn resume(&mut self, thread: usize) {
        self.state.switch_to(thread);
        let pause = self.state.thread_mut(thread).pause.take().expect("a thread that is chosen has paused");
        let (forks, roster) = (self.state.peek(FORKS), self.state.roster_mut());
        (roster.gate, roster.is_choosing) = (pause.gate, false);
        let tally = &mut roster.tally;
        (tally.operations_at_choice, tally.forks_at_choice) = (tally.operations, forks);
        (tally.operations, tally.choices) = (tally.operations + 1, tally.choices + 1);
    }

    pub(super) fn take_threads_for_granted(&mut self) {
        self.ledger.has_threads = true;
        self.ledger.assume(Assumption::Threads);
    }
}

impl Path<'_> {
    /// Whether no other thread can still run.
    pub fn is_alone(&self) -> bool {
        !self.state.has_threads()
            || self.state.roster().unfinished <= usize::from(!self.state.thread().has_ended())
    }

    pub fn runs_threads(&self) -> bool {
        self.settings.runs_threads && self.transcript.is_none()
    }

    fn may_be_stopped(&self) -> bool {
        !self.is_alone() && self.state.thread().atomic_depth == 0 && !self.state.roster().is_choosing
    }
}
