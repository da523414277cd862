//! What a function takes for granted of the members of a structure that it is given.

use pathfold_ir::{InputPath, Type, TypeId, Types};

use super::evidence::{Fact, Use};
use super::extents::{Entry, Scalar, is_named_like_a_count};

/// The values that a member may have beside a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    /// From 0 to the count.
    Length,
    /// The last element in use: from -1 to one less than the count.
    Top,
    /// An end of a ring: from 0 to one less than the count.
    Cursor,
}

/// Members are named by their offsets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Members {
    /// The arrays that are used as strings, or as rows of them.
    pub strings: Vec<u64>,
    /// The integers that index an array beside them, with its length.
    pub fills: Vec<(u64, Fill, u64)>,
}

impl Entry<'_> {
    pub(super) fn members(&self, pointer: &InputPath, element: TypeId, uses: &[&Use]) -> Members {
        let (types, mut members) = (&self.program.types, Members::default());
        for found in uses {
            let (array, path) = match &found.fact {
                Fact::String if matches!(types[element], Type::Array(..)) => (0, None),
                Fact::Inside(offset, fact) => match &**fact {
                    Fact::String => (*offset, None),
                    Fact::Integer(_, path) => (*offset, Some(path)),
                    _ => continue,
                },
                _ => continue,
            };
            let Some(path) = path else {
                members.strings.push(array);
                continue;
            };
            if let Some(integer) = self.integer(path)
                && let Some(&offset) = integer.path.offsets.last()
                && integer.path == pointer.then(offset)
                && let Some(length) = length_at(types, element, array, found.unit)
                && members.fills.iter().all(|known| known.0 != offset)
            {
                members.fills.push((offset, self.fill(&integer, Some(length), false), length));
            }
        }
        members
    }

    /// What the function's own tests say of a member that it uses as an index.
    pub(super) fn fill(&self, member: &Scalar, length: Option<u64>, is_held_below: bool) -> Fill {
        let is_own = |path| self.integer(path).is_some_and(|it| it.path == member.path);
        let is_compared =
            |with| self.evidence.compared.iter().any(|(path, other)| *other == with && is_own(path));
        let (length, name) = (length.map(|it| it as i64), member.name.to_lowercase());
        match () {
            _ if is_named_like_a_count(&name) => Fill::Length,
            _ if is_compared(Some(-1)) || is_compared(length.map(|it| it - 1)) => Fill::Top,
            _ if is_held_below || (length.is_some() && is_compared(length)) => Fill::Length,
            _ if self.evidence.signed.iter().any(is_own) => Fill::Top,
            _ if ["head", "tail", "front", "rear"].iter().any(|end| name.contains(end)) => Fill::Cursor,
            _ => Fill::Length,
        }
    }
}

/// The length of the array at an offset whose elements have this size. One of a single element may be flexible.
fn length_at(types: &Types, mut ty: TypeId, mut offset: u64, unit: u64) -> Option<u64> {
    loop {
        match types[ty] {
            Type::Array(element, length) if offset == 0 && types.size(element) == Some(unit) => {
                return length.filter(|&length| length > 1);
            }
            Type::Array(element, _) => ty = element,
            Type::Record(record) => {
                let field = types.records[record].fields.iter().rfind(|field| field.offset <= offset)?;
                (ty, offset) = (field.ty, offset - field.offset);
            }
            _ => return None,
        }
    }
}
