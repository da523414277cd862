//! The meaning of a generated program, and a search through all of its states. It shares nothing with the engine.

use std::collections::BTreeMap;
use std::fmt;

use pathfold::Kind;
use rustc_hash::FxHashMap;

/// A search that takes more is given up. What it has met until then is still true.
const MOST_STEPS: u64 = 100_000;

/// Each with its width, which is negative for a signed type. The arrays `t` and `u` follow them.
pub(super) const CELLS: [(&str, i32); 13] = [
    ("g", 8),
    ("h", 16),
    ("s.x", 8),
    ("s.y", -16),
    ("s.bits", 3),
    ("a", 8),
    ("b", 8),
    ("c", -8),
    ("n", 16),
    ("w", -16),
    ("d", 8),
    ("r", 8),
    ("(q - t)", 8),
];
/// The first of the locals of `main`, and what other functions have in their place.
pub(super) const LOCALS: usize = 5;
pub(super) const PARAMETER: usize = 10;
pub(super) const RESULT: usize = 11;
/// A pointer into `t`, and one that holds the index of any cell.
pub(super) const CURSOR: usize = 12;
pub(super) const POINTER: usize = 13;
pub(super) const TABLE: usize = 14;
/// An array that starts uninitialised, and which of its elements have been written.
pub(super) const BUFFER: usize = 18;
pub(super) const WRITTEN: usize = 22;

#[derive(Clone)]
pub(super) enum Place {
    Cell(usize),
    /// Of the array that starts at this cell. The index is taken modulo 4.
    Element(usize, Box<Expression>),
    AtCursor,
    AtPointer,
}

/// It cannot fault.
#[derive(Clone)]
pub(super) enum Expression {
    Number(i32),
    Load(Place),
    Binary(Box<Self>, &'static str, Box<Self>),
}

pub(super) enum Instruction {
    Store(Place, Expression),
    /// Any value up to this.
    Input(Place, i32),
    Jump(usize),
    JumpUnless(Expression, usize),
    MayJump(usize),
    /// Ends an iteration.
    Repeat(usize),
    /// The run meets a fault on this line unless the value lies in the range.
    Check(Kind, u32, Expression, [i32; 2]),
    Call(usize, Expression),
    Return(Expression),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    next: usize,
    cells: [i32; 26],
    /// Where each caller goes on, with its parameter.
    callers: Vec<(usize, i32)>,
}

/// What the runs of a program do.
#[derive(Default)]
pub(super) struct Truth {
    /// For each kind and line, the fewest iterations and recursive calls after which a run faults there.
    pub(super) faults: BTreeMap<(Kind, u32), u64>,
    /// The least and the greatest value that the check on each line has seen.
    pub(super) ranges: FxHashMap<u32, [i32; 2]>,
    /// Whether a state comes back with no input in between.
    pub(super) is_endless: bool,
    pub(super) is_exhaustive: bool,
}

/// Goes breadth first, a round at a time.
pub(super) fn explore(code: &[Instruction], start: usize) -> Truth {
    let (mut truth, mut steps, mut seen) = (Truth::default(), 0, FxHashMap::default());
    // Each state between two rounds, with the rounds so far and the state that follows if no input is taken.
    let mut states = vec![(State { next: start, ..State::default() }, 0, None)];
    let (mut index, mut pending) = (0, Vec::new());
    while index < states.len() && steps < MOST_STEPS {
        let rounds = states[index].1;
        pending.push((std::mem::take(&mut states[index].0), true));
        while let Some((mut state, mut is_idle)) = pending.pop() {
            let ends_round = loop {
                let (at, instruction) = (state.next, &code[state.next]);
                (state.next, steps) = (at + 1, steps + 1);
                match *instruction {
                    _ if steps >= MOST_STEPS => break false,
                    Instruction::Store(ref place, ref value) => state.store(place, state.value(value)),
                    Instruction::Input(ref place, most) => {
                        for value in 0..=most {
                            let mut other = state.clone();
                            other.store(place, value);
                            pending.push((other, false));
                        }
                        break false;
                    }
                    Instruction::Jump(to) => state.next = to,
                    Instruction::JumpUnless(ref test, to) if state.value(test) == 0 => state.next = to,
                    Instruction::JumpUnless(..) => {}
                    Instruction::MayJump(to) => {
                        pending.push((State { next: to, ..state.clone() }, false));
                        is_idle = false;
                    }
                    Instruction::Repeat(to) => {
                        state.next = to;
                        break true;
                    }
                    Instruction::Check(kind, line, ref value, [least, most]) => {
                        let value = state.value(value);
                        let range = truth.ranges.entry(line).or_insert([value; 2]);
                        *range = [range[0].min(value), range[1].max(value)];
                        if value < least || value > most {
                            truth.faults.entry((kind, line)).or_insert(rounds);
                            break false;
                        }
                    }
                    Instruction::Call(to, ref argument) => {
                        state.callers.push((at + 1, state.cells[PARAMETER]));
                        state.store(&Place::Cell(PARAMETER), state.value(argument));
                        state.next = to;
                        if state.callers.len() > 1 {
                            break true;
                        }
                    }
                    Instruction::Return(ref result) => {
                        state.store(&Place::Cell(RESULT), state.value(result));
                        let Some(caller) = state.callers.pop() else { break false };
                        (state.next, state.cells[PARAMETER]) = caller;
                    }
                }
            };
            if ends_round {
                let next = *seen.entry(state).or_insert_with_key(|state| {
                    states.push((state.clone(), rounds + 1, None));
                    states.len() - 1
                });
                states[index].2 = states[index].2.or(is_idle.then_some(next));
            }
        }
        index += 1;
    }
    truth.is_exhaustive = steps < MOST_STEPS;
    truth.is_endless = has_cycle(&Vec::from_iter(states.iter().map(|it| it.2)));
    truth
}

fn has_cycle(successors: &[Option<usize>]) -> bool {
    let mut reached_from = vec![None; successors.len()];
    (0..successors.len()).any(|start| {
        let mut chain = std::iter::successors(Some(start), |&it| successors[it]);
        let known = chain.find_map(|it| reached_from[it].replace(start));
        known == Some(start)
    })
}

impl State {
    fn cell(&self, place: &Place) -> usize {
        match place {
            Place::Cell(cell) => *cell,
            Place::Element(array, index) => array + (self.value(index) & 3) as usize,
            Place::AtCursor => TABLE + self.cells[CURSOR] as usize,
            Place::AtPointer => self.cells[POINTER] as usize,
        }
    }

