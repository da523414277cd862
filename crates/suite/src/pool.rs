//! The inputs that have been tried, and the choice of a few that reach all that they do.

use std::cmp::Reverse;

use pathfold_wire::Witness;

use crate::map::{Map, Point};
use crate::pass::Admits;

/// How good a test is. Each point is reached by a test of the best grade that has reached it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    /// Well-formed input, on which the run ends without a fault.
    Ordinary,
    Clean,
    Faulty,
    /// The run meets something that is not modelled.
    Unfinished,
    /// The point lies behind the run's fault, where only compiled code gets.
    Beyond,
}

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) test: Witness,
    pub(crate) grade: Grade,
    /// How often it runs each goal that it reaches.
    pub(crate) hits: Vec<(Point, u64)>,
    pub(crate) beyond: Vec<Point>,
}

impl Candidate {
    fn points(&self, grade: Grade) -> impl Iterator<Item = Point> {
        let (hits, beyond) = (if grade == self.grade { &self.hits[..] } else { &[] }, &self.beyond);
        hits.iter().map(|it| it.0).chain(beyond.iter().copied().filter(move |_| grade == Grade::Beyond))
    }
}

pub(crate) struct Pool {
    candidates: Vec<Candidate>,
    pub(crate) best: Vec<Option<Grade>>,
}

impl Pool {
    pub(crate) fn new(map: &Map) -> Self {
        Self { candidates: Vec::new(), best: vec![None; map.len()] }
    }

    /// Whether a walk that admits these inputs could give the point a test, or a better one.
    pub(crate) fn lacks(&self, point: Point, admits: Admits) -> bool {
        self.best[point].is_none_or(|best| best > Grade::Clean && admits != Admits::Faulty)
    }

    /// Keeps it if it adds anything, and says so.
    pub(crate) fn add(&mut self, candidate: Candidate) -> bool {
        let mut adds = false;
        for grade in [candidate.grade, Grade::Beyond] {
            for point in candidate.points(grade) {
                if self.best[point].is_none_or(|best| grade < best) {
                    (self.best[point], adds) = (Some(grade), true);
                }
            }
        }
        self.candidates.extend(adds.then_some(candidate));
        adds
    }

    /// The `faulting` tests are always among them, after those without a fault.
    pub(crate) fn choose<'a>(&'a self, faulting: &'a [Candidate]) -> Vec<&'a Candidate> {
        let (mut chosen, mut is_reached) = (Vec::<&Candidate>::new(), vec![false; self.best.len()]);
        for grade in [Grade::Ordinary, Grade::Clean, Grade::Faulty, Grade::Unfinished, Grade::Beyond] {
            if grade == Grade::Faulty {
                faulting.iter().flat_map(|it| &it.hits).for_each(|it| is_reached[it.0] = true);
                chosen.extend(faulting);
            }
            let sets =
                self.candidates.iter().map(|it| it.points(grade).filter(|&it| !is_reached[it]).collect());
            for candidate in cover(sets.collect(), self.best.len()).into_iter().map(|it| &self.candidates[it])
            {
                candidate
                    .hits
                    .iter()
                    .map(|it| it.0)
                    .chain(candidate.points(grade))
                    .for_each(|it| is_reached[it] = true);
                let is_same = |it: &&Candidate| {
                    (&it.test.entry, &it.test.inputs, &it.test.stdin, &it.test.schedule)
                        == (
                            &candidate.test.entry,
                            &candidate.test.inputs,
                            &candidate.test.stdin,
                            &candidate.test.schedule,
                        )
                };
                if !chosen.iter().any(is_same) {
                    chosen.push(candidate);
                }
            }
        }
        chosen
    }
}

/// The ascending indices of few sets that hold all the points, and of which none is needless.
fn cover(sets: Vec<Vec<Point>>, points: usize) -> Vec<usize> {
    let (mut counts, mut chosen) = (vec![0_u32; points], Vec::new());
    let mut queue: std::collections::BinaryHeap<_> =
        sets.iter().enumerate().map(|(index, set)| (set.len(), Reverse(index))).collect();
    while let Some((claimed @ 1.., Reverse(index))) = queue.pop() {
        let gain = sets[index].iter().filter(|&&it| counts[it] == 0).count();
        if gain < claimed {
            queue.push((gain, Reverse(index)));
        } else {
            sets[index].iter().for_each(|&it| counts[it] += 1);
            chosen.push(index);
        }
    }
    chosen.retain(|&index| {
        let is_needed = sets[index].iter().any(|&it| counts[it] == 1);
        sets[index].iter().filter(|_| !is_needed).for_each(|&it| counts[it] -= 1);
        is_needed
    });
    chosen.sort_unstable();
    chosen
}

#[cfg(test)]
#[test]
fn a_set_that_later_ones_make_needless_is_dropped() {
    assert_eq!(cover(vec![vec![0, 1, 2, 3], vec![0, 1, 4], vec![2, 3, 5], vec![5], vec![]], 6), [1, 2]);
}
