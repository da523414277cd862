//! How many paths each mode runs and merges.

use pathfold::{Merge, Report};

use crate::fixtures::Fixture;
use crate::{analyse, options};

fn scaled(name: &str, size: u64, merge: Merge) -> Report {
    let mut fixture = Fixture::load(format!("scaling/{name}.c"));
    fixture.options = options(&format!("-DN={size}"));
    fixture.analyse(merge)
}

/// The paths and the merges of a complete run.
fn counts(report: &Report) -> (u64, u64) {
    assert!(report.complete, "{:?}", report.cuts);
    (report.stats.paths, report.stats.merged)
}

#[test]
fn calls_that_write_only_locals_fold_into_one_path() {
    for n in [1, 3, 8] {
        assert_eq!(counts(&scaled("calls", n, Merge::None)), (1 << n, 0));
        assert_eq!(counts(&scaled("calls", n, Merge::Exit)), (1, n));
        assert_eq!(counts(&scaled("calls", n, Merge::Join)), (1, n));
        assert_eq!(counts(&scaled("calls", n, Merge::Values)).0, 1);
    }
}

#[test]
fn a_thousand_calls_make_a_thousand_merges() {
    assert_eq!(counts(&scaled("calls", 1000, Merge::Exit)), (1, 1000));
}

#[test]
fn counting_a_letter_has_a_path_for_each_count_or_only_one() {
    for n in [4, 8] {
        assert_eq!(counts(&scaled("count", n, Merge::None)), (1 << n, 0));
        assert_eq!(counts(&scaled("count", n, Merge::Exit)), (1 << n, 0));
        assert_eq!(counts(&scaled("count", n, Merge::Join)), (n + 1, n * (n - 1) / 2));
        assert_eq!(counts(&scaled("count", n, Merge::Values)).0, 1);
    }
}

#[test]
fn counting_in_a_hundred_bytes_completes() {
    for (merge, most) in [(Merge::Join, 5051), (Merge::Values, 101)] {
        let report = scaled("count", 100, merge);
        let (paths, merged) = counts(&report);
        assert!(paths + merged <= most, "{merge}: {paths} paths, {merged} merged");
        assert_eq!(report.findings.len(), 1);
    }
}

#[test]
fn changing_each_character_of_a_line_takes_a_few_paths_for_each_length() {
    for n in [6, 24] {
        let report = scaled("letters", n, Merge::Values);
        assert!(counts(&report).0 <= 4 * n, "{n}: {:?}", counts(&report));
        assert_eq!(report.findings.len(), 1);
    }
}

#[test]
fn a_walk_along_a_short_line_is_not_cut_at_the_usual_loop_bound() {
    for walk in ["for (char *p = s; *p; p++)", "for (size_t i = 0; i < strlen(s); i++)"] {
        let source = format!(
            "#include <stdio.h>\n#include <string.h>
            int main(void) {{ char s[80]; if (fgets(s, sizeof s, stdin)) {walk} putchar('*'); }}"
        );
        assert!(analyse(&source, &options("")).complete, "{walk}");
        assert!(!analyse(&source, &options("--loop-bound 70")).complete, "{walk}");
    }
}

#[test]
fn the_extremes_of_floats_are_one_path() {
    assert_eq!(counts(&scaled("extremes", 3, Merge::Values)), (1, 9));
}

/// The shape of Figures 4 and 5 in Ibing's paper.
#[test]
fn two_calls_that_each_choose_at_random_fold_from_four_paths_to_one() {
    let fixture = Fixture::load("paper/overrun_inside_struct.c");
    assert_eq!(counts(&fixture.analyse(Merge::None)), (4, 0));
    assert_eq!(counts(&fixture.analyse(Merge::Exit)), (1, 2));
}
