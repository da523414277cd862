//! Reading terms as linear forms. It takes no heed of wrapping, since only guesses come of it.

use pathfold_smt::{BinaryOp, Node, Term, UnaryOp, sign_extend};
use pathfold_state::{Values, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::linear::{Linear, Quantity};

const DEEPEST: u8 = 16;
const MOST_CASES: usize = 32;
/// Of the terms that one search for comparisons looks at.
const MOST_NODES: usize = 1000;

pub(crate) struct Reader<'v, 'p> {
    values: &'v Values<'p>,
    /// What predates so many symbols is fixed.
    first_symbol: u32,
    pub(crate) aliases: FxHashMap<Term, Linear>,
    is_old: FxHashMap<Term, bool>,
    /// The side of each condition in the case at hand, and the first condition that has none.
    sides: Vec<(Term, bool)>,
    undecided: Option<Term>,
}

impl<'v, 'p> Reader<'v, 'p> {
    pub(crate) fn new(values: &'v Values<'p>, first_symbol: u32) -> Self {
        let (aliases, is_old, sides, undecided) = Default::default();
        Self { values, first_symbol, aliases, is_old, sides, undecided }
    }

    pub(crate) fn word(&mut self, word: Word, is_signed: bool) -> Linear {
        self.read(self.values.term(word), is_signed, 0)
    }

    /// The forms of some words, for each way in which the conditions inside them can go.
    pub(crate) fn cases(&mut self, words: &[(Word, bool)]) -> Vec<Vec<Linear>> {
        let (mut cases, mut pending) = (Vec::new(), vec![Vec::new()]);
        while let Some(sides) = pending.pop() {
            (self.sides, self.undecided) = (sides, None);
            let forms = words.iter().map(|&(word, is_signed)| self.word(word, is_signed)).collect();
            match self.undecided.filter(|_| cases.len() + pending.len() + 1 < MOST_CASES) {
                Some(condition) => {
                    pending.extend([true, false].map(|side| [&self.sides[..], &[(condition, side)]].concat()))
                }
                None => cases.push(forms),
            }
        }
        self.sides.clear();
        cases
    }

    /// For each comparison inside the terms: the difference of its sides, and whether it asks for equality.
    pub(crate) fn comparisons(
        &mut self,
        mut pending: Vec<Term>,
        is_signed: impl Fn(usize) -> bool,
    ) -> Vec<(Linear, bool)> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop().filter(|_| seen.len() < MOST_NODES) {
            if !seen.insert(term) {
                continue;
            }
            let node = self.values.terms().node(term);
            pending.extend(node.children());
            let Node::Binary(
                op @ (BinaryOp::Eq | BinaryOp::Slt | BinaryOp::Sle | BinaryOp::Ult | BinaryOp::Ule),
                a,
                b,
            ) = node
            else {
                continue;
            };
            let sides = [a, b].map(|it| Word::of(&self.values.terms(), it));
            let variable = sides.into_iter().find_map(|it| self.word(it, true).variables().next());
            let is_signed = variable.map_or(!matches!(op, BinaryOp::Ult | BinaryOp::Ule), &is_signed);
            let differences =
                self.cases(&sides.map(|it| (it, is_signed))).into_iter().map(|it| it[0].minus(&it[1]));
            found.extend(
                differences
                    .filter(|it| it.is_tame() && it.variables().next().is_some())
                    .map(|it| (it, op == BinaryOp::Eq)),
            );
        }
        found
    }

    fn read(&mut self, term: Term, is_signed: bool, depth: u8) -> Linear {
        let (node, width) = (self.values.terms().node(term), self.values.terms().width(term));
        let constant = |term| self.values.terms().as_constant(term).map(|bits| sign_extend(bits, width));
        let (a, b) = if let Node::Binary(_, a, b) = node { (constant(a), constant(b)) } else { (None, None) };
        match node {
            Node::Constant(bits) => {
                return if is_signed { sign_extend(bits, width) } else { bits as i64 }.into();
            }
            _ if self.aliases.contains_key(&term) => return self.aliases[&term].clone(),
            Node::Unary(op @ (UnaryOp::SignExtend | UnaryOp::ZeroExtend), inner)
                if self.values.terms().width(inner) > 1 =>
            {
                return self.read(inner, op == UnaryOp::SignExtend, depth);
            }
            _ if *self
                .is_old
                .entry(term)
                .or_insert_with(|| self.values.predates(term, self.first_symbol)) =>
            {
                return Quantity::Fixed(term, is_signed).into();
            }
            _ => {}
        }
        let mut part = |term, constant: Option<i64>| {
            constant.map_or_else(|| self.read(term, is_signed, depth + 1), Linear::from)
        };
        match node {
            _ if depth == DEEPEST => None,
            Node::Binary(BinaryOp::Add, left, right) => Some(part(left, a).plus_times(1, &part(right, b))),
            Node::Binary(BinaryOp::Sub, left, right) => Some(part(left, a).minus(&part(right, b))),
            Node::Binary(BinaryOp::Mul, left, right) => {
                a.or(b).map(|it| part(if a.is_some() { right } else { left }, None).times(it))
            }
            Node::Binary(BinaryOp::Shl, left, _) => {
                b.filter(|it| (0..32).contains(it)).map(|it| part(left, None).times(1 << it))
            }
            Node::Unary(UnaryOp::Neg, inner) => Some(part(inner, None).times(-1)),
            Node::Extract { of, low: 0 } => Some(part(of, None)),
            Node::Unary(UnaryOp::ZeroExtend, condition) => {
                self.side(condition).map(|it| i64::from(it).into())
            }
            Node::Ite(condition, then, otherwise) => self
                .side(condition)
                .map(|it| self.read(if it { then } else { otherwise }, is_signed, depth + 1)),
            _ => None,
        }
        .unwrap_or_else(|| Quantity::Other(term, is_signed).into())
    }

    fn side(&mut self, condition: Term) -> Option<bool> {
        let side = self.sides.iter().find(|it| it.0 == condition).map(|it| it.1);
        self.undecided = self.undecided.or(side.is_none().then_some(condition));
        side
    }
}
