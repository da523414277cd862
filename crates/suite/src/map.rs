//! All nodes of a program as one graph, in which a call leads into its callee.

use std::collections::VecDeque;

use pathfold_exec::{Code, Path};
use pathfold_ir::{Body, FunctionId, Id, Node, NodeId, NodeKind, Op, Operand, Program, Table, Terminator};
use pathfold_wire::Witness;

use crate::subject::Claims;

/// The index of a node in the map.
pub(crate) type Point = usize;

pub(crate) const FAR: u32 = u32::MAX;

/// What a node counts as in the coverage.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Function,
    Line,
    Branch,
}

pub(crate) struct Map {
    firsts: Table<FunctionId, Point>,
    pub(crate) goals: Vec<Option<Goal>>,
    next: Vec<Vec<Point>>,
    previous: Vec<Vec<Point>>,
    /// The steps from each node to the end of its function or of the program.
    pub(crate) to_end: Vec<u32>,
    starts: Table<FunctionId, Option<Point>>,
    /// The starts of the functions that the library or the system may call.
    callbacks: Vec<Point>,
    /// Whether control also moves in ways that the graph does not show.
    pub(crate) has_hidden_edges: bool,
    /// Whether a signal may run a function at any time. No walk does that.
    pub(crate) has_signals: bool,
}

impl Map {
    /// Unless the program `is_whole`, only what the entries may call counts.
    pub(crate) fn new(code: &Code, entries: &[FunctionId], is_whole: bool) -> Self {
        let (program, mut count) = (&*code.program, 0);
        let first = |function: &pathfold_ir::Function| {
            let first = count;
            count += function.body.as_ref().map_or(0, |body| body.nodes.len());
            first
        };
        let firsts: Table<FunctionId, _> = program.functions.values().map(first).collect();
        let starts: Table<FunctionId, _> = program
            .functions
            .iter()
            .map(|(id, it)| Some(firsts[id] + it.body.as_ref()?.start.index()))
            .collect();
        let uses = |names: &[&str]| {
            program
                .functions
                .values()
                .any(|it| it.body.is_none() && names.iter().any(|name| it.name.contains(name)))
        };
        let has_signals = uses(&["signal", "sigaction"]);
        let has_hidden_edges = has_signals || uses(&["longjmp", "atexit", "at_quick_exit"]);
        let taken = code.calls().address_taken().iter().filter(|_| has_hidden_edges);
        let callbacks = taken.filter_map(|&it| starts[it]).collect();
        let (mut goals, mut next) = (Vec::new(), Vec::<Vec<Point>>::new());
        let (mut ends, mut within) = (Vec::new(), vec![Vec::new(); count]);
        for (id, body) in program.functions.iter().filter_map(|(id, it)| Some((id, it.body.as_ref()?))) {
            let is_counted = program.functions[id].name != Witness::SEQUENCE;
            goals.extend(goals_of(program, body).into_iter().map(|goal| goal.filter(|_| is_counted)));
            for node in body.nodes.values() {
                let calls = node
                    .instrs
                    .iter()
                    .filter_map(|it| if let Op::Call(call) = &it.op { Some(call) } else { None });
                let callees: Vec<_> =
                    calls.clone().flat_map(|call| code.calls().targets(&call.callee)).collect();
                let started = calls.flat_map(|call| code.calls().called_back(call));
                let successors: Vec<_> =
                    node.terminator.successors().map(|it| firsts[id] + it.index()).collect();
                successors.iter().for_each(|&successor| within[successor].push(next.len()));
                if successors.is_empty()
                    || matches!(callees[..], [&only] if program.functions[only].never_returns)
                {
                    ends.push(next.len());
                }
                next.push(
                    successors
                        .into_iter()
                        .chain(callees.into_iter().chain(started).filter_map(|&it| starts[it]))
                        .collect(),
                );
            }
        }
        let mut previous = vec![Vec::new(); count];
        for (from, targets) in next.iter().enumerate() {
            targets.iter().for_each(|&to| previous[to].push(from));
        }
        let to_end = distances(&within, ends);
        let mut map =
            Self { firsts, goals, next, previous, to_end, starts, callbacks, has_hidden_edges, has_signals };
        if !is_whole {
            let reached = map.after(entries.iter().flat_map(|&it| map.origins(it)).collect());
            for (id, start) in map.starts.iter().filter(|it| it.1.is_some_and(|start| !reached[start])) {
                let length = start.and(program.functions[id].body.as_ref()).map_or(0, |it| it.nodes.len());
                map.goals[map.firsts[id]..][..length].fill(None);
            }
        }
        map
    }

