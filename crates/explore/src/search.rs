//! All that an exploration knows beyond its current path. It is the machine's one [`Host`].

use pathfold_exec::{Ending, Fault, Fork, Halt, Host, Loss, Notice, Path, Step};
use pathfold_ir::FunctionId;
use pathfold_state::{Frontier, Mark, ObjectId, Word};
use pathfold_wire::{Cut, Merge};

use crate::confirm::Replays;
use crate::merge::{ExitCache, JoinCache};
use crate::pending::Pending;
use crate::report::Reporting;
use crate::results::Results;
use crate::strategy::Rounds;
use crate::threads::Schedules;
use crate::{Detail, Observer, SharedObserver, Strategy};

pub(crate) struct Search {
    pub(crate) merge: Merge,
    pub(crate) merges_at_joins: bool,
    pub(crate) is_kept_apart: bool,
    /// What to come back to, oldest first.
    pub(crate) pending: Vec<Pending>,
    /// The index in `pending` of the region that the path is in.
    pub(crate) region: Option<usize>,
    pub(crate) exits: ExitCache,
    pub(crate) joins: JoinCache,
    pub(crate) schedules: Box<Schedules>,
    /// Whether it follows one path that a strategy names.
    pub(crate) is_retracing: bool,
    /// They are asked in order. Without any, each side is taken, the first one first.
    pub(crate) strategies: Vec<Box<dyn Strategy>>,
    /// How many subtrees they have given up.
    pub(crate) abandoned: u64,
    pub(crate) observer: Option<SharedObserver>,
    /// The index of the entry function, as the observer knows it.
    pub(crate) entry: usize,
    pub(crate) rounds: Rounds,
    pub(crate) reporting: Reporting,
    pub(crate) replays: Replays,
    /// A known finding gets a new witness if its own takes more rounds than this.
    pub(crate) shortens_above: u64,
    /// The work at which to look at the memory in use.
    pub(crate) next_look: u64,
    pub(crate) results: Results,
}

impl Search {
    pub(crate) fn new(merge: Merge) -> Self {
        let (pending, region, exits, joins, strategies, abandoned) = Default::default();
        let (observer, reporting, replays, next_look, results) = Default::default();
        let merges_at_joins = merge >= Merge::Join;
        Self {
            merge,
            merges_at_joins,
            is_kept_apart: false,
            pending,
            region,
            exits,
            joins,
            schedules: Box::default(),
            is_retracing: false,
            strategies,
            abandoned,
            observer,
            entry: 0,
            rounds: Rounds::default(),
            reporting,
            replays,
            shortens_above: u64::MAX,
            next_look,
            results,
        }
    }

    /// Without an observer it costs the test of a pointer.
    #[inline(always)]
    pub(crate) fn tell<T: Default>(&self, news: impl FnOnce(&mut dyn Observer) -> T) -> T {
        self.observer.as_ref().map(|observer| news(&mut *observer.borrow_mut())).unwrap_or_default()
    }

    pub(crate) fn is_drawn(&self) -> bool {
        self.tell(|it| it.detail()) >= Detail::Tree
    }

    pub(crate) fn is_searching(&self) -> bool {
        self.reporting == Reporting::Replayed
    }

    #[inline(always)]
    pub(crate) fn minds_each_step(&self) -> bool {
        !self.strategies.is_empty() || self.observer.is_some() || self.region.is_some()
    }

    #[inline(always)]
    pub(crate) fn begin_step(&mut self, path: &mut Path) -> Step {
        if !self.strategies.is_empty() || self.observer.is_some() {
            return self.begin_watched_step(path);
        }
        path.begin_step();
        Ok(())
    }

    #[inline(never)]
    fn begin_watched_step(&mut self, path: &mut Path) -> Step {
        if !self.strategies.iter_mut().all(|it| it.goes_on(path)) {
            self.abandoned += 1;
            return Err(Halt::PathEnded);
        }
        if self.region.is_none() && self.strategies.iter_mut().any(|it| it.defers(path)) {
            return Err(Halt::PathEnded);
        }
        self.rounds.repeated_steps += u64::from(self.strategies.iter().any(|it| it.repeats(path)));
        path.begin_step();
        self.tell(|it| it.step(path));
        path.state.log_every_change(self.tell(|it| it.detail()) == Detail::Steps);
        Ok(())
    }
}

impl Host for Search {
    fn choose<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32> {
        self.open_fork(path, fork)
    }

    fn schedule<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<usize> {
        self.schedule_thread(path, fork)
    }

    fn assume(&mut self, path: &Path, is_decision: bool) {
        if !is_decision {
            self.schedules.note_loss();
            self.note_narrowed_region();
        }
        self.tell(|it| it.clause(path, is_decision));
    }

    fn report<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        self.report_fault(path, fault)?;
        self.strategies.iter_mut().try_for_each(|it| it.meet_fault(path, fault))
    }

    fn cut(&mut self, path: &Path, cut: Cut, loss: Loss) {
        // Every later access rests on the same guess.
        if loss == Loss::Certainty && self.results.cuts.iter().any(|known| known.message == cut.message) {
            return;
        }
        self.results.add_cut(&cut);
        if loss != Loss::Certainty {
            self.schedules.note_loss();
            self.note_narrowed_region();
            if self.is_searching() && self.results.is_undecided_on_conditional_values(&path.ledger) {
                self.pending.clear();
            }
        }
        self.tell(|it| it.cut(path, cut, loss != Loss::Path));
    }

    fn exceed(&mut self, path: &mut Path, frontier: &Frontier, condition: Word) -> Step {
        self.results.long_inputs.as_mut().map_or(Ok(()), |it| it.draw_out(path, frontier, condition))
    }

    fn end(&mut self, path: &mut Path, ending: Ending) -> Step {
        match ending {
            Ending::Return(status) | Ending::Exit(_, status) => {
                if self.is_drawn() {
                    // The observer may need Z3 for an example, and the instruction is then run again.
                    path.begin_attempt();
                }
                self.results.status = status;
            }
            Ending::Dropped(_) => self.results.dropped = self.results.dropped.or(Some(path.span())),
            Ending::Fault => {}
        }
        self.tell(|it| Some(it.end(path, ending))).transpose()?;
        self.results.paths += u64::from(!matches!(ending, Ending::Dropped(_)));
        Ok(())
    }

    fn escape(&mut self) -> Step {
        self.leave_region();
        if self.is_confined() { Err(Halt::PathEnded) } else { Ok(()) }
    }

    fn meet(&mut self, path: &mut Path) -> Step {
        if self.merges_at_joins { self.merge_at_exit(path) } else { Ok(()) }
    }

    fn enter(&mut self, path: &mut Path, callee: FunctionId) -> (Mark, u32) {
        let at = path.state.at();
        match at.depth {
            _ if path.state.has_threads() => (Mark::unrestorable(at), 0),
            1.. if self.merge == Merge::Exit => (path.mark(), 0),
            1.. if self.merges_at_joins => (Mark::unrestorable(at), self.joins.context(path, callee)),
            _ => (Mark::unrestorable(at), 0),
        }
    }

    fn holds(&self, mark: &Mark) -> bool {
        self.pending.last().is_some_and(|pending| pending.mark().epoch == mark.epoch)
    }

    fn store(&mut self, object: ObjectId, offset: u64, size: u8) {
        if let Some(region) = self.current_region() {
            region.stores.insert((object, offset), size);
        }
    }

    fn notice(&mut self, path: &Path, notice: Notice) {
        if let Notice::TooManyThreads = notice {
            self.schedules.give_up_crossings();
        }
        self.tell(|it| it.notice(path, notice));
    }
}
