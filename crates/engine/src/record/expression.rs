//! Terms as C expressions over the inputs' names.
//!
//! A term has no sign and C has no 1-bit type, so this is a reading aid. The exact form is the SMT-LIB text.

use std::cell::Cell;

use pathfold_ir::{FloatKind, IntKind, Scalar};
use pathfold_smt::{BinaryOp, Node, Symbol, Term, UnaryOp, sign_extend};
use rustc_hash::FxHashMap;

use crate::inputs::InputType;
use crate::machine::Machine;
use crate::value::Word;

/// A longer expression ends in an ellipsis. This also bounds the recursion.
const MOST_OPERATORS: u32 = 40;

pub(crate) struct Printer<'m, 'p> {
    machine: &'m Machine<'p>,
    names: std::cell::OnceCell<FxHashMap<Symbol, (String, InputType)>>,
    budget: Cell<u32>,
}

/// How the context reads a term's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Signed,
    Unsigned,
    Character,
    Float,
}

/// C's precedence levels, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Conditional,
    Or,
    And,
    Bitwise,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom,
}

type Printed = (String, Level);

impl<'p> Machine<'p> {
    pub(crate) fn printer(&self) -> Printer<'_, 'p> {
        Printer { machine: self, names: Default::default(), budget: Cell::new(0) }
    }
}

impl Printer<'_, '_> {
    pub(crate) fn condition(&self, condition: Word) -> String {
        self.number(condition, Scalar::INT)
    }

    pub(crate) fn number(&self, word: Word, ty: Scalar) -> String {
        let reading = match ty {
            Scalar::Float(_) => Reading::Float,
            Scalar::Int { bits: 8, signed: true } => Reading::Character,
            _ if ty.is_signed() => Reading::Signed,
            _ => Reading::Unsigned,
        };
        self.budget.set(MOST_OPERATORS);
        match word {
            Word::Known { bits, width } => constant(bits, width, reading),
            Word::Symbolic { term, .. } => self.print(term, reading).0,
        }
    }

    /// The input's name, numbered from the second of that name on.
    pub(crate) fn name(&self, symbol: Symbol) -> String {
        self.input(symbol).map_or_else(|| format!("input{}", symbol.index), |(name, _)| name.clone())
    }

    fn input(&self, symbol: Symbol) -> Option<&(String, InputType)> {
        let names = self.names.get_or_init(|| {
            let (mut names, mut uses) = (FxHashMap::default(), FxHashMap::<&str, u32>::default());
            for (symbol, input) in self.machine.inputs().filter_map(|input| Some((input.symbol?, input))) {
                names.entry(symbol).or_insert_with(|| {
                    let count = uses.entry(&input.name).and_modify(|count| *count += 1).or_insert(1);
                    (display_name(&input.name, input.ty, *count), input.ty)
                });
            }
            names
        });
        names.get(&symbol)
    }

    fn node(&self, term: Term) -> (Node, u8) {
        let terms = self.machine.terms.borrow();
        (terms.node(term), terms.width(term))
    }

    fn print(&self, term: Term, reading: Reading) -> Printed {
        let (node, width) = self.node(term);
        if let Some(text) = self.machine.terms.borrow().decimal_text(term) {
            let first =
                text.first().and_then(|&first| self.first_symbol(first)).map(|symbol| self.name(symbol));
            return (
                format!("atoi({})", first.as_deref().map_or("…", |name| name.trim_end_matches("[0]"))),
                Level::Atom,
            );
        }
        match node {
            Node::Constant(bits) => (constant(bits, width, reading), Level::Atom),
            Node::Symbol(symbol) => (self.name(symbol), Level::Atom),
            _ if self.budget.replace(self.budget.get().saturating_sub(1)) == 0 => {
                ("…".to_owned(), Level::Atom)
            }
            Node::Unary(op, operand) => self.unary(op, operand, width, reading),
            Node::Binary(op, left, right) if op.is_predicate() => self.predicate(op, left, right, false),
            Node::Binary(op, left, right) => self.binary(op, left, right, width, reading),
            Node::Ite(condition, then, otherwise) => {
                let (condition, then) =
                    (self.at_least(Level::Or, condition, reading), self.at_least(Level::Or, then, reading));
                (format!("{condition} ? {then} : {}", self.print(otherwise, reading).0), Level::Conditional)
            }
            Node::Extract { of, low } => self.extract(of, low, width, reading),
        }
    }

