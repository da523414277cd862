//! Formatting values that are known.

use pathfold_smt::sign_extend;

use super::format::Spec;

impl Spec {
    pub(super) fn integer(&self, bits: u64, width: u8) -> String {
        if (self.conversion, bits) == (b'p', 0) {
            return self.padded("", "(nil)", false);
        }
        let signed = sign_extend(bits, width);
        let (sign, magnitude) = match self.is_signed() {
            true => (if signed < 0 { "-" } else { self.positive_sign }, signed.unsigned_abs()),
            false => (if bits == 0 { "" } else { self.base_prefix() }, bits),
        };
        let digits = match self.conversion {
            _ if magnitude == 0 => String::new(),
            b'b' => format!("{magnitude:b}"),
            b'o' => format!("{magnitude:o}"),
            b'x' | b'p' => format!("{magnitude:x}"),
            b'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };
        let least_zeros = usize::from(self.conversion == b'o' && self.is_alternative);
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros);
        self.padded(sign, &("0".repeat(zeros) + &digits), self.fills_integer())
    }

    /// A number in its field. Zeros go after its prefix.
    pub(super) fn padded(&self, prefix: &str, body: &str, with_zeros: bool) -> String {
        let padding = |filler: &str| filler.repeat(self.width.saturating_sub(prefix.len() + body.len()));
        match () {
            _ if self.is_left_aligned => [prefix, body, &padding(" ")].concat(),
            _ if with_zeros => [prefix, &padding("0"), body].concat(),
            _ => [&padding(" "), prefix, body].concat(),
        }
    }

    pub(super) fn string(&self, mut codes: Vec<u32>) -> Vec<u32> {
        let padding = std::iter::repeat_n(b' '.into(), self.width.saturating_sub(codes.len()));
        let at = if self.is_left_aligned { codes.len() } else { 0 };
        codes.splice(at..at, padding);
        codes
    }
}
