//! Turns the tree into the items of a scene. It goes breadth first, so what a budget leaves out is the bottom.

use std::collections::VecDeque;

use pathfold_wire::{CutReason, Decision, Likeness, Sparing, TreeKind};
use rustc_hash::FxHashSet;

use super::scene::{Key, extend};
use super::stretch::Chooser;
use super::{Glyph, Item, Part, Point, Stretch, Viewpoint, fold};
use crate::run::{Contents, Node, Run, Sequel, Spot, outcome};
use crate::text::{counted, fault_name, grouped, shortened};

/// After so many forks, besides those that the user has opened, a compact tree closes unlike forks too.
const FORKS: usize = 150;
const GHOSTS: usize = 150;
const LABEL_LENGTH: usize = 22;
/// A longer input does not stand under its leaf.
const INPUT_LENGTH: usize = 16;
/// An edge is too short for more colours.
const MOST_TURNS: usize = 4;
/// Added to the sides that hang from a pleat, so that their keys are not those of the next fork's.
const PLEATED: u32 = 1 << 16;

pub(super) fn items(run: &Run, viewpoint: &Viewpoint) -> Vec<Item> {
    let mut builder = Builder {
        run,
        viewpoint,
        chooser: Chooser::new(run, viewpoint),
        is_compact: viewpoint.disclosure.is_compact(run),
        items: Vec::new(),
        stems: VecDeque::new(),
        ghosts: 0,
        forks: 0,
        folded: Vec::new(),
    };
    for (entry, &root) in (0..).zip(&run.tree.roots).filter(|&(_, &root)| viewpoint.shows(root)) {
        let key = Key { path: extend(0, Some(Decision::Side(entry))), slot: 0 };
        builder.place(Stem { key, ..Stem::default() }, &run.tree[root]);
    }
    while let Some(stem) = builder.stems.pop_front() {
        builder.grow(stem);
    }
    builder.items
}

/// A place in the scene from which the tree goes on.
#[derive(Clone, Debug, Default)]
struct Stem {
    parent: Option<usize>,
    from: Spot,
    decision: Option<Decision>,
    label: String,
    badge: Option<u32>,
    threads: Vec<u32>,
    key: Key,
    copy: Option<usize>,
    is_trunk: bool,
    /// Whether it has left the trunk at the last fork, with nothing below that must show.
    is_minor: bool,
}

impl Stem {
    fn run_by(&mut self, thread: Option<u32>) {
        if let Some(thread) = thread.filter(|it| self.threads.last() != Some(it)) {
            self.threads.truncate(MOST_TURNS - 1);
            self.threads.push(thread);
        }
    }
}

struct Builder<'a> {
    run: &'a Run,
    viewpoint: &'a Viewpoint,
    chooser: Chooser<'a>,
    is_compact: bool,
    items: Vec<Item>,
    stems: VecDeque<Stem>,
    ghosts: usize,
    forks: usize,
    /// The loops whose invariant has its place.
    folded: Vec<usize>,
}

