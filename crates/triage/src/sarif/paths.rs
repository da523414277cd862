//! Which of the program's files another tool's path means. Such paths are often those of another machine.
//!
//! One path must end with the whole of the other, so `test/util.c` is never `src/util.c`. Where two files fit
//! one path equally well, or two paths one file, nothing is guessed.

use std::collections::{BTreeMap, BTreeSet};

/// What a caller that has files can tell about them.
pub trait Disk {
    /// The one absolute path of a file that exists. Relative paths start where the program's names do.
    fn real_path(&self, path: &str) -> Option<String>;

    fn bytes(&self, path: &str) -> Option<Vec<u8>>;
}

/// How many directories above the current one a project's root is looked for.
const MOST_LEVELS_UP: usize = 8;
/// The closeness of a path that names the very file.
const SAME: usize = usize::MAX;

pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || has_drive(path)
}

/// With forward slashes, and with `..` only at its start.
pub(super) fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    if path.starts_with(['/', '\\']) { "/" } else { "" }.to_owned() + &parts.join("/")
}

/// The parts of a tidy path that say something, the last first.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').filter(|it| !matches!(*it, "" | ".."))
}

fn common_parts(first: &str, second: &str) -> usize {
    parts(first).zip(parts(second)).take_while(|(a, b)| a == b).count()
}

fn ends_with(path: &str, end: &str) -> bool {
    common_parts(path, end) == parts(end).count().max(1)
}

/// One of the program's files.
pub(super) struct Candidate {
    name: String,
    real_path: Option<String>,
}

impl Candidate {
    pub(super) fn new(name: &str, disk: Option<&dyn Disk>) -> Self {
        Self { name: tidy(name), real_path: disk.and_then(|disk| disk.real_path(name)).map(|it| tidy(&it)) }
    }

    /// How many parts agree, if the path can mean this file.
    fn closeness(&self, path: &str, on_disk: Option<&str>) -> Option<usize> {
        let whole = self.real_path.as_ref().unwrap_or(&self.name);
        let fits = match (on_disk, &self.real_path) {
            (Some(file), Some(own)) => file == own,
            // All the directories above our file are known, and a relative path must agree with them.
            (None, Some(own)) if !is_absolute(path) => ends_with(own, path) || ends_with(&self.name, path),
            // Neither says where its project starts, so the file's directory must agree.
            _ if is_absolute(path) && is_absolute(&self.name) => {
                common_parts(&self.name, path) > 1 || self.name == path
            }
            _ => ends_with(path, &self.name) || (!is_absolute(path) && ends_with(whole, path)),
        };
        let common = common_parts(whole, path).max(common_parts(&self.name, path));
        fits.then_some(if self.name == path || whole == path { SAME } else { common })
    }
}

/// The file here that the longest end of a path names, and whether the path names it as it stands.
fn look_up(path: &str, disk: &dyn Disk) -> Option<(String, bool)> {
    if let Some(file) = disk.real_path(path) {
        return Some((tidy(&file), true));
    }
    // A path below our own directory is no other machine's, though its file is gone.
    if disk.real_path(".").is_some_and(|here| path.starts_with(&(tidy(&here) + "/"))) {
        return Some((path.to_owned(), true));
    }
    let starts = path.match_indices('/').map(|(at, _)| at + 1);
    let ends: Vec<_> = if is_absolute(path) {
        starts.map(|at| &path[at..]).collect()
    } else {
        vec![path.trim_start_matches("../")]
    };
    let above = |end| (0..=MOST_LEVELS_UP).map(move |levels| "../".repeat(levels) + end);
    Some((tidy(&ends.into_iter().flat_map(above).find_map(|it| disk.real_path(&it))?), false))
}

