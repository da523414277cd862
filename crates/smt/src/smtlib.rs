//! Terms as SMT-LIB text. A term of one bit is written as a `Bool`, and a float as its bit pattern.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::op::{BinaryOp, UnaryOp, canonical_nan, encode_float, mask, signed_limits};
use crate::term::{Node, Symbol, Term, Terms};

/// A subterm longer than this gets a name, which keeps lines readable and the text linear in the term.
const LONGEST_INLINE: usize = 60;

/// A script that asks whether all of `assertions` can hold, using the caller's names for symbols.
pub(crate) fn script(terms: &Terms, assertions: &[Term], name: &dyn Fn(Symbol) -> String) -> String {
    let subterms = subterms(terms, assertions);
    let logic = if has_floats(terms, &subterms) { "ALL" } else { "QF_BV" };
    let mut text = format!("(set-logic {logic})\n");
    let (mut names, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for symbol in subterms.iter().filter_map(|&term| terms.as_symbol(term)) {
        let unique = quote(&name(symbol), &mut taken);
        text += &declaration(symbol, &unique);
        names.insert(symbol, unique);
    }
    let mut declared = FxHashSet::default();
    for (name, arity) in subterms.iter().filter_map(|&term| library_function(terms.node(term))) {
        if declared.insert(name) {
            text += &format!("(declare-fun libm.{name} ({}) (_ BitVec 64))\n", "(_ BitVec 64)".repeat(arity));
        }
    }
    for &term in assertions {
        text += &assertion(terms, term, &|symbol| names[&symbol].clone());
    }
    text + "(check-sat)\n"
}

pub(crate) fn declaration(symbol: Symbol, name: &str) -> String {
    match symbol.width {
        1 => format!("(declare-const {name} Bool)\n"),
        width => format!("(declare-const {name} (_ BitVec {width}))\n"),
    }
}

/// An `assert` that depends on nothing but the declarations of its symbols.
pub(crate) fn assertion(terms: &Terms, root: Term, name: &dyn Fn(Symbol) -> String) -> String {
    let mut printer = Printer { terms, texts: FxHashMap::default() };
    let mut text = String::from("(assert ");
    let mut bindings = 0;
    for term in subterms(terms, &[root]) {
        let mut expression = printer.expression(term, name);
        if term != root && expression.len() > LONGEST_INLINE {
            bindings += 1;
            let _ = write!(text, "(let ((?{bindings} {expression}))\n  ");
            expression = format!("?{bindings}");
        }
        printer.texts.insert(term, expression);
    }
    text + &printer.texts[&root] + &")".repeat(bindings) + ")\n"
}

/// Every term below the roots, operands first.
pub(crate) fn subterms(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), roots.to_vec());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            found.push(term);
            pending.extend(terms.node(term).children());
        }
    }
    found.sort_unstable();
    found
}

pub(crate) fn has_floats(terms: &Terms, subterms: &[Term]) -> bool {
    subterms.iter().any(|&term| terms.node(term).is_float())
}

/// Whether SMT-LIB can say what the assertions do. It has no `sin` or `pow`, and a script only names them.
pub(crate) fn can_express(terms: &Terms, assertions: &[Term]) -> bool {
    subterms(terms, assertions).iter().all(|&term| library_function(terms.node(term)).is_none())
}

fn library_function(node: Node) -> Option<(&'static str, usize)> {
    match node {
        Node::Unary(UnaryOp::Function(function), _) => Some((function.name(), 1)),
        Node::Binary(op, ..) => Some((op.function_name()?, 2)),
        _ => None,
    }
}

/// Makes any text a symbol that is not yet taken, and that means nothing to a solver.
fn quote(name: &str, taken: &mut FxHashSet<String>) -> String {
    const RESERVED: &str = "_ and as assert concat distinct echo exists exit extract false forall fp iff \
        implies ite lambda let match not or par pop push repeat reset true xor NaN RNA RNE RTN RTP RTZ";
    let is_allowed = |c: char| !c.is_control() && c != '|' && c != '\\';
    let mut name: String = name.chars().map(|c| if is_allowed(c) { c } else { '_' }).collect();
    // Quoting does not set a name apart from the built-in one, or from a `let` binding.
    if !name.starts_with(|c: char| c.is_alphabetic() || "_*(&".contains(c))
        || ["bv", "fp.", "libm.", "round"].iter().any(|prefix| name.starts_with(prefix))
        || RESERVED.split(' ').any(|word| word == name)
        || name == "*"
    {
        name.insert_str(0, "input ");
    }
    let mut unique = name.clone();
    while !taken.insert(unique.clone()) {
        unique = format!("{name} #{}", taken.len() + unique.len() - name.len());
    }
    let is_plain = unique.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain { unique } else { format!("|{unique}|") }
}

struct Printer<'a> {
    terms: &'a Terms,
    texts: FxHashMap<Term, String>,
}

