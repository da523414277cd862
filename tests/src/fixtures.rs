//! Every C file under `fixtures/` gives exactly its marks, in every merge mode.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs, thread};

use pathfold::{CutReason, Kind, Merge, Options, Report};

use crate::{analyse, options};

/// Its programs are there because they explode, so only the default options are held to them.
const FINISHING: &str = "finishing";
/// Its programs are input for triage, and have no marks.
const UNMARKED: &str = "reports";

pub(crate) struct Fixture {
    pub(crate) source: String,
    pub(crate) options: Options,
}

impl Fixture {
    pub(crate) fn load(path: impl AsRef<Path>) -> Self {
        let source = fs::read_to_string(root().join(path)).expect("a fixture is UTF-8");
        let wanted_with = line(&source, "// want:").and_then(|want| Some(want.split_once(" with ")?.1));
        let options = options(line(&source, "// options:").or(wanted_with).unwrap_or_default());
        Self { source, options }
    }

    /// Several tests ask for the same report, so each is made once.
    pub(crate) fn analyse(&self, merge: Merge) -> Report {
        static REPORTS: Mutex<BTreeMap<String, Arc<OnceLock<Report>>>> = Mutex::new(BTreeMap::new());
        let mut options = self.options.clone();
        options.merge = merge;
        let report =
            REPORTS.lock().unwrap().entry(format!("{options:?}{}", self.source)).or_default().clone();
        report.get_or_init(|| analyse(&self.source, &options)).clone()
    }

    pub(crate) fn marks(&self) -> BTreeSet<(u32, Kind)> {
        let lines = (1..)
            .zip(self.source.lines())
            .filter_map(|(number, line)| Some((number, line.split_once("// expect:")?.1)));
        let marks = lines.flat_map(|(number, kinds)| kinds.split(',').map(move |kind| (number, kind.trim())));
        marks.map(|(number, kind)| (number, kind.parse().expect("a mark names a kind"))).collect()
    }
}

fn line<'a>(source: &'a str, prefix: &str) -> Option<&'a str> {
    source.lines().find_map(|line| line.strip_prefix(prefix))
}

/// Runs `check` on each fixture that `PATHFOLD_FIXTURE` selects, and reports all problems together.
pub(crate) fn for_each(check: impl Fn(&Fixture) -> Vec<String> + Sync) {
    let filter = env::var("PATHFOLD_FIXTURE").unwrap_or_default();
    let is_wanted = |it: &PathBuf| {
        it.to_string_lossy().contains(&filter)
            && ![FINISHING, UNMARKED].iter().any(|folder| it.starts_with(root().join(folder)))
    };
    check_all(c_files(&root()).into_iter().filter(is_wanted).collect(), check);
}

/// On two threads, so that the longest of these tests does not end alone on one core.
fn check_all(paths: Vec<PathBuf>, check: impl Fn(&Fixture) -> Vec<String> + Sync) {
    assert!(!paths.is_empty(), "no fixture matches");
    let (waiting, lines) = (Mutex::new(paths.iter()), Mutex::new(BTreeSet::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(path) = next() {
            let problems = catch_unwind(AssertUnwindSafe(|| check(&Fixture::load(path))));
            let problems = problems.unwrap_or_else(|_| vec!["panicked".to_owned()]);
            let name = path.strip_prefix(root()).unwrap_or(path).display();
            lines.lock().unwrap().extend(problems.iter().map(|it| format!("{name}: {it}")));
        }
    };
    thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    let lines = Vec::from_iter(lines.into_inner().unwrap());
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
        let report = fixture.analyse(merge);
        let mut problems = match line(&fixture.source, "// want:") {
            Some(want) => against_want(want, &report),
            None => against_marks(fixture, &report),
        };
        let unreplayed = report.cuts.iter().filter(|cut| cut.message.contains("a bug in Pathfold"));
        problems.extend(unreplayed.map(|cut| format!("{}: {}", cut.place.line, cut.message)));
        let unreplayed = report.findings.iter().filter(|finding| !finding.replayed);
        problems.extend(unreplayed.map(|it| format!("{}: {} does not replay", it.place.line, it.kind)));
        problems
    });
}

/// `want` is `[not] VERDICT [KIND] [with OPTIONS]`.
fn against_want(want: &str, report: &Report) -> Vec<String> {
    let words: Vec<_> = want.split_whitespace().take_while(|&word| word != "with").collect();
    let verdict = report.verdict.name();
    let kinds: Vec<_> = report.findings.iter().map(|it| it.kind.name()).collect();
    let is_met = match words[..] {
        ["not", unwanted] => verdict != unwanted,
        ["finishes"] => report.complete,
        [wanted] => verdict == wanted,
        [wanted, kind] => verdict == wanted && kinds.contains(&kind),
        _ => panic!("unreadable: {want}"),
    };
    (!is_met)
        .then(|| format!("wants{want}, but is {verdict} {kinds:?} {}", cuts(report)))
        .into_iter()
        .collect()
}

fn against_marks(fixture: &Fixture, report: &Report) -> Vec<String> {
    let marks = fixture.marks();
    let found: BTreeSet<_> = report.findings.iter().map(|it| (it.place.line, it.kind)).collect();
    let mut problems: Vec<_> =
        (&marks - &found).iter().map(|(line, kind)| format!("{line}: misses {kind}")).collect();
    let unmarked = report.findings.iter().filter(|it| !marks.contains(&(it.place.line, it.kind)));
    problems.extend(unmarked.map(|it| format!("{}: unexpected {}: {}", it.place.line, it.kind, it.message)));
    let reasons = line(&fixture.source, "// cut:").into_iter().flat_map(|reasons| reasons.split(','));
    let reasons: BTreeSet<CutReason> = reasons.map(|it| it.trim().parse().expect("a cut's reason")).collect();
    if reasons != report.cuts.iter().map(|cut| cut.reason).collect() {
        problems.push(format!("is to be cut by {reasons:?}, but has [{}]", cuts(report)));
    }
    problems
}

fn cuts(report: &Report) -> String {
    let cuts = report.cuts.iter().map(|cut| format!("{}: {}: {}", cut.place.line, cut.reason, cut.message));
    cuts.collect::<Vec<_>>().join("; ")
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

#[test]
fn threads_without_reduction() {
    check_all(Vec::from_iter(c_files(&root().join("threads"))), |fixture| {
        let mut options = fixture.options.clone();
        options.reduction = false;
        let places =
            |report: Report| BTreeSet::from_iter(report.findings.into_iter().map(|it| (it.kind, it.place)));
        let (whole, reduced) =
            (places(analyse(&fixture.source, &options)), places(fixture.analyse(Merge::Values)));
        Vec::from_iter(
            (whole != reduced).then(|| format!("{whole:?} without reduction, but {reduced:?} with it")),
        )
    });
}

#[test]
fn the_default_options_finish() {
    check_all(Vec::from_iter(c_files(&root().join(FINISHING))), |fixture| {
        against_want(line(&fixture.source, "// want:").unwrap_or_default(), &fixture.analyse(Merge::Values))
    });
}
