//! The pictures and the paths of a run, in formats for other programs. In each, the user's text stays text.

mod dot;
mod paths;
mod svg;
mod table;

pub use dot::{graph_as_dot, tree_as_dot};
pub use paths::paths;
pub use svg::Drawing;
pub use table::{Row, TableFormat};

/// No format has a use for control characters, and those that turn the writing direction could disguise text.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|character| match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    })
}

/// The printable text, with each character for which `escape` has a spelling replaced by that.
fn escaped(text: &str, escape: fn(char) -> Option<&'static str>) -> String {
    let mut result = String::new();
    for character in printable(text) {
        match escape(character) {
            Some(spelling) => result.push_str(spelling),
            None => result.push(character),
        }
    }
    result
}

#[cfg(test)]
mod tests;
