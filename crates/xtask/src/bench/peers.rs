//! The tools that Pathfold is compared with.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, ensure};

use super::cases::Case;
use super::juliet::Answer;
use super::{Bench, measure};
use crate::shell::Run;

/// Adds the bounds and taint checkers of Clang 19, starts from `main` as we do, and lets it follow Juliet's
/// loops and chains of calls. Its model of POSIX would hide the taint that `atoi` passes on.
const TUNING: [&str; 7] = [
    "-analyzer-checker=alpha.security.ArrayBoundV2,alpha.unix.cstring.OutOfBounds",
    "-analyzer-checker=alpha.security.taint.GenericTaint",
    "-analyze-function=main",
    "-analyzer-inline-max-stack-depth=10",
    "-analyzer-opt-analyze-headers",
    "-analyzer-config",
    "unroll-loops=true,widen-loops=true,unix.StdCLibraryFunctions:ModelPOSIX=false",
];

/// Text in a warning, and the kind that it reports.
const WARNINGS: [(&str, &str); 18] = [
    ("ArrayBoundV2]", "out-of-bounds"),
    ("cstring.OutOfBounds]", "out-of-bounds"),
    ("NullDereference]", "null-dereference"),
    ("NonNullParamChecker]", "null-dereference"),
    ("cstring.NullArg]", "null-dereference"),
    ("might be NULL", "null-dereference"),
    ("after it is freed", "use-after-free"),
    ("StackAddressEscape]", "use-after-scope"),
    ("free released memory", "double-free"),
    ("not memory allocated by", "invalid-free"),
    ("should not be deallocated", "invalid-free"),
    ("is offset by", "invalid-free"),
    ("garbage", "uninitialized-read"),
    ("uninitialized", "uninitialized-read"),
    ("undefined pointer value", "uninitialized-read"),
    ("DivideZero]", "division-by-zero"),
    ("Potential leak", "memory-leak"),
    ("Potential memory leak", "memory-leak"),
];

pub(super) struct Clang {
    program: PathBuf,
    /// Juliet's `io.c` without the empty functions at its end, whose names the cases use too.
    support: PathBuf,
}

impl Clang {
    pub(super) fn find(bench: &Bench, cases: &[&Case]) -> Result<Option<Self>> {
        let (Some(program), Some(case)) = (bench.peer(&["clang-19", "clang"]), cases.first()) else {
            return Ok(None);
        };
        let support = bench.scratch()?.join("io.c");
        let text = fs::read_to_string(case.support.join("io.c"))?;
        let is_stub = |line: &&str| line.starts_with("void good") || line.starts_with("void bad");
        fs::write(&support, text.lines().filter(|line| !is_stub(line)).collect::<Vec<_>>().join("\n"))?;
        Ok(Some(Self { program, support }))
    }

    /// The analyzer sees one translation unit at a time, so the case's other files are included in its first.
    pub(super) fn analyse(&self, bench: &Bench, case: &Case, half: &str) -> Result<Answer> {
        let analyse = |flag: Option<&str>| {
            let mut command = bench.shell.program(&self.program);
            command.args(["--analyze", "--analyzer-output", "text-minimal", "-DINCLUDEMAIN", half]);
            command.args(TUNING.iter().flat_map(|flag| ["-Xclang", flag])).arg("-I").arg(&case.support);
            command.arg("-include").arg(&self.support);
            for file in &case.files[1..] {
                command.args(flag).arg(file);
            }
            command.arg(&case.files[0]);
            measure::once(command)
        };
        let mut run = analyse(Some("-include"))?;
        // Files that define the same type can only be analysed apart.
        if !run.status.success() {
            run = analyse(None)?;
        }
        ensure!(run.status.success(), "Clang's analyzer failed; --no-peers leaves it out\n{}", run.output);
        let warnings: Vec<_> =
            run.output.lines().filter_map(|line| Some(line.split_once(": warning: ")?.1)).collect();
        let kinds = WARNINGS.iter().filter(|(text, _)| warnings.iter().any(|warning| warning.contains(text)));
        Ok(Answer {
            kinds: kinds.map(|it| it.1.to_owned()).collect(),
            gap: None,
            milliseconds: run.milliseconds,
        })
    }
}

/// Frama-C's abstract interpreter, set up for Code2Inv.
pub(super) struct Eva {
    program: PathBuf,
    header: PathBuf,
}

impl Eva {
    /// Eva prints the name of such a function if it takes a call of it to be reachable.
    const FAILURE: &str = "Frama_C_show_each_failure";

    pub(super) fn find(bench: &Bench) -> Result<Option<Self>> {
        let Some(program) = bench.peer(&["frama-c"]) else { return Ok(None) };
        let (header, failure) = (bench.scratch()?.join("code2inv.h"), Self::FAILURE);
        let text = format!(
            "volatile int any_int;\nvoid {failure}(int);\n#define unknown() any_int\n\
             #define assume(holds) if (holds) {{}} else return 0\n\
             #define assert(holds) if (holds) {{}} else {failure}(0)\n"
        );
        fs::write(&header, text)?;
        Ok(Some(Self { program, header }))
    }

    /// Whether it proves the assertion, and its CPU time in milliseconds.
    pub(super) fn prove(&self, bench: &Bench, file: &Path) -> Result<(bool, f64)> {
        let mut command = bench.shell.program(&self.program);
        command.args(["-eva", "-eva-precision", "5", "-eva-initialized-locals"]);
        command.arg(format!("-cpp-extra-args=-include '{}'", self.header.display())).arg(file);
        let run = measure::once(command)?;
        ensure!(run.status.success(), "Frama-C failed; --no-peers leaves it out\n{}", run.output);
        Ok((!run.output.contains(&format!("{}:", Self::FAILURE)), run.milliseconds))
    }
}

/// KLEE's CPU time in milliseconds, without compiling, if KLEE is on the PATH.
///
/// `KLEE_CC` names a Clang of the LLVM version that KLEE was built with.
pub(super) fn klee(bench: &Bench, source: &str, size: u32) -> Result<Option<f64>> {
    let Some(klee) = bench.peer(&["klee"]) else { return Ok(None) };
    let scratch = bench.scratch()?.join("klee");
    _ = fs::remove_dir_all(&scratch);
    fs::create_dir_all(scratch.join("klee"))?;
    fs::write(
        scratch.join("klee/klee.h"),
        "void klee_make_symbolic(void *, unsigned long, const char *);\n",
    )?;
    let mut compile = bench.shell.program(env::var_os("KLEE_CC").unwrap_or_else(|| "clang".into()).as_ref());
    compile.args(["-O0", "-c", "-emit-llvm", &format!("-DN={size}"), source, "-I"]).arg(&scratch);
    compile.arg("-o").arg(scratch.join("program.bc")).read()?;
    let mut command = bench.shell.program(&klee);
    command.current_dir(&scratch).args(["--search=dfs", "--write-no-tests", "program.bc"]);
    let run = measure::once(command)?;
    ensure!(run.status.success(), "KLEE failed; --no-peers leaves it out\n{}", run.output);
    Ok(Some(run.milliseconds))
}
