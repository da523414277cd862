//! A fault is reported only if a concrete run on its witness meets it too.

use pathfold_exec::{Fault, Machine, Path, Step};
use pathfold_ir::Span;
use pathfold_wire::{Kind, Witness};
use rustc_hash::FxHashMap;

use crate::concrete;
use crate::policy::{MOST_FAILED_REPLAYS, MOST_WITNESS_BYTES};
use crate::results::Findings;
use crate::search::Search;

#[derive(Default)]
pub(crate) struct Replays {
    /// The latest witness and what its run met, since one run can show thousands of leaks.
    latest: Option<(Witness, Findings)>,
    failures: FxHashMap<(Kind, Span), u8>,
    /// How many findings have been weighed, and the size of their witnesses.
    weighed: (usize, usize),
}

impl Replays {
    pub(crate) fn has_given_up(&self, fault: &Fault) -> bool {
        self.failures.get(&(fault.kind, fault.at)).is_some_and(|&count| count >= MOST_FAILED_REPLAYS)
    }
}

impl Search {
    pub(crate) fn confirms(
        &mut self,
        path: &mut Path,
        &Fault { kind, at, .. }: &Fault,
        witness: &Witness,
    ) -> Step<bool> {
        self.weigh_witnesses(path)?;
        let shows_it =
            |(input, met): &(Witness, Findings)| input == witness && met.number(kind, at).is_some();
        if !self.replays.latest.as_ref().is_some_and(shows_it) {
            let (met, work) = concrete::faults(path, kind, witness)?;
            path.ledger.extra_work += work;
            self.replays.latest = Some((witness.clone(), met));
        }
        let is_confirmed = self.replays.latest.as_ref().is_some_and(shows_it);
        if !is_confirmed {
            *self.replays.failures.entry((kind, at)).or_default() += 1;
        }
        Ok(is_confirmed)
    }

    fn weigh_witnesses(&mut self, path: &mut Path) -> Step {
        // About what it takes as JSON.
        let size = |it: &Witness| 128 * it.inputs.len() + 16 * it.stdin.len() + it.output.len();
        let (findings, (count, bytes)) = (&self.results.findings.list, &mut self.replays.weighed);
        *bytes += findings.iter().skip(*count).map(|it| size(&it.witness)).sum::<usize>();
        *count = findings.len();
        if *bytes <= MOST_WITNESS_BYTES {
            return Ok(());
        }
        self.pending.clear();
        Machine::new(path, self).limit(&format!(
            "the inputs of the findings so far take more than {} MiB",
            MOST_WITNESS_BYTES >> 20
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;
    use crate::tests::{code, explorer};
    use pathfold_wire::Merge;

    const EIGHT_WAYS: &str = "int main(void) {
            int zero = 0;
            for (int i = 0; i < 5000; i++) {}
            for (int i = 0; i < 3; i++) if (coin()) zero *= 2;
            return 1 / zero;
        }";

    #[test]
    fn a_fault_that_does_not_replay_is_a_cut() {
        let code = code(EIGHT_WAYS);
        let mut explorer = explorer(&code, Merge::None);
        explorer.explore(4000, u64::MAX);
        // A replay gets about as many steps as are counted here, which are now too few.
        explorer.path.ledger.steps = 0;
        assert_eq!(explorer.explore(u64::MAX, u64::MAX), Progress::Done);

        let [cut] = &explorer.results().cuts[..] else { panic!("{:?}", explorer.results().cuts) };
        assert!(cut.message.contains("division-by-zero") && cut.message.contains("a bug in Pathfold"));
        assert_eq!(
            (cut.place.line, explorer.results().paths, explorer.results().findings.list.len()),
            (5, 8, 0)
        );
        assert!(explorer.search.replays.failures.values().eq([&MOST_FAILED_REPLAYS]));
    }
}
