//! Formatting floating-point numbers that are known. The digits are exact, and ties round to even.

use num_bigint::BigUint;

use super::format::Spec;

/// A `double` or a `long double`, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Real {
    is_negative: bool,
    /// The value is `mantissa` times 2 to the `exponent`. For an infinity or a NaN it has no exponent.
    mantissa: u64,
    exponent: Option<i32>,
    /// The hexadecimal digits of the mantissa that `%a` puts after the point.
    hexadecimals: usize,
}

/// The value is 0.`digits` times 10 to the `point`. There are no zeros at either end of the digits.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Real {
    pub(super) fn is_nan(self) -> bool {
        self.exponent.is_none() && self.mantissa != 0
    }

    pub(super) fn of_double(bits: u64) -> Self {
        let (biased, fraction) = ((bits >> 52 & 0x7ff) as i32, bits & ((1 << 52) - 1));
        let exponent = (biased != 0x7ff).then_some(biased.max(1) - 1075);
        let mantissa = fraction | u64::from(biased != 0 && biased != 0x7ff) << 52;
        Self { is_negative: bits >> 63 == 1, mantissa, exponent, hexadecimals: 13 }
    }

    pub(super) fn of_long_double(bits: u128) -> Self {
        let biased = (bits >> 64 & 0x7fff) as i32;
        let exponent = (biased != 0x7fff).then_some(biased.max(1) - 16446);
        let mantissa = if exponent.is_some() { bits as u64 } else { (bits as u64) << 1 };
        Self { is_negative: bits >> 79 & 1 == 1, mantissa, exponent, hexadecimals: 15 }
    }
}

impl Spec {
    pub(super) fn real(&self, real: Real) -> String {
        let sign = if real.is_negative { "-" } else { self.positive_sign };
        let text = match (real.exponent, self.conversion.to_ascii_lowercase()) {
            (None, _) => self.padded(sign, if real.mantissa == 0 { "inf" } else { "nan" }, false),
            (Some(exponent), b'a') => {
                self.padded(&format!("{sign}0x"), &self.hexadecimal(real, exponent), self.pads_with_zeros)
            }
            (Some(exponent), style) => self.padded(
                sign,
                &self.decimal(Decimal::new(real.mantissa, exponent), style),
                self.pads_with_zeros,
            ),
        };
        if self.conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn decimal(&self, mut number: Decimal, style: u8) -> String {
        let precision = self.precision.unwrap_or(6) as i64;
        let significant = match style {
            b'f' => number.point + precision,
            b'e' => precision + 1,
            _ => precision.max(1),
        };
        number.round(significant);
        let exponent = number.point - 1;
        let is_fixed = style == b'f' || (style == b'g' && (-4..significant).contains(&exponent));
        let point = if is_fixed { number.point } else { 1 };
        let end = match style {
            b'f' => point + precision,
            b'g' if !self.is_alternative => number.digits.len() as i64,
            _ => significant,
        };
        let whole = if point > 0 { number.spell(0..point) } else { "0".to_owned() };
        let suffix = if is_fixed { String::new() } else { format!("e{exponent:+03}") };
        whole + &self.fraction(&number.spell(point..end)) + &suffix
    }

    fn hexadecimal(&self, real: Real, exponent: i32) -> String {
        let count = real.hexadecimals;
        let dropped = 4 * count.saturating_sub(self.precision.unwrap_or(count));
        let (mantissa, unit) = (u128::from(real.mantissa), 1u128 << dropped);
        let rounded = if dropped == 0 {
            mantissa
        } else {
            (mantissa + unit / 2 - 1 + (mantissa >> dropped & 1)) / unit * unit
        };
        let digits = format!("{:0count$x}", rounded & ((1 << (4 * count)) - 1));
        let digits = digits.trim_end_matches('0');
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let exponent = if mantissa == 0 { 0 } else { exponent + 4 * count as i32 };
        format!("{:x}{}p{exponent:+}", rounded >> (4 * count), self.fraction(&format!("{digits}{zeros}")))
    }

    fn fraction(&self, digits: &str) -> String {
        if digits.is_empty() && !self.is_alternative { String::new() } else { format!(".{digits}") }
    }
}

impl Decimal {
    /// Halving is multiplying by 5 and moving the point.
    fn new(mantissa: u64, exponent: i32) -> Self {
        if mantissa == 0 {
            return Self { digits: Vec::new(), point: 1 };
        }
        let base = BigUint::from(if exponent < 0 { 5u8 } else { 2 });
        let text = (base.pow(exponent.unsigned_abs()) * mantissa).to_string();
        Self {
            digits: text.trim_end_matches('0').into(),
            point: text.len() as i64 + i64::from(exponent.min(0)),
        }
    }

    /// Keeps so many digits.
    fn round(&mut self, count: i64) {
        let Ok(count) = usize::try_from(count) else { return self.digits.clear() };
        let Some(&first_dropped) = self.digits.get(count) else { return };
        let is_tie = first_dropped == b'5' && self.digits.len() == count + 1;
        self.digits.truncate(count);
        let is_odd = self.digits.last().is_some_and(|digit| digit % 2 == 1);
        let rounds_up = first_dropped >= b'5' && (!is_tie || is_odd);
        while self.digits.pop_if(|digit| *digit == if rounds_up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(rounds_up),
            None if rounds_up => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            None => {}
        }
    }

    fn spell(&self, indices: std::ops::Range<i64>) -> String {
        let digit = |index| usize::try_from(index).ok().and_then(|index| self.digits.get(index));
        indices.map(|index| char::from(*digit(index).unwrap_or(&b'0'))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::format::{Directive, Reader};
    use super::Real;

    fn printed(format: &str, number: f64) -> String {
        let codes: Vec<_> = format.chars().map(u32::from).collect();
        let Some(Directive::Conversion { spec, .. }) = Reader(&codes).directive() else { panic!("{format}") };
        spec.real(Real::of_double(number.to_bits()))
    }

    #[test]
    fn digits_are_exact_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let numbers = std::iter::repeat_with(|| f64::from_bits(random.u64(..))).filter(|it| it.is_finite());
        for number in numbers.take(200).chain([f64::MAX, 5e-324, 0.0]) {
            assert_eq!(printed("%.1074f", number), format!("{number:.1074}"));
        }
    }

    #[test]
    fn ties_round_to_even() {
        assert_eq!([0.5, 1.5, 2.5].map(|it| printed("%.0f", it)), ["0", "2", "2"]);
        assert_eq!(printed("%g", 999_999.5), "1e+06");
    }
}
