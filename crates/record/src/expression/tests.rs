//! What is printed compiles, and has the value of its term: the system's C compiler says so.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use pathfold_smt::{BinaryOp, Model, Terms, UnaryOp, mask};

use super::*;

const TERMS: usize = 1500;
const VALUATIONS: usize = 12;
const WIDTHS: [u8; 10] = [8, 16, 32, 32, 32, 64, 64, 64, 5, 40];
const INPUTS: [(&str, InputType, u8); 14] = [
    ("a", InputType::Int(IntKind::Int), 32),
    ("b", InputType::Int(IntKind::Int), 32),
    ("u", InputType::Int(IntKind::UnsignedInt), 32),
    ("l", InputType::Int(IntKind::Long), 64),
    ("n", InputType::Int(IntKind::UnsignedLong), 64),
    ("c", InputType::Int(IntKind::Char), 8),
    ("byte", InputType::Int(IntKind::UnsignedChar), 8),
    ("h", InputType::Int(IntKind::Short), 16),
    ("port", InputType::Int(IntKind::UnsignedShort), 16),
    ("flag", InputType::Int(IntKind::Bool), 1),
    ("dice", InputType::Int(IntKind::Int), 31),
    ("bits", InputType::Int(IntKind::UnsignedInt), 5),
    ("f", InputType::Float(FloatKind::Float), 32),
    ("d", InputType::Float(FloatKind::Double), 64),
];

fn symbol(index: usize) -> Symbol {
    Symbol { index: index as u32, width: INPUTS[index].2 }
}

fn print(values: &Values, term: Term, signed: bool) -> String {
    let name = |(index, &(text, ty, _)): (usize, &(&str, InputType, u8))| {
        (symbol(index), Name { text: text.to_owned(), ty, is_text: text == "c", exists: None })
    };
    let width = values.terms().width(term);
    Printer::new(values, Box::new(move || INPUTS.iter().enumerate().map(name).collect()))
        .number(Word::Symbolic { term, width }, Scalar::Int { bits: width, signed })
}

fn values_of(terms: Terms) -> Values<'static> {
    let values = Values::default();
    *values.terms_mut() = terms;
    values
}

/// Makes terms whose operations C defines for all inputs.
struct Generator {
    rng: Rng,
    terms: Terms,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn bits(&mut self, width: u8) -> u64 {
        let (small, edge) = (self.rng.u64(..130), 1u64 << (self.pick(&[width, 8, 32]) - 1));
        let any = self.rng.u64(..);
        self.pick(&[small, small.wrapping_neg(), edge, edge - 1, edge.wrapping_neg(), u64::MAX, any])
            & mask(width)
    }

    fn float_bits(&mut self, width: u8) -> u64 {
        let value = self.pick(&[0.0, 0.1, -1.5, 3.0, 1e30, -1e-3, 16_777_217.0, f64::INFINITY]);
        if width == 32 { (value as f32).to_bits().into() } else { f64::to_bits(value) }
    }

    fn integer(&mut self, width: u8, depth: u32) -> Term {
        use BinaryOp::*;
        let Some(depth) = depth.checked_sub(1) else {
            let (bits, input, signed) = (self.bits(width), self.rng.usize(..INPUTS.len()), self.rng.bool());
            let input = self.terms.symbol(symbol(input));
            let leaves = [self.terms.constant(bits, width), self.terms.resize(input, width, signed)];
            return leaves[self.rng.usize(..4).min(1)];
        };
        let shallower = self.rng.u32(..=depth);
        let (left, right) = (self.integer(width, depth), self.integer(width, shallower));
        let (op, right) = match self.rng.u8(..12) {
            0 => {
                let op = self.pick(&[UnaryOp::Not, UnaryOp::Neg]);
                return self.terms.unary(op, left, width);
            }
            1 => {
                let condition = self.condition(shallower);
                return self.terms.ite(condition, left, right);
            }
            2 | 3 => {
                let (from, signed) = (self.pick(&WIDTHS), self.rng.bool());
                let (inner, low) = (self.integer(from, depth), self.rng.u8(..=from.saturating_sub(width)));
                let rest = self.terms.extract(inner, low, from - low);
                return self.terms.resize(rest, width, signed);
            }
            4 => {
                let seam = self.rng.u8(1..width);
                let (high, low) =
                    (self.terms.extract(left, 0, width - seam), self.terms.extract(right, 0, seam));
                return self.terms.binary(Concat, high, low);
            }
            5 => {
                let neither_minus_one = self.terms.with_constant(And, right, !2);
                (self.pick(&[UDiv, SDiv, URem, SRem]), self.terms.with_constant(Or, neither_minus_one, 1))
            }
            6 => (
                self.pick(&[Shl, LShr, AShr]),
                self.terms.with_constant(And, right, (1 << width.ilog2()) - 1),
            ),
            7 => {
                let (condition, signed) = (self.condition(shallower), self.rng.bool());
                (Add, self.terms.resize(condition, width, signed))
            }
            _ => (self.pick(&[Add, Sub, Mul, And, Or, Xor]), right),
        };
        self.terms.binary(op, left, right)
    }

