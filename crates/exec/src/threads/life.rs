//! The beginning and the end of a thread, and what it has for itself.

use pathfold_ir::{Role, library_function};
use pathfold_state::{
    Byte, Fate, Gate, Header, Life, Manner, ObjectId, Origin, Pause, Pointer, Reach, Thread, Value, Wait,
    Word,
};
use pathfold_wire::Kind;

use super::Deed;
use super::deed::nowhere;
use crate::{Ending, Machine, Notice, Step};

/// On one path, with the first and those that have ended.
pub const MOST_THREADS: usize = 128;
/// POSIX's `PTHREAD_DESTRUCTOR_ITERATIONS`, and C's `TSS_DTOR_ITERATIONS`.
const DESTRUCTOR_ROUNDS: u32 = 4;

impl Machine<'_, '_> {
    /// Gives the new thread's number.
    pub fn spawn(
        &mut self,
        routine: Value,
        argument: Value,
        fate: Fate,
        stack_size: Option<u64>,
    ) -> Step<usize> {
        let (creator, number) = (self.state.running(), self.state.roster().threads.len());
        self.change_roster()?;
        if number == MOST_THREADS {
            self.notice(Notice::TooManyThreads);
            return self.limit(&format!(
                "the program starts more threads than the {MOST_THREADS} that Pathfold follows"
            ));
        }
        let Some((function, body)) = self.own_function_at(routine)? else {
            return self.unsupported("a thread that starts in a function without a body");
        };
        self.take_threads_for_granted();
        self.state.note_kept(argument);
        let mut thread = Thread::new(function);
        (thread.fate, thread.pause) = (fate, Some(Pause { wait: Wait::Nothing, gate: Gate::Before }));
        thread.stack_size = stack_size;
        let roster = self.state.roster_mut();
        roster.threads.push(thread.into());
        roster.unfinished += 1;
        self.state.switch_to(number);
        self.enter_with(function, body, argument);
        self.state.switch_to(creator);
        self.tell(Deed::Create(number));
        Ok(number)
    }

    /// Threads and keys are numbered in the order of their creation.
    pub fn change_roster(&mut self) -> Step {
        self.touch(ObjectId::NULL, Reach::of(nowhere::ROSTER..nowhere::ROSTER + 1), Manner::Write)
    }

    pub fn use_key(&mut self, key: usize) -> Step {
        self.touch_key(key, Manner::Read)
    }

    pub fn change_key(&mut self, key: usize) -> Step {
        self.touch_key(key, Manner::Write)
    }

    fn touch_key(&mut self, key: usize, manner: Manner) -> Step {
        let place = nowhere::KEYS + key.min(self.state.roster().keys.len()) as u64;
        self.touch(ObjectId::NULL, Reach::of(place..place + 1), manner)
    }

    /// A call is about to join or detach a thread.
    pub fn use_handle(&mut self, thread: usize) -> Step {
        let place = nowhere::HANDLES + thread as u64;
        self.touch(ObjectId::NULL, Reach::of(place..place + 1), Manner::Write)
    }

    /// Gives its result. Only a look joins a thread that has not ended.
    pub fn join(&mut self, thread: usize) -> Value {
        let running = self.state.running();
        self.order_accesses_of(thread);
        self.state.thread_mut(thread).fate = Fate::Joined;
        if !self.state.thread().awaited.is_empty() {
            self.state.thread_mut(running).awaited.clear();
        }
        self.tell(Deed::Join(thread));
        self.state.roster().threads[thread].result.unwrap_or_default()
    }

    /// Calls a function that takes a pointer, or nothing. The current instruction is then run again.
    pub fn call_back(&mut self, function: Value, argument: Value) -> Step {
        let at = self.state.at();
        if let Some((function, body)) = self.own_function_at(function)? {
            self.end_attempt();
            self.enter_with(function, body, argument);
            return Ok(());
        }
        let callee = self.target_if(Word::TRUE, function)?.and_then(|it| self.variable_name(it.object));
        if callee.is_none_or(|name| library_function(&name).role != Role::Free) {
            return self.unsupported("a call back to a function without a body");
        }
        self.block_to_free(argument)?.into_iter().for_each(|block| self.free(block));
        self.state.move_to(at.node, at.instr);
        Ok(())
    }

