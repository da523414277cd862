//! What a function leaves for its caller to see: its result, what its parameters lead to, and the globals.

use std::collections::VecDeque;

use pathfold_exec::{Path, leaves};
use pathfold_ir::{FloatKind, IntKind, Type, TypeId};
use pathfold_state::{Compound, InputType, ObjectId, Origin, Pointer, Value};
use pathfold_wire::{Input, Witness};

const MOST_VALUES: usize = 256;

/// What stands for the result in the name of a value.
pub const RESULT: &str = "\\result";
/// The values of a pointer, besides a C expression that it equals.
pub const NULL: &str = "NULL";
pub const NOT_NULL: &str = "not NULL";

/// The result as C, and all values.
pub(crate) fn of(path: &Path, result: Option<Value>, input: &Witness) -> (Option<String>, Vec<Input>) {
    let (mut survey, types) = (Survey::new(path, input), &path.program.types);
    for (id, object) in path.state.objects().iter().filter(|it| it.1.is_alive()) {
        if let Origin::Input(lazy) = &object.origin
            && lazy.source == "parameter"
            && lazy.links == 0
            && let Some(element) = types.element(lazy.ty)
        {
            survey.meet(&lazy.name, Pointer::to(id), element);
        }
    }
    let ty = path.program.signature(path.entry).result;
    let returned = match (result, &types[ty]) {
        (Some(Value::Pointer(record)), Type::Record(_)) => {
            let members = survey.contents(RESULT, record.object, 0, ty, None);
            survey.values.extend(members);
            None
        }
        (Some(value), _) => survey.scalar(RESULT.to_owned(), value, ty),
        (None, _) => None,
    };
    survey.values.splice(..0, returned.clone());
    for id in path.changed_globals() {
        let global = &path.program.globals[id];
        if let Some(name) =
            global.name.as_ref().filter(|_| global.owner.is_none() && !path.program.is_built_in(global.span))
        {
            let values = survey.contents(name, path.global_pointer(id).object, 0, global.ty, None);
            survey.values.extend(values);
        }
    }
    while let Some((name, pointer, element)) =
        survey.waiting.pop_front().filter(|_| survey.values.len() < MOST_VALUES)
    {
        survey.look_behind(&name, pointer, element);
    }
    survey.values.truncate(MOST_VALUES);
    (returned.map(|it| if it.value == NOT_NULL { "a pointer".to_owned() } else { it.value }), survey.values)
}

/// The result of the call of a sequence that is about to return, if that is a scalar.
pub(crate) fn of_call(path: &Path, number: usize) -> Option<Input> {
    let frame = path.state.frame();
    let (value, ty) =
        (path.state.peek_slot(frame.slot(frame.body.result?)), path.program.signature(frame.function).result);
    Survey::new(path, &Witness::default()).scalar(format!("{RESULT}_{number}"), value, ty)
}

struct Survey<'a, 'p> {
    path: &'a Path<'p>,
    input: &'a Witness,
    /// The first pointer into each object, and those of them whose targets are still to be listed.
    named: Vec<(String, Pointer, TypeId)>,
    waiting: VecDeque<(String, Pointer, TypeId)>,
    values: Vec<Input>,
}

impl<'a, 'p> Survey<'a, 'p> {
    fn new(path: &'a Path<'p>, input: &'a Witness) -> Self {
        Self { path, input, named: Vec::new(), waiting: VecDeque::new(), values: Vec::new() }
    }

    fn meet(&mut self, name: &str, pointer: Pointer, element: TypeId) {
        self.named.push((name.to_owned(), pointer, element));
        self.waiting.push_back((name.to_owned(), pointer, element));
    }

    fn given(&self, name: &str) -> Option<&str> {
        self.input.inputs.iter().find(|it| it.name == name).map(|it| it.value.as_str())
    }

