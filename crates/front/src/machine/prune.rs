//! Drops the declarations of system headers that a unit does not lead to. They are most of its tokens.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lex::{Kind, Token};
use crate::parse::{Keyword, keyword};

/// An external declaration that lies wholly in system headers.
struct Piece {
    tokens: Range<usize>,
    /// Where its body starts, if that only offers to inline a function that the library has.
    spare_body: Option<usize>,
    is_needed: bool,
}

impl Piece {
    fn kept(&self) -> Range<usize> {
        self.tokens.start..self.spare_body.unwrap_or(self.tokens.end)
    }
}

/// The keywords must have their standard spellings.
pub(crate) fn prune<'a>(tokens: &[Token<'a>], is_system: impl Fn(&Token) -> bool) -> Vec<Token<'a>> {
    let mut reader = Reader { tokens, at: 0, names: Vec::new(), tags: FxHashSet::default() };
    let (mut pieces, mut declaring) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
    let (mut unread, mut depth) = (Vec::new(), 0);
    while let Some(token) = tokens.get(reader.at) {
        let start = reader.at;
        let follows_declaration = start == 0 || matches!(tokens[start - 1].text, ";" | "}");
        if depth == 0 && follows_declaration && is_system(token) {
            let spare_body = reader.declaration();
            if !reader.names.is_empty() && tokens[start..reader.at].iter().all(&is_system) {
                reader.names.iter().for_each(|&name| declaring.entry(name).or_default().push(pieces.len()));
                pieces.push(Piece { tokens: start..reader.at, spare_body, is_needed: false });
                continue;
            }
        }
        depth += nesting(token);
        reader.at = start + 1;
        unread.extend((token.kind == Kind::Word).then_some(token.text));
    }
    while let Some(name) = unread.pop() {
        for index in declaring.remove(name).unwrap_or_default() {
            if !std::mem::replace(&mut pieces[index].is_needed, true) {
                unread.extend(tokens[pieces[index].kept()].iter().filter(|it| is_name(it)).map(|it| it.text));
            }
        }
    }
    let (mut kept, mut copied) = (Vec::new(), 0);
    for piece in pieces {
        kept.extend(&tokens[copied..if piece.is_needed { piece.kept().end } else { piece.tokens.start }]);
        kept.extend(piece.spare_body.filter(|_| piece.is_needed).map(|at| Token { text: ";", ..tokens[at] }));
        copied = piece.tokens.end;
    }
    kept.extend(&tokens[copied..]);
    kept
}

fn nesting(token: &Token) -> i32 {
    i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"))
}

fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word && keyword(token.text).is_none()
}

struct Reader<'a, 't> {
    tokens: &'t [Token<'a>],
    at: usize,
    /// What the last declaration declares, in any name space.
    names: Vec<&'a str>,
    /// The first mention of a tag declares it.
    tags: FxHashSet<&'a str>,
}

impl Reader<'_, '_> {
    /// Moves past a declaration, and gives its [`Piece::spare_body`].
    fn declaration(&mut self) -> Option<usize> {
        let start = self.at;
        self.names.clear();
        let (mut has_type, mut has_name, mut has_value, mut depth) = (false, false, false, 0);
        let mut body = None;
        while body.is_none() && self.tokens[self.at].kind != Kind::End {
            let token = &self.tokens[self.at];
            self.at += 1;
            match (token.text, keyword(token.text)) {
                (";", _) => break,
                (",", _) if depth == 0 => (has_name, has_value) = (false, false),
                ("=", _) => has_value = true,
                ("{", _) => {
                    self.at -= 1;
                    body = (has_name && !has_value).then_some(self.at);
                    self.skip_group();
                }
                (_, Some(Keyword::Attribute)) => self.skip_group(),
                ("typeof" | "typeof_unqual" | "_Atomic", _) if self.tokens[self.at].text == "(" => {
                    has_type = true;
                    self.skip_group();
                }
                (_, Some(Keyword::Type)) => has_type = true,
                (_, Some(Keyword::Tag)) => {
                    self.at = self.after_attributes(self.at);
                    self.at += usize::from(is_name(&self.tokens[self.at]));
                    has_type = true;
                }
                // A static assertion, or assembly.
                (_, Some(Keyword::Other)) => has_name = true,
                _ if has_name || !is_name(token) => depth += nesting(token),
                _ if has_type => {
                    self.names.push(token.text);
                    has_name = true;
                }
                _ => has_type = true,
            }
        }
        self.note_tags(start..body.unwrap_or(self.at));
        let has = |word| {
            self.tokens[start..body.unwrap_or(start)].iter().any(|it| it.text.trim_matches('_') == word)
        };
        body.filter(|_| has("extern") && has("gnu_inline"))
    }

    /// Adds the tags and the constants of enumerations, however deep they lie.
    fn note_tags(&mut self, declaration: Range<usize>) {
        let mut parentheses = 0;
        for at in declaration {
            let word = self.tokens[at].text;
            parentheses += i32::from(word == "(") - i32::from(word == ")");
            if !matches!(word, "struct" | "union" | "enum") {
                continue;
            }
            let mut next = self.after_attributes(at + 1);
            if is_name(&self.tokens[next]) {
                let tag = self.tokens[next].text;
                next += 1;
                if (parentheses == 0 && self.tags.insert(tag)) || self.tokens[next].text == "{" {
                    self.names.push(tag);
                }
            }
            if word == "enum" && matches!(self.tokens[next].text, "{" | ":") {
                let open =
                    (next..self.tokens.len()).find(|&it| matches!(self.tokens[it].text, "{" | ";" | ""));
                let list = open.map_or(&[][..], |open| &self.tokens[open..self.end_of_group(open)]);
                let constants =
                    list.windows(2).filter(|it| matches!(it[0].text, "{" | ",") && is_name(&it[1]));
                self.names.extend(constants.map(|it| it[1].text));
            }
        }
    }

    fn after_attributes(&self, mut at: usize) -> usize {
        while keyword(self.tokens[at].text) == Some(Keyword::Attribute) {
            at = self.end_of_group(at + 1);
        }
        at
    }

    fn skip_group(&mut self) {
        self.at = self.end_of_group(self.at);
    }

    /// It never passes the last token.
    fn end_of_group(&self, open: usize) -> usize {
        let (last, mut depth) = (self.tokens.len() - 1, 0);
        let closes = |&at: &usize| {
            depth += nesting(&self.tokens[at]);
            depth <= 0
        };
        (open..last).find(closes).map_or(last, |close| close + 1)
    }
}
