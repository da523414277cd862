//! Conflict-driven clause learning, alone or together with a theory that gives some variables a meaning.

use super::Literal;
use super::activity::Activity;
use super::clauses::{Clause, Clauses, NO_CLAUSE};

/// Conflicts between restarts are this many times a term of Luby's sequence.
const RESTART_UNIT: u64 = 64;
/// Conflicts before the first thinning of learnt clauses, and how many more before each next one.
const FIRST_THINNING: u64 = 2_000;
const THINNING_GROWTH: u64 = 300;
/// How far a literal's reasons are followed to show that a learnt clause can do without it.
const REDUNDANCY_DEPTH: u32 = 24;
const TICKS_PER_WORK: u64 = 8;

/// What the variables mean beyond the clauses. The default is nothing.
pub(crate) trait Theory {
    /// Takes in the literals that are new on the trail.
    fn check(&mut self, _trail: &[Literal]) -> Check {
        Check::Consistent
    }

    /// Forgets all but the first literals of the trail.
    fn backtrack(&mut self, _length: usize) {}

    /// The value that would cost the theory nothing.
    fn leaning(&self, _variable: usize) -> Option<bool> {
        None
    }

    fn work(&self) -> u64 {
        0
    }
}

impl Theory for () {}

pub(crate) enum Check {
    Consistent,
    /// A clause that is valid in the theory, and false on the trail.
    Conflict(Vec<Literal>),
    TooHard,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// In the clause that is being learnt, or implied by it.
    Covered,
    Needed,
}

pub(crate) struct Sat {
    clauses: Clauses,
    activity: Activity,
    /// For each variable, its last value.
    phases: Vec<bool>,
    is_decidable: Vec<bool>,
    marks: Vec<Mark>,
    marked: Vec<usize>,
    /// The trail's length before each decision.
    decisions: Vec<usize>,
    is_refuted: bool,
    conflicts: u64,
    next_restart: u64,
    /// Knuth's pair, whose second number runs through Luby's sequence.
    luby: (u64, u64),
    next_thinning: u64,
    thinnings: u64,
}

impl Sat {
    pub(super) fn new() -> Self {
        Self {
            clauses: Clauses::default(),
            activity: Activity::new(),
            phases: Vec::new(),
            is_decidable: Vec::new(),
            marks: Vec::new(),
            marked: Vec::new(),
            decisions: Vec::new(),
            is_refuted: false,
            conflicts: 0,
            next_restart: RESTART_UNIT,
            luby: (1, 1),
            next_thinning: FIRST_THINNING,
            thinnings: 0,
        }
    }

    /// A variable that is first tried as `guess`. One that is not decidable gets a value only if it is forced.
    pub(crate) fn add_variable(&mut self, guess: bool, is_decidable: bool) -> Literal {
        let variable = self.phases.len();
        self.clauses.add_variable();
        self.activity.add_variable();
        self.phases.push(guess);
        self.is_decidable.push(is_decidable);
        self.marks.push(Mark::None);
        if is_decidable {
            self.activity.insert(variable);
        }
        Literal::positive(variable)
    }

    /// Adds a clause of at most three literals, before the search.
    pub(super) fn add_clause(&mut self, literals: &[Literal]) {
        let (mut open, mut count) = ([Literal::FALSE; 3], 0);
        for &literal in literals {
            match self.clauses.value(literal) {
                Some(true) => return,
                None if open.contains(&!literal) => return,
                None if !open.contains(&literal) => (open[count], count) = (literal, count + 1),
                _ => {}
            }
        }
        match count {
            0 => self.is_refuted = true,
            1 => self.clauses.assign(open[0], NO_CLAUSE),
            _ => _ = self.clauses.add(&open[..count], 0),
        }
    }

    pub(super) fn assign_truth(&mut self) {
        self.clauses.assign(Literal::TRUE, NO_CLAUSE);
    }

    /// The value in the solution. What no clause mentions keeps its guess.
    pub(crate) fn holds(&self, literal: Literal) -> bool {
        self.clauses.value(literal).unwrap_or(self.phases[literal.variable()] != literal.is_negative())
    }

    pub(crate) fn work(&self) -> u64 {
        self.clauses.ticks / TICKS_PER_WORK
    }

    /// Whether there is a solution, unless the work, with the theory's, passes the limit. A later call goes on
    /// from where this one ends.
    pub(crate) fn solve(&mut self, theory: &mut dyn Theory, work_limit: u64) -> Option<bool> {
        while !self.is_refuted {
            let conflict = match self.clauses.propagate() {
                Some(clause) => {
                    self.clauses.note_use(clause);
                    Check::Conflict(self.clauses.literals(clause).to_vec())
                }
                None => theory.check(&self.clauses.trail),
            };
            match conflict {
                Check::Conflict(clause) => self.learn(&clause, theory),
                Check::TooHard => return None,
                Check::Consistent if self.work() + theory.work() > work_limit => return None,
                Check::Consistent if self.conflicts >= self.next_restart => self.restart(theory),
                Check::Consistent if self.decide(theory) => {}
                Check::Consistent => return Some(true),
            }
        }
        Some(false)
    }

