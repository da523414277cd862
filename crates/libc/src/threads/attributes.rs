//! Attribute objects. Their first `int` holds whether a thread is detached, or the type of a mutex.

use pathfold_exec::{Access, Step};
use pathfold_ir::Scalar;
use pathfold_state::{Value, Word};

use super::locks::ERROR_CHECKING;
use crate::errno::EINVAL;
use crate::{Call, Model, ZERO};

/// glibc's `PTHREAD_MUTEX_ADAPTIVE_NP`, which behaves as a normal mutex does.
const LAST_TYPE: u64 = ERROR_CHECKING + 1;

/// Where a thread's attributes have that, and glibc's `PTHREAD_STACK_MIN`.
const STACK_SIZE: Word = Word::size(8);
const LEAST_STACK: u64 = 1 << 14;

pub(super) fn model(name: &str) -> Option<Model> {
    let (object, action) = name.strip_prefix("pthread_")?.split_once("attr_")?;
    Some(match (object, action) {
        ("", "init") => |call| {
            call.store(call.advanced(call.argument(0), STACK_SIZE), Scalar::SIZE, Value::Known(0))?;
            call.store(call.argument(0), Scalar::INT, Value::Known(0)).and(ZERO)
        },
        (_, "destroy") => |call| call.store(call.argument(0), Scalar::INT, Value::Unset).and(ZERO),
        (_, "init") => |call| call.store(call.argument(0), Scalar::INT, Value::Known(0)).and(ZERO),
        ("", "setdetachstate") => |call| set(call, 1),
        ("mutex", "settype" | "setkind_np") => |call| set(call, LAST_TYPE),
        ("", "getdetachstate") | ("mutex", "gettype") => |call| {
            let setting = Value::Known(call.attribute(0)?);
            call.store(call.argument(1), Scalar::INT, setting).and(ZERO)
        },
        ("", "getstacksize") => |call| {
            let size = Value::Known(call.stack_size_attribute(0)?.unwrap_or(call.options().stack_size));
            call.store(call.argument(1), Scalar::SIZE, size).and(ZERO)
        },
        // Any schedule is allowed anyway.
        (
            _,
            "setpshared" | "setclock" | "setscope" | "setschedpolicy" | "setschedparam" | "setinheritsched",
        )
        | (_, "setprotocol" | "setguardsize") => {
            |call| call.access(call.argument(0), Word::size(4), Access::Read).and(ZERO)
        }
        ("", "setstacksize") => set_stack_size,
        _ => return None,
    })
}

fn set(call: &mut Call, last: u64) -> Step<Value> {
    let setting = call.known_argument(1, "a setting")? as u64;
    if setting > last {
        return Ok(Value::Known(EINVAL));
    }
    call.store(call.argument(0), Scalar::INT, Value::Known(setting)).and(ZERO)
}

fn set_stack_size(call: &mut Call) -> Step<Value> {
    let Some(size) = call.size_argument(1)?.known() else {
        return call.unsupported("a stack size that depends on inputs");
    };
    if size < LEAST_STACK {
        return Ok(Value::Known(EINVAL));
    }
    call.store(call.advanced(call.argument(0), STACK_SIZE), Scalar::SIZE, Value::Known(size)).and(ZERO)
}

impl Call<'_, '_> {
    /// Nothing for the usual one.
    pub(super) fn stack_size_attribute(&mut self, index: usize) -> Step<Option<u64>> {
        let Some(attributes) = self.optional_argument(index)? else { return Ok(None) };
        let size = self.load(self.advanced(attributes, STACK_SIZE), Scalar::SIZE)?;
        Ok(self.use_value(size, 64)?.known().filter(|&it| it > 0))
    }

    /// The setting of an attribute object that may be null.
    pub(super) fn attribute(&mut self, index: usize) -> Step<u64> {
        let Some(attributes) = self.optional_argument(index)? else { return Ok(0) };
        let setting = self.load(attributes, Scalar::INT)?;
        match self.use_value(setting, 32)?.known() {
            Some(setting) => Ok(setting),
            None => self.unsupported("attributes that depend on inputs"),
        }
    }
}
