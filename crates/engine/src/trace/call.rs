//! Calls in a lazy search: entering them, skipping them by their summaries, and the library's.

use pathfold_flow::{External, Incoming, Object, Returns, Role};
use pathfold_ir::{Body, Call, Callee, FunctionId, Op, Operand, Scalar};
use pathfold_wire::{Calls, Kind, TreeKind};

use super::lazy::{Bytes, Site};
use super::notes::Note;
use super::plan::Extent;
use super::{Alias, Plan};
use crate::machine::{Machine, Step};
use crate::state::Origin;
use crate::value::{Value, Word};

/// How deep calls are entered that do not lead to the sink.
const DEEPEST_DETOUR: usize = 8;

impl<'p> Machine<'p> {
    pub(super) fn call_lazily(&mut self, plan: &Plan, call: &'p Call) -> Step {
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let callee = self.callee(plan, call)?;
        let body = callee.and_then(|callee| self.program.functions[callee].body.as_ref());
        let result = match (callee, body, callee.and_then(|callee| plan.facts.external(callee))) {
            (Some(callee), Some(body), _) if self.enters(plan, callee) => {
                return self.enter_lazily(callee, body, call, &arguments);
            }
            (Some(callee), ..) if !plan.facts.may_return(callee) => {
                return self.drop_path(format!("{} does not return", self.program.functions[callee].name));
            }
            (Some(callee), Some(_), _) => self.skip(plan, callee, call, &arguments)?,
            (_, _, Some(external)) if external.role != Role::Opaque => {
                self.call_library(plan, external, call, &arguments)?
            }
            _ => {
                self.take_note(plan, Note::Opaque);
                self.expose_arguments(call, &arguments);
                self.forget(plan, &self.stretch(plan, Extent::Node(self.state.at.node)).effects);
                Value::Unset
            }
        };
        if let Some(to) = call.to {
            self.assign(to, result);
        }
        Ok(())
    }

    /// Nothing if it may be one of several.
    fn callee(&mut self, plan: &Plan, call: &Call) -> Step<Option<FunctionId>> {
        let pointer = match call.callee {
            Callee::Direct(function) => return Ok(Some(function)),
            Callee::Indirect(pointer) => self.operand(pointer),
        };
        if let Some(Origin::Function(function)) =
            self.dereference(pointer)?.map(|it| &self.state.objects[it.object].origin)
        {
            return Ok(Some(*function));
        }
        let (point, facts) = (self.point(), &plan.facts);
        let is_opaque = point.get(self.program).is_some_and(|instr| facts.is_opaque(point, &instr.op));
        if let (&[only], false) = (facts.callees(point), is_opaque) {
            return Ok(Some(only));
        }
        if let Some(waypoint) = self.waypoint_here(plan) {
            return Ok(waypoint.enters);
        }
        let next = self.level(plan).and_then(|level| plan.next_in_chain(level));
        let Some(next) = next.filter(|next| facts.callees(point).contains(next)) else { return Ok(None) };
        let sides = [(&*self.program.functions[next].name, Word::TRUE), ("another function", Word::TRUE)];
        Ok((self.outcome(&sides)? == 0).then_some(next))
    }

