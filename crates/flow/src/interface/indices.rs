//! Following an index back to the integer inputs that it comes from or is held below.

use pathfold_ir::{Arithmetic, Comparison, Condition, Id, NodeId, Op, Operand, Scalar, Table, Terminator};

use super::evidence::{Fact, Gatherer, Part};
use super::values::{Values, Variable};
use crate::FixedBitSet;

pub(super) struct Test {
    pub(super) node: NodeId,
    pub(super) condition: Condition,
    pub(super) variables: [Option<(Variable, bool)>; 2],
    /// The nodes that each side leads to, without coming back to the test.
    reach: [FixedBitSet; 2],
}

pub(super) fn tests(values: &Values) -> Vec<Test> {
    let nodes: &Table<NodeId, _> = &values.body.nodes;
    let reach = |start: NodeId, test: NodeId| {
        let (mut reached, mut pending) = (FixedBitSet::with_capacity(nodes.len()), vec![start]);
        while let Some(node) = pending.pop() {
            if node != test && !reached.put(node.index()) {
                pending.extend(nodes[node].terminator.successors());
            }
        }
        reached
    };
    let test = |(node, about): (NodeId, &pathfold_ir::Node)| {
        let Terminator::Branch { condition, then, otherwise } = about.terminator else { return None };
        let variables = [condition.left, condition.right].map(|operand| values.variable(operand));
        Some(Test { node, condition, variables, reach: [then, otherwise].map(|side| reach(side, node)) })
    };
    nodes.iter().filter_map(test).collect()
}

impl Gatherer<'_> {
    /// Looks for the inputs behind an integer.
    pub(super) fn follow(&mut self, operand: Operand, part: Part) {
        if let Operand::Slot(slot) = operand {
            self.reach(Variable::Slot(slot), part);
        }
    }

    pub(super) fn reach(&mut self, variable: Variable, part: Part) {
        const MOST_VARIABLES: usize = 256;
        if self.seen.contains(&(variable.clone(), part)) || self.seen.len() > MOST_VARIABLES {
            return;
        }
        self.seen.push((variable.clone(), part));
        let (limits, known) =
            (if part == Part::Start { Vec::new() } else { self.limits(&variable) }, self.facts.len());
        self.limited.push(variable.clone());
        limits.iter().for_each(|&limit| self.follow(limit, Part::Limit));
        self.limited.pop();
        let is_below_input =
            self.facts[known..].iter().any(|fact| matches!(fact, Fact::Integer(Part::Limit, _)));
        let own = if is_below_input { Part::Below } else { part };
        let slot = match variable {
            Variable::Loaded(input) => return self.facts.push(Fact::Integer(own, input)),
            Variable::Slot(slot) => slot,
        };
        let (values, is_counter) = (self.values, self.values.assignments(slot).count() > 1);
        if let Some(input) = values.parameter(slot) {
            if is_below_input && values.assignments(slot).next().is_some() {
                self.facts.push(Fact::Integer(Part::Start, input.clone()));
            }
            self.facts.push(Fact::Integer(own, input));
        }
        let access = self.at;
        for &(node, ref op) in values.placed_assignments(slot) {
            // A copy has the limits that its source had then.
            self.at = if matches!(op, Op::Copy { .. }) { node } else { access };
            match () {
                _ if is_below_input && is_counter => self.operation(op, Part::Start, true),
                _ => self.operation(op, own, !limits.is_empty()),
            }
        }
        self.at = access;
    }

    fn operation(&mut self, op: &Op, part: Part, is_bounded: bool) {
        let lowered = if part == Part::Index { Part::Lowered } else { part };
        let is_free = !is_bounded && !matches!(part, Part::Start | Part::Below);
        match *op {
            Op::Copy { from, .. } | Op::Convert { operand: from, from_ty: Scalar::Int { .. }, .. } => {
                self.follow(from, part)
            }
            Op::Load { address, .. } if !self.values.targets(address).iter().any(|it| it.is_moved) => {
                self.values.loaded(address).into_iter().for_each(|it| self.reach(Variable::Loaded(it), part));
            }
            Op::Shift { leftward: false, value, .. }
            | Op::Arithmetic { op: Arithmetic::Divide, left: value, .. } => {
                // Half of a sum lies between its parts.
                let known = self.facts.len();
                self.follow(value, part);
                let halved: Vec<_> = self.facts.drain(known..).filter(|fact| *fact != Fact::Sum).collect();
                self.facts.extend(halved);
            }
            Op::Shift { .. } | Op::Arithmetic { op: Arithmetic::Multiply, .. } if is_free => {
                self.facts.push(Fact::Product)
            }
            Op::Arithmetic { op: Arithmetic::Remainder, right, .. } if part != Part::Start => {
                self.follow(right, Part::Limit)
            }
            Op::Arithmetic { op: Arithmetic::Subtract, left, right, .. } => {
                self.follow(left, if matches!(right, Operand::Constant(2..)) { part } else { lowered });
            }
            Op::Arithmetic {
                op: Arithmetic::Add,
                left: left @ Operand::Slot(_),
                right: right @ Operand::Slot(_),
                ..
            } => {
                self.facts.extend((is_free && !self.values.is_fraction(right)).then_some(Fact::Sum));
                for operand in [left, right] {
                    self.follow(operand, part);
                    self.follow(operand, Part::Start);
                }
            }
            Op::Arithmetic { op: Arithmetic::Add, left, right, .. } => {
                [left, right].into_iter().for_each(|operand| self.follow(operand, part));
            }
            _ => {}
        }
    }

    /// What a variable is held below on the way to the access.
    fn limits(&self, variable: &Variable) -> Vec<Operand> {
        let mut limits = Vec::new();
        for test in self.tests.iter().filter(|test| matches!(test.condition.ty, Scalar::Int { .. })) {
            let is_own = |side: usize| test.variables[side].as_ref().is_some_and(|it| it.0 == *variable);
            let Some(side) = (0..2).find(|&side| is_own(side)) else { continue };
            // `n == size` holds each below the other, but only one of them is the index.
            if test.variables[1 - side].as_ref().is_some_and(|other| self.limited.contains(&other.0)) {
                continue;
            }
            let is_input = |it: &Option<(Variable, bool)>| match it {
                Some((Variable::Slot(slot), _)) => self.values.parameter(*slot).is_some(),
                it => it.is_some(),
            };
            let is_between_inputs = test.variables.iter().all(is_input);
            let [if_true, if_false] = test.reach.each_ref().map(|nodes| nodes.contains(self.at.index()));
            let (if_below, if_not) = match (test.condition.comparison, side) {
                (Comparison::Equal | Comparison::NotEqual, _)
                    if !is_between_inputs && self.loops.test(test.node).is_none() =>
                {
                    continue;
                }
                (Comparison::NotEqual, _)
                | (Comparison::Less | Comparison::LessOrEqual, 0)
                | (Comparison::Greater | Comparison::GreaterOrEqual, 1) => (if_true, if_false),
                _ => (if_false, if_true),
            };
            if if_below && (!if_not || is_between_inputs || self.is_in_round(test)) {
                limits.push([test.condition.right, test.condition.left][side]);
            }
        }
        limits
    }

    /// Whether the test can end a loop that holds the access.
    fn is_in_round(&self, test: &Test) -> bool {
        self.loops.test(test.node).is_some_and(|(_, round)| self.loops.contains(round, self.at))
    }
}
