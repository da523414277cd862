//! Loads and stores of scalars. A symbolic offset does not fork: each place it may mean is made conditional.

use std::ops::Range;

use pathfold_ir::{Scalar, Type};
use pathfold_smt::{BinaryOp, Node, Term};
use pathfold_state::{Byte, Image, ObjectId, Origin, Value, Word};

use crate::{Access, Area, ForkLabels, Machine, Path, Step};

/// Past this many possible offsets, an access is described by its range instead.
pub(super) const MOST_PLACES: u64 = 4096;

/// The offsets at which an access may start.
#[derive(Clone, Copy)]
pub(super) struct Places {
    first: u64,
    stride: u64,
    pub(super) count: u64,
}

impl Places {
    pub(super) fn at(self, index: u64) -> u64 {
        self.first + index * self.stride
    }

    /// The indices of those at which `size` bytes include the one at `offset`.
    pub(super) fn holding(self, offset: u64, size: u8) -> Range<u64> {
        let before = |offset: u64| offset.saturating_sub(self.first).div_ceil(self.stride).min(self.count);
        before(offset.saturating_sub(u64::from(size) - 1))..before(offset.saturating_add(1))
    }

    fn all(self) -> impl DoubleEndedIterator<Item = u64> {
        (0..self.count).map(move |index| self.at(index))
    }
}

impl Machine<'_, '_> {
    #[inline]
    pub fn load(&mut self, address: Value, ty: Scalar) -> Step<Value> {
        let area = self.access(address, Word::size(ty.size()), Access::Read)?;
        let value = self.read(&area, ty.size() as u8)?;
        match value {
            _ if ty != Scalar::Pointer => Ok(value),
            Value::Pointer(_) | Value::Known(_) => Ok(value),
            _ => self.loaded_pointer(area.pointer.object, value),
        }
    }

    /// The bytes behind a `void *` input are mere numbers, which would all be wild as addresses.
    fn loaded_pointer(&mut self, holder: ObjectId, value: Value) -> Step<Value> {
        let types = &self.program.types;
        if let Origin::Input(lazy) = &self.state[holder].origin
            && types.element(lazy.ty).is_some_and(|it| types[it] == Type::Void)
            && self.as_number(value, 64).is_some()
        {
            return self.unsupported("a pointer inside what a `void *` input points to");
        }
        self.one_target(value)
    }

    #[inline]
    pub fn store(&mut self, address: Value, ty: Scalar, value: Value) -> Step {
        let area = self.access(address, Word::size(ty.size()), Access::Write)?;
        self.write_if(Word::TRUE, &area, ty.size() as u8, value)
    }

    #[inline]
    pub fn read(&mut self, area: &Area, size: u8) -> Step<Value> {
        match area.offset.known() {
            _ if self.is_summarised(area.pointer.object) => {
                let offset = self.familiar_offset(area.pointer.object, area.offset)?;
                Ok(self.summarised_value(area.pointer.object, offset, size))
            }
            Some(offset) => Ok(self.read_at(area.pointer.object, offset, size)),
            None => self.read_anywhere(area, size),
        }
    }

    fn read_anywhere(&mut self, area: &Area, size: u8) -> Step<Value> {
        let places = self.places(area, size);
        if places.count > MOST_PLACES {
            return self.read_table(area, size, places);
        }
        let mut result = None;
        for place in places.all().rev() {
            let value = self.read_at(area.pointer.object, place, size);
            result = Some(
                result.map_or(value, |rest| self.select(self.is(area.offset, place), value, rest, 8 * size)),
            );
        }
        Ok(result.unwrap_or(Value::Known(0)))
    }

    #[inline]
    pub fn read_at(&mut self, object: ObjectId, offset: u64, size: u8) -> Value {
        if let Some(bits) = self.state.known_bytes(object, offset, size) {
            return Value::Known(bits);
        }
        let mut bytes = [Byte::Unset; 16];
        let mut known = (size <= 8).then_some(0);
        for index in 0..size {
            let byte = self.byte_at(object, offset.wrapping_add(index.into()));
            bytes[usize::from(index)] = byte;
            known = match byte {
                Byte::Known(byte) => known.map(|low| low | u64::from(byte) << (8 * index)),
                _ => None,
            };
        }
        known.map_or_else(|| self.assemble(&bytes[..size.into()]), Value::Known)
    }

    #[inline]
    pub fn byte_at(&mut self, object: ObjectId, offset: u64) -> Byte {
        match self.state.byte(object, offset) {
            Byte::Background => self.background_byte(object, offset),
            byte => byte,
        }
    }

    /// Writes on the inputs that meet `guard`, and leaves the old value on the others.
    #[inline]
    pub fn write_if(&mut self, guard: Word, area: &Area, size: u8, value: Value) -> Step {
        self.state.note_kept(value);
        match area.offset.known() {
            Some(offset) if !area.may_overflow => {
                self.write_at_if(guard, area.pointer.object, offset, size, value);
                Ok(())
            }
            _ => self.write_anywhere(guard, area, size, value),
        }
    }

