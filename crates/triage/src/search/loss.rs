//! Why a search has a doubt: the loop, call or alias at which it lost what it would have to know.

use pathfold_flow::{Effects, FixedBitSet, Point, SetId, may_store_pointer};
use pathfold_ir::{FunctionId, Op, Operand, Scalar, SlotId};
use pathfold_state::cell::NOTES;

use super::Tracer;
use super::notes::Note;
use super::plan::Nodes;

/// What was not known.
enum Lost {
    Slot(FunctionId, SlotId),
    /// What these hold, and whether that is a pointer.
    Cells(FixedBitSet, bool),
    /// Whether a block with these cells is alive.
    Life(FixedBitSet),
}

impl Tracer<'_, '_> {
    /// For the value of an operand at the sink.
    pub(super) fn explain_doubt(&mut self, operand: Option<Operand>) -> String {
        let value = operand.map(|it| self.operand(it));
        let object = value.and_then(|it| self.sides_of(it).1).map(|it| it.object);
        let notes = self.plan.notes.borrow();
        let notes = &notes[..self.state.peek(NOTES) as usize];
        if self.plan.target.fault.is_watched() {
            return self.explain_watch(notes);
        }
        let is_source = |&(_, note): &(Point, Note)| match note {
            Note::Made(_, _, made)
                if self.plan.slice.minds_numbers && !object.is_some_and(|it| self.is_lazy(it)) =>
            {
                made.is_none()
            }
            Note::Made(function, slot, made) => {
                made == object && (made.is_some() || self.plan.slice.carries(function, Operand::Slot(slot)))
            }
            _ => false,
        };
        let made = notes.iter().rposition(is_source);
        let freed = object.filter(|_| self.plan.target.fault.minds_frees()).and_then(|object| {
            self.last_cause(&notes[made.unwrap_or(0)..], &Lost::Life(self.cells_of(self.set_of(object))))
        });
        let origin = || {
            let (point, Note::Made(function, slot, _)) = notes[made?] else { return None };
            let lost = match point.get(self.program).map(|it| &it.op) {
                Some(&Op::Load { to, ty, address, .. }) if to == slot && function == point.function => {
                    Lost::Cells(
                        self.cells_of(self.plan.facts.footprint(function, address, Some(ty.size()))),
                        ty == Scalar::Pointer,
                    )
                }
                _ => Lost::Slot(function, slot),
            };
            self.last_cause(&notes[..made?], &lost)
        };
        let contents = || self.last_cause(notes, &Lost::Cells(self.cells_of(self.set_of(object?)), false));
        let contents = || self.seeks_uninitialised().then(contents).flatten();
        freed.or_else(contents).or_else(origin).unwrap_or_else(|| self.explain_start())
    }

    fn cells_of(&self, set: SetId) -> FixedBitSet {
        FixedBitSet::clone(&self.plan.bits(self.plan.facts.extent(set)))
    }

    fn explain_start(&self) -> String {
        let (name, facts) = (&self.program.functions[self.entry].name, &self.plan.facts);
        if name == "main"
            || (facts.callers(self.entry).is_empty() && !facts.is_called_from_outside(self.entry))
        {
            format!("it depends on what {name} starts with")
        } else if facts.is_called_from_outside(self.entry) {
            format!("it depends on the callers of {name}, which code outside the program may call")
        } else {
            format!("it depends on the callers of {name}, which are too many to search (--budget)")
        }
    }

    fn explain_watch(&self, notes: &[(Point, Note)]) -> String {
        let Some(last) = notes.iter().rposition(|it| matches!(it.1, Note::Lost | Note::Origin)) else {
            return "it need not come from the call that the report names".to_owned();
        };
        let (point, before) = (notes[last].0, notes[last.saturating_sub(1)]);
        let what = match (notes[last].1, before.1) {
            (Note::Origin, _) => {
                return format!(
                    "what {} gives has passed through memory that others may reach",
                    self.quoted(point)
                );
            }
            (_, Note::Widened) if before.0 == point => self.the_loop(point),
            _ => self.quoted(point),
        };
        format!("the search loses sight of it in {what}")
    }

