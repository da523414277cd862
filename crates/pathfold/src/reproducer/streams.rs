//! The files of a witness, and its calls on streams that fail or fall short. A macro finds each by its text.

use pathfold_ir::Program;
use pathfold_wire::Input;

use super::functions::Functions;
use super::{Run, string_literal, values};

const CONTENTS: &str = "file";
const LENGTH: &str = "file length";

/// Each function with its header, and its macro. `NAME` is the function, and `CALL` the text of the call.
const MACROS: &[(&str, &str, &str)] = &[
    ("fopen freopen", "stdio.h", OPENS_STREAM),
    ("open creat", "fcntl.h", OPENS_DESCRIPTOR),
    ("read write", "unistd.h", TRANSFERS),
    ("tmpfile", "stdio.h", r#"(...) (pathfold_outcome("tmpfile() fails", 13) ? 0 : NAME())"#),
    (
        "ferror",
        "stdio.h",
        r#"(...) (pathfold_outcome("ferror(" #__VA_ARGS__ ") finds an error", 0) || NAME(__VA_ARGS__))"#,
    ),
];
const OPENS_STREAM: &str = r#"(first, ...) (pathfold_outcome(CALL " fails", #__VA_ARGS__[1] == 'r' ? 2 : 13) ? 0 : \
    NAME(pathfold_path("the contents of " #first, first), __VA_ARGS__))"#;
const OPENS_DESCRIPTOR: &str = r#"(first, ...) (pathfold_outcome(CALL " fails", 2) ? -1 : \
    NAME(pathfold_path("the contents of " #first, first), __VA_ARGS__))"#;
const TRANSFERS: &str = r#"(first, ...) (pathfold_outcome(CALL " fails", 5) ? -1 : \
    pathfold_outcome(CALL " is short", 0) ? \
    NAME(first, PATHFOLD_FIRST(__VA_ARGS__), pathfold_outcome("the result of " CALL, 0)) : NAME(first, __VA_ARGS__))"#;

const DECLARATIONS: &str = "long pathfold_outcome(const char *, int);
const char *pathfold_path(const char *, const char *);
#define PATHFOLD_FIRST(first, ...) first
";

pub(super) fn arrange(program: &Program, runs: &[Run], functions: &mut Functions) {
    let inputs = || runs.iter().flat_map(|run| &run.witness.inputs);
    let has = |source: &str| inputs().any(|input| input.source == source);
    let calls =
        |name: &str| program.functions.values().any(|it| it.name == name && program.is_built_in(it.span));
    let (mut sources, mut includes, mut macros) = (vec![CONTENTS], String::new(), String::new());
    for (names, header, text) in MACROS {
        let opens_input = |name: &str| has(CONTENTS) && text.contains("pathfold_path") && calls(name);
        for name in names.split(' ').filter(|name| (has(name) && calls(name)) || opens_input(name)) {
            let text = text.replace("CALL", r#""NAME(" #first "," #__VA_ARGS__ ")""#).replace("NAME", name);
            includes += &format!("#include <{header}>\n");
            macros += &format!("#define {name}{text}\n");
            sources.push(name);
        }
    }
    if macros.is_empty() && !inputs().any(values::is_stream) {
        return;
    }
    let (mut tables, mut most) = (String::new(), 0);
    for inputs in runs.iter().map(|run| &run.witness.inputs) {
        let events = inputs.iter().enumerate().filter(|(_, it)| sources.contains(&it.source.as_str()));
        most = most.max(events.clone().count());
        let row = |(index, input): (usize, &Input)| {
            let length =
                inputs.get(index + 1).filter(|next| next.source == LENGTH).map_or("0", |it| &it.value);
            format!("    {{{}, {}}},\n", string_literal(input.name.as_bytes()), fields(input, length))
        };
        tables += &format!("{{\n{}    {{0}},\n}}, ", events.map(row).collect::<String>());
    }
    let own = if runs.len() > 1 { "pathfold_test - 1" } else { "0" };
    functions.declarations += &(includes + DECLARATIONS + &macros);
    functions.support += &format!(
        "static struct pathfold_event {{\n    const char *name;\n    long value;\n    const char *bytes;\n    \
         long length;\n    char is_used, *real, path[32];\n}} pathfold_tables[][{most} + 1] = {{{tables}}};\n\
         #define pathfold_events pathfold_tables[{own}]\n\n{}",
        pathfold_deferred::text!("src/reproducer/streams.c")
    );
    functions.sources.extend(sources.into_iter().chain([LENGTH]).map(str::to_owned));
}

/// The value of a file is a string literal already, in which only a trigraph could be misread.
fn fields(input: &Input, length: &str) -> String {
    let text = input.value.replace('?', "\\?");
    if input.source == CONTENTS { format!("sizeof {text} - 1, {text}, {length}") } else { text }
}
