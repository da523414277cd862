//! Using a value: as a number, which gives a pointer's object an address, or as a pointer with one target.

use pathfold_wire::Kind;

use crate::inputs::FirstUse;
use crate::machine::{Machine, Step};
use crate::record::ForkLabels;
use crate::state::{Location, ObjectId, Static};
use crate::value::{Pointer, Rare, Shadowed, Value, Word};

/// Addresses below this come from null, by way of a member or an index.
const NULL_PAGES: u64 = 1 << 16;
const FIRST_ADDRESS: u64 = 0x5555_5556_0000;

/// Names the variable that is being used, if it is one.
type Name<'a, 'p> = &'a dyn Fn(&Machine<'p>) -> Option<String>;

impl<'p> Machine<'p> {
    /// A value as a number, which must be initialised.
    #[inline]
    pub(crate) fn use_value(&mut self, value: Value, width: u8) -> Step<Word> {
        self.use_if(Word::TRUE, value, width, &|_| None)
    }

    /// The same for a use that happens only on the inputs that meet `guard`.
    pub(crate) fn use_if(&mut self, guard: Word, value: Value, width: u8, name: Name<'_, 'p>) -> Step<Word> {
        let number = self.number(value, width)?;
        let fault = self.and(guard, self.not(self.is(number.unset, 0)));
        if fault == Word::FALSE {
            return Ok(number.bits);
        }
        if !self.checks(Kind::UninitializedRead) {
            return Ok(self.uninitialised_as_input(fault, number));
        }
        self.check(Kind::UninitializedRead, fault, |machine, _| {
            match (name(machine), machine.library_call()) {
                (Some(name), _) => format!("`{}` uses {name}, which is uninitialised", machine.excerpt()),
                (None, Some(function)) => format!("{function} uses an uninitialised value"),
                (None, None) => format!("`{}` uses an uninitialised value", machine.excerpt()),
            }
        })?;
        Ok(number.bits)
    }

    /// A value as a number that may be uninitialised.
    pub(crate) fn number(&mut self, value: Value, width: u8) -> Step<Shadowed> {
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
            Value::Rare(id) if let Rare::Promised(promise) = self.rare(id) => {
                let pointer = self.keep_promise(promise, FirstUse::Access)?;
                self.number(pointer, 64)?
            }
            Value::Rare(id)
                if let Rare::Bytes(bytes) = self.rare(id)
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
        let address = match self.static_value(Static::NextAddress) {
            Value::Known(next) if next != 0 => next,
            _ => FIRST_ADDRESS,
        };
        self.set_static(
            Static::NextAddress,
            Value::Known(address.wrapping_add((size + GAP).next_multiple_of(GAP))),
        );
        self.state.change_header(object, |header| header.address = Some(address));
        self.state.objects[object].may_be_pointed_to = true;
        self.ledger
            .assume("an object whose address is computed with lies at one fixed address, and does not leak");
        address
    }

    /// A pointer with one target, or an address that is initialised wherever `guard` holds.
    pub(crate) fn use_pointer_if(
        &mut self,
        guard: Word,
        value: Value,
        first_use: FirstUse,
        name: Name<'_, 'p>,
    ) -> Step<Value> {
        match self.one_target(value)? {
            value @ Value::Pointer(_) => Ok(value),
            Value::Rare(id) if let Rare::Promised(promise) = self.rare(id) => {
                self.keep_promise(promise, first_use)
            }
            value => Ok(self.use_if(guard, value, 64, name)?.into()),
        }
    }

    /// Forks once for each object that a pointer may point into, and once more if it may point into none.
    #[inline]
    pub(crate) fn one_target(&mut self, value: Value) -> Step<Value> {
        if !matches!(value, Value::Rare(_)) || self.split(value).is_none() {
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
        self.branch(&conditions, |machine| ForkLabels {
            question: machine.excerpt(),
            sides: targets.iter().map(|&(_, target)| machine.target_name(target)).collect(),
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
        self.check(
            Kind::OutOfBounds,
            self.and(guard, Word::truth(pointer.is_none())),
            |machine, example| {
                format!(
                    "`{}` uses the address {:#x}, where there is no object",
                    machine.excerpt(),
                    example.get(machine, address)
                )
            },
        )?;
        Ok(pointer)
    }

    /// Looks among the objects whose address the program has seen.
    pub(super) fn pointer_at_address(&mut self, address: Word) -> Step<Option<Pointer>> {
        self.state.note_read(Location::Addresses);
        let mut targets = Vec::new();
        let mut nowhere = Word::TRUE;
        for (id, object) in self.state.objects.iter().skip(1) {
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

    pub(crate) fn static_value(&mut self, which: Static) -> Value {
        self.state.slot(which as usize)
    }

    pub(crate) fn set_static(&mut self, which: Static, value: Value) {
        self.note_kept(value);
        self.state.set_slot(which as usize, value);
    }
}
