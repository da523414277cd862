//! Evaluating a problem on every combination of some inputs' values, many combinations at a time.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::domains::Domains;
use super::problem::{Id, Problem};
use crate::op::BinaryOp;
use crate::term::{Node, Operation};

const MOST_LANES: usize = 256;
const MOST_CELLS: usize = 1 << 18;

/// Some inputs, and the values that they can have together, row after row.
#[derive(Clone)]
pub(super) struct Factor {
    pub inputs: Vec<Id>,
    pub rows: Rc<[u64]>,
}

impl Factor {
    pub(super) fn of_input(input: Id, domains: &Domains) -> Self {
        Self { inputs: vec![input], rows: domains[input].values().collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len() / self.inputs.len()
    }
}

/// Calls `found` with the inputs' values for each combination of rows under which the roots hold. A root that
/// needs other inputs is left out.
pub(super) fn scan(
    problem: &Problem,
    factors: &[Factor],
    roots: &[Id],
    mut found: impl FnMut(&dyn Fn(Id) -> u64) -> ControlFlow<()>,
) {
    let total: usize = factors.iter().map(Factor::len).product();
    let lanes = total.min(MOST_LANES).min(MOST_CELLS / problem.len()).max(1);
    let steps = plan(problem, factors, roots);
    let mut cells = vec![0; problem.len() * lanes];
    for id in 0..problem.len() {
        if let Node::Constant(value) = problem.node(id) {
            cells[id * lanes..][..lanes].fill(value);
        }
    }
    let mut alive = vec![0; lanes];
    'batches: for first in (0..total).step_by(lanes) {
        load(factors, first, lanes, &mut cells);
        alive.fill(1);
        for &(id, is_root) in &steps {
            let (earlier, rest) = cells.split_at_mut(id * lanes);
            compute(&problem.operations[id], earlier, &mut rest[..lanes]);
            problem.spend(lanes / 48 + 1);
            if is_root {
                alive.iter_mut().zip(&*rest).for_each(|(alive, holds)| *alive &= holds);
                if !alive.contains(&1) {
                    continue 'batches;
                }
            }
        }
        for lane in (0..lanes.min(total - first)).filter(|&lane| alive[lane] == 1) {
            if found(&|id| cells[id * lanes + lane]).is_break() {
                return;
            }
        }
    }
}

/// The operations that the factors' inputs are enough for, and whether each is a root.
fn plan(problem: &Problem, factors: &[Factor], roots: &[Id]) -> Vec<(Id, bool)> {
    let (mut is_available, mut is_root) = (vec![false; problem.len()], vec![false; problem.len()]);
    factors.iter().flat_map(|factor| &factor.inputs).for_each(|&input| is_available[input] = true);
    roots.iter().for_each(|&root| is_root[root] = true);
    let end = roots.iter().max().map_or(0, |last| last + 1);
    let mut steps = Vec::new();
    for id in 0..end {
        let node = problem.node(id);
        if !matches!(node, Node::Symbol(_)) {
            is_available[id] = node.children().all(|operand| is_available[operand]);
        }
        if is_available[id] && (is_root[id] || node.children().next().is_some()) {
            steps.push((id, is_root[id]));
        }
    }
    steps
}

/// Fills the inputs' columns with the combinations from number `first` on.
fn load(factors: &[Factor], first: usize, lanes: usize, cells: &mut [u64]) {
    let mut period = 1;
    for factor in factors {
        let (width, length) = (factor.inputs.len(), factor.len());
        let (mut row, mut repeats) = (first / period % length, first % period);
        for lane in 0..lanes {
            for (column, &input) in factor.inputs.iter().enumerate() {
                cells[input * lanes + lane] = factor.rows[row * width + column];
            }
            repeats += 1;
            if repeats == period {
                (row, repeats) = (if row + 1 == length { 0 } else { row + 1 }, 0);
            }
        }
        period *= length;
    }
}

fn compute(operation: &Operation<Id>, earlier: &[u64], results: &mut [u64]) {
    let lanes = results.len();
    let column = |id: Id| &earlier[id * lanes..][..lanes];
    let Node::Binary(op, a, b) = operation.node else {
        for (lane, result) in results.iter_mut().enumerate() {
            *result = operation.compute(|id| earlier[id * lanes + lane]).unwrap_or(*result);
        }
        return;
    };
    let (width, operands) =
        (operation.operand_width, results.iter_mut().zip(column(a).iter().zip(column(b))));
    // A loop of its own for each common operator takes the choice of operator out of the loop.
    macro_rules! one_loop_each {
        ($($name:ident)*) => {
            match op {
                $(BinaryOp::$name => operands.for_each(|(r, (&a, &b))| *r = BinaryOp::$name.apply(width, a, b)),)*
                _ => operands.for_each(|(r, (&a, &b))| *r = op.apply(width, a, b)),
            }
        };
    }
    one_loop_each!(Add Sub Mul And Or Xor Eq Ult Ule Slt Sle);
}
