//! Taking the sides of each fork in an order that chance picks, and picks again in every run.

use fastrand::Rng;
use pathfold_exec::Path;
use pathfold_wire::Witness;

use crate::Strategy;

pub(crate) struct Random(Rng);

impl Random {
    /// Another seed gives another order.
    pub(crate) fn new(seed: &Witness) -> Self {
        let bytes = seed.inputs.iter().flat_map(|it| it.value.bytes()).chain(seed.stdin.iter().copied());
        Self(Rng::with_seed(bytes.fold(1, |hash, byte| Rng::with_seed(hash ^ u64::from(byte)).u64(..))))
    }
}

impl Strategy for Random {
    /// `Rng::shuffle` draws a `usize`, and so differs between the page and the command line.
    fn order(&mut self, _: &mut Path, sides: &mut Vec<u32>) {
        for last in (1..sides.len()).rev() {
            sides.swap(last, self.0.u32(..=last as u32) as usize);
        }
    }
}
