//! The constants that share out a comparison's work. None bears on whether a result is right.

/// The runs on made-up input that come first, and all of them. Most wrong programs fail one of the first.
pub(crate) const FIRST_THROWS: u64 = 8;
pub(crate) const THROWS: u64 = 160;
/// For one of them, and for all.
pub(crate) const THROW_WORK: u64 = 1 << 17;
pub(crate) const DICE_WORK: u64 = 1 << 21;

/// What the stages get before the other runs and the proofs: enough to finish most programs without loops.
pub(crate) const FIRST_STAGES_WORK: u64 = 1 << 18;
/// A search that a bound has cut gets this part of `--max-steps`.
pub(crate) const BOUNDED_SHARE: u64 = 16;
/// No input of a later stage could be shown.
pub(crate) const LAST_STAGE: u64 = 1024;
/// The steps of one path in the first stage. Each further stage has twice as many.
pub(crate) const FIRST_PATH_STEPS: u64 = 1 << 14;

/// For all passes of one attempt at a proof.
pub(crate) const PROOF_WORK: u64 = 1 << 21;

/// Once there is a difference: for finding a more ordinary one, and for shrinking each.
pub(crate) const IMPROVING_WORK: u64 = 1 << 19;
pub(crate) const SHRINKING_WORK: u64 = 1 << 19;

/// A concrete run may take at least so many steps in each program.
pub(crate) const TRIAL_STEPS: u64 = 1 << 20;
/// What it costs to set one up.
pub(crate) const TRIAL_WORK: u64 = 500;
/// The other floats that are tried where two values differ, but print alike on the solver's example.
pub(crate) const OTHER_FLOATS: u64 = 12;

/// Pieces of output: in all, and that the submission may print beyond twice the reference's.
pub(crate) const MOST_PIECES: usize = 1 << 18;
pub(crate) const SURPLUS_PIECES: usize = 1 << 10;

/// A tree can be read if it has no more leaves. It may have the larger number in order to show a difference.
pub(crate) const READABLE_LEAVES: u64 = 24;
pub(crate) const MOST_SHOWN_LEAVES: u64 = 200;
pub(crate) const DEEPEST_READABLE_STAGE: u64 = 3;
pub(crate) const DEEPEST_SHOWN_STAGE: u64 = 12;
pub(crate) const SHOWING_WORK: u64 = 1 << 21;
