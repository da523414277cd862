//! Findings in the order that helps.

use crate::{Finding, Remark};

/// What it takes to meet a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Ordinary,
    Extreme,
    UncheckedCall,
}

impl Finding {
    /// Whether its cause is a call that does not fail on well-formed input, as opposed to an allocation.
    #[doc(hidden)]
    pub fn is_about_input(&self) -> bool {
        let is_other =
            |message: &str| ["alloc`", "dup`", "getenv`"].iter().any(|name| message.contains(name));
        self.cause
            .as_ref()
            .is_some_and(|cause| !is_other(cause.message.split(',').next().unwrap_or_default()))
    }

    #[doc(hidden)]
    pub fn rank(&self) -> Rank {
        match (&self.cause, self.extreme) {
            (Some(_), _) => Rank::UncheckedCall,
            (None, true) => Rank::Extreme,
            (None, false) => Rank::Ordinary,
        }
    }
}

/// A finding by itself, or all that need one call to fail.
#[derive(Debug, PartialEq)]
pub struct Item<'a> {
    pub cause: Option<&'a Remark>,
    /// Their indices. There is at least one.
    pub findings: Vec<usize>,
}

/// By rank, and the unchecked calls in the order of the text.
pub fn items(findings: &[Finding]) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = Vec::new();
    for rank in [Rank::Ordinary, Rank::Extreme] {
        let own = (0..findings.len()).filter(|&index| findings[index].rank() == rank);
        items.extend(own.map(|index| Item { cause: None, findings: vec![index] }));
    }
    let first_call = items.len();
    for (index, finding) in findings.iter().enumerate() {
        let Some(cause) = &finding.cause else { continue };
        let is_before = |item: &Item| item.cause.is_some_and(|it| it.place < cause.place);
        let at = first_call + items[first_call..].partition_point(is_before);
        match items.get_mut(at) {
            Some(Item { cause: Some(known), findings }) if known.place == cause.place => {
                findings.push(index);
            }
            _ => items.insert(at, Item { cause: Some(cause), findings: vec![index] }),
        }
    }
    items
}
