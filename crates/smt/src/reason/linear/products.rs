//! Products and quotients as linear forms. Each product of two unknowns is one more unknown.

use super::Linear;
use super::form::{Form, GREATEST_VALUE, Unknown};
use crate::facts::Interval;
use crate::op::BinaryOp;
use crate::reason::problem::Id;
use crate::sat::Literal;

/// Longer products are not multiplied out.
const MOST_MONOMIALS: usize = 9;

impl Linear<'_> {
    /// A sum, difference or product, before it wraps.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, a: &Form, b: &Form) -> Option<Form> {
        match (op, a.as_constant(), b.as_constant()) {
            (BinaryOp::Add, ..) => a.plus_times(1, b),
            (BinaryOp::Sub, ..) => a.plus_times(-1, b),
            (_, _, Some(factor)) => a.times(factor),
            (_, Some(factor), _) => b.times(factor),
            _ if a.terms.len() * b.terms.len() > MOST_MONOMIALS => None,
            _ => {
                let (range, mut product) = (product_range(a.range, b.range)?, b.times(a.constant)?);
                for &(left, p) in &a.terms {
                    product = product.plus_times(i128::from(p) * b.constant, &self.alone(left))?;
                    for &(right, q) in &b.terms {
                        let monomial = self.monomial(left.min(right), left.max(right))?;
                        product = product.plus_times(i128::from(p) * i128::from(q), &monomial)?;
                    }
                }
                Some(self.system.confined(product, range))
            }
        }
    }

    fn alone(&self, unknown: Unknown) -> Form {
        let [low, high] = self.system.simplex.columns[unknown].bounds;
        Form { terms: vec![(unknown, 1)], constant: 0, range: (low.at, high.at) }
    }

    fn monomial(&mut self, left: Unknown, right: Unknown) -> Option<Form> {
        if let Some(known) = self.products.get(&(left, right)) {
            return Some(known.clone());
        }
        let (x, y) = (self.alone(left), self.alone(right));
        let range = product_range(x.range, y.range)?;
        let product = self.system.unknown(range, 1, self.system.start(&x) * self.system.start(&y));
        if left == right {
            self.require_below(Literal::TRUE, &x, 0, &product);
            self.require_below(Literal::TRUE, &x.times(-1)?, 0, &product);
        } else if x.range.0 >= 0 && y.range.0 >= 0 {
            // Multiplied out, `(x - least x) * (y - least y) >= 0`.
            let tangent = x.times(y.range.0)?.plus_times(x.range.0, &y)?;
            self.require_below(Literal::TRUE, &tangent, -x.range.0 * y.range.0, &product);
        }
        self.products.insert((left, right), product.clone());
        Some(product)
    }

    /// What is above so many low bits of a number, and those bits.
    pub(super) fn split_bits(&mut self, word: &Form, count: u32) -> Option<[Form; 2]> {
        let range = (word.range.0 >> count, word.range.1 >> count);
        let high = self.system.unknown(range, 1, self.system.start(word) >> count);
        let low = word.plus_times(-(1 << count), &high)?;
        Some([high, self.system.confined(low, (0, (1 << count) - 1))])
    }

    pub(super) fn divide(&mut self, op: BinaryOp, a: Id, b: Id) -> Option<Form> {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let key = (if signed { BinaryOp::SDiv } else { BinaryOp::UDiv }, a, b);
        if self.domains[b].contains(0) {
            return None;
        } else if !self.divisions.contains_key(&key) {
            let (dividend, divisor) = (self.read(a, signed), self.read(b, signed));
            let both = self.quotient_and_rest(&dividend, &divisor)?;
            self.divisions.insert(key, both);
        }
        Some(self.divisions[&key][usize::from(op != key.0)].clone())
    }

    /// Rounding towards 0, by a divisor that is not 0.
    fn quotient_and_rest(&mut self, a: &Form, b: &Form) -> Option<[Form; 2]> {
        let ((low, high), (least, greatest)) = (a.range, b.range);
        let quotients = match least {
            1.. => ((low / least).min(low / greatest), (high / least).max(high / greatest)),
            _ => (low.min(-high), high.max(-low)),
        };
        let most = (greatest.max(-least) - 1).max(0);
        let rests = (low.clamp(-most, 0), high.clamp(0, most));
        let (start, by) = (self.system.start(a), self.system.start(b));
        let quotient = self.system.unknown(quotients, 1, start.checked_div(by).unwrap_or(0));
        let whole = self.arithmetic(BinaryOp::Mul, &quotient, b);
        let (is_natural, is_positive) = (self.system.at_least(a, 0), self.system.at_least(b, 1));
        let rest = if b.terms.is_empty() {
            self.system.confined(a.plus_times(-1, &whole?)?, rests)
        } else {
            let rest = self.system.unknown(rests, 1, start.checked_rem(by).unwrap_or(0));
            if let Some(exact) = whole.and_then(|whole| a.plus_times(-1, &whole)) {
                let is_exact = self.system.differ_by(&exact, &rest, (0, 0));
                self.system.circuit.require(&[is_exact]);
            }
            for (holds, size) in [(is_positive, b), (!is_positive, &b.times(-1)?)] {
                self.require_below(holds, &rest, 1, size);
                self.require_below(holds, &rest.times(-1)?, 1, size);
            }
            let are_positive = self.system.circuit.and(is_natural, is_positive);
            self.require_below(are_positive, &quotient, 0, a);
            self.require_below(is_natural, &rest, 0, a);
            self.require_below(!is_natural, a, 0, &rest);
            rest
        };
        self.require_below(is_natural, &Form::default(), 0, &rest);
        self.require_below(!is_natural, &rest, 0, &Form::default());
        Some([quotient, rest])
    }
}

fn product_range(a: Interval, b: Interval) -> Option<Interval> {
    let mut range = (i128::MAX, i128::MIN);
    for (x, y) in [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)] {
        let corner = x.checked_mul(y).filter(|corner| (-GREATEST_VALUE..GREATEST_VALUE).contains(corner))?;
        range = (range.0.min(corner), range.1.max(corner));
    }
    Some(range)
}
