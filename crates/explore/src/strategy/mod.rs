//! The order of the search.

mod breadth;
mod concolic;
mod coverage;
mod dive;
mod random;
mod sweep;

use pathfold_exec::{Fault, Fork, Path, Step};
use pathfold_wire::{Cut, Remark, SearchOrder, Witness};

pub(crate) use self::breadth::Rounds;
pub(crate) use self::coverage::BranchCoverage;
pub(crate) use self::dive::Dive;
pub use self::sweep::{Budget, Sweep};

/// The strategy for the order that the options ask for, unless that is depth first.
pub(crate) fn of_order(path: &Path) -> Option<Box<dyn Strategy>> {
    let (empty, entry) = (Witness::default(), &path.program.functions[path.entry].name);
    let seed =
        path.options().seed.as_ref().filter(|it| it.entry.is_empty() || it.entry == *entry).unwrap_or(&empty);
    Some(match path.options().search {
        SearchOrder::Bfs => Box::<breadth::Breadth>::default(),
        SearchOrder::Random => Box::new(random::Random::new(seed)),
        SearchOrder::Concolic => Box::new(concolic::Concolic::new(path, seed)),
        _ => return None,
    })
}

/// Says which sides of the forks to take, and when to leave a subtree. Several compose, and each default changes
/// nothing. A fork is named by its place among the states that backtracking will come back to.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Strategy {
    /// Before each step. If not, the path is given up.
    fn goes_on(&mut self, path: &Path) -> bool {
        true
    }

    /// Before each step outside a region. If so, the path is left to another round.
    fn defers(&mut self, path: &Path) -> bool {
        false
    }

    /// Whether an earlier round has taken this step.
    fn repeats(&self, path: &Path) -> bool {
        false
    }

    /// When the tree is finished. If so, the exploration starts again.
    fn wants_another_round(&mut self) -> bool {
        false
    }

    /// A feasible side of a new fork, which goes before the others.
    fn first_side<'p>(&mut self, path: &Path<'p>, fork: &Fork<'_, 'p>) -> Option<u32> {
        None
    }

    /// Reorders or removes the feasible sides of a new fork. The last is taken first.
    fn order(&mut self, path: &mut Path, sides: &mut Vec<u32>) {}

    /// Backtracking has come to a fork, and its state is restored.
    fn resume(&mut self, path: &Path, fork: usize, side: u32) -> Choice {
        Choice::Take
    }

    /// A side is taken of a fork that has several, and so many are left.
    fn take(&mut self, path: &Path, fork: usize, later_sides: usize) {}

    /// After a fault is reported. It may end the path.
    fn meet_fault<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        Ok(())
    }

    /// Whether it wants the sides of the newest fork combined, or apart. If it insists on combining, it has no use
    /// for a path that leaves the region.
    fn insists_on_combining(&self) -> Option<bool> {
        None
    }

    /// A region is finished. The index of the first of its groups to go on with.
    fn first_group(&mut self) -> Option<usize> {
        None
    }
}

pub enum Choice {
    Take,
    /// Take it, and say so in the report.
    Negate(Remark),
    /// Only for an exploration whose verdict does not count.
    Leave,
    Cut(Cut),
}
