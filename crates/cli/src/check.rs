//! `pathfold check`: explores all inputs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pathfold::{Analysis, Diagnostic, Options, Program, Progress, Rejection, Report, Verdict};

use crate::arguments::{CheckArguments, Format};
use crate::excerpts::Excerpts;
use crate::guard::Guard;
use crate::{BAD_INPUT, sources, terminal, text};

/// About a millisecond of work between two looks at the guard.
pub(crate) const SLICE: u64 = 20_000;

pub(crate) fn check(arguments: &CheckArguments) -> Result<u8> {
    let mut options = arguments.analysis.added_to(arguments.program.options());
    options.tests = arguments.tests.is_some();
    let compiled = sources::compile(&arguments.program.files, &options)?;
    let excerpts = Excerpts::new(&compiled.files);
    let program = match compiled.program {
        Ok(program) => program,
        Err(diagnostics) => return refuse(&diagnostics, arguments.format, &excerpts),
    };
    // Better to fail now than after a long run.
    for directory in arguments.tests.iter().chain(&arguments.reproducers) {
        fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    }
    let report = match explore(&program, &options) {
        Ok(report) => report,
        Err(rejection) => return refuse(&rejection, arguments.format, &excerpts),
    };
    match arguments.format {
        Format::Text => terminal::print(&text::report(&report, &excerpts))?,
        Format::Json => terminal::print_json(&serde_json::to_string_pretty(&report)?)?,
        Format::Sarif => terminal::print_json(&pathfold::sarif(&report))?,
    }
    write_files(arguments, &program, &report)?;
    Ok(match report.verdict {
        Verdict::Safe => 0,
        Verdict::Faulty => 1,
        Verdict::Unknown => 3,
    })
}

fn explore(program: &Program, options: &Options) -> Result<Report, Rejection> {
    let (mut guard, z3) = Guard::start(options.timeout);
    let mut analysis = Analysis::new(program, options, z3)?;
    while analysis.advance(SLICE) != Progress::Done {
        if let Some(reason) = guard.reason_to_stop() {
            analysis.stop(reason);
            break;
        }
        guard.show_progress(|| {
            let findings = text::count(analysis.findings().len() as u64, "finding");
            format!("{findings}, {}", text::stats(&analysis.stats()))
        });
    }
    Ok(analysis.report())
}

/// Says why there is no report: to people on standard error, and to a script that expects JSON.
pub(crate) fn refuse(diagnostics: &[Diagnostic], format: Format, excerpts: &Excerpts<'_>) -> Result<u8> {
    terminal::complain(&excerpts.diagnostics(diagnostics));
    if format == Format::Json {
        terminal::print_json(&format!(
            "{:#}",
            serde_json::json!({ "version": 1, "diagnostics": diagnostics })
        ))?;
    }
    Ok(BAD_INPUT)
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
        for (number, test) in (1..).zip(&report.tests) {
            write(
                &directory.join(format!("test-{number:04}.json")),
                &(serde_json::to_string_pretty(test)? + "\n"),
            )?;
        }
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
