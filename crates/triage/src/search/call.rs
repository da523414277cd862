//! Calls in a lazy search: entering them, skipping them by their summaries, and the library's.

use pathfold_exec::{Notice, Step};
use pathfold_flow::{External, Incoming, Object, Slice, Use};
use pathfold_ir::{Body, Call, Callee, FunctionId, Op, Operand, Returns, Role, Scalar};
use pathfold_state::{Alias, Byte, Origin, Value, Word};
use pathfold_wire::Calls;

use super::Tracer;
use super::lazy::{Bytes, Reference};
use super::notes::Note;
use super::plan::Nodes;
use crate::Fault;

/// How deep calls are entered that do not lead to the sink.
const DEEPEST_DETOUR: usize = 8;

impl<'p> Tracer<'_, 'p> {
    pub(super) fn call_lazily(&mut self, call: &'p Call) -> Step {
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let callee = self.callee(call)?;
        let body = callee.and_then(|callee| self.program.functions[callee].body.as_ref());
        let result = match (callee, body, callee.and_then(|callee| self.plan.facts.external(callee))) {
            (Some(callee), Some(body), _) if self.enters(callee, &arguments) => {
                return self.enter_lazily(callee, body, call, &arguments);
            }
            (Some(callee), ..) if !self.plan.facts.may_return(callee) => {
                return self
                    .machine
                    .drop_path(format!("{} does not return", self.program.functions[callee].name));
            }
            (Some(callee), Some(_), _) => self.skip(callee, call, &arguments)?,
            (_, _, Some(external)) if external.role != Role::Opaque => {
                let result = self.call_library(external, call, &arguments)?;
                self.watch_library(external, call, result)?
            }
            _ => {
                self.take_note(Note::Opaque);
                arguments.iter().for_each(|&it| self.let_go(it));
                self.expose_arguments(call, &arguments);
                self.forget(&self.stretch(Nodes::Node(self.state.at().node)).effects);
                Value::Unknown
            }
        };
        if let Some(to) = call.to {
            self.assign(to, result);
        }
        Ok(())
    }

    /// Nothing if it may be one of several.
    fn callee(&mut self, call: &Call) -> Step<Option<FunctionId>> {
        let pointer = match call.callee {
            Callee::Direct(function) => return Ok(Some(function)),
            Callee::Indirect(pointer) => self.operand(pointer),
        };
        if let Some(Origin::Function(function)) =
            self.dereference(pointer)?.map(|it| &self.state[it.object].origin)
        {
            return Ok(Some(*function));
        }
        let (point, facts) = (self.point(), &self.plan.facts);
        let is_opaque = point.get(self.program).is_some_and(|instr| facts.is_opaque(point, &instr.op));
        if let (&[only], false) = (facts.callees(point), is_opaque) {
            return Ok(Some(only));
        }
        let next = self.plan.level(&self.state).and_then(|level| self.plan.next_in_chain(level));
        let is_on_way = |&&it: &&FunctionId| Some(it) == next || self.leads_to_origin(it);
        let Some(&next) = facts.callees(point).iter().find(is_on_way) else { return Ok(None) };
        let sides = [(&*self.program.functions[next].name, Word::TRUE), ("another function", Word::TRUE)];
        Ok((self.outcome(&sides)? == 0).then_some(next))
    }

    fn enters(&mut self, callee: FunctionId, arguments: &[Value]) -> bool {
        let (level, point) = (self.plan.level(&self.state), self.point());
        if level.is_some_and(|level| self.plan.next_in_chain(level) == Some(callee))
            || self.leads_to_origin(callee)
        {
            return true;
        }
        let is_too_deep =
            self.state.at().depth as usize >= self.plan.frames_on_route(&self.state) + DEEPEST_DETOUR;
        if is_too_deep
            || !self.plan.facts.may_return(callee)
            || self.state.frames().any(|it| it.function == callee)
        {
            return false;
        }
        let is_at_stake = Slice::can_afford(&self.plan.facts, callee)
            && (self.is_disturbed_by_call(callee, arguments)
                || self.may_be_displaced_by(self.plan.facts.effects(callee))
                || self.may_crash_in_call(callee, arguments));
        match self.plan.options.calls {
            Calls::Enter => true,
            Calls::Summarize => false,
            _ if is_at_stake => true,
            _ => *self.plan.entered.get((level, point, callee), || {
                let within = self.plan.relevance(level, point.function);
                self.plan.slice.is_worth_entering(
                    &self.plan.facts,
                    point,
                    callee,
                    &within,
                    &self.plan.summary(callee),
                )
            }),
        }
    }

    /// Whether a trace must not pass over a use of its null pointer, at which a run would crash.
    pub(super) fn minds_crashes(&self) -> bool {
        self.plan.target.fault == Fault::Null
    }

    /// Whether it is null, or comes from a call that can really give null and has not been tested.
    pub(super) fn may_be_the_null(&mut self, value: Value) -> bool {
        match self.sides_of(value) {
            (Word::FALSE, _) => false,
            (_, None) => true,
            (is_null, Some(target)) => {
                self.state.header(target.object).alias.may_fail && self.range(is_null).1 != 0
            }
        }
    }

    fn may_crash_in_call(&mut self, callee: FunctionId, arguments: &[Value]) -> bool {
        let parameters = self.program.functions[callee].body.iter().flat_map(|it| &it.parameters);
        self.minds_crashes() && {
            let (used, may_refuse) =
                (self.plan.facts.used(Use::Dereference, callee), self.plan.facts.may_refuse(callee));
            parameters
                .zip(arguments)
                .any(|(&slot, &value)| (used.has(slot) || may_refuse) && self.may_be_the_null(value))
        }
    }

    fn enter_lazily(
        &mut self,
        function: FunctionId,
        body: &'p Body,
        call: &Call,
        arguments: &[Value],
    ) -> Step {
        let types = &self.program.types;
        let is_as_declared = |index: usize| {
            let declared = body.parameters.get(index).map(|&slot| types.scalar(body.slots[slot].ty));
            let shape = |ty: Option<Scalar>| ty.unwrap_or(Scalar::Pointer);
            declared.map(shape) == Some(shape(types.scalar(call.arguments[index].ty)))
        };
        let (passed, lost): (Vec<_>, Vec<_>) = (0..arguments.len()).partition(|&index| is_as_declared(index));
        for index in lost {
            self.let_go(arguments[index]);
            self.expose(arguments[index]);
        }
        let record = call.record.map_or(Value::Unknown, |record| self.operand(record));
        self.end_attempt();
        self.enter_function(function, body);
        body.parameters.iter().chain(&body.variadic).for_each(|&slot| self.assign(slot, Value::Unknown));
        passed.into_iter().for_each(|index| self.assign(body.parameters[index], arguments[index]));
        body.result.into_iter().for_each(|slot| self.assign(slot, record));
        Ok(())
    }

    fn expose_arguments(&mut self, call: &Call, arguments: &[Value]) {
        let record = call.record.map(|record| self.operand(record));
        arguments.iter().chain(&record).for_each(|&value| self.expose(value));
    }

    /// Unlike the paper's rule, this also forgets what the callee may write or free besides.
    fn skip(&mut self, callee: FunctionId, call: &Call, arguments: &[Value]) -> Step<Value> {
        let summary = self.plan.summary(callee);
        if self.is_disturbed_by_call(callee, arguments) {
            self.lose_sight();
        }
        let result = summary.result.as_ref().map(|it| self.incoming(it, arguments)).transpose()?;
        let mut stores = Vec::new();
        for (point, target, value) in &summary.stores {
            if let Some(&Op::Store { address, .. }) = point.get(self.program).map(|instr| &instr.op) {
                let site = Reference { function: callee, pointer: address, size: Some(8) };
                stores.push((site, self.incoming(target, arguments)?, self.incoming(value, arguments)?));
            }
        }
        self.expose_arguments(call, arguments);
        self.forget(self.plan.facts.effects(callee));
        for (site, target, value) in stores {
            self.store_lazily(site, target, 8, value)?;
        }
        self.take_note(Note::Skipped(callee));
        let skipped = &mut self.plan.evidence.borrow_mut().skipped;
        if !skipped.contains(&callee) {
            skipped.push(callee);
        }
        let is_summarised = result.is_some() || !summary.stores.is_empty();
        self.notice(Notice::Skipped(callee, is_summarised));
        let is_as_expected = self.program.signature(callee).result == call.result_ty;
        Ok(result.filter(|_| is_as_expected).unwrap_or(Value::Unknown))
    }

    fn incoming(&mut self, incoming: &Incoming, arguments: &[Value]) -> Step<Value> {
        match incoming {
            Incoming::Fixed(operand) => Ok(self.operand(*operand)),
            Incoming::Argument(index) => Ok(arguments.get(*index).copied().unwrap_or(Value::Unknown)),
            Incoming::Member(base, offset) => {
                self.incoming(base, arguments).map(|it| self.shifted(it, Word::size(*offset)))
            }
            Incoming::Content(pointer, load) => {
                let Some(&Op::Load { to, ty, address, .. }) = load.get(self.program).map(|instr| &instr.op)
                else {
                    return Ok(Value::Unknown);
                };
                let site = Reference { function: load.function, pointer: address, size: Some(ty.size()) };
                let pointer = self.incoming(pointer, arguments)?;
                self.load_lazily(site, pointer, ty, to)
            }
        }
    }

    fn call_library(&mut self, external: External, call: &Call, arguments: &[Value]) -> Step<Value> {
        let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::Unknown);
        let first = call.arguments.first().map_or(Operand::Constant(0), |it| it.value);
        let accesses = external.accesses(self.program, call);
        for access in accesses.iter().filter(|it| it.is_required && !external.may_touch_nothing) {
            let pointer = self.operand(access.pointer);
            self.dereference(pointer)?;
        }
        self.forget_librarys_own();
        if self.fails_to_read(external, &accesses)? {
            return self.failure(call);
        }
        for access in accesses.into_iter().filter(|it| it.writes) {
            let (site, target) = (
                Reference { function: self.point().function, pointer: access.pointer, size: None },
                self.operand(access.pointer),
            );
            let (bytes, size) = match (external.role, argument(1), argument(2)) {
                (Role::Copy, source, Value::Known(size)) if external.counts_bytes => {
                    (Bytes::From(self.sides_of(source).1), Some(size))
                }
                (Role::Fill, Value::Known(0), Value::Known(size)) if external.counts_bytes => {
                    (Bytes::Zero, Some(size))
                }
                _ => (Bytes::From(None), None),
            };
            if self.sides_of(target).0 != Word::TRUE {
                self.overwrite(site, self.sides_of(target).1, size, bytes)?;
            }
        }
        match external.role {
            Role::Free => self.free_lazily(first),
            Role::Reallocate => {
                let may_fail = Word::truth(self.plan.facts.may_fail(self.point()));
                let size = self.as_number(argument(1), 64).filter(|_| argument(1) != Value::Unset);
                let is_empty = self.and(may_fail, size.map_or(Word::TRUE, |it| self.is(it.bits, 0)));
                let sides =
                    [("succeeds", Word::TRUE), ("fails", may_fail), ("frees, as the size is 0", is_empty)];
                let side = self.outcome(&sides)?;
                if side != 1 {
                    self.free_lazily(first);
                }
                return if side == 0 {
                    self.allocate_lazily(false, call, arguments.get(1..).unwrap_or_default())
                } else {
                    Ok(Value::NULL)
                };
            }
            Role::Assume => self.assume_argument(argument(0))?,
            Role::SetJump => return self.set_jump_lazily(external),
            Role::Plain if external.returns == Returns::Anything => self.expose_arguments(call, arguments),
            _ => {}
        }
        self.library_result(external.returns, call, arguments)
    }

    fn library_result(&mut self, returns: Returns, call: &Call, arguments: &[Value]) -> Step<Value> {
        let first = arguments.first().copied().unwrap_or(Value::Unknown);
        match (returns, call.to) {
            (Returns::First, _) => Ok(first),
            (Returns::Block | Returns::ZeroedBlock | Returns::StackBlock, _) => {
                let block = self.allocate_lazily(
                    returns == Returns::ZeroedBlock,
                    call,
                    match returns {
                        Returns::ZeroedBlock => arguments,
                        _ if arguments.len() == 1 => arguments,
                        _ => &[],
                    },
                )?;
                let is_filled = returns == Returns::ZeroedBlock || self.sides_of(first).1.is_some();
                if let Some(pointer) = self.sides_of(block).1.filter(|_| !is_filled) {
                    self.leave_uninitialised(pointer.object);
                }
                let may_fail = self.plan.facts.may_fail(self.point());
                Ok(if may_fail { self.or_null(&self.excerpt(), block) } else { block })
            }
            (Returns::Resource, Some(to)) => {
                self.assign(to, Value::Unknown);
                let resource = self.settle(to);
                if let Some(pointer) = self.sides_of(resource).1 {
                    self.state.change_header(pointer.object, |it| {
                        (it.alias.may_fail, it.alias.may_be_freed) = (true, false)
                    });
                }
                Ok(resource)
            }
            _ => Ok(Value::Unknown),
        }
    }

    /// `factors` are the last arguments. If they are sizes, their product is the block's.
    fn allocate_lazily(&mut self, is_zeroed: bool, call: &Call, factors: &[Value]) -> Step<Value> {
        let block = self.allocate(Word::size(0), is_zeroed)?;
        let mut last = call.arguments.iter().rev().take(factors.len());
        let are_sizes = last.all(|it| self.program.types.scalar(it.ty) == Some(Scalar::SIZE));
        self.set_size(block.object, if are_sizes { factors } else { &[] })?;
        let mut site = self.point();
        for (frame, caller) in self.state.frames().rev().zip(self.state.frames().rev().skip(1)) {
            if !self.plan.facts.is_wrapper(frame.function) {
                break;
            }
            (site.function, (site.node, site.instr)) = (caller.function, frame.call_site());
        }
        let alias =
            Alias { set: self.plan.facts.address(Object::Heap(site)).0, may_fail: true, ..Alias::default() };
        let fill = if is_zeroed { Byte::Known(0) } else { Byte::Unknown };
        self.state
            .change_header(block.object, |header| (header.alias, header.background.fill) = (alias, fill));
        Ok(block.into())
    }

    fn assume_argument(&mut self, value: Value) -> Step {
        let fails = match (self.split(value), self.as_number(value, 64)) {
            (Some((is_null, Value::NULL, _)), _) => is_null,
            (_, Some(number)) if value != Value::Unset => self.is(number.bits, 0),
            _ => Word::FALSE,
        };
        self.machine.assume(self.not(fails), |path| format!("`{}` does not hold", path.excerpt()))
    }

    /// A `longjmp` ends its path, because this second side stands for all that come back.
    fn set_jump_lazily(&mut self, external: External) -> Step<Value> {
        if self.outcome(&[("called", Word::TRUE), ("jumped to", Word::TRUE)])? == 0 {
            return Ok(Value::Known(0));
        }
        self.take_note(Note::Sliced(None));
        self.forget_effects_of(Nodes::Between(self.state.at().node, None), &[]);
        if external.results == Some((0, 0)) {
            return Ok(Value::Known(0));
        }
        let result = self.unknown_number("longjmp's value", pathfold_ir::IntKind::Int);
        self.machine.constrain(self.not(self.is(result, 0)));
        Ok(result.into())
    }
}
