//! The attributes that change what a program means. The others are ignored.

use std::rc::Rc;

use pathfold_ir::IntKind;

use super::Checker;
use crate::diagnostic::{Result, fail};
use crate::lex::Token;
use crate::parse::Anchor;
use crate::tree::{Cleanup, Declared, Kind, Node};
use crate::types::{Opaque, Shape, Ty};

#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    pub(super) align: Option<u64>,
    pub(super) is_packed: bool,
    pub(super) is_weak: bool,
    pub(super) is_transparent: bool,
    pub(super) is_alias: bool,
    pub(super) never_returns: bool,
    pub(super) runs_unasked: bool,
    /// The token of `cleanup`.
    pub(super) cleanup: Option<usize>,
    /// The token of the `:` before an enumeration's underlying type.
    pub(super) underlying: Option<usize>,
    /// The size that `mode` gives an integer, and the size of a vector.
    mode: Option<u64>,
    vector_size: Option<u64>,
}

impl<'a> Checker<'a, '_> {
    /// Adds the attributes of a token to `all`.
    pub(super) fn attributes(
        &mut self,
        anchor: Anchor,
        token: usize,
        mut all: Attributes,
    ) -> Result<Attributes> {
        let item = Rc::clone(&self.item);
        for &name in item.attributes.get(&(anchor, token)).into_iter().flatten() {
            match self.tokens[name].text.trim_matches('_') {
                "aligned" | "Alignas" => all.align = all.align.max(self.size_argument(name)?),
                "vector_size" => all.vector_size = self.size_argument(name)?,
                "packed" => all.is_packed = true,
                "alias" | "weakref" | "ifunc" => all.is_alias = true,
                "transparent_union" => all.is_transparent = true,
                "weak" => all.is_weak = true,
                "noreturn" | "Noreturn" => all.never_returns = true,
                "constructor" | "destructor" => all.runs_unasked = true,
                "cleanup" => all.cleanup = Some(name),
                ":" => all.underlying = Some(name),
                "mode" => all.mode = self.tokens.get(name + 2).and_then(|mode| mode_size(mode.text)),
                _ => {}
            }
        }
        Ok(all)
    }

    /// What the attribute at the token `name` does for a variable that has just been declared.
    pub(super) fn cleanup(&mut self, variable: &Token<'a>, name: usize) -> Result<Declared<'a>> {
        let (item, span) = (Rc::clone(&self.item), self.tokens[name].span);
        let callee = item.aside(name).map(|argument| self.expression(argument)).transpose()?;
        let target = self.identifier(variable)?;
        let (Some(callee @ &Node { kind: Kind::Function(function), ty, .. }), Kind::Local(variable)) =
            (callee, target.kind)
        else {
            return fail(span, "'cleanup' needs the name of a function");
        };
        if ty.signature().is_some_and(|it| !it.result.is_void() && it.result.scalar().is_none()) {
            let kind = Kind::Unsupported("a cleanup function that returns a structure");
            return Ok(Declared::Effect(self.make(kind, Ty::VOID, span)));
        }
        let address = self.address_of(target, target.place)?;
        self.call_with(callee, vec![address], callee.span())?;
        Ok(Declared::Cleanup(Cleanup { variable, function, ty }))
    }

    fn size_argument(&mut self, name: usize) -> Result<Option<u64>> {
        const LARGEST_USEFUL: u64 = 16;
        let item = Rc::clone(&self.item);
        let Some(argument) = item.aside(name) else { return Ok(Some(LARGEST_USEFUL)) };
        if let Some(ty) = self.type_argument(argument) {
            return Ok(Some(self.type_name(ty)?.align()));
        }
        match u32::try_from(self.integer_constant(argument, "an alignment")?) {
            Ok(0) => Ok(None),
            Ok(size) if size.is_power_of_two() => Ok(Some(size.into())),
            _ => fail(self.span(argument), "this must be a power of two"),
        }
    }

    /// The type that `mode` and `vector_size` make of `ty`.
    pub(super) fn resized(&self, ty: Ty<'a>, attributes: &Attributes) -> Ty<'a> {
        let shape = match (attributes.vector_size, attributes.mode, ty.shape) {
            (Some(size), ..) => {
                Shape::Opaque(self.arena.alloc(Opaque { name: "vector types", size, align: size }))
            }
            (_, Some(16), Shape::Int(kind)) => Shape::wide(kind.is_signed()),
            (_, Some(size), Shape::Int(kind)) => Shape::Int(integer_of_size(size, kind.is_signed())),
            _ => return ty,
        };
        Ty { shape, ..ty }
    }
}

fn mode_size(mode: &str) -> Option<u64> {
    Some(match mode.trim_matches('_') {
        "QI" | "byte" => 1,
        "HI" => 2,
        "SI" => 4,
        "DI" | "word" | "pointer" => 8,
        "TI" => 16,
        _ => return None,
    })
}

pub(super) fn integer_of_size(size: u64, is_signed: bool) -> IntKind {
    let (signed, unsigned) = match size {
        1 => (IntKind::SignedChar, IntKind::UnsignedChar),
        2 => (IntKind::Short, IntKind::UnsignedShort),
        4 => (IntKind::Int, IntKind::UnsignedInt),
        _ => (IntKind::Long, IntKind::UnsignedLong),
    };
    if is_signed { signed } else { unsigned }
}
