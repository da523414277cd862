//! The search for a suite of tests, and the suite as an archive.

use std::io::Write;

use pathfold::{Finding, Options, Program, Progress, Suite, TestSearch};
use pathfold_wire::protocol::News;

use crate::host;
use crate::session::{SLICE, STRIDE};

pub(crate) struct Tester {
    run: u32,
    search: TestSearch,
    findings: Vec<Finding>,
    /// Milliseconds of work until the time limit.
    time_left: f64,
}

impl Tester {
    pub(crate) fn start(
        run: u32,
        program: &Program,
        options: &Options,
        findings: Vec<Finding>,
    ) -> Option<Box<Self>> {
        let search = TestSearch::new(program, options, host::z3()).ok()?;
        Some(Box::new(Self { run, search, findings, time_left: f64::from(options.timeout) * 1000.0 }))
    }

    /// Works for one slice, and sends the suite at the end.
    pub(crate) fn work(&mut self) -> Progress {
        let (start, mut progress) = (host::now(), Progress::Running);
        while progress == Progress::Running && host::now() - start < SLICE {
            progress = self.search.advance(&self.findings, STRIDE);
        }
        self.time_left -= host::now() - start;
        if progress != Progress::Done && self.time_left < 0.0 {
            self.search.stop(&self.findings);
            progress = Progress::Done;
        }
        if progress == Progress::Done {
            host::reply(self.run, News::Tested(Box::new(self.search.suite(&self.findings))));
        }
        progress
    }
}

/// The program, its coverage, and the folder `tests` as the command line writes it.
pub(crate) fn archive(program: &Program, suite: &Suite) -> Result<Vec<u8>, rawzip::Error> {
    let is_plain = |name: &str| {
        let is_part = |part: &str| {
            !["", ".", "..", "tests", "lcov.info"].contains(&part) && !part.contains(['\\', ':'])
        };
        name.split('/').all(is_part) && name.contains('.')
    };
    let sources = program.ir().sources.values().filter(|it| !it.built_in && is_plain(&it.name));
    let mut files: Vec<_> = sources.map(|it| (it.name.clone(), it.text.as_bytes().to_vec())).collect();
    files.push(("lcov.info".to_owned(), pathfold::lcov(&suite.coverage).into_bytes()));
    let tests = program.test_files(&suite.tests, &|name| is_plain(name).then(|| format!("../{name}")));
    files.extend(tests.into_iter().map(|(name, bytes)| (format!("tests/{name}"), bytes)));

    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, contents) in &files {
        let (mut entry, config) = archive.new_file(name.as_str()).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(contents)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()?;
    Ok(bytes)
}
