//! Using a value: as a number, which gives a pointer's object an address, or as a pointer with one target.

use pathfold_state::cell::NEXT_ADDRESS;
use pathfold_state::{Compound, Location, ObjectId, Pointer, Shadowed, Value, Word};
use pathfold_wire::Kind;

use crate::{Assumption, FirstUse, ForkLabels, Machine, Path, Step};

/// Addresses below this come from null, by way of a member or an index.
const NULL_PAGES: u64 = 1 << 16;
const FIRST_ADDRESS: u64 = 0x5555_5556_0000;

/// Names the variable that is being used, if it is one.
type Name<'a, 'p> = &'a dyn Fn(&Path<'p>) -> Option<String>;

impl<'p> Machine<'_, 'p> {
    /// A value as a number, which must be initialised.
    #[inline]
    pub fn use_value(&mut self, value: Value, width: u8) -> Step<Word> {
        self.use_if(Word::TRUE, value, width, &|_| None)
    }

    /// The same for a use that happens only on the inputs that meet `guard`.
    pub fn use_if(&mut self, guard: Word, value: Value, width: u8, name: Name<'_, 'p>) -> Step<Word> {
        let number = self.number(value, width)?;
        let fault = self.and(guard, self.not(self.is(number.unset, 0)));
        if fault == Word::FALSE {
            return Ok(number.bits);
        }
        if !self.checks(Kind::UninitializedRead) {
            return Ok(self.uninitialised_as_input(fault, number));
        }
        self.check(Kind::UninitializedRead, fault, |path, _| match (name(path), path.library_call()) {
            (Some(name), _) => format!("`{}` uses {name}, which is uninitialised", path.excerpt()),
            (None, Some(function)) => format!("{function} uses an uninitialised value"),
            (None, None) => format!("`{}` uses an uninitialised value", path.excerpt()),
        })?;
        Ok(number.bits)
    }

    /// What a value may be, under conditions that exclude each other and cover all inputs.
    pub fn alternatives(&mut self, value: Value) -> Step<Vec<(Word, Value)>> {
        self.unfold(value).map_or_else(|| self.limit("a pointer has too many possible targets"), Ok)
    }

    /// A value as a number that may be uninitialised.
    pub fn number(&mut self, value: Value, width: u8) -> Step<Shadowed> {
        if let Some(number) = self.as_number(value, width) {
            return Ok(number);
        }
        let mut result: Option<Shadowed> = None;
        for (guard, alternative) in self.alternatives(value)?.into_iter().rev() {
            let number = self.unconditional_number(alternative, width)?;
            result = Some(result.map_or(number, |rest| self.select_number(guard, number, rest)));
        }
        Ok(result.expect("the alternatives cover all inputs"))
    }

    fn unconditional_number(&mut self, value: Value, width: u8) -> Step<Shadowed> {
        let number = match value {
            _ if let Some(number) = self.as_number(value, width) => number,
            Value::Pointer(pointer) => {
                let address = self.address_of(pointer.object);
                Shadowed::initialised(self.add(Word::size(address), self.offset_of(pointer)))
            }
            Value::Compound(id) if let Compound::Lazy(lazy) = self.compound(id) => {
                let pointer = self.initialise_lazily(lazy, FirstUse::Access)?;
                self.number(pointer, 64)?
            }
            Value::Compound(id)
                if let Compound::Bytes(bytes) = self.compound(id)
                    && bytes.len() <= 8 =>
            {
                let mut low: Option<Shadowed> = None;
                for (whole, index) in bytes.iter().map(|byte| byte.source()) {
                    let whole = self.number(whole, self.own_width(whole).unwrap_or(8))?;
                    let byte = self.byte_of_number(whole, index);
                    low = Some(low.map_or(byte, |low| self.join_numbers(byte, low)));
                }
                low.expect("a value has at least one byte")
            }
            _ => return self.unsupported("the bytes of a long double that depends on inputs"),
        };
        Ok(number.map(|word| self.resize(word, width, false)))
    }

    fn address_of(&mut self, object: ObjectId) -> u64 {
        const GAP: u64 = 64;
        const UNKNOWN_SIZE: u64 = 1 << 32;
        let header = self.state.header(object);
        let size = header.size.known().unwrap_or(UNKNOWN_SIZE).min(1 << 44);
        if let Some(address) = header.address {
            return address;
        }
        self.begin_attempt();
        let address = Some(self.state.get(NEXT_ADDRESS)).filter(|&next| next != 0).unwrap_or(FIRST_ADDRESS);
        self.state.set(NEXT_ADDRESS, address.wrapping_add((size + GAP).next_multiple_of(GAP)));
        self.state.change_header(object, |header| header.address = Some(address));
        self.state.note_kept(Pointer::to(object).into());
        self.ledger.assume(Assumption::FixedAddresses);
        address
    }

    /// A pointer with one target, or an address that is initialised wherever `guard` holds.
    pub fn use_pointer_if(
        &mut self,
        guard: Word,
        value: Value,
        first_use: FirstUse,
        name: Name<'_, 'p>,
    ) -> Step<Value> {
        match self.one_target(value)? {
            value @ Value::Pointer(_) => Ok(value),
            Value::Compound(id) if let Compound::Lazy(lazy) = self.compound(id) => {
                self.initialise_lazily(lazy, first_use)
            }
            value => Ok(self.use_if(guard, value, 64, name)?.into()),
        }
    }

    /// Forks once for each object that a pointer may point into, and once more if it may point into none.
    #[inline]
    pub fn one_target(&mut self, value: Value) -> Step<Value> {
        if !matches!(value, Value::Compound(_)) || self.split(value).is_none() {
            return Ok(value);
        }
        let mut targets: Vec<(Word, Value)> = Vec::new();
        for (guard, alternative) in self.alternatives(value)? {
            let is_same_target = |(_, other): &&mut (Word, Value)| match (alternative, *other) {
                (Value::Pointer(a), Value::Pointer(b)) => (a.object, a.window) == (b.object, b.window),
                (a, b) => a == b || (self.as_number(a, 64).is_some() && self.as_number(b, 64).is_some()),
            };
            match targets.iter_mut().find(is_same_target) {
                Some(target) => {
                    *target = (self.or(target.0, guard), self.select(guard, alternative, target.1, 64))
                }
                None => targets.push((guard, alternative)),
            }
        }
        Ok(targets[self.branch_on_target(&targets)?].1)
    }

    fn branch_on_target(&mut self, targets: &[(Word, Value)]) -> Step<usize> {
        let conditions: Vec<_> = targets.iter().map(|&(guard, _)| guard).collect();
        self.branch(&conditions, |path| ForkLabels {
            question: path.excerpt(),
            sides: targets.iter().map(|&(_, target)| path.target_name(target)).collect(),
        })
    }

    /// The object at a numeric address, where there must be one.
    pub(super) fn object_at_address(&mut self, guard: Word, address: Word) -> Step<Option<Pointer>> {
        let is_null = self.below(address, Word::size(NULL_PAGES));
        self.check_null(self.and(guard, is_null))?;
        if is_null == Word::TRUE {
            return Ok(None);
        }
        let pointer = self.pointer_at_address(address)?;
        self.check(Kind::OutOfBounds, self.and(guard, Word::truth(pointer.is_none())), |path, example| {
            format!(
                "`{}` uses the address {:#x}, where there is no object",
                path.excerpt(),
                example.get(path, address)
            )
        })?;
        Ok(pointer)
    }

    /// Looks among the objects whose address the program has seen.
    pub(crate) fn pointer_at_address(&mut self, address: Word) -> Step<Option<Pointer>> {
        self.state.note_read(Location::Addresses);
        let mut targets = Vec::new();
        let mut nowhere = Word::TRUE;
        for (id, object) in self.state.objects().iter().skip(1) {
            let Some(start) = object.header.address else { continue };
            let offset = self.sub(address, Word::size(start));
            let is_here = self.and(nowhere, self.at_most(offset, object.header.size));
            if is_here != Word::FALSE {
                targets.push((is_here, self.with_offset(Pointer::to(id), offset).into()));
                nowhere = self.and(nowhere, self.not(is_here));
            }
        }
        targets.push((nowhere, Value::Unset));
        match targets[self.branch_on_target(&targets)?].1 {
            Value::Pointer(pointer) => Ok(Some(pointer)),
            _ => Ok(None),
        }
    }
}
