//! Which walks and proofs an entry function gets, and in which order. The cheap ones with small inputs come first, and
//! each later one runs only for what is left.

use std::collections::BTreeSet;

use pathfold_exec::Bounds;
use pathfold_ir::FunctionId;
use pathfold_smt::Patience;
use pathfold_wire::{Merge, Size};

use crate::Context;

/// The inputs that a walk admits. Each includes the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Admits {
    /// Those in which each read finds what it asks for, unless the program tests its result.
    WellFormed,
    Any,
    /// Also those that go on after a silent fault, as compiled code does.
    Faulty,
}

#[derive(Clone, Copy)]
enum Sizes {
    Stage(u64),
    Usual,
    /// One more than the largest size in the program, up to this.
    Fitted(u64),
}

#[derive(Clone, Copy)]
enum Pass {
    /// With the binary logarithm of its work, of which a unit is about 50 ns.
    Walk(Admits, Sizes, u32),
    /// With conditional values, which get to the end of many independent decisions.
    Combining(u32),
    /// For the queries that were too hard without Z3.
    Patient(Sizes, u32),
    /// For the paths that were too long.
    Long(u32),
    Proof {
        is_thorough: bool,
        work: u32,
    },
}

const PASSES: &[Pass] = {
    use self::Admits::*;
    use self::Pass::*;
    use self::Sizes::*;
    &[
        Walk(WellFormed, Stage(2), 17),
        Walk(WellFormed, Stage(4), 17),
        Proof { is_thorough: false, work: 20 },
        Walk(WellFormed, Usual, 19),
        Walk(Any, Stage(2), 17),
        Walk(Faulty, Stage(3), 18),
        Walk(WellFormed, Stage(8), 19),
        Walk(WellFormed, Fitted(17), 19),
        Walk(WellFormed, Fitted(130), 20),
        Proof { is_thorough: true, work: 21 },
        Patient(Stage(3), 23),
        Combining(21),
        Walk(Any, Usual, 21),
        Walk(Faulty, Usual, 19),
        Walk(WellFormed, Fitted(1025), 22),
        Patient(Usual, 24),
        Long(22),
    ]
};

/// Many entry functions share the work, but each gets at least this part of it.
const LEAST_SHARE: u64 = 8;

pub(crate) enum Turn {
    Walk(Plan),
    Proof(Effort),
}

#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) is_thorough: bool,
    pub(crate) work: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) admits: Admits,
    pub(crate) bounds: Bounds,
    pub(crate) merge: Merge,
    pub(crate) patience: Patience,
    /// How much it may spend without a new test.
    pub(crate) work: u64,
    /// Whether a path may take as many steps as the options allow.
    pub(crate) is_long: bool,
}

/// What has kept a walk from code that it sought.
#[derive(Clone, Copy, Default)]
pub(crate) struct Obstacles {
    pub(crate) bounds: bool,
    pub(crate) solver: bool,
    /// Its budget, or too many paths to one place that gave no test.
    pub(crate) work: bool,
    pub(crate) long_path: bool,
    pub(crate) silent_fault: bool,
}

pub(crate) struct Agenda {
    next: usize,
    share: u64,
    history: Vec<(Plan, Obstacles)>,
    /// The sizes whose bounds have held a walk back.
    pub(crate) bounded: BTreeSet<Size>,
}

impl Agenda {
    pub(crate) fn new(entries: usize) -> Self {
        Self {
            next: 0,
            share: LEAST_SHARE.min(entries as u64),
            history: Vec::new(),
            bounded: BTreeSet::new(),
        }
    }

    pub(crate) fn note(&mut self, plan: Plan, obstacles: Obstacles) {
        self.history.push((plan, obstacles));
    }

    pub(crate) fn next(&mut self, context: &Context, entry: FunctionId) -> Option<Turn> {
        loop {
            let pass = *PASSES.get(self.next)?;
            self.next += 1;
            let has_met = |obstacle: fn(&Obstacles) -> bool| self.history.iter().any(|it| obstacle(&it.1));
            let plan = |admits, sizes, work: u32| Plan {
                admits,
                bounds: self.bounds(context, entry, sizes),
                merge: Merge::Join,
                patience: Patience::Glance,
                work: (1 << work) / self.share,
                is_long: false,
            };
            let plan = match pass {
                Pass::Proof { is_thorough, work } => {
                    return Some(Turn::Proof(Effort { is_thorough, work: (1 << work) / self.share }));
                }
                Pass::Walk(Admits::Faulty, ..) if !has_met(|it| it.silent_fault) => continue,
                Pass::Walk(_, Sizes::Fitted(_), _) if !has_met(|it| it.bounds) => continue,
                Pass::Walk(admits, sizes, work) => plan(admits, sizes, work),
                Pass::Combining(work) if has_met(|it| it.work) => {
                    Plan { merge: Merge::Values, ..plan(Admits::WellFormed, Sizes::Usual, work) }
                }
                Pass::Patient(sizes, work) if has_met(|it| it.solver) => {
                    Plan { patience: Patience::Brief, ..plan(Admits::Any, sizes, work) }
                }
                Pass::Long(work) if has_met(|it| it.long_path) => {
                    Plan { is_long: true, ..plan(Admits::Any, Sizes::Usual, work) }
                }
                _ => continue,
            };
            if !self.history.iter().any(|(earlier, obstacles)| adds_nothing(&plan, earlier, obstacles)) {
                return Some(Turn::Walk(plan));
            }
        }
    }

    fn bounds(&self, context: &Context, entry: FunctionId, sizes: Sizes) -> Bounds {
        let mut bounds = Bounds::default();
        match sizes {
            Sizes::Stage(stage) => bounds = Bounds::of_stage(stage),
            Sizes::Usual => {}
            Sizes::Fitted(most) => {
                let own = context.subject.code.sizes(entry);
                let beyond = own.lengths.iter().chain(&own.constants).map(|size| size.saturating_add(1));
                let largest = beyond.filter(|&it| it <= most).max().unwrap_or_default();
                self.bounded.iter().for_each(|&size| bounds.raise(size, largest));
            }
        }
        bounds
    }
}

fn adds_nothing(plan: &Plan, earlier: &Plan, obstacles: &Obstacles) -> bool {
    // A walk past silent faults seeks less, so it stands for no other kind.
    (earlier.admits == plan.admits || (earlier.admits, plan.admits) == (Admits::Any, Admits::WellFormed))
        && !obstacles.work
        && !obstacles.long_path
        && (!obstacles.bounds || earlier.bounds == plan.bounds)
        && (!obstacles.solver || earlier.patience >= plan.patience)
}
