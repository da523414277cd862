//! What a program learns from outside: the time, its process, signals and the locale.
//!
//! These are inputs. A real run has a clock that counts steps.

use pathfold_exec::Step;
use pathfold_ir::{IntKind, Scalar};
use pathfold_state::{Ask, InputType, Value, Word};
use pathfold_wire::CutReason;

use super::text::Letters;
use super::{Model, ZERO};
use crate::Call;

/// Enough for the year 2242, and too few for ordinary arithmetic on times to overflow.
const TIME_BITS: u8 = 33;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "time" => time,
        "clock" => |call| Ok(reading(call, &call.receiver_name(), 1_000_000, None)?.into()),
        "gettimeofday" => |call| precise_time(call, 0, 1_000_000).and(ZERO),
        "clock_gettime" => |call| precise_time(call, 1, 1_000_000_000).and(ZERO),
        "timespec_get" => |call| precise_time(call, 0, 1_000_000_000).and(Ok(call.argument(1))),
        "sleep" | "usleep" => {
            |call| call.integer_argument(0, Scalar::INT).and_then(|_| crate::threads::give_way(call))
        }
        "alarm" => |call| call.integer_argument(0, Scalar::INT).and(ZERO),
        "getpid" | "getppid" | "getuid" | "geteuid" | "getgid" => |call| Ok(number(call, 22).into()),
        "isatty" => |call| Ok(number(call, 1).into()),
        "__pathfold_unsupported_conversion" => |call| call.unsupported("this conversion of strftime"),
        "getpagesize" => |_| Ok(Value::Known(4096)),
        "setlocale" => set_locale,
        "signal" => set_handler,
        _ => return None,
    })
}

/// An `int` that is not negative.
fn number(call: &mut Call, bits: u8) -> Word {
    if call.is_real_run() {
        return Word::new(u64::from(bits > 1) * 1000, 32);
    }
    call.narrow_input(Ask::new(&call.receiver_name(), call.name), InputType::Int(IntKind::Int), bits)
}

/// A clock that ticks so many times a second, and may wrap around at a bound.
fn reading(call: &mut Call, name: &str, rate: u64, bound: Option<u64>) -> Step<Word> {
    const STEPS_PER_SECOND: u128 = 10_000_000;
    if call.is_real_run() {
        let ticks = (u128::from(call.steps()) * u128::from(rate) / STEPS_PER_SECOND) as u64;
        return Ok(Word::size(ticks % bound.unwrap_or(u64::MAX)));
    }
    let ticks = call.narrow_input(Ask::new(name, call.name), InputType::Int(IntKind::Long), TIME_BITS);
    if let Some(bound) = bound {
        call.assume(call.below(ticks, Word::size(bound)), |_| format!("{name} is too large"))?;
    }
    Ok(ticks)
}

fn time(call: &mut Call) -> Step<Value> {
    let now = reading(call, &call.receiver_name(), 1, None)?.into();
    if let Some(target) = call.optional_argument(0)? {
        call.store(target, Scalar::LONG, now)?;
    }
    Ok(now)
}

/// Fills in a `struct timeval` or a `struct timespec`.
fn precise_time(call: &mut Call, index: usize, rate: u64) -> Step {
    let (target, name) = (call.pointer_argument(index)?, call.argument_text(index));
    let seconds = reading(call, &format!("{name}.tv_sec"), 1, None)?;
    let member = if rate == 1_000_000 { "tv_usec" } else { "tv_nsec" };
    let fraction = reading(call, &format!("{name}.{member}"), rate, Some(rate))?;
    call.store(target, Scalar::LONG, seconds.into())?;
    call.store(call.advanced(target, Word::size(8)), Scalar::LONG, fraction.into())
}

/// The path goes on as if no signal came.
fn set_handler(call: &mut Call) -> Step<Value> {
    if !matches!(call.pointer_argument(1)?, Value::Known(_)) && !call.is_concrete() {
        call.note_cut(CutReason::Unsupported, "not supported: runs in which the signal arrives")?;
    }
    ZERO
}

/// The path goes on in the "C" locale, which is also what an empty environment asks for.
fn set_locale(call: &mut Call) -> Step<Value> {
    if let Some(name) = call.optional_argument(1)?
        && !matches!(call.constant_string(name)?.as_deref(), Some("C" | "POSIX"))
        && !call.is_concrete()
    {
        call.note_cut(CutReason::Unsupported, "not supported: runs in another locale than \"C\"")?;
    }
    call.library_string("the name of the locale", &Letters::of_bytes(b"C"))
}
