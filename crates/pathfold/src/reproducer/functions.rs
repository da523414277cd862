//! Definitions of the functions that have no body, each giving its part of a witness.

use pathfold_ir::{Function, Program, Signature, Type};
use pathfold_libc::paired::is_undefined;
use pathfold_wire::{Input, Kind};

use super::{Run, by_run, comment, failures, streams, string_literal, values, writes};

/// What the built-in headers' assertions call. The system has an `assert` of its own, but no `klee_assert`.
const ASSERT: &str = "__pathfold_assert";
const HARNESS_PREFIXES: [&str; 8] =
    ["klee_", "__VERIFIER_", "__CPROVER_", "nondet_", "reach_error", "assume", "unknown", ASSERT];
const ERROR_CALLS: [&str; 2] = ["reach_error", "__VERIFIER_error"];
/// The library's functions whose inputs are all in what they return.
const LIBRARY_SOURCES: [&str; 12] = [
    "rand", "random", "lrand48", "time", "clock", "getpid", "getppid", "getuid", "geteuid", "getgid",
    "isatty", "getenv",
];

/// A variable is an input the first time that it is asked for, unless the program has set it. The
/// environment that the reproducer is started in does not count.
const GETENV: &str = r#"    extern char **environ;
    static char pathfold_asked[256][256], *pathfold_values[256];
    static int pathfold_known;
    if (pathfold_name) {
        unsigned long pathfold_length = __builtin_strlen(pathfold_name);
        for (char **pathfold_at = environ; pathfold_at && *pathfold_at; pathfold_at++)
            if (!__builtin_strncmp(*pathfold_at, pathfold_name, pathfold_length) && (*pathfold_at)[pathfold_length] == '=')
                return *pathfold_at + pathfold_length + 1;
        for (int pathfold_at = 0; pathfold_at < pathfold_known; pathfold_at++)
            if (!__builtin_strncmp(pathfold_asked[pathfold_at], pathfold_name, 255))
                return pathfold_values[pathfold_at];
        __builtin_strncpy(pathfold_asked[pathfold_known], pathfold_name, 255);
        return pathfold_values[pathfold_known++] = pathfold_getenv(0);
    }
INPUTS"#;

/// Without AddressSanitizer, only null is known to be invalid.
const IS_ACCESSIBLE: &str = "    extern void *__asan_region_is_poisoned(void *, unsigned long) __attribute__((weak));
    return pathfold_at && !(__asan_region_is_poisoned && __asan_region_is_poisoned(pathfold_at, pathfold_size));
";

const EMPTY_ENVIRONMENT: &str = "__attribute__((constructor)) static void pathfold_empty_environment(void) {
    extern char **environ;
    *environ = 0;
}

";

#[derive(Default)]
pub(super) struct Functions {
    /// Goes before the user's source.
    pub(super) declarations: String,
    /// Goes after it, before all else.
    pub(super) support: String,
    pub(super) definitions: String,
    /// The sources of inputs that the definitions feed.
    pub(super) sources: Vec<String>,
    /// For the compiler, each after a space.
    pub(super) flags: &'static str,
}

pub(super) fn define(program: &Program, runs: &[Run]) -> Functions {
    let mut functions = Functions::default();
    define_callback(program, runs, &mut functions);
    for (id, function) in program.functions.iter().filter(|(_, function)| function.body.is_none()) {
        let (name, is_built_in) = (function.name.as_str(), program.is_built_in(function.span));
        let is_harness = HARNESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        // A preprocessed file declares the library's functions by itself.
        let is_in_library =
            is_built_in || !(is_harness || is_undefined(program, id) || program.is_namesake(id));
        let has_inputs = runs.iter().any(|run| !run.inputs_from(name).is_empty());
        if name == ASSERT && !program.sources.values().any(|file| file.name.contains("klee.h")) {
            continue;
        } else if is_built_in && is_harness {
            functions.declarations += &format!("{};\n", program.types.declare(function.ty, name));
        } else if is_in_library && (!has_inputs || !LIBRARY_SOURCES.contains(&name)) {
            continue;
        }
        let signature = program.signature(id);
        functions.definitions += &definition(program, function, signature, runs);
        if is_built_in && name == "getenv" {
            functions.definitions += EMPTY_ENVIRONMENT;
        }
        if !matches!(program.types[signature.result], Type::Record(_)) {
            functions.sources.push(name.to_owned());
        }
    }
    watch_error_calls(program, runs, &mut functions);
    failures::arrange(program, runs, &mut functions);
    streams::arrange(program, runs, &mut functions);
    functions
}

