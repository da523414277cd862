//! What the page sees of a comparison.

use pathfold::{Inspection, Likeness, Merge};
use pathfold_wire::{Decision, Event, Position, TreeKind, TreeNode};

use crate::{finish, options, start};

const REFERENCE: &str = "int main(void) { int n, m = 0, x; scanf(\"%d\", &n);
    while (n-- > 0) { scanf(\"%d\", &x); if (x > m) m = x; } printf(\"%d\\n\", 100 / (m + 1)); }";
const SUBMISSION: &str = "int main(void) { int k, m = 0, y; scanf(\"%d\", &k);
    for (int i = 0; i < k; i++) { scanf(\"%d\", &y); if (y > 0) m = y; } printf(\"%d\\n\", 100 / (m + 1)); }";

fn nodes(events: &[Event]) -> Vec<&TreeNode> {
    let tree = events.rsplit(|it| *it == Event::Restart).next().unwrap();
    tree.iter().filter_map(|it| if let Event::Node(node) = it { Some(&**node) } else { None }).collect()
}

#[test]
fn the_tree_has_leaves_that_agree_and_differ_and_each_can_be_inspected() {
    for merge in [Merge::None, Merge::Values] {
        let mut options = options();
        options.merge = merge;
        let plain =
            finish(&mut start(REFERENCE, SUBMISSION, &options, &Default::default()).unwrap(), u64::MAX);
        let mut comparison = start(REFERENCE, SUBMISSION, &options, &Default::default()).unwrap();
        comparison.record(true);
        let mut result = finish(&mut comparison, 7);
        assert!(result.difference.route.take().is_some());
        assert_eq!(result.difference.parts_at.take(), Some((0, 0)));
        assert_eq!((&result, result.difference.input_text().as_str()), (&plain, "\"2\\n2\\n1\\n\""));

        let (events, mut verdicts) = (comparison.take_events(), Vec::new());
        let nodes = nodes(&events);
        for node in &nodes {
            let TreeKind::Compared { leaf, .. } = &node.kind else { continue };
            verdicts.push(leaf.verdict);
            assert_eq!(leaf.verdict == Likeness::Same, leaf.example.expected == leaf.example.got);
            let way = std::iter::successors(Some(*node), |it| it.parent.map(|it| nodes[it as usize]));
            let mut decisions: Vec<Decision> = way.filter_map(|it| it.decision).collect();
            decisions.reverse();
            for steps in 0..=node.steps {
                let position = Position {
                    decisions: decisions.clone(),
                    steps,
                    names_variations: true,
                    ..Position::default()
                };
                assert!(matches!(comparison.inspect(&position), Inspection::Found(_)), "{position:?}");
            }
        }
        assert!(
            verdicts.contains(&Likeness::Same) && verdicts.contains(&Likeness::Different),
            "{verdicts:?}"
        );
    }
}

#[test]
fn a_route_steps_through_both_programs() {
    let mut comparison = start(REFERENCE, SUBMISSION, &options(), &Default::default()).unwrap();
    comparison.record(true);
    let (difference, outline) = (finish(&mut comparison, 1000).difference, comparison.outline());
    let route = difference.route.unwrap();
    let events = comparison.retrace(&route).unwrap();
    assert_eq!(events.iter().filter(|it| matches!(it, Event::Step(_))).count(), route.steps as usize);
    assert!(
        matches!(&nodes(&events)[..], [_, TreeNode { kind: TreeKind::Compared { leaf, .. }, .. }] if leaf.example.got == difference.got)
    );

    let mut seen = Vec::from_iter((1..=route.steps).map(|steps| {
        let Inspection::Found(state) = comparison.inspect(&Position { steps, ..route.clone() }) else {
            panic!("{steps}")
        };
        (outline.functions[state.site.function as usize].place.file.as_str(), state.output)
    }));
    seen.dedup();
    let [reference, student] = ["reference.c", "student.c"];
    assert_eq!(
        seen,
        [
            (reference, String::new()),
            (reference, difference.expected),
            (student, String::new()),
            (student, difference.got)
        ]
    );
}
