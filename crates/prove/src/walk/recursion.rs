//! Recursion, by the same induction. The function's start is the head, its parameters are the variables, and a
//! recursive call ends an iteration. The path then goes on as if the call had returned, with the facts that each
//! return is shown to keep.

use pathfold_exec::{Halt, Machine, Path, Step};
use pathfold_ir::{Scalar, Storage};
use pathfold_state::cell::{FORKING_LEVEL, KNOWN_END, STACK_CEILING, STACK_GROWTH};
use pathfold_state::{Value, Word};

use super::{MOST_PLAIN_ROUNDS, MOST_SHAPES, Treatment, Visit, Walk, visit_count};
use crate::fact::{self, Fact};
use crate::progress::{COUNTLESS_CALLS, Reckoning};
use crate::summary::{Moment, Round, Summary};
use crate::variable::{Home, Number};
use crate::{may, writes};

impl Walk {
    /// A recursive function starts.
    pub(super) fn meet_call(&mut self, machine: &mut Machine) -> Step {
        let frame = *machine.state.frame();
        // Its precondition is assumed, so it can't stand for the calls that must be shown to meet it.
        if !frame.body.clauses.is_empty() && machine.is_in_entry_call() {
            return Ok(());
        }
        let place = (frame.function, frame.body.start);
        let treatment = self.treatments.entry(place).or_insert(Treatment::Watched(0));
        match *treatment {
            Treatment::Unrolled => Ok(()),
            Treatment::Watched(count)
                if machine.state.peek(FORKING_LEVEL) == 0 && count < MOST_PLAIN_ROUNDS[1] =>
            {
                *treatment = Treatment::Watched(count + 1);
                Ok(())
            }
            Treatment::Watched(_) => self.treat_anew(place, Treatment::Summarised),
            Treatment::Summarised => {
                machine.state.set(KNOWN_END, Value::Known(0));
                frame.body.result.into_iter().for_each(|slot| machine.assign(slot, Value::Unset));
                if let Some(index) = self.open_recursion(machine) {
                    return self.end_descent(machine, index);
                }
                // What the first call's tests establish, such as `n > 0`, then holds for all the others.
                let is_first = machine.state.frames().filter(|it| it.function == frame.function).count() == 1;
                if self.brief.is_thorough && is_first {
                    return Ok(());
                }
                let is_peeled = |it: &Summary| {
                    it.site.function == frame.function
                        && matches!(it.round, Round::Peeled)
                        && it.site.depth < machine.state.at().depth
                };
                let shapes = self.summaries(machine).filter(|(_, it)| is_peeled(it)).count();
                let result =
                    frame.body.result.map(|slot| machine.program.types.scalar(frame.body.slots[slot].ty));
                let is_plain = result
                    .is_none_or(|it| it.is_some_and(|it| it != Scalar::Pointer && it.bits() <= 64))
                    && frame.body.slots.values().all(|it| {
                        it.storage == Storage::Value || machine.program.types.size(it.ty).is_some()
                    })
                    && frame.body.variadic.is_none()
                    && frame.body.nodes[frame.body.exit].instrs.is_empty();
                if !is_plain || machine.options().stack_size >= COUNTLESS_CALLS || shapes >= MOST_SHAPES {
                    return self.give_up();
                }
                self.summarise(machine, None, None)
            }
        }
    }

    /// A round of a recursion's summary begins.
    pub(super) fn begin_recursion(&mut self, machine: &mut Machine, index: usize) -> Step {
        let summary = self.summary_mut(index);
        summary.arguments = arguments(machine);
        match summary.round {
            Round::Call => return skip_call(machine, summary, &summary.entry).map(drop),
            Round::Peeled => return Ok(()),
            _ => {}
        }
        summary.assume(machine)?;
        machine.end_attempt();
        // The frame stands for those of the calls that lead to it, too.
        let depth = summary.known.motion.depth(machine, &summary.entry, &summary.now);
        let below = machine.mul(depth, Word::size(summary.known.level_bytes));
        machine.state.set(STACK_GROWTH, below.into());
        machine.state.set(STACK_CEILING, u64::MAX);
        summary.stack_below = below.into();
        Ok(())
    }

