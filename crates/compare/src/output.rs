//! Comparing what two programs have printed: piece by piece, and byte by byte where the pieces do not line up.

use std::collections::VecDeque;

use pathfold_exec::{ForkLabels, Machine, Step};
use pathfold_ir::Span;
use pathfold_libc::paired::{Padding, Piece, Printed};
use pathfold_state::{Values, Word};
use pathfold_wire::Ignore;

use crate::text;

/// How two outputs are compared.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub(crate) ignore: &'a [Ignore],
    /// Whether to fork on the digits of integers, where their values do not settle it.
    pub(crate) spells: bool,
    /// If it is not the whole output.
    pub(crate) part: Option<Part>,
}

#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// Whether it may come straight after a digit.
    pub(crate) follows_digit: bool,
    pub(crate) is_last: bool,
}

impl Reading<'_> {
    /// The outputs agree on every input that does not meet the result.
    pub(crate) fn mismatch(self, machine: &mut Machine, outputs: [&[Piece]; 2]) -> Step<Word> {
        let mut mismatch = Word::TRUE;
        for (outputs, ignores_text) in self.views(outputs) {
            if mismatch != Word::FALSE {
                let own = self.mismatch_of_view(machine, &outputs, ignores_text)?;
                mismatch = machine.and(mismatch, own);
            }
        }
        Ok(mismatch)
    }

    pub(crate) fn mismatch_of_view(
        self,
        machine: &mut Machine,
        outputs: &[Vec<Piece>; 2],
        ignores_text: bool,
    ) -> Step<Word> {
        let expected = self.normalised(machine, &outputs[0], ignores_text)?;
        let got = self.normalised(machine, &outputs[1], ignores_text)?;
        self.align(machine, [expected, got])
    }

    /// In a concrete run: what has printed the first bytes that differ. One is missing where its output has ended.
    pub(crate) fn first_difference(
        self,
        machine: &mut Machine,
        outputs: [&[Piece]; 2],
    ) -> Step<Option<[Option<Span>; 2]>> {
        let mut difference = None;
        for (outputs, ignores_text) in self.views(outputs) {
            let expected = bytes(self.normalised(machine, &outputs[0], ignores_text)?.make_contiguous());
            let got = bytes(self.normalised(machine, &outputs[1], ignores_text)?.make_contiguous());
            let common = expected.iter().zip(&got).take_while(|(a, b)| a.0 == b.0).count();
            let places = [expected, got].map(|it| it.get(common).map(|it| it.1));
            if places == [None; 2] {
                return Ok(None);
            }
            difference = Some(places);
        }
        Ok(difference)
    }

    /// The same as offsets into the two outputs. Each byte is given its offset for a place.
    pub(crate) fn first_offsets(
        self,
        machine: &mut Machine,
        outputs: [&[Piece]; 2],
    ) -> Step<Option<[u32; 2]>> {
        let mut ends = [0; 2];
        let numbered = [0, 1].map(|side| {
            let number = |piece: &Piece| {
                let start = ends[side];
                ends[side] += bytes(&[*piece]).len() as u32;
                Piece { at: Span { start, ..piece.at }, ..*piece }
            };
            Vec::from_iter(outputs[side].iter().map(number))
        });
        let places = self.first_difference(machine, [&numbered[0], &numbered[1]])?;
        Ok(places.map(|places| [0, 1].map(|side| places[side].map_or(ends[side], |it| it.start))))
    }

    /// Whether literal text is ignored, for each way in which outputs may agree. One program may have as text what
    /// the other prints as a value, so the whole counts too. Its parts must all agree in the same way.
    fn views(self, outputs: [&[Piece]; 2]) -> Vec<([Vec<Piece>; 2], bool)> {
        let whole = || (outputs.map(<[_]>::to_vec), false);
        let without_text = || text::readings(outputs).into_iter().map(|it| (it, true));
        match self.ignore.contains(&Ignore::Text) {
            false => vec![whole()],
            true if self.part.is_some() => Vec::from_iter(without_text().next_back()),
            true => std::iter::once(whole()).chain(without_text()).collect(),
        }
    }

    /// Without what is ignored. A space stands for that between two digits.
    fn normalised(
        self,
        machine: &mut Machine,
        pieces: &[Piece],
        ignores_text: bool,
    ) -> Step<VecDeque<Piece>> {
        let [ignores_space, ignores_case] =
            [Ignore::Whitespace, Ignore::Case].map(|it| self.ignore.contains(&it));
        let (mut rest, mut kept) = (VecDeque::from(pieces.to_vec()), VecDeque::<Piece>::new());
        let mut separator = None;
        let space = |piece: Piece| Piece { what: Printed::Byte(Word::new(b' '.into(), 8)), ..piece };
        while let Some(original) = rest.pop_front() {
            let mut piece = original;
            match &mut piece.what {
                Printed::Byte(byte) => {
                    if (ignores_text && piece.is_literal)
                        || (ignores_space && holds(machine, is_space(machine, *byte), "white space")?)
                    {
                        separator = separator.or(Some(space(piece)));
                        continue;
                    } else if ignores_case {
                        let lower = machine.add(*byte, Word::new((b'a' - b'A').into(), 8));
                        *byte = machine.ite(is_within(machine, *byte, b'A', b'Z'), lower, *byte);
                    }
                }
                Printed::Number(number) => {
                    let is_apart = ignores_space && match number.padding() {
                        Padding::None => false,
                        Padding::Before => separator.is_some() || !self.ends_in_digit(machine, &kept)?,
                        Padding::After => rest.front().map_or(self.is_last(), |next| {
                            matches!(next.what, Printed::Byte(next) if is_space(machine, next) == Word::TRUE)
                        }),
                    };
                    *number = if ignores_case { number.in_lowercase() } else { *number };
                    // Zeros straight after a digit or a point are part of that number.
                    let is_joined = number.padding() == Padding::None
                        && separator.is_none()
                        && kept.back().is_some_and(|it| match it.what {
                            Printed::Byte(byte) => {
                                byte.known().is_some_and(|it| b".0123456789".contains(&(it as u8)))
                            }
                            Printed::Number(_) => true,
                        });
                    let gap = Piece { is_literal: true, ..space(original) };
                    match number.padding() {
                        Padding::Before if ignores_text => separator = separator.or(Some(gap)),
                        Padding::After if ignores_text => rest.push_front(gap),
                        _ => {}
                    }
                    *number = if (ignores_text && !is_joined) || is_apart {
                        number.without_width()
                    } else {
                        *number
                    };
                    if let Some(text) = number.known_text().filter(|_| ignores_space || ignores_text) {
                        put_back(&mut rest, piece, text.bytes().map(|it| Word::new(it.into(), 8)).collect());
                        continue;
                    }
                }
            }
            if let Some(separator) = separator.take()
                && self.ends_in_digit(machine, &kept)?
                && has_digit_at_ends(machine, piece)?
            {
                kept.push_back(separator);
            }
            kept.push_back(piece);
        }
        if let Some(separator) = separator.filter(|_| !self.is_last())
            && self.ends_in_digit(machine, &kept)?
        {
            kept.push_back(separator);
        }
        Ok(kept)
    }

    fn is_last(self) -> bool {
        self.part.is_none_or(|it| it.is_last)
    }

    /// Whether what comes after a part may come straight after a digit. That matters only where something is ignored.
    pub(crate) fn leaves_digit(self, machine: &mut Machine, pieces: &[Piece]) -> Step<bool> {
        if !self.ignore.iter().any(|it| matches!(it, Ignore::Whitespace | Ignore::Text)) {
            return Ok(true);
        }
        let ([pieces, _], ignores_text) = self.views([pieces; 2]).pop().expect("there is a view");
        let kept = self.normalised(machine, &pieces, ignores_text)?;
        self.ends_in_digit(machine, &kept)
    }

    fn ends_in_digit(self, machine: &mut Machine, pieces: &VecDeque<Piece>) -> Step<bool> {
        pieces.back().map_or(Ok(self.part.is_some_and(|it| it.follows_digit)), |&last| {
            has_digit_at_ends(machine, last)
        })
    }

    fn align(self, machine: &mut Machine, mut outputs: [VecDeque<Piece>; 2]) -> Step<Word> {
        let mut mismatch = Word::FALSE;
        while mismatch != Word::TRUE {
            let (expected, got) = match outputs.each_mut().map(VecDeque::pop_front) {
                [Some(expected), Some(got)] => (expected, got),
                [None, None] => break,
                _ => return Ok(Word::TRUE),
            };
            let differs = match (expected.what, got.what) {
                (Printed::Byte(a), Printed::Byte(b)) => Some(machine.not(machine.eq(a, b))),
                (Printed::Number(a), Printed::Number(b)) => match a.differs(b, machine) {
                    Some(Word::TRUE) if a.known_text().is_some() && b.known_text().is_some() => None,
                    Some(differs) if self.spells && a.is_integer() && machine.may(differs)? => None,
                    differs => differs,
                },
                _ => None,
            };
            if let Some(differs) = differs {
                mismatch = machine.or(mismatch, differs);
                continue;
            }
            for (output, piece) in outputs.iter_mut().zip([expected, got]) {
                let bytes = match piece.what {
                    Printed::Byte(byte) => Some(vec![byte]),
                    Printed::Number(number) if self.spells || number.known_text().is_some() => {
                        number.spell(machine)?
                    }
                    Printed::Number(_) => None,
                };
                let Some(bytes) = bytes else { return Ok(Word::TRUE) };
                put_back(output, piece, bytes);
            }
        }
        Ok(mismatch)
    }
}

