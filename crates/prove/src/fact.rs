//! What may be true at a loop's head: how each kind of fact is checked, and how it is assumed.

use pathfold_exec::{EVERYTHING, Halt, Machine, Path, Step};
use pathfold_smt::{BinaryOp, Symbol};
use pathfold_state::{Byte, Image, Layer, Shadowed, Value, Word};

use crate::linear::{Claim, Linear, Relation};
use crate::may;
use crate::plan::{Plan, Region};
use crate::variable::{Number, Sort};

/// Stands for any index in a question. No path makes so many symbols, no clause ever has it, and no object is larger.
const ANY_INDEX: Symbol = Symbol { index: (1 << 30) - 1, width: 52 };

/// Variables and regions are named by their indices in the plan.
#[derive(Clone, PartialEq)]
pub(crate) enum Fact {
    Holds(Claim),
    IsSet(usize),
    Among(usize, Vec<i64>),
    /// The second is one of the kinds above.
    Implies(Claim, Box<Fact>),
    IsAllSet(usize),
    /// A region is initialised from one offset up to another.
    IsFilled(usize, Linear, Linear),
    /// One byte of a region, such as a terminator.
    HasByte(usize, Linear, Shadowed),
}

impl Fact {
    /// The inputs on which the path's state, whose variables hold `now`, belies it.
    pub(crate) fn fails(&self, path: &Path, plan: &Plan, now: &[Number]) -> Word {
        let is_unset_in = |region: &Region, start, length| {
            let (object, term) = (region.object, path.terms_mut().symbol(ANY_INDEX));
            // Asked element by element, the question is about indices, which the solver finds far easier.
            let layers =
                path.state[object].header.background.layers().iter().flat_map(|it| [it.start, it.length]);
            let edges: Vec<_> = layers.chain([start, length]).filter(|&it| it != EVERYTHING).collect();
            let size = [8, 4, 2]
                .into_iter()
                .find(|&size| edges.iter().all(|&it| path.is_aligned(it, size)))
                .unwrap_or(1);
            let offset = path.mul(
                path.resize(Word::Symbolic { term, width: ANY_INDEX.width }, 64, false),
                Word::size(size.into()),
            );
            let is_unset_at = |offset| {
                let is_inside = path.and(
                    path.lies_in(offset, start, length, size),
                    path.below(offset, path.state[object].header.size),
                );
                let element = path.as_number(path.summarised_value(object, offset, size), 8 * size);
                path.and(is_inside, element.map_or(Word::TRUE, |it| path.not(path.is(it.unset, 0))))
            };
            // What the path has learnt by reading an element holds only for the offset as the program wrote it.
            let read = path.sampled_offsets(object).into_iter().filter(|&it| path.is_aligned(it, size));
            read.fold(is_unset_at(offset), |fails, own| {
                path.and(fails, path.or(path.not(path.eq(offset, own)), is_unset_at(own)))
            })
        };
        match self {
            Self::Holds(claim) => path.not(claim.evaluate(path, now)),
            Self::IsSet(variable) => path.not(path.is(now[*variable].unset, 0)),
            Self::Among(variable, values) => values.iter().fold(Word::TRUE, |all, &it| {
                path.and(all, path.not(path.is(now[*variable].bits, it as u64)))
            }),
            Self::Implies(guard, fact) => path.and(guard.evaluate(path, now), fact.fails(path, plan, now)),
            Self::IsAllSet(region) => {
                let (region, (start, length)) = (&plan.regions[*region], plan.regions[*region].extent());
                is_unset_in(region, start, length)
            }
            Self::IsFilled(region, from, to) => {
                let (region, start, length) =
                    (&plan.regions[*region], from.evaluate(path, now), to.minus(from).evaluate(path, now));
                path.or(region.is_left_by(path, start, length), is_unset_in(region, start, length))
            }
            Self::HasByte(region, at, wanted) => {
                let (region, at) = (&plan.regions[*region], at.evaluate(path, now));
                let Some(byte) = path.as_number(path.summarised_value(region.object, at, 1), 8) else {
                    return Word::TRUE;
                };
                let is_alike = path.and(
                    path.eq(byte.unset, wanted.unset),
                    path.or(path.is(wanted.unset, 0xff), path.eq(byte.bits, wanted.bits)),
                );
                path.or(region.is_left_by(path, at, Word::size(1)), path.not(is_alike))
            }
        }
    }

    pub(crate) fn variables(&self) -> Vec<usize> {
        match self {
            Self::Holds(Claim { form, .. }) | Self::HasByte(_, form, _) => form.variables().collect(),
            Self::IsSet(variable) | Self::Among(variable, _) => vec![*variable],
            Self::Implies(guard, fact) => guard.form.variables().chain(fact.variables()).collect(),
            Self::IsAllSet(_) => Vec::new(),
            Self::IsFilled(_, from, to) => from.variables().chain(to.variables()).collect(),
        }
    }

    /// Whether it may be false though a fact that [implies](Self::implies) it holds: a filled part may leave its
    /// region, and `i <= n + 1` may wrap where `i <= n` does not.
    pub(crate) fn needs_own_check(&self, path: &Path, now: &[Number]) -> bool {
        match self {
            Self::Holds(claim) => claim.may_wrap(path, now),
            Self::Implies(_, fact) => fact.needs_own_check(path, now),
            _ => matches!(self, Self::IsFilled(..)),
        }
    }

