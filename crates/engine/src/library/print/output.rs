//! What a call prints: its format, with the arguments checked and read.

use pathfold_ir::{FloatKind, Id, Scalar};
use pathfold_smt::{BinaryOp, sign_extend};
use pathfold_wire::Kind;

use super::format::{Directive, Reader, Spec};
use super::real::Real;
use crate::inputs::{FirstUse, Text};
use crate::library::Invocation;
use crate::library::arguments::Variadic;
use crate::library::text::{ByteSet, Letter, Letters, UNLIMITED};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

const WIDEST_FIELD: u64 = 1 << 16;

/// It becomes characters only if the program can see them. Otherwise they are spelled once for a witness.
pub(crate) struct Output(Vec<Field>);

#[derive(Clone)]
struct Field {
    spec: Spec,
    /// The arguments for `*`, which are 32 bits wide.
    width: Option<Word>,
    precision: Option<Word>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Letters(Letters),
    Integer(Word),
    Double(Word),
    LongDouble(u128),
}

impl Output {
    pub(crate) fn of_letters(letters: Letters) -> Self {
        Self(vec![Field::plain(letters)])
    }

    pub(super) fn followed_by(mut self, text: &[u8]) -> Self {
        self.0.push(Field::plain(Letters::of_bytes(text)));
        self
    }

    /// Follows the format that is the argument at `index`. `is_seen` if the program can see the characters.
    pub(super) fn new(machine: &mut Machine, call: &Invocation, index: usize, is_seen: bool) -> Step<Self> {
        let format = machine.string(call.argument(index), call.unit())?;
        let mut arguments = Variadic::new(call, index + 1);
        let Some(codes) = format.known() else {
            return Self::of_unknown_format(machine, call, format, &arguments);
        };
        let (mut reader, mut output) = (Reader(&codes), Self(Vec::new()));
        while !reader.0.is_empty() {
            let (spec, has_width, has_precision) = match reader.directive() {
                Some(Directive::Conversion { spec, has_width_argument, has_precision_argument }) => {
                    (spec, has_width_argument, has_precision_argument)
                }
                Some(Directive::Literal(codes)) => {
                    output.0.push(Field::plain(certain(codes.iter().copied(), 8 * call.unit())));
                    continue;
                }
                None => return machine.unsupported(&format!("a conversion in the format of {}", call.name)),
            };
            let mut star = |is_given: bool| is_given.then(|| arguments.next_word(machine, call, Scalar::INT));
            let (width, precision) = (star(has_width).transpose()?, star(has_precision).transpose()?);
            let mut field = Field { spec, width, precision, content: Content::Letters(Letters::default()) };
            if spec.conversion == b'n' {
                let (target, bits) = (arguments.next(machine, call, Scalar::Pointer)?, spec.bits.min(64));
                let count = output.length(machine)?;
                machine.store(
                    target,
                    Scalar::Int { bits, signed: true },
                    machine.resize(count, bits, false).into(),
                )?;
            } else {
                field.read_content(machine, call, &mut arguments, is_seen)?;
                output.0.push(field);
            }
        }
        Ok(output)
    }

    /// Input that is used as a format is followed as long as it holds no `%`.
    fn of_unknown_format(
        machine: &mut Machine,
        call: &Invocation,
        format: Letters,
        rest: &Variadic,
    ) -> Step<Self> {
        let is_percent = |machine: &Machine, code| machine.is(code, b'%'.into());
        if matches!(*rest, Variadic::Own(index) if index == call.arguments.len()) {
            let lacks_argument = format.0.windows(2).rev().fold(Word::FALSE, |later, pair| {
                let converts =
                    machine.and(pair[1].is_there, ByteSet::of(b"s").contains(machine, pair[1].code));
                machine.ite(is_percent(machine, pair[0].code), converts, later)
            });
            machine.check(Kind::OutOfBounds, lacks_argument, |_, _| {
                format!(
                    "the format of {} comes from input, and can ask for an argument that is missing",
                    call.name
                )
            })?;
        }
        let has_conversion = format.any(machine, |code| is_percent(machine, code));
        machine.leave_out(has_conversion, "a conversion in a format that depends on inputs")?;
        Ok(Self::of_letters(format))
    }

    /// The characters, in pieces that follow each other.
    pub(crate) fn pieces(&self, machine: &mut Machine) -> Step<Vec<Letters>> {
        let mut pieces = Vec::new();
        for field in &self.0 {
            pieces.extend(field.pieces(machine)?);
        }
        Ok(pieces)
    }

    pub(super) fn length(&self, machine: &mut Machine) -> Step<Word> {
        let pieces = self.pieces(machine)?;
        Ok(pieces.iter().fold(Word::size(0), |sum, piece| machine.add(sum, piece.length(machine))))
    }

    /// The bytes for a terminal, which has wide characters in UTF-8.
    pub(crate) fn into_text(self) -> Text {
        let words = self.0.iter().flat_map(Field::words).collect();
        Text::new(words, move |mut values| {
            let mut bytes = Vec::new();
            for field in &self.0 {
                let own = values.split_off(..field.words().count()).unwrap_or_default();
                let is_wide = matches!(&field.content, Content::Letters(it) if it.get(0).code.width() > 8);
                for code in field.spell(own) {
                    match char::from_u32(code).filter(|_| is_wide) {
                        Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                        None => bytes.push(code as u8),
                    }
                }
            }
            bytes
        })
    }
}

impl Field {
    fn plain(letters: Letters) -> Self {
        Self { spec: Spec::default(), width: None, precision: None, content: Content::Letters(letters) }
    }

