//! Small programs with threads, drawn from a seed. Each statement has a line, and does one thing that others can see.

use std::fmt::Write;

use fastrand::Rng;

/// Each variable holds a number below this.
pub(super) const VALUES: u8 = 3;
pub(super) const PLAIN: usize = 3;
pub(super) const ATOMIC: usize = 2;
pub(super) const MUTEXES: usize = 2;

/// `r` is the thread's own variable. The condition variable goes with the first mutex.
#[derive(Clone, Copy, Debug)]
pub(super) enum Statement {
    /// `r = in`, which is the one input.
    Input,
    /// Variables from [`PLAIN`] on are atomic.
    Load(usize),
    /// It stores `r` plus so much.
    Store(usize, u8),
    Put(usize, u8),
    Exchange(usize, u8),
    /// It goes round until the variable has the value.
    Spin(usize, u8),
    Assert(u8),
    Assume(u8),
    /// Unless `r` has the value, it skips so many statements.
    If(u8, usize),
    Lock(usize),
    /// It sets `r` to 0 if it gets the lock.
    TryLock(usize),
    Unlock(usize),
    Wait,
    /// It waits in a loop until the plain variable has the value.
    WaitFor(usize, u8),
    Signal,
    Broadcast,
    Take,
    TryTake,
    Post,
    ReadLock,
    WriteLock,
    Release,
    Barrier,
    Yield,
    Create(usize),
    Join(usize),
}

pub(super) struct Program {
    /// The last is `main`.
    pub(super) functions: Vec<Vec<Statement>>,
    /// The function of each thread but the first.
    pub(super) threads: Vec<usize>,
    pub(super) semaphore: u8,
}

struct Draw {
    rng: Rng,
    /// Whether each plain variable is kept under a mutex, so that many programs have no race.
    is_careful: bool,
    /// The kinds of statement that this program favours.
    favourites: [u8; 3],
}

impl Program {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let favourites = [(); 3].map(|()| rng.u8(..16));
        let mut draw = Draw { is_careful: rng.u8(..3) > 0, favourites, rng };
        let count = draw.rng.usize(2..=3);
        let mut functions: Vec<_> = (0..draw.rng.usize(1..=count)).map(|_| draw.block(5 - count)).collect();
        let threads: Vec<_> = (0..count).map(|it| it.min(functions.len() - 1)).collect();
        let mut main = Vec::new();
        let joins =
            (1..=if draw.rng.u8(..5) == 0 { draw.rng.usize(..count) } else { count }).map(Statement::Join);
        for statement in (1..=count).map(Statement::Create).chain(joins) {
            main.push(statement);
            if draw.rng.u8(..8) == 0 {
                main.extend(draw.block(1));
            }
        }
        for _ in 0..2 {
            main.extend([
                Statement::Load(draw.rng.usize(..PLAIN + ATOMIC)),
                Statement::Assert(draw.rng.u8(1..VALUES)),
            ]);
        }
        functions.push(main);
        Self { functions, threads, semaphore: draw.rng.u8(..3) }
    }

    /// The text, and the line of each function's statements.
    pub(super) fn source(&self) -> (String, Vec<Vec<u32>>) {
        let mut text = format!(
            "{PRELUDE}int start(void) {{ sem_init(&s, 0, {}); return pthread_barrier_init(&b, 0, 2); }}\n",
            self.semaphore
        );
        let mut lines = Vec::new();
        for (index, statements) in self.functions.iter().enumerate() {
            let is_main = index + 1 == self.functions.len();
            _ = match is_main {
                true => writeln!(
                    text,
                    "int main(void) {{ pthread_t t[4]; int r = start(); in = nondet_int() & 1;"
                ),
                false => writeln!(text, "void *f{index}(void *p) {{ int r = 0;"),
            };
            let first = text.lines().count() as u32 + 1;
            lines.push((first..first + statements.len() as u32).collect());
            for (at, &statement) in statements.iter().enumerate() {
                let ends_here = |it: &(usize, &Statement)| matches!(*it.1, Statement::If(_, length) if it.0 + length == at);
                let braces = " }".repeat(statements.iter().enumerate().filter(ends_here).count());
                _ = writeln!(text, "    {}{braces}", self.spell(statement));
            }
            text += "    return 0;\n}\n";
        }
        (text, lines)
    }

    fn spell(&self, statement: Statement) -> String {
        let name = |variable: usize| {
            variable.checked_sub(PLAIN).map_or(format!("g{variable}"), |it| format!("a[{it}]"))
        };
        match statement {
            Statement::Input => "r = in;".to_owned(),
            Statement::Load(from) => format!("r = {};", name(from)),
            Statement::Store(to, more) => format!("{} = (r + {more}) % {VALUES};", name(to)),
            Statement::Put(to, value) => format!("{} = {value};", name(to)),
            Statement::Exchange(with, value) => format!("r = atomic_exchange(&{}, {value});", name(with)),
            Statement::Spin(on, value) => format!("while ({} != {value}) {{}}", name(on)),
            Statement::Assert(value) => format!("assert(r != {value});"),
            Statement::Assume(value) => format!("__VERIFIER_assume(r != {value});"),
            Statement::If(value, _) => format!("if (r == {value}) {{"),
            Statement::Lock(mutex) => format!("pthread_mutex_lock(&m[{mutex}]);"),
            Statement::TryLock(mutex) => format!("r = pthread_mutex_trylock(&m[{mutex}]) != 0;"),
            Statement::Unlock(mutex) => format!("pthread_mutex_unlock(&m[{mutex}]);"),
            Statement::Wait => "pthread_cond_wait(&c, &m[0]);".to_owned(),
            Statement::WaitFor(on, value) => {
                format!("while ({} != {value}) pthread_cond_wait(&c, &m[0]);", name(on))
            }
            Statement::Signal => "pthread_cond_signal(&c);".to_owned(),
            Statement::Broadcast => "pthread_cond_broadcast(&c);".to_owned(),
            Statement::Take => "sem_wait(&s);".to_owned(),
            Statement::TryTake => "r = sem_trywait(&s) != 0;".to_owned(),
            Statement::Post => "sem_post(&s);".to_owned(),
            Statement::ReadLock => "pthread_rwlock_rdlock(&rw);".to_owned(),
            Statement::WriteLock => "pthread_rwlock_wrlock(&rw);".to_owned(),
            Statement::Release => "pthread_rwlock_unlock(&rw);".to_owned(),
            Statement::Barrier => "r = pthread_barrier_wait(&b) != 0;".to_owned(),
            Statement::Yield => "sched_yield();".to_owned(),
            Statement::Create(thread) => {
                format!("pthread_create(&t[{thread}], 0, f{}, 0);", self.threads[thread - 1])
            }
            Statement::Join(thread) => format!("pthread_join(t[{thread}], 0);"),
        }
    }
}

