//! Putting two programs into one, in which they share nothing but types.

use pathfold_ir::{
    Body, Call, Callee, DeclaredExtent, FileId, Function, FunctionId, Global, GlobalId, Id, Initial, Instr,
    Op, Operand, Program, RecordId, Span, Terminator, Type, TypeId, Types,
};

/// The reference keeps its ids. Gives what is added to those of the submission's functions.
pub(crate) fn join(reference: &Program, submission: &Program) -> (Program, u32) {
    let mut both = reference.clone();
    let shift = |count: usize| count as u32;
    let mut moving = Moving {
        from: &submission.types,
        records: twin_records(&reference.types, &submission.types),
        types: &mut both.types,
        files: Some(shift(reference.sources.len())),
        functions: shift(reference.functions.len()),
        globals: shift(reference.globals.len()),
    };
    moving.add_records();
    let (functions, globals) = moving.all(submission);
    functions.into_iter().for_each(|it| _ = both.functions.push(it));
    globals.into_iter().for_each(|it| _ = both.globals.push(it));
    submission.sources.values().for_each(|it| _ = both.sources.push(it.clone()));
    (both, shift(reference.functions.len()))
}

/// Whether they are one program, but for layout, comments and the names of variables and of their own functions.
pub(crate) fn are_alike(reference: &Program, submission: &Program) -> bool {
    let shape = |program: &Program| {
        let mut types = Types::default();
        let records = vec![None; program.types.records.len()];
        let mut moving = Moving {
            from: &program.types,
            records,
            types: &mut types,
            files: None,
            functions: 0,
            globals: 0,
        };
        moving.add_records();
        format!("{:?} {types:?}", moving.all(program), types = moving.types)
    };
    let size = |it: &Program| {
        Vec::from_iter(it.functions.values().map(|it| it.body.as_ref().map(|it| it.nodes.len())))
    };
    size(reference) == size(submission) && shape(reference) == shape(submission)
}

/// For each of the submission's structures, the reference's with the same name and members.
fn twin_records(reference: &Types, submission: &Types) -> Vec<Option<RecordId>> {
    let named = |name: &str| reference.records.iter().find(|it| it.1.name == name).map(|it| it.0);
    let mut twins = Vec::from_iter(submission.records.values().map(|it| named(&it.name)));
    let is_twin = |twins: &[Option<RecordId>], own: RecordId, other: RecordId| {
        let (own, other) = (&submission.records[own], &reference.records[other]);
        (own.is_union, own.size, own.fields.len()) == (other.is_union, other.size, other.fields.len())
            && own.fields.iter().zip(&other.fields).all(|(a, b)| {
                (&a.name, a.offset, a.bits) == (&b.name, b.offset, b.bits)
                    && is_same_type((submission, a.ty), (reference, b.ty), twins)
            })
    };
    while let Some(odd) =
        submission.records.ids().find(|&own| twins[own.index()].is_some_and(|it| !is_twin(&twins, own, it)))
    {
        twins[odd.index()] = None;
    }
    twins
}

fn is_same_type(
    (own, a): (&Types, TypeId),
    (other, b): (&Types, TypeId),
    twins: &[Option<RecordId>],
) -> bool {
    match (&own[a], &other[b]) {
        (&Type::Pointer(a), &Type::Pointer(b)) => is_same_type((own, a), (other, b), twins),
        (&Type::Array(a, n), &Type::Array(b, m)) => n == m && is_same_type((own, a), (other, b), twins),
        (&Type::Record(a), &Type::Record(b)) => twins[a.index()] == Some(b),
        (Type::Function(_), Type::Function(_)) => own.name(a) == other.name(b),
        (a, b) => a == b,
    }
}

/// Gives the parts of one program the ids that they have in another. Each part is taken apart in full, so that a new
/// field does not compile until it is moved too.
struct Moving<'a> {
    from: &'a Types,
    records: Vec<Option<RecordId>>,
    types: &'a mut Types,
    /// Without it, places and names are erased.
    files: Option<u32>,
    functions: u32,
    globals: u32,
}

