//! The search through the schedules of threads. `docs/threads.md` says why each rule is sound.
//!
//! Each pause is a *crossing*, at which the path may merge into a twin with the same state, and where each thread that
//! could go on is a side. Which of those are needed is only known when the first has been explored.

mod crossing;
mod cycles;
mod futures;
mod key;
mod reduction;
mod thread_key;
mod tidy;
mod twins;

use pathfold_exec::{Candidate, Fork, Halt, Host, Loss, Offer, Path, Step, stated_bound};
use pathfold_state::cell::FORKS;
use pathfold_state::{Mark, Wait, Word};
use pathfold_wire::{CutReason, Merge, Size};

use self::crossing::Crossing;
use self::futures::Futures;
use self::key::Keys;
pub(crate) use self::tidy::Tidying;
use self::twins::{Lookup, Twins};
use crate::pending::Pending;
use crate::policy::{MOST_CROSSINGS, MOST_THREAD_WORDS, UNKEYED_CHOICES};
use crate::search::Search;

/// How far a walk goes into the schedules. With any of them set, it has no partial-order reduction, which would leave
/// out a schedule within the bounds for the sake of one beyond them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Reach {
    pub(crate) preemptions: Option<u32>,
    pub(crate) operations: Option<u64>,
    /// Only to shorten witnesses. No thread then wakes up without a signal.
    pub(crate) switches: Option<u32>,
}

/// Why a side of a crossing is not explored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    /// Whatever it does commutes with the next step of this thread, which has gone first.
    Commutes(usize),
    /// It differs from this one only in name.
    Alike(usize),
    /// It would only get to its next join.
    Needless,
    Bound,
}

/// How a path has come to the state of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// By another schedule, or on another side of a fork. Threads may have swapped their names.
    Twin,
    /// The state is one of its own.
    Circle,
}

#[derive(Default)]
pub(crate) struct Schedules {
    pub(crate) reach: Reach,
    /// Those on the current path. Each has a [`Pending::Crossing`].
    crossings: Vec<Crossing>,
    keys: Keys,
    futures: Futures,
    twins: Twins,
    /// Whether the path that has just ended has merged.
    has_merged: bool,
}

impl Search {
    pub(crate) fn schedule_thread<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<usize> {
        let offer = fork.offer.expect("the sides are threads");
        let is_fork = offer.candidates.len() > 1 || offer.candidates.iter().any(|it| it.is_spurious);
        if self.is_retracing {
            path.threading.footprint.clear();
            return if is_fork {
                Ok(self.open_fork(path, fork)? as usize)
            } else {
                Ok(offer.candidates[0].thread)
            };
        }
        self.note_footprint(path, false);
        self.keep_to_limits(path)?;
        let reach = self.reach(path);
        let omissions: Vec<_> = offer.candidates.iter().map(|it| self.omission(path, reach, it)).collect();
        if self.may_pass_by(path, offer, &omissions) {
            let current = path.state.running();
            self.schedules.crossings.last_mut().into_iter().for_each(|it| it.note_work(path, current));
            if is_fork && self.observer.is_some() {
                let tree = self.tell(|it| it.fork(path, fork));
                let left_out =
                    offer.candidates.iter().zip(omissions).filter_map(|(it, why)| Some((it.thread, why?)));
                left_out.for_each(|(thread, why)| self.tell(|it| it.leave_out(path, tree, thread, why)));
                self.tell(|it| it.take(tree, current as u32));
            }
            return Ok(current);
        }
        let mut crossing = self.meet_twin(path, offer, &omissions)?;
        crossing.tree = is_fork.then(|| self.tell(|it| it.fork(path, fork)));
        // A thread that is left asleep is one more place to be in. But a sleep is often there to bring out a fault.
        let wanted =
            (offer.is_current_yielding && reach.preemptions.is_none()).then_some(path.state.running());
        let (first, tree) = (crossing.take_first(wanted), crossing.tree);
        self.schedules.crossings.push(crossing);
        self.pending.push(Pending::Crossing(path.begin_attempt()));
        let thread = first.ok_or(Halt::PathEnded)?.thread;
        tree.into_iter().for_each(|tree| self.tell(|it| it.take(tree, thread as u32)));
        Ok(thread)
    }

