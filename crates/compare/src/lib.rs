//! Comparing a submission with a reference. Internal to Pathfold: this API may change in any release.
//!
//! The two are linked into one program (`link`), and each path runs first the one and then the other on the same input
//! (`rules`). What becomes of its end is up to a judge: `search` looks for a difference, `trial` confirms one by a
//! concrete run, and `proof` runs loops in step. Start reading at `rules`; `contest` puts the walks in order.

mod contest;
mod dice;
mod doubts;
mod link;
mod output;
mod pair;
mod policy;
mod proof;
mod results;
mod rules;
mod sample;
mod search;
mod showing;
mod shrink;
mod spelling;
mod stages;
mod text;
mod trial;

pub use self::contest::Contest;
pub use self::pair::{Linked, link, reference_entry};
