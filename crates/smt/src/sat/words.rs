//! The operators of `op.rs` as circuits. A word is its bits, the lowest first.

use super::{Circuit, Literal};
use crate::op::{BinaryOp, UnaryOp, encode_float};

const TRUE: Literal = Literal::TRUE;
const FALSE: Literal = Literal::FALSE;

type Word = Vec<Literal>;

impl Circuit {
    pub(crate) fn constant(value: u64, width: usize) -> Word {
        (0..width).map(|bit| Literal::constant(value >> bit & 1 == 1)).collect()
    }

    /// `None` for arithmetic on floats.
    pub(crate) fn unary(&mut self, op: UnaryOp, a: &[Literal], width: usize) -> Option<Word> {
        Some(match op {
            UnaryOp::Not => inverted(a),
            UnaryOp::Neg => self.negated_if(TRUE, a),
            UnaryOp::ZeroExtend => extended(a, width, false),
            UnaryOp::SignExtend => extended(a, width, true),
            _ => return None,
        })
    }

    /// `None` for arithmetic on floats.
    pub(crate) fn binary(&mut self, op: BinaryOp, a: &[Literal], b: &[Literal]) -> Option<Word> {
        use BinaryOp::*;
        Some(match op {
            Add => self.sum(a, b, FALSE).0,
            Sub => self.sum(a, &inverted(b), TRUE).0,
            Mul => self.product(a, b),
            UDiv => self.divide(a, b).0,
            URem => self.divide(a, b).1,
            SDiv | SRem => {
                let (dividend, divisor) = (self.negated_if(sign(a), a), self.negated_if(sign(b), b));
                let ((quotient, rest), signs_differ) =
                    (self.divide(&dividend, &divisor), self.xor(sign(a), sign(b)));
                if op == SDiv {
                    self.negated_if(signs_differ, &quotient)
                } else {
                    self.negated_if(sign(a), &rest)
                }
            }
            And => self.bitwise(Self::and, a, b),
            Or => self.bitwise(Self::or, a, b),
            Xor => self.bitwise(Self::xor, a, b),
            Shl | LShr | AShr => self.shift(op, a, b),
            Concat => [b, a].concat(),
            Eq => vec![self.equal(a, b)],
            Ult | Ule | Slt | Sle => vec![self.order(op, a, b)],
            AddOverflows => vec![self.sum_overflows(a, b, FALSE)],
            SubOverflows => vec![self.sum_overflows(a, &inverted(b), TRUE)],
            MulOverflows | UMulOverflows => vec![self.product_overflows(a, b, op == MulOverflows)],
            FloatEq | FloatLt | FloatLe => vec![self.compare_floats(op, a, b)],
            _ => return None,
        })
    }

