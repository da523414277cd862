//! What the page relies on: events that form a tree, states that can be found again, and the same report.

use std::cell::Cell;
use std::rc::Rc;

use pathfold::{Analysis, Inspection, Merge, Options, Progress, Z3, Z3Backend, Z3Error, Z3Process};
use pathfold_wire::{Decision, Event, Position, Snapshot, TreeKind, TreeNode, Twins};

use crate::fixtures::for_each;
use crate::{analyse, compile, start};

mod panels;

struct Recording {
    analysis: Analysis,
    nodes: Vec<TreeNode>,
    /// One for each finding.
    routes: Vec<Position>,
}

impl Recording {
    fn new(source: &str, options: &Options, merge: Merge) -> Self {
        let mut options = options.clone();
        options.merge = merge;
        let program = compile(source, &options).expect("the program compiles");
        let mut analysis = start(&program, &options).expect("the program has an entry function");
        analysis.record();
        while analysis.advance(7) == Progress::Running {}
        let (mut nodes, mut routes) = (Vec::new(), Vec::new());
        for event in analysis.take_events() {
            match event {
                Event::Node(node) => nodes.push(*node),
                Event::Route(route) => {
                    let number = route.detour.as_ref().expect("a route names its finding").finding as usize;
                    routes.resize(routes.len().max(number + 1), Position::default());
                    routes[number] = *route;
                }
                Event::Restart => nodes.clear(),
                _ => {}
            }
        }
        Self { analysis, nodes, routes }
    }

    fn position(&self, id: usize) -> Position {
        let path: Vec<_> =
            std::iter::successors(Some(id), |&id| Some(self.nodes[id].parent? as usize)).collect();
        let roots = self.nodes[..path[path.len() - 1]].iter().filter(|node| node.parent.is_none());
        let decisions = path.iter().rev().filter_map(|&id| self.nodes[id].decision).collect();
        Position {
            entry: roots.count() as u32,
            decisions,
            steps: self.nodes[id].steps,
            names_variations: true,
            ..Position::default()
        }
    }

    fn inspect(&mut self, id: usize) -> Option<Snapshot> {
        self.at(&self.position(id))
    }

    fn at(&mut self, position: &Position) -> Option<Snapshot> {
        match self.analysis.inspect(position) {
            Inspection::Found(snapshot) => Some(*snapshot),
            _ => None,
        }
    }

    fn find(&self, is_it: impl Fn(&TreeKind) -> bool) -> usize {
        self.nodes.iter().position(|node| is_it(&node.kind)).expect("the tree has such a node")
    }

    fn merges(&self) -> impl Iterator<Item = &Twins> {
        self.nodes
            .iter()
            .filter_map(|node| if let TreeKind::Merged { twins } = &node.kind { Some(twins) } else { None })
    }

    fn refusals(&self) -> impl Iterator<Item = &Twins> {
        self.nodes.iter().filter_map(|node| {
            if let TreeKind::MergePoint { refused, .. } = &node.kind { refused.as_ref() } else { None }
        })
    }
}

fn record(source: &str, merge: Merge) -> Recording {
    Recording::new(source, &Options::default(), merge)
}

#[test]
fn recording_changes_no_result_and_nodes_can_be_found_again() {
    const SAMPLES: usize = 5;
    for_each(|fixture| {
        let mut problems = Vec::new();
        for merge in [Merge::Exit, Merge::Values] {
            let mut recording = Recording::new(&fixture.source, &fixture.options, merge);
            let (plain, recorded) = (fixture.analyse(merge), recording.analysis.report());
            let summary = |report: &pathfold::Report| {
                let places: Vec<_> = report.findings.iter().map(|it| (it.kind, it.place.clone())).collect();
                let counts =
                    (report.stats.paths, report.stats.merged, report.stats.steps, report.stats.queries);
                // A proof breaks the walk off after an amount of work, which recording moves by a few units.
                (places, report.verdict, report.complete, report.invariants.is_empty().then_some(counts))
            };
            if summary(&plain) != summary(&recorded) {
                problems.push(format!("{merge}: {:?} became {:?}", summary(&plain), summary(&recorded)));
            }
            for (route, finding) in recording.routes.clone().iter().zip(&recorded.findings).take(SAMPLES) {
                if recording.at(route).is_none_or(|snapshot| snapshot.fault.is_none()) {
                    problems.push(format!("{merge}: the route to {} does not lead there", finding.place));
                }
            }
            let is_stop = |kind: &TreeKind| {
                matches!(kind, TreeKind::Fork { .. } | TreeKind::End { .. } | TreeKind::Fault { .. })
            };
            let stops: Vec<_> =
                (0..recording.nodes.len()).filter(|&id| is_stop(&recording.nodes[id].kind)).collect();
            for &id in stops.iter().rev().step_by(stops.len().div_ceil(SAMPLES).max(1)) {
                let (site, found) =
                    (recording.nodes[id].site, recording.inspect(id).map(|snapshot| snapshot.site));
                // A step that goes on after a possible fault may end in another function.
                let may_move_on = matches!(recording.nodes[id].kind, TreeKind::Fault { certain: false, .. });
                if found.is_none_or(|found| found != site && !may_move_on) {
                    problems.push(format!("{merge}: node {id} at {site:?} is found at {found:?}"));
                }
            }
        }
        problems
    });
}

