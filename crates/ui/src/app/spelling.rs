//! Inputs as a programmer writes them. The engine takes a string as a count and its characters, one input each.

use pathfold_wire::Input;

use crate::constant::{is_pointer, string_bytes};
use crate::text;

/// Writes the engine's values as `NULL`, `'a'` and `"abc"`.
pub(super) fn spell(inputs: &mut [Input]) {
    for index in 0..inputs.len() {
        let (input, later) = (&inputs[index], &inputs[index + 1..]);
        inputs[index].value = match input.value.parse::<usize>() {
            Ok(0) if is_pointer(&input.ty) => "NULL".to_owned(),
            Ok(code @ 32..=126) if input.ty.ends_with("char") => format!("'{}'", (code as u8).escape_ascii()),
            Ok(count) if input.ty.ends_with("char *") => {
                let characters = later.iter().take_while(|it| is_element(it, &input.name));
                let mut bytes: Vec<_> =
                    characters.map(|it| it.value.parse::<i16>().unwrap_or(0) as u8).collect();
                bytes.pop_if(|last| *last == 0);
                if bytes.len() + 1 != count || bytes.contains(&0) {
                    continue;
                }
                format!("\"{}\"", text::escaped(&bytes).replace('\n', "\\n"))
            }
            _ => continue,
        };
    }
}

/// After a string was typed for a pointer, lists its characters in place of the old ones.
pub(super) fn list_characters(inputs: &mut Vec<Input>, pointer: usize) {
    let name = inputs[pointer].name.clone();
    let Some(bytes) = string_bytes(&inputs[pointer].value, &inputs[pointer].ty) else { return };
    let old = inputs[pointer + 1..].iter().take_while(|it| is_element(it, &name)).count();
    let character =
        |(index, byte): (usize, u8)| Input::new(format!("{name}[{index}]"), format!("'\\{byte:o}'"));
    let later = inputs.split_off(pointer + 1 + old);
    inputs.truncate(pointer + 1);
    inputs.extend(bytes.into_iter().chain([0]).enumerate().map(character));
    inputs.extend(later);
}

/// The indices of the inputs that have a field of their own, as the characters of a string have not.
pub(super) fn with_fields(inputs: &[Input]) -> impl Iterator<Item = usize> {
    let mut string: Option<&str> = None;
    (0..inputs.len()).filter(move |&index| {
        let input = &inputs[index];
        let has_field = !string.is_some_and(|name| is_element(input, name));
        if has_field {
            string = input.value.trim_start().starts_with('"').then_some(&input.name);
        }
        has_field
    })
}

fn is_element(input: &Input, array: &str) -> bool {
    let index = input.name.strip_prefix(array).and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
    index.is_some_and(|index| index.parse::<usize>().is_ok())
}
