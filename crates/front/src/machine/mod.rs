//! The machine's own headers, which take the place of the built-in ones for a program that those don't suffice for.

mod known;
mod prune;

pub(crate) use self::known::{disown_unknown, is_error};
pub(crate) use self::prune::prune;
use crate::files::normalize;
use crate::library::{self, BuiltIn};
use crate::{Config, File};

/// Read after the common prelude.
pub(crate) const PRELUDE: BuiltIn =
    BuiltIn { name: "machine/prelude.h", text: include_str!("include/prelude.h") };

/// The compiler's headers that work hand in hand with the C library's.
const COOPERATING: &[BuiltIn] = &[
    BuiltIn { name: "machine/limits.h", text: include_str!("include/limits.h") },
    BuiltIn { name: "machine/stdarg.h", text: include_str!("include/stdarg.h") },
    BuiltIn { name: "machine/stddef.h", text: include_str!("include/stddef.h") },
];
/// Those that serve with either library.
const FREESTANDING: &str =
    "float.h iso646.h stdalign.h stdatomic.h stdbool.h stdckdint.h stdnoreturn.h tgmath.h klee/klee.h";

pub(crate) struct Machine {
    /// Each ends in a slash.
    system_dirs: Vec<String>,
}

impl Machine {
    pub(crate) fn new(units: &[File], config: &Config) -> Self {
        let named = config.flags.iter().flat_map(|it| it.system_dirs.iter().chain(&it.after_dirs));
        let mut system_dirs = Vec::from_iter(config.machine_dirs.iter().chain(named).map(|it| normalize(it)));
        system_dirs.sort();
        system_dirs.dedup();
        system_dirs.retain(|it| !it.is_empty());
        system_dirs.iter_mut().for_each(|it| it.push('/'));
        // A project may name its own directory with `-isystem`, to silence warnings.
        system_dirs.retain(|dir| !units.iter().any(|unit| normalize(&unit.name).starts_with(dir)));
        Self { system_dirs }
    }

    /// Whether the header at this normalised path is a library's, and not the program's.
    pub(crate) fn owns(&self, path: &str) -> bool {
        self.system_dirs.iter().any(|dir| path.starts_with(dir))
    }
}

/// A header that comes with the compiler, and whether it must be read at each `#include`.
pub(crate) fn compiler_header(name: &str) -> Option<(&'static BuiltIn, bool)> {
    if name.starts_with("pathfold/") || FREESTANDING.split(' ').any(|it| it == name) {
        return Some((library::header(name)?, false));
    }
    Some((COOPERATING.iter().find(|it| it.name.strip_prefix("machine/") == Some(name))?, true))
}

/// The macros by which GCC tells of its `-std`.
pub(crate) fn dialect_macros(standard: Option<&str>) -> String {
    let standard = standard.unwrap_or("gnu17");
    let version =
        match standard.trim_start_matches("gnu").trim_start_matches("iso9899:").trim_start_matches('c') {
            "89" | "90" | "1990" => "#undef __STDC_VERSION__\n",
            "99" | "9x" | "1999" => "#define __STDC_VERSION__ 199901L\n",
            "11" | "1x" | "2011" => "#define __STDC_VERSION__ 201112L\n",
            _ => "",
        };
    let is_gnu = standard.starts_with("gnu");
    format!(
        "{version}{}",
        if is_gnu { "#define linux 1\n#define unix 1\n" } else { "#define __STRICT_ANSI__ 1\n" }
    )
}
