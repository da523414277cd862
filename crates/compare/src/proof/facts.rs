//! What may hold whenever two loops are at their anchors: guessing it, checking it and assuming it.

use std::collections::BTreeSet;

use pathfold_exec::{Halt, Machine, Path, Purpose, Step};
use pathfold_ir::{Op, Operand, SlotId};
use pathfold_prove::{Footprint, Held};
use pathfold_smt::{Answer, BinaryOp, sign_extend};
use pathfold_state::{Shadowed, Word};

use crate::results::{any_offset, element_size};

/// A variable that is given more constants is no state of a small machine.
const MOST_STATES: usize = 6;

/// What the loops change. Where it is about the submission, the reference's part comes first.
#[derive(Clone, Default)]
pub(super) struct View {
    pub(super) scalars: Vec<Held>,
    pub(super) arrays: Vec<Array>,
}

#[derive(Clone, Copy)]
pub(super) struct Array {
    /// Any of its elements. Missing unless the loop may write all of them.
    element: Option<Shadowed>,
    offset: Word,
    size: Word,
    /// The symbol for its contents, once they are arbitrary.
    source: Word,
}

impl View {
    pub(super) fn of(machine: &Machine, footprint: &Footprint) -> Option<Self> {
        let scalars = footprint.values(machine)?;
        let array = |(object, is_whole): (_, bool)| {
            let size = element_size(machine, object);
            let offset = any_offset(machine, size);
            let element = machine.as_number(machine.summarised_value(object, offset, size), 8 * size);
            Array {
                element: element.filter(|_| is_whole),
                offset,
                size: machine.state[object].header.size,
                source: Word::FALSE,
            }
        };
        Some(Self { scalars, arrays: footprint.arrays().map(array).collect() })
    }

    pub(super) fn then(&self, own: Self) -> Self {
        Self {
            scalars: [&self.scalars[..], &own.scalars].concat(),
            arrays: [&self.arrays[..], &own.arrays].concat(),
        }
    }
}

/// What facts may speak of besides the current values.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) entry: View,
    /// Numbers that the loop does not change, in 64 bits.
    pub(super) bounds: Vec<Word>,
    /// How many of the scalars and of the arrays are the reference's, where it is about the submission.
    pub(super) others: (usize, usize),
}

