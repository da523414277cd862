//! Inputs: making them, keeping them in the path's journal, and reading them back as a witness.

mod entry;
mod given;
mod promise;
mod uninitialised;
mod witness;

use std::rc::Rc;

use pathfold_ir::{FloatKind, IntKind, Op, Operand, Scalar, Type, TypeId, Types};
use pathfold_smt::Symbol;

pub(crate) use self::given::Given;
pub use self::given::{Console, Stream};
pub(crate) use self::promise::{FirstUse, Promise, Role};
pub(crate) use self::witness::Example;
use crate::machine::{Machine, Step};
use crate::memory::{Area, leaves};
use crate::state::ObjectId;
use crate::value::{Value, Word};

/// The most scalars that one object can be filled with.
const MOST_LEAVES: usize = 1 << 16;

/// Something that the path took in or put out. The journal is no part of the state that merging compares.
#[derive(Clone)]
pub(crate) struct Entry {
    /// The inputs on which it happened.
    pub(crate) guard: Word,
    pub(crate) what: Happening,
}

#[derive(Clone)]
pub(crate) enum Happening {
    Input(Rc<Input>),
    /// Names a symbol that is reported only as part of a stream's bytes.
    Hidden(Rc<Input>),
    Stdin(Text),
    /// An input file is opened as this stream. Its value is all the bytes that follow for the stream.
    File(ObjectId, Rc<str>),
    FileBytes(ObjectId, Text),
    Output(Text),
}

pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) ty: InputType,
    pub(crate) source: String,
    pub(crate) value: Word,
    pub(crate) symbol: Option<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputType {
    Int(IntKind),
    Float(FloatKind),
    /// Its value is the number of elements that it points to.
    Pointer(TypeId),
}

impl InputType {
    pub(crate) fn name(self, types: &Types) -> String {
        match self {
            Self::Int(kind) => kind.name().to_owned(),
            Self::Float(kind) => kind.name().to_owned(),
            Self::Pointer(ty) => types.name(ty),
        }
    }

    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Int(kind) => kind.scalar(),
            Self::Float(kind) => Scalar::Float(kind),
            Self::Pointer(_) => Scalar::SIZE,
        }
    }
}

type Spell = Rc<dyn Fn(&[u64]) -> Vec<u8>>;

/// Bytes that are spelled out only once the inputs are known.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) words: Rc<[Word]>,
    spell: Spell,
}

impl Text {
    /// `spell` is given the values of `words`.
    pub(crate) fn new(words: Vec<Word>, spell: impl Fn(&[u64]) -> Vec<u8> + 'static) -> Self {
        Self { words: words.into(), spell: Rc::new(spell) }
    }

    pub(crate) fn spell(&self, values: &[u64]) -> Vec<u8> {
        (self.spell)(values)
    }
}

/// Describes an input that is about to be made.
#[derive(Clone, Copy)]
pub(crate) struct Ask<'a> {
    pub(crate) name: &'a str,
    /// The function that gives it, or `parameter`, `global` or `uninitialized`.
    pub(crate) source: &'a str,
    /// The inputs on which the program asks for it.
    pub(crate) guard: Word,
}

impl<'a> Ask<'a> {
    pub(crate) fn new(name: &'a str, source: &'a str) -> Self {
        Self { name, source, guard: Word::TRUE }
    }
}

