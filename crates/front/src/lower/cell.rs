//! What the text of an lvalue tells about the memory that it names.

use pathfold_ir::{FunctionId, GlobalId, Scalar};

use crate::tree::{Definition, Expr, Kind, LocalId};

/// An object, as far as it is known. The ids are the tree's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    /// What no one else can change, or nothing.
    Nothing,
    Global(GlobalId),
    Local(LocalId),
    /// What a variable points to that is not in memory.
    Pointee(LocalId),
    /// What the call at this byte of its file gives.
    Result(FunctionId, u32),
    /// What the parameter with this index points to on entry.
    Parameter(usize),
    /// The block that the call at this byte allocates.
    Block(u32),
    /// How far the input has been read.
    Input,
    /// Whatever a pointer can lead to.
    Anywhere,
    Everything,
}

/// Where in its object an access goes. What is missing may be anything.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Part<'a> {
    scalar: Option<Scalar>,
    /// The name and offset of the innermost member.
    member: Option<(&'a str, u64)>,
}

impl Part<'_> {
    pub(super) fn may_overlap(self, other: Self) -> bool {
        self.scalar.zip(other.scalar).is_none_or(|(one, other)| one.is_alike(other))
            && self.member.zip(other.member).is_none_or(|(one, other)| one == other)
    }
}

pub(super) fn part<'a>(target: Expr<'a>) -> Part<'a> {
    let members = steps(target).filter_map(|step| match step.kind {
        Kind::Member(_, member) => Some((member.name.unwrap_or_default(), member.offset)),
        _ => None,
    });
    match target.ty.scalar() {
        Some(scalar) if !is_in_union(target) => Part { scalar: Some(scalar), member: { members }.next() },
        _ => Part::default(),
    }
}

pub(super) fn is_in_union(target: Expr) -> bool {
    steps(target).skip(1).any(|step| step.ty.record().is_some_and(|record| record.is_union))
}

/// The lvalue, and those around it of which it is a member or an element.
pub(super) fn steps(target: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    std::iter::successors(Some(target), |step| match step.kind {
        Kind::Member(base, _) => Some(base),
        Kind::Deref(pointer) => match unmoved(pointer).kind {
            Kind::Address(outer) => Some(outer),
            _ => None,
        },
        _ => None,
    })
}

/// The pointer that offsets are added to.
pub(super) fn unmoved(mut pointer: Expr<'_>) -> Expr<'_> {
    while let Kind::Offset { base, .. } = pointer.kind {
        pointer = base;
    }
    pointer
}

/// The object that an lvalue lies in.
pub(super) fn root(definition: &Definition, target: Expr) -> Root {
    let outermost = steps(target).last().unwrap_or(target);
    match outermost.kind {
        Kind::Local(local) | Kind::CompoundLiteral(local, _) => Root::Local(local),
        Kind::Global(global) if !outermost.ty.qualifiers.is_const => Root::Global(global),
        Kind::Deref(pointer) => pointee(definition, pointer),
        _ => Root::Nothing,
    }
}

/// The object that a value points into.
pub(super) fn pointee(definition: &Definition, mut pointer: Expr) -> Root {
    loop {
        pointer = match pointer.kind {
            _ if !pointer.ty.is_pointer() => return Root::Nothing,
            Kind::Constant(_) => return Root::Nothing,
            Kind::Address(target) => return root(definition, target),
            Kind::Convert(inner) if inner.ty.is_pointer() => inner,
            Kind::Offset { base: inner, .. } | Kind::Assign(_, inner) | Kind::Comma(&[.., inner]) => inner,
            Kind::Load(target) | Kind::Update { target, .. } => {
                return register(definition, target).map_or(Root::Anywhere, Root::Pointee);
            }
            Kind::Call { callee, .. } => {
                return direct_callee(callee)
                    .map_or(Root::Anywhere, |it| Root::Result(it, pointer.place.caret));
            }
            _ => return Root::Anywhere,
        }
    }
}

/// The variable that an lvalue is, if that is not in memory.
pub(super) fn register(definition: &Definition, target: Expr) -> Option<LocalId> {
    let Kind::Local(local) = target.kind else { return None };
    (!definition.locals[local].is_in_memory).then_some(local)
}

pub(super) fn direct_callee(callee: Expr) -> Option<FunctionId> {
    let Kind::Address(target) = callee.kind else { return None };
    if let Kind::Function(function) = target.kind { Some(function) } else { None }
}
