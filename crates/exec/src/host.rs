//! What the machine leaves to whoever runs it.

use pathfold_ir::FunctionId;
use pathfold_smt::{Outcome, Term};
use pathfold_state::{Frontier, Mark, ObjectId, Pointer, Value, Word};
use pathfold_wire::Cut;

use crate::{Deed, Fault, Fork, Halt, Path, Purpose, Step};

/// Each method is given the path as it is in the middle of an instruction.
pub trait Host {
    /// The side to take. To take another, the host [repeats](Path::repeat) the instruction.
    fn choose<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32>;

    /// The thread to go on with, among those of the fork's offer. It is asked even if there is only one.
    fn schedule<'p>(&mut self, _: &mut Path<'p>, _: &Fork<'_, 'p>) -> Step<usize> {
        Err(Halt::PathEnded)
    }

    /// The path condition is about to get a clause. Unless a fork adds it, it leaves some inputs behind.
    fn assume(&mut self, path: &Path, is_decision: bool);

    fn report<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step;

    fn cut(&mut self, path: &Path, cut: Cut, loss: Loss);

    /// The inputs that meet the condition go past the frontier here, and are about to be cut.
    fn exceed(&mut self, path: &mut Path, frontier: &Frontier, condition: Word) -> Step;

    fn end(&mut self, path: &mut Path, ending: Ending) -> Step;

    /// What the path does next can't be made conditional.
    fn escape(&mut self) -> Step;

    /// Paths that have forked in this call may meet here, although it is no join of the graph.
    fn meet(&mut self, path: &mut Path) -> Step;

    /// The `entry` and the `context` for the frame of a call that is about to begin.
    fn enter(&mut self, path: &mut Path, callee: FunctionId) -> (Mark, u32);

    /// Whether the host will come back to the mark of the current instruction.
    fn holds(&self, mark: &Mark) -> bool;

    /// A scalar is stored, whose bytes belong together.
    fn store(&mut self, object: ObjectId, offset: u64, size: u8);

    fn notice(&mut self, path: &Path, notice: Notice);
}

/// What a cut leaves unexplored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Path,
    /// The path goes on with the others.
    SomeInputs,
    /// The path goes on with all its inputs, on a guess.
    Certainty,
}

#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// Of the entry function, with its result.
    Return(Option<Value>),
    /// By a call of this function, with the exit status.
    Exit(&'a str, Option<Value>),
    /// Every input has met a fault.
    Fault,
    /// For this reason, no run that we are asked about goes this way.
    Dropped(&'a str),
}

/// What only someone who watches needs to know.
#[derive(Clone, Copy)]
pub enum Notice<'a> {
    /// The entry function has its frame.
    Started,
    Query(Term, Purpose, &'a Outcome),
    /// The checks that follow are about so many bytes at a pointer, or with none about its whole object.
    Access(Pointer, Word),
    /// The clauses from this one on only say what a string is.
    Definitions(usize),
    /// The outcome of a library call that could have no other.
    OnlyOutcome(&'a str),
    /// A call is passed over, with or without a summary of what it does.
    Skipped(FunctionId, bool),
    /// The current thread does something that bears on the others.
    Deed(Deed),
    /// The path is about to be cut for that.
    TooManyThreads,
}
