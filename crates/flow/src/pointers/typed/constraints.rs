//! What each instruction tells the analysis by types.

use pathfold_ir::{
    Call, Callee, FunctionId, Initial, Op, Operand, Program, Returns, Role, Scalar, SlotId, Span, Storage,
    Type, TypeId,
};

use super::layout::{Kinds, TEXT, Target};
use super::solver::{Holder, NodeId, Rule, Solver};
use crate::pointers::body;
use crate::pointers::constraints::{can_call, lacks_own_global};
use crate::{External, Point};

/// These call what they are given at once, or never while other code runs.
const KEEP_NO_CALLBACK: [&str; 8] =
    ["qsort", "qsort_r", "bsearch", "signal", "sigaction", "atexit", "pthread_create", "thrd_create"];

/// Whether a function without a body is a library's, which does not know the program's own types and variables.
pub(super) fn is_of_library(program: &Program, function: FunctionId) -> bool {
    let function = &program.functions[function];
    // What only a header of the machine declares has no place, and names with an underscore are the compiler's.
    program.is_built_in(function.span)
        || function.span == Span::default()
        || (function.is_undeclared && function.name.starts_with('_'))
}

/// Whether a library can follow the pointers in what this argument points to.
pub(super) fn is_understood(program: &Program, callee: FunctionId, call: &Call, index: usize) -> bool {
    let ty = program.signature(callee).parameters.get(index).unwrap_or(&call.arguments[index].ty);
    program
        .types
        .element(*ty)
        .is_none_or(|it| !matches!(program.types[it], Type::Void | Type::Int(_) | Type::Function(_)))
}

fn pointee(program: &Program, function: FunctionId, slot: SlotId) -> Option<TypeId> {
    let about = &body(program, function).slots[slot];
    match program.types[about.ty] {
        _ if about.storage == Storage::Object => Some(about.ty),
        Type::Pointer(target) => Some(target),
        Type::Int(_) | Type::Float(_) => None,
        _ => Some(about.ty),
    }
}

