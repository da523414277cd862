//! Calls that can fail, and whose result the program does not test.
//!
//! A path remembers the first that does fail, so that its faults can name their cause. Under `--valid-input` none of
//! them does. Both go by the call's result, so a model need know of neither.

use pathfold_exec::{END_OF_INPUT, Step};
use pathfold_flow::{is_read, is_tested_for_end};
use pathfold_ir::{Operand, Scalar};
use pathfold_smt::{BinaryOp, Node};
use pathfold_state::{Byte, Value, Word};
use pathfold_wire::Convention;

use crate::Call;
use crate::objects::Fixed;
use crate::scan::MISMATCH;
use crate::stream::{File, Flag, literal};
use crate::text::Letters;

type Run<'a> = &'a dyn Fn(&mut Call) -> Step<Value>;

/// How a function tells of a failure.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fallible {
    /// It counts the fields of the format, which is this argument.
    Scan(usize),
    /// The same for one that reads a string, and so meets no end of a stream.
    Parse,
    Character,
    Line,
    Length,
    Elements,
    Opening,
    /// These two give null, whether the input is well-formed or not.
    Allocation,
    Variable,
}

/// Who has made the characters of a string.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authorship {
    Input,
    Both,
    Program,
}

impl Authorship {
    /// White space tells nothing, and in a concrete run nothing does.
    pub(crate) fn of(call: &Call, letters: &Letters) -> Self {
        let own = Vec::from_iter(letters.0.iter().map(|it| largest_constant(call, it.code, 4)));
        match () {
            _ if call.is_concrete() || own.iter().flatten().all(|&code| code <= b' '.into()) => Self::Input,
            _ if own.contains(&None) => Self::Both,
            _ => Self::Program,
        }
    }
}

/// Nothing unless it is a constant, or a choice among some.
fn largest_constant(call: &Call, word: Word, depth: u8) -> Option<u64> {
    let Word::Symbolic { term, .. } = word else { return word.known() };
    let (terms, depth) = (call.terms(), depth.checked_sub(1)?);
    let Node::Ite(_, then, otherwise) = terms.node(term) else { return None };
    let largest = |side| largest_constant(call, Word::of(&terms, side), depth);
    Some(largest(then)?.max(largest(otherwise)?))
}

/// What the text says of one call.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    is_checked: bool,
    /// Whether the program asks `feof`.
    minds_end: bool,
    fields: u64,
}

impl Fallible {
    pub(crate) fn of(name: &str) -> Option<Self> {
        Some(match name {
            "scanf" => Self::Scan(0),
            "fscanf" => Self::Scan(1),
            "sscanf" => Self::Parse,
            "getchar" | "getc" | "fgetc" | "_IO_getc" => Self::Character,
            "fgets" | "gets" => Self::Line,
            "getline" | "getdelim" => Self::Length,
            "fread" => Self::Elements,
            "fopen" | "fopen64" | "freopen" | "tmpfile" | "open" | "open64" => Self::Opening,
            "malloc" | "calloc" | "realloc" | "strdup" | "strndup" => Self::Allocation,
            "getenv" => Self::Variable,
            _ => return None,
        })
    }

    pub(crate) fn reads_stream(self) -> bool {
        matches!(self, Self::Scan(_) | Self::Character | Self::Line | Self::Length | Self::Elements)
    }

    fn format(self) -> Option<usize> {
        match self {
            Self::Scan(format) => Some(format),
            Self::Parse => Some(1),
            _ => None,
        }
    }
}

