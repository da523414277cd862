//! The words for one thread in a state's key.

use pathfold_exec::Path;
use pathfold_ir::Id;
use pathfold_state::cell::{FORKING_ITERATIONS, FORKING_LEVEL, STACK_GROWTH};
use pathfold_state::{Fate, Hold, Key, ObjectId, Pause, Reach, Sleep, Spot, Thread, Value, Wait};

/// What else than the program's own course may tell two states apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Concerns {
    /// A bound on loops may be met.
    pub(super) rounds: bool,
    /// A block may leak.
    pub(super) leaks: bool,
}

pub(super) fn write_thread(key: &mut Key, path: &Path, number: usize, concerns: Concerns) {
    let thread = &*path.state.roster().threads[number];
    let Thread {
        pause,
        result,
        fate,
        held,
        unordered,
        atomic_depth,
        sleep,
        awaited,
        locals,
        specific,
        cleanups,
        ..
    } = thread;
    let flags = u32::from(thread.has_ended()) | u32::from(concerns.leaks) << 1;
    key.extend([flags | (*fate as u32) << 2 | (held.len() as u32) << 4, unordered.all().len() as u32]);
    held.iter().for_each(|hold| write_hold(key, hold));
    for (accessor, extent) in unordered.all() {
        key.object(accessor.object);
        key.span(accessor.at);
        key.extend([
            accessor.manner as u32 | (extent.conditional.len() as u32) << 3,
            extent.ranges.len() as u32,
        ]);
        extent.ranges.iter().flat_map(|it| [it.start, it.end]).for_each(|it| key.number(it));
        let words =
            extent.conditional.iter().flat_map(|&Reach { guard, offset, length }| [guard, offset, length]);
        words.for_each(|word| key.word(path, word));
    }
    let Some(Pause { wait, gate }) = *pause else {
        return key.value(path, result.filter(|_| *fate == Fate::Joinable).unwrap_or_default());
    };
    write_wait(key, wait);
    let sleep_flags = sleep.map_or(0, |Sleep { is_over, has_timed_out, .. }| {
        1 | u32::from(is_over) << 1 | u32::from(has_timed_out) << 2
    });
    let lengths = [awaited.len(), locals.len(), specific.len(), cleanups.len(), thread.cleanup_depths.len()];
    key.extend([gate as u32 | sleep_flags << 2 | atomic_depth << 8, thread.destructions]);
    key.extend(lengths.map(|it| it as u32));
    key.extend(awaited.iter().map(|&it| it as u32).chain(thread.cleanup_depths.iter().copied()));
    sleep.and_then(|it| it.hold).iter().for_each(|hold| write_hold(key, hold));
    for &(global, object) in locals {
        key.extend([global.0]);
        key.object(object);
    }
    let values =
        specific.iter().copied().chain(cleanups.iter().flat_map(|&(handler, argument)| [handler, argument]));
    values.for_each(|value| key.value(path, value));
    key.object(thread.errno.unwrap_or(ObjectId::NULL));
    key.number(thread.stack_size.unwrap_or_default());
    write_frames(key, path, number, concerns);
}

fn write_frames(key: &mut Key, path: &Path, thread: usize, concerns: Concerns) {
    let stack = path.state.stack(thread);
    for activation in path.activations_of(thread) {
        let (frame, live) = (activation.frame, path.live_slots(&activation));
        key.extend([frame.function.0, activation.node.0, activation.index]);
        live.read.iter().for_each(|&slot| key.value(path, stack.slot(frame.slot(slot))));
        for &slot in live.holding.iter().filter(|_| concerns.leaks) {
            let value = stack.slot(frame.slot(slot));
            key.value(
                path,
                if matches!(value, Value::Pointer(_) | Value::Compound(_)) { value } else { Value::Unset },
            );
        }
        key.value(path, stack.slot(STACK_GROWTH.slot_in(frame)));
        if concerns.rounds {
            let loops =
                path.code.loops(frame).around(activation.node).map(|of| FORKING_ITERATIONS.of(of.index()));
            loops.chain([FORKING_LEVEL]).for_each(|cell| key.value(path, stack.slot(cell.slot_in(frame))));
        }
    }
}

fn write_spot(key: &mut Key, spot: Spot) {
    key.object(spot.object);
    key.number(spot.offset);
}

fn write_hold(key: &mut Key, &Hold { lock, is_shared, count }: &Hold) {
    write_spot(key, lock);
    key.extend([count << 1 | u32::from(is_shared)]);
}

/// The rest follows from the call's arguments.
fn write_wait(key: &mut Key, wait: Wait) {
    key.extend([match wait {
        Wait::Nothing | Wait::Slice => 0,
        Wait::Yield | Wait::Use(_) | Wait::Count(_) | Wait::Barrier(_) | Wait::Signal { .. } => 1,
        Wait::Lock { .. } => 2,
        Wait::Join { thread, .. } => 3 + thread as u32,
    }]);
}
