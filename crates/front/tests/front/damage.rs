//! Text as people really have it.

use pathfold_ir::NodeKind;

use crate::{build, fixed, messages, program};

const CLEAN: &str =
    "#define TWO \\\n 2\nint main(void) {\n    // é\n    int a = TWO - 1;\n    return a + *\"-\";\n}\n";

#[test]
fn invisible_differences_change_neither_program_nor_places() {
    let describe = |text: &str| {
        let program = program(build(text));
        let body = program.functions.values().next().unwrap().body.as_ref().unwrap();
        let statements = body.nodes.values().filter(|node| node.kind == NodeKind::Statement);
        let places: Vec<_> =
            statements.map(|it| program.sources[it.span.file].position(it.span.start)).collect();
        (program.to_string(), places)
    };
    assert_eq!(describe(CLEAN).1, [(5, 5), (6, 5)]);
    let variants = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" ", "\u{a0}"),
        (" ", "\t"),
        ("#", "\u{feff}#"),
        ("}\n", "}"),
        ("\\", "\\ "),
    ];
    for (clean, other) in variants {
        assert_eq!(describe(&CLEAN.replace(clean, other)), describe(CLEAN), "{other:?}");
    }
}

#[test]
fn pasted_text_is_named_and_mended() {
    let numbered =
        |format: fn(usize, &str) -> String| CLEAN.lines().zip(1..).map(|(line, n)| format(n, line)).collect();
    let cases: [(String, &str); 7] = [
        (CLEAN.replace('"', "&quot;"), "HTML"),
        (CLEAN.replace("\"-\"", "“-”"), "curly quote"),
        (CLEAN.replace(" - ", " − "), "typographic minus"),
        (CLEAN.replace("define", "deﬁne").replace(';', "；"), "ligature"),
        (format!("Here's the code:\n```c\n{CLEAN}```\nDoes it work?"), "Markdown fences"),
        (numbered(|number, line| format!("{number:3} {line}\n")), "their numbers"),
        (numbered(|number, line| format!("{number}: {}\n", line.replace(" - ", " – "))), "their numbers"),
    ];
    for (text, cause) in cases {
        let messages = messages(&build(&text));
        assert!(matches!(&messages[..], [message] if message.contains(cause)), "{messages:?}");
        assert_eq!(fixed(&text), CLEAN);
    }
}

#[test]
fn mending_leaves_the_inside_of_strings() {
    assert_eq!(fixed("char *a = “it’s – ok”, *b = \"“x”\";"), "char *a = \"it’s – ok\", *b = \"“x”\";");
}

#[test]
fn other_kinds_of_file_are_named() {
    for text in [
        "#include <iostream>\n",
        "using namespace std;",
        "class A { };",
        "void f(int &a) {}",
        "int a = std::max(1, 2);",
    ] {
        assert!(messages(&build(text))[0].contains("C++"), "{text}");
    }
    assert!(messages(&build("\x7fELF\x02\x01\0\0"))[0].contains("binary data"));
}

#[test]
fn what_only_looks_like_damage_hides_no_error() {
    let harmless = [
        "/*\n```\nf();\n```\n*/",
        "#ifdef __cplusplus\nclass A { };\n#endif",
        "struct s { int private : 1; };",
        "int table[] = {\n1,\n2,\n3,\n4,\n5,\n6,\n7};",
    ];
    for text in harmless {
        assert_eq!(messages(&build(&format!("{text}\nint a = b;"))), ["error `b`: 'b' is not declared"]);
    }
}

#[test]
fn bare_statements_can_be_wrapped() {
    let text = "#include <stdio.h>\nint one(void) { return 1; }\nint a = one();\nif (a) puts(\"yes\");\n";
    let wrapped = text.replace("int a", "int main(void) {\nint a") + "}\n";
    assert_eq!(messages(&build(text))[1], "error `if`: a statement can only stand inside a function");
    assert_eq!(fixed(text), wrapped);
    assert_eq!(fixed("printf(\"hi\");"), "int main(void) {\nprintf(\"hi\");\n}");
    assert_eq!(fixed("int a;\na = 1;"), "int main(void) {\nint a;\na = 1;\n}");
}
