//! Which pointers are checked when they are moved, converted and followed.
//!
//! Only a conversion can leave a pointer misaligned or at an object of another type. So an access is checked
//! only in a program that somewhere converts a pointer to the type through which it goes.

use pathfold_ir::{Initial, Op, Operand, Type, TypeId, Types};

use super::function::Builder;
use super::value::Want;
use super::{Output, cell};
use crate::tree::{Expr, Kind};
use crate::types::Ty;

/// That of `max_align_t`, which is all that an allocation promises.
const MOST_ALIGNMENT: u64 = 16;

impl<'a> Builder<'a, '_, '_> {
    /// The library's own bodies are taken on trust.
    pub(super) fn is_built_in(&self) -> bool {
        self.output.program.is_built_in(self.definition.span)
    }

    /// The value of a pointer that is about to be accessed, which finds out whether it has left its object.
    pub(super) fn followed(&mut self, pointer: Expr<'a>) -> Operand {
        let moved = match pointer.kind {
            Kind::Convert(inner) => inner,
            _ => pointer,
        };
        let offset = match moved.kind {
            // After `*p--` no access sees where the pointer has gone. After `*p++` it is at most just past the end.
            Kind::Update { value, gives_old, .. } => {
                Some(value).filter(|it| !gives_old || matches!(it.kind, Kind::Offset { scale: 0.., .. }))
            }
            _ => Some(moved),
        };
        let outer = std::mem::replace(&mut self.output.followed, [Some(pointer), offset]);
        let value = self.value(pointer);
        self.output.followed = outer;
        value
    }

    fn is_followed(&self, pointer: Expr<'a>) -> bool {
        self.output.followed.iter().flatten().any(|&it| std::ptr::eq(it, pointer))
    }

    pub(super) fn is_checked_move(&self, whole: Expr<'a>, index: Operand) -> bool {
        // Arithmetic on a constant address is the old way to write `offsetof`.
        let is_constant = matches!(whole.kind, Kind::Offset { base, .. } if is_constant_address(base));
        // Fetch-and-add may leave any address.
        let is_fetch = self.section.is_some_and(|section| !section.is_operator);
        !(index == Operand::Constant(0)
            || is_constant
            || is_fetch
            || self.is_followed(whole)
            || self.is_built_in())
    }

    #[inline(never)]
    pub(super) fn guarded_conversion(&mut self, whole: Expr<'a>, source: Expr<'a>, want: Want) -> Operand {
        let pointer = self.convert(whole, source, want);
        let Some(target) = self.new_target(whole, source) else { return pointer };
        // The access checks what it is given on the spot, but only for the member that it wants.
        let is_followed = self.is_followed(whole);
        if !is_followed {
            self.note_converted(target);
        }
        if target.align() > 1
            && !(is_followed && target.scalar().is_some())
            && source.ty.pointee().is_some_and(|old| old.align() < target.align())
        {
            let (align, target) = (target.align().min(MOST_ALIGNMENT) as u8, self.output.ty(target));
            self.graph.emit(
                Op::CheckPointer { pointer, target, align, is_accessed: false, through: None },
                whole.place,
            );
        }
        pointer
    }

