//! Events and snapshots for the page. Internal to Pathfold: this API may change in any release.
//!
//! A [`Recording`] streams what happens, but no values. When the page shows a state, it follows that one path again.
//! This spares the stream a copy of every value, and works as well for a step whose events were left out.

mod census;
mod changes;
mod contents;
mod expression;
mod guide;
mod listing;
mod outline;
mod picture;
mod recorder;
mod scene;
mod sentence;
mod snapshot;
mod threads;
mod trail;
mod trial;
mod twins;
mod values;
mod veil;
mod view;

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_explore::{Exploration, Explorer, Progress, SharedObserver};
use pathfold_wire::{Event, Position, Snapshot};

use self::guide::{Guide, Retrace};
pub use self::listing::{Listing, PathList};
pub use self::outline::outline;
use self::recorder::{Events, Recorder};
pub use self::trial::try_input;
pub use self::veil::Veil;

/// Keeps a damaged position from running for long.
const MOST_WORK: u64 = 200_000_000;

#[derive(Debug)]
pub enum Inspection {
    Found(Box<Snapshot>),
    NeedsZ3,
    /// The program has no such path.
    Missing,
}

#[derive(Default)]
pub struct Recording<'p> {
    events: Events,
    /// The explorer of the last path that was retraced, whose terms and solver caches serve the next.
    last: Option<Box<Explorer<'p>>>,
}

impl<'p> Recording<'p> {
    /// Collects events from now on. Call it before the run first advances.
    pub fn start(&self, run: &mut Exploration) {
        run.observe(self.observer());
    }

    /// One that adds a tree to the events.
    pub fn observer(&self) -> SharedObserver {
        Rc::new(RefCell::new(Recorder::new(self.events.clone(), None)))
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.events.take()
    }

    /// The state at a position.
    pub fn inspect(&mut self, run: &Exploration<'p>, position: &Position) -> Inspection {
        run.retracer(position).map_or(Inspection::Missing, |retracer| self.inspect_with(retracer, position))
    }

    /// The same with an explorer that is set up like the one that has been there.
    pub fn inspect_with(&mut self, retracer: Explorer<'p>, position: &Position) -> Inspection {
        let Some((recorder, retracer)) = self.follow(retracer, position) else { return Inspection::NeedsZ3 };
        let mut recorder = recorder.borrow_mut();
        let Some(guide) = recorder.guide.take().filter(Guide::has_followed_all) else {
            return Inspection::Missing;
        };
        snapshot::take(retracer, &mut recorder, guide)
            .map_or(Inspection::NeedsZ3, |it| Inspection::Found(Box::new(it)))
    }

    /// The events of the one path to a position. Nothing while Z3 is needed and not there.
    pub fn retrace(&mut self, run: &Exploration<'p>, position: &Position) -> Option<Vec<Event>> {
        run.retracer(position).map_or(Some(Vec::new()), |retracer| self.retrace_with(retracer, position))
    }

    pub fn retrace_with(&mut self, retracer: Explorer<'p>, position: &Position) -> Option<Vec<Event>> {
        Some(self.follow(retracer, position)?.0.borrow().events.take())
    }

    fn follow(
        &mut self,
        mut retracer: Explorer<'p>,
        position: &Position,
    ) -> Option<(Rc<RefCell<Recorder>>, &mut Explorer<'p>)> {
        if let Some(mut last) = self.last.take() {
            last.path.solver.truncate(0);
            std::mem::swap(&mut *retracer.path.terms_mut(), &mut *last.path.terms_mut());
            retracer.path.solver = last.path.solver;
        }
        let recorder = Rc::new(RefCell::new(Recorder::new(Events::default(), Some(Guide::new(position)))));
        retracer.observe(recorder.clone(), position.entry as usize);
        let retracer = self.last.insert(Box::new(retracer));
        let progress = retracer.retrace(Box::new(Retrace(recorder.clone())), MOST_WORK);
        (progress != Progress::NeedsZ3).then_some((recorder, retracer))
    }
}
