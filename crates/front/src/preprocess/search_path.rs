//! Where an `#include` looks, in GCC's order.

use crate::files::normalize;
use crate::{Config, Flags};

#[derive(PartialEq)]
pub(super) enum Location {
    Directory(String),
    /// The built-in headers, or beside the machine's those that come with a compiler.
    BuiltIn,
}

pub(super) struct SearchPath {
    pub(super) locations: Vec<Location>,
    /// So many of the first are only for names in quotes.
    pub(super) quoted: usize,
}

impl SearchPath {
    pub(super) fn built_in() -> Self {
        Self { locations: vec![Location::BuiltIn], quoted: 0 }
    }

    pub(super) fn new(own: &Flags, config: &Config, machine_dirs: &[String]) -> Self {
        let directories = |lists: &[&[String]]| {
            let name =
                |path: &String| Some(normalize(path)).filter(|it| !it.is_empty()).unwrap_or(".".into());
            Vec::from_iter(lists.iter().copied().flatten().map(name).map(Location::Directory))
        };
        let standard = directories(&[machine_dirs]);
        let mut system = directories(&[&own.system_dirs]);
        system.retain(|it| !standard.contains(it));
        system.push(Location::BuiltIn);
        system.extend(standard.into_iter().chain(directories(&[&own.after_dirs])));
        // Each directory counts once, and a system directory keeps its place, or `#include_next` would go astray.
        let mut plain = directories(&[&own.include_dirs, &config.include_dirs]);
        plain.retain(|it| !system.contains(it));
        let mut locations = directories(&[&own.quote_dirs]);
        let quoted = locations.len();
        for location in plain.into_iter().chain(system) {
            if !locations[quoted..].contains(&location) {
                locations.push(location);
            }
        }
        Self { locations, quoted }
    }
}
