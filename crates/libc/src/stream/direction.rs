//! A stream that is open for both can't change between reading and writing at will (C17 7.21.5.3p7).

use pathfold_exec::{Access, Step};
use pathfold_state::Word;

use super::{File, Flag};
use crate::Call;
use crate::objects::Fixed;

impl File {
    pub(super) fn note_direction(self, call: &mut Call, how: Access) -> Step {
        let is_one_way = self.has(call, Flag::IsReadOnly) || self.has(call, Flag::IsWriteOnly);
        if is_one_way || self.is_standard(call) || self.contents(call).is_none() {
            return Ok(());
        }
        let name = call.library_call().unwrap_or("the call");
        // A descriptor has no buffer.
        if matches!(name, "read" | "write" | "dprintf" | "vdprintf") {
            return Ok(());
        }
        let flushes = Self::flushes(call);
        let (fault, what) = match how {
            Access::Read => {
                let is_unflushed = call.stored_word(self.0, Self::FLUSHES, 4) == flushes;
                let fault = Word::truth(self.has(call, Flag::WasWritten) && is_unflushed);
                (fault, "reads straight after the file was written: call fflush, fseek or rewind")
            }
            Access::Write => {
                let (was_read, shows_end) = (self.flag(call, Flag::WasRead), self.flag(call, Flag::ShowsEnd));
                let fault = call.and(was_read, call.not(shows_end));
                (fault, "writes straight after the file was read: call fseek or rewind")
            }
        };
        call.check_use_of_stream(fault, &|| format!("{name} {what} in between"))?;
        self.set_flag(call, Flag::WasRead, Word::truth(how == Access::Read));
        self.set_flag(call, Flag::WasWritten, Word::truth(how == Access::Write));
        self.set(call, Self::FLUSHES, flushes);
        Ok(())
    }

    pub(super) fn forget_direction(self, call: &mut Call) {
        if !self.is_standard(call) {
            self.set_flag(call, Flag::WasRead, Word::FALSE);
            self.set_flag(call, Flag::WasWritten, Word::FALSE);
        }
    }

    /// `fflush(NULL)`. There is no list of streams, so stdout counts these calls.
    pub(super) fn flush_all(call: &mut Call) {
        if call.mentions(&["fopen", "fopen64", "tmpfile", "fdopen"]) {
            let flushes = Self::flushes(call);
            Self(call.fixed(Fixed::Stdout)).set(call, Self::FLUSHES, call.add(flushes, Word::new(1, 32)));
        }
    }

    fn flushes(call: &mut Call) -> Word {
        call.stored_word(call.fixed(Fixed::Stdout), Self::FLUSHES, 4)
    }
}
