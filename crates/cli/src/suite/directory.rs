//! The directory of `--tests`. It holds the tests of one run, and nothing of the user's is lost from it.
//!
//! A list names the files that were written, with their checksums. The next run deletes only those that are still as they
//! were. Any other file with a test's name is moved aside.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pathfold::{DRIVER_FIRST_LINE, Program, Witness};

use crate::terminal::{complain, harmless};
use crate::text::count;

const LIST: &str = ".pathfold-tests";
const DRIVER: &str = "tests.c";

/// A `tests.c` that someone has written by hand is part of their build, and stays where it is.
pub(crate) fn check(directory: &Path) -> Result<()> {
    let driver = directory.join(DRIVER);
    let is_foreign = driver.symlink_metadata().is_ok()
        && !contents(&driver).is_some_and(|text| text.starts_with(DRIVER_FIRST_LINE.as_bytes()));
    ensure!(!is_foreign, "{} is not from Pathfold; give --tests another directory", driver.display());
    Ok(())
}

pub(crate) fn write(directory: &Path, program: &Program, tests: &[Witness]) -> Result<()> {
    check(directory)?;
    let files = program.test_files(tests, &|name| locate(directory, Path::new(name)));
    clear(directory)
        .with_context(|| format!("cannot clear the earlier tests from {}", directory.display()))?;
    let list: String = files.iter().map(|(name, bytes)| entry(name, bytes) + "\n").collect();
    for (name, bytes) in [(LIST.to_owned(), list.into_bytes())].into_iter().chain(files) {
        let path = directory.join(name);
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn clear(directory: &Path) -> std::io::Result<()> {
    let list = String::from_utf8_lossy(&contents(&directory.join(LIST)).unwrap_or_default()).into_owned();
    let (list, mut others) = (list.lines().collect::<std::collections::HashSet<_>>(), Vec::new());
    for file in fs::read_dir(directory)?.collect::<Result<Vec<_>, _>>()? {
        let Some(name) = file.file_name().into_string().ok().filter(|name| is_test(name)) else { continue };
        match contents(&file.path()) {
            Some(bytes) if list.contains(entry(&name, &bytes).as_str()) => fs::remove_file(file.path())?,
            _ => others.push(name),
        }
    }
    if directory.join(LIST).is_symlink() {
        others.push(LIST.to_owned());
    }
    if others.is_empty() {
        return Ok(());
    }
    let mut names = (1..).map(|number| directory.join(format!("set-aside-{number}")));
    let aside = names.find(|it| it.symlink_metadata().is_err()).unwrap_or_default();
    fs::create_dir(&aside)?;
    others.iter().try_for_each(|name| fs::rename(directory.join(name), aside.join(name)))?;
    let (files, aside) = (count(others.len() as u64, "file"), harmless(&aside.to_string_lossy()));
    complain(&format!("note: moved to {aside}: {files} with a test's name that may hold your work\n"));
    Ok(())
}

/// Only those of a plain file.
fn contents(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

fn is_test(name: &str) -> bool {
    let parts = name.strip_prefix("test-").and_then(|rest| rest.split_once('.'));
    let is_numbered = |(number, extension): (&str, &str)| {
        number.len() >= 4
            && number.bytes().all(|it| it.is_ascii_digit())
            && ["json", "in", "out"].contains(&extension)
    };
    name == DRIVER || parts.is_some_and(is_numbered)
}

/// The checksum is FNV-1a, which stays the same from version to version.
fn entry(name: &str, bytes: &[u8]) -> String {
    let sum = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |sum, &it| (sum ^ u64::from(it)).wrapping_mul(0x100_0000_01b3));
    format!("{sum:016x} {name}")
}

/// The way from the directory to a source file, if a compiler reads that as Pathfold has.
fn locate(directory: &Path, source: &Path) -> Option<String> {
    let (from, real) = (fs::canonicalize(directory).ok()?, fs::canonicalize(source).ok()?);
    String::from_utf8(contents(&real)?).ok().filter(|text| !text.contains('\0'))?;
    // A link stays one, since its headers lie beside it.
    let to = fs::canonicalize(Path::new(".").join(source).parent()?).ok()?.join(source.file_name()?);
    let common = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(common).map(|_| Component::ParentDir);
    up.chain(to.components().skip(common)).collect::<PathBuf>().into_os_string().into_string().ok()
}
