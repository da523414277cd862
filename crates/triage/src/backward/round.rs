//! One pass backwards over the program, with the conditions that are tracked so far.
//!
//! A query that an earlier one at the same node covers is dropped, which ends loops. What a query at a function's exit
//! becomes at its start is found once, and serves every call.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use pathfold_flow::Point;
use pathfold_ir::{FunctionId, NodeId, Table, id};
use rustc_hash::FxHashMap;

use super::call::Frame;
use super::invariant::InvariantId;
use super::query::{Need, Query};
use super::stepper::Stepper;

id!(pub(super) ItemId);
id!(ContextId);

/// What handling an item costs besides its instructions, in steps of an ordinary run.
const ITEM_WORK: u64 = 6;

/// A query that is to hold before an instruction.
pub(super) struct Item {
    pub(super) at: Point,
    pub(super) query: Rc<Query>,
    pub(super) link: Link,
    context: ContextId,
}

/// How an item comes from another.
#[derive(Clone, Copy)]
pub(super) enum Link {
    Sink,
    Obligation(InvariantId),
    /// A callee's exit.
    Exit,
    Instructions(ItemId),
    /// From the start of a node to the end of the one before. A decision matters unless its other sides go the same way.
    Edge {
        from: ItemId,
        matters: bool,
    },
    Over(ItemId, FunctionId),
    /// Through a callee, up to the second item at its start.
    Through(ItemId, ItemId),
    /// From the start of a function to one of its calls.
    Caller(ItemId),
}

/// A function under any call, or under those that ask the same of it.
#[derive(Default)]
struct Context {
    is_outermost: bool,
    calls: Vec<(ItemId, Frame)>,
    starts: Vec<ItemId>,
}

#[derive(Default)]
pub(super) struct Round {
    pub(super) items: Table<ItemId, Item>,
    contexts: Table<ContextId, Context>,
    context_ids: FxHashMap<(FunctionId, Option<Query>), ContextId>,
    /// Callees first, and late nodes before early ones, so that paths have met before they go on.
    pending: BinaryHeap<(ContextId, u32, Reverse<usize>, Reverse<ItemId>)>,
    seen: FxHashMap<(ContextId, NodeId), Vec<Rc<Query>>>,
    /// The queries at the exit of each function.
    asked: FxHashMap<FunctionId, Vec<Rc<Query>>>,
    assumed: Vec<InvariantId>,
    /// Whether some path has got somewhere without having met the bad value.
    has_alternative: bool,
}

/// What one item leads to.
pub(super) enum Event {
    Nothing,
    /// A path comes to the start of a function, and nothing is left that could refute it.
    Path(ItemId),
    Broken(InvariantId),
    Exhausted,
}

impl Round {
    pub(super) fn start(&mut self, stepper: &Stepper, at: Point, query: Query, link: Link) {
        let context = self.context(at.function, None).0;
        self.push(stepper, Item { at, query: query.into(), link, context });
    }

    /// Also gives whether it is new.
    fn context(&mut self, function: FunctionId, exit: Option<Query>) -> (ContextId, bool) {
        let (count, is_outermost) = (self.contexts.len(), exit.is_none());
        let new = || self.contexts.push(Context { is_outermost, ..Context::default() });
        (*self.context_ids.entry((function, exit)).or_insert_with(new), self.contexts.len() > count)
    }

    fn push(&mut self, stepper: &Stepper, item: Item) {
        let key = (
            item.context,
            stepper.graph(item.at.function).ranks[item.at.node],
            Reverse(item.query.claims().count()),
        );
        self.pending.push((key.0, key.1, key.2, Reverse(self.items.push(item))));
    }

    fn go_on(&mut self, stepper: &Stepper, from: ItemId, at: Point, query: Query, link: Link) {
        let old = &self.items[from];
        let (context, query) =
            (old.context, if *old.query == query { old.query.clone() } else { query.into() });
        self.push(stepper, Item { at, query, link, context });
    }

    pub(super) fn next(&mut self, stepper: &mut Stepper) -> Event {
        let Some((.., Reverse(id))) = self.pending.pop() else { return Event::Exhausted };
        stepper.work += ITEM_WORK;
        let (at, mut query) = (self.items[id].at, Query::clone(&self.items[id].query));
        if stepper.is_resigned && matches!(query.fault, Need::Lost(_)) {
            return Event::Nothing;
        } else if let Need::Denied(invariant) = query.fault {
            return self.assume(stepper, invariant);
        } else if stepper.is_denied_by(&query, &self.assumed) {
            return Event::Nothing;
        }
        if let Link::Edge { from, .. } = self.items[id].link {
            let matters = self.matters(stepper, id, from);
            self.items[id].link = Link::Edge { from, matters };
            if matters && stepper.minds_side(at, self.items[from].at, &query) {
                let Some(narrowed) = stepper.take_side(at, self.items[from].at.node, query) else {
                    return Event::Nothing;
                };
                query = narrowed;
            }
        }
        if let Some(call) = stepper.call_before(at) {
            self.call(stepper, id, call, &query);
        }
        if at.instr > 0 {
            let (to, queries) = stepper.run(at, query);
            queries.into_iter().for_each(|it| self.go_on(stepper, id, to, it, Link::Instructions(id)));
            return Event::Nothing;
        }
        query.conditions.retain(|it| it.is_tracked);
        self.leave_node(stepper, id, query)
    }

    fn matters(&self, stepper: &Stepper, edge: ItemId, from: ItemId) -> bool {
        let Item { at, context, ref query, .. } = self.items[edge];
        let terminator = &stepper.body(at.function).nodes[at.node].terminator;
        let is_alike = |it: &Rc<Query>| it.claim() == query.claim() && it.covers(query);
        let is_covered = |side| self.seen.get(&(context, side)).is_some_and(|all| all.iter().any(is_alike));
        (stepper.tracked.contains(&self.items[from].at) && stepper.is_about_fault(at, query))
            || !terminator.successors().all(|side| side == self.items[from].at.node || is_covered(side))
    }

