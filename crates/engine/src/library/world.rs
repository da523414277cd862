//! What a program learns from outside: random numbers, the time and its environment.
//!
//! These are inputs. A real run has glibc's generator, a clock that counts steps, and an empty environment.

use pathfold_ir::{IntKind, Scalar, Type};

use super::text::Letters;
use super::{Invocation, Model, VOID, ZERO};
use crate::inputs::{Ask, FirstUse, InputType, Promise, Role};
use crate::machine::{Machine, Step};
use crate::state::{ObjectId, Static};
use crate::value::{Value, Word};

/// Enough for the year 2242, and too few for ordinary arithmetic on times to overflow.
const TIME_BITS: u8 = 33;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "rand" | "random" | "rand_r" | "lrand48" => |machine, call| Ok(random(machine, call)?.into()),
        "drand48" => random_fraction,
        "srand" | "srandom" | "srand48" => seed,
        "time" => time,
        "clock" => {
            |machine, call| Ok(reading(machine, call, &machine.receiver_name(), 1_000_000, None)?.into())
        }
        "gettimeofday" => |machine, call| precise_time(machine, call, 0, 1_000_000).and(ZERO),
        "clock_gettime" => |machine, call| precise_time(machine, call, 1, 1_000_000_000).and(ZERO),
        "timespec_get" => {
            |machine, call| precise_time(machine, call, 0, 1_000_000_000).and(Ok(call.argument(1)))
        }
        "sleep" | "usleep" | "alarm" => {
            |machine, call| machine.integer_argument(call, 0, Scalar::INT).and(ZERO)
        }
        "nanosleep" => |_, _| ZERO,
        "getpid" | "getppid" | "getuid" | "geteuid" | "getgid" => {
            |machine, call| Ok(number(machine, call, 22).into())
        }
        "isatty" => |machine, call| Ok(number(machine, call, 1).into()),
        "__pathfold_unsupported_conversion" => {
            |machine, _| machine.unsupported("this conversion of strftime")
        }
        "getpagesize" => |_, _| Ok(Value::Known(4096)),
        "getenv" | "secure_getenv" => get_variable,
        "setenv" => set_variable,
        "unsetenv" => |machine, call| define_variable(machine, call, Value::NULL).and(ZERO),
        "setlocale" => set_locale,
        "signal" => |machine, _| {
            machine.ledger.assume("no signal arrives");
            ZERO
        },
        _ => return None,
    })
}

/// An `int` that is not negative.
fn number(machine: &mut Machine, call: &Invocation, bits: u8) -> Word {
    if machine.is_real_run() {
        return Word::new(u64::from(bits > 1) * 1000, 32);
    }
    machine.narrow_input(Ask::new(&machine.receiver_name(), call.name), InputType::Int(IntKind::Int), bits)
}

fn random(machine: &mut Machine, call: &Invocation) -> Step<Word> {
    if !machine.is_real_run() {
        return Ok(number(machine, call, 31));
    }
    let generator = match machine.static_value(Static::Generator) {
        Value::Pointer(generator) => Generator(generator.object),
        _ => Generator::seeded(machine, 1)?,
    };
    Ok(Word::new(generator.next(machine) >> 1, 32))
}

fn random_fraction(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let whole = random(machine, call)?;
    let whole = machine.unary(pathfold_smt::UnaryOp::UnsignedToFloat, whole, 64);
    Ok(machine
        .binary(pathfold_smt::BinaryOp::FloatMul, whole, Word::size((0.5f64).powi(31).to_bits()))
        .into())
}

fn seed(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let seed = machine.integer_argument(call, 0, Scalar::INT)?;
    if let Some(seed) = seed.known().filter(|_| machine.is_real_run()) {
        Generator::seeded(machine, seed as i32)?;
    }
    VOID
}

/// Each number is the sum of the 3rd and the 31st before it. The object holds the last 31, then a count.
#[derive(Clone, Copy)]
struct Generator(ObjectId);

impl Generator {
    const LAG: u64 = 31;

    fn seeded(machine: &mut Machine, seed: i32) -> Step<Self> {
        let object = machine.library_object("the state of rand", 4 * Self::LAG + 4)?;
        machine.set_static(Static::Generator, object.into());
        let mut word = i64::from(if seed == 0 { 1 } else { seed });
        for index in 0..Self::LAG {
            machine.write_at(object.object, 4 * index, 4, Word::new(word as u64, 32).into());
            word = (16807 * word).rem_euclid(i32::MAX.into());
        }
        let generator = Self(object.object);
        (0..10 * Self::LAG).for_each(|_| _ = generator.next(machine));
        Ok(generator)
    }

