//! What `--ignore text` leaves out. A number that is written in the program may be a result, as in `puts("-1")`, or part
//! of the wording, as in "Enter 2 numbers".

use pathfold_ir::{FileId, Initial, Program};
use pathfold_libc::paired::{Piece, Printed};
use rustc_hash::FxHashSet;

/// What a literal number is, from the least to the most like a result.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Figure {
    /// Before a colon or a question mark, or the end of a word: "Number 1: ", "x2".
    Label,
    /// Among words or values: "There are 0 items".
    Worded,
    /// Alone, or joined to a value: "-1", "1.%d".
    Result,
}

/// Each way to read two outputs in which their agreement is one. In it, only the pieces that don't count are literal.
pub(crate) fn readings(outputs: [&[Piece]; 2]) -> Vec<[Vec<Piece>; 2]> {
    let figures = outputs.map(figures);
    let worded = [0, 1].map(|side| {
        let all = outputs[side].iter().zip(&figures[side]);
        Vec::from_iter(all.filter(|it| *it.1 == Some(Figure::Worded)).map(|it| known(it.0)))
    });
    // "0 items" is not "1 items".
    let clash = worded[0] != worded[1] && worded.iter().all(|it| !it.is_empty());
    let [theirs, own] = figures.each_ref().map(|figures| {
        let has = |it: &Figure| *it == Figure::Result || figures.contains(&Some(*it));
        Vec::from_iter([Figure::Label, Figure::Worded, Figure::Result].into_iter().filter(has))
    });
    let pairs = theirs.iter().flat_map(|&a| own.iter().map(move |&b| [a, b]));
    pairs
        .filter(|&least| !clash || least != [Figure::Result; 2])
        .map(|least| [0, 1].map(|side| counting(outputs[side], &figures[side], least[side])))
        .collect()
}

/// The words in the string literals of each program.
#[derive(Default)]
pub(crate) struct Vocabulary([FxHashSet<Vec<u8>>; 2]);

impl Vocabulary {
    pub(crate) fn new(program: &Program, files: [FileId; 2]) -> Self {
        Self(files.map(|file| {
            let initials =
                program.globals.values().filter(|it| it.span.file == file).flat_map(|it| &it.initial);
            let texts = initials
                .flatten()
                .filter_map(|it| if let Initial::Bytes(text) = &it.1 { Some(text) } else { None });
            let words = texts.flat_map(|text| text.split(|it| !it.is_ascii_alphabetic()));
            words.filter(|it| it.len() > 1).map(<[_]>::to_vec).collect()
        }))
    }

    /// In a concrete run in which the two use different words: the outputs without all that may be wording. That may
    /// have come by way of a variable, as with `sprintf`.
    pub(crate) fn loosest_reading(&self, outputs: [&[Piece]; 2]) -> Option<[Vec<Piece>; 2]> {
        let mut has_own_words = false;
        let reading = [0, 1].map(|side| {
            let mut pieces = outputs[side].to_vec();
            for phrase in pieces.chunk_by_mut(is_one_phrase) {
                let mut has_wording = false;
                for word in phrase.chunk_by_mut(|a, b| is_letter(a) && is_letter(b)) {
                    let text = Vec::from_iter(word.iter().filter_map(known));
                    if self.0[side].contains(&text) {
                        has_own_words |= !self.0[1 - side].contains(&text);
                        has_wording |= !word[0].is_literal;
                        word.iter_mut().for_each(|it| it.is_literal = true);
                    }
                }
                for piece in phrase.iter_mut().filter(|_| has_wording) {
                    piece.is_literal |= known(piece).is_some_and(|it| !it.is_ascii_alphanumeric());
                }
            }
            counting(&pieces, &figures(&pieces), Figure::Result)
        });
        has_own_words.then_some(reading)
    }
}

fn known(piece: &Piece) -> Option<u8> {
    if let Printed::Byte(byte) = piece.what { byte.known().map(|it| it as u8) } else { None }
}

fn literal(piece: &Piece) -> Option<u8> {
    known(piece).filter(|_| piece.is_literal)
}

fn is_letter(piece: &Piece) -> bool {
    known(piece).is_some_and(|it| it.is_ascii_alphabetic())
}

/// One line of one call. The start of a place may have been replaced by an offset.
fn is_one_phrase(piece: &Piece, next: &Piece) -> bool {
    piece.at.end == next.at.end && literal(piece) != Some(b'\n')
}

/// For each piece that is a literal digit.
fn figures(pieces: &[Piece]) -> Vec<Option<Figure>> {
    let is_digit = |it: &Piece| literal(it).is_some_and(|it| it.is_ascii_digit());
    let is_numeral = |it: &Piece| is_digit(it) || !it.is_literal || literal(it) == Some(b'.');
    let mut figures = Vec::new();
    for phrase in pieces.chunk_by(is_one_phrase) {
        let is_bare = phrase.iter().all(|it| it.is_literal && !is_letter(it));
        let label_end = phrase.iter().rposition(|it| matches!(literal(it), Some(b':' | b'?'))).unwrap_or(0);
        let mut start = 0;
        for run in phrase.chunk_by(|a, b| is_numeral(a) && is_numeral(b)) {
            let figure = match () {
                _ if is_bare || run.iter().any(|it| !it.is_literal) => Figure::Result,
                _ if start < label_end && phrase[..label_end].iter().any(is_letter) => Figure::Label,
                _ if phrase[..start].last().is_some_and(is_letter) => Figure::Label,
                _ => Figure::Worded,
            };
            figures.extend(run.iter().map(|it| is_digit(it).then_some(figure)));
            start += run.len();
        }
    }
    figures
}

/// The figures from `least` on count, and so do the signs and the points of all numbers that count.
fn counting(pieces: &[Piece], figures: &[Option<Figure>], least: Figure) -> Vec<Piece> {
    let mut pieces = pieces.to_vec();
    for (piece, figure) in pieces.iter_mut().zip(figures) {
        piece.is_literal &= figure.is_none_or(|it| it < least);
    }
    for index in 1..pieces.len() {
        let before = index.checked_sub(2).map(|it| pieces[it]);
        let is_part = match literal(&pieces[index - 1]) {
            Some(b'-') => before.is_none_or(|it| literal(&it).is_some_and(|it| it != b'-')),
            Some(b'.') => before.is_some_and(|it| !it.is_literal),
            _ => false,
        };
        let is_sign_or_point = is_part && !pieces[index].is_literal;
        pieces[index - 1].is_literal &= !is_sign_or_point;
    }
    pieces
}
