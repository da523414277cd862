//! Lvalues: their addresses, and reading, writing and initialising them.

use pathfold_ir::{BitField, MemberArray, Op, Operand, SlotId};

use super::function::Builder;
use super::sequence::IN_REGISTER;
use super::value::{Want, scalar};
use crate::tree::{Expr, Kind, LocalId, Node, Part, Place};
use crate::types::{Length, Member, Ty};

impl<'a> Builder<'a, '_, '_> {
    /// The slot of a variable that is not in memory.
    fn register(&mut self, target: Expr<'a>) -> Option<SlotId> {
        let Kind::Local(local) = target.kind else { return None };
        (!self.definition.locals[local].is_in_memory).then(|| self.variable(local))
    }

    fn accessed_address(&mut self, target: Expr<'a>) -> Operand {
        self.address_into(target, true, Want::Anywhere)
    }

    /// The value of `&target`, or what an array decays to.
    #[inline(never)]
    pub(super) fn address_value(&mut self, whole: Expr<'a>, target: Expr<'a>, want: Want) -> Operand {
        self.note_address(target);
        self.note_packed(target);
        let Some(array) = self.own_bounds(whole, target) else {
            return self.address_into(target, false, want);
        };
        let (mark, base) = (self.mark(), self.address_into(target, false, Want::Anywhere));
        self.finish(whole, want, mark, |to| Op::Member { to, base, offset: 0, array: Some(array) })
    }

    pub(super) fn address_into(&mut self, target: Expr<'a>, is_accessed: bool, want: Want) -> Operand {
        match target.kind {
            Kind::Local(local) => Operand::Slot(self.variable(local)),
            Kind::Global(global) => {
                if let Some(name) = self.output.tree.globals[global].unsupported {
                    self.graph.emit(Op::Unsupported(name.into()), target.place);
                }
                let (finder, global) =
                    (self.output.tree.globals[global].thread_local, self.output.global(global));
                match finder.filter(|_| self.output.has_threads) {
                    Some(finder) => self.own_copy(target, global, finder),
                    None => Operand::Global(global),
                }
            }
            Kind::AtomicObject => self.section.expect("it stands only among an operation's steps").address,
            Kind::Function(id) => {
                let function = &self.output.tree.functions[id];
                if let Some(name) = function.unsupported.filter(|_| function.definition.is_none()) {
                    self.graph.emit(Op::Unsupported(name.into()), target.place);
                    return self.unknown(target.ty, target.place);
                }
                Operand::Function(self.output.function(id))
            }
            Kind::Deref(pointer) if is_accessed => self.element(pointer),
            Kind::Deref(pointer) => self.compute(pointer, want),
            Kind::Member(base, member) => self.member(target, base, member, is_accessed, want),
            Kind::CompoundLiteral(local, parts) => {
                self.initialize_sealed(local, parts);
                Operand::Slot(self.variable(local))
            }
            _ => self.value(target),
        }
    }

    /// The value of a pointer that is about to be followed. An index must stay within its row.
    fn element(&mut self, pointer: Expr<'a>) -> Operand {
        let Kind::Offset { base: &Node { kind: Kind::Address(array), .. }, index, scale } = pointer.kind
        else {
            return self.followed(pointer);
        };
        let (mark, site) = (self.mark(), self.begin_operands(pointer, &[array, index]));
        let base = self.accessed_address_of_array(array, pointer);
        let base = self.protect(base, index.assigns, array);
        let (index_ty, index) = (scalar(index), self.last_operand(site, index));
        if let (Kind::Deref(_), Some((element, Length::Fixed(length @ 1..)))) =
            (array.kind, array.ty.elements())
            && element.size() == u64::try_from(scale).ok()
        {
            self.graph.emit(Op::CheckIndex { index, index_ty, length }, pointer.place);
        }
        self.finish(pointer, Want::Anywhere, mark, |to| Op::Offset {
            to,
            base,
            index,
            index_ty,
            scale,
            is_checked: false,
        })
    }

    /// In `(&a[i])[j]` the inner subscript only computes an address.
    fn accessed_address_of_array(&mut self, array: Expr<'a>, pointer: Expr<'a>) -> Operand {
        let decays = array
            .ty
            .elements()
            .zip(pointer.ty.pointee())
            .is_some_and(|((element, _), target)| element.matches(target));
        self.address_into(array, decays, Want::Anywhere)
    }

    fn member(
        &mut self,
        whole: Expr<'a>,
        mut base: Expr<'a>,
        member: &Member<'a>,
        is_accessed: bool,
        want: Want,
    ) -> Operand {
        let (mark, array, mut offset) = (self.mark(), self.bounds(base.ty, member), member.offset);
        while let Kind::Member(outer, member) = base.kind {
            (base, offset) = (outer, offset + member.offset);
        }
        let base = self.address_into(base, is_accessed, Want::Anywhere);
        if offset == 0 && array.is_none() {
            return base;
        }
        self.release(mark);
        let to = if let Want::In(to) = want { to } else { self.address_temporary(whole.ty, whole.place) };
        self.graph.emit(Op::Member { to, base, offset, array }, whole.place);
        Operand::Slot(to)
    }

    fn address_temporary(&mut self, target: Ty<'a>, place: Place) -> SlotId {
        let ty = self.output.pointer_to(target);
        self.temporary(ty, place.span)
    }