    fn quoted(&self, point: Point) -> String {
        let span = point.span(self.program);
        format!("`{}` at {}", self.program.sources.excerpt(span), self.code.place(span))
    }

    fn the_loop(&self, head: Point) -> String {
        let body = self.program.functions[head.function].body.as_ref();
        format!("the loop at {}", self.code.place(body.map_or(self.span(), |it| it.nodes[head.node].span)))
    }

    /// The last thing on the path that may have changed it.
    fn last_cause(&self, notes: &[(Point, Note)], lost: &Lost) -> Option<String> {
        let facts = &self.plan.facts;
        let verb = if matches!(lost, Lost::Life(_)) { "may free it" } else { "may change it" };
        let affects = |effects: &Effects| match lost {
            Lost::Slot(..) => false,
            Lost::Cells(cells, true) => !effects.pointer_writes.is_disjoint(cells),
            Lost::Cells(cells, false) => !effects.writes.is_disjoint(cells),
            Lost::Life(cells) => !effects.frees.is_disjoint(cells),
        };
        let covers = |function, which| {
            self.plan.stretches.peek(&(function, which)).is_some_and(|it| {
                affects(&it.effects) || matches!(*lost, Lost::Slot(own, slot) if own == function && it.assigned.contains(&slot))
            })
        };
        let by_instruction = |(point, op): (Point, &Op)| {
            let meets =
                |pointer, size, cells| facts.meets(facts.footprint(point.function, pointer, size), cells);
            let is_alias = match lost {
                &Lost::Slot(function, slot) => {
                    let is_result = function == point.function && op.result() == Some(slot);
                    return is_result
                        .then(|| format!("nothing is known of the result of {}", self.quoted(point)));
                }
                Lost::Cells(_, true) if !may_store_pointer(op) => false,
                Lost::Cells(cells, _) => {
                    facts.accesses(point, op).iter().any(|it| it.writes && meets(it.pointer, it.size, cells))
                }
                Lost::Life(cells) => facts.freed_at(point).is_some_and(|it| meets(it, None, cells)),
            };
            is_alias.then(|| format!("{} {verb} through an alias", self.quoted(point)))
        };
        notes.iter().rev().find_map(|&(point, note)| match note {
            Note::Skipped(callee) if affects(facts.effects(callee)) => {
                Some(format!("the skipped call {} {verb}", self.quoted(point)))
            }
            Note::Opaque if affects(&facts.opaque) => {
                Some(format!("the unknown code behind {} {verb}", self.quoted(point)))
            }
            Note::Sliced(end) if covers(point.function, Nodes::Between(point.node, end)) => {
                Some(format!("the code that is passed over after {} {verb}", self.quoted(point)))
            }
            Note::Widened if covers(point.function, Nodes::Loop(point.node)) => {
                Some(format!("{} {verb}, and no invariant was found that says how", self.the_loop(point)))
            }
            Note::Node => {
                Point::in_node(self.program, point.function, point.node).filter_map(by_instruction).last()
            }
            _ => None,
        })
    }

    /// Where the paths are too many.
    pub(super) fn explain_cut(&self) -> String {
        let (name, on_route) =
            (&self.program.functions[self.entry].name, self.plan.frames_on_route(&self.state));
        let loops = self.loops();
        let within = match (self.state.frames().nth(on_route), loops.around(self.state.at().node).last()) {
            (Some(detour), _) => format!(" in a call of {}", self.program.functions[detour.function].name),
            (None, Some(outermost)) => {
                format!(" in {}", self.the_loop(Point { node: loops.head(outermost), ..self.point() }))
            }
            (None, None) => String::new(),
        };
        format!("the search from {name} uses up its budget (--budget){within}")
    }
}
