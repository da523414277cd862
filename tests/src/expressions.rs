//! Generated integer expressions have the values that the system's compiler gives them, and fail where its
//! sanitizer says so, whether their operands are concrete or symbolic.

mod orders;

use fastrand::Rng;
use pathfold::{Kind, Options};

use crate::analyse;
use crate::compiler::build_and_run;

/// Each with the suffix of its `__VERIFIER_nondet_` function.
const TYPES: [(&str, &str); 11] = [
    ("_Bool", "bool"),
    ("char", "char"),
    ("signed char", "char"),
    ("unsigned char", "uchar"),
    ("short", "short"),
    ("unsigned short", "ushort"),
    ("int", "int"),
    ("unsigned", "uint"),
    ("long", "long"),
    ("unsigned long", "ulong"),
    ("long long", "long"),
];
const TOTAL_OPERATORS: [&str; 14] =
    ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];
const VARIABLES: [&str; 3] = ["a", "b", "c"];

#[test]
fn nested_expressions_have_the_compilers_values() {
    let mut rng = Rng::with_seed(1);
    let cases: Vec<_> = (0..500).map(|_| Case::new(&mut rng, |rng| nested(rng, 3))).collect();
    let mut options = Options::default();
    options.no_check = vec![Kind::SignedOverflow];
    assert_eq!(compare(&cases, "-fwrapv", &options), 0, "these expressions are all defined");
}

/// Only one operator, since a compiler folds some overflows away before its sanitizer sees them.
#[test]
fn single_operators_fail_where_the_sanitizer_does() {
    let mut rng = Rng::with_seed(2);
    let forms = [
        "a + b",
        "a - b",
        "a * b",
        "a / b",
        "a % b",
        "a << b",
        "a >> b",
        "a << (b & 31)",
        "-a",
        "++a",
        "--a",
    ];
    let cases: Vec<_> = (0..600).map(|_| Case::new(&mut rng, |rng| pick(rng, &forms).to_owned())).collect();
    let failures =
        compare(&cases, "-fsanitize=undefined -fsanitize-undefined-trap-on-error", &Options::default());
    assert!((50..300).contains(&failures), "{failures} cases fail");
}

/// Returns how many of the cases have no value.
fn compare(cases: &[Case], flags: &str, options: &Options) -> usize {
    let values = compilers_values(cases, flags);
    for (case, &value) in cases.iter().zip(&values) {
        for source in [case.concrete(value), case.symbolic(value)] {
            let report = analyse(&source, options);
            let assertions = report.findings.iter().filter(|it| it.kind == Kind::Assertion);
            let reached: Vec<_> = assertions.map(|it| it.place.line).collect();
            let expected = if value.is_some() { vec![Case::AGREES] } else { Vec::new() };
            assert!(report.complete && reached == expected, "{source}\n{report:#?}");
            assert!(report.findings.iter().all(|it| it.replayed), "{source}\n{report:#?}");
            assert!(!report.findings.is_empty(), "{source}");
        }
    }
    values.iter().filter(|value| value.is_none()).count()
}

/// Each case runs in a process of its own, which prints nothing if it traps.
fn compilers_values(cases: &[Case], flags: &str) -> Vec<Option<u64>> {
    let mut source = "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n#include <signal.h>\n\
                      int main(void) {\nsignal(SIGILL, _exit); signal(SIGFPE, _exit); signal(SIGTRAP, _exit);\n"
        .to_owned();
    for case in cases {
        let compute = format!("{} {}", case.declarations(|operand| operand.literal()), case.result());
        source += &format!(
            "if (!fork()) {{ {compute} printf(\"%lu\", r); exit(0); }} wait(0); write(1, \"\\n\", 1);\n"
        );
    }
    let output = build_and_run(&(source + "}\n"), flags).unwrap_or_else(|errors| panic!("{errors}"));
    let values: Vec<_> =
        String::from_utf8_lossy(&output.stdout).lines().map(|line| line.parse().ok()).collect();
    assert_eq!(values.len(), cases.len());
    values
}

struct Case {
    operands: [Operand; 3],
    expression: String,
}

impl Case {
    /// The line that is reached if the engine computes the compiler's value. The next is reached if not.
    const AGREES: u32 = 3;

