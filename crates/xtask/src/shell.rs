//! Finds and runs programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The checkout, the cache, and a search path that grows as tools are installed.
#[derive(Clone)]
pub(crate) struct Shell {
    pub(crate) root: PathBuf,
    pub(crate) cache: PathBuf,
    path: Vec<PathBuf>,
}

impl Shell {
    pub(crate) fn new() -> Result<Self> {
        let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
        let root = manifest.ancestors().nth(2).context("xtask is not inside a checkout")?;
        let caches = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("there is no home directory; set XDG_CACHE_HOME")?;
        let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        Ok(Self { root: root.to_owned(), cache: caches.join("pathfold"), path })
    }

    pub(crate) fn prefer(&mut self, directory: PathBuf) {
        self.path.insert(0, directory);
    }

    /// The first of these programs that is installed. A name may be a whole path.
    pub(crate) fn find(&self, names: &[&str]) -> Option<PathBuf> {
        let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        let files =
            names.iter().flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}")));
        files.into_iter().find_map(|file| self.path.iter().map(|it| it.join(&file)).find(|it| it.is_file()))
    }

    /// A command that runs in the checkout. `line` is split at spaces, so add paths with [`Command::arg`].
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let name = words.next().unwrap_or_default();
        let mut command = self.program(&self.find(&[name]).unwrap_or_else(|| name.into()));
        command.args(words);
        command
    }

    pub(crate) fn program(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PATH", env::join_paths(&self.path).unwrap_or_default());
        // Cargo describes xtask in these, and build scripts that watch them would run again.
        let described = env::vars_os().map(|(name, _)| name).filter(|name| {
            name.to_str()
                .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        });
        for name in described {
            command.env_remove(name);
        }
        command.env_remove("CARGO");
        command
    }

    pub(crate) fn www(&self) -> PathBuf {
        self.root.join("www")
    }

    pub(crate) fn dist(&self) -> PathBuf {
        self.root.join("dist")
    }

    pub(crate) fn target(&self) -> PathBuf {
        self.root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
    }

    /// Where Cargo puts the `pathfold` program of a profile.
    pub(crate) fn pathfold(&self, profile: &str) -> PathBuf {
        self.target().join(profile).join(format!("pathfold{}", env::consts::EXE_SUFFIX))
    }
}

pub(crate) trait Run {
    /// Shows the command, runs it and demands success.
    fn run(&mut self) -> Result<()>;
    /// Runs the command, demands success and returns what it printed.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let line = describe(self);
        eprintln!("$ {line}");
        let status = self.status().with_context(|| format!("cannot start `{line}`"))?;
        ensure!(status.success(), "`{line}` failed with {status}");
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let line = describe(self);
        let output =
            self.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start `{line}`"))?;
        ensure!(output.status.success(), "`{line}` failed with {}", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

fn describe(command: &Command) -> String {
    let name = Path::new(command.get_program()).file_name();
    let words: Vec<_> = name.into_iter().chain(command.get_args()).map(|it| it.to_string_lossy()).collect();
    words.join(" ")
}
