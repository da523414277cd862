//! The [`Observer`] that turns an exploration into events.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Ending, Fork, ForkLabels, Notice, Path, Step};
use pathfold_explore::{Detail, Likeness, Live, Observer, Omission, SharedObserver};
use pathfold_smt::{Answer, Solver};
use pathfold_state::{Location, Word};
use pathfold_wire::{
    self as wire, Cut, Decision, Detour, Event, Finding, Merge, Position, Side, TreeId, TreeKind, TreeNode,
    Witness,
};
use rustc_hash::FxHashMap;

use crate::changes::Changes;
use crate::guide::Guide;
use crate::threads::{Choices, Sketch};
use crate::trail::Trail;
use crate::twins::{Portrait, merged, refused};
use crate::view::View;

const MOST_STEPS: u32 = 200_000;
const MOST_NODES: u32 = 250_000;
/// Later nodes go without example inputs and without a comparison of states.
const MOST_DETAILED_NODES: u32 = 5_000;

/// The recorders of one run add to one list, in the order in which things happen.
pub(crate) type Events = Rc<RefCell<Vec<Event>>>;

#[derive(Default)]
pub(crate) struct Recorder {
    pub(crate) events: Events,
    /// Finds examples, so that recording leaves the run's own solver as it is.
    solver: Option<Solver>,
    steps: u32,
    /// Past the most that are kept, this still numbers the forks.
    nodes: u32,
    pub(crate) census_work: u64,
    /// The index of the entry function.
    entry: u32,
    combines_values: bool,
    pub(crate) trail: Trail,
    pub(crate) changes: Changes,
    /// The state at each merge point.
    portraits: FxHashMap<TreeId, Portrait>,
    /// The same where threads may switch.
    sketches: FxHashMap<TreeId, Sketch>,
    choices: Choices,
    /// Where the path is in the tree.
    parent: Option<TreeId>,
    decision: Option<Decision>,
    pub(crate) steps_since_decision: u32,
    /// Only while one path is retraced.
    pub(crate) guide: Option<Guide>,
}

impl Recorder {
    pub(crate) fn new(events: Events, guide: Option<Guide>) -> Self {
        Self { events, guide, ..Self::default() }
    }

    pub(crate) fn keeps_steps(&self) -> bool {
        self.steps < MOST_STEPS && self.keeps_tree()
    }

    fn keeps_tree(&self) -> bool {
        self.nodes < MOST_NODES
    }

    fn keeps_details(&self) -> bool {
        self.nodes < MOST_DETAILED_NODES && self.guide.is_none()
    }

    fn send(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    fn send_route(&self, path: &Path, number: u32, finding: &Finding) {
        let detour = Detour {
            finding: number,
            combines_values: self.combines_values,
            splits_text: path.settings.splits_text,
            splits_inputs: path.settings.splits_inputs,
            is_concrete: path.given.is_some(),
            bounds: path.settings.bounds.to_list(),
            contested: path.settings.contested.len() as u32,
        };
        self.send(Event::Route(Box::new(Position {
            entry: self.entry,
            decisions: self.trail.decisions(),
            steps: self.steps_since_decision,
            names_variations: true,
            fault: Some(Box::new((finding.kind, finding.place.clone()))),
            detour: Some(Box::new(detour)),
        })));
    }

    fn move_to(&mut self, fork: TreeId, decision: Decision, arms: Vec<Word>) {
        self.trail.decide(fork, decision, arms);
        self.choices.take(fork, decision, self.nodes);
        (self.parent, self.decision, self.steps_since_decision) = (Some(fork), Some(decision), 0);
    }

    pub(crate) fn note_changes(&mut self, path: &Path) {
        if self.keeps_steps() {
            self.changes.catch_up(&View(path));
        }
    }

    /// Adds a node where the path is, and gives its id.
    fn add_node(&mut self, path: &Path, kind: impl FnOnce(&Self) -> TreeKind) -> TreeId {
        if self.keeps_tree() { self.send_node(path, kind(self)) } else { 0 }
    }

    fn send_node(&mut self, path: &Path, kind: TreeKind) -> TreeId {
        self.guide.iter_mut().for_each(|guide| guide.note_node(&kind));
        let is_end = matches!(kind, TreeKind::End { .. } | TreeKind::Fault { certain: true, .. });
        let paths = if is_end && self.guide.is_none() { self.count_paths(path) } else { None };
        let is_aside = matches!(
            kind,
            TreeKind::Fault { certain: false, .. }
                | TreeKind::Cut { partial: true, .. }
                | TreeKind::Compared { partial: true, .. }
        );
        let Self { parent, decision, steps_since_decision: steps, nodes: id, .. } = *self;
        self.send(Event::Node(Box::new(TreeNode {
            parent,
            decision,
            site: path.site(),
            steps,
            kind,
            paths,
            thread: View(path).shown_thread(),
        })));
        if !is_aside {
            (self.parent, self.decision) = (Some(id), None);
        }
        self.nodes += 1;
        if !self.keeps_tree() {
            self.send(Event::TreeOmitted);
        }
        id
    }
}

impl Observer for Recorder {
    fn detail(&self) -> Detail {
        match () {
            _ if self.keeps_steps() => Detail::Steps,
            _ if self.keeps_tree() => Detail::Tree,
            _ => Detail::Findings,
        }
    }

