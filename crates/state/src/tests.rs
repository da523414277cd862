use pathfold_smt::Symbol;

use crate::cell::{Combined, FAILED_ALLOCATION, FORKS, LIVE_BLOCKS, NEXT_ADDRESS};
use crate::*;

fn block(state: &mut State) -> ObjectId {
    state.add_object(Origin::Heap(Default::default()), Header::new(Word::size(8), Byte::Unset))
}

#[test]
fn a_mark_gets_back_bytes_objects_and_cells_of_each_kind() {
    let mut state = State::default();
    let old = block(&mut state);
    state.set_byte(old, 0, Byte::Known(1));
    let mark = state.mark(0);
    state.set_byte(old, 0, Byte::Known(2));
    state.end_object(old, Life::Freed(Default::default()));
    state.set(FAILED_ALLOCATION, true);
    state.set(FORKS, 3);
    block(&mut state);
    block(&mut state);
    assert_eq!(state.peek(LIVE_BLOCKS), 2);
    state.restore(&mark);
    assert_eq!((state.byte(old, 0), state[old].is_alive(), state.objects().len()), (Byte::Known(1), true, 1));
    assert_eq!((state.get(FAILED_ALLOCATION), state.get(FORKS), state.get(LIVE_BLOCKS)), (false, 0, 1));
}

#[test]
fn only_the_first_write_after_a_mark_is_logged() {
    let mut state = State::default();
    state.mark(0);
    (0..100).for_each(|address| state.set(NEXT_ADDRESS, address));
    assert_eq!(state.log().length(), 1);
}

#[test]
fn a_cell_counts_as_read_unless_it_was_overwritten_first() {
    let reads = |before: fn(&mut State)| {
        let mut state = State::default();
        let mark = state.mark(0);
        state.open_reads(mark.epoch);
        before(&mut state);
        state.get(NEXT_ADDRESS);
        state.get(FORKS);
        state.close_reads().len()
    };
    assert_eq!(reads(|_| {}), 1);
    assert_eq!(reads(|state| state.set(NEXT_ADDRESS, 64)), 0);
    assert_eq!(reads(|state| state.update(NEXT_ADDRESS, |old| old + 64)), 1);
}

#[test]
fn only_the_programs_own_memory_becomes_conditional() {
    let types = Default::default();
    assert_eq!(Origin::Heap(Default::default()).combined(&types), Combined::Conditional);
    assert_eq!(Origin::Library("stdin").combined(&types), Combined::Apart);
}

#[test]
fn keys_are_equal_up_to_a_renaming_of_what_is_not_shared() {
    let values = Values::default();
    let key = |shared, indices: [u32; 2]| {
        let mut key = Key::new(shared, 0);
        for index in indices {
            let term = values.terms_mut().symbol(Symbol { index, width: 32 });
            key.value(&values, Value::Symbolic(term));
        }
        key.words().to_vec()
    };
    assert_eq!(key(0, [0, 1]), key(0, [5, 2]));
    assert_ne!(key(0, [0, 1]), key(0, [2, 2]));
    assert_ne!(key(2, [0, 1]), key(2, [1, 0]));
}

#[test]
fn a_pointer_survives_being_copied_byte_by_byte() {
    let values = Values::default();
    let pointer = values.moved(Pointer::to(ObjectId(7)), Word::size(12)).into();
    let copy = |index| values.byte_of(values.assemble(&[values.byte_of(pointer, index)]), 0);
    assert_eq!(values.assemble(&Vec::from_iter((0..8).map(copy))), pointer);
}
