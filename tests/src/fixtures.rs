//! Every C file under `fixtures/` gives exactly its marks, in every merge mode.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use pathfold::{Kind, Merge, Options, Report};

use crate::{analyse, options};

pub(crate) struct Fixture {
    pub(crate) source: String,
    pub(crate) options: Options,
}

impl Fixture {
    pub(crate) fn load(path: impl AsRef<Path>) -> Self {
        let source = fs::read_to_string(root().join(path)).expect("a fixture is UTF-8");
        let options =
            options(source.lines().find_map(|line| line.strip_prefix("// options:")).unwrap_or_default());
        Self { source, options }
    }

    pub(crate) fn analyse(&self, merge: Merge) -> Report {
        let mut options = self.options.clone();
        options.merge = merge;
        analyse(&self.source, &options)
    }

    pub(crate) fn marks(&self) -> BTreeSet<(u32, Kind)> {
        let lines = (1..)
            .zip(self.source.lines())
            .filter_map(|(number, line)| Some((number, line.split_once("// expect:")?.1)));
        let marks = lines.flat_map(|(number, kinds)| kinds.split(',').map(move |kind| (number, kind.trim())));
        marks.map(|(number, kind)| (number, kind.parse().expect("a mark names a kind"))).collect()
    }
}

/// Runs `check` on each fixture that `PATHFOLD_FIXTURE` selects, and reports all problems together.
pub(crate) fn for_each(check: impl Fn(&Fixture) -> Vec<String>) {
    let filter = env::var("PATHFOLD_FIXTURE").unwrap_or_default();
    let paths: Vec<_> =
        c_files(&root()).into_iter().filter(|it| it.to_string_lossy().contains(&filter)).collect();
    assert!(!paths.is_empty(), "no fixture matches");
    let mut lines = Vec::new();
    for path in &paths {
        let problems = catch_unwind(AssertUnwindSafe(|| check(&Fixture::load(path))));
        let name = path.strip_prefix(root()).unwrap_or(path).display();
        lines.extend(
            problems.unwrap_or_else(|_| vec!["panicked".to_owned()]).iter().map(|it| format!("{name}: {it}")),
        );
    }
    assert!(lines.is_empty(), "{} problems in {} fixtures\n{}", lines.len(), paths.len(), lines.join("\n"));
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures")
}

fn c_files(path: &Path) -> BTreeSet<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => {
            entries.flat_map(|entry| c_files(&entry.expect("fixtures can be listed").path())).collect()
        }
        Err(_) => path.extension().is_some_and(|it| it == "c").then(|| path.to_owned()).into_iter().collect(),
    }
}

fn check_mode(merge: Merge) {
    for_each(|fixture| {
        let (report, marks) = (fixture.analyse(merge), fixture.marks());
        let found: BTreeSet<_> = report.findings.iter().map(|it| (it.place.line, it.kind)).collect();
        let mut problems: Vec<_> =
            (&marks - &found).iter().map(|(line, kind)| format!("{line}: misses {kind}")).collect();
        for finding in &report.findings {
            let (line, kind) = (finding.place.line, finding.kind);
            if !marks.contains(&(line, kind)) {
                problems.push(format!("{line}: unexpected {kind}: {}", finding.message));
            } else if !finding.replayed {
                problems.push(format!("{line}: the witness of {kind} does not replay"));
            }
        }
        if !report.complete {
            let cuts: Vec<_> =
                report.cuts.iter().map(|cut| format!("{}: {}", cut.place.line, cut.message)).collect();
            problems.push(format!("incomplete: {}", cuts.join("; ")));
        }
        problems
    });
}

#[test]
fn without_merging() {
    check_mode(Merge::None);
}

#[test]
fn merging_at_exits() {
    check_mode(Merge::Exit);
}

#[test]
fn merging_at_joins() {
    check_mode(Merge::Join);
}

#[test]
fn merging_values() {
    check_mode(Merge::Values);
}