    fn float(&mut self, width: u8, depth: u32) -> Term {
        use BinaryOp::*;
        let Some(depth) = depth.checked_sub(1) else {
            let (bits, input) = (self.float_bits(width), symbol(INPUTS.len() - 64 / usize::from(width)));
            return if self.rng.bool() { self.terms.constant(bits, width) } else { self.terms.symbol(input) };
        };
        let (op, operand) = match self.rng.u8(..6) {
            0 => (UnaryOp::FloatToFloat, self.float(96 - width, depth)),
            1 => (UnaryOp::FloatSqrt, self.float(width, depth)),
            2 => {
                let from = self.pick(&WIDTHS);
                (self.pick(&[UnaryOp::SignedToFloat, UnaryOp::UnsignedToFloat]), self.integer(from, depth))
            }
            3 => {
                let operand = self.float(width, depth);
                return self.terms.with_constant(Xor, operand, 1 << (width - 1));
            }
            _ => {
                let op = self.pick(&[FloatAdd, FloatSub, FloatMul, FloatDiv]);
                let (left, right) = (self.float(width, depth), self.float(width, 0));
                return self.terms.binary(op, left, right);
            }
        };
        self.terms.unary(op, operand, width)
    }

    fn condition(&mut self, depth: u32) -> Term {
        use BinaryOp::*;
        let (width, precision) = (self.pick(&WIDTHS), self.pick(&[32, 64]));
        let (op, left, right) = match self.rng.u8(..8) {
            0 if depth > 0 => {
                (self.pick(&[And, Or, Xor]), self.condition(depth - 1), self.condition(depth - 1))
            }
            1 => (
                self.pick(&[FloatEq, FloatLt, FloatLe]),
                self.float(precision, depth),
                self.float(precision, 1),
            ),
            3 => {
                let (value, low, span) = (self.integer(width, 0), self.bits(width), self.bits(width));
                (
                    self.pick(&[Ult, Ule]),
                    self.terms.with_constant(Sub, value, low),
                    self.terms.constant(span, width),
                )
            }
            2 => {
                let op = self.pick(&[AddOverflows, SubOverflows, MulOverflows, UMulOverflows]);
                (op, self.integer(width, depth), self.integer(width, 0))
            }
            _ => (
                self.pick(&[Eq, Ult, Ule, Slt, Sle]),
                self.integer(width, depth / 2),
                self.integer(width, depth),
            ),
        };
        let condition = self.terms.binary(op, left, right);
        if self.rng.bool() { condition } else { self.terms.not(condition) }
    }
}

