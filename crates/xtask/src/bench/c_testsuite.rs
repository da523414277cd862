//! `pathfold run` on the programs of c-testsuite, each of which must exit with 0 and print what is expected.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::cases::c_files;
use super::{Bench, heading, list, measure};

pub(super) fn run(bench: &Bench, directory: &Path) -> Result<()> {
    let mut programs = c_files(&directory.join("tests/single-exec"))?;
    programs.retain(|program| program.to_string_lossy().contains(&bench.settings.only));
    let (mut warned, mut refused, mut wrong) = (Vec::new(), Vec::new(), Vec::new());
    for program in &programs {
        let mut command = bench.pathfold("run");
        command.arg(program);
        let run = measure::once(command)?;
        let expected = fs::read(program.with_extension("c.expected"))?;
        let name = program.file_name().unwrap_or_default().display();
        if run.status.success() && run.output == String::from_utf8_lossy(&expected) {
            continue;
        }
        match run.first_error() {
            reason
                if run.status.success()
                    && bench.pathfold("run").arg(program).output()?.stdout == expected =>
            {
                warned.push(format!("{name}: {reason}"))
            }
            "" => wrong.push(format!("{name}: {}, with other output", run.status)),
            reason if matches!(run.status.code(), Some(2 | 125 | 134)) => {
                refused.push(format!("{name}: {reason}"))
            }
            reason => wrong.push(format!("{name}: {}: {reason}", run.status)),
        }
    }
    heading("c-testsuite", "Programs | Passed | Refused or stopped, with a reason | Wrong");
    let passed = programs.len() - refused.len() - wrong.len();
    println!("| {} | {passed} | {} | {} |", programs.len(), refused.len(), wrong.len());
    list("Passed, with a finding on the way", &warned);
    list("Refused or stopped", &refused);
    list("Wrong", &wrong);
    Ok(())
}
