//! What holds between the members of a structure that is an input.

use pathfold_flow::Fill;
use pathfold_ir::{IntKind, Type};
use pathfold_state::Word;

use super::fill::Filling;
use crate::{Assumption, Leaf, Machine};

impl Machine<'_, '_> {
    /// For one element, whose numbers have just been made.
    pub(super) fn relate_members(&mut self, filling: &Filling, element: &[Leaf], stride: u64) {
        let Some(lineage) = filling.lineage.as_ref().filter(|_| self.given.is_none()) else { return };
        let extents = self.code.extents(lineage.function);
        let Some(members) = extents.pointers.get(&lineage.path).map(|it| &it.members) else { return };
        for &(offset, fill, length) in &members.fills {
            if let Some(leaf) =
                element.iter().find(|leaf| leaf.offset % stride == offset && leaf.bits.is_none())
            {
                self.keep_filled(filling, leaf, fill, length);
            }
        }
        for member in element.chunk_by(|a, b| member_path(a) == member_path(b)) {
            let is_text = self.program.types[member[0].ty] == Type::Int(IntKind::Char);
            if is_text && members.strings.contains(&(member[0].offset % stride)) {
                self.terminate(filling, member);
            }
        }
    }

    fn keep_filled(&mut self, filling: &Filling, leaf: &Leaf, fill: Fill, length: u64) {
        let Type::Int(kind) = self.program.types[leaf.ty] else { return };
        let value = self.made_number(filling, leaf, kind);
        let value = self.add(value, Word::new((fill == Fill::Top).into(), value.width()));
        let most = Word::size(length - u64::from(fill == Fill::Cursor));
        self.constrain(self.at_most(self.resize(value, 64, kind.is_signed()), most));
        self.ledger.assume(Assumption::Fill { member: filling.name(leaf), fill, count: length.to_string() });
    }

    /// Each row has a terminator, in its last place at the latest.
    fn terminate(&mut self, filling: &Filling, member: &[Leaf]) {
        fn row(leaf: &Leaf) -> Option<&str> {
            leaf.path.rsplit_once('[').map(|it| it.0)
        }
        for last in member.chunk_by(|a, b| row(a) == row(b)).filter_map(|row| row[1..].last()) {
            let character = self.made_number(filling, last, IntKind::Char);
            self.constrain(self.is(character, 0));
            self.ledger.assume(Assumption::Terminated(filling.ask.name.to_owned()));
        }
    }

    fn made_number(&mut self, filling: &Filling, leaf: &Leaf, kind: IntKind) -> Word {
        let value = self.read_at(filling.area.pointer.object, leaf.offset, kind.bits() / 8);
        self.as_number(value, kind.bits()).map_or(Word::new(0, kind.bits()), |it| it.bits)
    }
}

/// The path without the indices at its end.
fn member_path(leaf: &Leaf) -> &str {
    let name = leaf.path.rfind('.').unwrap_or(0);
    leaf.path[name..].find('[').map_or(&leaf.path, |index| &leaf.path[..name + index])
}
