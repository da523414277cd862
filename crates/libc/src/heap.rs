//! Allocation (C17 7.22.3), and `alloca`.

use std::cell::RefCell;

use pathfold_exec::{Area, Step, WorldAssumption};
use pathfold_flow::{NullTests, Testing};
use pathfold_ir::Scalar;
use pathfold_smt::BinaryOp;
use pathfold_state::cell::FAILED_ALLOCATION;
use pathfold_state::{Ask, Pointer, Value, Word};
use pathfold_wire::Convention;

use super::errno::{EINVAL, ENOMEM};
use super::{Model, VOID, ZERO};
use crate::Call;

/// All the addresses that a process has on x86-64. No block can be as large.
const ADDRESS_SPACE: Word = Word::size(1 << 47);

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

impl Call<'_, '_> {
    /// A new block, or nothing if the allocation fails.
    pub(crate) fn try_allocate(&mut self, size: Word, is_zeroed: bool) -> Step<Option<Pointer>> {
        let is_refused = match self.options().malloc_may_fail {
            _ if self.is_paired() => false,
            true => self.fails()?,
            false => !self.is_real_run() && self.fails_where_tested()?,
        };
        if is_refused || self.rarely("fits", self.at_most(ADDRESS_SPACE, size), "too large")? {
            return self.set_errno(ENOMEM).and(Ok(None));
        }
        self.allocate(size, is_zeroed).map(Some)
    }

    /// One failure on a path reaches each handler, and keeps the number of paths linear.
    fn fails_where_tested(&mut self) -> Step<bool> {
        // What a program compares after `getline` is about the end of the input.
        let testing = if self.name.starts_with("get") { Testing::default() } else { self.testing() };
        if !testing.is_tested {
            self.take_for_granted(Convention::AllocationsSucceed);
            if !testing.depends_on_callers {
                return Ok(false);
            }
        } else if self.get(FAILED_ALLOCATION) {
            self.take_for_granted(WorldAssumption::OneFailedAllocation);
            return Ok(false);
        }
        // A call that others may test is listed even where it can't fail, so that a reproducer can count its runs.
        let outcomes = &["succeeds", "fails"][..1 + usize::from(testing.is_tested)];
        let name = format!("{} on line {} fails", self.excerpt(), self.line());

        let fails = self.vary_freely(Ask::new(&name, self.name), outcomes)? == 1;

        if fails {
            self.set(FAILED_ALLOCATION, true);
        }
        Ok(fails)
    }

    pub(crate) fn testing(&self) -> Testing {
        let tests = self.libc.null_tests.get_or_init(|| RefCell::new(NullTests::new(self.program)));
        tests
            .borrow_mut()
            .of(self.program, self.points().take_while(|point| point.call(self.program).is_some()))
    }
}

fn or_null(block: Option<Pointer>) -> Value {
    block.map_or(Value::NULL, Value::from)
}

fn malloc(call: &mut Call) -> Step<Value> {
    let size = call.integer_argument(0, Scalar::SIZE)?;
    call.try_allocate(size, false).map(or_null)
}

fn aligned_alloc(call: &mut Call) -> Step<Value> {
    call.integer_argument(0, Scalar::SIZE)?;
    let size = call.integer_argument(1, Scalar::SIZE)?;
    call.try_allocate(size, false).map(or_null)
}

fn store_aligned(call: &mut Call) -> Step<Value> {
    let (alignment, size) = (call.known_argument(1, "an alignment")?, call.size_argument(2)?);
    if alignment < 8 || alignment.count_ones() != 1 {
        return Ok(Value::Known(EINVAL));
    }
    let Some(block) = call.try_allocate(size, false)? else { return Ok(Value::Known(ENOMEM)) };
    call.store(call.argument(0), Scalar::Pointer, block.into()).and(ZERO)
}

fn calloc(call: &mut Call) -> Step<Value> {
    let (count, each) = (call.integer_argument(0, Scalar::SIZE)?, call.integer_argument(1, Scalar::SIZE)?);
    let is_too_large = call.binary(BinaryOp::UMulOverflows, count, each);
    let size = call.mul(count, each);
    if !call.options().malloc_may_fail {
        return call.try_allocate(call.ite(is_too_large, ADDRESS_SPACE, size), true).map(or_null);
    } else if !call.usually("fits", call.not(is_too_large), "too large")? {
        return call.set_errno(ENOMEM).and(ZERO);
    }
    call.try_allocate(size, true).map(or_null)
}

/// The old block always ends, so that code which relies on its staying in place is caught. As in glibc, a size
/// of 0 only frees it.
fn realloc(call: &mut Call) -> Step<Value> {
    let size = call.integer_argument(1, Scalar::SIZE)?;
    let old = call.block_to_free(call.argument(0))?;
    if let Some(old) = old
        && call.rarely("resizes", call.is(size, 0), "frees, as the size is 0")?
    {
        call.free(old);
        return Ok(Value::NULL);
    }
    let Some(new) = call.try_allocate(size, false)? else { return Ok(Value::NULL) };
    if let Some(old) = old {
        let old_size = call.header(old).size;
        let kept = call.ite(call.below(size, old_size), size, old_size);
        call.copy_areas(&Area::start_of(new.object), &Area::start_of(old), kept)?;
        call.free(old);
    }
    Ok(new.into())
}

fn free(call: &mut Call) -> Step<Value> {
    if let Some(block) = call.block_to_free(call.argument(0))? {
        call.free(block);
    }
    VOID
}

fn alloca(call: &mut Call) -> Step<Value> {
    let size = call.integer_argument(0, Scalar::SIZE)?;
    Ok(call.alloca(size)?.into())
}
