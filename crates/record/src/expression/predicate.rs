//! Comparisons, and the tests for overflow.

use pathfold_smt::{BinaryOp, Node, Term, UnaryOp, mask};

use super::Printer;
use super::integer::keeping_values;
use super::number::{Number, Phrase, Reading};

impl Printer<'_> {
    /// The condition that the predicate holds, or that it does not.
    pub(super) fn predicate(&self, op: BinaryOp, left: Term, right: Term, holds: bool) -> Phrase {
        use BinaryOp::*;
        let is_flipped = self.constant(left).is_some();
        let (first, second) = if is_flipped { (right, left) } else { (left, right) };
        let sign = match op {
            Eq | FloatEq => ["!=", "=="][usize::from(holds)],
            Ult | Slt | FloatLt => ["<", ">"][usize::from(is_flipped)],
            Ule | Sle | FloatLe => ["<=", ">="][usize::from(is_flipped)],
            UMulOverflows => return self.unsigned_overflow(left, right, holds),
            _ => return self.overflow(op, left, right, holds),
        };
        let code = match op {
            Eq | Ult | Ule
                if let (Node::Symbol(size), Some(value @ 1..)) =
                    (self.node(first), self.constant(second))
                    && let Some(length) = self.string_length(size) =>
            {
                length.infix(sign, &Number::literal(value - 1, 64, Reading::UNSIGNED).code)
            }
            Eq => self.equality(first, sign, second),
            FloatEq | FloatLt | FloatLe => self.float(first).infix(sign, &self.float(second)),
            Ult | Ule if let Some(range) = self.range_test(first, sign, second) => range,
            _ => {
                let reading = Reading { signed: matches!(op, Slt | Sle), ..self.natural(first) };
                let (first, second) = self.values(first, second, reading);
                first.code.infix(sign, &second.code)
            }
        };
        if holds || matches!(op, Eq | FloatEq) { code } else { code.prefixed("!") }
    }

    fn equality(&self, first: Term, sign: &str, second: Term) -> Phrase {
        let (width, natural) = (self.width(first), self.natural(first));
        let first = self.integer(first, natural);
        let signed = if first.is_signed == first.is_unsigned { natural.signed } else { first.is_signed };
        let second = self.integer(second, Reading { signed, ..natural });
        if first.ty.max(second.ty).bits() == width {
            return first.code.infix(sign, &second.code);
        }
        let (first, second) =
            keeping_values(first.read_as(width, signed), second.read_as(width, signed), width);
        first.code.infix(sign, &second.code)
    }

    /// `(unsigned)i < 10` and `(unsigned)c - 48 <= 9` as people write them: `i >= 0 && i < 10`.
    fn range_test(&self, value: Term, sign: &str, bound: Term) -> Option<Phrase> {
        let (value, low) = match self.node(value) {
            Node::Binary(BinaryOp::Sub, value, low) => (value, self.constant(low)?),
            _ => (value, 0),
        };
        let (width, high) = (self.width(bound), self.constant(bound)?.checked_add(low)?);
        let input = match self.node(value) {
            Node::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, input) => input,
            _ => value,
        };
        if !matches!(self.node(input), Node::Symbol(_)) || high > mask(width) >> 1 {
            return None;
        }
        let name = Some(self.integer(value, Reading::SIGNED)).filter(|it| low > 0 || !it.is_unsigned)?.code;
        let limit = |bits| Number::literal(bits, width, Reading { signed: true, ..self.natural(input) }).code;
        let (to_low, junction) = if sign.starts_with('<') { (">=", "&&") } else { ("<", "||") };
        Some(name.infix(to_low, &limit(low)).infix(junction, &name.infix(sign, &limit(high))))
    }

    /// The exact result, held against those limits of its type that it can pass.
    fn overflow(&self, op: BinaryOp, left: Term, right: Term, holds: bool) -> Phrase {
        let (sign, apply): (_, fn(i128, i128) -> i128) = match op {
            BinaryOp::AddOverflows => ("+", |a, b| a + b),
            BinaryOp::SubOverflows => ("-", |a, b| a - b),
            _ => ("*", |a, b| a * b),
        };
        let width = self.width(left);
        let greatest = i128::from(mask(width) >> 1);
        let [(a, b), (c, d)] = [left, right].map(|term| self.values.terms().signed_range(term));
        let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(left, right)| apply(left.into(), right.into()));
        let [least_name, greatest_name] = match width {
            32 => ["INT_MIN", "INT_MAX"].map(Phrase::atom),
            64 => ["LONG_MIN", "LONG_MAX"].map(Phrase::atom),
            _ => [-greatest - 1, greatest].map(|limit| Phrase::atom(limit.to_string())),
        };
        let [below, above, junction] = if holds { ["<", ">", "||"] } else { [">=", "<=", "&&"] };
        let operand = |term| self.exact(term, Reading::SIGNED).in_signed_type(width).code;
        let step = self.constant(right).filter(|_| sign != "*").map(|_| apply(0, c.into()));
        if let Some(step) = step.filter(|step| step.abs() <= greatest) {
            let distance = Phrase::atom(step.abs().to_string());
            return match step > 0 {
                true => operand(left).infix(above, &greatest_name.infix("-", &distance)),
                false => operand(left).infix(below, &least_name.infix("+", &distance)),
            };
        }
        let result =
            operand(left).cast(if width <= 32 { "long" } else { "__int128" }).infix(sign, &operand(right));
        let (low, high) = (result.infix(below, &least_name), result.infix(above, &greatest_name));
        match (corners.iter().any(|&it| it < -greatest - 1), corners.iter().any(|&it| it > greatest)) {
            (true, true) => low.infix(junction, &high),
            (true, false) => low,
            (false, _) => high,
        }
    }

    fn unsigned_overflow(&self, left: Term, right: Term, holds: bool) -> Phrase {
        let width = self.width(left);
        let [left, right] = [left, right].map(|term| self.exact(term, Reading::UNSIGNED).code);
        let product =
            left.cast(if width <= 32 { "unsigned long" } else { "unsigned __int128" }).infix("*", &right);
        product
            .infix(if holds { ">" } else { "<=" }, &Number::literal(mask(width), 64, Reading::UNSIGNED).code)
    }
}