/// A call of `reach_error` is the fault, whatever body the program gives it.
fn watch_error_calls(program: &Program, runs: &[Run], functions: &mut Functions) {
    let defined = ERROR_CALLS.into_iter().filter(|name| program.definition(name).is_some());
    let tests: Vec<_> = defined.map(|name| format!("pathfold_callee == (void *){name}")).collect();
    if runs.iter().any(|run| run.kind == Some(Kind::Assertion)) && !tests.is_empty() {
        functions.flags = " -finstrument-functions";
        functions.definitions += &format!(
            "__attribute__((no_instrument_function))\n\
             void __cyg_profile_func_enter(void *pathfold_callee, void *pathfold_caller) {{\n    \
             if ({}) __builtin_abort();\n}}\n\n",
            tests.join(" || ")
        );
    }
}

/// One function stands for all the function pointers that are inputs.
fn define_callback(program: &Program, runs: &[Run], functions: &mut Functions) {
    const SOURCE: &str = "(*function)";
    if !runs.iter().flat_map(|run| &run.witness.inputs).any(values::is_function) {
        return;
    }
    let results: Vec<_> = runs.iter().flat_map(|run| run.inputs_from(SOURCE)).collect();
    let ty = results.first().map(|it| it.ty.as_str()).filter(|ty| ["float", "double"].contains(ty));
    let (parameters, body) = for_all_runs(runs, |run| {
        let cases: Vec<_> = run.inputs_from(SOURCE).into_iter().map(returning).collect();
        let writes = writes::of(SOURCE, &program.types, None, run);
        (writes.parameters.unwrap_or_default(), writes.code + &by_call(&cases))
    });
    functions.definitions += &format!(
        "static {} pathfold_callback({parameters}) {{\n{body}    return 0;\n}}\n\n",
        ty.unwrap_or("long")
    );
    if !results.into_iter().any(values::is_pointer) {
        functions.sources.push(SOURCE.to_owned());
    }
}

/// The parameters and the body of a function, from those that each run needs.
fn for_all_runs(runs: &[Run], each: impl Fn(&Run) -> (String, String)) -> (String, String) {
    let (parameters, bodies): (Vec<_>, Vec<_>) = runs.iter().map(each).unzip();
    let longest = parameters.into_iter().max_by_key(String::len).filter(|it| !it.is_empty());
    (longest.unwrap_or_else(|| "void".to_owned()), by_run(bodies))
}

fn definition(program: &Program, function: &Function, signature: &Signature, runs: &[Run]) -> String {
    let (name, types) = (&function.name, &program.types);
    let (parameters, body) = for_all_runs(runs, |run| {
        Stub { program, function, signature, run }.parameters_and_body(&run.inputs_from(name))
    });
    let head = types.declare(signature.result, &format!("pathfold_{name}({parameters})"));
    let zero = match types[signature.result] {
        Type::Void => String::new(),
        _ => format!("    return ({}){{0}};\n", types.name(signature.result)),
    };
    format!("{head} PATHFOLD_AS({name});\n{head} {{\n{body}{zero}}}\n\n")
}

struct Stub<'a> {
    program: &'a Program,
    function: &'a Function,
    signature: &'a Signature,
    run: &'a Run<'a>,
}

