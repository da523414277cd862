//! Prints the IR of a C program: `cargo run -p pathfold-front --example dump -- [-IDIR] [-DNAME] FILE...`

use std::process::ExitCode;

use pathfold_front::{Config, File, compile};

fn main() -> ExitCode {
    let read =
        |path: &str| std::fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (mut config, mut files) = (Config::default(), Vec::new());
    for argument in std::env::args().skip(1) {
        match argument.split_at_checked(2) {
            Some(("-I", directory)) => config.include_dirs.push(directory.to_owned()),
            Some(("-D", define)) => config.defines.push(define.to_owned()),
            _ => files.push(File { text: read(&argument).expect("the file is readable"), name: argument }),
        }
    }
    let compiled = compile(&files, &config, &read);
    let sources = compiled.program.as_ref().map_or_else(|sources| sources, |program| &program.sources);
    for diagnostic in &compiled.diagnostics {
        let file = &sources[diagnostic.span.file];
        let (line, column) = file.position(diagnostic.span.start);
        eprintln!("{}:{line}:{column}: {:?}: {}", file.name, diagnostic.severity, diagnostic.message);
    }
    compiled.program.map_or(ExitCode::FAILURE, |program| {
        print!("{program}");
        ExitCode::SUCCESS
    })
}
