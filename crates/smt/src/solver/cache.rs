//! Verdicts on earlier queries, each under the slice of the path that it was asked on.

use rustc_hash::FxHashMap;

use super::Verdict;
use crate::term::Term;

/// Roughly how many bytes the cache may hold before it starts again.
const CAPACITY: usize = 16 << 20;
const BYTES_PER_ENTRY: usize = 96;

#[derive(Default)]
pub(super) struct Cache {
    verdicts: FxHashMap<Box<[Term]>, Verdict>,
    /// For a query, the constraints that last refuted it. They refute it in any company.
    refuters: FxHashMap<Term, Box<[Term]>>,
    bytes: usize,
}

impl Cache {
    /// `assertions` are the constraints of a slice, then the query.
    pub(super) fn get(&self, assertions: &[Term]) -> Option<Verdict> {
        self.verdicts.get(assertions).cloned().or_else(|| {
            let (query, constraints) = assertions.split_last()?;
            let mut rest = constraints.iter();
            let is_refuted = self.refuters.get(query)?.iter().all(|needed| rest.any(|held| held == needed));
            is_refuted.then_some(Verdict::Unsat)
        })
    }

    pub(super) fn forget_unknown(&mut self) {
        self.verdicts.retain(|_, verdict| !matches!(verdict, Verdict::Unknown));
    }

    pub(super) fn insert(&mut self, assertions: &[Term], verdict: &Verdict) {
        if self.bytes > CAPACITY {
            *self = Self::default();
        }
        self.bytes += BYTES_PER_ENTRY + size_of_val(assertions);
        match (verdict, assertions.split_last()) {
            (Verdict::Sat(values), _) => self.bytes += size_of_val(&**values),
            (Verdict::Unsat, Some((&query, constraints))) => {
                self.bytes += size_of_val(constraints);
                self.refuters.insert(query, constraints.into());
            }
            _ => {}
        }
        self.verdicts.insert(assertions.into(), verdict.clone());
    }
}
