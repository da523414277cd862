//! Functions that only hand on a new block. Each call of one is an allocation site of its own, or else a
//! program with its own `xmalloc` would have a single object on the heap.

use pathfold_ir::{Callee, FunctionId, Op, Operand, Program, Returns, SlotId, Type};
use rustc_hash::FxHashSet;

use super::library::External;
use super::{Point, body};

pub(super) fn wrappers(program: &Program) -> FxHashSet<FunctionId> {
    let types = &program.types;
    let gives_void =
        |id| types.element(program.signature(id).result).is_some_and(|it| types[it] == Type::Void);
    let candidates: Vec<_> = program
        .functions
        .ids()
        .filter(|&id| program.functions[id].body.is_some() && gives_void(id))
        .collect();
    let mut wrappers = FxHashSet::default();
    while let Some(&next) =
        candidates.iter().find(|it| !wrappers.contains(*it) && is_wrapper(program, **it, &wrappers))
    {
        wrappers.insert(next);
    }
    wrappers
}

/// Whether the result comes from allocations, and is only copied, tested and resized on its way.
fn is_wrapper(program: &Program, function: FunctionId, known: &FxHashSet<FunctionId>) -> bool {
    let ops = || Point::all(program, function).map(|(_, op)| op);
    let allocates = |callee: FunctionId| match program.functions[callee].body {
        Some(_) => known.contains(&callee),
        None => matches!(External::new(program, callee).returns, Returns::Block | Returns::ZeroedBlock),
    };
    // What else a call through a pointer may return is passed on as it is.
    let is_allocation = |op: &Op| matches!(op, Op::Call(call) if !matches!(call.callee, Callee::Direct(it) if !allocates(it)));
    let mut holders: Vec<SlotId> = Vec::from_iter(body(program, function).result);
    let mut next = 0;
    while let Some(&slot) = holders.get(next) {
        for op in ops().filter(|op| op.result() == Some(slot)) {
            match *op {
                Op::Copy { from: Operand::Slot(from), .. }
                | Op::Convert { operand: Operand::Slot(from), .. } => {
                    holders.extend(Some(from).filter(|from| !holders.contains(from)));
                }
                Op::Copy { from: Operand::Constant(0), .. } | Op::Unset { .. } => {}
                _ if is_allocation(op) => {}
                _ => return false,
            }
        }
        next += 1;
    }
    let holds = |slot: Option<SlotId>| slot.is_some_and(|slot| holders.contains(&slot));
    let uses_block =
        |op: &&Op| op.operands().iter().any(|it| matches!(it, Operand::Slot(slot) if holders.contains(slot)));
    let is_harmless = |op: &Op| holds(op.result()) || matches!(op, Op::Compare { .. });
    ops().any(|op| is_allocation(op) && holds(op.result())) && ops().filter(uses_block).all(is_harmless)
}

/// The slots that only ever hold null, or a block that their own call has allocated.
pub(super) fn new_blocks(program: &Program) -> FxHashSet<(FunctionId, SlotId)> {
    let allocates = |it| {
        program.functions[it].body.is_none()
            && matches!(External::new(program, it).returns, Returns::Block | Returns::ZeroedBlock)
    };
    let mut allocators: FxHashSet<_> = program.functions.ids().filter(|&it| allocates(it)).collect();
    let (mut found, mut known) = (FxHashSet::default(), 0);
    while std::mem::replace(&mut known, found.len() + allocators.len()) != found.len() + allocators.len() {
        for (function, body) in program.functions.iter().filter_map(|(id, it)| Some((id, it.body.as_ref()?)))
        {
            let (mut new, mut others) = (Vec::new(), body.parameters.clone());
            for (_, op) in Point::all(program, function) {
                match *op {
                    Op::Copy { from: Operand::Constant(0), .. } | Op::Unset { .. } => {}
                    Op::Copy { to, from: Operand::Slot(from) }
                    | Op::Widen { to, pointer: Operand::Slot(from), .. }
                        if found.contains(&(function, from)) =>
                    {
                        new.push(to)
                    }
                    Op::Call(ref call) if matches!(call.callee, Callee::Direct(it) if allocators.contains(&it)) => {
                        new.extend(call.to)
                    }
                    _ => others.extend(op.result()),
                }
            }
            for slot in new.into_iter().filter(|it| !others.contains(it)) {
                found.insert((function, slot));
                allocators.extend((body.result == Some(slot)).then_some(function));
            }
        }
    }
    found
}