impl Builder<'_> {
    /// Adds what follows a stem, up to and including its next node.
    fn grow(&mut self, mut stem: Stem) {
        let tree = &self.run.tree;
        let mut spot = stem.from;
        let (mut asides, mut pleat) = (FxHashSet::default(), None);
        'path: loop {
            for node in tree.after(spot) {
                if !self.viewpoint.shows(node.id) {
                    break;
                }
                stem.run_by(node.thread);
                if node.is_aside() {
                    // A loop can meet the same possible fault thousands of times between two forks.
                    if asides.insert((node.site, caption(self.run, node))) {
                        self.hang(&mut stem, node);
                    }
                } else if node.forced.is_some()
                    && self.viewpoint.secret != Some(node.id)
                    && !(self.viewpoint.is_steered && node.is_schedule())
                {
                    self.pleat(&mut stem, node, &mut pleat);
                    spot = Spot { node: node.id, side: node.forced };
                    continue 'path;
                } else if self.is_passed_over(node, &stem) {
                    spot = node.id.into();
                    continue 'path;
                } else {
                    return self.place(stem, node);
                }
            }
            self.end(&stem, Glyph::Bud, stem.from, String::new());
            return;
        }
    }

    /// One item stands for all the forks on a stretch whose other sides are folded. Those of one fork may hang from it.
    fn pleat(&mut self, stem: &mut Stem, fork: &Node, pleat: &mut Option<usize>) {
        let folded = || fork.left_out.iter().filter(|it| it.sparing == Sparing::Folded).map(|it| it.side);
        let is_unfolded = self.viewpoint.unfolded == Some(fork.id) && stem.copy.is_none();
        if pleat.is_none() && folded().next().is_some() && (is_unfolded || !self.is_compact) {
            *pleat = Some(self.items.len());
            self.pass(stem, Glyph::Pleat, fork.id.into(), String::new());
        }
        if let Some(pleat) = pleat.filter(|_| is_unfolded) {
            (self.items[pleat].spot, self.items[pleat].glyph) = (fork.id.into(), Glyph::Switch);
            if let Some(side) = fork.forced.filter(|_| stem.parent == Some(pleat)) {
                (stem.label, stem.badge) = (side_label(fork, side), Some(side));
            }
            for side in folded() {
                let spot = Spot { node: fork.id, side: Some(side) };
                self.spare(Self::below(stem, pleat, spot, Decision::Side(PLEATED + side)), fork, side);
            }
        }
    }

    /// A side that is left out has no label until its fork is attended to.
    fn spare(&mut self, mut stem: Stem, fork: &Node, side: u32) {
        let glyph = if fork.sparing(side) == Some(Sparing::Bound) { Glyph::Cut } else { Glyph::Spared };
        let is_unfolded = self.viewpoint.unfolded == Some(fork.id);
        (stem.label, stem.badge) =
            if is_unfolded { (side_label(fork, side), Some(side)) } else { Default::default() };
        self.end(&stem, glyph, stem.from, String::new()).is_aside = true;
    }

    /// Merge points come in rows. A compact tree has one ring for them, and no refusals that are not asked about.
    fn is_passed_over(&self, node: &Node, stem: &Stem) -> bool {
        let is_ringed =
            stem.parent.is_some_and(|it| matches!(self.items[it].glyph, Glyph::MergePoint | Glyph::Refused));
        let is_spare = self.is_compact
            && matches!(node.kind, TreeKind::MergePoint { .. })
            && (is_ringed || !node.is_twin)
            && !self.chooser.is_focus(node.id);
        (node.is_idle() || is_spare) && self.viewpoint.secret != Some(node.id)
    }

    fn hang(&mut self, stem: &mut Stem, aside: &Node) {
        self.pass(stem, Glyph::Junction, aside.id.into(), String::new());
        let label = match &aside.kind {
            TreeKind::Fault { condition, .. } if !self.is_compact || fits(condition) => condition.clone(),
            _ => String::new(),
        };
        stem.key.slot += 1;
        let (leaf, caption) = (Stem { label, ..stem.clone() }, caption(self.run, aside));
        let glyph = if self.run.sequel(aside).is_some() { Glyph::Onward } else { Glyph::of(&aside.kind) };
        self.add(&leaf, stem.key.slot, glyph, aside.id.into(), caption).is_aside = true;
    }

    fn place(&mut self, mut stem: Stem, node: &Node) {
        let (spot, caption) = (Spot::from(node.id), caption(self.run, node));
        let is_secret = self.viewpoint.secret == Some(node.id);
        let is_ghostly = stem.copy.is_some();
        // Within a ghost, merges are spelled out too, unless the tree is too large for that.
        let unfolds = if is_ghostly { !self.is_compact } else { self.viewpoint.ghost == Some(node.id) };
        let unfolds = unfolds && !node.is_circle;
        match &node.kind {
            _ if !self.opens(node, &stem) => {
                let stretch = self.chooser.stretch(node.id, Vec::new());
                let caption = if is_ghostly { String::new() } else { extent(stretch.contents) };
                self.end(&stem, Glyph::Summary, spot, caption).hides = Some(stretch);
            }
            TreeKind::Fork { .. } => self.approach(stem, node, is_secret),
            _ if is_secret => drop(self.pass(&mut stem, Glyph::Question, spot, String::new())),
            TreeKind::Merged { twins } if unfolds => {
                self.pass(
                    &mut stem,
                    if is_ghostly { Glyph::MergePoint } else { Glyph::Merged },
                    spot,
                    caption,
                );
                let from = twins.twin.into();
                self.stems.push_back(Stem { from, copy: stem.parent, is_minor: false, ..stem });
            }
            TreeKind::Merged { .. } => drop(self.pass(&mut stem, Glyph::Merged, spot, caption)),
            TreeKind::Root | TreeKind::MergePoint { .. } | TreeKind::Skipped { .. } => {
                // Of the paths that met at a ring, a compact tree tells only those that merged.
                let is_plain = self.is_compact && node.is_twin && !self.chooser.is_focus(node.id);
                self.pass(
                    &mut stem,
                    if is_plain { Glyph::MergePoint } else { Glyph::of(&node.kind) },
                    spot,
                    caption,
                );
                self.stems.push_back(Stem { from: spot, ..stem });
            }
            kind => match self.run.sequel(node) {
                Some(Sequel::Fold(index)) => {
                    let first = self.run.proved_loops.get(index).and_then(|it| it.first_cut);
                    self.fold(
                        &stem,
                        spot,
                        index,
                        first == Some(node.id) && !is_ghostly && !self.folded.contains(&index),
                    );
                }
                Some(Sequel::Covered) => drop(self.end(&stem, Glyph::Onward, spot, caption)),
                None => drop(self.end(&stem, Glyph::of(kind), spot, caption)),
            },
        }
    }

    fn fold(&mut self, stem: &Stem, spot: Spot, index: usize, is_labelled: bool) -> &mut Item {
        let caption =
            if is_labelled { fold::label(&self.run.invariants()[index].invariant) } else { String::new() };
        self.folded.extend(is_labelled.then_some(index));
        let item = self.end(stem, Glyph::Fold, spot, String::new());
        (item.fold, item.caption) = (Some(index), caption);
        item
    }

    /// If the trunk does not end in a cut of the loop, its first rung is what folds.
    fn fold_rung(&mut self, stem: &Stem, rung: usize) {
        let spot = self.items[rung].spot;
        let Some(index) = self.run.proved_loop_at(self.run.tree[spot.node].site) else { return };
        let mut trunk = std::iter::successors(Some(&self.run.tree[spot.node]), |it| self.chooser.heir(it));
        if !self.folded.contains(&index)
            && stem.copy.is_none()
            && self.run.proved_loops[index].first_cut.is_none_or(|cut| trunk.all(|it| it.id != cut))
        {
            let beside = Self::below(stem, rung, spot, Decision::Side(u32::MAX - 1));
            self.fold(&Stem { decision: None, ..beside }, spot, index, true).is_aside = true;
        }
    }

    /// Whether a node shows with what is below it, rather than as a summary.
    fn opens(&self, node: &Node, stem: &Stem) -> bool {
        let below = self.run.tree.subtree(node.id);
        if stem.copy.is_some() && self.ghosts >= GHOSTS {
            return below.len() == 1 && !matches!(node.kind, TreeKind::Merged { .. });
        }
        !stem.is_minor || self.chooser.is_twig(node.id)
    }

    /// A fork may be the first of a call or of some rounds, and those may be closed.
    fn approach(&mut self, mut stem: Stem, fork: &Node, is_secret: bool) {
        let spot = Spot::from(fork.id);
        let name = |part, rounds: u32| match part {
            Part::Call { function, .. } => format!("{}()", self.run.function_name(function)),
            Part::Rounds { .. } if rounds == 0 => "more forks".into(),
            Part::Rounds { .. } => format!("× {}", grouped(rounds.into())),
        };
        let calls = || Part::calls_at(self.run, fork.id);
        let closed = calls().find_map(|call| Some((call, self.chooser.closed(call)?)));
        let is_extra = self.chooser.is_in_opened(fork.id);
        let rounds = || self.chooser.rounds(fork, self.forks > FORKS && !is_extra);
        if let Some((part, stretch)) = closed.or_else(|| self.is_compact.then(rounds)?) {
            let caption = name(part, stretch.rounds);
            return self.close(&stem, part, stretch, caption);
        }
        let opened = self.viewpoint.disclosure.opened.iter().copied().filter(|part| part.top() == fork.id);
        for part in opened.chain(calls()).filter(|_| self.is_compact && !stem.is_minor).collect::<Vec<_>>() {
            let rounds = if let Part::Rounds { count, .. } = part { count } else { 0 };
            self.pass(&mut stem, Glyph::Handle, spot, name(part, rounds)).part = Some(part);
        }
        self.forks += usize::from(!is_extra);
        self.fork(&stem, fork, is_secret);
    }

    /// One item in place of a stretch, with its exits below and whatever ends inside it at its side.
    fn close(&mut self, stem: &Stem, part: Part, stretch: Stretch, caption: String) {
        let (tree, spot, parent) = (&self.run.tree, Spot::from(stretch.top), self.items.len());
        let Contents { paths, merges, faults, cuts, folds, .. } = stretch.contents;
        let cuts = cuts + folds;
        let item = self.end(stem, Glyph::Rung, spot, caption);
        (item.part, item.hides) = (Some(part), Some(stretch.clone()));
        if matches!(part, Part::Rounds { .. }) {
            self.fold_rung(stem, parent);
        }
        let is_only_merges = matches!(part, Part::Call { .. }) && paths + faults + cuts == 0;
        if paths + merges + faults + cuts > 0 && !is_only_merges {
            let beside = Self::below(stem, parent, spot, Decision::Side(u32::MAX));
            let item = self.end(&beside, Glyph::Summary, spot, extent(stretch.contents));
            (item.part, item.hides, item.is_aside) = (Some(part), Some(stretch.clone()), true);
        }
        let onward = match self.chooser.heir(&tree[stretch.top]).and_then(|heir| heir.decision) {
            Some(Decision::Side(side)) if stretch.exits.len() == 1 => side,
            _ => 0,
        };
        for (side, exit) in (onward..).zip(stretch.exits.iter().map(|&exit| &tree[exit])) {
            let mut stem = Self::below(stem, parent, exit.origin().unwrap_or(spot), Decision::Side(side));
            stem.is_trunk = stretch.exits.len() == 1;
            if self.is_passed_over(exit, &stem) {
                self.stems.push_back(Stem { from: exit.id.into(), ..stem });
            } else {
                self.place(stem, exit);
            }
        }
    }

    fn fork(&mut self, stem: &Stem, fork: &Node, is_secret: bool) {
        let (tree, parent) = (&self.run.tree, self.items.len());
        self.end(
            stem,
            if fork.is_schedule() { Glyph::Switch } else { Glyph::Fork },
            fork.id.into(),
            String::new(),
        );
        let heir = self.chooser.heir(fork).and_then(|heir| heir.decision);
        let branch = |this: &Self, from, decision, label| {
            let mut children = fork.children.iter().filter(|&&it| tree[it].decision == Some(decision));
            let is_trunk = this.is_compact && heir == Some(decision);
            let is_minor =
                this.is_compact && !is_trunk && !children.any(|&it| this.chooser.is_pinned_below(it));
            Stem { label, is_trunk, is_minor, ..Self::below(stem, parent, from, decision) }
        };
        for (index, side) in (0..).zip(fork.sides()) {
            let spot = Spot { node: fork.id, side: Some(index) };
            let mut stem = branch(self, spot, Decision::Side(index), side_label(fork, index));
            stem.badge = fork.is_schedule().then_some(index);
            let sparing = fork.sparing(index).filter(|_| !self.viewpoint.is_steered);
            // A compact tree spells out only the ways that were gone.
            let is_brief = self.is_compact && fork.is_schedule() && !self.chooser.is_focus(fork.id);
            if is_brief && tree.after(spot).next().is_none() {
                stem.label = index.to_string();
            }
            match side.feasible {
                // A thread that cannot run is no news, and neither is one that nobody would see running.
                Some(false) if fork.is_schedule() => {}
                _ if sparing == Some(Sparing::Needless) || (is_brief && sparing == Some(Sparing::Folded)) => {
                }
                _ if sparing.is_some() => self.spare(stem, fork, index),
                _ if is_secret => drop(self.end(&stem, Glyph::Question, spot, String::new())),
                Some(true) => self.stems.push_back(stem),
                Some(false) => drop(self.end(&stem, Glyph::Infeasible, spot, String::new())),
                None => drop(self.end(&stem, Glyph::Undecided, spot, "undecided".into())),
            }
        }
        for child in fork.children.iter().map(|&child| &tree[child]) {
            if let Some(both @ Decision::Both(_)) = child.decision.filter(|_| self.viewpoint.shows(child.id))
            {
                // It shows even on a side branch, or its arms would lead nowhere.
                let mut stem = branch(self, fork.id.into(), both, String::new());
                let mut caption = caption(self.run, child);
                if let Some((name, _)) =
                    caption.split_once(" = ").filter(|_| self.is_compact && !fits(&caption))
                {
                    caption = format!("{name} = …");
                }
                self.pass(&mut stem, Glyph::Combined, child.id.into(), caption);
                self.stems.push_back(Stem { from: child.id.into(), ..stem });
            }
        }
    }

    fn below(stem: &Stem, parent: usize, from: Spot, decision: Decision) -> Stem {
        let key = Key { path: extend(stem.key.path, Some(decision)), slot: 0 };
        Stem { parent: Some(parent), from, decision: Some(decision), key, copy: stem.copy, ..Stem::default() }
    }

    /// Adds an item through which the path may go on, and moves the stem past it.
    fn pass(&mut self, stem: &mut Stem, glyph: Glyph, spot: Spot, caption: String) -> &mut Item {
        stem.key.slot += 1;
        let index = self.items.len();
        let item = self.add(stem, stem.key.slot, glyph, spot, caption);
        (stem.parent, stem.decision, stem.label, stem.is_trunk) = (Some(index), None, String::new(), false);
        (stem.badge, stem.threads) = (None, Vec::new());
        item
    }

    fn end(&mut self, stem: &Stem, glyph: Glyph, spot: Spot, caption: String) -> &mut Item {
        self.add(stem, 0, glyph, spot, caption)
    }

    fn add(&mut self, stem: &Stem, slot: u32, glyph: Glyph, spot: Spot, caption: String) -> &mut Item {
        self.ghosts += usize::from(stem.copy.is_some());
        let index = self.items.len();
        self.items.push(Item {
            glyph,
            spot,
            from: stem.parent.map(|_| stem.from),
            parent: stem.parent,
            label: shortened(&stem.label, LABEL_LENGTH),
            badge: stem.badge,
            // Other colours would belie the label.
            threads: stem.badge.map_or_else(|| stem.threads.clone(), |thread| vec![thread]),
            caption: shortened(&caption, 30),
            is_ghost: stem.copy.is_some(),
            links: Vec::new(),
            at: Point::default(),
            is_aside: glyph == Glyph::Infeasible,
            hides: None,
            part: None,
            fold: None,
            lane: 0.0,
            is_trunk: stem.is_trunk,
            flank: self.is_compact.then_some(1.0),
            crowding: [0.0; 3],
            decision: stem.decision,
            key: Key { path: stem.key.path, slot },
            copy: stem.copy,
        });
        &mut self.items[index]
    }
}