    fn next(self, machine: &mut Machine) -> u64 {
        let mut word = |index: u64| machine.stored_word(self.0, 4 * index, 4).known().unwrap_or_default();
        let recent = word(Self::LAG);
        let oldest = (recent + 3) % Self::LAG;
        let sum = (word(recent) + word(oldest)) & u64::from(u32::MAX);
        machine.write_at(self.0, 4 * oldest, 4, Value::Known(sum));
        machine.write_at(self.0, 4 * Self::LAG, 4, Value::Known((recent + 1) % Self::LAG));
        sum
    }
}

/// A clock that ticks so many times a second, and may wrap around at a bound.
fn reading(
    machine: &mut Machine,
    call: &Invocation,
    name: &str,
    rate: u64,
    bound: Option<u64>,
) -> Step<Word> {
    const STEPS_PER_SECOND: u128 = 10_000_000;
    if machine.is_real_run() {
        let ticks = (u128::from(machine.ledger.steps) * u128::from(rate) / STEPS_PER_SECOND) as u64;
        return Ok(Word::size(ticks % bound.unwrap_or(u64::MAX)));
    }
    let ticks = machine.narrow_input(Ask::new(name, call.name), InputType::Int(IntKind::Long), TIME_BITS);
    if let Some(bound) = bound {
        machine.assume(machine.below(ticks, Word::size(bound)), |_| format!("{name} is too large"))?;
    }
    Ok(ticks)
}

fn time(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let now = reading(machine, call, &machine.receiver_name(), 1, None)?.into();
    if let Some(target) = machine.optional_argument(call, 0)? {
        machine.store(target, Scalar::LONG, now)?;
    }
    Ok(now)
}

/// Fills in a `struct timeval` or a `struct timespec`.
fn precise_time(machine: &mut Machine, call: &Invocation, index: usize, rate: u64) -> Step {
    let (target, name) = (machine.pointer_argument(call, index)?, machine.argument_text(call, index));
    let seconds = reading(machine, call, &format!("{name}.tv_sec"), 1, None)?;
    let member = if rate == 1_000_000 { "tv_usec" } else { "tv_nsec" };
    let fraction = reading(machine, call, &format!("{name}.{member}"), rate, Some(rate))?;
    machine.store(target, Scalar::LONG, seconds.into())?;
    machine.store(machine.advanced(target, Word::size(8)), Scalar::LONG, fraction.into())
}

/// A variable is an object in a list, with a pointer to its name and then one to its value.
const VARIABLE_VALUE: u64 = 16;

fn get_variable(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if let Some(value) = known_variable(machine, call)? {
        return Ok(value);
    }
    let ty = call.call.result_ty;
    if machine.is_real_run() || !matches!(machine.program.types[ty], Type::Pointer(_)) {
        return ZERO;
    }
    let promise = Promise::new(Ask::new(&machine.receiver_name(), call.name), ty);
    let promise = machine.promise(Promise { role: Role::Optional, ..promise });
    let value = machine.use_pointer_if(Word::TRUE, promise, FirstUse::NullTest, &|_| None)?;
    define_variable(machine, call, value)?;
    Ok(value)
}

fn known_variable(machine: &mut Machine, call: &Invocation) -> Step<Option<Value>> {
    let Some(name) = machine.constant_string(call.argument(0))? else { return Ok(None) };
    let variable = machine.find_linked(Static::Environment, &name)?;
    Ok(variable.map(|variable| machine.read_at(variable, VARIABLE_VALUE, 8)))
}

fn define_variable(machine: &mut Machine, call: &Invocation, value: Value) -> Step {
    let name = machine.string(call.argument(0), 1)?;
    if name.known().is_none() {
        machine.ledger.assume("a variable whose name is an input differs from all others in the environment");
        return Ok(());
    }
    let (name, variable) =
        (machine.library_string("the name", &name)?, machine.library_object("the variable", 24)?);
    machine.link(Static::Environment, variable);
    machine.write_at(variable.object, 8, 8, name);
    machine.write_at(variable.object, VARIABLE_VALUE, 8, value);
    Ok(())
}

fn set_variable(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let text = machine.string(call.argument(1), 1)?;
    if machine.known_argument(call, 2, "a flag")? == 0 {
        match known_variable(machine, call)? {
            None if !machine.is_real_run() => machine.ledger.assume("setenv finds its variable unset"),
            None | Some(Value::NULL) => {}
            Some(_) => return ZERO,
        }
    }
    let value = machine.library_string("the variable's value", &text)?;
    define_variable(machine, call, value).and(ZERO)
}

fn set_locale(machine: &mut Machine, _: &Invocation) -> Step<Value> {
    machine.ledger.assume("every locale is the \"C\" locale");
    machine.library_string("the name of the locale", &Letters::of_bytes(b"C"))
}
