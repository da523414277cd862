//! What contracts and assumptions are compiled to.

use pathfold_exec::{Access, FirstUse, Hop, Step};
use pathfold_ir::{ClauseKind, Scalar, Span};
use pathfold_smt::BinaryOp;
use pathfold_state::{Life, ObjectId, Origin, Pointer, Value, Word};
use pathfold_wire::{Convention, CutReason, Kind};

use super::harness::{assume, holds, note_guessed_size};
use super::{Model, VOID};
use crate::Call;
use crate::text::Letters;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "__pathfold_assumes" => assume,
        "__pathfold_requires" => |call| holds(call).and_then(|holds| call.require(holds)).and(VOID),
        "__pathfold_ensures" => ensure,
        "__pathfold_is_entry" => |call| Ok(Value::Known(call.is_in_entry_call().into())),
        "__pathfold_extent" => state_extent,
        "__pathfold_string" => state_string,
        "__pathfold_valid" => is_valid,
        "__pathfold_apart" => are_apart,
        pathfold_flow::NEXT_CALL => |call| call.next_call().map(Value::Known),
        _ => return None,
    })
}

fn ensure(call: &mut Call) -> Step<Value> {
    let (holds, what) = (holds(call)?, if call.is_in_postcondition() { "the postcondition " } else { "" });
    call.check(Kind::Assertion, call.not(holds), |path, _| format!("{what}`{}` fails", path.excerpt()))?;
    VOID
}

fn state_extent(call: &mut Call) -> Step<Value> {
    if !call.is_assuming() {
        return VOID;
    } else if call.arguments.len() == 1 {
        let message =
            "whether this memory is promised depends on a condition of a form that is not supported";
        return call.note_cut(CutReason::Extent, message).and(VOID);
    } else if call.arguments.len() != 4 {
        let numbers = Vec::from_iter(
            call.arguments[2..].iter().map(|it| if let Value::Known(it) = *it { it } else { 0 }),
        );
        let way =
            Vec::from_iter(numbers.chunks(3).map(|it| Hop { offset: it[0], stride: it[1], count: it[2] }));
        return call.close_extents(Word::TRUE, call.argument(0), &way).and(VOID);
    }
    let (start, count) = (index(call, 1)?, index(call, 2)?);
    call.state_count(call.argument(0), start, count, call.argument(3) != Value::Known(0)).and(VOID)
}

fn state_string(call: &mut Call) -> Step<Value> {
    let writes = call.argument(1) != Value::Known(0);
    if call.is_assuming() { call.state_string(call.argument(0), writes).and(VOID) } else { VOID }
}

impl Call<'_, '_> {
    /// An assumption on the length of what is read holds before that is stored. The front end marks the arguments that
    /// one leaves room in, and the start of those whose limit it does not know.
    pub(crate) fn keep_to_assumed_length(&mut self, target: Value, letters: &Letters) -> Step {
        let is_marked =
            |span| self.caller().1.clauses.iter().any(|it| it.kind == ClauseKind::Extent && it.span == span);
        let argument = self.site.arguments.iter().zip(&self.arguments).find(|it| *it.1 == target);
        let (Value::Pointer(pointer), Some(span)) = (target, argument.map(|it| it.0.span)) else {
            return Ok(());
        };
        let has_room = is_marked(span);
        if !has_room && !is_marked(Span { end: span.start, ..span }) {
            return Ok(());
        }
        let length = letters.length(self);
        let fits = self.in_bounds(pointer, self.offset_of(pointer), self.add(length, Word::size(1)));
        if has_room {
            return self.assume(fits, |_| "the text is longer than is assumed".to_owned());
        } else if self.may(self.not(fits))? {
            let message = "the text may not fit, and its assumed limit is no constant, so it only applies after the read";
            self.cut_inputs(self.not(fits), CutReason::Unsupported, message)?;
        }
        Ok(())
    }
}

fn is_negative(call: &mut Call, argument: usize) -> Step<Word> {
    let is_signed =
        call.program.types.scalar(call.site.arguments[argument].ty).is_some_and(Scalar::is_signed);
    let value = call.integer_argument(argument, Scalar::LONG)?;
    Ok(call.and(Word::truth(is_signed), call.binary(BinaryOp::Slt, value, Word::size(0))))
}

