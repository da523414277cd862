//! The order of a walk: towards the nearest code that is wanted, and once a path has some, on to an end.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use pathfold_exec::{Fault, Path, Step};
use pathfold_explore::{Budget, Choice, Strategy, Sweep};
use rustc_hash::FxHashSet;

use crate::map::{FAR, Map, Point};
use crate::possible::{Footprints, SILENT_FAULTS};

/// How many nodes ahead a path that has new code looks for more.
const MOST_LOOKAHEAD: usize = 64;

pub(crate) struct Aim {
    map: Rc<Map>,
    pub(crate) wanted: Vec<bool>,
    distances: Vec<u32>,
    /// The wanted points on the path, each with the number of choices that were left there.
    pub(crate) carried: Vec<(Point, usize)>,
    is_carried: Vec<bool>,
    /// The same for the decisions since the last of those.
    fruitless: Vec<(Point, usize)>,
    choices: usize,
    sweep: Sweep,
    pub(crate) footprints: Footprints,
    pub(crate) has_left_sides: bool,
    pub(crate) has_met_silent_fault: bool,
}

impl Aim {
    pub(crate) fn new(map: &Rc<Map>, wanted: Vec<bool>, work: u64) -> Self {
        let (carried, fruitless, choices, has_left_sides, has_met_silent_fault) = Default::default();
        Self {
            map: map.clone(),
            distances: map.distances_to(&wanted),
            wanted,
            carried,
            is_carried: vec![false; map.len()],
            fruitless,
            choices,
            sweep: Sweep::new(Budget::Work(work)),
            footprints: Footprints::new(map),
            has_left_sides,
            has_met_silent_fault,
        }
    }

    pub(crate) fn is_carrying(&self) -> bool {
        !self.carried.is_empty()
    }

    /// The path is about to run a node.
    pub(crate) fn arrive(&mut self, path: &Path, choices: usize) {
        let point = self.map.here(path);
        (self.footprints.seen[point], self.choices) = (true, choices);
        if self.wanted[point] && !std::mem::replace(&mut self.is_carried[point], true) {
            self.carried.push((point, choices));
            self.fruitless.clear();
        }
    }

    pub(crate) fn may_gain(&self, path: &Path) -> bool {
        self.is_carrying()
            || self.map.has_hidden_edges
            || self.map.stack(path).any(|it| self.distances[it] != FAR)
    }

    /// Gives whether anything is still wanted.
    pub(crate) fn want(&mut self, wanted: Vec<bool>) -> bool {
        if wanted != self.wanted {
            self.carried.retain(|it| wanted[it.0]);
            (self.distances, self.wanted) = (self.map.distances_to(&wanted), wanted);
        }
        self.wanted.contains(&true)
    }

    /// Forgets what the path did while more than so many choices were left.
    pub(crate) fn back_to(&mut self, choices: Option<usize>) {
        while let Some((point, _)) = self.carried.pop_if(|it| Some(it.1) > choices) {
            self.is_carried[point] = false;
        }
        while self.fruitless.pop_if(|it| Some(it.1) > choices).is_some() {}
    }

    /// How many nodes lie closer to this one than any that is wanted and not yet on the path.
    fn nearness_of_more(&self, start: Point) -> u32 {
        let (mut queue, mut seen, mut index) = (vec![start], FxHashSet::default(), 0);
        while let Some(&point) = queue.get(index).filter(|_| index < MOST_LOOKAHEAD) {
            if self.wanted[point] && !self.is_carried[point] {
                return index as u32;
            }
            let next =
                self.map.next(point).iter().filter(|&&it| self.distances[it] != FAR && seen.insert(it));
            queue.extend(next.take(MOST_LOOKAHEAD));
            index += 1;
        }
        FAR
    }
}

pub(crate) struct Aiming(pub(crate) Rc<RefCell<Aim>>);

impl Strategy for Aiming {
    fn goes_on(&mut self, path: &Path) -> bool {
        let aim = &mut *self.0.borrow_mut();
        let goes_on = aim.is_carrying() || aim.sweep.goes_on(path);
        aim.has_left_sides |= !goes_on;
        goes_on
    }

    fn order(&mut self, path: &mut Path, sides: &mut Vec<u32>) {
        let (aim, frame, at) = (&mut *self.0.borrow_mut(), path.state.frame(), path.state.at());
        let (node, here) = (&frame.body.nodes[at.node], aim.map.here(path));
        // The call that chooses the next of a sequence has the sides of the `switch` after it.
        let chooses_call = at.depth == 1 && path.is_sequence();
        if at.instr as usize != node.instrs.len() && !chooses_call {
            return;
        }
        let targets: Vec<_> =
            node.terminator.successors().map(|it| aim.map.point(frame.function, it)).collect();
        let is_going_round = aim.fruitless.iter().rev().any(|it| it.0 == here);
        let to_wanted = |target: Point| match aim.is_carrying() {
            false => aim.distances[target],
            true if is_going_round && aim.nearness_of_more(target) > 0 => FAR,
            true => aim.nearness_of_more(target),
        };
        let key = |&side: &u32| targets.get(side as usize).map(|&it| (to_wanted(it), aim.map.to_end[it]));
        sides.sort_by_cached_key(|side| Reverse(key(side)));
        if aim.is_carrying() {
            aim.fruitless.push((here, aim.choices));
        }
    }

    fn resume(&mut self, path: &Path, fork: usize, side: u32) -> Choice {
        let aim = &mut *self.0.borrow_mut();
        aim.back_to(Some(fork));
        let is_taken = matches!(aim.sweep.resume(path, fork, side), Choice::Take) || aim.is_carrying();
        aim.has_left_sides |= !is_taken;
        if is_taken { Choice::Take } else { Choice::Leave }
    }

    fn take(&mut self, path: &Path, fork: usize, later_sides: usize) {
        self.0.borrow_mut().sweep.take(path, fork, later_sides);
    }

    fn meet_fault<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        let aim = &mut *self.0.borrow_mut();
        aim.has_met_silent_fault |= SILENT_FAULTS.contains(&fault.kind);
        if fault.is_certain {
            aim.footprints.block(fault.kind, aim.map.stack(path));
        }
        Ok(())
    }
}
