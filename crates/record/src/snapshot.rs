//! The whole state at the end of a retraced path.

use pathfold_exec::{Example, Path, Purpose, Step};
use pathfold_explore::Explorer;
use pathfold_smt::Answer;
use pathfold_state::{Happening, InputType, Location, Undo, Word};
use pathfold_wire::{Block, Clause, FrameView, Input, Kind, QueryView, Site, Snapshot, ThreadView, TreeKind};

use super::expression::Printer;
use super::guide::Guide;
use super::picture::{Picture, decided};
use super::recorder::{Recorder, feasibility};
use super::scene::{Scene, Shown};
use crate::view::View;

const MOST_INPUTS: usize = 256;
const MOST_QUERIES: usize = 16;

pub(crate) fn take(retracer: &mut Explorer, recorder: &mut Recorder, mut guide: Guide) -> Step<Snapshot> {
    let path = &mut retracer.path;
    recorder.note_changes(path);
    let (threads, lanes) =
        if View(path).shown_thread().is_some() { take_threads(path, &mut guide) } else { Default::default() };
    // Show the path where the last step was, not where the next one will be.
    let last = guide.step.at;
    if last.depth == path.state.at().depth
        && path.state.at().arriving
        && !View(path).has_paused_since(&guide.step)
    {
        path.state.move_to(last.node, path.state.frame().body.nodes[last.node].instrs.len() as u32);
    }
    let example = match &mut guide.fault {
        Some(fault) => std::mem::take(&mut fault.example),
        None => path.example(Word::TRUE)?.unwrap_or_default(),
    };
    let (view, fault) = (View(path), guide.fault.as_ref());
    let changes = view.changes_since(guide.step.log.min(path.state.log().length()));
    let null = fault.filter(|fault| fault.kind == Kind::NullDereference).and_then(|_| view.source_of_null());
    let picture =
        Picture { example: &example, changes: &changes, touch: fault.and_then(|fault| fault.touch), null };
    let mut scene = view.pictured_scene(&picture);
    for shown in scene.frames.iter_mut().flatten().chain(&mut scene.others) {
        shown.cells.iter_mut().for_each(|cell| cell.value = decided(path, cell.value));
    }
    let snapshot = View(&retracer.path).snapshot(retracer, recorder, &guide, &scene, &picture);
    Ok(Snapshot { queries: query_views(&mut retracer.path, &guide)?, threads, lanes, ..snapshot })
}

/// Leaves the thread of the last step as the current one, even if the only other that can run has been chosen since.
#[inline(never)]
fn take_threads(path: &mut Path, guide: &mut Guide) -> (Vec<ThreadView>, String) {
    if guide.fault.is_none() {
        guide.history.settle(&View(path));
    }
    let (mut threads, lanes) = (View(path).thread_views(), guide.history.lanes(&View(path)));
    if path.state.running() != guide.step.thread {
        threads[path.state.running()].status += " next";
        path.state.switch_to(guide.step.thread);
    }
    (threads, lanes)
}

impl View<'_, '_> {
    /// Without the slots of other threads.
    fn changes_since(&self, position: u32) -> Vec<Location> {
        let authors = if self.state.has_threads() { self.authors_since(position) } else { Vec::new() };
        let is_own = |&(index, undo): &(usize, &Undo)| {
            let is_foreign = authors.get(index).is_some_and(|&it| it != self.state.running());
            !(self.makes_input(undo) || (is_foreign && matches!(undo, Undo::Slot(..))))
        };
        self.state.log().since(position).enumerate().filter(is_own).filter_map(|it| it.1.location()).collect()
    }

    /// The outermost first.
    fn frame_views(
        &self,
        thread: usize,
        frames: &[Vec<Shown>],
        block: &dyn Fn(&Shown) -> Block,
    ) -> Vec<FrameView> {
        let own = self.activations_of(thread).filter(|it| !it.frame.is_built_in);
        let views = own.zip(frames).map(|(activation, variables)| FrameView {
            thread: thread as u32,
            function: self.program.functions[activation.frame.function].name.clone(),
            site: Site { function: activation.frame.function.0, node: activation.node.0 },
            variables: variables.iter().map(block).collect(),
        });
        let mut views: Vec<_> = views.collect();
        views.reverse();
        views
    }

