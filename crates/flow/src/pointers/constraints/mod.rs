//! What each instruction tells the points-to analysis.

mod failures;

use pathfold_ir::{
    Call, Callee, FunctionId, Initial, Op, Operand, Program, Returns, Role, Scalar, SlotId, Span, Storage,
    Type, TypeId,
};

use super::cells::Object;
use super::library::External;
use super::memory_ssa::is_in_union;
use super::points_to::{Holder, PointerId, Rule, Solver};
use super::{NullTests, Point, body};

/// What unknown code hands over: null, or a pointer to the outside, which stands for every leaked object too.
const WORLD: Holder = Holder::Anywhere(Object::Outside);

impl Solver<'_> {
    /// `is_library` if code that we can't see may call each function that is not static.
    pub(super) fn analyse(&mut self, entries: &[FunctionId], is_library: bool, malloc_may_fail: bool) {
        let program = self.program;
        let world = self.pointer(WORLD);
        for object in [Object::Null, Object::Outside] {
            let address = self.address(object, 0);
            self.edge(address, world);
        }
        let leaked = self.pointer(Holder::Leaked);
        self.rule(leaked, Rule::Escape);
        self.escaped.insert(Object::Outside);
        for held in [Object::Null, Object::Text] {
            self.store_address(held, 0, Object::Arguments, None);
        }
        self.escaped.insert(Object::Text);
        self.initialise_globals();
        self.has_opaque_calls = lacks_own_global(program);
        entries.iter().for_each(|&entry| self.enter_from_outside(entry));
        for function in program.functions.ids() {
            Point::all(program, function).for_each(|(point, op)| self.instruction(point, op));
        }
        self.solve();
        let mut tests = NullTests::new(program);
        // Each round can only resolve further calls.
        loop {
            let known: usize = self.callees.values().map(Vec::len).sum();
            if is_library || self.has_opaque_calls {
                let shared = program.globals.iter().filter(|(_, it)| it.name.is_some() && it.owner.is_none());
                shared.for_each(|(id, _)| self.store_address(Object::Global(id), 0, Object::Outside, None));
            }
            self.let_allocations_fail(&mut tests, malloc_may_fail);
            self.solve();
            if known == self.callees.values().map(Vec::len).sum() {
                return;
            }
        }
    }

    fn initialise_globals(&mut self) {
        for (id, global) in self.program.globals.iter() {
            let object = Object::of_global(self.program, id);
            self.address(object, 0);
            let Some(initial) = &global.initial else {
                self.store_address(object, 0, Object::Outside, None);
                continue;
            };
            let mut addresses = 0;
            for &(offset, ref initial) in initial {
                let (target, inside) = match *initial {
                    Initial::Global(target, inside) => {
                        (Object::of_global(self.program, target), inside as u64)
                    }
                    Initial::Function(function) => (Object::Function(function), 0),
                    Initial::Bytes(_) => continue,
                };
                addresses += 1;
                if object.holds_integer_at(self.program, offset) {
                    let (address, integers) = (self.address(target, inside), self.integers());
                    self.edge(address, integers);
                }
                self.store_address(target, inside, object, Some(offset));
            }
            if 8 * addresses < global.size {
                self.store_address(Object::Null, 0, object, None);
            }
        }
    }

    fn store_address(&mut self, target: Object, inside: u64, object: Object, offset: Option<u64>) {
        let address = self.address(target, inside);
        self.store(address, object, offset);
    }

    pub(super) fn escape(&mut self, object: Object) {
        if matches!(object, Object::Null | Object::Literal) || !self.escaped.insert(object) {
            return;
        }
        match object {
            Object::Function(function) => self.enter_from_outside(function),
            Object::Global(global) if self.program.globals[global].read_only => {
                self.connect(Holder::Everything(object), Holder::Leaked);
            }
            _ => {
                self.connect(Holder::Everything(object), Holder::Leaked);
                self.connect(WORLD, Holder::Anywhere(object));
            }
        }
    }

    fn enter_from_outside(&mut self, function: FunctionId) {
        let Some(body) = &self.program.functions[function].body else { return };
        self.escaped.insert(Object::Function(function));
        let is_main = self.program.functions[function].name == "main";
        for &slot in body.parameters.iter().chain(&body.variadic).chain(&body.result) {
            let Some(pointer) = self.slot(function, slot) else { continue };
            let given = if is_main { self.address(Object::Arguments, 0) } else { self.pointer(WORLD) };
            let is_returned = Some(slot) == body.result && self.is_pointer(body.slots[slot].ty);
            if is_returned {
                self.rule(pointer, Rule::Escape);
            }
            if !is_returned || self.program.types.scalar(self.program.signature(function).result).is_none() {
                self.edge(given, pointer);
            }
        }
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        !matches!(self.program.types[ty], Type::Int(_) | Type::Float(_))
    }

    fn slot(&mut self, function: FunctionId, slot: SlotId) -> Option<PointerId> {
        let about = &body(self.program, function).slots[slot];
        (about.storage == Storage::Object || self.is_pointer(about.ty))
            .then(|| self.pointer(Holder::Slot(function, slot)))
    }

    /// A number that is used as a pointer is null, or what some pointer was converted to.
    fn operand(&mut self, function: FunctionId, operand: Operand) -> PointerId {
        match operand {
            Operand::Slot(slot) => self.slot(function, slot).unwrap_or_else(|| self.integers()),
            Operand::Constant(0) => self.address(Object::Null, 0),
            Operand::Constant(_) => self.integers(),
            Operand::Global(global) => self.address(Object::of_global(self.program, global), 0),
            Operand::Function(function) => self.address(Object::Function(function), 0),
        }
    }

    fn integers(&mut self) -> PointerId {
        let integers = self.pointer(Holder::Integers);
        for object in [Object::Null, Object::Outside] {
            let address = self.address(object, 0);
            self.edge(address, integers);
        }
        integers
    }

    fn assign(&mut self, owner: FunctionId, to: SlotId, function: FunctionId, from: Operand) {
        if let Some(to) = self.slot(owner, to) {
            let from = self.operand(function, from);
            self.edge(from, to);
        }
    }

    fn derive(&mut self, function: FunctionId, to: SlotId, from: Operand, rule: impl Fn(PointerId) -> Rule) {
        if let Some(to) = self.slot(function, to) {
            let from = self.operand(function, from);
            self.rule(from, rule(to));
        }
    }

    fn instruction(&mut self, point: Point, op: &Op) {
        let function = point.function;
        match *op {
            Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Int { .. }, operand, .. } => {
                let (from, integers) = (self.operand(function, operand), self.integers());
                self.rule(from, Rule::Stray(integers));
            }
            Op::Offset { to, base, scale: -1 | 1, .. } => self.derive(function, to, base, Rule::Stray),
            Op::Copy { to, from }
            | Op::Convert { to, operand: from, .. }
            | Op::Widen { to, pointer: from, .. }
            | Op::Offset { to, base: from, .. } => self.assign(function, to, function, from),
            Op::Member { to, base, offset, ref array } => {
                let array = array.as_ref().map_or(0, |array| array.size);
                self.derive(function, to, base, |to| Rule::Member { to, offset, array });
            }
            Op::Load { ty: Scalar::Int { bits: 64, .. }, address, .. }
                if is_in_union(self.program, point, address) =>
            {
                let (address, integers) = (self.operand(function, address), self.integers());
                self.rule(address, Rule::Load(integers));
            }
            Op::Load { to, address, .. } => self.derive(function, to, address, Rule::Load),
            Op::Store { address, ty: Scalar::Pointer, value, .. } => {
                let (address, value) = (self.operand(function, address), self.operand(function, value));
                self.rule(address, Rule::Store(value));
            }
            Op::Store { address, ty: Scalar::Int { bits: 64, .. }, .. }
                if is_in_union(self.program, point, address) =>
            {
                let (address, integers) = (self.operand(function, address), self.integers());
                self.rule(address, Rule::Store(integers));
            }
            Op::Store { address, ty: Scalar::Int { bits: 8 | 64, .. }, value, .. }
                if is_through_pointer(self.program, point, address) =>
            {
                self.store_bytes(function, address, value);
            }
            Op::CopyBytes { target, source, size } => self.copy_between(function, target, source, Some(size)),
            Op::ZeroBytes { target, .. } => self.zero(function, target),
            Op::Create { slot, .. } => {
                let cell = self.cells.at(self.program, Object::Local(function, slot), Some(0), 0);
                self.connect(Holder::Address(cell), Holder::Slot(function, slot));
            }
            Op::Call(ref call) => match call.callee {
                Callee::Direct(callee) => self.call_object(point, Object::Function(callee)),
                Callee::Indirect(pointer) => {
                    let pointer = self.operand(function, pointer);
                    self.rule(pointer, Rule::Call(point));
                }
            },
            _ => {}
        }
    }

    /// A program may have its own `memset`, `memcpy` or `swap`, which moves pointers as bytes or words.
    fn store_bytes(&mut self, function: FunctionId, address: Operand, value: Operand) {
        let (body, types) = (body(self.program, function), &self.program.types);
        self.zero(function, address);
        let is_untyped =
            |it: &&SlotId| types.element(body.slots[**it].ty).is_some_and(|it| types[it] == Type::Void);
        for &source in body.parameters.iter().filter(is_untyped).filter(|_| matches!(value, Operand::Slot(_)))
        {
            for &target in body.parameters.iter().filter(is_untyped).filter(|&&it| it != source) {
                if self.byte_copies.insert((function, target, source)) {
                    self.copy_between(function, Operand::Slot(target), Operand::Slot(source), None);
                }
            }
        }
    }

    fn copy_between(&mut self, function: FunctionId, target: Operand, source: Operand, size: Option<u64>) {
        let (target, source) = (self.operand(function, target), self.operand(function, source));
        self.copy(target, source, size);
    }

    fn zero(&mut self, function: FunctionId, target: Operand) {
        let (target, null) = (self.operand(function, target), self.address(Object::Null, 0));
        self.rule(target, Rule::Scatter(null));
    }

    pub(super) fn call_object(&mut self, point: Point, object: Object) {
        let Some(call) = point.call(self.program) else { return };
        let callee = match object {
            Object::Function(callee) if can_call(self.program, call, callee) => callee,
            Object::Outside => return self.call_opaque(point.function, call),
            _ => return,
        };
        self.callees.entry(point).or_default().push(callee);
        match self.externals[callee] {
            None => self.call_body(point, call, callee),
            Some(external) => self.call_external(point, call, external),
        }
    }

    fn call_body(&mut self, point: Point, call: &Call, callee: FunctionId) {
        let (caller, body) = (point.function, body(self.program, callee));
        for (argument, &parameter) in call.arguments.iter().zip(&body.parameters) {
            self.assign(callee, parameter, caller, argument.value);
        }
        if let Some(slot) = body.variadic {
            let area = self.cells.at(self.program, Object::Variadic(callee), None, 0);
            self.connect(Holder::Address(area), Holder::Slot(callee, slot));
            for argument in call.arguments.iter().skip(body.parameters.len()) {
                let (value, area) =
                    (self.operand(caller, argument.value), self.pointer(Holder::Address(area)));
                match self.program.types[argument.ty] {
                    Type::Record(_) => self.copy(area, value, None),
                    _ => self.rule(area, Rule::Store(value)),
                }
            }
        }
        match (body.result, call.record, call.to) {
            (Some(result), Some(record), _) => self.assign(callee, result, caller, record),
            (Some(result), _, Some(to)) if self.wrappers.contains(&callee) => {
                self.derive_across(caller, to, callee, result);
                self.allocate_by_wrapper(point, call, to);
            }
            (Some(result), _, Some(to)) => self.assign(caller, to, callee, Operand::Slot(result)),
            _ => {}
        }
    }

    fn derive_across(&mut self, caller: FunctionId, to: SlotId, wrapper: FunctionId, result: SlotId) {
        if let Some((to, result)) = self.slot(caller, to).zip(self.slot(wrapper, result)) {
            self.rule(result, Rule::Unwrap(to));
        }
    }

    /// The block may be zeroed, or hold what a `void *` argument pointed to.
    fn allocate_by_wrapper(&mut self, point: Point, call: &Call, to: SlotId) {
        let (types, block) = (&self.program.types, self.address(Object::Heap(point), 0));
        self.store_address(Object::Null, 0, Object::Heap(point), None);
        for old in
            call.arguments.iter().filter(|it| types.element(it.ty).is_some_and(|it| types[it] == Type::Void))
        {
            let old = self.operand(point.function, old.value);
            self.copy(block, old, None);
        }
        if let Some(to) = self.slot(point.function, to) {
            self.edge(block, to);
        }
    }

    fn pointer_arguments(&mut self, caller: FunctionId, call: &Call) -> Vec<(usize, PointerId)> {
        let pointers: Vec<_> =
            call.arguments.iter().enumerate().filter(|(_, it)| self.is_pointer(it.ty)).collect();
        pointers.into_iter().map(|(index, it)| (index, self.operand(caller, it.value))).collect()
    }

    fn call_opaque(&mut self, caller: FunctionId, call: &Call) {
        self.has_opaque_calls = true;
        let world = self.pointer(WORLD);
        let record = call.record.map(|record| self.operand(caller, record));
        for pointer in self.pointer_arguments(caller, call).into_iter().map(|(_, it)| it).chain(record) {
            self.rule(pointer, Rule::Escape);
        }
        if let Some(to) = call.to.and_then(|to| self.slot(caller, to)) {
            self.edge(world, to);
        }
    }

    fn call_external(&mut self, point: Point, call: &Call, external: External) {
        let (caller, block) = (point.function, Object::Heap(point));
        let argument = |index: usize| call.arguments.get(index).map_or(Operand::Constant(0), |it| it.value);
        match external.role {
            Role::Opaque => return self.call_opaque(caller, call),
            Role::Copy => self.copy_between(caller, argument(0), argument(1), None),
            Role::Fill => {
                let filled = external.accesses(self.program, call).into_iter().filter(|it| it.writes);
                filled.for_each(|access| self.zero(caller, access.pointer));
            }
            Role::Reallocate => {
                let (new, old) = (self.address(block, 0), self.operand(caller, argument(0)));
                self.copy(new, old, None);
            }
            _ => {}
        }
        let result = match external.returns {
            Returns::First => self.operand(caller, argument(0)),
            Returns::Static => self.address(self.library_memory(call), 0),
            Returns::Resource => self.outside_or_null(point, self.library_memory(call)),
            Returns::Anything => self.made_by_library(point, call, external),
            Returns::Block | Returns::StackBlock => self.address(block, 0),
            Returns::ZeroedBlock => {
                self.store_address(Object::Null, 0, block, None);
                self.address(block, 0)
            }
        };
        if let Some(to) = call.to.and_then(|to| self.slot(caller, to)) {
            self.edge(result, to);
        }
    }

    /// What the result of a library function points to, unless that is the program's own.
    fn library_memory(&self, call: &Call) -> Object {
        let types = &self.program.types;
        let gives_pointers = types.element(call.result_ty).is_some_and(|it| self.is_pointer(it));
        if gives_pointers { Object::Outside } else { Object::Text }
    }

    fn outside_or_null(&mut self, point: Point, outside: Object) -> PointerId {
        // The call allocates nothing, so its block's contents are free to stand for this set.
        let made = self.pointer(Holder::Anywhere(Object::Heap(point)));
        for object in [Object::Null, outside] {
            let address = self.address(object, 0);
            self.edge(address, made);
        }
        made
    }

    /// Null, the library's own memory or a place in an argument, which the call may also store.
    fn made_by_library(&mut self, point: Point, call: &Call, external: External) -> PointerId {
        let is_unknown = external.stores_pointer_through(0);
        let made =
            self.outside_or_null(point, if is_unknown { Object::Outside } else { self.library_memory(call) });
        for (index, pointer) in self.pointer_arguments(point.function, call) {
            let types = &self.program.types;
            let holds_pointers = types.element(call.arguments[index].ty).is_none_or(|it| self.is_pointer(it));
            if index == 0 || is_unknown {
                self.rule(pointer, Rule::Stray(made));
            }
            if external.stores_pointer_through(index) && holds_pointers {
                self.rule(pointer, Rule::Scatter(made));
            }
        }
        made
    }
}

