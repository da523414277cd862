//! Bounds on the size of inputs. Where a path could go past one, that is a cut.

use pathfold_state::Word;
use pathfold_state::cell::ROUNDS;
use pathfold_wire::{CutReason, Options, Size};

use crate::{Machine, Path, Step};

/// Where a loop or a recursion is cut, unless the user or a stage says otherwise.
const USUAL_ITERATIONS: u64 = 64;
/// Those that come before the sizes of a schedule.
const INPUT_SIZES: usize = Size::Preemptions as usize;

/// How the bounds of a walk differ from the usual ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// How far each is raised, or 0.
    raised: [u64; INPUT_SIZES],
    /// In a small stage: how often a loop or a recursion may fork, even if it counts between concrete values. Inputs
    /// are larger by one, for the iteration at whose end the path is cut.
    pub stage: Option<u64>,
}

impl Bounds {
    pub fn of_stage(stage: u64) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }

    pub fn raise(&mut self, size: Size, most: u64) {
        self.raised[size as usize] = most.max(self.raised(size));
    }

    pub fn raised(&self, size: Size) -> u64 {
        self.raised[size as usize]
    }

    pub fn to_list(self) -> Vec<u64> {
        self.raised.into_iter().chain(self.stage).collect()
    }

    pub fn from_list(list: &[u64]) -> Self {
        let raised = std::array::from_fn(|index| list.get(index).copied().unwrap_or_default());
        Self { raised, stage: list.get(INPUT_SIZES).copied() }
    }
}

/// The bound that the user has set, if any.
pub fn stated_bound(options: &Options, size: Size) -> Option<u64> {
    let bound = match size {
        Size::Characters | Size::Bytes => options.max_string.unwrap_or(Options::FITTED),
        Size::Elements => options.max_elements,
        Size::Links => options.max_links,
        Size::Arguments => options.max_args,
        Size::Iterations | Size::Levels => options.loop_bound,
        Size::Calls => options.max_calls,
        Size::Preemptions => options.max_preemptions,
        _ => Options::FITTED,
    };
    (bound != Options::FITTED).then_some(bound.into())
}

impl Machine<'_, '_> {
    /// Cuts the inputs that need more than `most` of something, and goes on with the others.
    pub fn keep_within(&mut self, size: Size, most: u64, exceeds: Word) -> Step {
        if self.may(exceeds)? { self.cut_at_bound(size, most, exceeds) } else { Ok(()) }
    }

    pub(super) fn cut_at_bound(&mut self, size: Size, most: u64, exceeds: Word) -> Step {
        self.ledger.cover(size, most);
        self.cut_inputs(exceeds, CutReason::InputBound, &beyond(size, most))
    }

    /// A loop or a recursion has forked so many times, which may be too many.
    pub(crate) fn count_round(&mut self, size: Size, count: u64) -> Step {
        let most = self.bound(size);
        (self.ledger.has_rounds, self.ledger.has_open_rounds) = (true, true);
        if count <= most {
            self.state.update(ROUNDS, |rounds| rounds.max(count as u32));
            return Ok(());
        }
        self.ledger.cover(size, most);
        let message = match size {
            Size::Levels => format!("the recursion forks at more than {most} levels"),
            _ => format!("the loop forks in more than {most} iterations"),
        };
        self.cut(CutReason::LoopBound, message)
    }

    /// Notes that there are larger inputs than those with which the path goes on.
    pub fn note_bound(&mut self, size: Size, most: u64) -> Step {
        self.ledger.cover(size, most);
        self.note_cut(CutReason::InputBound, &beyond(size, most))
    }
}

impl Path<'_> {
    /// The most of something that this run explores.
    pub fn bound(&self, size: Size) -> u64 {
        let (bounds, stated) = (&self.settings.bounds, stated_bound(self.options(), size));
        let is_count = matches!(size, Size::Iterations | Size::Levels | Size::Calls);
        if let Some(stage) = bounds.stage {
            return stage.saturating_add(u64::from(!is_count)).min(stated.unwrap_or(u64::MAX));
        }
        let usual = || match size {
            Size::Calls => 3,
            // A loop may go round once for each element.
            _ if is_count => {
                bounds.raised.into_iter().fold(USUAL_ITERATIONS, |most, it| most.max(it.saturating_add(1)))
            }
            Size::Elements => 4,
            Size::Links => 3,
            Size::Arguments => self.first_argument_bound(),
            _ => self.first_string_bound(),
        };
        stated.unwrap_or_else(|| usual().max(bounds.raised(size)))
    }
}

pub(super) fn beyond(size: Size, most: u64) -> String {
    format!("a larger input goes on from here: the run covers {}", size.up_to(most))
}