/// An argument of any integer type, or 0 if it is negative.
fn index(call: &mut Call, argument: usize) -> Step<Word> {
    let (is_negative, value) = (is_negative(call, argument)?, call.integer_argument(argument, Scalar::LONG)?);
    // The plain value makes for easier questions about all that has this size.
    Ok(if call.may(is_negative)? { call.ite(is_negative, Word::size(0), value) } else { value })
}

/// The elements that four arguments name.
struct Range {
    /// Nothing if it points into no object.
    pointer: Option<Pointer>,
    /// In bytes, from the start of the object.
    start: Word,
    end: Word,
    is_empty: Word,
    /// Whether no object could reach so far.
    is_vast: Word,
}

impl Range {
    fn at(call: &mut Call, argument: usize) -> Step<Self> {
        let [first, end] = [1, 2].map(|distance| argument + distance);
        let (is_before, is_wholly_before) = (is_negative(call, first)?, is_negative(call, end)?);
        let (first, end) =
            (call.integer_argument(first, Scalar::LONG)?, call.integer_argument(end, Scalar::LONG)?);
        let stride = call.size_argument(argument + 3)?;
        let most = (1 << 48) / stride.known().unwrap_or(1 << 16).max(1);
        let is_alike = call.eq(is_before, is_wholly_before);
        let is_empty = call.ite(is_alike, call.at_most(end, first), is_wholly_before);
        let is_far = call.and(call.not(is_wholly_before), call.below(Word::size(most), end));
        let is_vast =
            call.or(is_far, call.and(is_before, call.below(first, Word::size(most.wrapping_neg()))));
        let is_promised = call.is_assuming();
        if is_promised && call.may(is_empty)? {
            call.take_for_granted(Convention::NonNullPointers);
        }
        let pointer = match call.one_target(call.argument(argument))? {
            Value::Unset => Value::NULL,
            pointer => {
                let first_use = if is_promised { FirstUse::Promise } else { FirstUse::Access };
                call.use_pointer_if(Word::TRUE, pointer, first_use, &|_| None)?
            }
        };
        let pointer = if let Value::Pointer(it) = pointer {
            Some(it).filter(|it| it.object != ObjectId::NULL)
        } else {
            None
        };
        let base = pointer.map_or(Word::size(0), |it| call.offset_of(it));
        let [start, end] = [first, end].map(|index| call.add(base, call.mul(index, stride)));
        Ok(Self { pointer, start, end, is_empty, is_vast })
    }
}

/// Whether a range lies in a live object. That is never a fault itself.
fn is_valid(call: &mut Call) -> Step<Value> {
    let (range, writes) = (Range::at(call, 0)?, call.argument(4) != Value::Known(0));
    let Some(pointer) = range.pointer else { return Ok(range.is_empty.into()) };
    if call.is_assuming() && matches!(call.peek(pointer.object).origin, Origin::Input(_)) {
        let is_before =
            call.and(call.not(range.is_empty), call.binary(BinaryOp::Slt, range.start, Word::size(0)));
        let is_before = call.and(is_before, call.not(range.is_vast));
        if call.may(is_before)? {
            let message = "elements before a pointer input are not supported, and nothing so far keeps this range from starting below 0";
            call.cut_inputs(is_before, CutReason::Extent, message)?;
        }
    }
    let header = call.header(pointer.object);
    let (size, is_usable) = (header.size, header.life == Life::Alive && !(writes && header.is_read_only));
    let fits = call.and(call.at_most(range.start, range.end), call.at_most(range.end, size));
    let how = if writes { Access::Write } else { Access::Read };
    let fits =
        call.and(fits, call.is_promised(pointer.object, range.start, call.sub(range.end, range.start), how));
    let is_valid =
        call.or(range.is_empty, call.and(call.and(Word::truth(is_usable), call.not(range.is_vast)), fits));
    note_guessed_size(call, pointer.object, call.not(is_valid))?;
    Ok(is_valid.into())
}

fn are_apart(call: &mut Call) -> Step<Value> {
    let (one, other) = (Range::at(call, 0)?, Range::at(call, 4)?);
    if one.pointer.zip(other.pointer).is_none_or(|(one, other)| one.object != other.object) {
        return Ok(Value::Known(1));
    }
    let is_before = |first: &Range, second: &Range| {
        call.or(first.is_empty, call.binary(BinaryOp::Sle, first.end, second.start))
    };
    Ok(call.or(is_before(&one, &other), is_before(&other, &one)).into())
}
