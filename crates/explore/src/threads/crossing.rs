//! A place on the current path at which threads may switch, and what is known of its sides so far.

use pathfold_exec::{Candidate, MOST_THREADS, Offer, Path, Role, Touch};
use pathfold_ir::Span;
use pathfold_state::cell::FORKS;
use pathfold_wire::TreeId;

use super::Omission;
use super::futures::{Future, Futures, NOTHING, SetId};
use super::key::Naming;

pub(super) struct Crossing {
    pub(super) sides: Vec<Side>,
    /// The index of the one that is being explored.
    current: usize,
    /// Missing if it is no fork.
    pub(super) tree: Option<TreeId>,
    /// These three are as they were here.
    pub(super) choices: u64,
    pub(super) forks: u32,
    objects: u32,
    /// What each thread may touch from here on, with the threads that it creates.
    pub(super) future: Future,
    /// As in Tarjan's search for cycles: its place among the open states, and the least that it leads back to.
    pub(super) number: u32,
    pub(super) lowest: u32,
    pub(super) is_on_cycle: bool,
    /// Whether it leads to an end, or out of its cycles.
    pub(super) has_way_out: bool,
    /// A bit for each thread that does more than wait on those cycles.
    pub(super) working: u128,
    /// Where a block was allocated that nothing leads to any more.
    pub(super) lost: Option<Span>,
    is_given_up: bool,
}

const _: () = assert!(MOST_THREADS <= u128::BITS as usize);

pub(super) struct Side {
    pub(super) candidate: Candidate,
    pub(super) omission: Option<Omission>,
    /// The index of an earlier one that differs only in its name.
    pub(super) like: Option<usize>,
    pub(super) is_taken: bool,
    /// Whether every input has got to the next crossing.
    pub(super) survives: bool,
    /// What it has touched on the way there.
    pub(super) footprint: SetId,
}

impl Crossing {
    pub(super) fn new(path: &Path, offer: &Offer, omissions: &[Option<Omission>], naming: &Naming) -> Self {
        let mut sides: Vec<Side> = Vec::with_capacity(omissions.len());
        // For each thread the first that it is like, and for that the first side of them all.
        let mut likes = vec![(0, None); naming.threads.len()];
        naming.threads.iter().for_each(|&(thread, like)| likes[usize::from(thread)].0 = usize::from(like));
        for (&candidate, &omission) in offer.candidates.iter().zip(omissions) {
            let class = likes[candidate.thread].0;
            let like = likes[class].1;
            likes[class].1 = like.or(omission.is_none().then_some(sides.len()));
            sides.push(Side {
                candidate,
                omission,
                like,
                is_taken: false,
                survives: true,
                footprint: NOTHING,
            });
        }
        let roster = path.state.roster();
        Self {
            sides,
            current: 0,
            tree: None,
            choices: roster.tally.choices,
            forks: path.state.peek(FORKS),
            objects: path.state.objects().len() as u32,
            future: Future::Known(vec![NOTHING; roster.threads.len()]),
            number: 0,
            lowest: 0,
            is_on_cycle: false,
            has_way_out: offer.is_deadlocked || omissions.contains(&Some(Omission::Bound)),
            working: 0,
            lost: naming.lost,
            is_given_up: false,
        }
    }

    /// With the wanted thread, if that is a side.
    pub(super) fn take_first(&mut self, wanted: Option<usize>) -> Option<Candidate> {
        let wanted =
            self.sides.iter().position(|it| Some(it.candidate.thread) == wanted && it.omission.is_none());
        wanted.map(|it| self.stand_in(it)).or_else(|| self.first_left()).map(|index| self.take(index))
    }

    pub(super) fn take_next(&mut self, path: &Path, futures: &Futures, reduces: bool) -> Option<Candidate> {
        let next = self.first_left().filter(|_| !self.is_given_up)?;
        let next = match self.seed().filter(|_| reduces && !self.is_on_cycle) {
            Some(seed) if matches!(self.future, Future::Known(_)) => self.next_needed(path, futures, seed)?,
            _ => next,
        };
        Some(self.take(next))
    }

    fn take(&mut self, index: usize) -> Candidate {
        (self.current, self.sides[index].is_taken) = (index, true);
        self.sides[index].candidate
    }

