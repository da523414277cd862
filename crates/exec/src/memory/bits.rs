//! Bit-fields. Initialisation is kept by the bit, so a store leaves its neighbours uninitialised.

use pathfold_ir::{BitField, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_state::{Shadowed, Value, Word};

use crate::{Access, Area, Machine, Step};

/// The bits of a field that lie in one byte.
struct Piece {
    byte: u64,
    shift: u8,
    width: u8,
    /// Where they start in the field.
    low: u8,
}

fn pieces(field: BitField) -> impl Iterator<Item = Piece> {
    let end = field.shift + field.width;
    (0..end.div_ceil(8)).map(move |byte| {
        let start = field.shift.max(8 * byte);
        Piece {
            byte: byte.into(),
            shift: start % 8,
            width: end.min(8 * byte + 8) - start,
            low: start - field.shift,
        }
    })
}

impl Machine<'_, '_> {
    pub fn load_bits(&mut self, address: Value, ty: Scalar, field: BitField) -> Step<Value> {
        let area = self.access_bits(address, field, Access::Read)?;
        let mut bits: Option<Shadowed> = None;
        for piece in pieces(field) {
            let part =
                self.byte_number(&area, &piece)?.map(|word| self.extract(word, piece.shift, piece.width));
            bits = Some(bits.map_or(part, |low| self.join_numbers(part, low)));
        }
        let extend = |bits: Shadowed| bits.map(|word| self.resize(word, ty.bits(), ty.is_signed()));
        Ok(bits.map_or(Value::Known(0), |bits| self.shadowed_value(extend(bits))))
    }

    pub(crate) fn store_bits(&mut self, address: Value, ty: Scalar, field: BitField, value: Value) -> Step {
        let area = self.access_bits(address, field, Access::Write)?;
        let value = self.number(value, ty.bits())?;
        self.begin_attempt();
        for piece in pieces(field) {
            let old = self.byte_number(&area, &piece)?;
            let new = Shadowed {
                bits: self.splice(old.bits, value.bits, &piece),
                unset: self.splice(old.unset, value.unset, &piece),
            };
            self.write_if(Word::TRUE, &area.part(self, piece.byte), 1, self.shadowed_value(new))?;
        }
        Ok(())
    }

    /// Adjacent bit-fields race with each other, so each counts as using the first byte of them all.
    fn access_bits(&mut self, address: Value, field: BitField, how: Access) -> Step<Area> {
        let area = self.access(address, Word::size(pieces(field).count() as u64), how)?;
        if field.lead > 0 && self.state.has_threads() {
            self.touch_area(
                Word::TRUE,
                &area.part(self, u64::from(field.lead).wrapping_neg()),
                Word::size(1),
                how,
            )?;
        }
        Ok(area)
    }

    fn byte_number(&mut self, area: &Area, piece: &Piece) -> Step<Shadowed> {
        let byte = self.read(&area.part(self, piece.byte), 1)?;
        self.number(byte, 8)
    }

    fn splice(&self, byte: Word, field: Word, piece: &Piece) -> Word {
        let mut spliced = self.extract(field, piece.low, piece.width);
        if piece.shift > 0 {
            spliced = self.binary(BinaryOp::Concat, spliced, self.extract(byte, 0, piece.shift));
        }
        let used = spliced.width();
        if used < 8 {
            self.binary(BinaryOp::Concat, self.extract(byte, used, 8 - used), spliced)
        } else {
            spliced
        }
    }
}
