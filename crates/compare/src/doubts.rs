//! What keeps a comparison from a verdict, although its runs agree or differ.

use pathfold_exec::Code;
use pathfold_ir::{Callee, FunctionId, GlobalId, Initial, Instr, Op, Operand, Program, Scalar, Unary};
use pathfold_libc::paired::{Piece, Printed, is_undefined};
use pathfold_smt::BinaryOp;
use pathfold_state::{Values, Word};
use pathfold_wire::{Cut, CutReason};

pub(crate) const NAN: &str = "a NaN is printed, whose sign depends on the compiler and its library";
pub(crate) const ORDER: &str = "the result depends on an order of evaluation that C leaves open";
pub(crate) const WORDING: &str = "the two differ only in what may be literal text, which is ignored";

fn instructions(
    program: &Program,
    functions: impl Iterator<Item = FunctionId>,
) -> impl Iterator<Item = &Instr> {
    let bodies = functions.flat_map(|it| &program.functions[it].body);
    bodies.flat_map(|it| it.nodes.values()).flat_map(|it| &it.instrs)
}

fn callee(op: &Op) -> Option<FunctionId> {
    let Op::Call(call) = op else { return None };
    if let Callee::Direct(function) = call.callee { Some(function) } else { None }
}

pub(crate) fn has_open_orders(program: &Program) -> bool {
    instructions(program, program.functions.ids()).any(|it| matches!(it.op, Op::Turn { .. }))
}

/// As `NAN` is, in code or in an initialiser.
pub(crate) fn has_nan_constant(program: &Program) -> bool {
    let is_nan = |bits: u64| {
        bits << 1 == f64::NAN.to_bits() << 1 || bits & !(1 << 31) == u64::from(f32::NAN.to_bits())
    };
    let initials = program.globals.values().flat_map(|it| it.initial.iter().flatten());
    let mut texts =
        initials.filter_map(|it| if let Initial::Bytes(bytes) = &it.1 { Some(bytes) } else { None });
    instructions(program, program.functions.ids())
        .flat_map(|it| it.op.operands())
        .any(|it| matches!(it, Operand::Constant(bits) if is_nan(bits)))
        || texts.any(|it| it.windows(4).any(|it| matches!(it, [0, 0, 0xc0 | 0xf8, 0x7f | 0xff])))
}

/// Arithmetic and `sqrt` make only the NaN that prints as `-nan`.
pub(crate) fn may_have_other_nans(program: &Program) -> bool {
    let makes_float = |id: FunctionId| {
        let function = &program.functions[id];
        function.body.is_none()
            && !function.name.starts_with("sqrt")
            && matches!(program.types.scalar(program.signature(id).result), Some(Scalar::Float(_)))
    };
    instructions(program, program.functions.ids()).any(|it| {
        matches!(it.op, Op::Unary { op: Unary::Negate, ty: Scalar::Float(_), .. })
            || callee(&it.op).is_some_and(makes_float)
    })
}

/// The inputs on which a NaN is printed, unless both print it from the same computation.
pub(crate) fn prints_nan(values: &Values, outputs: [&[Piece]; 2]) -> Word {
    let floats = outputs.map(|output| {
        let is_float = |it: &&Piece| matches!(it.what, Printed::Number(number) if !number.is_integer());
        Vec::from_iter(output.iter().filter(is_float).map(|it| it.value()))
    });
    let mut any = Word::FALSE;
    for (side, own) in floats.iter().enumerate() {
        for (index, &value) in own.iter().enumerate() {
            if value.known().is_some() || floats[1 - side].get(index) != Some(&value) {
                any = values.or(any, values.not(values.binary(BinaryOp::FloatEq, value, value)));
            }
        }
    }
    any
}

/// Whether a global has an initialiser, and only these functions can get at it. If they change it, a run sees that.
fn is_table(program: &Program, global: GlobalId, functions: &[FunctionId]) -> bool {
    let others = program.functions.ids().filter(|it| !functions.contains(it));
    let mut initials = program.globals.values().flat_map(|it| it.initial.iter().flatten());
    program.globals[global].initial.as_ref().is_some_and(|it| !it.is_empty())
        && !instructions(program, others).any(|it| it.op.operands().contains(&Operand::Global(global)))
        && !initials.any(|it| matches!(it.1, Initial::Global(target, _) if target == global))
}

/// Why the agreement of all runs would be no proof.
pub(crate) fn reservation(code: &Code, entries: [FunctionId; 2]) -> Option<Cut> {
    let program = &code.program;
    let reached = Vec::from_iter(entries.iter().flat_map(|&it| code.calls().callees_first(it)));
    for instr in instructions(program, reached.iter().copied()) {
        let named = instr
            .op
            .operands()
            .into_iter()
            .filter_map(|it| if let Operand::Function(it) = it { Some(it) } else { None });
        if let Some(missing) = named.chain(callee(&instr.op)).find(|&it| is_undefined(program, it)) {
            let name = &program.functions[missing].name;
            let message = format!("{name} is not defined, so the program may not link");
            return Some(Cut::new(CutReason::Unsupported, code.place(instr.span), message));
        }
    }
    if program.functions[entries[0]].name == "main" {
        return None;
    }
    let read = pathfold_flow::read_globals(program, &reached);
    let (_, global) = program.globals.iter().find(|&(id, it)| {
        let is_variable = !it.read_only && it.owner.is_none() && !program.is_built_in(it.span);
        read.contains(&id) && is_variable && !is_table(program, id, &reached)
    })?;
    let name = global.name.as_deref().unwrap_or("this object");
    let message = format!("{name} is read and is not const, but only its initial value is compared");
    Some(Cut::new(CutReason::InputBound, code.place(global.span), message))
}
