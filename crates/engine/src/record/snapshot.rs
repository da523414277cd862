//! The whole state at the end of a retraced path.

use pathfold_ir::Scalar;
use pathfold_smt::Answer;
use pathfold_wire::{
    Block, CellView, Clause, FrameView, InputView, Kind, LogEntry, QueryView, Site, Snapshot, TreeKind,
};

use super::expression::Printer;
use super::retrace::Guide;
use super::values::{Cell, Scene, Shown};
use crate::explore::Purpose;
use crate::inputs::Example;
use crate::machine::{Machine, Step};
use crate::state::{Location, Undo};
use crate::value::{Value, Word};

const MOST_LOG_ENTRIES: usize = 60;
const MOST_LOG_SEARCHED: u32 = 2_000;
const MOST_INPUTS: usize = 256;
const MOST_QUERIES: usize = 16;

impl Machine<'_> {
    pub(super) fn snapshot(&mut self) -> Step<Snapshot> {
        let guide = self.steering.guide.take().unwrap_or_default();
        // Show the path where the last step was, not where the next one will be.
        if guide.step.at.depth == self.state.at.depth && self.state.at.arriving {
            let at = guide.step.at;
            (self.state.at.node, self.state.at.instr) =
                (at.node, self.state.frame().body.nodes[at.node].instrs.len() as u32);
        }
        let example = self.example(Word::TRUE)?.unwrap_or_default();
        let mut snapshot = self.view(&guide, &example);
        snapshot.queries = self.query_views(&guide)?;
        Ok(snapshot)
    }

    fn view(&self, guide: &Guide, example: &Example) -> Snapshot {
        let (scene, printer) = (self.scene(), self.printer());
        let changes: Vec<_> = self
            .state
            .log
            .since(guide.step.log.min(self.state.log.length()))
            .filter_map(Undo::location)
            .collect();
        let block = |shown| self.block(shown, &printer, example, &changes);
        let frames = self.own_activations().zip(&scene.frames).map(|(activation, variables)| FrameView {
            function: self.program.functions[activation.frame.function].name.clone(),
            site: Site { function: activation.frame.function.0, node: activation.node.0 },
            variables: variables.iter().map(block).collect(),
        });
        let mut frames: Vec<_> = frames.collect();
        frames.reverse();
        let clauses =
            self.solver.constraints().iter().zip(&guide.clauses).map(|(&term, &(span, decision))| Clause {
                text: printer.condition(Word::Symbolic { term, width: 1 }),
                place: self.code.place(span),
                decision,
            });
        let unsearched = self.state.log.length().saturating_sub(MOST_LOG_SEARCHED);
        let mut log = self.log_entries(unsearched, &scene, &printer);
        Snapshot {
            site: self.site(),
            sentence: self.sentence(&guide.step, &scene, &printer, &changes),
            frames,
            blocks: scene.others.iter().map(block).collect(),
            inputs: self.input_views(&printer, example),
            clauses: clauses.collect(),
            queries: Vec::new(),
            log: log.split_off(log.len().saturating_sub(MOST_LOG_ENTRIES)),
            output: self.witness(example).output,
        }
    }

    fn block(&self, shown: &Shown, printer: &Printer, example: &Example, changes: &[Location]) -> Block {
        let view = |cell: &Cell| {
            let mut value = cell.value;
            while let Some((condition, then, otherwise)) = self.split(value) {
                value = if example.get(self, condition) == 1 { then } else { otherwise };
            }
            let number = self
                .as_number(value, cell.ty.bits())
                .filter(|it| it.bits.known().is_none() && example.get(self, it.unset) == 0);
            CellView {
                name: cell.path.clone(),
                offset: if let Location::Byte(_, offset) = cell.location { offset } else { 0 },
                value: (cell.value != Value::Unset).then(|| self.text_or_unset(printer, cell)),
                example: number
                    .map(|it| printer.number(Word::new(example.get(self, it.bits), cell.ty.bits()), cell.ty)),
                target: self
                    .shown_target(value)
                    .map(|it| (it.object.0, example.signed(self, self.offset_of(it)))),
                changed: changes.iter().any(|&change| cell.covers(change)),
            }
        };
        Block {
            id: shown.object.map(|object| object.0),
            name: shown.name.clone(),
            ty: shown.ty.clone(),
            region: shown.region,
            alive: shown.is_alive,
            cells: shown.cells.iter().map(view).collect(),
            omitted: shown.omitted,
        }
    }

    fn input_views(&self, printer: &Printer, example: &Example) -> Vec<InputView> {
        let mut views: Vec<_> = (self.inputs().take(MOST_INPUTS))
            .map(|input| InputView {
                name: input.symbol.map_or_else(|| input.name.clone(), |symbol| printer.name(symbol)),
                ty: input.ty.name(&self.program.types),
                example: input.ty.spell(example.get(self, input.value)),
            })
            .collect();
        views.dedup();
        views
    }

    /// Uses up the path condition, since each question is put again as it was asked.
    fn query_views(&mut self, guide: &Guide) -> Step<Vec<QueryView>> {
        let sides = guide
            .step
            .nodes
            .iter()
            .rev()
            .find_map(|node| if let TreeKind::Fork { sides, .. } = node { Some(sides) } else { None });
        let mut views = Vec::new();
        for &(term, purpose, answer, depth) in guide.step.queries.iter().take(MOST_QUERIES).rev() {
            self.solver.truncate(depth.min(self.solver.depth()));
            let conflict = if answer == Answer::Unsat {
                self.solver.conflict(self.terms.get_mut(), term)?
            } else {
                Vec::new()
            };
            let purpose = match purpose {
                Purpose::Side(side) => match sides.and_then(|sides| sides.get(side)) {
                    Some(side) => format!("Can the side “{}” be taken?", side.label),
                    None => "Can this side be taken?".to_owned(),
                },
                Purpose::Fault(kind) => format!("Can there be {} here?", in_words(kind)),
                Purpose::NoFault(kind) => format!("Can the path go on without {}?", in_words(kind)),
                Purpose::Assumption => "Can the assumption hold?".to_owned(),
                Purpose::Case => "Can this case arise?".to_owned(),
            };
            let printer = self.printer();
            views.push(QueryView {
                purpose,
                condition: printer.condition(Word::Symbolic { term, width: 1 }),
                smtlib: self.solver.script(&self.terms.borrow(), term, &|symbol| printer.name(symbol)),
                satisfiable: super::feasibility(answer),
                conflict: conflict.into_iter().map(|position| position as u32).collect(),
            });
        }
        views.reverse();
        Ok(views)
    }

    /// The entries that concern what is in view, with the bytes of one scalar as one.
    fn log_entries(&self, first: u32, scene: &Scene, printer: &Printer) -> Vec<LogEntry> {
        let log: Vec<_> = self.state.log.since(first).collect();
        let cells: Vec<_> = scene.cells().collect();
        let marks_at = |position: u32| {
            self.pending.iter().filter(move |it| it.mark().log == position).map(|pending| {
                let body = self.program.functions[self.function_of_mark(pending.mark())].body.as_ref();
                let line = body
                    .and_then(|body| body.nodes.get(pending.mark().at.node))
                    .map(|node| self.code.place(node.span).line);
                LogEntry { text: format!("the fork on line {}", line.unwrap_or_default()), is_mark: true }
            })
        };
        let mut entries = Vec::new();
        for (index, undo) in log.iter().enumerate() {
            entries.extend(marks_at(first + index as u32));
            let text = match **undo {
                Undo::Header(object, _) => self
                    .state
                    .objects
                    .get(object)
                    .filter(|it| !it.is_alive())
                    .map(|_| format!("{} is alive again", self.short_name(object))),
                Undo::Frame(_, ref frame) => {
                    Some(format!("the frame of {} comes back", self.program.functions[frame.function].name))
                }
                _ => cells.iter().find(|(_, cell)| Some(cell.location) == undo.location()).map(
                    |(name, cell)| {
                        format!(
                            "{name} goes back to {}",
                            self.text_or_unset(
                                printer,
                                &cell.holding(self.old_value(&log[index..], cell.ty))
                            )
                        )
                    },
                ),
            };
            entries.extend(text.map(|text| LogEntry { text, is_mark: false }));
        }
        entries.extend(marks_at(self.state.log.length()));
        entries
    }

    /// The function that was running at a mark: the frame is either still there, or in the log.
    fn function_of_mark(&self, mark: &crate::state::Mark) -> pathfold_ir::FunctionId {
        let logged = self.state.log.since(mark.log).find_map(|undo| match undo {
            Undo::Frame(index, frame) if index + 1 == mark.at.depth => Some(frame.function),
            _ => None,
        });
        logged.unwrap_or_else(|| self.state.frame_at(mark.at.depth).function)
    }

    /// What the scalar held whose change is the first of these entries.
    fn old_value(&self, entries: &[&Undo], ty: Scalar) -> Value {
        let Undo::Byte(object, start, _) = *entries[0] else {
            return if let Undo::Slot(_, old) = *entries[0] { old } else { Value::Unset };
        };
        let byte = |offset| {
            let logged = entries.iter().take(ty.size() as usize).find_map(|undo| match **undo {
                Undo::Byte(own, at, old) if (own, at) == (object, offset) => Some(old),
                _ => None,
            });
            match logged {
                Some(crate::value::Byte::Background) => self.state.objects[object].header.background.fill,
                logged => logged.unwrap_or_else(|| self.peek_byte(object, offset)),
            }
        };
        self.assemble(&(start..start + ty.size()).map(byte).collect::<Vec<_>>())
    }
}

fn in_words(kind: Kind) -> String {
    match kind {
        Kind::OutOfBounds => "an access out of bounds".to_owned(),
        Kind::Assertion => "a failing assertion".to_owned(),
        Kind::InvalidFree | Kind::InvalidShift | Kind::UninitializedRead => {
            format!("an {}", kind.name().replace('-', " "))
        }
        _ => format!("a {}", kind.name().replace('-', " ")),
    }
}