    /// Lists what a pointer leads to, unless the test has given all of that.
    fn look_behind(&mut self, name: &str, pointer: Pointer, element: TypeId) {
        let (object, types) = (&self.path.state[pointer.object], &self.path.program.types);
        let (Some(offset), Some(size), Some(stride @ 1..)) =
            (self.path.offset_of(pointer).known(), object.header.size.known(), types.size(element))
        else {
            return;
        };
        let is_text = types[element] == Type::Int(IntKind::Char);
        // A driver gives an input no more than the elements that the test lists.
        let size = match &object.origin {
            Origin::Input(lazy) => {
                let stride = types.element(lazy.ty).and_then(|it| types.size(it)).unwrap_or(1);
                size.min(stride * self.given(&lazy.name).and_then(|it| it.parse().ok()).unwrap_or(0))
            }
            Origin::Heap(_) => size,
            Origin::Global(_) if is_text => size,
            Origin::Global(_) => size.min(offset.saturating_add(stride)),
            _ => 0,
        };
        let count = size.saturating_sub(offset) / stride;
        let mut values = self.contents(name, pointer.object, offset, element, Some(count));
        if let Some(end) = values.iter().position(|it| is_text && it.value == "0") {
            values.truncate(end + 1);
        }
        let is_input = matches!(object.origin, Origin::Input(_));
        let is_as_given = |it: &Input| self.given(&it.name).unwrap_or("0") == it.value;
        if !is_input || !values.iter().all(is_as_given) {
            self.values.extend(values);
        }
    }

    /// The scalars of an lvalue, or of so many elements behind a pointer.
    fn contents(
        &mut self,
        name: &str,
        object: ObjectId,
        offset: u64,
        ty: TypeId,
        count: Option<u64>,
    ) -> Vec<Input> {
        let types = &self.path.program.types;
        let size = types.size(ty).unwrap_or_default() * count.unwrap_or(1);
        let mut values = Vec::new();
        for leaf in leaves(types, ty, size, MOST_VALUES).into_iter().filter(|it| it.bits.is_none()) {
            let name = match (count, leaf.path.strip_prefix('.')) {
                (Some(1), Some(member)) => format!("{name}->{member}"),
                (Some(1), None) => format!("{name}[0]{}", leaf.path),
                _ => format!("{name}{}", leaf.path),
            };
            let value = self.read(object, offset + leaf.offset, types.size(leaf.ty).unwrap_or_default());
            values.extend(self.scalar(name, value, leaf.ty));
        }
        values
    }

    /// Nothing if the run has left it unset.
    fn scalar(&mut self, name: String, value: Value, ty: TypeId) -> Option<Input> {
        let types = &self.path.program.types;
        let text = match (&types[ty], self.made(value)) {
            (&Type::Int(kind), Value::Known(bits)) => InputType::Int(kind).spell(bits),
            (&Type::Float(kind), Value::Known(bits)) if kind != FloatKind::LongDouble => {
                InputType::Float(kind).spell(bits)
            }
            (Type::Pointer(_), Value::NULL) => NULL.to_owned(),
            (Type::Pointer(_), Value::Pointer(pointer)) if self.path.state[pointer.object].is_alive() => {
                self.target(&name, pointer, types.element(ty)?)
            }
            _ => return None,
        };
        let mut listed = Input::new(name, text);
        listed.ty = types.name(ty);
        Some(listed)
    }

    /// A pointer input stands for what it became when it was first used.
    fn made(&self, value: Value) -> Value {
        match value {
            Value::Compound(id) if let Compound::Lazy(holder) = self.path.compound(id) => {
                self.read(holder, 0, 8)
            }
            _ => value,
        }
    }

    fn read(&self, object: ObjectId, offset: u64, size: u64) -> Value {
        self.path.assemble(&Vec::from_iter((offset..offset + size).map(|it| self.path.peek_byte(object, it))))
    }

    /// In terms of an earlier pointer into the same object, if there is one.
    fn target(&mut self, name: &str, pointer: Pointer, element: TypeId) -> String {
        let Some((earlier, base, ty)) = self.named.iter().find(|it| it.1.object == pointer.object) else {
            self.meet(name, pointer, element);
            return NOT_NULL.to_owned();
        };
        let [own, base] =
            [pointer, *base].map(|it| self.path.offset_of(it).known().unwrap_or_default() as i64);
        match (own - base, self.path.program.types.size(*ty).unwrap_or_default() as i64) {
            (0, _) => earlier.clone(),
            (distance, stride @ 1..) if distance % stride == 0 => {
                format!("&{earlier}[{}]", distance / stride)
            }
            (distance, _) => format!("(char *){earlier} + {distance}"),
        }
    }
}
