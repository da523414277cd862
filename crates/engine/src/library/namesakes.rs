//! Telling a function of the library from the program's own of the same name, such as `int read(void)`.

use pathfold_ir::{FunctionId, Program, Type};

/// The library's names that are everyday words, each with its parameters: integers, pointers and floats.
const EVERYDAY: [(&str, &str); 27] = [
    ("accept", "ipp"),
    ("alarm", "i"),
    ("bind", "ipi"),
    ("clock", ""),
    ("close", "i"),
    ("connect", "ipi"),
    ("exp", "f"),
    ("floor", "f"),
    ("index", "pi"),
    ("listen", "ii"),
    ("log", "f"),
    ("open", "pi"),
    ("random", ""),
    ("read", "ipi"),
    ("recv", "ipii"),
    ("remainder", "ff"),
    ("remove", "p"),
    ("rename", "pp"),
    ("rewind", "p"),
    ("round", "f"),
    ("send", "ipii"),
    ("shutdown", "ii"),
    ("signal", "ip"),
    ("socket", "iii"),
    ("time", "p"),
    ("unlink", "p"),
    ("write", "ipi"),
];

/// Whether the program declares it with other parameters than the library does.
pub(super) fn is_namesake(program: &Program, function: FunctionId) -> bool {
    let (name, signature) = (&program.functions[function].name, program.signature(function));
    let letter = |&ty| match program.types[ty] {
        Type::Int(_) => 'i',
        Type::Float(_) => 'f',
        _ => 'p',
    };
    let differs = |expected: &str| !signature.parameters.iter().map(letter).eq(expected.chars());
    signature.prototyped && EVERYDAY.iter().any(|(own, expected)| own == name && differs(expected))
}
