//! What a load finds after a write: the value that was written, or what was there before.

use pathfold_flow::{Changes, Object, Places, Point};
use pathfold_ir::{Comparison, FunctionId, Operand, Scalar, Type};
use rustc_hash::FxHashSet;

use super::claim::Claim;
use super::query::{Condition, Need, Query};
use super::range::EQUAL;
use super::stepper::Stepper;
use super::term::{ANY, CHOSEN, Term, TermId, Width, ZERO};

/// One write that may or may not reach several loads gives up on the conditions rather than have more cases.
const MOST_CASES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) pointer: Operand,
    pub(super) size: Option<u64>,
    pub(super) contents: Contents,
}

#[derive(Clone, Copy)]
pub(super) enum Contents {
    Value(TermId, Scalar, Width),
    Zero,
    /// With the places that are read, unless they are the same members of another object.
    From(TermId, Option<Places>),
    Unknown,
}

/// A value, and what it takes of the pointers.
type Case<T> = (T, Vec<Claim>);

impl Stepper<'_> {
    pub(super) fn before_write(&mut self, at: Point, write: Write, query: Query) -> Vec<Query> {
        if query.terms().all(|it| self.terms.about(it).loads == 0) {
            return vec![query];
        }
        let may_split =
            query.claim().map(|_| true).into_iter().chain(query.conditions.iter().map(|it| it.is_tracked));
        let mut cases: Vec<Case<Vec<Claim>>> = vec![Case::default()];
        for (claim, may_split) in query.claims().zip(may_split) {
            let may_split = may_split && cases.len() < MOST_CASES;
            let mut own = self.product(claim.terms(), at, write, may_split);
            if let Some((load, address)) = self.unset_load(claim)
                && self.cases(address, at, write, true)[..] == [(address, Vec::new())]
            {
                for (terms, _) in own.iter_mut().filter(|it| it.0 == [ANY]) {
                    (terms[0], self.has_guessed) = (load, true);
                }
            }
            let own: Vec<_> = own
                .into_iter()
                .map(|(terms, needs)| (with_these(|new| claim.with_terms(new), terms), needs))
                .collect();
            cases = joined(cases, &own);
        }
        let before = |(claims, needs): Case<Vec<Claim>>| {
            let mut before = self.with_claims(at, &query, &claims)?;
            for &claim in &needs {
                let is_tracked =
                    matches!(claim, Claim::Ordered { orders: EQUAL, .. }) || self.tracked.contains(&at);
                self.put(at, &mut before, Condition { claim, origin: at, is_tracked })?;
            }
            if needs.is_empty() { Some(before) } else { self.checked(at, before) }
        };
        cases.into_iter().filter_map(before).collect()
    }

    /// With its address. Whatever else may write there initialises it, so it is unset only if it was so before.
    /// That is a guess, which a search for a real source has no use for.
    fn unset_load(&self, claim: Claim) -> Option<(TermId, TermId)> {
        match claim {
            Claim::Unset(_) if self.is_resigned => None,
            Claim::Unset(load) if let Term::Load(address, ..) = self.terms[load] => Some((load, address)),
            _ => None,
        }
    }

    fn product(
        &mut self,
        terms: impl Iterator<Item = TermId>,
        at: Point,
        write: Write,
        may_split: bool,
    ) -> Vec<Case<Vec<TermId>>> {
        terms.fold(vec![Case::default()], |all, term| joined(all, &self.cases(term, at, write, may_split)))
    }

    fn cases(&mut self, id: TermId, at: Point, write: Write, may_split: bool) -> Vec<Case<TermId>> {
        if self.terms.about(id).loads == 0 {
            return vec![(id, Vec::new())];
        }
        let (term, mut cases) = (self.terms[id], Vec::new());
        for (parts, needs) in self.product(term.parts(), at, write, may_split) {
            let term = with_these(|new| term.with_parts(new), parts);
            let own = match term {
                Term::Load(address, width, places) => self.found(at, write, (address, width, places)),
                _ => vec![(self.terms.make(term), Vec::new())],
            };
            let own = if may_split || own.len() == 1 { own } else { vec![(ANY, Vec::new())] };
            cases.extend(own.into_iter().map(|(value, more)| (value, [&needs[..], &more].concat())));
        }
        cases
    }

    /// By a load whose address is in terms of the state before the write.
    fn found(
        &mut self,
        at: Point,
        write: Write,
        (address, width, places): (TermId, Width, Places),
    ) -> Vec<Case<TermId>> {
        let (typed, target) = (&self.facts.typed, self.term(at.function, write.pointer));
        let old = self.terms.make(Term::Load(address, width, places));
        let ((stem, offset), (written_stem, start)) = (self.terms.stem(address), self.terms.stem(target));
        let written = typed.touched(at.function, write.pointer, write.size);
        let only = |value| vec![(value, Vec::new())];
        if self.terms.are_same(stem, written_stem) && write.size.is_some() {
            return only(self.overwritten(write, offset.wrapping_sub(start), width, places).unwrap_or(old));
        }
        let is_one_object = self.terms.are_same(self.terms.object(address), self.terms.object(target));
        let may_overlap = typed.overlap(places, written)
            || (is_one_object && write.size.is_none() && start == 0)
            || (typed.is_raw(written) && self.is_raw(at.function, address));
        if !may_overlap || self.terms.are_apart(address, target) {
            return only(old);
        }
        let (spelled, distance) = {
            let target = self.spelled_out(at, write.pointer);
            self.terms.stem(target)
        };
        if self.terms.are_same(stem, spelled) && write.size.is_some() {
            return only(
                self.overwritten(write, offset.wrapping_sub(distance), width, places).unwrap_or(old),
            );
        }
        let distances = match (write.contents, typed.offsets(at.function, write.pointer, places)) {
            (Contents::Value(_, _, own), _) if own == width => vec![0],
            (Contents::Value(_, _, own), _) if own.is_beside(width) => {
                return only(old);
            }
            (Contents::Zero | Contents::From(_, None), Some((ty, offsets)))
                if self.is_whole(ty, write.size, &offsets) =>
            {
                offsets
            }
            (Contents::Zero, _) if write.size.is_some() => {
                return vec![(ZERO, Vec::new()), (old, Vec::new())];
            }
            _ => return only(ANY),
        };
        let (mut cases, mut apart) = (Vec::new(), Vec::new());
        for distance in distances.into_iter().map(|it| it as i64) {
            let hit = self.terms.make(Term::Member(target, distance));
            let [same, other] =
                [true, false].map(|it| Claim::compared(Comparison::Equal, Scalar::Pointer, address, hit, it));
            cases.extend(self.overwritten(write, distance, width, places).map(|it| (it, vec![same])));
            apart.push(other);
        }
        cases.push((old, apart));
        cases
    }

    /// Whether the write is of just one structure, in which these members lie in no array.
    fn is_whole(&self, ty: pathfold_ir::TypeId, size: Option<u64>, offsets: &[u64]) -> bool {
        let types = &self.facts.program.types;
        let is_single = |&offset: &u64| {
            let (mut pending, mut seen) = (vec![(ty, offset)], FxHashSet::default());
            while let Some((ty, offset)) = pending.pop() {
                match types[ty] {
                    _ if !seen.insert((ty, offset)) => {}
                    Type::Array(..) => return false,
                    Type::Record(record) => {
                        let holds = |it: &&pathfold_ir::Field| {
                            it.offset <= offset
                                && types.size(it.ty).is_none_or(|size| offset < it.offset + size)
                        };
                        pending.extend(
                            types.records[record]
                                .fields
                                .iter()
                                .filter(holds)
                                .map(|it| (it.ty, offset - it.offset)),
                        );
                    }
                    _ => {}
                }
            }
            true
        };
        size.is_some() && size == types.size(ty) && !offsets.is_empty() && offsets.iter().all(is_single)
    }

    /// What lies at this distance from the start of a write, if the write reaches there.
    fn overwritten(&mut self, write: Write, distance: i64, width: Width, places: Places) -> Option<TermId> {
        let (start, end) = match write.contents {
            Contents::Value(_, _, own) => {
                (i128::from(own.shift), i128::from(own.shift) + i128::from(own.bits))
            }
            _ => (0, 8 * i128::from(write.size?)),
        };
        let first = 8 * i128::from(distance) + i128::from(width.shift);
        let last = first + i128::from(width.bits);
        (first < end && start < last).then(|| match write.contents {
            _ if first < start || end < last => ANY,
            Contents::Value(value, ty, own) if own == width => {
                self.terms.make(Term::Resized(value, ty.into(), own.bits))
            }
            Contents::Zero => ZERO,
            Contents::From(source, read) => {
                let address = self.terms.make(Term::Member(source, distance));
                self.terms.make(Term::Load(
                    address,
                    width,
                    read.unwrap_or(self.facts.typed.elsewhere(places)),
                ))
            }
            _ => ANY,
        })
    }

    /// Whether the address is into a block that the function has allocated as bytes, and may fill as such.
    fn is_raw(&self, function: FunctionId, address: TermId) -> bool {
        let (Term::Slot(slot), types) = (self.terms[self.terms.object(address)], &self.facts.program.types)
        else {
            return false;
        };
        let pointee = types.element(self.body(function).slots[slot].ty);
        pointee.is_some_and(|it| types.size(it).is_none_or(|size| size == 1))
            && self.facts.new_blocks.contains(&(function, slot))
            && {
                let cells = self.facts.cells(self.facts.points_to(function, Operand::Slot(slot))).iter();
                cells
                    .map(|&it| self.facts.object(it))
                    .any(|it| it != Object::Null && it.ty(&self.facts.program).is_none())
            }
    }

    pub(super) fn is_changed(&self, function: FunctionId, term: TermId, changes: &Changes) -> bool {
        let is_changed = |it| self.is_changed_load(function, it, changes);
        self.terms.about(term).loads > 0 && self.terms.any_part(term, &is_changed)
    }

    fn is_changed_load(&self, function: FunctionId, term: Term, changes: &Changes) -> bool {
        matches!(term, Term::Load(address, _, places) if self.facts.typed.meets(places, &changes.writes)
            || (self.terms.object(address) == CHOSEN && self.facts.typed.meets(places, &changes.fills))
            || (changes.writes.is_raw() && self.is_raw(function, address)))
    }

    /// Before code of which nothing is known but what it may change.
    pub(super) fn before_changes(&mut self, at: Point, query: Query, changes: &Changes) -> Option<Query> {
        if !query.terms().any(|it| self.is_changed(at.function, it, changes)) {
            return Some(query);
        }
        let unset = query.claim().and_then(|it| self.unset_load(it));
        if let Some((load, _)) = unset.filter(|it| !self.is_changed(at.function, it.1, changes)) {
            self.has_guessed |= self.is_changed(at.function, load, changes);
            let rest = self.before_changes(at, Query { fault: Need::Outside, ..query.clone() }, changes)?;
            return Some(Query { fault: query.fault, ..rest });
        }
        self.rewrite(at, &query, &mut |it, term| it.unchanged_part(at.function, term, changes))
    }

    fn unchanged_part(&mut self, function: FunctionId, term: TermId, changes: &Changes) -> TermId {
        match self.terms[term] {
            _ if !self.is_changed(function, term, changes) => term,
            load if self.is_changed_load(function, load, changes) => ANY,
            other => {
                let other = other.with_parts(|part| self.unchanged_part(function, part, changes));
                self.terms.make(other)
            }
        }
    }
}

/// Each case of the first with each of the second.
fn joined<T: Copy>(all: Vec<Case<Vec<T>>>, more: &[Case<T>]) -> Vec<Case<Vec<T>>> {
    let pairs = all.iter().flat_map(|first| more.iter().map(move |second| (first, second)));
    pairs
        .map(|(first, second)| ([&first.0[..], &[second.0]].concat(), [&first.1[..], &second.1].concat()))
        .collect()
}

/// Builds something from these terms, in order.
fn with_these<T>(build: impl FnOnce(&mut dyn FnMut(TermId) -> TermId) -> T, terms: Vec<TermId>) -> T {
    let mut terms = terms.into_iter();
    build(&mut |old| terms.next().unwrap_or(old))
}