    fn at_least(&self, level: Level, term: Term, reading: Reading) -> String {
        let (text, own) = self.print(term, reading);
        if own < level { format!("({text})") } else { text }
    }

    fn unary(&self, op: UnaryOp, operand: Term, width: u8, reading: Reading) -> Printed {
        let prefix = |sign: &str, reading| {
            (format!("{sign}{}", self.at_least(Level::Prefix, operand, reading)), Level::Prefix)
        };
        let float = if width == 32 { "(float)" } else { "(double)" };
        match (op, self.node(operand)) {
            (UnaryOp::Not, (Node::Binary(op, left, right), _)) if op.is_predicate() => {
                self.predicate(op, left, right, true)
            }
            (UnaryOp::Not, (_, 1)) => prefix("!", reading),
            (UnaryOp::Not, _) => prefix("~", reading),
            (UnaryOp::Neg, _) => prefix("-", reading),
            (UnaryOp::ZeroExtend, _) => self.as_sign(operand, false),
            (UnaryOp::SignExtend, _) => self.as_sign(operand, true),
            (UnaryOp::SignedToFloat, _) => prefix(float, Reading::Signed),
            (UnaryOp::UnsignedToFloat, _) => prefix(float, Reading::Unsigned),
            (UnaryOp::FloatToFloat, _) => prefix(float, Reading::Float),
            (UnaryOp::FloatSqrt, _) => {
                (format!("sqrt({})", self.print(operand, Reading::Float).0), Level::Atom)
            }
            _ => prefix(&format!("({})", integer_type(width, op == UnaryOp::FloatToSigned)), Reading::Float),
        }
    }

    /// With a cast if the term's own inputs have the other sign.
    fn as_sign(&self, term: Term, signed: bool) -> Printed {
        let reading = match self.natural(term) {
            Reading::Character => Reading::Character,
            _ if signed => Reading::Signed,
            _ => Reading::Unsigned,
        };
        let (least, _) = self.machine.terms.borrow().signed_range(term);
        let (_, width) = self.node(term);
        if least >= 0 || !matches!(width, 8 | 16 | 32 | 64) || self.is_signed(term) == signed {
            return self.print(term, reading);
        }
        (
            format!(
                "({}){}",
                integer_type(width, signed),
                self.at_least(Level::Prefix, term, self.natural(term))
            ),
            Level::Prefix,
        )
    }

    fn predicate(&self, op: BinaryOp, left: Term, right: Term, is_negated: bool) -> Printed {
        use BinaryOp::*;
        let is_flipped = matches!(self.node(left).0, Node::Constant(_));
        let (first, second) = if is_flipped { (right, left) } else { (left, right) };
        let sign = match (op, is_flipped) {
            (Eq | FloatEq, _) => {
                if is_negated {
                    "!="
                } else {
                    "=="
                }
            }
            (Ult | Slt | FloatLt, false) => "<",
            (Ult | Slt | FloatLt, true) => ">",
            (Ule | Sle | FloatLe, false) => "<=",
            (Ule | Sle | FloatLe, true) => ">=",
            _ => {
                let op = [(AddOverflows, Add), (SubOverflows, Sub)]
                    .iter()
                    .find(|it| it.0 == op)
                    .map_or(Mul, |it| it.1);
                let operation = self.binary(op, left, right, self.node(left).1, Reading::Signed).0;
                return (
                    format!("{}overflows({operation})", if is_negated { "!" } else { "" }),
                    Level::Prefix,
                );
            }
        };
        if let (Ult | Ule, false, Some(range)) = (op, is_negated, self.signed_range_test(first, sign, second))
        {
            return range;
        }
        let natural = self.natural(first);
        let side = |term| {
            let (text, level) = match (op, self.node(term).0) {
                (FloatEq | FloatLt | FloatLe, _) => self.print(term, Reading::Float),
                (Eq, _) => self.print(term, natural),
                (_, Node::Constant(_)) if natural == Reading::Character => self.print(term, natural),
                (_, Node::Constant(_)) => self
                    .print(term, if matches!(op, Slt | Sle) { Reading::Signed } else { Reading::Unsigned }),
                _ => self.as_sign(term, matches!(op, Slt | Sle)),
            };
            if level < Level::Shift { format!("({text})") } else { text }
        };
        let text = format!("{} {sign} {}", side(first), side(second));
        match op {
            Eq | FloatEq => (text, Level::Equality),
            _ if is_negated => (format!("!({text})"), Level::Prefix),
            _ => (text, Level::Order),
        }
    }

