//! Ruling code out with the prover, whose walk covers every run, for any number of iterations.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Path, Settings};
use pathfold_explore::{Brief, Observer, Progress, Prover};
use pathfold_state::Word;

use crate::map::{Map, Point};
use crate::pass::Effort;
use crate::pool::Pool;
use crate::possible::{Footprints, SILENT_FAULTS};
use crate::{Context, Entry};

pub(crate) struct Proof<'p> {
    prover: Box<dyn Prover<'p> + 'p>,
    most_work: u64,
    footprints: Rc<RefCell<Footprints>>,
    faults: Rc<RefCell<CertainFaults>>,
}

/// Each with the number of its finding.
struct CertainFaults(Rc<Map>, Vec<(u32, Point)>);

impl Observer for CertainFaults {
    fn fault(&mut self, path: &Path, finding: u32, _: Word, is_certain: bool) {
        self.1.extend(self.0.stack(path).filter(|_| is_certain).map(|point| (finding, point)));
    }
}

impl<'p> Proof<'p> {
    /// Nothing if there is nothing to rule out.
    pub(crate) fn new(context: &Context<'p>, entry: &Entry, pool: &Pool, effort: Effort) -> Option<Self> {
        let Context { subject, map, .. } = context;
        let is_open =
            |it: usize| map.goals[it].is_some() && entry.possible.points[it] && pool.best[it].is_none();
        if entry.is_sequence || !(0..map.len()).any(is_open) {
            return None;
        }
        let code = subject.in_any_state.as_ref().filter(|_| !context.is_main(entry.function));
        let settings = Settings::new(context.options.clone()).with(|it| it.no_check.extend(SILENT_FAULTS));
        let brief = Brief { is_thorough: effort.is_thorough, explains: false };
        let mut prover =
            pathfold_prove::start(code.unwrap_or(&subject.code), settings, entry.function, brief);

        let footprints = Rc::new(RefCell::new(Footprints::new(map)));
        let faults = Rc::new(RefCell::new(CertainFaults(map.clone(), Vec::new())));
        let (map, shared) = (map.clone(), footprints.clone());
        prover.trace(Box::new(move |path| shared.borrow_mut().seen[map.here(path)] = true));
        prover.explorer().observe(faults.clone(), 0);
        Some(Self { prover, most_work: effort.work, footprints, faults })
    }

    /// Also gives the work that it took.
    pub(crate) fn advance(&mut self, context: &Context, entry: &mut Entry, work: u64) -> (Progress, u64) {
        let before = self.prover.work();
        let progress = self.prover.advance(work.min(self.most_work - before));
        let after = self.prover.work();
        if progress == Progress::Done && self.prover.conclude().is_some_and(|proof| proof.cuts.is_empty()) {
            let (explorer, footprints) = (self.prover.explorer(), &mut *self.footprints.borrow_mut());
            for &(finding, point) in &self.faults.borrow().1 {
                footprints
                    .block(explorer.results().findings.list[finding as usize].kind, [point].into_iter());
            }
            entry.possible.narrow(&context.map, &explorer.path, footprints, |_| true);
        }
        (if after >= self.most_work { Progress::Done } else { progress }, after - before)
    }
}
