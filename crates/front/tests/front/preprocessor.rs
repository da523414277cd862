//! Macros, conditions and includes.

use pathfold_front::Config;
use pathfold_ir::{Initial, Program};

use crate::{build, build_with, messages, program};

fn string(program: &Program) -> String {
    let global = program.globals.values().find(|global| global.name.as_deref() == Some("result")).unwrap();
    let Some([(0, Initial::Bytes(bytes))]) = global.initial.as_deref() else { panic!("{global:?}") };
    String::from_utf8_lossy(&bytes[..bytes.len() - 1]).into_owned()
}

/// `definitions` are separated by `|`.
#[track_caller]
fn check(definitions: &str, input: &str, expected: &str) {
    let definitions: String = definitions.split('|').map(|it| format!("#define {it}\n")).collect();
    let text = format!(
        "#define QUOTE(...) #__VA_ARGS__\n#define SHOW(...) QUOTE(__VA_ARGS__)\n{definitions}char result[] = SHOW({input});"
    );
    assert_eq!(string(&program(build(&text))), expected);
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check("a a b|b a", "a b", "a a a b");
    check("id(x) x|loop id(loop)", "id(id)(1) loop", "id(1) loop");
    check("call(x) x * next|next(x) call(x)", "call(2)(9)", "2 * 9 * next");
    check("f(x) [x]|g f", "g g (1) f", "f [1] f");
}

#[test]
fn operands_of_hash_and_paste_are_not_expanded() {
    check("one 1|cat(a, b) a ## b|xcat(a, b) cat(a, b)", "cat(one, 2) xcat(one, 2) cat(o, ne)", "one2 12 1");
    check(
        "cat(a, b, c) a ## b ## c",
        "cat(,,) cat(1,,3) cat(,2,) cat(x y,,z w) cat(<,<,=)",
        "13 2 x yz w <<=",
    );
    check("s(x) #x", r#"s(  a  +b "\n" '"' )"#, r#""a +b \"\\n\" '\"'""#);
}

#[test]
fn variadic_macros_have_every_form() {
    check("log(f, ...) p(f, ## __VA_ARGS__)", "log(1) log(1, 2, 3)", "p(1) p(1, 2, 3)");
    check("log(f, rest...) p(rest)", "log(1, (2, 3), 4)", "p((2, 3), 4)");
    check("none|o(a, ...) a __VA_OPT__(+ (__VA_ARGS__))", "o(1) o(1, none) o(1, 2)", "1 1 1 + (2)");
}

#[test]
fn dynamic_macros_follow_the_place_of_use() {
    check("here __LINE__", "here __COUNTER__ __COUNTER__ __FILE__", "4 0 1 \"a.c\"");
    check("x\n# 40 \"b.c\" 2", "__LINE__ __FILE__", "40 \"b.c\"");
    check("x 1\n#pragma push_macro(\"x\")\n#undef x\n_Pragma(\"pop_macro(\\\"x\\\")\")", "x", "1");
}

#[test]
fn conditions_compute_in_the_widest_types() {
    let truths = [
        "-1 > 0u && -1 < 0 && 0xffffffff > -1 && 1 << 40 > 1 << 39",
        "1 + 2 * 3 == 7 && 7 / 2 % 2 && (0 ? 1 / 0 : 2) == 2 && (1 || 1 / 0)",
        "defined A && defined(A) && !defined B && A == 3 && B == 0 && '\\377' < 0",
        "__has_include(<stdio.h>) && !__has_include(\"none.h\")",
    ];
    for truth in truths {
        let text = format!(
            "#define A 3\n#if !({truth})\n#if it's\n#else\n#endif\n#error no\n#elif {truth}\nint yes;\n#else\n#error no\n#endif"
        );
        assert_eq!(program(build(&text)).globals.len(), 1, "{truth}");
    }
}

#[test]
fn includes_search_in_the_compilers_order() {
    let files = [
        (
            "src/a.c",
            "#include \"x.h\"\n#include \"../src/x.h\"\n#define H <limits.h>\n#include H\nchar result[] = X Y OPTION;\nint i[INT_MAX > 0];",
        ),
        ("src/x.h", "#pragma once\nint once = 1;\n#define X \"beside \""),
        ("inc/x.h", "#error not this one"),
        ("inc/limits.h", "#define Y \"directory \"\n#include_next <limits.h>"),
    ];
    let config = Config {
        include_dirs: vec!["inc".into()],
        defines: vec!["OPTION=\"option\"".into()],
        ..Config::default()
    };
    assert_eq!(string(&program(build_with(&files, &config))), "beside directory option");
}

#[test]
fn an_argument_keeps_its_place_and_the_rest_lies_at_the_use() {
    let error =
        |body| messages(&build(&format!("#define ADD(a, b) ((a) + (b) + {body})\nint i = ADD(1, x);")));
    assert_eq!(error("0"), ["error `x`: 'x' is not declared"]);
    assert_eq!(error("@"), ["error `ADD(1, x)`: '@' has no meaning in C"]);
}

#[test]
fn every_built_in_declaration_compiles() {
    let mut folders = vec![std::path::PathBuf::from("include")];
    while let Some(path) = folders.pop() {
        let Ok(text) = std::fs::read_to_string(&path) else {
            folders.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        };
        // Naming a function keeps its declaration, and links the runtime's definition.
        let heads = text.lines().filter(|line| line.ends_with(");") && line.starts_with(char::is_alphabetic));
        let names = heads
            .filter(|line| !line.starts_with("typedef"))
            .filter_map(|line| line.split('(').next()?.rsplit([' ', '*']).next());
        let uses: String = names.map(|name| format!("(void){name};")).collect();
        let header = path.strip_prefix("include").unwrap().display();
        assert_eq!(
            messages(&build(&format!("#include <{header}>\nvoid test(void) {{ {uses} }}"))),
            [""; 0],
            "{header}"
        );
    }
}
