//! The tree of a path with threads: what each side of a fork stands for, why one is left out, and which faults show.

use pathfold_exec::{Offer, Readiness};
use pathfold_explore::Omission;
use pathfold_state::Word;
use pathfold_wire::{Decision, LeftOut, Prospect, Side, Sparing, TreeId, TreeKind};

use crate::view::View;

#[derive(Default)]
pub(crate) struct Choices {
    /// Those on the current path, since it has threads.
    forks: Vec<Choice>,
    /// The finding of the path's latest deadlock. Threads outside its circle may still run for a while.
    deadlock: Option<u32>,
    /// Whether the path has come to a leaf that is a fault.
    has_faulted: bool,
    /// The findings that paths have passed. Most schedules meet a race, and one sign of it is enough.
    passed: Vec<u32>,
}

struct Choice {
    fork: TreeId,
    /// By thread. Empty if the fork is about data.
    deeds: Vec<String>,
    /// Each side so far, after the first node below it.
    taken: Vec<(TreeId, Decision)>,
    deadlock: Option<u32>,
}

/// A thread, and what it did first.
pub(super) type Move<'a> = (u32, &'a str);

impl Choices {
    #[inline(never)]
    pub(crate) fn open(&mut self, fork: TreeId, kind: &TreeKind) {
        let TreeKind::Fork { sides, .. } = kind else { return };
        let deeds = sides.iter().filter_map(|it| Some(it.prospect.as_ref()?.deed.clone())).collect();
        self.forks.push(Choice { fork, deeds, taken: Vec::new(), deadlock: self.deadlock });
    }

    /// The path leaves a fork, to which it may have backtracked.
    pub(crate) fn take(&mut self, fork: TreeId, side: Decision, next_node: TreeId) {
        while self.forks.pop_if(|it| it.fork > fork).is_some() {}
        self.has_faulted = false;
        self.deadlock = self.forks.last_mut().and_then(|it| {
            it.taken.push((next_node, side));
            it.deadlock
        });
    }

    /// Gives whether the path ends in it, or nothing if the tree has it already.
    #[inline(never)]
    pub(crate) fn weigh_fault(
        &mut self,
        view: &View,
        finding: u32,
        condition: Word,
        is_certain: bool,
    ) -> Option<bool> {
        let ends = if view.is_choosing() {
            self.deadlock = Some(finding);
            let mut threads = 0..view.state.roster().threads.len();
            (!self.has_faulted).then(|| threads.all(|it| view.readiness(it) == Readiness::Blocked))?
        } else if is_certain || condition != Word::TRUE {
            is_certain
        } else if self.passed.contains(&finding) {
            return None;
        } else {
            self.passed.push(finding);
            false
        };
        self.has_faulted = ends;
        Some(ends)
    }

    /// The leaf of a path on which no thread gets anywhere, unless it has one. Its check may be switched off.
    #[inline(never)]
    pub(crate) fn standstill(&self) -> Option<TreeKind> {
        (!self.has_faulted).then(|| match self.deadlock {
            Some(finding) => TreeKind::Fault { finding, condition: String::new(), certain: true },
            None => TreeKind::Dropped { why: "no thread can go on".to_owned() },
        })
    }

    /// Where the way to an earlier node and the current path have parted: that one's move, and this one's.
    pub(super) fn parting(&self, earlier: TreeId) -> Option<[Move<'_>; 2]> {
        let choice = self.forks.iter().rfind(|it| it.fork < earlier)?;
        let (theirs, ours) = (choice.taken.iter().rfind(|it| it.0 <= earlier)?.1, choice.taken.last()?.1);
        let deed = |side| match side {
            Decision::Side(thread) => Some((thread, choice.deeds.get(thread as usize)?.as_str())),
            Decision::Both(_) => None,
        };
        Some([deed(theirs)?, deed(ours)?])
    }
}

impl View<'_, '_> {
    #[inline(never)]
    pub(crate) fn scheduling_fork(&self, offer: &Offer) -> TreeKind {
        let side = |thread: usize| {
            let (label, candidate) =
                (self.thread_name(thread), offer.candidates.iter().find(|it| it.thread == thread));
            let deed = match candidate {
                Some(it) if it.is_spurious => "wake spuriously".to_owned(),
                Some(_) => self.next_deed(thread),
                None => self.hindrance(thread).unwrap_or_else(|| "has ended".to_owned()),
            };
            let about = match candidate {
                None => format!("{label} cannot run: it {}.", self.thread_status(thread)),
                Some(it) if it.is_spurious => {
                    format!("{label} wakes up without a signal, as it may at any time.")
                }
                Some(it) if it.preempts => {
                    format!(
                        "{} is preempted, and {label} gets to `{deed}`.",
                        self.thread_name(self.state.running())
                    )
                }
                Some(_) => format!("{label} gets to `{deed}`."),
            };
            let prospect = Some(Box::new(Prospect { deed, about }));
            Side { label, condition: String::new(), feasible: Some(candidate.is_some()), prospect }
        };
        let question = match offer.candidates.len() {
            1 => "Only a spurious wake-up lets a thread go on.".to_owned(),
            count => format!("{count} threads can go on. Which goes first?"),
        };
        let sides = (0..self.state.roster().threads.len()).map(side).collect();
        TreeKind::Fork { question, sides, is_variation: false }
    }

    #[inline(never)]
    pub(crate) fn left_out(&self, fork: TreeId, thread: usize, why: Omission) -> LeftOut {
        let (name, other) = (self.thread_name(thread), |it| self.thread_name(it));
        let (sparing, reason) = match why {
            Omission::Commutes(first) => (
                Sparing::Folded,
                format!(
                    "{name} need not go first: whatever it does until then commutes with `{}` by {}.",
                    self.next_deed(first),
                    other(first)
                ),
            ),
            Omission::Alike(first) => (
                Sparing::Folded,
                format!("{name} need not go first: it differs from {} only in name.", other(first)),
            ),
            Omission::Needless => {
                (Sparing::Needless, format!("{name} need not go first: it would only get to its next join."))
            }
            Omission::Bound => {
                (Sparing::Bound, format!("Letting {name} go first is not explored: that is past a bound."))
            }
        };
        LeftOut { fork, side: thread as u32, sparing, reason }
    }
}
