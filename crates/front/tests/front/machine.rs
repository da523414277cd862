//! Compiling against the machine's headers.

use pathfold_front::{Compiled, Config, Flags};
use pathfold_ir::{Callee, Initial, Op, Program};

use crate::{build, build_with, messages, program};

const HEADERS: &[(&str, &str)] = &[
    ("/inc/only.h", "#define ONLY 7\n"),
    ("/inc/limits.h", "#define PATH_MAX 99\n"),
    ("/inc/stdio.h", "#define __need_size_t\n#include <stddef.h>\n#define BUFSIZ 11\n"),
];

fn compile_with(files: &[(&str, &str)], flags: Flags) -> Compiled {
    let machine_dirs = vec!["/inc".to_owned()];
    let config = Config { lenient: true, machine_dirs, flags: vec![flags], ..Config::default() };
    build_with(&[files, HEADERS].concat(), &config)
}

/// `header` is the machine's `<lib.h>`, which `text` includes first.
#[track_caller]
fn with_header(header: &str, text: &str) -> Program {
    let text = format!("#include <lib.h>\n{text}");
    whole(compile_with(&[("a.c", &text), ("/inc/lib.h", header)], Flags::default()))
}

#[track_caller]
fn whole(compiled: Compiled) -> Program {
    assert_eq!(messages(&compiled), [""; 0]);
    program(compiled)
}

/// The value of `char x`.
fn x(program: &Program) -> u8 {
    let global = program.globals.values().find(|it| it.name.as_deref() == Some("x")).unwrap();
    match global.initial.as_deref().unwrap() {
        [(0, Initial::Bytes(bytes))] => bytes[0],
        other => panic!("{other:?}"),
    }
}

/// What `f` calls, with a `?` for unknown code and a `!` for what does not return.
fn calls(program: &Program) -> String {
    let body = program.functions[program.definition("f").unwrap()].body.as_ref().unwrap();
    let names = body.nodes.values().flat_map(|node| &node.instrs).filter_map(|instr| {
        let Op::Call(call) = &instr.op else { return None };
        let Callee::Direct(callee) = call.callee else { return None };
        let callee = &program.functions[callee];
        let doubt = if callee.body.is_none() && !program.is_built_in(callee.span) { "?" } else { "" };
        Some(format!("{}{doubt}{}", callee.name, if callee.never_returns { "!" } else { "" }))
    });
    Vec::from_iter(names).join(" ")
}

#[test]
fn the_built_in_headers_are_taken_unless_the_machines_leave_out_less() {
    let size = |other| {
        let files = [("a.c", "#include <stdio.h>\nchar x = BUFSIZ == 11 ? 1 : 2;"), ("b.c", other)];
        x(&program(compile_with(&files, Flags::default())))
    };
    assert_eq!(size("int y;"), 2);
    assert_eq!(size("#include <only.h>"), 1);
    assert_eq!(size("#include <nowhere.h>\nint f(void) { return undeclared + g(); }"), 2);
    assert_eq!(size("#include <only.h>\n#include <nowhere.h>"), 1);
}

#[test]
fn the_compilers_headers_work_with_the_machines() {
    let text = "#include <stdio.h>\ntypedef char ptrdiff_t;\n#include <limits.h>\n#include <stdbool.h>\n\
                char x = PATH_MAX + CHAR_BIT + sizeof(size_t) + sizeof(ptrdiff_t) + true;";
    assert_eq!(x(&with_header("", text)), 99 + 8 + 8 + 1 + 1);
    let aligned = "#include <stddef.h>\nchar x = _Alignof(max_align_t);";
    assert_eq!([x(&with_header("", aligned)), x(&whole(build(aligned)))], [16, 16]);
}

#[test]
fn flags_order_the_search_as_gcc_does() {
    let files = [
        ("a.c", "#include <only.h>\n#include <last.h>\n#include \"q.h\"\nchar x = FIRST + ONLY + LAST + Q;"),
        ("first.h", "#if defined __STRICT_ANSI__ && !defined __linux__\n#define FIRST 100\n#endif"),
        ("quoted/only.h", "#error only for quotes"),
        ("quoted/q.h", "#define Q 1"),
        ("lib/only.h", "#ifdef WRAPPED\n#error twice\n#endif\n#define WRAPPED\n#include_next <only.h>"),
        ("after/only.h", "#error too late"),
        ("after/last.h", "#define LAST 10"),
    ];
    let mut flags = Flags::default();
    flags.include_dirs = ["/inc", "lib", "./lib/"].map(String::from).into();
    (flags.quote_dirs, flags.after_dirs) = (vec!["quoted".into()], vec!["after".into()]);
    (flags.includes, flags.undefines) = (vec!["first.h".into()], vec!["__linux__".into()]);
    flags.standard = Some("c99".into());
    assert_eq!(x(&whole(compile_with(&files, flags))), 118);
}

