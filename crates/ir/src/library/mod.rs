//! What is known of a function of the library without running its model. The front end, the static analyses and the
//! models all read it here.

mod table;

use std::ops::Range;

use crate::{FunctionId, Program, Type};

/// A row of the table.
pub struct LibraryFunction {
    /// One that ends in `_` stands for all that start so, and have no earlier row.
    names: &'static str,
    /// A letter for each argument, the last one standing for the rest: `r` is read, `w` is written, `o` is written
    /// unless it is null, `p` may also receive a pointer, `%` is printed, and `-` is left alone. Without it, only the
    /// declaration tells.
    pub arguments: Option<&'static str>,
    pub role: Role,
    pub returns: Returns,
    /// The arguments that are no strings, and what they are.
    memory: (Range<usize>, Usage),
    pub input: Option<InputEffect>,
    /// The argument that is a function which it calls, now or later, in any thread.
    pub callback: Option<usize>,
    /// Whether what other threads have done may show after it.
    pub synchronises: bool,
    /// For a name that is an everyday word, the parameters: integers, pointers and floats.
    parameters: Option<&'static str>,
    is_indifferent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Copies its second argument's bytes to its first.
    Copy,
    /// Sets bytes, perhaps to zero.
    Fill,
    Free,
    Reallocate,
    /// Returns only if its first argument is true.
    Assume,
    SetJump,
    /// Ends the program, or jumps away.
    Leave,
    /// May do anything to what it can reach, and call what it is given.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    First,
    /// Null, or a pointer into an argument or into the library's own memory.
    Anything,
    /// A pointer into the library's own memory that is never null.
    Static,
    /// Such a pointer, or null if the call fails.
    Resource,
    Block,
    ZeroedBlock,
    StackBlock,
}

/// What a pointer argument is taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    String,
    /// Of a length that no argument gives.
    Buffer,
    /// The product of these arguments is its length in bytes.
    Block(&'static [usize]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum InputEffect {
    Consumes,
    Observes,
}

/// Of a function that has no row, nothing is known.
pub fn library_function(name: &str) -> &'static LibraryFunction {
    let fits = |own: &str| own == name || (own.ends_with('_') && name.starts_with(own));
    table::TABLE.iter().find(|row| row.names.split(' ').any(fits)).unwrap_or(const { &named("") })
}

pub fn starts_thread(name: &str) -> bool {
    matches!(name, "pthread_create" | "thrd_create")
}

/// The standard name behind one that glibc's headers put in its place.
pub fn plain_name(name: &str) -> &str {
    let name = ["__isoc99_", "__isoc23_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    name.strip_suffix("_unlocked").unwrap_or(name)
}

/// Whether a call of this function is a fault, whatever body the program gives it.
pub fn is_error_call(name: &str) -> bool {
    matches!(name, "reach_error" | "__VERIFIER_error")
}

/// Whether a model's cost is the same for a conditional argument as for a concrete one.
pub fn is_indifferent(name: &str) -> bool {
    name.contains("assert") || name.contains("assume") || library_function(name).is_indifferent
}

impl Program {
    /// Whether it declares a name of the library with other parameters, as in `int read(void)`.
    pub fn is_namesake(&self, function: FunctionId) -> bool {
        let letter = |&ty| match self.types[ty] {
            Type::Int(_) => 'i',
            Type::Float(_) => 'f',
            _ => 'p',
        };
        let (own, signature) = (library_function(&self.functions[function].name), self.signature(function));
        signature.prototyped
            && own.parameters.is_some_and(|it| !signature.parameters.iter().map(letter).eq(it.chars()))
    }
}

const fn named(names: &'static str) -> LibraryFunction {
    let (role, returns, memory) = (Role::Plain, Returns::Anything, (0..0, Usage::String));
    LibraryFunction {
        names,
        arguments: None,
        role,
        returns,
        memory,
        input: None,
        callback: None,
        synchronises: false,
        parameters: None,
        is_indifferent: false,
    }
}

impl LibraryFunction {
    pub fn usage(&self, argument: usize) -> Usage {
        if self.memory.0.contains(&argument) { self.memory.1 } else { Usage::String }
    }

    /// Whether it gives a new block, and ends none.
    pub fn allocates(&self) -> bool {
        self.role == Role::Plain
            && matches!(self.returns, Returns::Block | Returns::ZeroedBlock | Returns::StackBlock)
    }

    const fn takes(self, letters: &'static str) -> Self {
        Self { arguments: Some(letters), ..self }
    }

    const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    const fn returns(self, returns: Returns) -> Self {
        Self { returns, ..self }
    }

    const fn blocks(self, arguments: Range<usize>, factors: &'static [usize]) -> Self {
        Self { memory: (arguments, Usage::Block(factors)), ..self }
    }

    const fn buffers(self, arguments: Range<usize>) -> Self {
        Self { memory: (arguments, Usage::Buffer), ..self }
    }

    const fn input(self, effect: InputEffect) -> Self {
        Self { input: Some(effect), ..self }
    }

    const fn calls(self, argument: usize) -> Self {
        Self { callback: Some(argument), role: Role::Opaque, ..self }
    }

    const fn synchronises(self) -> Self {
        Self { synchronises: true, ..self }
    }

    const fn everyday(self, parameters: &'static str) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    const fn indifferent(self) -> Self {
        Self { is_indifferent: true, ..self }
    }
}

#[cfg(test)]
#[test]
fn no_name_has_two_rows() {
    for row in table::TABLE {
        assert!(row.names.split(' ').all(|name| library_function(name).names == row.names), "{}", row.names);
    }
}