    /// What a conversion makes a pointer point to, if it may have pointed to something else.
    fn new_target(&self, whole: Expr<'a>, source: Expr<'a>) -> Option<Ty<'a>> {
        let target = whole.ty.pointee().filter(|target| target.size().is_some_and(|size| size > 1))?;
        let is_new_block = matches!(source.kind, Kind::Call { callee, .. } if cell::direct_callee(callee)
            .is_some_and(|it| matches!(self.output.tree.functions[it].name, "malloc" | "calloc" | "realloc")));
        let is_same = source.ty.pointee().is_some_and(|old| old.matches(target));
        (!is_new_block && !is_same && !self.is_built_in()).then_some(target)
    }

    fn note_converted(&mut self, target: Ty<'a>) {
        let target = self.output.ty(target);
        self.output.converted.insert(innermost(&self.output.program.types, target));
    }

    /// The address of a member of a packed structure may be misaligned without any conversion.
    pub(super) fn note_packed(&mut self, target: Expr<'a>) {
        if alignment(target) < target.ty.align().min(MOST_ALIGNMENT) {
            self.note_converted(target.ty);
        }
    }

    pub(super) fn guard_access(&mut self, target: Expr<'a>, address: Operand) {
        let Some(Kind::Deref(pointer)) = cell::steps(target).last().map(|it| it.kind) else { return };
        let Some(through) = pointer.ty.pointee() else { return };
        // The library's structures, such as `sockaddr`, are made to be taken for one another.
        let is_exempt = through.record().is_some_and(|record| record.is_built_in)
            || target.ty.size().is_none_or(|size| size <= 1)
            || target.bit_field().is_some()
            || cell::is_in_union(target);
        if is_exempt || self.is_built_in() {
            return;
        }
        let is_on_the_spot =
            matches!(pointer.kind, Kind::Convert(source) if self.new_target(pointer, source).is_some());
        let through = (!is_on_the_spot).then(|| self.output.ty(through));
        let (align, place, target) = (alignment(target) as u8, target.place, self.output.ty(target.ty));
        self.graph
            .emit(Op::CheckPointer { pointer: address, target, align, is_accessed: true, through }, place);
    }
}

impl Output<'_, '_> {
    pub(super) fn drop_needless_guards(&mut self) {
        let program = &mut self.program;
        for global in program.globals.values() {
            for (offset, initial) in global.initial.iter().flatten() {
                let Initial::Global(target, bytes) = *initial else { continue };
                let (types, pointee) = (&program.types, pointee_at(&program.types, global.ty, *offset));
                let is_plain = |it| bytes == 0 && it == innermost(types, program.globals[target].ty);
                self.converted.extend(
                    pointee
                        .map(|it| innermost(types, it))
                        .filter(|&it| !is_plain(it) && types.size(it) > Some(1)),
                );
            }
        }
        let bodies = program.functions.values_mut().filter_map(|function| function.body.as_mut());
        for node in bodies.flat_map(|body| body.nodes.values_mut()) {
            node.instrs.retain(|instr| match instr.op {
                Op::CheckPointer { through: Some(ty), .. } => {
                    self.converted.contains(&innermost(&program.types, ty))
                }
                _ => true,
            });
        }
    }
}

/// What the lvalue's address is a multiple of, if the pointer that leads to it is aligned.
fn alignment(target: Expr) -> u64 {
    let of_step = |step: Expr| match step.kind {
        Kind::Member(_, member) => step.ty.align().min(1 << member.offset.trailing_zeros().min(63)),
        _ => step.ty.align(),
    };
    cell::steps(target).map(of_step).fold(MOST_ALIGNMENT, u64::min).max(1)
}

fn is_constant_address(pointer: Expr) -> bool {
    match cell::unmoved(pointer).kind {
        Kind::Address(target) => cell::steps(target)
            .last()
            .is_some_and(|it| matches!(it.kind, Kind::Deref(base) if base.constant().is_some())),
        _ => false,
    }
}

fn innermost(types: &Types, mut ty: TypeId) -> TypeId {
    while let Type::Array(element, _) = types[ty] {
        ty = element;
    }
    ty
}

/// What the pointer at an offset in an object points to.
fn pointee_at(types: &Types, mut ty: TypeId, mut offset: u64) -> Option<TypeId> {
    loop {
        (ty, offset) = match types[ty] {
            Type::Pointer(target) => return Some(target),
            Type::Array(element, _) => (element, offset.checked_rem(types.size(element)?)?),
            Type::Record(record) => {
                let field = types.records[record].fields.iter().rfind(|field| field.offset <= offset)?;
                (field.ty, offset - field.offset)
            }
            _ => return None,
        };
    }
}
