//! Merging that is wrong on purpose, so that the test of the law can show that it would notice.

use std::collections::HashSet;
use std::rc::Rc;

use pathfold::{Options, Program, Progress, Report};
use pathfold_exec::{Path, Step};
use pathfold_explore::{Exploration, Explorer, Semantics, Setup, Strategy};
use pathfold_ir::NodeKind;
use pathfold_smt::{SharedZ3, Z3Process};
use pathfold_state::Key;

use crate::soundness::Problem;

pub(crate) fn explore(program: &Program, options: Options, most_work: u64) -> Result<Report, Problem> {
    let code = program.code();
    let entries = code.entries(options.entry.as_deref()).map_err(|error| Problem::Compile(error.message))?;
    let setup = Setup { semantics: Some(Rc::new(Forgetful::default())), ..Setup::new(options) };
    let mut run = Exploration::new(&code, setup, entries, SharedZ3::new(Z3Process::from_environment()));
    let is_done = run.advance(most_work) == Progress::Done;
    is_done.then(|| run.report()).ok_or(Problem::Effort("the forgetful engine takes too long".to_owned()))
}

/// Prunes a path at a join where another had the same state, whatever the two path conditions are.
#[derive(Default)]
struct Forgetful(HashSet<Vec<u32>>);

impl Strategy for Forgetful {
    fn goes_on(&mut self, path: &Path) -> bool {
        let (state, at) = (&path.state, path.state.at());
        if state.frame().body.nodes[at.node].kind != NodeKind::Connector {
            return true;
        }
        let mut key = Key::new(u32::MAX, u32::MAX);
        key.extend([at.node.0, at.instr]);
        for frame in state.frames() {
            key.extend([frame.function.0, frame.call_site().0.0, frame.call_site().1]);
            frame.body.slots.ids().for_each(|slot| key.value(path, state.peek_slot(frame.slot(slot))));
        }
        for object in state.objects().ids() {
            key.header(path, state, object);
            key.contents(path, state, object);
        }
        self.0.insert(key.words().to_vec())
    }
}

impl Semantics for Forgetful {
    fn step(&self, explorer: &mut Explorer) -> Step {
        explorer.step()
    }

    fn strategy(self: Rc<Self>) -> Option<Box<dyn Strategy>> {
        Some(Box::<Self>::default())
    }
}
