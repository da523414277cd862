//! What a query gives, and the counts of all queries.

use std::rc::Rc;

use crate::term::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub answer: Answer,
    /// The layer that answered.
    pub layer: Layer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    Unknown,
}

/// The query needs Z3, which is still loading. Nothing has changed; ask again later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Z3 is still loading")]
pub struct NotReady;

/// The ways of answering a query, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// The term was simplified to a constant.
    Simplifier,
    /// Values known to satisfy the path satisfy the term too.
    Model,
    /// Ranges and known bits decide it.
    Ranges,
    /// It was asked before.
    Cache,
    /// Chains of `<`, `<=`, `==` and `!=` decide it.
    Order,
    /// Working back from the wanted result found values.
    Search,
    /// There were few enough inputs to try them all.
    Enumeration,
    /// It was read as linear arithmetic over the integers.
    Linear,
    /// Splitting on conditions left cases that the other layers decide.
    Cases,
    /// A SAT solver decided it bit by bit.
    Bits,
    Z3,
}

impl Layer {
    /// In the order of [`Stats::by_layer`].
    pub const ALL: [Self; 11] = [
        Self::Simplifier,
        Self::Model,
        Self::Ranges,
        Self::Cache,
        Self::Order,
        Self::Search,
        Self::Enumeration,
        Self::Linear,
        Self::Cases,
        Self::Bits,
        Self::Z3,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Simplifier => "simplifier",
            Self::Model => "model",
            Self::Ranges => "ranges",
            Self::Cache => "cache",
            Self::Order => "order",
            Self::Search => "search",
            Self::Enumeration => "enumeration",
            Self::Linear => "linear",
            Self::Cases => "cases",
            Self::Bits => "bits",
            Self::Z3 => "z3",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Calls of `check`; the sum of `by_layer`.
    pub queries: u64,
    /// Questions put to Z3, including those for a model.
    pub z3_queries: u64,
    /// Calls of `check` that were left undecided.
    pub unknown: u64,
    /// Indexed by `layer as usize`.
    pub by_layer: [u64; Layer::ALL.len()],
}

/// How long one query may take before it is left undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    /// A few hundredths of a second, and never Z3.
    Glance,
    /// About a second.
    Brief,
    /// About fifteen seconds.
    Full,
}

impl Patience {
    pub(super) fn rounds(self) -> &'static [Effort] {
        match self {
            Self::Glance => &[Effort::Glance],
            Self::Brief => &[Effort::Quick, Effort::Firm],
            Self::Full => &[Effort::Quick, Effort::Thorough],
        }
    }
}

/// One round of a query, in which the reasoner has a try, and then Z3.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// The reasoner alone.
    Glance,
    Quick,
    /// Z3 alone.
    Firm,
    Thorough,
}

/// An answer with its evidence.
#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Sat(Values),
    Unsat,
    Unknown,
}

/// A value for each symbol of a query and of the constraints connected to it.
pub(crate) type Values = Rc<[(Symbol, u64)]>;