impl Call<'_, '_> {
    pub(crate) fn run_fallible(&mut self, model: Run, kind: Fallible) -> Step<Value> {
        // What a submission meets, its reference has decided.
        if self.is_real_run() || self.is_submission() {
            return model(self);
        } else if matches!(kind, Fallible::Opening | Fallible::Allocation | Fallible::Variable) {
            return self.run_for_pointer(model, kind);
        }
        let site = self.site_of(kind);
        if site.is_checked {
            let result = model(self)?;
            return self.note_draining(kind, site, result).and(Ok(result));
        }
        // A proof does not know whether a stream is drained, nor who has written a string.
        let is_valid = self.options().valid_input
            && (!self.is_proof()
                || if kind == Fallible::Parse { self.parses_input()? } else { !self.may_follow_drain() });
        if is_valid {
            self.take_for_granted(Convention::ValidInput);
            self.ruled_out = if site.minds_end { &[MISMATCH] } else { &[MISMATCH, END_OF_INPUT] };
        }
        let result = model(self)?;
        let fails = self.failure(kind, site, result)?;
        let is_hopeless = self.note_draining(kind, site, result)?
            || self.parsed == Authorship::Program
            || (self.parsed == Authorship::Both && !self.may(self.not(fails))?);
        if is_hopeless {
            // No better input would have helped, so what follows is the program's own fault.
        } else if is_valid {
            self.assume(self.not(fails), |_| "the input is not well-formed".to_owned())?;
        } else if !self.is_proof()
            && !self.is_reference()
            && (fails == Word::TRUE || self.rarely("succeeds", fails, "fails")?)
        {
            self.blame(kind, result);
        }
        Ok(result)
    }

    /// Gives whether this read has found nothing in a stream that a loop had drained.
    fn note_draining(&mut self, kind: Fallible, site: Site, result: Value) -> Step<bool> {
        let file = match self.name {
            _ if kind == Fallible::Parse || self.is_proof() || self.is_paired() => return Ok(false),
            "scanf" | "getchar" | "gets" => File(self.fixed(Fixed::Stdin)),
            "fgets" | "getline" => File::of_argument(self, 2)?,
            "getdelim" | "fread" => File::of_argument(self, 3)?,
            _ => File::of_argument(self, 0)?,
        };
        let has_nothing = match (kind, result) {
            (Fallible::Line, _) => result == Value::NULL,
            (Fallible::Scan(_) | Fallible::Elements, Value::Known(0)) => true,
            (_, Value::Known(known)) => known as u32 == u32::MAX,
            _ => false,
        };
        let is_drained =
            has_nothing && ((site.is_checked && self.is_in_drain()) || file.has(self, Flag::IsDrained));
        file.set_flag(self, Flag::IsDrained, Word::truth(is_drained));
        Ok(is_drained)
    }

    fn run_for_pointer(&mut self, model: Run, kind: Fallible) -> Step<Value> {
        if kind == Fallible::Opening && self.options().valid_input {
            self.take_for_granted(Convention::ValidInput);
            self.must_open = true;
        }
        let result = model(self)?;
        let is_by_chance = match kind {
            Fallible::Allocation => self.options().malloc_may_fail,
            _ => !self.must_open && self.program.types.element(self.site.result_ty).is_some(),
        };
        if result == Value::NULL && is_by_chance && !self.is_proof() && !self.testing().is_tested {
            self.note_failed_call(0, 0);
        }
        Ok(result)
    }

    /// Whether the program looks at the result of this read, and whether it asks `feof`.
    pub(crate) fn checking(&self) -> (bool, bool) {
        let site = Fallible::of(self.name).map(|kind| self.site_of(kind));
        site.map_or((self.site.to.is_some(), false), |it| (it.is_checked, it.minds_end))
    }

    fn site_of(&self, kind: Fallible) -> Site {
        let key = std::ptr::from_ref(self.site) as usize;
        *self.libc.sites.borrow_mut().entry(key).or_insert_with(|| {
            let (body, arguments) = (self.caller().1, &self.site.arguments);
            let minds_end = kind != Fallible::Parse && self.mentions(&["feof"]);
            let is_taken = self.site.to.is_some_and(|to| match kind {
                Fallible::Character => is_tested_for_end(self.program, body, to),
                _ => body.result == Some(to) || is_read(body, to),
            });
            let is_no_input = kind == Fallible::Parse
                && matches!(arguments.first().map(|it| it.value), Some(Operand::Global(it)) if self.program.globals[it].read_only);
            let fields = kind.format().map_or(0, |format| {
                literal(self.program, self.site, format).map_or(arguments.len().saturating_sub(format + 1) as u64, fields)
            });
            let is_checked = is_taken || is_no_input || (minds_end && kind.format().is_none());
            Site { is_checked, minds_end, fields }
        })
    }

