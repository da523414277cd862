//! Messages and their places.

use pathfold_front::Config;

use crate::{build, build_with, fixed, messages, program};

/// Each case is a line of C, ` => `, and the start of its only diagnostic.
#[track_caller]
pub(crate) fn check(cases: &str, wrap: impl Fn(&str) -> String) {
    let is_wrong = |(text, expected): &(&str, &str)| match &messages(&build(&wrap(text)))[..] {
        [message] => !message.starts_with(expected),
        _ => true,
    };
    let cases = cases.trim().lines().map(|line| line.trim().split_once(" => ").unwrap());
    let wrong: Vec<_> =
        cases.filter(is_wrong).map(|(text, _)| (text, messages(&build(&wrap(text))))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

pub(crate) fn in_function(statements: &str) -> String {
    format!(
        "struct point {{ int x, y; }}; int g(int);\nint f(int i, int *p, struct point s) {{\n{statements}\n}}"
    )
}

#[test]
fn syntax_errors_name_what_is_missing() {
    let cases = r#"
        i = 1 => error `1`: expected ';' after this expression
        int j = 1 int k; => error `int`: expected ';' before 'int'
        i = (1 + 2; => error `;`: expected ')' before ';'
        i = 1 + ; => error `;`: expected an expression before ';'
        if i > 0 return 1; => error `i`: expected '(' before 'i'
        if (i); i++; else i--; => error `else`: this 'else' has no 'if'
        i + 1 = 2; => error `=`: the left side of '=' is not something to assign to
        string name; => error `string`: unknown type name 'string'
        p = (node *)0; => error `node`: unknown type name 'node'
        g("abc); => error `"abc);`: this string is not closed
        i = 1 @ 2; => error `@`: '@' has no meaning in C
        i = 08; => error `08`: '08' starts with 0
        i = 1x; => error `1x`: '1x' is not a valid number
        int h(void) { } => error `h`: nested functions are not supported
        if (i) { => error `{`: this '{' is never closed
        } => error `}`: this '}' closes nothing
        _BitInt(7) b; => error `_BitInt`: _BitInt is not supported
        /* => error `/*`: this comment is never closed"#;
    check(cases, in_function);
}

#[test]
fn type_errors_speak_of_the_program() {
    let cases = "
        s.z = 1; => error `z`: struct point has no member named 'z'
        s->x = 1; => error `->`: 's' is not a pointer ('struct point'): use '.'
        j = 1; j = 2; => error `j`: 'j' is not declared
        i = s; => error `s`: this has the type 'struct point', but 'i' has the type 'int'
        g(s); => error `s`: this has the type 'struct point', but parameter 1 of 'g' has the type 'int'
        g(1, 2); => error `g(1, 2)`: 'g' takes 1 argument, but gets 2
        i(); => error `i`: 'i' is not a function
        *i = 1; => error `i`: 'i' is not a pointer
        i[0] = 1; => error `i`: 'i' is not an array or a pointer
        p[1.5] = 1; => error `1.5`: an index must be an integer
        p + p; => error `p + p`: '+' can't be applied to 'int *' and 'int *'
        1.5 % 2; => error `1.5 % 2`: '%' can't be applied to 'double' and 'int'
        const int c = 1; c++; => error `c`: 'c' can't be assigned to: it is const
        char a[2]; a = 0; => error `a`: 'a' can't be assigned to: it is an array
        g(1) = 2; => error `g(1)`: 'g(1)' can't be assigned to: it is a value
        p = &1; => error `1`: '1' is a value, so it has no address
        if (s) {} => error `s`: a condition must be a number or a pointer
        return (void)0; => error `(void)0`: '(void)0' gives no value
        int i; => error `i`: 'i' is already declared in this scope
        int a[]; => error `a`: the array 'a' needs a length
        int a[i] = {1}; => error `{1}`: 'int[]' can't be initialised: its length is not a constant
        struct other o; o.x; => error `o`: 'o' can't have the incomplete type 'struct other'
        static int n = i; => error `i`: the initial value of a global or static variable must be a constant
        i = ({ j; }); => error `j`: 'j' is not declared
        break; => error `break`: 'break' can only stand inside a loop or a switch
        goto end; => error `end`: this function has no label named 'end'
        switch (i) { case 1: case 0 ... 2:; } => error `case 0 ... 2`: the switch has this case already
        switch (i) { case i:; } => error `i`: a case must be an integer constant";
    check(cases, in_function);
}

#[test]
fn declarations_are_checked() {
    let cases = r#"
        struct s { int a; } int main(void) {} => error `}`: expected ';' after this type's definition
        struct s { int a; union { int a; }; }; => error `union { int a; };`: there is already a member named 'a'
        struct s { struct s inner; }; => error `inner`: a member can't have the incomplete type
        struct s { char c : 9; }; => error `9`: the width of this bit-field must be from 1 to 8
        struct s { int a; }; struct s { int b; }; => error `s`: struct s is defined twice
        long char c; => error `long char`: 'long char' is not a valid type
        int a[-1]; => error `-1`: the length of this array is negative
        int a[2] = {[2] = 1}; => error `2`: the index 2 is outside 'int[2]'
        int n; int a[n]; => error `a`: 'a' is global or static, so its length must be a constant
        int f(int); int f(char c) { return c; } => error `f`: 'f' has the type 'int (char)' here, but 'int (int)' before
        _Static_assert(sizeof(int) == 8, "wide"); => error `sizeof(int) == 8`: this static assertion fails: "wide"
        #include "list.h" => error `#include "list.h"`: can't find the header 'list.h'
        #if 1 => error `#if 1`: this conditional has no #endif
        #inclde <stdio.h> => error `inclde`: '#inclde' is not a preprocessor directive"#;
    check(cases, str::to_owned);
}

#[test]
fn what_old_compilers_allowed_is_a_warning() {
    let cases = r#"
        printf("hi"); => warning `printf`: 'printf' is called without a declaration
        helper(); helper(); => warning `helper`: 'helper' is called without a declaration, so it is taken
        p = i; => warning `i`: an integer becomes a pointer without a cast
        p = &s; => warning `&s`: these pointer types don't match
        return; => warning `return`: this gives no value
        int a[1] = {1, 2}; => warning `2`: this value is ignored
        static n; => warning `n`: no type is given"#;
    check(cases, in_function);
}

#[test]
fn a_fragment_needs_no_includes() {
    let compiled = build("size_t length(const uint8_t *text) { return text == NULL ? INT_MAX : 0; }");
    let expected = [("size_t", "stddef.h"), ("uint8_t", "stdint.h"), ("INT_MAX", "limits.h")];
    let warning =
        |(name, header)| format!("warning `{name}`: '{name}' needs <{header}>, which is taken as included");
    assert_eq!(messages(&compiled), expected.map(warning));
    assert!(compiled.program.is_ok());
    assert_eq!(messages(&build("void f(void) { time++; }")), ["error `time`: 'time' is not declared"]);
}

#[test]
fn one_run_reports_several_errors() {
    let text = "int f(void) { return 1 + ; }\nint g(void) { int a = b\n a.x = f(); return c; }";
    let places: Vec<_> =
        messages(&build(text)).iter().map(|it| it.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(places, ["error `;`", "error `b`", "error `b`", "error `x`", "error `c`"]);
}

#[test]
fn fixes_repair_the_text() {
    assert_eq!(fixed("int a\nint b;"), "int a;\nint b;");
    assert_eq!(fixed("uint8_t a;"), "#include <stdint.h>\nuint8_t a;");
    assert_eq!(fixed("int a = INT_MAX;"), "#include <limits.h>\nint a = INT_MAX;");
    assert_eq!(fixed("struct node { node *next; };"), "struct node { struct node *next; };");
    assert_eq!(fixed("int count, *p = &cuont;"), "int count, *p = &count;");
}

#[test]
fn lenient_checking_drops_only_the_faulty_bodies() {
    let text = "#include <mystery.h>\nint bad_syntax(void) { return +; } mystery m; int bad_type(void) { return m; } int good(void) { return 1; }";
    let compiled = build_with(&[("a.c", text)], &Config { lenient: true, ..Config::default() });
    assert!(messages(&compiled)[1].starts_with("warning `;`: the body of 'bad_syntax' is left out"));
    let program = program(compiled);
    assert_eq!(
        ["bad_syntax", "bad_type", "good"].map(|name| program.definition(name).is_some()),
        [false, false, true]
    );
}
