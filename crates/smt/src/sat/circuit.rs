//! A hashed and-inverter graph. It has three more kinds of gate, whose clauses propagate better than those of
//! the ands that they would take.

use rustc_hash::FxHashMap;

use super::{Literal, Sat};

const TRUE: Literal = Literal::TRUE;
const FALSE: Literal = Literal::FALSE;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Input,
    And,
    Xor,
    Ite,
    Majority,
}

/// Operands that it does not have are `TRUE`.
type Gate = (Kind, [Literal; 3]);

pub(crate) struct Circuit {
    /// One for each variable. Operands come before their users.
    gates: Vec<Gate>,
    /// What each gate gives on the inputs' guesses. The search starts from there.
    guesses: Vec<bool>,
    known: FxHashMap<Gate, Literal>,
    required: Vec<[Literal; 3]>,
}

impl Default for Circuit {
    fn default() -> Self {
        let gates = vec![(Kind::Input, [TRUE; 3])];
        Self { gates, guesses: vec![true], known: FxHashMap::default(), required: Vec::new() }
    }
}

impl Circuit {
    /// The effort of building it.
    pub(crate) fn work(&self) -> u64 {
        3 * self.gates.len() as u64
    }

    pub(crate) fn input(&mut self, guess: bool) -> Literal {
        self.gates.push((Kind::Input, [TRUE; 3]));
        self.guesses.push(guess);
        Literal::positive(self.gates.len() - 1)
    }

    pub(crate) fn guess(&self, literal: Literal) -> bool {
        self.guesses[literal.variable()] != literal.is_negative()
    }

    /// Requires one of at most three literals to hold.
    pub(crate) fn require(&mut self, any: &[Literal]) {
        if !any.contains(&TRUE) {
            self.required.push([0, 1, 2].map(|at| any.get(at).copied().unwrap_or(FALSE)));
        }
    }

    pub(crate) fn require_same(&mut self, a: Literal, b: Literal) {
        if a != b {
            self.require(&[a, !b]);
            self.require(&[!a, b]);
        }
    }

    pub(crate) fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.min(b), a.max(b)) {
            (TRUE, b) => b,
            (a, b) if a == FALSE || a == !b => FALSE,
            (a, b) if a == b => a,
            (a, b) => self.gate(Kind::And, [a, b, TRUE]),
        }
    }

    pub(crate) fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    pub(crate) fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        let negates = a.is_negative() != b.is_negative();
        let (a, b) = (Literal::positive(a.variable()), Literal::positive(b.variable()));
        let plain = match (a.min(b), a.max(b)) {
            (TRUE, b) => !b,
            (a, b) if a == b => FALSE,
            (a, b) => self.gate(Kind::Xor, [a, b, TRUE]),
        };
        plain.negated_if(negates)
    }

    pub(crate) fn ite(&mut self, condition: Literal, a: Literal, b: Literal) -> Literal {
        match () {
            _ if condition.is_negative() => self.ite(!condition, b, a),
            _ if condition == TRUE || a == b => a,
            _ if a == TRUE || a == condition => self.or(condition, b),
            _ if a == FALSE || a == !condition => self.and(!condition, b),
            _ if b == TRUE || b == !condition => self.or(!condition, a),
            _ if b == FALSE || b == condition => self.and(condition, a),
            _ if a == !b => self.xor(condition, b),
            _ if a.is_negative() => !self.gate(Kind::Ite, [condition, !a, !b]),
            _ => self.gate(Kind::Ite, [condition, a, b]),
        }
    }

    /// Whether at least two hold, which is the carry of their sum.
    pub(crate) fn majority(&mut self, a: Literal, b: Literal, c: Literal) -> Literal {
        let (low, high) = (a.min(b), a.max(b));
        match (low.min(c), c.clamp(low, high), high.max(c)) {
            (a, b, c) if a == b || b == c => b,
            (a, b, c) if a == !b => c,
            (a, b, c) if b == !c => a,
            (TRUE, b, c) => self.or(b, c),
            (FALSE, b, c) => self.and(b, c),
            (a, b, c) if a.is_negative() => !self.gate(Kind::Majority, [!a, !b, !c]),
            (a, b, c) => self.gate(Kind::Majority, [a, b, c]),
        }
    }

    fn gate(&mut self, kind: Kind, operands: [Literal; 3]) -> Literal {
        let new = Literal::positive(self.gates.len());
        let literal = *self.known.entry((kind, operands)).or_insert(new);
        if literal == new {
            let (a, b, c) = (self.guess(operands[0]), self.guess(operands[1]), self.guess(operands[2]));
            self.gates.push((kind, operands));
            self.guesses.push(match kind {
                Kind::Input | Kind::And => a && b,
                Kind::Xor => a != b,
                Kind::Ite => (a && b) || (!a && c),
                Kind::Majority => (a && b) || (c && (a || b)),
            });
        }
        literal
    }

    /// A solver with the clauses of the gates that the requirements rest on. Inputs are enough to decide on, and
    /// are all that a theory has a leaning about.
    pub(crate) fn solver(&self, decides_gates: bool) -> Sat {
        let mut is_needed = vec![false; self.gates.len()];
        self.required.iter().flatten().for_each(|literal| is_needed[literal.variable()] = true);
        for (variable, (_, operands)) in self.gates.iter().enumerate().rev() {
            if is_needed[variable] {
                operands.iter().for_each(|operand| is_needed[operand.variable()] = true);
            }
        }
        let mut sat = Sat::new();
        for (variable, &(kind, _)) in self.gates.iter().enumerate() {
            let is_decidable = is_needed[variable] && (decides_gates || kind == Kind::Input);
            sat.add_variable(self.guesses[variable], is_decidable);
        }
        sat.assign_truth();
        self.required.iter().for_each(|clause| sat.add_clause(clause));
        for (variable, &(kind, [a, b, c])) in self.gates.iter().enumerate().rev() {
            let out = Literal::positive(variable);
            let clauses: &[[Literal; 3]] = match kind {
                Kind::And => &[[!out, a, FALSE], [!out, b, FALSE], [out, !a, !b]],
                Kind::Xor => &[[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]],
                Kind::Ite => {
                    &[[!out, !a, b], [out, !a, !b], [!out, a, c], [out, a, !c], [!out, b, c], [out, !b, !c]]
                }
                Kind::Majority => {
                    &[[!out, a, b], [!out, a, c], [!out, b, c], [out, !a, !b], [out, !a, !c], [out, !b, !c]]
                }
                Kind::Input => &[],
            };
            if is_needed[variable] {
                clauses.iter().for_each(|clause| sat.add_clause(clause));
            }
        }
        sat
    }
}
