//! The forms of assumption that can hold sooner than at the end of all their reads.

use super::closing;
use crate::lex::Token;

fn bare<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if closing(tokens, 0).is_some_and(|close| close + 1 == tokens.len()) {
        bare(&tokens[1..tokens.len() - 1])
    } else {
        tokens
    }
}

/// The variables and the claim of `\forall T i, j; claim`.
pub(super) fn universal<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<&'a str>, &'t [Token<'a>])> {
    let tokens = bare(tokens);
    let end = tokens.iter().position(|it| it.text == ";").filter(|_| tokens[0].text == "\\forall")?;
    let names = tokens[..=end].windows(2).filter(|it| matches!(it[1].text, "," | ";"));
    Some((names.map(|it| it[0].text).collect(), &tokens[end + 1..]))
}

/// For `strlen(s) < 4` and its like: the string, and the bytes that it needs at most, or 0 for its own size. Those
/// are missing if the limit is of no simple form.
pub(super) fn longest<'a>(tokens: &[Token<'a>]) -> Option<(&'a str, Option<u64>)> {
    let words = Vec::from_iter(bare(tokens).iter().map(|it| it.text));
    let (string, operator, limit) = match words[..] {
        ["strlen", "(", string, ")", operator @ ("<" | "<=" | "=="), ref limit @ ..]
        | [_, "<" | "<=", "strlen", "(", string, ")", operator @ ("<" | "<="), ref limit @ ..]
        | [ref limit @ .., operator @ (">" | ">=" | "=="), "strlen", "(", string, ")"] => {
            (string, operator, limit)
        }
        _ => return None,
    };
    // A leading 0 makes the true number smaller, if anything.
    let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
    let terminator = u64::from(operator.len() == 2);
    let bytes = match *limit {
        ["sizeof", name] | ["sizeof", "(", name, ")"] if name == string && terminator == 0 => Some(0),
        ["sizeof", name, "-", "1"] | ["sizeof", "(", name, ")", "-", "1"] if name == string => Some(0),
        [limit] => number(limit).map(|it| it + terminator),
        [limit, "-", "1"] => number(limit).and_then(|it| (it + terminator).checked_sub(1)),
        _ => None,
    };
    Some((string, bytes))
}
