//! Inputs: making them, keeping them in the path's journal, and reading them back as a witness.

mod aliases;
mod arguments;
mod arrays;
mod bounds;
mod counts;
mod entry;
mod fill;
mod frontier;
mod given;
mod interface;

mod lazy;
mod members;
mod sequence;
mod stated;
mod strings;
mod twins;
mod uninitialised;
mod witness;

use std::rc::Rc;

use pathfold_ir::{FloatKind, IntKind, Op, Operand, Type, TypeId};
use pathfold_smt::Symbol;
use pathfold_state::cell::{FORKS, SPARED_FORKS, SYMBOLS};
use pathfold_state::{Ask, Happening, Input, InputType, JournalEntry, LazyPointer, Value, Word};

pub use self::bounds::{Bounds, stated_bound};
pub use self::frontier::LARGEST_SHOWN;
pub use self::given::{Console, Given, Stream};
pub(crate) use self::interface::Interfaces;
pub use self::lazy::FirstUse;
pub use self::stated::Hop;
pub use self::witness::Example;
use crate::{Machine, Step};

/// The most scalars that one object can be filled with.
const MOST_LEAVES: usize = 1 << 18;
const PARAMETER: &str = "parameter";

impl Machine<'_, '_> {
    /// Any value of the type; in a concrete run, the next of the given ones.
    pub fn input(&mut self, ask: Ask, ty: InputType) -> Word {
        let bits = if ty == InputType::Int(IntKind::Bool) { 1 } else { ty.scalar().bits() };
        self.narrow_input(ask, ty, bits)
    }

    /// The same with only its low `bits` free, and the others zero.
    pub fn narrow_input(&mut self, ask: Ask, ty: InputType, bits: u8) -> Word {
        let width = ty.scalar().bits();
        if ask.guard == Word::FALSE {
            return Word::new(0, width);
        }
        if let Some(value) = self.drawn_again(ask, ty) {
            return value;
        }
        let (value, symbol) = match &mut self.given {
            Some(given) => (Word::new(given.next_input(ask, ty), bits), None),
            None => self.fresh_symbol(bits),
        };
        let value = self.resize(value, width, false);
        self.note_input(ask, ty, value, symbol);
        value
    }

    /// A symbol that the witness reports only as part of a stream's bytes. Never in a concrete run.
    pub fn hidden_input(&mut self, name: String, ty: InputType) -> Word {
        let (value, symbol) = self.fresh_symbol(ty.scalar().bits());
        let input = Input { name, ty, source: String::new(), value, symbol, is_usual: false };
        self.note(Word::TRUE, Happening::Hidden(Rc::new(input)));
        value
    }

    /// Forks on what the world does, and lists the chosen outcome's value as an input.
    pub fn choose(&mut self, ask: Ask, ty: InputType, outcomes: &[(&str, u64)]) -> Step<usize> {
        let given = self.given.as_mut().map(|given| given.next_input(ask, ty));
        let chosen = given.map(|given| outcomes.iter().position(|&(_, value)| value == given).unwrap_or(0));
        let sides = outcomes
            .iter()
            .enumerate()
            .map(|(index, &(label, _))| (label, Word::truth(chosen.is_none_or(|it| it == index))));
        let chosen = self.outcome(&sides.collect::<Vec<_>>())?;
        self.note_input(ask, ty, Word::new(outcomes[chosen].1, ty.scalar().bits()), None);
        Ok(chosen)
    }

    /// Forks on a rare turn of the world, such as a failure: the first outcome is the usual one. A witness
    /// lists the outcome's index under the ask's name, and one that lacks it means the usual outcome.
    pub fn vary(&mut self, ask: Ask, outcomes: &[&str]) -> Step<usize> {
        let kind = if outcomes.len() == 2 { IntKind::Bool } else { IntKind::Int };
        let ty = InputType::Int(kind);
        let given = self.given.as_mut().map(|given| {
            let index = if given.is_next(ask.name) { given.next_input(ask, ty) as usize } else { 0 };
            if index < outcomes.len() { index } else { 0 }
        });
        let sides = (0..)
            .zip(outcomes)
            .map(|(index, &label)| (label, Word::truth(given.is_none_or(|it| it == index))));
        let chosen = self.variation(&sides.collect::<Vec<_>>())?;
        let (name, source, value) =
            (ask.name.to_owned(), ask.source.to_owned(), Word::new(chosen as u64, kind.bits()));
        let input = Input { name, ty, source, value, symbol: None, is_usual: chosen == 0 };
        self.note(ask.guard, Happening::Input(Rc::new(input)));
        Ok(chosen)
    }

