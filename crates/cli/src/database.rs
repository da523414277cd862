//! What other tools wrote about a project: its compilation database, and their reports.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use pathfold::{File, Flags};
use serde::Deserialize;

use crate::sources::read_named;

/// Those that take a value. The first is only here so that it is not read as an `-include`.
const FLAGS: [&str; 9] =
    ["-include-pch", "-include", "-I", "-iquote", "-isystem", "-idirafter", "-D", "-U", "-std="];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

/// The C files of a `compile_commands.json`, or those of them that are `wanted`, each with its flags.
/// The commands are only read, never run.
pub(crate) fn units(path: &Path, wanted: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Flags>)> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let entries: Vec<Entry> = serde_json::from_str(&read_named(&path)?.text)
        .with_context(|| format!("{} is not a compilation database", path.display()))?;
    let (mut files, mut flags) = (Vec::new(), Vec::new());
    for entry in entries.iter().filter(|it| it.file.extension().is_some_and(|it| it == "c" || it == "i")) {
        let directory = path.parent().unwrap_or(Path::new("")).join(&entry.directory);
        let file = shortest(&directory.join(&entry.file));
        if !files.contains(&file) && (wanted.is_empty() || wanted.iter().any(|it| shortest(it) == file)) {
            files.push(file);
            flags.push(entry.flags(&directory));
        }
    }
    for file in wanted.iter().map(|it| shortest(it)) {
        ensure!(files.contains(&file), "{} is not in {}", file.display(), path.display());
    }
    ensure!(!files.is_empty(), "{} lists no C file", path.display());
    Ok((files, flags))
}

impl Entry {
    fn flags(&self, directory: &Path) -> Flags {
        let split = || shlex::split(&self.command).unwrap_or_default();
        let mut arguments =
            if self.arguments.is_empty() { split() } else { self.arguments.clone() }.into_iter();
        let mut flags = Flags::default();
        let path = |value: &str| shortest(&directory.join(value)).to_string_lossy().into_owned();
        while let Some(argument) = arguments.next() {
            let Some(flag) = FLAGS.into_iter().find(|it| argument.starts_with(it)) else {
                match &*argument {
                    "-ansi" => flags.standard = Some("c90".to_owned()),
                    "-pthread" => flags.defines.push("_REENTRANT".to_owned()),
                    _ => {}
                }
                continue;
            };
            let attached = Some(argument[flag.len()..].to_owned()).filter(|it| !it.is_empty());
            let value = attached.or_else(|| arguments.next()).unwrap_or_default();
            match flag {
                "-D" => flags.defines.push(value),
                "-U" => {
                    flags.defines.retain(|it| it.split('=').next() != Some(&value));
                    flags.undefines.push(value);
                }
                "-I" => flags.include_dirs.push(path(&value)),
                "-iquote" => flags.quote_dirs.push(path(&value)),
                "-isystem" => flags.system_dirs.push(path(&value)),
                "-idirafter" => flags.after_dirs.push(path(&value)),
                "-include" if directory.join(&value).is_file() => flags.includes.push(path(&value)),
                "-include" => flags.includes.push(value),
                "-std=" => flags.standard = Some(value),
                _ => {}
            }
        }
        flags
    }
}

/// One name for each file, relative if it is below the current directory.
fn shortest(path: &Path) -> PathBuf {
    let whole = fs::canonicalize(path).or_else(|_| path::absolute(path)).unwrap_or_else(|_| path.to_owned());
    match env::current_dir().ok().and_then(|here| whole.strip_prefix(here).ok().map(Path::to_owned)) {
        Some(relative) if relative.as_os_str().is_empty() => PathBuf::from("."),
        relative => relative.unwrap_or(whole),
    }
}

/// A directory stands for its `.sarif` files, since Clang writes one for each C file.
pub(crate) fn reports(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut inside: Vec<_> = entries
            .flatten()
            .map(|it| it.path())
            .filter(|it| it.extension().is_some_and(|it| it == "sarif"))
            .collect();
        ensure!(!inside.is_empty(), "{} holds no .sarif file", path.display());
        inside.sort();
        files.append(&mut inside);
    }
    files.iter().map(|path| read_named(path)).collect()
}
