//! `pathfold link`: a permalink that holds the files, what they include, and the options.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};
use pathfold::{File, Ignore, Options, Request};
use pathfold_wire::{Pairing, View, permalink};

use crate::arguments::{LinkArguments, one_of};
use crate::excerpts::Excerpts;
use crate::{sources, terminal};

#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub(crate) struct PairingArguments {
    /// Show this program beside the other, and compare the two
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    reference: Option<PathBuf>,
    /// Make an exercise with the text of this file. The reference is then out of sight, though the link holds it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "reference")]
    task: Option<PathBuf>,
    /// What the outputs may differ in
    #[arg(long, value_name = "WHAT", value_parser = one_of(Ignore::ALL, Ignore::name), value_delimiter = ',')]
    #[arg(requires = "reference")]
    ignore: Vec<Ignore>,
}

pub(crate) fn link(arguments: &LinkArguments) -> Result<u8> {
    let options = arguments.analysis.added_to(arguments.program.options())?;
    let request = match &arguments.pairing.reference {
        Some(reference) => paired(&arguments.program.files, reference, &arguments.pairing, options)?,
        None => {
            let mut request = Request::new(read(&arguments.program.files, &options)?.0, options);
            drop_common_directory(&mut request);
            request
        }
    };
    let fragment = permalink::encode(&request, &View::default());
    let limit = permalink::MAX_INFLATED >> 20;
    ensure!(
        permalink::decode(&fragment).is_ok(),
        "the files are too large for a link, which holds {limit} MiB"
    );
    terminal::print(&(fragment + "\n")).map(|()| 0)
}

/// The files with what they include, and whether they compile. A link to a program with errors is still worth having,
/// to ask for help with it.
fn read(paths: &[PathBuf], options: &Options) -> Result<(Vec<File>, bool)> {
    let compiled = sources::compile(paths, options)?;
    if let Err(diagnostics) = &compiled.program {
        terminal::complain(&Excerpts::new(&compiled.files).diagnostics(diagnostics));
    }
    Ok((compiled.files, compiled.program.is_ok()))
}

fn paired(
    paths: &[PathBuf],
    reference: &Path,
    arguments: &PairingArguments,
    options: Options,
) -> Result<Request> {
    let task = arguments.task.as_deref().map(sources::read_named).transpose()?;
    let (theirs, is_sound) = read(&[reference.to_owned()], &options)?;
    ensure!(is_sound || task.is_none(), "the reference does not compile, and students could not mend it");
    let mut own_options = options.clone();
    own_options.assume.clear();
    let own = read(paths, &own_options)?.0;
    let count = own.len();
    let mut request = Request::new([own, theirs].concat(), options);
    drop_common_directory(&mut request);
    let mut reference = request.files.split_off(count);
    // A header that both include is the one in the program's tabs.
    let headers = reference.split_off(1);
    reference.extend(headers.into_iter().filter(|it| request.files.iter().all(|own| own.name != it.name)));
    let start = if task.is_some() { request.files.clone() } else { Vec::new() };
    let task = task.map(|file| file.text.replace("\r\n", "\n").trim_end().to_owned()).unwrap_or_default();
    request.pairing = Some(Box::new(Pairing { reference, ignore: arguments.ignore.clone(), task, start }));
    Ok(request)
}

/// The reader of a link has no use for the path to its author's project.
fn drop_common_directory(request: &mut Request) {
    let Request { files, options, .. } = request;
    let parents = files.iter().filter_map(|file| Path::new(&file.name).parent());
    let directories: Vec<&Path> = parents.chain(options.include_dirs.iter().map(Path::new)).collect();
    let holds_all = |ancestor: &&Path| directories.iter().all(|directory| directory.starts_with(ancestor));
    let Some(common) = directories.first().and_then(|first| first.ancestors().find(holds_all)) else {
        return;
    };
    let common = common.to_owned();
    for path in files.iter_mut().map(|file| &mut file.name).chain(&mut options.include_dirs) {
        let rest = Path::new(path).strip_prefix(&common).unwrap_or(Path::new(path)).to_string_lossy();
        *path = if rest.is_empty() { ".".to_owned() } else { rest.replace(std::path::MAIN_SEPARATOR, "/") };
    }
}
