//! The path condition, indexed by symbol so that a query meets only the constraints that can affect it.

use rustc_hash::FxHashMap;

use crate::term::{Term, TermMap, Terms};

#[derive(Default)]
pub(super) struct Path {
    constraints: Vec<Term>,
    /// The symbols of each constraint in turn, and where each constraint's start.
    symbols: Vec<Term>,
    starts: Vec<usize>,
    /// For each symbol, the positions of the constraints that mention it.
    mentions: FxHashMap<Term, Vec<usize>>,
    /// For each position, the number of the last slice that took it.
    taken_by: Vec<u64>,
    slices: u64,
    seen: TermMap<()>,
    pending: Vec<Term>,
    pub work: u64,
}

/// The constraints that share symbols with a query, directly or through each other.
#[derive(Default)]
pub(super) struct Slice {
    /// Ascending.
    pub positions: Vec<usize>,
    /// The constraints at those positions, then the query.
    pub assertions: Vec<Term>,
    pub symbols: Vec<Term>,
}

impl Path {
    pub(super) fn constraints(&self) -> &[Term] {
        &self.constraints
    }

    /// The symbols of all constraints, with repeats.
    pub(super) fn symbols(&self) -> &[Term] {
        &self.symbols
    }

    /// How many constraints have this symbol.
    pub(super) fn mention_count(&self, symbol: Term) -> usize {
        self.mentions.get(&symbol).map_or(0, Vec::len)
    }

    pub(super) fn push(&mut self, terms: &Terms, constraint: Term) {
        let (position, start) = (self.constraints.len(), self.symbols.len());
        let mut symbols = std::mem::take(&mut self.symbols);
        self.collect_symbols(terms, constraint, &mut symbols);
        for &symbol in &symbols[start..] {
            self.mentions.entry(symbol).or_default().push(position);
        }
        self.symbols = symbols;
        self.constraints.push(constraint);
        self.starts.push(start);
        self.taken_by.push(0);
    }

    pub(super) fn truncate(&mut self, depth: usize) {
        let Some(&start) = self.starts.get(depth) else { return };
        for symbol in self.symbols.drain(start..) {
            self.mentions.get_mut(&symbol).and_then(Vec::pop);
        }
        self.constraints.truncate(depth);
        self.starts.truncate(depth);
        self.taken_by.truncate(depth);
    }

    pub(super) fn slice(&mut self, terms: &Terms, query: Term, slice: &mut Slice) {
        slice.symbols.clear();
        self.collect_symbols(terms, query, &mut slice.symbols);
        self.close(slice);
        slice.assertions.clear();
        slice.assertions.extend(slice.positions.iter().map(|&position| self.constraints[position]));
        slice.assertions.push(query);
    }

    /// The same slice, found on a copy so that nothing is counted. For explanations, not for exploring.
    pub(super) fn slice_aside(&self, terms: &Terms, query: Term) -> Slice {
        let mut copy = Self {
            constraints: self.constraints.clone(),
            symbols: self.symbols.clone(),
            starts: self.starts.clone(),
            mentions: self.mentions.clone(),
            taken_by: vec![0; self.constraints.len()],
            ..Self::default()
        };
        let mut slice = Slice::default();
        copy.slice(terms, query, &mut slice);
        slice
    }

    /// The positions of the constraints connected to some symbols.
    pub(super) fn connected(&mut self, symbols: impl Iterator<Item = Term>) -> Vec<usize> {
        self.seen.clear();
        let symbols = symbols.filter(|&symbol| self.seen.insert(symbol, ())).collect();
        let mut slice = Slice { symbols, ..Slice::default() };
        self.close(&mut slice);
        slice.positions
    }

    fn collect_symbols(&mut self, terms: &Terms, root: Term, found: &mut Vec<Term>) {
        self.seen.clear();
        let mut visits = 0;
        let first_visit = |term| {
            visits += 1;
            self.seen.insert(term, ())
        };
        terms.collect_symbols(root, &mut self.pending, first_visit, found);
        self.work += visits / 6;
    }

    /// Grows a slice from its symbols, which are marked as seen, until nothing more is connected.
    fn close(&mut self, slice: &mut Slice) {
        self.slices += 1;
        slice.positions.clear();
        let (mut next, mut visits) = (0, 0);
        while let Some(symbol) = slice.symbols.get(next) {
            next += 1;
            for &position in self.mentions.get(symbol).map_or(&[][..], Vec::as_slice) {
                visits += 1;
                if std::mem::replace(&mut self.taken_by[position], self.slices) == self.slices {
                    continue;
                }
                slice.positions.push(position);
                let end = self.starts.get(position + 1).copied().unwrap_or(self.symbols.len());
                let symbols = self.symbols[self.starts[position]..end].iter();
                slice.symbols.extend(symbols.filter(|&&symbol| self.seen.insert(symbol, ())));
            }
        }
        slice.positions.sort_unstable();
        self.work += visits / 8;
    }
}
