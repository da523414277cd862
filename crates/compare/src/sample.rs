//! One input for both programs, in parts that can be changed, and how ordinary it is.

use pathfold_exec::{Example, Path};
use pathfold_ir::{FloatKind, IntKind};
use pathfold_libc::paired::{Item, Notation, Transcript};
use pathfold_smt::BinaryOp;
use pathfold_state::{InputType, Word};
use pathfold_wire::{Input, Witness};

use crate::output::is_within;

/// The characters that read best, in order.
pub(crate) const PLAIN_BYTES: &[u8] = b"ab12c30AB \n";

#[derive(Clone, PartialEq)]
pub(crate) struct Sample {
    pub(crate) stdin: Vec<Atom>,
    /// Each with its value, unless that is a pointer or a choice.
    pub(crate) inputs: Vec<(Input, Option<Atom>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Atom {
    Integer {
        value: i128,
        base: u8,
    },
    /// With its width.
    Real(f64, u8),
    Byte(u8),
    /// White space that only separates.
    Gap(u8),
}

/// How far an input is from small and ordinary. One unit is about half a short number, or half a letter.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Cost {
    pub(crate) units: u64,
    magnitude: f64,
    /// Smaller numbers come first.
    disorder: f64,
}

impl Sample {
    pub(crate) fn of(path: &Path, example: &Example) -> Self {
        let atom = |item: &Item| match *item {
            Item::Byte(byte) => Some(Atom::Byte(example.get(path, byte) as u8)),
            Item::Gap(byte) => byte.map(Atom::Gap),
            Item::Number(word, Notation::Integer { base, is_signed }) => {
                Some(Atom::Integer { value: example.integer(path, word, is_signed), base })
            }
            Item::Number(word, Notation::Real) => Some(Atom::real(example.get(path, word), word.width())),
            Item::Broken(_) => Some(Atom::Byte(b'-')),
            Item::Break | Item::End => None,
        };
        let items = Transcript::of(path).items(path);
        let mut stdin = Vec::from_iter(items.iter().filter_map(atom));
        stdin.extend(matches!(items.last(), Some(Item::Number(..))).then_some(Atom::Gap(b'\n')));
        Self { stdin, inputs: Vec::new() }.with_inputs(path.witness(example).inputs)
    }

    pub(crate) fn with_inputs(self, inputs: Vec<Input>) -> Self {
        let atom = |input: &Input| match input.ty.as_str() {
            ty if ty.contains('*') || ty.is_empty() || input.source == "the compiler" => None,
            "float" => input.value.parse::<f32>().ok().map(|it| Atom::Real(it.into(), 32)),
            "double" => input.value.parse().ok().map(|it| Atom::Real(it, 64)),
            "char" => input.value.parse::<i8>().ok().map(|it| Atom::Byte(it as u8)),
            _ => input.value.parse().ok().map(|value| Atom::Integer { value, base: 10 }),
        };
        // A concrete run tries the orders of evaluation by itself.
        let inputs = inputs.iter().filter(|it| !it.name.starts_with("right-to-left order"));
        Self { inputs: inputs.map(|input| (input.clone(), atom(input))).collect(), ..self }
    }

    pub(crate) fn witness(&self) -> Witness {
        let mut witness = Witness::default();
        witness.stdin = self.stdin.iter().flat_map(|it| it.bytes()).collect();
        for (input, atom) in &self.inputs {
            let mut input = input.clone();
            match *atom {
                Some(Atom::Byte(byte)) => input.value = (byte as i8).to_string(),
                Some(atom) => input.value = String::from_utf8_lossy(&atom.bytes()).into_owned(),
                None => {}
            }
            witness.inputs.push(input);
        }
        witness
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.stdin.iter().copied().chain(self.inputs.iter().filter_map(|it| it.1))
    }

    pub(crate) fn atoms_mut(&mut self) -> impl Iterator<Item = &mut Atom> {
        self.stdin.iter_mut().chain(self.inputs.iter_mut().filter_map(|it| it.1.as_mut()))
    }

    pub(crate) fn ends_line(&self) -> bool {
        matches!(self.stdin.last(), Some(Atom::Byte(b'\n') | Atom::Gap(b'\n')))
    }

    pub(crate) fn cost(&self) -> Cost {
        let mut cost = Cost::default();
        for (index, atom) in self.atoms().enumerate() {
            cost.units += atom.units();
            cost.magnitude += atom.magnitude();
            cost.disorder += atom.magnitude() / (index + 1) as f64;
        }
        // A newline is at home only in stdin.
        cost.units += 6 * self.inputs.iter().filter(|it| it.1 == Some(Atom::Byte(b'\n'))).count() as u64;
        for (input, _) in self.inputs.iter().filter(|it| it.1.is_none()) {
            cost.units += match (input.ty.contains('*'), input.value.as_str()) {
                (true, "0") => 8,
                (true, "1") if input.ty.starts_with("char") => 4,
                (true, _) => 0,
                (false, _) => 40,
            };
        }
        if self.inputs.is_empty() || !self.stdin.is_empty() {
            let is_blank =
                |it: &Atom| matches!(it, Atom::Byte(byte) | Atom::Gap(byte) if byte.is_ascii_whitespace());
            cost.units += if self.stdin.last() == Some(&Atom::Byte(b'\n')) {
                0
            } else {
                3 + 3 * u64::from(!self.ends_line())
            } + 5 * u64::from(self.stdin.iter().all(is_blank));
        }
        cost
    }
}

impl Atom {
    fn real(bits: u64, width: u8) -> Self {
        Self::Real(if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }, width)
    }

