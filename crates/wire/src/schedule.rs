//! Which thread runs when.

use serde::{Deserialize, Serialize};

use crate::{Place, named_enum};

/// A stretch of a run in which one thread has the processor. Only its thread and its operations steer a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Turn {
    /// The first thread is 0, and the others count from 1 in the order in which they are created.
    pub thread: u32,
    /// The function with which the thread has started.
    pub function: String,
    /// How many instructions of the interpreter it runs. A statement has several.
    pub operations: u64,
    /// Where it stops.
    #[serde(flatten)]
    pub place: Place,
    pub stop: Stop,
    /// Whether it begins with a wake-up that nobody has signalled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub spurious: bool,
}

named_enum! {
    /// Why a [`Turn`] ends.
    #[derive(Default)]
    #[non_exhaustive]
    Stop {
        /// The thread could have gone on.
        #[default]
        Preempted = "preempted",
        /// It is blocked, spins, sleeps or yields.
        Waits = "waits",
        /// It has come to its end.
        Ends = "ends",
        /// The run is over, or has met its fault.
        Last = "last",
    }
}

impl Turn {
    /// Such as "thread 1 (ship) runs until it is preempted at line 9".
    pub fn sentence(&self) -> String {
        let (name, line) = (thread_name(self.thread, &self.function), self.place.line);
        let wakes = if self.spurious { "wakes up without a signal, and " } else { "" };
        match self.stop {
            Stop::Preempted => format!("{name} {wakes}runs until it is preempted at line {line}"),
            Stop::Waits => format!("{name} {wakes}runs until it waits at line {line}"),
            Stop::Ends => format!("{name} {wakes}runs to its end"),
            Stop::Last => format!("{name} {wakes}runs to line {line}"),
        }
    }
}

/// `main`, or `thread 1 (ship)`.
#[doc(hidden)]
pub fn thread_name(number: u32, function: &str) -> String {
    if number == 0 { function.to_owned() } else { format!("thread {number} ({function})") }
}

/// Which of the page's six colours a thread has. The first thread keeps its own.
#[doc(hidden)]
pub fn thread_colour(number: u32) -> u32 {
    number.checked_sub(1).map_or(0, |later| later % 5 + 1)
}