    /// `(unsigned)i < 10` as people write it: `i >= 0 && i < 10`.
    fn signed_range_test(&self, value: Term, sign: &str, bound: Term) -> Option<Printed> {
        let (Node::Constant(bound), width @ (32 | 64)) = self.node(bound) else { return None };
        let may_be_negative = self.is_signed(value) && self.machine.terms.borrow().signed_range(value).0 < 0;
        if !may_be_negative || !matches!(self.node(value).0, Node::Symbol(_)) || sign_extend(bound, width) < 0
        {
            return None;
        }
        let (name, _) = self.print(value, Reading::Signed);
        Some(if sign.starts_with('<') {
            (format!("{name} >= 0 && {name} {sign} {bound}"), Level::And)
        } else {
            (format!("{name} < 0 || {name} {sign} {bound}"), Level::Or)
        })
    }

    fn binary(&self, op: BinaryOp, left: Term, right: Term, width: u8, reading: Reading) -> Printed {
        use BinaryOp::*;
        let reading = match op {
            UDiv | URem | LShr | And | Or | Xor | Concat => Reading::Unsigned,
            SDiv | SRem | AShr => Reading::Signed,
            FloatAdd | FloatSub | FloatMul | FloatDiv => Reading::Float,
            _ if reading == Reading::Character => Reading::Signed,
            _ => reading,
        };
        let (sign, level, tighter) = match op {
            And if width == 1 => ("&&", Level::And, Level::And),
            Or if width == 1 => ("||", Level::Or, Level::Or),
            Add | FloatAdd => ("+", Level::Sum, Level::Product),
            Sub | FloatSub => ("-", Level::Sum, Level::Product),
            Mul | FloatMul => ("*", Level::Product, Level::Prefix),
            UDiv | SDiv | FloatDiv => ("/", Level::Product, Level::Prefix),
            URem | SRem => ("%", Level::Product, Level::Prefix),
            Shl => ("<<", Level::Shift, Level::Prefix),
            LShr | AShr => (">>", Level::Shift, Level::Prefix),
            And => ("&", Level::Bitwise, Level::Prefix),
            Or => ("|", Level::Bitwise, Level::Prefix),
            Xor => ("^", Level::Bitwise, Level::Prefix),
            _ => {
                let (high, low) = (
                    self.at_least(Level::Prefix, left, reading),
                    self.at_least(Level::Shift, right, reading),
                );
                return (format!("{high} << {} | {low}", self.node(right).1), Level::Bitwise);
            }
        };
        let left_level = if matches!(level, Level::Bitwise | Level::Shift) { tighter } else { level };
        (
            format!(
                "{} {sign} {}",
                self.at_least(left_level, left, reading),
                self.at_least(tighter, right, reading)
            ),
            level,
        )
    }

