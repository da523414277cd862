//! Calls of the library that fail in a witness. They become macros, since the real functions are still needed.

use std::collections::BTreeMap;

use pathfold_ir::Program;
use pathfold_wire::Input;

use super::functions::{Functions, by_call, returning};
use super::{Run, by_run};

const ENOMEM: u8 = 12;

/// The functions that can be made to fail, each group with its header, its result and its `errno`.
const FAILING: &[(&str, &str, &str, u8)] = &[
    ("malloc calloc realloc aligned_alloc", "stdlib.h", "0", ENOMEM),
    ("memalign", "malloc.h", "0", ENOMEM),
    ("posix_memalign", "stdlib.h", "12", ENOMEM),
    ("strdup strndup", "string.h", "0", ENOMEM),
    ("wcsdup", "wchar.h", "0", ENOMEM),
    ("asprintf vasprintf", "stdio.h", "-1", ENOMEM),
];

/// `PATHFOLD_HERE(malloc)` is `malloc`, but for the lines that have a `PATHFOLD_malloc_LINE` of their own.
const BY_LINE: &str = "#define PATHFOLD_SECOND(first, second, ...) second
#define PATHFOLD_PICK(...) PATHFOLD_SECOND(__VA_ARGS__)
#define PATHFOLD_PASTE(name, line) PATHFOLD_PICK(PATHFOLD_##name##_##line, name, ~)
#define PATHFOLD_ON(name, line) PATHFOLD_PASTE(name, line)
#define PATHFOLD_HERE(name) PATHFOLD_ON(name, __LINE__)
";

pub(super) fn arrange(program: &Program, runs: &[Run], functions: &mut Functions) {
    let sets_errno = program.functions.values().any(|it| it.name == "__errno_location");
    let mut macros = String::new();
    for (names, header, result, errno) in FAILING {
        for source in names.split(' ') {
            let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for input in runs.iter().flat_map(|run| run.inputs_from(source)) {
                sites.entry((called(input), line(input))).or_default().push(input);
            }
            functions.sources.extend((!sites.is_empty()).then(|| source.to_owned()));
            sites.retain(|_, inputs| inputs.iter().any(|input| input.value != "0"));
            for (name, line) in sites.into_keys() {
                let site = format!("{name}_{}", line.unwrap_or_default());
                let (fails, call) = (format!("pathfold_fails_{site}"), format!("{name}(__VA_ARGS__)"));
                let failure =
                    if sets_errno { format!("(errno = {errno}, {result})") } else { result.to_string() };
                let failure = if *result == "0" { format!("(void *)(long){failure}") } else { failure };
                functions.declarations += &format!("int {fails}(void);\n");
                functions.declarations += if sets_errno { "#include <errno.h>\n" } else { "" };
                macros += &match line {
                    None => {
                        functions.declarations += &format!("#include <{header}>\n");
                        format!("#define {name}(...) ({fails}() ? {failure} : {call})\n")
                    }
                    Some(_) => format!(
                        "#define {name}(...) PATHFOLD_HERE({name})(__VA_ARGS__)\n\
                         #define PATHFOLD_{site} ~, PATHFOLD_try_{site}\n\
                         #define PATHFOLD_try_{site}(...) ({fails}() ? {failure} : {call})\n"
                    ),
                };
                let body = |run: &Run| {
                    let here = run
                        .inputs_from(source)
                        .into_iter()
                        .filter(|it| (called(it), self::line(it)) == (name, line));
                    by_call(&here.map(returning).collect::<Vec<_>>())
                };
                functions.definitions += &format!(
                    "int {fails}(void) {{\n{}    return 0;\n}}\n\n",
                    by_run(runs.iter().map(body).collect())
                );
            }
        }
    }
    functions.declarations += if macros.contains("PATHFOLD_HERE") { BY_LINE } else { "" };
    functions.declarations += &macros;
}

/// The function that the program calls, which may do its work through another.
fn called(input: &Input) -> &str {
    if input.name.starts_with("reallocarray") { "reallocarray" } else { &input.source }
}

/// Only the allocations that the program tests are listed, so those name their line.
fn line(input: &Input) -> Option<u32> {
    input.name.strip_suffix(" fails")?.rsplit_once(" on line ")?.1.parse().ok()
}