impl Solver<'_> {
    pub(super) fn analyse(&mut self, entries: &[FunctionId]) {
        let program = self.program;
        let [handed, kept, understood] =
            [Holder::Handed, Holder::Kept, Holder::Understood].map(|it| self.node(it));
        self.give(handed, Target::Library);
        self.rule(handed, Rule::Escape);
        self.rule(understood, Rule::Load(understood, None));
        [handed, kept].into_iter().for_each(|to| self.edge(understood, to));
        for (id, global) in program.globals.iter() {
            let own = self.layout.of_global(program, id);
            if global.initial.is_none() {
                let [place, held] = [own, Target::Library].map(|it| self.node(Holder::Just(it)));
                self.rule(place, Rule::Store(held, None));
            }
            for &(offset, ref initial) in global.initial.iter().flatten() {
                let held = match *initial {
                    Initial::Global(other, inside) => {
                        let start = self.layout.of_global(program, other);
                        self.within_array(start, inside as u64)
                    }
                    Initial::Function(function) => Target::Function(function),
                    Initial::Bytes(_) => continue,
                };
                let place = self.within_array(own, offset);
                let [place, held] = [place, held].map(|it| self.node(Holder::Just(it)));
                self.rule(place, Rule::Store(held, Some(8)));
            }
        }
        if self.is_library || lacks_own_global(program) {
            self.share_globals();
        }
        entries.iter().for_each(|&entry| self.enter_from_outside(entry));
        for function in program.functions.ids() {
            Point::all(program, function).for_each(|(point, op)| self.instruction(point, op));
        }
        self.solve();
        self.forget_touched();
    }

    fn within_array(&self, first: Target, offset: u64) -> Target {
        let Target::Inside(ty, _) = first else { return first };
        Target::Inside(
            ty,
            self.program.types.size(ty).and_then(|it| offset.checked_rem(it)).unwrap_or(offset),
        )
    }

    pub(super) fn enter_from_outside(&mut self, function: FunctionId) {
        let Some(body) =
            self.program.functions[function].body.as_ref().filter(|_| self.escaped.insert(function))
        else {
            return;
        };
        let is_main = self.program.functions[function].name == "main";
        for &slot in body.parameters.iter().filter(|_| !is_main) {
            self.receive(function, slot, self.is_library);
        }
        if let Some(result) = body.result.and_then(|it| self.operand(function, Operand::Slot(it))) {
            let to = self.node(if self.is_library { Holder::Understood } else { Holder::Handed });
            self.edge(result, to);
        }
    }

    /// The slot gets something from unknown code.
    fn receive(&mut self, function: FunctionId, slot: SlotId, is_foreign: bool) {
        if let Some(to) = self.inlet(function, slot) {
            let handed = self.node(Holder::Handed);
            self.edge(handed, to);
            if is_foreign {
                self.give(to, Target::Foreign);
            }
        }
    }

    /// What a slot points to whatever it is assigned: its own object, or the structure that its type names.
    fn fixed(&mut self, function: FunctionId, slot: SlotId) -> Option<Target> {
        let (program, ty) = (self.program, pointee(self.program, function, slot)?);
        match body(program, function).slots[slot].storage {
            Storage::Object => Some(self.layout.of_local(program, function, slot, ty)),
            Storage::Value => self.layout.of_type(program, ty).filter(|it| matches!(it, Target::Inside(..))),
        }
    }

    /// The node of a slot whose targets depend on what it is assigned.
    fn variable(&mut self, function: FunctionId, slot: SlotId) -> Option<NodeId> {
        pointee(self.program, function, slot)?;
        self.fixed(function, slot).is_none().then(|| self.node(Holder::Slot(function, slot)))
    }

    /// The same, behind a filter that keeps out what the slot's type can't point to.
    fn inlet(&mut self, function: FunctionId, slot: SlotId) -> Option<NodeId> {
        let (to, types) = (self.variable(function, slot)?, &self.program.types);
        let pointee = pointee(self.program, function, slot)?;
        let rule = match (&types[pointee], types.scalar(pointee)) {
            (Type::Function(_), _) => Rule::Callable(to),
            (_, Some(scalar)) if scalar.size() > 1 => Rule::Narrow(to, Kinds::of(scalar)),
            _ => return Some(to),
        };
        let is_new = !self.has_node(Holder::Mixed(function, slot));
        let inlet = self.node(Holder::Mixed(function, slot));
        if is_new {
            self.rule(inlet, rule);
            self.take_at_its_word(function, slot);
        }
        Some(inlet)
    }

    /// Nothing for a number.
    pub(super) fn operand(&mut self, function: FunctionId, operand: Operand) -> Option<NodeId> {
        let holder = match operand {
            Operand::Slot(slot) => {
                pointee(self.program, function, slot)?;
                self.fixed(function, slot).map_or(Holder::Slot(function, slot), Holder::Just)
            }
            Operand::Global(global) => Holder::Just(self.layout.of_global(self.program, global)),
            Operand::Function(function) => Holder::Just(Target::Function(function)),
            Operand::Constant(_) => return None,
        };
        Some(self.node(holder))
    }

    /// The slot may point to an array of its type, such as a block.
    fn take_at_its_word(&mut self, function: FunctionId, slot: SlotId) {
        let target =
            pointee(self.program, function, slot).and_then(|it| self.layout.of_type(self.program, it));
        if let Some((node, target)) = self.variable(function, slot).zip(target) {
            self.give(node, target);
        }
    }

    fn assign(&mut self, owner: FunctionId, to: SlotId, function: FunctionId, from: Operand) {
        let Some(source) = self.operand(function, from) else { return };
        let is_void = matches!(from, Operand::Slot(it) if pointee(self.program, function, it).is_some_and(|it| self.program.types[it] == Type::Void));
        if let Some(to) = if is_void { self.inlet(owner, to) } else { self.variable(owner, to) } {
            self.edge(source, to);
        }
    }

    /// The same where the types may differ.
    fn cast(&mut self, owner: FunctionId, to: SlotId, function: FunctionId, from: Operand) {
        let program = self.program;
        self.assign(owner, to, function, from);
        let new = pointee(program, owner, to).and_then(|it| self.layout.of_type(program, it));
        let Some(new) = new.filter(|_| self.operand(function, from).is_some()) else { return };
        let old = if let Operand::Slot(slot) = from { pointee(program, function, slot) } else { None };
        let old = old.and_then(|it| self.layout.of_type(program, it));
        match (old, new) {
            _ if old == Some(new) || new == Target::Untyped => {}
            // What is then written through the old pointer is seen through the new one.
            (Some(Target::Untyped), _) => {
                if let Operand::Slot(slot) = from
                    && let Some(source) = self.variable(function, slot)
                {
                    self.give(source, new);
                }
            }
            (Some(old), Target::Inside(record, _)) => self.layout.overlay(program, old, record),
            _ => self.take_at_its_word(owner, to),
        }
    }

    fn derive(&mut self, function: FunctionId, to: SlotId, from: Operand, rule: impl Fn(NodeId) -> Rule) {
        if let Some((to, from)) = self.variable(function, to).zip(self.operand(function, from)) {
            self.rule(from, rule(to));
        }
    }

    fn instruction(&mut self, point: Point, op: &Op) {
        let function = point.function;
        match *op {
            Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Int { .. }, operand, .. } => {
                let to = self.node(Holder::Integers);
                self.operand(function, operand)
                    .into_iter()
                    .for_each(|it| self.rule(it, Rule::Index { to, scale: 1 }));
            }
            Op::Convert { to, from_ty: Scalar::Int { .. }, to_ty: Scalar::Pointer, .. } => {
                let integers = self.node(Holder::Integers);
                self.inlet(function, to).into_iter().for_each(|to| self.edge(integers, to));
                self.take_at_its_word(function, to);
            }
            Op::Copy { to, from }
            | Op::Convert { to, operand: from, .. }
            | Op::Widen { to, pointer: from, .. } => {
                self.cast(function, to, function, from);
            }
            Op::Offset { to, base, scale, .. } => {
                self.derive(function, to, base, |to| Rule::Index { to, scale: scale.unsigned_abs() });
            }
            Op::Member { to, base, offset, ref array } => {
                self.derive(function, to, base, |to| Rule::Member { to, offset, is_array: array.is_some() });
            }
            Op::Load { to, address, .. } => {
                if let Some((to, address)) = self.inlet(function, to).zip(self.operand(function, address)) {
                    self.rule(address, Rule::Load(to, Some(8)));
                }
                self.take_at_its_word(function, to);
                if self.is_library {
                    self.receive(function, to, true);
                }
            }
            Op::Store { address, ty: Scalar::Pointer, value, .. } => {
                if let Some((address, value)) =
                    self.operand(function, address).zip(self.operand(function, value))
                {
                    self.rule(address, Rule::Store(value, Some(8)));
                }
            }
            Op::Call(ref call) => {
                call.to.into_iter().for_each(|to| self.take_at_its_word(function, to));
                match call.callee {
                    Callee::Direct(callee) => self.call_target(point, Target::Function(callee)),
                    Callee::Indirect(pointer) => {
                        self.operand(function, pointer)
                            .into_iter()
                            .for_each(|it| self.rule(it, Rule::Call(point)));
                    }
                }
            }
            _ => {}
        }
    }

    /// What a structure holds stays with its members, wherever it is copied. Only a bare pointer changes its place.
    fn copy(&mut self, point: Point, target: Operand, source: Operand) {
        let [target, source] = [target, source].map(|it| self.operand(point.function, it));
        if let Some((target, source)) = target.zip(source).filter(|_| target != source) {
            let carried = self.node(Holder::Copy(point));
            self.rule(source, Rule::Load(carried, Some(8)));
            self.rule(target, Rule::Store(carried, Some(8)));
        }
    }

    pub(super) fn call_target(&mut self, point: Point, target: Target) {
        let (program, caller) = (self.program, point.function);
        let Some(call) = point.call(program) else { return };
        let callee = match target {
            Target::Function(callee) if can_call(program, call, callee) => callee,
            Target::Library | Target::Foreign if self.open_calls.insert(point) => {
                return self.call_unknown(caller, call, None);
            }
            _ => return,
        };
        self.callees.entry(point).or_default().push(callee);
        let Some(body) = &program.functions[callee].body else {
            return self.externals[callee]
                .into_iter()
                .for_each(|it| self.call_external(point, call, callee, it));
        };
        for (argument, &parameter) in call.arguments.iter().zip(&body.parameters) {
            self.cast(callee, parameter, caller, argument.value);
        }
        if let Some(list) = body.variadic.and_then(|it| self.variable(callee, it)) {
            self.give(list, Target::Untyped);
            for argument in call.arguments.iter().skip(body.parameters.len()) {
                let value = self.operand(caller, argument.value);
                value.into_iter().for_each(|it| self.rule(list, Rule::Store(it, Some(8))));
            }
        }
        if let Some((result, to)) = body.result.zip(call.to) {
            self.assign(caller, to, callee, Operand::Slot(result));
        }
    }

    /// `library` is the callee, if it is a library's.
    fn call_unknown(&mut self, caller: FunctionId, call: &Call, library: Option<FunctionId>) {
        let program = self.program;
        let keeps = library.is_none_or(|it| !KEEP_NO_CALLBACK.contains(&&*program.functions[it].name));
        let [handed, kept, understood] =
            [Holder::Handed, Holder::Kept, Holder::Understood].map(|it| self.node(it));
        for (index, argument) in call.arguments.iter().enumerate() {
            let Some(given) = self.operand(caller, argument.value) else { continue };
            match (library.is_none_or(|it| is_understood(program, it, call, index)), keeps) {
                (true, true) => self.edge(given, understood),
                (true, false) => self.rule(given, Rule::Load(handed, None)),
                (false, true) => [handed, kept].into_iter().for_each(|to| self.edge(given, to)),
                (false, false) => self.edge(given, handed),
            }
        }
        if library.is_some_and(|it| program.functions[it].name.ends_with("scanf")) {
            let lists = self.node(Holder::Just(Target::Untyped));
            self.rule(lists, Rule::Load(understood, Some(8)));
        }
        if library.is_none() {
            self.share_globals();
        }
        call.to.into_iter().for_each(|to| self.receive(caller, to, library.is_none()));
    }

    /// The program's own code that we can't see may follow, and change, the pointers in its globals.
    fn share_globals(&mut self) {
        let (program, understood) = (self.program, self.node(Holder::Understood));
        if self.targets_of(understood).any(|it| it == Target::Foreign) {
            return;
        }
        self.give(understood, Target::Foreign);
        self.rule(understood, Rule::Store(understood, None));
        for (id, global) in program.globals.iter().filter(|it| it.1.name.is_some() && it.1.owner.is_none()) {
            let target = self.layout.of_global(program, id);
            let node = self.node(Holder::Just(target));
            if global.read_only {
                self.rule(node, Rule::Load(understood, None))
            } else {
                self.edge(node, understood)
            }
        }
    }

    fn call_external(&mut self, point: Point, call: &Call, callee: FunctionId, external: External) {
        let (program, caller) = (self.program, point.function);
        let argument = |index: usize| call.arguments.get(index).map_or(Operand::Constant(0), |it| it.value);
        let points_into_first = || {
            let first = call.arguments.first().and_then(|it| program.types.element(it.ty));
            first.is_some_and(|it| !matches!(program.types[it], Type::Record(_)))
        };
        match (external.role, external.returns, call.to) {
            (Role::Opaque, ..) => {
                return self.call_unknown(
                    caller,
                    call,
                    Some(callee).filter(|&it| is_of_library(program, it)),
                );
            }
            (_, Returns::First, Some(to)) => self.assign(caller, to, caller, argument(0)),
            (_, Returns::Anything | Returns::Static | Returns::Resource, Some(to)) => {
                if external.returns == Returns::Anything && points_into_first() {
                    self.derive(caller, to, argument(0), |to| Rule::Index { to, scale: 1 });
                }
                let is_text = pointee(program, caller, to).and_then(|it| self.layout.of_type(program, it))
                    == Some(TEXT);
                self.variable(caller, to)
                    .filter(|_| !is_text)
                    .into_iter()
                    .for_each(|it| self.give(it, Target::Library));
            }
            _ => {}
        }
        if external.role == Role::Copy {
            self.copy(point, argument(0), argument(1));
        }
    }
}