    fn extract(&self, of: Term, low: u8, width: u8, reading: Reading) -> Printed {
        let whole = self.at_least(Level::Prefix, of, self.natural(of));
        let shifted = if low == 0 { whole } else { format!("({whole} >> {low})") };
        match width {
            32 if low == 0 && self.machine.terms.borrow().decimal_text(of).is_some() => {
                (shifted, Level::Atom)
            }
            8 | 16 | 32 => {
                (format!("({}){shifted}", integer_type(width, reading != Reading::Unsigned)), Level::Prefix)
            }
            _ => (
                format!("{shifted} & {}", constant(pathfold_smt::mask(width), 64, Reading::Unsigned)),
                Level::Bitwise,
            ),
        }
    }

    fn is_signed(&self, term: Term) -> bool {
        match self.first_input(term) {
            Some(InputType::Int(kind)) if kind.bits() >= self.node(term).1 => kind.is_signed(),
            Some(InputType::Pointer(_)) => false,
            _ => true,
        }
    }

    /// How the term reads where the context does not say, going by its first input.
    fn natural(&self, term: Term) -> Reading {
        let is_byte = self.node(term).1 == 8 && !matches!(self.node(term).0, Node::Binary(..));
        match self.first_input(term) {
            Some(InputType::Int(IntKind::Char)) if is_byte => Reading::Character,
            Some(InputType::Int(IntKind::UnsignedChar)) if is_byte && self.is_stdin(term) => {
                Reading::Character
            }
            _ if self.is_signed(term) && matches!(self.node(term).1, 8 | 16 | 32 | 64) => Reading::Signed,
            _ => Reading::Unsigned,
        }
    }

    fn is_stdin(&self, term: Term) -> bool {
        let symbol = self.first_symbol(term);
        self.machine.inputs().any(|input| input.symbol == symbol && input.source.is_empty())
    }

    fn first_input(&self, term: Term) -> Option<InputType> {
        self.input(self.first_symbol(term)?).map(|&(_, ty)| ty)
    }

    /// The leftmost input, among the values and not the conditions.
    fn first_symbol(&self, mut term: Term) -> Option<Symbol> {
        for _ in 0..MOST_OPERATORS {
            let is_constant = |term| matches!(self.node(term).0, Node::Constant(_));
            term = match self.node(term).0 {
                Node::Symbol(symbol) => return Some(symbol),
                Node::Constant(_) => return None,
                Node::Binary(op, ..) if op.is_predicate() => return None,
                Node::Unary(_, inner) | Node::Extract { of: inner, .. } => inner,
                Node::Binary(_, first, second) | Node::Ite(_, first, second) => {
                    if is_constant(first) {
                        second
                    } else {
                        first
                    }
                }
            };
        }
        None
    }
}

/// A call that made an input is shortened, and a pointer's input is its number of elements.
fn display_name(name: &str, ty: InputType, count: u32) -> String {
    let name = name.strip_prefix("__VERIFIER_").unwrap_or(name);
    let name = if name.starts_with("nondet") { "input" } else { name.strip_suffix("()").unwrap_or(name) };
    let name = pathfold_wire::numbered(name, count);
    if matches!(ty, InputType::Pointer(_)) { format!("size({name})") } else { name }
}

fn integer_type(width: u8, signed: bool) -> String {
    let name = match width {
        8 => "char",
        16 => "short",
        32 if !signed => return "unsigned".to_owned(),
        32 => "int",
        _ => "long",
    };
    format!("{}{name}", if signed { "" } else { "unsigned " })
}

fn constant(bits: u64, width: u8, reading: Reading) -> String {
    match reading {
        _ if width == 1 => bits.to_string(),
        Reading::Float => {
            InputType::Float(if width == 32 { FloatKind::Float } else { FloatKind::Double }).spell(bits)
        }
        Reading::Character if matches!(bits, 9 | 10 | 13 | 32..=126) => match bits as u8 {
            b'"' => "'\"'".to_owned(),
            character => format!("'{}'", character.escape_ascii()),
        },
        Reading::Unsigned
            if bits > 0xffff && (bits & bits.wrapping_add(1) == 0 || bits.is_power_of_two()) =>
        {
            format!("{bits:#x}")
        }
        Reading::Unsigned => bits.to_string(),
        Reading::Signed | Reading::Character => sign_extend(bits, width).to_string(),
    }
}
