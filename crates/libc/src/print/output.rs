//! What a call prints: its format, with the arguments checked and read.

use pathfold_exec::{FirstUse, Step};
use pathfold_ir::{FloatKind, Id, Operand, Scalar};
use pathfold_smt::{BinaryOp, sign_extend};
use pathfold_state::{Text, Value, Word};
use pathfold_wire::{Kind, Size};

use super::format::{Directive, Reader, Spec};
use super::mismatch::{Arguments, Needed};
use super::piece::{Number, Piece, Printed};
use super::real::Real;
use crate::Call;
use crate::paired::Transcript;
use crate::text::{ByteSet, Letter, Letters, Source, UNLIMITED};

const WIDEST_FIELD: u64 = 1 << 16;
const NAN_AS_TEXT: &str = "the text of this NaN in a comparison";

/// It becomes characters only if the program can see them. Otherwise they are spelled once for a witness.
pub(crate) struct Output {
    fields: Vec<Field>,
    /// The strings that were read for it, if the program can see it.
    pub(super) sources: Vec<Source>,
}

#[derive(Clone)]
struct Field {
    spec: Spec,
    /// The arguments for `*`, which are 32 bits wide.
    width: Option<Word>,
    precision: Option<Word>,
    content: Content,
    /// Whether the argument of a `%s` or `%c` is a literal.
    is_literal: bool,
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
        Self { fields: vec![Field::plain(letters)], sources: Vec::new() }
    }

    pub(super) fn followed_by(mut self, text: &[u8]) -> Self {
        self.fields.push(Field::plain(Letters::of_bytes(text)));
        self
    }

    /// Follows the format that is the argument at `index`. `is_seen` if the program can see the characters.
    pub(super) fn new(call: &mut Call, index: usize, is_seen: bool) -> Step<Self> {
        let format = call.string(call.argument(index), call.unit())?;
        let Some(codes) = format.known() else {
            return Self::of_unknown_format(call, format, &Arguments::after_format(call, index));
        };
        let (mut reader, mut arguments) = (Reader(&codes), Arguments::after_format(call, index));
        let mut output = Self { fields: Vec::new(), sources: Vec::new() };
        let counts = |it| matches!(it, Directive::Conversion { spec: Spec { conversion: b'n', .. }, .. });
        let mut ahead = Reader(&codes);
        let is_seen = is_seen || std::iter::from_fn(|| ahead.directive()).any(counts);
        if is_seen {
            output.sources.push(Source::new(call.argument(index), &format, call.unit(), UNLIMITED));
        }
        loop {
            let before = reader.0;
            let Some(directive) = reader.directive() else { return Ok(output) };
            arguments.conversion = reader.since(before);
            let width = 8 * call.unit();
            let literal = |codes: &[u32]| Field::plain(certain(codes.iter().copied(), width));
            match directive {
                Directive::Literal(codes) => output.fields.push(literal(codes)),
                Directive::Invalid => {
                    arguments.report_invalid(call)?;
                    output.fields.push(literal(arguments.conversion));
                }
                Directive::Extension => {
                    return call.unsupported(&format!("a conversion in the format of {}", call.name));
                }
                Directive::Conversion { spec, has_width_argument, has_precision_argument } => {
                    let mut star = |is_given: bool| is_given.then(|| arguments.next_word(call, Scalar::INT));
                    let width = star(has_width_argument).transpose()?;
                    let precision = star(has_precision_argument).transpose()?;
                    let field = Field { spec, width, precision, ..literal(&[]) };
                    output.convert(call, field, &mut arguments, is_seen)?;
                }
            }
        }
    }

    /// Takes the argument of a field.
    fn convert(&mut self, call: &mut Call, mut field: Field, from: &mut Arguments, is_seen: bool) -> Step {
        let Spec { conversion, bits, .. } = field.spec;
        let unit = if bits == 64 { 4 } else { 1 };
        field.is_literal = b"sc".contains(&conversion) && from.index().is_some_and(|it| is_literal(call, it));
        field.content = match conversion {
            b'n' => {
                let ty = Needed::integer(bits, true);
                let (target, count) = (from.next(call, Needed::PointerTo(ty))?, self.length(call)?);
                return call.store(target, ty, call.resize(count, ty.bits(), false).into());
            }
            b's' => {
                let address = from.next(call, Needed::PointerTo(Needed::integer(8 * unit, true)))?;
                let limit = field.take_limit(call);
                let is_whole = unit == 1 && limit == UNLIMITED;
                if is_whole && matches!(call.name, "sprintf" | "vsprintf") {
                    let used = self.length(call)?;
                    call.check_room_for_input(call.argument(0), used, address)?;
                }
                let letters = match is_whole && !is_seen {
                    true => call.string_to_print(address)?,
                    false => call.string_within(address, unit, limit)?,
                };
                self.sources.extend(is_seen.then(|| Source::new(address, &letters, unit, limit)));
                Content::Letters(letters)
            }
            b'c' => {
                let code = from.next_word(call, Scalar::INT)?;
                Content::Letters(Letters(vec![Letter::certain(call.resize(code, 8 * unit, false))]))
            }
            b'p' => {
                let pointer = from.next(call, Needed::Value(Scalar::Pointer))?;
                Content::Integer(shown_address(call, pointer, is_seen)?)
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' => {
                let value = from.next_word(call, Needed::integer(bits.max(32), field.spec.is_signed()))?;
                Content::Integer(call.resize(value, bits.min(64), false))
            }
            _ if bits == 128 => {
                let value = from.next(call, Needed::Value(Scalar::Float(FloatKind::LongDouble)))?;
                Content::LongDouble(rustc_apfloat::Float::to_bits(call.long_double(value)?))
            }
            _ => Content::Double(from.next_word(call, Scalar::Float(FloatKind::Double))?),
        };
        if let (Content::Letters(letters), true) = (&field.content, is_seen && unit != call.unit()) {
            call.require_ascii(letters)?;
        }
        self.fields.push(field);
        Ok(())
    }

    /// Input that is used as a format is followed as long as it holds no `%`.
    fn of_unknown_format(call: &mut Call, format: Letters, rest: &Arguments) -> Step<Self> {
        let is_percent = |call: &Call, code| call.is(code, b'%'.into());
        if rest.index() == Some(call.arguments.len()) {
            let lacks_argument = format.0.windows(2).rev().fold(Word::FALSE, |later, pair| {
                let converts = call.and(pair[1].is_there, ByteSet::of(b"s").contains(call, pair[1].code));
                call.ite(is_percent(call, pair[0].code), converts, later)
            });
            let name = call.name;
            call.check(Kind::OutOfBounds, lacks_argument, |_, _| {
                format!("the format of {name} comes from input, and can ask for an argument that is missing")
            })?;
        }
        let has_conversion = format.any(call, |code| is_percent(call, code));
        call.leave_out(has_conversion, "a conversion in a format that depends on inputs")?;
        Ok(Self::of_letters(format))
    }

    /// The characters, in pieces that follow each other.
    pub(crate) fn pieces(&self, call: &mut Call) -> Step<Vec<Letters>> {
        let mut pieces = Vec::new();
        for field in &self.fields {
            pieces.extend(field.pieces(call)?);
        }
        Ok(pieces)
    }

    pub(super) fn length(&self, call: &mut Call) -> Step<Word> {
        let pieces = self.pieces(call)?;
        Ok(pieces.iter().fold(Word::size(0), |sum, piece| call.add(sum, piece.length(call))))
    }

    /// Adds it to what a program of a comparison has printed.
    pub(crate) fn transcribe(&self, call: &mut Call) -> Step {
        let is_constant = is_literal(call, 0);
        let mut pieces = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let is_text = is_constant || index > 0 || call.name.contains("printf");
            field.transcribe(
                call,
                field.is_literal || (is_text && field.spec.conversion == 0),
                &mut pieces,
            )?;
        }
        call.escape()?;
        call.spend(pieces.len() as u64);
        Transcript::of(call.path()).add_pieces(call.path(), pieces);
        Ok(())
    }

    /// The bytes for a terminal, which has wide characters in UTF-8.
    pub(crate) fn into_text(self) -> Text {
        let words = self.fields.iter().flat_map(Field::words).collect();
        Text::new(words, move |mut values| {
            let mut bytes = Vec::new();
            for field in &self.fields {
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
        Self {
            spec: Spec::default(),
            width: None,
            precision: None,
            content: Content::Letters(letters),
            is_literal: false,
        }
    }

    /// The precision as the most characters of a string. A negative one counts as none.
    fn take_limit(&mut self, call: &Call) -> Word {
        let Some(given) = self.precision.take() else {
            return self.spec.precision.take().map_or(UNLIMITED, |most| Word::size(most as u64));
        };
        let is_negative = call.binary(BinaryOp::Slt, given, Word::new(0, 32));
        call.ite(is_negative, UNLIMITED, call.resize(given, 64, false))
    }

    fn is_nan(&self) -> bool {
        match self.content {
            Content::Double(word) => word.known().is_some_and(|bits| Real::of_double(bits).is_nan()),
            Content::LongDouble(bits) => Real::of_long_double(bits).is_nan(),
            _ => false,
        }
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

    fn transcribe(&self, call: &mut Call, is_literal: bool, pieces: &mut Vec<Piece>) -> Step {
        let stars = [self.width, self.precision].into_iter().flatten().map(|star| each_value(call, star));
        let (spec, at) = (self.settled(&mut &stars.collect::<Step<Vec<_>>>()?[..]), call.span());
        if spec.width.max(spec.precision.unwrap_or(0)) as u64 > WIDEST_FIELD {
            return call.limit(&format!("a field is wider than {WIDEST_FIELD} characters"));
        }
        let byte = |code, is_literal| Piece { what: Printed::Byte(code), at, is_literal };
        match self.content {
            Content::Letters(ref letters) => {
                if letters.0.iter().any(|it| it.is_there != Word::TRUE || it.code.width() > 8) {
                    return call.unsupported("wide characters in a comparison");
                }
                let start = pieces.len();
                pieces.extend(
                    letters.0.iter().map(|it| byte(it.code, is_literal && it.code.known().is_some())),
                );
                let place = if spec.is_left_aligned { pieces.len() } else { start };
                let space = byte(Word::new(b' '.into(), 8), true);
                pieces.splice(place..place, vec![space; spec.width.saturating_sub(letters.0.len())]);
            }
            _ if spec.conversion == b'p' => return call.unsupported("printing an address in a comparison"),
            Content::Integer(value) | Content::Double(value) => {
                pieces.push(Piece { what: Printed::Number(Number { spec, value }), at, is_literal });
            }
            Content::LongDouble(_) if self.is_nan() => return call.unsupported(NAN_AS_TEXT),
            Content::LongDouble(bits) => {
                let text = spec.real(Real::of_long_double(bits));
                pieces.extend(text.bytes().map(|it| byte(Word::new(it.into(), 8), it == b' ')));
            }
        }
        Ok(())
    }

    fn pieces(&self, call: &mut Call) -> Step<Vec<Letters>> {
        let stars: Option<Vec<_>> =
            [self.width, self.precision].into_iter().flatten().map(Word::known).collect();
        let Some(spec) = stars.map(|stars| self.settled(&mut &stars[..])) else {
            return call.unsupported("the text of a field whose width depends on inputs");
        };
        if spec.width.max(spec.precision.unwrap_or(0)) as u64 > WIDEST_FIELD {
            return call.limit(&format!("a field is wider than {WIDEST_FIELD} characters"));
        }
        let values: Option<Vec<_>> = self.words().map(Word::known).collect();
        match (&self.content, values) {
            (Content::Letters(letters), _) => Ok(spec.padded_pieces(call, vec![letters.clone()], None)),
            _ if call.is_paired() && self.is_nan() => call.unsupported(NAN_AS_TEXT),
            (_, Some(values)) => Ok(vec![certain(self.spell(&values).into_iter(), 8)]),
            (&Content::Integer(value), None) => {
                if spec.conversion == b'p' {
                    call.leave_out(call.is(value, 0), "the text of a pointer that may be null")?;
                }
                Ok(spec.integer_pieces(call, value))
            }
            _ => call.unsupported("the text of a float that depends on inputs"),
        }
    }
}

fn is_literal(call: &Call, argument: usize) -> bool {
    match call.site.arguments.get(argument).map(|it| it.value) {
        Some(Operand::Global(global)) => call.program.globals[global].name.is_none(),
        operand => matches!(operand, Some(Operand::Constant(_))),
    }
}

/// Forks on the argument of a `*`, up to the run's bound.
fn each_value(call: &mut Call, star: Word) -> Step<u64> {
    if let Some(bits) = star.known() {
        return Ok(bits);
    }
    let most = 2 * call.bound(Size::Characters).min(64);
    let shifted = call.add(star, Word::new(most, 32));
    call.keep_within(Size::Characters, most, call.below(Word::new(2 * most, 32), shifted))?;
    let values =
        Vec::from_iter((0..=most as i64).chain(-(most as i64)..0).map(|it| (it.to_string(), it as u64)));
    Ok(values[call.outcome(&Vec::from_iter(values.iter().map(|it| (&*it.0, call.is(star, it.1)))))?].1
        & u64::from(u32::MAX))
}

fn certain(codes: impl Iterator<Item = u32>, width: u8) -> Letters {
    Letters(codes.map(|code| Letter::certain(Word::new(code.into(), width))).collect())
}

/// An object with an address no longer counts as leaked, so one that is only shown gets a made-up address.
fn shown_address(call: &mut Call, pointer: Value, is_seen: bool) -> Step<Word> {
    const MADE_UP: u64 = 0x5555_0000_0000;
    match call.use_pointer_if(Word::TRUE, pointer, FirstUse::Access, &|_| None)? {
        Value::Pointer(pointer) if !is_seen && !call.is_real_run() => {
            let address = call.peek(pointer.object).header.address;
            let address = address.unwrap_or(MADE_UP + 0x1000 * pointer.object.index() as u64);
            Ok(call.add(Word::size(address), call.offset_of(pointer)))
        }
        pointer => call.use_value(pointer, 64),
    }
}
