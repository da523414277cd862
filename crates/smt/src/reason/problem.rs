//! A query and its slice, compiled to a dense list of operations that the layers can go over quickly.

use std::cell::Cell;

use super::lemmas::Lemmas;
use super::links::{self, Link};
use crate::facts::Facts;
use crate::op::{BinaryOp, UnaryOp};
use crate::term::{Node, Operation, Symbol, Term, TermMap, Terms};

/// A position in [`Problem::operations`].
pub(crate) type Id = usize;

/// Truth values that must all hold, and all that they are computed from.
#[derive(Default)]
pub(crate) struct Problem {
    /// Operands come before their users.
    pub operations: Vec<Operation<Id>>,
    /// The term that each operation came from, and its context-free facts.
    pub origins: Vec<Term>,
    pub facts: Vec<Facts>,
    /// One for each assertion.
    pub roots: Vec<Id>,
    /// The free variables.
    pub inputs: Vec<Id>,
    pub links: Vec<Link>,
    /// The numbers read from text, ascending.
    pub decimals: Vec<Decimal>,
    work: Cell<u64>,
}

pub(crate) struct Decimal {
    pub number: Id,
    pub text: Vec<Letter>,
}

/// A byte of text: an input, and the values that conditions need for that input to be the byte.
#[derive(Default)]
pub(crate) struct Letter {
    pub input: Option<Id>,
    pub conditions: Vec<(Id, u64)>,
}

/// How to compile a number that is read from text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Decimals {
    /// As an input of its own. That allows more solutions, never fewer.
    Free,
    Computed,
}

impl Problem {
    /// `ids` is scratch space.
    pub(crate) fn new(terms: &Terms, assertions: &[Term], decimals: Decimals, ids: &mut TermMap<Id>) -> Self {
        let mut problem = Self::default();
        let mut pending = Vec::new();
        ids.clear();
        for &assertion in assertions {
            pending.push((assertion, None));
            while let Some((term, expanded)) = pending.pop() {
                match expanded {
                    _ if ids.get(term).is_some() => {}
                    Some(operation) => problem.push(terms, term, operation, ids),
                    None => {
                        let operation = compiled_form(terms, term, decimals);
                        pending.push((term, Some(operation)));
                        pending.extend(operation.node.children().map(|operand| (operand, None)));
                    }
                }
            }
            problem.roots.extend(ids.get(assertion));
        }
        problem.links = links::from_comparisons(&problem);
        problem.link(terms, ids);
        problem.spend(problem.len());
        problem
    }

    /// Adds what has been proved of the path that the assertions are a slice of.
    pub(crate) fn with_lemmas(mut self, terms: &Terms, lemmas: &Lemmas) -> Self {
        for (id, &term) in self.origins.iter().enumerate() {
            if matches!(self.operations[id].node, Node::Binary(..)) && lemmas.is_exact(terms.node(term)) {
                self.links.push(Link::Exact { test: None, result: id });
            }
        }
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.operations.len()
    }

    pub(crate) fn node(&self, id: Id) -> Node<Id> {
        self.operations[id].node
    }

    pub(crate) fn width(&self, id: Id) -> u8 {
        self.operations[id].width
    }

