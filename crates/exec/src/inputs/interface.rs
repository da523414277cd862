//! What the program's text says about its inputs, worked out once for all runs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use pathfold_flow::{Extents, Sizes, argument_numbers};
use pathfold_ir::{FunctionId, IntKind, Program, Type};
use rustc_hash::FxHashMap;

use crate::{Code, Path};

const SHORTEST_STRING_BOUND: u64 = 8;
/// Longer arrays are left to deepening, since every character of an input string has a cost.
const LONGEST_FIRST_STRING: u64 = 256;
const FIRST_ARGUMENTS: std::ops::RangeInclusive<u64> = 2..=16;

#[derive(Default)]
pub(crate) struct Interfaces {
    extents: RefCell<FxHashMap<FunctionId, Rc<Extents>>>,
    sizes: RefCell<FxHashMap<FunctionId, Rc<Sizes>>>,
    first_string_bound: OnceCell<u64>,
    first_argument_bound: OnceCell<u64>,
}

impl Code {
    /// Those of an entry function and of all that it calls.
    pub fn sizes(&self, entry: FunctionId) -> Rc<Sizes> {
        let new = || Rc::new(Sizes::new(&self.program, &self.calls().callees_first(entry)));
        self.interfaces.sizes.borrow_mut().entry(entry).or_insert_with(new).clone()
    }

    /// Of a function whose parameters are inputs.
    pub fn extents(&self, function: FunctionId) -> Rc<Extents> {
        let new = || Rc::new(Extents::new(&self.program, self.calls(), function));
        self.interfaces.extents.borrow_mut().entry(function).or_insert_with(new).clone()
    }
}

impl Path<'_> {
    /// Enough arguments to get past the test with which most programs start.
    pub(super) fn first_argument_bound(&self) -> u64 {
        *self.code.interfaces.first_argument_bound.get_or_init(|| {
            let numbers = self.program.functions[self.entry].body.iter().flat_map(argument_numbers);
            numbers.filter(|number| FIRST_ARGUMENTS.contains(number)).fold(*FIRST_ARGUMENTS.start(), u64::max)
        })
    }

    /// Enough characters to overflow the program's short arrays.
    pub(super) fn first_string_bound(&self) -> u64 {
        let lengths = || character_arrays(self.program).filter(|&length| length <= LONGEST_FIRST_STRING);
        *self
            .code
            .interfaces
            .first_string_bound
            .get_or_init(|| lengths().fold(SHORTEST_STRING_BOUND, u64::max))
    }
}

fn character_arrays(program: &Program) -> impl Iterator<Item = u64> {
    let types = &program.types;
    let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
    let locals =
        bodies.flat_map(|body| body.slots.values()).filter(|slot| slot.name.is_some()).map(|slot| slot.ty);
    let globals = program.globals.values().filter(|global| !global.read_only).map(|global| global.ty);
    let members = types.records.values().flat_map(|record| &record.fields).map(|field| field.ty);
    locals.chain(globals).chain(members).filter_map(|ty| match types[ty] {
        Type::Array(element, length) if types[element] == Type::Int(IntKind::Char) => length,
        _ => None,
    })
}
