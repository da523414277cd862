//! `scanf` on the input that two programs share. A number is one item of that, which is only spelled out if a
//! program reads it in another way than the reference has.

use pathfold_exec::{END_OF_INPUT, Step};
use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::UnaryOp;
use pathfold_state::{InputType, Value, Word};

use super::format::{Conversion, Directive, Field};
use super::unseen::Met;
use super::{number, settled};
use crate::paired::input::note_plain_spelling;
use crate::paired::{Demand, Item, Notation, SharedInput};
use crate::text::{ByteSet, Letter, Letters, Places, Tape, UNLIMITED};
use crate::{Call, MINUS_ONE};

pub(super) fn scan(call: &mut Call, mut input: SharedInput, directives: &[Directive]) -> Step<Value> {
    let mut assigned = 0;
    for (index, directive) in directives.iter().enumerate() {
        let met = match directive {
            Directive::Space => {
                input.change(call, |it| _ = it.skips.get_or_insert(if index == 0 { b'\n' } else { b' ' }));
                continue;
            }
            Directive::Invalid => break,
            Directive::Count(..) => return call.unsupported("%n in a comparison"),
            Directive::Literal(byte) => {
                let labels = [&*directive.outcome(), Directive::MISMATCH];
                let letters = input.take(call, ByteSet::of(&[*byte]), Word::size(1), labels)?;
                met(call, &input, !letters.0.is_empty())
            }
            Directive::Field(field) => {
                input.name = field.target.as_ref().map_or("skipped", |target| &target.name).to_owned();
                read_field(call, &input, field)?
            }
        };
        if met != Met::Match {
            let is_at_end = met == Met::End && assigned == 0;
            call.keep_to_valid_input(!directives[index..].iter().any(Directive::assigns), is_at_end)?;
            return Ok(if is_at_end { MINUS_ONE } else { Value::Known(assigned) });
        }
        assigned += u64::from(directive.assigns());
    }
    Ok(Value::Known(assigned))
}

fn met(call: &mut Call, input: &SharedInput, has_matched: bool) -> Met {
    match () {
        _ if has_matched => Met::Match,
        _ if input.reader(call).ahead.is_empty() => Met::End,
        _ => Met::Mismatch,
    }
}

fn read_field(call: &mut Call, input: &SharedInput, field: &Field) -> Step<Met> {
    let limit = field.width.map_or(UNLIMITED, Word::size);
    let notation = match field.conversion {
        Conversion::Letters { set, .. } => {
            let letters = input.take(call, set, limit, ["more of the field", "the field's end"])?;
            field.store_letters(call, &letters)?;
            return Ok(met(call, input, !letters.0.is_empty()));
        }
        Conversion::Real(FloatKind::LongDouble) => {
            return call.unsupported("reading a long double in a comparison");
        }
        Conversion::Real(_) => Notation::Real,
        Conversion::Integer { base, is_signed, .. } => Notation::Integer { base, is_signed },
    };
    input.skip_space(call)?;
    if field.width.is_none() && input.reader(call).ahead.is_empty() {
        if input.next_item(call).is_none() && call.is_reference() {
            add_number(call, input, field, notation)?;
        }
        match input.next_item(call) {
            Some(Item::Number(value, own))
                if let Some(value) = converted(call, value, own, field, notation)? =>
            {
                let has_looked = call.mentions(&["feof"]);
                input.change(call, |it| (it.next, it.has_looked) = (it.next + 1, has_looked));
                return field.store_number(call, Word::TRUE, value.into()).and(Ok(Met::Match));
            }
            Some(Item::Broken(own)) if own == notation => {
                input.change(call, |it| (it.next, it.has_looked) = (it.next + 1, true));
                return Ok(Met::Mismatch);
            }
            _ => {}
        }
    }
    parse_number(call, input, field, notation, limit)
}

/// The reference finds a number, something else or the end.
fn add_number(call: &mut Call, input: &SharedInput, field: &Field, notation: Notation) -> Step {
    let (demand, ends) = (call.demand(), input.roll(call, |dice, items| dice.ends(items)));
    let outcomes = [
        (field.outcome(), demand == Demand::Match || ends != Some(true)),
        (Directive::MISMATCH, demand == Demand::Nothing && ends.is_none()),
        (END_OF_INPUT, demand != Demand::Match && ends != Some(false)),
    ];
    let item = match call.outcome(&outcomes.map(|(label, is_possible)| (label, Word::truth(is_possible))))? {
        0 => Item::Number(new_number(call, input, field.conversion), notation),
        1 if call
            .variation(&[("another character", Word::TRUE), ("a number that breaks off", Word::TRUE)])?
            == 0 =>
        {
            return input.add_byte(call, starts(notation).complement());
        }
        1 => {
            input.add(call, Item::Broken(notation));
            Item::Break
        }
        _ => Item::End,
    };
    input.add(call, item);
    Ok(())
}

