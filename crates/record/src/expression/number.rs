//! Pieces of C: their precedence, their types, and the casts and literals that give them a term's value.

use pathfold_smt::{mask, sign_extend};

/// C's precedence levels, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Conditional,
    Or,
    And,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub(super) struct Phrase {
    pub(super) text: String,
    level: Level,
}

impl Phrase {
    pub(super) fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), level: Level::Atom }
    }

    fn at_least(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub(super) fn prefixed(&self, prefix: &str) -> Self {
        let is_doubled = prefix == "-" && self.text.starts_with('-');
        let operand = if is_doubled { format!("({})", self.text) } else { self.at_least(Level::Prefix) };
        Self { text: format!("{prefix}{operand}"), level: Level::Prefix }
    }

    pub(super) fn cast(&self, ty: &str) -> Self {
        self.prefixed(&format!("({ty})"))
    }

    pub(super) fn passed_to(&self, function: &str) -> Self {
        Self::atom(format!("{function}({})", self.text))
    }

    /// With parentheses also where few people know that C needs none.
    pub(super) fn infix(&self, sign: &str, right: &Self) -> Self {
        use Level::*;
        let (level, left_level, right_level) = match sign {
            "||" => (Or, Or, Or),
            "&&" => (And, And, And),
            "&" | "|" | "^" => (Bitwise, Prefix, Prefix),
            "<<" | ">>" => (Shift, Prefix, Prefix),
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" | "%" => (Product, Product, Prefix),
            _ => (Comparison, Shift, Shift),
        };
        Self { text: format!("{} {sign} {}", self.at_least(left_level), right.at_least(right_level)), level }
    }

    pub(super) fn choosing(&self, then: &Self, otherwise: &Self) -> Self {
        let text =
            format!("{} ? {} : {}", self.at_least(Level::Or), then.at_least(Level::Or), otherwise.text);
        Self { text, level: Level::Conditional }
    }

    /// The same bits as another type.
    pub(super) fn punned(&self, from: &str, to: &str) -> Self {
        Self::atom(format!("(union {{ {from} from; {to} to; }}){{ {} }}.to", self.text))
    }
}

/// How the context reads a term's bits.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) signed: bool,
    /// Whether a constant is better written as a character.
    pub(super) is_text: bool,
}

impl Reading {
    pub(super) const UNSIGNED: Self = Self::number(false);
    pub(super) const SIGNED: Self = Self::number(true);

    pub(super) const fn number(signed: bool) -> Self {
        Self { signed, is_text: false }
    }
}

/// A type after the integer promotions. The usual arithmetic conversions give the greater of two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promoted {
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

impl Promoted {
    pub(super) fn of(width: u8, signed: bool) -> Self {
        match (width, signed) {
            (..32, _) | (32, true) => Self::Int,
            (32, false) => Self::Unsigned,
            (_, true) => Self::Long,
            (_, false) => Self::UnsignedLong,
        }
    }

    pub(super) fn bits(self) -> u8 {
        if self < Self::Long { 32 } else { 64 }
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }
}

/// An integer expression whose low bits are those of its term. The others are arbitrary, unless it says otherwise.
#[derive(Clone)]
pub(super) struct Number {
    pub(super) code: Phrase,
    pub(super) ty: Promoted,
    /// Whether its value is that of the term, read as signed.
    pub(super) is_signed: bool,
    /// The same, read as unsigned.
    pub(super) is_unsigned: bool,
}

impl Number {
    /// The result of an operator that C applies in this type, for a term of this width.
    pub(super) fn computed(code: Phrase, ty: Promoted, width: u8) -> Self {
        let fits = ty.bits() == width;
        Self { code, ty, is_signed: fits && ty.is_signed(), is_unsigned: fits && !ty.is_signed() }
    }

    pub(super) fn exactly(code: Phrase, ty: Promoted, signed: bool) -> Self {
        Self { code, ty, is_signed: signed, is_unsigned: !signed }
    }

    pub(super) fn truth(code: Phrase) -> Self {
        Self::exactly(code, Promoted::Int, false)
    }

