//! Environment variables. Each is an input when it is first asked for; a real run starts with none.

use pathfold_exec::{FirstUse, Step};
use pathfold_ir::Type;
use pathfold_state::cell::ENVIRONMENT;
use pathfold_state::{Ask, LazyPointer, PointerKind, Value, Word};

use super::errno::EINVAL;
use super::text::Letters;
use super::{Model, ZERO};
use crate::Call;

/// A variable is an object in a list, with a pointer to its name and then one to its value.
const NAME: u64 = 8;
const VALUE: u64 = 16;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "getenv" | "secure_getenv" => get,
        "setenv" => set,
        "unsetenv" => |call| match valid_name(call)? {
            Some(name) => define(call, &name, Value::NULL).and(ZERO),
            None => call.fail_with(EINVAL),
        },
        _ => return None,
    })
}

fn get(call: &mut Call) -> Step<Value> {
    let (name, ty) = (call.string(call.argument(0), 1)?, call.site.result_ty);
    if let Some(value) = known(call, &name)? {
        return Ok(value);
    } else if call.is_real_run() || !matches!(call.program.types[ty], Type::Pointer(_)) {
        return ZERO;
    }
    let lazy = LazyPointer::new(Ask::new(&call.receiver_name(), call.name), ty);
    let lazy = call.lazy_pointer(LazyPointer { kind: PointerKind::Optional, ..lazy });
    let value = call.use_pointer_if(Word::TRUE, lazy, FirstUse::NullTest, &|_| None)?;
    define(call, &name, value)?;
    Ok(value)
}

fn set(call: &mut Call) -> Step<Value> {
    let Some(name) = valid_name(call)? else { return call.fail_with(EINVAL) };
    let text = call.string(call.argument(1), 1)?;
    if call.known_argument(2, "a flag")? == 0 {
        match known(call, &name)? {
            None if !call.is_real_run() && is_inherited(call)? => {
                let lazy = LazyPointer::new(Ask::new(&call.excerpt(), call.name), call.site.arguments[1].ty);
                let value = call.lazy_pointer(LazyPointer { kind: PointerKind::NeverNull, ..lazy });
                return define(call, &name, value).and(ZERO);
            }
            None | Some(Value::NULL) => {}
            Some(_) => return ZERO,
        }
    }
    let value = call.library_string("the variable's value", &text)?;
    define(call, &name, value).and(ZERO)
}

fn is_inherited(call: &mut Call) -> Step<bool> {
    let name = format!("{} is set already", call.argument_text(0));
    Ok(call.vary(Ask::new(&name, call.name), &["sets it", "it is set already"])? == 1)
}

/// The first argument, unless it is empty or has a `=`.
fn valid_name(call: &mut Call) -> Step<Option<Letters>> {
    let name = call.string(call.argument(0), 1)?;
    let has_sign = name.any(call, |code| call.is(code, b'='.into()));
    let is_invalid = call.or(has_sign, call.not(name.get(0).is_there));
    Ok((!call.rarely("a name", is_invalid, "not a name")?).then_some(name))
}

/// The value that the path has given a name, or has found for it.
fn known(call: &mut Call, name: &Letters) -> Step<Option<Value>> {
    for variable in call.linked(ENVIRONMENT) {
        let other = call.read_at(variable, NAME, 8);
        let other = call.string(other, 1)?;
        let is_same = (0..name.0.len().max(other.0.len())).fold(Word::TRUE, |is_same, index| {
            let (a, b) = (name.get(index), other.get(index));
            let agree = call.or(call.not(a.is_there), call.eq(a.code, b.code));
            call.and(is_same, call.and(call.eq(a.is_there, b.is_there), agree))
        });
        if is_same == Word::TRUE || call.rarely("another variable", is_same, "the same variable")? {
            return Ok(Some(call.read_at(variable, VALUE, 8)));
        }
    }
    Ok(None)
}

fn define(call: &mut Call, name: &Letters, value: Value) -> Step {
    let (name, variable) = (call.library_string("the name", name)?, call.new_object("the variable", 24)?);
    call.link(ENVIRONMENT, variable.object);
    call.write_at(variable.object, NAME, 8, name);
    call.write_at(variable.object, VALUE, 8, value);
    Ok(())
}
