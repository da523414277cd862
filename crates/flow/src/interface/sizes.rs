//! The sizes that a program's text mentions, at which its behaviour may change.

use std::collections::BTreeSet;

use pathfold_ir::{
    Body, Callee, DeclaredExtent, FunctionId, Op, Operand, Program, Scalar, Terminator, Type, TypeId, Types,
};
use rustc_hash::FxHashSet;

use super::values::{Values, Variable};

#[derive(Debug, Default)]
pub struct Sizes {
    /// The lengths of arrays and rows, and the sizes of allocations.
    pub lengths: BTreeSet<u64>,
    /// Integers that are compared with, used as an index or given to a function. Characters are left out.
    pub constants: BTreeSet<u64>,
    /// The most characters of a number that is parsed.
    pub digits: BTreeSet<u64>,
}

impl Sizes {
    pub fn new(program: &Program, functions: &[FunctionId]) -> Self {
        let (mut sizes, mut types) = (Self::default(), Vec::new());
        let bodies = functions.iter().filter_map(|&function| program.functions[function].body.as_ref());
        for body in bodies.filter(|body| !program.is_built_in(body.span)) {
            let values = Values::new(body);
            types.extend(body.slots.values().filter(|slot| slot.name.is_some()).map(|slot| slot.ty));
            sizes.lengths.extend(body.extents.iter().flatten().filter_map(|extent| match extent {
                DeclaredExtent::Constant(length) | DeclaredExtent::AtLeast(length) => Some(length),
                _ => None,
            }));
            for node in values.body.nodes.values() {
                for instr in &node.instrs {
                    sizes.instruction(program, &values, &instr.op);
                    types.extend(instr.op.operands().into_iter().filter_map(|operand| match operand {
                        Operand::Global(global) => Some(program.globals[global].ty),
                        _ => None,
                    }));
                }
                match &node.terminator {
                    Terminator::Branch { condition, .. } => sizes.compare(&values, condition),
                    Terminator::Switch { value, cases, .. } if values.character_address(*value).is_none() => {
                        sizes.constants.extend(cases.iter().map(|case| case.high));
                    }
                    _ => {}
                }
            }
        }
        sizes.add_arrays(&program.types, types);
        sizes
    }

    fn instruction(&mut self, program: &Program, values: &Values, op: &Op) {
        match op {
            Op::Offset { index, .. } => self.constants.extend(constant(*index)),
            Op::Copy { to, from } if matches!(program.types[values.body.slots[*to].ty], Type::Int(_)) => {
                self.constants.extend(constant(*from));
            }
            Op::Compare { condition, .. } => self.compare(values, condition),
            Op::Call(call) => {
                let is_integer = |ty| matches!(program.types[ty], Type::Int(_));
                let numbers =
                    call.arguments.iter().filter(|it| is_integer(it.ty)).filter_map(|it| constant(it.value));
                let Callee::Direct(callee) = call.callee else { return self.constants.extend(numbers) };
                match program.functions[callee].name.as_str() {
                    "calloc" => self.lengths.extend([numbers.fold(1, u64::saturating_mul)]),
                    "malloc" | "realloc" | "alloca" => self.lengths.extend(numbers),
                    "atoi" => self.digits.extend([11]),
                    name if ["ato", "strto", "sscanf"].iter().any(|it| name.starts_with(it))
                        && name != "strtok" =>
                    {
                        self.digits.extend([11, 20]);
                    }
                    _ => self.constants.extend(numbers),
                }
            }
            // A parser of the program's own.
            Op::Arithmetic {
                op: pathfold_ir::Arithmetic::Multiply, ty: Scalar::Int { bits, .. }, ..
            } if op.operands().iter().any(|&it| matches!(it, Operand::Constant(2 | 8 | 10 | 16))) => {
                let base = op.operands().into_iter().filter_map(constant).fold(2, u64::max);
                self.digits.insert(u64::from((u64::MAX >> (64 - bits.min(&64))).ilog(base)) + 2);
            }
            _ => {}
        }
    }

    fn compare(&mut self, values: &Values, condition: &pathfold_ir::Condition) {
        let operands = [condition.left, condition.right];
        if matches!(condition.ty, Scalar::Int { .. })
            && operands.iter().all(|&it| values.character_address(it).is_none())
        {
            self.constants.extend(operands.into_iter().filter_map(constant));
        }
    }

    fn add_arrays(&mut self, types: &Types, mut pending: Vec<TypeId>) {
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match types[ty] {
                _ if !seen.insert(ty) => {}
                Type::Array(element, length) => {
                    self.lengths.extend(length);
                    pending.push(element);
                }
                Type::Pointer(element) => pending.push(element),
                Type::Record(record) => {
                    pending.extend(types.records[record].fields.iter().map(|field| field.ty))
                }
                _ => {}
            }
        }
    }
}

fn constant(operand: Operand) -> Option<u64> {
    if let Operand::Constant(value) = operand { Some(value) } else { None }
}

/// The numbers that `main` compares `argc` with, and the indices at which it looks into `argv`.
pub fn argument_numbers(main: &Body) -> Vec<u64> {
    let (values, mut numbers) = (Values::new(main), Vec::new());
    let is_parameter = |operand, index: usize| matches!(values.variable(operand), Some((Variable::Slot(slot), _)) if main.parameters.get(index) == Some(&slot));
    for node in values.body.nodes.values() {
        let operands = node.terminator.operands();
        if operands.iter().any(|&operand| is_parameter(operand, 0)) {
            numbers.extend(operands.into_iter().filter_map(constant));
            if let Terminator::Switch { cases, .. } = &node.terminator {
                numbers.extend(cases.iter().map(|case| case.high));
            }
        }
        numbers.extend(node.instrs.iter().filter_map(|instr| match instr.op {
            Op::Offset { base, index, .. } if is_parameter(base, 1) => constant(index),
            _ => None,
        }));
    }
    numbers
}
