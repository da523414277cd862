//! Turns the lessons and the gallery into JSON. A mistake in one fails the build, with the file's name.

mod experiment;
mod markdown;
#[path = "../src/model.rs"]
#[expect(unreachable_pub, reason = "the library exports these types")]
mod model;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LESSONS: &str = "../../www/lessons";
const EXAMPLES: &str = "../../www/examples";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={LESSONS}\ncargo::rerun-if-changed={EXAMPLES}");
    let mut paths =
        fs::read_dir(LESSONS)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    let lessons = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let gallery = read(&Path::new(EXAMPLES).join("README.md"))?;
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("course.json"),
        serde_json::to_vec(&(lessons, gallery))?,
    )?;
    Ok(())
}

fn read(path: &Path) -> Result<model::Lesson> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.trim_start_matches(|character: char| character.is_ascii_digit() || character == '-');
    markdown::lesson(name, &fs::read_to_string(path)?.replace('\r', ""))
        .map_err(|error| format!("{}: {error}", path.display()).into())
}
