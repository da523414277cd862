//! Which search comes next, and how much of the budget it gets.
//!
//! Every run that faults at the sink has a stack of calls there. A lazy search along a chain of calls covers
//! all stacks that end in that chain, so the report is refuted if the sink's function alone is clear. Where a
//! chain is not clear, each caller of its first function makes a longer one, which knows more.

use pathfold_flow::Facts;
use pathfold_ir::FunctionId;

use crate::search::{Route, Target, Zeal};

pub(crate) type Chain = Vec<FunctionId>;

const LONGEST_CHAIN: usize = 8;
/// What it costs to set up a search.
const START_WORK: u64 = 10_000;
/// The budget is shared out in this many parts.
const PARTS: u64 = 64;

/// How many parts one search may use, and how many all of its kind.
struct Share {
    each: u64,
    all: u64,
}

const LAZY: Share = Share { each: 4, all: 48 };
/// For a fault that a backward search can refute, and what that leaves to the lazy ones.
const BACKWARDS: u64 = 8;
const LAZY_AFTER_BACKWARDS: u64 = 8;
const EXACT: Share = Share { each: 3, all: 3 };
/// What the runs of `check` get together. All reports share them, so they come on top.
const RUNS: u64 = 16;

/// How a search has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Clear,
    Trace,
    /// It has met a doubt, and perhaps followed all paths without finding a trace.
    Doubt {
        has_no_trace: bool,
    },
    Cut,
}

#[derive(Default)]
pub(crate) struct Schedule {
    part: u64,
    /// The calls that the report says lead to the sink.
    reported: Chain,
    /// The chains to search, the next one last.
    open: Vec<(Chain, Zeal)>,
    searched: Vec<Chain>,
    /// Those that are not clear, and can't be made longer.
    unsettled: Vec<Chain>,
    /// The reported chain, if it is not clear but need not be: no run has it.
    set_aside: Vec<Chain>,
    /// The chains that have a trace.
    traced: Vec<Chain>,
    /// Those whose first function rules out the traces of shorter ones.
    untraced: Vec<Chain>,
    /// The entries to search exactly from, the next one last.
    entries: Vec<FunctionId>,
    /// Once the backward search has failed to refute: whether it knows a path to the fault.
    is_borne_out: Option<bool>,
    has_been_bold: bool,
    lazy_work: u64,
    exact_work: u64,
}

impl Schedule {
    pub(crate) fn new(budget: u64, entries: Vec<FunctionId>) -> Self {
        Self { part: budget / PARTS, entries, ..Self::default() }
    }

    pub(crate) fn search_lazily(&mut self, target: &Target, reported: &Chain) {
        self.open.extend(target.sinks.iter().map(|sink| (vec![sink.function], Zeal::Trace)));
        self.open.retain(|(chain, _)| chain != reported);
        self.open.dedup();
        self.open.push((reported.clone(), Zeal::Trace));
        self.reported = reported.clone();
    }

    /// The budget of a backward search, if it is time for one: the first lazy search has not settled the report.
    pub(crate) fn budget_backwards(&self) -> Option<u64> {
        (!self.searched.is_empty() && !self.is_clear()).then_some(self.part * BACKWARDS)
    }

    /// Something else has shown that no chain has the fault.
    pub(crate) fn clear(&mut self) {
        (self.open, self.unsettled, self.set_aside) = Default::default();
    }

    pub(crate) fn finish_backwards(&mut self, is_borne_out: bool) {
        self.is_borne_out = Some(is_borne_out);
    }

    /// For the run of `check` from one of so many entries.
    pub(crate) fn budget_of_run(&self, entries: usize) -> u64 {
        self.part * (RUNS / entries.max(1) as u64).max(1)
    }

    pub(crate) fn budget(&self, route: &Route) -> u64 {
        self.part
            * match route {
                Route::Exact(_, Some(_)) => PARTS,
                Route::Exact(_, None) => EXACT.each,
                Route::Lazy { .. } => LAZY.each,
            }
    }

    pub(crate) fn next(&mut self) -> Option<Route> {
        let is_untraced = !self.is_clear() && !self.traced.iter().any(|it| self.holds(it));
        let longest = self.standing().filter(|it| it.ends_with(&self.reported)).max_by_key(|it| it.len());
        let bold = longest.filter(|_| self.is_borne_out == Some(true) && !self.has_been_bold && is_untraced);
        let inexact = self.next_lazy().or(bold.map(|it| Route::Lazy { chain: it.clone(), zeal: Zeal::Bold }));
        // Without a trace or a path that bears one out, a steered run would only look for what the runs of `check` do.
        let is_time_to_confirm =
            (inexact.is_none() && self.is_borne_out != Some(false)) || !self.traced.is_empty();
        let may_confirm = is_time_to_confirm && !self.is_clear() && self.exact_work < self.part * EXACT.all;
        self.entries.pop_if(|_| may_confirm).map(|entry| Route::Exact(entry, None)).or(inexact)
    }

    fn next_lazy(&self) -> Option<Route> {
        let is_settled =
            self.traced.iter().any(|trace| self.unsettled.iter().any(|it| self.supports(it, trace)));
        let (chain, zeal) = self.open.last()?.clone();
        let parts = if self.is_borne_out.is_some() { LAZY_AFTER_BACKWARDS } else { LAZY.all };
        (!is_settled && self.lazy_work <= self.part * parts).then_some(Route::Lazy { chain, zeal })
    }

