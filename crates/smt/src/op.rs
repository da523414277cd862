//! The operators and what they compute on plain words. Every other part of the crate must agree with this.

use crate::function::Function;

/// An operator with one operand. The result's width is chosen by the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Neg,
    ZeroExtend,
    SignExtend,
    SignedToFloat,
    UnsignedToFloat,
    /// Truncates and saturates; NaN gives 0.
    FloatToSigned,
    /// Truncates and saturates; NaN gives 0.
    FloatToUnsigned,
    FloatToFloat,
    FloatSqrt,
    Function(Function),
}

/// An operator with two operands of one width (`Concat` aside). Division by zero and oversized shifts
/// give what SMT-LIB defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    /// The high part, then the low part.
    Concat,
    Eq,
    Ult,
    Ule,
    Slt,
    Sle,
    AddOverflows,
    SubOverflows,
    MulOverflows,
    UMulOverflows,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    FloatEq,
    FloatLt,
    FloatLe,
    Pow,
    Atan2,
    Hypot,
    Fmod,
    Remainder,
}

/// The word whose low `width` bits are set, for a width of 1 to 64.
#[inline]
pub const fn mask(width: u8) -> u64 {
    u64::MAX >> (64 - width as u32)
}

/// The low `width` bits of `value`, read as two's complement.
#[inline]
pub const fn sign_extend(value: u64, width: u8) -> i64 {
    let unused = 64 - width as u32;
    (value << unused) as i64 >> unused
}

/// The least and greatest signed numbers of a width.
#[inline]
pub(crate) const fn signed_limits(width: u8) -> (i64, i64) {
    let greatest = (mask(width) >> 1) as i64;
    (-greatest - 1, greatest)
}

impl UnaryOp {
    /// Applies the operator to a zero-extended word of `from` bits, giving one of `to` bits.
    #[inline]
    pub fn apply(self, from: u8, to: u8, a: u64) -> u64 {
        let result = match self {
            Self::Not => !a,
            Self::Neg => a.wrapping_neg(),
            Self::ZeroExtend => a,
            Self::SignExtend => sign_extend(a, from) as u64,
            // Going through a double would round twice.
            Self::SignedToFloat if to == 32 => u64::from((sign_extend(a, from) as f32).to_bits()),
            Self::UnsignedToFloat if to == 32 => u64::from((a as f32).to_bits()),
            Self::SignedToFloat => (sign_extend(a, from) as f64).to_bits(),
            Self::UnsignedToFloat => (a as f64).to_bits(),
            Self::FloatToSigned => {
                let (least, greatest) = signed_limits(to);
                (decode_float(a, from) as i64).clamp(least, greatest) as u64
            }
            Self::FloatToUnsigned => (decode_float(a, from) as u64).min(mask(to)),
            Self::FloatToFloat => encode_float(decode_float(a, from), to),
            Self::FloatSqrt => encode_float(decode_float(a, from).sqrt(), to),
            Self::Function(function) => encode_float(function.apply(decode_float(a, from)), to),
        };
        result & mask(to)
    }

    /// A number that no other operator has.
    pub fn code(self) -> u32 {
        match self {
            Self::Not => 0,
            Self::Neg => 1,
            Self::ZeroExtend => 2,
            Self::SignExtend => 3,
            Self::SignedToFloat => 4,
            Self::UnsignedToFloat => 5,
            Self::FloatToSigned => 6,
            Self::FloatToUnsigned => 7,
            Self::FloatToFloat => 8,
            Self::FloatSqrt => 9,
            Self::Function(function) => 10 + function as u32,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        !matches!(self, Self::Not | Self::Neg | Self::ZeroExtend | Self::SignExtend)
    }
}

impl BinaryOp {
    /// Applies the operator to zero-extended words of `width` bits (for `Concat`, the width of `b`).
    #[inline(always)]
    pub fn apply(self, width: u8, a: u64, b: u64) -> u64 {
        let all = mask(width);
        let signed = |word| sign_extend(word, width);
        let float = |word| decode_float(word, width);
        let overflows = |exact: Option<i64>| u64::from(exact.is_none_or(|n| signed(n as u64) != n));
        match self {
            Self::Add => a.wrapping_add(b) & all,
            Self::Sub => a.wrapping_sub(b) & all,
            Self::Mul => a.wrapping_mul(b) & all,
            Self::UDiv => a.checked_div(b).unwrap_or(all),
            Self::SDiv if b == 0 && signed(a) < 0 => 1,
            Self::SDiv if b == 0 => all,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u64 & all,
            Self::URem => a.checked_rem(b).unwrap_or(a),
            Self::SRem if b == 0 => a,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u64 & all,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::LShr if b >= u64::from(width) => 0,
            Self::Shl => (a << b) & all,
            Self::LShr => a >> b,
            Self::AShr => (signed(a) >> b.min(63)) as u64 & all,
            Self::Concat => (a << width) | b,
            Self::Eq => u64::from(a == b),
            Self::Ult => u64::from(a < b),
            Self::Ule => u64::from(a <= b),
            Self::Slt => u64::from(signed(a) < signed(b)),
            Self::Sle => u64::from(signed(a) <= signed(b)),
            Self::AddOverflows => overflows(signed(a).checked_add(signed(b))),
            Self::SubOverflows => overflows(signed(a).checked_sub(signed(b))),
            Self::MulOverflows => overflows(signed(a).checked_mul(signed(b))),
            Self::UMulOverflows => u64::from(a.checked_mul(b).is_none_or(|product| product > all)),
            // A double has over twice a float's digits, so rounding twice is exact for these four.
            Self::FloatAdd => encode_float(float(a) + float(b), width),
            Self::FloatSub => encode_float(float(a) - float(b), width),
            Self::FloatMul => encode_float(float(a) * float(b), width),
            Self::FloatDiv => encode_float(float(a) / float(b), width),
            Self::FloatEq => u64::from(float(a) == float(b)),
            Self::FloatLt => u64::from(float(a) < float(b)),
            Self::FloatLe => u64::from(float(a) <= float(b)),
            Self::Pow | Self::Atan2 | Self::Hypot | Self::Fmod | Self::Remainder => {
                encode_float(self.apply_function(float(a), float(b)), width)
            }
        }
    }

