//! Propositional logic: circuits, arithmetic on their wires, and a solver for them.

mod activity;
mod circuit;
mod clauses;
mod search;
mod words;

pub(crate) use circuit::Circuit;
pub(crate) use search::{Check, Sat, Theory};

/// A variable or its negation. Variable 0 is true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal(u32);

impl Literal {
    pub(crate) const TRUE: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);

    pub(crate) fn constant(value: bool) -> Self {
        Self::FALSE.negated_if(value)
    }

    #[inline(always)]
    fn positive(variable: usize) -> Self {
        Self(variable as u32 * 2)
    }

    #[inline(always)]
    pub(crate) fn variable(self) -> usize {
        self.0 as usize / 2
    }

    #[inline(always)]
    pub(crate) fn is_negative(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn negated_if(self, negates: bool) -> Self {
        Self(self.0 ^ u32::from(negates))
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
