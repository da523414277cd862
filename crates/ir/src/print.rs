//! The IR as text, for people and for snapshot tests. Nothing reads it back.

use std::fmt::{self, Display, Formatter};

use crate::{
    Arithmetic, BitField, Body, Call, Callee, Comparison, Condition, FloatKind, GlobalId, Initial, Op,
    Operand, Program, Scalar, SlotId, Storage, Terminator, Unary,
};

/// Shows the globals, and the functions that the user defines.
impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (id, global) in self.globals.iter() {
            write!(out, "{}", self.types.declare(global.ty, &global_name(self, id)))?;
            for (offset, initial) in global.initial.iter().flatten() {
                match *initial {
                    Initial::Bytes(ref bytes) => write!(out, " [{offset}] \"{}\"", bytes.escape_ascii())?,
                    Initial::Global(target, bytes) => {
                        write!(out, " [{offset}] {}{bytes:+}", global_name(self, target))?
                    }
                    Initial::Function(target) => write!(out, " [{offset}] {}", self.functions[target].name)?,
                }
            }
            writeln!(out, "{}", if global.initial.is_none() { " extern" } else { "" })?;
        }
        for function in self.functions.values().filter(|function| !self.is_built_in(function.span)) {
            let Some(body) = &function.body else { continue };
            writeln!(out, "{}", self.types.declare(function.ty, &function.name))?;
            Printer { program: self, body }.nodes(out)?;
        }
        Ok(())
    }
}

impl Display for Scalar {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Int { bits, signed } => write!(out, "{}{bits}", if signed { 'i' } else { 'u' }),
            Self::Float(FloatKind::LongDouble) => write!(out, "f80"),
            Self::Float(_) => write!(out, "f{}", self.bits()),
            Self::Pointer => write!(out, "ptr"),
        }
    }
}

fn global_name(program: &Program, id: GlobalId) -> String {
    format!("@{}", program.globals[id].name.clone().unwrap_or_else(|| id.0.to_string()))
}

struct Printer<'p> {
    program: &'p Program,
    body: &'p Body,
}

