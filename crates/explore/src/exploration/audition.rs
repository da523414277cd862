//! Choosing a stage to show in place of a tree that is too large to read: the smallest that has a fault, or else a
//! small one. Each candidate is walked unseen first.

use std::collections::BTreeSet;

use pathfold_wire::{CutReason, Options, SearchOrder, Stage};

use crate::policy::{AUDITION_GROWTH, AUDITION_WORK, DEEPEST_READABLE_STAGE, MOST_READABLE_PATHS};
use crate::report::Reporting;
use crate::{Exploration, Explorer, Progress};

#[derive(Default)]
pub(super) struct Auditions<'p> {
    /// The stages that have been candidates for being small, and for having a fault.
    tried: BTreeSet<u32>,
    tried_for_faults: BTreeSet<u32>,
    /// With its stage, and whether it is a candidate for its fault.
    running: Option<(Box<Explorer<'p>>, u32, bool)>,
    /// The work of the search at which to look for a smaller stage with a fault. Its witnesses may still shrink.
    next_look: u64,
    has_chosen: bool,
}

impl Auditions<'_> {
    pub(super) fn is_due(&self) -> bool {
        self.running.is_some()
    }
}

impl<'p> Exploration<'p> {
    /// The entry whose full tree is too large to read, unless the user has asked for just that tree.
    fn unreadable_entry(&self) -> Option<usize> {
        let options = &self.setup.settings.options;
        let is_free = options.search == SearchOrder::Deepening && options.loop_bound == Options::FITTED;
        let past = self.outcomes_so_far().map(|it| (it.stats.paths + it.stats.merged, &it.cuts));
        let live = self.main().map(Explorer::results).map(|it| (it.paths + it.merged, &it.cuts));
        let mut trees = past.enumerate().chain(live.map(|it| (self.outcomes.len(), it)));
        let large = trees.find(|(_, (paths, cuts))| {
            *paths > MOST_READABLE_PATHS || cuts.iter().any(|cut| cut.reason == CutReason::LoopBound)
        });
        large.filter(|_| is_free && self.has_rounds()).map(|(entry, _)| entry)
    }

    /// The fewest rounds that are known to reach a fault, and the entry that has it.
    fn nearest_fault(&self) -> Option<(u32, usize)> {
        let rounds = |(index, &entry)| {
            let least = self.findings.rounds_of(&self.code.program.functions[entry].name).min()?;
            Some((u32::try_from(least).ok()?, index))
        };
        self.entries.iter().enumerate().filter_map(rounds).min()
    }

    /// Gives whether there is a candidate.
    pub(super) fn begin_audition(&mut self) -> bool {
        let Some(auditions) = &self.showing.auditions else { return false };
        let is_time = self.current.is_none() || self.work >= auditions.next_look;
        let is_new = |stage: &u32| !auditions.tried.contains(stage);
        let small = (1..=DEEPEST_READABLE_STAGE).rev().find(is_new);
        let small = small.filter(|_| !auditions.has_chosen);
        let Some(large) = (is_time || small.is_some()).then(|| self.unreadable_entry()).flatten() else {
            return false;
        };
        let faulty = is_time
            .then(|| self.nearest_fault())
            .flatten()
            .filter(|(stage, _)| !auditions.tried_for_faults.contains(stage));
        let running = faulty.or(small.map(|stage| (stage, large))).map(|(stage, entry)| {
            let plan = self.plan_of(Stage::Small(stage), entry);
            let mut walk = Box::new(self.explorer(entry, plan, |_| {}));
            walk.search.reporting = Reporting::Bare;
            walk.path.solver.set_patience(pathfold_smt::Patience::Brief);
            (walk, stage, faulty.is_some())
        });
        let Some(auditions) = &mut self.showing.auditions else { return false };
        if faulty.is_some() {
            auditions.next_look = self.work * AUDITION_GROWTH;
        }
        auditions.running = running;
        auditions.is_due()
    }

    pub(super) fn advance_audition(&mut self, work: u64) -> Progress {
        let Some(auditions) = &mut self.showing.auditions else { return Progress::Done };
        let Some((mut walk, stage, is_for_fault)) = auditions.running.take() else { return Progress::Done };
        // Many a tree is not worth waiting for, unless it has a fault.
        let (before, most) =
            (walk.path.work(), if is_for_fault { AUDITION_WORK } else { AUDITION_WORK / 16 });
        let progress = walk.explore(u64::MAX, before.saturating_add(work).min(most));
        self.showing.work += walk.path.work() - before;
        if progress != Progress::Done && walk.path.work() < most {
            auditions.running = Some((walk, stage, is_for_fault));
            return progress;
        }
        let (results, is_finished) = (walk.results(), progress == Progress::Done);
        let is_chosen = if is_for_fault {
            auditions.tried_for_faults.insert(stage);
            is_finished && !results.findings.list.is_empty()
        } else {
            auditions.tried.insert(stage);
            // A stage in which no path reaches its end shows nothing.
            is_finished
                && results.paths > 0
                && (stage == 1 || results.paths + results.merged <= MOST_READABLE_PATHS)
        };
        if is_chosen {
            auditions.has_chosen = true;
            self.switch_to(Stage::Small(stage));
        }
        progress
    }
}
