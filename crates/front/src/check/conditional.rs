//! Where the condition of a promise is false, its pointer has nothing, and not the extent that would be inferred.

use super::Checker;
use super::validity::{EXTENT, unconverted};
use crate::tree::{Expr, Kind};
use crate::types::Ty;

/// How the library finds pointers without using any: from the value of a variable, through objects.
struct Way<'a> {
    start: Expr<'a>,
    hops: Vec<Hop>,
}

/// So many pointers in one object, at a distance, with a stride between them.
struct Hop {
    offset: u64,
    stride: u64,
    count: u64,
}

impl<'a> Checker<'a, '_> {
    /// The calls that are to follow a precondition with this claim. `is_needed` is false if it may hold without that.
    pub(super) fn closing_extents(&mut self, claim: Expr<'a>, is_needed: bool) -> Vec<Expr<'a>> {
        let mut found = Vec::new();
        self.add_extents(claim, is_needed.then_some(&[]), &mut found);
        found.retain(|it| it.excuses.as_ref().is_none_or(|excuses| !excuses.is_empty()));
        let mut calls = Vec::new();
        for promise in found {
            let span = promise.call.span();
            let number = |value| self.integer(value, Ty::SIZE, span);
            let arguments = match promise.excuses.and(way_to(promise.pointer)) {
                Some(Way { start, hops }) => {
                    let steps = hops.iter().flat_map(|it| [it.offset, it.stride, it.count]).map(number);
                    [start, number(hops.len() as u64)].into_iter().chain(steps).collect()
                }
                None => vec![number(0)],
            };
            calls.extend(self.library_call(EXTENT, arguments, span));
        }
        calls
    }
}

fn is_variable(lvalue: Expr) -> bool {
    match lvalue.kind {
        Kind::Member(record, _) => is_variable(record),
        kind => matches!(kind, Kind::Local(_) | Kind::Global(_)),
    }
}

fn way_to(pointer: Expr) -> Option<Way> {
    let Kind::Load(lvalue) = unconverted(pointer).kind else { return None };
    if is_variable(lvalue) { Some(Way { start: pointer, hops: Vec::new() }) } else { way_to_place(lvalue) }
}

fn way_to_place(lvalue: Expr) -> Option<Way> {
    match lvalue.kind {
        Kind::Deref(pointer) => way_to_target(pointer),
        Kind::Member(record, member) => {
            let mut way = way_to_place(record)?;
            way.hops.last_mut()?.offset += member.offset;
            Some(way)
        }
        _ => None,
    }
}

/// An index that is no constant stands for every element.
fn way_to_target(pointer: Expr) -> Option<Way> {
    let mut way = match unconverted(pointer).kind {
        Kind::Address(lvalue) if is_variable(lvalue) => Way { start: pointer, hops: Vec::new() },
        Kind::Address(lvalue) => return way_to_place(lvalue),
        Kind::Offset { base, index, scale } => {
            let (mut way, stride) = (way_to_target(base)?, u32::try_from(scale).ok()?);
            let hop = way.hops.last_mut()?;
            match (index.constant(), unconverted(base).kind) {
                (Some(index), _) => hop.offset += u64::from(u16::try_from(index).ok()?) * u64::from(stride),
                _ if hop.stride != 0 => return None,
                (_, Kind::Address(array)) if array.ty.elements().is_some() => {
                    let count = array.ty.size().and_then(|size| size.checked_div(stride.into()));
                    (hop.stride, hop.count) = (stride.into(), count.unwrap_or(u64::MAX));
                }
                _ => (hop.stride, hop.count) = (stride.into(), u64::MAX),
            }
            return Some(way);
        }
        _ => way_to(pointer)?,
    };
    way.hops.push(Hop { offset: 0, stride: 0, count: 1 });
    Some(way)
}