    fn read_content(
        &mut self,
        machine: &mut Machine,
        call: &Invocation,
        from: &mut Variadic,
        is_seen: bool,
    ) -> Step {
        let Spec { conversion, bits, .. } = self.spec;
        let unit = if bits == 64 { 4 } else { 1 };
        self.content = match conversion {
            b's' => {
                let (address, limit) = (from.next(machine, call, Scalar::Pointer)?, self.take_limit(machine));
                Content::Letters(machine.string_within(address, unit, limit)?)
            }
            b'c' => {
                let code = from.next_word(machine, call, Scalar::INT)?;
                Content::Letters(Letters(vec![Letter::certain(machine.resize(code, 8 * unit, false))]))
            }
            b'p' => {
                let pointer = from.next(machine, call, Scalar::Pointer)?;
                Content::Integer(shown_address(machine, pointer, is_seen)?)
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' => {
                let ty = Scalar::Int { bits: bits.clamp(32, 64), signed: self.spec.is_signed() };
                let value = from.next_word(machine, call, ty)?;
                Content::Integer(machine.resize(value, bits.min(64), false))
            }
            _ if bits == 128 => {
                let value = from.next(machine, call, Scalar::Float(FloatKind::LongDouble))?;
                Content::LongDouble(rustc_apfloat::Float::to_bits(machine.long_double(value)?))
            }
            _ => Content::Double(from.next_word(machine, call, Scalar::Float(FloatKind::Double))?),
        };
        match &self.content {
            Content::Letters(letters) if is_seen && unit != call.unit() => machine.require_ascii(letters),
            _ => Ok(()),
        }
    }

    /// The precision as the most characters of a string. A negative one counts as none.
    fn take_limit(&mut self, machine: &Machine) -> Word {
        let Some(given) = self.precision.take() else {
            return self.spec.precision.take().map_or(UNLIMITED, |most| Word::size(most as u64));
        };
        let is_negative = machine.binary(BinaryOp::Slt, given, Word::new(0, 32));
        machine.ite(is_negative, UNLIMITED, machine.resize(given, 64, false))
    }

    fn words(&self) -> impl Iterator<Item = Word> {
        let (letters, number) = match &self.content {
            Content::Letters(letters) => (Some(letters), None),
            Content::Integer(word) | Content::Double(word) => (None, Some(*word)),
            Content::LongDouble(_) => (None, None),
        };
        [self.width, self.precision, number]
            .into_iter()
            .flatten()
            .chain(letters.into_iter().flat_map(Letters::words))
    }

    /// The specification, given the values of the words. Those of the `*` are taken off.
    fn settled(&self, values: &mut &[u64]) -> Spec {
        let mut star =
            |word: Option<Word>| word.and_then(|_| values.split_off_first()).map(|&it| sign_extend(it, 32));
        let mut spec = self.spec;
        if let Some(width) = star(self.width) {
            spec.is_left_aligned |= width < 0;
            spec.width = width.unsigned_abs() as usize;
        }
        if let Some(precision) = star(self.precision) {
            spec.precision = usize::try_from(precision).ok();
        }
        spec
    }

    fn spell(&self, mut values: &[u64]) -> Vec<u32> {
        let mut spec = self.settled(&mut values);
        spec.width = spec.width.min(WIDEST_FIELD as usize);
        spec.precision = spec.precision.map(|precision| precision.min(WIDEST_FIELD as usize));
        let text = match self.content {
            Content::Letters(_) => return spec.string(Letters::from_values(values).collect()),
            Content::Integer(word) => spec.integer(values[0], word.width()),
            Content::Double(_) => spec.real(Real::of_double(values[0])),
            Content::LongDouble(bits) => spec.real(Real::of_long_double(bits)),
        };
        text.bytes().map(u32::from).collect()
    }

    fn pieces(&self, machine: &mut Machine) -> Step<Vec<Letters>> {
        let stars: Option<Vec<_>> =
            [self.width, self.precision].into_iter().flatten().map(Word::known).collect();
        let Some(spec) = stars.map(|stars| self.settled(&mut &stars[..])) else {
            return machine.unsupported("the text of a field whose width depends on inputs");
        };
        if spec.width.max(spec.precision.unwrap_or(0)) as u64 > WIDEST_FIELD {
            return machine.limit(&format!("a field is wider than {WIDEST_FIELD} characters"));
        }
        let values: Option<Vec<_>> = self.words().map(Word::known).collect();
        match (&self.content, values) {
            (Content::Letters(letters), _) => Ok(spec.padded_pieces(machine, vec![letters.clone()], None)),
            (_, Some(values)) => Ok(vec![certain(self.spell(&values).into_iter(), 8)]),
            (&Content::Integer(value), None) => {
                if spec.conversion == b'p' {
                    machine.leave_out(machine.is(value, 0), "the text of a pointer that may be null")?;
                }
                Ok(spec.integer_pieces(machine, value))
            }
            _ => machine.unsupported("the text of a float that depends on inputs"),
        }
    }
}

fn certain(codes: impl Iterator<Item = u32>, width: u8) -> Letters {
    Letters(codes.map(|code| Letter::certain(Word::new(code.into(), width))).collect())
}

/// An object with an address no longer counts as leaked, so one that is only shown gets a made-up address.
fn shown_address(machine: &mut Machine, pointer: Value, is_seen: bool) -> Step<Word> {
    const MADE_UP: u64 = 0x5555_0000_0000;
    match machine.use_pointer_if(Word::TRUE, pointer, FirstUse::Access, &|_| None)? {
        Value::Pointer(pointer) if !is_seen && !machine.is_real_run() => {
            let address = machine.state.objects[pointer.object].header.address;
            let address = address.unwrap_or(MADE_UP + 0x1000 * pointer.object.index() as u64);
            Ok(machine.add(Word::size(address), machine.offset_of(pointer)))
        }
        pointer => machine.use_value(pointer, 64),
    }
}
