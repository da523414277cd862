//! Where a unit reads its variables from input, as its tokens show. An assumption must know of later reads too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{closing, is_name, is_quantifier, opening, parts};
use crate::lex::{Kind, Token};

/// A variable or a part of one, such as `p.x` or `a[i]`.
#[derive(Clone)]
pub(crate) struct Reference<'a> {
    /// The name, and then each member or constant subscript. Any other subscript is missing.
    steps: Vec<Option<&'a str>>,
    /// The names in its subscripts.
    pub(crate) indices: Vec<&'a str>,
    /// Whether each subscript is a constant or just a name.
    pub(crate) is_plain: bool,
    /// In tokens.
    length: usize,
}

impl<'a> Reference<'a> {
    pub(crate) fn name(&self) -> &'a str {
        self.steps[0].unwrap_or_default()
    }

    pub(crate) fn may_overlap(&self, other: &Self) -> bool {
        self.steps
            .iter()
            .zip(&other.steps)
            .all(|(own, other)| own.is_none() || other.is_none() || own == other)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.steps.len() == 1
    }

    pub(crate) fn variable_subscripts(&self) -> usize {
        self.steps.iter().filter(|step| step.is_none()).count()
    }
}

#[derive(Clone)]
pub(crate) struct Read<'a> {
    /// The function's name if it writes through its arguments, and else the `=` that takes its result.
    pub(crate) at: usize,
    /// The brace that opens the function in which it stands.
    pub(crate) body: usize,
    /// Each with its position among what the call reads, and whether it is written with `&`.
    pub(crate) targets: Vec<(Reference<'a>, usize, bool)>,
    pub(crate) outcome: Outcome,
    /// The function of the program's that sets the targets, perhaps to what it has computed.
    pub(crate) through: Option<&'a str>,
    /// Whether that function plainly sets them to what it has read.
    pub(crate) is_unchanged: bool,
}

/// How a call's result tells that it has read something.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Always,
    /// It counts the targets that were set.
    Fields,
    Positive,
    NotNull,
    NotEnd,
}

/// The variables that an expression names, but for those that it binds.
pub(crate) fn references<'a>(tokens: &[Token<'a>]) -> Vec<Reference<'a>> {
    let (mut found, mut bound, mut is_binding) = (Vec::new(), Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        is_binding = is_quantifier(token.text) || (is_binding && token.text != ";");
        let is_member = index > 0 && matches!(tokens[index - 1].text, "." | "->");
        let is_called = tokens.get(index + 1).is_some_and(|next| next.text == "(");
        if is_binding {
            bound.push(token.text);
        } else if is_name(token) && !is_member && !is_called && !bound.contains(&token.text) {
            found.push(reference(&tokens[index..]));
        }
    }
    found
}

/// The one with whose name the tokens start.
fn reference<'a>(tokens: &[Token<'a>]) -> Reference<'a> {
    let (mut found, mut rest) = (
        Reference { steps: vec![Some(tokens[0].text)], indices: Vec::new(), is_plain: true, length: 0 },
        &tokens[1..],
    );
    loop {
        let (step, length) = match rest {
            [Token { text: "." | "->", .. }, member, ..] => (Some(member.text), 2),
            [
                Token { text: "[", .. },
                number @ Token { kind: Kind::Number, .. },
                Token { text: "]", .. },
                ..,
            ] => (Some(number.text), 3),
            [Token { text: "[", .. }, inside @ ..] => {
                let mut depth = 1;
                let subscript = inside.iter().take_while(|token| {
                    depth += super::nesting(token);
                    depth > 0
                });
                let subscript = &inside[..subscript.count()];
                found.is_plain &= matches!(subscript, [name] if is_name(name));
                found.indices.extend(subscript.iter().filter(|it| is_name(it)).map(|it| it.text));
                (None, rest.len().min(subscript.len() + 2))
            }
            _ => return Reference { length: tokens.len() - rest.len(), ..found },
        };
        found.steps.push(step);
        rest = &rest[length..];
    }
}

