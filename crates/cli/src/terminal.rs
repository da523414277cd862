//! Writes to standard output and error, without letting the user's text command the terminal.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

/// Prints text, dropping its colours unless they are wanted. A reader that has left is no error.
pub(crate) fn print(text: &str) -> Result<()> {
    match write(io::stdout().lock(), text) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn complain(text: &str) {
    // There is nowhere left to report a failure.
    _ = write(io::stderr().lock(), text);
}

/// Prints JSON, escaping what JSON allows in a string but a terminal would obey.
pub(crate) fn print_json(json: &str) -> Result<()> {
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars().chain(['\n']) {
        if character == '\n' || !is_command(character) {
            escaped.push(character);
        } else {
            write!(escaped, "\\u{:04x}", u32::from(character))?;
        }
    }
    print(&escaped)
}

/// Replaces each control character with one that can be seen, so that columns keep their numbers.
pub(crate) fn harmless(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let shown = text.chars().map(|character| match character {
        '\t' => character,
        ..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or_default(),
        _ if is_command(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    });
    shown.collect()
}

/// Control characters, and those that reorder or break the line.
fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn write(
    stream: impl anstream::stream::RawStream + anstream::stream::AsLockedWrite,
    text: &str,
) -> io::Result<()> {
    let mut stream = anstream::AutoStream::auto(stream);
    stream.write_all(text.as_bytes())?;
    stream.flush()
}
