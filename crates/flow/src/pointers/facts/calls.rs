//! Who calls whom, and which functions return.

use fixedbitset::FixedBitSet;
use pathfold_ir::{Callee, FunctionId, Id, Op, Role};

use super::Facts;
use crate::pointers::cells::Object;
use crate::pointers::library::External;
use crate::pointers::typed::Calls;
use crate::pointers::{Point, body};

impl Facts {
    /// Where a function's address has only leaked into a large set, the types tell what may call it.
    pub(super) fn narrow_calls(&mut self, by_types: &Calls) {
        let program = self.program.clone();
        for (&point, fitting) in &by_types.callees {
            let Some(call) = point.call(&program).filter(|it| matches!(it.callee, Callee::Indirect(_)))
            else {
                continue;
            };
            if self.may_call_outside(point, call) {
                let own = self.callees.entry(point).or_default();
                let has_leaked =
                    |it: &&FunctionId| !own.contains(it) && self.escaped.contains(&Object::Function(**it));
                own.extend(Vec::from_iter(fitting.iter().filter(has_leaked)));
                self.closed_calls
                    .extend((!own.is_empty() && !by_types.open.contains(&point)).then_some(point));
            }
        }
        let calls = program
            .functions
            .ids()
            .flat_map(|it| Point::all(&program, it))
            .filter(|it| matches!(it.1, Op::Call(_)));
        let is_never_set = |it: &Point| {
            !by_types.open.contains(it) && !by_types.callees.contains_key(it) && self.callees(*it).is_empty()
        };
        let never_set: Vec<_> = calls.map(|it| it.0).filter(is_never_set).collect();
        self.closed_calls.extend(never_set);
        let is_called =
            |it| self.is_library || by_types.escaped.contains(&it) || program.functions[it].body.is_none();
        self.escaped.retain(|&object| !matches!(object, Object::Function(it) if !is_called(it)));
    }

    pub(super) fn link_calls(&mut self) {
        let functions = &self.program.functions;
        self.reaches = functions.ids().map(|_| FixedBitSet::with_capacity(functions.len())).collect();
        for (&point, callees) in &mut self.callees {
            callees.sort_unstable();
            callees.iter().for_each(|&callee| self.callers[callee].push(point));
        }
        self.callers.values_mut().for_each(|callers| callers.sort_unstable());
        let calls = self
            .callees
            .iter()
            .flat_map(|(point, all)| all.iter().map(|it| (point.function.index(), it.index())));
        let graph = crate::graph::digraph(functions.len(), calls);
        // Callees come before their callers.
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let mut reached = FixedBitSet::with_capacity(functions.len());
            for callee in component.iter().flat_map(|&it| graph.neighbors(it)).map(|it| it.index()) {
                if !reached.put(callee) {
                    reached.union_with(&self.reaches[FunctionId::new(callee)]);
                }
            }
            component.iter().for_each(|it| self.reaches[FunctionId::new(it.index())].clone_from(&reached));
        }
    }

    pub(super) fn find_returning(&mut self) {
        let program = self.program.clone();
        let returns = |(id, it): (_, &Option<External>)| {
            it.is_some_and(|it| it.role != Role::Leave && !program.functions[id].never_returns)
        };
        self.returns = self.externals.iter().map(returns).collect();
        let mut pending: Vec<_> =
            program.functions.ids().filter(|&it| self.externals[it].is_none()).collect();
        while let Some(function) = pending.pop() {
            let body = body(&program, function);
            if !self.returns[function] && self.following(function, body.start, None).contains(&body.exit) {
                self.returns[function] = true;
                pending.extend(self.callers[function].iter().map(|point| point.function));
            }
        }
    }
}
