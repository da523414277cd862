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

// Stages

/// A turn takes this part of what its lane has spent, so that there are few, and at least some 0.2 ms.
pub(crate) const TURN_SHARE: u64 = 16;
pub(crate) const LEAST_TURN: u64 = 1 << 12;
/// The small stages get about a millisecond at once, and then this part of the other walks' work.
pub(crate) const SMALL_HEAD_START: u64 = 1 << 14;
pub(crate) const SMALL_SHARE: u64 = 12;
/// They leave out none before this one, since those are the trees that people read.
pub(crate) const SINGLE_STAGES: u64 = 4;
/// What they get on top after the main walks, to shorten the witnesses of all entry functions.
pub(crate) const SHORTENING_WORK: u64 = 1 << 18;
/// For trying few inputs whole: about a thousand steps for each of 65,536.
pub(crate) const WHOLE_WORK: u64 = 1 << 26;
/// That gets this part of the work while the main walk may yet be complete, and as much as it after that.
pub(crate) const WHOLE_SHARE: u64 = 8;
/// For the deep stages of all entry functions together, so that they delay an answer by a fraction of a second.
pub(crate) const DEEP_WORK: u64 = 1 << 22;
/// They begin beside a main walk that has taken this long, with a part of its work. That is small while it may yet
/// be complete: with the small stages' it stays under an eighth.
pub(crate) const DEEP_DELAY: u64 = 1 << 18;
pub(crate) const DEEP_SHARE: u64 = 32;
pub(crate) const DEEP_SHARE_AFTER_CUT: u64 = 2;
/// A stage that is still on its way down one path is no explosion, and may take so many times its share.
pub(crate) const PATIENCE_WITH_DEPTH: u64 = 32;
/// Its path counts as such while its forks grow by more than this part between two looks.
pub(crate) const LEAST_DEPTH_GAIN: u32 = 8;
/// One more than the usual large buffer. Making an input is a single step, which must stay short.
pub(crate) const LARGEST_MADE: u64 = 1025;
/// One more than 16 bits count. A larger number in a program is seldom a size, and the work would not reach it.
pub(crate) const MOST_ITERATIONS: u64 = (1 << 16) + 1;

// Orders

/// Concolic search follows a seed for so many steps, and names so many of its negations.
pub(crate) const MOST_SEED_STEPS: u64 = 1 << 18;
pub(crate) const MOST_NEGATIONS: usize = 20;

// The stage on show

/// Some ten milliseconds, in which most searches are over.
pub(crate) const SHOWING_DELAY: u64 = 1 << 17;
/// A tree can be read from the back of a room if it has no more paths and merges, or rounds of a loop.
pub(crate) const MOST_READABLE_PATHS: u64 = 24;
pub(crate) const DEEPEST_READABLE_STAGE: u32 = 3;
/// For a stage that has a fault. Another is tried when the search has gone on for so many times as long.
pub(crate) const AUDITION_WORK: u64 = 1 << 21;
pub(crate) const AUDITION_GROWTH: u64 = 4;

// Proofs

/// For each attempt on all entry functions together: about half a second.
pub(crate) const PROOF_WORK: u64 = 1 << 23;
/// A thorough proof takes a multiple of the quick one's work, and at least what nobody would notice.
pub(crate) const THOROUGH_FACTOR: u64 = 8;
pub(crate) const LEAST_THOROUGH_PROOF: u64 = 1 << 20;
/// Most proofs take less than this, which they get at once. Beside a main walk that may yet be complete, they then get
/// this part of its work.
pub(crate) const PROOF_HEAD_START: u64 = 1 << 18;
pub(crate) const PROOF_SHARE: u64 = 16;
/// How long a main walk that is not cut has to itself: if inputs say how often a loop goes round, if none does, and
/// under a merge mode that one chooses in order to see its paths.
pub(crate) const PATIENCE_WITH_OPEN_LOOPS: u64 = 1 << 21;
pub(crate) const PATIENCE_WITH_COUNTED_LOOPS: u64 = 3 << 23;
pub(crate) const PATIENCE_WITH_PATHS: u64 = 1 << 27;
/// No search gets through more rounds than this.
pub(crate) const ENDLESS_ROUNDS: u64 = 1_000_000;

// Starting again with values apart

/// The retry of a run that came to its end has more paths, so it may use a multiple of the first try's work, and
/// at least what nobody would notice.
pub(crate) const RETRY_FACTOR: u64 = 8;
pub(crate) const LEAST_RETRY: u64 = 3 << 21;
/// After this much work in the solver, on queries that cost more than a search without Z3 does on average,
/// conditional lengths are the obstacle. The run starts again with one path for each length of a string.
pub(crate) const PATIENCE_WITH_TEXT: u64 = 1 << 22;
pub(crate) const HARD_QUERY: u64 = 40_000;

