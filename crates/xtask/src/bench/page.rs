//! The page's download and speed, which a script measures in Chromium.

use anyhow::Result;

use super::Bench;
use crate::shell::Run;
use crate::{setup, site};

pub(super) fn measure(bench: &mut Bench) -> Result<()> {
    let shell = &mut bench.shell;
    let chromium = setup::chromium(shell)?;
    site::build(shell)?;
    let program = bench.settings.pathfold.clone().unwrap_or_else(|| shell.pathfold("release"));
    let mut script = shell.command("npm run --silent bench");
    script.current_dir(shell.www()).env("PATHFOLD_DIST", shell.dist());
    script.env("PATHFOLD_CHROMIUM", chromium).env("PATHFOLD_CLI", program).run()
}
