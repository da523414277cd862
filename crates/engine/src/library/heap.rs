//! Allocation (C17 7.22.3), and `alloca`.

use pathfold_ir::Scalar;
use pathfold_smt::BinaryOp;

use super::errno::{EINVAL, ENOMEM};
use super::{Invocation, Model, VOID, ZERO};
use crate::machine::{Machine, Step};
use crate::memory::Area;
use crate::value::{Pointer, Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "malloc" => malloc,
        "calloc" => calloc,
        "realloc" => realloc,
        "aligned_alloc" | "memalign" => aligned_alloc,
        "posix_memalign" => store_aligned,
        "free" => free,
        "alloca" => alloca,
        _ => return None,
    })
}

impl Machine<'_> {
    /// A new block, or nothing if the allocation fails.
    pub(crate) fn try_allocate(
        &mut self,
        call: &Invocation,
        size: Word,
        is_zeroed: bool,
    ) -> Step<Option<Pointer>> {
        if self.lacks_resources(call, "allocation never fails")? {
            return self.set_errno(ENOMEM).and(Ok(None));
        }
        self.allocate(size, is_zeroed).map(Some)
    }
}

fn or_null(block: Option<Pointer>) -> Value {
    block.map_or(Value::NULL, Value::from)
}

fn malloc(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.integer_argument(call, 0, Scalar::SIZE)?;
    machine.try_allocate(call, size, false).map(or_null)
}

fn aligned_alloc(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.integer_argument(call, 0, Scalar::SIZE)?;
    let size = machine.integer_argument(call, 1, Scalar::SIZE)?;
    machine.try_allocate(call, size, false).map(or_null)
}

fn store_aligned(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (alignment, size) =
        (machine.known_argument(call, 1, "an alignment")?, machine.size_argument(call, 2)?);
    if alignment < 8 || alignment.count_ones() != 1 {
        return Ok(Value::Known(EINVAL));
    }
    let Some(block) = machine.try_allocate(call, size, false)? else { return Ok(Value::Known(ENOMEM)) };
    machine.store(call.argument(0), Scalar::Pointer, block.into()).and(ZERO)
}

fn calloc(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (count, each) =
        (machine.integer_argument(call, 0, Scalar::SIZE)?, machine.integer_argument(call, 1, Scalar::SIZE)?);
    let is_too_large = machine.binary(BinaryOp::UMulOverflows, count, each);
    if !machine.options().malloc_may_fail {
        machine.assume(machine.not(is_too_large), |_| "the allocation is too large to succeed".to_owned())?;
    } else if machine.may(is_too_large)?
        && machine.outcome(&[("fits", machine.not(is_too_large)), ("too large", is_too_large)])? == 1
    {
        return Ok(Value::NULL);
    }
    machine.try_allocate(call, machine.mul(count, each), true).map(or_null)
}

/// The old block always ends, so that code which relies on its staying in place is caught.
fn realloc(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.integer_argument(call, 1, Scalar::SIZE)?;
    let old = machine.block_to_free(call.argument(0))?;
    let Some(new) = machine.try_allocate(call, size, false)? else { return Ok(Value::NULL) };
    if let Some(old) = old {
        let old_size = machine.state.header(old).size;
        let kept = machine.ite(machine.below(size, old_size), size, old_size);
        machine.copy_areas(&Area::start_of(new.object), &Area::start_of(old), kept)?;
        machine.free(old);
    }
    Ok(new.into())
}

fn free(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if let Some(block) = machine.block_to_free(call.argument(0))? {
        machine.free(block);
    }
    VOID
}

fn alloca(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.integer_argument(call, 0, Scalar::SIZE)?;
    Ok(machine.alloca(size)?.into())
}
