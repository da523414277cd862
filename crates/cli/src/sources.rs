//! Reads C files, whatever their encoding.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use pathfold::{Diagnostic, File, Flags, Options, Program, Request};

/// Only keeps an endless stream from filling the memory. The front end has a lower limit of its own.
const MOST_BYTES: u64 = 256 << 20;

/// The outcome of compiling files from the disk.
pub(crate) struct Compiled {
    /// The files that were named, then those that they include.
    pub(crate) files: Vec<File>,
    pub(crate) program: Result<Program, Vec<Diagnostic>>,
}

pub(crate) fn compile(paths: &[PathBuf], options: &Options) -> Result<Compiled> {
    compile_project(paths, options, None)
}

/// With `flags`, as [`Program::compile_project`] does.
pub(crate) fn compile_project(
    paths: &[PathBuf],
    options: &Options,
    flags: Option<&[Flags]>,
) -> Result<Compiled> {
    let files = paths.iter().map(|path| read_named(path)).collect::<Result<_>>()?;
    let request = Request::new(files, options.clone());
    let included = RefCell::new(Vec::<File>::new());
    let read = |name: &str| {
        let text = read_included(Path::new(name))?;
        let mut included = included.borrow_mut();
        if !request.files.iter().chain(included.iter()).any(|file| file.name == name) {
            let mut file = File::new(name, text.clone());
            file.included = true;
            included.push(file);
        }
        Some(text)
    };
    let program = match flags {
        Some(flags) => Program::compile_project(&request, flags, &read),
        None => Program::compile_with(&request, &read),
    };
    let files = request.files.into_iter().chain(included.into_inner()).collect();
    Ok(Compiled { files, program: program.map_err(Vec::from) })
}

/// Reads a file that the user named, which may be a pipe.
pub(crate) fn read_named(path: &Path) -> Result<File> {
    if path == Path::new("-") {
        return Ok(File::new("stdin.c", read(io::stdin()).context("cannot read standard input")?));
    }
    let text = fs::File::open(path).map_err(Into::into).and_then(read);
    Ok(File::new(path.to_string_lossy(), text.with_context(|| format!("cannot read {}", path.display()))?))
}

/// An `#include` must not wait on a pipe or a device.
fn read_included(path: &Path) -> Option<String> {
    path.is_file().then(|| read(fs::File::open(path).ok()?).ok())?
}

fn read(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
    Ok(decode(&bytes))
}

/// UTF-16 shows in a byte order mark, or in the zero bytes of the ASCII with which any C file starts.
fn decode(bytes: &[u8]) -> String {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [1..0x80, 0, 1..0x80, 0, ..] => from_utf16(bytes, u16::from_le_bytes),
        [0, 1..0x80, 0, 1..0x80, ..] => from_utf16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => from_utf8_or_latin1(rest),
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Files that several editors have touched mix the two, so each stray byte is taken on its own.
fn from_utf8_or_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(from_windows_1252));
    }
    text
}

/// Latin-1, with the quotes and dashes that word processors put among its unused codes.
fn from_windows_1252(byte: u8) -> char {
    match byte {
        0x91 => '‘',
        0x92 => '’',
        0x93 => '“',
        0x94 => '”',
        0x96 => '–',
        0x97 => '—',
        _ => char::from(byte),
    }
}
