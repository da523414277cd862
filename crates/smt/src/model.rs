//! Values for the inputs, and the evaluation of terms under them.

use rustc_hash::FxHashMap;

use crate::op::mask;
use crate::term::{Node, Symbol, Term, Terms};

/// A value for every symbol; 0 unless set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    values: FxHashMap<Symbol, u64>,
}

impl Model {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> u64 {
        self.values.get(&symbol).copied().unwrap_or(0)
    }

    pub fn set(&mut self, symbol: Symbol, value: u64) {
        self.values.insert(symbol, value & mask(symbol.width));
    }

    pub fn evaluate(&self, terms: &Terms, term: Term) -> u64 {
        self.evaluate_all(terms, &[term])[0]
    }

    /// Evaluates several terms, computing what they share once.
    pub fn evaluate_all(&self, terms: &Terms, roots: &[Term]) -> Vec<u64> {
        let (mut memo, mut pending) = (FxHashMap::default(), Vec::new());
        roots.iter().map(|&root| self.evaluate_with(terms, root, &mut memo, &mut pending)).collect()
    }

    /// Evaluates only the side of an ite that is taken. `pending` is scratch space.
    pub(crate) fn evaluate_with(
        &self,
        terms: &Terms,
        root: Term,
        memo: &mut impl Memo,
        pending: &mut Vec<Term>,
    ) -> u64 {
        pending.push(root);
        while let Some(&term) = pending.last() {
            let known = |term| terms.as_constant(term).or_else(|| memo.recall(term));
            if known(term).is_some() {
                pending.pop();
                continue;
            }
            let operation = terms.operation(term);
            let missing = match operation.node {
                Node::Ite(c, a, b) => Some(known(c).map_or(c, |holds| if holds == 1 { a } else { b }))
                    .filter(|&needed| known(needed).is_none()),
                node => node.children().find(|&operand| known(operand).is_none()),
            };
            if let Some(operand) = missing {
                pending.push(operand);
                continue;
            }
            let value = match operation.node {
                Node::Symbol(symbol) => Some(self.get(symbol)),
                _ => operation.compute(|operand| known(operand).unwrap_or(0)),
            };
            memo.remember(term, value.unwrap_or(0));
            pending.pop();
        }
        terms.as_constant(root).or_else(|| memo.recall(root)).unwrap_or(0)
    }
}

/// Where an evaluation keeps the values of subterms.
pub(crate) trait Memo {
    fn recall(&self, term: Term) -> Option<u64>;
    fn remember(&mut self, term: Term, value: u64);
}

impl Memo for FxHashMap<Term, u64> {
    fn recall(&self, term: Term) -> Option<u64> {
        self.get(&term).copied()
    }

    fn remember(&mut self, term: Term, value: u64) {
        self.insert(term, value);
    }
}
