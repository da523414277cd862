//! Bounds on the size of inputs. Where a path could go past one, that is a cut.

use pathfold_state::Word;
use pathfold_wire::{CutReason, Options, Size};

use crate::{Machine, Path, Step};

/// How far deepening has raised each bound, or 0 where it has not. The last is on a loop's iterations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds([u64; Size::ALL.len() + 1]);

impl Bounds {
    pub fn raise(&mut self, size: Size, most: u64) {
        self.0[size as usize] = most;
    }

    pub fn raise_iterations(&mut self, most: u64) {
        self.0[Size::ALL.len()] = most;
    }

    pub fn to_list(self) -> Vec<u64> {
        self.0.to_vec()
    }

    pub fn from_list(list: &[u64]) -> Self {
        Self(list.try_into().unwrap_or_default())
    }

    pub fn largest(&self) -> u64 {
        self.0.into_iter().max().unwrap_or_default()
    }
}

/// The bound that the user has set, if any.
pub fn stated_bound(options: &Options, size: Size) -> Option<u64> {
    let bound = match size {
        Size::Characters | Size::Bytes => options.max_string.unwrap_or(Options::FITTED),
        Size::Elements => options.max_elements,
        Size::Links => options.max_links,
        Size::Arguments => options.max_args,
        _ => 1,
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

    /// Notes that there are larger inputs than those with which the path goes on.
    pub fn note_bound(&mut self, size: Size, most: u64) -> Step {
        self.ledger.cover(size, most);
        self.note_cut(CutReason::InputBound, &beyond(size, most))
    }
}

impl Path<'_> {
    /// The most of something that this run explores.
    pub fn bound(&self, size: Size) -> u64 {
        let first = || match size {
            Size::Elements => 4,
            Size::Links => 3,
            Size::Arguments => self.first_argument_bound(),
            _ => self.first_string_bound(),
        };
        stated_bound(self.options(), size)
            .unwrap_or_else(|| first().max(self.settings.bounds.0[size as usize]))
    }
}

pub(super) fn beyond(size: Size, most: u64) -> String {
    format!("a larger input goes on from here: the run covers {}", size.up_to(most))
}
