//! A number of paths, which merging can make far larger than any machine number.

use std::fmt;
use std::ops::{Add, Div, Mul};

use crate::text::grouped;

/// Kept as decimal logarithms, which are exact enough to show counts below a billion in full.
///
/// Where paths are combined, the engine no longer asks which of them a later condition rules out. The tree then gives
/// only an upper bound, unless the engine has counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    most: f64,
    exact: Option<f64>,
}

impl Count {
    pub const ZERO: Self = Self { most: f64::NEG_INFINITY, exact: Some(f64::NEG_INFINITY) };
    pub const ONE: Self = Self { most: 0.0, exact: Some(0.0) };

    /// The same bound, with the logarithm of the true number if that is known.
    pub fn counted_as(self, exact: Option<f64>) -> Self {
        Self { exact, ..self }
    }

    pub fn is_exact(self) -> bool {
        self.exact.is_some()
    }

    fn combined(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        Self {
            most: operation(self.most, other.most),
            exact: self.exact.zip(other.exact).map(|(a, b)| operation(a, b)),
        }
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, |a, b| match (a.min(b), a.max(b)) {
            (f64::NEG_INFINITY, large) => large,
            (small, large) => large + (1.0 + 10f64.powf(small - large)).log10(),
        })
    }
}

impl Mul for Count {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.combined(other, |a, b| a + b)
    }
}

impl Div for Count {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.combined(other, |a, b| a - b)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        let logarithm = self.exact.unwrap_or(self.most);
        if !self.is_exact() && logarithm > f64::NEG_INFINITY {
            formatter.write_str("at most ")?;
        }
        if logarithm < 9.0 {
            return formatter.write_str(&grouped(10f64.powf(logarithm).round() as u64));
        }
        let tenths = (10f64.powf(logarithm.fract()) * 10.0).round().min(99.0) as u32;
        let exponent: String =
            (logarithm as u64).to_string().bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
        write!(formatter, "{}.{} × 10{exponent}", tenths / 10, tenths % 10)
    }
}
