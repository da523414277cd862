use std::sync::Arc;

use pathfold_front::{Config, File};
use pathfold_ir::{Body, InputPath, NodeId, Operand, Program, SlotId};

use crate::*;

fn compile(source: &str) -> Arc<Program> {
    let file = File { name: "a.c".to_owned(), text: source.to_owned() };
    Arc::new(pathfold_front::compile(&[file], &Config::default(), &|_| None).program.unwrap())
}

fn body(program: &Program) -> &Body {
    program.functions[program.definition("f").unwrap()].body.as_ref().unwrap()
}

fn node(program: &Program, text: &str) -> NodeId {
    body(program).nodes.iter().find(|(_, it)| program.sources.excerpt(it.span).starts_with(text)).unwrap().0
}

fn slot(program: &Program, name: &str) -> SlotId {
    body(program).slots.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap().0
}

#[test]
fn loops_nest_even_when_a_goto_makes_them() {
    let program = compile("void f(int a, int b) { again: a--; while (b) b--; if (a) goto again; a = 7; }");
    let loops = Loops::new(body(&program));
    assert_eq!(["a--", "b--", "a = 7"].map(|text| loops.around(node(&program, text)).count()), [1, 2, 0]);
}

#[test]
fn a_loop_can_end_by_an_edge_or_by_a_call_that_leaves() {
    let can_end = |text: &str| {
        let program = compile(&format!(
            "#include <assert.h>\n#include <stdlib.h>\nvoid g(int a) {{ if (a) exit(0); }} void f(int a) {{ {text} }}"
        ));
        let loops = Loops::new(body(&program));
        let outermost = loops.around(node(&program, "a--")).last().unwrap();
        loops.can_end(outermost, &program, body(&program), &CallGraph::new(&program))
    };
    let ending = [
        "while (a) a--;",
        "for (;;) if (a--) return;",
        "for (;;) { a--; g(a); }",
        "for (;;) if (a--) _Exit(1);",
    ];
    assert_eq!(ending.map(can_end), [true; 4]);
    let deliberate =
        ["while (1) a--;", "for (;;) while (a) a--;", "for (;;) { a--; assert(a); if (a) abort(); }"];
    assert_eq!(deliberate.map(can_end), [false; 3]);
}

#[test]
fn a_variable_is_live_while_some_way_reads_it() {
    let program = compile("int f(int a, int b) { a = 1; b = 2; while (b) b -= a; b = 3; return b; }");
    let is_live = |text| Liveness::new(body(&program)).is_live(node(&program, text), slot(&program, "a"));
    assert_eq!(["a = 1", "b = 2", "b -= a", "b = 3"].map(is_live), [false, true, true, false]);
}

#[test]
fn recursion_is_seen_through_a_pointer() {
    let program = compile(
        "void f(void); void (*p)(void) = f; void g(void) { p(); } void f(void) { g(); } void h(void) { f(); }",
    );
    let calls = CallGraph::new(&program);
    assert_eq!(
        ["f", "g", "h"].map(|it| calls.is_recursive(program.definition(it).unwrap())),
        [true, true, false]
    );
}

#[test]
fn the_integer_that_bounds_the_indices_is_the_count() {
    let program = compile("void f(int *a, int value, int k) { for (int i = 0; i < k; i++) a[i] = value; }");
    let extents = Extents::new(&program, &CallGraph::new(&program), program.definition("f").unwrap());
    assert_eq!(extents.pointers[&InputPath::parameter(0)].count, Some(InputPath::parameter(2)));
}

#[test]
fn pointers_are_followed_through_members_and_calls() {
    let program = compile(
        "int x, y; struct pair { int *a, *b; } s = { &x, &y }; int *second(struct pair *p) { return p->b; }
        int f(int n) { int *q = second(&s), *r = n ? &y : 0; return *q + *r; }",
    );
    let f = program.definition("f").unwrap();
    let facts = Facts::new(program.clone(), Some(f), false);
    let [q, r] = ["q", "r"].map(|name| facts.points_to(f, Operand::Slot(slot(&program, name))));
    assert_eq!((facts.cells(q).len(), facts.may_be_null(q), facts.may_be_null(r)), (1, false, true));
    assert!(facts.cells(r).contains(&facts.cells(q)[0]));
}

#[test]
fn a_root_is_called_by_no_other_or_is_the_first_of_a_cycle_that_nothing_calls() {
    let program = compile(
        "void b(void), e(void);
        void a(void) { b(); } void b(void) { a(); } void c(void) { b(); }
        void d(void) { e(); } void e(void) { d(); } void f(void) { f(); }",
    );
    let id = |name| program.definition(name).unwrap();
    let roots = CallGraph::new(&program).roots(&["a", "b", "c", "d", "e", "f"].map(id));
    assert_eq!(roots, ["c", "d", "f"].map(id));
}

#[test]
fn a_function_that_is_given_to_the_threads_library_is_no_root() {
    let program = compile(
        "#include <pthread.h>
        pthread_once_t once; pthread_key_t key;
        void drop(void *p) {} void tidy(void *p) {} void unused(void) {}
        void set_up(void) { pthread_key_create(&key, drop); }
        void work(void) { pthread_cleanup_push(tidy, 0); pthread_once(&once, set_up); pthread_cleanup_pop(1); }
        void start(void) { pthread_t thread; pthread_create(&thread, 0, (void *(*)(void *))work, 0); }",
    );
    let id = |name| program.definition(name).unwrap();
    let roots =
        CallGraph::new(&program).roots(&["drop", "tidy", "unused", "set_up", "work", "start"].map(id));
    assert_eq!(roots, ["unused", "start"].map(id));
}
