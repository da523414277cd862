//! Past a limit the answer is a refusal that names it, and up to the limit the stack is enough.

use crate::{build, build_with, messages};

/// The messages for `text`, on a stack as large as the browser's.
fn refusals(text: String) -> Vec<String> {
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    thread.spawn(move || messages(&build(&text))).unwrap().join().unwrap()
}

/// Each pattern has its repeated parts around the middle, between `|`.
fn check_repeated(patterns: &[&str], allowed: usize, refused: usize) {
    for pattern in patterns {
        let [start, open, middle, close, end] = pattern.split('|').collect::<Vec<_>>()[..] else {
            panic!("{pattern}")
        };
        let text = |n| {
            format!(
                "#define F(a) a\nint f(int x) {{ {start}{}{middle}{}{end} }}",
                open.repeat(n),
                close.repeat(n)
            )
        };
        assert_eq!(refusals(text(allowed)), [""; 0], "{pattern}");
        assert!(refusals(text(refused))[0].contains("limit"), "{pattern}");
    }
}

#[test]
fn nesting_is_bounded() {
    let patterns = [
        "|(|x|)|;",
        "|f(|x|)|;",
        "|{||}|",
        "|if (x) |;||",
        "|(int)|x||;",
        "|F(|x|)|;",
        "int |(|y|)|;",
        "int y|[1]|||;",
        "|struct {|int a;|} a;|",
    ];
    check_repeated(&patterns, 250, 1000);
}

#[test]
fn nested_types_take_no_exponential_time() {
    let patterns = [
        "|sizeof(char[|1|])|;",
        "|sizeof(struct { char a[|1|]; })|;",
        "|({ int y = |x|; y; })|;",
        "|typeof(|int|)| y;",
        "|struct { int (*f)(|int|); } *|p;",
    ];
    check_repeated(&patterns, 60, 1000);
}

#[test]
fn chains_are_bounded() {
    check_repeated(&["x|+ x|||;", "x|&& x|||;"], 990, 1010);
    check_repeated(&["x|= x|||;", "|x ? 1 : |0||;", "|if (x) x++; else |;||"], 990, 1010);
}

#[test]
fn what_doubles_is_bounded() {
    let doubled = |first: &str, next: &str, last: &str| {
        let steps = (0..40).map(|n| next.replace("OLD", &n.to_string()).replace("NEW", &(n + 1).to_string()));
        format!("{first}\n{}\n{last}", steps.collect::<Vec<_>>().join("\n"))
    };
    let texts = [
        doubled(&format!("#define A0 \"{}\"", "a".repeat(9999)), "#define ANEW AOLD AOLD", "char *s = A40;"),
        doubled(
            "#define TWICE(x) x ## x\n#define A0(x) TWICE(x)",
            "#define ANEW(x) AOLD(AOLD(x))",
            &format!("int A40({});", "a".repeat(99)),
        ),
        doubled("typedef int t0;", "typedef tOLD (*tNEW)(tOLD);", ""),
        doubled(
            "const struct s0 { char a[999]; } c0 = {1};",
            "const struct sNEW { struct sOLD a, b; } cNEW = {cOLD, cOLD};",
            "",
        ),
        "char all[1L << 40] = {[0 ... 1L << 39] = 1};".to_owned(),
    ];
    for text in texts {
        assert!(refusals(text)[0].contains("limit"));
    }
}

#[test]
fn a_file_is_bounded() {
    let padded = |bytes| format!("int a;{}", " ".repeat(bytes - "int a;".len()));
    assert_eq!(refusals(padded(8 << 20)), [""; 0]);
    assert!(refusals(padded((8 << 20) + 1))[0].contains("limit of 8 MiB"));
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    let compiled = build_with(&[("a.c", "#include \"a.c\"")], &Default::default());
    assert!(messages(&compiled)[0].contains("include itself"));
}

#[test]
fn a_huge_array_costs_nothing_to_compile() {
    assert_eq!(
        messages(&build("char a[1L << 40] = {[1L << 39] = 1}; void f(void) { char b[1L << 40] = {1}; }")),
        [""; 0]
    );
    assert!(messages(&build("int a[1L << 40][1L << 40];"))[0].contains("larger than the address space"));
}
