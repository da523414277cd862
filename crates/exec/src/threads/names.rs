//! Threads, their locks and their races, in the program's words.

use pathfold_ir::{Span, Type};
use pathfold_state::{Accessor, Hold, Manner, ObjectId, Reach, Spot, Wait};
use pathfold_wire::{listed, thread_name};

use crate::{Example, Explanation, Path, Whole};

impl Path<'_> {
    pub fn thread_name(&self, thread: usize) -> String {
        let function = self.state.roster().threads[thread].function;
        thread_name(thread as u32, &self.program.functions[function].name)
    }

    /// Where a thread is, or where it has ended.
    pub fn span_of(&self, thread: usize) -> Span {
        let own = self.activations_of(thread).find(|it| !it.frame.is_built_in);
        own.map_or(self.program.functions[self.state.roster().threads[thread].function].span, |it| it.span())
    }

    /// What follows a thread's name: "waits for m, which main holds".
    pub fn thread_status(&self, number: usize) -> String {
        let thread = &self.state.roster().threads[number];
        let Some(wait) = thread.wait() else {
            return if thread.has_ended() { "has ended" } else { "runs" }.to_owned();
        };
        match (wait, self.awaited_by(number, wait)) {
            (Wait::Lock { lock, .. }, Some(holder)) => {
                let (lock, name) = (self.spot_name(lock), self.thread_name(holder));
                match () {
                    _ if holder == number => format!("waits for {lock}, which it holds itself"),
                    _ if self.state.roster().threads[holder].has_ended() => {
                        format!("waits for {lock}, which {name} held when it ended")
                    }
                    _ => format!("waits for {lock}, which {name} holds"),
                }
            }
            (Wait::Join { .. }, Some(other)) => format!("waits for {} to end", self.thread_name(other)),
            (Wait::Signal { condition, .. }, _) => {
                format!("waits for a signal on {}", self.spot_name(condition))
            }
            (Wait::Barrier(barrier), _) => format!("waits for more threads at {}", self.spot_name(barrier)),
            (Wait::Count(semaphore), _) if self.readiness(number) != super::Readiness::Ready => {
                format!("waits for a post on {}, which is 0", self.spot_name(semaphore))
            }
            _ => "is ready".to_owned(),
        }
    }

    pub fn held_locks(&self, thread: usize) -> Vec<String> {
        let name = |it: &Hold| self.spot_name(it.lock) + if it.is_shared { " for reading" } else { "" };
        self.state.roster().threads[thread].held.iter().map(name).collect()
    }

    pub fn spot_name(&self, spot: Spot) -> String {
        self.part_name(spot.object, spot.offset, spot.size.into()).unwrap_or_else(|| {
            let text = self.program.sources.excerpt(spot.text);
            text.strip_prefix('&').map_or_else(|| format!("*{text}"), str::to_owned)
        })
    }

    /// The C for exactly these bytes, if their object has a name and a type.
    pub fn part_name(&self, object: ObjectId, offset: u64, size: u64) -> Option<String> {
        let (name, types) = (self.variable_name(object)?, &self.program.types);
        let whole = Whole {
            name: &name,
            ty: self.object_type(object)?,
            is_pointer: self.is_named_by_pointer(object),
        };
        let is_wanted = |ty| types.size(ty) == Some(size) && !matches!(types[ty], Type::Array(..));
        whole.part(types, offset as i64, &is_wanted).map(|it| it.0)
    }

    /// The current access comes first, and has this reach.
    pub(super) fn explain_race(
        &self,
        example: &Example,
        reach: Reach,
        accesses: [(usize, Accessor); 2],
    ) -> Explanation {
        let object = accesses[0].1.object;
        let part = self.part_name(object, example.get(self, reach.offset), example.get(self, reach.length));
        let name = part.unwrap_or_else(|| self.object_name(object));
        let deed = |(thread, accessor): (usize, Accessor), what: &str| {
            let verb = match accessor.manner {
                Manner::Write => "writes",
                Manner::Free => "frees",
                _ => "reads",
            };
            format!("{} {verb} {what}", self.thread_name(thread))
        };
        let holding =
            |thread| listed(self.held_locks(thread).into_iter()).unwrap_or_else(|| "no lock".to_owned());
        let [mut first, mut second] = accesses;
        if (first.1.manner.writes(), first.1.at) <= (second.1.manner.writes(), second.1.at) {
            std::mem::swap(&mut first, &mut second);
        }
        let remark =
            |it: (usize, Accessor)| (it.1.at, format!("{}, holding {}", deed(it, &name), holding(it.0)));
        let locks = match [first, second].map(|it| holding(it.0)) {
            [one, other] if one == "no lock" && other == one => "neither holds a lock".to_owned(),
            [one, other] => format!("the one holds {one}, the other {other}"),
        };
        Explanation {
            message: format!("{} while {}: {locks}", deed(first, &name), deed(second, "it")),
            related: vec![remark(first), remark(second)],
        }
    }
}