/// A pointer that an analysis has confused with another must not link functions that don't fit.
pub(super) fn can_call(program: &Program, call: &Call, callee: FunctionId) -> bool {
    let Some(body) = &program.functions[callee].body else { return true };
    matches!(call.callee, Callee::Direct(_))
        || body.variadic.is_some()
        || body.parameters.len() == call.arguments.len()
}

/// Whether the program uses a variable that is not a library's, and that none of its files defines.
pub(super) fn lacks_own_global(program: &Program) -> bool {
    program
        .globals
        .values()
        .any(|it| it.initial.is_none() && !program.is_built_in(it.span) && it.span != Span::default())
}

/// Whether an address is a pointer to integers, rather than that of a variable or of a member.
fn is_through_pointer(program: &Program, at: Point, mut address: Operand) -> bool {
    let body = body(program, at.function);
    for op in body.nodes[at.node].instrs[..at.instr as usize].iter().rev().map(|it| &it.op) {
        match *op {
            _ if op.result().map(Operand::Slot) != Some(address) => {}
            Op::Member { .. } => return false,
            Op::Offset { base, scale: 8, .. } => address = base,
            _ => break,
        }
    }
    let Operand::Slot(slot) = address else { return false };
    let (slot, types) = (&body.slots[slot], &program.types);
    slot.storage == Storage::Value
        && types.element(slot.ty).is_some_and(|it| matches!(types[it], Type::Int(_) | Type::Void))
}
