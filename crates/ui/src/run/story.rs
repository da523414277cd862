//! Finds the remarks of a report's trace among the moments of its search.

use pathfold_wire::{Remark, Shape, Site, TreeKind};

use super::{Happening, Node, Run, Spot};

/// A search ends at its first trace, and tells only of the first few paths that miss.
const MOST_PATHS: usize = 64;
/// The last so many moments of a path that match any remark.
const MOST_MATCHES: usize = 4000;

impl Run {
    /// A side of a decision stands for its branch node.
    pub fn site_of(&self, spot: Spot) -> Site {
        let fork = self.tree[spot.node].site;
        let branch = self.tree.side(spot).and_then(|side| {
            let mut successors = self.graph_node(fork)?.successors.iter().map(|&node| Site { node, ..fork });
            successors.find(|&it| {
                self.graph_node(it).is_some_and(|it| it.shape == Shape::Branch && it.label == side.label)
            })
        });
        branch.unwrap_or(fork)
    }

    /// The graph node that a remark tells of: for a decision, the side that it names.
    pub fn site_of_remark(&self, remark: &Remark) -> Option<Site> {
        let place = &remark.place;
        let decisions =
            self.sites().filter(|(_, node)| node.shape == Shape::Decision && node.place == *place);
        let mut sides =
            decisions.flat_map(|(site, it)| it.successors.iter().map(move |&node| Site { node, ..site }));
        let is_named = |side: &Site| {
            let rest = self.graph_node(*side).and_then(|node| remark.message.strip_suffix(&node.label));
            rest.is_some_and(|rest| rest.ends_with("` is ") || rest.ends_with("` goes to "))
        };
        sides.find(is_named).or_else(|| self.site_at(&place.file, place.line, place.column))
    }

    /// The moment of one of the remarks, on the path that has the most of them in their order.
    pub fn moment_of_remark(&self, remarks: &[Remark], index: usize) -> Option<usize> {
        let sites: Vec<_> = remarks.iter().map(|remark| self.site_of_remark(remark)).collect();
        let site = (*sites.get(index)?)?;
        let is_fault = |node: &&Node| matches!(node.kind, TreeKind::Fault { .. });
        let leaves = self.tree.iter().filter(|node| node.children.is_empty());
        let leaves = self.tree.iter().filter(is_fault).chain(leaves).take(MOST_PATHS);
        let mut best = Vec::new();
        for leaf in leaves {
            let end = self.timeline.birth(leaf.id);
            // The last remark tells of the leaf, which may be in a branch of the decision that it names.
            let mut sites = sites.clone();
            if self.place(leaf.site) == remarks.last().map(|remark| &remark.place) {
                sites[remarks.len() - 1] = Some(leaf.site);
            }
            let pairs = self.align(&sites, &self.way_back(end, &sites));
            if pairs.len() > best.len() {
                best = pairs;
            }
        }
        // A path that is dropped at a decision never enters its branch, and the next remark tells of that.
        let mut alike =
            (index..remarks.len()).take_while(|&later| remarks[later].place == remarks[index].place);
        let on_path = alike.find_map(|wanted| best.iter().find(|(remark, _)| *remark == wanted));
        on_path.map(|&(_, moment)| moment).or_else(|| self.timeline.first_visit(site))
    }

    /// Taking a side stands for its branch, even if the path ends before that.
    fn site_told(&self, index: usize) -> Site {
        let moment = &self.timeline.moments[index];
        if moment.what == Happening::Take { self.site_of(moment.spot) } else { moment.site }
    }

    /// The moments at these sites on the path to a moment, the last first.
    fn way_back(&self, mut index: usize, sites: &[Option<Site>]) -> Vec<usize> {
        let mut way = Vec::new();
        while way.len() < MOST_MATCHES {
            let moment = &self.timeline.moments[index];
            if moment.what == Happening::Backtrack {
                index = self.timeline.birth(moment.spot.node);
                continue;
            }
            way.extend(sites.contains(&Some(self.site_told(index))).then_some(index));
            if moment.what == Happening::Start {
                break;
            }
            index -= 1;
        }
        way
    }

    /// A longest common subsequence, as pairs of a remark and a moment. It prefers late moments, which are near the sink.
    fn align(&self, sites: &[Option<Site>], way_back: &[usize]) -> Vec<(usize, usize)> {
        let matches = |remark: usize, at: usize| sites[remark] == Some(self.site_told(way_back[at]));
        // For the first so many remarks, and the way from there back.
        let mut longest = vec![vec![0u32; way_back.len() + 1]; sites.len() + 1];
        for remark in 0..sites.len() {
            for at in (0..way_back.len()).rev() {
                let paired = longest[remark][at + 1] + u32::from(matches(remark, at));
                longest[remark + 1][at] = paired.max(longest[remark][at]).max(longest[remark + 1][at + 1]);
            }
        }
        let (mut pairs, mut left, mut at) = (Vec::new(), sites.len(), 0);
        while left > 0 && at < way_back.len() {
            if matches(left - 1, at) {
                pairs.push((left - 1, way_back[at]));
                (left, at) = (left - 1, at + 1);
            } else if longest[left][at + 1] >= longest[left - 1][at] {
                at += 1;
            } else {
                left -= 1;
            }
        }
        pairs
    }
}
