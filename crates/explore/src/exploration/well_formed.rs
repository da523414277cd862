//! Whether the findings that have a cause really need it.
//!
//! A walk meets each fault on every path to it, so a complete one knows. A proof takes any finding for the end of an
//! open check. So a second proof, on well-formed input, must close those checks.

use pathfold_wire::Verdict;

use super::outcome::Outcome;
use crate::results::Findings;
use crate::{Exploration, OpenCheck};

impl Outcome {
    /// Whether an open check has a finding with a cause, and might fail without that too.
    pub(super) fn doubts_a_cause(&self, findings: &Findings) -> bool {
        let is_closed = |check: &OpenCheck| {
            let is_same = |it: &OpenCheck| {
                (it.kind, it.at.file, it.at.start) == (check.kind, check.at.file, check.at.start)
            };
            self.well_formed_proof
                .as_ref()
                .is_some_and(|proof| proof.cuts.is_empty() && !proof.open.iter().any(is_same))
        };
        let mut open = self.needed_proof().into_iter().flat_map(|proof| &proof.open);
        open.any(|check| findings.has_cause(check.kind, check.at) && !is_closed(check))
    }
}

impl Exploration<'_> {
    pub(super) fn well_formed(&self, is_complete: bool) -> Option<Verdict> {
        let blamed = self.findings().iter().filter(|it| it.cause.is_some()).count();
        (blamed > 0).then(|| {
            match is_complete && !self.outcomes.iter().any(|it| it.doubts_a_cause(&self.findings)) {
                _ if blamed < self.findings().len() => Verdict::Faulty,
                true => Verdict::Safe,
                false => Verdict::Unknown,
            }
        })
    }
}
