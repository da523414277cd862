//! Following a value through the value-flow graph (the paper's Figure 4), along paths whose calls and returns
//! match.
//!
//! A way from a function's entry to its exit is found once, and is then a summary edge at each of its calls.
//! It starts at a parameter or a cell and ends in the result or a cell, which makes the four rules of Figure 5.

use pathfold_ir::{Call, FunctionId, Id, Op, Operand, Returns, Role, Scalar, Table, id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory_ssa::carried;
use super::{Definition, Facts, Object, Point, Variable, body};

id!(pub VisitId);

/// These bound the memory of one traversal, and the instructions that it looks at. A local one is made for each `free`.
const MOST_VISITS: usize = 500_000;
const MOST_WORK: u64 = 20_000_000;
const MOST_LOCAL_WORK: u64 = 2_000;
/// How many calls and returns a value is followed across while it lies in memory. Each multiplies the false flows.
const MOST_CROSSINGS: u8 = 3;
/// What one counts for on the heap, where a cell stands for a field of many blocks.
const HEAP_CROSSING: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracked {
    /// It does not pass a test that excludes it, nor a dereference.
    Null,
    Pointer,
    /// A pointer, only until the function in which it starts returns.
    Local,
}

/// How a value gets to a definition.
#[derive(Clone, Copy, Debug)]
pub enum Edge {
    /// It starts here, as the source with this number.
    Source(usize),
    Direct(VisitId),
    Call(VisitId, Point),
    Return(VisitId, Point),
    /// It passes through the callee, and leaves that by the second visit.
    Summary(VisitId, Point, VisitId),
}

struct Visit {
    definition: Definition,
    /// The visit by which the value entered this function, if it did so by a call.
    entry: Option<VisitId>,
    edge: Edge,
    crossings: u8,
    /// The only call that it can return to, if it began as that call's argument.
    passed_by: Option<Point>,
}

/// Everything that some sources reach, each by a shortest way.
pub struct Reach<'f> {
    facts: &'f Facts,
    tracked: Tracked,
    is_complete: bool,
    visits: Table<VisitId, Visit>,
    seen: FxHashSet<(Option<VisitId>, Option<Point>, Definition)>,
    entries: FxHashMap<Definition, VisitId>,
    /// For each entry, the calls that lead to it and the ways out.
    calls: FxHashMap<VisitId, Vec<(VisitId, Point)>>,
    exits: FxHashMap<VisitId, Vec<VisitId>>,
    /// The instructions that dereference the value, nearest first.
    pub sinks: Vec<(Point, VisitId)>,
}

