//! Integers that are either plain machine words or terms. Operations on plain words build no terms.

use pathfold_smt::{BinaryOp, Term, Terms, UnaryOp, mask, sign_extend};

use crate::Values;

/// A bit-vector of 1 to 64 bits. A truth value has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Known { bits: u64, width: u8 },
    Symbolic { term: Term, width: u8 },
}

impl Word {
    pub const TRUE: Self = Self::truth(true);
    pub const FALSE: Self = Self::truth(false);

    #[inline]
    pub fn new(bits: u64, width: u8) -> Self {
        Self::Known { bits: bits & mask(width), width }
    }

    /// A size or an offset.
    #[inline]
    pub const fn size(bits: u64) -> Self {
        Self::Known { bits, width: 64 }
    }

    #[inline]
    pub const fn truth(holds: bool) -> Self {
        Self::Known { bits: holds as u64, width: 1 }
    }

    pub fn of(terms: &Terms, term: Term) -> Self {
        let width = terms.width(term);
        terms.as_constant(term).map_or(Self::Symbolic { term, width }, |bits| Self::Known { bits, width })
    }

    #[inline]
    pub fn width(self) -> u8 {
        match self {
            Self::Known { width, .. } | Self::Symbolic { width, .. } => width,
        }
    }

    #[inline]
    pub fn known(self) -> Option<u64> {
        match self {
            Self::Known { bits, .. } => Some(bits),
            Self::Symbolic { .. } => None,
        }
    }
}

impl Values<'_> {
    pub fn term(&self, word: Word) -> Term {
        match word {
            Word::Known { bits, width } => self.terms.borrow_mut().constant(bits, width),
            Word::Symbolic { term, .. } => term,
        }
    }

    fn build(&self, make: impl FnOnce(&mut Terms) -> Term) -> Word {
        let mut terms = self.terms.borrow_mut();
        let term = make(&mut terms);
        Word::of(&terms, term)
    }

    #[inline]
    pub fn binary(&self, op: BinaryOp, left: Word, right: Word) -> Word {
        match (left, right) {
            (Word::Known { bits: a, width: left_width }, Word::Known { bits: b, width }) => {
                Word::Known { bits: op.apply(width, a, b), width: result_width(op, left_width, width) }
            }
            _ => self.symbolic_binary(op, left, right),
        }
    }

    fn symbolic_binary(&self, op: BinaryOp, left: Word, right: Word) -> Word {
        let (left, right) = (self.term(left), self.term(right));
        self.build(|terms| terms.binary(op, left, right))
    }

    #[inline]
    pub fn unary(&self, op: UnaryOp, operand: Word, width: u8) -> Word {
        match operand {
            Word::Known { bits, width: from } => Word::Known { bits: op.apply(from, width, bits), width },
            Word::Symbolic { term, .. } => self.build(|terms| terms.unary(op, term, width)),
        }
    }

    /// Truncates, or extends with the sign or with zeros.
    #[inline]
    pub fn resize(&self, word: Word, width: u8, signed: bool) -> Word {
        match word {
            Word::Known { bits, width: from } if signed => Word::new(sign_extend(bits, from) as u64, width),
            Word::Known { bits, .. } => Word::new(bits, width),
            Word::Symbolic { term, .. } => self.build(|terms| terms.resize(term, width, signed)),
        }
    }

    pub fn extract(&self, word: Word, low: u8, width: u8) -> Word {
        match word {
            Word::Known { bits, .. } => Word::new(bits >> low, width),
            Word::Symbolic { term, .. } => self.build(|terms| terms.extract(term, low, width)),
        }
    }

    #[inline]
    pub fn ite(&self, condition: Word, then: Word, otherwise: Word) -> Word {
        match condition {
            Word::Known { bits: 0, .. } => otherwise,
            Word::Symbolic { term, .. } if then != otherwise => {
                let (then, otherwise) = (self.term(then), self.term(otherwise));
                self.build(|terms| terms.ite(term, then, otherwise))
            }
            _ => then,
        }
    }

    #[inline]
    pub fn not(&self, word: Word) -> Word {
        self.unary(UnaryOp::Not, word, word.width())
    }

    #[inline]
    pub fn and(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::And, left, right)
    }

    #[inline]
    pub fn or(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Or, left, right)
    }

    #[inline]
    pub fn add(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Add, left, right)
    }

    #[inline]
    pub fn sub(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Sub, left, right)
    }

    #[inline]
    pub fn mul(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Mul, left, right)
    }

    #[inline]
    pub fn eq(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Eq, left, right)
    }

    #[inline]
    pub fn is(&self, word: Word, bits: u64) -> Word {
        self.eq(word, Word::new(bits, word.width()))
    }

    /// `left < right`, without signs.
    #[inline]
    pub fn below(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Ult, left, right)
    }

    /// `left <= right`, without signs.
    #[inline]
    pub fn at_most(&self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Ule, left, right)
    }
}

#[inline(always)]
fn result_width(op: BinaryOp, left: u8, right: u8) -> u8 {
    use BinaryOp::*;
    match op {
        Eq | Ult | Ule | Slt | Sle | FloatEq | FloatLt | FloatLe => 1,
        AddOverflows | SubOverflows | MulOverflows | UMulOverflows => 1,
        Concat => left + right,
        _ => right,
    }
}
