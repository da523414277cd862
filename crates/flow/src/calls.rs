//! Which function may call which, taking a call through a pointer to reach any function whose address is taken.

use pathfold_ir::{
    Call, Callee, FunctionId, Id, Initial, Node, NodeId, Op, Operand, Program, Table, library_function,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph;

pub struct CallGraph {
    callees: Table<FunctionId, Vec<FunctionId>>,
    address_taken: Vec<FunctionId>,
    recursive: FxHashSet<FunctionId>,
    /// The library's functions that call one of their arguments, such as a thread's start routine, and which.
    callbacks: FxHashMap<FunctionId, usize>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let address_taken = address_taken(program);
        let bodiless = program.functions.iter().filter(|(_, it)| it.body.is_none());
        let callbacks =
            bodiless.filter_map(|(id, it)| Some((id, library_function(&it.name).callback?))).collect();
        let (callees, recursive) = Default::default();
        let mut calls = Self { callees, address_taken, recursive, callbacks };
        for function in program.functions.values() {
            let nodes = function.body.iter().flat_map(|body| body.nodes.values());
            let mut callees: Vec<_> = nodes.flat_map(|node| calls.called_at(node)).collect();
            callees.sort_unstable();
            callees.dedup();
            calls.callees.push(callees);
        }
        let edges =
            calls.callees.iter().flat_map(|(from, all)| all.iter().map(move |to| (from.index(), to.index())));
        let graph = graph::digraph(program.functions.len(), edges);
        calls.recursive = graph::cycles(&graph).flatten().map(FunctionId::new).collect();
        calls
    }

    pub fn is_recursive(&self, function: FunctionId) -> bool {
        self.recursive.contains(&function)
    }

    pub fn targets<'a>(&'a self, callee: &'a Callee) -> &'a [FunctionId] {
        match callee {
            Callee::Direct(function) => std::slice::from_ref(function),
            Callee::Indirect(_) => &self.address_taken,
        }
    }

    /// What the library calls on behalf of this call, now or later, in any thread.
    pub fn called_back<'a>(&'a self, call: &'a Call) -> &'a [FunctionId] {
        let Callee::Direct(callee) = call.callee else { return &[] };
        match self.callbacks.get(&callee).and_then(|&index| call.arguments.get(index)).map(|it| &it.value) {
            Some(Operand::Function(function)) => std::slice::from_ref(function),
            Some(Operand::Slot(_)) => &self.address_taken,
            _ => &[],
        }
    }

    /// Those of the candidates that no other calls, and the first of each cycle that nothing else reaches.
    pub fn roots(&self, candidates: &[FunctionId]) -> Vec<FunctionId> {
        let mut roots = candidates.to_vec();
        // First those go that an earlier one reaches, and then those that a later one does.
        for _ in 0..2 {
            let mut reached = FxHashSet::default();
            roots.retain(|&root| {
                let is_new = reached.insert(root);
                let mut pending = Vec::from_iter(is_new.then_some(root));
                while let Some(caller) = pending.pop() {
                    pending.extend(self.callees[caller].iter().filter(|&&callee| reached.insert(callee)));
                }
                is_new
            });
            roots.reverse();
        }
        roots
    }

    /// The functions that the program names other than by calling them, in ascending order.
    pub fn address_taken(&self) -> &[FunctionId] {
        &self.address_taken
    }

    /// Whether a wanted node can follow any of `starts`, in their functions or in those that they call.
    pub fn leads_to(
        &self,
        program: &Program,
        mut starts: Vec<(FunctionId, NodeId)>,
        is_wanted: impl Fn(FunctionId, NodeId) -> bool,
    ) -> bool {
        let mut seen = FxHashSet::default();
        while let Some((function, node)) = starts.pop() {
            let Some(body) = &program.functions[function].body else { continue };
            if !seen.insert((function, node)) {
                continue;
            }
            if is_wanted(function, node) {
                return true;
            }
            let node = &body.nodes[node];
            let start_of =
                |callee: FunctionId| Some((callee, program.functions[callee].body.as_ref()?.start));
            starts.extend(node.terminator.successors().map(|next| (function, next)));
            starts.extend(self.called_at(node).filter_map(start_of));
        }
        false
    }

    pub(crate) fn called_at<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = FunctionId> {
        let targets = node.instrs.iter().flat_map(|instr| match &instr.op {
            Op::Call(call) => [self.targets(&call.callee), self.called_back(call)],
            _ => [&[][..]; 2],
        });
        targets.flatten().copied()
    }

    /// The function and all that it leads to, each after those that it calls, but for recursion.
    pub fn callees_first(&self, function: FunctionId) -> Vec<FunctionId> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(function, false)];
        while let Some((caller, is_done)) = pending.pop() {
            if is_done {
                order.push(caller);
            } else if seen.insert(caller) {
                pending.push((caller, true));
                pending.extend(self.callees[caller].iter().map(|&callee| (callee, false)));
            }
        }
        order
    }
}

fn address_taken(program: &Program) -> Vec<FunctionId> {
    let nodes = program.functions.values().flat_map(|it| &it.body).flat_map(|body| body.nodes.values());
    let tested = nodes.clone().flat_map(|node| node.terminator.operands());
    let operands = nodes.flat_map(|node| &node.instrs).flat_map(|instr| {
        let is_direct_call = matches!(&instr.op, Op::Call(call) if matches!(call.callee, Callee::Direct(_)));
        instr.op.operands().into_iter().skip(usize::from(is_direct_call))
    });
    let in_code = operands.chain(tested).filter_map(|operand| match operand {
        Operand::Function(function) => Some(function),
        _ => None,
    });
    let initials = program.globals.values().flat_map(|global| global.initial.iter().flatten());
    let in_data = initials.filter_map(|(_, initial)| match initial {
        Initial::Function(function) => Some(*function),
        _ => None,
    });
    let mut taken: Vec<_> = in_code.chain(in_data).collect();
    taken.sort_unstable();
    taken.dedup();
    taken
}