impl<'f> Reach<'f> {
    /// A source that is an argument comes with its call.
    pub fn new(
        facts: &'f Facts,
        tracked: Tracked,
        sources: impl IntoIterator<Item = (Definition, Option<Point>)>,
    ) -> Self {
        let (visits, seen, entries, calls, exits, sinks) = Default::default();
        let mut reach =
            Self { facts, tracked, is_complete: false, visits, seen, entries, calls, exits, sinks };
        for (number, (definition, passed_by)) in sources.into_iter().enumerate() {
            reach.add(Visit { definition, entry: None, edge: Edge::Source(number), crossings: 0, passed_by });
        }
        let (mut next, mut work) = (0, 0);
        let most_work = if tracked == Tracked::Local { MOST_LOCAL_WORK } else { MOST_WORK };
        while next < reach.visits.len().min(MOST_VISITS) && work < most_work {
            let id = VisitId::new(next);
            let is_freed_here = tracked == Tracked::Pointer && matches!(reach.edge(id), Edge::Source(_));
            facts.walk(reach.definition(id), tracked, false, |point, op| {
                work += 1;
                // The function that frees what a cell holds is taken to know which one it then overwrites.
                let is_overwritten = is_freed_here
                    && op.is_some_and(|op| facts.stores_to(point, op, reach.definition(id).variable));
                !is_overwritten && reach.meet(id, point, op)
            });
            next += 1;
        }
        reach.is_complete = next == reach.visits.len();
        reach
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn definition(&self, id: VisitId) -> Definition {
        self.visits[id].definition
    }

    pub fn edge(&self, id: VisitId) -> Edge {
        self.visits[id].edge
    }

    /// The visit before this one, in the same function or across one call or return.
    pub fn before(&self, id: VisitId) -> Option<VisitId> {
        match self.edge(id) {
            Edge::Source(_) => None,
            Edge::Direct(from) | Edge::Call(from, _) | Edge::Return(from, _) | Edge::Summary(from, ..) => {
                Some(from)
            }
        }
    }

    /// The visits that are not inside a call.
    pub fn outermost(&self) -> impl Iterator<Item = VisitId> {
        self.visits.iter().filter(|(_, visit)| visit.entry.is_none()).map(|(id, _)| id)
    }

    /// The functions that are under way at a visit, outermost first.
    pub fn stack(&self, id: VisitId) -> Vec<FunctionId> {
        let callers = std::iter::successors(Some(id), |&id| self.before(self.visits[id].entry?));
        let mut stack: Vec<_> = callers.map(|id| self.definition(id).from.function).collect();
        stack.reverse();
        stack
    }

    fn add(&mut self, visit: Visit) {
        if self.seen.insert((visit.entry, visit.passed_by, visit.definition)) {
            self.visits.push(visit);
        }
    }

    fn flow(&mut self, from: VisitId, point: Point, variable: Variable, edge: Edge) {
        let Visit { entry, crossings, definition, passed_by, .. } = self.visits[from];
        let ty = match (edge, point.get(&self.facts.program).map(|it| &it.op)) {
            (Edge::Summary(.., exit), _) => self.definition(exit).ty,
            (_, Some(&Op::Store { address, .. })) => self.facts.type_at(point.function, address),
            _ => definition.ty,
        };
        self.add(Visit {
            definition: Definition::after(point, variable).typed(ty),
            entry,
            edge,
            crossings,
            passed_by,
        });
    }

    /// Gives whether the version is still there after the instruction.
    fn meet(&mut self, id: VisitId, point: Point, op: Option<&Op>) -> bool {
        let (facts, function, variable) = (self.facts, point.function, self.definition(id).variable);
        let Some(op) = op else {
            self.leave(id);
            return false;
        };
        let mut reached = Vec::new();
        match (variable, op) {
            (Variable::Slot(slot), _) => {
                let own = Operand::Slot(slot);
                if facts.accesses(point, op).iter().any(|it| it.is_required && it.pointer == own) {
                    self.sinks.push((point, id));
                }
                let is_returned = |call: &Call| {
                    call.arguments.first().is_some_and(|it| it.value == own)
                        && facts
                            .externals_at(point)
                            .any(|it| it.returns == Returns::First && self.tracked != Tracked::Null)
                };
                if carried(op) == Some(own) || matches!(op, Op::Call(call) if is_returned(call)) {
                    reached.extend(op.result().map(Variable::Slot));
                } else if let Op::Store { address, value, .. } = *op
                    && value == own
                {
                    reached.extend(facts.stored(function, address, 8).map(Variable::Cell));
                }
            }
            (Variable::Cell(cell), &Op::Load { to, ty: Scalar::Pointer, address, .. }) => {
                let (stored, is_own) = (self.definition(id).ty, facts.object(cell) != Object::Outside);
                let fits = || stored.map_or(is_own, |it| facts.fits(point, to, address, it));
                reached
                    .extend((facts.loads(function, address, cell) && fits()).then_some(Variable::Slot(to)));
            }
            (Variable::Cell(cell), &Op::CopyBytes { target, source, size })
                if facts.touches(function, source, Some(size), cell) =>
            {
                reached.extend(
                    facts.copied(function, target, source, Some(size), cell).into_iter().map(Variable::Cell),
                );
            }
            (Variable::Cell(cell), Op::Call(call))
                if facts.externals_at(point).any(|it| it.role == Role::Copy) =>
            {
                if let [target, source, ..] = &call.arguments[..] {
                    reached.extend(
                        facts
                            .copied(function, target.value, source.value, None, cell)
                            .into_iter()
                            .map(Variable::Cell),
                    );
                }
            }
            _ => {}
        }
        reached.into_iter().for_each(|to| self.flow(id, point, to, Edge::Direct(id)));
        match op {
            Op::Call(call) => self.call(id, point, call),
            _ => true,
        }
    }

    /// The crossings after one more, unless that is one too many.
    fn cross(&self, id: VisitId) -> Option<u8> {
        let Visit { definition, crossings, .. } = self.visits[id];
        let cost = match definition.variable {
            Variable::Slot(_) => u8::from(self.tracked == Tracked::Local),
            Variable::Cell(cell) if self.facts.object(cell).may_be_block() => HEAP_CROSSING,
            Variable::Cell(_) => 1,
        };
        Some(crossings + cost).filter(|&crossings| crossings <= MOST_CROSSINGS)
    }

    fn call(&mut self, id: VisitId, point: Point, call: &Call) -> bool {
        let (facts, variable) = (self.facts, self.definition(id).variable);
        let Some(crossings) = self.cross(id) else { return true };
        let mut survives = facts.callees(point).is_empty();
        for &callee in facts.callees(point) {
            let (effects, body) = (facts.effects(callee), &facts.program.functions[callee].body);
            let parameters = body.iter().flat_map(|body| &body.parameters).zip(&call.arguments);
            let (received, is_chi): (Vec<_>, _) = match variable {
                Variable::Slot(slot) => {
                    let given = parameters.filter(|(_, argument)| argument.value == Operand::Slot(slot));
                    (given.map(|(&parameter, _)| Variable::Slot(parameter)).collect(), false)
                }
                Variable::Cell(cell) => {
                    let is_chi = effects.writes.contains(cell.index());
                    (
                        Vec::from_iter((is_chi || effects.reads.contains(cell.index())).then_some(variable)),
                        is_chi,
                    )
                }
            };
            survives |= !is_chi;
            for variable in received {
                let definition = Definition::on_entry(facts, callee, variable).typed(self.definition(id).ty);
                self.enter(id, point, definition, crossings);
            }
        }
        survives
    }

    fn enter(&mut self, from: VisitId, point: Point, definition: Definition, crossings: u8) {
        let entry = *self.entries.entry(definition).or_insert_with(|| {
            let entry = Some(VisitId::new(self.visits.len()));
            self.visits.push(Visit {
                definition,
                entry,
                edge: Edge::Call(from, point),
                crossings,
                passed_by: None,
            })
        });
        self.calls.entry(entry).or_default().push((from, point));
        for exit in self.exits.get(&entry).cloned().unwrap_or_default() {
            self.summarise(from, point, exit);
        }
    }

    fn summarise(&mut self, from: VisitId, point: Point, exit: VisitId) {
        if let Some(variable) = self.returned(exit, point) {
            self.flow(from, point, variable, Edge::Summary(from, point, exit));
        }
    }

    fn leave(&mut self, id: VisitId) {
        let Visit { definition, entry, passed_by, .. } = self.visits[id];
        if let Some(entry) = entry {
            self.exits.entry(entry).or_default().push(id);
            for (from, point) in self.calls.get(&entry).cloned().unwrap_or_default() {
                self.summarise(from, point, id);
            }
        } else if let Some(crossings) = self.cross(id).filter(|_| self.tracked != Tracked::Local) {
            let calls = self.facts.callers(definition.from.function).iter();
            for &point in calls.filter(|&&it| passed_by.is_none_or(|call| call == it)) {
                if let Some(variable) = self.returned(id, point) {
                    let definition = Definition::after(point, variable).typed(definition.ty);
                    self.add(Visit {
                        definition,
                        entry: None,
                        edge: Edge::Return(id, point),
                        crossings,
                        passed_by: None,
                    });
                }
            }
        }
    }

    /// The caller's variable that receives a value which is there at the callee's exit.
    fn returned(&self, exit: VisitId, point: Point) -> Option<Variable> {
        let (facts, Definition { variable, from, .. }) = (self.facts, self.definition(exit));
        match variable {
            Variable::Slot(slot) if body(&facts.program, from.function).result == Some(slot) => {
                point.call(&facts.program)?.to.map(Variable::Slot)
            }
            Variable::Slot(_) => None,
            Variable::Cell(cell) => match facts.object(cell) {
                Object::Local(owner, _)
                    if owner != point.function && !facts.reaches(owner, point.function) =>
                {
                    None
                }
                _ => Some(variable),
            },
        }
    }
}
