//! Ranges and known bits, carried up and down a problem until they settle.

use super::problem::{Id, Problem};
use crate::facts::{self, Facts};
use crate::term::Node;

/// A cycle such as `x < y && y < x` would go on narrowing by one for ever.
const MOST_ROUNDS: usize = 6;

/// For each operation, a set that holds its value in every solution.
#[derive(Clone)]
pub(crate) struct Domains {
    facts: Vec<Facts>,
    /// The number of the pass in which each set last shrank, or 0.
    changed_in: Vec<u32>,
    last_change: u32,
    pass: u32,
}

/// There is no solution.
pub(crate) struct Contradiction;

impl Domains {
    /// What holds with nothing assumed.
    pub(crate) fn unconstrained(problem: &Problem) -> Self {
        Self { facts: problem.facts.clone(), changed_in: vec![0; problem.len()], last_change: 0, pass: 2 }
    }

    /// What follows from `roots` being true.
    pub(crate) fn new(problem: &Problem, roots: &[Id]) -> Result<Self, Contradiction> {
        let mut domains = Self::unconstrained(problem);
        roots.iter().try_for_each(|&root| domains.narrow(root, &Facts::constant(1, 1)))?;
        domains.settle(problem)?;
        Ok(domains)
    }

    /// What follows if, as well, operation `id` keeps to `facts`.
    pub(crate) fn supposing(&self, problem: &Problem, id: Id, facts: &Facts) -> Result<Self, Contradiction> {
        let mut domains = self.clone();
        problem.spend(problem.len() / 16 + 2);
        domains.narrow(id, facts)?;
        domains.settle(problem)?;
        Ok(domains)
    }

    /// Shrinks one set, without drawing the consequences.
    pub(crate) fn narrow(&mut self, id: Id, facts: &Facts) -> Result<(), Contradiction> {
        let narrowed = self.facts[id].meet(facts);
        if narrowed.is_empty() {
            return Err(Contradiction);
        }
        if narrowed != self.facts[id] {
            self.facts[id] = narrowed;
            self.changed_in[id] = self.pass;
            self.last_change = self.pass;
        }
        Ok(())
    }

    /// Whether a sum, difference or product is known not to overflow as signed.
    pub(crate) fn is_tested_exact(&self, problem: &Problem, id: Id) -> bool {
        problem.links.iter().any(|link| link.exact(self) == Some(id))
    }

    pub(super) fn settle(&mut self, problem: &Problem) -> Result<(), Contradiction> {
        let mut since = self.pass;
        for _ in 0..MOST_ROUNDS {
            self.pass += 1;
            self.pass_down(problem, since)?;
            self.pass_up(problem, since)?;
            self.follow_links(problem)?;
            problem.spend(problem.len() / 6);
            if self.last_change < self.pass {
                break;
            }
            since = self.pass;
        }
        self.pass += 1;
        Ok(())
    }

    fn pass_down(&mut self, problem: &Problem, since: u32) -> Result<(), Contradiction> {
        for (id, operation) in problem.operations.iter().enumerate().rev() {
            // A result that was never narrowed asks nothing of its operands.
            if self.changed_in[id] >= since
                || (self.changed_in[id] > 0 && self.has_news(operation.node, since))
            {
                problem.spend(facts::backward_work(operation.node));
                let operands = facts::backward(operation, &self.facts[id], |operand| &self.facts[operand]);
                operands.iter().flatten().try_for_each(|(operand, facts)| self.narrow(*operand, facts))?;
            }
        }
        Ok(())
    }

    fn pass_up(&mut self, problem: &Problem, since: u32) -> Result<(), Contradiction> {
        for (id, operation) in problem.operations.iter().enumerate() {
            if self.has_news(operation.node, since) {
                problem.spend(1);
                self.narrow(id, &facts::forward(operation, |operand| &self.facts[operand]))?;
            }
        }
        Ok(())
    }

    fn follow_links(&mut self, problem: &Problem) -> Result<(), Contradiction> {
        problem.spend(problem.links.len() * 2);
        for link in &problem.links {
            if let Some((id, facts)) = link.consequence(problem, self) {
                self.narrow(id, &facts)?;
            }
        }
        Ok(())
    }

    fn has_news(&self, node: Node<Id>, since: u32) -> bool {
        node.children().any(|operand| self.changed_in[operand] >= since)
    }
}

impl std::ops::Index<Id> for Domains {
    type Output = Facts;

    fn index(&self, id: Id) -> &Facts {
        &self.facts[id]
    }
}
