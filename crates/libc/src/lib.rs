//! Models of the functions that have no body. Internal to Pathfold: this API may change in any release.
//!
//! A model is an ordinary function of a `Call`, which lists all that it can do. It may check, fork and write in any
//! order, since it is run again from its start for each side of a fork. It keeps all its state in objects and cells,
//! where backtracking and merging see it, and it never touches the real system.

mod arguments;
mod block;
mod bodiless;
mod call;
mod contract;
mod convert;
mod ctype;
mod descriptors;
mod environment;
mod errno;
mod harness;
mod heap;
mod hopeless;
mod loose;
mod math;
mod math_errors;

mod objects;
mod overlap;
pub mod paired;
mod print;
mod process;
mod random;
mod scan;
mod search;
mod socket;
mod stream;
mod string;
mod text;
mod threads;
mod unchecked;
mod world;
mod written;

use std::cell::{OnceCell, RefCell};

use pathfold_exec::{Access, Library, Machine, Step};
use pathfold_flow::NullTests;
use pathfold_ir::{FunctionId, Program, Table, Type, plain_name};
use pathfold_state::{Ask, Value, Word};
use pathfold_wire::CutReason;
use rustc_hash::FxHashMap;

use self::call::Call;
use self::objects::Fixed;
use self::unchecked::{Fallible, Site};

/// The library of one program. Each fact about that is worked out when first needed.
pub struct Libc {
    /// With whether the function only shares its name with one of the library, and how it may fail.
    models: Table<FunctionId, OnceCell<(Model, bool, Option<Fallible>)>>,
    /// By the address of the call. Only looked up, so it steers nothing.
    sites: RefCell<FxHashMap<usize, Site>>,
    drains: OnceCell<hopeless::Drains>,
    null_tests: OnceCell<RefCell<NullTests>>,
    /// Whether a generator may be seeded after it has given a number.
    reseeds: OnceCell<bool>,
}

impl Libc {
    pub fn new(program: &Program) -> Self {
        let models = program.functions.ids().map(|_| OnceCell::new()).collect();
        Self {
            models,
            sites: RefCell::default(),
            drains: OnceCell::new(),
            null_tests: OnceCell::new(),
            reseeds: OnceCell::new(),
        }
    }
}

impl Library for Libc {
    fn call<'m, 'p>(
        &'m self,
        machine: Machine<'m, 'p>,
        callee: Option<FunctionId>,
        site: &'p pathfold_ir::Call,
        arguments: Vec<Value>,
    ) -> Step<Value> {
        let program = machine.program;
        let name = callee.map_or("(*function)", |callee| plain_name(&program.functions[callee].name));
        let (model, is_namesake, fallible) = callee.map_or((UNKNOWN, true, None), |callee| {
            let is_namesake = || program.is_namesake(callee);
            *self.models[callee].get_or_init(|| (model(program, callee), is_namesake(), Fallible::of(name)))
        });
        let mut call = Call::new(machine, self, name, site, arguments);
        if call.is_paired() && !is_namesake {
            paired::admit(&mut call)?;
        }
        let run = |call: &mut Call| match call.is_proof() && !is_namesake {
            true => loose::call(call)?.map_or_else(|| model(call), Ok),
            false => model(call),
        };
        match fallible.filter(|_| !is_namesake) {
            Some(kind) => call.run_fallible(&run, kind),
            None => run(&mut call),
        }
    }

    fn objects(&self) -> &'static [(&'static str, u64)] {
        Fixed::ALL
    }

    fn synchronises(&self, name: &str) -> bool {
        threads::synchronising_model(name).is_some()
    }
}

/// Gives the result, in any width, or anything for `void`.
pub(crate) type Model = fn(&mut Call) -> Step<Value>;

pub(crate) const VOID: Step<Value> = Ok(Value::Unset);
pub(crate) const UNKNOWN: Model = bodiless::unknown;
const ZERO: Step<Value> = Ok(Value::Known(0));
/// Also `EOF`.
const MINUS_ONE: Value = Value::Known(u64::MAX);

pub(crate) fn model(program: &Program, function: FunctionId) -> Model {
    let is_namesake = program.is_namesake(function);
    let function = &program.functions[function];
    let fallback = match () {
        _ if program.is_built_in(function.span) => not_modelled,
        _ if harness::has_prefix(&function.name) => harness::unknown,
        _ if function.is_undeclared => bodiless::undeclared,
        _ if function.never_returns => process::never_returns,
        _ => UNKNOWN,
    };
    let is_untyped = function.is_undeclared && function.name.contains("nondet_");
    model_named(plain_name(&function.name)).filter(|_| !is_namesake && !is_untyped).unwrap_or(fallback)
}

fn model_named(name: &str) -> Option<Model> {
    const AREAS: &[fn(&str) -> Option<Model>] = &[
        threads::model,
        harness::model,
        contract::model,
        heap::model,
        process::model,
        block::model,
        string::model,
        search::model,
        ctype::model,
        convert::model,
        print::model,
        scan::model,
        stream::model,
        descriptors::model,
        socket::model,
        errno::model,
        world::model,
        random::model,
        environment::model,
        math::model,
    ];
    AREAS.iter().find_map(|area| area(name))
}

fn not_modelled(call: &mut Call) -> Step<Value> {
    call.unsupported(&format!("the library function {}", call.name))
}

fn any_result(call: &mut Call) -> Step<Value> {
    let ty = call.site.result_ty;
    if call.program.types[ty] == Type::Void {
        return VOID;
    }
    let name = call.receiver_name();
    let ask = Ask::new(&name, call.name);
    let Some(record) = call.site.record else { return call.typed_input(ask, ty) };
    let (address, size) = (call.operand(record), call.program.types.size(ty).unwrap_or_default());
    let area = call.access(address, Word::size(size), Access::Write)?;
    call.fill_with_inputs(ask, &area, ty, Word::size(size), size)?;
    VOID
}

impl Call<'_, '_> {
    /// Forks on two outcomes that a condition tells apart. Gives whether it holds.
    fn happens(&mut self, if_true: &str, condition: Word, if_false: &str) -> Step<bool> {
        Ok(self.outcome(&[(if_true, condition), (if_false, self.not(condition))])? == 0)
    }

    /// The same where the other outcome is so rare that the tree shows it only if it is possible.
    fn usually(&mut self, if_true: &str, condition: Word, if_false: &str) -> Step<bool> {
        Ok(!self.may(self.not(condition))? || self.happens(if_true, condition, if_false)?)
    }

    /// Cuts the inputs that meet a condition as unsupported, and goes on with the others.
    fn leave_out(&mut self, case: Word, what: &str) -> Step {
        if !self.may(case)? {
            return Ok(());
        }
        self.cut_inputs(case, CutReason::Unsupported, &format!("not supported: {what}"))
    }
}
