//! Checks what the engine may take for granted about a [`Program`].

use crate::{
    Body, Function, Global, Id, Initial, Instr, Node, NodeKind, Op, Operand, Program, Scalar, SlotId, Span,
    Storage, Terminator, Type,
};

/// Says what is wrong, and where, if the program is not well formed.
pub fn verify(program: &Program) -> Result<(), String> {
    for (id, global) in program.globals.iter() {
        verify_global(program, global).map_err(|fault| format!("global {}: {fault}", id.0))?;
    }
    let verify = |function: &Function| {
        verify_function(program, function).map_err(|fault| format!("{}: {fault}", function.name))
    };
    program.functions.values().try_for_each(verify)
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn verify_span(program: &Program, span: Span) -> Result<(), String> {
    let text =
        program.sources.get(span.file).and_then(|file| file.text.get(span.start as usize..span.end as usize));
    require(text.is_some(), "a span is outside its file")
}

fn verify_global(program: &Program, global: &Global) -> Result<(), String> {
    let mut end = 0;
    for (offset, initial) in global.initial.iter().flatten() {
        require(*offset >= end, "its contents overlap")?;
        let (size, exists) = match initial {
            Initial::Bytes(bytes) => (bytes.len() as u64, true),
            Initial::Global(target, _) => (8, program.globals.get(*target).is_some()),
            Initial::Function(target) => (8, program.functions.get(*target).is_some()),
        };
        require(exists, "it points to nothing")?;
        end = offset + size;
    }
    require(end <= global.size, "its contents do not fit")?;
    verify_span(program, global.span)
}

fn verify_function(program: &Program, function: &Function) -> Result<(), String> {
    require(matches!(program.types[function.ty], Type::Function(_)), "it has no function type")?;
    verify_span(program, function.span)?;
    let Some(body) = &function.body else { return Ok(()) };
    let verifier = Verifier { program, body };
    body.parameters
        .iter()
        .chain(&body.variadic)
        .chain(&body.result)
        .try_for_each(|&it| verifier.storage(it, Storage::Value))?;
    let mut entries = vec![0; body.nodes.len()];
    for next in body.nodes.values().flat_map(|node| node.terminator.successors()) {
        *entries.get_mut(next.index()).ok_or("an edge leads to no node")? += 1;
    }
    let is_connector = |node| body.nodes.get(node).is_some_and(|node| node.kind == NodeKind::Connector);
    let are_placed = body.invariants.iter().all(|it| is_connector(it.head) && is_connector(it.end));
    require(are_placed, "its invariants are out of place")?;
    for (id, node) in body.nodes.iter() {
        let is_placed = match node.kind {
            NodeKind::Start => id == body.start && entries[id.index()] == 0,
            NodeKind::Exit => id == body.exit,
            NodeKind::Branch => entries[id.index()] == 1,
            _ => id != body.start && id != body.exit,
        };
        let result = require(is_placed, "it is out of place").and_then(|()| verifier.node(node));
        result.map_err(|fault| format!("node {}: {fault}", id.0))?;
    }
    Ok(())
}

struct Verifier<'p> {
    program: &'p Program,
    body: &'p Body,
}

