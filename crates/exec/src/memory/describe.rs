//! Objects and faults of memory, in the program's own words.

use pathfold_ir::{Callee, Op, Span, Type, TypeId};
use pathfold_state::{Life, ObjectId, Origin, Pointer, Value, Word};

use crate::{Access, Example, Explanation, Path};

/// The bounds that an access broke.
struct Limits {
    name: String,
    /// Whether the name is one that C can index.
    is_variable: bool,
    ty: Option<TypeId>,
    start: i64,
    size: u64,
}

impl Access {
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
        }
    }
}

impl<'p> Path<'p> {
    /// The name by which the program knows an object, if it has one.
    pub fn variable_name(&self, id: ObjectId) -> Option<String> {
        match &self.state.objects().get(id)?.origin {
            Origin::Function(function) => Some(self.program.functions[*function].name.clone()),
            Origin::Global(global) => self.program.globals[*global].name.clone(),
            Origin::Stack { slot, .. } => (*slot)?.name.clone(),
            Origin::Library(name) => Some(name.to_string()),
            Origin::Input(lazy) => Some(lazy.name.clone()),
            Origin::Null | Origin::Heap(_) | Origin::Lazy(_) => None,
        }
    }

    pub fn object_name(&self, id: ObjectId) -> String {
        let line = |span| self.code.place(span).line;
        self.variable_name(id).unwrap_or_else(|| {
            match self.state.objects().get(id).map(|object| &object.origin) {
                Some(Origin::Global(global)) => {
                    self.program.sources.excerpt(self.program.globals[*global].span)
                }
                Some(Origin::Heap(span)) => format!("the block from line {}", line(*span)),
                Some(Origin::Stack { slot: Some(slot), .. }) => self.program.sources.excerpt(slot.span),
                Some(Origin::Stack { span, .. }) if self.program.is_built_in(*span) => {
                    "the list of arguments".to_owned()
                }
                Some(Origin::Stack { span, .. }) => format!("the stack space from line {}", line(*span)),
                _ => "NULL".to_owned(),
            }
        })
    }

    /// What a pointer points into, as the label of a fork's side.
    pub(crate) fn target_name(&self, target: Value) -> String {
        match target {
            Value::Pointer(pointer) => self.object_name(pointer.object),
            Value::NULL => "NULL".to_owned(),
            _ => "no object".to_owned(),
        }
    }

    /// The declared type, or that of an input's elements.
    pub fn object_type(&self, id: ObjectId) -> Option<TypeId> {
        match &self.state[id].origin {
            Origin::Global(global) => Some(self.program.globals[*global].ty),
            Origin::Stack { slot, .. } => slot.map(|slot| slot.ty),
            Origin::Input(lazy) => self.program.types.element(lazy.ty),
            _ => None,
        }
    }

