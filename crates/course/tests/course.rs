//! Holds the engine to what the lessons and the gallery say.

mod compared;

use std::collections::BTreeSet;

use pathfold::{Merge, Report, Request};
use pathfold_course::{Block, Experiment, gallery, lessons};

#[test]
fn every_experiment_ends_as_its_lesson_says() {
    let mut mistakes = Vec::new();
    for lesson in lessons().iter().chain([gallery()]) {
        assert!(!lesson.experiments().is_empty(), "{} has nothing to run", lesson.name);
        for Experiment { label, request, expected, .. } in lesson.experiments() {
            let actual =
                if request.pairing.is_some() { compared::summary(request) } else { summary(&check(request)) };
            if actual != *expected {
                mistakes
                    .push(format!("{}, {label}\n  expected: {expected}\n    actual: {actual}", lesson.name));
            }
        }
    }
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

#[test]
fn every_lesson_ends_with_exercises_whose_solutions_run() {
    for lesson in lessons() {
        let is_start = |block: &Block| matches!(block, Block::Heading(title) if title == "Your turn");
        let exercises =
            lesson.blocks.iter().position(is_start).map_or(&[][..], |at| &lesson.blocks[at + 1..]);
        let is_solved = |block: &Block| matches!(block, Block::Question(_, answer) if answer.iter().any(|it| matches!(it, Block::Run(_))));
        assert!(!exercises.is_empty() && exercises.iter().all(is_solved), "{}", lesson.name);
    }
}

#[test]
fn the_gallery_has_the_same_findings_in_every_merge_mode() {
    for Experiment { label, request, .. } in single_programs() {
        let findings = Merge::ALL.iter().map(|&merge| {
            let mut request = request.clone();
            request.options.merge = merge;
            let report = check(&request);
            assert!(report.findings.iter().all(|finding| finding.replayed), "{label}, {merge}");
            report.findings.into_iter().map(|it| (it.kind, it.place)).collect::<BTreeSet<_>>()
        });
        assert_eq!(findings.collect::<BTreeSet<_>>().len(), 1, "{label}");
    }
}

#[test]
fn the_lessons_and_the_opening_example_need_no_z3() {
    let opening = gallery().experiments()[0];
    for Experiment { label, request, .. } in lessons().iter().flat_map(|it| it.experiments()).chain([opening])
    {
        let stats = if request.pairing.is_some() {
            compared::finished(request).stats()
        } else {
            check(request).stats
        };
        assert_eq!(stats.z3_queries, 0, "{label}");
    }
}

#[test]
fn the_gallery_lists_every_example() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/examples")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let listed = single_programs().map(|it| it.request.files[0].name.clone());
    assert_eq!(names.filter(|name| name.ends_with(".c")).collect::<BTreeSet<_>>(), listed.collect());
}

fn single_programs() -> impl Iterator<Item = &'static Experiment> {
    gallery().experiments().into_iter().filter(|it| it.request.pairing.is_none())
}

fn check(request: &Request) -> Report {
    let name = &request.files[0].name;
    let report = pathfold::check(request).unwrap_or_else(|errors| panic!("{name}: {errors:?}"));
    assert_eq!(report.warnings, [], "{name}");
    report
}

/// `faulty, 3 paths, 1 merge, assertion on line 9, loop-bound on line 4`
fn summary(report: &Report) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let mut parts = vec![
        report.verdict.to_string(),
        counted(report.stats.paths, "path"),
        counted(report.stats.merged, "merge"),
    ];
    parts.extend(report.findings.iter().map(|it| format!("{} on line {}", it.kind, it.place.line)));
    parts.extend(report.cuts.iter().map(|it| format!("{} on line {}", it.reason, it.place.line)));
    parts.join(", ")
}
