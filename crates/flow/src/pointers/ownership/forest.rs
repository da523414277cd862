//! What one activation knows of the nodes of lists and trees: which it owns, and which hang from which.
//!
//! Each node has one owner: an activation, or a link in another node. A node that is taken from its link leaves a
//! *hole*, which must be filled or freed before anyone else can see it. A pointer that owns nothing is *borrowed*, and
//! goes stale when any node is freed.

use std::collections::BTreeMap;

use pathfold_ir::SlotId;

/// More than this many nodes are not told apart.
const MOST_NODES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Null,
    /// A node or null.
    Node(usize),
    /// The address of one of its links, by its offset.
    Link(usize, u64),
    /// That of another member.
    Inside(usize),
    Stale,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Activation,
    Link(usize, u64),
    /// Someone else. It may have been reached from a parameter.
    Unknown(Option<SlotId>),
}

/// Why the rules are not kept.
pub(super) enum Breach {
    /// They would be if the function owned this parameter.
    Borrowed(SlotId),
    Other,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    owner: Owner,
    holes: Vec<u64>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Forest {
    /// Any other slot holds no node.
    pub(super) slots: BTreeMap<SlotId, Held>,
    nodes: Vec<Node>,
}

impl Held {
    pub(super) fn node(self) -> Option<usize> {
        match self {
            Self::Node(node) | Self::Link(node, _) | Self::Inside(node) => Some(node),
            Self::Null | Self::Stale => None,
        }
    }
}

impl Forest {
    pub(super) fn add(&mut self, owner: Owner) -> Held {
        self.nodes.push(Node { owner, holes: Vec::new() });
        Held::Node(self.nodes.len() - 1)
    }

    /// The node, and those that it hangs from.
    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent =
            |&it: &usize| if let Owner::Link(parent, _) = self.nodes[it].owner { Some(parent) } else { None };
        std::iter::successors(Some(node), parent)
    }

    fn top(&self, node: usize) -> Owner {
        self.nodes[self.ancestors(node).last().unwrap_or(node)].owner
    }

    pub(super) fn is_parameter(&self, node: usize) -> bool {
        matches!(self.nodes[node].owner, Owner::Unknown(Some(_)))
    }

    fn is_whole(&self, node: usize) -> bool {
        (0..self.nodes.len())
            .all(|it| self.nodes[it].holes.is_empty() || self.ancestors(it).all(|it| it != node))
    }

    pub(super) fn require_whole(&self, node: usize) -> Result<(), Breach> {
        if self.is_whole(node) { Ok(()) } else { Err(Breach::Other) }
    }

    fn child(&self, node: usize, link: u64) -> Option<usize> {
        self.nodes.iter().position(|it| it.owner == Owner::Link(node, link))
    }

    pub(super) fn load(&mut self, node: usize, link: u64) -> Held {
        match self.child(node, link) {
            _ if self.nodes[node].holes.contains(&link) => Held::Stale,
            Some(child) => Held::Node(child),
            None => self.add(Owner::Link(node, link)),
        }
    }

    /// Makes the activation its owner.
    pub(super) fn take(&mut self, node: usize) -> Result<(), Breach> {
        if let Owner::Unknown(parameter) = self.top(node) {
            return Err(parameter.map_or(Breach::Other, Breach::Borrowed));
        }
        if let Owner::Link(parent, link) = std::mem::replace(&mut self.nodes[node].owner, Owner::Activation) {
            self.nodes[parent].holes.push(link);
            self.nodes[parent].holes.sort_unstable();
        }
        Ok(())
    }

    pub(super) fn store(&mut self, node: usize, link: u64, value: Option<usize>) -> Result<(), Breach> {
        if self.top(node) == Owner::Activation {
            self.nodes[node].holes.retain(|&it| it != link);
            self.child(node, link).into_iter().for_each(|it| self.nodes[it].owner = Owner::Activation);
        } else {
            value.map_or(Ok(()), |it| self.take(it))?;
            self.lend()?;
        }
        if let Some(value) = value {
            self.take(value)?;
            if self.ancestors(node).any(|it| it == value) {
                return Err(Breach::Other);
            }
            self.nodes[value].owner = Owner::Link(node, link);
        }
        Ok(())
    }

    /// Any link may be read or changed through a borrowed pointer.
    pub(super) fn lend(&mut self) -> Result<(), Breach> {
        for node in 0..self.nodes.len() {
            self.require_whole(node)?;
            self.nodes[node].owner = self.without_parent(node);
        }
        Ok(())
    }

    fn without_parent(&self, node: usize) -> Owner {
        match (self.nodes[node].owner, self.top(node)) {
            (Owner::Link(..), Owner::Activation) => Owner::Unknown(None),
            (_, top) => top,
        }
    }

    pub(super) fn free(&mut self, node: usize) -> Result<(), Breach> {
        self.take(node)?;
        for it in
            self.nodes.iter_mut().filter(|it| matches!(it.owner, Owner::Link(parent, _) if parent == node))
        {
            it.owner = Owner::Activation;
        }
        self.nodes[node].holes.clear();
        self.give_away(node)
    }

    /// With all that hangs from it, to a function that may free that.
    pub(super) fn give_away(&mut self, node: usize) -> Result<(), Breach> {
        self.take(node)?;
        self.require_whole(node)?;
        self.nodes[node].owner = Owner::Unknown(None);
        let is_owned: Vec<_> = (0..self.nodes.len()).map(|it| self.top(it) == Owner::Activation).collect();
        for held in self.slots.values_mut().filter(|it| it.node().is_some_and(|it| !is_owned[it])) {
            *held = Held::Stale;
        }
        Ok(())
    }

    /// Drops what no live slot needs, and numbers the rest in the order of the slots.
    pub(super) fn tidied(mut self, is_live: impl Fn(SlotId) -> bool) -> Result<Self, Breach> {
        self.slots.retain(|&slot, _| is_live(slot));
        let mut kept = Vec::new();
        for node in self.slots.values().filter_map(|it| it.node()) {
            kept.extend(Some(node).filter(|it| !kept.contains(it)));
        }
        let is_in_tree =
            |it: usize| !self.nodes[it].holes.is_empty() && self.ancestors(it).any(|it| kept.contains(&it));
        let with_holes: Vec<_> = (0..self.nodes.len()).filter(|&it| is_in_tree(it)).collect();
        for node in with_holes.into_iter().flat_map(|it| self.ancestors(it)) {
            kept.extend(Some(node).filter(|it| !kept.contains(it)));
        }
        let number = |node: usize| kept.iter().position(|&it| it == node);
        let renumbered = |&node: &usize| {
            let is_lost = self.ancestors(node).skip(1).all(|it| number(it).is_none());
            let owner = match self.nodes[node].owner {
                Owner::Link(parent, link) if let Some(parent) = number(parent) => Owner::Link(parent, link),
                // Nothing else leads to it any more.
                _ if is_lost => self.top(node),
                _ => self.without_parent(node),
            };
            Node { owner, holes: self.nodes[node].holes.clone() }
        };
        let nodes: Vec<_> = kept.iter().map(renumbered).collect();
        for held in self.slots.values_mut() {
            if let Held::Node(node) | Held::Link(node, _) | Held::Inside(node) = held {
                *node = number(*node).unwrap_or_default();
            }
        }
        if nodes.len() > MOST_NODES { Err(Breach::Other) } else { Ok(Self { nodes, ..self }) }
    }
}