// Merging

/// A join may spend on keys this much work, plus what it has saved, plus a part of all work. So merging costs
/// little where it saves nothing, and still gets to the first twin.
pub(crate) const JOIN_ALLOWANCE: u64 = 40_000;
pub(crate) const JOIN_SHARE: u64 = 96;
/// The joins that are open by then still become twins, until it has spent so many times as much.
pub(crate) const JOIN_OVERDRAFT: u64 = 4;
/// What a key costs, in words for a unit of work. That of a join is hashed question by question.
pub(crate) const JOIN_WORDS_PER_WORK: u64 = 2;
pub(crate) const EXIT_WORDS_PER_WORK: u64 = 8;
/// Past these a path leaves its region: conditional values over more arms, steps or bytes make queries harder than
/// the paths that they spare.
pub(crate) const MOST_ARMS: usize = 32;
pub(crate) const MOST_ARM_STEPS: u64 = 2_000;
pub(crate) const MOST_ARM_BYTES: usize = 512;
/// More come from a write at an unknown place, such as `s[length - 1] = 0`, which would put its condition into every
/// later query about the string.
pub(crate) const MOST_STEERING_CHANGES: usize = 4;

// Threads

/// Where only one thread can go on, a state gets a key after so many pauses, which is enough to meet each cycle.
pub(crate) const UNKEYED_CHOICES: u64 = 16;
pub(crate) const THREAD_WORDS_PER_WORK: u64 = 2;
/// The stages of few preemptions begin beside a main walk that has taken this long, and then get as much work as it.
/// The small stages get a larger part than usual, since one more round multiplies the schedules.
pub(crate) const PREEMPTION_DELAY: u64 = 1 << 17;
pub(crate) const SMALL_SHARE_WITH_THREADS: u64 = 2;
/// The first such stage covers so many operations of a schedule, and each further one twice as many.
pub(crate) const FIRST_OPERATIONS: u64 = 1 << 12;
/// For the concrete run of one schedule that is longer: two threads that each count to a few million.
pub(crate) const LONG_SCHEDULE_WORK: u64 = 1 << 25;
/// For each try at fewer switches in the witnesses so far.
pub(crate) const SWITCH_SHORTENING_WORK: u64 = 1 << 20;

// Memory, of which a browser gives a worker about 2 GiB

/// Past these the caches of twins forget or keep no more, which only costs merges.
pub(crate) const MOST_EXIT_WORDS: usize = 1 << 24;
pub(crate) const MOST_JOIN_WORDS: usize = 1 << 25;
pub(crate) const MOST_CALL_CHAINS: usize = 1 << 20;
/// Past these a walk through schedules is cut: for its states, and for the crossings of one path.
pub(crate) const MOST_THREAD_WORDS: usize = 1 << 25;
pub(crate) const MOST_CROSSINGS: usize = 1 << 16;
/// For the state and the undo log of one path.
pub(crate) const MOST_PATH_BYTES: usize = 640 << 20;
/// Values outlive their path, so this bounds the whole run.
pub(crate) const MOST_VALUES: usize = 1 << 22;
/// Each finding has a whole witness. This keeps thousands of long ones from filling the memory, and the report
/// small enough to be printed at once.
pub(crate) const MOST_WITNESS_BYTES: usize = 32 << 20;
/// About a millisecond, between two looks at the memory in use or at a replay's watcher.
pub(crate) const WORK_BETWEEN_LOOKS: u64 = 1 << 15;

// The order of findings

/// So many further paths to a finding with an extreme value are asked for an ordinary one.
pub(crate) const MOST_TRIES_FOR_ORDINARY: u8 = 4;
/// How long the search goes on for a fault that is known, but only after an unchecked call has failed.
pub(crate) const WELL_FORMED_WORK: u64 = 1 << 22;

// Sequences of calls

/// For all their walks, about half a second, unless the user says how long they are to be.
pub(crate) const SEQUENCE_WORK: u64 = 1 << 23;
/// Those that are run concretely: how many, and up to what size in the program.
pub(crate) const MOST_LONG_SEQUENCES: usize = 72;
/// A counter may fault at a number that is no size in the program. This many calls take a `char` past its range.
pub(crate) const SHORTEST_LONG_SEQUENCE: usize = 130;
pub(crate) const LONGEST_SEQUENCE: u64 = LARGEST_MADE;

// Replays

/// For one kind and place. Each costs a whole concrete run, and the fault is a cut by then.
pub(crate) const MOST_FAILED_REPLAYS: u8 = 4;
