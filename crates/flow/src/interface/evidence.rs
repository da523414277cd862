//! How each function uses its pointer inputs, and which integer inputs bound the indices.

use pathfold_ir::{
    Arithmetic, Call, Callee, Comparison, Condition, FunctionId, InputPath, NodeId, Op, Operand, Program,
    Scalar, SlotId, Terminator, Usage, library_function,
};
use rustc_hash::FxHashMap;

use super::indices::{Test, tests};

use super::values::{Values, Variable};
use crate::Loops;

/// What an integer is to the indices of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// `a[i]`
    Index,
    /// `a[n - 1]`
    Lowered,
    /// `i < n`
    Limit,
    /// `i = from`
    Start,
    /// `k` in `k <= n`, where `k` is an index or a limit.
    Below,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fact {
    Integer(Part, InputPath),
    Indexed,
    /// `a[0]`
    Subscripted,
    /// An index that nothing bounds adds two variables, or multiplies one.
    Sum,
    Product,
    String,
    /// About the array that is a member at this offset.
    Inside(u64, Box<Fact>),
    /// So many bytes at the start are accessed as one value or structure.
    Viewed(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Use {
    pub(super) pointer: InputPath,
    /// The bytes that one step of the index moves.
    pub(super) unit: u64,
    pub(super) fact: Fact,
}

#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub(super) uses: Vec<Use>,
    /// The integers that are tested for being negative.
    pub(super) signed: Vec<InputPath>,
    /// The members that are compared with a constant, or else with another member less a constant.
    pub(super) compared: Vec<(InputPath, Option<i64>)>,
}

pub(super) type Summaries = FxHashMap<FunctionId, Evidence>;

pub(super) struct Gatherer<'a> {
    program: &'a Program,
    pub(super) values: &'a Values,
    pub(super) loops: Loops,
    pub(super) tests: Vec<Test>,
    /// The node of the access that is being looked at, and what is known of its index so far.
    pub(super) at: NodeId,
    pub(super) facts: Vec<Fact>,
    pub(super) seen: Vec<(Variable, Part)>,
    /// The variables whose limits are being followed.
    pub(super) limited: Vec<Variable>,
    evidence: Evidence,
}

/// Callees that have no summary yet tell nothing.
pub(super) fn gather(program: &Program, function: FunctionId, summaries: &Summaries) -> Evidence {
    let Some(body) = &program.functions[function].body else { return Evidence::default() };
    let values = &Values::new(body);
    let (loops, tests, at) = (Loops::new(body), tests(values), body.start);
    let (facts, seen, limited, evidence) = Default::default();
    let mut gatherer = Gatherer { program, values, loops, tests, at, facts, seen, limited, evidence };
    for (id, node) in values.body.nodes.iter() {
        gatherer.at = id;
        node.instrs.iter().for_each(|instr| gatherer.instruction(&instr.op, function, summaries));
        match node.terminator {
            Terminator::Branch { condition, .. } => gatherer.condition(condition),
            Terminator::Switch { value, .. } => gatherer.zero_test(value),
            _ => {}
        }
    }
    gatherer.evidence
}

