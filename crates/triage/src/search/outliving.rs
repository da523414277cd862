//! What is left of a function when it returns: the objects that its callers can reach, and its locals among them.

use pathfold_flow::Object;
use pathfold_ir::{Id, Operand};
use pathfold_state::{Life, ObjectId, Origin, Value};

use super::Tracer;
use super::plan::Nodes;
use super::sink::Risk;

impl Tracer<'_, '_> {
    /// These objects, and all that they are known to lead to.
    pub(super) fn reachable(&mut self, mut objects: Vec<ObjectId>) -> Vec<ObjectId> {
        let mut next = 0;
        while let Some(&object) = objects.get(next) {
            next += 1;
            let bytes = self.state[object].written_bytes().map(|(offset, byte)| (offset, byte.source()));
            let pointers =
                bytes.filter(|it| it.1.1 == 0).filter_map(|it| Some((it.0, self.sides_of(it.1.0).1?)));
            let pointers: Vec<_> = pointers.collect();
            self.ledger.extra_work += 1 + pointers.len() as u64;
            for (offset, target) in pointers {
                // Paths that merge must agree on what an answer rests on.
                self.state.byte(object, offset);
                let exists = self.state.objects().get(target.object).is_some();
                if exists
                    && self.state.header(object).life == Life::Alive
                    && !objects.contains(&target.object)
                {
                    objects.push(target.object);
                }
            }
        }
        objects
    }

    pub(super) fn result(&mut self) -> Value {
        self.state.frame().body.result.map_or(Value::Unset, |slot| self.operand(Operand::Slot(slot)))
    }

    /// What the parameters point to that the function never assigns.
    fn given_objects(&mut self) -> Vec<ObjectId> {
        let body = self.state.frame().body;
        let whole = self.stretch(Nodes::Between(body.start, None));
        let unchanged = body.parameters.iter().filter(|it| !whole.assigned.contains(it));
        let values: Vec<_> = unchanged.map(|&slot| self.operand(Operand::Slot(slot))).collect();
        values.into_iter().filter_map(|it| Some(self.sides_of(it).1?.object)).collect()
    }

    /// The globals, and what the parameters and the result point to.
    pub(super) fn seen_by_callers(&mut self) -> Vec<ObjectId> {
        let (mut objects, result) = (self.given_objects(), self.result());
        objects.extend(self.sides_of(result).1.map(|it| it.object));
        objects.extend(self.plan.facts.variables.iter().map(|&it| self.global_pointer(it).object));
        objects
    }

    fn is_own_local(&self, object: ObjectId) -> bool {
        matches!(self.state[object].origin, Origin::Stack { depth, .. } if depth == self.state.at().depth)
    }

    pub(super) fn risk_of_stored_local(&mut self) -> Risk {
        let roots = self.seen_by_callers();
        if self.reachable(roots).into_iter().any(|it| self.is_own_local(it)) {
            Risk::Real
        } else {
            Risk::None
        }
    }

    pub(super) fn risk_of_returned_local(&mut self) -> Risk {
        let (value, facts, function) = (self.result(), &self.plan.facts, self.point().function);
        match self.sides_of(value).1.map(|it| it.object) {
            _ if value == Value::NULL => Risk::None,
            Some(object) if self.is_own_local(object) => Risk::Real,
            // `alloca` makes a block.
            Some(object) if matches!(self.state[object].origin, Origin::Heap(_)) => Risk::Unknown,
            Some(object) if !self.is_lazy(object) || self.given_objects().contains(&object) => Risk::None,
            target => {
                let locals =
                    self.state.frame().body.slots.ids().map(|it| facts.address(Object::Local(function, it)));
                let cells =
                    locals.flat_map(|it| facts.cells(facts.extent(it))).map(|it| it.index()).collect();
                let may_be_local =
                    target.is_none_or(|it| self.may_meet(self.set_of(it), &facts.with_aliases(&cells)));
                if may_be_local { Risk::Unknown } else { Risk::None }
            }
        }
    }
}