/// Runs C, and gives the lines that it prints.
fn run(source: &str) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.c"), source).unwrap();
    let mut compiler = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
    let built = compiler.current_dir(&directory).args(["-w", "-fwrapv", "a.c", "-lm"]).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(directory.path().join("a.out")).output().unwrap();
    assert!(ran.status.success());
    String::from_utf8(ran.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn what_is_printed_compiles_and_has_the_value_of_its_term() {
    let seed = std::env::var("PATHFOLD_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator { rng: Rng::with_seed(seed), terms: Terms::default() };
    let mut source =
        "#include <limits.h>\n#include <math.h>\n#include <stdio.h>\n#include <string.h>\n".to_owned();
    let mut main = "int main(void) {\nunsigned long given;\n".to_owned();
    let mut models = vec![Model::default(); VALUATIONS];
    for model in &mut models {
        for (index, (name, ty, width)) in INPUTS.into_iter().enumerate() {
            let is_float = matches!(ty, InputType::Float(_));
            let bits = if is_float { generator.float_bits(width) } else { generator.bits(width) };
            model.set(symbol(index), bits);
            writeln!(main, "given = {bits}u; memcpy(&{name}, &given, sizeof {name});").unwrap();
        }
        main += "all();\n";
    }
    let term = |index: usize| {
        let (width, depth) = (generator.pick(&WIDTHS), generator.rng.u32(..4));
        match index % 2 {
            0 => (generator.condition(depth), false),
            _ => (generator.integer(width, depth), generator.rng.bool()),
        }
    };
    let cases: Vec<_> = (0..TERMS).map(term).collect();
    let values = values_of(generator.terms);
    let cases = cases.into_iter().map(|(term, signed)| (term, signed, print(&values, term, signed)));
    let cases: Vec<_> = cases.filter(|(.., text)| !text.contains('…')).collect();
    assert!(cases.len() > TERMS * 9 / 10);

    for (name, ty, _) in INPUTS {
        writeln!(source, "{} {name};", ty.name(&Default::default())).unwrap();
    }
    source +=
        "void show(__int128 v) { printf(v < 0 ? \"%ld\\n\" : \"%lu\\n\", (long)v); }\nvoid all(void) {\n";
    cases.iter().for_each(|(.., text)| writeln!(source, "show({text});").unwrap());
    let (mut lines, terms) = (run(&format!("{source}}}\n{main}}}\n")).into_iter(), values.terms());
    for model in &models {
        for &(term, signed, ref text) in &cases {
            let bits = model.evaluate(&terms, term);
            let value: i128 =
                if signed { pathfold_smt::sign_extend(bits, terms.width(term)).into() } else { bits.into() };
            assert_eq!(lines.next(), Some(value.to_string()), "{text}\nwith {model:?}");
        }
    }
}

#[test]
fn casts_appear_only_where_c_needs_them() {
    use BinaryOp::*;
    let mut terms = Terms::default();
    let [a, b, u, c] = [0, 1, 2, 5].map(|index| terms.symbol(symbol(index)));
    let [long_a, long_b, int_c] =
        [(a, 64), (b, 64), (c, 32)].map(|(term, width)| terms.resize(term, width, true));
    let product = terms.binary(Mul, long_a, long_b);
    let digit = terms.with_constant(Sub, int_c, 48);
    let sum = (0..100).fold(a, |sum, index| {
        let term = terms.with_constant(Mul, b, index + 2);
        terms.binary(Sub, sum, term)
    });
    let cases = [
        (terms.with_constant(Ule, digit, 9), "c >= '0' && c <= '9'"),
        (terms.with_constant(Sle, product, 4_000_000_000), "(long)a * b <= 4000000000"),
        (terms.with_constant(And, a, -8i64 as u64), "a & -8"),
        (terms.with_constant(And, u, -8i64 as u64), "(int)(u & 0xfffffff8)"),
        (terms.with_constant(Add, int_c, 1), "c + 1"),
        (terms.eq_constant(int_c, 97), "c == 'a'"),
        (terms.with_constant(Ult, a, 10), "a >= 0 && a < 10"),
        (terms.binary(Ult, a, u), "(unsigned)a < u"),
        (terms.with_constant(AddOverflows, a, 1), "a > INT_MAX - 1"),
    ];
    let values = values_of(terms);
    let shortened = print(&values, sum, true);
    assert!(shortened.ends_with("- b * 100 - b * 101") && shortened.matches('…').count() <= 2, "{shortened}");
    for (term, text) in cases {
        let is_number = values.terms().width(term) > 1;
        assert_eq!(print(&values, term, is_number), text);
    }
}