    fn snapshot(
        &self,
        retracer: &Explorer,
        recorder: &Recorder,
        guide: &Guide,
        scene: &Scene,
        picture: &Picture,
    ) -> Snapshot {
        let (speller, fault, example) = (self.speller(scene), guide.fault.as_ref(), picture.example);
        let block = |shown: &Shown| self.block(shown, &speller, picture);
        let paused_block = |shown: &Shown| match shown.slot() {
            Some(_) => self.block(shown, &speller, &Picture { changes: &[], null: None, ..*picture }),
            None => block(shown),
        };
        let mut frames = Vec::new();
        for (thread, paused) in &scene.paused {
            frames.extend(self.frame_views(*thread, paused, &paused_block));
        }
        frames.extend(self.frame_views(self.state.running(), &scene.frames, &block));
        let clauses = self.solver.constraints().iter().zip(&guide.clauses).enumerate();
        let clauses = clauses.map(|(position, (&term, &(span, decision)))| Clause {
            text: speller.printer.condition(Word::Symbolic { term, width: 1 }),
            place: self.code.place(span),
            decision,
            is_definition: guide.definitions.iter().any(|clauses| clauses.contains(&position)),
            is_fault: fault.is_some_and(|fault| position >= fault.clauses_before),
        });
        let recorder = Some(recorder).filter(|recorder| recorder.keeps_steps());
        Snapshot {
            site: self.site(),
            sentence: self.sentence(
                &guide.step,
                scene,
                &speller,
                picture.changes,
                &retracer.results().findings.list,
            ),
            fault: fault.map(|fault| fault.message.clone()),
            earlier_calls: if scene.frames.is_empty() {
                0
            } else {
                (self.own_activations().count() - scene.frames.len()) as u32
            },
            frames,
            blocks: scene.others.iter().map(block).collect(),
            more_blocks: scene.omitted,
            inputs: self.example_inputs(&speller.printer, example),
            clauses: clauses.collect(),
            log: recorder
                .map(|recorder| self.log_entries(&recorder.changes, retracer, &speller))
                .unwrap_or_default(),
            log_length: recorder.map(|recorder| recorder.changes.count()),
            output: self.witness(example).output,
            ..Snapshot::default()
        }
    }

    /// Those that the path asks for on the example, under the names that expressions use.
    fn example_inputs(&self, printer: &Printer, example: &Example) -> Vec<Input> {
        let asked = self.state.journal().iter().filter_map(|entry| match &entry.what {
            // A string in an array is listed with the size of that.
            Happening::Hidden(input) if matches!(input.ty, InputType::Pointer(_)) => None,
            Happening::Input(input) | Happening::Hidden(input) if !input.is_usual => {
                (example.get(self, entry.guard) == 1).then_some(input)
            }
            _ => None,
        });
        let listed = asked.take(MOST_INPUTS).map(|input| {
            let name = input.symbol.map_or_else(|| input.name.clone(), |symbol| printer.name(symbol));
            let mut listed = Input::new(name, input.ty.spell(example.get(self, input.value)));
            listed.ty = input.ty.name(&self.program.types);
            listed
        });
        listed.collect()
    }
}

fn in_words(kind: Kind) -> String {
    match kind {
        Kind::OutOfBounds => "an access out of bounds".to_owned(),
        Kind::Assertion => "a failing assertion".to_owned(),
        Kind::Unsequenced => "an unsequenced change".to_owned(),
        _ if kind.name().starts_with(['e', 'i', 'o']) || kind == Kind::UninitializedRead => {
            format!("an {}", kind.name().replace('-', " "))
        }
        _ => format!("a {}", kind.name().replace('-', " ")),
    }
}

pub(crate) fn question(purpose: Purpose, side_label: impl Fn(usize) -> Option<String>) -> String {
    match purpose {
        Purpose::Side(side) => match side_label(side) {
            Some(label) => format!("Can the side “{label}” be taken?"),
            None => "Can this side be taken?".to_owned(),
        },
        Purpose::Fault(kind) => format!("Can there be {} here?", in_words(kind)),
        Purpose::NoFault(kind) => format!("Can the path go on without {}?", in_words(kind)),
        Purpose::Assumption => "Can the assumption hold?".to_owned(),
        Purpose::Case => "Can this case arise?".to_owned(),
    }
}

/// Uses up the path condition, since each question is put again as it was asked.
fn query_views(path: &mut Path, guide: &Guide) -> Step<Vec<QueryView>> {
    let sides = guide
        .step
        .nodes
        .iter()
        .rev()
        .find_map(|node| if let TreeKind::Fork { sides, .. } = node { Some(sides) } else { None });
    let mut views = Vec::new();
    for &(term, purpose, answer, depth) in guide.step.queries.iter().take(MOST_QUERIES).rev() {
        path.solver.truncate(depth.min(path.solver.depth()));
        let conflict = if answer == Answer::Unsat {
            path.solver.conflict(&mut path.values.terms_mut(), term)?
        } else {
            Vec::new()
        };
        let side = |side: usize| Some(sides?.get(side)?.label.clone());
        let purpose = question(purpose, side);
        let view = View(path);
        let printer = view.printer();
        views.push(QueryView {
            purpose,
            condition: printer.condition(Word::Symbolic { term, width: 1 }),
            smtlib: path.solver.script(&path.terms(), term, &|symbol| printer.symbol_name(symbol)),
            satisfiable: feasibility(answer),
            conflict: conflict.into_iter().map(|position| position as u32).collect(),
        });
    }
    views.reverse();
    Ok(views)
}