    fn bounds(&mut self, record: Ty<'a>, member: &Member<'a>) -> Option<Box<MemberArray>> {
        let (Some((_, Length::Fixed(length))), layout) = (member.ty.elements(), record.layout()?) else {
            return None;
        };
        let is_last = record.record()?.is_union || std::ptr::eq(layout.members.last()?, member);
        if length == 0 || (is_last && length == 1) {
            return None;
        }
        let (name, ty) = (member.name?.to_owned(), self.output.ty(member.ty));
        Some(Box::new(MemberArray {
            name,
            ty,
            size: member.ty.size()?,
            trailing_in: is_last.then_some(layout.size),
            is_row: false,
        }))
    }

    #[inline(never)]
    pub(super) fn load(&mut self, expr: Expr<'a>, source: Expr<'a>, want: Want) -> Operand {
        if let Some(slot) = self.register(source) {
            self.reach(source, IN_REGISTER);
            return Operand::Slot(slot);
        }
        let (mark, address) = (self.mark(), self.accessed_address(source));
        self.before_access(source, address, false);
        let Some(ty) = expr.ty.scalar() else { return address };
        self.finish(expr, want, mark, |to| Op::Load { to, ty, address, bits: source.bit_field() })
    }

    pub(super) fn before_access(&mut self, target: Expr<'a>, address: Operand, is_write: bool) {
        self.volatile_accesses.extend(target.ty.qualifiers.is_volatile.then_some(target.span()));
        self.note_access(target, is_write);
        self.reach(target, address);
        self.guard_access(target, address);
    }

    pub(super) fn store(
        &mut self,
        address: Operand,
        ty: Ty<'a>,
        bits: Option<BitField>,
        value: Operand,
        place: Place,
    ) {
        let op = match ty.scalar() {
            Some(ty) => Op::Store { address, ty, value, bits },
            None => Op::CopyBytes { target: address, source: value, size: ty.size().unwrap_or(0) },
        };
        self.graph.emit(op, place);
    }

    #[inline(never)]
    pub(super) fn assign(
        &mut self,
        expr: Expr<'a>,
        target: Expr<'a>,
        value: Expr<'a>,
        want: Want,
    ) -> Operand {
        let site = self.begin_operands(expr, &[target, value]);
        if let Some(slot) = self.register(target) {
            if let Kind::Local(local) = target.kind {
                self.note_flow(Some(local), value);
            }
            self.value_into(value, slot);
            self.reach(target, IN_REGISTER);
            return Operand::Slot(slot);
        }
        let address = self.accessed_address(target);
        let address = self.protect(address, value.assigns, target);
        let value = self.last_operand(site, value);
        self.before_access(target, address, true);
        self.store_result(expr, target, address, value, want)
    }

    /// Gives the value that the target then has, which for a bit-field is cut to its width.
    fn store_result(
        &mut self,
        expr: Expr<'a>,
        target: Expr<'a>,
        address: Operand,
        value: Operand,
        want: Want,
    ) -> Operand {
        let bits = target.bit_field();
        self.store(address, target.ty, bits, value, target.place);
        match target.ty.scalar() {
            Some(ty) if bits.is_some() && want != Want::Nowhere => {
                self.finish(expr, want, self.mark(), |to| Op::Load { to, ty, address, bits })
            }
            Some(_) => value,
            None => address,
        }
    }

    /// The target is read after the operand: a call there comes before the whole update (C17 6.5.16.2p3).
    #[inline(never)]
    pub(super) fn update(
        &mut self,
        expr: Expr<'a>,
        [target, operand, value]: [Expr<'a>; 3],
        gives_old: bool,
        want: Want,
    ) -> Operand {
        let keeps_old = gives_old && want != Want::Nowhere;
        let site = self.begin_operands(expr, &[target, operand]);
        if let Some(slot) = self.register(target) {
            self.update = [Operand::Slot(slot), self.value(operand)];
            self.reach(target, IN_REGISTER);
            let old = self.protect(Operand::Slot(slot), keeps_old, target);
            self.value_into(value, slot);
            return old;
        }
        let address = self.accessed_address(target);
        let address = self.protect(address, operand.assigns, target);
        let (operand, ty, bits) = (self.last_operand(site, operand), scalar(target), target.bit_field());
        self.before_access(target, address, true);
        let old = self.finish(target, Want::Anywhere, self.mark(), |to| Op::Load { to, ty, address, bits });
        self.update = [old, operand];
        let value = self.value(value);
        let new =
            self.store_result(expr, target, address, value, if gives_old { Want::Nowhere } else { want });
        if gives_old { old } else { new }
    }

    pub(super) fn initialize(&mut self, id: LocalId, parts: &[Part<'a>]) {
        let (local, slot) = (&self.definition.locals[id], self.variable(id));
        if !local.is_in_memory {
            parts.iter().for_each(|part| self.note_flow(Some(id), part.value));
            return parts.iter().for_each(|part| self.value_into(part.value, slot));
        }
        let (base, size) = (Operand::Slot(slot), local.ty.size().unwrap_or(0));
        let follow =
            |end: u64, part: &Part| (part.offset == end && part.bits.is_none()).then_some(end + part.size);
        if parts.iter().try_fold(0, follow) != Some(size) {
            self.graph.emit(Op::ZeroBytes { target: base, size }, local.span.into());
        }
        for &Part { offset, size, bits, value } in parts {
            let (mark, place, is_string) = (self.mark(), value.place, value.ty.elements().is_some());
            let source = if is_string { self.accessed_address(value) } else { self.value(value) };
            let mut target = base;
            if offset > 0 {
                let to = self.address_temporary(Ty::VOID, place);
                self.graph.emit(Op::Member { to, base, offset, array: None }, place);
                target = Operand::Slot(to);
            }
            if is_string {
                self.graph.emit(Op::CopyBytes { target, source, size }, place);
            } else {
                self.store(target, value.ty, bits, source, place);
            }
            self.release(mark);
        }
    }
}
