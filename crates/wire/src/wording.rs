//! Inputs in words, the same on the command line and on the page.

use crate::Input;

const MOST_ELEMENTS: usize = 64;
const MOST_BYTES: usize = 400;

/// `head = NULL` or `s[0] to s[2] = "abc"`, each with its type.
pub fn input_rows(inputs: &[Input]) -> impl Iterator<Item = (String, &str)> {
    let rows = inputs.chunk_by(is_next_element).filter(|row| row[0].source != Input::CALL);
    rows.filter(|row| !is_in_call(&row[0], inputs)).map(|row| match row[0].source.as_str() {
        Input::ALIAS => (row[0].name.clone(), ""),
        _ => (row_in_words(row), row[0].ty.as_str()),
    })
}

/// `init(); push(3); put(s_3)`, or nothing if the inputs are those of one call. Numbers stand in their places, and
/// [`input_rows`] has the other arguments.
pub fn sequence(inputs: &[Input]) -> Option<String> {
    let call = |(index, call): (usize, &Input)| {
        let later = || inputs[index + 1..].iter().take_while(|it| it.source != Input::CALL);
        let value = |name: &str| {
            later().find(|it| it.name == name && is_number(it)).map_or(name, |it| &it.value).to_owned()
        };
        let (function, arguments) = call_parts(call);
        format!("{function}({})", Vec::from_iter(arguments.map(value)).join(", "))
    };
    let calls = Vec::from_iter(inputs.iter().enumerate().filter(|it| it.1.source == Input::CALL).map(call));
    let run = |run: &[String]| match run {
        [call, _, _, _, ..] => format!("{call} × {}", run.len()),
        _ => run.join("; "),
    };
    (!calls.is_empty()).then(|| Vec::from_iter(calls.chunk_by(String::eq).map(run)).join("; "))
}

/// The function of a call in a sequence, and the names of its arguments.
pub fn call_parts(call: &Input) -> (&str, impl Iterator<Item = &str>) {
    let (function, arguments) = call.name.trim_end_matches(')').split_once('(').unwrap_or((&call.name, ""));
    (function, arguments.split(", ").filter(|it| !it.is_empty()))
}

fn is_number(input: &Input) -> bool {
    input.source == "parameter" && !input.ty.contains('*') && !input.name.contains(['[', '.', '-'])
}

fn is_in_call(input: &Input, inputs: &[Input]) -> bool {
    is_number(input) && inputs.iter().any(|it| it.source == Input::CALL)
}

/// The array and the index that an input is named after.
fn element(input: &Input) -> Option<(&str, u64)> {
    let (array, index) = input.name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

fn is_next_element(first: &Input, second: &Input) -> bool {
    let follows = element(first)
        .zip(element(second))
        .is_some_and(|(a, b)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1));
    follows && first.ty == second.ty && !first.ty.contains('*')
}

/// One input, or elements of an array that follow each other.
fn row_in_words(row: &[Input]) -> String {
    let (Some((array, start)), [first, _, ..]) = (element(&row[0]), row) else {
        return format!("{} = {}", row[0].name, value_in_words(&row[0]));
    };
    let values = if first.ty.ends_with("char") {
        quoted(&row.iter().map(|it| it.value.parse::<i16>().unwrap_or_default() as u8).collect::<Vec<_>>())
    } else {
        let shown: Vec<_> = row.iter().take(MOST_ELEMENTS).map(|it| it.value.as_str()).collect();
        format!("{{{}{}}}", shown.join(", "), if row.len() > MOST_ELEMENTS { ", ..." } else { "" })
    };
    format!("{array}[{start}] to {array}[{}] = {values}", start + (row.len() as u64 - 1))
}

pub fn value_in_words(Input { value, ty, .. }: &Input) -> String {
    match value.parse::<u64>() {
        Ok(0) if ty.contains('*') => "NULL".to_owned(),
        _ if value == Input::EMPTY => "the address of an array of no elements".to_owned(),
        _ if ty.contains("(*)(") => "a function".to_owned(),
        Ok(count) if ty.contains('*') => format!("the address of {count} element{}", plural(count)),
        Ok(byte @ 32..=126) if ty.ends_with("char") => format!("{value} '{}'", (byte as u8).escape_ascii()),
        _ => value.clone(),
    }
}

pub fn quoted(bytes: &[u8]) -> String {
    match bytes.split_at_checked(MOST_BYTES) {
        Some((start, rest @ [_, ..])) => {
            format!("\"{}\" and {} more byte{}", start.escape_ascii(), rest.len(), plural(rest.len() as u64))
        }
        _ => format!("\"{}\"", bytes.escape_ascii()),
    }
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
