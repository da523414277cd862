//! Terms that are read as integers.

use pathfold_smt::{BinaryOp, Node, Symbol, Term, UnaryOp};
use pathfold_state::InputType;

use super::float::float_name;
use super::number::{Number, Phrase, Promoted, Reading, type_name};
use super::{Name, Printer};

impl Printer<'_> {
    /// The reading is only a wish: see [`Number`].
    pub(super) fn integer(&self, term: Term, reading: Reading) -> Number {
        let (node, width) = (self.node(term), self.width(term));
        let mut number = match node {
            _ if let Some(code) = self.parsed(term, "atol") => Number::computed(code, Promoted::Long, width),
            Node::Constant(bits) => Number::literal(bits, width, reading),
            _ if self.is_float(term) => {
                let code = self.float(term).punned(float_name(width), type_name(width, reading.signed));
                Number::computed(code, Promoted::of(width, reading.signed), width)
            }
            Node::Symbol(symbol) => self.symbol(symbol),
            _ => self.nested(&|| self.operation(term, reading)).unwrap_or_else(|| {
                let ty = Promoted::of(width, reading.signed);
                Number { code: Phrase::atom("…"), ty, is_signed: true, is_unsigned: true }
            }),
        };
        if self.is_never_negative(term) && (number.is_signed || number.is_unsigned) {
            (number.is_signed, number.is_unsigned) = (true, true);
        }
        number
    }

    fn operation(&self, term: Term, reading: Reading) -> Number {
        match self.node(term) {
            Node::Unary(op, operand) => self.unary(op, operand, self.width(term), reading),
            Node::Binary(op, left, right) if op.is_predicate() => {
                Number::truth(self.predicate(op, left, right, true))
            }
            Node::Binary(op, left, right) => self.binary(term, op, left, right, reading),
            Node::Ite(condition, then, otherwise) => self.choice(condition, then, otherwise, reading),
            Node::Extract { of, low } => self.extract(of, low, self.width(term), reading),
            Node::Constant(_) | Node::Symbol(_) => self.integer(term, reading),
        }
    }

    fn is_never_negative(&self, term: Term) -> bool {
        self.values.terms().signed_range(term).0 >= 0
    }

    /// A number that was read from text, as a call of this function.
    fn parsed(&self, term: Term, function: &str) -> Option<Phrase> {
        let first = self.values.terms().decimal_text(term)?.first().copied();
        let name = first.and_then(|first| self.first_symbol(first)).map(|symbol| self.name(symbol));
        Some(
            Phrase::atom(name.as_deref().map_or("…", |name| name.trim_end_matches("[0]")))
                .passed_to(function),
        )
    }

    fn symbol(&self, symbol: Symbol) -> Number {
        let (bits, signed) = match self.input(symbol).map(|input| input.ty) {
            Some(InputType::Int(kind)) => (kind.bits(), kind.is_signed()),
            Some(_) => (symbol.width, false),
            None => (symbol.width, symbol.width > 1),
        };
        let code = match self.string_length(symbol) {
            Some(length) => length.infix("+", &Phrase::atom("1")),
            None => Phrase::atom(self.symbol_name(symbol)),
        };
        // An input with fewer free bits than its type has is never negative.
        Number::exactly(code, Promoted::of(bits, signed), signed && bits == symbol.width)
    }

    /// If the symbol is the size of a string, which is one more.
    pub(super) fn string_length(&self, symbol: Symbol) -> Option<Phrase> {
        match self.input(symbol)? {
            Name { text, ty: InputType::Pointer(_), is_text: true, .. } => {
                Some(Phrase::atom(text).passed_to("strlen"))
            }
            _ => None,
        }
    }

    pub(super) fn truth(&self, term: Term) -> Phrase {
        self.exact(term, Reading::UNSIGNED).code
    }

    fn unary(&self, op: UnaryOp, operand: Term, width: u8, reading: Reading) -> Number {
        match op {
            UnaryOp::Not if width == 1 => Number::truth(match self.node(operand) {
                Node::Binary(op, left, right) if op.is_predicate() => self.predicate(op, left, right, false),
                _ => self.truth(operand).prefixed("!"),
            }),
            UnaryOp::Not | UnaryOp::Neg => {
                let operand = self.integer(operand, Reading::number(reading.signed));
                let operand = operand.widened(Promoted::Int, width, reading.signed);
                Number::computed(
                    operand.code.prefixed(if op == UnaryOp::Not { "~" } else { "-" }),
                    operand.ty,
                    width,
                )
            }
            UnaryOp::ZeroExtend => {
                let inner = self.exact(operand, Reading { signed: false, ..self.natural(operand) });
                Number { is_signed: true, ..inner }
            }
            UnaryOp::SignExtend => self.exact(operand, Reading { signed: true, ..self.natural(operand) }),
            _ => {
                let signed = op == UnaryOp::FloatToSigned;
                Number::exactly(
                    self.float(operand).cast(type_name(width, signed)),
                    Promoted::of(width, signed),
                    signed,
                )
            }
        }
    }

    fn binary(&self, term: Term, op: BinaryOp, left: Term, right: Term, reading: Reading) -> Number {
        use BinaryOp::*;
        let (width, reading) = (self.width(term), Reading::number(reading.signed));
        match op {
            And | Or | Xor if width == 1 => {
                let sign = [(And, "&&"), (Or, "||")].iter().find(|it| it.0 == op).map_or("!=", |it| it.1);
                Number::truth(self.truth(left).infix(sign, &self.truth(right)))
            }
            Sub if let (Node::Symbol(size), Some(1)) = (self.node(left), self.constant(right))
                && let Some(length) = self.string_length(size) =>
            {
                Number::computed(length, Promoted::UnsignedLong, width)
            }
            UDiv | URem | SDiv | SRem => {
                let signed = matches!(op, SDiv | SRem);
                let (left, right) = self.values(left, right, Reading::number(signed));
                let left = left.widened(right.ty, width, signed);
                let code = left.code.infix(if matches!(op, UDiv | SDiv) { "/" } else { "%" }, &right.code);
                let ty = left.ty.max(right.ty);
                // In a wider type, the least number divided by -1 does not wrap.
                if op == SDiv { Number::computed(code, ty, width) } else { Number::exactly(code, ty, signed) }
            }
            Shl | LShr | AShr => {
                let signed = if op == Shl { reading.signed } else { op == AShr };
                let value = if op == Shl {
                    self.integer(left, reading)
                } else {
                    self.exact(left, Reading::number(signed))
                };
                let value = value.widened(Promoted::Int, width, signed);
                let count = self.exact(right, Reading::number(self.natural(right).signed)).code;
                match op {
                    Shl => Number::computed(value.code.infix("<<", &count), value.ty, width),
                    _ => Number::exactly(value.code.infix(">>", &count), value.ty, signed),
                }
            }
            Concat => {
                let high = self.integer(left, Reading::UNSIGNED).widened(Promoted::Int, width, false);
                let (seam, low) =
                    (Phrase::atom(self.width(right).to_string()), self.exact(right, Reading::UNSIGNED));
                Number::computed(
                    high.code.infix("<<", &seam).infix("|", &low.code),
                    high.ty.max(low.ty),
                    width,
                )
            }
            _ => self.wrapping(term, op, left, right, reading),
        }
    }

    /// An operator whose low bits depend only on the low bits of its operands.
    fn wrapping(&self, term: Term, op: BinaryOp, left: Term, right: Term, reading: Reading) -> Number {
        use BinaryOp::*;
        let (width, left) = (self.width(term), self.integer(left, reading));
        let signed = match left.ty.bits().cmp(&width) {
            std::cmp::Ordering::Less => reading.signed,
            std::cmp::Ordering::Equal => left.ty.is_signed(),
            std::cmp::Ordering::Greater => !left.is_unsigned,
        };
        let right = self.integer(right, Reading::number(signed));
        let is_unsigned = match op {
            And => left.is_unsigned || right.is_unsigned,
            Or | Xor => left.is_unsigned && right.is_unsigned,
            _ => false,
        };
        let mut left = left.widened(right.ty, width, reading.signed);
        // Unsigned arithmetic may well wrap, so it must not be written as signed.
        let may_wrap = matches!(op, Add | Sub | Mul) && !reading.signed && !self.is_never_negative(term);
        if may_wrap && width >= 32 && left.ty.max(right.ty).is_signed() {
            left = left.converted(Promoted::of(width, false));
        }
        let signs = [(Add, "+"), (Sub, "-"), (Mul, "*"), (And, "&"), (Or, "|")];
        let code = left.code.infix(signs.iter().find(|it| it.0 == op).map_or("^", |it| it.1), &right.code);
        let number = Number::computed(code, left.ty.max(right.ty), width);
        Number { is_unsigned: number.is_unsigned || is_unsigned, ..number }
    }

    /// Two operands with their terms' values, which they keep when C converts them to one type.
    pub(super) fn values(&self, left: Term, right: Term, reading: Reading) -> (Number, Number) {
        keeping_values(self.exact(left, reading), self.exact(right, reading), self.width(left))
    }

    fn choice(&self, condition: Term, then: Term, otherwise: Term, reading: Reading) -> Number {
        let condition = self.truth(condition);
        let (then, otherwise) = self.values(then, otherwise, reading);
        Number::exactly(
            condition.choosing(&then.code, &otherwise.code),
            then.ty.max(otherwise.ty),
            reading.signed,
        )
    }

    fn extract(&self, of: Term, low: u8, width: u8, reading: Reading) -> Number {
        if let (Some(code), 0, 32) = (self.parsed(of, "atoi"), low, width) {
            return Number::computed(code, Promoted::Int, width);
        }
        let natural = Reading::number(self.natural(of).signed);
        let whole = self.integer(of, natural).widened(Promoted::Int, low + 1, natural.signed);
        let code = if low == 0 { whole.code } else { whole.code.infix(">>", &Phrase::atom(low.to_string())) };
        Number { code, ty: whole.ty, is_signed: false, is_unsigned: false }.read_as(width, reading.signed)
    }
}

/// A negative value would not survive the conversion to an unsigned type.
pub(super) fn keeping_values(left: Number, right: Number, width: u8) -> (Number, Number) {
    if left.ty.max(right.ty).is_signed() || (left.is_unsigned && right.is_unsigned) {
        return (left, right);
    }
    (left.in_signed_type(width), right.in_signed_type(width))
}