    /// Gives the chain that a trace of this search belongs to.
    pub(crate) fn finish(&mut self, facts: &Facts, route: &Route, ending: Ending, work: u64) -> Chain {
        let (spent, chain) = match route {
            Route::Exact(entry, _) => (&mut self.exact_work, vec![*entry]),
            Route::Lazy { chain, .. } => (&mut self.lazy_work, chain.clone()),
        };
        *spent += START_WORK + work;
        self.traced.extend((ending == Ending::Trace).then(|| chain.clone()));
        match *route {
            Route::Lazy { zeal: Zeal::Bold, .. } => {
                self.has_been_bold = true;
                self.untraced.retain(|it| ending != Ending::Trace || !it.ends_with(&chain));
            }
            Route::Lazy { zeal, .. } => self.finish_chain(facts, chain.clone(), zeal, ending),
            Route::Exact(..) => {}
        }
        chain
    }

    fn finish_chain(&mut self, facts: &Facts, chain: Chain, zeal: Zeal, ending: Ending) {
        let is_dead = !facts.can_run(chain[0]) && facts.can_run(chain[chain.len() - 1]);
        self.open.retain(|it| it.0 != chain);
        self.searched.push(chain.clone());
        self.untraced.extend((ending == Ending::Doubt { has_no_trace: true }).then(|| chain.clone()));
        match (ending, zeal) {
            (Ending::Clear, _) => {
                self.open.retain(|it| !it.0.ends_with(&chain));
                self.unsettled.retain(|it| !it.ends_with(&chain));
                self.set_aside.retain(|it| !it.ends_with(&chain));
            }
            (Ending::Doubt { .. } | Ending::Cut, _) if is_dead => self.set_aside.push(chain),
            (Ending::Trace | Ending::Doubt { .. }, _) => self.lengthen(facts, &chain),
            (Ending::Cut, Zeal::Trace) => self.open.push((chain, Zeal::Proof)),
            (Ending::Cut, _) => self.unsettled.push(chain),
        }
    }

    fn lengthen(&mut self, facts: &Facts, chain: &Chain) {
        let first = chain[0];
        let mut callers: Vec<_> = facts.callers(first).iter().map(|call| call.function).collect();
        callers.dedup();
        callers.retain(|&caller| facts.can_run(caller) || !facts.can_run(first));
        if callers.is_empty() || facts.is_called_from_outside(first) || chain.len() >= LONGEST_CHAIN {
            self.unsettled.push(chain.clone());
        }
        if chain.len() < LONGEST_CHAIN {
            let longer = callers.into_iter().rev().map(|caller| [&[caller], &chain[..]].concat());
            self.open.extend(longer.filter(|it| !self.searched.contains(it)).map(|it| (it, Zeal::Trace)));
        }
    }

    /// The chains that are not known to be clear.
    pub(crate) fn standing(&self) -> impl Iterator<Item = &Chain> {
        self.unsettled.iter().chain(&self.set_aside).chain(self.open.iter().map(|it| &it.0))
    }

    /// Whether a chain ends in that of a trace, and none of its callers is known to rule the trace out.
    fn supports(&self, chain: &Chain, traced: &Chain) -> bool {
        let rules_out = |it: &Chain| it.len() > traced.len() && chain.ends_with(it);
        chain.ends_with(traced) && !self.untraced.iter().any(rules_out)
    }

    pub(crate) fn holds(&self, trace: &Chain) -> bool {
        self.standing().any(|it| self.supports(it, trace))
    }

    pub(crate) fn has_cleared_report(&self) -> bool {
        !self.reported.is_empty() && !self.standing().any(|it| it.ends_with(&self.reported))
    }

    pub(crate) fn is_clear(&self) -> bool {
        !self.reported.is_empty() && self.open.is_empty() && self.unsettled.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use pathfold_front::{Config, File, compile};

    use super::*;

    /// The chains that are searched if those that start in a `doubtful` function are not clear, and the verdict.
    fn searched(doubtful: &[&str]) -> (Vec<String>, bool) {
        let text = "int get(int *p) { return *p; } int left(int *p) { return get(p); }
            int main(int n, char **all) { return get(&n) + left(n ? &n : 0); }";
        let file = File { name: "a.c".to_owned(), text: text.to_owned() };
        let program = Arc::new(compile(&[file], &Config::default(), &|_| None).program.unwrap());
        let facts = Facts::new(program.clone(), program.definition("main"), false);
        let (mut schedule, mut chains) = (Schedule::new(1 << 30, Vec::new()), Vec::new());
        let target = crate::report(&facts).0.remove(0).target.unwrap();
        schedule.search_lazily(&target, &vec![target.sinks[0].function]);
        while let Some(ref route @ Route::Lazy { ref chain, .. }) = schedule.next() {
            let names: Vec<_> = chain.iter().map(|&it| program.functions[it].name.as_str()).collect();
            schedule.finish(
                &facts,
                route,
                if doubtful.contains(&names[0]) {
                    Ending::Doubt { has_no_trace: false }
                } else {
                    Ending::Clear
                },
                0,
            );
            chains.push(names.join(" "));
        }
        chains.sort();
        (chains, schedule.is_clear())
    }

    #[test]
    fn a_clear_function_needs_no_caller() {
        assert_eq!(searched(&[]), (vec!["get".to_owned()], true));
    }

    #[test]
    fn a_doubt_is_taken_to_every_caller() {
        let (chains, is_clear) = searched(&["get", "left"]);
        assert!(is_clear && chains == ["get", "left get", "main get", "main left get"], "{chains:?}");
    }

    #[test]
    fn a_doubt_in_main_refutes_nothing() {
        assert!(!searched(&["get", "main"]).1);
    }
}