    /// Whether the current thread just goes on, as part of the last crossing's side. The others are blocked or left out.
    fn may_pass_by(&self, path: &Path, offer: &Offer, omissions: &[Option<Omission>]) -> bool {
        let is_forced = offer.candidates.iter().zip(omissions).all(|(it, why)| why.is_some() == it.switches);
        let is_recent = |it: &Crossing| {
            it.forks == path.state.peek(FORKS)
                && path.state.roster().tally.choices - it.choices < UNKEYED_CHOICES
        };
        is_forced
            && !offer.is_deadlocked
            && path.state.thread().wait() != Some(Wait::Slice)
            && omissions.contains(&None)
            && self.schedules.crossings.last().is_some_and(is_recent)
    }

    fn reach(&self, path: &Path) -> Reach {
        let (own, stated) =
            (self.schedules.reach, stated_bound(path.options(), Size::Preemptions).map(|it| it as u32));
        Reach { preemptions: own.preemptions.into_iter().chain(stated).min(), ..own }
    }

    fn reduces(&self, path: &Path) -> bool {
        path.options().reduction && self.reach(path) == Reach::default()
    }

    fn omission(&mut self, path: &mut Path, reach: Reach, candidate: &Candidate) -> Option<Omission> {
        let tally = path.state.roster().tally;
        if candidate.is_needless {
            return Some(Omission::Needless);
        } else if reach
            .switches
            .is_some_and(|most| candidate.is_spurious || (candidate.switches && tally.switches >= most))
        {
            return Some(Omission::Bound);
        }
        let most = reach.preemptions.filter(|&most| candidate.preempts && tally.preemptions >= most)?;
        self.cut_schedule(path, Size::Preemptions, most.into());
        Some(Omission::Bound)
    }

    fn cut_schedule(&mut self, path: &mut Path, size: Size, most: u64) {
        if !path.ledger.covered.contains_key(&size) {
            path.ledger.cover(size, most);
            let message = format!("other schedules go on from here: the run covers {}", size.up_to(most));
            self.results.add_cut(&path.cut_here(CutReason::ScheduleBound, message));
        }
    }

    fn keep_to_limits(&mut self, path: &mut Path) -> Step {
        let Schedules { reach, crossings, keys, futures, twins, .. } = &*self.schedules;
        let message =
            if let Some(most) = reach.operations.filter(|&it| path.state.roster().tally.operations >= it) {
                if let Some(long) = self.results.long_inputs.as_mut().filter(|it| it.waiting.is_empty()) {
                    long.waiting.extend(path.example_at_a_glance(Word::TRUE).map(|it| path.witness(&it)));
                }
                self.cut_schedule(path, Size::Operations, most);
                return Err(Halt::PathEnded);
            } else if crossings.len() >= MOST_CROSSINGS {
                self.schedules.give_up_crossings();
                format!("one schedule has more than {MOST_CROSSINGS} places at which threads may switch")
            } else if keys.words() + futures.words() + twins.words() > MOST_THREAD_WORDS {
                self.pending.clear();
                format!("the states of the threads take more than {} MiB", MOST_THREAD_WORDS >> 18)
            } else {
                return Ok(());
            };
        self.cut(path, path.cut_here(CutReason::Limit, message), Loss::Path);
        Err(Halt::PathEnded)
    }

