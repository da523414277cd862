//! What a verdict can take for granted. None of it stands for a bound, which is a cut.

use std::fmt::{Display, Formatter, Result};

use pathfold_flow::Fill;
use pathfold_wire::{Convention, Kind};

#[derive(Clone, Debug, PartialEq)]
pub enum Assumption {
    Convention(Convention),
    Stream(StreamAssumption),
    World(WorldAssumption),
    /// Runs that meet a fault of this kind are left out.
    Unchecked(Kind),
    /// This entry function is the first to be called.
    FirstCall(String),
    UndefinedGlobal(String),
    FixedAddresses,
    Threads,
    FreshLocks,
    /// Under `--alias-parameters`.
    WholeAliases,
    Count {
        pointer: String,
        count: String,
    },
    /// A member that says how much of an array is in use.
    Fill {
        member: String,
        fill: Fill,
        count: String,
    },
    /// The arrays behind this input that the function uses as strings.
    Terminated(String),
}

impl From<Convention> for Assumption {
    fn from(convention: Convention) -> Self {
        Self::Convention(convention)
    }
}

impl From<StreamAssumption> for Assumption {
    fn from(assumption: StreamAssumption) -> Self {
        Self::Stream(assumption)
    }
}

impl From<WorldAssumption> for Assumption {
    fn from(assumption: WorldAssumption) -> Self {
        Self::World(assumption)
    }
}

impl Display for Assumption {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Convention(convention) => out.write_str(convention.clause()),
            Self::Stream(assumption) => assumption.fmt(out),
            Self::World(assumption) => assumption.fmt(out),
            Self::Unchecked(kind) => write!(out, "runs that meet a fault of the kind {kind} are left out"),
            Self::FirstCall(entry) => write!(out, "{entry} starts with each global at its initial value"),
            Self::UndefinedGlobal(name) => {
                write!(out, "{name} is not defined, so it may start with any value")
            }
            Self::FixedAddresses => out.write_str(
                "an object whose address is computed with lies at one fixed address, and does not leak",
            ),
            Self::Threads => out
                .write_str("threads can be created, and each call of the library is one step of its thread"),
            Self::FreshLocks => {
                out.write_str("a lock that is an input is initialised, of the default type, and free")
            }
            Self::WholeAliases => {
                out.write_str("two pointer parameters are equal or point to separate objects")
            }
            Self::Count { pointer, count } => write!(out, "{pointer} has {count} elements"),
            Self::Terminated(input) => write!(out, "the strings in {input} are terminated"),
            Self::Fill { member, fill, count } => match fill {
                Fill::Length => write!(out, "{member} is from 0 to {count}"),
                Fill::Top => write!(out, "{member} is from -1 to {count} - 1"),
                Fill::Cursor => write!(out, "{member} is from 0 to {count} - 1"),
            },
        }
    }
}

/// What the models take for granted about the process and the world around it.
#[derive(Clone, Debug, PartialEq)]
pub enum WorldAssumption {
    OneFailedAllocation,
    Bodiless(String),
    /// This function without a body is given an array of `char` to write to.
    WritesStrings(String),
    EndsProgram(String),
}

impl Display for WorldAssumption {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::OneFailedAllocation => out.write_str("at most one allocation fails in a run"),
            Self::Bodiless(name) => write!(
                out,
                "{name} has no body, so it may return anything, and changes only the data that it is given \
                 and the variables that the program does not define"
            ),
            Self::WritesStrings(name) => write!(out, "{name} leaves a terminator in an array of char"),
            Self::EndsProgram(name) => write!(out, "{name} has no body, and ends the program"),
        }
    }
}

/// The same for input and output.
#[derive(Clone, Debug, PartialEq)]
pub enum StreamAssumption {
    RoomOnDisk,
    Reopens,
    ForeignDescriptors,
    NumberFits,
}

impl Display for StreamAssumption {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(match self {
            Self::RoomOnDisk => "the disk has room for what the program writes",
            Self::Reopens => {
                "a standard stream that freopen sends to a file is no other file of the program's"
            }
            Self::ForeignDescriptors => {
                "a file descriptor that is an input is none that the program has open"
            }
            Self::NumberFits => "a number whose first character was put back fits its type",
        })
    }
}
