//! Several files, and the library.

use pathfold_front::{Compiled, Config};
use pathfold_ir::Program;

use crate::{build, build_with, messages, program};

fn link(first: &str, second: &str) -> Compiled {
    build_with(&[("a.c", first), ("b.c", second)], &Config::default())
}

fn functions(program: &Program) -> Vec<String> {
    let show = |function: &pathfold_ir::Function| {
        program.types.declare(function.ty, &function.name) + if function.body.is_some() { " {}" } else { ";" }
    };
    program.functions.values().map(show).collect()
}

#[test]
fn static_names_stay_apart_and_external_ones_meet() {
    let text = "static int own; int shared; static void f(void) {} inline void both(void) {}";
    let program = program(link(text, &format!("{text} extern void both(void); int shared = 1;")));
    let globals: Vec<_> = program.globals.values().map(|global| global.name.as_deref().unwrap()).collect();
    assert_eq!(globals, ["own", "shared", "own"]);
    assert_eq!(functions(&program), ["void f(void) {}", "void both(void) {}", "void f(void) {}"]);
}

#[test]
fn two_definitions_are_an_error() {
    assert_eq!(messages(&link("void f(void) {}", "void f(void) {}")), ["error `f`: 'f' is defined twice"]);
    assert_eq!(messages(&link("int a = 1;", "int a = 1;")), ["error `a`: 'a' is defined twice"]);
    assert_eq!(
        messages(&link("int a;", "void a(void) {}")),
        ["error `a`: another file has a variable named 'a'"]
    );
}

#[test]
fn a_structure_that_two_files_define_alike_is_one_type() {
    let types = |second| {
        let program = program(link("struct s { struct s *next; } a;", second));
        program.globals.values().map(|global| global.ty).collect::<Vec<_>>()
    };
    assert!(matches!(types("struct s { struct s *next; } b;")[..], [a, b] if a == b));
    assert!(matches!(types("struct s { long next; } b;")[..], [a, b] if a != b));
}

#[test]
fn only_the_library_functions_in_use_are_kept() {
    let program = program(build("#include <stdio.h>\n#include <stdlib.h>\nvoid *f(void) { return fopen; }"));
    assert_eq!(functions(&program), ["void *f(void) {}", "struct _IO_FILE *fopen(char *, char *);"]);
}

#[test]
fn known_functions_need_no_header() {
    let compiled = build(
        "void f(void) { __VERIFIER_nondet_uchar(); nondet_long(); klee_assert(1); __builtin_malloc(1); }",
    );
    assert_eq!(messages(&compiled), [""; 0]);
    let expected = [
        "unsigned char __VERIFIER_nondet_uchar(void);",
        "long nondet_long(void);",
        "void __pathfold_assert(int, char *);",
        "void *malloc(unsigned long);",
    ];
    assert_eq!(functions(&program(compiled))[1..], expected);
}

#[test]
fn the_programs_own_declarations_win_over_the_library() {
    let text = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>
        typedef int uint; typedef enum { false, true } bool; struct timeval { uint ticks; }; int index;
        int getline(char *line) { return index; }
        void qsort(int *array) { link(array); }
        int link(int *array) { return 0; }";
    assert_eq!(
        functions(&program(build(text))),
        ["int getline(char *) {}", "void qsort(int *) {}", "int link(int *) {}"]
    );
}

#[test]
fn the_runtime_is_linked_on_demand() {
    let program = program(build("#include <stdlib.h>\nvoid *f(void) { return qsort; }"));
    assert!(program.is_built_in(program.functions[program.definition("qsort").unwrap()].span));
    assert!(program.definition("bsearch").is_none());
}

#[test]
fn threads_and_atomics_need_no_includes() {
    let compiled = build(
        "pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; sem_t free_slots; _Atomic int count;
        void *work() { sem_wait(&free_slots); atomic_fetch_add(&count, 1); return 0; }",
    );
    let expected = [
        "warning `pthread_mutex_t`: 'pthread_mutex_t' needs <pthread.h>, which is taken as included",
        "warning `sem_t`: 'sem_t' needs <semaphore.h>, which is taken as included",
        "warning `atomic_fetch_add`: 'atomic_fetch_add' is used without its header",
    ];
    assert_eq!(messages(&compiled), expected);
    assert!(program(compiled).to_string().contains("__pathfold_atomic_begin(5)"));
}
