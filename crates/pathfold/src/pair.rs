//! A comparison as the page has it: made of one request, and with an exercise's reference out of sight.

use std::ops::Range;

use pathfold_explore::Progress;
use pathfold_record::{Inspection, Veil};
use pathfold_wire::{
    Block, CompareOptions, Compared, CutReason, Diagnostic, Event, Leaf, Merge, Outline, Pairing, Position,
    Reference, Request, Snapshot, Stats, Witness,
};

use crate::{Comparison, Program, Rejection, Z3};

pub struct Pair {
    comparison: Comparison,
    veil: Option<Veil>,
    /// How many the reference has.
    functions: u32,
    /// The ids of the reference's globals in a snapshot, and of the program's.
    globals: [Range<u32>; 2],
    warnings: Vec<Diagnostic>,
}

impl Pair {
    pub fn new(request: &Request, pairing: &Pairing, z3: Z3) -> Result<Self, Vec<Diagnostic>> {
        let is_exercise = pairing.is_exercise();
        let blame =
            |errors: Rejection| if is_exercise { vec![Veil::broken_reference()] } else { errors.into() };
        let [theirs, ours] = pairing.requests(request);
        let (reference, program) = match (Program::compile(&theirs), Program::compile(&ours)) {
            (Ok(reference), Ok(program)) => (reference, program),
            (reference, program) => {
                let errors = reference.err().map(blame).into_iter().chain(program.err().map(Vec::from));
                return Err(errors.flatten().collect());
            }
        };
        let mut settings = CompareOptions::default();
        settings.ignore.clone_from(&pairing.ignore);
        // The page's choice of merging is about the picture, and must not weaken the search.
        let mut options = theirs.options;
        let draws_merges = std::mem::replace(&mut options.merge, Merge::Values) == Merge::Values;
        let mut comparison = Comparison::new(&reference, &program, &options, &settings, z3).map_err(blame)?;
        comparison.record(draws_merges);
        let functions = reference.ir().functions.len() as u32;
        let [first, second] = [&reference, &program].map(|it| it.ir().globals.len() as u32);
        let globals = [1..1 + first, 1 + first..1 + first + second];
        let veil = is_exercise.then(|| Veil::new(&ours.files, comparison.outline(), functions));
        let warnings =
            reference.warnings().iter().filter(|_| !is_exercise).chain(program.warnings()).cloned().collect();
        let pair = Self { comparison, veil, functions, globals, warnings };
        match pair.result().diagnostics {
            errors if errors.is_empty() => Ok(pair),
            errors => Err(errors),
        }
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub fn outline(&self) -> Outline {
        let reference = Some(Reference { functions: self.functions, is_hidden: false });
        match &self.veil {
            Some(veil) => veil.outline().clone(),
            None => Outline { reference, ..self.comparison.outline() },
        }
    }

    pub fn advance(&mut self, work: u64) -> Progress {
        self.comparison.advance(work)
    }

    pub fn stop(&mut self, reason: CutReason) {
        self.comparison.stop(reason);
    }

    pub fn stats(&self) -> Stats {
        self.comparison.stats()
    }

    pub fn result(&self) -> Compared {
        let mut result = self.comparison.result();
        self.veil.iter().for_each(|veil| veil.cover_result(&mut result));
        result
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        let events = self.comparison.take_events();
        self.covered(events)
    }

    pub fn inspect(&mut self, position: &Position) -> Inspection {
        let mut snapshot = match self.comparison.inspect(position) {
            Inspection::Found(snapshot) => *snapshot,
            other => return other,
        };
        let globals = self.globals[usize::from(snapshot.site.function >= self.functions)].clone();
        keep_reachable(&mut snapshot, globals);
        Inspection::Found(Box::new(match &self.veil {
            Some(veil) => veil.cover_snapshot(snapshot, position.detour.is_some()),
            None => snapshot,
        }))
    }

    pub fn try_input(&mut self, input: &Witness) -> Leaf {
        let mut leaf = self.comparison.try_input(input);
        self.veil.iter().for_each(|veil| veil.cover_leaf(&mut leaf));
        leaf
    }

    /// The end of both programs' run on one input, and the events up to there.
    pub fn follow(&mut self, input: &Witness) -> Option<(Position, Vec<Event>)> {
        let route = self.comparison.try_input(input).example.route?;
        let events = self.comparison.retrace(&route)?;
        Some((route, self.covered(events)))
    }

    fn covered(&self, mut events: Vec<Event>) -> Vec<Event> {
        if let Some(veil) = &self.veil {
            events.iter_mut().for_each(|event| veil.cover_event(event));
        }
        events
    }
}

/// The two programs lie in one memory. Keeps the globals of the one that runs, and what its variables lead to.
fn keep_reachable(snapshot: &mut Snapshot, globals: Range<u32>) {
    let targets = |block: &Block| Vec::from_iter(block.cells.iter().filter_map(|it| Some(it.target?.0)));
    let mut reached = Vec::from_iter(snapshot.frames.iter().flat_map(|it| &it.variables).flat_map(targets));
    reached.extend(snapshot.blocks.iter().filter_map(|it| it.id).filter(|id| globals.contains(id)));
    let (mut rest, mut kept) = (std::mem::take(&mut snapshot.blocks), Vec::new());
    while let Some(index) = rest.iter().position(|it| it.id.is_some_and(|id| reached.contains(&id))) {
        reached.extend(targets(&rest[index]));
        kept.push(rest.remove(index));
    }
    kept.sort_by_key(|block| block.id);
    snapshot.blocks = kept;
}
