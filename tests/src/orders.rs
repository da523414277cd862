//! The orders of search, and the stage that an observer is shown.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use pathfold::{Input, Listing, Merge, Options, Progress, Report, SearchOrder, Witness};
use pathfold_wire::{Event, Stage, TreeKind};

use crate::fixtures::for_each;
use crate::{analyse, compile, finish, options, start};

/// Each path prints its name.
const UNEVEN: &str = "#include <stdio.h>
    void f(int a, int b, int c) {
        if (a > 0) {
            if (b > 0) { if (c > 0) printf(\"w\"); else printf(\"x\"); } else printf(\"y\");
        } else printf(\"z\");
    }";

fn outputs(source: &str, search: &str, seed: Option<Witness>) -> Vec<String> {
    let mut options = options(&format!("--merge none --search {search}"));
    options.seed = seed;
    let (mut analysis, mut listing) =
        (start(&compile(source, &options).unwrap(), &options).unwrap(), Listing::default());
    listing.paths = true;
    analysis.list(listing);
    finish(analysis).paths.into_iter().map(|path| path.witness.output).collect()
}

fn seed(values: &[&str], stdin: &str) -> Option<Witness> {
    let mut seed = Witness::default();
    (seed.inputs, seed.stdin) = (values.iter().map(|&it| Input::new("", it)).collect(), stdin.into());
    Some(seed)
}

#[test]
fn each_order_takes_the_paths_as_its_name_says() {
    assert_eq!(outputs(UNEVEN, "dfs", None).concat(), "wxyz");
    assert_eq!(outputs(UNEVEN, "bfs", None).concat(), "zywx");
    assert_eq!(outputs(UNEVEN, "concolic", seed(&["1", "1", "0"], "")).concat(), "xwyz");
    assert_eq!(outputs(UNEVEN, "concolic", seed(&["1", "0"], "")).concat(), "ywxz");
    let shuffled = |number: u32| outputs(UNEVEN, "random", seed(&[&number.to_string()], "")).concat();
    assert_eq!(shuffled(1), shuffled(1));
    assert!((0..12).map(shuffled).collect::<BTreeSet<_>>().len() > 3);
}

#[test]
fn breadth_first_search_counts_each_step_once() {
    let stats = |search| analyse(UNEVEN, &options(&format!("--merge none --search {search}"))).stats;
    assert_eq!(stats("bfs"), stats("dfs"));
}

#[test]
fn concolic_search_follows_a_stdin_and_stays_close_to_it() {
    let source = "#include <stdio.h>
        int main(void) {
            int n;
            if (scanf(\"%d\", &n) != 1 || n < 2 || n > 3) return 1;
            while (n--) { int c = getchar(); if (c == EOF) return 1; if (c == 'x') printf(\"x\"); else printf(\"-\"); }
        }";
    let whole = outputs(source, "concolic", seed(&[], "3ax!"));
    assert_eq!(whole[0], "-x-");
    assert_eq!(whole.iter().find(|it| it.starts_with('x')).unwrap(), "xx-");
}

#[test]
fn every_order_finds_the_same_in_each_fixture() {
    let faults = |report: &Report| {
        report.findings.iter().map(|it| (it.kind, it.place.clone())).collect::<BTreeSet<_>>()
    };
    let (fixtures, compared) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_each(|fixture| {
        let reference = fixture.analyse(Merge::Values);
        let (mut options, mut problems) = (fixture.options.clone(), Vec::new());
        options.max_steps = 20_000;
        fixtures.fetch_add(1, Relaxed);
        // Each order meets each mode, though not in every fixture.
        let turn = fixture.source.len();
        for (index, &search) in SearchOrder::ALL.iter().enumerate().skip(1).filter(|_| reference.complete) {
            (options.search, options.merge) = (search, Merge::ALL[(turn + index) % Merge::ALL.len()]);
            let report = analyse(&fixture.source, &options);
            let is_spent =
                |cut: &pathfold::Cut| cut.reason == pathfold::CutReason::MaxSteps || cut.rounds > Some(1000);
            let is_spent = report.cuts.iter().any(is_spent);
            compared.fetch_add(usize::from(!is_spent), Relaxed);
            if !is_spent && (!report.complete || faults(&report) != faults(&reference)) {
                problems.push(format!(
                    "{search}, {}: {:?} {:?}",
                    options.merge,
                    faults(&report),
                    report.cuts
                ));
            }
        }
        problems
    });
    let (fixtures, compared) = (fixtures.into_inner(), compared.into_inner());
    assert!(compared >= 2 * fixtures || fixtures < 10, "only {compared} runs were complete");
}

/// The stage that is shown in the end, and the paths of its tree.
fn shown(source: &str, options: &Options, asked: &[Option<Stage>]) -> (Option<Stage>, usize) {
    let mut analysis = start(&compile(source, options).unwrap(), options).unwrap();
    analysis.record();
    for &stage in asked {
        analysis.show(stage);
        while analysis.advance(1000) == Progress::Running {}
    }
    assert!(analysis.shown().1 && analysis.report() == analyse(source, options));
    let events = analysis.take_events();
    let last = events.rsplit(|event| *event == Event::Restart).next().unwrap();
    let is_end = |event: &&Event| matches!(event, Event::Node(node) if matches!(node.kind, TreeKind::End { .. } | TreeKind::Fault { certain: true, .. }));
    (analysis.shown().0, last.iter().filter(is_end).count())
}

#[test]
fn a_large_tree_gives_way_to_the_smallest_stage_with_a_fault_or_else_to_a_small_one() {
    let counting =
        |end| format!("int main(void) {{ int n = 0; while (__VERIFIER_nondet_bool()) n++; {end}; }}");
    let plain = options("--merge none");
    assert_eq!(shown(&counting("assert(n < 7)"), &plain, &[None]), (Some(Stage::Small(7)), 8));
    assert_eq!(shown(&counting(""), &plain, &[None]), (Some(Stage::Small(3)), 4));
    assert_eq!(shown(&counting(""), &plain, &[None, Some(Stage::Small(9))]), (Some(Stage::Small(9)), 10));
    assert_eq!(shown(&counting(""), &plain, &[None, Some(Stage::Full)]), (Some(Stage::Full), 65));
    assert_eq!(
        shown(&counting(""), &options("--merge none --loop-bound 30"), &[None]),
        (Some(Stage::Full), 31)
    );
    assert_eq!(shown(UNEVEN, &options("--merge none --search bfs"), &[None]), (None, 4));
    // No path of a small stage would reach its end.
    let counted =
        "int main(void) { int n = 0; for (int i = 0; i < 6; i++) if (__VERIFIER_nondet_bool()) n++; }";
    assert_eq!(shown(counted, &plain, &[None]), (Some(Stage::Full), 64));
}
