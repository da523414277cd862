//! Lists `include/` and `runtime/`, so that a file added there is built in.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include");
    println!("cargo::rerun-if-changed=runtime");
    let mut table = String::from("const HEADERS: &[BuiltIn] = &[\n");
    list(Path::new("include"), header, &mut table)?;
    table.push_str("];\nconst RUNTIME: &[RuntimeFile] = &[\n");
    list(Path::new("runtime"), runtime_file, &mut table)?;
    table.push_str("];\n");
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("files.rs"), table)
}

fn list(directory: &Path, row: fn(&str, &str) -> String, table: &mut String) -> io::Result<()> {
    let mut paths =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            list(&path, row, table)?;
            continue;
        }
        let name: Vec<_> = path.iter().skip(1).map(|part| part.to_string_lossy()).collect();
        let _ = writeln!(table, "{},", row(&name.join("/"), &fs::read_to_string(&path)?));
    }
    Ok(())
}

fn header(name: &str, text: &str) -> String {
    format!("BuiltIn {{ name: {name:?}, text: {:?} }}", without_comments(text))
}

fn runtime_file(name: &str, text: &str) -> String {
    let defines = Vec::from_iter(text.lines().filter_map(defined_name)).join(" ");
    let text = format!("|| pathfold_deferred::text!(\"runtime/{name}\")");
    format!("RuntimeFile {{ name: {name:?}, text: {text}, defines: {defines:?} }}")
}

/// Every visitor of the page downloads the headers, and none reads them. A comment there has its line to itself.
fn without_comments(text: &str) -> String {
    let is_comment = |line: &str| line.starts_with("/*") && line.ends_with("*/");
    text.lines().flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"]).collect()
}

/// An exported definition starts in the first column, and has its name on that line.
fn defined_name(line: &str) -> Option<&str> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_private = ["static", "typedef", "extern"].iter().any(|word| line.starts_with(word));
    if !line.starts_with(is_word) || is_private || line.ends_with(';') {
        return None;
    }
    line.split_once('(')?.0.rsplit(|letter| !is_word(letter)).next()
}