/// Also says whether the unit defines `main`.
pub(super) fn find<'a>(tokens: &[Token<'a>], is_built_in: &dyn Fn(&Token) -> bool) -> (Vec<Read<'a>>, bool) {
    let (mut calls, mut declared, mut defined) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    let (mut depth, mut body, mut function) = (0, 0, "");
    for (at, pair) in tokens.windows(2).enumerate() {
        if depth == 0 && pair[0].text == "{" {
            body = at;
            defined.extend((at > 0 && tokens[at - 1].text == ")").then_some((function, at)));
        }
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        match is_name(&pair[0]) && pair[1].text == "(" {
            true if depth > 0 => calls.push((at, body)),
            true if !is_built_in(&pair[0]) => {
                function = pair[0].text;
                declared.insert(function);
            }
            _ => {}
        }
    }
    // The program's own functions that read, and those without a body, which give anything.
    let mut readers: FxHashSet<_> = declared.into_iter().filter(|name| !defined.contains_key(name)).collect();
    loop {
        let reads =
            |name| readers.contains(name) || writes_input(name).is_some() || gives_input(name).is_some();
        let bodies: FxHashSet<_> =
            calls.iter().filter(|it| reads(tokens[it.0].text)).map(|it| it.1).collect();
        let known = readers.len();
        readers.extend(defined.iter().filter(|it| bodies.contains(it.1)).map(|it| *it.0));
        if readers.len() == known {
            break;
        }
    }
    let mut reads = Vec::new();
    for (at, body) in calls {
        let (name, is_own) = (tokens[at].text, defined.contains_key(tokens[at].text));
        let own = readers.contains(name).then_some(Outcome::Always);
        if let Some(outcome) = gives_input(name).filter(|_| !is_own).or(own) {
            // As in `n = less(n)`, which makes a new value of an old one.
            let is_update = |target: &Reference| {
                is_own
                    && closing(tokens, at + 1)
                        .is_some_and(|close| tokens[at..close].iter().any(|it| it.text == target.name()))
            };
            reads.extend(receiver(tokens, at).filter(|it| !is_update(&it.1)).map(|(at, target)| Read {
                through: is_own.then_some(name),
                is_unchanged: false,
                at,
                body,
                targets: vec![(target, 0, true)],
                outcome,
            }));
        }
        if let Some((arguments, outcome)) =
            writes_input(name).filter(|_| !is_own).or(own.map(|it| (0..usize::MAX, it)))
        {
            let all =
                closing(tokens, at + 1).map(|close| parts(&tokens[at + 2..close], ",")).unwrap_or_default();
            let written = all.into_iter().take(arguments.end).skip(arguments.start).enumerate();
            let target = |(position, argument): (usize, &[Token<'a>])| {
                let mut target = references(argument).into_iter().next()?;
                if let [_, Token { text: "+", .. }, index] = argument {
                    target.steps.push(None);
                    target.indices.push(index.text);
                }
                Some((target, position, argument[0].text == "&"))
            };
            let through = (is_own || writes_input(name).is_none()).then_some(name);
            reads.push(Read {
                at,
                body,
                targets: written.filter_map(target).collect(),
                outcome,
                through,
                is_unchanged: false,
            });
        }
    }
    for index in 0..reads.len() {
        let Some(&body) = reads[index].through.and_then(|name| defined.get(name)) else { continue };
        let (function, read) = (Reader::new(tokens, body, &reads), &reads[index]);
        reads[index].is_unchanged = match tokens[read.at].text {
            "=" => function.returns_input(),
            _ => read.targets.iter().all(|it| function.stores_input(it.1)),
        };
    }
    (reads, defined.contains_key("main"))
}

/// A function of the program's that reads.
struct Reader<'t, 'a> {
    tokens: &'t [Token<'a>],
    body: std::ops::Range<usize>,
    /// Its own calls of the library.
    reads: Vec<&'t Read<'a>>,
}

