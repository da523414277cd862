//! Concolic order: the path of a seed first, and then each time the last decision that has a side left is negated.
//!
//! The seed is run once. On its nth visit to a place, a path prefers what the seed did on its nth, so it stays close
//! to the seed after a negation too.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Fork, ForkLabels, Given, Notice, Path};
use pathfold_ir::{FunctionId, NodeId};
use pathfold_smt::Answer;
use pathfold_wire::{Remark, Witness};
use rustc_hash::FxHashMap;

use crate::policy::{MOST_NEGATIONS, MOST_SEED_STEPS};
use crate::report::Reporting;
use crate::{Choice, Explorer, Observer, Strategy};

type Place = (FunctionId, NodeId);

/// The steps of the seed's run, each with the outcomes of its library calls.
#[derive(Default)]
struct Course(Vec<(Place, Vec<String>)>);

impl Observer for Course {
    fn step(&mut self, path: &Path) {
        self.0.push((place(path), Vec::new()));
    }

    fn notice(&mut self, _: &Path, notice: Notice) {
        if let (Notice::OnlyOutcome(label), Some((_, outcomes))) = (notice, self.0.last_mut()) {
            outcomes.push(label.to_owned());
        }
    }
}

#[derive(Default)]
pub(crate) struct Concolic {
    course: Course,
    /// For each place: the seed's steps there, and how often the path has been there.
    visits: FxHashMap<Place, (Vec<usize>, usize)>,
    /// The steps of the path at those places.
    trail: Vec<Place>,
    /// The seed's step that matches the current one, and how many of its outcomes are used up.
    at: Option<(usize, usize)>,
    /// The fork that is being opened, and those that have a side left.
    newest: Option<Turn>,
    forks: Vec<(usize, Turn)>,
    negations: usize,
}

struct Turn {
    trail: usize,
    at: Option<(usize, usize)>,
    side: u32,
    labels: ForkLabels,
}

impl Concolic {
    pub(crate) fn new(path: &Path, seed: &Witness) -> Self {
        let (course, given) = (Rc::<RefCell<Course>>::default(), Given::from_witness(seed));
        let mut run = Explorer::on_input(path.code, path.options().clone(), path.entry, given);
        run.search.reporting = Reporting::Bare;
        run.observe(course.clone(), 0);
        run.explore(MOST_SEED_STEPS, u64::MAX);
        let mut concolic = Self { course: course.take(), ..Self::default() };
        for (index, (place, _)) in concolic.course.0.iter().enumerate() {
            concolic.visits.entry(*place).or_default().0.push(index);
        }
        concolic
    }

    /// A decision shows in the seed's next step, and a call's outcome by its name.
    fn seeds_side(&mut self, path: &Path, fork: &Fork, labels: &[String]) -> Option<usize> {
        let ((step, used), at) = (self.at.as_mut()?, path.state.at());
        let node = &path.state.frame().body.nodes[at.node];
        if at.instr as usize == node.instrs.len() {
            let ((_, next), _) = self.course.0.get(*step + 1)?;
            return node.terminator.successors().position(|it| it == *next);
        }
        let side =
            |(skipped, label): (usize, &String)| Some((labels.iter().position(|it| it == label)?, skipped));
        let (side, skipped) = self.course.0[*step].1[*used..].iter().enumerate().find_map(side)?;
        // The seed has not met most variations, so a later call's outcome must not pass for theirs.
        (!fork.is_variation || side == 0 || skipped == 0).then(|| {
            *used += skipped + 1;
            side
        })
    }
}

impl Strategy for Concolic {
    fn goes_on(&mut self, path: &Path) -> bool {
        self.at = self.visits.get_mut(&place(path)).and_then(|(steps, count)| {
            let step = *steps.get(*count)?;
            *count += 1;
            self.trail.push(place(path));
            Some((step, 0))
        });
        true
    }

    fn first_side<'p>(&mut self, path: &Path<'p>, fork: &Fork<'_, 'p>) -> Option<u32> {
        let labels = (fork.labels)(path);
        let sides = self.seeds_side(path, fork, &labels.sides).into_iter().chain(0..fork.answers.len());
        let side = sides.into_iter().find(|&it| fork.answers.get(it) == Some(&Answer::Sat))? as u32;
        self.newest = Some(Turn { trail: self.trail.len(), at: self.at, side, labels });
        Some(side)
    }

    fn take(&mut self, _: &Path, fork: usize, later_sides: usize) {
        self.forks.extend(self.newest.take().filter(|_| later_sides > 0).map(|turn| (fork, turn)));
    }

    fn resume(&mut self, path: &Path, fork: usize, side: u32) -> Choice {
        while self.forks.pop_if(|(newer, _)| *newer > fork).is_some() {}
        let Some((_, mut turn)) = self.forks.pop() else { return Choice::Take };
        for place in self.trail.drain(turn.trail..) {
            self.visits.entry(place).or_default().1 -= 1;
        }
        (self.at, self.negations) = (turn.at, self.negations + 1);
        let before = std::mem::replace(&mut turn.side, side);
        let ForkLabels { question, sides } = &self.newest.insert(turn).labels;
        if self.negations > MOST_NEGATIONS {
            return Choice::Take;
        }
        let [before, now] = [before, side].map(|side| &sides[side as usize]);
        let message = format!("run {} negates `{question}`: {before} becomes {now}", self.negations + 1);
        Choice::Negate(Remark::new(path.code.place(path.span()), message))
    }
}

fn place(path: &Path) -> Place {
    (path.state.frame().function, path.state.at().node)
}