/// The output of a concrete run, each byte with what has printed it.
pub(crate) fn bytes(pieces: &[Piece]) -> Vec<(u8, Span)> {
    let mut bytes = Vec::new();
    for piece in pieces {
        match piece.what {
            Printed::Byte(byte) => bytes.push((byte.known().unwrap_or_default() as u8, piece.at)),
            Printed::Number(number) => {
                bytes.extend(number.known_text().unwrap_or_default().bytes().map(|it| (it, piece.at)))
            }
        }
    }
    bytes
}

fn put_back(output: &mut VecDeque<Piece>, piece: Piece, bytes: Vec<Word>) {
    bytes.into_iter().rev().for_each(|byte| output.push_front(Piece { what: Printed::Byte(byte), ..piece }));
}

/// A number that is not spelled out is taken to have.
fn has_digit_at_ends(machine: &mut Machine, piece: Piece) -> Step<bool> {
    let Printed::Byte(byte) = piece.what else { return Ok(true) };
    holds(machine, is_within(machine, byte, b'0', b'9'), "a digit")
}

fn holds(machine: &mut Machine, condition: Word, what: &str) -> Step<bool> {
    let sides = || vec!["true".to_owned(), "false".to_owned()];
    let labels = || ForkLabels { question: format!("a character that is printed is {what}"), sides: sides() };
    let conditions = [condition, machine.not(condition)];
    Ok(machine.may(condition)?
        && (!machine.may(conditions[1])? || machine.branch(&conditions, |_| labels())? == 0))
}

fn is_space(values: &Values, byte: Word) -> Word {
    values.or(values.is(byte, b' '.into()), is_within(values, byte, b'\t', b'\r'))
}

pub(crate) fn is_within(values: &Values, byte: Word, first: u8, last: u8) -> Word {
    values.at_most(values.sub(byte, Word::new(first.into(), 8)), Word::new((last - first).into(), 8))
}