impl Printer<'_> {
    fn expression(&self, term: Term, name: &dyn Fn(Symbol) -> String) -> String {
        let width = self.terms.width(term);
        let text = |operand| &self.texts[&operand];
        let word = match self.terms.node(term) {
            Node::Symbol(symbol) => return name(symbol),
            Node::Constant(value) if width == 1 => return (value == 1).to_string(),
            Node::Ite(c, a, b) => return format!("(ite {} {} {})", text(c), text(a), text(b)),
            Node::Unary(UnaryOp::Not, a) if width == 1 => return format!("(not {})", text(a)),
            Node::Binary(BinaryOp::Eq, a, b) => return format!("(= {} {})", text(a), text(b)),
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), a, b) if width == 1 => {
                return format!("({} {} {})", function(op).trim_start_matches("bv"), text(a), text(b));
            }
            Node::Binary(op, a, b) if op.is_predicate() => return self.binary(op, a, b),
            Node::Constant(value) => literal(value, width),
            Node::Unary(op, a) => self.unary(op, a, width),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Extract { of, low } => format!("((_ extract {} {low}) {})", low + width - 1, self.word(of)),
        };
        if width == 1 { format!("(= {word} #b1)") } else { word }
    }

    fn word(&self, term: Term) -> String {
        let text = &self.texts[&term];
        if self.terms.width(term) == 1 { format!("(ite {text} #b1 #b0)") } else { text.clone() }
    }

    fn float(&self, term: Term) -> String {
        format!("({} {})", to_float(self.terms.width(term)), self.texts[&term])
    }

    fn unary(&self, op: UnaryOp, a: Term, width: u8) -> String {
        let (word, from) = (self.word(a), self.terms.width(a));
        match op {
            UnaryOp::Not => format!("(bvnot {word})"),
            UnaryOp::Neg => format!("(bvneg {word})"),
            UnaryOp::ZeroExtend => format!("((_ zero_extend {}) {word})", width - from),
            UnaryOp::SignExtend => format!("((_ sign_extend {}) {word})", width - from),
            // With a bit to spare, both readings are signed, and a single bit is no special case.
            UnaryOp::SignedToFloat | UnaryOp::UnsignedToFloat => {
                let extend = if op == UnaryOp::SignedToFloat { "sign_extend" } else { "zero_extend" };
                format!("(fp.to_ieee_bv ({} RNE ((_ {extend} 1) {word})))", to_float(width))
            }
            UnaryOp::FloatToSigned => self.saturated(a, width, true),
            UnaryOp::FloatToUnsigned => self.saturated(a, width, false),
            UnaryOp::FloatToFloat => pattern(&format!("({} RNE {})", to_float(width), self.float(a)), width),
            UnaryOp::FloatSqrt => pattern(&format!("(fp.sqrt RNE {})", self.float(a)), width),
            UnaryOp::Function(function) => format!("(libm.{} {word})", function.name()),
        }
    }

    /// SMT-LIB leaves a conversion open outside the integer's range, so the ends are spelled out.
    fn saturated(&self, a: Term, width: u8, signed: bool) -> String {
        let from = self.terms.width(a);
        let (least, greatest) =
            if signed { (signed_limits(width).0, signed_limits(width).1 as u64) } else { (0, mask(width)) };
        let float = |value: f64| format!("({} {})", to_float(from), literal(encode_float(value, from), from));
        format!(
            "(let ((?f {})) (ite (fp.isNaN ?f) {} (ite (fp.leq ?f {}) {} (ite (fp.geq ?f {}) {} \
             ((_ fp.to_{}bv {width}) RTZ ?f)))))",
            self.float(a),
            literal(0, width),
            float(least as f64),
            literal(least as u64 & mask(width), width),
            float((u128::from(greatest) + 1) as f64),
            literal(greatest, width),
            if signed { 's' } else { 'u' },
        )
    }

    fn binary(&self, op: BinaryOp, a: Term, b: Term) -> String {
        use BinaryOp::*;
        let (function, width) = (function(op), self.terms.width(a));
        let (x, y) =
            if op.is_float() { (self.float(a), self.float(b)) } else { (self.word(a), self.word(b)) };
        // It overflows if working in a word wide enough for every result gives something else.
        let overflows = |extend: &str, extra: u8| {
            let wide = format!("(_ {extend} {extra})");
            format!("(distinct ({function} ({wide} {x}) ({wide} {y})) ({wide} ({function} {x} {y})))")
        };
        match op {
            _ if op.function_name().is_some() => {
                format!("(libm.{function} {} {})", self.word(a), self.word(b))
            }
            AddOverflows | SubOverflows => overflows("sign_extend", 1),
            MulOverflows => overflows("sign_extend", width),
            UMulOverflows => overflows("zero_extend", width),
            FloatAdd | FloatSub | FloatMul | FloatDiv => pattern(&format!("({function} RNE {x} {y})"), width),
            _ => format!("({function} {x} {y})"),
        }
    }
}

fn function(op: BinaryOp) -> &'static str {
    use BinaryOp::*;
    match op {
        Add | AddOverflows => "bvadd",
        Sub | SubOverflows => "bvsub",
        Mul | MulOverflows | UMulOverflows => "bvmul",
        UDiv => "bvudiv",
        SDiv => "bvsdiv",
        URem => "bvurem",
        SRem => "bvsrem",
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        Shl => "bvshl",
        LShr => "bvlshr",
        AShr => "bvashr",
        Concat => "concat",
        Eq => "=",
        Ult => "bvult",
        Ule => "bvule",
        Slt => "bvslt",
        Sle => "bvsle",
        FloatAdd => "fp.add",
        FloatSub => "fp.sub",
        FloatMul => "fp.mul",
        FloatDiv => "fp.div",
        FloatEq => "fp.eq",
        FloatLt => "fp.lt",
        FloatLe => "fp.leq",
        Pow | Atan2 | Hypot | Fmod | Remainder => op.function_name().unwrap_or_default(),
    }
}

fn literal(value: u64, width: u8) -> String {
    format!("(_ bv{value} {width})")
}

fn to_float(width: u8) -> &'static str {
    if width == 32 { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

/// The bits of a float. `fp.to_ieee_bv` is Z3's own, and leaves those of NaN open.
fn pattern(float: &str, width: u8) -> String {
    let nan = literal(canonical_nan(width), width);
    format!("(let ((?f {float})) (ite (fp.isNaN ?f) {nan} (fp.to_ieee_bv ?f)))")
}
