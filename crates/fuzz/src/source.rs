//! C text. With debug assertions, the front end also verifies each graph that it lowers.

use pathfold::{Analysis, File, Merge, Options, Program, Rejection, Request, Severity, Z3};

use crate::{Replies, WORK};

/// The answer is a program, or errors whose places are in the text.
pub(crate) fn compile(bytes: &[u8]) {
    let request = request(bytes);
    let check = |compiled: Result<Program, Rejection>| {
        let diagnostics = compiled.as_ref().map_or_else(|rejection| &rejection[..], Program::warnings);
        assert_eq!(diagnostics.iter().any(|it| it.severity == Severity::Error), compiled.is_err());
        let lines = request.files[0].text.matches(['\n', '\r']).count() as u32 + 1;
        for place in diagnostics.iter().map(|it| &it.place).filter(|place| place.file == "a.c") {
            assert!((place.line, place.column) <= (place.end_line, place.end_column), "{place:?}");
            assert!(place.line >= 1 && place.end_line <= lines, "{place:?}");
        }
    };
    // Triage compiles leniently, which takes other ways out of an error.
    if bytes.len().is_multiple_of(4) {
        check(Program::compile_project(&request, &[], &|_| None));
    } else {
        check(Program::compile(&request));
    }
}

/// The engine can start on whatever compiles, and can write down what it finds.
pub(crate) fn explore(bytes: &[u8]) {
    let mut request = request(bytes);
    request.options.merge = Merge::ALL[bytes.len() % Merge::ALL.len()];
    let Ok(program) = Program::compile(&request) else { return };
    let Ok(mut analysis) = Analysis::new(&program, &request.options, Z3::new(Replies::default())) else {
        return;
    };
    analysis.record();
    analysis.advance(WORK);
    for finding in analysis.findings() {
        assert!(program.reproducer(finding).contains(finding.kind.name()));
    }
}

fn request(bytes: &[u8]) -> Request {
    Request::new(vec![File::new("a.c", String::from_utf8_lossy(bytes))], Options::default())
}
