use pathfold_wire::{Decision, Event, Position, Site, TreeKind, Trial};

use super::*;
use crate::script::{BRANCHES, DECISION, EXIT, Script};

fn counts(run: &Run) -> (u32, u32, String) {
    let tally = run.tree.tally(run.tree.len());
    (tally.paths, tally.merged, tally.covered.to_string())
}

#[test]
fn merging_covers_the_same_paths_with_fewer() {
    assert_eq!(counts(&Script::calls(3, false).run()), (8, 0, "8".into()));
    assert_eq!(counts(&Script::calls(3, true).run()), (1, 3, "8".into()));
    assert_eq!(counts(&Script::calls(29, true).run()), (1, 29, "536,870,912".into()));
    assert_eq!(counts(&Script::calls(1100, true).run()), (1, 1100, "1.4 × 10³³¹".into()));
    assert_eq!(counts(&Script::region().run()), (1, 0, "at most 2".into()));
}

#[test]
fn the_timeline_tells_a_fold_in_order() {
    use Happening::*;
    let told: Vec<_> =
        Script::calls(1, true).run().timeline.moments.iter().map(|moment| moment.what).collect();
    assert_eq!(told, [Start, Fork, Take, MergePoint, Leaf, Backtrack, Take, Meeting, Fold, Finish]);
    let told: Vec<_> = Script::region().run().timeline.moments.iter().map(|moment| moment.what).collect();
    assert_eq!(
        told,
        [Start, Fork, Take, Leaf, Backtrack, Take, Leaf, Combination, Fault, Fork, Take, Leaf, Finish]
    );
}

#[test]
fn a_position_leads_back_to_its_moment() {
    for run in [Script::calls(3, false).run(), Script::calls(3, true).run(), Script::region().run()] {
        for (index, moment) in run.timeline.moments.iter().enumerate() {
            let found = run.moment_at(&run.position(moment)).unwrap();
            if matches!(moment.what, Happening::Backtrack | Happening::Fold | Happening::Finish) {
                assert_eq!(run.position(&run.timeline.moments[found]), run.position(moment));
            } else {
                assert_eq!(found, index, "{moment:?}");
            }
        }
    }
}

#[test]
fn a_position_that_no_longer_exists_leads_to_what_is_left_of_it() {
    let (long, short) = (Script::calls(3, false).run(), Script::calls(1, false).run());
    let deep = long.position(&long.timeline.moments[long.timeline.birth(4)]);
    assert_eq!(short.timeline.moments[short.moment_at(&deep).unwrap()].what, Happening::Take);
    assert_eq!(short.moment_at(&Position { entry: 7, ..deep }), None);
}

#[test]
fn a_position_that_names_no_variations_takes_their_usual_sides() {
    let mut script = Script::calls(3, false);
    let forks = script.events.iter_mut().filter_map(|event| match event {
        Event::Node(node) if matches!(node.kind, TreeKind::Fork { .. }) => Some(&mut node.kind),
        _ => None,
    });
    // The first fork of the run, and the last on its first path.
    for (_, kind) in forks.enumerate().filter(|(index, _)| [0, 2].contains(index)) {
        if let TreeKind::Fork { is_variation, .. } = kind {
            *is_variation = true;
        }
    }
    let run = script.run();
    let position = |sides: &[u32], steps, names_variations| {
        let decisions = sides.iter().copied().map(Decision::Side).collect();
        run.moment_at(&Position { entry: 0, decisions, steps, names_variations, ..Position::default() })
    };
    assert_eq!(position(&[1], 2, false), position(&[0, 1], 2, true));
    assert_eq!(position(&[0], 5, false), position(&[0, 0, 0], 2, true));
    assert_ne!(position(&[0], 5, false), position(&[0], 5, true));
}

#[test]
fn strides_stop_at_forks_and_merges() {
    let run = Script::calls(1, true).run();
    assert_eq!(run.stride(0, Stride::Fork, true), Some(1));
    assert_eq!(run.stride(0, Stride::Merge, true), Some(7));
    assert_eq!(run.stride(7, Stride::Fork, false), Some(1));
    assert_eq!(run.stride(0, Stride::Finding, true), None);
}

#[test]
fn an_input_follows_its_merges_to_the_end() {
    let run = Script::calls(2, true).run();
    let sites = [Site::default(), DECISION, BRANCHES[1], EXIT, DECISION, BRANCHES[0], EXIT, EXIT];
    let route =
        run.route("main", &Trial { steps: sites.map(|site| (site, Vec::new())).into(), ..Trial::default() });
    let merges = run.tree.iter().filter(|node| matches!(node.kind, TreeKind::Merged { .. }));
    assert_eq!(merges.map(|node| route.nodes.contains(&node.id)).collect::<Vec<_>>(), [false, true]);
    assert!(route.is_whole);
}

#[test]
fn a_restart_forgets_the_tree_but_not_the_findings() {
    let mut script = Script::region();
    script.events.push(Event::Restart);
    script.events.extend(Script::calls(1, true).events);
    let run = script.run();
    assert_eq!((counts(&run), run.findings.len()), ((1, 1, "2".into()), 1));
}

#[test]
fn a_run_goes_on_behind_a_detour() {
    let (events, path) = (Script::calls(3, true).events, Script::calls(1, false).events);
    let (early, late) = events.split_at(events.len() / 2);
    let mut run = Run::new(0, crate::script::outline());
    early.iter().for_each(|event| run.apply(event.clone()));
    run.take_detour(Position::default(), path);
    late.iter().for_each(|event| run.apply(event.clone()));
    assert_eq!(run.tree.len(), Script::calls(1, false).run().tree.len());
    run.finish(None);
    run.end_detour();
    assert_eq!(run.timeline.moments, Script::calls(3, true).run().timeline.moments);
}