/// The first index is always that of one of the program's own variables.
#[derive(Clone, PartialEq)]
pub(super) enum Fact {
    IsSet(usize),
    IsAligned(usize),
    /// It holds what an earlier one does, converted to its type.
    Equals(usize, usize),
    /// It has moved so many times as far as an earlier one.
    KeepsPace(usize, usize, i64),
    Compares(usize, Relation, Side),
    IsAmong(usize, Vec<u64>),
    /// The two do not hold these constants at once.
    Excludes((usize, u64), (usize, u64)),
    IsFilled(usize),
    HasContentsOf(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Below,
    AtMost,
    Above,
    AtLeast,
    Apart,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Start,
    Bound(usize),
    Variable(usize),
}

/// The constants that a function assigns to a variable, if it assigns nothing else.
pub(super) fn states(path: &Path, slot: Option<SlotId>) -> Vec<u64> {
    let instrs = path.state.frame().body.nodes.values().flat_map(|it| &it.instrs);
    let assigned =
        instrs.filter(|it| slot.is_some() && it.op.result() == slot && !matches!(it.op, Op::Unset { .. }));
    let constant = |it: &pathfold_ir::Instr| {
        if let Op::Copy { from: Operand::Constant(bits), .. } = it.op { Some(bits) } else { None }
    };
    let states: Option<BTreeSet<_>> = assigned.map(constant).collect();
    states.filter(|it| it.len() <= MOST_STATES).into_iter().flatten().collect()
}

/// Those that define a variable come first. `states` has the constants of each scalar.
pub(super) fn guesses(setting: &Setting, states: &[Vec<u64>]) -> Vec<Fact> {
    use Relation::*;
    let (View { scalars, arrays }, mut facts) = (&setting.entry, Vec::new());
    for (index, own) in scalars.iter().enumerate().skip(setting.others.0) {
        let earlier = || scalars[..index].iter().enumerate().filter(|it| it.1.is_float == own.is_float);
        let may_equal = |other: &Held| !own.is_float || other.bits.width() == own.bits.width();
        facts.extend(earlier().filter(|it| may_equal(it.1)).map(|it| Fact::Equals(index, it.0)));
        facts.push(Fact::IsSet(index));
        if own.is_float {
            continue;
        }
        for (other, held) in earlier() {
            let (stride, others) = (own.stride.unwrap_or(1), held.stride.unwrap_or(1));
            if stride % others == 0 {
                facts.extend(
                    [1, -1].map(|sign| Fact::KeepsPace(index, other, sign * (stride / others) as i64)),
                );
            }
        }
        facts.extend(own.stride.map(|_| Fact::IsAligned(index)));
        if !states[index].is_empty() {
            facts.push(Fact::IsAmong(index, states[index].clone()));
            for (other, _) in earlier() {
                let pairs = states[index].iter().flat_map(|&a| states[other].iter().map(move |&b| (a, b)));
                facts.extend(pairs.map(|(a, b)| Fact::Excludes((index, a), (other, b))));
            }
            continue;
        }
        let variables = earlier().filter(|it| it.0 >= setting.others.0).map(|it| Side::Variable(it.0));
        for side in (0..setting.bounds.len()).map(Side::Bound).chain(variables).chain([Side::Start]) {
            facts.extend(
                [Below, AtMost, Above, AtLeast, Apart].map(|relation| Fact::Compares(index, relation, side)),
            );
        }
    }
    for (index, own) in arrays.iter().enumerate().skip(setting.others.1).filter(|it| it.1.element.is_some()) {
        let is_like = |other: &Array| other.element.is_some() && other.offset == own.offset;
        facts.extend(
            (0..setting.others.1).filter(|&it| is_like(&arrays[it])).map(|it| Fact::HasContentsOf(index, it)),
        );
        facts.push(Fact::IsFilled(index));
    }
    facts
}

impl Fact {
    pub(super) fn holds(&self, path: &Path, setting: &Setting, now: &View) -> Word {
        let (scalars, is_inside) = (&now.scalars, |it: &Array| path.below(it.offset, it.size));
        let implies = |given, then| path.or(path.not(given), then);
        match *self {
            Self::IsSet(index) => path.is(scalars[index].unset, 0),
            Self::IsAligned(index) => {
                path.is(path.and(scalars[index].bits, Word::size(alignment(scalars[index]) - 1)), 0)
            }
            Self::Equals(index, _) | Self::KeepsPace(index, ..) => {
                let Some((_, Shadowed { bits, unset })) = self.definition(path, setting, scalars) else {
                    return Word::FALSE;
                };
                let is_alike =
                    implies(path.not(path.is(unset, u64::MAX)), path.eq(scalars[index].bits, bits));
                path.and(path.eq(scalars[index].unset, unset), is_alike)
            }
            Self::Compares(index, relation, side) => {
                let wide = |it: Held| path.resize(it.bits, 64, it.is_signed);
                let (own, other) = (
                    wide(scalars[index]),
                    match side {
                        Side::Start => wide(setting.entry.scalars[index]),
                        Side::Bound(bound) => setting.bounds[bound],
                        Side::Variable(other) => wide(scalars[other]),
                    },
                );
                let less = if scalars[index].is_signed { BinaryOp::Slt } else { BinaryOp::Ult };
                match relation {
                    Relation::Below => path.binary(less, own, other),
                    Relation::AtMost => path.not(path.binary(less, other, own)),
                    Relation::Above => path.binary(less, other, own),
                    Relation::AtLeast => path.not(path.binary(less, own, other)),
                    Relation::Apart => path.not(path.eq(own, other)),
                }
            }
            Self::IsAmong(index, ref states) => {
                states.iter().fold(Word::FALSE, |any, &it| path.or(any, path.is(scalars[index].bits, it)))
            }
            Self::Excludes((index, a), (other, b)) => {
                path.not(path.and(path.is(scalars[index].bits, a), path.is(scalars[other].bits, b)))
            }
            Self::IsFilled(index) => {
                let own = &now.arrays[index];
                own.element.map_or(Word::FALSE, |it| implies(is_inside(own), path.is(it.unset, 0)))
            }
            Self::HasContentsOf(index, other) => {
                let (own, other) = (&now.arrays[index], &now.arrays[other]);
                let Some((a, b)) = own.element.zip(other.element) else { return Word::FALSE };
                let is_alike = path.and(
                    path.eq(a.unset, b.unset),
                    path.or(path.is(a.unset, u64::MAX), path.eq(a.bits, b.bits)),
                );
                implies(path.and(is_inside(own), is_inside(other)), is_alike)
            }
        }
    }

