//! `pathfold compare`: submissions against a reference.

mod job;
mod table;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, ValueHint};
use pathfold::{
    CompareOptions, Compared, Comparison, ComparisonReport, CutReason, File, Ignore, Likeness, Options, Z3,
};

use self::job::Job;
pub(crate) use self::job::serve;
use crate::arguments::{AnalysisArguments, CompilerArguments, Format, one_of};
use crate::excerpts::Excerpts;
use crate::guard::Guard;
use crate::refusal::Refusal;
use crate::{sources, terminal};

pub(crate) const EXAMPLES: &str = "\
Exit status: 1 if a submission is different, faulty or rejected, else 3 if one is unknown, else 0;
2 for bad usage or a reference that does not compile. --timeout and --max-steps are for each submission.

Examples:
  pathfold compare reference.c student.c
  pathfold compare reference.c student.c --entry gcd --assume 'a > 0 && b > 0'
  pathfold compare reference.c submissions/ --ignore whitespace --timeout 3 --format csv > marks.csv";

const BAR_WIDTH: usize = 30;

#[derive(Args)]
pub(crate) struct CompareArguments {
    /// The program that is right. It decides what input is valid
    #[arg(value_name = "REFERENCE", value_hint = ValueHint::FilePath)]
    reference: PathBuf,
    /// Each is a program of its own; a directory stands for its C files
    #[arg(required = true, value_name = "SUBMISSION", value_hint = ValueHint::AnyPath)]
    submissions: Vec<PathBuf>,
    #[command(flatten)]
    compiler: CompilerArguments,
    /// What the outputs may differ in; with `text`, only the values that are printed count
    #[arg(long, value_name = "WHAT", value_parser = one_of(Ignore::ALL, Ignore::name), value_delimiter = ',')]
    ignore: Vec<Ignore>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
    /// Submissions at a time [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    analysis: AnalysisArguments,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Layout {
    /// One submission in full, or several as a table
    #[default]
    Text,
    Table,
    Csv,
    Json,
}

pub(crate) fn compare(arguments: &CompareArguments) -> Result<u8> {
    let options = arguments.analysis.added_to(arguments.compiler.options())?;
    let paths = submissions(&arguments.submissions)?;
    let reference = sources::compile(std::slice::from_ref(&arguments.reference), &options)?;
    let mut settings = CompareOptions::default();
    settings.ignore.clone_from(&arguments.ignore);
    let warnings = reference.program.and_then(|program| {
        Comparison::new(&program, &program, &options, &settings, Z3::from_environment())?;
        Ok(program.warnings().to_vec())
    });
    match warnings {
        Ok(warnings) => terminal::complain(&Excerpts::new(&reference.files).diagnostics(&warnings)),
        Err(errors) => {
            let format = if arguments.format == Layout::Json { Format::Json } else { Format::Text };
            return Refusal::Invalid(errors).tell(format, &Excerpts::new(&reference.files));
        }
    }

    let results = paths.iter().map(|_| OnceLock::new()).collect();
    let batch = Arc::new(Batch {
        reference: reference.files,
        options,
        settings,
        paths,
        results,
        only: OnceLock::new(),
    });
    let report = batch.run(arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get));
    match (arguments.format, &report.results[..]) {
        (Layout::Text, [only]) => {
            let files = Vec::from_iter(batch.reference.iter().chain(batch.only.get()).cloned());
            terminal::print(&table::in_full(only, &Excerpts::new(&files)))?;
        }
        (Layout::Text | Layout::Table, _) => terminal::print(&table::table(&report))?,
        (Layout::Csv, _) => terminal::print(&table::csv(&report)?)?,
        (Layout::Json, _) => terminal::print_json(&serde_json::to_string_pretty(&report)?)?,
    }
    let has = |verdicts: &[Likeness]| report.results.iter().any(|it| verdicts.contains(&it.verdict));
    Ok(match () {
        _ if has(&[Likeness::Different, Likeness::Faulty, Likeness::Rejected]) => 1,
        _ if has(&[Likeness::Unknown]) => 3,
        _ => 0,
    })
}

fn submissions(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in named {
        let unreadable = || format!("cannot read {}", path.display());
        if path == Path::new("-") || !fs::metadata(path).with_context(unreadable)?.is_dir() {
            paths.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
        let mut own: Vec<PathBuf> = entries.with_context(unreadable)?;
        // An archive from a Mac has a hidden file beside each real one.
        let is_hidden =
            |it: &Path| it.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        own.retain(|it| {
            it.extension().is_some_and(|it| it.eq_ignore_ascii_case("c"))
                && !is_hidden(it)
                && (it.is_file() || !it.exists())
        });
        ensure!(!own.is_empty(), "{} has no C files", path.display());
        own.sort();
        paths.extend(own);
    }
    Ok(paths)
}

/// It leaves each result where the waiting thread can see it.
struct Batch {
    reference: Vec<File>,
    options: Options,
    settings: CompareOptions,
    paths: Vec<PathBuf>,
    results: Vec<OnceLock<Compared>>,
    /// The text of a single submission.
    only: OnceLock<File>,
}

impl Batch {
    fn run(self: &Arc<Self>, jobs: usize) -> ComparisonReport {
        let guard = Guard::start(0);
        let (batch, supervisor, next) = (self.clone(), guard.supervisor.clone(), AtomicUsize::new(0));
        let work = move || {
            let take = || {
                Some(next.fetch_add(1, Ordering::Relaxed))
                    .filter(|&it| it < batch.paths.len() && supervisor.reason_to_stop().is_none())
            };
            let compare = || {
                std::iter::from_fn(take)
                    .for_each(|index| _ = batch.results[index].set(batch.compare(&batch.paths[index])))
            };
            thread::scope(|scope| (0..jobs.min(batch.paths.len())).for_each(|_| _ = scope.spawn(compare)));
            Ok::<_, std::convert::Infallible>(())
        };
        let Ok(()) = guard.run(work, || self.progress());
        guard.stand_down();
        let result = |(path, result): (&PathBuf, &OnceLock<Compared>)| {
            let stopped =
                || job::unfinished(&path.to_string_lossy(), CutReason::Stopped, "the comparison was stopped");
            result.get().cloned().unwrap_or_else(stopped)
        };
        ComparisonReport::new(self.paths.iter().zip(&self.results).map(result).collect())
    }

    fn compare(&self, path: &Path) -> Compared {
        let submission = match sources::read_named(path) {
            Ok(file) => file,
            Err(error) => return job::unreadable(&path.to_string_lossy(), &error),
        };
        if self.paths.len() == 1 {
            _ = self.only.set(submission.clone());
        }
        Job {
            reference: self.reference.clone(),
            submission,
            options: self.options.clone(),
            settings: self.settings.clone(),
        }
        .run()
    }

    fn progress(&self) -> String {
        let (done, all) = (self.results.iter().filter_map(OnceLock::get), self.results.len());
        let wrong =
            done.clone().filter(|it| !matches!(it.verdict, Likeness::Same | Likeness::Unknown)).count();
        let done = done.count();
        format!(
            "[{:<BAR_WIDTH$}] {done} of {all} submissions, {wrong} wrong",
            "#".repeat(BAR_WIDTH * done / all)
        )
    }
}
