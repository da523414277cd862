//! Loops that never end.
//!
//! Now and then a path looks ahead from a loop's head, and takes that back. The loop is endless if the state comes
//! back, or if it goes round whatever the changing numbers hold. A look depends on nothing that went before, so
//! merging needs to know only what it reads, and to put one off loses nothing.

mod ahead;
mod changes;
mod message;
mod scout;

use pathfold_flow::{Drift, LoopId};
use pathfold_ir::Id;
use pathfold_state::Word;
use pathfold_state::cell::{HAS_COUNTED_DOWN, HAS_LOOKED_AT_FORK, IDLE_ITERATIONS, IS_LOOK_DUE, LOOKS};
use pathfold_wire::Kind;

use self::ahead::Plan;
pub use self::scout::END_OF_INPUT;
pub(crate) use self::scout::Scout;
use crate::{Machine, Path, Step};

/// A path first looks after so many iterations in a row that neither fork nor count down, and then after twice as
/// many each time, as in Brent's search for a cycle. So all its looks cost a small part of its iterations.
const FIRST_PATIENCE: u64 = 4;
/// A look follows this part of the iterations that it has waited for.
const LOOK_SHARE: u64 = 128;
/// From this patience on it also tries any values, which takes queries.
const PATIENCE_FOR_ANY_VALUES: u64 = 16;
/// A number of looks that no path gets to.
const INSIDE_A_LOOK: u32 = 60;

impl Machine<'_, '_> {
    /// An iteration has ended that has forked, or else has not counted down.
    #[inline]
    pub(crate) fn plan_look(&mut self, of: LoopId, has_forked: bool) {
        let idle = IDLE_ITERATIONS.of(of.index());
        let count = if has_forked { 0 } else { self.state.peek(idle) + 1 };
        self.state.set(idle, count);
        // Inputs that are stuck can share a path with others that fork for ever, so the first fork has a look too.
        let has_looked = HAS_LOOKED_AT_FORK.of(of.index());
        if has_forked && !self.state.peek(HAS_COUNTED_DOWN.of(of.index())) && !self.state.peek(has_looked) {
            self.state.set(has_looked, true);
            self.state.set(IS_LOOK_DUE, true);
        } else if count == self.patience() {
            self.state.set(IS_LOOK_DUE, true);
        }
    }

    /// At the end of a loop's head, if a look is due.
    pub(crate) fn check_endless_loop(&mut self) -> Step {
        if let Some(plan) = self.plan() {
            let outcome = self.look_ahead(&plan)?;
            let condition = outcome.as_ref().map_or(Word::FALSE, |endless| endless.condition);
            // If the step is run again and the look gives something else, the answers so far are not about it.
            let number = self.term(condition).index() as u64;
            if let Some(endless) = outcome
                && self.once(|_| Ok(number))? == number
            {
                self.check(Kind::EndlessLoop, condition, |path, _| path.explain_endless_loop(&endless))?;
            }
            self.end_attempt();
            self.state.update(LOOKS, |looks| looks + u32::from(!plan.follows_forks));
        }
        self.state.set(IS_LOOK_DUE, false);
        Ok(())
    }
}

impl Path<'_> {
    pub(crate) fn is_inside_a_look(&self) -> bool {
        self.state.peek(LOOKS) == INSIDE_A_LOOK
    }

    #[inline]
    fn patience(&self) -> u64 {
        FIRST_PATIENCE << self.state.peek(LOOKS)
    }

    fn plan(&self) -> Option<Plan> {
        let (frame, of) = (self.state.frame(), self.loops().innermost(self.state.at().node)?);
        let is_real_run = self.given.as_ref().is_some_and(|given| given.console.is_some());
        if self.is_inside_a_look()
            || !self.is_alone()
            || is_real_run
            || !self.settings.is_pedantic
            || self.settings.is_proof
        {
            return None;
        }
        let (idle, drift) = (self.state.peek(IDLE_ITERATIONS.of(of.index())), self.code.drift(frame, of));
        let is_worth_it = match drift {
            Drift::None => true,
            Drift::Overflows if self.checks(Kind::SignedOverflow) => false,
            _ => idle > 0,
        };
        // A loop without a way out is meant so, unless a reference has ended on the same input.
        let should_end = self.is_submission() || self.code.loop_can_end(frame, of);
        if !is_worth_it || !should_end || self.code.may_be_interrupted() {
            return None;
        }
        Some(Plan {
            of,
            iterations: if drift == Drift::None { 1 + idle / LOOK_SHARE } else { 0 },
            follows_forks: idle == 0,
            tries_any_values: idle >= PATIENCE_FOR_ANY_VALUES,
        })
    }
}