impl Verifier<'_> {
    fn node(&self, node: &Node) -> Result<(), String> {
        verify_span(self.program, node.span)?;
        for instr in &node.instrs {
            self.instr(instr).map_err(|fault| format!("{:?}: {fault}", instr.op))?;
        }
        let decides = matches!(node.terminator, Terminator::Branch { .. } | Terminator::Switch { .. });
        let returns = matches!(node.terminator, Terminator::Return);
        require(
            decides == (node.kind == NodeKind::Decision) && returns == (node.kind == NodeKind::Exit),
            "its end does not suit its kind",
        )?;
        let is_branch = |next| self.body.nodes[next].kind == NodeKind::Branch;
        require(
            node.terminator.successors().all(|next| is_branch(next) == decides),
            "only a decision leads to branches",
        )?;
        match node.terminator {
            Terminator::Branch { condition, .. } => {
                self.all(&[condition.left, condition.right], condition.ty)
            }
            Terminator::Switch { value, ty, .. } => self.all(&[value], ty),
            _ => Ok(()),
        }
    }

    fn instr(&self, instr: &Instr) -> Result<(), String> {
        verify_span(self.program, instr.span)?;
        let (address, slot) = (Scalar::Pointer, Operand::Slot);
        match instr.op {
            Op::Create { slot, size } => {
                return self.storage(slot, Storage::Object).and(self.all(&[size], Scalar::SIZE));
            }
            Op::SetReadOnly { slot, .. } | Op::Destroy { slot } => {
                return self.storage(slot, Storage::Object);
            }
            _ => instr.op.result().map_or(Ok(()), |to| self.storage(to, Storage::Value))?,
        }
        match instr.op {
            Op::Copy { to, from } => self.all(&[from], self.scalar(to)?),
            Op::Unary { to, ty, operand, .. } => self.all(&[slot(to), operand], ty),
            Op::Arithmetic { to, ty, left, right, .. } => self.all(&[slot(to), left, right], ty),
            Op::Shift { to, ty, value, count_ty, count, .. } => {
                self.all(&[slot(to), value], ty).and(self.all(&[count], count_ty))
            }
            Op::Compare { to, condition: it } => {
                self.all(&[slot(to)], Scalar::INT).and(self.all(&[it.left, it.right], it.ty))
            }
            Op::Convert { to, from_ty, to_ty, operand } => {
                self.all(&[slot(to)], to_ty).and(self.all(&[operand], from_ty))
            }
            Op::Offset { to, base, index, index_ty, .. } => {
                self.all(&[slot(to), base], address).and(self.all(&[index], index_ty))
            }
            Op::Distance { to, left, right, .. } => {
                self.all(&[slot(to)], Scalar::LONG).and(self.all(&[left, right], address))
            }
            Op::Member { to, base, .. } | Op::Widen { to, pointer: base, .. } => {
                self.all(&[slot(to), base], address)
            }
            Op::CheckIndex { index, index_ty, .. } => self.all(&[index], index_ty),
            Op::Invariant { holds } => self.all(&[holds], Scalar::INT),
            Op::Load { to, ty, address: from, .. } => {
                self.all(&[slot(to)], ty).and(self.all(&[from], address))
            }
            Op::Store { address: to, ty, value, .. } => self.all(&[to], address).and(self.all(&[value], ty)),
            Op::CopyBytes { .. }
            | Op::ZeroBytes { .. }
            | Op::CheckPointer { .. }
            | Op::CheckSequenced { .. } => self.all(&instr.op.operands(), address),
            Op::SpanRows { slot: pointer, count, size } => {
                self.all(&[slot(pointer)], address).and(self.all(&[count, size], Scalar::SIZE))
            }
            Op::Turn { site, reversed: (node, next), .. } => {
                let before =
                    self.body.nodes.get(node).and_then(|node| node.instrs.get(next.checked_sub(1)? as usize));
                let is_twin =
                    before.is_some_and(|it| matches!(it.op, Op::Turn { site: own, .. } if own == site));
                require(is_twin, "it leads out of its site")
            }
            Op::Call(ref call) => {
                require(
                    matches!(self.program.types[call.callee_ty], Type::Function(_)),
                    "it calls no function",
                )?;
                let held = |ty| self.program.types.scalar(ty).unwrap_or(address);
                call.arguments
                    .iter()
                    .try_for_each(|argument| self.all(&[argument.value], held(argument.ty)))?;
                self.all(&instr.op.operands()[..1], address)
                    .and(self.all(call.to.map(slot).as_slice(), held(call.result_ty)))
            }
            _ => Ok(()),
        }
    }

    fn storage(&self, slot: SlotId, storage: Storage) -> Result<(), String> {
        require(
            self.body.slots.get(slot).is_some_and(|slot| slot.storage == storage),
            "a slot has the wrong storage",
        )
    }

    fn scalar(&self, slot: SlotId) -> Result<Scalar, String> {
        let slot = self.body.slots.get(slot).ok_or("a slot does not exist")?;
        let held = if slot.storage == Storage::Object {
            Some(Scalar::Pointer)
        } else {
            self.program.types.scalar(slot.ty)
        };
        Ok(held.ok_or("a slot holds no scalar")?)
    }

    fn all(&self, operands: &[Operand], ty: Scalar) -> Result<(), String> {
        operands.iter().try_for_each(|&operand| {
            let suits = match operand {
                Operand::Slot(slot) => self.scalar(slot)? == ty,
                Operand::Constant(bits) => ty.size() >= 8 || bits >> ty.bits() == 0,
                Operand::Global(global) => {
                    ty == Scalar::Pointer && self.program.globals.get(global).is_some()
                }
                Operand::Function(function) => {
                    ty == Scalar::Pointer && self.program.functions.get(function).is_some()
                }
            };
            if suits { Ok(()) } else { Err(format!("{operand:?} is not a {ty:?}")) }
        })
    }
}
