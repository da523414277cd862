//! What is known when the program starts: the first values of its globals, and its arguments.

use pathfold_flow::Point;
use pathfold_ir::{Comparison, FunctionId, GlobalId, Initial, Scalar};

use super::claim::Claim;
use super::query::{Need, Query};
use super::range::{Range, mask};
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId, Terms, Width, ZERO};

impl Stepper<'_> {
    /// What is left of a query at the start of a function that code outside the program calls.
    pub(super) fn at_entry(&mut self, start: Point, query: &Query) -> Option<Query> {
        let facts = self.facts;
        let is_first =
            facts.program.functions[start.function].name == "main" && facts.is_entry(start.function);
        let is_given = |it| {
            matches!(self.terms[it], Term::Slot(_))
                && (facts.is_entry(start.function) || !facts.can_run(start.function))
        };
        match query.claim() {
            Some(Claim::Freed(block)) if is_first || is_given(block) => self.end(start, Vec::new()),
            Some(Claim::Within(term, _))
                if is_first && let Some(end) = self.ends_arguments(start.function, term) =>
            {
                let query = Query { fault: Need::Source(start), ..query.clone() };
                let query =
                    end.into_iter().try_fold(query, |query, claim| self.assume(start, query, claim))?;
                self.rewrite(start, &query, &mut Self::at_start)
            }
            _ if is_first => self.rewrite(start, query, &mut Self::at_start),
            _ => Some(query.clone()),
        }
    }

    /// What it takes of `argc` for the term to be null, if that is one of the program's arguments.
    fn ends_arguments(&mut self, main: FunctionId, term: TermId) -> Option<[Claim; 2]> {
        let (Term::Load(address, Width { bits: 64, .. }, _), &[count, list, ..]) =
            (self.terms[term], &self.body(main).parameters[..])
        else {
            return None;
        };
        let (list, index) = match (self.terms.make(Term::Slot(list)), self.terms.stem(address)) {
            (list, (stem, 0)) if let Term::Element(start, index, 8) = self.terms[stem] => {
                ([list, start], index)
            }
            (list, (start, offset)) => ([list, start], self.terms.constant((offset / 8) as u64)),
        };
        let count = self.terms.make(Term::Slot(count));
        let wide = self.terms.make(Term::Resized(count, Scalar::INT.into(), 64));
        let is_beyond = Claim::compared(
            Comparison::GreaterOrEqual,
            Scalar::Int { bits: 64, signed: true },
            index,
            wide,
            true,
        );
        (list[0] == list[1])
            .then_some([Claim::Within(count, Range::between(1, i32::MAX as u64, 32)), is_beyond])
    }

    /// Whether it keeps its first value.
    pub(super) fn is_constant(&self, global: GlobalId) -> bool {
        self.facts.variables.binary_search(&global).is_err()
    }

    /// A load from a global that nothing writes is its first value.
    pub(super) fn if_constant(&mut self, load: TermId) -> TermId {
        let Term::Load(address, ..) = self.terms[load] else { return load };
        match self.terms[self.terms.stem(address).0] {
            Term::Global(global) if self.index.is_stream(self.facts, global) => {
                self.terms.make(Term::Stream(global))
            }
            Term::Global(global) if self.is_constant(global) => {
                Some(self.at_start(load)).filter(|&it| it != ANY).unwrap_or(load)
            }
            _ => load,
        }
    }

    /// The term's value when the program starts.
    pub(super) fn at_start(&mut self, id: TermId) -> TermId {
        let term = self.terms[id].with_parts(|it| self.at_start(it));
        let id = self.terms.make(term);
        let Term::Load(address, width, _) = self.terms[id] else {
            return if matches!(self.terms[id], Term::Slot(_) | Term::Variable(_)) { ANY } else { id };
        };
        let Term::Global(global) = self.terms[self.terms.object(address)] else { return ANY };
        let (program, (stem, offset)) = (&self.facts.program, self.terms.stem(address));
        let global = &program.globals[global];
        match (&global.initial, u64::try_from(offset)) {
            _ if program.is_built_in(global.span) => ANY,
            (Some(initial), _) if initial.is_empty() => ZERO,
            (Some(initial), Ok(offset)) if matches!(self.terms[stem], Term::Global(_)) => {
                first_value(&mut self.terms, initial, offset, width)
            }
            _ => ANY,
        }
    }
}

fn first_value(terms: &mut Terms, initial: &[(u64, Initial)], offset: u64, width: Width) -> TermId {
    let (mut bytes, end) = ([0; 16], offset + u64::from(width.shift + width.bits).div_ceil(8));
    for &(start, ref part) in initial.iter().filter(|it| it.0 < end) {
        let is_whole = start == offset && width.bits == 64;
        match *part {
            Initial::Bytes(ref own) => {
                for at in offset.max(start)..end.min(start + own.len() as u64) {
                    bytes[(at - offset) as usize] = own[(at - start) as usize];
                }
            }
            _ if start + 8 <= offset => {}
            Initial::Global(global, inside) if is_whole => {
                let start = terms.make(Term::Global(global));
                return terms.make(Term::Member(start, inside));
            }
            Initial::Function(function) if is_whole => return terms.make(Term::Function(function)),
            _ => return ANY,
        }
    }
    terms.constant((u128::from_le_bytes(bytes) >> width.shift) as u64 & mask(width.bits))
}
