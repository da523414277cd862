//! With the check for uninitialised reads switched off, what is uninitialised is an input.

use pathfold_ir::{IntKind, Scalar, SlotId, Type};
use pathfold_state::{Ask, InputType, ObjectId, Shadowed, Value, Word};
use pathfold_wire::Kind;

use crate::{Area, Machine, Step, leaves};

const SOURCE: &str = "uninitialized";
/// Only this many bytes of an object are inputs up front. Each use of a later uninitialised byte is a new one.
const LARGEST_FILLED: u64 = 1024;

impl Machine<'_, '_> {
    /// What a variable holds that is declared without an initialiser.
    #[inline]
    pub(crate) fn uninitialised_variable(&mut self, slot: SlotId) -> Value {
        let slot = &self.state.frame().body.slots[slot];
        match (&slot.name, self.checks(Kind::UninitializedRead)) {
            (Some(name), false) => self.plain_input(name, slot.ty),
            _ => Value::Unset,
        }
    }

    pub(crate) fn fill_with_uninitialised_inputs(&mut self, object: ObjectId) -> Step {
        if self.checks(Kind::UninitializedRead) {
            return Ok(());
        }
        let size = self.state[object].header.size;
        let name = self.variable_name(object).unwrap_or_else(|| self.receiver_name());
        let Some((ty, bytes)) =
            self.object_type(object).and_then(|ty| Some((ty, self.program.types.size(ty)?)))
        else {
            // A replay knows the size where this path may not, and both must ask for the same inputs.
            let most = self.range(size).1.min(LARGEST_FILLED);
            return self.fill_with_input_bytes(Ask::new(&name, SOURCE), &Area::start_of(object), size, most);
        };
        let bytes = bytes.min(LARGEST_FILLED);
        for leaf in
            leaves(&self.program.types, ty, bytes, usize::MAX).into_iter().filter(|leaf| leaf.bits.is_none())
        {
            let value = self.plain_input(&format!("{name}{}", leaf.path), leaf.ty);
            self.write_at(
                object,
                leaf.offset,
                self.program.types.size(leaf.ty).unwrap_or_default() as u8,
                value,
            );
        }
        Ok(())
    }

    /// An uninitialised pointer is any address, not a pointer to something.
    fn plain_input(&mut self, name: &str, ty: pathfold_ir::TypeId) -> Value {
        let ty = match self.program.types[ty] {
            Type::Int(kind) => InputType::Int(kind),
            Type::Float(kind) if Scalar::Float(kind).bits() <= 64 => InputType::Float(kind),
            Type::Pointer(_) => InputType::Int(IntKind::UnsignedLong),
            _ => return Value::Unset,
        };
        self.input(Ask::new(name, SOURCE), ty).into()
    }

    /// Replaces a number's uninitialised bits, on the inputs that meet `guard`.
    pub(crate) fn uninitialised_as_input(&mut self, guard: Word, number: Shadowed) -> Word {
        let (name, width) = (self.excerpt(), number.bits.width());
        let any = self.narrow_input(
            Ask { name: &name, source: SOURCE, guard },
            InputType::Int(IntKind::UnsignedLong),
            width,
        );
        let any = self.and(self.resize(any, width, false), number.unset);
        self.or(self.and(number.bits, self.not(number.unset)), any)
    }
}