impl Machine<'_> {
    /// Any value of the type; in a concrete run, the next of the given ones.
    pub(crate) fn input(&mut self, ask: Ask, ty: InputType) -> Word {
        let bits = if ty == InputType::Int(IntKind::Bool) { 1 } else { ty.scalar().bits() };
        self.narrow_input(ask, ty, bits)
    }

    /// The same with only its low `bits` free, and the others zero.
    pub(crate) fn narrow_input(&mut self, ask: Ask, ty: InputType, bits: u8) -> Word {
        let width = ty.scalar().bits();
        if ask.guard == Word::FALSE {
            return Word::new(0, width);
        }
        let (value, symbol) = match &mut self.given {
            Some(given) => (Word::new(given.next_input(ty), bits), None),
            None => self.fresh_symbol(bits),
        };
        let value = self.resize(value, width, false);
        self.note_input(ask, ty, value, symbol);
        value
    }

    /// A symbol that the witness reports only as part of a stream's bytes. Never in a concrete run.
    pub(crate) fn hidden_input(&mut self, name: String, ty: InputType) -> Word {
        let (value, symbol) = self.fresh_symbol(ty.scalar().bits());
        let input = Input { name, ty, source: String::new(), value, symbol };
        self.note(Word::TRUE, Happening::Hidden(Rc::new(input)));
        value
    }

    /// Forks on what the world does, and lists the chosen outcome's value as an input.
    pub(crate) fn choose(&mut self, ask: Ask, ty: InputType, outcomes: &[(&str, u64)]) -> Step<usize> {
        let given = self.given.as_mut().map(|given| given.next_input(ty));
        let chosen = given.map(|given| outcomes.iter().position(|&(_, value)| value == given).unwrap_or(0));
        let sides = outcomes
            .iter()
            .enumerate()
            .map(|(index, &(label, _))| (label, Word::truth(chosen.is_none_or(|it| it == index))));
        let chosen = self.outcome(&sides.collect::<Vec<_>>())?;
        self.note_input(ask, ty, Word::new(outcomes[chosen].1, ty.scalar().bits()), None);
        Ok(chosen)
    }

    fn fresh_symbol(&mut self, width: u8) -> (Word, Option<Symbol>) {
        self.begin_attempt();
        let symbol = Symbol { index: self.state.at.symbols, width };
        self.state.at.symbols += 1;
        (Word::Symbolic { term: self.terms.get_mut().symbol(symbol), width }, Some(symbol))
    }

    pub(crate) fn note_input(&mut self, ask: Ask, ty: InputType, value: Word, symbol: Option<Symbol>) {
        let input = Input { name: ask.name.to_owned(), ty, source: ask.source.to_owned(), value, symbol };
        self.note(ask.guard, Happening::Input(Rc::new(input)));
    }

    pub(crate) fn note(&mut self, guard: Word, what: Happening) {
        self.ledger.has_inputs |= !matches!(what, Happening::Output(_));
        self.state.journal.push(Entry { guard, what });
    }

    /// Any value of a scalar type. A pointer is made when it is first used.
    pub(crate) fn typed_input(&mut self, ask: Ask, ty: TypeId) -> Step<Value> {
        match self.program.types[ty] {
            Type::Int(kind) => Ok(self.input(ask, InputType::Int(kind)).into()),
            Type::Float(FloatKind::LongDouble) => self.unsupported("an input of the type long double"),
            Type::Float(kind) => Ok(self.input(ask, InputType::Float(kind)).into()),
            Type::Pointer(_) => Ok(self.promise(Promise::new(ask, ty))),
            _ => Ok(Value::Unset),
        }
    }

    /// Fills an area that holds one `ty`, or an array of them, with inputs. Only `size` of its `most` bytes exist.
    pub(crate) fn fill_with_inputs(
        &mut self,
        ask: Ask,
        area: &Area,
        ty: TypeId,
        size: Word,
        most: u64,
    ) -> Step {
        let leaves = leaves(&self.program.types, ty, most, MOST_LEAVES + 1);
        if leaves.len() > MOST_LEAVES {
            return self.limit(&format!("an input of more than {MOST_LEAVES} values"));
        }
        let owner = self.input_owner(area);
        for leaf in leaves {
            let name = element_name(ask.name, &leaf.path, owner.is_some());
            let ask = Ask {
                name: &name,
                guard: self.and(ask.guard, self.below(Word::size(leaf.offset), size)),
                ..ask
            };
            let (part, types) = (area.part(self, leaf.offset), &self.program.types);
            let Some(scalar) = types.scalar(leaf.ty) else { continue };
            match (leaf.bits, &types[leaf.ty]) {
                (Some(bits), &Type::Int(kind)) => {
                    let value = self.narrow_input(ask, InputType::Int(kind), bits.width);
                    self.store_bits(
                        self.with_offset(part.pointer, part.offset).into(),
                        scalar,
                        bits,
                        value.into(),
                    )?;
                }
                (_, Type::Pointer(_)) => {
                    let promise = self.promise(Promise::inside(owner.as_deref(), ask, leaf.ty));
                    self.write_if(Word::TRUE, &part, 8, promise)?;
                }
                _ => {
                    let value = self.typed_input(ask, leaf.ty)?;
                    self.write_if(Word::TRUE, &part, scalar.size() as u8, value)?;
                }
            }
        }
        Ok(())
    }

    /// Fills a concrete number of bytes with inputs, for memory that has no declared type.
    pub(crate) fn fill_with_input_bytes(&mut self, ask: Ask, area: &Area, size: Word, most: u64) -> Step {
        if most > MOST_LEAVES as u64 {
            return self.limit(&format!("an input of more than {MOST_LEAVES} values"));
        }
        for index in 0..most {
            let guard = self.and(ask.guard, self.below(Word::size(index), size));
            let name = format!("{}[{index}]", ask.name);
            let byte = self.input(Ask { name: &name, guard, ..ask }, InputType::Int(IntKind::UnsignedChar));
            self.write_if(Word::TRUE, &area.part(self, index), 1, byte.into())?;
        }
        Ok(())
    }

    /// The lvalue that receives the result of the current call, or else the call itself.
    pub(crate) fn receiver_name(&self) -> String {
        let body = self.state.frame().body;
        let mut instrs = body.nodes[self.state.at.node].instrs.iter().skip(self.state.at.instr as usize);
        let mut holder = instrs.next().and_then(|call| call.op.result());
        while let Some(slot) = holder {
            if let (Some(name), false) = (&body.slots[slot].name, Some(slot) == body.result) {
                return name.clone();
            }
            let user = instrs.find(|instr| instr.op.operands().contains(&Operand::Slot(slot)));
            holder = match user.map(|instr| (&instr.op, instr.span)) {
                Some((Op::Copy { to, .. } | Op::Convert { to, .. }, _)) => Some(*to),
                Some((Op::Store { value, .. }, span)) if *value == Operand::Slot(slot) => {
                    return self.program.sources.excerpt(span);
                }
                _ => None,
            };
        }
        self.excerpt()
    }
}

/// `name` is an object, or a pointer to one.
fn element_name(name: &str, path: &str, is_pointer: bool) -> String {
    match path.strip_prefix('.') {
        Some(member) if is_pointer => format!("{name}->{member}"),
        None if is_pointer && path.is_empty() => format!("{name}[0]"),
        _ => format!("{name}{path}"),
    }
}
