//! `setjmp` and `longjmp`. The buffer holds the depth of the frame, the place of the call, and a pointer to an
//! empty object that ends with the frame.

use pathfold_ir::{Id, NodeId, Op, Scalar};
use pathfold_state::{Life, Value, Word};
use pathfold_wire::Kind;

use crate::{Machine, Step};

const WITNESS: u64 = 32;

impl Machine<'_, '_> {
    pub fn set_jump(&mut self, buffer: Value) -> Step {
        let at = self.state.at();
        let fields = [at.depth, self.state.frame().function.0, at.node.0, at.instr];
        for (field, offset) in fields.into_iter().zip((0..).step_by(8)) {
            self.store(self.advanced(buffer, Word::size(offset)), Scalar::SIZE, Value::Known(field.into()))?;
        }
        let witness = self.create_with_bytes(self.span(), &[]);
        self.store(self.advanced(buffer, Word::size(WITNESS)), Scalar::Pointer, witness.into())
    }

    pub fn long_jump(&mut self, buffer: Value, result: Word) -> Step {
        let mut fields = [0; 4];
        for (field, offset) in fields.iter_mut().zip((0..).step_by(8)) {
            let value = self.load(self.advanced(buffer, Word::size(offset)), Scalar::SIZE)?;
            let Some(known) = self.use_value(value, 64)?.known() else {
                return self.unsupported("a jump buffer that depends on inputs");
            };
            *field = known as usize;
        }
        let [depth, function, node, instr] = fields;
        // A later call of the same function may have taken the frame's place.
        let has_returned = match self.load(self.advanced(buffer, Word::size(WITNESS)), Scalar::Pointer)? {
            Value::Pointer(witness) => self.state.header(witness.object).life != Life::Alive,
            _ => false,
        };
        let frame = self.state.frames().nth(depth.wrapping_sub(1));
        let frame = frame.filter(|frame| frame.function.index() == function && !has_returned);
        let op = frame
            .and_then(|frame| frame.body.nodes.get(NodeId::new(node))?.instrs.get(instr))
            .map(|it| &it.op);
        let Some(Op::Call(call)) = op else {
            return self.check(Kind::UseAfterScope, Word::TRUE, |_, _| {
                let goal = if depth == 0 {
                    "a place that setjmp has not saved"
                } else {
                    "a function that has returned"
                };
                format!("longjmp goes to {goal}")
            });
        };
        self.host.escape()?;
        self.end_attempt();
        while self.state.at().depth as usize > depth {
            let frame = *self.state.frame();
            self.end_frame_objects();
            self.return_to_caller(&frame);
        }
        if let Some(to) = call.to {
            self.assign(to, self.ite(self.is(result, 0), Word::new(1, 32), result).into());
        }
        self.state.move_to(NodeId::new(node), instr as u32 + 1);
        Ok(())
    }
}
