//! Bounds on the input, which keep time, memory and the stack in check. `docs/c-language.md` lists them.

/// Bytes in one file.
pub(crate) const FILE_SIZE: usize = 8 << 20;
/// Tokens that one translation unit reads from its files or makes from macros.
pub(crate) const TOKENS: usize = 4_000_000;
pub(crate) const INCLUDE_DEPTH: usize = 200;
/// Brackets, statements, declarators or macro calls inside one another.
pub(crate) const NESTING: usize = 256;
/// The height of a syntax tree, in operators. A worker in Chromium has the stack for about this much.
pub(crate) const HEIGHT: usize = 1000;
/// Parameter lists inside one another. The parser's time doubles with each.
pub(crate) const PARAMETER_NESTING: usize = 6;
/// Pointers, arrays, functions and members through which one type is built from another.
pub(crate) const TYPE_DEPTH: u32 = 256;
/// Types that are spelled out in one function type.
pub(crate) const TYPE_WEIGHT: u32 = 10_000;
/// Bytes in one type: the address space of x86-64.
pub(crate) const TYPE_SIZE: u64 = 1 << 47;
/// The tokens of one definition, each counted once for every level of nesting around it. The parser keeps
/// that many copies.
pub(crate) const DEFINITION_SIZE: usize = 4_000_000;
/// Values that initialisers repeat by ranges such as `[0 ... 9]`, and bytes that they copy from constants.
pub(crate) const REPEATED_VALUES: u64 = 1 << 20;
/// Lifetimes that all the jumps of a program start or end.
pub(crate) const CROSSED_VARIABLES: usize = 2_000_000;
/// Tokens in one loop invariant, or one clause of a contract.
pub(crate) const INVARIANT_TOKENS: usize = 1000;
/// Errors that are listed, and as many warnings.
pub(crate) const DIAGNOSTICS: usize = 50;