    pub(super) fn literal(bits: u64, width: u8, reading: Reading) -> Self {
        let value = if reading.signed { i128::from(sign_extend(bits, width)) } else { bits.into() };
        let ty = match value {
            // The least `int` is the negation of a `long`.
            -0x7fff_ffff..=0x7fff_ffff => Promoted::Int,
            0..=0xffff_ffff if !reading.signed => Promoted::Unsigned,
            ..=0x7fff_ffff_ffff_ffff => Promoted::Long,
            _ => Promoted::UnsignedLong,
        };
        let mut text = spelled(bits, width, reading);
        if value == i64::MIN.into() {
            text = "LONG_MIN".to_owned();
        } else if !ty.is_signed() && !text.starts_with("0x") {
            text.push('u');
        }
        let code = Phrase { text, level: if value < 0 { Level::Prefix } else { Level::Atom } };
        let is_small = sign_extend(bits, width) >= 0;
        Self { code, ty, is_signed: reading.signed || is_small, is_unsigned: !reading.signed || is_small }
    }

    /// With the value of its term in this reading.
    pub(super) fn read_as(self, width: u8, signed: bool) -> Self {
        if if signed { self.is_signed } else { self.is_unsigned } {
            return self;
        }
        if matches!(width, 8 | 16 | 32 | 64) {
            return Self::exactly(
                self.code.cast(type_name(width, signed)),
                Promoted::of(width, signed),
                signed,
            );
        }
        let literal = |bits| Self::literal(bits, 64, Reading::UNSIGNED);
        let (all, sign) = (literal(mask(width)), literal(1 << (width - 1)));
        let low = match self.is_unsigned {
            true => self,
            false => Self::exactly(self.code.infix("&", &all.code), self.ty.max(all.ty), false),
        };
        if !signed {
            return low;
        }
        let ty = Promoted::of(width, true);
        let flipped = Self::exactly(low.code.infix("^", &sign.code), low.ty.max(sign.ty), false);
        let flipped = if flipped.ty == ty { flipped } else { flipped.converted(ty) };
        Self::exactly(flipped.code.infix("-", &sign.code), ty, true)
    }

    /// In another type, which must be no narrower than the term.
    pub(super) fn converted(self, ty: Promoted) -> Self {
        let is_natural = self.is_signed && self.is_unsigned;
        Self {
            code: self.code.cast(type_name(ty.bits(), ty.is_signed())),
            ty,
            is_signed: is_natural || (self.is_signed && ty.is_signed()),
            is_unsigned: is_natural || (self.is_unsigned && !ty.is_signed()),
        }
    }

    /// So that C computes with at least `width` bits when it meets an operand of the other type.
    pub(super) fn widened(self, other: Promoted, width: u8, signed: bool) -> Self {
        if self.ty.max(other).bits() < width { self.converted(Promoted::of(width, signed)) } else { self }
    }

    /// A signed value in a signed type, in which it can meet a negative one.
    pub(super) fn in_signed_type(self, width: u8) -> Self {
        if self.ty.is_signed() { self } else { self.converted(Promoted::of(width, true)) }
    }
}

/// A constant as people read it. One that is mostly ones or zeros is hexadecimal.
pub(super) fn spelled(bits: u64, width: u8, reading: Reading) -> String {
    let is_one_run = |bits: u64| bits & bits.wrapping_add(bits & bits.wrapping_neg()) == 0;
    match bits {
        0x22 if reading.is_text => "'\"'".to_owned(),
        9 | 10 | 13 | 32..=126 if reading.is_text => format!("'{}'", (bits as u8).escape_ascii()),
        _ if reading.signed => sign_extend(bits, width).to_string(),
        0x10000.. if is_one_run(bits) => format!("{bits:#x}"),
        _ => bits.to_string(),
    }
}

pub(super) fn type_name(width: u8, signed: bool) -> &'static str {
    let names = match width {
        8 => ["unsigned char", "char"],
        16 => ["unsigned short", "short"],
        32 => ["unsigned", "int"],
        _ => ["unsigned long", "long"],
    };
    names[usize::from(signed)]
}