/// Any value of the type, but no infinity and no NaN.
fn new_number(call: &mut Call, input: &SharedInput, conversion: Conversion) -> Word {
    let width = conversion.stored().bits();
    if let Conversion::Integer { bits, is_signed, .. } = conversion {
        return match input.roll(call, |dice, items| dice.integer(items)) {
            Some(number) => Word::new(if is_signed { number as u64 } else { number.unsigned_abs() }, width),
            None => call.hidden_input(input.name.clone(), InputType::Int(number::kind_of(bits, is_signed))),
        };
    }
    let bits = |real: f64| if width == 32 { (real as f32).to_bits().into() } else { real.to_bits() };
    if let Some(real) = input.roll(call, |dice, items| dice.real(items)) {
        return Word::new(bits(real), width);
    }
    let kind = if width == 32 { FloatKind::Float } else { FloatKind::Double };
    let value = call.hidden_input(input.name.clone(), InputType::Float(kind));
    call.constrain(call.below(call.extract(value, 0, width - 1), Word::new(bits(f64::INFINITY), width - 1)));
    value
}

/// What a field makes of a number that the reference has read. Nothing if that takes its characters.
fn converted(
    call: &mut Call,
    value: Word,
    from: Notation,
    field: &Field,
    to: Notation,
) -> Step<Option<Word>> {
    use Notation::{Integer, Real};
    let width = field.conversion.stored().bits();
    let wide = |call: &Call, is_signed| call.resize(value, 64, is_signed);
    let converted = match (from, to) {
        // Past the largest long, the signed and the unsigned conversions saturate differently.
        (Integer { base, is_signed }, Integer { base: own, .. })
            if base == own && (from == to || value.width() < 64) =>
        {
            return Ok(Some(wide(call, is_signed)));
        }
        (Real, Real) if value.width() == width => return Ok(Some(value)),
        _ if value.known().is_some() => return Ok(None),
        (Integer { base: 0 | 10, is_signed }, Integer { base: 0 | 10, .. }) => wide(call, is_signed),
        (Integer { base: 0 | 10, is_signed }, Real) => call.unary(
            if is_signed { UnaryOp::SignedToFloat } else { UnaryOp::UnsignedToFloat },
            value,
            width,
        ),
        (Real, Real) => call.unary(UnaryOp::FloatToFloat, value, width),
        _ => return Ok(None),
    };
    note_plain_spelling(call).and(Ok(Some(converted)))
}

fn starts(notation: Notation) -> ByteSet {
    ByteSet::SIGN.with(match notation {
        Notation::Integer { base: 0, .. } => ByteSet::DIGIT,
        Notation::Integer { base, .. } => ByteSet::digits(base),
        Notation::Real => ByteSet::DIGIT.with(ByteSet::of(b".iInN")),
    })
}

/// Reads a number from characters: all that may belong to it are looked at, and then parsed as settled text.
fn parse_number(
    call: &mut Call,
    input: &SharedInput,
    field: &Field,
    notation: Notation,
    limit: Word,
) -> Step<Met> {
    let labels = ["more of a number", "no more of a number"];
    if input.run(call, starts(notation), Word::size(1), labels)?.is_empty() {
        return Ok(met(call, input, false));
    }
    let parts = match field.conversion.stored() {
        Scalar::Float(_) => ByteSet::LETTER.with(ByteSet::of(b".")),
        _ if matches!(notation, Notation::Integer { base: 8 | 10, .. }) => ByteSet::NONE,
        _ => ByteSet::digits(16).with(ByteSet::of(b"xX")),
    };
    let showed_end = input.reader(call).shows_end;
    let bytes = input.run(call, starts(notation).with(parts), limit, labels)?;
    let mut tape = Tape::new(Letters(bytes.iter().copied().map(Letter::certain).collect()));
    let ([matched, failed], _) = settled::read_field(call, &mut tape, &Places::start(), field)?;
    let stops = matched.0.iter().map(|it| (it, true)).chain(failed.0.iter().map(|it| (it, false)));
    let stops = Vec::from_iter(stops.map(|(&(count, condition), is_match)| {
        let label =
            if is_match { format!("a number of length {count}") } else { Directive::MISMATCH.to_owned() };
        (label, condition, count, is_match)
    }));
    let &(.., count, is_match) =
        &stops[call.outcome(&Vec::from_iter(stops.iter().map(|it| (&*it.0, it.1))))?];
    input.consume(call, count);
    input.change(call, |it| (it.shows_end, it.has_looked) = (showed_end, true));
    Ok(if is_match { Met::Match } else { Met::Mismatch })
}