    fn new(rng: &mut Rng, expression: impl Fn(&mut Rng) -> String) -> Self {
        let operands = VARIABLES.map(|name| {
            let (ty, nondet) = pick(rng, &TYPES);
            Operand { name, ty, nondet, bits: interesting_bits(rng) }
        });
        Self { operands, expression: expression(rng) }
    }

    fn concrete(&self, value: Option<u64>) -> String {
        Self::program("", &(self.declarations(Operand::literal) + &self.result()), value)
    }

    /// The operands get their values only after the expression has been made into a term.
    fn symbolic(&self, value: Option<u64>) -> String {
        let (mut prototypes, mut copies, mut pins) = (String::new(), String::new(), String::new());
        for operand @ Operand { name, ty, nondet, .. } in &self.operands {
            let result = TYPES.iter().find(|it| it.1 == *nondet).map_or(*ty, |it| it.0);
            prototypes += &format!("{result} __VERIFIER_nondet_{nondet}(void); ");
            copies += &format!("{ty} first_{name} = {name}; ");
            pins += &format!("__VERIFIER_assume(first_{name} == {}); ", operand.literal());
        }
        let inputs = self.declarations(|operand| format!("__VERIFIER_nondet_{}()", operand.nondet));
        Self::program(&prototypes, &[inputs, copies, self.result(), pins].concat(), value)
    }

    fn program(prototypes: &str, computation: &str, value: Option<u64>) -> String {
        let value = value.unwrap_or_default();
        format!(
            "void reach_error(void); void __VERIFIER_assume(int); {prototypes}\n\
             int main(void) {{ {computation}\nif (r == {value}ul) reach_error();\nelse reach_error();\n}}"
        )
    }

    fn declarations(&self, value: impl Fn(&Operand) -> String) -> String {
        self.operands.iter().map(|it| format!("{} {} = {}; ", it.ty, it.name, value(it))).collect()
    }

    /// Going through a variable of the expression's type keeps the compiler from widening the operation.
    fn result(&self) -> String {
        format!("__typeof__({0}) exact = {0}; unsigned long r = exact + sizeof exact; ", self.expression)
    }
}

struct Operand {
    name: &'static str,
    ty: &'static str,
    nondet: &'static str,
    bits: u64,
}

impl Operand {
    fn literal(&self) -> String {
        format!("({}){}ul", self.ty, self.bits)
    }
}

/// Mostly at the edge of some type.
fn interesting_bits(rng: &mut Rng) -> u64 {
    let near = match rng.u8(..4) {
        0 => 0,
        1 => rng.u64(..) >> rng.u8(..64),
        _ => 1 << pick(rng, &[5, 6, 7, 8, 15, 16, 31, 31, 31, 32, 63, 63]),
    };
    near.wrapping_add_signed(rng.i64(-1..=1))
}

/// An expression that is defined for all operands, given that signed overflow wraps.
fn nested(rng: &mut Rng, depth: u8) -> String {
    let Some(depth) = depth.checked_sub(1) else { return leaf(rng) };
    let (left, right, ty) = (nested(rng, depth), nested(rng, depth), pick(rng, &TYPES).0);
    match rng.u8(..14) {
        0..6 => format!("({left} {} {right})", pick(rng, &TOTAL_OPERATORS)),
        6 => format!("({} {left})", pick(rng, &["-", "~", "!", "+"])),
        7 | 8 => format!("(({ty}){left})"),
        9 => format!("({} ? {left} : {right})", leaf(rng)),
        10 => format!("({left} {} (({right} | 1) & ~2))", pick(rng, &["/", "%"])),
        11 => format!("({left} >> ({right} & 31))"),
        12 => format!("(({}){left} << ({right} & 31))", pick(rng, &["unsigned", "unsigned long"])),
        _ => format!("(({ty}){{{left}}} {} {right})", pick(rng, &["+=", "-=", "*=", "^=", "="])),
    }
}

fn leaf(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => format!("{}{}", interesting_bits(rng) >> 1, pick(rng, &["", "", "u", "l", "ull"])),
        1 => format!("({:#x})", interesting_bits(rng)),
        _ => pick(rng, &VARIABLES).to_owned(),
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
