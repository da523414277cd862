//! The shape of the IR. Each `graphs/NAME.c` prints as `graphs/NAME.txt`, which `UPDATE_EXPECT=1` rewrites.

use std::{env, fs};

use pathfold_ir::Op;

use crate::{build, program};

#[test]
fn programs_print_as_expected() {
    let paths = fs::read_dir("tests/front/graphs").unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "c")) {
        let printed = program(build(&fs::read_to_string(&path).unwrap())).to_string();
        if env::var_os("UPDATE_EXPECT").is_some() {
            fs::write(path.with_extension("txt"), &printed).unwrap();
        }
        assert_eq!(printed, fs::read_to_string(path.with_extension("txt")).unwrap(), "{path:?}");
    }
}

fn instructions<T>(text: &str, pick: impl Fn(&pathfold_ir::Instr) -> Option<T>) -> Vec<T> {
    let program = program(build(text));
    let body = program.functions[program.definition("f").unwrap()].body.as_ref().unwrap();
    body.nodes.values().flat_map(|node| &node.instrs).filter_map(pick).collect()
}

#[test]
fn what_is_not_modelled_is_named_where_it_is_used() {
    let cases = [
        ("__int128 wide = 1; switch (wide) {}", "__int128"),
        ("static _Complex float z = 1; return *(char *)&z;", "_Complex"),
        ("double _Complex z = 1; return z * z;", "_Complex"),
        ("return 2.0i;", "complex numbers"),
        ("asm volatile(\"nop\" ::: \"memory\");", "inline assembly"),
        ("int __attribute__((vector_size(16))) v; return v[0];", "vector types"),
        ("extern int other(void) __attribute__((alias(\"f\"))); other();", "the alias attribute"),
        ("return __builtin_frame_address(0) != 0;", "__builtin_frame_address"),
    ];
    let named = |body: &str| {
        let text = format!("void g(unsigned __int128);\nint f(void) {{ {body} }}");
        instructions(
            &text,
            |instr| if let Op::Unsupported(name) = &instr.op { Some(name.to_string()) } else { None },
        )
    };
    for (body, name) in cases {
        assert_eq!(named(body).first().map(String::as_str), Some(name), "{body}");
    }
    assert_eq!(named("__int128 wide; _Complex float z; return sizeof wide + sizeof z;"), [""; 0]);
}

#[test]
fn a_fault_is_placed_at_its_operator() {
    let text = "int f(int a, int *p) { return (a + 1) / p[a] << -a; }";
    let places = instructions(text, |instr| {
        let quoted = &text[instr.span.start as usize..instr.span.end as usize];
        (!matches!(instr.op, Op::Unset { .. } | Op::Offset { .. }))
            .then(|| (quoted, &text[instr.caret as usize..][..1]))
    });
    assert_eq!(
        places,
        [("a + 1", "+"), ("p[a]", "p"), ("(a + 1) / p[a]", "/"), ("-a", "-"), ("(a + 1) / p[a] << -a", "<")]
    );
}

#[test]
fn a_local_label_hides_the_outer_one() {
    let text = "#define SKIP(n) ({ __label__ a, out; goto out; a: g(n); out: 0; })\n\
                void g(int);\nvoid f(void) { SKIP(1); SKIP(2); goto out; g(3); out: g(4); }";
    let program = program(build(text));
    let body = program.functions[program.definition("f").unwrap()].body.as_ref().unwrap();
    let (mut node, mut called) = (&body.nodes[body.start], Vec::new());
    while let pathfold_ir::Terminator::Jump(next) = node.terminator {
        node = &body.nodes[next];
        called.extend(node.instrs.iter().filter(|it| matches!(it.op, Op::Call(_))).map(|it| it.span));
    }
    assert_eq!(Vec::from_iter(called.into_iter().map(|it| program.sources.text(it))), ["g(4)"]);
}
