//! What the graph says of whether a loop ends.

use pathfold_ir::{
    Arithmetic, Body, FunctionId, NodeId, Op, Operand, Program, Role, Scalar, SlotId, library_function,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{CallGraph, LoopId, Loops};

/// What becomes of a variable that every iteration moves by a constant, and that nothing else in the loop assigns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drift {
    /// There is none, so an iteration may leave the state as it is.
    None,
    Wraps,
    /// It leaves its type or its object at last.
    Overflows,
}

impl Loops {
    pub fn drift(&self, of: LoopId, body: &Body) -> Drift {
        let mut steps = FxHashMap::<SlotId, (NodeId, Drift)>::default();
        for (id, node) in body.nodes.iter().filter(|&(id, _)| self.contains(of, id)) {
            for (slot, op) in node.instrs.iter().filter_map(|it| Some((it.op.result()?, &it.op))) {
                steps.entry(slot).and_modify(|it| it.1 = Drift::None).or_insert((id, step(op)));
            }
        }
        let certain =
            steps.values().filter(|&&(node, drift)| drift != Drift::None && !self.can_avoid(of, body, node));
        certain.map(|&(_, drift)| drift).max().unwrap_or(Drift::None)
    }

    /// Whether an iteration can do without a node.
    fn can_avoid(&self, of: LoopId, body: &Body, node: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![self.head(of)], FxHashSet::default());
        while let Some(from) = pending.pop() {
            let successors = body.nodes[from].terminator.successors();
            pending.extend(successors.filter(|&to| from != node && self.contains(of, to) && seen.insert(to)));
        }
        seen.contains(&self.head(of))
    }

    /// Whether an edge leaves the loop, or a call in it can end the program or jump away. A loop without either,
    /// such as a plain `for (;;)`, is meant to run for ever.
    pub fn can_end(&self, of: LoopId, program: &Program, body: &Body, calls: &CallGraph) -> bool {
        let inside = || body.nodes.iter().filter(|&(id, _)| self.contains(of, id)).map(|(_, node)| node);
        if inside().any(|node| node.terminator.successors().any(|next| !self.contains(of, next))) {
            return true;
        }
        let callees: Vec<_> = inside().flat_map(|node| calls.called_at(node)).collect();
        let start_of = |&callee: &FunctionId| Some((callee, program.functions[callee].body.as_ref()?.start));
        let calls_to_leave = |function: FunctionId, node: NodeId| {
            let mut nodes = program.functions[function].body.iter().map(|body| &body.nodes[node]);
            nodes.any(|node| calls.called_at(node).any(|callee| leaves(program, callee)))
        };
        callees.iter().any(|&callee| leaves(program, callee))
            || calls.leads_to(program, callees.iter().filter_map(start_of).collect(), calls_to_leave)
    }
}

fn step(op: &Op) -> Drift {
    match *op {
        Op::Arithmetic {
            to,
            op: Arithmetic::Add | Arithmetic::Subtract,
            ty: Scalar::Int { signed, .. },
            left,
            right: Operand::Constant(1..),
        } if left == Operand::Slot(to) => {
            if signed {
                Drift::Overflows
            } else {
                Drift::Wraps
            }
        }
        Op::Offset { to, base, index: Operand::Constant(1..), scale, .. }
            if base == Operand::Slot(to) && scale != 0 =>
        {
            Drift::Overflows
        }
        _ => Drift::None,
    }
}

/// A failed assertion and `abort` are crashes, which no loop is waiting for.
fn leaves(program: &Program, function: FunctionId) -> bool {
    let function = &program.functions[function];
    let name = function.name.as_str();
    let is_crash = matches!(name, "abort" | "__assert_fail" | "klee_abort" | "klee_report_error")
        || name.starts_with("__builtin_")
        || pathfold_ir::is_error_call(name);
    function.body.is_none()
        && !is_crash
        && (function.never_returns || library_function(name).role == Role::Leave)
}
