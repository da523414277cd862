//! A string that a call reads, and so must not write (C17 7.21.6.5 to 7.21.6.7).

use pathfold_exec::{FirstUse, Step};
use pathfold_state::{Value, Word};

use super::Letters;
use crate::Call;

pub(crate) struct Source {
    address: Value,
    letters: Letters,
    unit: u8,
    /// The most characters that are read, the terminator among them.
    limit: Word,
}

impl Source {
    pub(crate) fn new(address: Value, letters: &Letters, unit: u8, limit: Word) -> Self {
        Self { address, letters: letters.clone(), unit, limit }
    }

    /// `target` is a pointer with one target, and the number of bytes that are written there.
    pub(crate) fn check_apart(&self, call: &mut Call, target: (Value, Word)) -> Step {
        let address = call.use_pointer_if(Word::TRUE, self.address, FirstUse::Access, &|_| None)?;
        if !matches!((address, target.0), (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object) {
            return Ok(());
        }
        let length = self.letters.length(call);
        let read = call.ite(call.below(length, self.limit), call.add(length, Word::size(1)), length);
        call.check_apart(target, (address, call.bytes_of(read, self.unit)))
    }
}