    /// The variable that it gives a value, from those before it.
    fn definition(&self, path: &Path, setting: &Setting, scalars: &[Held]) -> Option<(usize, Shadowed)> {
        let (Self::Equals(index, other) | Self::KeepsPace(index, other, _)) = *self else { return None };
        let (start, width) = (&setting.entry.scalars, setting.entry.scalars[index].bits.width());
        let converted = |it: Held| path.resize(it.bits, width, it.is_signed);
        Some((
            index,
            match *self {
                Self::KeepsPace(_, _, pace) => {
                    let moved = |it: Held| path.mul(converted(it), Word::new(pace as u64, width));
                    Shadowed::initialised(
                        path.add(moved(scalars[other]), path.sub(start[index].bits, moved(start[other]))),
                    )
                }
                _ => Shadowed {
                    bits: converted(scalars[other]),
                    unset: path.resize(scalars[other].unset, width, true),
                },
            },
        ))
    }

    /// Only where that is plain to see.
    pub(super) fn follows_from(&self, other: &Self) -> bool {
        use Relation::*;
        matches!((self, other), (&Self::Compares(a, weak, side), &Self::Compares(b, strong, others))
            if (a, side) == (b, others) && matches!((strong, weak), (Below, AtMost | Apart) | (Above, AtLeast | Apart)))
    }
}

fn alignment(pointer: Held) -> u64 {
    1 << pointer.stride.unwrap_or(1).trailing_zeros()
}

/// Puts the program into any state in which the facts hold, beside that of the reference. A variable that a fact
/// defines gets the very term of its definition, so that the two programs go on to compute equal terms.
pub(super) fn assume(
    machine: &mut Machine,
    footprint: &Footprint,
    setting: &Setting,
    facts: &[Fact],
    others: &View,
) -> Step<View> {
    let mut now = others.clone();
    for (index, &start) in setting.entry.scalars.iter().enumerate().skip(setting.others.0) {
        let defines =
            |it: &&Fact| matches!(**it, Fact::Equals(own, _) | Fact::KeepsPace(own, ..) if own == index);
        let width = start.bits.width();
        let Shadowed { mut bits, mut unset } =
            match facts.iter().find(defines).and_then(|it| it.definition(machine, setting, &now.scalars)) {
                Some((_, defined)) => defined,
                None => Shadowed { bits: machine.unknown(width), unset: machine.unknown(width) },
            };
        if facts.contains(&Fact::IsAligned(index))
            && !machine.is_aligned(bits, alignment(start).min(128) as u8)
            && !facts.iter().any(|it| defines(&it))
        {
            bits = machine.mul(bits, Word::size(alignment(start)));
        }
        if start.stride.is_some() || facts.contains(&Fact::IsSet(index)) {
            unset = Word::new(0, width);
        }
        now.scalars.push(Held { bits, unset, ..start });
    }
    let mut contents = Vec::new();
    for (index, &start) in setting.entry.arrays.iter().enumerate().skip(setting.others.1) {
        let twin = facts.iter().find_map(|it| {
            if let Fact::HasContentsOf(own, other) = *it
                && own == index
            {
                Some(other)
            } else {
                None
            }
        });
        let source = twin.map_or_else(|| machine.unknown(1), |twin| now.arrays[twin].source);
        contents.push((source, !facts.contains(&Fact::IsFilled(index))));
        now.arrays.push(Array { source, ..start });
    }
    footprint.overwrite(machine, &now.scalars[setting.others.0..], &contents)?;
    let is_needed = |fact: &&Fact| {
        !matches!(fact, Fact::IsFilled(_) | Fact::HasContentsOf(..))
            && !facts.iter().any(|it| fact.follows_from(it))
    };
    for fact in facts.iter().filter(is_needed) {
        let holds = fact.holds(machine, setting, &now);
        match machine.ask(holds, Purpose::Assumption)? {
            Answer::Sat => machine.constrain(holds),
            Answer::Unsat => return Err(Halt::PathEnded),
            Answer::Unknown => {}
        }
    }
    Ok(now)
}

/// A constant that a test compares with, in 64 bits.
pub(super) fn widened(bits: u64, ty: pathfold_ir::Scalar) -> Word {
    Word::size(if ty.is_signed() { sign_extend(bits, ty.bits()) as u64 } else { bits })
}
