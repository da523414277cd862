//! Annotations that are not understood. What the others mean is tested by `fixtures/preconditions`.

use crate::errors::{check, in_function};

#[test]
fn a_clause_that_is_left_out_is_named() {
    let cases = r"
        assigns *p; => warning `assigns`: this annotation is ignored: 'assigns' is not supported
        requries n > 0; => warning `requries`: this annotation is ignored
        predicate positive(integer k) = k > 0; => warning `predicate`: this annotation is ignored
        requires sorted(p, n); => warning `sorted(p, n)`: this precondition is ignored: logic functions
        requires \initialized(p); => warning `\initialized`: this precondition is ignored: '\initialized' is not
        requires m > 0; => warning `m`: this precondition is ignored: 'm' is not declared
        requires \result > 0; => warning `\result`: this precondition is ignored
        requires \valid(n); => warning `n`: this precondition is ignored: expected a pointer
        requires p[0 .. n] > 0; => warning `0 .. n`: this precondition is ignored: a range
        requires n = 0; => warning `=`: this precondition is ignored: '=' changes a value
        requires \forall integer i; i < n ==> p[i]; => warning `\forall integer i; i < n ==> p[i]`: this precondition is ignored: 'i' needs a range
        requires \forall real x; x > 0; => warning `real`: this precondition is ignored: expected an integer type
        ensures \forall int i; 0 <= i < n ==> \old(p[i]); => warning `\old(p[i])`: this postcondition is ignored: a value on entry
        assert n > 0; => warning `assert`: this assertion is ignored: it must stand between";
    check(cases, |text| format!("/*@ {text} */\nint f(int *p, int n) {{ return n; }}"));
}

#[test]
fn so_is_one_that_is_out_of_place() {
    let cases = r"
        /*@ requires 1; */ int x; => warning `requires`: this precondition is ignored: it must stand directly before
        /*@ ensures 1; */ int f(int); => warning `ensures`: this postcondition is ignored: 'f' has no body
        void f(int *p) __CPROVER_assigns(*p) {} => warning `__CPROVER_assigns`: __CPROVER_assigns is ignored
        void f(int n) __CPROVER_requires(m) {} => warning `m`: this precondition is ignored
        /** @ ensures 1; */ void f(void) {} => warning `/*`: this annotation is ignored: ACSL starts with
        int x; /*@ lemma last: 1; */ => warning `lemma`: this annotation is ignored";
    check(cases, str::to_owned);
    check(
        "/*@ loop variant i; */ while (i) i--; => warning `loop variant`: this annotation is ignored",
        in_function,
    );
}
