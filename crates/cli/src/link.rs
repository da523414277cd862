//! `pathfold link`: a permalink that holds the files, what they include, and the options.

use std::path::Path;

use anyhow::{Result, ensure};
use pathfold::Request;
use pathfold_wire::{View, permalink};

use crate::arguments::LinkArguments;
use crate::excerpts::Excerpts;
use crate::{sources, terminal};

pub(crate) fn link(arguments: &LinkArguments) -> Result<u8> {
    let options = arguments.analysis.added_to(arguments.program.options())?;
    let compiled = sources::compile(&arguments.program.files, &options)?;
    // A link to a program with errors is still worth having, to ask for help with it.
    if let Err(diagnostics) = &compiled.program {
        terminal::complain(&Excerpts::new(&compiled.files).diagnostics(diagnostics));
    }
    let mut request = Request::new(compiled.files, options);
    drop_common_directory(&mut request);
    let fragment = permalink::encode(&request, &View::default());
    let limit = permalink::MAX_INFLATED >> 20;
    ensure!(
        permalink::decode(&fragment).is_ok(),
        "the files are too large for a link, which holds {limit} MiB"
    );
    terminal::print(&(fragment + "\n")).map(|()| 0)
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
