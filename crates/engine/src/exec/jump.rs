//! `setjmp` and `longjmp`. The buffer holds the depth of the frame and the place of the call.

use pathfold_ir::{Id, NodeId, Op, Scalar};
use pathfold_wire::Kind;

use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

impl Machine<'_> {
    pub(crate) fn set_jump(&mut self, buffer: Value) -> Step {
        let at = self.state.at;
        let fields = [at.depth, self.state.frame().function.0, at.node.0, at.instr];
        for (field, offset) in fields.into_iter().zip((0..).step_by(8)) {
            self.store(self.advanced(buffer, Word::size(offset)), Scalar::SIZE, Value::Known(field.into()))?;
        }
        Ok(())
    }

    pub(crate) fn long_jump(&mut self, buffer: Value, result: Word) -> Step {
        let mut fields = [0; 4];
        for (field, offset) in fields.iter_mut().zip((0..).step_by(8)) {
            let value = self.load(self.advanced(buffer, Word::size(offset)), Scalar::SIZE)?;
            let Some(known) = self.use_value(value, 64)?.known() else {
                return self.unsupported("a jump buffer that depends on inputs");
            };
            *field = known as usize;
        }
        let [depth, function, node, instr] = fields;
        let frame =
            self.state.frames().nth(depth.wrapping_sub(1)).filter(|frame| frame.function.index() == function);
        let op = frame
            .and_then(|frame| frame.body.nodes.get(NodeId::new(node))?.instrs.get(instr))
            .map(|it| &it.op);
        let Some(Op::Call(call)) = op else {
            return self.check(Kind::UseAfterScope, Word::TRUE, |_, _| {
                "longjmp goes to a function that has returned".to_owned()
            });
        };
        self.escape_region()?;
        self.end_attempt();
        while self.state.at.depth as usize > depth {
            let frame = *self.state.frame();
            self.end_frame_objects();
            self.return_to_caller(&frame);
        }
        if let Some(to) = call.to {
            self.assign(to, self.ite(self.is(result, 0), Word::new(1, 32), result).into());
        }
        (self.state.at.node, self.state.at.instr, self.state.at.arriving) =
            (NodeId::new(node), instr as u32 + 1, true);
        Ok(())
    }
}