    fn store(&mut self, place: &Place, value: i32) {
        let cell = self.cell(place);
        let width = CELLS.get(cell).map_or(8, |it| it.1);
        let spare = 32 - width.abs();
        self.cells[cell] = if width < 0 { value << spare >> spare } else { value & ((1 << width) - 1) };
        if (BUFFER..WRITTEN).contains(&cell) {
            self.cells[cell - BUFFER + WRITTEN] = 1;
        }
    }

    fn value(&self, expression: &Expression) -> i32 {
        let (left, operator, right) = match expression {
            Expression::Number(number) => return *number,
            Expression::Load(place) => return self.cells[self.cell(place)],
            Expression::Binary(left, operator, right) => (self.value(left), operator, self.value(right)),
        };
        match operator.as_bytes() {
            b"+" => left + right,
            b"-" => left - right,
            b"*" => left * right,
            b"/" => left / right,
            b"%" => left % right,
            b"&" => left & right,
            b"^" => left ^ right,
            b"<" => (left < right).into(),
            b"<=" => (left <= right).into(),
            b">" => (left > right).into(),
            b"==" => (left == right).into(),
            b"!=" => (left != right).into(),
            _ => unreachable!("no program has {operator}"),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => formatter.write_str(CELLS[*cell].0),
            Self::Element(TABLE, index) => write!(formatter, "t[{index} & 3]"),
            Self::Element(_, index) => write!(formatter, "u[{index} & 3]"),
            Self::AtCursor => formatter.write_str("(*q)"),
            Self::AtPointer => formatter.write_str("(*p)"),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Load(place) => write!(formatter, "{place}"),
            Self::Binary(left, operator, right) => write!(formatter, "({left} {operator} {right})"),
        }
    }
}
