//! `pathfold triage`: confirms or refutes the reports of a static analyzer.

mod work;

use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use annotate_snippets::Level;
use anyhow::Result;
use clap::{Args, ValueHint};
use pathfold::{Calls, Judgement, Options, Remark, TriageOptions, TriageReport, Triaged};

use self::work::Work;
use crate::arguments::{Format, one_of};
use crate::excerpts::{Excerpts, Message};
use crate::guard::Guard;
use crate::terminal::{self, harmless};
use crate::text;

pub(crate) const EXAMPLES: &str = "\
Exit status: 0 all refuted, 1 some confirmed or likely, 2 bad input or usage, 3 some undecided or missing.

Examples:
  pathfold triage main.c list.c                       Use Pathfold's own reporter
  clang --analyze --analyzer-output sarif main.c -o main.sarif
  pathfold triage main.c --report main.sarif
  pathfold triage -p build/compile_commands.json --format sarif";

/// What is left out here is in the JSON report.
const MOST_STEPS: usize = 24;
const MOST_CONFLICTS: usize = 3;
/// When a log gets its first line of progress, and how often after that.
const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const BETWEEN_PROGRESS: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(crate) struct TriageArguments {
    /// The C files of one program, or those of the compilation database to take [default: all of it]
    #[arg(required_unless_present = "database", value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Take files and their flags from this compile_commands.json, or from the one in this directory
    #[arg(short = 'p', value_name = "PATH", value_hint = ValueHint::AnyPath)]
    database: Option<PathBuf>,
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_dirs: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The SARIF of Clang's analyzer, GCC or cppcheck, or a directory of such files; may be repeated [default:
    /// Pathfold's own reporter]
    #[arg(long, value_name = "SARIF", value_hint = ValueHint::AnyPath)]
    report: Vec<PathBuf>,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The function in which the program starts [default: main, or else any that is not static]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Every allocation may return null, not only one whose result is tested
    #[arg(long)]
    malloc_may_fail: bool,

    /// What to do at a call that does not lead to the sink
    #[arg(long, value_name = "RULE", value_parser = one_of(Calls::ALL, Calls::name), help_heading = "Search")]
    #[arg(default_value_t = TriageOptions::default().calls)]
    calls: Calls,
    /// Follow the branches and loops that have no bearing on the sink too
    #[arg(long, help_heading = "Search")]
    no_slice: bool,
    /// Take sides in source order, not the one closest to the sink first
    #[arg(long, help_heading = "Search")]
    no_steer: bool,
    /// Don't search from the entry for an input that confirms a report
    #[arg(long, help_heading = "Search")]
    no_confirm: bool,
    /// Forking iterations of a loop to follow before the rest is summarised
    #[arg(long, value_name = "N", default_value_t = TriageOptions::default().unroll, help_heading = "Budgets")]
    unroll: u32,
    /// Steps for each report
    #[arg(long, value_name = "N", default_value_t = TriageOptions::default().budget, help_heading = "Budgets")]
    budget: u64,
    /// Stop, and leave the remaining reports undecided; 0 means never
    #[arg(long, value_name = "SECONDS", default_value_t = 600, help_heading = "Budgets")]
    timeout: u32,
    /// Reports to trace at once [default: one for each processor]
    #[arg(short, long, value_name = "N", help_heading = "Budgets")]
    jobs: Option<NonZero<usize>>,
}

impl TriageArguments {
    fn options(&self) -> (Options, TriageOptions) {
        let (mut options, mut settings) = (Options::default(), TriageOptions::default());
        (options.include_dirs, options.defines) = (self.include_dirs.clone(), self.defines.clone());
        (options.entry, options.malloc_may_fail) = (self.entry.clone(), self.malloc_may_fail);
        (settings.calls, settings.unroll, settings.budget) = (self.calls, self.unroll, self.budget);
        (settings.slice, settings.steer, settings.confirm) =
            (!self.no_slice, !self.no_steer, !self.no_confirm);
        (options, settings)
    }
}

