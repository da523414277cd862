//! Clauses, an assignment, and unit propagation with two watched literals.

use super::Literal;

/// Where a clause starts in the arena.
pub(super) type Clause = u32;
/// The reason of a decision, or of what holds outright.
pub(super) const NO_CLAUSE: Clause = u32::MAX;

/// Before its literals, a clause has its length and its glue: the number of levels that it had when it was learnt.
const HEADER: usize = 2;
/// Clauses with no more glue than this are kept for good.
const LASTING_GLUE: u32 = 2;
const MOST_GLUE: u32 = 63;
/// Set in the glue of a clause that has had a part in a conflict since the last thinning.
const USED: u32 = 1 << 31;
/// Set in the watch of a clause of two, which the watch then holds whole.
const PAIR: u32 = 1 << 31;

#[derive(Clone, Copy)]
struct Watch {
    /// Another literal of the clause. While it holds, the clause needs no look.
    blocker: Literal,
    clause: Clause,
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub level: u32,
    pub reason: Clause,
}

#[derive(Default)]
pub(super) struct Clauses {
    arena: Vec<Literal>,
    /// For each literal, the clauses to look at when it turns false.
    watches: Vec<Vec<Watch>>,
    values: Vec<Option<bool>>,
    /// For each variable that has a value.
    pub origins: Vec<Origin>,
    pub trail: Vec<Literal>,
    propagated: usize,
    pub level: u32,
    /// Effort, in units of about 6 ns.
    pub ticks: u64,
}

impl Clauses {
    pub(super) fn add_variable(&mut self) {
        self.watches.extend([Vec::new(), Vec::new()]);
        self.values.extend([None; 2]);
        self.origins.push(Origin { level: 0, reason: NO_CLAUSE });
    }

    #[inline(always)]
    pub(super) fn value(&self, literal: Literal) -> Option<bool> {
        self.values[literal.index()]
    }

    #[inline(always)]
    pub(super) fn assign(&mut self, literal: Literal, reason: Clause) {
        self.values[literal.index()] = Some(true);
        self.values[(!literal).index()] = Some(false);
        self.origins[literal.variable()] = Origin { level: self.level, reason };
        self.trail.push(literal);
    }

    /// Takes back the latest assignment beyond the first `length`.
    #[inline]
    pub(super) fn retract(&mut self, length: usize) -> Option<Literal> {
        if self.trail.len() <= length {
            self.propagated = self.propagated.min(length);
            return None;
        }
        let literal = self.trail.pop()?;
        self.values[literal.index()] = None;
        self.values[(!literal).index()] = None;
        Some(literal)
    }

    /// Adds a clause of two or more literals, and watches the first two.
    pub(super) fn add(&mut self, literals: &[Literal], glue: u32) -> Clause {
        let clause = self.arena.len() as Clause;
        self.arena.extend([Literal(literals.len() as u32), Literal(glue.min(MOST_GLUE))]);
        self.arena.extend_from_slice(literals);
        let marked = if literals.len() == 2 { clause | PAIR } else { clause };
        self.watches[literals[0].index()].push(Watch { blocker: literals[1], clause: marked });
        self.watches[literals[1].index()].push(Watch { blocker: literals[0], clause: marked });
        self.ticks += 10;
        clause
    }

    #[inline]
    pub(super) fn literals(&self, clause: Clause) -> &[Literal] {
        let start = clause as usize + HEADER;
        &self.arena[start..start + self.arena[clause as usize].index()]
    }

    pub(super) fn note_use(&mut self, clause: Clause) {
        self.arena[clause as usize + 1].0 |= USED;
    }

    /// Assigns all that the clauses force, until one of them is false.
    pub(super) fn propagate(&mut self) -> Option<Clause> {
        while self.propagated < self.trail.len() {
            let failed = !self.trail[self.propagated];
            self.propagated += 1;
            let mut watches = std::mem::take(&mut self.watches[failed.index()]);
            self.ticks += 4 + watches.len() as u64;
            let conflict = self.visit(failed, &mut watches);
            self.watches[failed.index()] = watches;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    #[inline(always)]
    fn visit(&mut self, failed: Literal, watches: &mut Vec<Watch>) -> Option<Clause> {
        let mut next = 0;
        while next < watches.len() {
            let Watch { blocker: mut other, clause } = watches[next];
            if clause & PAIR == 0 && self.value(other) != Some(true) {
                let first = clause as usize + HEADER;
                let end = first + self.arena[clause as usize].index();
                other = Literal(self.arena[first].0 ^ self.arena[first + 1].0 ^ failed.0);
                watches[next].blocker = other;
                let mut at = if self.value(other) == Some(true) { end } else { first + 2 };
                while at < end && self.value(self.arena[at]) == Some(false) {
                    at += 1;
                }
                self.ticks += 2 + (at - first) as u64 / 8;
                if at < end {
                    let heir = self.arena[at];
                    (self.arena[first], self.arena[first + 1], self.arena[at]) = (other, heir, failed);
                    self.watches[heir.index()].push(watches.swap_remove(next));
                    continue;
                }
            }
            match self.value(other) {
                Some(true) => {}
                Some(false) => return Some(clause & !PAIR),
                None => self.assign(other, clause & !PAIR),
            }
            next += 1;
        }
        None
    }

    /// Drops what is satisfied, and the worse half of the learnt clauses that have lain idle. Only at level 0, with
    /// nothing left to propagate.
    pub(super) fn thin_out(&mut self) {
        let old = std::mem::take(&mut self.arena);
        let clauses = || {
            let mut rest = &old[..];
            std::iter::from_fn(move || {
                let (length, glue) = (rest.first()?.index(), rest[1].0);
                Some((glue, &rest.split_off(..HEADER + length)?[HEADER..]))
            })
        };
        let mut idle = [0; MOST_GLUE as usize + 1];
        for (glue, _) in clauses().filter(|(glue, _)| (LASTING_GLUE + 1..USED).contains(glue)) {
            idle[glue as usize] += 1;
        }
        // For each glue, how many go: the oldest, which come first.
        let mut left = idle.iter().sum::<u32>() / 2;
        for count in idle.iter_mut().rev() {
            *count = left.min(*count);
            left -= *count;
        }
        self.watches.iter_mut().for_each(Vec::clear);
        let mut open = Vec::new();
        for (glue, literals) in clauses() {
            if let Some(count @ 1..) = idle.get_mut(glue as usize) {
                *count -= 1;
            } else if literals.iter().all(|&literal| self.value(literal) != Some(true)) {
                open.clear();
                open.extend(literals.iter().filter(|&&literal| self.value(literal).is_none()));
                self.add(&open, glue & !USED);
            }
        }
    }
}
