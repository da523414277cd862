//! Whatever is done to a program, the answer is well-formed IR or an error with a place.

use std::fs;

use pathfold_front::{Config, Severity};

use crate::{build_with, sources};

#[test]
fn mutated_programs_compile_or_fail_cleanly() {
    let paths = ["tests/front/graphs", "../../fixtures/language"]
        .map(|folder| fs::read_dir(folder).into_iter().flatten());
    let mut texts: Vec<_> =
        paths.into_iter().flatten().map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    texts.retain(|text| !text.contains("Start `"));
    texts.sort();
    let is_break = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let programs: Vec<Vec<_>> = texts.iter().map(|text| text.split_inclusive(is_break).collect()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut pieces = random.choice(&programs).unwrap().clone();
        let (at, other) = (random.usize(..pieces.len()), *random.choice(&pieces).unwrap());
        match random.u8(..3) {
            0 => drop(pieces.remove(at)),
            1 => pieces.insert(at, other),
            _ => pieces[at] = other,
        }
        let text = pieces.concat();
        let compiled = build_with(&[("a.c", &text)], &Config { lenient: random.bool(), ..Config::default() });
        for span in compiled.diagnostics.iter().map(|diagnostic| diagnostic.span) {
            assert!(
                sources(&compiled)[span.file].text.get(span.start as usize..span.end as usize).is_some(),
                "{text}"
            );
        }
        let has_error = compiled.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!(
            compiled.program.as_ref().map(pathfold_ir::verify).ok(),
            (!has_error).then_some(Ok(())),
            "{text}"
        );
    }
}