/// What a side assumes of the inputs. If that is too long to read, the program's own words say more.
fn side_label(fork: &Node, index: u32) -> String {
    let side = &fork.sides()[index as usize];
    if let Some(prospect) = &side.prospect {
        return format!("{index} {}", prospect.deed);
    }
    let question = if let TreeKind::Fork { question, .. } = &fork.kind { question.as_str() } else { "" };
    match side.label.as_str() {
        // A constant says nothing.
        label if matches!(side.condition.as_str(), "" | "0") => label.into(),
        _ if fits(&side.condition) => side.condition.clone(),
        "true" if fits(question) => question.into(),
        "false" if fits(question) => format!("!({question})"),
        "true" | "false" => side.condition.clone(),
        label => label.into(),
    }
}

fn fits(label: &str) -> bool {
    label.chars().count() <= LABEL_LENGTH
}

/// How most of the paths in a summary end, or else how many forks it has.
fn extent(contents: Contents) -> String {
    let Contents { forks, paths, merges, faults, cuts, folds } = contents;
    let ends = [(folds, "fold"), (cuts, "cut"), (merges, "merge"), (faults, "fault"), (paths, "path")];
    match ends.into_iter().max_by_key(|end| end.0).filter(|end| end.0 > 0).unwrap_or((forks, "fork")) {
        (0, _) => String::new(),
        (count, noun) => counted(count.into(), noun),
    }
}

