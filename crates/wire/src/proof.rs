//! What a report says of proofs.

use serde::{Deserialize, Serialize};

use crate::{Kind, Place};

/// A check that no input fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proved {
    pub kind: Kind,
    #[serde(flatten)]
    pub place: Place,
}

#[doc(hidden)]
impl Proved {
    pub fn new(kind: Kind, place: Place) -> Self {
        Self { kind, place }
    }
}

/// What holds at a loop's head, however often it has gone round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Invariant {
    #[serde(flatten)]
    pub place: Place,
    /// A C expression. What C cannot say, as that an array is initialised, follows in a comment.
    pub invariant: String,
    /// Whether it holds only once the loop has gone round.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_first_round: bool,
    /// How it was found. A report leaves this empty: the page asks for it apart.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Guess>,
}

/// A fact that might have been part of an invariant.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub text: String,
    /// The round of checking in which it fell, where 0 is the entry to the loop. Missing if it stands.
    pub fell_in: Option<u32>,
    /// The state that felled it, as `i = 3, n = 4`: before the iteration and after it, or on entry alone.
    pub before: String,
    pub after: String,
}
