//! The bounds of rows and of plain members, for the functions that are given their addresses.
//!
//! A row of characters is a string, and keeps its bounds wherever it goes. Other rows, and the first row, may
//! stand for the whole array in the program's own loops, so they get theirs only in a call of the library.

use pathfold_ir::{Argument, MemberArray, Op, Operand};

use super::cell;
use super::function::Builder;
use crate::tree::{Expr, Kind};
use crate::types::{Length, Signature, Ty};

/// What a call has added to the confined lvalues.
#[derive(Default)]
pub(super) struct Confinement {
    count: usize,
    /// The arguments that are rows in a block of bytes, and those whose product is the block's length.
    blocks: Vec<usize>,
    factors: Vec<usize>,
}

impl<'a> Builder<'a, '_, '_> {
    /// The bounds that the address `whole` of a row or a plain member gets.
    pub(super) fn own_bounds(&mut self, whole: Expr<'a>, target: Expr<'a>) -> Option<Box<MemberArray>> {
        let is_confined = self.output.confined.iter().any(|&it| std::ptr::eq(it, target));
        let is_string =
            || is_row(target) && whole.ty.pointee().is_some_and(is_character) && !is_first(target);
        if !is_confined && !is_string() {
            return None;
        }
        let name = self.output.program.sources.excerpt(target.span());
        let (size, ty) = (target.ty.size()?, self.output.ty(target.ty));
        Some(Box::new(MemberArray { name, ty, size, trailing_in: None, is_row: is_row(target) }))
    }

    /// Comes before the arguments are lowered. A parameter of the type `void *` takes a block of bytes.
    pub(super) fn confine(&mut self, callee: Expr<'a>, arguments: &[Expr<'a>]) -> Confinement {
        let Some(signature) = self.library_signature(callee) else { return Confinement::default() };
        let is_factor = |&index: &usize| signature.parameters[index].matches(Ty::SIZE);
        let factors: Vec<_> =
            (0..signature.parameters.len().min(arguments.len())).filter(is_factor).collect();
        let length =
            factors.iter().try_fold(1, |product: u128, &it| product.checked_mul(arguments[it].constant()?));
        let (before, mut blocks) = (self.output.confined.len(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let is_block =
                signature.parameters.get(index).and_then(|ty| ty.pointee()).is_some_and(Ty::is_void);
            let target = match is_block {
                true if matches!(factors.len(), 1 | 2) => confined_block(argument, length),
                true => None,
                false => confined_text(argument),
            };
            let may_span = |row: &Expr| is_block && is_row(row) && !takes_one_string(row, arguments, length);
            blocks.extend(target.filter(may_span).map(|_| index));
            self.output.confined.extend(target);
        }
        Confinement { count: self.output.confined.len() - before, blocks, factors }
    }

    pub(super) fn end_confinement(&mut self, confinement: Confinement, call: Expr<'a>, values: &[Argument]) {
        let Confinement { count, blocks, factors } = confinement;
        self.output.confined.truncate(self.output.confined.len() - count);
        let [count, size] =
            [0, 1].map(|it| factors.get(it).map_or(Operand::Constant(1), |&it| values[it].value));
        for index in blocks {
            if let Operand::Slot(slot) = values[index].value {
                self.graph.emit(Op::SpanRows { slot, count, size }, call.place);
            }
        }
    }

    /// The wide block functions count in other units, and are left out.
    fn library_signature(&self, callee: Expr<'a>) -> Option<&'a Signature<'a>> {
        let function = &self.output.tree.functions[cell::direct_callee(callee)?];
        let is_library = self.output.program.is_built_in(function.span) && !function.name.starts_with("wmem");
        callee.ty.pointee()?.signature().filter(|it| is_library && it.is_prototype)
    }
}

/// The addresses that a pointer is computed from, each with the lvalue that it is of, the innermost first.
fn addresses<'a>(pointer: Expr<'a>) -> impl Iterator<Item = (Expr<'a>, Expr<'a>)> {
    let pointers = std::iter::successors(Some(pointer), |pointer| match pointer.kind {
        Kind::Convert(inner) | Kind::Offset { base: inner, .. } => {
            Some(inner).filter(|it| it.ty.is_pointer())
        }
        Kind::Address(target) if let Kind::Deref(inner) = target.kind => Some(inner),
        _ => None,
    });
    pointers.filter_map(|it| if let Kind::Address(target) = it.kind { Some((it, target)) } else { None })
}

/// For a string or a single value.
fn confined_text(argument: Expr<'_>) -> Option<Expr<'_>> {
    let is_confined = |it: &Expr| is_row(it) || (is_character(it.ty) && is_later_member(it));
    addresses(argument).map(|(_, target)| target).find(is_confined)
}

/// `&a[0][0]` and `&a[i]` stand for the array from there on, and `&s.b` may stand for the rest of `s`.
fn confined_block(argument: Expr<'_>, length: Option<u128>) -> Option<Expr<'_>> {
    let mut is_start = false;
    for (address, target) in addresses(argument) {
        if let Kind::Member(record, member) = target.kind {
            let rest = record.ty.size().map(|size| u128::from(size - member.offset));
            return Some(target).filter(|it| is_later_member(it) && length.is_some() && length != rest);
        }
        if is_row(target) {
            let decays = address.ty.pointee().is_some_and(|it| !it.matches(target.ty));
            return Some(target).filter(|it| decays && !(is_start && is_first(it)));
        }
        is_start = is_first(target);
    }
    None
}

/// A plain array of characters goes with one row, however long it is, unless it fills the whole array.
fn takes_one_string(row: Expr, arguments: &[Expr], length: Option<u128>) -> bool {
    let is_string = |array: Expr| array.ty.elements().is_some_and(|(element, _)| is_character(element));
    let mut partners = arguments.iter().filter_map(|argument| addresses(argument).next());
    let whole = cell::steps(row).nth(1).and_then(|array| array.ty.size());
    let may_fill = is_first(row) && length.zip(whole).is_none_or(|(length, whole)| length == whole.into());
    is_string(row) && !may_fill && partners.any(|(_, partner)| is_string(partner) && !is_row(partner))
}

fn is_row(target: Expr) -> bool {
    matches!((target.kind, target.ty.elements()), (Kind::Deref(_), Some((_, Length::Fixed(1..)))))
}

/// Whether it is `*a` or `a[0]`.
fn is_first(element: Expr) -> bool {
    let Kind::Deref(pointer) = element.kind else { return false };
    !matches!(pointer.kind, Kind::Offset { index, .. } if index.constant() != Some(0))
}

/// The first member stands for its structure (C17 6.7.2.1p15), and an array has its bounds already.
fn is_later_member(target: Expr) -> bool {
    matches!(target.kind, Kind::Member(_, member) if member.offset > 0) && target.ty.elements().is_none()
}

fn is_character(ty: Ty) -> bool {
    ty.is_integer() && ty.size() == Some(1)
}
