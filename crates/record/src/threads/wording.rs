//! What a thread is doing, in a few words.

use pathfold_exec::{Activation, Readiness};
use pathfold_ir::{Callee, Op};
use pathfold_state::{Gate, Wait};
use pathfold_wire::{Site, ThreadView, listed};

use crate::view::View;

/// What is left of a call's name says enough, beside its object.
const PREFIXES: [&str; 10] = [
    "pthread_mutex_",
    "pthread_cond_",
    "pthread_rwlock_",
    "pthread_spin_",
    "pthread_barrier_",
    "pthread_",
    "mtx_",
    "cnd_",
    "thrd_",
    "sem_",
];

impl View<'_, '_> {
    /// What a paused thread does first when it goes on: `lock m`, `read stock`, `join 2`.
    pub(super) fn next_deed(&self, thread: usize) -> String {
        let own = &self.state.roster().threads[thread];
        let (Some(pause), Some(at)) = (own.pause, self.activations_of(thread).next()) else {
            return "go on".to_owned();
        };
        let (verb, subject) = (self.verb_of(thread), || self.subject_of(thread));
        match (pause.wait, at.instr.map(|it| &it.op)) {
            _ if pause.gate == Gate::Before => "start".to_owned(),
            (Wait::Signal { is_timed: true, .. }, _) => "time out".to_owned(),
            _ if own.sleep.is_some() => "wake up".to_owned(),
            (Wait::Use(spot) | Wait::Lock { lock: spot, .. } | Wait::Count(spot), _) => {
                format!("{verb} {}", self.spot_name(spot))
            }
            (Wait::Join { thread, .. }, _) => format!("join {thread}"),
            (_, Some(Op::Load { .. })) => format!("read {}", subject()),
            (_, Some(Op::Store { .. } | Op::CopyBytes { .. } | Op::ZeroBytes { .. })) => {
                format!("write {}", subject())
            }
            _ if verb.ends_with("atomic_begin") => match atomic_verb(&at) {
                Some(verb) if verb == "read" || self.callee_of(thread).starts_with("__pathfold") => {
                    format!("{verb} {}", subject())
                }
                _ => "atomic step".to_owned(),
            },
            (_, Some(Op::Call(_))) if !verb.starts_with("__") && !verb.is_empty() => verb.to_owned(),
            (_, None) if at.node == at.frame.body.exit => "return".to_owned(),
            _ => "go on".to_owned(),
        }
    }

    /// What keeps a thread from going on, unless nothing does or it has ended.
    pub(super) fn hindrance(&self, thread: usize) -> Option<String> {
        let wait = self.state.roster().threads[thread].wait();
        match wait.filter(|_| self.readiness(thread) >= Readiness::Spurious)? {
            Wait::Join { thread, .. } => Some(format!("waits to join {thread}")),
            Wait::Lock { lock: spot, .. }
            | Wait::Count(spot)
            | Wait::Barrier(spot)
            | Wait::Signal { condition: spot, .. } => Some(format!("waits for {}", self.spot_name(spot))),
            _ => None,
        }
    }

    fn callee_of(&self, thread: usize) -> &str {
        match self.activations_of(thread).next().and_then(|it| it.instr).map(|it| &it.op) {
            Some(Op::Call(call)) if let Callee::Direct(callee) = call.callee => {
                &self.program.functions[callee].name
            }
            _ => "",
        }
    }

    /// `trylock`, if the thread is at a call of `pthread_mutex_trylock`.
    pub(super) fn verb_of(&self, thread: usize) -> &str {
        let callee = self.callee_of(thread);
        PREFIXES.iter().find_map(|it| callee.strip_prefix(it)).unwrap_or(callee)
    }

    /// What the thread's access is about, as the program spells it.
    pub(super) fn subject_of(&self, thread: usize) -> String {
        subject(&self.program.sources.excerpt(self.span_of(thread))).to_owned()
    }

    /// What follows a thread's name, with the locks that it holds.
    pub(super) fn standing_of(&self, thread: usize) -> String {
        let status = match self.readiness(thread) {
            Readiness::Ready => format!("is about to `{}`", self.next_deed(thread)),
            _ => self.thread_status(thread),
        };
        match listed(self.held_locks(thread).into_iter()) {
            Some(locks) => format!("holds `{locks}` and {status}"),
            None => status,
        }
    }

    pub(crate) fn thread_views(&self) -> Vec<ThreadView> {
        let view = |(thread, own): (usize, &std::rc::Rc<pathfold_state::Thread>)| {
            let at = self.activations_of(thread).find(|it| !it.frame.is_built_in && !own.has_ended());
            ThreadView {
                name: self.thread_name(thread),
                status: self.standing_of(thread),
                site: at.map(|it| Site { function: it.frame.function.0, node: it.node.0 }),
            }
        };
        self.state.roster().threads.iter().enumerate().map(view).collect()
    }

    /// On a step that has ended its thread, or in which that has paused.
    pub(crate) fn about_pause(&self, changes: &[String]) -> String {
        let (thread, name) = (self.state.running(), self.thread_name(self.state.running()));
        let so_far: String = changes.iter().take(1).map(|it| format!("{it}, and ")).collect();
        match self.state.thread().wait() {
            _ if self.state.thread().has_ended() => format!("{so_far}{name} ends."),
            None => format!("{so_far}{name} goes on, since no other thread can."),
            Some(_) => format!("{so_far}{name} {}.", self.standing_of(thread)),
        }
    }
}

/// By the accesses between this call and the one that ends the operation.
fn atomic_verb(at: &Activation) -> Option<&'static str> {
    let later = at.frame.body.nodes[at.node].instrs.iter().skip(at.index as usize + 1).map(|it| &it.op);
    let section = later.take_while(|it| !matches!(it, Op::Call(_)));
    let reads = section.clone().any(|it| matches!(it, Op::Load { .. }));
    match (reads, section.clone().any(|it| matches!(it, Op::Store { .. }))) {
        (true, true) => Some("update"),
        (true, false) => Some("read"),
        (false, true) => Some("write"),
        (false, false) => None,
    }
}

/// The target of an assignment or an increment, or the first argument of an atomic operation.
fn subject(text: &str) -> &str {
    match text.split_once('(') {
        Some((name, arguments))
            if ["atomic_", "__atomic", "__sync"].iter().any(|it| name.starts_with(it)) =>
        {
            arguments.split([',', ')']).next().unwrap_or(arguments).trim_start_matches('&')
        }
        _ => {
            let target = text.split('=').next().unwrap_or(text);
            target.trim_end_matches(|it| " +-*/%&|^<>".contains(it)).trim_start_matches(['+', '-'])
        }
    }
}

#[cfg(test)]
#[test]
fn the_subject_of_an_access_is_its_target() {
    let texts = ["a[i] <<= 2", "p->n++", "--*q", "x = y == 1", "atomic_fetch_add(&hits, 1)", "flag[me]"];
    assert_eq!(texts.map(subject), ["a[i]", "p->n", "*q", "x", "hits", "flag[me]"]);
}