    fn enters(&mut self, plan: &Plan, callee: FunctionId) -> bool {
        let (level, point) = (self.level(plan), self.point());
        if level.is_some_and(|level| plan.next_in_chain(level) == Some(callee))
            || self.waypoint_here(plan).is_some_and(|it| it.enters == Some(callee))
        {
            return true;
        }
        let is_too_deep = self.state.at.depth as usize >= self.frames_on_route(plan) + DEEPEST_DETOUR;
        if is_too_deep
            || !plan.facts.may_return(callee)
            || self.state.frames().any(|it| it.function == callee)
        {
            return false;
        }
        match plan.options.calls {
            Calls::Enter => true,
            Calls::Summarize => false,
            _ => *plan.entered.get((level, point, callee), || {
                let within = plan.relevance(level, point.function);
                plan.slice.is_worth_entering(&plan.facts, point, callee, &within, &plan.summary(callee))
            }),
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
        lost.into_iter().for_each(|index| self.expose(arguments[index]));
        let record = call.record.map_or(Value::Unset, |record| self.operand(record));
        self.end_attempt();
        self.enter_function(function, body);
        body.parameters.iter().chain(&body.variadic).for_each(|&slot| self.assign(slot, Value::Unset));
        passed.into_iter().for_each(|index| self.assign(body.parameters[index], arguments[index]));
        body.result.into_iter().for_each(|slot| self.assign(slot, record));
        Ok(())
    }

    fn expose_arguments(&mut self, call: &Call, arguments: &[Value]) {
        let record = call.record.map(|record| self.operand(record));
        arguments.iter().chain(&record).for_each(|&value| self.expose(value));
    }

    /// Unlike the paper's rule, this also forgets what the callee may write or free besides.
    fn skip(&mut self, plan: &Plan, callee: FunctionId, call: &Call, arguments: &[Value]) -> Step<Value> {
        let summary = plan.summary(callee);
        let result = summary.result.as_ref().map(|it| self.incoming(plan, it, arguments)).transpose()?;
        let mut stores = Vec::new();
        for (point, target, value) in &summary.stores {
            if let Some(&Op::Store { address, .. }) = point.get(self.program).map(|instr| &instr.op) {
                let site = Site { function: callee, pointer: address, size: Some(8) };
                stores.push((
                    site,
                    self.incoming(plan, target, arguments)?,
                    self.incoming(plan, value, arguments)?,
                ));
            }
        }
        self.expose_arguments(call, arguments);
        self.forget(plan, plan.facts.effects(callee));
        for (site, target, value) in stores {
            self.store_lazily(plan, site, target, 8, value)?;
        }
        self.take_note(plan, Note::Skipped(callee));
        let skipped = &mut plan.outcome.borrow_mut().skipped;
        if !skipped.contains(&callee) {
            skipped.push(callee);
        }
        let is_summarised = result.is_some() || !summary.stores.is_empty();
        self.record_node(|machine| TreeKind::Skipped {
            callee: machine.program.functions[callee].name.clone(),
            is_summarised,
        });
        let is_as_expected = self.program.signature(callee).result == call.result_ty;
        Ok(result.filter(|_| is_as_expected).unwrap_or_default())
    }

    fn incoming(&mut self, plan: &Plan, incoming: &Incoming, arguments: &[Value]) -> Step<Value> {
        match incoming {
            Incoming::Fixed(operand) => Ok(self.operand(*operand)),
            Incoming::Argument(index) => Ok(arguments.get(*index).copied().unwrap_or_default()),
            Incoming::Member(base, offset) => {
                self.incoming(plan, base, arguments).map(|it| self.shifted(it, Word::size(*offset)))
            }
            Incoming::Content(pointer, load) => {
                let Some(&Op::Load { to, ty, address, .. }) = load.get(self.program).map(|instr| &instr.op)
                else {
                    return Ok(Value::Unset);
                };
                let site = Site { function: load.function, pointer: address, size: Some(ty.size()) };
                let pointer = self.incoming(plan, pointer, arguments)?;
                self.load_lazily(plan, site, pointer, ty, to)
            }
        }
    }

    fn call_library(
        &mut self,
        plan: &Plan,
        external: External,
        call: &Call,
        arguments: &[Value],
    ) -> Step<Value> {
        let argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
        let first = call.arguments.first().map_or(Operand::Constant(0), |it| it.value);
        let accesses = external.accesses(self.program, call);
        for access in accesses.iter().filter(|it| it.is_required && !external.may_touch_nothing) {
            let pointer = self.operand(access.pointer);
            self.dereference(pointer)?;
        }
        let is_source = plan.target.kind == Kind::NullDereference
            && self.waypoint_here(plan).is_some_and(|it| it.is_source);
        if is_source && matches!(external.returns, Returns::Block | Returns::ZeroedBlock) {
            return Ok(Value::NULL);
        }
        for access in accesses.into_iter().filter(|it| it.writes) {
            let (site, target) = (
                Site { function: self.point().function, pointer: access.pointer, size: None },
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
                self.overwrite(plan, site, self.sides_of(target).1, size, bytes)?;
            }
        }
        match external.role {
            Role::Free => self.free_lazily(plan, first),
            Role::Reallocate => {
                let sides = [("succeeds", Word::TRUE), ("fails", Word::truth(plan.facts.malloc_may_fail))];
                if self.outcome(&sides)? == 1 {
                    return Ok(Value::NULL);
                }
                self.free_lazily(plan, first);
                return self.allocate_lazily(plan, false);
            }
            Role::Assume => self.assume_argument(argument(0))?,
            Role::SetJump => return self.set_jump_lazily(plan),
            Role::Plain if external.returns == Returns::Anything => self.expose_arguments(call, arguments),
            _ => {}
        }
        self.library_result(plan, external.returns, call, argument(0))
    }

    fn library_result(&mut self, plan: &Plan, returns: Returns, call: &Call, first: Value) -> Step<Value> {
        match (returns, call.to) {
            (Returns::First, _) => Ok(first),
            (Returns::Block | Returns::ZeroedBlock | Returns::StackBlock, _) => {
                let block = self.allocate_lazily(plan, returns == Returns::ZeroedBlock)?;
                let is_filled = returns == Returns::ZeroedBlock || self.sides_of(first).1.is_some();
                if let Some(pointer) = self.sides_of(block).1.filter(|_| !is_filled) {
                    self.fill_with_garbage(plan, pointer.object);
                }
                let may_fail = plan.facts.malloc_may_fail && returns != Returns::StackBlock;
                Ok(if may_fail { self.or_null(&self.excerpt(), block) } else { block })
            }
            (Returns::Resource, Some(to)) => {
                self.assign(to, Value::Unset);
                let resource = self.settle(plan, to);
                if let Some(pointer) = self.sides_of(resource).1 {
                    self.state.change_header(pointer.object, |it| {
                        (it.alias.may_fail, it.alias.may_be_freed) = (true, false)
                    });
                }
                Ok(resource)
            }
            _ => Ok(Value::Unset),
        }
    }

    /// A lazy search checks no bounds, so a block needs no size.
    fn allocate_lazily(&mut self, plan: &Plan, is_zeroed: bool) -> Step<Value> {
        let block = self.allocate(Word::size(0), is_zeroed)?;
        let mut site = self.point();
        for (frame, caller) in self.state.frames().rev().zip(self.state.frames().rev().skip(1)) {
            if !plan.facts.is_wrapper(frame.function) {
                break;
            }
            (site.function, (site.node, site.instr)) = (caller.function, frame.call_site());
        }
        let alias = Alias { set: plan.facts.address(Object::Heap(site)), may_fail: true, ..Alias::default() };
        self.state.change_header(block.object, |header| header.alias = alias);
        Ok(block.into())
    }

    fn assume_argument(&mut self, value: Value) -> Step {
        let fails = match (self.split(value), self.as_number(value, 64)) {
            (Some((is_null, Value::NULL, _)), _) => is_null,
            (_, Some(number)) if value != Value::Unset => self.is(number.bits, 0),
            _ => Word::FALSE,
        };
        self.assume(self.not(fails), |machine| format!("`{}` does not hold", machine.excerpt()))
    }

    /// A `longjmp` ends its path, because this second side stands for all that come back.
    fn set_jump_lazily(&mut self, plan: &Plan) -> Step<Value> {
        if self.outcome(&[("called", Word::TRUE), ("jumped to", Word::TRUE)])? == 0 {
            return Ok(Value::Known(0));
        }
        // A jump may well come before a variable is set, which forgetting would hide.
        if !plan.is_hunt() || self.garbage(plan).is_none() {
            self.forget_effects_of(plan, Extent::Between(self.state.at.node, None));
        }
        let result = self.unknown_number("longjmp's value", pathfold_ir::IntKind::Int);
        self.constrain(self.not(self.is(result, 0)));
        Ok(result.into())
    }
}
