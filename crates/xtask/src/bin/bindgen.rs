//! The part of the `wasm-bindgen` command line that Trunk uses.
//!
//! The published program also carries a test runner, an HTTP client and a server, which take most of its
//! seven minutes to compile. This one calls the same library.

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.typescript(true).omit_default_module_path(false);
    let mut out_dir = None;
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", _) => {
                println!("wasm-bindgen {}", wasm_bindgen_shared::version());
                return Ok(());
            }
            ("--out-dir", directory) => out_dir = Some(directory.to_owned()),
            ("--out-name", name) => _ = bindgen.out_name(name),
            ("--target", "web") => _ = bindgen.web(true)?,
            ("--target", "no-modules") => _ = bindgen.no_modules(true)?,
            ("--no-typescript", _) => _ = bindgen.typescript(false),
            ("--no-demangle", _) => _ = bindgen.demangle(false),
            ("--keep-debug", _) => _ = bindgen.keep_debug(true),
            _ if argument.starts_with('-') => bail!("unknown option {argument}"),
            _ => _ = bindgen.input_path(&argument),
        }
    }
    bindgen.generate(out_dir.context("--out-dir=DIRECTORY is missing")?)
}
