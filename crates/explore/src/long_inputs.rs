//! Long inputs. Where a bound cuts a path, its input is drawn out to each size in the program, to be
//! run concretely. That costs little at any size, and what it meets is a fault.

use std::collections::BTreeSet;

use pathfold_exec::{LARGEST_SHOWN, Path, Step, stated_bound};
use pathfold_ir::Span;
use pathfold_state::{Frontier, Word};
use pathfold_wire::Witness;
use rustc_hash::FxHashSet;

/// In all the inputs of one entry function.
const MOST_BYTES: u64 = 2 * LARGEST_SHOWN;

#[derive(Default)]
pub(crate) struct LongInputs {
    pub(crate) waiting: Vec<Witness>,
    /// Only the first path that is cut at a place is drawn out.
    places: FxHashSet<Span>,
    bytes: u64,
}

impl LongInputs {
    /// `exceeds` holds for the inputs that go past the frontier here.
    pub(crate) fn draw_out(&mut self, path: &mut Path, frontier: &Frontier, exceeds: Word) -> Step {
        let place = path.span();
        if self.places.contains(&place) || stated_bound(path.options(), frontier.size).is_some() {
            return Ok(());
        }
        let (sizes, stride) = (path.code.sizes(path.entry), (frontier.made / frontier.most.max(1)).max(1));
        let mut bytes = self.bytes;
        let mut inputs = Vec::new();
        // The size itself gets past a test that is off by one. The other is enough even if a prefix is skipped.
        let lengths = sizes.lengths.union(&sizes.constants).filter(|&&size| size >= frontier.most);
        let lengths: BTreeSet<_> =
            lengths.flat_map(|&it| [it, it.saturating_add(frontier.most + 1)]).collect();
        for length in lengths {
            let wanted = length.saturating_mul(stride);
            if wanted > LARGEST_SHOWN || bytes + wanted > MOST_BYTES {
                break;
            }
            bytes += wanted;
            let is_so_long = path.is(frontier.length.unwrap_or(frontier.ends), wanted);
            let example = path.example(path.and(exceeds, is_so_long))?;
            inputs.extend(example.map(|example| path.witness(&example)));
        }
        self.waiting.extend(inputs);
        self.places.insert(place);
        self.bytes = bytes;
        Ok(())
    }
}
