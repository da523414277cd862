//! Holding the arguments of `printf` and `scanf` against their conversions (C17 7.21.6.1p9, 7.21.6.2p10).
//!
//! Only the size of an integer counts, since its sign and its name make no difference on x86-64.

use pathfold_exec::{Path, Step};
use pathfold_ir::{Argument, FloatKind, IntKind, Scalar, Type, TypeId, Types};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::Call;
use crate::arguments::Variadic;

/// What a conversion takes.
#[derive(Clone, Copy)]
pub(crate) enum Needed {
    Value(Scalar),
    PointerTo(Scalar),
}

/// The arguments that follow a format.
pub(crate) struct Arguments<'c> {
    rest: Variadic,
    is_for_input: bool,
    /// The text of the conversion that takes the next one.
    pub(crate) conversion: &'c [u32],
}

impl Needed {
    pub(crate) fn integer(bits: u8, signed: bool) -> Scalar {
        Scalar::Int { bits: bits.min(64), signed }
    }

    fn is_met_by(self, types: &Types, ty: TypeId) -> bool {
        let is_alike = |wanted, ty| match (wanted, types.scalar(ty)) {
            (Scalar::Int { bits, .. }, Some(Scalar::Int { bits: own, .. })) => bits == own,
            (_, own) => own == Some(wanted),
        };
        match self {
            Self::Value(wanted) => is_alike(wanted, ty),
            Self::PointerTo(wanted) => {
                pointee(types, ty).is_some_and(|to| types[to] == Type::Void || is_alike(wanted, to))
            }
        }
    }

    fn name(self) -> String {
        let name = |scalar| match scalar {
            Scalar::Int { bits: 8, .. } => "char",
            Scalar::Int { bits: 16, .. } => "short",
            Scalar::Int { bits: 32, signed } => ["unsigned int", "int"][usize::from(signed)],
            Scalar::Int { signed, .. } => ["unsigned long", "long"][usize::from(signed)],
            Scalar::Float(kind) => kind.name(),
            Scalar::Pointer => "void *",
        };
        match self {
            Self::Value(scalar) => name(scalar).to_owned(),
            Self::PointerTo(scalar) => format!("{} *", name(scalar)).replace("* *", "**"),
        }
    }
}

/// The address of an array is that of its first element.
fn pointee(types: &Types, ty: TypeId) -> Option<TypeId> {
    let Type::Pointer(mut to) = types[ty] else { return None };
    while let Type::Array(element, _) = types[to] {
        to = element;
    }
    Some(to)
}

impl<'c> Arguments<'c> {
    pub(crate) fn after_format(call: &Call, format: usize) -> Self {
        let (rest, is_for_input) = (Variadic::new(call, format + 1), call.name.ends_with("scanf"));
        Self { rest, is_for_input, conversion: &[] }
    }

    /// The index of the next among the call's own.
    pub(crate) fn index(&self) -> Option<usize> {
        if let Variadic::Own(index) = self.rest { Some(index) } else { None }
    }

    /// The next one, which may be uninitialised. After a mismatch the call goes on as best it can.
    pub(crate) fn next(&mut self, call: &mut Call, needed: Needed) -> Step<Value> {
        let wanted = if let Needed::Value(scalar) = needed { scalar } else { Scalar::Pointer };
        let types = &call.program.types;
        match self.passed(call)? {
            Some([]) => self.report(call, &|_| "has no argument left for it".to_owned())?,
            Some([argument, ..]) if !needed.is_met_by(types, argument.ty) => {
                self.report(call, &|path| self.explain(path, needed, argument))?;
                let is_float = |scalar| matches!(scalar, Scalar::Float(_));
                let own = types.scalar(argument.ty).unwrap_or(Scalar::Pointer);
                if is_float(own) != is_float(wanted) || self.index().is_none() {
                    return self.skip(call, own, wanted);
                }
            }
            _ => {}
        }
        self.rest.next(call, wanted)
    }

    pub(crate) fn next_word(&mut self, call: &mut Call, ty: Scalar) -> Step<Word> {
        let value = self.next(call, Needed::Value(ty))?;
        call.use_value(value, ty.bits())
    }