    pub(crate) fn choice(&mut self, condition: Literal, a: &[Literal], b: &[Literal]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.ite(condition, a, b)).collect()
    }

    pub(crate) fn order(&mut self, op: BinaryOp, a: &[Literal], b: &[Literal]) -> Literal {
        // The carries are those of `a - b`, so that the two share their gates.
        let (a, b, is_strict) = if op.is_strict_order() { (a, b, true) } else { (b, a, false) };
        let mut is_at_least = TRUE;
        for bit in 0..a.len() {
            let flips = op.is_signed_order() && bit + 1 == a.len();
            is_at_least = self.majority(a[bit].negated_if(flips), b[bit].negated_if(!flips), is_at_least);
        }
        is_at_least.negated_if(is_strict)
    }

    fn bitwise(
        &mut self,
        gate: fn(&mut Self, Literal, Literal) -> Literal,
        a: &[Literal],
        b: &[Literal],
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn any(&mut self, bits: &[Literal]) -> Literal {
        bits.iter().rev().fold(FALSE, |any, &bit| self.or(any, bit))
    }

    fn equal(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let differences = self.bitwise(Self::xor, a, b);
        !self.any(&differences)
    }

    /// With the carry out.
    fn sum(&mut self, a: &[Literal], b: &[Literal], mut carry: Literal) -> (Word, Literal) {
        let mut bits = self.bitwise(Self::xor, a, b);
        for (at, bit) in bits.iter_mut().enumerate() {
            *bit = self.xor(*bit, carry);
            carry = self.majority(a[at], b[at], carry);
        }
        (bits, carry)
    }

    fn sum_overflows(&mut self, a: &[Literal], b: &[Literal], carry: Literal) -> Literal {
        let sum = self.sum(a, b, carry).0;
        let (leaves_a, leaves_b) = (self.xor(sign(&sum), sign(a)), self.xor(sign(&sum), sign(b)));
        self.and(leaves_a, leaves_b)
    }

    /// Negating flips the bits above the lowest one that is set.
    fn negated_if(&mut self, condition: Literal, a: &[Literal]) -> Word {
        let (mut bits, mut any_below) = (a.to_vec(), FALSE);
        for bit in bits.iter_mut().filter(|_| condition != FALSE) {
            let flips = self.and(condition, any_below);
            (any_below, *bit) = (self.or(any_below, *bit), self.xor(*bit, flips));
        }
        bits
    }

    fn product(&mut self, a: &[Literal], b: &[Literal]) -> Word {
        let open_bits = |word: &[Literal]| word.iter().filter(|bit| bit.variable() != 0).count();
        let (a, b) = if open_bits(a) == 0 { (b, a) } else { (a, b) };
        // A small negative constant has many ones, each of which would take an adder.
        let negates = Literal::constant(open_bits(b) == 0 && sign(b) == TRUE);
        let mut total = vec![FALSE; a.len()];
        for (shift, bit) in
            self.negated_if(negates, b).into_iter().enumerate().filter(|(_, bit)| *bit != FALSE)
        {
            let row = self.bitwise(Self::and, a, &vec![bit; a.len() - shift]);
            let upper = self.sum(&total[shift..], &row, FALSE).0;
            total[shift..].copy_from_slice(&upper);
        }
        self.negated_if(negates, &total)
    }

    /// Either the factors' leading bits are too high together, or one more bit holds the product.
    fn product_overflows(&mut self, a: &[Literal], b: &[Literal], signed: bool) -> Literal {
        let (width, digits) = (a.len(), a.len() - usize::from(signed));
        let [x, y] = [a, b].map(|word| {
            self.bitwise(Self::xor, word, &vec![if signed { sign(word) } else { FALSE }; digits])
        });
        let (mut is_too_high, mut any_above) = (FALSE, FALSE);
        for bit in 1..digits {
            any_above = self.or(any_above, y[digits - bit]);
            let both = self.and(x[bit], any_above);
            is_too_high = self.or(is_too_high, both);
        }
        let product = self.product(&extended(a, width + 1, signed), &extended(b, width + 1, signed));
        let spills = self.xor(product[width], if signed { product[width - 1] } else { FALSE });
        self.or(is_too_high, spills)
    }

    /// Long division. The remainder never has more bits than the divisor, or than have been brought down.
    fn divide(&mut self, a: &[Literal], b: &[Literal]) -> (Word, Word) {
        let length = |word: &[Literal]| word.iter().rposition(|&bit| bit != FALSE).map_or(0, |top| top + 1);
        let (is_by_zero, complement) = (!self.any(b), inverted(b));
        let (mut quotient, mut rest) = (vec![is_by_zero; a.len()], Vec::new());
        for bit in (0..length(a)).rev() {
            rest.insert(0, a[bit]);
            let (difference, has_room) = self.sum(&rest, &complement, TRUE);
            let is_longer = self.any(&b[rest.len()..]);
            quotient[bit] = self.and(has_room, !is_longer);
            rest.truncate(length(b));
            rest = self.choice(quotient[bit], &difference, &rest);
        }
        rest.resize(a.len(), FALSE);
        // This follows from the gates, but only after a long search.
        let is_less = self.order(BinaryOp::Ult, &rest, b);
        self.require(&[is_by_zero, is_less]);
        (quotient, self.choice(is_by_zero, a, &rest))
    }

    fn shift(&mut self, op: BinaryOp, a: &[Literal], count: &[Literal]) -> Word {
        let (mut bits, fill) = (a.to_vec(), if op == BinaryOp::AShr { sign(a) } else { FALSE });
        let stages = a.len().next_power_of_two().ilog2() as usize;
        for (stage, &moves) in count[..stages].iter().enumerate() {
            let source = |bit: usize| {
                if op == BinaryOp::Shl { bit.checked_sub(1 << stage) } else { Some(bit + (1 << stage)) }
            };
            let moved: Word =
                (0..a.len()).map(|bit| *source(bit).and_then(|at| bits.get(at)).unwrap_or(&fill)).collect();
            bits = self.choice(moves, &moved, &bits);
        }
        let is_oversized = self.any(&count[stages..]);
        self.choice(is_oversized, &vec![fill; a.len()], &bits)
    }

    fn compare_floats(&mut self, op: BinaryOp, a: &[Literal], b: &[Literal]) -> Literal {
        let digits = a.len() - 1;
        let (x, y) = (&a[..digits], &b[..digits]);
        let infinity = Self::constant(encode_float(f64::INFINITY, a.len() as u8), digits);
        let [x_is_number, y_is_number] =
            [x, y].map(|magnitude| self.order(BinaryOp::Ule, magnitude, &infinity));
        let are_zeros = !self.any(&[x, y].concat());
        let holds = if op == BinaryOp::FloatEq {
            let are_same = self.equal(a, b);
            self.or(are_same, are_zeros)
        } else {
            // Among numbers, `a <= b` is `!(b < a)`.
            let (a, b) = if op == BinaryOp::FloatLt { (a, b) } else { (b, a) };
            let is_smaller = self.order(BinaryOp::Ult, &a[..digits], &b[..digits]);
            let is_larger = self.order(BinaryOp::Ult, &b[..digits], &a[..digits]);
            let (if_negative, if_positive) =
                (self.ite(sign(b), is_larger, !are_zeros), self.and(!sign(b), is_smaller));
            self.ite(sign(a), if_negative, if_positive).negated_if(op == BinaryOp::FloatLe)
        };
        let are_numbers = self.and(x_is_number, y_is_number);
        self.and(are_numbers, holds)
    }
}

fn sign(word: &[Literal]) -> Literal {
    word[word.len() - 1]
}

fn inverted(word: &[Literal]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn extended(word: &[Literal], width: usize, signed: bool) -> Word {
    let mut bits = word.to_vec();
    bits.resize(width, if signed { sign(word) } else { FALSE });
    bits
}
