//! What programs written for KLEE, CBMC and SV-COMP call: inputs, assumptions and assertions.

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_ir::{IntKind, Operand, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_state::{Ask, InputType, Life, ObjectId, Value, Word};
use pathfold_wire::{CutReason, Kind, Size};

use super::{Model, VOID, ZERO, any_result};
use crate::Call;

/// A size that depends on inputs and may be greater than this is bounded as an array's length is.
const MOST_OPEN_BYTES: u64 = 4096;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        _ if pathfold_ir::ASSERTS.contains(&name) => assert,
        _ if pathfold_ir::FAILURES.contains(&name) || pathfold_ir::is_error_call(name) => fail,
        "klee_choose" => choose,
        "klee_is_symbolic" => |call| call.unsupported("klee_is_symbolic, which no real run can answer"),
        "__VERIFIER_assume" | "klee_assume" | "__CPROVER_assume" | "assume_abort_if_not" | "assume" => assume,
        "unknown" | "unknown1" | "unknown2" | "unknown3" | "unknown4" | "unknown_int" | "unknown_uint" => {
            unknown_value
        }
        "klee_make_symbolic" | "__VERIFIER_nondet_memory" | "__CPROVER_havoc_slice" => make_symbolic,
        // KLEE picks one value that the argument can have. Going on with all of them covers its choice.
        "klee_get_valuef" | "klee_get_valued" | "klee_get_valuel" | "klee_get_valuell"
        | "klee_get_value_i32" | "klee_get_value_i64" => |call| Ok(call.argument(0)),
        "klee_get_errno" => |call| call.errno().map(|errno| call.read_at(errno, 0, 4)),
        "klee_check_memory_access" => |call| {
            let size = call.size_argument(1)?;
            call.access(call.argument(0), size, Access::Read).and(VOID)
        },
        "klee_get_obj_size" | "__CPROVER_OBJECT_SIZE" => object_size,
        "__CPROVER_POINTER_OFFSET" => |call| {
            Ok(match call.pointer_argument(0)? {
                Value::Pointer(pointer) => call.offset_of(pointer).into(),
                address => address,
            })
        },
        "__CPROVER_same_object" => |call| {
            let same = object_of(call, 0)? == object_of(call, 1)?;
            Ok(Value::Known(same.into()))
        },
        "__CPROVER_r_ok" | "__CPROVER_w_ok" | "__CPROVER_rw_ok" | "__CPROVER_is_fresh" => is_accessible,
        "klee_int" => named_int,
        "klee_range" => range,
        "klee_silent_exit" => |call| call.drop_path("klee_silent_exit is called".to_owned()),
        "__CPROVER_cover"
        | "__CPROVER_input"
        | "__CPROVER_output"
        | "__CPROVER_printf"
        | "klee_set_forking"
        | "klee_stack_trace"
        | "klee_prefer_cex"
        | "klee_posix_prefer_cex"
        | "klee_print_range"
        | "klee_mark_global"
        | "klee_warning"
        | "klee_warning_once"
        | "klee_print_expr"
        | "klee_open_merge"
        | "klee_close_merge" => |_| VOID,
        _ if name.starts_with("__VERIFIER_nondet_") || name.starts_with("nondet_") => any_result,
        _ => return None,
    })
}

/// A program's own function of such a name may have arguments, and change what they point to.
fn unknown_value(call: &mut Call) -> Step<Value> {
    if call.arguments.is_empty() { any_result(call) } else { super::UNKNOWN(call) }
}

/// Whether a name is reserved for a verifier.
pub(super) fn has_prefix(name: &str) -> bool {
    ["klee_", "__VERIFIER_", "__CPROVER_", "nondet_"].iter().any(|prefix| name.starts_with(prefix))
}

/// To take it for a function that does nothing would be a guess.
pub(super) fn unknown(call: &mut Call) -> Step<Value> {
    let advice =
        if call.name.contains("nondet_") { " without a declaration that gives its type" } else { "" };
    call.unsupported(&format!("the verifier's function {}{advice}", call.name))
}

/// Whether the first argument is true, whatever scalar type it has.
pub(super) fn holds(call: &mut Call) -> Step<Word> {
    if let Value::Pointer(_) = call.argument(0) {
        return Ok(Word::TRUE);
    }
    let value = call.integer_argument(0, Scalar::LONG)?;
    Ok(call.not(call.is(value, 0)))
}

fn assert(call: &mut Call) -> Step<Value> {
    let holds = holds(call)?;
    call.check(Kind::Assertion, call.not(holds), |path, _| format!("`{}` fails", path.excerpt()))?;
    VOID
}

fn fail(call: &mut Call) -> Step<Value> {
    let name = call.name;
    call.check(Kind::Assertion, Word::TRUE, |_, _| format!("{name} is reached"))?;
    VOID
}

pub(super) fn assume(call: &mut Call) -> Step<Value> {
    let holds = holds(call)?;
    call.assume(holds, |path| format!("`{}` does not hold", path.excerpt()))?;
    VOID
}

fn given_name(call: &mut Call, index: usize) -> Step<String> {
    let name = match call.argument(index) {
        address @ Value::Pointer(_) => call.constant_string(address)?,
        _ => None,
    };
    Ok(name.filter(|name| !name.is_empty()).unwrap_or_else(|| "input".to_owned()))
}