    /// The thread ends, unless it has a destructor to call first. It then comes here again.
    pub fn end_thread(&mut self, result: Value) -> Step {
        self.begin_attempt();
        let running = self.state.running();
        if let Some((key, destructor)) = self.next_destructor() {
            let thread = self.state.thread_mut(running);
            thread.destructions += 1;
            let value = std::mem::replace(&mut thread.specific[key], Value::NULL);
            return self.call_back(destructor, value);
        }
        let result = match result {
            Value::Symbolic(term) => {
                let word = Word::of(&self.terms(), term);
                self.resize(word, 64, false).into()
            }
            _ => result,
        };
        if self.is_alone() && self.is_program() && self.enter_exit_handler()? {
            return Ok(());
        }
        self.state.note_kept(result);
        (1..=self.state.at().depth).rev().for_each(|depth| self.end_objects_at(depth));
        for (_, object) in self.state.thread().locals.clone() {
            self.state.note_kept(Pointer::to(object).into());
            self.end_in_thread(object);
            self.path.state.end_object(object, Life::OutOfScope(self.span()));
        }
        let (at, thread) = (self.state.at(), self.state.thread_mut(running));
        (thread.result, thread.atomic_depth) = (Some(result), 0);
        (thread.locals, thread.specific, thread.cleanups) = Default::default();
        let roster = self.state.roster_mut();
        (roster.unfinished, roster.is_choosing) = (roster.unfinished - 1, true);
        self.state.move_to(at.node, at.instr);
        self.tell(Deed::End);
        self.end_attempt();
        Ok(())
    }

    /// The key that has one, and a value.
    fn next_destructor(&self) -> Option<(usize, Value)> {
        let (keys, thread) = (&self.state.roster().keys, self.state.thread());
        let mut values = thread.specific.iter().zip(keys).enumerate();
        let next = values.find_map(|(key, (&value, &it))| {
            Some((key, it.filter(|&it| it != Value::NULL && value != Value::NULL)?))
        });
        next.filter(|_| thread.destructions < DESTRUCTOR_ROUNDS * keys.len() as u32)
    }

    /// No thread is left that could run.
    pub(super) fn end_after_threads<T>(&mut self) -> Step<T> {
        let result = self.state.roster().threads[0].result;
        if self.checks(Kind::MemoryLeak) {
            self.check_leaks_at_return(None)?;
        }
        self.end(if self.is_program() {
            Ending::Exit("the last thread", Some(Value::Known(0)))
        } else {
            Ending::Return(result)
        })
    }

    /// The current thread's copy of a `_Thread_local` variable.
    pub fn thread_local(&mut self, address: Value) -> Step<Value> {
        let (Value::Pointer(pointer), running @ 1..) = (address, self.state.running()) else {
            return Ok(address);
        };
        let Origin::Global(global) = self.state[pointer.object].origin else { return Ok(address) };
        if let Some(&(_, object)) = self.state.thread().locals.iter().find(|it| it.0 == global) {
            return Ok(Pointer { object, ..pointer }.into());
        }
        self.make_room()?;
        let about = &self.program.globals[global];
        let header =
            Header { is_read_only: about.read_only, ..Header::new(Word::size(about.size), Byte::Known(0)) };
        let object = self.state.add_object(Origin::Global(global), header);
        about
            .initial
            .iter()
            .flatten()
            .for_each(|(offset, initial)| self.initialise(object, *offset, initial));
        let locals = &mut self.state.thread_mut(running).locals;
        locals.insert(locals.partition_point(|it| it.0 < global), (global, object));
        Ok(Pointer { object, ..pointer }.into())
    }
}
