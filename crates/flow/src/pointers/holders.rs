//! Which variables still hold a pointer when it is freed.

use std::collections::VecDeque;

use pathfold_ir::{Op, Operand, SlotId};
use rustc_hash::FxHashSet;

use super::memory_ssa::carried;
use super::{Definition, Edge, Facts, Point, Reach, Tracked, Variable, VisitId, body};

/// How many wrappers around `free` are seen through.
const MOST_WRAPPERS: usize = 6;

/// A variable that may point to a freed block.
pub struct Dangling {
    /// The variable, from just after the call that frees the block.
    pub holder: Definition,
    /// How it got the pointer, from the first definition on.
    pub history: Vec<(Definition, Option<Point>)>,
}

/// The holders in each function that frees, and in its callers if the pointer is a parameter.
pub fn dangling_after(facts: &Facts, frees: impl Iterator<Item = Point>) -> Vec<Dangling> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = VecDeque::from_iter(frees.filter_map(|free| Some((free, 0, facts.freed_at(free)?))));
    while let Some((call, wrappers, pointer)) = pending.pop_front() {
        let Operand::Slot(slot) = pointer else { continue };
        if wrappers > MOST_WRAPPERS || !seen.insert((call, slot)) {
            continue;
        }
        let origins = Origins::new(facts, call, slot);
        found.extend(origins.holders(facts, call));
        let parameters = &body(&facts.program, call.function).parameters;
        for root in origins.roots.iter().filter(|root| root.point().is_none()) {
            let index = parameters.iter().position(|&it| Variable::Slot(it) == root.variable);
            pending.extend(facts.callers(call.function).iter().filter_map(|&outer| {
                Some((outer, wrappers + 1, outer.call(&facts.program)?.arguments.get(index?)?.value))
            }));
        }
    }
    found
}

/// The definitions by which a pointer came into a slot, within one function.
#[derive(Default)]
struct Origins {
    /// Each variable that it passed through, as of the instruction that read it from there.
    passed: Vec<Definition>,
    definitions: FxHashSet<Definition>,
    roots: Vec<Definition>,
}

impl Origins {
    fn new(facts: &Facts, call: Point, slot: SlotId) -> Self {
        let mut origins = Self::default();
        let mut pending = vec![(call, slot)];
        while let Some((reader, slot)) = pending.pop() {
            origins.passed.push(Definition { variable: Variable::Slot(slot), from: reader, ty: None });
            for definition in reaching(facts, reader, slot) {
                if !origins.definitions.insert(definition) {
                    continue;
                }
                let made = definition.point().and_then(|point| Some((point, &point.get(&facts.program)?.op)));
                match made.map(|(point, op)| (point, op, carried(op))) {
                    Some((point, _, Some(Operand::Slot(from)))) => pending.push((point, from)),
                    Some((_, Op::Unset { .. }, _) | (_, _, Some(_))) => {}
                    Some((from, &Op::Load { address, .. }, _)) => {
                        let cells = facts.stored(call.function, address, 8).map(Variable::Cell);
                        let ty = facts.type_at(call.function, address);
                        origins.passed.extend(cells.map(|variable| Definition { variable, from, ty }));
                        origins.roots.push(definition);
                    }
                    _ => origins.roots.push(definition),
                }
            }
        }
        origins
    }

    fn holders(&self, facts: &Facts, call: Point) -> Vec<Dangling> {
        let Some(&root) = self.roots.first() else { return Vec::new() };
        let is_assigned = |variable| matches!(variable, Variable::Slot(slot) if call.call(&facts.program).is_some_and(|it| it.to == Some(slot)));
        let lasts = |it: Definition| !is_assigned(it.variable) && is_seen_at(facts, it, call);
        let dangling = |it: Definition, history| Dangling {
            holder: Definition::after(call, it.variable).typed(it.ty),
            history,
        };
        let mut holders: Vec<_> =
            self.passed.iter().filter(|&&it| lasts(it)).map(|&it| dangling(it, vec![(root, None)])).collect();
        let reach = Reach::new(facts, Tracked::Local, self.roots.iter().map(|&root| (root, None)));
        for id in reach.outermost() {
            let copy = reach.definition(id);
            if !self.definitions.contains(&copy) && lasts(copy) && !self.is_outdated(facts, &reach, id, call)
            {
                holders.push(dangling(copy, reach.history(id)));
            }
        }
        holders
    }

    /// Whether the variable that is freed always gets a new value between the copy and the call, as when a loop
    /// frees a list. The copy is then of an earlier block.
    fn is_outdated(&self, facts: &Facts, reach: &Reach, copy: VisitId, call: Point) -> bool {
        let mut ancestors =
            std::iter::successors(Some(copy), |&id| reach.before(id)).map(|id| reach.definition(id));
        let is_read_by_call =
            |variable| self.passed.iter().any(|it| it.variable == variable && it.from.node == call.node);
        let original = ancestors.find(|it| self.definitions.contains(it));
        original.is_some_and(|original| {
            let since_copy = Definition { from: reach.definition(copy).from, ..original };
            is_read_by_call(original.variable) && !is_seen_at(facts, since_copy, call)
        })
    }
}

impl Reach<'_> {
    /// The definitions on the way to a visit, each with the call if it is that call's summary which makes it.
    pub fn history(&self, id: VisitId) -> Vec<(Definition, Option<Point>)> {
        let mut history = Vec::new();
        for id in std::iter::successors(Some(id), |&id| self.before(id)) {
            let Edge::Summary(_, call, exit) = self.edge(id) else {
                history.push((self.definition(id), None));
                continue;
            };
            history.push((self.definition(id), Some(call)));
            let is_inside = |&id: &_| !matches!(self.edge(id), Edge::Call(..));
            let inside = std::iter::successors(Some(exit), |id| {
                Some(*id).filter(is_inside).and_then(|id| self.before(id))
            });
            history.extend(inside.map(|id| (self.definition(id), None)));
        }
        history.reverse();
        history
    }
}

fn reaching(facts: &Facts, reader: Point, slot: SlotId) -> Vec<Definition> {
    let (function, variable) = (reader.function, Variable::Slot(slot));
    let is_parameter = body(&facts.program, function).parameters.contains(&slot);
    let assignments = Point::all(&facts.program, function).filter(|(_, op)| op.result() == Some(slot));
    let all = assignments.map(|(point, _)| Definition::after(point, variable));
    let all = is_parameter.then(|| Definition::on_entry(facts, function, variable)).into_iter().chain(all);
    all.filter(|&definition| is_seen_at(facts, definition, reader)).collect()
}

fn is_seen_at(facts: &Facts, definition: Definition, target: Point) -> bool {
    let mut is_seen = false;
    facts.walk(definition, Tracked::Local, true, |point, _| {
        is_seen |= point == target;
        !is_seen
    });
    is_seen
}