impl Moving<'_> {
    fn add_records(&mut self) {
        let new = Vec::from_iter(self.from.records.ids().filter(|it| self.records[it.index()].is_none()));
        for &id in &new {
            self.records[id.index()] = Some(self.types.records.push(self.from.records[id].clone()));
        }
        for id in new {
            let mut fields = self.from.records[id].fields.clone();
            fields.iter_mut().for_each(|field| self.ty(&mut field.ty));
            let own = self.record(id);
            self.types.records[own].fields = fields;
        }
    }

    fn record(&self, id: RecordId) -> RecordId {
        self.records[id.index()].expect("each record has been added")
    }

    fn all(&mut self, program: &Program) -> (Vec<Function>, Vec<Global>) {
        let functions = program.functions.values().map(|it| self.function(it.clone(), program)).collect();
        (functions, program.globals.values().map(|it| self.global(it.clone())).collect())
    }

    fn ty(&mut self, id: &mut TypeId) {
        let mut ty = self.from[*id].clone();
        match &mut ty {
            Type::Void | Type::Int(_) | Type::Float(_) => {}
            Type::Pointer(inner) | Type::Array(inner, _) => self.ty(inner),
            Type::Record(record) => *record = self.record(*record),
            Type::Function(it) => it.parameters.iter_mut().chain([&mut it.result]).for_each(|it| self.ty(it)),
        }
        *id = self.types.intern(ty);
    }

    fn span(&self, span: &mut Span) {
        *span = self
            .files
            .map_or_else(Span::default, |files| Span { file: FileId(span.file.0 + files), ..*span });
    }

    fn name<T: Default>(&self, name: &mut T) {
        if self.files.is_none() {
            *name = T::default();
        }
    }

    fn function_id(&self, id: &mut FunctionId) {
        id.0 += self.functions;
    }

    fn global_id(&self, id: &mut GlobalId) {
        id.0 += self.globals;
    }

    fn function(&mut self, mut function: Function, program: &Program) -> Function {
        let Function { name, ty, span, is_static: _, never_returns: _, is_undeclared: _, body } =
            &mut function;
        if body.is_some()
            && !program.is_built_in(*span)
            && !pathfold_ir::is_error_call(name)
            && name != "main"
        {
            self.name(name);
        }
        self.ty(ty);
        self.span(span);
        body.iter_mut().for_each(|body| self.body(body));
        function
    }

    fn global(&mut self, mut global: Global) -> Global {
        let Global { name, ty, size: _, span, owner, read_only: _, initial } = &mut global;
        name.iter_mut().filter(|_| initial.is_some()).for_each(|name| self.name(name));
        self.ty(ty);
        self.span(span);
        owner.iter_mut().for_each(|owner| self.function_id(owner));
        for (_, initial) in initial.iter_mut().flatten() {
            match initial {
                Initial::Bytes(_) => {}
                Initial::Global(id, _) => self.global_id(id),
                Initial::Function(id) => self.function_id(id),
            }
        }
        global
    }

    fn body(&mut self, body: &mut Body) {
        let Body {
            span,
            slots,
            parameters: _,
            extents,
            row_extents,
            variadic: _,
            result: _,
            frame_size: _,
            nodes,
            start: _,
            exit: _,
            invariants: _,
            clauses,
            volatile_accesses,
        } = body;
        let extents = extents.iter_mut().flatten().chain(row_extents.iter_mut().flatten());
        let stated =
            extents.filter_map(|it| if let DeclaredExtent::Stated(span) = it { Some(span) } else { None });
        let clauses = clauses.iter_mut().map(|it| &mut it.span);
        stated.chain(clauses).chain(volatile_accesses).chain([span]).for_each(|span| self.span(span));
        for slot in slots.values_mut() {
            self.name(&mut slot.name);
            self.ty(&mut slot.ty);
            self.span(&mut slot.span);
            self.span(&mut slot.scope);
        }
        for node in nodes.values_mut() {
            self.span(&mut node.span);
            for Instr { op, span, caret } in &mut node.instrs {
                self.span(span);
                self.name(caret);
                self.op(op);
            }
            match &mut node.terminator {
                Terminator::Jump(_) | Terminator::Return => {}
                Terminator::Branch { condition, .. } => {
                    self.operands([&mut condition.left, &mut condition.right])
                }
                Terminator::Switch { value, .. } => self.operands([value]),
            }
        }
    }

    fn operands<'o>(&self, operands: impl IntoIterator<Item = &'o mut Operand>) {
        for operand in operands {
            match operand {
                Operand::Slot(_) | Operand::Constant(_) => {}
                Operand::Global(id) => self.global_id(id),
                Operand::Function(id) => self.function_id(id),
            }
        }
    }

    fn op(&mut self, op: &mut Op) {
        match op {
            Op::Copy { from: only, .. }
            | Op::Unary { operand: only, .. }
            | Op::Convert { operand: only, .. }
            | Op::Widen { pointer: only, .. }
            | Op::CheckIndex { index: only, .. }
            | Op::Invariant { holds: only }
            | Op::Load { address: only, .. }
            | Op::ZeroBytes { target: only, .. }
            | Op::Create { size: only, .. } => self.operands([only]),
            Op::Arithmetic { left, right, .. }
            | Op::Shift { value: left, count: right, .. }
            | Op::Compare { condition: pathfold_ir::Condition { left, right, .. }, .. }
            | Op::Offset { base: left, index: right, .. }
            | Op::Distance { left, right, .. }
            | Op::SpanRows { count: left, size: right, .. }
            | Op::Store { address: left, value: right, .. }
            | Op::CopyBytes { target: left, source: right, .. } => self.operands([left, right]),
            Op::Member { base, array, .. } => {
                self.operands([base]);
                if let Some(array) = array {
                    self.name(&mut array.name);
                    self.ty(&mut array.ty);
                }
            }
            Op::CheckPointer { pointer, target, through, .. } => {
                self.operands([pointer]);
                through.iter_mut().chain([target]).for_each(|ty| self.ty(ty));
            }
            Op::CheckSequenced { address, clash, .. } => {
                self.operands([address]);
                self.name(clash);
            }
            Op::CheckList { list, wanted } => {
                self.operands([list]);
                wanted.iter_mut().for_each(|ty| self.ty(ty));
            }
            Op::Call(call) => self.call(call),
            Op::LongDouble { .. }
            | Op::Meet { .. }
            | Op::Turn { .. }
            | Op::Unset { .. }
            | Op::SetReadOnly { .. }
            | Op::Destroy { .. }
            | Op::NoResult
            | Op::Unsupported(_) => {}
        }
    }

    fn call(&mut self, Call { callee, callee_ty, arguments, result_ty, to: _, record }: &mut Call) {
        match callee {
            Callee::Direct(id) => self.function_id(id),
            Callee::Indirect(pointer) => self.operands([pointer]),
        }
        self.ty(callee_ty);
        self.ty(result_ty);
        self.operands(record);
        for argument in arguments {
            self.operands([&mut argument.value]);
            self.ty(&mut argument.ty);
            self.span(&mut argument.span);
        }
    }
}
