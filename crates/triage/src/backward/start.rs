//! What is known when the program starts: the first values of its globals, and its arguments.

use super::claim::{Claim, Range};
use super::query::{Need, Query};
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId, Terms, Width, ZERO, mask};
use pathfold_flow::Point;
use pathfold_ir::FunctionId;
use pathfold_ir::Initial;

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
                if is_first && let Some(short) = self.lacks_argument(start.function, term) =>
            {
                let query = Query { fault: Need::Source(start), ..query.clone() };
                let query = self.assume(start, query, short)?;
                self.rewrite(start, &query, Self::at_start)
            }
            _ if is_first => self.rewrite(start, query, Self::at_start),
            _ => Some(query.clone()),
        }
    }

    /// What it takes of `argc` for the term to be null, if that is one of the program's arguments.
    fn lacks_argument(&mut self, main: FunctionId, term: TermId) -> Option<Claim> {
        let (Term::Load(address, Width { bits: 64, .. }, _), &[count, list, ..]) =
            (self.terms[term], &self.body(main).parameters[..])
        else {
            return None;
        };
        let (stem, offset) = self.terms.stem(address);
        let range = Range::between(
            1,
            u64::try_from(offset / 8).ok().filter(|_| self.terms[stem] == Term::Slot(list))?,
            32,
        );
        Some(Claim::Within(
            if offset == 0 { ZERO } else { self.terms.make(Term::Slot(count)) },
            if offset == 0 { Range::only(1, 32) } else { range },
        ))
    }

    /// A load from a global that nothing writes is its first value.
    pub(super) fn if_constant(&mut self, load: TermId) -> TermId {
        let Term::Load(address, ..) = self.terms[load] else { return load };
        match self.terms[self.terms.stem(address).0] {
            Term::Global(global) if self.facts.program.globals[global].read_only => self.at_start(load),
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