fn make_symbolic(call: &mut Call) -> Step<Value> {
    let mut size = call.integer_argument(1, Scalar::SIZE)?;
    let is_klee = call.name == "klee_make_symbolic";
    let name = if is_klee { given_name(call, 2)? } else { call.argument_text(0) };
    let (mut area, ask) = (call.access(call.argument(0), size, Access::Write)?, Ask::new(&name, call.name));
    let mut most = call.most_bytes(&area, size);
    if let Word::Symbolic { term, .. } = size
        && most > MOST_OPEN_BYTES
    {
        let elements = call.bound(Size::Elements);
        let unit = call.terms().known_bits(term).zeros.trailing_ones();
        most = most.min(elements.saturating_mul(1 << unit.min(6)));
        call.keep_within(Size::Elements, elements, call.below(Word::size(most), size))?;
    }
    // A replay knows the size and the place, and must ask for the same inputs. Their types depend on both.
    let is_constant = matches!(call.site.arguments.get(1).map(|it| it.value), Some(Operand::Constant(_)));
    if (is_klee || is_constant) && call.object_type(area.pointer.object).is_some() {
        let (end, largest) =
            if area.may_overflow { (u64::MAX, u64::MAX) } else { (call.hull(area.pointer).end, most) };
        (area.offset, most) =
            (Word::size(each_value(call, area.offset, end)?), each_value(call, size, largest)?);
        size = Word::size(most);
        if let Some(ty) = call.plain_type_at(&area, most) {
            return call.fill_with_inputs(ask, &area, ty, size, most).and(VOID);
        }
    }
    call.fill_with_input_bytes(ask, &area, size, most).and(VOID)
}

/// Forks on a number of bytes that is at most `most`.
fn each_value(call: &mut Call, bytes: Word, most: u64) -> Step<u64> {
    let (least, greatest) = call.range(bytes);
    let values = least..=greatest.min(most);
    if least == greatest {
        return Ok(least);
    } else if values.end().saturating_sub(least) > MOST_OPEN_BYTES {
        return call.limit(&format!("{} at more than {MOST_OPEN_BYTES} possible places", call.name));
    }
    let cases: Vec<_> =
        values.map(|value| (value, call.is(bytes, value))).filter(|it| it.1 != Word::FALSE).collect();
    let labels: Vec<_> = cases.iter().map(|(value, _)| format!("{value} bytes")).collect();
    let outcomes: Vec<_> = labels.iter().zip(&cases).map(|(label, case)| (label.as_str(), case.1)).collect();
    Ok(cases[call.outcome(&outcomes)?].0)
}

fn object_of(call: &mut Call, index: usize) -> Step<ObjectId> {
    match call.pointer_argument(index)? {
        Value::Pointer(pointer) => Ok(pointer.object),
        Value::NULL => Ok(ObjectId::NULL),
        _ => call.unsupported(&format!("{} of an address that was computed as a number", call.name)),
    }
}

/// The size of an input's object is only as much of it as this run explores.
fn object_size(call: &mut Call) -> Step<Value> {
    let object = object_of(call, 0)?;
    note_guessed_size(call, object, Word::TRUE)?;
    Ok(call.header(object).size.into())
}

pub(super) fn note_guessed_size(call: &mut Call, object: ObjectId, matters: Word) -> Step {
    if !call.is_concrete() && call.header(object).is_elastic && call.may(matters)? {
        let message =
            format!("{} asks how long {} is, and nothing says", call.name, call.object_name(object));
        call.note_cut(CutReason::Extent, &message)?;
    }
    Ok(())
}

/// Whether so many bytes, or else one element, lie in a live object. That is never a fault itself.
fn is_accessible(call: &mut Call) -> Step<Value> {
    let types = &call.program.types;
    let size = match &call.site.arguments[..] {
        [pointer] => Word::size(types.element(pointer.ty).and_then(|ty| types.size(ty)).unwrap_or(1)),
        _ => call.size_argument(1)?,
    };
    let first_use = if call.is_assuming() { FirstUse::Promise } else { FirstUse::NullTest };
    let pointer = match call.one_target(call.argument(0))? {
        Value::Unset => Value::NULL,
        pointer => call.use_pointer_if(Word::TRUE, pointer, first_use, &|_| None)?,
    };
    let Value::Pointer(pointer) = pointer else { return ZERO };
    let (only_reads, header) = (call.name == "__CPROVER_r_ok", call.header(pointer.object));
    let (whole, is_writable) = (header.size, !header.is_read_only || only_reads);
    if header.life != Life::Alive || !is_writable || pointer.object == ObjectId::NULL {
        return ZERO;
    }
    let (offset, how) = (call.offset_of(pointer), if only_reads { Access::Read } else { Access::Write });
    let is_promised = call.is_promised(pointer.object, offset, size, how);
    let fits = call.and(call.fits(offset, size, Word::size(0), whole), is_promised);
    note_guessed_size(call, pointer.object, call.not(fits))?;
    Ok(fits.into())
}

fn named_int(call: &mut Call) -> Step<Value> {
    let name = given_name(call, 0)?;
    Ok(call.input(Ask::new(&name, call.name), InputType::Int(IntKind::Int)).into())
}

fn choose(call: &mut Call) -> Step<Value> {
    let (count, name) = (call.size_argument(0)?, call.receiver_name());
    let value = call.input(Ask::new(&name, call.name), InputType::Int(IntKind::UnsignedLong));
    call.assume(call.below(value, count), |_| format!("{name} is outside its range"))?;
    Ok(value.into())
}

fn range(call: &mut Call) -> Step<Value> {
    let (start, end) = (call.integer_argument(0, Scalar::INT)?, call.integer_argument(1, Scalar::INT)?);
    let name = given_name(call, 2)?;
    let value = call.input(Ask::new(&name, call.name), InputType::Int(IntKind::Int));
    let is_inside =
        call.and(call.binary(BinaryOp::Sle, start, value), call.binary(BinaryOp::Slt, value, end));
    call.assume(is_inside, |_| format!("{name} is outside its range"))?;
    Ok(value.into())
}
