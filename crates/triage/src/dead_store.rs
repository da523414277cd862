//! Whether a value that is assigned is never read. Liveness decides that, without a search.

use pathfold_exec::place;
use pathfold_flow::{Facts, FixedBitSet, Point, possible_sides};
use pathfold_ir::{Id, Op, Operand, Role, SlotId, Span, Storage};
use pathfold_wire::{Judgement, Remark};

use crate::Ruling;

/// The variable that an instruction assigns as a whole, unless its address is taken.
pub(crate) fn variable(facts: &Facts, point: Point) -> Option<(SlotId, &str)> {
    let (op, body) = (&point.get(&facts.program)?.op, facts.program.functions[point.function].body.as_ref()?);
    let slot = assigned(facts, point)?;
    let is_direct = |(point, op): (Point, &Op)| match *op {
        Op::Store { value, .. } => !is_within(facts, point, value, slot),
        Op::Member { to, ref array, .. } if array.is_none() && body.slots[to].name.is_none() => true,
        Op::Load { .. }
        | Op::CopyBytes { .. }
        | Op::ZeroBytes { .. }
        | Op::Destroy { .. }
        | Op::SetReadOnly { .. } => true,
        Op::Call(ref call) => call.arguments.iter().all(|it| {
            facts.program.types.scalar(it.ty).is_none() || !is_within(facts, point, it.value, slot)
        }),
        _ => op.operands().into_iter().all(|it| !is_within(facts, point, it, slot)),
    };
    let is_plain = match body.slots[slot].storage {
        Storage::Value => op.result().is_some(),
        Storage::Object => Point::all(&facts.program, point.function).all(is_direct),
    };
    Some((slot, body.slots[slot].name.as_deref().filter(|_| is_plain)?))
}

/// The first member of a structure has its address too.
fn assigned(facts: &Facts, point: Point) -> Option<SlotId> {
    let (program, op) = (&*facts.program, &point.get(&facts.program)?.op);
    let (slot, size) = match *op {
        Op::Unset { .. } | Op::Create { .. } => return None,
        Op::CopyBytes { target: Operand::Slot(slot), size, .. } => (slot, size),
        Op::Call(ref call) if let Some(Operand::Slot(slot)) = call.record => {
            (slot, program.types.size(call.result_ty)?)
        }
        _ => return op.result(),
    };
    let about = &program.functions[point.function].body.as_ref()?.slots[slot];
    (about.storage == Storage::Object && program.types.size(about.ty) == Some(size)).then_some(slot)
}

/// Whether an operand is the address of a structure, or that of a member which the node has just taken.
fn is_within(facts: &Facts, at: Point, operand: Operand, record: SlotId) -> bool {
    let earlier = (0..at.instr).rev().filter_map(|instr| Point { instr, ..at }.get(&facts.program));
    let base = earlier.fold(operand, |address, instr| match instr.op {
        Op::Member { to, base, .. } if address == Operand::Slot(to) => base,
        _ => address,
    });
    base == Operand::Slot(record)
}

fn is_read(facts: &Facts, point: Point, slot: SlotId) -> bool {
    let body = facts.program.functions[point.function].body.as_ref();
    if body.is_some_and(|it| it.slots[slot].storage == Storage::Value) {
        return point.operands(&facts.program).contains(&Operand::Slot(slot));
    }
    match point.get(&facts.program).map(|it| &it.op) {
        Some(&(Op::CopyBytes { source: address, .. } | Op::Load { address, .. })) => {
            is_within(facts, point, address, slot)
        }
        Some(Op::Call(call)) => call.arguments.iter().any(|it| is_within(facts, point, it.value, slot)),
        _ => false,
    }
}

/// A macro may put several stores at one place, of which the report means any.
pub(crate) fn judge(facts: &Facts, stores: &[Point]) -> Option<Ruling> {
    let remark =
        |point: Point, text| Remark::new(place(&facts.program.sources, point.span(&facts.program)), text);
    let mut refutation = None;
    for &store in stores {
        let (slot, name) = variable(facts, store)?;
        let Some(read) = first_read(facts, store, slot, name) else {
            let reason = format!("no path reads `{name}` before it is assigned again or its function ends");
            let trace = vec![remark(store, format!("`{name}` gets a value that is never read"))];
            return Some(Ruling { verdict: Judgement::Confirmed, reason, trace });
        };
        let place = remark(read, String::new()).place;
        if let Some(what) = unsupported(facts, read) {
            let reason = format!("not supported: {what}, at {place}");
            return Some(Ruling { verdict: Judgement::Undecided, reason, trace: Vec::new() });
        }
        let reason = format!("the value of `{name}` may be read at {place}");
        refutation.get_or_insert(Ruling { verdict: Judgement::Refuted, reason, trace: Vec::new() });
    }
    refutation
}

/// What it reads is not in the graph.
fn unsupported(facts: &Facts, point: Point) -> Option<&str> {
    if let Op::Unsupported(what) = &point.get(&facts.program)?.op { Some(what) } else { None }
}

fn first_read(facts: &Facts, store: Point, slot: SlotId, name: &str) -> Option<Point> {
    let program = &*facts.program;
    let body = program.functions[store.function].body.as_ref()?;
    // The value of an assignment is taken from its variable, which is no read unless the text names that again.
    let (assignment, statement) = (store.span(program), body.nodes[store.node].span);
    let rest = Span { start: assignment.end, end: statement.end.max(assignment.end), ..assignment };
    let text =
        program.sources[rest.file].text.get(rest.start as usize..rest.end as usize).unwrap_or_default();
    let is_named_again = crate::locate::has_word(text, name);
    let is_landing = |&it: &Point| facts.externals_at(it).any(|it| it.role == Role::SetJump);
    let mut landings: Vec<_> =
        Point::all(program, store.function).map(|it| it.0).filter(is_landing).collect();
    let mut seen = FixedBitSet::with_capacity(body.nodes.len());
    let mut pending = vec![(Point { instr: store.instr + 1, ..store }, is_named_again)];
    while let Some((point, counts)) = pending.pop() {
        if (counts && is_read(facts, point, slot)) || unsupported(facts, point).is_some() {
            return Some(point);
        }
        let Some(op) = point.get(program).map(|it| &it.op) else {
            let next = possible_sides(&body.nodes[point.node].terminator).filter(|it| !seen.put(it.index()));
            pending.extend(next.map(|node| (Point { node, instr: 0, ..point }, true)));
            continue;
        };
        if matches!(op, Op::Call(_)) {
            pending.extend(landings.drain(..).map(|it| (it, true)));
        }
        let is_replaced = op.result() == Some(slot) || assigned(facts, point) == Some(slot);
        if !is_replaced && !facts.halts_at(point, op) {
            pending.push((Point { instr: point.instr + 1, ..point }, counts));
        }
    }
    None
}
