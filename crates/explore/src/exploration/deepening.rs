//! Exploring again with larger inputs, as far as the sizes in the program ask.
//!
//! An entry function is first explored within small bounds, which gives a small tree. If a path could go past one,
//! probes raise it step by step, until nothing is cut or the program mentions no larger size.

use pathfold_state::cell::FORKS;

use super::depth::Remainder;
use super::{Stage, keep_bugs};
use crate::policy::{DEEPENING_WORK, LEAST_DEPTH_GAIN, PATIENCE_WITH_DEPTH};
use crate::{Exploration, Explorer, Progress};

pub(super) struct Deepening<'p> {
    /// The index of the entry that is probed, and the work that is left for it and for those after it.
    entry: usize,
    own_work: u64,
    later_work: u64,
    pub(super) probe: Option<Box<Probe<'p>>>,
    /// Whether a probe has changed the verdict or the findings.
    has_news: bool,
}

pub(super) struct Probe<'p> {
    pub(super) explorer: Explorer<'p>,
    share: u64,
    /// The work at which it is next looked at, and the forks on its path at the last look.
    until_work: u64,
    forks: u32,
    known_findings: usize,
}

impl Probe<'_> {
    /// Doubles its work while that is within its share, or while its path has grown enough.
    fn may_go_on(&mut self) -> bool {
        if self.explorer.path.work() < self.until_work {
            return true;
        }
        let (forks, before) = (self.explorer.path.state.peek(FORKS), self.forks);
        let most = if forks > before + before / LEAST_DEPTH_GAIN {
            self.share * PATIENCE_WITH_DEPTH
        } else {
            self.share
        };
        (self.forks, self.until_work) = (forks, self.until_work * 2);
        self.until_work <= most
    }
}

impl Deepening<'_> {
    pub(super) fn new(entries: usize) -> Self {
        let own_work = DEEPENING_WORK / entries as u64;
        Self { entry: 0, own_work, later_work: DEEPENING_WORK - own_work, probe: None, has_news: false }
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn advance_deepening(&mut self, work: u64) -> Progress {
        let Stage::Deepening(mut deepening) = std::mem::replace(&mut self.stage, Stage::Showing) else {
            return Progress::Running;
        };
        let mut progress = Progress::Running;
        match deepening.probe.take().or_else(|| self.next_probe(&deepening)) {
            Some(probe) => progress = self.advance_probe(&mut deepening, probe, work),
            None if deepening.entry + 1 < self.entries.len() => {
                deepening.entry += 1;
                let left = deepening.own_work + deepening.later_work;
                deepening.own_work = left / (self.entries.len() - deepening.entry) as u64;
                deepening.later_work = left - deepening.own_work;
            }
            None if deepening.has_news => {
                self.start_again(self.explorer.setup());
                return progress;
            }
            None => {
                self.conclude();
                return progress;
            }
        }
        self.stage = Stage::Deepening(deepening);
        progress
    }

    /// It gets half of what is left, since a fault at the next size may be near even if this one explodes.
    fn next_probe(&mut self, deepening: &Deepening) -> Option<Box<Probe<'p>>> {
        let (code, entry) = (self.code, self.entries[deepening.entry]);
        let bounds = self.depths[deepening.entry].next_bounds(|| code.sizes(entry), &self.stated);
        let bounds = bounds.filter(|_| deepening.own_work > 1)?;
        let explorer = self.aside(self.explorer.setup().within(bounds, &self.stated), entry);
        Some(Box::new(Probe {
            explorer,
            share: deepening.own_work / 2,
            until_work: (deepening.own_work / 4).max(1),
            forks: 0,
            known_findings: self.findings().len(),
        }))
    }

    fn advance_probe(
        &mut self,
        deepening: &mut Deepening<'p>,
        mut probe: Box<Probe<'p>>,
        work: u64,
    ) -> Progress {
        let until_work = probe.explorer.path.work().saturating_add(work).min(probe.until_work);
        let (progress, is_out_of_steps) = self.advance_aside(&mut probe.explorer, until_work);
        if progress != Progress::Done && !is_out_of_steps && probe.may_go_on() {
            deepening.probe = Some(probe);
            return progress;
        }
        let explorer = &mut probe.explorer;
        deepening.own_work -= explorer.path.work().min(probe.share);
        self.absorb(&explorer.path);
        keep_bugs(&mut self.lasting_cuts, explorer);
        self.changed_globals.extend(explorer.path.changed_globals());
        let (has_found, depth) =
            (self.findings().len() > probe.known_findings, &mut self.depths[deepening.entry]);
        if progress == Progress::Done {
            explorer.search.results.note_if_pathless(&explorer.path, 0);
            deepening.has_news |= depth.probed(Remainder::take(explorer), has_found);
        } else {
            depth.given_up(Remainder::take(explorer));
        }
        progress
    }
}
