//! What a caller might promise that excludes an input: the conditions that people write, and no others.

use std::fmt::{self, Display};
use std::rc::Rc;

use pathfold_exec::Code;
use pathfold_explore::Ordinary;
use pathfold_flow::Extents;
use pathfold_ir::{Body, InputPath};
use pathfold_wire::{Finding, Input, Kind};

/// The limits that are tried for a number, and for the elements of an array, whose length has the last.
const LIMITS: [i128; 3] = [10_000, 1_000, 100];
/// A fault from a number as small as this is not the caller's.
const SMALL: i128 = 4;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Guess {
    ranges: Vec<Range>,
    conditions: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct Range {
    /// An lvalue, in which `i` stands for any index below `count`.
    subject: String,
    count: Option<String>,
    low: Option<i128>,
    high: Option<i128>,
}

impl Guess {
    fn limit(&mut self, subject: &str, count: Option<String>, low: Option<i128>, high: Option<i128>) {
        match self.ranges.iter_mut().find(|it| it.subject == subject) {
            Some(range) => {
                (range.low, range.high) = (range.low.max(low), range.high.into_iter().chain(high).min())
            }
            None => self.ranges.push(Range { subject: subject.to_owned(), count, low, high }),
        }
    }

    fn limited(&self, subject: &str, low: Option<i128>, high: Option<i128>) -> Self {
        let mut guess = self.clone();
        guess.limit(subject, None, low, high);
        guess
    }

    fn and(&self, condition: String) -> Self {
        Self { conditions: self.conditions.iter().cloned().chain([condition]).collect(), ..self.clone() }
    }
}

impl Display for Guess {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (arrays, numbers): (Vec<_>, Vec<_>) = self.ranges.iter().partition(|it| it.count.is_some());
        let mut parts: Vec<_> =
            numbers.iter().map(ToString::to_string).chain(self.conditions.iter().cloned()).collect();
        parts.extend(
            arrays.iter().map(|it| if arrays.len() > 1 { format!("({it})") } else { it.to_string() }),
        );
        out.write_str(&parts.join(" && "))
    }
}

impl Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LEAST: i128 = i32::MIN as i128 + 1;
        const MOST: i128 = i32::MAX as i128 - 1;
        let name = &self.subject;
        if let Some(count) = &self.count {
            write!(out, "\\forall int i; 0 <= i < {count} ==> ")?;
        }
        match (self.low, self.high) {
            (Some(LEAST), None) => write!(out, "{name} > INT_MIN"),
            (None, Some(MOST)) => write!(out, "{name} < INT_MAX"),
            (Some(1), None) => write!(out, "{name} > 0"),
            (Some(low), None) => write!(out, "{name} >= {low}"),
            (None, Some(high)) => write!(out, "{name} <= {high}"),
            (Some(low), Some(high)) if self.count.is_some() => write!(out, "{low} <= {name} <= {high}"),
            (Some(low), Some(high)) => write!(out, "{low} <= {name} && {name} <= {high}"),
            (None, None) => out.write_str("1"),
        }
    }
}

pub(super) struct Guesser<'a> {
    finding: &'a Finding,
    body: &'a Body,
    extents: Rc<Extents>,
    ordinary: Ordinary,
}

impl<'a> Guesser<'a> {
    pub(super) fn new(code: &'a Code, finding: &'a Finding) -> Option<Self> {
        let entry = code.program.definition(&finding.witness.entry)?;
        let body = code.program.functions[entry].body.as_ref()?;
        Some(Self { finding, body, extents: code.extents(entry), ordinary: Ordinary::new(code, entry) })
    }

    /// Guesses that also exclude the finding's input, the likeliest first.
    pub(super) fn strengthen(&self, guess: &Guess) -> Vec<Guess> {
        let mut guesses = self.excluding(guess);
        let parameter =
            |range: &Range| range.subject.split(['[', '-', '.']).next().and_then(|name| self.path(name));
        guesses.iter_mut().for_each(|guess| guess.ranges.sort_by_key(parameter));
        guesses
    }