    pub(crate) fn len(&self) -> usize {
        self.goals.len()
    }

    pub(crate) fn point(&self, function: FunctionId, node: NodeId) -> Point {
        self.firsts[function] + node.index()
    }

    /// The node that a path is at.
    pub(crate) fn here(&self, path: &Path) -> Point {
        self.point(path.state.frame().function, path.state.at().node)
    }

    /// That, and the calls under way.
    pub(crate) fn stack<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = Point> {
        path.activations().map(|it| self.point(it.frame.function, it.node))
    }

    /// Where a run of an entry function may begin to do something.
    pub(crate) fn origins(&self, entry: FunctionId) -> Vec<Point> {
        self.starts[entry].into_iter().chain(self.callbacks.iter().copied()).collect()
    }

    pub(crate) fn next(&self, point: Point) -> &[Point] {
        &self.next[point]
    }

    /// For each node, whether it is one of these or may follow one.
    pub(crate) fn after(&self, points: Vec<Point>) -> Vec<bool> {
        distances(&self.next, points).into_iter().map(|it| it != FAR).collect()
    }

    /// The steps from each node to the nearest that is wanted, before its function returns.
    pub(crate) fn distances_to(&self, wanted: &[bool]) -> Vec<u32> {
        distances(&self.previous, (0..self.len()).filter(|&it| wanted[it]).collect())
    }
}

fn distances(edges: &[Vec<Point>], sources: Vec<Point>) -> Vec<u32> {
    let mut distances = vec![FAR; edges.len()];
    sources.iter().for_each(|&source| distances[source] = 0);
    let mut queue = VecDeque::from(sources);
    while let Some(point) = queue.pop_front() {
        for &other in &edges[point] {
            if distances[other] == FAR {
                distances[other] = distances[point] + 1;
                queue.push_back(other);
            }
        }
    }
    distances
}

fn goals_of(program: &Program, body: &Body) -> Vec<Option<Goal>> {
    let (mut goals, claims) = (vec![None; body.nodes.len()], Claims::of(program, body));
    let own = body
        .nodes
        .iter()
        .filter(|(id, node)| !program.is_built_in(node.span) && !claims.is_annotation(*id, node));
    for (id, node) in own {
        match node.kind {
            NodeKind::Start => goals[id.index()] = Some(Goal::Function),
            NodeKind::Statement | NodeKind::Decision if is_code(program, node) => {
                goals[id.index()] = Some(Goal::Line)
            }
            _ => {}
        }
        if is_choice(node) && !claims.include(id, node) {
            node.terminator.successors().for_each(|side| goals[side.index()] = Some(Goal::Branch));
        }
    }
    goals
}

/// A declaration without an initialiser is none, nor is the closing brace that a function may fall off.
fn is_code(program: &Program, node: &Node) -> bool {
    let only_declares = !node.instrs.is_empty()
        && node.instrs.iter().all(|it| matches!(it.op, Op::Unset { .. } | Op::Create { .. }));
    node.kind == NodeKind::Decision || !(only_declares || program.sources.text(node.span) == "}")
}

/// `while (1)` is none.
fn is_choice(node: &Node) -> bool {
    let is_constant = |operand: &Operand| matches!(operand, Operand::Constant(_));
    !matches!(node.terminator, Terminator::Jump(_) | Terminator::Return)
        && !node.terminator.operands().iter().all(is_constant)
}
