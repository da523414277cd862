//! The constants that tune the search. None bears on whether a result is right: they share out work and memory.
//!
//! A unit of work is a step, or some 50 ns in the solver.

// Sweeps and long inputs

/// A run that ends within about a tenth of a second needs no look at its other branches.
pub(crate) const FIRST_SWEEP: u64 = 1 << 21;
/// A run sweeps again each time that its work has grown so many times, with this part of the work so far. All
/// sweeps together then cost a sixth of the run.
pub(crate) const SWEEP_GROWTH: u64 = 4;
pub(crate) const SWEEP_SHARE: u64 = 8;
/// A side gets at least this part of a sweep's budget, since with less its path would reach no fault.
pub(crate) const LEAST_SIDE_SHARE: u64 = 32;
/// For the concrete runs of all long inputs together: enough to walk the longest a few times.
pub(crate) const LONG_INPUT_WORK: u64 = 1 << 22;
/// How often `--coverage branches` takes a covered side again, since a loop may need rounds to reach a new branch.
pub(crate) const MOST_FRUITLESS_VISITS: u32 = 64;

// Deepening

/// For the probes of all entry functions together, so that they delay an answer by a fraction of a second.
pub(crate) const DEEPENING_WORK: u64 = 1 << 22;
/// A probe that is still on its way down one path is no explosion, and may take so many times its share.
pub(crate) const PATIENCE_WITH_DEPTH: u64 = 32;
/// Its path counts as such while its forks grow by more than this part between two looks.
pub(crate) const LEAST_DEPTH_GAIN: u32 = 8;
/// One more than the usual large buffer. Making an input is a single step, which must stay short.
pub(crate) const LARGEST_BOUND: u64 = 1025;

// Starting again with values apart

/// The retry of a run that came to its end has more paths, so it may use a multiple of the first try's work, and
/// at least what nobody would notice.
pub(crate) const RETRY_FACTOR: u64 = 8;
pub(crate) const LEAST_RETRY: u64 = 1 << 23;
/// After this much work in the solver, on queries that cost more than a search without Z3 does on average,
/// conditional lengths are the obstacle. The run starts again with one path for each length of a string.
pub(crate) const PATIENCE_WITH_TEXT: u64 = 1 << 22;
pub(crate) const HARD_QUERY: u64 = 40_000;

// Merging

/// A join may spend on keys this much work, plus what it has saved, plus a part of all work. So merging costs
/// little where it saves nothing, and still gets to the first twin.
pub(crate) const JOIN_ALLOWANCE: u64 = 40_000;
pub(crate) const JOIN_SHARE: u64 = 96;
/// What a key costs, in words for a unit of work. That of a join is hashed question by question.
pub(crate) const JOIN_WORDS_PER_WORK: u64 = 2;
pub(crate) const EXIT_WORDS_PER_WORK: u64 = 8;
/// Past these a path leaves its region: conditional values over more arms, steps or bytes make queries harder than
/// the paths that they spare.
pub(crate) const MOST_ARMS: usize = 32;
pub(crate) const MOST_ARM_STEPS: u64 = 2_000;
pub(crate) const MOST_ARM_BYTES: usize = 512;

// Memory, of which a browser gives a worker about 2 GiB

/// Past these the caches of twins forget or keep no more, which only costs merges.
pub(crate) const MOST_EXIT_WORDS: usize = 1 << 24;
pub(crate) const MOST_JOIN_WORDS: usize = 1 << 25;
pub(crate) const MOST_CALL_CHAINS: usize = 1 << 20;
/// For the state and the undo log of one path.
pub(crate) const MOST_PATH_BYTES: usize = 640 << 20;
/// Values outlive their path, so this bounds the whole run.
pub(crate) const MOST_VALUES: usize = 1 << 22;
/// Each finding has a whole witness. This keeps thousands of long ones from filling the memory, and the report
/// small enough to be printed at once.
pub(crate) const MOST_WITNESS_BYTES: usize = 32 << 20;
/// Keeps the report of a run with very many paths within bounds.
pub(crate) const MOST_TESTS: usize = 100_000;
/// About a millisecond, between two looks at the memory in use or at a replay's watcher.
pub(crate) const WORK_BETWEEN_LOOKS: u64 = 1 << 15;

// Replays

/// For one kind and place. Each costs a whole concrete run, and the fault is a cut by then.
pub(crate) const MOST_FAILED_REPLAYS: u8 = 4;