    /// The same for a turn that a path takes at most once, so that no loop bound counts it.
    pub fn vary_freely(&mut self, ask: Ask, outcomes: &[&str]) -> Step<usize> {
        let before = self.state.peek(FORKS);
        let chosen = self.vary(ask, outcomes)?;
        let forks = self.state.peek(FORKS) - before;
        self.state.update(SPARED_FORKS, |spared| spared + forks);
        Ok(chosen)
    }

    /// For a proof: any value, which is no input.
    pub fn unknown(&mut self, width: u8) -> Word {
        self.fresh_symbol(width).0
    }

    fn fresh_symbol(&mut self, width: u8) -> (Word, Option<Symbol>) {
        self.begin_attempt();
        let symbol = Symbol { index: self.state.peek(SYMBOLS), width };
        self.state.set(SYMBOLS, symbol.index + 1);
        (Word::Symbolic { term: self.terms_mut().symbol(symbol), width }, Some(symbol))
    }

    pub fn note_input(&mut self, ask: Ask, ty: InputType, value: Word, symbol: Option<Symbol>) {
        let input = Input {
            name: ask.name.to_owned(),
            ty,
            source: ask.source.to_owned(),
            value,
            symbol,
            is_usual: false,
        };
        self.note(ask.guard, Happening::Input(Rc::new(input)));
    }

    pub fn note(&mut self, guard: Word, what: Happening) {
        self.ledger.has_inputs |= !matches!(what, Happening::Output(_));
        self.state.add_to_journal(JournalEntry { guard, what });
    }

    /// Any value of a scalar type. A pointer is made when it is first used.
    pub fn typed_input(&mut self, ask: Ask, ty: TypeId) -> Step<Value> {
        match self.program.types[ty] {
            Type::Int(kind) => Ok(self.input(ask, InputType::Int(kind)).into()),
            Type::Float(FloatKind::LongDouble) => self.unsupported("an input of the type long double"),
            Type::Float(kind) => Ok(self.input(ask, InputType::Float(kind)).into()),
            Type::Pointer(_) => Ok(self.lazy_pointer(LazyPointer::new(ask, ty))),
            _ => Ok(Value::Unset),
        }
    }

    /// An operand of a later instruction of this node, unless it is yet to be computed.
    fn known_address(&self, address: Operand) -> Value {
        let (frame, at) = (self.state.frame(), self.state.at());
        let mut later = frame.body.nodes[at.node].instrs.iter().skip(at.instr as usize);
        match address {
            Operand::Slot(slot) if later.all(|it| it.op.result() != Some(slot)) => {
                self.state.peek_slot(frame.slot(slot))
            }
            _ => Value::Unset,
        }
    }

    /// The lvalue that receives the result of the current call, or else the call itself.
    pub fn receiver_name(&self) -> String {
        let body = self.state.frame().body;
        let mut instrs = body.nodes[self.state.at().node].instrs.iter().skip(self.state.at().instr as usize);
        let mut holder = instrs.next().and_then(|call| call.op.result());
        while let Some(slot) = holder {
            if let (Some(name), false) = (&body.slots[slot].name, Some(slot) == body.result) {
                return name.clone();
            }
            let user = instrs.find(|instr| instr.op.operands().contains(&Operand::Slot(slot)));
            holder = match user.map(|instr| (&instr.op, instr.span)) {
                Some((Op::Copy { to, .. } | Op::Convert { to, .. }, _)) => Some(*to),
                Some((&Op::Store { value, address, ty, .. }, span)) if value == Operand::Slot(slot) => {
                    return self.element_name(
                        &self.program.sources.excerpt(span),
                        self.known_address(address),
                        ty,
                    );
                }
                _ => None,
            };
        }
        self.excerpt()
    }
}