    /// The inputs, with their symbols.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = (Id, Symbol)> {
        self.inputs.iter().filter_map(|&id| match self.node(id) {
            Node::Symbol(symbol) => Some((id, symbol)),
            _ => None,
        })
    }

    /// The inputs that the last root depends on.
    pub(crate) fn query_inputs(&self) -> Vec<Id> {
        let mut is_needed = vec![false; self.len()];
        self.roots.last().into_iter().for_each(|&query| is_needed[query] = true);
        for id in (0..self.len()).rev() {
            if is_needed[id] {
                self.node(id).children().for_each(|operand| is_needed[operand] = true);
            }
        }
        self.inputs.iter().copied().filter(|&input| is_needed[input]).collect()
    }

    /// A value for every operation, given those of the symbols.
    pub(crate) fn values(&self, value: impl Fn(Symbol) -> u64) -> Vec<u64> {
        let mut values = vec![0; self.len()];
        self.symbols().for_each(|(id, symbol)| values[id] = value(symbol));
        self.evaluate(&mut values);
        values
    }

    /// Computes everything from the inputs, and says whether the roots hold.
    pub(crate) fn evaluate(&self, values: &mut [u64]) -> bool {
        for (id, operation) in self.operations.iter().enumerate() {
            if let Some(value) = operation.compute(|operand| values[operand]) {
                values[id] = value;
            }
        }
        self.spend(self.len() / 8 + 1);
        self.roots.iter().all(|&root| values[root] == 1)
    }

    /// Counts effort, in units of about 50 ns.
    pub(crate) fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
    }

    pub(crate) fn work(&self) -> u64 {
        self.work.get()
    }

    fn push(&mut self, terms: &Terms, term: Term, operation: Operation, ids: &mut TermMap<Id>) {
        let Operation { node, width, operand_width } = operation;
        if let Node::Symbol(_) = node {
            self.inputs.push(self.len());
        }
        ids.insert(term, self.len());
        let node = node.map(|operand| ids.get(operand).expect("operands are compiled first"));
        self.operations.push(Operation { node, width, operand_width });
        self.origins.push(term);
        self.facts.push(*terms.facts(term));
    }

    fn link(&mut self, terms: &Terms, ids: &TermMap<Id>) {
        for (id, &term) in self.origins.iter().enumerate() {
            if let Node::Binary(test, a, b) = terms.node(term)
                && let Some(op) = test.tested_arithmetic()
                && let Some(result) = terms.find(Node::Binary(op, a, b), terms.width(a))
                && let Some(result) = ids.get(result)
                && matches!(self.operations[result].node, Node::Binary(found, ..) if found == op)
            {
                self.links.push(Link::Exact { test: Some(id), result });
            }
            if let Some(text) = text_of(terms, term) {
                let is_free = matches!(self.operations[id].node, Node::Symbol(_));
                let text = if is_free { &[] } else { text };
                let text = text.iter().map(|&byte| letter(terms, byte, ids)).collect();
                self.decimals.push(Decimal { number: id, text });
            }
        }
    }
}

fn compiled_form(terms: &Terms, term: Term, decimals: Decimals) -> Operation {
    let operation = *terms.operation(term);
    let width = operation.width;
    if decimals == Decimals::Free && text_of(terms, term).is_some() {
        return Operation { node: Node::Symbol(Symbol { index: u32::MAX, width }), ..operation };
    }
    // `a <= b` and `b < a` should be seen as one condition.
    if let Node::Binary(BinaryOp::Sle | BinaryOp::Ule, ..) = operation.node
        && let Some(strict) = terms.find_opposite_order(term)
    {
        return Operation { node: Node::Unary(UnaryOp::Not, strict), width, operand_width: 1 };
    }
    operation
}

/// The text of a number, also after truncation, as of `strtol` to an int.
fn text_of(terms: &Terms, term: Term) -> Option<&[Term]> {
    terms.decimal_text(term).or_else(|| match terms.node(term) {
        Node::Extract { of, low: 0 } if terms.width(term) >= 32 => terms.decimal_text(of),
        _ => None,
    })
}

fn letter(terms: &Terms, mut byte: Term, ids: &TermMap<Id>) -> Letter {
    let mut letter = Letter::default();
    while let Node::Ite(condition, then, otherwise) = terms.node(byte) {
        let holds = terms.as_constant(then).is_none();
        letter.conditions.extend(ids.get(condition).map(|id| (id, u64::from(holds))));
        byte = if holds { then } else { otherwise };
    }
    letter.input = terms.as_symbol(byte).and(ids.get(byte));
    letter
}
