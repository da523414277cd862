//! What the chosen tests reach, by function, line and branch.

use std::collections::{BTreeMap, BTreeSet};

use pathfold_exec::side_label;
use pathfold_ir::Span;
use pathfold_wire::{Covered, Reach, Tally, TestCoverage};

use crate::map::{Goal, Point};
use crate::pool::Candidate;
use crate::{Context, Entry};

pub(crate) fn measure(context: &Context, entries: &[Entry], tests: &[&Candidate]) -> TestCoverage {
    let (code, map) = (&context.subject.code, &context.map);
    let mut hits = vec![(0, None); map.len()];
    for (number, test) in (1..).zip(tests) {
        for &(point, count) in &test.hits {
            hits[point] = (hits[point].0 + count, hits[point].1.or(Some(number)));
        }
    }
    let covered = |point: Point, span: Span, text: String| {
        let mut covered = Covered::default();
        (covered.place, covered.text, (covered.hits, covered.test)) = (code.place(span), text, hits[point]);
        covered.status = match covered.hits {
            1.. => Reach::Reached,
            0 if entries.iter().any(|it| !it.is_sequence && it.possible.points[point]) => Reach::NotReached,
            0 => Reach::Unreachable,
        };
        covered
    };
    let (mut coverage, mut lines, mut decisions) = (TestCoverage::default(), BTreeMap::new(), Vec::new());
    for (id, function) in code.program.functions.iter() {
        let Some(body) = &function.body else { continue };
        for (node_id, node) in body.nodes.iter() {
            let point = map.point(id, node_id);
            if map.goals[point] == Some(Goal::Function) {
                coverage.by_function.push(covered(point, node.span, function.name.clone()));
            }
            if matches!(map.goals[point], Some(Goal::Function | Goal::Line)) {
                add_to_line(&mut lines, covered(point, node.span, String::new()));
            }
            let sides = node.terminator.successors().map(|it| map.point(id, it)).enumerate();
            let sides = sides
                .filter(|it| node.terminator.has_several_sides() && map.goals[it.1] == Some(Goal::Branch));
            let side = |(index, point)| {
                let mut side = covered(point, node.span, code.program.sources.excerpt(node.span));
                side.side = side_label(&code.program, body, node_id, index);
                side
            };
            decisions.extend(Some(sides.map(side).collect::<Vec<_>>()).filter(|it| !it.is_empty()));
        }
    }
    decisions.sort_by(|a, b| a[0].place.cmp(&b[0].place));
    for (number, sides) in (0..).zip(&mut decisions) {
        sides.iter_mut().for_each(|side| side.decision = Some(number));
    }
    coverage.by_function.sort_by(|a, b| a.place.cmp(&b.place));
    (coverage.by_line, coverage.by_branch) = (lines.into_values().collect(), decisions.concat());
    (coverage.lines, coverage.branches) = (tally(&coverage.by_line), tally(&coverage.by_branch));
    if coverage.lines.unreachable + coverage.branches.unreachable > 0 {
        let conventions: BTreeSet<_> = entries.iter().flat_map(|it| &it.possible.conventions).collect();
        coverage.conventions = conventions.into_iter().copied().collect();
    }
    coverage
}

/// A line is reached if any part of it is, and unreachable if all are.
fn add_to_line(lines: &mut BTreeMap<(String, u32), Covered>, part: Covered) {
    let line = lines.entry((part.place.file.clone(), part.place.line)).or_insert_with(|| part.clone());
    line.hits = line.hits.max(part.hits);
    line.test = line.test.into_iter().chain(part.test).min();
    if part.status == Reach::Reached || line.status == Reach::Unreachable {
        line.status = part.status;
    }
}

fn tally(items: &[Covered]) -> Tally {
    let count = |status| items.iter().filter(|it| it.status == status).count() as u32;
    let mut tally = Tally::default();
    (tally.reached, tally.unreachable, tally.not_reached) =
        (count(Reach::Reached), count(Reach::Unreachable), count(Reach::NotReached));
    tally
}
