//! The formats of `printf` (C17 7.21.6.1).

/// A conversion whose width and precision are settled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spec {
    pub(super) conversion: u8,
    /// The width of an integer argument. 64 also stands for the `l` of `%ls`, and 128 for `L`.
    pub(super) bits: u8,
    pub(super) is_left_aligned: bool,
    pub(super) pads_with_zeros: bool,
    pub(super) is_alternative: bool,
    /// What comes before a number that is not negative.
    pub(super) positive_sign: &'static str,
    pub(super) width: usize,
    pub(super) precision: Option<usize>,
}

pub(super) enum Directive<'f> {
    Literal(&'f [u32]),
    Conversion {
        spec: Spec,
        has_width_argument: bool,
        has_precision_argument: bool,
    },
    /// Valid for glibc, as `%m` and `%1$d` are.
    Extension,
    Invalid,
}

/// Reads a format, for `scanf` too.
pub(crate) struct Reader<'f>(pub(crate) &'f [u32]);

impl<'f> Reader<'f> {
    /// The next character, if it is one of these.
    pub(crate) fn take(&mut self, choices: &[u8]) -> Option<u8> {
        let first = u8::try_from(*self.0.first()?).ok().filter(|first| choices.contains(first))?;
        self.0 = &self.0[1..];
        Some(first)
    }

    pub(crate) fn number(&mut self) -> Option<usize> {
        let digits = std::iter::from_fn(|| self.take(b"0123456789")).map(|digit| usize::from(digit - b'0'));
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    /// The bits of the integer that a length modifier names. `L` and `ll` are alike to glibc, and give 128.
    pub(crate) fn length(&mut self) -> u8 {
        match self.take(b"hljztqL") {
            None => 32,
            Some(b'h') => self.take(b"h").map_or(16, |_| 8),
            Some(b'L' | b'q') => 128,
            Some(b'l') => self.take(b"l").map_or(64, |_| 128),
            Some(_) => 64,
        }
    }

    /// The letter that ends a conversion, if it is one of these and goes with the length before it.
    pub(crate) fn conversion(&mut self, letters: &[u8], bits: u8) -> Option<u8> {
        let letter = u8::try_from(*self.0.split_off_first()?).ok().filter(|it| letters.contains(it))?;
        let takes_length = match letter.to_ascii_lowercase() {
            b'c' | b's' | b'[' => matches!(bits, 32 | 64),
            b'f' | b'e' | b'g' | b'a' => bits >= 32,
            b'p' => bits == 32,
            _ => true,
        };
        takes_length.then_some(letter)
    }

    /// What has been read since there was this much left.
    pub(crate) fn since(&self, before: &'f [u32]) -> &'f [u32] {
        &before[..before.len() - self.0.len()]
    }

    /// Nothing at the end.
    pub(super) fn directive(&mut self) -> Option<Directive<'f>> {
        let literal = match self.0 {
            [0x25, 0x25, ..] => self.take(b"%").map_or(0, |_| 1),
            _ => self.0.iter().take_while(|&&code| code != u32::from(b'%')).count(),
        };
        if literal > 0 {
            return self.0.split_off(..literal).map(Directive::Literal);
        }
        self.take(b"%")?;
        let mut spec = Spec::default();
        while let Some(flag) = self.take(b"-0#+ '") {
            match flag {
                b'-' => spec.is_left_aligned = true,
                b'0' => spec.pads_with_zeros = true,
                b'#' => spec.is_alternative = true,
                b'+' => spec.positive_sign = "+",
                b' ' if spec.positive_sign.is_empty() => spec.positive_sign = " ",
                _ => {}
            }
        }
        let has_width_argument = self.take(b"*").is_some();
        spec.width = self.number().unwrap_or(0);
        let has_precision = self.take(b".").is_some();
        let has_precision_argument = has_precision && self.take(b"*").is_some();
        spec.precision = has_precision.then(|| self.number().unwrap_or(0));
        spec.bits = self.length();
        if self.take(b"m$IBZ").is_some() {
            return Some(Directive::Extension);
        }
        let Some(conversion) = self.conversion(b"diuoxXbcspnfFeEgGaACS", spec.bits) else {
            return Some(Directive::Invalid);
        };
        spec.conversion = conversion;
        if let b'C' | b'S' = spec.conversion {
            (spec.conversion, spec.bits) = (spec.conversion.to_ascii_lowercase(), 64);
        }
        Some(Directive::Conversion { spec, has_width_argument, has_precision_argument })
    }
}

impl Spec {
    pub(super) fn is_signed(&self) -> bool {
        matches!(self.conversion, b'd' | b'i')
    }

    pub(super) fn base(&self) -> u64 {
        match self.conversion {
            b'b' => 2,
            b'o' => 8,
            b'x' | b'X' | b'p' => 16,
            _ => 10,
        }
    }

    /// What comes before the digits of an integer that is not zero, other than a sign.
    pub(super) fn base_prefix(&self) -> &'static str {
        match (self.conversion, self.is_alternative) {
            (b'p', _) | (b'x', true) => "0x",
            (b'X', true) => "0X",
            (b'b', true) => "0b",
            _ => "",
        }
    }

    /// Whether an integer is widened with zeros and not with spaces.
    pub(super) fn fills_integer(&self) -> bool {
        self.pads_with_zeros && !self.is_left_aligned && self.precision.is_none()
    }
}
