//! The search for a trace to the sink of a static report (Li et al., section III-B).
//!
//! An *exact* search is an ordinary run from an entry, steered to the sink. A *lazy* search starts in any
//! function and knows nothing about the state there. It runs on the same machine, with other rules for memory
//! (`lazy`, `forget`), calls (`call`) and loops (`invariant`). Each of them over-approximates: what the search does
//! not follow becomes unknown, and no bound cuts a path. So a lazy search that ends without having met a fault,
//! or the chance of one, shows that there is none.

mod bounds;
mod call;
mod forget;
mod instruction;
mod invariant;
mod lazy;
mod loss;
mod notes;
mod outliving;
mod plan;
mod route;
mod sink;
mod step;
mod target;
mod uninitialised;
mod watch;

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use pathfold_exec::{Code, Given, Halt, Machine, Step};
use pathfold_explore::{Exploration, Explorer, Semantics, Setup, Strategy};
use pathfold_flow::Point;
use pathfold_ir::Span;
use pathfold_smt::{Patience, SharedZ3};
use pathfold_state::State;
use pathfold_wire::{CutReason, Finding, Options};

use self::notes::Note;
pub(crate) use self::notes::{Trace, decision_into};
pub use self::plan::Plan;
pub(crate) use self::plan::calls_to_sink;
use self::route::Towards;
pub(crate) use self::target::{Arguments, Route, Target, Zeal};

/// The machine, for one step of a search.
struct Tracer<'m, 'p> {
    machine: Machine<'m, 'p>,
    plan: &'m Plan,
    /// Not while a path is retraced, which must leave the plan's evidence as it is.
    takes_notes: bool,
    /// The fault with which a lazy search has ended the path.
    found: Option<(Span, Finding)>,
}

impl Plan {
    /// The search at its start. It ends at the first trace, or with the plan's budget.
    pub fn search<'p>(self: Rc<Self>, code: &'p Code, options: &Options, z3: SharedZ3) -> Exploration<'p> {
        let (mut setup, start) = (Setup::new(self.adapt(options)), self.start());
        setup.settings.is_pedantic = false;
        setup.semantics = Some(self);
        Exploration::single_pass(code, setup, start, z3)
    }

    fn tracer<'m, 'p>(&'m self, explorer: &'m mut Explorer<'p>) -> Tracer<'m, 'p> {
        Tracer { takes_notes: explorer.is_searching(), machine: explorer.machine(), plan: self, found: None }
    }

    fn step_towards_sink(&self, explorer: &mut Explorer) -> Step {
        let at = explorer.path.state.at();
        if at.depth == 0 {
            explorer.path.state.keep_aliases();
            if let Route::Exact(_, Some(input)) = &self.route {
                explorer.path.given = Some(Given::from_witness(input));
            }
        } else if at.arriving {
            self.tracer(explorer).keep_to_route()?;
        }
        if self.is_exact() {
            return explorer.step();
        } else if at.depth == 0 {
            self.tracer(explorer).start_lazily();
            return Ok(());
        }
        explorer.arrive()?;
        let mut tracer = self.tracer(explorer);
        let next = tracer.run_node_lazily();
        if let Some((at, finding)) = tracer.found {
            explorer.end_with(at, finding);
        }
        explorer.proceed(next?)
    }
}

impl Semantics for Plan {
    fn step(&self, explorer: &mut Explorer) -> Step {
        let step = self.step_towards_sink(explorer);
        if !explorer.is_searching() || step == Err(Halt::NeedsZ3) {
            return step;
        }
        if let Some(finding) = self.finding_at_sink(explorer) {
            self.tracer(explorer).keep_trace(finding, false);
        }
        if !self.is_answered() {
            if explorer.path.work() <= self.budget {
                return step;
            }
            let has_started = explorer.path.state.at().depth > 0;
            let why = has_started.then(|| self.tracer(explorer).explain_cut());
            explorer.cut(
                CutReason::MaxSteps,
                why.unwrap_or("the search uses up its budget (--budget)".to_owned()),
            );
        }
        explorer.give_up();
        Err(Halt::PathEnded)
    }

    /// One hard query would cost more than the whole search may.
    fn patience(&self) -> Patience {
        if self.is_exact() { Patience::Brief } else { Patience::Glance }
    }

    fn strategy(self: Rc<Self>) -> Option<Box<dyn Strategy>> {
        if self.options.steer { Some(Box::new(Towards(self))) } else { None }
    }
}

impl Tracer<'_, '_> {
    fn point(&self) -> Point {
        point(&self.state)
    }

    /// Drops a path that has arrived at a node from which it can't show the fault.
    fn keep_to_route(&mut self) -> Step {
        let at = self.state.at();
        if at.instr == 0 {
            self.take_note(Note::Node);
        }
        if self.plan.is_exact() && self.plan.target.fault.is_leak() {
            // A run finds a leak at its end.
        } else if !self.plan.is_exact() && self.is_past_origin() {
            self.note_miss("what the report is about is released, or never made".to_owned());
            return self.drop_path("it can no longer have the fault".to_owned());
        } else if !self.plan.can_reach_sink(&self.state) {
            self.note_miss("the sink can't be reached from here".to_owned());
            return self.drop_path("it can no longer reach the sink".to_owned());
        }
        Ok(())
    }
}

fn point(state: &State) -> Point {
    Point { function: state.frame().function, node: state.at().node, instr: state.at().instr }
}

impl<'m, 'p> Deref for Tracer<'m, 'p> {
    type Target = Machine<'m, 'p>;

    fn deref(&self) -> &Self::Target {
        &self.machine
    }
}

impl DerefMut for Tracer<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.machine
    }
}
