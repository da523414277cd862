//! What a run asks of a prover, which is built on this crate.

use pathfold_exec::{Code, Path, Settings};
use pathfold_ir::{FunctionId, Span};
use pathfold_wire::{Cut, Invariant, Kind};

use crate::{Explorer, Progress};

/// Starts to prove an entry function.
pub type StartProver = for<'p> fn(&'p Code, Settings, FunctionId, Brief) -> Box<dyn Prover<'p> + 'p>;

pub struct Brief {
    /// Whether to spend more on each loop, after a quick proof has left checks open.
    pub is_thorough: bool,
    /// Whether to keep the guesses, for the page.
    pub explains: bool,
}

/// A walk that covers every run of an entry function, and some that cannot happen.
pub trait Prover<'p> {
    fn advance(&mut self, work: u64) -> Progress;

    fn explorer(&mut self) -> &mut Explorer<'p>;

    fn work(&self) -> u64;

    /// Shows it each step that a run may take, but not those of the rounds that only look for guesses.
    fn trace(&mut self, visit: Box<dyn FnMut(&Path)>);

    /// Once it is done. Nothing if it has met something that it cannot cover.
    fn conclude(&mut self) -> Option<Proof>;
}

/// No run meets a fault but at the open checks, or behind the cuts.
#[derive(Clone, Default)]
pub struct Proof {
    pub open: Vec<OpenCheck>,
    pub cuts: Vec<Cut>,
    pub invariants: Vec<Invariant>,
    /// Whether those are from a thorough attempt.
    pub is_thorough: bool,
    /// Whether it has summarised any loop or recursion.
    pub has_summaries: bool,
}

#[derive(Clone)]
pub struct OpenCheck {
    pub kind: Kind,
    pub at: Span,
    /// It cannot fail until the loops have gone round so many times in all.
    pub rounds: u64,
    pub message: String,
}
