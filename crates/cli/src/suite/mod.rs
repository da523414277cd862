//! Tests, coverage and paths: in words, and on the disk.

pub(crate) mod directory;
pub(crate) mod text;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use pathfold::File;

/// Refuses a file that could not be written after the run, or that is C: `--lcov a.c b.c` is a slip.
pub(crate) fn check_output(path: &Path, sources: &[File]) -> Result<()> {
    let real = fs::canonicalize(path).ok();
    let is_source = real.is_some()
        && (path.extension().is_some_and(|it| it == "c" || it == "h")
            || sources.iter().any(|it| fs::canonicalize(&it.name).ok() == real));
    ensure!(!is_source, "{} is a C file, and would be overwritten", path.display());
    let has_directory = path.parent().is_some_and(|it| it.as_os_str().is_empty() || it.is_dir());
    ensure!(has_directory, "cannot write {}: there is no such directory", path.display());
    ensure!(!path.is_dir(), "cannot write {}: it is a directory", path.display());
    Ok(())
}
