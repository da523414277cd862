//! What backward searches look up in a program. Each part is worked out when it is first asked for.

use std::sync::OnceLock;

use pathfold_flow::{Facts, Places, Point};
use pathfold_ir::{Body, Callee, FunctionId, Global, GlobalId, Initial, NodeId, Op, Operand, SlotId, Table};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Index {
    graphs: OnceLock<Table<FunctionId, OnceLock<Graph>>>,
    writes: OnceLock<Vec<(Point, Option<Places>)>>,
    /// Where a function's address is taken. No point stands for the initialiser of a global.
    addresses: OnceLock<FxHashMap<FunctionId, Vec<Option<Point>>>>,
    streams: OnceLock<Vec<GlobalId>>,
}

pub(super) struct Graph {
    /// Only those that can run, and go on.
    pub(super) predecessors: Table<NodeId, Vec<NodeId>>,
    /// Apart from loops, a node has a higher one than all that come before it.
    pub(super) ranks: Table<NodeId, u32>,
    pub(super) assigned_parameters: Vec<SlotId>,
    /// The variables that are given the address of a member other than the first.
    pub(super) member_addresses: Vec<SlotId>,
}

impl Index {
    pub(super) fn graph(&self, facts: &Facts, function: FunctionId, body: &Body) -> &Graph {
        let graphs =
            self.graphs.get_or_init(|| facts.program.functions.ids().map(|_| OnceLock::new()).collect());
        graphs[function].get_or_init(|| Graph::new(facts, function, body))
    }

    /// The instructions that may write one of these places themselves.
    pub(super) fn writers(&self, facts: &Facts, places: &[Places]) -> Vec<Point> {
        let typed = &facts.typed;
        let all = self.writes.get_or_init(|| {
            let mut all = Vec::new();
            for (point, op) in running_code(facts) {
                for access in facts.accesses(point, op).into_iter().filter(|it| it.writes) {
                    all.push((
                        point,
                        Some(typed.touched(point.function, access.pointer, facts.length_of(point, access))),
                    ));
                }
                all.extend(typed.hidden_writes(point).map(|_| (point, None)));
            }
            all
        });
        let writes = |&&(point, written): &&(Point, Option<Places>)| {
            places.iter().any(|&it| match written {
                Some(written) => typed.overlap(it, written),
                None => typed.hidden_writes(point).is_some_and(|written| typed.meets(it, written)),
            })
        };
        let mut points: Vec<_> = all.iter().filter(writes).map(|it| it.0).collect();
        points.dedup();
        points
    }

    /// Whether it is one of the three standard streams, and the program only reads the variable.
    pub(super) fn is_stream(&self, facts: &Facts, global: GlobalId) -> bool {
        let streams = self.streams.get_or_init(|| {
            let (program, globals) = (&*facts.program, &facts.program.globals);
            let is_standard = |it: &Global| {
                it.initial.is_none() && matches!(it.name.as_deref(), Some("stdin" | "stdout" | "stderr"))
            };
            let mut streams: Vec<_> = globals.ids().filter(|&it| is_standard(&globals[it])).collect();
            for (_, op) in program.functions.ids().flat_map(|it| Point::all(program, it)) {
                if !matches!(op, Op::Load { .. }) {
                    streams.retain(|&it| !op.operands().contains(&Operand::Global(it)));
                }
            }
            for (_, initial) in globals.values().flat_map(|it| it.initial.iter().flatten()) {
                streams.retain(|&it| !matches!(*initial, Initial::Global(other, _) if other == it));
            }
            streams
        });
        streams.contains(&global)
    }

    pub(super) fn addresses_of(&self, facts: &Facts, function: FunctionId) -> &[Option<Point>] {
        let all = self.addresses.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for (point, op) in running_code(facts) {
                let is_called = matches!(op, Op::Call(call) if matches!(call.callee, Callee::Direct(_)));
                for operand in op.operands().into_iter().skip(is_called.into()) {
                    if let Operand::Function(function) = operand {
                        all.entry(function).or_default().push(Some(point));
                    }
                }
            }
            for (_, initial) in facts.program.globals.values().flat_map(|it| it.initial.iter().flatten()) {
                if let &Initial::Function(function) = initial {
                    all.entry(function).or_default().push(None);
                }
            }
            all
        });
        all.get(&function).map_or(&[], Vec::as_slice)
    }
}

fn running_code(facts: &Facts) -> impl Iterator<Item = (Point, &Op)> {
    facts
        .program
        .functions
        .ids()
        .filter(|&it| facts.can_run(it))
        .flat_map(|it| Point::all(&facts.program, it))
}

impl Graph {
    fn new(facts: &Facts, function: FunctionId, body: &Body) -> Self {
        let mut predecessors: Table<_, Vec<_>> = body.nodes.ids().map(|_| Vec::new()).collect();
        let mut ranks: Table<_, _> = body.nodes.ids().map(|_| 0).collect();
        let (mut pending, mut next_rank) = (vec![(body.start, false)], u32::MAX);
        while let Some((node, is_done)) = pending.pop() {
            if is_done {
                (ranks[node], next_rank) = (next_rank, next_rank - 1);
            } else if std::mem::replace(&mut ranks[node], 1) == 0 {
                pending.push((node, true));
                let halts = facts.is_halting(function, node);
                for next in body.nodes[node].terminator.successors().filter(|_| !halts) {
                    if predecessors[next].last() != Some(&node) {
                        predecessors[next].push(node);
                    }
                    pending.extend((ranks[next] == 0).then_some((next, false)));
                }
            }
        }
        let assigned = Point::all(&facts.program, function).filter_map(|it| it.1.result());
        let member_address = |(_, op): (Point, &Op)| match *op {
            Op::Member { to, offset: 1.., .. } if body.slots[to].name.is_some() => Some(to),
            _ => None,
        };
        Self {
            member_addresses: Point::all(&facts.program, function).filter_map(member_address).collect(),
            predecessors,
            ranks,
            assigned_parameters: assigned.filter(|it| body.parameters.contains(it)).collect(),
        }
    }
}
