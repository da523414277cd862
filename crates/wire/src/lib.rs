//! What crosses Pathfold's boundaries. Internal to Pathfold, except for what the `pathfold` crate exports.
//!
//! [`Request`], [`Report`] and permalinks are versioned formats: add to them, but never rename or remove.
//! Events, outlines and snapshots only travel between a page and the worker of the same build.

mod comparison;
mod event;
mod outline;
mod pairing;
pub mod permalink;
mod proof;
pub mod protocol;
mod ranking;
mod report;
mod request;
mod schedule;
mod snapshot;
mod suite;
mod triage;
mod verdict;
pub mod wording;

pub use comparison::*;
pub use event::*;
pub use outline::*;
pub use pairing::*;
pub use permalink::View;
pub use proof::*;
pub use ranking::*;
pub use report::*;
pub use request::*;
pub use schedule::*;
pub use snapshot::*;
pub use suite::*;
pub use triage::*;
pub use verdict::*;

/// Declares an enum whose variants have the same names in JSON, in options and in messages.
macro_rules! named_enum {
    ($(#[$attribute:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every variant. Later versions may have more.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As in JSON and on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|it| it.name() == text);
                found.ok_or_else(|| format!("expected one of: {}", [$($text),*].join(", ")))
            }
        }
    };
}
use named_enum;
