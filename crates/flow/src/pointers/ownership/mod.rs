//! Whether the whole program gives each node of a list or a tree one owner, and uses it only while it is owned.
//!
//! If so, no such node is used after it is freed, however long the list. Points-to sets can't show that, since they
//! take all nodes for one. The rules are those of `forest`, and nodes may only lie in slots and in each other's links.

mod forest;

use pathfold_ir::{
    Call, Callee, FunctionId, Op, Operand, Record, Returns, Role, Scalar, SlotId, Storage, Terminator, Type,
    TypeId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::forest::{Breach, Forest, Held, Owner};
use super::{Facts, Object, Point, body};
use crate::Liveness;

/// For each node of a function's graph.
const MOST_FORESTS: usize = 32;

/// The structure whose nodes are all that these operands point to, if the program keeps the rules for it.
pub fn owned_structure<'f>(facts: &'f Facts, uses: &[(Point, Operand)]) -> Option<&'f str> {
    let (program, types) = (&*facts.program, &facts.program.types);
    let slots = body(program, uses.first()?.0.function).slots.values();
    let mut names: Vec<_> = slots.filter_map(|it| record_behind(facts, it.ty)).map(|it| &*it.name).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().find(|&name| {
        let (owned, lending, on_nodes) = Default::default();
        let mut checker = Checker { facts, name, uses, owned, lending, on_nodes };
        let is_linked = |it: &Record| {
            it.name == name && !it.is_union && it.fields.iter().any(|it| checker.is_node(it.ty))
        };
        types.records.values().any(is_linked) && checker.check() && checker.on_nodes.len() == uses.len()
    })
}

fn record_behind(facts: &Facts, ty: TypeId) -> Option<&Record> {
    let types = &facts.program.types;
    let Type::Pointer(target) = types[ty] else { return None };
    if let Type::Record(record) = types[target] { Some(&types.records[record]) } else { None }
}

struct Checker<'c> {
    facts: &'c Facts,
    /// Each file has its own copy of a record.
    name: &'c str,
    uses: &'c [(Point, Operand)],
    /// The parameters that hand a node over. Any other borrows it.
    owned: FxHashSet<(FunctionId, SlotId)>,
    /// The functions whose result is borrowed.
    lending: FxHashSet<FunctionId>,
    /// The indices of the uses that have been met, each time with a node.
    on_nodes: FxHashSet<usize>,
}