    fn first_left(&self) -> Option<usize> {
        (0..self.sides.len())
            .find(|&it| self.sides[it].omission.is_none() && !self.sides[self.stand_in(it)].is_taken)
    }

    /// The side that is explored for this one.
    pub(super) fn stand_in(&self, index: usize) -> usize {
        self.sides[index].like.filter(|&like| self.sides[like].survives).unwrap_or(index)
    }

    /// One below which all that the other threads can do has been seen.
    fn seed(&self) -> Option<usize> {
        self.sides.iter().position(|it| it.is_taken && it.survives && !it.candidate.is_spurious)
    }

    pub(super) fn note_loss(&mut self) {
        self.sides.get_mut(self.current).into_iter().for_each(|it| it.survives = false);
    }

    /// The current side leaves the cycles, or ends. Nobody may count on a spurious wake-up for that.
    pub(super) fn note_way_out(&mut self) {
        self.has_way_out |= self.sides.get(self.current).is_none_or(|it| !it.candidate.is_spurious);
    }

    pub(super) fn give_up(&mut self) {
        (self.is_given_up, self.has_way_out) = (true, true);
    }

    pub(super) fn note_footprint(&mut self, futures: &mut Futures, footprint: &[(Role, Touch)]) {
        let objects = self.objects;
        let mut set_without = |role| {
            futures.set(footprint.iter().filter(|it| it.0 != role && it.1.object.0 < objects).map(|it| it.1))
        };
        let (own, lasting) = (set_without(Role::Intended), set_without(Role::Ordered));
        let side = &mut self.sides[self.current];
        side.footprint = futures.union(side.footprint, own);
        if let Future::Known(sets) = &mut self.future {
            sets[side.candidate.thread] = futures.union(sets[side.candidate.thread], lasting);
        }
    }

    /// The current side has come back to a state that is still open, in which the threads may have other names.
    pub(super) fn return_to(&mut self, number: u32, has_same_names: bool) {
        (self.lowest, self.is_on_cycle) = (self.lowest.min(number), true);
        if !has_same_names {
            self.future = Future::Unknown;
        }
    }

    /// The current side has come to a state that is finished.
    pub(super) fn lead_to(&mut self, futures: &mut Futures, future: Option<&Future>) {
        self.note_way_out();
        future.into_iter().for_each(|it| self.add_future(futures, it));
    }

    /// The current side has come to a crossing that is closed now.
    pub(super) fn absorb(
        &mut self,
        futures: &mut Futures,
        child: &Self,
        future: Option<&Future>,
        is_root: bool,
    ) {
        future.into_iter().for_each(|it| self.add_future(futures, it));
        if is_root {
            self.note_way_out();
        } else {
            self.has_way_out |= child.has_way_out;
            self.working |= child.working;
            self.return_to(child.lowest, true);
        }
    }

    fn add_future(&mut self, futures: &mut Futures, later: &Future) {
        let (Future::Known(own), Future::Known(later)) = (&mut self.future, later) else {
            self.future = Future::Unknown;
            return;
        };
        for (thread, &set) in later.iter().enumerate() {
            let owner = if thread < own.len() { thread } else { self.sides[self.current].candidate.thread };
            let set = futures.before(set, self.objects);
            own[owner] = futures.union(own[owner], set);
        }
    }

    /// On a cycle, what a thread does is known only if it was explored under its own name.
    pub(super) fn take_future(&mut self) -> Future {
        let future = std::mem::replace(&mut self.future, Future::Unknown);
        let has_stand_ins = self.sides.iter().any(|it| it.omission.is_none() && !it.is_taken);
        if self.is_given_up || (self.is_on_cycle && has_stand_ins) { Future::Unknown } else { future }
    }

    pub(super) fn omissions(&self) -> impl Iterator<Item = (usize, Omission)> {
        let thread = |index: usize| self.sides[index].candidate.thread;
        self.sides.iter().enumerate().filter(|it| !it.1.is_taken).map(move |(index, side)| {
            let why = match (side.omission, self.stand_in(index), self.seed()) {
                (Some(why), ..) => why,
                (_, like, _) if self.sides[like].is_taken => Omission::Alike(thread(like)),
                (_, _, Some(seed)) if !self.is_given_up => Omission::Commutes(thread(seed)),
                _ => Omission::Bound,
            };
            (thread(index), why)
        })
    }
}