    fn begin(&mut self, entry: usize, merge: Merge) {
        (self.parent, self.decision, self.steps_since_decision) = (None, None, 0);
        (self.trail, self.changes, self.portraits, self.solver) = Default::default();
        (self.sketches, self.choices) = Default::default();
        (self.entry, self.combines_values) = (entry as u32, merge == Merge::Values);
    }

    fn restart(&mut self) -> Option<SharedObserver> {
        self.nodes = self.nodes.max(MOST_NODES);
        self.send(Event::Restart);
        Some(Rc::new(RefCell::new(Self::new(self.events.clone(), None))))
    }

    /// It only tells its findings, and the routes to them.
    fn aside(&self) -> Option<SharedObserver> {
        Some(Rc::new(RefCell::new(Self { nodes: MOST_NODES, ..Self::new(self.events.clone(), None) })))
    }

    fn step(&mut self, path: &Path) {
        if !View(path).begins_shown_step() {
            return;
        }
        self.note_changes(path);
        let at = path.state.at();
        self.steps_since_decision = self.steps_since_decision.saturating_add(1);
        if let Some(guide) = &mut self.guide {
            guide.history.moment = Some((self.trail.forks(), self.steps_since_decision));
            if path.state.has_threads() {
                guide.history.settle(&View(path));
            }
        }
        // Rounds only choose the closest twin at a join, and a path with threads has none.
        if self.keeps_tree() && !path.state.has_threads() {
            self.trail.step(at.depth, path.loops(), at.node);
        }
        if self.keeps_steps() {
            self.steps += 1;
            self.send(Event::Step(wire::Step {
                site: path.site(),
                depth: at.depth,
                log: self.changes.count(),
                thread: View(path).shown_thread(),
            }));
            if !self.keeps_steps() {
                self.send(Event::StepsOmitted);
            }
        }
    }

    fn notice(&mut self, path: &Path, notice: Notice) {
        self.guide.iter_mut().for_each(|guide| guide.notice(path, notice));
        match notice {
            Notice::Started => _ = self.add_node(path, |_| TreeKind::Root),
            Notice::Skipped(callee, is_summarised) => {
                let callee = path.program.functions[callee].name.clone();
                self.add_node(path, |_| TreeKind::Skipped { callee, is_summarised });
            }
            Notice::Query(_, _, outcome) if self.keeps_steps() => {
                self.send(Event::Query {
                    satisfiable: feasibility(outcome.answer),
                    layer: outcome.layer.name().to_owned(),
                });
            }
            _ => {}
        }
    }

    fn clause(&mut self, path: &Path, is_decision: bool) {
        self.guide.iter_mut().for_each(|guide| guide.note_clause(path, is_decision));
    }

    fn fork<'p>(&mut self, path: &Path<'p>, fork: &Fork<'_, 'p>) -> TreeId {
        self.trail.fork(self.nodes);
        if !self.keeps_tree() {
            self.nodes += 1;
            return self.nodes - 1;
        }
        let kind =
            fork.offer.map_or_else(|| data_fork(path, fork), |offer| View(path).scheduling_fork(offer));
        if path.state.has_threads() {
            self.choices.open(self.nodes, &kind);
        }
        if self.guide.is_some() {
            self.changes.note_fork(&View(path), fork.offer.is_some());
        }
        self.send_node(path, kind)
    }

    fn take(&mut self, fork: TreeId, side: u32) {
        if self.keeps_tree() {
            self.send(Event::Take { fork, side });
        }
        self.move_to(fork, Decision::Side(side), Vec::new());
    }

    fn backtrack(&mut self, path: &Path, fork: TreeId) {
        if self.keeps_tree() {
            self.changes.backtrack(&View(path));
            self.send(Event::Backtrack { to: fork, log: self.changes.count() });
        }
    }

    fn found(&mut self, path: &Path, number: u32, finding: &Finding) {
        self.guide.iter_mut().for_each(|guide| guide.history.note_finding(finding));
        self.send(Event::Found(Box::new(finding.clone())));
        self.send_route(path, number, finding);
    }

    fn shortened(&mut self, path: &Path, number: u32, finding: &Finding) {
        self.send(Event::Shortened(number, Box::new(finding.clone())));
        self.send_route(path, number, finding);
    }

    fn fault(&mut self, path: &Path, finding: u32, condition: Word, certain: bool) {
        let mut weight = Some(certain);
        if path.state.has_threads() {
            self.guide.iter_mut().for_each(|guide| guide.history.note_fault(&View(path), finding));
            weight = self.choices.weigh_fault(&View(path), finding, condition, certain);
        }
        let Some(certain) = weight else { return };
        self.add_node(path, |_| {
            let is_plain = certain || condition == Word::TRUE;
            let condition = if is_plain { String::new() } else { View(path).printer().condition(condition) };
            TreeKind::Fault { finding, condition, certain }
        });
    }

