//! Flattens an initialiser into values at offsets (C17 6.7.9).

use std::collections::BTreeSet;

use lang_c::ast::{self, Designator, InitializerListItem};
use pathfold_ir::{BitField, Span};

use super::{Checker, Syntax};
use crate::diagnostic::{Result, fail};
use crate::limits;
use crate::tree::{Expr, Kind, Part};
use crate::types::{Length, Ty};

/// An object or a subobject.
#[derive(Clone, Copy)]
struct Target<'a> {
    ty: Ty<'a>,
    offset: u64,
    bits: Option<BitField>,
}

/// An aggregate that is being filled, and its next element or member.
struct Level<'a> {
    whole: Target<'a>,
    next: u64,
}

/// A designator `[first ... last]`: how often to repeat the value, and how far apart.
struct Repeat {
    level: usize,
    count: u64,
    stride: u64,
}

#[derive(Default)]
struct Parts<'a> {
    list: Vec<Part<'a>>,
    /// The offset and index of each part that still counts.
    live: BTreeSet<(u64, usize)>,
}

impl<'a> Checker<'a, '_> {
    /// Also gives the type, which for an array without a length the initialiser completes.
    pub(super) fn initializer(
        &mut self,
        ty: Ty<'a>,
        node: &Syntax<ast::Initializer>,
    ) -> Result<(Ty<'a>, &'a [Part<'a>])> {
        let value = match &node.node {
            ast::Initializer::List(items) => {
                // The node starts at the `=`.
                let braces = self.tokens[self.index(node) + 1].to(self.last_token(node));
                return self.initializer_list(ty, items, braces);
            }
            ast::Initializer::Expression(value) => self.expression(value)?,
        };
        if ty.elements().is_some() && !self.fills(value, ty) {
            return fail(
                value.span(),
                format!("an array of type '{ty}' needs a list in braces to initialise it"),
            );
        }
        let mut parts = Parts::default();
        let length = self.put(Target { ty, offset: 0, bits: None }, value, &mut parts)?;
        self.completed(ty, length, &parts, value.span())
    }

    pub(super) fn initializer_list(
        &mut self,
        ty: Ty<'a>,
        items: &[Syntax<InitializerListItem>],
        span: Span,
    ) -> Result<(Ty<'a>, &'a [Part<'a>])> {
        let mut parts = Parts::default();
        let length = self.braced(Target { ty, offset: 0, bits: None }, items, &mut parts)?;
        self.completed(ty, length, &parts, span)
    }

    pub(super) fn whole_part(&self, value: Expr<'a>) -> Part<'a> {
        Part { offset: 0, size: value.ty.size().unwrap_or(0), bits: None, value }
    }

    fn completed(
        &self,
        ty: Ty<'a>,
        length: u64,
        parts: &Parts<'a>,
        span: Span,
    ) -> Result<(Ty<'a>, &'a [Part<'a>])> {
        let ty = match ty.elements() {
            Some((element, Length::Unknown)) => self.array_of(element, Length::Fixed(length), span)?,
            _ => ty,
        };
        if ty.size().is_none() {
            let why =
                if ty.has_variable_size() { "its length is not a constant" } else { "it is incomplete" };
            return fail(span, format!("'{ty}' can't be initialised: {why}"));
        }
        let is_live = |(index, part): &(usize, &Part)| parts.live.contains(&(part.offset, *index));
        let kept: Vec<_> = parts.list.iter().enumerate().filter(is_live).map(|(_, part)| *part).collect();
        Ok((ty, self.arena.alloc_slice_copy(&kept)))
    }

    /// Gives the number of elements that the list reaches.
    fn braced(
        &mut self,
        whole: Target<'a>,
        items: &[Syntax<InitializerListItem>],
        parts: &mut Parts<'a>,
    ) -> Result<u64> {
        parts.clear(whole);
        // The token pass fills `{}` with a value at the closing brace.
        if items.first().is_none_or(|first| self.token(first).text == "}") {
            if whole.ty.scalar().is_some() {
                let span = items.first().map(|first| self.span(first)).unwrap_or_default();
                self.put(whole, self.integer(0, Ty::INT, span), parts)?;
            }
            return Ok(0);
        }
        let (mut levels, mut length) = (vec![Level { whole, next: 0 }], 0);
        for (index, item) in items.iter().enumerate() {
            let repeats = self.designate(&mut levels, &item.node.designation)?;
            let first_part = parts.list.len();
            let is_placed = match &item.node.initializer.node {
                ast::Initializer::List(inner) => match next_target(&mut levels) {
                    Some(target) => self.braced(target, inner, parts).map(|_| true)?,
                    None => false,
                },
                ast::Initializer::Expression(value) => {
                    let value = self.expression(value)?;
                    let is_first = index == 0 && item.node.designation.is_empty();
                    if is_first && whole.ty.elements().is_some() && self.fills(value, whole.ty) {
                        return self.put(whole, value, parts);
                    }
                    self.place(&mut levels, value, parts)?
                }
            };
            if !is_placed {
                self.warn(
                    self.span(item),
                    format!("this value is ignored: '{}' has no room for it", whole.ty),
                );
                continue;
            }
            for repeat in repeats.iter().rev() {
                self.repeat(repeat, first_part, parts, self.span(item))?;
                if let Some(level) = levels.get_mut(repeat.level) {
                    level.next += repeat.count;
                }
            }
            for level in
                levels.iter_mut().skip(repeats.first().map_or(usize::MAX, |it| it.level.saturating_add(1)))
            {
                level.whole.offset += repeats.iter().map(|repeat| repeat.count * repeat.stride).sum::<u64>();
            }
            length = length.max(levels[0].next + 1);
            levels.last_mut().into_iter().for_each(Level::advance);
        }
        Ok(length)
    }

    /// Puts the value in the next subobject that can take it, whose braces may have been left out.
    fn place(&mut self, levels: &mut Vec<Level<'a>>, value: Expr<'a>, parts: &mut Parts<'a>) -> Result<bool> {
        while let Some(target) = next_target(levels) {
            if self.fills(value, target.ty) {
                return self.put(target, value, parts).map(|_| true);
            }
            if target.ty.size() == Some(0) || target.ty.has_variable_size() {
                levels.last_mut().into_iter().for_each(Level::advance);
                return Ok(false);
            }
            levels.push(Level { whole: target, next: 0 });
        }
        Ok(false)
    }

    /// Whether the value is for all of an object of this type, and not for its first part.
    fn fills(&self, value: Expr<'a>, ty: Ty<'a>) -> bool {
        match (ty.elements(), value.ty.elements(), value.kind) {
            (Some((element, _)), Some((letter, _)), Kind::Global(global)) => {
                self.linker.tree.globals[global].is_string
                    && element.is_integer()
                    && element.size() == letter.size()
            }
            (Some(_), ..) => false,
            _ => ty.record().is_none() || ty.matches(value.ty),
        }
    }

    /// Gives the length of a string.
    fn put(&mut self, target: Target<'a>, value: Expr<'a>, parts: &mut Parts<'a>) -> Result<u64> {
        let (Target { ty, offset, bits }, whole) = (target, self.whole_part(value));
        let Some((element, _)) = ty.elements() else {
            let value = self.rvalue(value)?;
            let value = self.assignable(value, ty, &|_| "what it initialises".to_owned())?;
            let size =
                bits.map_or(ty.size().unwrap_or(0), |bits| (bits.shift + bits.width).div_ceil(8).into());
            parts.push(Part { offset, size, bits, value });
            return Ok(1);
        };
        let (room, letter) = (ty.size().unwrap_or(whole.size), element.size().unwrap_or(1));
        if whole.size - letter > room {
            self.warn(value.span(), format!("this string is cut short to fit in '{ty}'"));
        }
        parts.clear(target);
        parts.push(Part { offset, size: whole.size.min(room), ..whole });
        Ok(whole.size / letter)
    }

    fn designate(
        &mut self,
        levels: &mut Vec<Level<'a>>,
        designators: &[Syntax<Designator>],
    ) -> Result<Vec<Repeat>> {
        let mut repeats = Vec::new();
        let mut whole = levels[0].whole;
        if !designators.is_empty() {
            levels.clear();
        }
        for designator in designators {
            let path = match &designator.node {
                Designator::Member(name) => {
                    self.member_path(whole.ty, self.token(name))?.into_iter().map(|it| it as u64).collect()
                }
                Designator::Index(index) => vec![self.designated_index(whole.ty, index)?],
                Designator::Range(range) => {
                    let first = self.designated_index(whole.ty, &range.node.from)?;
                    let Some(count) = self.designated_index(whole.ty, &range.node.to)?.checked_sub(first)
                    else {
                        return fail(self.span(range), "this range is empty");
                    };
                    let stride = whole.ty.elements().and_then(|(element, _)| element.size()).unwrap_or(0);
                    repeats.push(Repeat { level: levels.len(), count, stride });
                    vec![first]
                }
            };
            for next in path {
                let level = Level { whole, next };
                whole = level.target().unwrap_or(whole);
                levels.push(level);
            }
        }
        Ok(repeats)
    }

    fn designated_index(&mut self, array: Ty<'a>, node: &Syntax<ast::Expression>) -> Result<u64> {
        let Some((element, length)) = array.elements() else {
            return fail(
                self.span(node),
                format!("'{array}' is not an array, so it has no elements to name"),
            );
        };
        let most = limits::TYPE_SIZE / element.size().unwrap_or(1).max(1);
        let length = if let Length::Fixed(length) = length { length.min(most) } else { most };
        let index = self.integer_constant(node, "an index in an initialiser")?;
        let inside = u64::try_from(index).ok().filter(|&index| index < length);
        inside.map_or_else(|| fail(self.span(node), format!("the index {index} is outside '{array}'")), Ok)
    }

    /// Copies the parts from `first` on. Each value is computed once.
    fn repeat(&mut self, repeat: &Repeat, first: usize, parts: &mut Parts<'a>, span: Span) -> Result<()> {
        let mut copies = Vec::new();
        let is_live = |(index, part): &(usize, &mut Part)| parts.live.contains(&(part.offset, *index));
        for (_, part) in parts.list.iter_mut().enumerate().skip(first).filter(is_live) {
            let mut copy = *part;
            if part.value.has_effects {
                (part.value, copy.value) = self.remember(part.value);
            }
            copies.push(copy);
        }
        self.count_repeated(repeat.count.saturating_mul(copies.len().max(1) as u64), span)?;
        for step in 1..=repeat.count {
            copies
                .iter()
                .for_each(|part| parts.push(Part { offset: part.offset + step * repeat.stride, ..*part }));
        }
        Ok(())
    }
}

/// Leaves the aggregates that are full.
fn next_target<'a>(levels: &mut Vec<Level<'a>>) -> Option<Target<'a>> {
    loop {
        let target = levels.last()?.target();
        if target.is_some() || levels.len() == 1 {
            return target;
        }
        levels.pop();
        levels.last_mut()?.advance();
    }
}

impl<'a> Level<'a> {
    fn target(&self) -> Option<Target<'a>> {
        let Target { ty, offset, .. } = self.whole;
        if let Some((element, length)) = ty.elements() {
            let is_inside = !matches!(length, Length::Fixed(length) if self.next >= length);
            let offset = offset
                .checked_add(element.size()?.checked_mul(self.next)?)
                .filter(|&it| it <= limits::TYPE_SIZE)?;
            return is_inside.then_some(Target { ty: element, offset, bits: None });
        }
        if ty.record().is_none() {
            return (self.next == 0 || ty.unsupported().is_some()).then_some(self.whole);
        }
        let member = ty.layout()?.members.get(usize::try_from(self.next).ok()?)?;
        Some(Target { ty: member.ty, offset: offset + member.offset, bits: member.bits })
    }

    fn advance(&mut self) {
        let is_union = self.whole.ty.record().is_some_and(|record| record.is_union);
        self.next = if is_union { u32::MAX.into() } else { self.next + 1 };
    }
}

impl<'a> Parts<'a> {
    fn push(&mut self, part: Part<'a>) {
        self.live.insert((part.offset, self.list.len()));
        self.list.push(part);
    }

    /// Drops the parts within a subobject that is initialised anew.
    fn clear(&mut self, target: Target<'a>) {
        let end = target.offset + target.ty.size().unwrap_or(0);
        if target.ty.scalar().is_none() {
            self.live.extract_if((target.offset, 0)..(end, 0), |_| true).for_each(drop);
        }
    }
}
