//! The walks that only a program with threads has, and starting again when they are seen to race.
//!
//! In stage `k` threads are preempted `k` times, and loops and inputs are as in the small stage of that number. Such
//! stages find a shallow fault among too many schedules, and leave a true sentence. Between them, the witnesses so far are
//! shortened: by joining their turns, and by walks with ever more switches.

use pathfold_exec::{Bounds, Given, stated_bound};
use pathfold_wire::{CutReason, Finding, Merge, Size};

use super::schedule::Schedule;
use super::walk::{Plan, Walk};
use crate::long_inputs::LongInputs;
use crate::policy::{FIRST_OPERATIONS, SWITCH_SHORTENING_WORK};
use crate::results::{CONCRETE, length_of};
use crate::threads::{Reach, Tidying};
use crate::{Exploration, Explorer};

#[derive(Default)]
pub(super) struct TurnStages {
    /// The number of the next stage, unless none would get further.
    stage: u32,
    is_at_top: bool,
    /// How many findings have had their turns joined, and the work that this has taken.
    tidied: usize,
    tidying_work: u64,
    /// How many findings there were when the latest try to shorten them began.
    shortened: usize,
    /// The switches of its next walk, and the work that it has left.
    switches: u32,
    work_left: u64,
}

impl TurnStages {
    /// Gives whether it was a stage, and not a try to shorten witnesses.
    pub(super) fn end(&mut self, Explorer { path, search, .. }: &Explorer, is_finished: bool) -> bool {
        if path.given.is_some() {
            return false;
        } else if search.schedules.reach.switches.is_some() {
            self.work_left = self.work_left.saturating_sub(path.work());
            return false;
        }
        let has = |reason| search.results.cuts.iter().any(|it| it.reason == reason);
        let stated = stated_bound(path.options(), Size::Preemptions);
        let can_grow = stated.is_none_or(|it| it > self.stage.into())
            || path.ledger.covered.contains_key(&Size::Operations);
        // A smaller stage may end before there are threads.
        let is_held_back =
            has(CutReason::ScheduleBound) || has(CutReason::LoopBound) || has(CutReason::InputBound);
        self.is_at_top = !is_finished || !can_grow || !is_held_back || has(CutReason::Limit);
        self.stage += 1;
        true
    }
}

impl<'p> Exploration<'p> {
    /// `deepens` says whether the main walk has left anything for a stage to do.
    pub(super) fn next_turn_stage(&mut self, schedule: &mut Schedule, deepens: bool) -> Option<Walk<'p>> {
        let (entry, turns) = (self.outcomes.len(), &mut schedule.turns);
        let plan = Plan { merge: schedule.plan.merge.max(Merge::Join), ..schedule.plan };
        if let Some(walk) = self.next_tidy_run(turns, plan).or_else(|| self.next_shortening(turns, plan)) {
            return Some(walk);
        }
        let stage = Some(turns.stage).filter(|_| deepens && !turns.is_at_top)?;
        let mut walk =
            self.walk(entry, Plan { bounds: Bounds::of_stage(stage.max(1).into()), ..schedule.plan }, |_| {});
        let search = &mut walk.explorer.search;
        search.schedules.reach = Reach {
            preemptions: Some(stage),
            operations: Some(FIRST_OPERATIONS << stage.min(16)),
            switches: None,
        };
        // A race may need the whole of a long run to do its harm.
        search.results.long_inputs = (stage == 0 && plan.contested > 0).then(LongInputs::default);
        Some(walk)
    }

    /// A concrete run on a witness with fewer turns, which then takes the finding's.
    fn next_tidy_run(&mut self, turns: &mut TurnStages, plan: Plan) -> Option<Walk<'p>> {
        let (index, options) = (self.outcomes.len(), self.setup.settings.options.clone());
        let (code, entry) = (self.code, self.entries[index]);
        while let Some(Finding { witness, .. }) = self.findings.list.get(turns.tidied) {
            let work = SWITCH_SHORTENING_WORK.saturating_sub(turns.tidying_work) / 2;
            turns.tidied += 1;
            if witness.schedule.len() < 3 || witness.entry != code.program.functions[entry].name {
                continue;
            }
            let mut tidying = Tidying { code, options: &options, entry, work_left: work };
            let shorter = tidying.shorten(self.findings.key(turns.tidied - 1)?, witness);
            let spent = work - tidying.work_left;
            (turns.tidying_work, self.work) = (turns.tidying_work + spent, self.work + spent);
            if let Some(shorter) = shorter {
                let (mut walk, mut given) = (self.walk(index, plan, |_| {}), Given::from_witness(&shorter));
                given.end_with_schedule();
                walk.explorer.give(given);
                return Some(Walk { limit: work, ..walk });
            }
        }
        None
    }

    fn next_shortening(&self, turns: &mut TurnStages, plan: Plan) -> Option<Walk<'p>> {
        let (entry, count) = (self.outcomes.len(), self.findings.list.len());
        let name = &self.code.program.functions[self.entries[entry]].name;
        let lengths =
            self.findings.list.iter().filter(|it| it.witness.entry == *name).map(|it| length_of(&it.witness));
        // A schedule without a spurious wake-up may take a few more switches.
        let most = lengths
            .map(|(is_spurious, switches)| if is_spurious { 2 * switches + 4 } else { switches })
            .max()?;
        if (turns.switches >= most || turns.work_left == 0) && turns.shortened < count {
            (turns.shortened, turns.switches, turns.work_left) =
                (count, 0, SWITCH_SHORTENING_WORK / self.entries.len() as u64);
        }
        if turns.switches >= most || turns.work_left == 0 {
            return None;
        }
        let rounds = self.findings.rounds_of(name).filter(|&it| it != CONCRETE).max().unwrap_or_default();
        let mut walk = self.walk(entry, Plan { bounds: Bounds::of_stage(rounds + 2), ..plan }, |_| {});
        walk.explorer.search.schedules.reach.switches = Some(turns.switches);
        turns.switches += 1;
        Some(Walk { limit: turns.work_left, ..walk })
    }

    /// Gives whether a walk has met a race for which threads could not switch. What all walks have covered is void then.
    pub(super) fn learn_from(&mut self, explorer: &Explorer) -> bool {
        // A concrete run has its own switches.
        let learnt = if explorer.path.given.is_none() { &explorer.path.ledger.contested[..] } else { &[] };
        for &contested in learnt {
            self.contested.extend((!self.contested.contains(&contested)).then_some(contested));
        }
        !learnt.is_empty()
    }
}
