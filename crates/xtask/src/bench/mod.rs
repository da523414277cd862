//! `cargo xtask bench`: the tables of docs/benchmarks.md, printed as Markdown.

mod c_testsuite;
mod cases;
mod compare;
mod everyday;
mod growth;
mod juliet;
mod measure;
mod page;
mod peers;
mod suites;
mod targets;
mod threads;
mod triage;

use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use self::cases::Set;
use crate::setup;
use crate::shell::{Run, Shell};

const PARTS: [&str; 12] = [
    "targets",
    "everyday",
    "compare",
    "suites",
    "threads",
    "growth",
    "page",
    "ibing",
    "satracer",
    "wide",
    "triage",
    "c-testsuite",
];

pub(crate) fn run(mut shell: Shell, settings: Settings) -> Result<()> {
    setup::z3(&mut shell)?;
    if settings.pathfold.is_none() {
        shell.command("cargo build --release --package pathfold-cli").run()?;
    }
    let mut bench = Bench { shell, settings };
    // First, because Linux counts what this process has grown to in the peak memory of its children.
    if bench.wants("targets") {
        targets::measure(&bench)?;
    }
    if bench.wants("everyday") {
        everyday::measure(&bench)?;
    }
    if let Some(checkout) = bench.settings.cpack.as_ref().filter(|_| bench.wants("compare")) {
        compare::measure(&bench, checkout)?;
    }
    if let Some(checkout) = bench.settings.cpack.as_ref().filter(|_| bench.wants("suites")) {
        suites::measure(&bench, checkout)?;
    }
    if bench.wants("threads") {
        threads::measure(&bench)?;
    }
    if bench.wants("growth") {
        growth::measure(&bench)?;
    }
    if bench.wants("page") {
        page::measure(&mut bench)?;
    }
    if let Some(directory) = &bench.settings.juliet {
        let cases = cases::list(directory)?;
        if bench.wants("ibing") {
            juliet::table_one(&bench, &bench.select(&cases, Set::Ibing))?;
        }
        for set in [Set::Ibing, Set::Satracer, Set::Wide] {
            if bench.wants(&set.name().to_lowercase()) {
                juliet::by_class(&bench, set, &bench.select(&cases, set))?;
            }
        }
        if bench.wants("triage") {
            triage::juliet(&bench, &bench.select(&cases, Set::Satracer))?;
        }
    }
    for project in bench.settings.projects.iter().filter(|_| bench.wants("triage")) {
        triage::project(&bench, project)?;
    }
    match &bench.settings.c_testsuite {
        Some(directory) if bench.wants("c-testsuite") => c_testsuite::run(&bench, directory),
        _ => Ok(()),
    }
}

pub(crate) struct Settings {
    juliet: Option<PathBuf>,
    c_testsuite: Option<PathBuf>,
    cpack: Option<PathBuf>,
    code2inv: Option<PathBuf>,
    finishing: Option<PathBuf>,
    sctbench: Option<PathBuf>,
    ostep: Option<PathBuf>,
    native: bool,
    projects: Vec<String>,
    parts: Option<String>,
    sample: usize,
    only: String,
    peers: bool,
    jobs: usize,
    pathfold: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn parse(arguments: &mut Arguments) -> Result<Self> {
        let mut path = |flag| arguments.opt_value_from_os_str(flag, |it| path::absolute(it));
        let (juliet, c_testsuite, pathfold) =
            (path("--juliet")?, path("--c-testsuite")?, path("--pathfold")?);
        let (cpack, code2inv, finishing) = (path("--cpack")?, path("--code2inv")?, path("--finishing")?);
        let (sctbench, ostep) = (path("--sctbench")?, path("--ostep")?);
        let parts: Option<String> = arguments.opt_value_from_str("--parts")?;
        for part in parts.iter().flat_map(|parts| parts.split(',')) {
            ensure!(PARTS.contains(&part), "there is no part `{part}`; the parts are {}", PARTS.join(","));
            let input = match part {
                "c-testsuite" => &c_testsuite,
                "compare" | "suites" => &cpack,
                "threads" if sctbench.is_some() => &sctbench,
                "threads" => &ostep,
                _ => &juliet,
            };
            ensure!(
                matches!(part, "targets" | "everyday" | "growth" | "page" | "triage") || input.is_some(),
                "the part `{part}` needs the directory of its suite"
            );
        }
        let sample = |text: &str| if text == "all" { Ok(usize::MAX) } else { text.parse() };
        Ok(Self {
            juliet,
            c_testsuite,
            cpack,
            code2inv,
            finishing,
            pathfold,
            parts,
            sctbench,
            ostep,
            native: arguments.contains("--native"),
            projects: arguments.values_from_str("--project")?,
            sample: arguments.opt_value_from_fn("--sample", sample)?.unwrap_or(500),
            only: arguments.opt_value_from_str("--only")?.unwrap_or_default(),
            peers: !arguments.contains("--no-peers"),
            jobs: arguments.opt_value_from_str("--jobs")?.unwrap_or(1).max(1),
        })
    }
}

struct Bench {
    shell: Shell,
    settings: Settings,
}

impl Bench {
    fn wants(&self, part: &str) -> bool {
        self.settings.parts.as_ref().is_none_or(|parts| parts.split(',').any(|it| it == part))
    }

    /// The same sample each time, and a larger sample holds every smaller one.
    fn select<'a>(&self, cases: &'a [cases::Case], set: Set) -> Vec<&'a cases::Case> {
        let mut chosen: Vec<_> =
            cases.iter().filter(|it| it.is_in(set) && it.name.contains(&self.settings.only)).collect();
        let seed = |name: &str| {
            name.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(131).wrapping_add(byte.into()))
        };
        chosen.sort_by_cached_key(|case| fastrand::Rng::with_seed(seed(&case.name)).u64(..));
        chosen.truncate(self.settings.sample);
        chosen.sort_by_key(|case| &case.name);
        chosen
    }

    fn pathfold(&self, arguments: &str) -> Command {
        let program = self.settings.pathfold.clone().unwrap_or_else(|| self.shell.pathfold("release"));
        let mut command = self.shell.program(&program);
        command.args(arguments.split_whitespace());
        command
    }

    fn scratch(&self) -> Result<PathBuf> {
        let directory = self.shell.root.join("target/bench");
        std::fs::create_dir_all(&directory)?;
        Ok(directory)
    }

    fn peer(&self, names: &[&str]) -> Option<PathBuf> {
        self.shell.find(names).filter(|_| self.settings.peers)
    }
}

/// Starts a table. `columns` are separated by ` | `.
fn heading(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split(" | ").count()));
}

fn list(title: &str, items: &[String]) {
    if !items.is_empty() {
        println!("\n{title} ({}):", items.len());
        items.iter().for_each(|item| println!("- {item}"));
    }
}
