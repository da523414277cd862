//! Where the order of operands is a fork, and what the witness says about it.

use pathfold::Report;

use crate::{analyse, options};

const FUNCTIONS: &str = r#"
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    struct node { int value; struct node *left, *right; };
    int counter, other, table[4];
    static int next(void) { return counter++; }
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    static int say(int n) { printf("%d", n); return fputs("\n", stderr) == 7; }
    static int bump(int *p) { return ++*p; }
    static int own(int n) { char text[16]; bump(&n); sprintf(text, "%d", n); return strlen(text); }
    static void *get(size_t size) { return malloc(size); }
    static struct node *make(struct node *left, struct node *right) {
        struct node *node = get(sizeof *node);
        *node = (struct node){0, left, right};
        return node;
    }
    static int mark(struct node *node) { return node->left->value = 1; }
    struct node *tree;
"#;

fn run(statements: &str) -> Report {
    let source = format!("{FUNCTIONS} int main(void) {{ int a = 0, b = 0; {statements}; }}");
    let report = analyse(&source, &options("--merge none --loop-bound 0"));
    assert!(report.complete, "{statements}: {:?}", report.cuts);
    report
}

#[test]
fn only_effects_that_conflict_fork() {
    let cases = [
        ("fib(6)", 1),
        ("say(1) + say(2)", 1),
        ("__VERIFIER_nondet_char() + __VERIFIER_nondet_char()", 1),
        ("own(1) + own(2)", 1),
        ("bump(&a) + bump(&b)", 1),
        ("table[other] = next()", 1),
        ("counter += next()", 1),
        ("tree = make(make(0, 0), make(0, 0)); mark(tree) + !tree->right", 1),
        ("tree = make(make(0, 0), 0); mark(tree) + tree->left->value", 2),
        ("bump(&a) + a", 2),
        ("table[counter] = next()", 2),
        ("bump(&counter) - next()", 2),
        ("while (counter < 100) next() - next()", 2),
        ("next() - next(); next() - next()", 4),
    ];
    for (statements, paths) in cases {
        assert_eq!(run(statements).stats.paths, paths, "{statements}");
    }
}

#[test]
fn a_witness_names_the_site_that_is_reversed() {
    let report = run("a = next() - next(); b = next() - next(); if (a < 0) 1 / (b - 1)");
    let inputs = &report.findings[0].witness.inputs;
    let values: Vec<_> = inputs.iter().map(|input| (input.name.as_str(), input.value.as_str())).collect();
    let name = "right-to-left order in `next() - next()`";
    assert_eq!(values, [(name, "0"), (name, "1")]);
}