    fn decide(&mut self, theory: &dyn Theory) -> bool {
        while let Some(variable) = self.activity.pop() {
            self.clauses.ticks += 6;
            let literal = Literal::positive(variable);
            if self.clauses.value(literal).is_none() {
                let value = theory.leaning(variable).unwrap_or(self.phases[variable]);
                self.decisions.push(self.clauses.trail.len());
                self.clauses.level += 1;
                self.clauses.assign(literal.negated_if(!value), NO_CLAUSE);
                return true;
            }
        }
        false
    }

    fn restart(&mut self, theory: &mut dyn Theory) {
        let (count, term) = self.luby;
        self.luby = if count & count.wrapping_neg() == term { (count + 1, 1) } else { (count, 2 * term) };
        self.next_restart = self.conflicts + RESTART_UNIT * self.luby.1;
        self.backtrack(0, theory);
        if self.conflicts >= self.next_thinning {
            self.thinnings += 1;
            self.next_thinning = self.conflicts + FIRST_THINNING + THINNING_GROWTH * self.thinnings;
            self.clauses.thin_out();
        }
    }

    fn backtrack(&mut self, level: u32, theory: &mut dyn Theory) {
        let Some(&length) = self.decisions.get(level as usize) else { return };
        while let Some(literal) = self.clauses.retract(length) {
            self.phases[literal.variable()] = !literal.is_negative();
            if self.is_decidable[literal.variable()] {
                self.activity.insert(literal.variable());
            }
        }
        self.decisions.truncate(level as usize);
        self.clauses.level = level;
        theory.backtrack(length);
    }

    fn level(&self, literal: Literal) -> u32 {
        self.clauses.origins[literal.variable()].level
    }

    /// Learns a clause from one that is false, and goes back to where the new one forces a literal.
    fn learn(&mut self, conflict: &[Literal], theory: &mut dyn Theory) {
        let level = conflict.iter().map(|&literal| self.level(literal)).max().unwrap_or(0);
        if level == 0 {
            return self.is_refuted = true;
        }
        self.backtrack(level, theory);
        let mut learnt = self.first_cut(conflict);
        let (mut kept, mut levels) = (1, 0u64);
        for at in 1..learnt.len() {
            if !self.has_covered_reason(learnt[at], REDUNDANCY_DEPTH) {
                levels |= 1 << (self.level(learnt[at]) % 64);
                learnt[kept] = learnt[at];
                // The second literal is watched, so it must be the last to have turned false.
                if self.level(learnt[kept]) > self.level(learnt[1]) {
                    learnt.swap(1, kept);
                }
                kept += 1;
            }
        }
        learnt.truncate(kept);
        while let Some(variable) = self.marked.pop() {
            self.marks[variable] = Mark::None;
        }
        self.backtrack(learnt.get(1).map_or(0, |&second| self.level(second)), theory);
        let reason = if kept == 1 { NO_CLAUSE } else { self.clauses.add(&learnt, levels.count_ones() + 1) };
        self.clauses.assign(learnt[0], reason);
        self.activity.age();
        self.conflicts += 1;
    }

    /// Resolves the conflict with the reasons of the current level, until one literal of that level is left. That
    /// one comes first.
    fn first_cut(&mut self, conflict: &[Literal]) -> Vec<Literal> {
        let (mut learnt, mut open, mut at) = (vec![Literal::FALSE], 0, self.clauses.trail.len());
        let mut reason: Option<Clause> = None;
        loop {
            let literals = reason.map_or(conflict, |reason| self.clauses.literals(reason));
            for &literal in literals {
                let (variable, level) = (literal.variable(), self.clauses.origins[literal.variable()].level);
                if level > 0 && self.marks[variable] == Mark::None {
                    self.marks[variable] = Mark::Covered;
                    self.marked.push(variable);
                    self.activity.bump(variable);
                    if level == self.clauses.level { open += 1 } else { learnt.push(literal) }
                }
            }
            self.clauses.ticks += 4 + 2 * literals.len() as u64;
            at -= 1;
            while self.marks[self.clauses.trail[at].variable()] == Mark::None {
                at -= 1;
            }
            let latest = self.clauses.trail[at];
            open -= 1;
            if open == 0 {
                learnt[0] = !latest;
                return learnt;
            }
            let next = self.clauses.origins[latest.variable()].reason;
            self.clauses.note_use(next);
            reason = Some(next);
        }
    }

    /// Whether the rest of the clause that is being learnt implies a literal's value.
    fn has_covered_reason(&mut self, literal: Literal, depth: u32) -> bool {
        let reason = self.clauses.origins[literal.variable()].reason;
        if reason == NO_CLAUSE || depth == 0 {
            return false;
        }
        for at in 0..self.clauses.literals(reason).len() {
            self.clauses.ticks += 1;
            let cause = self.clauses.literals(reason)[at];
            let variable = cause.variable();
            if variable == literal.variable() || self.level(cause) == 0 {
                continue;
            }
            if self.marks[variable] == Mark::None {
                let is_covered = self.has_covered_reason(cause, depth - 1);
                self.marks[variable] = if is_covered { Mark::Covered } else { Mark::Needed };
                self.marked.push(variable);
            }
            if self.marks[variable] == Mark::Needed {
                return false;
            }
        }
        true
    }
}
