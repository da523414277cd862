//! Terms that are read as a `float` or a `double`.

use pathfold_smt::{BinaryOp, Node, Term, UnaryOp, mask};
use pathfold_state::InputType;

use super::Printer;
use super::number::{Phrase, Reading, type_name};

impl Printer<'_> {
    /// Whether only a floating-point expression can stand for the term.
    pub(super) fn is_float(&self, term: Term) -> bool {
        use BinaryOp::{FloatAdd, FloatDiv, FloatMul, FloatSub};
        use UnaryOp::{FloatSqrt, FloatToFloat, SignedToFloat, UnsignedToFloat};
        match self.node(term) {
            Node::Symbol(symbol) => self.input(symbol).is_some_and(|it| matches!(it.ty, InputType::Float(_))),
            Node::Unary(op, _) => matches!(
                op,
                SignedToFloat | UnsignedToFloat | FloatToFloat | FloatSqrt | UnaryOp::Function(_)
            ),
            Node::Binary(op, ..) => {
                matches!(op, FloatAdd | FloatSub | FloatMul | FloatDiv) || op.function_name().is_some()
            }
            _ => false,
        }
    }

    pub(super) fn float(&self, term: Term) -> Phrase {
        match self.node(term) {
            Node::Constant(bits) => literal(bits, self.width(term)),
            Node::Symbol(symbol) if self.is_float(term) => Phrase::atom(self.name(symbol)),
            _ => self.nested(&|| self.float_operation(term)).unwrap_or_else(|| Phrase::atom("…")),
        }
    }

    fn float_operation(&self, term: Term) -> Phrase {
        let width = self.width(term);
        let (name, suffix, magnitude) =
            (float_name(width), if width == 32 { "f" } else { "" }, mask(width - 1));
        let infix = |left, sign, right| self.float(left).infix(sign, &self.float(right));
        match self.node(term) {
            Node::Unary(UnaryOp::SignedToFloat, from) => self.exact(from, Reading::SIGNED).code.cast(name),
            Node::Unary(UnaryOp::UnsignedToFloat, from) => {
                self.exact(from, Reading::UNSIGNED).code.cast(name)
            }
            Node::Unary(UnaryOp::FloatToFloat, from) => self.float(from).cast(name),
            Node::Unary(UnaryOp::FloatSqrt, of) => self.float(of).passed_to(&format!("sqrt{suffix}")),
            Node::Unary(UnaryOp::Function(function), of) => self.float(of).passed_to(function.name()),
            Node::Binary(op, left, right) if let Some(name) = op.function_name() => {
                Phrase::atom(format!("{name}({}, {})", self.float(left).text, self.float(right).text))
            }
            Node::Binary(BinaryOp::FloatAdd, left, right) => infix(left, "+", right),
            Node::Binary(BinaryOp::FloatSub, left, right) => infix(left, "-", right),
            Node::Binary(BinaryOp::FloatMul, left, right) => infix(left, "*", right),
            Node::Binary(BinaryOp::FloatDiv, left, right) => infix(left, "/", right),
            Node::Binary(BinaryOp::Xor, of, sign) if self.constant(sign) == Some(magnitude + 1) => {
                self.float(of).prefixed("-")
            }
            Node::Binary(BinaryOp::And, of, rest) if self.constant(rest) == Some(magnitude) => {
                self.float(of).passed_to(&format!("fabs{suffix}"))
            }
            Node::Ite(condition, then, otherwise) => {
                self.truth(condition).choosing(&self.float(then), &self.float(otherwise))
            }
            _ => self.integer(term, Reading::UNSIGNED).code.punned(type_name(width, false), name),
        }
    }
}

pub(super) fn float_name(width: u8) -> &'static str {
    if width == 32 { "float" } else { "double" }
}

fn literal(bits: u64, width: u8) -> Phrase {
    let magnitude = bits & mask(width - 1);
    let text = match width {
        32 => format!("{:?}f", f32::from_bits(magnitude as u32)),
        _ => format!("{:?}", f64::from_bits(magnitude)),
    };
    let code = Phrase::atom(match &text[..3] {
        "inf" => "INFINITY",
        "NaN" => "NAN",
        _ => &text,
    });
    if magnitude == bits { code } else { code.prefixed("-") }
}
