//! Classes and cases of characters in the "C" locale (C17 7.4, 7.30). Each is one term, without a fork.

use pathfold_exec::Step;
use pathfold_ir::Scalar;
use pathfold_state::cell::{CLASS_TABLE, Cell, LOWER_TABLE, UPPER_TABLE};
use pathfold_state::{ObjectId, Pointer, Value, Word};
use pathfold_wire::Kind;

use super::Model;
use super::text::ByteSet;
use crate::Call;

const ALPHANUMERIC: ByteSet = ByteSet::LETTER.with(ByteSet::DIGIT);
const GRAPHIC: ByteSet = ByteSet::range(b'!', b'~');

/// Each class with what glibc gives for its members, so that code which expects 1 fails as it would there.
const CLASSES: [(&str, ByteSet, u64); 12] = [
    ("upper", ByteSet::UPPER, 0x100),
    ("lower", ByteSet::LOWER, 0x200),
    ("alpha", ByteSet::LETTER, 0x400),
    ("digit", ByteSet::DIGIT, 0x800),
    ("xdigit", ByteSet::digits(16), 0x1000),
    ("space", ByteSet::SPACE, 0x2000),
    ("print", ByteSet::range(b' ', b'~'), 0x4000),
    ("graph", GRAPHIC, 0x8000),
    ("blank", ByteSet::of(b" \t"), 0x1),
    ("cntrl", ByteSet::range(0, 31).with(ByteSet::of(&[127])), 0x2),
    ("punct", GRAPHIC.without(ALPHANUMERIC), 0x4),
    ("alnum", ALPHANUMERIC, 0x8),
];

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "tolower" => |call| map(call, lower_entry),
        "toupper" => |call| map(call, upper_entry),
        "towlower" => |call| map(call, lower_case),
        "towupper" => |call| map(call, upper_case),
        "isascii" => |call| map(call, |call, code| call.resize(is_ascii(call, code), 32, false)),
        "toascii" => |call| map(call, |call, code| call.and(code, Word::new(127, 32))),
        "btowc" | "wctob" => {
            |call| map(call, |call, code| call.ite(is_ascii(call, code), code, Word::new(u64::MAX, 32)))
        }
        "wctype" => class_by_name,
        "iswctype" => is_in_given_class,
        "__ctype_b_loc" => |call| table(call, CLASS_TABLE, 2, class_bits),
        "__ctype_tolower_loc" => |call| table(call, LOWER_TABLE, 4, lower_entry),
        "__ctype_toupper_loc" => |call| table(call, UPPER_TABLE, 4, upper_entry),
        _ if class_of(name).is_some() => is_in_class,
        _ => return None,
    })
}

fn class_of(function: &str) -> Option<(ByteSet, u64)> {
    let class = function.strip_prefix("isw").or(function.strip_prefix("is"))?;
    CLASSES.iter().find(|it| it.0 == class).map(|it| (it.1, it.2))
}

fn is_in_class(call: &mut Call) -> Step<Value> {
    let (set, bit) = class_of(call.name).unwrap_or((ByteSet::NONE, 0));
    let code = call.integer_argument(0, Scalar::INT)?;
    if !call.name.starts_with("isw") {
        // C17 7.4p1 allows only EOF and the unsigned chars. glibc's table also has the negative chars.
        let is_in_table = call.below(call.add(code, Word::new(128, 32)), Word::new(384, 32));
        let name = call.name;
        call.check(Kind::OutOfBounds, call.not(is_in_table), |path, example| {
            format!("{name} is given {}, which is not a character", example.signed(path, code))
        })?;
    }
    Ok(call.ite(set.contains(call, code), Word::new(bit, 32), Word::new(0, 32)).into())
}

fn map(call: &mut Call, mapping: fn(&Call, Word) -> Word) -> Step<Value> {
    let code = call.integer_argument(0, Scalar::INT)?;
    Ok(mapping(call, code).into())
}

pub(super) fn lower_case(call: &Call, code: Word) -> Word {
    call.ite(ByteSet::UPPER.contains(call, code), call.add(code, Word::new(32, code.width())), code)
}

fn upper_case(call: &Call, code: Word) -> Word {
    call.ite(ByteSet::LOWER.contains(call, code), call.sub(code, Word::new(32, code.width())), code)
}

fn lower_entry(call: &Call, code: Word) -> Word {
    as_unsigned_char(call, code, lower_case(call, code))
}

fn upper_entry(call: &Call, code: Word) -> Word {
    as_unsigned_char(call, code, upper_case(call, code))
}

/// glibc's tables turn a negative `char` other than `EOF` into the `unsigned char` with its bits.
fn as_unsigned_char(call: &Call, code: Word, otherwise: Word) -> Word {
    let is_negative = call.below(call.add(code, Word::new(128, 32)), Word::new(127, 32));
    call.ite(is_negative, call.and(code, Word::new(255, 32)), otherwise)
}

pub(super) fn is_ascii(call: &Call, code: Word) -> Word {
    call.below(code, Word::new(128, code.width()))
}

/// The bits of all classes that a character is in.
fn class_bits(call: &Call, code: Word) -> Word {
    CLASSES.iter().fold(Word::size(0), |bits, &(_, set, bit)| {
        call.or(bits, call.ite(set.contains(call, code), Word::size(bit), Word::size(0)))
    })
}

fn class_by_name(call: &mut Call) -> Step<Value> {
    let Some(name) = call.constant_string(call.argument(0))? else {
        return call.unsupported("wctype with a name that depends on inputs");
    };
    Ok(Value::Known(CLASSES.iter().find(|class| class.0 == name).map_or(0, |class| class.2)))
}

fn is_in_given_class(call: &mut Call) -> Step<Value> {
    let (code, class) = (call.integer_argument(0, Scalar::INT)?, call.size_argument(1)?);
    Ok(call.and(class_bits(call, code), class).into())
}

/// For code that was preprocessed with glibc's headers: the address of a pointer to entry 0 of a table for
/// the characters from -128 to 255.
fn table(
    call: &mut Call,
    holder: Cell<Option<ObjectId>>,
    size: u8,
    entry: fn(&Call, Word) -> Word,
) -> Step<Value> {
    if let Some(address) = call.get(holder) {
        return Ok(Pointer::to(address).into());
    }
    let table = call.new_object("the table of characters", 384 * u64::from(size))?;
    for index in 0..384 {
        let value = entry(call, Word::new(u64::wrapping_sub(index, 128), 32));
        call.write_at(table.object, index * u64::from(size), size, value.into());
    }
    let address = call.new_object("the pointer to the table of characters", 8)?;
    call.write_at(address.object, 0, 8, call.moved(table, Word::size(128 * u64::from(size))).into());
    call.set(holder, Some(address.object));
    Ok(address.into())
}