const PRELUDE: &str = "#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
int nondet_int(void); void __VERIFIER_assume(int);
int in, g0, g1, g2; atomic_int a[2];
pthread_mutex_t m[2]; pthread_cond_t c; pthread_rwlock_t rw; pthread_barrier_t b; sem_t s;
";

impl Draw {
    fn block(&mut self, most: usize) -> Vec<Statement> {
        (0..self.rng.usize(1..=most)).flat_map(|_| self.idiom()).collect()
    }

    fn value(&mut self) -> u8 {
        self.rng.u8(..VALUES)
    }

    fn accesses(&mut self, variable: usize) -> Vec<Statement> {
        use Statement::*;
        match self.rng.u8(..5) {
            0 => vec![Load(variable)],
            1 => vec![Put(variable, self.rng.u8(1..VALUES))],
            2 => vec![Load(variable), Assert(self.rng.u8(1..VALUES))],
            3 => vec![Store(variable, self.value())],
            _ => vec![Load(variable), Store(variable, 1)],
        }
    }

    fn idiom(&mut self) -> Vec<Statement> {
        use Statement::*;
        let (mutex, atomic) = (self.rng.usize(..MUTEXES), PLAIN + self.rng.usize(..ATOMIC));
        let any = self.rng.usize(..PLAIN);
        let own = |variable| if self.is_careful { variable } else { any };
        let (guarded, first, third, loose) =
            (own(mutex), own(0), own(2), if self.is_careful { atomic } else { any });
        let kind = if self.rng.bool() { self.favourites[self.rng.usize(..3)] } else { self.rng.u8(..16) };
        let around = |before: &[Statement], inner: Vec<Statement>, after: &[Statement]| {
            [before, &inner, after].concat()
        };
        match kind {
            0 | 1 => around(&[Lock(mutex)], self.accesses(guarded), &[Unlock(mutex)]),
            2 => around(
                &[Lock(mutex), Lock(1 - mutex)],
                self.accesses(guarded),
                &[Unlock(1 - mutex), Unlock(mutex)],
            ),
            3 => {
                let inner = self.accesses(guarded);
                around(&[TryLock(mutex), If(0, inner.len() + 1)], inner, &[Unlock(mutex)])
            }
            4 => self.accesses(atomic),
            5 | 6 => self.accesses(loose),
            7 => vec![Exchange(atomic, self.value()), Assert(self.rng.u8(1..VALUES))],
            8 if self.rng.bool() => vec![Put(loose, 1)],
            8 => vec![Spin(loose, self.rng.u8(..2))],
            9 if self.rng.bool() => vec![Lock(0), WaitFor(first, 1), Unlock(0)],
            9 => vec![Lock(0), Load(first), If(0, 1), Wait, Load(first), Store(first, 1), Unlock(0)],
            10 if self.rng.bool() => vec![Lock(0), Put(first, 1), Signal, Unlock(0)],
            10 => vec![Lock(0), Put(first, 1), Unlock(0), if self.rng.bool() { Broadcast } else { Signal }],
            11 => match self.rng.u8(..4) {
                0 => vec![Post],
                1 => vec![Take],
                2 => vec![TryTake],
                _ => around(&[Take], self.accesses(third), &[Post]),
            },
            12 if self.rng.bool() => vec![ReadLock, Load(third), Release],
            12 => around(&[WriteLock], self.accesses(third), &[Release]),
            13 => vec![[Barrier, Barrier, Yield, Assume(1), Unlock(mutex), Lock(mutex)][self.rng.usize(..6)]],
            _ => {
                let inner = self.idiom();
                let test = If(self.rng.u8(..2), inner.len());
                around(&if kind == 14 { [Input, test] } else { [Load(loose), test] }, inner, &[])
            }
        }
    }
}