#[test]
fn only_the_declarations_that_are_needed_are_read() {
    let header = "_Float16 odd(unknown_t);\n\
        typedef struct node node_t;\n\
        struct __attribute__((packed)) node { char c; int n; enum { A = 2, B } kind; };\n\
        struct node;\n\
        typedef int number, (*pointer)(number n), triple[3];\n\
        extern number (named)(pointer p), other;\n\
        typedef struct hidden hidden_t;\n\
        static inline int twice(int);\n\
        static inline int four(int n) { return twice(twice(n)); }\n\
        static inline int twice(int n) { return 2 * n; }\n";
    let text = "char x = sizeof(node_t) + B + sizeof(triple) + sizeof other;\n\
        int g(struct hidden *);\nint g(struct hidden *p) { return !p; }\n\
        int f(void) { return four(named(0)); }";
    let program = with_header(header, text);
    assert_eq!((x(&program), &*calls(&program)), (9 + 3 + 12 + 4, "named? four"));
    let twice = Vec::from_iter(program.functions.values().filter(|it| it.name == "twice"));
    assert!(matches!(twice[..], [it] if it.body.is_some() && program.is_built_in(it.span)));
}

#[test]
fn a_mere_declaration_of_a_tag_keeps_the_librarys_structure() {
    assert_eq!(x(&whole(build("#include <time.h>\nstruct tm;\nchar x = sizeof(struct tm);"))), 56);
}

#[test]
fn only_what_is_known_of_the_c_library_counts_as_the_librarys() {
    let header = "int sscanf(const char *, const char *, ...) __asm__(\"__isoc99_sscanf\");\n\
        int fputs_unlocked(const char *, void *), open64(const char *, int, ...), tcflush(int, int);\n\
        extern __inline __attribute__((__gnu_inline__)) int atoi(const char *s) { return __builtin_odd(s); }\n\
        void event_free(void *), read64(void), panic(void) __attribute__((__noreturn__));\n\
        typedef union { struct a *a; struct b *b; } address __attribute__((__transparent_union__));\n\
        int bind(int, address, unsigned);\n";
    let text = "void f(char *s) { sscanf(s, s); fputs_unlocked(s, s); open64(s, 0); tcflush(0, 0); atoi(s);\n\
                bind(0, (struct b *)s, 0); event_free(s); read64(); panic(); }";
    let program = with_header(header, text);
    assert_eq!(calls(&program), "sscanf fputs open tcflush atoi bind event_free? read64? panic?!");
    assert_eq!(program.definition("atoi"), None);
}

#[test]
fn error_exits_unless_its_status_is_0_or_it_is_the_programs_own() {
    let calls_of = |body: &str| {
        calls(&with_header("", &format!("void error(int, int, const char *, ...);\nvoid f(int n) {body}")))
    };
    assert_eq!(calls_of("{ error(0, n, \"\"); }"), "error");
    assert_eq!(calls_of("{ error(1, n, \"\"); }"), "error exit!");
    assert_eq!(calls_of("{ error(n++, 0, \"\"); f(n); }"), "error exit! f");
    assert_eq!(calls_of("{ error(1, n, \"\"); }\nvoid error(int s, int e, const char *f, ...) {}"), "error");
}

#[test]
fn assembly_is_unknown_code_that_may_write_its_outputs() {
    let text = "int g(void);\nint f(void) { int n = 0; __asm__(\"mov\" : [to] \"=r\"(n) : \"r\"(g()) : \"cc\"); return n; }";
    let program = whole(compile_with(&[("a.c", text)], Flags::default()));
    assert_eq!(calls(&program), "g? inline assembly?");
    let slots = &program.functions[program.definition("f").unwrap()].body.as_ref().unwrap().slots;
    let n = slots.values().find(|it| it.name.as_deref() == Some("n")).unwrap();
    assert_eq!(n.storage, pathfold_ir::Storage::Object);
}