    /// Whether the result is a truth value.
    #[inline]
    pub fn is_predicate(self) -> bool {
        use BinaryOp::*;
        self.is_comparison()
            || matches!(self, AddOverflows | SubOverflows | MulOverflows | UMulOverflows)
            || matches!(self, FloatEq | FloatLt | FloatLe)
    }

    /// Whether this compares two integers.
    #[inline]
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ult | Self::Ule | Self::Slt | Self::Sle)
    }

    pub(crate) fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FloatAdd | FloatSub | FloatMul | FloatDiv | FloatEq | FloatLt | FloatLe)
            || matches!(self, Pow | Atan2 | Hypot | Fmod | Remainder)
    }

    pub(crate) fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | Eq | AddOverflows | MulOverflows | UMulOverflows)
    }

    pub(crate) fn is_signed_order(self) -> bool {
        matches!(self, Self::Slt | Self::Sle)
    }

    pub(crate) fn is_strict_order(self) -> bool {
        matches!(self, Self::Slt | Self::Ult)
    }

    /// For an order, the one that holds of `(b, a)` exactly when this fails of `(a, b)`.
    pub(crate) fn opposite_order(self) -> Option<Self> {
        match self {
            Self::Ult => Some(Self::Ule),
            Self::Ule => Some(Self::Ult),
            Self::Slt => Some(Self::Sle),
            Self::Sle => Some(Self::Slt),
            _ => None,
        }
    }

    /// For a signed overflow test, the arithmetic that it tests.
    pub(crate) fn tested_arithmetic(self) -> Option<Self> {
        match self {
            Self::AddOverflows => Some(Self::Add),
            Self::SubOverflows => Some(Self::Sub),
            Self::MulOverflows => Some(Self::Mul),
            _ => None,
        }
    }
}

/// The one NaN that operations produce. Processors differ here, and runs must not.
pub(crate) const fn canonical_nan(width: u8) -> u64 {
    if width == 32 { 0x7fc0_0000 } else { 0x7ff8_0000_0000_0000 }
}

#[inline]
pub(crate) fn decode_float(bits: u64, width: u8) -> f64 {
    if width == 32 { f64::from(f32::from_bits(bits as u32)) } else { f64::from_bits(bits) }
}

#[inline]
pub(crate) fn encode_float(value: f64, width: u8) -> u64 {
    if value.is_nan() {
        canonical_nan(width)
    } else if width == 32 {
        u64::from((value as f32).to_bits())
    } else {
        value.to_bits()
    }
}

/// A float's place in the order of all floats, in which both zeros are 0. `None` for a NaN.
pub(crate) fn float_rank(bits: u64, width: u8) -> Option<i128> {
    let magnitude = bits & mask(width - 1);
    let rank = if bits == magnitude { i128::from(magnitude) } else { -i128::from(magnitude) };
    (magnitude <= encode_float(f64::INFINITY, width)).then_some(rank)
}

pub(crate) fn float_of_rank(rank: i128, width: u8) -> u64 {
    rank.unsigned_abs() as u64 | u64::from(rank < 0) << (width - 1)
}

/// The inverse modulo 2^64, by Newton's method: an odd number is its own inverse to three bits, and each
/// step doubles that.
pub(crate) fn odd_inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))))
}
