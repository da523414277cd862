//! Which fault another tool's rule is about.

use pathfold_wire::Kind;

use crate::Fault::{self, *};
use crate::Unset::{Memory, Scalar};

/// Rules, words that the message must hold, and the fault that this means. The first row that fits counts.
type Row = (&'static str, &'static str, Fault);

const CLANG: &[Row] = &[
    ("core.NullDereference", "null pointer", Null),
    ("core.NullDereference", "undefined pointer", Uninitialised(Scalar)),
    ("core.NonNullParamChecker unix.cstring.NullArg", "", Null),
    ("core.CallAndMessage", "function pointer is null", Null),
    ("core.CallAndMessage", "is an uninitialized", Uninitialised(Scalar)),
    ("core.CallAndMessage", "uninitialized", Uninitialised(Memory)),
    ("core.UndefinedBinaryOperatorResult", "garbage", Uninitialised(Scalar)),
    ("core.uninitialized.Branch core.uninitialized.ArraySubscript", "", Uninitialised(Scalar)),
    ("core.uninitialized.Assign core.uninitialized.UndefReturn", "", Uninitialised(Memory)),
    ("core.DivideZero", "", Division),
    ("core.VLASize", "negative size", Other(Kind::OutOfBounds)),
    ("core.BitwiseShift", "", Other(Kind::InvalidShift)),
    ("core.StackAddressEscape", "returned to caller", ReturnedLocal),
    ("core.StackAddressEscape", "", StoredLocal),
    ("deadcode.DeadStores", "", DeadStore),
    ("security.ArrayBound alpha.security.ArrayBound alpha.security.ArrayBoundV2", "", Bounds),
    ("alpha.unix.cstring.OutOfBounds", "", Bounds),
    ("unix.Malloc", "use of memory after it is", UseAfterFree),
    ("unix.Malloc", "free released memory", DoubleFree),
    ("unix.Malloc", "release already released", DoubleFree),
    ("unix.Malloc", "leak", MemoryLeak),
    ("unix.Malloc", "allocated with size zero", Bounds),
    ("unix.Malloc", "argument to", Other(Kind::InvalidFree)),
    ("unix.MallocSizeof", "", WrongSizeof),
    ("unix.StdCLibraryFunctions", "is -1 but should be >= 0", InvalidDescriptor),
    ("unix.StdCLibraryFunctions", "is null but should not be null", Null),
    ("unix.StdCLibraryFunctions", "should be a buffer with size", Bounds),
    ("unix.Stream alpha.unix.Stream", "pointer might be null", Null),
    ("unix.Stream alpha.unix.Stream", "already closed", UseAfterFree),
    ("unix.Stream alpha.unix.Stream", "never closed", ResourceLeak),
    ("unix.Stream alpha.unix.Stream", "in eof state", ReadAtEnd),
    ("unix.Stream alpha.unix.Stream", "indeterminate", UseAfterError),
];

/// After `-Wanalyzer-` or `-W`.
const GCC: &[Row] = &[
    ("null-dereference null-argument possible-null-dereference possible-null-argument", "", Null),
    ("use-after-free", "", UseAfterFree),
    ("double-free double-fclose", "", DoubleFree),
    ("use-of-uninitialized-value uninitialized maybe-uninitialized", "", Uninitialised(Memory)),
    ("out-of-bounds array-bounds array-bounds= stringop-overflow=", "", Bounds),
    ("div-by-zero", "", Division),
    ("malloc-leak", "", MemoryLeak),
    ("file-leak fd-leak", "", ResourceLeak),
    ("fd-use-after-close fd-double-close", "", ClosedDescriptor),
    ("fd-use-without-check", "", InvalidDescriptor),
    ("return-local-addr", "", ReturnedLocal),
    ("free-of-non-heap free-nonheap-object", "", Other(Kind::InvalidFree)),
    ("shift-count-negative shift-count-overflow", "", Other(Kind::InvalidShift)),
];

const CPPCHECK: &[Row] = &[
    (
        "nullPointer nullPointerRedundantCheck nullPointerOutOfMemory nullPointerOutOfResources ctunullpointer",
        "",
        Null,
    ),
    ("deallocuse deallocret useClosedFile", "", UseAfterFree),
    ("doubleFree", "", DoubleFree),
    ("zerodiv zerodivcond", "", Division),
    ("uninitvar uninitdata uninitStructMember legacyUninitvar ctuuninitvar", "", Uninitialised(Memory)),
    (
        "arrayIndexOutOfBounds arrayIndexOutOfBoundsCond negativeIndex bufferAccessOutOfBounds ctuArrayIndex",
        "",
        Bounds,
    ),
    ("memleak leakReturnValNotUsed leakNoVarFunctionCall", "", MemoryLeak),
    ("resourceLeak", "", ResourceLeak),
    ("returnDanglingLifetime", "", ReturnedLocal),
    ("danglingLifetime autoVariables", "", StoredLocal),
    ("unreadVariable redundantAssignment redundantInitialization", "", DeadStore),
    ("autovarInvalidDeallocation invalidFree", "", Other(Kind::InvalidFree)),
    ("shiftNegative shiftTooManyBits shiftTooManyBitsSigned", "", Other(Kind::InvalidShift)),
    ("integerOverflow integerOverflowCond", "", Other(Kind::SignedOverflow)),
];

pub(super) fn fault(rule: &str, message: &str) -> Option<Fault> {
    let message = message.to_lowercase();
    let find = |rows: &[Row], rule: &str| {
        rows.iter().find(|it| it.0.split(' ').any(|own| own == rule) && message.contains(it.1)).map(|it| it.2)
    };
    match rule.strip_prefix("-W") {
        Some(warning) => find(GCC, warning.trim_start_matches("analyzer-")),
        None => find(CLANG, rule).or_else(|| find(CPPCHECK, rule)).or(rule.parse().ok().map(Fault::of)),
    }
}
