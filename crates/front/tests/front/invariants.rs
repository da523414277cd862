//! Stated loop invariants. What they compute is tested by `fixtures/loops`.

use pathfold_ir::Op;

use crate::errors::{check, in_function};
use crate::{build, messages, program};

/// For each loop, the invariants between its head and its end.
fn stated(statements: &str) -> Vec<Vec<String>> {
    let compiled = build(&in_function(statements));
    assert_eq!(messages(&compiled), [""; 0]);
    let program = program(compiled);
    let body = program.functions[program.definition("f").unwrap()].body.as_ref().unwrap();
    let of_loop = |stated: &pathfold_ir::StatedInvariants| {
        let nodes = body.nodes.iter().filter(|(id, _)| (stated.head..stated.end).contains(id));
        let checks = nodes.flat_map(|(_, it)| &it.instrs).filter(|it| matches!(it.op, Op::Invariant { .. }));
        checks.map(|it| program.sources.excerpt(it.span)).collect()
    };
    body.invariants.iter().map(of_loop).collect()
}

#[test]
fn each_part_of_a_conjunction_stands_at_its_loop() {
    let text = "#define UP_TO(k, n) for (int k = 0; k < n; k++)
        /*@ loop invariant name: 0 <= (k + 1) <= i; // loop invariant no;
          @ */ /* loop invariant no; */
        //@ loop invariant (i > 0 ==> p != \\null) && (k < 3) == \\true;
        UP_TO(k, i)
            do __CPROVER_loop_invariant(i) __CPROVER_loop_invariant(k || i) {} while (g(k));
        while (i) __CPROVER_loop_invariant(i <= __CPROVER_loop_entry(i)) i--;";
    assert_eq!(
        stated(text),
        [
            &["0 <= (k + 1)", "(k + 1) <= i", "i > 0 ==> p != \\null", "(k < 3) == \\true"][..],
            &["i", "k || i"],
            &["i <= __CPROVER_loop_entry(i)"]
        ]
    );
}

#[test]
fn the_marks_of_other_tools_are_comments() {
    assert_eq!(stated("/*@{*/ /*@*/ //@}\n /*@null@*/ while (i) i--;"), [[""; 0]; 0]);
}

#[test]
fn what_cannot_be_read_in_a_comment_is_a_warning() {
    let cases = r"
        \forall integer k; 0 <= k < i ==> p[k] == 0 => warning `\forall`: this loop invariant is ignored: '\forall' is not
        i <= \at(i, Pre) => warning `Pre`: this loop invariant is ignored: of the labels
        sorted(p, i) => warning `sorted(p, i)`: this loop invariant is ignored: logic functions
        ghost > 0 => warning `ghost`: this loop invariant is ignored: 'ghost' is not declared
        i = 0 => warning `=`: this loop invariant is ignored: '=' changes a value
        i <= = 0 => warning `=`: this loop invariant is ignored: expected an expression
        (i > 0 => warning `loop invariant`: this loop invariant is ignored: its parentheses
        p[i > 0 => warning `0`: this loop invariant is ignored: expected ']'
        s => warning `s`: this loop invariant is ignored: a condition must be
        1 << i => warning `1 << i`: this loop invariant is ignored: a shift
        i * i * i * i * i => warning `i * i * i * i * i`: this loop invariant is ignored: this may need more
        0 < (0 < i < 2) < 2 => warning `0 < i < 2`: this loop invariant is ignored: a chain
        OPEN => warning `OPEN`: this loop invariant is ignored: the arguments of the macro";
    check(cases, |text| {
        in_function(&format!(
            "#define ID(x) x\n#define OPEN ID(\n//@ loop invariant {text};\nwhile (ID(i)) i--;"
        ))
    });
}

#[test]
fn a_misplaced_or_unsupported_clause_is_named() {
    let cases = r"
        /*@ loop invariant i; */ i--; => warning `loop invariant`: this loop invariant is ignored: no loop follows
        /*@ for b: loop invariant i; */ while (i); => warning `loop invariant`: this loop invariant is ignored: behaviors
        /*@ loop invariant \at(i, LoopEntry); */ while (i) in: ; => warning `\at(i, LoopEntry)`: this loop invariant is ignored
        while (i) __CPROVER_assigns(i; *p) i--; => warning `__CPROVER_assigns`: __CPROVER_assigns is ignored
        while (i) __CPROVER_loop_invariant(__CPROVER_forall { int k; k }); => warning `__CPROVER_forall`: this loop
        while (i) __CPROVER_loop_invariant(j); => error `j`: 'j' is not declared
        while (i) __CPROVER_loop_invariant(i +); => error `)`: expected an expression";
    check(cases, in_function);
}
