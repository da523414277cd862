//! The conditions of a search's paths as C, and its queries as SMT-LIB.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Ending, ForkLabels, Notice, Path, Purpose, Step};
use pathfold_explore::{Detail, Exploration, Observer, SharedObserver};
use pathfold_smt::{Answer, Outcome, Solver, Term};
use pathfold_state::Word;
use pathfold_state::cell::FORKS;
use pathfold_wire::{Cut, Finding, Kind, Merge, Options, PathCondition, Report, SearchOrder, Witness};

use crate::snapshot::question;
use crate::view::View;

const MOST_PATHS: usize = 10_000;
const MOST_QUERY_BYTES: usize = 32 << 20;

/// What to keep of the main search.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The condition of each path.
    pub paths: bool,
    /// Each question to the solver.
    pub queries: bool,
}

pub struct PathList(Rc<RefCell<Lister>>, SearchOrder);

#[derive(Default)]
struct Lister {
    listing: Listing,
    /// Each with its entry function and its number of forks.
    paths: Vec<((usize, u32), PathCondition)>,
    has_more_paths: bool,
    entry: usize,
    /// For each clause: whether it only says what a string is.
    is_definition: Vec<bool>,
    /// Finds examples, so that listing leaves the run's own solver as it is.
    solver: Option<Solver>,
    /// The fault that is about to end the path.
    fault: Option<u32>,
    /// The latest that was met between two threads' turns. A path goes on from it while any thread can.
    deadlock: Option<u32>,
    /// Those of the listed paths that end in one, with the number of its finding.
    faulting: Vec<(usize, u32)>,
    queries: String,
    query_count: usize,
}

impl PathList {
    /// Call it before the run first advances.
    pub fn start(run: &mut Exploration, options: &Options, listing: Listing) -> Self {
        let lister = Rc::new(RefCell::new(Lister { listing, ..Lister::default() }));
        run.observe(lister.clone());
        Self(lister, options.search)
    }

    /// `findings` are in the order in which they were found.
    pub fn add_to(&self, report: &mut Report, findings: &[Finding]) {
        let lister = self.0.borrow();
        let mut paths = lister.paths.clone();
        for &(index, number) in &lister.faulting {
            let kind = findings.get(number as usize).map(|it| it.kind);
            paths[index].1.ending = kind.map_or("a fault", Kind::name).to_owned();
        }
        // The last round of such a search has all paths, depth first.
        if self.1 == SearchOrder::Bfs {
            paths.sort_by_key(|it| it.0);
        }
        report.paths = paths.into_iter().map(|it| it.1).collect();
        report
            .notes
            .extend(lister.has_more_paths.then(|| format!("Only the first {MOST_PATHS} paths are listed.")));
    }

    pub fn queries(&self) -> String {
        let lister = self.0.borrow();
        let is_full = lister.queries.len() >= MOST_QUERY_BYTES;
        lister.queries.clone() + if is_full { "; Later queries are left out.\n" } else { "" }
    }
}

impl Lister {
    fn has_room(&mut self) -> bool {
        self.has_more_paths |= self.paths.len() == MOST_PATHS;
        self.listing.paths && !self.has_more_paths
    }

    fn add_path(&mut self, path: &Path, ending: String, witness: Witness) {
        let (view, mut listed) = (View(path), PathCondition::default());
        let printer = view.printer();
        let clauses = path.solver.constraints().iter().enumerate();
        let clauses = clauses.filter(|it| self.is_definition.get(it.0) != Some(&true));
        listed.condition =
            clauses.map(|(_, &term)| printer.condition(Word::Symbolic { term, width: 1 })).collect();
        (listed.ending, listed.place, listed.witness) = (ending, path.code.place(path.span()), witness);
        self.paths.push(((self.entry, path.state.peek(FORKS)), listed));
    }

    fn witness(&mut self, path: &Path) -> Step<Witness> {
        let example = path.example_from(self.solver.get_or_insert_with(|| Solver::new(path.z3.clone())))?;
        Ok(path.witness(&example))
    }

    fn add_query(&mut self, path: &Path, term: Term, purpose: Purpose, outcome: &Outcome) {
        let (view, at) = (View(path), path.state.at());
        let (printer, node) = (view.printer(), &path.state.frame().body.nodes[at.node]);
        let is_decision = at.instr as usize == node.instrs.len() && node.terminator.has_several_sides();
        let side = |side| is_decision.then(|| ForkLabels::of_decision(path).sides.into_iter().nth(side))?;
        let answer = match outcome.answer {
            Answer::Sat => "sat",
            Answer::Unsat => "unsat",
            Answer::Unknown => "unknown",
        };
        self.query_count += 1;
        let heading = [
            format!(
                "Query {} at {}: {}",
                self.query_count,
                path.code.place(path.span()),
                question(purpose, side)
            ),
            printer.condition(Word::Symbolic { term, width: 1 }),
            format!("Pathfold's answer: {answer}"),
        ];
        self.queries.extend(heading.map(|line| format!("; {}\n", line.replace(char::is_control, " "))));
        self.queries += &path.solver.script(&path.terms(), term, &|symbol| printer.symbol_name(symbol));
        self.queries += "(reset)\n\n";
    }
}

impl Observer for Lister {
    fn detail(&self) -> Detail {
        Detail::Tree
    }

    fn begin(&mut self, entry: usize, _: Merge) {
        (self.entry, self.solver) = (entry, None);
    }

    fn restart(&mut self) -> Option<SharedObserver> {
        *self = Self { listing: self.listing, ..Self::default() };
        None
    }

    fn notice(&mut self, path: &Path, notice: Notice) {
        match notice {
            Notice::Definitions(first) => self.is_definition.iter_mut().skip(first).for_each(|it| *it = true),
            Notice::Query(term, purpose, outcome)
                if self.listing.queries && self.queries.len() < MOST_QUERY_BYTES =>
            {
                self.add_query(path, term, purpose, outcome);
            }
            _ => {}
        }
    }

    fn clause(&mut self, path: &Path, _: bool) {
        self.is_definition.resize(path.solver.depth(), false);
        self.is_definition.push(false);
    }

    fn fault(&mut self, path: &Path, finding: u32, _: Word, is_certain: bool) {
        self.deadlock = View(path).is_choosing().then_some(finding).or(self.deadlock);
        self.fault = is_certain.then_some(finding);
    }

    fn cut(&mut self, path: &Path, cut: Cut, is_partial: bool) {
        if !is_partial && path.state.at().depth > 0 && self.has_room() {
            // A cut cannot wait for Z3.
            let witness = self.witness(path).unwrap_or_default();
            self.add_path(path, format!("unexplored ({})", cut.reason), witness);
        }
    }

    fn end(&mut self, path: &Path, ending: Ending) -> Step {
        if !matches!(ending, Ending::Dropped(_)) && self.has_room() {
            let (witness, words) = (self.witness(path)?, View(path).about_ending(ending));
            let fault = self.fault.take().or(self.deadlock.filter(|_| View(path).is_choosing()));
            self.faulting.extend(fault.filter(|_| words.is_none()).map(|it| (self.paths.len(), it)));
            self.add_path(path, words.unwrap_or_else(|| "a fault".to_owned()), witness);
        }
        Ok(())
    }
}
