//! Tables that nothing writes: some row must meet all the claims about one index.

use pathfold_flow::FixedBitSet;

use super::claim::Claim;
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId};

/// A longer table counts as unknown.
const MOST_ROWS: u64 = 1024;

/// The values of an index for which a claim may hold.
#[derive(Clone)]
pub(super) struct Rows {
    index: TermId,
    rows: FixedBitSet,
}

impl Stepper<'_> {
    pub(super) fn fits_no_row(&mut self, claims: &[Claim]) -> bool {
        let all: Vec<_> = claims.iter().filter_map(|&it| self.rows_for(it)).collect();
        all.iter().any(|Rows { index, rows }| {
            let others = || all.iter().filter(|it| self.terms.are_same(it.index, *index));
            let is_index = |it| {
                self.terms.are_same(it, *index)
                    || matches!(self.terms[*index], Term::Resized(inner, ..) if self.terms.are_same(it, inner))
            };
            let is_excluded = |row: usize| {
                others().any(|it| row < it.rows.len() && !it.rows.contains(row))
                    || claims.iter().any(|it| matches!(*it, Claim::Within(term, range) if is_index(term) && !range.contains(row as u64)))
            };
            rows.ones().all(is_excluded)
        })
    }

    fn rows_for(&mut self, claim: Claim) -> Option<Rows> {
        let (load, index, count) = claim.terms().find_map(|term| {
            let load = self.terms.find(term, &|it| self.table_read(it).is_some())?;
            self.table_read(load).map(|it| (load, it.0, it.1))
        })?;
        if !self.rows.contains_key(&claim) {
            self.work += count;
            let mut may_hold = |&row: &u64| {
                let (Term::Load(address, width, places), row) = (self.terms[load], self.terms.constant(row))
                else {
                    return true;
                };
                let address = self.terms.replaced(address, &mut |_, part| (part == index).then_some(row));
                let entry = self.terms.make(Term::Load(address, width, places));
                let value = self.at_start(entry);
                // Two reads at a lost index need not be of one row.
                let mut is_due = true;
                let claim = claim.with_terms(|term| {
                    self.terms.replaced(term, &mut |_, part| {
                        (part == load && (index != ANY || std::mem::take(&mut is_due))).then_some(value)
                    })
                });
                claim.simplified(&self.terms) != Err(false)
            };
            let mut rows = FixedBitSet::with_capacity(count as usize);
            rows.extend((0..count).filter(&mut may_hold).map(|it| it as usize));
            self.rows.insert(claim, Rows { index, rows });
        }
        self.rows.get(&claim).cloned()
    }

    /// The index of a load from a table, and how many values it can have.
    fn table_read(&self, load: TermId) -> Option<(TermId, u64)> {
        let Term::Load(address, ..) = self.terms[load] else { return None };
        let (element, inside) = self.terms.stem(address);
        let Term::Element(start, index, scale @ 1..) = self.terms[element] else { return None };
        let (table, offset) = self.terms.stem(start);
        let Term::Global(table) = self.terms[table] else { return None };
        // From further in, a negative index would stay in the table too.
        let is_first_row = offset.checked_add(inside).is_some_and(|it| (0..scale).contains(&it));
        let count = self.facts.program.globals[table].size.div_ceil(scale as u64);
        (is_first_row && count <= MOST_ROWS && self.is_constant(table)).then_some((index, count))
    }
}