    /// The name of the library function that is running, if one is.
    pub fn library_call(&self) -> Option<&'p str> {
        let Op::Call(call) = &self.own_activations().next()?.instr?.op else { return None };
        let Callee::Direct(callee) = call.callee else { return None };
        Some(&self.program.functions[callee].name)
    }

    /// Who acts, in a message.
    fn subject(&self) -> String {
        self.library_call().map_or_else(|| format!("`{}`", self.excerpt()), str::to_owned)
    }

    pub fn history(&self, id: ObjectId) -> Vec<(Span, String)> {
        let object = &self.state[id];
        let name = self.object_name(id);
        let birth = match object.origin {
            Origin::Heap(span) => Some((span, "the block is allocated here".to_owned())),
            Origin::Stack { span, .. } => Some((span, format!("{name} is declared here"))),
            Origin::Global(global) => {
                Some((self.program.globals[global].span, format!("{name} is defined here")))
            }
            _ => None,
        };
        let death = match object.header.life {
            Life::Freed(span) => Some((span, "it is freed here".to_owned())),
            Life::OutOfScope(span) => Some((span, "its life ends here".to_owned())),
            Life::Alive | Life::Forgotten => None,
        };
        birth.into_iter().chain(death).collect()
    }

    pub(super) fn explain_dangling(&self, object: ObjectId, how: Access) -> Explanation {
        let is_freed = matches!(self.state[object].header.life, Life::Freed(_));
        let event = if is_freed { "it was freed" } else { "its scope has ended" };
        let message = format!("{} {} {} after {event}", self.subject(), how.verb(), self.object_name(object));
        Explanation { message, related: self.history(object) }
    }

    pub(super) fn explain_read_only(&self, object: ObjectId) -> Explanation {
        let message =
            format!("{} writes to {}, which is read-only", self.subject(), self.object_name(object));
        Explanation { message, related: self.history(object) }
    }

    pub(super) fn explain_double_free(&self, object: ObjectId) -> Explanation {
        Explanation {
            message: format!("frees {} a second time", self.object_name(object)),
            related: self.history(object),
        }
    }

    pub(super) fn explain_invalid_free(&self, example: &Example, pointer: Pointer) -> Explanation {
        let name = self.object_name(pointer.object);
        let message = match self.state[pointer.object].origin {
            Origin::Heap(_) | Origin::Input(_) => {
                let offset = example.signed(self, self.offset_of(pointer));
                format!("frees a pointer to byte {offset} of {name}, not to its start")
            }
            Origin::Null => "frees an address that no allocation returned".to_owned(),
            _ => format!("frees {name}, which is not on the heap"),
        };
        Explanation { message, related: self.history(pointer.object) }
    }

    pub(super) fn explain_out_of_bounds(
        &self,
        example: &Example,
        pointer: Pointer,
        length: Word,
        how: Access,
    ) -> Explanation {
        let (offset, length) = (example.signed(self, self.offset_of(pointer)), example.get(self, length));
        let Limits { name, is_variable, ty, start, size } =
            self.broken_bounds(example, pointer, offset, length);
        let (subject, verb, distance) = (self.subject(), how.verb(), offset.wrapping_sub(start));
        let is_scalar_access = self.library_call().is_none();
        let stride =
            ty.and_then(|ty| self.stride(ty)).unwrap_or(if is_scalar_access { length } else { 1 }).max(1);
        let index = distance.div_euclid(stride as i64);
        let elements = counted(size / stride, "element");
        let message = match () {
            _ if length > stride || size % stride != 0 => {
                let at = if distance == 0 { String::new() } else { format!(" at offset {distance}") };
                format!(
                    "{subject} {verb} {}{at} of {name}, which has {}",
                    counted(length, "byte"),
                    counted(size, "byte")
                )
            }
            _ if is_variable && is_scalar_access => {
                format!("{verb} {name}[{index}], but {name} has {elements}")
            }
            _ if is_variable => format!("{subject} {verb} {name}[{index}], but {name} has {elements}"),
            _ => format!("{subject} {verb} element {index} of {name}, which has {elements}"),
        };
        Explanation { message, related: self.history(pointer.object) }
    }

    fn broken_bounds(&self, example: &Example, pointer: Pointer, offset: i64, length: u64) -> Limits {
        let members = self.windows(pointer).map(|window| Limits {
            name: window.member.name.clone(),
            is_variable: true,
            ty: Some(window.member.ty),
            start: example.signed(self, window.start),
            size: window.member.size,
        });
        let end = i128::from(offset) + i128::from(length);
        let mut broken =
            members.filter(|it| offset < it.start || end > i128::from(it.start) + i128::from(it.size));
        broken.next().unwrap_or_else(|| Limits {
            name: self.object_name(pointer.object),
            is_variable: self.variable_name(pointer.object).is_some(),
            ty: self.object_type(pointer.object),
            start: 0,
            size: example.get(self, self.state[pointer.object].header.size),
        })
    }

    fn stride(&self, ty: TypeId) -> Option<u64> {
        match self.program.types[ty] {
            Type::Array(element, _) => self.program.types.size(element),
            _ => self.program.types.size(ty),
        }
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
