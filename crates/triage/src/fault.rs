//! What a report claims. Analyzers know some faults that `check` does not.

use pathfold_wire::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fault {
    Null,
    /// Also of a stream, as is the next.
    UseAfterFree,
    DoubleFree,
    Division,
    Bounds,
    Uninitialised(Unset),
    MemoryLeak,
    /// A stream or a descriptor is left open.
    ResourceLeak,
    ClosedDescriptor,
    InvalidDescriptor,
    ReadAtEnd,
    UseAfterError,
    ReturnedLocal,
    /// Its address is left where a caller can see it.
    StoredLocal,
    DeadStore,
    /// A block is measured by another type than that of its elements.
    WrongSizeof,
    /// Only a run can show it.
    Other(Kind),
}

/// What a rule takes for uninitialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unset {
    /// A variable or an element that nothing has written.
    Scalar,
    /// Also a part of what a call or a copy is given.
    Memory,
    /// Also a copy of such a value, wherever that was made.
    Copied,
}

impl Fault {
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::NullDereference => Self::Null,
            Kind::UseAfterFree => Self::UseAfterFree,
            Kind::DoubleFree => Self::DoubleFree,
            Kind::DivisionByZero => Self::Division,
            Kind::OutOfBounds => Self::Bounds,
            Kind::UninitializedRead => Self::Uninitialised(Unset::Copied),
            Kind::MemoryLeak => Self::MemoryLeak,
            other => Self::Other(other),
        }
    }

    /// What a run calls it, if a run finds it.
    pub(crate) fn checked(self) -> Option<Kind> {
        Some(match self {
            Self::Null => Kind::NullDereference,
            Self::UseAfterFree => Kind::UseAfterFree,
            Self::DoubleFree => Kind::DoubleFree,
            Self::Division => Kind::DivisionByZero,
            Self::Bounds => Kind::OutOfBounds,
            Self::Uninitialised(_) => Kind::UninitializedRead,
            Self::MemoryLeak => Kind::MemoryLeak,
            Self::Other(kind) => kind,
            _ => return None,
        })
    }

    /// The same, or else the closest kind, with which a lazy search ends its path.
    pub(crate) fn kind(self) -> Kind {
        self.checked().unwrap_or(match self {
            Self::ResourceLeak => Kind::MemoryLeak,
            Self::ReturnedLocal | Self::StoredLocal => Kind::UseAfterScope,
            _ => Kind::InvalidCall,
        })
    }

    pub(crate) fn is_checked(self) -> bool {
        self.checked().is_some()
    }

    pub(crate) fn is_traced_lazily(self) -> bool {
        !matches!(self, Self::Other(_))
    }

    /// What a search has failed to show.
    pub(crate) fn doubt(self) -> &'static str {
        match self {
            Self::Null => "the pointer is not known to be non-null",
            Self::UseAfterFree | Self::DoubleFree => "the block is not known to be alive",
            Self::Division => "the divisor is not known to be non-zero",
            Self::Bounds => "the access is not known to fit",
            Self::Uninitialised(_) => "the value is not known to be initialised",
            Self::ReturnedLocal => "it is not known what the result points to",
            Self::MemoryLeak => "it is not known what becomes of the block",
            _ => "it is not known what becomes of the stream or descriptor",
        }
    }

    pub(crate) fn minds_frees(self) -> bool {
        matches!(self, Self::UseAfterFree | Self::DoubleFree)
    }

    pub(crate) fn is_leak(self) -> bool {
        matches!(self, Self::MemoryLeak | Self::ResourceLeak)
    }

    /// Whether it is about a stream on which an earlier call has failed.
    pub(crate) fn follows_failure(self) -> bool {
        matches!(self, Self::ReadAtEnd | Self::UseAfterError)
    }

    /// Whether it is about what becomes of one block, stream or descriptor.
    pub(crate) fn is_watched(self) -> bool {
        self.is_leak()
            || self.follows_failure()
            || matches!(self, Self::ClosedDescriptor | Self::InvalidDescriptor)
    }
}
