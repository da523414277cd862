//! Sets of characters, with the classes of the "C" locale.

use pathfold_state::Word;

use crate::Call;

/// A wide character above 255 is a member if 255 is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ByteSet(pub(crate) [u64; 4]);

impl ByteSet {
    pub(crate) const NONE: Self = Self([0; 4]);
    pub(crate) const ALL: Self = Self::NONE.complement();
    pub(crate) const DIGIT: Self = Self::range(b'0', b'9');
    pub(crate) const UPPER: Self = Self::range(b'A', b'Z');
    pub(crate) const LOWER: Self = Self::range(b'a', b'z');
    pub(crate) const LETTER: Self = Self::UPPER.with(Self::LOWER);
    pub(crate) const SPACE: Self = Self::of(b" \t\n\x0b\x0c\r");
    pub(crate) const SIGN: Self = Self::of(b"+-");

    pub(crate) const fn of(members: &[u8]) -> Self {
        let (mut set, mut index) = (Self::NONE, 0);
        while index < members.len() {
            set = set.with(Self::range(members[index], members[index]));
            index += 1;
        }
        set
    }

    pub(crate) const fn range(first: u8, last: u8) -> Self {
        let (mut words, mut member) = ([0; 4], first as usize);
        while member <= last as usize {
            words[member / 64] |= 1 << (member % 64);
            member += 1;
        }
        Self(words)
    }

    /// The digits of a base from 2 to 36.
    pub(crate) const fn digits(base: u8) -> Self {
        if base <= 10 {
            return Self::range(b'0', b'0' + base - 1);
        }
        Self::DIGIT.with(Self::range(b'a', b'a' + base - 11)).with(Self::range(b'A', b'A' + base - 11))
    }

    pub(crate) const fn with(self, other: Self) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        self.complement().with(other).complement()
    }

    pub(crate) const fn complement(self) -> Self {
        Self([!self.0[0], !self.0[1], !self.0[2], !self.0[3]])
    }

    pub(crate) fn has(self, member: u8) -> bool {
        self.0[usize::from(member / 64)] >> (member % 64) & 1 == 1
    }

    /// Whether a character is a member, as one comparison for each run of members.
    pub(crate) fn contains(self, call: &Call, code: Word) -> Word {
        if let Some(code) = code.known() {
            return Word::truth(self.has(code.min(255) as u8));
        }
        if self.has(255) {
            return call.not(self.complement().contains(call, code));
        }
        let members: Vec<_> = (0..=255).filter(|&member| self.has(member)).collect();
        let word = |bits: u8| Word::new(bits.into(), code.width());
        members.chunk_by(|a, b| a + 1 == *b).fold(Word::FALSE, |any, run| {
            let is_in_run = match *run {
                [only] => call.eq(code, word(only)),
                _ => call.at_most(call.sub(code, word(run[0])), word(run[run.len() - 1] - run[0])),
            };
            call.or(any, is_in_run)
        })
    }
}