    /// Only where that is plain to see.
    pub(crate) fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Holds(own), Self::Holds(other)) => own.implies(other),
            (Self::IsAllSet(own), Self::IsFilled(other, ..)) => own == other,
            (Self::Implies(own_guard, own), Self::Implies(guard, other)) => {
                own_guard == guard && own.implies(other)
            }
            (_, Self::Implies(_, other)) => self.implies(other),
            _ => self == other,
        }
    }
}

/// Those that no earlier one implies.
pub(crate) fn strongest(facts: &[Fact]) -> Vec<&Fact> {
    let mut kept: Vec<&Fact> = Vec::new();
    for fact in facts {
        if !kept.iter().any(|it| it.implies(fact)) {
            kept.push(fact);
        }
    }
    kept
}

/// Makes all that the plan lists unknown but for the facts, and gives the variables' new values. Some may be `kept`.
pub(crate) fn assume(
    machine: &mut Machine,
    plan: &Plan,
    facts: &[Fact],
    kept: impl Fn(usize) -> Option<Number>,
) -> Step<Vec<Number>> {
    let facts = strongest(facts);
    plan.dead.iter().for_each(|&slot| machine.state.set_slot(slot, Value::Unset));
    let mut now = Vec::new();
    for (index, variable) in plan.variables.iter().enumerate() {
        // Both symbols are made in every round, so that the later ones keep their numbers.
        let (mut bits, mut unset) = (machine.unknown(variable.width), machine.unknown(variable.width));
        if matches!(variable.sort, Sort::Pointer(..)) || facts.contains(&&Fact::IsSet(index)) {
            unset = Word::new(0, variable.width);
        }
        if let Sort::Pointer(_, stride) = variable.sort
            && facts.contains(&&alignment(index, stride))
        {
            // An access then finds from the term alone that it is aligned.
            bits = machine.binary(BinaryOp::Shl, bits, Word::size(stride.trailing_zeros().into()));
        }
        now.push(kept(index).unwrap_or(Number {
            bits,
            unset,
            is_signed: !matches!(variable.sort, Sort::Unsigned | Sort::Float),
        }));
        variable.set(machine, now[index]);
    }
    for (index, region) in plan.regions.iter().enumerate() {
        assume_contents(machine, region, index, &facts, &now)?;
    }
    let claims = facts.iter().filter(|it| matches!(it, Fact::Holds(_) | Fact::Among(..) | Fact::Implies(..)));
    let clauses: Vec<_> = claims.map(|it| machine.not(it.fails(machine, plan, &now))).collect();
    // A loop's facts hold on entry. Those about a result contradict each other until some call has returned.
    let all = clauses.iter().fold(Word::TRUE, |all, &it| machine.and(all, it));
    if plan.frame.is_some() && !may(machine, all) {
        return Err(Halt::PathEnded);
    }
    clauses.into_iter().for_each(|it| machine.constrain(it));
    Ok(now)
}

/// That a pointer's offset keeps the low zeros of its stride.
pub(crate) fn alignment(variable: usize, stride: u64) -> Fact {
    Fact::Holds(Claim::new(Relation::Multiple(1 << stride.trailing_zeros()), Linear::now(variable)))
}

fn assume_contents(
    machine: &mut Machine,
    region: &Region,
    index: usize,
    facts: &[&Fact],
    now: &[Number],
) -> Step {
    let source = machine.unknown(1);
    let (source, (start, length)) = (machine.term(source), region.extent());
    let layer =
        |start, length, image| Layer { start, length, from: start, image, hull: region.range.clone() };
    let mut layers =
        vec![layer(start, length, Image::arbitrary(source, !facts.contains(&&Fact::IsAllSet(index))))];
    for fact in facts {
        if let Fact::IsFilled(own, from, to) = fact
            && *own == index
        {
            let (start, length) = (from.evaluate(machine, now), to.minus(from).evaluate(machine, now));
            layers.push(layer(start, length, Image::arbitrary(source, false)));
        }
    }
    for fact in facts {
        if let Fact::HasByte(own, at, byte) = fact
            && *own == index
        {
            let byte = machine.byte_of(machine.shadowed_value(*byte), 0);
            let image = Image::new(vec![(0, byte)], Byte::Unset);
            layers.push(Layer {
                from: Word::size(0),
                ..layer(at.evaluate(machine, now), Word::size(1), image)
            });
        }
    }
    machine.take_bytes(region.object, &region.range);
    if region.is_whole() {
        machine.state.change_header(region.object, |header| header.background.layers = None);
    }
    machine.add_layers(region.object, layers)
}

impl Region {
    /// Its start and its length.
    fn extent(&self) -> (Word, Word) {
        let length = if self.is_whole() { EVERYTHING } else { Word::size(self.range.end - self.range.start) };
        (Word::size(self.range.start), length)
    }

    /// A layer that did so would cover what the loop does not write.
    fn is_left_by(&self, path: &Path, start: Word, length: Word) -> Word {
        let (own_start, own_length) = self.extent();
        if self.is_whole() { Word::FALSE } else { path.not(path.fits(start, length, own_start, own_length)) }
    }
}