fn caption(run: &Run, node: &Node) -> String {
    match &node.kind {
        TreeKind::Root if run.is_comparison() => "reference".into(),
        TreeKind::Root => run.function_name(node.site.function).to_owned(),
        TreeKind::Fault { finding, .. } => {
            run.findings.get(*finding as usize).map_or_else(String::new, |finding| fault_name(finding.kind))
        }
        TreeKind::Compared { leaf, .. } => match leaf.verdict {
            Likeness::Same => String::new(),
            Likeness::Different => Some(leaf.example.input_text().replace(" = ", "="))
                .filter(|it| it.len() <= INPUT_LENGTH)
                .unwrap_or_default(),
            _ => outcome(leaf),
        },
        TreeKind::Cut { .. } if run.sequel(node).is_some() => "and so on".into(),
        TreeKind::Cut { cut, .. }
            if run.is_comparison() && matches!(cut.reason, CutReason::LoopBound | CutReason::InputBound) =>
        {
            "larger inputs".into()
        }
        TreeKind::Cut { cut, .. } => format!("cut: {}", cut.reason.name().replace('-', " ")),
        TreeKind::Skipped { callee, .. } => format!("{callee} skipped"),
        TreeKind::Dropped { .. } => if run.is_comparison() { "not valid" } else { "dropped" }.into(),
        TreeKind::Combined { values, .. } => match values.as_slice() {
            [] => String::new(),
            [only] => format!("{} = {}", only.name, only.value),
            all => all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "),
        },
        _ => String::new(),
    }
}