    /// A recursive call begins within the activation that stands for all.
    fn end_descent(&mut self, machine: &mut Machine, index: usize) -> Step {
        let summary = self.summary(index);
        let (plan, depth) = (summary.known.plan.for_this_call(machine), machine.state.at().depth);
        let frame = *machine.state.frame();
        let mut parameters = frame.body.parameters.iter().zip(arguments(machine)).zip(&summary.arguments);
        let is_alike = parameters.all(|((&slot, new), &old)| {
            new == old || plan.variables.iter().any(|it| it.home == Home::Slot(frame.slot(slot)))
        });
        let growth = writes::beyond(machine, &summary.known.plan, &summary.mark, frame.body.start)
            .filter(|_| is_alike);
        let after = growth.as_ref().and_then(|_| plan.values(machine));
        let (levels, stack_below) = (summary.site.depth..depth, summary.stack_below);
        self.survey_iteration(machine, index, after.as_deref());
        let (Some(growth), Some(after)) = (growth, after) else { return self.peel(index) };
        let mut bytes = 0;
        for level in levels.clone() {
            bytes += machine.state.frame_at(level).body.frame_size;
            if machine.state.get(STACK_GROWTH.at_depth(level))
                != if level == levels.start { stack_below } else { Value::Known(0) }
            {
                return self.give_up();
            }
        }
        let (is_surveying, summary) = (self.is_surveying(machine), self.summary_mut(index));
        if !growth.variables.is_empty() || !growth.regions.is_empty() {
            summary.grow(growth);
            return Err(Halt::PathEnded);
        }
        summary.has_fallen |= bytes > summary.known.level_bytes;
        summary.known.level_bytes = summary.known.level_bytes.max(bytes);
        if !is_surveying {
            let count = summary.known.motion.count();
            summary.known.motion.weed_strides(machine, &summary.now, &after, Reckoning::NONE);
            summary.known.motion.descend(machine, &summary.now, &after);
            summary.has_fallen |=
                summary.weed(machine, &after, Moment::IterationEnd) | (summary.known.motion.count() < count);
        }
        let returned = skip_call(machine, summary, &after)?;
        self.push(machine, Visit::Call(returned));
        Ok(())
    }

    /// A recursive function is at its exit. The activation that stands for all ends the path there.
    pub(super) fn meet_return(&mut self, machine: &mut Machine) -> Step {
        let Some(index) = self
            .open_recursion(machine)
            .filter(|&it| self.summary(it).site.depth == machine.state.at().depth)
        else {
            return Ok(());
        };
        machine.state.set(KNOWN_END, Value::Known(0));
        let summary = self.summary(index);
        // The parameters count as they were on entry.
        let plan = &summary.known.plan;
        (0..plan.variables.len())
            .filter(|&it| plan.is_parameter(it))
            .for_each(|it| plan.variables[it].set(machine, summary.now[it]));
        let growth = writes::beyond(machine, plan, &summary.mark, summary.site.head);
        let (result, is_surveying) = (plan.result(), self.is_surveying(machine));
        let (Some(growth), Some(values)) = (growth, plan.values(machine)) else { return self.peel(index) };
        // A missing result is reported where it is used, which one activation cannot tell for all.
        let is_missing = result.map_or(Word::FALSE, |it| machine.not(machine.is(values[it].unset, 0)));
        if !is_surveying && may(machine, is_missing) {
            return self.give_up();
        }
        self.survey_iteration(machine, index, None);
        let glossary = self.glossaries(machine).into_iter().find(|it| it.0 == index);
        let count = visit_count(machine);
        let Some((Visit::Summary { summary, .. }, later)) = self.visits[index..count].split_first_mut()
        else {
            return Ok(());
        };
        if !growth.variables.is_empty() || !growth.regions.is_empty() {
            summary.grow(growth);
        } else if !is_surveying {
            summary.has_fallen |= summary.weed(machine, &values, Moment::Return);
        } else if let (Round::Survey(survey), Some(result), Some((_, glossary))) =
            (&mut summary.round, result, glossary)
        {
            let calls =
                later.iter().filter_map(|it| if let Visit::Call(it) = it { Some(&it[..]) } else { None });
            survey.note_return(
                machine,
                &glossary,
                (result, values[result]),
                &Vec::from_iter(calls.filter(|it| it.len() == values.len())),
            );
        }
        Err(Halt::PathEnded)
    }

    /// The summary of the current function whose activation is under way.
    fn open_recursion(&self, path: &Path) -> Option<usize> {
        let is_open = |it: &Summary| {
            it.site.of.is_none()
                && it.site.function == path.state.frame().function
                && matches!(it.round, Round::Survey(_) | Round::Trial)
        };
        self.summaries(path).find(|(_, it)| is_open(it)).map(|it| it.0)
    }

    /// The state has changed its shape, as when an input's object is made. The next call may find it settled.
    fn peel(&mut self, index: usize) -> Step {
        self.summary_mut(index).is_misshapen = true;
        Err(Halt::PathEnded)
    }

    /// Whether the path is in the survey of a recursion, which must see each way's calls apart.
    pub(super) fn surveys_recursion(&self, path: &Path) -> bool {
        self.summaries(path).any(|(_, it)| it.site.of.is_none() && it.is_surveying())
    }

    fn give_up<T>(&mut self) -> Step<T> {
        self.has_failed = true;
        Err(Halt::PathEnded)
    }
}

fn arguments(path: &Path) -> Vec<Value> {
    let frame = path.state.frame();
    frame.body.parameters.iter().map(|&slot| path.state.peek_slot(frame.slot(slot))).collect()
}

/// Takes a call that has just begun to its return. Gives its arguments and what it leaves.
fn skip_call(machine: &mut Machine, summary: &Summary, given: &[Number]) -> Step<Vec<Number>> {
    let (plan, exit) = (summary.known.plan.for_this_call(machine), machine.state.frame().body.exit);
    let facts: Vec<Fact> =
        summary.known.facts.iter().filter(|it| plan.is_due(it, Moment::Return)).cloned().collect();
    let returned = fact::assume(machine, &plan, &facts, |it| plan.is_parameter(it).then(|| given[it]))?;
    machine.end_attempt();
    machine.state.move_to(exit, 0);
    Ok(returned)
}
