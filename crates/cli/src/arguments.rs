//! The commands and their options. The comments here are the help text.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum, ValueHint};
use pathfold::{Coverage, Kind, Merge, OnFault, Options, SearchOrder};

const EXAMPLES: &str = "\
Examples:
  pathfold check main.c list.c -I include     Explore every input
  pathfold check sum.c --entry sum            Start in a function, whose parameters are the inputs
  pathfold compare right.c student.c          Find an input on which they differ
  pathfold run main.c < input.txt             Run once, stopping at a fault
  pathfold link main.c                        Make a link to the playground";

const CHECK_EXAMPLES: &str = "\
Exit status: 0 safe, 1 faulty, 2 bad input or usage, 3 unknown.
Z3 is the program named by PATHFOLD_Z3, else `z3` on the PATH. It starts only when a query needs it.

Examples:
  pathfold check main.c -DN=8 --loop-bound 100
  pathfold check main.c --no-check memory-leak,signed-overflow
  pathfold check main.c --search concolic --seed input.txt
  pathfold check main.c --format sarif > pathfold.sarif
  pathfold check main.c --paths --smtlib queries.smt2
  pathfold check main.c --reproducers out --tests out --lcov lcov.info";

const RUN_EXAMPLES: &str = "\
Exit status: the program's own; 134 if a fault ends it; 125 if it needs something that is not modelled;
2 if it does not compile.

Examples:
  pathfold run main.c -- first second < input.txt
  pathfold run main.c --input out/test-0001.json";

/// Finds the inputs that break a C program, by symbolic execution with path merging.
#[derive(Parser)]
#[command(name = "pathfold", version, after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Explore all inputs, and report each fault with an input that triggers it
    #[command(after_help = CHECK_EXAMPLES, args_override_self = true)]
    Check(CheckArguments),
    /// Run the program once, with its own stdin, stdout and exit status
    #[command(after_help = RUN_EXAMPLES, args_override_self = true)]
    Run(RunArguments),
    /// Find an input on which a submission differs from a reference, or prove that there is none
    #[command(after_help = crate::compare::EXAMPLES, args_override_self = true)]
    Compare(crate::compare::CompareArguments),
    /// What `compare` runs for each submission
    #[command(hide = true)]
    CompareJob,
    /// Confirm or refute the reports of a static analyzer
    #[command(after_help = crate::triage::EXAMPLES, args_override_self = true)]
    Triage(crate::triage::TriageArguments),
    /// Print a permalink's fragment, to put after the playground's address
    #[command(args_override_self = true)]
    Link(LinkArguments),
    /// Print a script that completes pathfold's options in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct CheckArguments {
    #[command(flatten)]
    pub(crate) program: ProgramArguments,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,
    /// Write a C file for each finding, which shows the fault under a compiler's sanitizers
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) reproducers: Option<PathBuf>,
    /// Write a small suite that takes every reachable branch, with a C driver, and report its coverage
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) tests: Option<PathBuf>,
    /// Write the coverage of that suite as an lcov tracefile, and report it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) lcov: Option<PathBuf>,
    /// Print each path's condition. Paths are then not merged, unless --merge is given
    #[arg(long)]
    pub(crate) paths: bool,
    /// Write the solver's queries as an SMT-LIB script; `-` prints it, and the report goes to standard error
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) smtlib: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) analysis: AnalysisArguments,
}

#[derive(Args)]
pub(crate) struct RunArguments {
    #[command(flatten)]
    pub(crate) program: ProgramArguments,
    /// Take all inputs from a test that `check --tests` wrote, or from one finding of a JSON report
    #[arg(long, value_name = "JSON", conflicts_with = "arguments")]
    pub(crate) input: Option<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    pub(crate) arguments: Vec<String>,
}

#[derive(Args)]
pub(crate) struct LinkArguments {
    #[command(flatten)]
    pub(crate) program: ProgramArguments,
    #[command(flatten)]
    pub(crate) pairing: crate::link::PairingArguments,
    #[command(flatten)]
    pub(crate) analysis: AnalysisArguments,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(Args)]
pub(crate) struct ProgramArguments {
    /// The C files of one program; `-` is standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    compiler: CompilerArguments,
}

#[derive(Args)]
pub(crate) struct CompilerArguments {
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_dirs: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
}

impl ProgramArguments {
    pub(crate) fn options(&self) -> Options {
        self.compiler.options()
    }
}

impl CompilerArguments {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.include_dirs.clone_from(&self.include_dirs);
        options.defines.clone_from(&self.defines);
        options
    }
}