/// For each path, the index of its file, or why it has none.
pub(super) fn assign<'p>(
    paths: BTreeSet<&'p str>,
    files: &[Candidate],
    disk: Option<&dyn Disk>,
) -> BTreeMap<&'p str, Result<usize, String>> {
    let best: BTreeMap<_, _> = paths.into_iter().map(|path| (path, best_file(path, files, disk))).collect();
    let mut suitors = BTreeMap::<_, Vec<_>>::new();
    for (&path, &(file, closeness)) in best.iter().filter_map(|(path, it)| Some((path, it.as_ref().ok()?))) {
        suitors.entry(file).or_default().push((path, closeness));
    }
    let unless_rivalled = |path: &str, (file, closeness): (usize, usize)| {
        // A relative path may well be the same as an absolute one, or as another from a different directory.
        let is_other = |other: &str| match (is_absolute(path), is_absolute(other)) {
            (true, true) => other != path,
            (false, false) => !parts(path).eq(parts(other)),
            _ => false,
        };
        match suitors[&file].iter().find(|it| closeness != SAME && it.1 >= closeness && is_other(it.0)) {
            Some((other, _)) => Err(format!("{path} need not be {}, which {other} may be", files[file].name)),
            None => Ok(file),
        }
    };
    best.into_iter().map(|(path, file)| (path, file.and_then(|it| unless_rivalled(path, it)))).collect()
}

fn best_file(path: &str, files: &[Candidate], disk: Option<&dyn Disk>) -> Result<(usize, usize), String> {
    let found = disk.and_then(|disk| look_up(path, disk));
    let (on_disk, is_exact) = (found.as_ref().map(|it| &*it.0), found.as_ref().is_some_and(|it| it.1));
    let closeness = |file: &Candidate| {
        let closeness = file.closeness(path, on_disk)?;
        Some(if is_exact && file.real_path.is_some() { SAME } else { closeness })
    };
    let mut fitting: Vec<_> =
        files.iter().enumerate().filter_map(|(at, it)| Some((at, closeness(it)?))).collect();
    fitting.sort_by_key(|it| std::cmp::Reverse(it.1));
    match fitting[..] {
        [] => Err(format!("{path} is not one of the program's files")),
        [first, second, ..] if first.1 == second.1 => {
            Err(format!("{path} may be {} or {}", files[first.0].name, files[second.0].name))
        }
        [first, ..] => Ok(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assigned<'a>(paths: &[&str], names: &[&'a str]) -> Vec<Option<&'a str>> {
        let files: Vec<_> = names.iter().map(|name| Candidate::new(name, None)).collect();
        let assigned = assign(paths.iter().copied().collect(), &files, None);
        paths.iter().map(|path| assigned[path].as_ref().ok().map(|&file| names[file])).collect()
    }

    #[test]
    fn one_path_must_end_with_the_other() {
        for path in ["src/util.c", "util.c", "/ci/src/util.c", "../src/util.c", "C:/ci/src/util.c"] {
            assert_eq!(assigned(&[path], &["./src/util.c", "main.c"]), [Some("./src/util.c")], "{path}");
        }
        for path in ["test/util.c", "/ci/test/util.c", "/util.c", "mysrc/util.c", "src/myutil.c", ""] {
            assert_eq!(assigned(&[path], &["src/util.c"]), [None], "{path}");
        }
    }

    #[test]
    fn absolute_paths_of_two_machines_must_agree_in_the_directory() {
        let own = "/home/me/src/util.c";
        assert_eq!(assigned(&["/ci/src/util.c", "/ci/test/util.c"], &[own]), [Some(own), None]);
    }

    #[test]
    fn the_closest_wins_and_a_tie_is_not_guessed() {
        assert_eq!(assigned(&["/ci/lib/a.c", "a.c"], &["a.c", "lib/a.c"]), [Some("lib/a.c"), Some("a.c")]);
        assert_eq!(assigned(&["a.c"], &["src/a.c", "lib/a.c"]), [None]);
        assert_eq!(assigned(&["/ci/src/a.c", "/ci/test/a.c"], &["a.c"]), [None, None]);
        assert_eq!(assigned(&["a.c", "test/a.c"], &["a.c"]), [Some("a.c"), None]);
    }
}