impl Stub<'_> {
    fn parameters_and_body(&self, inputs: &[&Input]) -> (String, String) {
        let name = self.function.name.as_str();
        let types = &self.program.types;
        let first = self.signature.parameters.first().map_or("int".to_owned(), |&ty| types.name(ty));
        match name {
            ASSERT | "__CPROVER_assert" | "__VERIFIER_assert" | "klee_assert" => (
                format!("{first} pathfold_holds"),
                "    if (!pathfold_holds) __builtin_abort();\n".to_owned(),
            ),
            "reach_error" | "__VERIFIER_error" | "klee_report_error" | "klee_abort" => {
                (String::new(), "    __builtin_abort();\n".to_owned())
            }
            _ if name.starts_with("klee_get_value") => {
                (format!("{first} pathfold_value"), "    return pathfold_value;\n".to_owned())
            }
            "klee_check_memory_access" => (
                "const volatile char *pathfold_at, unsigned long pathfold_size".to_owned(),
                "    while (pathfold_size--) *pathfold_at++;\n".to_owned(),
            ),
            "__CPROVER_r_ok" | "__CPROVER_w_ok" | "__CPROVER_rw_ok" => {
                ("void *pathfold_at, unsigned long pathfold_size".to_owned(), IS_ACCESSIBLE.to_owned())
            }
            "klee_make_symbolic" | "__VERIFIER_nondet_memory" | "__CPROVER_havoc_slice" => {
                ("void *pathfold_to, unsigned long pathfold_size".to_owned(), fill(inputs))
            }
            "time" => {
                let store = |it: &&Input| {
                    format!("if (pathfold_to) *pathfold_to = {}; {}", values::number(it), returning(it))
                };
                ("long *pathfold_to".to_owned(), by_call(&inputs.iter().map(store).collect::<Vec<_>>()))
            }
            "getenv" if self.program.is_built_in(self.function.span) => {
                ("const char *pathfold_name".to_owned(), GETENV.replace("INPUTS", &self.results(inputs)))
            }
            _ if self.function.never_returns => (String::new(), "    __builtin_exit(0);\n".to_owned()),
            _ => {
                let writes = writes::of(name, types, Some(self.signature), self.run);
                (writes.parameters.unwrap_or_default(), writes.code + &self.results(inputs))
            }
        }
    }

    fn results(&self, inputs: &[&Input]) -> String {
        let cases: Vec<_> = match self.program.types[self.signature.result] {
            Type::Pointer(_) => self.pointers(inputs),
            Type::Record(_) => Vec::new(),
            _ => inputs.iter().copied().map(returning).collect(),
        };
        by_call(&cases)
    }

    /// The inputs behind a returned pointer have names that continue its name.
    fn pointers(&self, inputs: &[&Input]) -> Vec<String> {
        let mut calls: Vec<(&str, String)> = Vec::new();
        for input in inputs {
            let owner = calls.iter_mut().rev().find_map(|(name, code)| {
                Some((input.name.strip_prefix(*name).filter(|path| path.starts_with(['[', '-']))?, code))
            });
            let assignment = |path| {
                format!(
                    "        {}\n",
                    values::assignment(&format!("pathfold_result{path}"), input, self.run)
                )
            };
            match owner {
                Some((path, code)) => *code += &assignment(path),
                None => calls.push((&input.name, assignment(""))),
            }
        }
        let declaration = self.program.types.declare(self.signature.result, "pathfold_result");
        let cases = calls.iter().map(|(_, code)| {
            format!("{{\n        static {declaration};\n{code}        return pathfold_result;\n    }}\n")
        });
        cases.collect()
    }
}

pub(super) fn returning(input: &Input) -> String {
    format!("return {}; {}", values::number(input), comment(&input.name))
}

/// Runs each case in the call of its number.
pub(super) fn by_call(cases: &[String]) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let cases: String =
        cases.iter().enumerate().map(|(call, case)| format!("    case {call}: {case}")).collect();
    format!(
        "    static int pathfold_calls;\n    switch (__atomic_fetch_add(&pathfold_calls, 1, __ATOMIC_RELAXED)) {{\n{cases}    }}\n"
    )
}

/// The inputs of `klee_make_symbolic` leave no gaps, so all its calls can share one row of bytes.
fn fill(inputs: &[&Input]) -> String {
    let row = |input: &&Input| {
        format!(
            "        {} {}",
            string_literal(&values::bytes(input)),
            comment(&format!("{} = {}", input.name, input.value))
        )
    };
    let rows: String = inputs.iter().map(row).collect();
    format!(
        "    static const char *pathfold_next = \"\"\n{rows}    ;\n    \
         __builtin_memcpy(pathfold_to, __atomic_fetch_add(&pathfold_next, pathfold_size, __ATOMIC_RELAXED), pathfold_size);\n"
    )
}
