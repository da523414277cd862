//! The rules by which a proof's paths go: which loops are summarised, and what happens at their heads.

mod recursion;

use std::hash::{Hash, Hasher};

use pathfold_exec::{Fault, Halt, Machine, Path, Step};
use pathfold_explore::{Brief, Proof};
use pathfold_flow::LoopId;
use pathfold_ir::{FunctionId, Id, NodeId};
use pathfold_state::cell::{KNOWN_END, LAST_ITERATION_FORKED, LATEST_VISIT, PROOF_VISITS, SYMBOLS};
use pathfold_state::{Mark, Value, Word};
use pathfold_wire::{Cut, CutReason, Kind};
use rustc_hash::FxHashMap;

use crate::invariants::Invariants;
use crate::open::{Circumstance, OpenChecks};
use crate::progress::Reckoning;
use crate::summary::{Knowledge, Round, Site, Summary};
use crate::survey::Glossary;
use crate::variable::Number;
use crate::writes;

/// A loop whose state takes more shapes than this, as one that allocates does, is unrolled instead.
const MOST_SHAPES: usize = 4;
/// A loop that does not fork is unrolled, which loses nothing, unless its head is met more often than this.
const MOST_PLAIN_ROUNDS: [u64; 2] = [1 << 12, 1 << 20];

pub(crate) struct Walk {
    brief: Brief,
    treatments: FxHashMap<(FunctionId, NodeId), Treatment>,
    /// The first [`PROOF_VISITS`] of them are on the current path. The very first stands for the whole pass.
    visits: Vec<Visit>,
    /// A treatment has changed, so this pass over the program is given up for another.
    is_stale: bool,
    memory: FxHashMap<Vec<u64>, Knowledge>,
    open: OpenChecks,
    cuts: Vec<Cut>,
    invariants: Invariants,
    has_summaries: bool,
    pub(crate) keeps_ways_apart: bool,
    pub(crate) has_failed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// Its head has been met so often, and no iteration has forked.
    Watched(u64),
    Summarised,
    Unrolled,
}

