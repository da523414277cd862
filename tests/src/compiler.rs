//! The system's C compiler, as a second opinion.

use std::process::{Command, Output, Stdio};
use std::{env, fs};

/// Builds `source` with `$CC` or `cc`, and runs it. An error holds the compiler's messages.
pub(crate) fn build_and_run(source: &str, flags: &str) -> Result<Output, String> {
    let directory = tempfile::tempdir().expect("a temporary directory can be made");
    fs::write(directory.path().join("program.c"), source).expect("the program can be written");
    let mut compiler = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()));
    compiler
        .current_dir(&directory)
        .args((!flags.contains("-Werror")).then_some("-w"))
        .args(["program.c", "-o", "program"])
        .args(flags.split_whitespace());
    let built = compiler.output().expect("these tests need a C compiler: install gcc, or set CC");
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stderr).into_owned());
    }
    let mut program = Command::new(directory.path().join("program"));
    Ok(program.current_dir(&directory).stdin(Stdio::null()).output().expect("the built program starts"))
}