    /// The call would look for the argument in another place, so zero stands for what it finds there.
    fn skip(&mut self, call: &mut Call, own: Scalar, wanted: Scalar) -> Step<Value> {
        let value = self.rest.next(call, own)?;
        match (own, wanted) {
            (Scalar::Pointer, Scalar::Pointer) => return Ok(value),
            (Scalar::Pointer | Scalar::Float(FloatKind::LongDouble), _) => {}
            _ => _ = call.use_value(value, own.bits())?,
        }
        call.convert(Value::Known(0), Scalar::INT, wanted)
    }

    pub(crate) fn report_invalid(&self, call: &mut Call) -> Step {
        let has = |letter: u8| self.conversion.contains(&letter.into());
        let advice = match () {
            _ if self.is_for_input && has(b'.') => ": scanf takes no precision",
            _ if self.is_for_input => "",
            _ => ": to print a percent sign, write `%%`",
        };
        self.report(call, &|_| format!("is not a valid conversion{advice}"))
    }

    fn report(&self, call: &mut Call, what: &dyn Fn(&Path) -> String) -> Step {
        if !call.checks(Kind::FormatMismatch) {
            return Ok(());
        }
        let name = call.name;
        call.check_and_go_on(Kind::FormatMismatch, Word::TRUE, call.caret(), &|path, _| {
            let text: String = self.conversion.iter().filter_map(|&code| char::from_u32(code)).collect();
            format!("`{}` in the format of {name} {}", text.escape_debug(), what(path)).into()
        })?;
        Ok(())
    }

    fn explain(&self, path: &Path, needed: Needed, argument: &Argument) -> String {
        let (types, text) = (&path.program.types, path.program.sources.excerpt(argument.span));
        let meant = if self.is_for_input { pointee(types, argument.ty) } else { Some(argument.ty) };
        let advice = match meant.map(|ty| conversion_for(types, ty, self.is_for_input)) {
            None => format!(": pass its address, as in `&{text}`"),
            Some(Some(conversion)) if !self.conversion.contains(&b'*'.into()) => {
                format!(": the conversion for that is `%{conversion}`")
            }
            _ => String::new(),
        };
        let (needed, own) = (needed.name(), types.name(argument.ty));
        format!("needs the type {needed}, but `{text}` is passed as {own}{advice}")
    }

    /// The arguments that are left, as their call wrote them. That is unknown for a list that is an input.
    fn passed<'p>(&self, call: &mut Call<'_, 'p>) -> Step<Option<&'p [Argument]>> {
        let list = match self.rest {
            Variadic::Own(index) => return Ok(call.site.arguments.get(index..)),
            Variadic::List(list) => call.listed_arguments(list)?,
        };
        let left = |(mut left, offset): (&'p [Argument], Word)| {
            let mut offset = offset.known()?;
            while offset > 0 {
                let size = call.program.types.size(left.split_off_first()?.ty)?;
                offset = offset.checked_sub(size.next_multiple_of(8))?;
            }
            Some(left)
        };
        Ok(list.and_then(left))
    }
}

fn conversion_for(types: &Types, ty: TypeId, is_for_input: bool) -> Option<&'static str> {
    Some(match types[ty] {
        Type::Int(IntKind::Char) => "c",
        Type::Int(IntKind::Short) => "hd",
        Type::Int(IntKind::UnsignedShort) => "hu",
        Type::Int(IntKind::Int) => "d",
        Type::Int(IntKind::UnsignedInt) => "u",
        Type::Int(IntKind::Long) => "ld",
        Type::Int(IntKind::UnsignedLong) => "lu",
        Type::Int(IntKind::LongLong) => "lld",
        Type::Int(IntKind::UnsignedLongLong) => "llu",
        Type::Float(FloatKind::LongDouble) => "Lf",
        Type::Float(FloatKind::Double) if is_for_input => "lf",
        Type::Float(_) => "f",
        Type::Pointer(to) if !is_for_input && types[to] == Type::Int(IntKind::Char) => "s",
        _ => return None,
    })
}