/// A real Z3 that is "still loading" each other time that it is asked.
struct Late {
    z3: Z3Process,
    is_ready: Rc<Cell<bool>>,
}

impl Z3Backend for Late {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        if self.is_ready.get() { self.z3.eval(script) } else { Err(Z3Error::NotReady) }
    }
}

#[test]
fn a_step_that_needs_z3_too_early_is_run_again() {
    let source = "#include <assert.h>
        int cells[4];
        int main(void) {
            unsigned a = __VERIFIER_nondet_uint();
            cells[0] = 1;
            assert((unsigned)(double)a == a);
            return cells[a % 5];
        }";
    let (options, is_ready) = (Options::default(), Rc::new(Cell::new(false)));
    let z3 = Z3::new(Late { z3: Z3Process::from_environment(), is_ready: is_ready.clone() });
    let mut analysis = Analysis::new(&compile(source, &options).unwrap(), &options, z3).unwrap();
    assert_eq!([analysis.advance(u64::MAX), analysis.advance(u64::MAX)], [Progress::NeedsZ3; 2]);
    is_ready.set(true);
    assert_eq!(analysis.advance(u64::MAX), Progress::Done);
    assert_eq!(analysis.report(), analyse(source, &options));
}

const SIGN: &str = "int sign(int x) {
    int y;
    if (x > 0) y = 1; else y = -1;
    return y;
}
void ignore(void) { int x = __VERIFIER_nondet_int(); int y = sign(x); }
int main(void) {
    ignore();
    int n = __VERIFIER_nondet_int();
    if (n > 5 && n < 3) return 1;
    return 0;
}";

#[test]
fn sides_carry_their_conditions_as_c() {
    let recording = record(SIGN, Merge::None);
    let forks = recording
        .nodes
        .iter()
        .filter_map(|node| if let TreeKind::Fork { sides, .. } = &node.kind { Some(sides) } else { None });
    let sides: Vec<_> =
        forks.take(3).flatten().map(|side| (side.condition.as_str(), side.feasible == Some(true))).collect();
    let expected = [
        ("x > 0", true),
        ("x <= 0", true),
        ("n > 5", true),
        ("n <= 5", true),
        ("n < 3", false),
        ("n >= 3", true),
    ];
    assert_eq!(sides, expected);
}

#[test]
fn merges_and_refusals_give_their_reasons() {
    let recording = record(SIGN, Merge::Exit);
    let refusal = recording.refusals().next().unwrap();
    assert_eq!(
        refusal.reason,
        "`return value` is still live, and it is `-1` here but `1` on the earlier path."
    );
    let merge = recording.merges().next().unwrap();
    assert_eq!(
        merge.reason,
        "The paths differ only in `y` and conditions on dead values, which nothing reads again."
    );
    assert!(
        matches!(&recording.nodes[merge.twin as usize].kind, TreeKind::MergePoint { title, .. } if title == "exit of ignore")
    );
}

#[test]
fn a_combination_shows_its_conditional_values() {
    let mut recording = record(SIGN, Merge::Values);
    let id = recording.find(|kind| matches!(kind, TreeKind::Combined { .. }));
    assert_eq!(recording.position(id).decisions, [Decision::Both(0)]);
    let snapshot = recording.inspect(id).unwrap();
    let y = snapshot.frames[2].variables.iter().find(|variable| variable.name == "y").unwrap();
    assert_eq!(y.cells[0].value.as_deref(), Some("x > 0 ? 1 : -1"));
}

#[test]
fn an_infeasible_side_names_the_clauses_that_conflict() {
    let mut recording = record(SIGN, Merge::None);
    let id = recording.find(|kind| matches!(kind, TreeKind::Fork { question, .. } if question == "n < 3"));
    let snapshot = recording.inspect(id).unwrap();
    let conflict: Vec<_> =
        snapshot.queries[0].conflict.iter().map(|&at| snapshot.clauses[at as usize].text.as_str()).collect();
    assert_eq!(conflict, ["n > 5"]);
    assert_eq!(snapshot.sentence, "Only the side “false” of n < 3 is feasible on this path.");
}

#[test]
fn a_heap_block_takes_the_type_of_the_pointer_to_it() {
    let source = "#include <stdlib.h>
        struct node { int key; struct node *next; } *head;
        int main(void) {
            head = malloc(sizeof *head);
            head->next = head;
            return 0;
        }";
    let mut recording = record(source, Merge::None);
    let snapshot = recording.inspect(recording.nodes.len() - 1).unwrap();
    let block = &snapshot.blocks[1];
    let cells: Vec<_> =
        block.cells.iter().map(|cell| (cell.name.as_str(), cell.value.as_deref(), cell.target)).collect();
    assert_eq!(cells, [(".key", None, None), (".next", Some("block1"), Some((block.id.unwrap(), 0)))]);
}
