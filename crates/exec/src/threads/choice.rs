//! Which thread goes on, when the current one has paused or ended.

use pathfold_smt::Answer;
use pathfold_state::{Wait, Word};
use pathfold_wire::Stop;

use super::{Deed, Readiness};
use crate::{Ending, Fork, ForkLabels, Halt, Machine, Path, Step};

/// The threads that could go on.
pub struct Offer {
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
    /// Whether it takes a preemption to stop the current thread.
    pub is_current_busy: bool,
    /// Whether it is last only because it sleeps or yields.
    pub is_current_yielding: bool,
    /// Whether a deadlock has been reported, from which threads only spin, or wake up without a signal.
    pub is_deadlocked: bool,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub thread: usize,
    pub is_spurious: bool,
    /// Whether it would only get from one join to the next, which nobody can see.
    pub is_needless: bool,
    /// Whether it counts against a bound on preemptions, and whether against one on switches.
    pub preempts: bool,
    pub switches: bool,
    /// What becomes of the current thread's turn if this one is chosen.
    stop: Stop,
}

/// What a pause and the call after it take, in units of work, besides one for each thread.
const CHOICE_WORK: u64 = 32;

/// Tells a choice among an instruction's answers from all others.
const CHOSEN: u64 = 1 << 62;

impl Candidate {
    /// The answer with which the step is [repeated](Path::repeat), to choose this one.
    pub fn answer(self) -> u64 {
        let flags =
            u64::from(self.is_spurious) | u64::from(self.preempts) << 1 | u64::from(self.switches) << 2;
        CHOSEN | (self.stop as u64) << 40 | flags << 32 | self.thread as u64
    }

    fn from_answer(answer: u64) -> Option<Self> {
        let flag = |bit: u64| answer >> (32 + bit) & 1 == 1;
        (answer >> 62 == 1).then(|| Self {
            thread: answer as u32 as usize,
            is_spurious: flag(0),
            is_needless: false,
            preempts: flag(1),
            switches: flag(2),
            stop: Stop::ALL[(answer >> 40 & 3) as usize],
        })
    }
}

impl<'p> Machine<'_, 'p> {
    /// The step that follows a pause.
    pub fn choose_thread(&mut self) -> Step {
        let chosen = match self.script().last().copied().and_then(Candidate::from_answer) {
            Some(chosen) => chosen,
            None => self.choose_anew()?,
        };
        let from = self.state.running();
        self.ledger.extra_work += CHOICE_WORK + self.state.roster().threads.len() as u64;
        let is_slice = self.state.thread().wait() == Some(Wait::Slice);
        if chosen.switches {
            self.note_switch(chosen.stop, chosen.is_spurious);
        }
        self.resume(chosen.thread);
        let tally = &mut self.state.roster_mut().tally;
        tally.slices = if is_slice { tally.slices + 1 } else { 0 };
        tally.preemptions += u32::from(chosen.preempts);
        tally.switches = tally.switches.saturating_add(chosen.switches.into());
        tally.spurious_wakeups += u32::from(chosen.is_spurious);
        if chosen.switches {
            self.tell(Deed::Turn { from, stop: chosen.stop, is_spurious: chosen.is_spurious });
        }
        self.end_attempt();
        Ok(())
    }

    fn choose_anew(&mut self) -> Step<Candidate> {
        if self.state.roster().unfinished == 0 {
            return self.end_after_threads();
        }
        self.foresee_joins()?;
        let offer = self.offer()?;
        if let Some(given) = &mut self.path.given {
            let chosen = given.script.choose(&offer, self.path.state.roster().tally.operations);
            return match chosen {
                Some(chosen) => Ok(chosen),
                None if offer.is_deadlocked => self.end(Ending::Fault),
                None => Err(Halt::PathEnded),
            };
        }
        let is_candidate = |thread| offer.candidates.iter().any(|it| it.thread == thread);
        let threads = 0..self.state.roster().threads.len();
        let conditions: Vec<_> = threads.map(|it| Word::truth(is_candidate(it))).collect();
        let answers: Vec<_> =
            conditions.iter().map(|&it| if it == Word::TRUE { Answer::Sat } else { Answer::Unsat }).collect();
        let labels = |path: &Path<'p>| ForkLabels {
            question: "Which thread goes on?".to_owned(),
            sides: (0..answers.len()).map(|thread| path.thread_name(thread)).collect(),
        };
        let fork = Fork {
            conditions: &conditions,
            answers: &answers,
            is_variation: false,
            offer: Some(&offer),
            labels: &labels,
        };
        let answer = self.path.once(|path| {
            let thread = self.host.schedule(path, &fork)?;
            offer
                .candidates
                .iter()
                .find(|it| it.thread == thread)
                .map(|it| it.answer())
                .ok_or(Halt::PathEnded)
        })?;
        Candidate::from_answer(answer).ok_or(Halt::PathEnded)
    }

    /// Reports a deadlock on the way. The path ends unless some thread may go on.
    fn offer(&mut self) -> Step<Offer> {
        let (current, count) = (self.state.running(), self.state.roster().threads.len());
        let mut ready: Vec<_> =
            (current..count).chain(0..current).map(|it| (it, self.readiness(it))).collect();
        ready.retain(|it| it.1 != Readiness::Blocked);
        let is_needless: Vec<_> = ready.iter().map(|it| self.waits_for_later_join(it.0)).collect();
        let active = ready
            .iter()
            .zip(&is_needless)
            .filter(|(it, is_needless)| it.1 != Readiness::Spurious && !**is_needless);
        let active: Vec<_> = active.map(|(it, _)| it.0).collect();
        let spins = self.find_spins(&active)?;
        let is_idle = spins.len() == active.len();
        let is_deadlocked = self.check_deadlock(&spins, is_idle && !is_needless.contains(&true))?;
        // A search must see what the spinners touch, so they go round once more.
        if is_deadlocked && spins.is_empty() && ready.iter().all(|it| it.1 != Readiness::Spurious) {
            return self.end(Ending::Fault);
        }

        let wait = self.state.thread().wait();
        let is_current_busy = active.first() == Some(&current)
            && spins.is_empty()
            && !matches!(wait, Some(Wait::Yield | Wait::Signal { .. }));
        let stop = match wait {
            None => Stop::Ends,
            Some(_) if is_current_busy => Stop::Preempted,
            Some(_) => Stop::Waits,
        };
        let candidate = |(&(thread, readiness), &is_needless): (&(usize, Readiness), &bool)| {
            let is_spurious = readiness == Readiness::Spurious;
            let (preempts, switches) =
                (is_spurious || (is_current_busy && thread != current), is_spurious || thread != current);
            let steps_back = thread == current && (!is_current_busy || wait == Some(Wait::Slice));
            let is_needless = is_needless && !is_idle;
            (
                (is_spurious, is_needless, steps_back, readiness),
                Candidate { thread, is_spurious, is_needless, preempts, switches, stop },
            )
        };
        let mut candidates: Vec<_> = ready.iter().zip(&is_needless).map(candidate).collect();
        candidates.sort_by_key(|it| it.0);
        Ok(Offer {
            candidates: candidates.into_iter().map(|it| it.1).collect(),
            is_current_busy,
            is_current_yielding: wait == Some(Wait::Yield) && spins.is_empty(),
            is_deadlocked,
        })
    }
}