    fn excluding(&self, guess: &Guess) -> Vec<Guess> {
        let (mut tamed, mut guesses) = (guess.clone(), Vec::new());
        self.inputs().filter(|it| !self.ordinary.includes(it)).for_each(|it| self.tame(it, &mut tamed));
        if tamed != *guess {
            return vec![tamed];
        }
        let aliases = self.finding.witness.inputs.iter().filter(|it| it.source == Input::ALIAS);
        guesses.extend(aliases.map(|it| guess.and(it.name.replace("==", "!="))));
        let kind = self.finding.kind;
        if matches!(kind, Kind::MemoryLeak | Kind::UseAfterScope | Kind::FormatMismatch | Kind::Unsequenced) {
            return guesses;
        }
        let parameters = || self.inputs().filter_map(|it| Some((it, self.path(&it.name)?)));
        let nulls = parameters().filter(|(it, _)| it.ty.contains('*') && it.value == "0");
        let nulls = nulls.filter(|_| matches!(kind, Kind::NullDereference | Kind::Assertion));
        guesses.extend(nulls.map(|(it, _)| guess.and(format!("{} != NULL", it.name))));
        let numbers: Vec<_> =
            parameters().filter_map(|(it, path)| Some((&*it.name, integer(it)?, path))).collect();
        guesses.extend(numbers.iter().filter(|it| it.1 < 0).map(|it| guess.limited(it.0, Some(0), None)));
        for (index, (name, value, path)) in numbers.iter().enumerate() {
            for (other, end, own) in numbers.iter().filter(|it| it.2 != *path) {
                let pointers = || {
                    self.pointers_of(path).filter(|pointer| self.pointers_of(own).any(|it| it == *pointer))
                };
                let is_count =
                    |it| self.extents.pointers.get(it).is_some_and(|it| it.count.as_ref() == Some(own));
                if self.pointers_of(path).any(is_count) && value >= end && !self.is_count(path) {
                    guesses.push(guess.and(format!("{name} < {other}")));
                } else if pointers().next().is_some()
                    && value > end
                    && own.parameter > numbers[index].2.parameter
                {
                    guesses.push(guess.and(format!("{name} <= {other}")));
                }
            }
        }
        for (name, _, path) in numbers.iter().filter(|it| it.1 == 0) {
            if self.is_count(path) || is_natural(name) || kind == Kind::Assertion {
                guesses.push(guess.limited(name, Some(1), None));
            } else if kind == Kind::DivisionByZero {
                guesses.push(guess.and(format!("{name} != 0")));
            }
        }
        // The input is as small as can be, so its numbers lie at the edge of what goes wrong.
        let is_about_size = matches!(
            kind,
            Kind::SignedOverflow
                | Kind::InvalidShift
                | Kind::OutOfBounds
                | Kind::StackOverflow
                | Kind::Assertion
        );
        let large = numbers.iter().filter(|it| it.1 > SMALL && is_about_size);
        guesses.extend(large.map(|it| {
            guess.limited(
                it.0,
                None,
                Some(limit_below(it.1, 0).filter(|_| kind == Kind::StackOverflow).unwrap_or(it.1 - 1)),
            )
        }));
        let strings = parameters().filter(|(it, _)| it.ty == "char *" && kind == Kind::SignedOverflow);
        let lengths = strings
            .filter_map(|(it, _)| Some((&it.name, it.value.parse::<i128>().ok()? - 1)))
            .filter(|it| it.1 > SMALL);
        guesses.extend(
            lengths.map(|(name, length)| guess.limited(&format!("strlen({name})"), None, Some(length - 1))),
        );
        guesses.retain(|it| it != guess);
        guesses
    }

    fn inputs(&self) -> impl Iterator<Item = &'a Input> + use<'a> {
        self.finding.witness.inputs.iter().filter(|input| input.source == "parameter")
    }

    fn path(&self, name: &str) -> Option<InputPath> {
        self.body
            .parameters
            .iter()
            .position(|&it| self.body.parameter_name(it) == name)
            .map(InputPath::parameter)
    }

    /// Those in whose indices an integer takes part.
    fn pointers_of<'s>(&'s self, integer: &'s InputPath) -> impl Iterator<Item = &'s InputPath> {
        self.extents.indices.iter().filter(move |it| it.0 == *integer).map(|it| &it.1)
    }

    fn is_count(&self, integer: &InputPath) -> bool {
        self.extents.pointers.values().any(|it| it.count.as_ref() == Some(integer))
    }

    /// Keeps a number from being extreme, on the side where it is.
    fn tame(&self, input: &Input, guess: &mut Guess) {
        let (name, value) = (&input.name, integer(input));
        let size = value.map_or(i128::MAX, i128::abs);
        let is_index =
            self.path(name).is_some_and(|it| self.pointers_of(&it).next().is_some() || is_natural(name));
        let is_unsigned = input.ty.starts_with("unsigned");
        let is_new = guess.ranges.iter().all(|it| it.subject != *name);
        if let Some((subject, count, is_parameter)) = self.any_element(name) {
            let Some(limit) = limit_below(size, 1) else { return };
            // A long enough array makes any sum overflow.
            if is_parameter && self.finding.kind == Kind::SignedOverflow {
                guess.limit(&count, None, None, LIMITS.last().copied());
            }
            return guess.limit(
                &subject,
                Some(count),
                Some(if is_unsigned { 0 } else { -limit }),
                Some(limit),
            );
        }
        let limit = limit_below(size, 0);
        let (low, high) = match value {
            Some(..0) if is_index => (Some(0), None),
            Some(value) if is_new && value == i32::MIN.into() => (Some(value + 1), None),
            Some(value)
                if is_new && value == i32::MAX.into() && self.finding.kind == Kind::SignedOverflow =>
            {
                (None, Some(value - 1))
            }
            _ if is_index || is_unsigned => (None, limit),
            _ => (limit.map(|it| -it), limit),
        };
        if low.or(high).is_some() {
            guess.limit(name, None, low, high);
        }
    }

    /// For `a[2].x`: `a[i].x`, how many elements `a` has, and whether that is a parameter.
    fn any_element(&self, name: &str) -> Option<(String, String, bool)> {
        let (array, rest) = name.split_once('[')?;
        let (extent, member) = (self.extents.pointers.get(&self.path(array)?)?, rest.split_once(']')?.1);
        let count = extent.count.as_ref().filter(|it| it.offsets.is_empty());
        let count = count.map(|it| self.body.parameter_name(self.body.parameters[it.parameter]).to_owned());
        let text = count.clone().or(extent.declared.map(|it| it.to_string()))?;
        (array != "i" && text != "i" && !member.contains('['))
            .then(|| (format!("{array}[i]{member}"), text, count.is_some()))
    }
}

fn integer(input: &Input) -> Option<i128> {
    input.value.parse().ok().filter(|_| !input.ty.contains('*'))
}

/// The largest limit that excludes a number of this size, but for the first few.
fn limit_below(size: i128, skipped: usize) -> Option<i128> {
    LIMITS.into_iter().skip(skipped).find(|&limit| limit < size)
}

/// Whether a parameter is named like a count or a position, which no caller makes negative.
fn is_natural(name: &str) -> bool {
    const NAMES: [&str; 20] = [
        "n", "i", "j", "k", "l", "r", "lo", "hi", "low", "high", "left", "right", "start", "end", "mid",
        "index", "pos", "count", "len", "size",
    ];
    NAMES.contains(&name.to_lowercase().as_str())
}