impl Gatherer<'_> {
    fn instruction(&mut self, op: &Op, function: FunctionId, summaries: &Summaries) {
        match *op {
            Op::Offset { to, base, index, scale, .. } if scale > 0 => {
                match index {
                    Operand::Constant(_) if base == Operand::Slot(to) => self.walk(to),
                    Operand::Constant(_) => self.facts.push(Fact::Subscripted),
                    _ => {
                        self.facts.push(Fact::Indexed);
                        self.follow(index, if self.is_end(to) { Part::Limit } else { Part::Index });
                    }
                }
                self.conclude(base, &[], scale as u64);
            }
            Op::Load { address, ty, .. } | Op::Store { address, ty, .. } => self.view(address, ty.size()),
            Op::CopyBytes { target, source, size } => {
                [target, source].into_iter().for_each(|it| self.view(it, size))
            }
            Op::Compare { condition, .. } => self.condition(condition),
            Op::Call(ref call) => self.call(call, function, summaries),
            _ => {}
        }
    }

    fn view(&mut self, address: Operand, size: u64) {
        for target in self.values.targets(address).into_iter().filter(|target| !target.is_moved) {
            self.add(Use { pointer: target.input, unit: 1, fact: Fact::Viewed(target.offset + size) });
        }
    }

    fn condition(&mut self, Condition { comparison, left, right, ty }: Condition) {
        if let (Scalar::Int { bits, .. }, Some((Variable::Loaded(member), true))) =
            (ty, self.values.variable(left))
        {
            match (right, self.values.variable(right)) {
                (Operand::Constant(value), _) => {
                    self.note_compared(member, Some((value << (64 - bits)) as i64 >> (64 - bits)));
                }
                (_, Some((Variable::Loaded(_), false))) => self.note_compared(member, None),
                _ => {}
            }
        }
        if right != Operand::Constant(0) {
            return;
        }
        self.zero_test(left);
        if matches!(comparison, Comparison::Less | Comparison::GreaterOrEqual) {
            self.tested_for_sign(left, &[]);
        }
    }

    fn note_compared(&mut self, member: InputPath, with: Option<i64>) {
        let comparison = (member, with);
        if !self.evidence.compared.contains(&comparison) {
            self.evidence.compared.push(comparison);
        }
    }

    fn tested_for_sign(&mut self, operand: Operand, offsets: &[u64]) {
        let input = match self.values.variable(operand) {
            _ if !offsets.is_empty() => self.beyond(operand, offsets).pop(),
            Some((Variable::Slot(slot), true)) if self.values.assignments(slot).next().is_none() => {
                self.values.parameter(slot)
            }
            Some((Variable::Loaded(input), true)) => Some(input),
            _ => None,
        };
        self.evidence.signed.extend(input.filter(|input| !self.evidence.signed.contains(input)));
    }

    /// Characters that are compared with zero belong to a string.
    fn zero_test(&mut self, value: Operand) {
        if let Some(address) = self.values.character_address(value) {
            self.facts.push(Fact::String);
            self.conclude(address, &[], 1);
        }
    }

    /// Whether a pointer is only where a loop stops, as `a + n` is in `p < a + n`.
    fn is_end(&self, pointer: SlotId) -> bool {
        let pointer = Some(Variable::Slot(pointer));
        self.tests.iter().any(|test| {
            let is_pointer = |it: &Option<(Variable, bool)>| it.as_ref().map(|it| &it.0) == pointer.as_ref();
            let is_null_test = test.condition.right == Operand::Constant(0);
            test.variables.iter().any(is_pointer) && !is_null_test
        })
    }

    /// A pointer that moves once in each round of a loop goes as far as the loop's counter.
    fn walk(&mut self, pointer: SlotId) {
        self.facts.push(Fact::Indexed);
        let Some(round) = self.loops.innermost(self.at) else { return };
        // One that has walked before this loop does not start it at the first element.
        let all_steps = self.values.steps(pointer).count();
        if all_steps > 1 && all_steps == self.values.assignments(pointer).count() {
            return;
        }
        let steps = |slot| self.values.steps(slot).filter(|&node| self.loops.contains(round, node)).count();
        let is_exit = |test: &&Test| self.loops.test(test.node).is_some_and(|(_, of)| of == round);
        let integers = self.tests.iter().filter(is_exit).filter(|it| it.condition.ty != Scalar::Pointer);
        let counters =
            integers.flat_map(|test| test.variables.iter().flatten()).filter_map(|it| match it.0 {
                Variable::Slot(slot) if steps(slot) == 1 && steps(pointer) == 1 => Some(slot),
                _ => None,
            });
        for counter in counters.collect::<Vec<_>>() {
            self.follow(Operand::Slot(counter), Part::Limit);
        }
    }

    fn call(&mut self, call: &Call, caller: FunctionId, summaries: &Summaries) {
        let Callee::Direct(callee) = call.callee else { return };
        let argument = |index: usize| call.arguments.get(index).map(|argument| argument.value);
        let function = &self.program.functions[callee];
        if function.body.is_none() || self.program.is_built_in(function.span) {
            return self.library_call(call, &function.name);
        }
        if callee == caller {
            self.recursion(call);
        }
        let Some(summary) = summaries.get(&callee) else { return };
        for Use { pointer, unit, fact } in &summary.uses {
            match fact {
                Fact::Integer(part, integer) => match (argument(integer.parameter), &integer.offsets[..]) {
                    (Some(operand), []) => self.follow(operand, *part),
                    (Some(operand), offsets) => {
                        self.beyond(operand, offsets)
                            .into_iter()
                            .for_each(|it| self.reach(Variable::Loaded(it), *part));
                    }
                    (None, _) => {}
                },
                Fact::Inside(offset, inner) => {
                    let own = |it: &InputPath| self.beyond(argument(it.parameter)?, &it.offsets).pop();
                    let inner = match &**inner {
                        Fact::Integer(part, integer) => own(integer).map(|it| Fact::Integer(*part, it)),
                        fact => Some(fact.clone()),
                    };
                    let targets = argument(pointer.parameter).map(|it| self.values.targets(it));
                    let start = targets.iter().flatten().next().filter(|_| pointer.offsets.is_empty());
                    let owner =
                        start.map(|it| (it.input.clone(), it.offset)).or(own(pointer).map(|it| (it, 0)));
                    if let (Some((pointer, start)), Some(inner)) = (owner, inner) {
                        self.add_inside(pointer, start + offset, *unit, inner);
                    }
                }
                fact => self.facts.push(fact.clone()),
            }
            self.conclude(
                argument(pointer.parameter).unwrap_or(Operand::Constant(0)),
                &pointer.offsets,
                *unit,
            );
        }
        for (member, with) in &summary.compared {
            let members = argument(member.parameter).map(|it| self.beyond(it, &member.offsets));
            members.into_iter().flatten().for_each(|it| self.note_compared(it, *with));
        }
        for integer in &summary.signed {
            argument(integer.parameter).into_iter().for_each(|it| self.tested_for_sign(it, &integer.offsets));
        }
    }

    /// `f(a + 1, n - 1)`
    fn recursion(&mut self, call: &Call) {
        for argument in &call.arguments {
            let Operand::Slot(slot) = argument.value else { continue };
            let Some(&Op::Offset { base, scale, .. }) = self.values.assignments(slot).next() else {
                continue;
            };
            for other in &call.arguments {
                let Operand::Slot(slot) = other.value else { continue };
                if let Some(Op::Arithmetic { op: Arithmetic::Subtract, .. }) =
                    self.values.assignments(slot).next()
                {
                    self.follow(other.value, Part::Index);
                }
            }
            self.conclude(base, &[], scale.unsigned_abs());
        }
    }

    fn library_call(&mut self, call: &Call, name: &str) {
        // A lock is one object, and a thread's argument may be anything.
        if library_function(name).synchronises {
            return;
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let mut unit = 1;
            match library_function(name).usage(index) {
                Usage::String => self.facts.push(Fact::String),
                Usage::Buffer => self.facts.push(Fact::Indexed),
                Usage::Block(factors) => {
                    self.facts.push(Fact::Indexed);
                    let factors = factors.iter().filter_map(|&factor| call.arguments.get(factor));
                    unit = self.length(factors.map(|factor| factor.value).collect());
                }
            }
            self.conclude(argument.value, &[], unit);
        }
    }

    /// Follows a length in bytes, and gives its constant factor.
    fn length(&mut self, mut factors: Vec<Operand>) -> u64 {
        let (mut unit, mut counts) = (1u64, Vec::new());
        while let Some(factor) = factors.pop() {
            let product = match factor {
                Operand::Slot(slot) if self.values.steps(slot).next().is_none() => {
                    self.values.assignments(slot).next()
                }
                _ => None,
            };
            match (factor, product) {
                (Operand::Constant(size), _) => unit = unit.saturating_mul(size),
                (_, Some(&Op::Arithmetic { op: Arithmetic::Multiply, left, right, .. }))
                    if counts.len() + factors.len() < 4 =>
                {
                    factors.extend([left, right]);
                }
                _ => counts.push(factor),
            }
        }
        match counts[..] {
            [] => {}
            [count] => self.follow(count, Part::Limit),
            _ => self.facts.push(Fact::Product),
        }
        unit
    }

    /// The inputs that loads at these offsets give, starting from a pointer.
    fn beyond(&self, pointer: Operand, offsets: &[u64]) -> Vec<InputPath> {
        let targets = self.values.targets(pointer).into_iter();
        let follow = |target: super::values::Target| match offsets {
            [] => (!target.is_member).then_some(target.input),
            [first, rest @ ..] => {
                Some(rest.iter().fold(target.input.then(target.offset + first), |input, &it| input.then(it)))
            }
        };
        targets.filter_map(follow).collect()
    }

    /// Credits the facts so far to a pointer.
    fn conclude(&mut self, pointer: Operand, offsets: &[u64], unit: u64) {
        self.seen.clear();
        let facts = std::mem::take(&mut self.facts);
        for target in self.values.targets(pointer).into_iter().filter(|it| it.is_member && offsets.is_empty())
        {
            facts
                .iter()
                .for_each(|fact| self.add_inside(target.input.clone(), target.offset, unit, fact.clone()));
        }
        for pointer in self.beyond(pointer, offsets) {
            facts
                .iter()
                .for_each(|fact| self.add(Use { pointer: pointer.clone(), unit, fact: fact.clone() }));
        }
    }

    fn add_inside(&mut self, pointer: InputPath, offset: u64, unit: u64, fact: Fact) {
        self.add(Use { pointer, unit, fact: Fact::Inside(offset, Box::new(fact)) });
    }

    fn add(&mut self, new: Use) {
        if !self.evidence.uses.contains(&new) {
            self.evidence.uses.push(new);
        }
    }
}