enum Visit {
    Plain,
    /// It follows this visit of the same loop, whose shape the state has left.
    Summary {
        summary: Box<Summary>,
        earlier: Option<usize>,
        key: Vec<u64>,
    },
    /// A recursive call, with its arguments and its result.
    Call(Vec<Number>),
    /// The path runs the stated invariants of the summary with this index, until the next visit of this kind.
    Stating(Option<(usize, Stating)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Stating {
    Assumed,
    OnEntry,
    AfterIteration,
}

impl Walk {
    pub(crate) fn new(brief: Brief) -> Self {
        let (treatments, visits, is_stale, memory, open, cuts, invariants, has_failed) = Default::default();
        let (has_summaries, keeps_ways_apart) = Default::default();
        Self {
            brief,
            treatments,
            visits,
            is_stale,
            memory,
            open,
            cuts,
            invariants,
            has_summaries,
            keeps_ways_apart,
            has_failed,
        }
    }

    /// Comes before each step.
    pub(crate) fn watch(&mut self, machine: &mut Machine) -> Step {
        let (at, count) = (machine.state.at(), visit_count(machine));
        if at.depth == 0 || !at.arriving {
            return Ok(());
        }
        self.keeps_ways_apart = self.surveys_recursion(machine);
        if count == 0 {
            return self.begin_pass(machine);
        }
        if self.is_stale
            || self
                .summaries(machine)
                .any(|(_, it)| it.has_grown() || (!it.lets_paths_leave() && has_left(machine, it.site)))
        {
            return Err(Halt::PathEnded);
        }
        // Only backtracking to the fork between two rounds leaves answers before a step begins.
        if !machine.script().is_empty() {
            return self.go_round(machine, count);
        }
        if let Some((index, stating)) = self.stating(machine)
            && let Site { depth, stated_until, .. } = self.summary(index).site
            && (depth, stated_until, 0) == (at.depth, Some(at.node), at.instr)
        {
            if stating != Stating::Assumed {
                return Err(Halt::PathEnded);
            }
            self.push(machine, Visit::Stating(None));
        }
        let body = machine.state.frame().body;
        if at.instr == 0
            && (at.node == body.start || at.node == body.exit)
            && machine.code.calls().is_recursive(machine.state.frame().function)
        {
            return if at.node == body.start { self.meet_call(machine) } else { self.meet_return(machine) };
        }
        let loops = machine.loops();
        match loops.innermost(at.node).filter(|&of| loops.head(of) == at.node && at.instr == 0) {
            Some(of) => self.meet_head(machine, of),
            None => Ok(()),
        }
    }

    fn begin_pass(&mut self, machine: &mut Machine) -> Step {
        while take_round(machine)?.is_none() {
            if !std::mem::take(&mut self.is_stale) {
                return Err(Halt::PathEnded);
            }
            (self.open, self.cuts, self.invariants) = Default::default();
        }
        self.push(machine, Visit::Plain);
        Ok(())
    }

    fn meet_head(&mut self, machine: &mut Machine, of: LoopId) -> Step {
        let place = (machine.state.frame().function, machine.state.at().node);
        let treatment = self.treatments.entry(place).or_insert(Treatment::Watched(0));
        match *treatment {
            Treatment::Unrolled => Ok(()),
            Treatment::Watched(count)
                if count < MOST_PLAIN_ROUNDS[usize::from(self.brief.is_thorough)]
                    && is_plain(machine, of) =>
            {
                *treatment = Treatment::Watched(count + 1);
                Ok(())
            }
            Treatment::Watched(_) => self.treat_anew(place, Treatment::Summarised),
            Treatment::Summarised => {
                machine.state.set(KNOWN_END, Value::Known(0));
                let latest = machine.state.peek(LATEST_VISIT.of(of.index())).map(|it| it as usize);
                let earlier = |&index: &usize| {
                    if let Visit::Summary { earlier, .. } = self.visits[index] { earlier } else { None }
                };
                let chain: Vec<_> = std::iter::successors(latest, earlier).collect();
                for &index in &chain {
                    if self.end_iteration(machine, index)? {
                        return Ok(());
                    }
                }
                match chain.len() {
                    MOST_SHAPES.. => self.treat_anew(place, Treatment::Unrolled),
                    // What the first iteration establishes can then be part of the invariant.
                    0 if self.brief.is_thorough => {
                        let index = self.push(machine, Visit::Plain);
                        machine.state.set(LATEST_VISIT.of(of.index()), Some(index as u64));
                        Ok(())
                    }
                    _ => self.summarise(machine, Some(of), latest),
                }
            }
        }
    }

    fn treat_anew(&mut self, place: (FunctionId, NodeId), treatment: Treatment) -> Step {
        self.treatments.insert(place, treatment);
        self.treatments
            .values_mut()
            .filter(|it| matches!(it, Treatment::Watched(_)))
            .for_each(|it| *it = Treatment::Watched(0));
        self.is_stale = true;
        Err(Halt::PathEnded)
    }

    fn summarise(&mut self, machine: &mut Machine, of: Option<LoopId>, earlier: Option<usize>) -> Step {
        let (frame, head, index) = (*machine.state.frame(), machine.state.at().node, visit_count(machine));
        let site = Site {
            function: frame.function,
            of,
            head,
            depth: machine.state.at().depth,
            shown_at: of.filter(|_| !frame.is_built_in).map(|of| machine.loop_span(of)),
            stated_until: frame.body.invariants.iter().find(|it| it.head == head).map(|it| it.end),
        };
        let (key, is_imagined) = (self.key(machine), self.is_surveying(machine));
        let summary =
            Box::new(Summary::new(machine, site, self.memory.get(&key).cloned(), is_imagined, &self.brief));
        self.visits.truncate(index);
        self.visits.push(Visit::Summary { summary, earlier, key });
        self.go_round(machine, index)
    }

    /// Starts the next round of the summary with this index, if it has one.
    fn go_round(&mut self, machine: &mut Machine, index: usize) -> Step {
        let Visit::Summary { summary, earlier, key } = &mut self.visits[index] else {
            unreachable!("only a summary forks here")
        };
        summary.mark = loop {
            if let Some(mark) = take_round(machine)? {
                break mark;
            }
            if !summary.advance(machine) {
                self.memory.extend(summary.knowledge().map(|it| (key.clone(), it)));
                self.has_summaries = true;
                if !summary.is_imagined {
                    self.invariants.add(machine, summary, self.brief.is_thorough);
                }
                return Err(Halt::PathEnded);
            }
        };
        machine.state.set(PROOF_VISITS, index as u32 + 1);
        let Some(of) = summary.site.of else { return self.begin_recursion(machine, index) };
        machine.state.set(LATEST_VISIT.of(of.index()), Some(index as u64));
        let stating = match summary.round {
            Round::Entry if earlier.is_some() => Stating::AfterIteration,
            Round::Entry => Stating::OnEntry,
            _ => {
                summary.assume(machine)?;
                machine.end_attempt();
                Stating::Assumed
            }
        };
        if summary.site.stated_until.is_some() {
            self.push(machine, Visit::Stating(Some((index, stating))));
        }
        Ok(())
    }

    /// Ends the path if the visit with this index covers its state, or sends it on to the stated invariants. Gives false
    /// if the state has another shape.
    fn end_iteration(&mut self, machine: &mut Machine, index: usize) -> Step<bool> {
        let Visit::Summary { summary, .. } = &self.visits[index] else { return Ok(false) };
        let (site, growth) =
            (summary.site, writes::beyond(machine, &summary.known.plan, &summary.mark, summary.site.head));
        let after = growth.as_ref().and_then(|_| summary.known.plan.values(machine));
        self.survey_iteration(machine, index, after.as_deref());
        let (Some(growth), Some(after)) = (growth, after) else { return Ok(false) };
        let (inner, is_surveying) = (self.reckoning(machine, index + 1), self.is_surveying(machine));
        let can_end = site.of.filter(|&of| {
            machine.checks(Kind::EndlessLoop) && machine.code.loop_can_end(machine.state.frame(), of)
        });
        let summary = self.summary_mut(index);
        if !growth.variables.is_empty() || !growth.regions.is_empty() {
            summary.grow(growth);
        } else if !is_surveying {
            let may_stand_still = summary.check(machine, &after, inner, can_end.is_some());
            if let Some(of) = can_end.filter(|_| may_stand_still) {
                self.open.add_endless(machine.loop_span(of));
            }
            if site.stated_until.is_some() {
                self.push(machine, Visit::Stating(Some((index, Stating::AfterIteration))));
                return Ok(true);
            }
        }
        Err(Halt::PathEnded)
    }

    /// Tells every survey on the path what an iteration of one loop has tested and written.
    fn survey_iteration(&mut self, path: &mut Path, own: usize, after: Option<&[Number]>) {
        let clauses = path.solver.constraints()[self.summary(own).mark.constraints as usize..].to_vec();
        for (index, glossary) in self.glossaries(path) {
            let Summary { round: Round::Survey(survey), known, .. } = self.summary_mut(index) else {
                continue;
            };
            survey.note_writes(path, &glossary, &known.plan);
            match after.filter(|_| index == own) {
                Some(after) => survey.note_move(path, &glossary, after, clauses.clone()),
                None => survey.note_tests(path, &glossary, clauses.clone()),
            }
        }
    }

    fn glossaries(&self, path: &Path) -> Vec<(usize, Glossary)> {
        let glossary = |(index, own): (usize, &Summary)| {
            let mut inner = Vec::new();
            for (_, other) in self.summaries(path).filter(|it| it.0 > index) {
                for ((variable, now), &entry) in
                    other.known.plan.variables.iter().zip(&other.now).zip(&other.entry)
                {
                    inner.push((
                        now.bits,
                        own.known.plan.variables.iter().position(|it| it.home == variable.home).ok_or(entry),
                    ));
                }
            }
            (index, Glossary { first_symbol: own.first_symbol, own: own.now.clone(), inner })
        };
        self.summaries(path).filter(|(_, it)| it.is_surveying()).map(glossary).collect()
    }

    pub(crate) fn meet_fault(&mut self, path: &mut Path, fault: &Fault) {
        if self.is_surveying(path) {
            for (index, glossary) in self.glossaries(path) {
                if let Round::Survey(survey) = &mut self.summary_mut(index).round {
                    survey.note_tests(path, &glossary, vec![path.term(fault.condition)]);
                }
            }
            return;
        }
        let circumstance = match self.stating(path) {
            Some((_, Stating::Assumed)) => return,
            Some((_, Stating::OnEntry)) if fault.kind == Kind::Assertion => Circumstance::StatedOnEntry,
            Some((index, _)) if fault.kind == Kind::Assertion => {
                let summary = self.summary(index);
                Circumstance::StatedAfterIteration(summary.names.describe_case(
                    path,
                    fault.condition,
                    &summary.now,
                ))
            }
            _ if self.summaries(path).any(|(_, it)| it.site.stated_until.is_some()) => {
                Circumstance::DespiteStated
            }
            _ => Circumstance::Plain,
        };
        let reckoning = self.reckoning(path, 0);
        self.open.add(path, fault, reckoning, circumstance);
    }

    /// A bound ends the proof even in a survey, which would only meet it again and again.
    pub(crate) fn note_cuts(&mut self, cuts: Vec<Cut>, is_imagined: bool) {
        for cut in cuts.into_iter().filter(|cut| !is_imagined || cut.reason == CutReason::LoopBound) {
            self.has_failed |= cut.reason != CutReason::Extent;
            self.cuts.extend((!self.cuts.contains(&cut)).then_some(cut));
        }
    }

    pub(crate) fn conclude(&mut self, path: &mut Path) -> Option<Proof> {
        let (open, cuts, invariants) = (
            std::mem::take(&mut self.open).into_list(),
            std::mem::take(&mut self.cuts),
            std::mem::take(&mut self.invariants),
        );
        (!self.has_failed).then(|| Proof {
            invariants: invariants.into_list(path, &open),
            open,
            cuts,
            has_summaries: self.has_summaries,
            is_thorough: self.brief.is_thorough,
        })
    }

    pub(crate) fn is_surveying(&self, path: &Path) -> bool {
        self.summaries(path).any(|(_, it)| it.is_surveying())
    }

    fn reckoning(&self, path: &Path, first: usize) -> Reckoning {
        let summaries = self.summaries(path).filter(|it| it.0 >= first);
        summaries.fold(Reckoning::NONE, |all, (_, it)| all.and(path, it.reckoning(path)))
    }

    /// Tells apart the paths that come to a loop, but not the rounds of the loops around it. What is remembered under
    /// it is checked again, so it bears on speed and precision alone, but for the count of symbols that facts may name.
    fn key(&self, path: &Path) -> Vec<u64> {
        let (frame, at) = (path.state.frame(), path.state.at());
        let outermost = self.summaries(path).find(|(_, it)| !has_left(path, it.site));
        let clauses = outermost.map_or(path.solver.depth(), |(_, it)| it.mark.constraints as usize);
        let mut key = Words(vec![
            frame.function.0.into(),
            at.node.0.into(),
            frame.base.into(),
            path.state.peek(SYMBOLS).into(),
        ]);
        path.solver.constraints()[..clauses].hash(&mut key);
        for slot in frame.body.slots.ids().filter(|&it| path.code.liveness(frame).is_live(at.node, it)) {
            let value = path.state.peek_slot(frame.slot(slot));
            path.as_number(value, path.own_width(value).unwrap_or(64))
                .map_or(value, |it| it.bits.into())
                .hash(&mut key);
        }
        key.0
    }

    fn stating(&self, path: &Path) -> Option<(usize, Stating)> {
        self.visits[..visit_count(path)]
            .iter()
            .rev()
            .find_map(|it| if let Visit::Stating(it) = it { Some(*it) } else { None })?
    }

    /// Those on the current path, oldest first, with their indices.
    fn summaries(&self, path: &Path) -> impl Iterator<Item = (usize, &Summary)> + use<'_> {
        let visits = self.visits[..visit_count(path)].iter().enumerate();
        visits.filter_map(|(index, it)| {
            if let Visit::Summary { summary, .. } = it { Some((index, &**summary)) } else { None }
        })
    }

    fn summary(&self, index: usize) -> &Summary {
        let Visit::Summary { summary, .. } = &self.visits[index] else {
            unreachable!("it is a summary's index")
        };
        summary
    }

    fn summary_mut(&mut self, index: usize) -> &mut Summary {
        let Visit::Summary { summary, .. } = &mut self.visits[index] else {
            unreachable!("it is a summary's index")
        };
        summary
    }

    fn push(&mut self, path: &mut Path, visit: Visit) -> usize {
        let index = visit_count(path);
        self.visits.truncate(index);
        self.visits.push(visit);
        path.state.set(PROOF_VISITS, index as u32 + 1);
        index
    }
}

/// Forks into a round, for which it gives the state to come back to, and into what follows that round.
fn take_round(machine: &mut Machine) -> Step<Option<Mark>> {
    let mark = machine.begin_attempt();
    let side = machine.outcome(&[("this round", Word::TRUE), ("the next", Word::TRUE)])?;
    machine.end_attempt();
    Ok((side == 0).then_some(mark))
}

/// Whether the last iteration, if there was one, has neither forked nor narrowed the path.
fn is_plain(path: &mut Path, of: LoopId) -> bool {
    let (cell, clauses) = (LATEST_VISIT.of(of.index()), path.solver.depth() as u64);
    let is_plain =
        !path.state.peek(LAST_ITERATION_FORKED) && path.state.peek(cell).is_none_or(|it| it == clauses);
    path.state.set(cell, Some(clauses));
    is_plain
}

fn visit_count(path: &Path) -> usize {
    path.state.peek(PROOF_VISITS) as usize
}

fn has_left(path: &Path, site: Site) -> bool {
    let at = path.state.at();
    at.depth < site.depth
        || (at.depth == site.depth
            && (path.state.frame().function != site.function
                || site.of.is_some_and(|of| !path.loops().contains(of, at.node))))
}

/// Spells out what is hashed, so that unequal keys never meet on any machine.
struct Words(Vec<u64>);

impl Hasher for Words {
    fn finish(&self) -> u64 {
        self.0.len() as u64
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.push(bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
}
