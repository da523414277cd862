//! Definitions of the functions that have no body, each giving its part of a witness.

use pathfold_ir::{Function, Program, Signature, Type};
use pathfold_wire::{Finding, Input};

use super::{comment, string_literal, values};

/// What the built-in headers' assertions call. The system has an `assert` of its own, but no `klee_assert`.
const ASSERT: &str = "__pathfold_assert";
const HARNESS_PREFIXES: [&str; 7] =
    ["klee_", "__VERIFIER_", "__CPROVER_", "nondet_", "reach_error", "assume_abort_if_not", ASSERT];
const ALLOCATORS: [&str; 6] = ["malloc", "calloc", "realloc", "aligned_alloc", "strdup", "strndup"];
/// The library's functions whose inputs are all in what they return.
const LIBRARY_SOURCES: [&str; 6] = ["rand", "random", "time", "clock", "getpid", "getenv"];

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

const EMPTY_ENVIRONMENT: &str = "__attribute__((constructor)) static void pathfold_empty_environment(void) {
    extern char **environ;
    *environ = 0;
}

";

#[derive(Default)]
pub(super) struct Functions<'a> {
    /// Goes before the user's source.
    pub(super) declarations: String,
    pub(super) definitions: String,
    /// The sources of inputs that the definitions feed.
    pub(super) sources: Vec<&'a str>,
}

pub(super) fn define<'a>(program: &'a Program, finding: &Finding) -> Functions<'a> {
    let mut functions = Functions::default();
    define_callback(finding, &mut functions);
    for (id, function) in program.functions.iter().filter(|(_, function)| function.body.is_none()) {
        let (name, is_built_in) = (function.name.as_str(), program.is_built_in(function.span));
        let is_harness = HARNESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        let inputs: Vec<_> = finding.witness.inputs.iter().filter(|input| input.source == name).collect();
        if name == ASSERT && !program.sources.values().any(|file| file.name.contains("klee.h")) {
            continue;
        } else if is_built_in && is_harness {
            functions.declarations += &format!("{};\n", program.types.declare(function.ty, name));
        } else if is_built_in && (inputs.is_empty() || !LIBRARY_SOURCES.contains(&name)) {
            continue;
        }
        let signature = program.signature(id);
        let stub = Stub { program, function, signature, finding };
        functions.definitions += &stub.definition(&inputs);
        if is_built_in && name == "getenv" {
            functions.definitions += EMPTY_ENVIRONMENT;
        }
        if !matches!(program.types[signature.result], Type::Record(_)) {
            functions.sources.push(name);
        }
    }
    fail_allocations(finding, &mut functions);
    functions
}

/// Macros, since the real allocators are still needed.
fn fail_allocations(finding: &Finding, functions: &mut Functions<'_>) {
    let inputs = finding.witness.inputs.iter().filter(|input| ALLOCATORS.contains(&input.source.as_str()));
    let cases: Vec<_> = inputs.map(returning).collect();
    if cases.is_empty() {
        return;
    }
    functions.declarations += "#include <stdlib.h>\n#include <string.h>\nint pathfold_fails(void);\n";
    for name in ALLOCATORS {
        functions.declarations +=
            &format!("#define {name}(...) (pathfold_fails() ? 0 : {name}(__VA_ARGS__))\n");
    }
    functions.definitions +=
        &format!("int pathfold_fails(void) {{\n{}    return 0;\n}}\n\n", by_call(&cases));
    functions.sources.extend(ALLOCATORS);
}

/// One function stands for all the function pointers that are inputs.
fn define_callback(finding: &Finding, functions: &mut Functions<'_>) {
    const SOURCE: &str = "(*function)";
    let inputs = &finding.witness.inputs;
    if !inputs.iter().any(values::is_function) {
        return;
    }
    let results: Vec<_> = inputs.iter().filter(|input| input.source == SOURCE).collect();
    let ty = results.first().map(|it| it.ty.as_str()).filter(|ty| ["float", "double"].contains(ty));
    let cases: Vec<_> = results.iter().copied().map(returning).collect();
    functions.definitions += &format!(
        "static {} pathfold_callback(void) {{\n{}    return 0;\n}}\n\n",
        ty.unwrap_or("long"),
        by_call(&cases)
    );
    if !results.into_iter().any(values::is_pointer) {
        functions.sources.push(SOURCE);
    }
}

struct Stub<'a> {
    program: &'a Program,
    function: &'a Function,
    signature: &'a Signature,
    finding: &'a Finding,
}

impl Stub<'_> {
    fn definition(&self, inputs: &[&Input]) -> String {
        let (name, types) = (&self.function.name, &self.program.types);
        let (parameters, body) = self.parameters_and_body(inputs);
        let head = types.declare(self.signature.result, &format!("pathfold_{name}({parameters})"));
        let zero = match types[self.signature.result] {
            Type::Void => String::new(),
            _ => format!("    return ({}){{0}};\n", types.name(self.signature.result)),
        };
        format!("{head} PATHFOLD_AS({name});\n{head} {{\n{body}{zero}}}\n\n")
    }

    fn parameters_and_body(&self, inputs: &[&Input]) -> (String, String) {
        let name = self.function.name.as_str();
        let types = &self.program.types;
        let first = self.signature.parameters.first().map_or("int".to_owned(), |&ty| types.name(ty));
        let (parameters, body) = match name {
            ASSERT | "__CPROVER_assert" | "__VERIFIER_assert" | "klee_assert" => (
                format!("{first} pathfold_holds"),
                "    if (!pathfold_holds) __builtin_abort();\n".to_owned(),
            ),
            "reach_error" | "__VERIFIER_error" | "klee_report_error" => {
                (String::new(), "    __builtin_abort();\n".to_owned())
            }
            "klee_make_symbolic" => {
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
            _ => (String::new(), self.results(inputs)),
        };
        (if parameters.is_empty() { "void".to_owned() } else { parameters }, body)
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
                    values::assignment(&format!("pathfold_result{path}"), input, self.finding)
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

fn returning(input: &Input) -> String {
    format!("return {}; {}", values::number(input), comment(&input.name))
}

/// Runs each case in the call of its number.
fn by_call(cases: &[String]) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let cases: String =
        cases.iter().enumerate().map(|(call, case)| format!("    case {call}: {case}")).collect();
    format!("    static int pathfold_calls;\n    switch (pathfold_calls++) {{\n{cases}    }}\n")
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
         __builtin_memcpy(pathfold_to, pathfold_next, pathfold_size);\n    pathfold_next += pathfold_size;\n"
    )
}
