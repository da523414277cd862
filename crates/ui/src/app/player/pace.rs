//! How long each moment shows when a run plays. Any run takes about a minute at most.

use crate::run::{Happening, Moment, Run};

/// Milliseconds at normal speed: for a whole run, and at most for each [`Rank`] of its moments.
const WHOLE: f64 = 45_000.0;
const SHARES: [f64; 3] = [20_000.0, WHOLE, 15_000.0];
/// In a hurry, the picture changes no more often than this, so that the eye can follow.
const BEAT: f64 = 400.0;

/// What a moment has to tell. When time is short it goes to the first of these first.
#[derive(Clone, Copy)]
enum Rank {
    /// The first fork, merge or cut in its place, or the first sight of a fault.
    News,
    /// A later one.
    Event,
    Between,
}

#[derive(Debug, Default)]
pub(super) struct Pace {
    /// The number of moments that it was worked out for.
    pub(super) moments: usize,
    /// For each rank, the part of their natural time that its moments get.
    factors: [f64; 3],
}

impl Pace {
    pub(super) fn of(run: &Run) -> Self {
        let mut wanted = [0.0; 3];
        for moment in &run.timeline.moments {
            wanted[rank(run, moment) as usize] += natural(moment);
        }
        let (mut factors, mut left) = ([1.0; 3], WHOLE);
        if wanted.iter().sum::<f64>() > WHOLE {
            for ((factor, wanted), share) in factors.iter_mut().zip(wanted).zip(SHARES) {
                let given = wanted.min(share).min(left);
                (*factor, left) = (given / wanted.max(1.0), left - given);
            }
        }
        Self { moments: run.timeline.moments.len(), factors }
    }

    pub(super) fn dwell(&self, run: &Run, moment: &Moment) -> f64 {
        natural(moment) * self.factors[rank(run, moment) as usize]
    }

    /// The least time between two pictures.
    pub(super) fn beat(&self) -> f64 {
        if self.factors[Rank::Between as usize] < 1.0 { BEAT } else { 0.0 }
    }
}

fn rank(run: &Run, moment: &Moment) -> Rank {
    use Happening::{Combination, Fault, Fold, Fork, Leaf, Meeting, Refusal};
    let is_news = run.structure[moment.spot.node].is_news;
    match moment.what {
        Fork | Meeting | Fold | Combination | Fault | Leaf if is_news => Rank::News,
        Fork | Fold | Refusal | Combination | Fault => Rank::Event,
        _ => Rank::Between,
    }
}

fn natural(moment: &Moment) -> f64 {
    match moment.what {
        Happening::Meeting | Happening::Fold => 1500.0,
        Happening::Fault | Happening::Refusal | Happening::Combination => 1200.0,
        Happening::Fork | Happening::Backtrack | Happening::Leaf => 700.0,
        Happening::Take => 400.0,
        _ => 190.0,
    }
}