    pub(crate) fn bytes(self) -> Vec<u8> {
        match self {
            Self::Byte(byte) | Self::Gap(byte) => return vec![byte],
            Self::Integer { value, base } => {
                let (sign, magnitude) = (if value < 0 { "-" } else { "" }, value.unsigned_abs() as u64);
                sign.to_owned() + &Notation::Integer { base, is_signed: false }.text(magnitude, 64)
            }
            Self::Real(value, 32) => Notation::Real.text((value as f32).to_bits().into(), 32),
            Self::Real(value, _) => Notation::Real.text(value.to_bits(), 64),
        }
        .into_bytes()
    }

    /// Zero and negative numbers are edge cases, which show a mistake less well than 1 does.
    fn units(self) -> u64 {
        let text = self.bytes();
        match self {
            Self::Gap(_) => 0,

            Self::Byte(byte) if byte.is_ascii_alphanumeric() => 2,
            Self::Byte(b' '..=b'~' | b'\n') => 3,
            Self::Byte(b'\t') => 12,
            Self::Byte(_) => 40,
            Self::Real(..) if text.iter().any(u8::is_ascii_alphabetic) => 40 + text.len() as u64,
            _ if text == b"0" => 5,
            _ => {
                4 * text.iter().filter(|it| it.is_ascii_digit()).count() as u64
                    + 5 * u64::from(text[0] == b'-')
                    - 2
            }
        }
    }

    fn magnitude(self) -> f64 {
        match self {
            Self::Gap(_) => 0.0,
            Self::Byte(byte) => {
                PLAIN_BYTES.iter().position(|&it| it == byte).unwrap_or(PLAIN_BYTES.len() + usize::from(byte))
                    as f64
            }
            Self::Integer { value, .. } => value.unsigned_abs() as f64,
            Self::Real(value, _) => value.abs().min(f64::from(f32::MAX)),
        }
    }
}

/// Conditions on the path's inputs, from the most ordinary to any.
pub(crate) fn tiers(path: &Path) -> Vec<Word> {
    let tier = |least: i64, most: u64, fraction_bits: u8| {
        let inputs = path.inputs().filter(|it| it.value.known().is_none());
        inputs.fold(Word::TRUE, |all, input| {
            let (value, word) = (input.value, |bits: u64| Word::new(bits, input.value.width()));
            let is_ordinary = match input.ty {
                InputType::Int(IntKind::Char) => is_within(path, value, b' ', b'~'),
                InputType::Int(IntKind::UnsignedChar) if input.source.is_empty() => {
                    path.or(is_within(path, value, b' ', b'~'), path.is(value, b'\n'.into()))
                }
                InputType::Int(kind) if kind.bits() == 8 && most > 100 => Word::TRUE,
                InputType::Int(kind) if kind.is_signed() => path.and(
                    path.binary(BinaryOp::Sle, word(least as u64), value),
                    path.binary(BinaryOp::Sle, value, word(most)),
                ),
                InputType::Int(_) => {
                    path.and(path.at_most(word(least.max(0) as u64), value), path.at_most(value, word(most)))
                }
                InputType::Pointer(_) | InputType::Array(_) => path.at_most(value, word(most)),
                InputType::Float(kind) => {
                    let (bits, digits): (fn(f64) -> u64, _) = match kind {
                        FloatKind::Float => (|it| (it as f32).to_bits().into(), 23),
                        _ => (f64::to_bits, 52),
                    };
                    let size = if least > 0 {
                        value
                    } else {
                        path.and(value, word(pathfold_smt::mask(value.width() - 1)))
                    };
                    let is_moderate = path.and(
                        path.at_most(word(bits(if least > 0 { 1.0 } else { 0.25 })), size),
                        path.at_most(size, word(bits(most as f64))),
                    );
                    let is_short = path.is(path.extract(value, 0, digits - fraction_bits), 0);
                    path.and(
                        is_short,
                        path.or(is_moderate, path.and(Word::truth(least <= 0), path.is(value, 0))),
                    )
                }
            };
            path.and(all, is_ordinary)
        })
    };
    let mut tiers = vec![tier(1, 9, 2), tier(-9, 9, 4), tier(-9999, 9999, 14), Word::TRUE];
    tiers.dedup();
    tiers
}
