//! Text that may depend on inputs, for the models to share. Only `split` forks.
//!
//! A character is `unit` bytes wide: 1 for `char`, 4 for `wchar_t`.

mod byte_set;
mod implied;
mod integer;
mod letters;
mod real;
mod scan;
mod source;
mod split;
mod tape;

use pathfold_state::Word;

pub(super) use self::byte_set::ByteSet;
pub(super) use self::integer::Parsed;
pub(super) use self::letters::{Letter, Letters};
pub(super) use self::scan::Scan;
pub(super) use self::source::Source;
pub(super) use self::tape::{Places, Tape};

/// A count that limits nothing.
pub(super) const UNLIMITED: Word = Word::size(u64::MAX);