pub(crate) fn triage(arguments: TriageArguments) -> Result<u8> {
    let (guard, format, work) =
        (Guard::start(arguments.timeout), arguments.format, Arc::new(Work::default()));
    let (supervisor, shared) = (guard.supervisor.clone(), work.clone());
    let is_late = || guard.is_late();
    let (start, mut due) = (Instant::now(), FIRST_PROGRESS);
    // The excerpts, once the warnings are out, and how many verdicts are.
    let (mut early, mut told) = (None, 0);
    let news = || {
        if !io::stderr().is_terminal() && start.elapsed() >= due {
            due += BETWEEN_PROGRESS;
            _ = writeln!(io::stderr(), "{} s: {}", start.elapsed().as_secs(), work.progress());
        }
        let verdicts =
            work.verdicts_from(told).filter(|it| matches!(format, Format::Text) && !it.is_empty())?;
        let is_first = early.is_none();
        let excerpts = early.get_or_insert_with(|| Excerpts::new(work.files()).until(&is_late));
        let warnings = if is_first { excerpts.diagnostics(&work.warnings()) } else { String::new() };
        told += verdicts.len();
        Some(warnings + &String::from_iter(verdicts.into_iter().map(|it| one(it, excerpts))))
    };
    let outcome = guard.run_telling(move || shared.run(&arguments, &supervisor), || work.progress(), news);
    let excerpts = early.unwrap_or_else(|| Excerpts::new(work.files()).until(&is_late));
    if let Err(refusal) = outcome {
        return refusal.tell(format, &excerpts);
    }
    let report = work.report(&guard.supervisor);
    match format {
        Format::Text => terminal::print(&as_text(&report, told, &excerpts))?,
        Format::Json => terminal::print_json(&serde_json::to_string_pretty(&report)?)?,
        Format::Sarif => terminal::print_json(&work.sarif(&report))?,
    }
    // Freeing the analyses of a large program takes longer than ending the process.
    std::mem::forget(work.clone());
    Ok(match [Judgement::Confirmed, Judgement::Likely, Judgement::Undecided].map(|it| count(&report, it)) {
        [0, 0, 0] if report.complete => 0,
        [0, 0, _] => 3,
        _ => 1,
    })
}

fn count(report: &TriageReport, verdict: Judgement) -> usize {
    report.reports.iter().filter(|it| it.verdict == verdict).count()
}

/// So many verdicts have been printed already, after the warnings.
fn as_text(report: &TriageReport, told: usize, excerpts: &Excerpts<'_>) -> String {
    let mut text = if told == 0 { excerpts.diagnostics(&report.warnings) } else { String::new() };
    text.extend(report.reports[told..].iter().map(|it| one(it, excerpts)));
    if count(report, Judgement::Refuted) > 0 {
        text.extend(report.assumptions.iter().map(|it| format!("assumed: {}\n", harmless(it))));
    }
    let counts: Vec<_> = Judgement::ALL.iter().map(|&it| format!("{} {it}", count(report, it))).collect();
    let missing = if report.complete { "" } else { "; some reports may be missing" };
    text + &format!(
        "{}: {}{missing}\n",
        text::count(report.reports.len() as u64, "report"),
        counts.join(", ")
    )
}

fn one(triaged: &Triaged, excerpts: &Excerpts<'_>) -> String {
    let line = |it: &Remark| {
        let is_same_file = it.place.file == triaged.alarm.place.file;
        format!(
            "{}{}: {}",
            if is_same_file { "line ".to_owned() } else { format!("{}:", it.place.file) },
            it.place.line,
            it.message
        )
    };
    let mut footers = vec![("reason", triaged.reason.clone())];
    let omitted = triaged.trace.len().saturating_sub(MOST_STEPS);
    footers.extend((omitted > 0).then(|| ("trace", text::count(omitted as u64, "earlier step"))));
    footers.extend(triaged.trace[omitted..].iter().map(|step| ("trace", line(step))));
    footers.extend(triaged.witness.iter().flat_map(text::witness));
    for conflict in triaged.conflicts.iter().take(MOST_CONFLICTS) {
        let parts: Vec<_> = conflict.conditions.iter().chain([&conflict.outcome]).map(line).collect();
        footers.push(("path", parts.join("; ")));
    }
    let level = match triaged.verdict {
        Judgement::Confirmed => Level::ERROR,
        Judgement::Likely => Level::WARNING,
        Judgement::Refuted | Judgement::Undecided => Level::NOTE,
    };
    excerpts.message(Message {
        level: level.with_name(triaged.verdict.name()),
        code: triaged.alarm.kind.parse().ok().map(pathfold::Kind::name),
        title: &triaged.alarm.message,
        place: &triaged.alarm.place,
        remarks: Vec::new(),
        footers,
    })
}
