//! The call that has failed with nobody looking, on which the later faults of a path are blamed.

use pathfold_ir::{Call, Callee, FunctionId, Instr, NodeId, Op, plain_name};
use pathfold_state::cell::{FAILED_CALL, UNSET_TARGETS};
use pathfold_wire::{Remark, listed};

use crate::Path;

impl<'p> Path<'p> {
    /// The current call has failed. Of its arguments, by bit, it should have stored into `targets`.
    pub fn note_failed_call(&mut self, targets: u32, unset: u32) {
        let (frame, at) = (self.state.frame(), self.state.at());
        let point = u64::from(frame.function.0 + 1) << 40 | u64::from(at.node.0) << 16 | u64::from(at.instr);
        let fits = at.node.0 < 1 << 24 && at.instr < 1 << 16;
        if fits && !frame.is_built_in && self.failed_call().is_none() {
            self.state.set(FAILED_CALL, Some(point));
            self.state.set(UNSET_TARGETS, u64::from(targets) << 32 | u64::from(unset));
        }
    }

    /// A cell starts as 0, so functions count from 1 here.
    fn failed_call(&self) -> Option<u64> {
        self.state.peek(FAILED_CALL).filter(|&point| point != 0)
    }

    /// A path that would merge with this one, but has had no such call, must then meet the fault itself.
    pub fn has_failed_call(&mut self) -> bool {
        let has_one = self.failed_call().is_some();
        if has_one {
            self.state.depend_on(FAILED_CALL);
        }
        has_one
    }

    /// That call, and what follows from its failure.
    pub fn cause(&self) -> Option<Remark> {
        let point = self.failed_call()?;
        let body = self.program.functions[FunctionId((point >> 40) as u32 - 1)].body.as_ref()?;
        let node = &body.nodes[NodeId((point >> 16) as u32 & 0xff_ffff)];
        let Instr { op: Op::Call(call), span, .. } = node.instrs.get(usize::from(point as u16))? else {
            return None;
        };
        let Callee::Direct(callee) = call.callee else { return None };
        let (name, bits) = (plain_name(&self.program.functions[callee].name), self.state.peek(UNSET_TARGETS));
        let consequence = match (self.named(call, bits as u32), self.named(call, (bits >> 32) as u32)) {
            (Some((unset, 1)), _) => format!("{unset} is unset"),
            (Some((unset, _)), _) => format!("{unset} are unset"),
            (_, Some((kept, 1))) => format!("{kept} keeps its old value"),
            (_, Some((kept, _))) => format!("{kept} keep their old values"),
            _ if self.program.types.element(call.result_ty).is_some() => "it gives `NULL`".to_owned(),
            _ => "it gives `EOF`".to_owned(),
        };
        Some(Remark::new(self.code.place(*span), format!("if this `{name}` fails, {consequence}")))
    }

    /// The objects that some arguments point to, and their number.
    fn named(&self, call: &Call, bits: u32) -> Option<(String, u32)> {
        let chosen = call.arguments.iter().zip(0..u32::BITS).filter(|(_, index)| bits >> index & 1 == 1);
        let texts = chosen.map(|(argument, _)| self.program.sources.excerpt(argument.span));
        Some((
            listed(texts.map(|text| format!("`{}`", text.trim_start_matches(['&', ' ']))))?,
            bits.count_ones(),
        ))
    }
}
