//! Whether a `sizeof` of the wrong type makes a block too small. The types decide that, without a search.

use pathfold_exec::place;
use pathfold_flow::{Facts, Object, Point};
use pathfold_ir::{FloatKind, IntKind, Program, Scalar};
use pathfold_wire::{Judgement, Remark};

use crate::Ruling;

/// The message quotes the function, the type of the elements and the type that is measured, in this order.
pub(crate) fn judge(facts: &Facts, allocation: Point, message: &str) -> Option<Ruling> {
    let program = &*facts.program;
    let &[_, element, measured] = &Vec::from_iter(message.split('\'').skip(1).step_by(2))[..] else {
        return None;
    };
    let needed =
        size_of(program, element).or_else(|| program.types.size(Object::Heap(allocation).ty(program)?))?;
    let given = size_of(program, measured)?;
    let reason = format!("an element needs {needed} bytes, and `{measured}` has {given}");
    if given >= needed {
        return Some(Ruling { verdict: Judgement::Refuted, reason, trace: Vec::new() });
    }
    let remark = Remark::new(
        place(&program.sources, allocation.span(program)),
        "the block is too small for its elements",
    );
    Some(Ruling { verdict: Judgement::Likely, reason, trace: vec![remark] })
}

fn size_of(program: &Program, name: &str) -> Option<u64> {
    use IntKind::{Char, Int, Long, LongLong, Short};
    let plain =
        name.trim_start_matches("const ").trim_start_matches("unsigned ").trim_start_matches("signed ");
    let integers = [Char, Short, Int, Long, LongLong].map(|it| (it.name(), it.scalar()));
    let floats = [FloatKind::Float, FloatKind::Double].map(|it| (it.name(), Scalar::Float(it)));
    let scalar = integers.into_iter().chain(floats).find(|it| it.0 == plain).map(|it| it.1);
    let named = program.types.named_sizes.iter().find(|it| it.0 == plain).map(|it| it.1);
    let records = program.types.records.values().filter(|it| it.name == plain);
    let sizes: Vec<_> = records.filter_map(|it| it.size).collect();
    let record = sizes.first().copied().filter(|first| sizes.iter().all(|it| it == first));
    scalar.or(name.ends_with('*').then_some(Scalar::Pointer)).map(Scalar::size).or(named).or(record)
}