    fn cut(&mut self, path: &Path, cut: Cut, partial: bool) {
        self.add_node(path, |_| TreeKind::Cut { cut, partial });
    }

    fn end(&mut self, path: &Path, ending: Ending) -> Step {
        if matches!(ending, Ending::Fault) && View(path).is_choosing() {
            self.choices.standstill().into_iter().for_each(|leaf| _ = self.add_node(path, |_| leaf));
        }
        let Some(how) = self.keeps_tree().then(|| View(path).about_ending(ending)).flatten() else {
            return Ok(());
        };
        let kind = match ending {
            Ending::Dropped(_) => TreeKind::Dropped { why: how },
            _ if self.keeps_details() => {
                let example =
                    path.example_from(self.solver.get_or_insert_with(|| Solver::new(path.z3.clone())))?;
                TreeKind::End { how, witness: path.witness(&example) }
            }
            _ => TreeKind::End { how, witness: Witness::default() },
        };
        self.send_node(path, kind);
        Ok(())
    }

    fn compared(&mut self, path: &Path, leaf: wire::Leaf, partial: bool) {
        self.add_node(path, |_| TreeKind::Compared { leaf: Box::new(leaf), partial });
    }

    fn merge_point(&mut self, path: &Path, closest: Option<TreeId>, live: Option<&Live>) -> TreeId {
        let portrait = self.keeps_details().then(|| View(path).portrait(live));
        let point = self.add_node(path, |recorder| TreeKind::MergePoint {
            refused: closest.map(|twin| refused(twin, recorder.portraits.get(&twin).zip(portrait.as_ref()))),
            title: View(path).merge_point_title(),
        });
        self.portraits.extend(portrait.map(|portrait| (point, portrait)));
        point
    }

    fn liveness(&mut self, path: &Path, point: TreeId, live: &Live) {
        if let Some(portrait) = self.portraits.get_mut(&point) {
            *portrait = View(path).portrait(Some(live));
        }
    }

    fn merge(&mut self, path: &Path, twin: TreeId, live: &Live) {
        self.add_node(path, |recorder| {
            let portraits =
                recorder.portraits.get(&twin).map(|theirs| (theirs, View(path).portrait(Some(live))));
            TreeKind::Merged { twins: merged(twin, portraits) }
        });
    }

    fn crossing(&mut self, path: &Path) -> TreeId {
        let point = self.add_node(path, |_| {
            let title = format!("threads may switch on line {}", path.code.place(path.span()).line);
            TreeKind::MergePoint { title, refused: None }
        });
        let sketch = self.keeps_details().then(|| View(path).sketch()).flatten();
        self.sketches.extend(sketch.map(|sketch| (point, sketch)));
        point
    }

    fn rejoin(&mut self, path: &Path, twin: TreeId, likeness: Likeness) {
        self.add_node(path, |recorder| TreeKind::Merged {
            twins: View(path).rejoined(twin, recorder.sketches.get(&twin), likeness, &recorder.choices),
        });
    }

    fn leave_out(&mut self, path: &Path, fork: TreeId, thread: usize, why: Omission) {
        if self.keeps_tree() {
            self.send(Event::LeftOut(Box::new(View(path).left_out(fork, thread, why))));
        }
    }

    fn round(&self) -> u64 {
        self.trail.round()
    }

    fn park(&mut self, path: &Path) -> TreeId {
        self.add_node(path, |_| TreeKind::Parked)
    }

    fn combine(
        &mut self,
        path: &Path,
        fork: TreeId,
        group: u32,
        arms: &[(TreeId, Word)],
        changes: &[Location],
    ) {
        let (arms, conditions) = arms.iter().copied().unzip();
        self.move_to(fork, Decision::Both(group), conditions);
        self.add_node(path, |_| TreeKind::Combined { arms, values: View(path).bindings(changes) });
    }
}

fn data_fork<'p>(path: &Path<'p>, fork: &Fork<'_, 'p>) -> TreeKind {
    let (ForkLabels { question, sides }, view) = ((fork.labels)(path), View(path));
    let printer = view.printer();
    let side = |((label, &condition), &answer): ((String, &Word), &Answer)| {
        let condition = if condition == Word::TRUE { String::new() } else { printer.condition(condition) };
        Side { label, condition, feasible: feasibility(answer), prospect: None }
    };
    let sides = sides.into_iter().zip(fork.conditions).zip(fork.answers).map(side).collect();
    TreeKind::Fork { question, sides, is_variation: fork.is_variation }
}

pub(crate) fn feasibility(answer: Answer) -> Option<bool> {
    (answer != Answer::Unknown).then_some(answer == Answer::Sat)
}
