//! What is known of a pointer input. It is initialised lazily: its object is made when it is first used.

use std::rc::Rc;

use pathfold_ir::{FunctionId, InputPath, TypeId};
use pathfold_wire::Size;

use crate::{Ask, Word};

#[derive(Clone)]
pub struct LazyPointer {
    /// The pointer, as C reaches it.
    pub name: String,
    pub source: String,
    pub ty: TypeId,
    /// Missing unless a parameter of the entry function leads to it.
    pub lineage: Option<Lineage>,
    /// `argc`, for `argv`.
    pub length: Option<Word>,
    /// How many pointers lead to it from a parameter.
    pub links: u32,
    pub kind: PointerKind,
    /// What a precondition says of it: how many elements it has, and whether they are a string.
    pub stated_count: Option<Word>,
    pub is_stated_string: bool,
    /// The ranges that it promises, unless they cover the object alike, and whether it promises only reads.
    pub stated_ranges: Vec<StatedRange>,
    pub is_stated_read_only: bool,
}

/// The elements from `start` to before `end`.
#[derive(Clone, Copy, PartialEq)]
pub struct StatedRange {
    pub start: Word,
    pub end: Word,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerKind {
    /// Null only if the program thinks that it may be.
    Plain,
    /// Leads from a structure to another of its type, so it is null somewhere.
    Link,
    NeverNull,
    /// Null or not, whatever the program expects.
    Optional,
    /// A string of `envp`.
    Variable,
    /// `argv` or `envp`.
    Arguments,
}

impl LazyPointer {
    pub fn new(ask: Ask, ty: TypeId) -> Self {
        Self {
            name: ask.name.to_owned(),
            source: ask.source.to_owned(),
            ty,
            lineage: None,
            length: None,
            links: 0,
            kind: PointerKind::Plain,
            stated_count: None,
            is_stated_string: false,
            stated_ranges: Vec::new(),
            is_stated_read_only: false,
        }
    }

    /// For a pointer inside what `owner` points to.
    pub fn inside(owner: Option<&Self>, ask: Ask, ty: TypeId) -> Self {
        let kind =
            if owner.is_some_and(|owner| owner.ty == ty) { PointerKind::Link } else { PointerKind::Plain };
        Self { links: owner.map_or(0, |owner| owner.links + 1), kind, ..Self::new(ask, ty) }
    }

    pub fn ask(&self) -> Ask<'_> {
        Ask::new(&self.name, &self.source)
    }

    pub fn count(&self, path: &InputPath) -> Option<&Count> {
        self.lineage.as_ref()?.counts.iter().find(|count| count.path == *path)
    }
}

/// Where an input lies among those of the entry function, and the counts that were made before it.
#[derive(Clone)]
pub struct Lineage {
    pub function: FunctionId,
    pub path: InputPath,
    pub counts: Rc<[Count]>,
}

#[derive(Clone)]
pub struct Count {
    pub path: InputPath,
    pub name: String,
    /// In 64 bits, and 0 where the integer is negative.
    pub elements: Word,
}

#[derive(Clone)]
pub struct Frontier {
    /// The bytes that the caller has surely given.
    pub certain: Word,
    /// The bytes from here on are right only if the input `ends` by `reach`.
    pub made: u64,
    pub reach: u64,
    pub ends: Word,
    /// The bound that this comes from.
    pub size: Size,
    pub most: u64,
    /// Of a string, as it was given.
    pub length: Option<Word>,
}
