//! Reads C files, whatever their encoding.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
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

/// With `flags`, for triage, and as leniently as [`Program::compile_project`].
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
        Some(flags) => Program::compile_for_triage(&request, flags, machine_dirs(), &read),
        None => Program::compile_with(&request, &read),
    };
    let files = request.files.into_iter().chain(included.into_inner()).collect();
    Ok(Compiled { files, program: program.map_err(Vec::from) })
}

/// Where GCC finds the machine's headers. Those of any other system would not fit the C that is modelled.
fn machine_dirs() -> Vec<String> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Vec::new();
    }
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let inside = |path: PathBuf| fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
    let targets = inside("/usr/lib/gcc".into())
        .filter(|it| name(it).starts_with("x86_64") && name(it).contains("linux"));
    let version =
        |path: &PathBuf| (name(path).split('.').next().and_then(|it| it.parse::<u32>().ok()), path.clone());
    let newest =
        targets.flat_map(inside).filter(|it| it.join("include/stddef.h").is_file()).max_by_key(version);
    // GCC's own come last, since they are only wanted for such as <cpuid.h> and <immintrin.h>.
    let standard = ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"].map(str::to_owned);
    standard.into_iter().chain(newest.map(|it| format!("{}/include", it.display()))).collect()
}

/// Reads a file that the user named, which may be a pipe.
pub(crate) fn read_named(path: &Path) -> Result<File> {
    if path == Path::new("-") {
        return Ok(File::new("stdin.c", read(io::stdin()).context("cannot read standard input")?));
    }
    let text = fs::File::open(path).map_err(Into::into).and_then(read);
    Ok(File::new(path.to_string_lossy(), text.with_context(|| format!("cannot read {}", path.display()))?))
}

/// A test or a finding, or else the bytes of a standard input.
pub(crate) fn read_seed(path: &Path) -> Result<pathfold::Witness> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "{} is larger than {} MiB", path.display(), MOST_BYTES >> 20);
    let json = serde_json::from_slice::<serde_json::Value>(&bytes).unwrap_or_default();
    if json.get("inputs").or(json.get("stdin")).is_some() {
        return serde_json::from_slice(&bytes).with_context(|| format!("{} is not a test", path.display()));
    }
    let mut seed = pathfold::Witness::default();
    seed.stdin = bytes;
    Ok(seed)
}

/// An `#include` must not wait on a pipe or a device.
pub(crate) fn read_included(path: &Path) -> Option<String> {
    path.is_file().then(|| read(fs::File::open(path).ok()?).ok())?
}

fn read(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
    Ok(unmarked_encoding(&bytes).decode(&bytes).0.into_owned())
}

/// A byte order mark overrides it. Reading everything else as UTF-8 would lose characters that bear on the verdict,
/// such as a no-break space against a dash.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
