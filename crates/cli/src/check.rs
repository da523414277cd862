//! `pathfold check`: explores all inputs.

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use pathfold::{Bulletin, File, Listing, Merge, Options, Program, Report, Verdict};

use crate::arguments::{CheckArguments, Format};
use crate::excerpts::Excerpts;
use crate::guard::Guard;
use crate::refusal::Refusal;
use crate::{sources, suite, terminal, text};

pub(crate) fn check(arguments: CheckArguments) -> Result<u8> {
    let mut options = arguments.analysis.added_to(arguments.program.options())?;
    options.tests = arguments.tests.is_some() || arguments.lcov.is_some();
    if arguments.paths {
        options.merge = arguments.analysis.merge.unwrap_or(Merge::None);
    }
    let prints_queries = arguments.smtlib.as_deref() == Some(Path::new("-"));
    ensure!(
        !prints_queries || arguments.format == Format::Text,
        "--smtlib - and --format both need standard output"
    );
    let guard = Guard::start(options.timeout);
    let (arguments, files) = (Arc::new(arguments), Arc::new(OnceLock::new()));
    let bulletin = Bulletin::new(&guard.supervisor, &options);
    if arguments.paths || arguments.smtlib.is_some() {
        let mut listing = Listing::default();
        (listing.paths, listing.queries) = (arguments.paths, arguments.smtlib.is_some());
        bulletin.list(listing);
    }
    let shared = (arguments.clone(), files.clone(), bulletin.clone());
    let outcome = guard.run(
        move || explore(&shared.0, &options, &shared.1, &shared.2),
        || {
            let (findings, stats) = bulletin.progress();
            format!("{}, {}", text::count(findings as u64, "finding"), text::stats(&stats))
        },
    );
    let is_late = || guard.is_late();
    let excerpts = Excerpts::new(files.get().map_or(&[], |it| it)).until(&is_late);
    if let Err(refusal) = outcome {
        return refusal.tell(arguments.format, &excerpts);
    }
    let (report, program) = (bulletin.take_report(), bulletin.program());
    let text = || suite::text::paths(&report) + &text::report(&report, &excerpts);
    match arguments.format {
        Format::Text if prints_queries => terminal::complain(&text()),
        Format::Text => terminal::print(&text())?,
        Format::Json => terminal::print_json(&serde_json::to_string_pretty(&report)?)?,
        Format::Sarif => {
            terminal::print_json(&program.map_or_else(|| pathfold::sarif(&report), |it| it.sarif(&report)))?;
        }
    }
    match &arguments.smtlib {
        Some(_) if prints_queries => terminal::print(&bulletin.take_queries())?,
        Some(path) => write(path, &bulletin.take_queries())?,
        None => {}
    }
    guard.stand_down();
    if let Some(program) = program {
        write_files(&arguments, program, &report)?;
    }
    // Freeing a large program takes longer than ending the process.
    std::mem::forget(bulletin);
    Ok(match report.verdict {
        Verdict::Safe => 0,
        Verdict::Faulty => 1,
        Verdict::Unknown => 3,
    })
}

fn explore(
    arguments: &CheckArguments,
    options: &Options,
    files: &OnceLock<Vec<File>>,
    bulletin: &Arc<Bulletin>,
) -> Result<(), Refusal> {
    let compiled = sources::compile(&arguments.program.files, options)?;
    let files = files.get_or_init(|| compiled.files);
    let program = compiled.program.map_err(Refusal::Invalid)?;
    // Better to fail now than after a long run.
    for directory in arguments.tests.iter().chain(&arguments.reproducers) {
        fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    }
    arguments.tests.as_deref().map(suite::directory::check).transpose()?;
    for path in arguments.lcov.iter().chain(arguments.smtlib.iter().filter(|&it| it != Path::new("-"))) {
        suite::check_output(path, files)?;
    }
    bulletin.explore(program).map_err(|rejection| Refusal::Invalid(rejection.into()))
}

fn write_files(arguments: &CheckArguments, program: &Program, report: &Report) -> Result<()> {
    if let Some(directory) = &arguments.reproducers {
        for (number, finding) in (1..).zip(&report.findings) {
            write(
                &directory.join(format!("finding-{number}-{}.c", finding.kind)),
                &program.reproducer(finding),
            )?;
        }
    }
    if let Some(directory) = &arguments.tests {
        suite::directory::write(directory, program, &report.tests)?;
    }
    if let Some((path, coverage)) = arguments.lcov.as_ref().zip(report.coverage.as_ref()) {
        write(path, &pathfold::lcov(coverage))?;
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
