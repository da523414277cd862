//! The arguments of a library call.

use pathfold_exec::{FirstUse, Step};
use pathfold_ir::Scalar;
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::Call;

impl Call<'_, '_> {
    /// A missing argument is uninitialised.
    pub(crate) fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or_default()
    }

    /// The size of the characters that the function works on. The names of the wide ones follow a pattern.
    pub(super) fn unit(&self) -> u8 {
        const WIDE: &[&str] = &["wc", "wmem", "wprintf", "wscanf", "getws", "putws"];
        if self.name.contains('w') && WIDE.iter().any(|part| self.name.contains(part)) { 4 } else { 1 }
    }
}

/// The arguments that follow a format.
pub(super) enum Variadic {
    /// The call's own, from this index on.
    Own(usize),
    /// A `va_list`, which points to slots of 8 bytes.
    List(Value),
}

impl Variadic {
    /// Those from an index on, or for a function such as `vprintf`, those in the list at that index.
    pub(super) fn new(call: &Call, index: usize) -> Self {
        if call.name.starts_with('v') { Self::List(call.argument(index)) } else { Self::Own(index) }
    }

    /// The next argument, which may be uninitialised.
    pub(super) fn next(&mut self, call: &mut Call, ty: Scalar) -> Step<Value> {
        match self {
            Self::Own(index) => {
                *index += 1;
                let (name, is_missing) = (call.name, Word::truth(*index > call.arguments.len()));
                call.check(Kind::OutOfBounds, is_missing, |_, _| {
                    format!("the format of {name} needs more arguments than it is given")
                })?;
                call.converted_argument(*index - 1, ty)
            }
            Self::List(list) => {
                let slot = call.use_pointer_if(Word::TRUE, *list, FirstUse::Access, &|_| None)?;
                *list = call.advanced(slot, Word::size(ty.size().next_multiple_of(8)));
                call.load(slot, ty)
            }
        }
    }
}

impl Call<'_, '_> {
    /// An argument converted to a type, as its prototype would.
    pub(super) fn converted_argument(&mut self, index: usize, ty: Scalar) -> Step<Value> {
        let declared =
            self.site.arguments.get(index).and_then(|argument| self.program.types.scalar(argument.ty));
        self.convert(self.argument(index), declared.unwrap_or(ty), ty)
    }

    /// The same for a number, which must be initialised.
    pub(crate) fn integer_argument(&mut self, index: usize, ty: Scalar) -> Step<Word> {
        let value = self.converted_argument(index, ty)?;
        self.use_value(value, ty.bits())
    }

    pub(super) fn size_argument(&mut self, index: usize) -> Step<Word> {
        self.integer_argument(index, Scalar::SIZE)
    }

    /// An `int` or a `wchar_t`, cut down to a character of the function's width.
    pub(super) fn character_argument(&mut self, index: usize) -> Step<Word> {
        let code = self.integer_argument(index, Scalar::INT)?;
        Ok(self.resize(code, 8 * self.unit(), false))
    }

    /// An `int` that the model can't leave to the solver. `what` names it.
    pub(super) fn known_argument(&mut self, index: usize, what: &str) -> Step<i32> {
        let word = self.integer_argument(index, Scalar::INT)?;
        match self.range(word) {
            (least, most) if least == most => Ok(least as i32),
            _ => self.unsupported(&format!("{} with {what} that depends on inputs", self.name)),
        }
    }

    /// An initialised pointer with one target.
    pub(super) fn pointer_argument(&mut self, index: usize) -> Step<Value> {
        self.use_pointer_if(Word::TRUE, self.argument(index), FirstUse::Access, &|_| None)
    }

    /// The same for one that may be null, which gives nothing.
    pub(super) fn optional_argument(&mut self, index: usize) -> Step<Option<Value>> {
        Ok(Some(self.pointer_argument(index)?).filter(|&pointer| pointer != Value::NULL))
    }

    /// The source text of an argument, to name inputs after.
    pub(super) fn argument_text(&self, index: usize) -> String {
        let text = self.site.arguments.get(index).map(|argument| self.program.sources.excerpt(argument.span));
        text.map_or_else(|| self.excerpt(), |text| text.trim_start_matches('&').to_owned())
    }

    /// The same for an argument that says where input goes, with the element that it means now.
    pub(super) fn target_text(&self, index: usize, ty: Scalar) -> String {
        let text = self.argument_text(index);
        let name = self.element_name(&text, self.argument(index), ty);
        // The name of a string is that of its array, not of its first character.
        let is_array = name.matches('[').count() > text.matches(['[', '+']).count() && ty.size() == 1;
        name.strip_suffix("[0]").filter(|_| is_array).unwrap_or(&name).to_owned()
    }
}