    fn leave_node(&mut self, stepper: &mut Stepper, id: ItemId, mut query: Query) -> Event {
        let Item { at, context, .. } = self.items[id];
        let seen = self.seen.entry((context, at.node)).or_default();
        stepper.work += seen.len() as u64 / 4;
        if let Some(other) = seen.iter().find(|it| it.covers(&query)) {
            self.has_alternative |= query.fault != other.fault;
            return Event::Nothing;
        }
        query.widen(seen);
        seen.retain(|it| !query.covers(it));
        if *self.items[id].query != query {
            self.items[id].query = query.into();
        }
        let query = self.items[id].query.clone();
        seen.push(query.clone());
        for &node in &stepper.graph(at.function).predecessors[at.node] {
            let (end, link) =
                (Point { node, ..at }.end(&stepper.facts.program), Link::Edge { from: id, matters: false });
            self.push(stepper, Item { at: end, query: query.clone(), link, context });
        }
        if at.node != stepper.body(at.function).start {
            return Event::Nothing;
        } else if self.contexts[context].is_outermost {
            return self.go_to_callers(stepper, id, &query);
        }
        self.contexts[context].starts.push(id);
        for (call, frame) in self.contexts[context].calls.clone() {
            self.come_back(stepper, call, &frame, id);
        }
        Event::Nothing
    }

    fn call(&mut self, stepper: &mut Stepper, id: ItemId, call: Point, query: &Query) {
        let facts = stepper.facts;
        for &callee in
            facts.callees(call).iter().filter(|&&it| facts.external(it).is_none() && facts.may_return(it))
        {
            if !stepper.must_enter(call, callee, query) {
                let before = stepper.pass_over(call, callee, query.clone());
                before.into_iter().for_each(|it| self.go_on(stepper, id, call, it, Link::Over(id, callee)));
            } else if let Some((frame, mut exit)) = stepper.enter(call, callee, query) {
                let asked = self.asked.entry(callee).or_default();
                if !asked.iter().any(|it| **it == exit) {
                    exit.widen(asked);
                    asked.extend(asked.iter().all(|it| **it != exit).then(|| exit.clone().into()));
                }
                let (context, is_new) = self.context(callee, Some(exit.clone()));
                if is_new {
                    let at = Point::exit(&facts.program, callee);
                    self.push(stepper, Item { at, query: exit.into(), link: Link::Exit, context });
                }
                for start in self.contexts[context].starts.clone() {
                    self.come_back(stepper, id, &frame, start);
                }
                self.contexts[context].calls.push((id, frame));
            }
        }
    }

    fn come_back(&mut self, stepper: &mut Stepper, call: ItemId, frame: &Frame, start: ItemId) {
        if let Some(query) = stepper.leave(frame, &self.items[start].query) {
            self.go_on(stepper, call, frame.call, query, Link::Through(call, start));
        }
    }

    fn go_to_callers(&mut self, stepper: &mut Stepper, id: ItemId, query: &Query) -> Event {
        let (facts, start) = (stepper.facts, self.items[id].at);
        if query.claims().next().is_none() {
            return Event::Path(id);
        }
        self.has_alternative = true;
        let (function, is_dead) = (start.function, !facts.can_run(start.function));
        for &call in facts.callers(function).iter().filter(|it| is_dead || facts.can_run(it.function)) {
            let before = stepper.at_call(call, function, &[], query);
            before.into_iter().for_each(|it| self.start(stepper, call, it, Link::Caller(id)));
        }
        let is_entered =
            facts.is_called_from_outside(function) || (is_dead && facts.callers(function).is_empty());
        if !is_entered || stepper.at_entry(start, query).is_none() {
            return Event::Nothing;
        }
        let is_callback = !is_dead && !facts.is_entry(function);
        match is_callback.then(|| stepper.invariant_for(function, query)).flatten() {
            Some(invariant) => self.assume(stepper, invariant),
            None => Event::Path(id),
        }
    }

    fn assume(&mut self, stepper: &mut Stepper, invariant: InvariantId) -> Event {
        self.has_alternative = true;
        if !self.assumed.contains(&invariant) {
            self.assumed.push(invariant);
            let Some(obligations) = stepper.obligations(invariant) else { return Event::Broken(invariant) };
            for (at, query) in obligations {
                self.start(stepper, at, query, Link::Obligation(invariant));
            }
        }
        Event::Nothing
    }

    /// Whether every path so far has met the bad value, like the one that ends in this item.
    pub(super) fn is_unanimous(&self, last: ItemId) -> bool {
        let has_met = |id: ItemId| matches!(self.items[id].query.fault, Need::Source(_) | Need::Outside);
        !self.has_alternative && has_met(last) && self.pending.iter().all(|it| has_met(it.3.0))
    }

    /// The items of the path that ends in this one, from the first on, with those of its callees.
    pub(super) fn path(&self, last: ItemId) -> Vec<ItemId> {
        let (mut path, mut pending) = (Vec::new(), vec![last]);
        while let Some(id) = pending.pop() {
            path.push(id);
            match self.items[id].link {
                Link::Sink | Link::Obligation(_) | Link::Exit => {}
                Link::Instructions(from)
                | Link::Edge { from, .. }
                | Link::Over(from, _)
                | Link::Caller(from) => pending.push(from),
                Link::Through(from, start) => pending.extend([from, start]),
            }
            if path.len() > self.items.len() {
                return Vec::new();
            }
        }
        path.reverse();
        path
    }
}