    /// The inputs on which a read has not found what it asks for.
    fn failure(&mut self, kind: Fallible, site: Site, result: Value) -> Step<Word> {
        let bits = if matches!(kind, Fallible::Length | Fallible::Elements) { 64 } else { 32 };
        let number = match (kind, result) {
            (Fallible::Line, _) => return Ok(Word::truth(result == Value::NULL)),
            (_, Value::Known(known)) => Word::new(known, bits),
            _ => match self.as_number(result, self.own_width(result).unwrap_or(bits)) {
                Some(number) => self.resize(number.bits, bits, true),
                None => return Ok(Word::FALSE),
            },
        };
        let is_end = self.is(number, u64::MAX);
        Ok(match kind {
            Fallible::Elements => {
                let wanted = self.integer_argument(2, Scalar::SIZE)?;
                self.below(number, wanted)
            }
            Fallible::Scan(_) | Fallible::Parse => {
                let is_short = self.binary(BinaryOp::Slt, number, Word::new(site.fields, bits));
                self.and(is_short, self.not(self.and(is_end, Word::truth(site.minds_end))))
            }
            _ => is_end,
        })
    }

    fn blame(&mut self, kind: Fallible, result: Value) {
        let targets = match (kind, kind.format()) {
            (_, Some(format)) => format + 1..self.arguments.len().min(u32::BITS as usize),
            (Fallible::Character, _) => 0..0,
            _ => 0..1,
        };
        let is_unset = |&index: &usize| {
            let Value::Pointer(pointer) = self.argument(index) else { return false };
            let object = self.peek(pointer.object);
            match self.offset_of(pointer).known().map(|at| object.peek(at)) {
                Some(Byte::Background) => object.header.background.fill == Byte::Unset,
                byte => byte == Some(Byte::Unset),
            }
        };
        let mut unset: Vec<_> = targets.clone().filter(is_unset).collect();
        // The fields before the one that has failed here would be unset too, if the first had.
        if let (Value::Known(assigned @ 1..32), false, Some(_)) = (result, unset.is_empty(), kind.format()) {
            unset.extend(targets.clone().take(assigned as usize));
        }
        let mask =
            |indices: &mut dyn Iterator<Item = usize>| indices.fold(0, |mask, index| mask | 1 << index);
        self.note_failed_call(mask(&mut targets.into_iter()), mask(&mut unset.into_iter()));
    }

    /// Takes each possible outcome in turn, but for the failures that well-formed input has none of.
    pub(crate) fn outcome(&mut self, outcomes: &[(&str, Word)]) -> Step<usize> {
        if self.ruled_out.is_empty() || outcomes[0].1 != Word::TRUE {
            return self.any_outcome(outcomes);
        }
        let left = |&(label, condition)| {
            (label, if self.ruled_out.contains(&label) { Word::FALSE } else { condition })
        };
        self.any_outcome(&Vec::from_iter(outcomes.iter().map(left)))
    }
}

/// How many a format assigns.
fn fields(mut format: &[u8]) -> u64 {
    let mut count = 0;
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let rest = &format[start + 1..];
        let rest = &rest[rest.iter().take_while(|byte| b"*0123456789hljztLqm".contains(byte)).count()..];
        count += u64::from(format.get(start + 1) != Some(&b'*') && !matches!(rest, [] | [b'%' | b'n', ..]));
        format = match rest {
            [b'[', b'^', _, set @ ..] | [b'[', _, set @ ..] => {
                set.splitn(2, |&byte| byte == b']').nth(1).unwrap_or_default()
            }
            _ => rest.get(1..).unwrap_or_default(),
        };
    }
    count
}

#[cfg(test)]
#[test]
fn only_conversions_that_assign_are_fields() {
    let formats = ["%d%d %lf", "%*d %% %n%5s", "%[^]%d] %[%c]", "no field %"];
    assert_eq!(formats.map(|it| fields(it.as_bytes())), [3, 1, 2, 0]);
}
