//! What operands and functions read and write, and so where the order of operands may matter.
//!
//! Lowering notes each access and call. A function's summary is in terms of globals and of what its parameters
//! point to: its own variables and blocks are no concern of its callers.

use pathfold_ir::{FunctionId, Initial, InputEffect, library_function, plain_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{self, Part, Root};
use super::function::Builder;
use crate::tree::{Expr, Function, Kind, LocalId, Tree};

/// A longer summary becomes one that touches everything.
const MOST_TOUCHES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Touch<'a> {
    root: Root,
    part: Part<'a>,
    is_write: bool,
}

enum Event<'a> {
    Access(Touch<'a>),
    /// Of a function or through a pointer, with what the arguments point to.
    Call(Option<FunctionId>, Vec<Root>),
}

#[derive(Default)]
struct Log<'a> {
    events: Vec<Event<'a>>,
    /// What each variable, or the result, is made to point to.
    flows: FxHashMap<Option<LocalId>, Vec<Root>>,
    /// The variables whose address is taken.
    exposed: FxHashSet<Root>,
    /// For each site, how many events come before each of its turns.
    sites: FxHashMap<u32, Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Effects<'a> {
    current: Log<'a>,
    logs: FxHashMap<FunctionId, Log<'a>>,
    sites: u32,
    /// The functions whose address is taken.
    targets: FxHashSet<FunctionId>,
}

impl<'a> Builder<'a, '_, '_> {
    pub(super) fn note_access(&mut self, target: Expr<'a>, is_write: bool) {
        let touch = Touch { root: cell::root(self.definition, target), part: cell::part(target), is_write };
        self.output.effects.current.events.push(Event::Access(touch));
    }

    pub(super) fn note_call(&mut self, callee: Expr<'a>, arguments: &[Expr<'a>]) {
        let roots = arguments.iter().map(|argument| cell::pointee(self.definition, argument)).collect();
        self.output.effects.current.events.push(Event::Call(cell::direct_callee(callee), roots));
    }

    pub(super) fn note_implied_call(&mut self, function: FunctionId) {
        self.output.effects.current.events.push(Event::Call(Some(function), Vec::new()));
    }

    /// A variable that is not in memory, or else the result, receives a value.
    pub(super) fn note_flow(&mut self, to: Option<LocalId>, value: Expr<'a>) {
        if value.ty.is_pointer() {
            let root = cell::pointee(self.definition, value);
            self.output.effects.current.flows.entry(to).or_default().push(root);
        }
    }

    pub(super) fn note_address(&mut self, target: Expr<'a>) {
        match target.kind {
            Kind::Function(function) => self.output.effects.targets.insert(function),
            _ => self.output.effects.current.exposed.insert(cell::root(self.definition, target)),
        };
    }
}

impl<'a> Effects<'a> {
    pub(super) fn add_site(&mut self) -> u32 {
        self.sites += 1;
        self.sites - 1
    }

    pub(super) fn add_turn(&mut self, site: u32) {
        self.current.sites.entry(site).or_default().push(self.current.events.len());
    }

    pub(super) fn end_function(&mut self, function: FunctionId) {
        self.logs.insert(function, std::mem::take(&mut self.current));
    }

    /// Each with the number of its turns. Nothing if the program has no site at all.
    pub(super) fn sites_that_matter(&self, tree: &Tree<'a>) -> Option<FxHashMap<u32, usize>> {
        let analysis = (self.sites > 0).then(|| Analysis::new(self, tree))?;
        let mut kept = FxHashMap::default();
        for (&function, log) in &self.logs {
            let sites = log.sites.iter().filter(|(_, turns)| analysis.has_conflict(function, turns));
            kept.extend(sites.map(|(&site, turns)| (site, turns.len())));
        }
        Some(kept)
    }
}

struct Analysis<'e, 'a> {
    tree: &'e Tree<'a>,
    logs: &'e FxHashMap<FunctionId, Log<'a>>,
    targets: FxHashSet<FunctionId>,
    /// The globals whose address is taken.
    exposed: FxHashSet<Root>,
    /// The functions that give a new block.
    allocators: FxHashSet<FunctionId>,
    summaries: FxHashMap<FunctionId, FxHashSet<Touch<'a>>>,
}

impl<'e, 'a> Analysis<'e, 'a> {
    fn new(effects: &'e Effects<'a>, tree: &'e Tree<'a>) -> Self {
        let exposed =
            effects.logs.values().flat_map(|log| &log.exposed).filter(|it| matches!(it, Root::Global(_)));
        let (targets, exposed, (allocators, summaries)) =
            (effects.targets.clone(), exposed.copied().collect(), Default::default());
        let mut analysis = Self { tree, logs: &effects.logs, targets, exposed, allocators, summaries };
        for (_, initial) in tree.globals.values().flat_map(|global| global.initial.iter().flatten()) {
            match *initial {
                Initial::Global(global, _) => analysis.exposed.insert(Root::Global(global)),
                Initial::Function(function) => analysis.targets.insert(function),
                Initial::Bytes(_) => false,
            };
        }
        analysis.summarise();
        analysis
    }

    /// A block that is taken for any object at first only makes a summary larger, so allocators come first.
    fn summarise(&mut self) {
        let mut callers = FxHashMap::<_, FxHashSet<_>>::default();
        for (&caller, log) in self.logs {
            for event in &log.events {
                if let Event::Call(callee, _) = *event {
                    callers.entry(callee).or_default().insert(caller);
                }
            }
        }
        let steps: [fn(&mut Self, FunctionId) -> bool; 2] = [Self::find_allocator, Self::extend_summary];
        for step in steps {
            let mut pending: std::collections::BTreeSet<_> = self.logs.keys().copied().collect();
            while let Some(function) = pending.pop_first() {
                if step(self, function) {
                    let ways = [Some(Some(function)), self.targets.contains(&function).then_some(None)];
                    pending.extend(ways.iter().flatten().filter_map(|way| callers.get(way)).flatten());
                }
            }
        }
    }

