//! Whether a program looks for the end of the input in what `getchar` gives.

use pathfold_ir::{Body, Callee, Comparison, Condition, Op, Operand, Program, Scalar, SlotId, Terminator};
use rustc_hash::FxHashSet;

/// The result is followed through the variables of its function. If it goes further, any test for `EOF` counts.
pub fn is_tested_for_end(program: &Program, body: &Body, result: SlotId) -> bool {
    let instrs = || body.nodes.values().flat_map(|node| &node.instrs);
    let mut holders = FxHashSet::from_iter([result]);
    let holds =
        |holders: &FxHashSet<_>, operand| matches!(operand, Operand::Slot(slot) if holders.contains(&slot));
    loop {
        let known = holders.len();
        for instr in instrs() {
            if let Op::Copy { to, from } | Op::Convert { to, operand: from, .. } = instr.op
                && holds(&holders, from)
            {
                holders.insert(to);
            }
        }
        if holders.len() == known {
            break;
        }
    }
    let escapes = |op: &Op| match op {
        Op::Store { value, .. } => holds(&holders, *value),
        Op::Call(call) => {
            let is_own =
                !matches!(call.callee, Callee::Direct(callee) if program.functions[callee].body.is_none());
            is_own && call.arguments.iter().any(|it| holds(&holders, it.value))
        }
        _ => false,
    };
    let has_escaped =
        body.result.is_some_and(|it| holders.contains(&it)) || instrs().any(|it| escapes(&it.op));
    let mut bodies = program.functions.values().flat_map(|function| &function.body);
    tests(program, body).any(|(operand, _)| holds(&holders, operand))
        || (has_escaped && bodies.any(|body| tests(program, body).any(|(_, names_end)| names_end)))
}

/// The operands that the user's code tells from -1, each with whether the test names that value or only its sign.
fn tests<'a>(program: &'a Program, body: &'a Body) -> impl Iterator<Item = (Operand, bool)> + 'a {
    let is_end =
        |bits: u64, ty: Scalar| matches!(ty, Scalar::Int { .. }) && bits == u64::MAX >> (64 - ty.bits());
    let compared = move |Condition { comparison, ty, left, right }| {
        let is_order = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        match (left, right) {
            (operand, Operand::Constant(bits)) | (Operand::Constant(bits), operand) => {
                (is_end(bits, ty) || (is_order && bits == 0)).then_some((operand, bits != 0))
            }
            _ => None,
        }
    };
    body.nodes.values().filter(|node| !program.is_built_in(node.span)).flat_map(move |node| {
        let computed = node.instrs.iter().filter_map(move |instr| match instr.op {
            Op::Compare { condition, .. } => compared(condition),
            _ => None,
        });
        computed.chain(match node.terminator {
            Terminator::Branch { condition, .. } => compared(condition),
            Terminator::Switch { value, ty, ref cases, .. } => {
                cases.iter().any(|it| is_end(it.low, ty)).then_some((value, true))
            }
            _ => None,
        })
    })
}