impl<'t, 'a> Reader<'t, 'a> {
    fn new(tokens: &'t [Token<'a>], open: usize, reads: &'t [Read<'a>]) -> Self {
        let mut depth = 0;
        let inside = tokens[open..].iter().take_while(|token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth > 0
        });
        let reads = reads.iter().filter(|it| it.body == open && it.through.is_none()).collect();
        Self { tokens, body: open..open + inside.count(), reads }
    }

    /// The places of the reads into a variable.
    fn reads_into(&self, name: &str) -> Vec<usize> {
        let is_it = |target: &Reference| target.is_whole() && target.name() == name;
        self.reads.iter().filter(|it| it.targets.iter().any(|it| is_it(&it.0))).map(|it| it.at).collect()
    }

    /// Whether it only returns variables that nothing but reads has set since their first.
    fn returns_input(&self) -> bool {
        let body = &self.tokens[self.body.clone()];
        body.windows(3).filter(|it| it[0].text == "return").all(|it| {
            let (name, reads) = (it[1].text, self.reads_into(it[1].text));
            let changes = changes(body).into_iter().filter(|it| it.1.name() == name);
            let addresses = body.windows(2).filter(|it| it[0].text == "&" && it[1].text == name).count();
            it[2].text == ";"
                && addresses <= reads.iter().filter(|&&at| self.tokens[at].text != "=").count()
                && reads.first().is_some_and(|&first| {
                    changes.map(|it| self.body.start + it.0).all(|at| at < first || reads.contains(&at))
                })
        })
    }

    /// Whether it does nothing with a parameter but read into it.
    fn stores_input(&self, position: usize) -> bool {
        let close = self.body.start - 1;
        let list = opening(self.tokens, close).map_or(&[][..], |open| &self.tokens[open + 1..close]);
        let Some(name) = parts(list, ",").get(position).and_then(|it| it.last()).map(|it| it.text) else {
            return false;
        };
        let body = &self.tokens[self.body.clone()];
        let uses = body.iter().filter(|it| it.text == name).count();
        let is_replaced = body
            .windows(2)
            .any(|it| (it[0].text, it[1].text) == ("&", name) || (it[0].text, it[1].text) == (name, "="));
        uses > 0 && uses == self.reads_into(name).len() && !is_replaced
    }
}

/// What these tokens assign to or step, each with its operator's position among them.
pub(crate) fn changes<'a>(tokens: &[Token<'a>]) -> Vec<(usize, Reference<'a>)> {
    let is_step = |at: usize| tokens.get(at).is_some_and(|it| matches!(it.text, "++" | "--"));
    let names =
        (1..tokens.len()).filter(|&at| is_name(&tokens[at]) && !matches!(tokens[at - 1].text, "." | "->"));
    let changed = |at: usize| {
        let target = reference(&tokens[at..]);
        let after = at + target.length;
        let assigns = tokens.get(after).is_some_and(|it| crate::parse::is_assignment(it.text));
        (assigns || is_step(after) || is_step(at - 1)).then_some((after, target))
    };
    names.filter_map(changed).collect()
}

/// The arguments through which a function of the library stores what it reads.
fn writes_input(name: &str) -> Option<(std::ops::Range<usize>, Outcome)> {
    Some(match name {
        "scanf" => (1..usize::MAX, Outcome::Fields),
        "fscanf" | "sscanf" => (2..usize::MAX, Outcome::Fields),
        "fgets" | "gets" => (0..1, Outcome::NotNull),
        "fread" | "getline" | "getdelim" => (0..1, Outcome::Positive),
        "read" | "recv" => (1..2, Outcome::Positive),
        "klee_make_symbolic" | "__VERIFIER_nondet_memory" => (0..1, Outcome::Always),
        _ => return None,
    })
}

fn gives_input(name: &str) -> Option<Outcome> {
    const STARTS: [&str; 7] =
        ["ato", "strtol", "strtoul", "nondet_", "__VERIFIER_nondet_", "unknown", "klee_range"];
    match name {
        "getchar" | "getc" | "fgetc" => Some(Outcome::NotEnd),
        "rand" | "random" | "strtod" | "strtof" | "klee_int" => Some(Outcome::Always),
        _ => STARTS.iter().any(|start| name.starts_with(start)).then_some(Outcome::Always),
    }
}

/// The `=` before a call whose result is assigned as it is, but for a cast, and what is assigned.
fn receiver<'a>(tokens: &[Token<'a>], call: usize) -> Option<(usize, Reference<'a>)> {
    closing(tokens, call + 1).filter(|&close| matches!(tokens[close + 1].text, ";" | "," | ")"))?;
    let start = if tokens[call - 1].text == ")" { opening(tokens, call - 1)? } else { call };
    let equals = start.checked_sub(1).filter(|&at| tokens[at].text == "=")?;
    let mut name = equals.checked_sub(1)?;
    loop {
        name = match (tokens[name.checked_sub(1)?].text, tokens[name].text) {
            (_, "]") => opening(tokens, name)?.checked_sub(1)?,
            ("." | "->", _) => name.checked_sub(2)?,
            _ => return is_name(&tokens[name]).then(|| (equals, reference(&tokens[name..equals]))),
        };
    }
}
