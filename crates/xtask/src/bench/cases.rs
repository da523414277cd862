//! The C cases of NIST's Juliet suite, and what each is labelled with.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Each class with the kind of finding that it is about.
const CLASSES: [(&str, &str); 18] = [
    ("CWE121", "out-of-bounds"),
    ("CWE122", "out-of-bounds"),
    ("CWE124", "out-of-bounds"),
    ("CWE126", "out-of-bounds"),
    ("CWE127", "out-of-bounds"),
    ("CWE190", "signed-overflow"),
    ("CWE191", "signed-overflow"),
    ("CWE369", "division-by-zero"),
    ("CWE401", "memory-leak"),
    ("CWE415", "double-free"),
    ("CWE416", "use-after-free"),
    ("CWE457", "uninitialized-read"),
    ("CWE476", "null-dereference"),
    ("CWE562", "use-after-scope"),
    ("CWE590", "invalid-free"),
    ("CWE617", "assertion"),
    ("CWE690", "null-dereference"),
    ("CWE761", "invalid-free"),
];

/// Cases whose label does not hold for our kinds on x86-64 Linux. docs/benchmarks.md gives the reasons.
const EXCLUDED: [&str; 11] = [
    "CWE122*__sizeof_*",
    "*wchar_t*snprintf*",
    "CWE19*__char_*",
    "CWE19*__short_*",
    "CWE19*__unsigned_int_*",
    "CWE190*int64_t_fscanf_square*",
    "CWE190*int64_t_rand_square*",
    "CWE369*__float_*",
    "CWE401*_45",
    "CWE401*_68",
    "*null_check_after_deref*",
];

/// Cases that meet another fault on the way to their own.
const EARLIER_FAULTS: [(&str, &str); 2] =
    [("CWE590*_declare_*", "use-after-scope"), ("CWE126*CWE170*", "uninitialized-read")];

#[derive(Clone, Copy)]
pub(super) enum Set {
    Ibing,
    Satracer,
    Wide,
}

impl Set {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ibing => "Ibing",
            Self::Satracer => "SATracer",
            Self::Wide => "Wide",
        }
    }
}

pub(super) struct Case {
    /// The files' name, without the letter that tells them apart.
    pub(super) name: String,
    pub(super) class: &'static str,
    pub(super) kind: &'static str,
    pub(super) files: Vec<PathBuf>,
    /// Holds the headers and `io.c`.
    pub(super) support: PathBuf,
}

impl Case {
    pub(super) fn is_in(&self, set: Set) -> bool {
        match set {
            Set::Ibing => {
                self.matches("CWE121*__char_type_overrun_memcpy_*") || self.matches("CWE121*__CWE129_fgets_*")
            }
            Set::Satracer => ["CWE416", "CWE476"].contains(&self.class),
            Set::Wide => true,
        }
    }

    pub(super) fn is_found_by(&self, kind: &str) -> bool {
        kind == self.kind
            || EARLIER_FAULTS.iter().any(|(pattern, earlier)| kind == *earlier && self.matches(pattern))
    }

    pub(super) fn needs_failing_allocation(&self) -> bool {
        self.class == "CWE690" || self.matches("*malloc_realloc*")
    }

    /// The name without its number, which stands for a variant of the control or data flow.
    pub(super) fn family(&self) -> &str {
        let (_, rest) = self.name.split_once("__").unwrap_or_default();
        rest.rsplit_once('_').unwrap_or_default().0
    }

    fn matches(&self, pattern: &str) -> bool {
        let (start, rest) = pattern.split_once('*').unwrap_or((pattern, ""));
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = self.name.strip_prefix(start).and_then(|it| it.strip_suffix(end));
        between
            .and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)))
            .is_some()
    }
}

pub(super) fn list(juliet: &Path) -> Result<Vec<Case>> {
    let mut cases: BTreeMap<String, Case> = BTreeMap::new();
    for file in c_files(&juliet.join("testcases"))? {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_end_matches(|it: char| it.is_ascii_lowercase()).to_owned();
        let class = CLASSES.into_iter().find(|(class, _)| name.split('_').next() == Some(class));
        if let Some((class, kind)) = class.filter(|_| !name.contains("w32")) {
            let case = Case {
                name: name.clone(),
                class,
                kind,
                files: Vec::new(),
                support: juliet.join("testcasesupport"),
            };
            cases.entry(name).or_insert(case).files.push(file);
        }
    }
    Ok(cases.into_values().filter(|case| !EXCLUDED.iter().any(|pattern| case.matches(pattern))).collect())
}

/// All C files below a directory, sorted.
pub(super) fn c_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| format!("cannot read {}", directory.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(c_files(&entry.path())?);
        } else if entry.path().extension().is_some_and(|it| it == "c") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