    /// Gives whether that is news.
    fn find_allocator(&mut self, function: FunctionId) -> bool {
        let about = &self.tree.functions[function];
        let allocates = match self.logs[&function].flows.get(&None) {
            Some(results) => {
                self.resolve(function, results.clone()).iter().all(|it| matches!(it, Root::Block(_)))
            }
            None => about.definition.is_none() && library_function(about.name).allocates(),
        };
        allocates && self.allocators.insert(function)
    }

    /// Gives whether it has grown.
    fn extend_summary(&mut self, function: FunctionId) -> bool {
        let mut touches = self.touches(function, &self.logs[&function].events);
        touches.retain(|touch| !matches!(touch.root, Root::Local(_) | Root::Block(_)));
        let summary = self.summaries.entry(function).or_default();
        let everything = Touch { root: Root::Everything, part: Part::default(), is_write: true };
        if summary.contains(&everything) || touches.is_subset(summary) {
            return false;
        }
        summary.extend(touches);
        if summary.len() > MOST_TOUCHES || summary.contains(&everything) {
            *summary = FxHashSet::from_iter([everything]);
        }
        true
    }

    /// Follows the function's variables and calls to the objects behind them.
    fn resolve(&self, function: FunctionId, mut pending: Vec<Root>) -> Vec<Root> {
        let parameters = self.tree.functions[function].definition.iter().flat_map(|it| &it.parameters);
        let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(root) = pending.pop() {
            match root {
                Root::Pointee(local) if seen.insert(local) => {
                    roots.extend(parameters.clone().position(|it| it.0 == local).map(Root::Parameter));
                    pending.extend(self.logs[&function].flows.get(&Some(local)).into_iter().flatten());
                }
                Root::Pointee(_) | Root::Nothing => {}
                Root::Global(global) if self.tree.globals[global].is_string => {}
                Root::Result(callee, at) if self.allocators.contains(&callee) => roots.push(Root::Block(at)),
                Root::Result(..) => roots.push(Root::Anywhere),
                _ => roots.push(root),
            }
        }
        roots
    }

    fn touches(&self, function: FunctionId, events: &[Event<'a>]) -> FxHashSet<Touch<'a>> {
        let mut written = FxHashSet::<Touch>::default();
        for event in events {
            let (callee, arguments) = match event {
                Event::Call(callee, arguments) => (callee, arguments),
                Event::Access(touch) => {
                    written.insert(*touch);
                    continue;
                }
            };
            for &callee in callee.iter().chain(self.targets.iter().filter(|_| callee.is_none())) {
                let summary = self.summaries.get(&callee).into_iter().flatten().copied();
                let all = summary.chain(by_declaration(&self.tree.functions[callee], arguments.len()));
                written.extend(all.map(|touch| match touch.root {
                    Root::Parameter(index) => {
                        Touch { root: *arguments.get(index).unwrap_or(&Root::Nothing), ..touch }
                    }
                    _ => touch,
                }));
            }
        }
        let resolved = |touch: Touch<'a>| {
            self.resolve(function, vec![touch.root]).into_iter().map(move |root| Touch { root, ..touch })
        };
        written.into_iter().flat_map(resolved).collect()
    }

    /// Whether one operand may write what another reads or writes.
    fn has_conflict(&self, function: FunctionId, turns: &[usize]) -> bool {
        let log = &self.logs[&function];
        let may_lead_to = |pointer: Root, object: Root| match (pointer, object) {
            (Root::Everything, _) => true,
            (Root::Anywhere | Root::Parameter(_), Root::Global(_)) => self.exposed.contains(&object),
            (Root::Anywhere, Root::Local(_)) => log.exposed.contains(&object),
            (Root::Anywhere, Root::Block(_)) | (Root::Anywhere | Root::Parameter(_), Root::Parameter(_)) => {
                true
            }
            _ => pointer == object,
        };
        let conflict = |one: &Touch, other: &Touch| {
            (one.is_write || other.is_write)
                && one.part.may_overlap(other.part)
                && (may_lead_to(one.root, other.root) || may_lead_to(other.root, one.root))
        };
        let mut earlier = FxHashSet::<Touch>::default();
        turns.windows(2).any(|operand| {
            let own: FxHashSet<Touch> = self.touches(function, &log.events[operand[0]..operand[1]]);
            let conflicts = own.iter().any(|one| earlier.iter().any(|other| conflict(one, other)));
            earlier.extend(own);
            conflicts
        })
    }
}

/// What a function without a body does. Output is no effect: nothing in the program depends on its order.
fn by_declaration<'a>(function: &Function, arguments: usize) -> Vec<Touch<'a>> {
    let Some(signature) = function.ty.signature().filter(|_| function.definition.is_none()) else {
        return Vec::new();
    };
    let touch = |root, is_write| Touch { root, part: Part::default(), is_write };
    let argument = |index: usize| {
        let is_write = match signature.parameters.get(index).and_then(|ty| ty.pointee()) {
            Some(target) if target.record().is_some_and(|it| it.name.get() == "struct _IO_FILE") => {
                return None;
            }
            Some(target) => !target.qualifiers.is_const,
            None => !function.name.contains("printf"),
        };
        Some(touch(Root::Parameter(index), is_write))
    };
    let known = library_function(plain_name(function.name));
    let input = known.input.map(|it| touch(Root::Input, it == InputEffect::Consumes));
    let by_other_threads = known.synchronises.then(|| touch(Root::Everything, true));
    (0..arguments).filter_map(argument).chain(input).chain(by_other_threads).collect()
}