    fn write_anywhere(&mut self, guard: Word, area: &Area, size: u8, value: Value) -> Step {
        if area.may_overflow {
            for index in 0..size {
                let byte = Area { may_overflow: false, ..area.part(self, index.into()) };
                let inside = self.in_bounds(byte.pointer, byte.offset, Word::size(1));
                self.write_if(
                    self.and(guard, inside),
                    &byte,
                    1,
                    self.assemble(&[self.byte_of(value, index)]),
                )?;
            }
            return Ok(());
        }
        let places = self.places(area, size);
        if places.count > MOST_PLACES || self.settings.is_proof {
            let bytes = (0..size).map(|index| (index.into(), self.byte_of(value, index))).collect();
            let length = self.ite(guard, Word::size(size.into()), Word::size(0));
            return self.write_wide(area, length, Image::new(bytes, Byte::Unset), Word::size(0));
        }
        for place in places.all() {
            self.write_at_if(
                self.and(guard, self.is(area.offset, place)),
                area.pointer.object,
                place,
                size,
                value,
            );
        }
        Ok(())
    }

    #[inline]
    fn write_at_if(&mut self, guard: Word, object: ObjectId, offset: u64, size: u8, value: Value) {
        let value = match guard {
            Word::FALSE => return,
            Word::TRUE => value,
            _ => {
                let old = self.read_at(object, offset, size);
                self.select(guard, value, old, 8 * size)
            }
        };
        self.write_at(object, offset, size, value);
    }

    pub fn write_at(&mut self, object: ObjectId, offset: u64, size: u8, value: Value) {
        self.host.store(object, offset, size);
        if let (Value::Known(bits), ..=8) = (value, size) {
            return self.state.set_known_bytes(object, offset, size, bits);
        }
        self.write_parts(object, offset, size, value);
    }

    #[inline(never)]
    fn write_parts(&mut self, object: ObjectId, offset: u64, size: u8, value: Value) {
        let mut bytes = [Byte::Unset; 16];
        (0..size).for_each(|index| bytes[usize::from(index)] = self.byte_of(value, index));
        self.state.set_bytes(object, offset, &bytes[..size.into()]);
    }

    /// Forks on where an access starts.
    pub(crate) fn pin_offset(&mut self, area: &Area, size: u8) -> Step<u64> {
        let places = self.places(area, size);
        if places.count > MOST_PLACES {
            return self.limit(&format!("a lock may lie at more than {MOST_PLACES} places"));
        }
        let labels = |path: &Path| {
            let name = |offset| {
                path.part_name(area.pointer.object, offset, size.into())
                    .unwrap_or_else(|| format!("byte {offset}"))
            };
            ForkLabels { question: path.excerpt(), sides: places.all().map(name).collect() }
        };
        let is_at = |path: &Path, index| path.is(area.offset, places.at(index as u64));
        Ok(places.at(self.branch_widely(places.count as usize, &is_at, &labels)? as u64))
    }

    fn places(&mut self, area: &Area, size: u8) -> Places {
        let hull = self.hull(area.pointer);
        let (least, most) = self.range(area.offset);
        let Some(last) = hull.end.checked_sub(size.into()).map(|last| last.min(most)) else {
            return Places { first: 0, stride: 1, count: 0 };
        };
        let (stride, remainder) = self.congruence(self.term(area.offset), 0);
        let stride = stride.max(1);
        let least = least.max(hull.start);
        let first = least.saturating_add((remainder % stride + stride - least % stride) % stride);
        let count = last.checked_sub(first).map_or(0, |span| (span / stride).saturating_add(1));
        self.ledger.extra_work += count.min(MOST_PLACES);
        Places { first, stride, count }
    }

    /// `(m, r)` such that an offset that is in bounds is `r` more than a multiple of `m`. This tells one field
    /// of an array of structures from the others.
    fn congruence(&mut self, term: Term, depth: u8) -> (u64, u64) {
        const DEEPEST: u8 = 6;
        let node = self.terms().node(term);
        let known = self.terms().known_bits(term);
        let low_bits = (known.zeros | known.ones).trailing_ones().min(16);
        let by_bits = (1 << low_bits, known.ones & ((1 << low_bits) - 1));
        let constant = |path: &Path, term| path.terms().as_constant(term).filter(|&it| it < 1 << 16);
        let by_shape = match node {
            Node::Constant(value) if value < 1 << 48 => return (0, value),
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Mul), a, b)
                if depth < DEEPEST && self.is_small(a) && self.is_small(b) =>
            {
                match (op, constant(self, a).or(constant(self, b))) {
                    (BinaryOp::Mul, factor) => (factor.unwrap_or(1), 0),
                    _ => {
                        let (a, b) = (self.congruence(a, depth + 1), self.congruence(b, depth + 1));
                        (greatest_common_divisor(a.0, b.0), a.1 + b.1)
                    }
                }
            }
            _ => by_bits,
        };
        if by_shape.0 > by_bits.0 { by_shape } else { by_bits }
    }

    /// Whether sums and small multiples of the term can't wrap around.
    fn is_small(&mut self, term: Term) -> bool {
        const LARGE: i64 = 1 << 47;
        let (least, most) = self.terms().signed_range(term);
        (-LARGE <= least && most <= LARGE)
            || self.path.solver.range(&self.path.values.terms_mut(), term).1 <= LARGE as u64
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
