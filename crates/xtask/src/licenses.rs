//! The licence notices of everything that the site bundles.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{Run, Shell};
use crate::{setup, site};

/// A list of the packages, then each distinct notice once, under the packages that carry it.
pub(crate) fn notices(shell: &Shell) -> Result<String> {
    let pathfold = Package {
        name: "Pathfold".to_owned(),
        license: env!("CARGO_PKG_LICENSE").to_owned(),
        directory: shell.root.clone(),
    };
    let packages: Vec<Package> =
        [pathfold].into_iter().chain(npm_packages(shell)?).chain(crates(shell)?).collect();
    let mut text = "This site holds the following software.\n\n".to_owned();
    let mut carriers: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for package in &packages {
        writeln!(text, "{}: {}", package.name, package.license)?;
        for notice in notices_in(&package.directory)? {
            carriers.entry(notice).or_default().push(&package.name);
        }
    }
    writeln!(text, "Rust's standard library: MIT OR Apache-2.0")?;
    let rule = "=".repeat(100);
    for (notice, names) in carriers {
        writeln!(text, "\n{rule}\n{}\n{rule}\n\n{notice}", names.join("\n"))?;
    }
    Ok(text)
}

struct Package {
    name: String,
    license: String,
    directory: PathBuf,
}

fn crates(shell: &Shell) -> Result<Vec<Package>> {
    let mut tree = shell.command("cargo tree --edges normal,no-proc-macro --prefix none --target");
    let tree = tree.arg(setup::WASM).args(site::PACKAGES).read()?;
    let bundled: BTreeSet<&str> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata =
        shell.command("cargo metadata --format-version 1 --filter-platform").arg(setup::WASM).read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo metadata lists no packages")?;
    let packages = packages.iter().map(|package| Package {
        name: format!("{} v{}", field(package, "name"), field(package, "version")),
        license: field(package, "license").to_owned(),
        directory: Path::new(field(package, "manifest_path")).with_file_name(""),
    });
    // The tree writes a path after our own crates, so they do not match.
    Ok(packages.filter(|package| bundled.contains(package.name.as_str())).collect())
}

fn npm_packages(shell: &Shell) -> Result<Vec<Package>> {
    let lock: Value = serde_json::from_str(&fs::read_to_string(shell.www().join("package-lock.json"))?)?;
    let packages = lock["packages"].as_object().context("package-lock.json lists no packages")?;
    let bundled =
        packages.iter().filter(|(_, package)| package["dev"] != true).filter_map(|(path, package)| {
            Some(Package {
                name: format!("{} v{}", path.rsplit_once("node_modules/")?.1, field(package, "version")),
                license: field(package, "license").to_owned(),
                directory: Some(shell.www().join(path)).filter(|it| it.is_dir())?,
            })
        });
    Ok(bundled.collect())
}

fn field<'a>(package: &'a Value, name: &str) -> &'a str {
    package[name].as_str().unwrap_or("not stated")
}

fn notices_in(directory: &Path) -> Result<BTreeSet<String>> {
    let mut notices = BTreeSet::new();
    for entry in fs::read_dir(directory).with_context(|| directory.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let is_notice =
            ["LICEN", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE"].iter().any(|it| name.starts_with(it));
        if is_notice && entry.path().is_file() {
            notices.insert(String::from_utf8_lossy(&fs::read(entry.path())?).trim().replace("\r\n", "\n"));
        }
    }
    Ok(notices)
}
