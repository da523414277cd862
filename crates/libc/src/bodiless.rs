//! Functions of the program that have no body, and function pointers that are inputs.

use pathfold_exec::{Access, Step, WorldAssumption};
use pathfold_ir::{Argument, Function, Global, Operand, Storage, Type, TypeId};
use pathfold_state::{ObjectId, Origin, Value};
use pathfold_wire::CutReason;

use super::written::{Form, Reach, Writer};
use super::{any_result, model_named};
use crate::Call;

/// It may return anything, and write what its arguments reach unless they point to something `const`.
pub(super) fn unknown(call: &mut Call) -> Step<Value> {
    if call.is_real_run() || call.is_paired() {
        return call.unsupported(&format!("a call of {}, which is not defined", call.name));
    }
    call.take_for_granted(WorldAssumption::Bodiless(call.name.to_owned()));
    note_callbacks(call)?;
    check_arguments(call)?;
    let types = &call.program.types;
    let is_const = |index: usize| matches!(&types[call.site.callee_ty], Type::Function(it) if it.points_to_const.get(index) == Some(&true));
    let mut given = Vec::new();
    for (index, argument) in call.site.arguments.iter().enumerate().filter(|(index, _)| !is_const(*index)) {
        let text = call.program.sources.excerpt(argument.span);
        let is_postfix = text.chars().all(|it| it.is_alphanumeric() || "_.->[]".contains(it));
        let (form, name) = match text.strip_prefix('&') {
            Some(object) if !object.ends_with(']') => (Form::Single, object.to_owned()),
            _ => (Form::Array, if is_postfix { text } else { format!("({text})") }),
        };
        let (ty, form) = match types[argument.ty] {
            Type::Pointer(ty) if types[ty] == Type::Void => {
                (pointee(call, argument, form).unwrap_or(ty), form)
            }
            Type::Pointer(ty) if !matches!(types[ty], Type::Function(_)) => (ty, form),
            Type::Record(_) => (argument.ty, Form::Copy),
            _ => continue,
        };
        let source = format!("{}, argument {}", call.name, index + 1);
        given.push(Reach { pointer: call.argument(index), ty, form, name, source });
    }
    given.extend(foreign_globals(call, call.name));
    if !given.is_empty() {
        Writer::run(call, given)?;
    }
    any_result(call)
}

/// The function is taken to use what it is given.
fn check_arguments(call: &mut Call) -> Step {
    for (value, argument) in call.arguments.clone().into_iter().zip(&call.site.arguments) {
        match call.program.types[argument.ty] {
            Type::Int(kind) => _ = call.use_value(value, kind.bits())?,
            Type::Pointer(_) => {
                for (guard, value) in call.alternatives(value)? {
                    if let Value::Pointer(pointer) = value
                        && pointer.object != ObjectId::NULL
                    {
                        call.check_alive(guard, pointer.object, Access::Read)?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// A variable that the program only declares lies in the same missing code as the function.
fn foreign_globals(call: &Call, function: &str) -> Vec<Reach> {
    let program = call.program;
    let is_foreign = |it: &Global| it.initial.is_none() && !it.read_only && !program.is_built_in(it.span);
    let reach = |(id, global): (_, &Global)| {
        let name = global.name.clone()?;
        let (pointer, source) = (call.global_pointer(id).into(), format!("{function}, global {name}"));
        Some(Reach { pointer, ty: global.ty, form: Form::Single, name, source })
    };
    program.globals.iter().filter(|(_, global)| is_foreign(global)).filter_map(reach).collect()
}

/// The path goes on as if they were not called.
fn note_callbacks(call: &mut Call) -> Step {
    for argument in call.arguments.clone() {
        if let (Value::Pointer(pointer), false) = (argument, call.is_concrete())
            && let Origin::Function(function) = call.peek(pointer.object).origin
            && let Function { name, body: Some(_), .. } = &call.program.functions[function]
        {
            let message =
                format!("not supported: runs in which {}, which has no body, calls {name}", call.name);
            call.note_cut(CutReason::Unsupported, &message)?;
        }
    }
    Ok(())
}

/// What an argument pointed to before it became a `void *`.
fn pointee(call: &Call, argument: &Argument, form: Form) -> Option<TypeId> {
    let (types, slots) = (&call.program.types, &call.caller().1.slots);
    let object = match argument.value {
        Operand::Slot(slot) if slots[slot].storage == Storage::Object => slots[slot].ty,
        Operand::Slot(slot) => types.element(slots[slot].ty)?,
        Operand::Global(global) => call.program.globals[global].ty,
        _ => return None,
    };
    Some(match types[object] {
        Type::Array(element, _) if form == Form::Array => element,
        _ => object,
    })
}

/// Such a program does not link, so nothing can be said of its runs.
pub(super) fn undeclared(call: &mut Call) -> Step<Value> {
    let own = call.program.functions.values().filter(|it| !it.is_undeclared).map(|it| it.name.clone());
    let slips = slips(call.name);
    let is_near = |name: &String| slips.contains(name) || name.eq_ignore_ascii_case(call.name);
    let mut near = own.filter(is_near).chain(slips.iter().filter(|it| model_named(it).is_some()).cloned());
    let advice = near.next().map(|name| format!(": did you mean {name}?")).unwrap_or_default();
    call.cut(CutReason::Unsupported, format!("{} is neither declared nor in the library{advice}", call.name))
}

/// The names that are one slip of the finger away: a letter left out, swapped, added or changed.
fn slips(name: &str) -> Vec<String> {
    const LONGEST: usize = 64;
    let letters: Vec<_> = name.chars().take(LONGEST).collect();
    let mut slips = vec![name.to_lowercase()];
    let mut replace = |at: usize, count: usize, new: &[char]| {
        let rest = letters.get(at + count..);
        slips.extend(rest.map(|rest| letters[..at].iter().chain(new).chain(rest).collect::<String>()));
    };
    for (at, pair) in letters.windows(2).enumerate() {
        replace(at, 2, &[pair[1], pair[0]]);
    }
    for at in 0..=letters.len() {
        replace(at, 1, &[]);
        for letter in ('0'..='z').filter(|&it| it.is_alphanumeric() || it == '_') {
            replace(at, 0, &[letter]);
            replace(at, 1, &[letter]);
        }
    }
    slips
}

#[cfg(test)]
#[test]
fn a_slip_of_the_finger_leads_to_the_librarys_name() {
    let meant = |name| slips(name).into_iter().find(|it| model_named(it).is_some());
    assert_eq!(["prinft", "maloc", "Scanf"].map(|it| meant(it).unwrap()), ["printf", "malloc", "scanf"]);
    assert_eq!(meant("frobnicate"), None);
}
