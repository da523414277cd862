//! Reading at an offset that may mean too many places to ask about each.
//!
//! The object is seen as runs of places that hold one value, among which a binary search chooses. What was never
//! written is one run, so the cost follows the contents and not the size.

use pathfold_state::{Value, Word};

use super::scalar::Places;
use crate::{Area, Machine, Path, Step};

/// Each takes about five terms.
const MOST_RUNS: usize = 1 << 17;

/// The offset from which on the places hold a value, up to the next run.
type Run = (u64, Value);

impl Machine<'_, '_> {
    pub(super) fn read_table(&mut self, area: &Area, size: u8, places: Places) -> Step<Value> {
        let image = self.state.image(area.pointer.object);
        self.ledger.extra_work += image.bytes.len() as u64;
        let unwritten = |index| self.byte_in_background(&image.background, area.part(self, index).offset);
        let background = self.assemble(&Vec::from_iter((0..size.into()).map(unwritten)));
        let mut runs: Vec<Run> = Vec::new();
        let mut add = |index, value| {
            if runs.last().is_none_or(|&(_, last)| last != value) {
                runs.push((places.at(index), value));
            }
        };
        let mut next = 0;
        for &(offset, _) in &image.bytes {
            let touching = places.holding(offset, size);
            for index in touching.start.max(next)..touching.end {
                if next < index {
                    add(next, background);
                }
                add(index, self.read_at(area.pointer.object, places.at(index), size));
                next = index + 1;
            }
        }
        if next < places.count {
            add(next, background);
        }
        if runs.len() > MOST_RUNS {
            return self.limit("an access at an unknown place in an object with too many distinct contents");
        }
        Ok(self.search_runs(&runs, area.offset, 8 * size))
    }
}

impl Path<'_> {
    fn search_runs(&self, runs: &[Run], offset: Word, width: u8) -> Value {
        if let [(_, value)] = *runs {
            return value;
        }
        let (lower, upper) = runs.split_at(runs.len() / 2);
        let [then, otherwise] = [lower, upper].map(|half| self.search_runs(half, offset, width));
        self.select(self.below(offset, Word::size(upper[0].0)), then, otherwise, width)
    }
}
