//! Classes and cases of characters in the "C" locale (C17 7.4, 7.30). Each is one term, without a fork.

use pathfold_ir::Scalar;
use pathfold_wire::Kind;

use super::text::ByteSet;
use super::{Invocation, Model};
use crate::machine::{Machine, Step};
use crate::state::Static;
use crate::value::{Value, Word};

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
        "tolower" | "towlower" => |machine, call| map(machine, call, lower_case),
        "toupper" | "towupper" => |machine, call| map(machine, call, upper_case),
        "isascii" => |machine, call| {
            map(machine, call, |machine, code| machine.resize(is_ascii(machine, code), 32, false))
        },
        "toascii" => {
            |machine, call| map(machine, call, |machine, code| machine.and(code, Word::new(127, 32)))
        }
        "btowc" | "wctob" => |machine, call| {
            map(machine, call, |machine, code| {
                machine.ite(is_ascii(machine, code), code, Word::new(u64::MAX, 32))
            })
        },
        "wctype" => class_by_name,
        "iswctype" => is_in_given_class,
        "__ctype_b_loc" => |machine, _| table(machine, Static::ClassTable, 2, class_bits),
        "__ctype_tolower_loc" => |machine, _| table(machine, Static::LowerTable, 4, lower_case),
        "__ctype_toupper_loc" => |machine, _| table(machine, Static::UpperTable, 4, upper_case),
        _ if class_of(name).is_some() => is_in_class,
        _ => return None,
    })
}

fn class_of(function: &str) -> Option<(ByteSet, u64)> {
    let class = function.strip_prefix("isw").or(function.strip_prefix("is"))?;
    CLASSES.iter().find(|it| it.0 == class).map(|it| (it.1, it.2))
}

fn is_in_class(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (set, bit) = class_of(call.name).unwrap_or((ByteSet::NONE, 0));
    let code = machine.integer_argument(call, 0, Scalar::INT)?;
    if !call.name.starts_with("isw") {
        // C17 7.4p1 allows only EOF and the unsigned chars. glibc's table also has the negative chars.
        let is_in_table = machine.below(machine.add(code, Word::new(128, 32)), Word::new(384, 32));
        machine.check(Kind::OutOfBounds, machine.not(is_in_table), |machine, example| {
            format!("{} is given {}, which is not a character", call.name, example.signed(machine, code))
        })?;
    }
    Ok(machine.ite(set.contains(machine, code), Word::new(bit, 32), Word::new(0, 32)).into())
}

fn map(machine: &mut Machine, call: &Invocation, mapping: fn(&Machine, Word) -> Word) -> Step<Value> {
    let code = machine.integer_argument(call, 0, Scalar::INT)?;
    Ok(mapping(machine, code).into())
}

pub(super) fn lower_case(machine: &Machine, code: Word) -> Word {
    machine.ite(ByteSet::UPPER.contains(machine, code), machine.add(code, Word::new(32, code.width())), code)
}

fn upper_case(machine: &Machine, code: Word) -> Word {
    machine.ite(ByteSet::LOWER.contains(machine, code), machine.sub(code, Word::new(32, code.width())), code)
}

pub(super) fn is_ascii(machine: &Machine, code: Word) -> Word {
    machine.below(code, Word::new(128, code.width()))
}

/// The bits of all classes that a character is in.
fn class_bits(machine: &Machine, code: Word) -> Word {
    CLASSES.iter().fold(Word::size(0), |bits, &(_, set, bit)| {
        machine.or(bits, machine.ite(set.contains(machine, code), Word::size(bit), Word::size(0)))
    })
}

fn class_by_name(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some(name) = machine.constant_string(call.argument(0))? else {
        return machine.unsupported("wctype with a name that depends on inputs");
    };
    Ok(Value::Known(CLASSES.iter().find(|class| class.0 == name).map_or(0, |class| class.2)))
}

fn is_in_given_class(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (code, class) = (machine.integer_argument(call, 0, Scalar::INT)?, machine.size_argument(call, 1)?);
    Ok(machine.and(class_bits(machine, code), class).into())
}

/// For code that was preprocessed with glibc's headers: the address of a pointer to entry 0 of a table for
/// the characters from -128 to 255.
fn table(machine: &mut Machine, holder: Static, size: u8, entry: fn(&Machine, Word) -> Word) -> Step<Value> {
    let address = machine.static_value(holder);
    if address != Value::NULL {
        return Ok(address);
    }
    let table = machine.library_object("the table of characters", 384 * u64::from(size))?;
    for index in 0..384 {
        let value = entry(machine, Word::new(u64::wrapping_sub(index, 128), 32));
        machine.write_at(table.object, index * u64::from(size), size, value.into());
    }
    let address = machine.library_object("the pointer to the table of characters", 8)?;
    machine.write_at(address.object, 0, 8, machine.moved(table, Word::size(128 * u64::from(size))).into());
    machine.set_static(holder, address.into());
    Ok(address.into())
}
