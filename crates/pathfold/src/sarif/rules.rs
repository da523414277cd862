//! Each kind of fault as a SARIF rule.

use pathfold_wire::Kind;
use serde_json::Value;

use super::parts::{message, object};

/// The kind, its number in the Common Weakness Enumeration, a title, what it covers, and what to do about it.
const RULES: &[(Kind, u16, &str, &str, &str)] = &[
    (
        Kind::OutOfBounds,
        119,
        "An access outside the bounds of an object or array",
        "A read or a write reaches before the start or past the end of its array, member or block.",
        "Check the index or the length first. The last of n elements is n - 1, and a string needs room for its final zero.",
    ),
    (
        Kind::NullDereference,
        476,
        "An access or a call through a null pointer",
        "A null pointer is followed, called, or given to a library function that needs an object.",
        "Test the pointer before it is used, and handle the case in which it is null.",
    ),
    (
        Kind::UseAfterFree,
        416,
        "An access to a block that was freed",
        "A block is used after free or realloc has ended its life.",
        "Read what you need before freeing the block, and use only the pointer that realloc returns.",
    ),
    (
        Kind::UseAfterScope,
        825,
        "An access to a variable whose lifetime has ended",
        "A pointer to a local variable is used after its block or function has been left.",
        "Let the caller provide the memory, or allocate it with malloc.",
    ),
    (
        Kind::DoubleFree,
        415,
        "A block is freed twice",
        "A block that is already freed is given to free or realloc.",
        "Give each block one owner that frees it, and set the pointer to NULL afterwards.",
    ),
    (
        Kind::InvalidFree,
        763,
        "What is freed is not the start of an allocated block",
        "A variable, a string literal or the middle of a block is given to free or realloc.",
        "Keep the pointer that the allocation returned, and free only that.",
    ),
    (
        Kind::UninitializedRead,
        457,
        "A use of a value that was never set",
        "The program depends on a variable, a part of a block or a function's result that has no value yet.",
        "Set the value on every path, and check that scanf has read what it was asked for.",
    ),
    (
        Kind::DivisionByZero,
        369,
        "An integer is divided by zero",
        "The right operand of an integer / or % is zero.",
        "Handle a divisor of zero, such as the count of an empty list, before dividing.",
    ),
    (
        Kind::SignedOverflow,
        190,
        "A signed result does not fit its type",
        "Arithmetic on signed integers gives a result outside the range of their type, which C leaves undefined.",
        "Check the operands before the operation, or compute in a wider type.",
    ),
    (
        Kind::InvalidShift,
        1335,
        "A shift that C leaves undefined",
        "A shift's count is negative or not less than the width, or a signed value is shifted left out of its range.",
        "Shift an unsigned value, by less than its number of bits.",
    ),
    (
        Kind::Assertion,
        617,
        "An assertion fails",
        "The condition of an assertion is false, or a verifier's error function is reached.",
        "Run the program on the given input, and mend the code or the assertion.",
    ),
    (
        Kind::MemoryLeak,
        401,
        "A block is neither freed nor reachable when the program ends",
        "The last pointer to an allocated block is lost, so that nothing can free it.",
        "Free the block on every path, early returns included, before its last pointer goes.",
    ),
    (
        Kind::InvalidPointer,
        823,
        "A pointer is formed or used in a way that C leaves undefined",
        "A pointer leaves its object, is ordered against or subtracted from one to another object, is misaligned, or has the wrong type for its object.",
        "Keep a pointer between the start of its array and one past the end. Use memcpy to see bytes as another type.",
    ),
    (
        Kind::InvalidConversion,
        681,
        "A floating-point value does not fit the type that it is converted to",
        "A value that is too large, infinite or not a number is converted to an integer type.",
        "Compare the value with the limits of the type before converting it.",
    ),
    (
        Kind::InvalidCall,
        628,
        "A function is called in a way that it does not allow",
        "A call has the wrong function type or the wrong arguments, or misuses a va_list or a stream.",
        "Declare each function with its parameters, do not cast function pointers, and keep to what the library asks.",
    ),
    (
        Kind::FormatMismatch,
        686,
        "A format does not fit its arguments",
        "An argument of printf or scanf is missing or of the wrong type, or a conversion is not valid.",
        "Use the conversion for the argument's type, such as %ld for long, %zu for size_t, and %lf to read a double.",
    ),
    (
        Kind::OverlappingCopy,
        475,
        "The source and the target of a copy overlap",
        "A function such as memcpy, strcpy or sprintf writes to the memory that it reads.",
        "Use memmove, or copy through a separate buffer.",
    ),
    (
        Kind::Unsequenced,
        758,
        "An object is changed and used with no order between the two",
        "One expression changes an object twice, or changes it and also reads it, as i = i++ does.",
        "Split the expression into statements, in the order that you mean.",
    ),
    (
        Kind::StackOverflow,
        674,
        "The stack is too small for the calls under way",
        "Deep recursion or large local arrays need more than the size of the stack.",
        "Make sure that the recursion ends soon enough, and allocate large arrays with malloc.",
    ),
    (
        Kind::EndlessLoop,
        835,
        "A loop that never ends",
        "A loop has a test that could end it, but on some input no round brings it closer to that.",
        "Make each round change what the test looks at, and stop reading at the end of the input.",
    ),
    (
        Kind::DataRace,
        362,
        "Two threads use the same memory at once",
        "One thread writes what another reads or writes, and nothing orders the two.",
        "Hold the same lock at both accesses, or make the object atomic.",
    ),
    (
        Kind::Deadlock,
        833,
        "Threads wait for ever",
        "Each thread that has not ended waits for something that none of them will do.",
        "Take locks in one order, and wait for a condition in a loop that tests it under the lock.",
    ),
    (
        Kind::ThreadMisuse,
        667,
        "A lock or a thread is used against the rules",
        "A call breaks a rule of the thread library, such as unlocking a mutex that the thread does not hold.",
        "Initialise each object once, unlock only what the thread holds, and join each thread once.",
    ),
];

pub(super) fn all() -> Value {
    let rule = |&(kind, weakness, title, description, help): &(Kind, u16, &str, &str, &str)| {
        let properties = object([
            ("tags", vec!["correctness".to_owned(), format!("external/cwe/cwe-{weakness}")].into()),
            ("precision", "very-high".into()),
            ("problem.severity", "error".into()),
        ]);
        object([
            ("id", kind.name().into()),
            ("shortDescription", message(title)),
            ("fullDescription", message(description)),
            ("help", message(help)),
            ("defaultConfiguration", object([("level", "error".into())])),
            ("properties", properties),
        ])
    };
    RULES.iter().map(rule).collect()
}

pub(super) fn index(kind: &str) -> Value {
    RULES.iter().position(|it| it.0.name() == kind).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_has_a_rule() {
        assert_eq!(RULES.iter().map(|it| it.0).collect::<Vec<_>>(), Kind::ALL);
    }
}