    /// Ends the path if it has a twin.
    fn meet_twin(
        &mut self,
        path: &mut Path,
        offer: &Offer,
        omissions: &[Option<Omission>],
    ) -> Step<Crossing> {
        let (reach, reduces) = (self.reach(path), self.reduces(path));
        let minds_current =
            reach.switches.is_some() || (reach.preemptions.is_some() && offer.is_current_busy);
        let Schedules { crossings, keys, futures, twins, .. } = &mut *self.schedules;
        let (state, naming) = keys.of(path, minds_current);
        let spent = twins::Spent::of(path, reach);
        let mut crossing = Crossing::new(path, offer, omissions, &naming);
        let (twin, likeness) = match twins.look_up(state, spent, reach) {
            Lookup::Missing => {
                let point = self.observer.as_ref().map_or(0, |it| it.borrow_mut().crossing(path));
                crossing.number = twins.open(state, spent, point, naming);
                crossing.lowest = crossing.number;
                return Ok(crossing);
            }
            Lookup::Open { point, number, naming: theirs, is_on_path } => {
                crossings.last_mut().into_iter().for_each(|it| it.return_to(number, *theirs == naming));
                (point, if is_on_path { Likeness::Circle } else { Likeness::Twin })
            }
            Lookup::Finished { point, future } => {
                let future = reduces.then(|| futures.recall(future, &naming, path.fixed_objects()));
                crossings.last_mut().into_iter().for_each(|it| it.lead_to(futures, future.as_ref()));
                (point, Likeness::Twin)
            }
        };
        self.schedules.has_merged = true;
        self.results.merged += 1;
        self.tell(|it| it.rejoin(path, twin, likeness));
        Err(Halt::PathEnded)
    }

    /// What the current side has touched since the last look.
    fn note_footprint(&mut self, path: &mut Path, is_way_out: bool) {
        let reduces = self.reduces(path);
        let Schedules { crossings, futures, .. } = &mut *self.schedules;
        if let Some(crossing) = crossings.last_mut() {
            if is_way_out {
                crossing.note_way_out();
            }
            if reduces {
                crossing.note_footprint(futures, &path.threading.footprint);
            }
        }
        path.threading.footprint.clear();
    }

    /// A path with threads has ended.
    pub(crate) fn end_schedule(&mut self, path: &mut Path) {
        let has_merged = std::mem::take(&mut self.schedules.has_merged);
        self.note_footprint(path, !has_merged);
        if !has_merged {
            self.schedules.note_loss();
        }
    }

    /// Backtracking has come to the newest crossing, and its state is restored. Gives whether a side is left.
    pub(crate) fn take_next_thread(&mut self, path: &mut Path, mark: Mark) -> bool {
        let reduces = self.reduces(path);
        let Schedules { crossings, futures, .. } = &mut *self.schedules;
        let Some(crossing) = crossings.last_mut() else { return false };
        let Some(next) = crossing.take_next(path, futures, reduces) else {
            self.close_crossing(path, reduces);
            return false;
        };
        if let Some(tree) = crossing.tree {
            self.tell(|it| it.backtrack(path, tree));
            self.tell(|it| it.take(tree, next.thread as u32));
        }
        path.repeat(mark, &[], next.answer());
        self.pending.push(Pending::Crossing(mark));
        true
    }

    fn close_crossing(&mut self, path: &mut Path, reduces: bool) {
        let merges = self.merge != Merge::None;
        let Schedules { crossings, futures, twins, .. } = &mut *self.schedules;
        let Some(mut crossing) = crossings.pop() else { return };
        let is_root = crossing.lowest == crossing.number;
        if crossing.is_on_cycle {
            (0..path.state.roster().threads.len()).for_each(|thread| crossing.note_work(path, thread));
        }
        let future = reduces.then(|| crossing.take_future());
        twins.close(crossing.number, is_root, merges, |naming| {
            future.as_ref().map_or(futures::UNKNOWN, |it| futures.remember(it, naming, path))
        });
        crossings
            .last_mut()
            .into_iter()
            .for_each(|parent| parent.absorb(futures, &crossing, future.as_ref(), is_root));
        if is_root && crossing.is_on_cycle && !crossing.has_way_out {
            crossing.doubts_about_cycles(path).iter().for_each(|cut| self.results.add_cut(cut));
        }
        if let Some(tree) = crossing.tree.filter(|_| self.is_drawn()) {
            crossing
                .omissions()
                .for_each(|(thread, why)| self.tell(|it| it.leave_out(path, tree, thread, why)));
        }
    }
}

impl Schedules {
    /// The current side does not get to its next crossing on all inputs.
    pub(crate) fn note_loss(&mut self) {
        self.crossings.last_mut().into_iter().for_each(Crossing::note_loss);
    }

    /// A limit is met that the other schedules of this path would meet as well.
    pub(crate) fn give_up_crossings(&mut self) {
        self.crossings.iter_mut().for_each(Crossing::give_up);
    }
}
