//! The compiler and the flags that show each kind of fault.

use pathfold_wire::{Finding, Kind};

const UNSEEN: &str = "No sanitizer of gcc sees this fault, so the program may seem to work.";

pub(super) struct Tools {
    /// The command, up to the file's name.
    pub(super) compile: String,
    /// For AddressSanitizer, besides those that every reproducer has.
    pub(super) options: &'static str,
    /// What to expect, where that is not a sanitizer's report.
    pub(super) remark: Option<&'static str>,
}

impl Tools {
    pub(super) fn is_seen(&self) -> bool {
        self.remark != Some(UNSEEN)
    }
}

pub(super) fn showing(finding: &Finding) -> Tools {
    let says = |words| finding.message.contains(words);
    let has_threads = super::threads::needs_scheduler(finding);
    let (compiler, sanitizers) = match finding.kind {
        Kind::DataRace | Kind::Deadlock | Kind::ThreadMisuse => ("cc", "thread"),
        Kind::Assertion if has_threads => ("cc", "thread"),
        Kind::UninitializedRead => ("clang", "memory"),
        Kind::DivisionByZero => ("cc", "integer-divide-by-zero"),
        Kind::SignedOverflow => ("cc", "signed-integer-overflow"),
        Kind::InvalidShift => ("cc", "shift"),
        Kind::OutOfBounds if says("the length 0") || says("a negative length") => ("cc", "vla-bound"),
        Kind::OutOfBounds => ("cc", "address,bounds"),
        Kind::NullDereference => ("cc", "address,null"),
        Kind::InvalidConversion => ("cc", "float-cast-overflow"),
        Kind::InvalidPointer => ("cc", "address,pointer-compare,pointer-subtract,pointer-overflow,alignment"),
        _ => ("cc", "address"),
    };
    // The scheduler needs a call before each access.
    let for_threads = match sanitizers.split(',').next() {
        _ if !has_threads => "",
        Some("thread" | "memory") => " -pthread",
        Some("address") => " --param asan-instrumentation-with-call-threshold=0 -pthread",
        _ => ",thread -pthread",
    };
    let errors = match finding.kind {
        Kind::FormatMismatch => " -Werror=format",
        Kind::Unsequenced => " -Werror=sequence-point",
        // gcc would return null instead.
        Kind::UseAfterScope if says("does not outlive") => " -Werror=return-local-addr",
        _ => "",
    };
    let options = match finding.kind {
        Kind::MemoryLeak if has_threads => "detect_leaks=1:detect_stack_use_after_return=0",
        Kind::MemoryLeak => "detect_leaks=1",
        Kind::InvalidPointer => "detect_invalid_pointer_pairs=2",
        Kind::StackOverflow => "detect_stack_use_after_return=0",
        // Other threads may have their turns after `main` has returned.
        kind if has_threads && kind != Kind::UseAfterScope => "detect_stack_use_after_return=0",
        _ => "",
    };
    let function = finding.message.split(' ').next().unwrap_or_default();
    let remark = match finding.kind {
        Kind::FormatMismatch => {
            Some("The compiler shows this, not a sanitizer, and only if the format is a literal.")
        }
        Kind::Unsequenced => {
            Some("The compiler shows this, not a sanitizer, and only if both accesses are written alike.")
        }
        Kind::EndlessLoop => Some("The program does not end, so an alarm stops it after a second."),
        Kind::Deadlock => Some("The program does not end, so a watchdog stops it."),
        Kind::ThreadMisuse if !(says("the mutex") && says(" holds it")) => Some(UNSEEN),
        Kind::InvalidCall => Some(UNSEEN),
        Kind::InvalidPointer if says("through the type") || says("makes a pointer") || says("null") => {
            Some(UNSEEN)
        }
        Kind::OverlappingCopy
            if !["memcpy", "strcpy", "strncpy", "strcat", "strncat"].contains(&function) =>
        {
            Some(UNSEEN)
        }
        Kind::OverlappingCopy if function == "memcpy" => Some("The sanitizer lets a copy onto itself pass."),
        _ => None,
    };
    // The compiler checks a format only in a call of a function that it knows.
    let plain_calls = if finding.kind == Kind::FormatMismatch { "" } else { " -fno-builtin" };
    let compile = format!(
        "{compiler} -std=gnu17 -g{plain_calls}{errors} -fsanitize={sanitizers}{for_threads} -fno-sanitize-recover=all"
    );
    Tools { compile, options, remark }
}
