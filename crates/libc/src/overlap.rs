//! The rule that a function of the library must not write what it is reading (C17 7.24.2, 7.21.6.6).

use pathfold_exec::Step;
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::Call;

impl Call<'_, '_> {
    /// Each range is a pointer with one target, and a number of bytes that has passed the check of its bounds.
    /// The path goes on as if the source had been read first.
    pub(crate) fn check_apart(
        &mut self,
        (target, written): (Value, Word),
        (source, read): (Value, Word),
    ) -> Step {
        let (Value::Pointer(target), Value::Pointer(source)) = (target, source) else { return Ok(()) };
        if target.object != source.object || !self.checks(Kind::OverlappingCopy) {
            return Ok(());
        }
        let (to, from) = (self.offset_of(target), self.offset_of(source));
        let starts_within = |start, length, other, other_length| {
            self.and(self.below(self.sub(start, other), other_length), self.not(self.is(length, 0)))
        };
        let fault = self.or(starts_within(to, written, from, read), starts_within(from, read, to, written));
        let name = self.name;
        let advice = if name.contains("cpy") { ": memmove allows that" } else { "" };
        self.check_and_go_on(Kind::OverlappingCopy, fault, self.caret(), &|path, example| {
            let bytes = |start, length| match (example.get(path, start), example.get(path, length)) {
                (first, 1) => format!("byte {first}"),
                (first, length) => format!("bytes {first} to {}", first.wrapping_add(length).wrapping_sub(1)),
            };
            let object = path.object_name(target.object);
            let (read, written) = (bytes(from, read), bytes(to, written));
            format!("{name} reads {read} of {object} and writes {written}, which overlap{advice}").into()
        })?;
        Ok(())
    }
}
