//! Which fault another tool's rule is about.

use pathfold_wire::Kind;

/// A rule, words that its message must hold, and the fault that this means. One rule can cover several.
const KINDS: &[(&str, &str, Kind)] = &[
    ("core.NullDereference", "null pointer", Kind::NullDereference),
    ("core.NonNullParamChecker", "", Kind::NullDereference),
    ("core.CallAndMessage", "function pointer is null", Kind::NullDereference),
    ("unix.cstring.NullArg", "", Kind::NullDereference),
    ("unix.StdCLibraryFunctions", "is null but should not be null", Kind::NullDereference),
    ("unix.Stream", "pointer might be null", Kind::NullDereference),
    ("unix.Malloc", "use of memory after it is", Kind::UseAfterFree),
    ("unix.Malloc", "free released memory", Kind::DoubleFree),
    ("unix.Malloc", "release already released", Kind::DoubleFree),
    ("core.DivideZero", "", Kind::DivisionByZero),
    ("core.UndefinedBinaryOperatorResult", "garbage", Kind::UninitializedRead),
    ("core.uninitialized.Branch", "", Kind::UninitializedRead),
    ("core.uninitialized.ArraySubscript", "", Kind::UninitializedRead),
    ("core.uninitialized.Assign", "", Kind::UninitializedRead),
    ("core.uninitialized.UndefReturn", "", Kind::UninitializedRead),
    ("core.CallAndMessage", "uninitialized", Kind::UninitializedRead),
    ("core.NullDereference", "undefined pointer", Kind::UninitializedRead),
    ("-Wanalyzer-use-of-uninitialized-value", "", Kind::UninitializedRead),
    ("-Wanalyzer-null-dereference", "", Kind::NullDereference),
    ("-Wanalyzer-null-argument", "", Kind::NullDereference),
    ("-Wanalyzer-possible-null-dereference", "", Kind::NullDereference),
    ("-Wanalyzer-possible-null-argument", "", Kind::NullDereference),
    ("-Wanalyzer-use-after-free", "", Kind::UseAfterFree),
    ("-Wanalyzer-double-free", "", Kind::DoubleFree),
];

pub(super) fn kind(rule: &str, message: &str) -> Option<Kind> {
    let message = message.to_lowercase();
    let known = KINDS.iter().find(|it| it.0 == rule && message.contains(it.1)).map(|it| it.2);
    known.or(rule.parse().ok().filter(|&it| it != Kind::MemoryLeak))
}
