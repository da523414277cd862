//! Numbers that break off, such as a lone `-`, or `no` where `nan` might have come.
//!
//! `scanf` fails on them as on any other character, but it has taken them. The program can tell only when it
//! reads on, so only then does the path fork.

use pathfold_exec::Step;
use pathfold_state::{Text, Word};

use super::{File, Flag, Unseen};
use crate::Call;
use crate::text::ByteSet;

/// What to do about the inputs on which the number broke off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// Another path meets every fault that they lead to.
    Covered,
    Explored,
    /// The same, and the stream remembers that a call whose result is ignored has met one.
    Marked,
    Cut,
}

/// The number that `scanf` wanted when it failed at the byte ahead.
#[derive(Clone, Copy)]
pub(crate) struct Failure {
    /// The base of the digits that can't follow a lone sign: 0 if any can, or [`Self::REAL`].
    pub(crate) base: u8,
    /// If the next call skips no white space, and if it does.
    pub(crate) treatments: [Treatment; 2],
}

impl Failure {
    pub(crate) const REAL: u8 = u8::MAX;

    /// The first characters that stand for all the ways to break off.
    pub(crate) fn starts(self) -> ByteSet {
        if self.base == Self::REAL { ByteSet::of(b"+-n") } else { ByteSet::SIGN }
    }

    fn decoded(bits: u64) -> Self {
        use Treatment::{Covered, Cut, Explored, Marked};
        let [base, first, second, ..] = bits.to_le_bytes();
        Self {
            base,
            treatments: [first, second].map(|it| [Covered, Explored, Marked, Cut][usize::from(it % 4)]),
        }
    }
}

impl Unseen {
    pub(crate) fn note_failure(self, call: &mut Call, failure: Failure) {
        let bytes = [failure.base, failure.treatments[0] as u8, failure.treatments[1] as u8, 0];
        self.0.set(call, File::FAILURE, Word::new(u32::from_le_bytes(bytes).into(), 32));
    }

    pub(crate) fn has_marked_failure(self, call: &mut Call) -> bool {
        self.0.has(call, Flag::HasMarkedFailure)
    }

    /// Decides whether the byte ahead is still there. Every call that reads does this first.
    pub(crate) fn settle(self, call: &mut Call, skips_space: bool) -> Step {
        let bits = call.stored_word(self.0.0, File::FAILURE, 4).known().unwrap_or_default();
        let Some(byte) = Some(bits).filter(|&bits| bits != 0).and_then(|_| self.ahead(call)) else {
            return Ok(());
        };
        self.0.set(call, File::FAILURE, Word::new(0, 32));
        let failure = Failure::decoded(bits);
        let stays = call.not(failure.starts().contains(call, byte));
        let (is_real, is_sign) = (failure.base == Failure::REAL, ByteSet::SIGN.contains(call, byte));
        match failure.treatments[usize::from(skips_space)] {
            Treatment::Covered | Treatment::Cut if !call.may(stays)? => {}
            Treatment::Covered => {
                call.constrain(stays);
                return Ok(());
            }
            Treatment::Cut => {
                let message =
                    "input with a second number that breaks off, such as a lone `-`, is not explored";
                return call.cut_inputs(call.not(stays), pathfold_wire::CutReason::InputBound, message);
            }
            _ => {}
        }
        // After `no` anything can come. A sign differs from it only in what `feof` says.
        let sign_matters = Word::truth(!is_real || call.mentions(&["feof"]));
        let sides = [
            ("scanf has left a character", stays),
            ("scanf has taken a lone sign", call.and(is_sign, sign_matters)),
            ("scanf has taken the word `no`", call.and(Word::truth(is_real), call.is(byte, b'n'.into()))),
        ];
        let side = call.variation(&sides)?;
        if side == 0 {
            return Ok(());
        }
        self.set_ahead(call, None);
        if failure.treatments[usize::from(skips_space)] == Treatment::Marked {
            self.0.set_flag(call, Flag::HasMarkedFailure, Word::TRUE);
        }
        match (side, failure.base) {
            (2, _) => self.spell(call, Text::new(Vec::new(), |_| b"o".to_vec())),
            (_, 0) => self.exclude_if(call, Word::TRUE, ByteSet::NONE),
            (_, Failure::REAL) => self.exclude(call, ByteSet::DIGIT.with(ByteSet::of(b".iInN"))),
            (_, base) => self.exclude(call, ByteSet::digits(base)),
        }
        if side == 1 && self.has_ended(call) {
            self.end(call);
        }
        Ok(())
    }
}
