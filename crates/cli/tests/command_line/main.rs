//! The `pathfold` program, as users and scripts see it.

mod commands;
mod comparing;
mod files;
mod formats;
mod reports;
#[cfg(unix)]
mod stopping;
#[cfg(target_os = "linux")]
mod stress;
mod suites;
mod threads;
mod triage;
mod version_1;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const FAULTY: &str = "\
int __VERIFIER_nondet_int(void);
int main(void) {
    int table[10] = {0};
    int x = __VERIFIER_nondet_int();
    if (x >= 0 && x <= 10)
        table[x] = 1;
    return 0;
}
";

/// Only Z3 can decide the second assertion: it has to invert a hash that passes through a double.
const NEEDS_Z3: &str = "\
#include <assert.h>
void mix(unsigned key, int c) {
    assert(c != 1);
    unsigned hash = (key ^ key << 7) + ((unsigned)(double)key ^ key >> 11);
    assert((hash ^ hash >> 5) + key != 0xc0ffee);
}
";

/// A directory of files to run `pathfold` in.
struct Project(TempDir);

impl Project {
    fn new(source: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).with("a.c", source)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pathfold"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    fn run_with_input(&self, arguments: &str, stdin: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no `{text}` in\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
