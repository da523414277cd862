//! The search for a suite of tests, and the files that hold one.

use std::sync::Arc;

use pathfold_explore::Progress;
use pathfold_ir::FunctionId;
use pathfold_suite::{Generator, Subject};
use pathfold_wire::{Finding, Options, Suite, Witness};

use crate::program::load;
use crate::{Program, Rejection, Z3};

self_cell::self_cell! {
    struct Search {
        owner: Subject,
        #[not_covariant]
        dependent: Generator,
    }
}

/// The search for a few inputs that take every reachable branch. It has a budget of its own, and does not depend on the
/// merge mode or the order of search.
///
/// ```
/// use pathfold::{File, Options, Program, Progress, Request, TestSearch, Z3};
///
/// let text = "int sign(int x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }";
/// let request = Request::new(vec![File::new("sign.c", text)], Options::default());
/// let mut search = TestSearch::new(&Program::compile(&request)?, &request.options, Z3::from_environment())?;
/// while search.advance(&[], 10_000) != Progress::Done {}
///
/// let suite = search.suite(&[]);
/// assert_eq!((suite.tests.len(), suite.coverage.branches.reached), (3, 4));
/// # Ok::<(), pathfold::Rejection>(())
/// ```
pub struct TestSearch(Search);

impl TestSearch {
    /// # Errors
    ///
    /// If the program has no entry function.
    pub fn new(program: &Program, options: &Options, z3: Z3) -> Result<Self, Rejection> {
        let (program, entries) = program.with_entries(options)?;
        Ok(Self::of(&program, options, &entries, z3))
    }

    pub(crate) fn of(program: &Program, options: &Options, entries: &[FunctionId], z3: Z3) -> Self {
        let subject = Subject::new(program.ir(), |ir| load(Arc::new(ir)));
        Self(Search::new(subject, |subject| Generator::new(subject, options, entries, z3.0)))
    }

    /// Goes on for about this much work. The inputs of the findings become tests too, and must be the same in each call.
    pub fn advance(&mut self, findings: &[Finding], work: u64) -> Progress {
        self.0.with_dependent_mut(|_, it| match it.follow(findings, work) {
            Progress::Done => it.advance(work),
            progress => progress,
        })
    }

    /// Ends the search where it is.
    pub fn stop(&mut self, findings: &[Finding]) {
        self.0.with_dependent_mut(|_, it| it.stop(findings));
    }

    /// The suite so far.
    pub fn suite(&self, findings: &[Finding]) -> Suite {
        self.0.with_dependent(|_, it| it.suite(findings))
    }

    /// While the findings are not yet known. There is always more to do after it.
    pub(crate) fn search(&mut self, work: u64) -> Progress {
        let progress = self.0.with_dependent_mut(|_, it| it.advance(work));
        if progress == Progress::Done { Progress::Running } else { progress }
    }

    pub(crate) fn is_searched(&self) -> bool {
        self.0.with_dependent(|_, it| it.is_done())
    }

    pub(crate) fn work(&self) -> u64 {
        self.0.with_dependent(|_, it| it.work())
    }
}

impl Program {
    /// The names and contents of the files that `--tests` writes. `locate` is as for [`Self::test_driver`].
    pub fn test_files(
        &self,
        tests: &[Witness],
        locate: &dyn Fn(&str) -> Option<String>,
    ) -> Vec<(String, Vec<u8>)> {
        let ir = self.ir();
        let is_reader =
            |name: &str| ["getchar", "getchar_unlocked", "gets", "scanf", "vscanf"].contains(&name);
        let reads_stdin = tests.iter().any(|it| !it.stdin.is_empty())
            || ir.functions.values().any(|it| it.body.is_none() && is_reader(&it.name))
            || ir.globals.values().any(|it| it.name.as_deref() == Some("stdin"));
        let mut files = Vec::new();
        for (number, test) in (1..).zip(tests) {
            let mut add = |extension: &str, bytes: &[u8]| {
                files.push((format!("test-{number:04}.{extension}"), bytes.to_vec()))
            };
            add("json", (serde_json::to_string_pretty(test).unwrap_or_default() + "\n").as_bytes());
            if reads_stdin {
                let exact = test.expected.as_ref().and_then(|it| it.output_bytes.as_deref());
                add("in", &test.stdin);
                add("out", exact.unwrap_or(test.output.as_bytes()));
            }
        }
        files.push(("tests.c".to_owned(), self.test_driver(tests, locate).into_bytes()));
        files
    }
}
