//! How far one call reads into input that is not yet known.

use pathfold_exec::{Area, Step};
use pathfold_state::{Value, Word};
use pathfold_wire::Size;

use crate::Call;

/// The most bytes that one call makes as inputs, which is twice `BUFSIZ` and one that does not fit.
pub(super) const MOST_MADE: u64 = (1 << 14) + 1;
/// Up to this length, a longer text is still tried as one character over and over.
pub(crate) const MOST_FILLED: u64 = (1 << 20) + 1;

/// What a call wants to read.
pub(crate) struct Wanted {
    /// For the symbols.
    pub(crate) name: String,
    /// The most bytes, which is at least one.
    pub(crate) limit: Word,
    /// Where they will go, and how wide they are there. One more than fits is as bad as any number more.
    pub(crate) target: Option<(Value, u8)>,
}

impl Wanted {
    /// A bound on the characters that fit.
    pub(super) fn room(&self, call: &mut Call) -> Step<u64> {
        let Some((target, unit)) = self.target else { return Ok(u64::MAX) };
        Ok(unchecked_area(call, target)?.map_or(0, |area| call.room(&area)) / u64::from(unit))
    }

    /// Beyond so many bytes, more make no difference.
    pub(super) fn reach(&self, call: &mut Call) -> Step<u64> {
        Ok(call.range(self.limit).1.min(self.room(call)?.saturating_add(1)))
    }

    /// How many bytes to make. Where more could make a difference, that is a cut.
    pub(crate) fn most(&self, call: &mut Call) -> Step<u64> {
        let reach = self.reach(call)?;
        let most = worth_making(call, reach);
        if most < reach {
            let mut goes_further = call.below(Word::size(most), self.limit);
            if let Some((target, unit)) = self.target
                && let Some(area) = unchecked_area(call, target)?
            {
                let fits = call.in_bounds(area.pointer, area.offset, Word::size(most * u64::from(unit)));
                goes_further = call.and(goes_further, fits);
            }
            if call.may(goes_further)? {
                call.note_bound(Size::Bytes, most)?;
            }
        }
        Ok(most)
    }
}

/// The checks come once the bytes are made: a witness without them would end before the fault.
fn unchecked_area(call: &mut Call, target: Value) -> Step<Option<Area>> {
    let Some(pointer) = call.target_if(Word::TRUE, target)? else { return Ok(None) };
    if call.header(pointer.object).is_text {
        call.prepare_string_for_write(pointer.object);
    }
    Ok(Some(Area { pointer, offset: call.offset_of(pointer), may_overflow: false }))
}

/// All of so many bytes if that is affordable. Otherwise there is a cut anyway, and the run's bound applies.
pub(crate) fn worth_making(call: &Call, reach: u64) -> u64 {
    if reach <= MOST_MADE { reach } else { call.bound(Size::Bytes).clamp(1, MOST_MADE) }
}
