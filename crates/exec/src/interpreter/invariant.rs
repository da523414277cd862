//! The loop invariants that a program states.

use pathfold_ir::{Id, Operand, Scalar};
use pathfold_state::Word;
use pathfold_state::cell::HAS_GONE_ROUND;
use pathfold_wire::Kind;

use crate::{Machine, Path, Step};

impl Machine<'_, '_> {
    pub(super) fn invariant(&mut self, holds: Operand) -> Step {
        let holds = self.use_operand(holds, Scalar::INT)?;
        self.check_invariant(self.not(self.is(holds, 0)))
    }

    /// Every stated invariant comes through here.
    fn check_invariant(&mut self, holds: Word) -> Step {
        self.check(Kind::Assertion, self.not(holds), |path, _| {
            let when = if path.has_gone_round() { "after an iteration" } else { "on entry to the loop" };
            format!("the loop invariant `{}` fails {when}", path.excerpt())
        })
    }
}

impl Path<'_> {
    /// Whether the loop whose invariant is being computed has finished an iteration.
    fn has_gone_round(&self) -> bool {
        let (node, loops) = (self.state.at().node, self.loops());
        let stated = self.state.frame().body.invariants.iter().find(|it| (it.head..it.end).contains(&node));
        let own = loops.innermost(node).filter(|&of| stated.is_some_and(|it| it.head == loops.head(of)));
        own.is_some_and(|of| self.state.peek(HAS_GONE_ROUND.of(of.index())))
    }
}
