//! The assignment of a whole structure or union.

use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::{Access, Machine, Step};

impl Machine<'_, '_> {
    /// The two may be the same object, but must not overlap in part (C17 6.5.16.1p3).
    pub(super) fn assign_record(&mut self, target: Value, source: Value, size: Word) -> Step {
        let source = self.access(source, size, Access::Read)?;
        let target = self.access(target, size, Access::Write)?;
        if source.pointer.object == target.pointer.object && self.checks(Kind::OverlappingCopy) {
            let (ahead, behind) =
                (self.sub(target.offset, source.offset), self.sub(source.offset, target.offset));
            let is_near = self.or(self.below(ahead, size), self.below(behind, size));
            self.check(Kind::OverlappingCopy, self.and(is_near, self.not(self.is(ahead, 0))), |path, _| {
                format!(
                    "`{}` is assigned a value that lies partly in the same memory: use memmove",
                    path.excerpt()
                )
            })?;
        }
        self.copy_areas(&target, &source, size)
    }
}
