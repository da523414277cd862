//! What a function without a body writes through its arguments. An input's source says where it goes:
//! `fill, call` begins a call, and `fill, argument 1, byte 8, byte 4` follows one stored pointer.
//! A route may also start at `global NAME`.

use pathfold_ir::{Signature, Type, Types};
use pathfold_wire::Input;

use super::functions::by_call;
use super::{Run, comment, values};

pub(super) struct Writes {
    /// Missing if nothing is written through one.
    pub(super) parameters: Option<String>,
    pub(super) code: String,
}

/// Without a signature, every argument is taken to be a pointer or an integer.
pub(super) fn of(function: &str, types: &Types, signature: Option<&Signature>, run: &Run) -> Writes {
    let declared = |index: usize| signature.and_then(|it| it.parameters.get(index - 1).copied());
    let (mut calls, mut count) = (Vec::<Call>::new(), 0);
    for input in &run.witness.inputs {
        let Some(route) = input.source.strip_prefix(function).and_then(|it| it.strip_prefix(", ")) else {
            continue;
        };
        let mut steps = route.split(", ");
        let first = steps.next().unwrap_or_default();
        let argument = first
            .strip_prefix("argument ")
            .and_then(|it| it.parse().ok())
            .filter(|it| (1..=127).contains(it));
        let is_copy = |index| declared(index).is_some_and(|ty| matches!(types[ty], Type::Record(_)));
        let start = argument.map(|it| format!("{}pathfold_{it}", if is_copy(it) { "&" } else { "" }));
        let start = start.or(first.strip_prefix("global ").map(|name| format!("&{name}")));
        if first == "call" {
            calls.push(Call::default());
        } else if let (Some(start), Some(call)) = (start, calls.last_mut()) {
            count = count.max(argument.unwrap_or(0));
            let mut offsets = steps.filter_map(|step| step.strip_prefix("byte "));
            let start = format!("((char *){start} + {})", offsets.next().unwrap_or("0"));
            call.add(&offsets.fold(start, |at, offset| format!("(*(char **){at} + {offset})")), input, run);
        }
    }
    let parameter = |index| match declared(index).filter(|&ty| !matches!(types[ty], Type::Pointer(_))) {
        Some(ty) => types.declare(ty, &format!("pathfold_{index}")),
        None => format!("void *pathfold_{index}"),
    };
    let parameters = (count > 0).then(|| (1..=count).map(parameter).collect::<Vec<_>>().join(", "));
    let cases: Vec<_> = calls.iter().map(|call| format!("\n{}        break;\n", call.code)).collect();
    let is_silent = calls.iter().all(|call| call.code.is_empty());
    let code = if is_silent { String::new() } else { format!("    {{\n{}    }}\n", by_call(&cases)) };
    Writes { code, parameters }
}

#[derive(Default)]
struct Call<'a> {
    code: String,
    /// The first input at each place. Later ones with its source say more about it.
    firsts: Vec<&'a Input>,
}

impl<'a> Call<'a> {
    fn add(&mut self, at: &str, input: &'a Input, run: &Run) {
        let first = self.firsts.iter().rfind(|first| first.source == input.source);
        let path = first.and_then(|first| input.name.strip_prefix(&first.name)).unwrap_or_default();
        let statement = match first {
            Some(byte) if input.source.ends_with("onwards") => {
                let end =
                    if byte.ty == "char" { format!(" {at}[{}] = 0;", input.value) } else { String::new() };
                format!("__builtin_memset({at}, {}, {});{end}", byte.value, input.value)
            }
            None if input.source.ends_with("onwards") => String::new(),
            _ => values::assignment(
                &format!("(*(__typeof__({}) *){at}){path}", first.unwrap_or(&input).ty),
                input,
                run,
            ),
        };
        self.code += &format!("        {statement} {}", comment(&input.name));
        if first.is_none() && (values::is_pointer(input) || input.source.ends_with("onwards")) {
            self.firsts.push(input);
        }
    }
}
