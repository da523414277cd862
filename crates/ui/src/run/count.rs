//! A number of paths, which merging can make far larger than any machine number.

use std::fmt;
use std::ops::{Add, Div, Mul};

use crate::text::grouped;

/// Kept as its decimal logarithm, which is exact enough to show counts below a billion in full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count(f64);

impl Count {
    pub const ZERO: Self = Self(f64::NEG_INFINITY);
    pub const ONE: Self = Self(0.0);
}

impl Default for Count {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (small, large) = (self.0.min(other.0), self.0.max(other.0));
        if small == Self::ZERO.0 {
            Self(large)
        } else {
            Self(large + (1.0 + 10f64.powf(small - large)).log10())
        }
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "these are logarithms")]
impl Mul for Count {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "these are logarithms")]
impl Div for Count {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        if self.0 < 9.0 {
            return formatter.write_str(&grouped(10f64.powf(self.0).round() as u64));
        }
        let tenths = (10f64.powf(self.0.fract()) * 10.0).round().min(99.0) as u32;
        let exponent: String =
            (self.0 as u64).to_string().bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
        write!(formatter, "{}.{} × 10{exponent}", tenths / 10, tenths % 10)
    }
}