#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub(crate) struct AnalysisArguments {
    /// Start in this function [default: main, or else each function that no other calls]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Start in every function that is not static, even beside a main
    #[arg(long, conflicts_with = "entry")]
    all_entries: bool,
    /// Where paths are merged; every mode finds the same faults [default: values]
    #[arg(long, value_name = "MODE", value_parser = one_of(Merge::ALL, Merge::name))]
    pub(crate) merge: Option<Merge>,
    /// The order in which paths are explored [default: deepening, or concolic with --seed]
    #[arg(long, value_name = "ORDER", value_parser = one_of(SearchOrder::ALL, SearchOrder::name))]
    search: Option<SearchOrder>,
    /// Where concolic search starts: a test or a finding as JSON, or else the program's stdin. It also picks
    /// the order of a random search
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    seed: Option<PathBuf>,
    /// With `branches`, skip what leads to no new branch, which makes the run incomplete
    #[arg(long, value_name = "GOAL", value_parser = one_of(Coverage::ALL, Coverage::name))]
    #[arg(default_value_t = Options::default().coverage)]
    coverage: Coverage,
    /// With `continue`, do the part of an overflowing write that is in bounds, and go on
    #[arg(long, value_name = "ACTION", value_parser = one_of(OnFault::ALL, OnFault::name))]
    #[arg(default_value_t = Options::default().on_fault)]
    on_fault: OnFault,
    /// Switch a check off; signed overflow then wraps, and uninitialised values are inputs
    #[arg(long, value_name = "KIND", value_parser = one_of(Kind::ALL, Kind::name), value_delimiter = ',')]
    no_check: Vec<Kind>,
    /// Every allocation may return null, not only one whose result is tested
    #[arg(long)]
    malloc_may_fail: bool,
    /// The size of the program's stack
    #[arg(long, value_name = "BYTES", default_value_t = Options::default().stack_size)]
    stack_size: u64,
    /// Also explore the schedules of threads that differ only in the order of independent operations
    #[arg(long)]
    no_reduction: bool,

    /// Forking iterations of one loop, or forking levels of one recursion [default: fitted to the program]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    loop_bound: Option<u32>,
    /// Times that a thread is stopped while it could go on [default: any number]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_preemptions: Option<u32>,
    /// Steps of the search within the usual bounds, and of each other stage
    #[arg(long, value_name = "N", default_value_t = Options::default().max_steps, help_heading = "Budgets")]
    max_steps: u64,
    /// Stop and report what was found; 0 means never
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout, help_heading = "Budgets")]
    timeout: u32,

    /// Explore only the inputs that meet this condition in C, on parameters or on variables that are read; may repeat
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Inputs")]
    assume: Vec<String>,
    /// Each read finds what its format asks for, unless the program tests its result; files open
    #[arg(long, help_heading = "Inputs")]
    valid_input: bool,
    /// Arguments in argv, after the program's name [default: fitted to the program]
    #[arg(long, value_name = "N", help_heading = "Inputs")]
    max_args: Option<u32>,
    /// Characters in an argument, an environment variable or a `char *` parameter [default: fitted to the
    /// program]
    #[arg(long, value_name = "N", help_heading = "Inputs")]
    max_string: Option<u32>,
    /// Elements behind a pointer parameter [default: fitted to the program]
    #[arg(long, value_name = "N", help_heading = "Inputs")]
    max_elements: Option<u32>,
    /// Objects in a chain of pointers from a parameter, such as the nodes of a list [default: fitted to the
    /// program]
    #[arg(long, value_name = "N", help_heading = "Inputs")]
    max_links: Option<u32>,
    /// A pointer parameter may be null even if the function never tests it
    #[arg(long, help_heading = "Inputs")]
    null_parameters: bool,
    /// Pointer parameters may point to the same object
    #[arg(long, help_heading = "Inputs")]
    alias_parameters: bool,
    /// Calls in a sequence, for functions that share globals [default: fitted to the program]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Inputs")]
    max_calls: Option<u32>,
}

impl AnalysisArguments {
    pub(crate) fn added_to(&self, mut options: Options) -> Result<Options> {
        options.search =
            self.search.unwrap_or(if self.seed.is_some() { SearchOrder::Concolic } else { options.search });
        let takes_seed = matches!(options.search, SearchOrder::Concolic | SearchOrder::Random);
        ensure!(
            takes_seed || self.seed.is_none(),
            "--seed needs --search concolic or random, not {}",
            options.search
        );
        options.seed = self.seed.as_deref().map(crate::sources::read_seed).transpose()?;
        options.entry.clone_from(&self.entry);
        options.merge = self.merge.unwrap_or(options.merge);
        options.coverage = self.coverage;
        options.on_fault = self.on_fault;
        options.no_check.clone_from(&self.no_check);
        options.malloc_may_fail = self.malloc_may_fail;
        options.stack_size = self.stack_size;
        options.loop_bound = self.loop_bound.unwrap_or(Options::FITTED);
        options.reduction = !self.no_reduction;
        options.max_preemptions = self.max_preemptions.unwrap_or(Options::FITTED);
        options.max_steps = self.max_steps;
        options.timeout = self.timeout;
        options.max_args = self.max_args.unwrap_or(Options::FITTED);
        options.max_string = self.max_string;
        options.max_elements = self.max_elements.unwrap_or(Options::FITTED);
        options.max_links = self.max_links.unwrap_or(Options::FITTED);
        options.null_parameters = self.null_parameters;
        options.alias_parameters = self.alias_parameters;
        options.max_calls = self.max_calls.unwrap_or(Options::FITTED);
        options.all_entries = self.all_entries;
        options.assume.clone_from(&self.assume);
        options.valid_input = self.valid_input;
        Ok(options)
    }
}

/// Parses one of the library's enums, and lists its names in the help and the completions.
pub(crate) fn one_of<T>(all: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = String> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse())
}