impl Printer<'_> {
    fn nodes(&self, out: &mut Formatter) -> fmt::Result {
        for (id, node) in self.body.nodes.iter() {
            let text = self.program.sources.excerpt(node.span);
            writeln!(out, "  {} {:?} `{text}`{}", id.0, node.kind, self.terminator(&node.terminator))?;
            for instr in &node.instrs {
                let result = instr.op.result().map(|to| format!("{} = ", self.slot(to))).unwrap_or_default();
                writeln!(out, "      {result}{}", self.op(&instr.op))?;
            }
        }
        Ok(())
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Jump(target) => format!(" -> {}", target.0),
            Terminator::Branch { condition, then, otherwise } => {
                format!(" -> {} ? {} : {}", self.condition(condition), then.0, otherwise.0)
            }
            Terminator::Switch { value, ty, cases, default } => {
                let cases =
                    cases.iter().map(|case| format!("{}..={}: {}, ", case.low, case.high, case.target.0));
                format!(
                    " -> switch {ty} {} {{ {}else {} }}",
                    self.operand(*value),
                    cases.collect::<String>(),
                    default.0
                )
            }
            Terminator::Return => String::new(),
        }
    }

    fn op(&self, op: &Op) -> String {
        let show = |operand| self.operand(operand);
        let field = |bits: Option<BitField>| {
            bits.map(|it| format!(" bits {}+{}", it.shift, it.width)).unwrap_or_default()
        };
        match *op {
            Op::Copy { from, .. } => show(from),
            Op::LongDouble { ref bits, .. } => format!("f80 {:#x}", **bits),
            Op::Unary { op, ty, operand, .. } => {
                format!("{ty} {}{}", if op == Unary::Negate { '-' } else { '~' }, show(operand))
            }
            Op::Arithmetic { op, ty, left, right, .. } => {
                format!("{ty} {} {} {}", show(left), sign(op), show(right))
            }
            Op::Shift { leftward, ty, value, count, .. } => {
                format!("{ty} {} {} {}", show(value), if leftward { "<<" } else { ">>" }, show(count))
            }
            Op::Compare { ref condition, .. } => self.condition(condition),
            Op::Convert { from_ty, to_ty, operand, .. } => format!("{from_ty} {} as {to_ty}", show(operand)),
            Op::Offset { base, index, scale, is_checked, .. } => {
                let checked = if is_checked { " checked" } else { "" };
                format!("offset {} by {} * {scale}{checked}", show(base), show(index))
            }
            Op::Distance { left, right, scale, .. } => {
                format!("distance ({} - {}) / {scale}", show(left), show(right))
            }
            Op::Member { base, offset, ref array, .. } => {
                let bounds = array.as_ref().map(|array| format!(" within {} bytes", array.size));
                format!("member {} + {offset}{}", show(base), bounds.unwrap_or_default())
            }
            Op::Widen { pointer, size, .. } => format!("widen {} to {size} bytes", show(pointer)),
            Op::CheckIndex { index, length, .. } => format!("check {} below {length}", show(index)),
            Op::CheckPointer { pointer, target, align, .. } => {
                format!("check {} for {} aligned to {align}", show(pointer), self.program.types.name(target))
            }
            Op::CheckSequenced { address, other, .. } => {
                format!("check {} apart from {}", show(address), self.slot(other))
            }
            Op::SpanRows { slot, count, size } => {
                format!("span rows of {} by {} * {}", self.slot(slot), show(count), show(size))
            }
            Op::Meet { site } => format!("meet before {site}"),
            Op::Turn { site, reversed: (node, instr), .. } => format!("turn {site} to {}.{instr}", node.0),
            Op::Load { ty, address, bits, .. } => format!("load {ty} {}{}", show(address), field(bits)),
            Op::Store { address, ty, value, bits } => {
                format!("store {ty} {} at {}{}", show(value), show(address), field(bits))
            }
            Op::CopyBytes { target, source, size } => {
                format!("copy {size} bytes from {} to {}", show(source), show(target))
            }
            Op::ZeroBytes { target, size } => format!("zero {size} bytes at {}", show(target)),
            Op::NoResult => "no result".to_owned(),
            Op::CheckList { list, .. } => format!("check the list {}", show(list)),
            Op::Invariant { holds } => format!("invariant {}", show(holds)),
            Op::Unset { .. } => "unset".to_owned(),
            Op::Create { size, .. } => format!("create {} bytes", show(size)),
            Op::SetReadOnly { slot, is_read_only } => {
                format!("{} {}", if is_read_only { "protect" } else { "unprotect" }, self.slot(slot))
            }
            Op::Destroy { slot } => format!("destroy {}", self.slot(slot)),
            Op::Call(ref call) => self.call(call),
            Op::Unsupported(ref name) => format!("unsupported: {name}"),
        }
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Direct(function) => self.operand(Operand::Function(function)),
            Callee::Indirect(pointer) => format!("*{}", self.operand(pointer)),
        };
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let record = call.record.map(|record| format!(" into {}", self.operand(record))).unwrap_or_default();
        format!("call {callee}({}){record}", arguments.join(", "))
    }

    fn condition(&self, condition: &Condition) -> String {
        let sign = match condition.comparison {
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        };
        format!("{} {} {sign} {}", condition.ty, self.operand(condition.left), self.operand(condition.right))
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Slot(slot) => self.slot(slot),
            Operand::Constant(bits) => bits.to_string(),
            Operand::Global(global) => global_name(self.program, global),
            Operand::Function(function) => self.program.functions[function].name.clone(),
        }
    }

    fn slot(&self, id: SlotId) -> String {
        let slot = &self.body.slots[id];
        let address = if slot.storage == Storage::Object { "&" } else { "" };
        match &slot.name {
            Some(name) => format!("{address}{name}"),
            None if self.body.result == Some(id) => "%result".to_owned(),
            None => format!("{address}%{}", id.0),
        }
    }
}

fn sign(op: Arithmetic) -> char {
    match op {
        Arithmetic::Add => '+',
        Arithmetic::Subtract => '-',
        Arithmetic::Multiply => '*',
        Arithmetic::Divide => '/',
        Arithmetic::Remainder => '%',
        Arithmetic::And => '&',
        Arithmetic::Or => '|',
        Arithmetic::Xor => '^',
    }
}