impl Checker<'_> {
    fn is_node(&self, ty: TypeId) -> bool {
        record_behind(self.facts, ty).is_some_and(|it| it.name == self.name)
    }

    /// Starts again whenever it learns what a function takes or gives.
    fn check(&mut self) -> bool {
        let functions = &self.facts.program.functions;
        let has_nodes = |&it: &FunctionId| {
            functions[it].body.iter().flat_map(|it| it.slots.values()).any(|it| self.is_node(it.ty))
        };
        let functions: Vec<_> = functions.ids().filter(has_nodes).collect();
        loop {
            let lending = self.lending.len();
            match functions.iter().find_map(|&it| Some((it, self.function(it).err()?))) {
                None => return true,
                Some(_) if self.lending.len() > lending => {}
                Some((function, Breach::Borrowed(slot))) if self.owned.insert((function, slot)) => {}
                Some(_) => return false,
            }
        }
    }

    fn function(&mut self, function: FunctionId) -> Result<(), Breach> {
        let body = body(&self.facts.program, function);
        let (liveness, mut first) = (Liveness::new(body), Forest::default());
        for &slot in body.parameters.iter().filter(|&&it| self.is_node(body.slots[it].ty)) {
            let is_owned = self.owned.contains(&(function, slot));
            let held = first.add(if is_owned { Owner::Activation } else { Owner::Unknown(Some(slot)) });
            first.slots.insert(slot, held);
        }
        let (mut pending, mut seen) = (vec![(body.start, first)], FxHashMap::<_, Vec<_>>::default());
        'paths: while let Some((node, mut forest)) = pending.pop() {
            for (point, op) in Point::in_node(&self.facts.program, function, node) {
                self.instruction(&mut forest, point, op)?;
                if self.facts.halts_at(point, op) {
                    continue 'paths;
                }
            }
            if let (Terminator::Return, Some(result)) = (&body.nodes[node].terminator, body.result) {
                self.leave(&mut forest, function, result)?;
            }
            for next in body.nodes[node].terminator.successors() {
                let (forest, known) =
                    (forest.clone().tidied(|it| liveness.is_live(next, it))?, seen.entry(next).or_default());
                if known.len() == MOST_FORESTS {
                    return Err(Breach::Other);
                } else if !known.contains(&forest) {
                    known.push(forest.clone());
                    pending.push((next, forest));
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, forest: &mut Forest, function: FunctionId, result: SlotId) -> Result<(), Breach> {
        let gives_node = self.is_node(self.facts.program.signature(function).result);
        match forest.slots.get(&result).copied() {
            None | Some(Held::Null) => Ok(()),
            Some(Held::Node(_)) if gives_node && self.lending.contains(&function) => forest.lend(),
            Some(Held::Node(node)) if gives_node => match forest.take(node) {
                Err(Breach::Borrowed(slot)) if forest.is_parameter(node) => Err(Breach::Borrowed(slot)),
                Err(breach) => {
                    self.lending.insert(function);
                    self.owned.retain(|it| it.0 != function);
                    Err(breach)
                }
                Ok(()) => forest.require_whole(node),
            },
            Some(_) => Err(Breach::Other),
        }
    }

    fn instruction(&mut self, forest: &mut Forest, point: Point, op: &Op) -> Result<(), Breach> {
        for (index, &(_, operand)) in self.uses.iter().enumerate().filter(|it| it.1.0 == point) {
            held(forest, operand).ok_or(Breach::Other)?;
            self.on_nodes.insert(index);
        }
        let link = |forest: &Forest, address| match self.place(forest, point.function, address) {
            Some(Held::Link(node, link)) => Some((node, link)),
            _ => None,
        };
        let made = match *op {
            Op::Unset { .. } => Some(Held::Null),
            Op::Copy { from, .. }
            | Op::Widen { pointer: from, .. }
            | Op::Convert { operand: from, to_ty: Scalar::Pointer, .. } => held(forest, from),
            Op::Compare { .. } => None,
            Op::Member { base, offset, .. } => match (held(forest, base), base) {
                (Some(Held::Node(node)), Operand::Slot(slot)) => {
                    Some(self.member(point.function, slot, node, offset)?)
                }
                (Some(Held::Link(..) | Held::Node(_)), _) => return Err(Breach::Other),
                (other, _) => other,
            },
            Op::Offset { base, .. } if matches!(held(forest, base), Some(Held::Inside(_))) => {
                held(forest, base)
            }
            Op::Load { address, ty: Scalar::Pointer, .. }
                if let Some((node, link)) = link(forest, address) =>
            {
                Some(forest.load(node, link))
            }
            Op::Store { address, value, .. } if let Some((node, link)) = link(forest, address) => {
                forest.store(node, link, node_or_null(forest, value)?)?;
                None
            }
            Op::Store { value, .. } if held(forest, value).is_some_and(|it| it != Held::Null) => {
                return Err(Breach::Other);
            }
            Op::Load { address, .. } | Op::Store { address, .. } => {
                match self.place(forest, point.function, address) {
                    None | Some(Held::Null | Held::Inside(_)) => None,
                    Some(_) => return Err(Breach::Other),
                }
            }
            Op::CopyBytes { .. } | Op::ZeroBytes { .. } => {
                op.operands().into_iter().try_for_each(|it| no_node(forest, it, true))?;
                None
            }
            Op::Call(ref call) => self.call(forest, point, call)?,
            _ => {
                op.operands().into_iter().try_for_each(|it| no_node(forest, it, false))?;
                None
            }
        };
        let Some(to) = op.result() else { return Ok(()) };
        let about = &body(&self.facts.program, point.function).slots[to];
        let is_node = about.storage == Storage::Value && self.is_node(about.ty);
        match made {
            None | Some(Held::Link(..) | Held::Inside(_)) if is_node => return Err(Breach::Other),
            Some(Held::Null) | None if !is_node => _ = forest.slots.remove(&to),
            _ => forest.slots.extend(made.map(|it| (to, it))),
        }
        Ok(())
    }

    /// What a scalar is accessed through. A node's first member has the node's own address.
    fn place(&self, forest: &Forest, function: FunctionId, address: Operand) -> Option<Held> {
        match (held(forest, address)?, address) {
            (Held::Node(node), Operand::Slot(slot)) => {
                Some(self.member(function, slot, node, 0).unwrap_or(Held::Stale))
            }
            (other, _) => Some(other),
        }
    }

    fn member(&self, function: FunctionId, base: SlotId, node: usize, offset: u64) -> Result<Held, Breach> {
        let record = record_behind(self.facts, body(&self.facts.program, function).slots[base].ty);
        let mut fields = record.filter(|it| it.name == self.name).ok_or(Breach::Other)?.fields.iter();
        let is_link = fields.any(|it| it.offset == offset && self.is_node(it.ty));
        Ok(if is_link { Held::Link(node, offset) } else { Held::Inside(node) })
    }

    fn call(&self, forest: &mut Forest, point: Point, call: &Call) -> Result<Option<Held>, Breach> {
        let (facts, program) = (self.facts, &*self.facts.program);
        let mut values = call.arguments.iter().map(|it| it.value).chain(call.record);
        let Callee::Direct(callee) = call.callee else {
            // It may go to a function that takes nodes, whatever its own arguments are.
            let takes_node = call.arguments.iter().any(|it| self.is_node(it.ty));
            return if takes_node {
                Err(Breach::Other)
            } else {
                values.try_for_each(|it| no_node(forest, it, false)).and(Ok(None))
            };
        };
        let Some(external) = facts.external(callee) else { return self.call_body(forest, call, callee) };
        match (external.role, call.arguments.first().and_then(|it| held(forest, it.value))) {
            (Role::Free, Some(Held::Node(node))) => forest.free(node)?,
            (Role::SetJump, _) => return Err(Breach::Other),
            (role, _) => {
                let is_kept = call.to.is_some_and(|it| facts.used(super::Use::Keep, point.function).has(it));
                let gives_pointer = program.types.scalar(call.result_ty) == Some(Scalar::Pointer);
                let only_accesses = matches!(role, Role::Plain | Role::Copy | Role::Fill)
                    && !(gives_pointer && is_kept)
                    && (1..call.arguments.len()).all(|it| !external.stores_pointer_through(it));
                values.try_for_each(|it| no_node(forest, it, only_accesses))?;
            }
        }
        let is_record =
            |ty| matches!(program.types[ty], Type::Record(it) if program.types.records[it].name == self.name);
        let allocates =
            external.role == Role::Plain && matches!(external.returns, Returns::Block | Returns::ZeroedBlock);
        Ok((allocates && Object::Heap(point).ty(program).is_some_and(is_record))
            .then(|| forest.add(Owner::Activation)))
    }

    fn call_body(
        &self,
        forest: &mut Forest,
        call: &Call,
        callee: FunctionId,
    ) -> Result<Option<Held>, Breach> {
        let (program, body) = (&*self.facts.program, body(&self.facts.program, callee));
        let mut given = Vec::new();
        call.record.map_or(Ok(()), |it| no_node(forest, it, false))?;
        for (index, argument) in call.arguments.iter().enumerate() {
            match body.parameters.get(index).filter(|&&it| self.is_node(body.slots[it].ty)) {
                Some(&slot) => {
                    let node = node_or_null(forest, argument.value)?;
                    given.extend(node.map(|node| (node, self.owned.contains(&(callee, slot)))));
                }
                None => no_node(forest, argument.value, false)?,
            }
        }
        if given.iter().any(|it| !it.1) {
            forest.lend()?;
        }
        given.into_iter().filter(|it| it.1).try_for_each(|it| forest.give_away(it.0))?;
        let owner = if self.lending.contains(&callee) { Owner::Unknown(None) } else { Owner::Activation };
        Ok(self.is_node(program.signature(callee).result).then(|| forest.add(owner)))
    }
}

fn held(forest: &Forest, operand: Operand) -> Option<Held> {
    match operand {
        Operand::Slot(slot) => forest.slots.get(&slot).copied(),
        Operand::Constant(0) => Some(Held::Null),
        _ => None,
    }
}

fn node_or_null(forest: &Forest, operand: Operand) -> Result<Option<usize>, Breach> {
    match held(forest, operand) {
        Some(Held::Null) => Ok(None),
        Some(Held::Node(node)) => Ok(Some(node)),
        _ => Err(Breach::Other),
    }
}

fn no_node(forest: &Forest, operand: Operand, may_be_inside: bool) -> Result<(), Breach> {
    match held(forest, operand) {
        None | Some(Held::Null) => Ok(()),
        Some(Held::Inside(_)) if may_be_inside => Ok(()),
        Some(_) => Err(Breach::Other),
    }
}
