//! Output that one program has printed at an anchor, and the other has yet to print. So it is where one puts a separator
//! after each item, and the other before the next. Its values are treated as further variables of the loop.

use pathfold_libc::paired::{Piece, Printed};
use pathfold_prove::Held;
use pathfold_state::Word;

const MOST_PIECES: usize = 4;

/// That of the reference and that of the submission. At most one has any.
#[derive(Clone, Default)]
pub(super) struct Lead(pub(super) [Vec<Piece>; 2]);

impl Lead {
    /// How many pieces each of two outputs seems to be ahead.
    pub(super) fn guess(outputs: &[Vec<Piece>; 2]) -> [usize; 2] {
        [0, 1].map(|side| {
            Some(outputs[side].len().saturating_sub(outputs[1 - side].len()))
                .filter(|&it| it <= MOST_PIECES)
                .unwrap_or(0)
        })
    }

    /// Takes so many pieces off their ends, or as many as they have.
    pub(super) fn split_off(outputs: &mut [Vec<Piece>; 2], lengths: [usize; 2]) -> Self {
        Self([0, 1].map(|side| outputs[side].split_off(outputs[side].len().saturating_sub(lengths[side]))))
    }

    pub(super) fn lengths(&self) -> [usize; 2] {
        self.0.each_ref().map(Vec::len)
    }

    /// Whether they differ in nothing but their values.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_like = |(a, b): (&Piece, &Piece)| {
            (a.is_literal, a.value().width()) == (b.is_literal, b.value().width())
                && match (a.what, b.what) {
                    (Printed::Byte(_), Printed::Byte(_)) => true,
                    (Printed::Number(a), Printed::Number(b)) => a.has_format_of(b),
                    _ => false,
                }
        };
        self.lengths() == other.lengths()
            && self.0.iter().flatten().zip(other.0.iter().flatten()).all(is_like)
    }

    pub(super) fn scalars(&self) -> impl Iterator<Item = Held> {
        self.0.iter().flatten().map(|piece| Held {
            bits: piece.value(),
            unset: Word::new(0, piece.value().width()),
            is_signed: true,
            is_float: matches!(piece.what, Printed::Number(it) if !it.is_integer()),
            stride: None,
            slot: None,
        })
    }

    /// With the last of these values in place of its own.
    pub(super) fn with_values(mut self, scalars: &[Held]) -> Self {
        for (piece, held) in self.0.iter_mut().flatten().rev().zip(scalars.iter().rev()) {
            *piece = piece.with_value(held.bits);
        }
        self
    }
}
