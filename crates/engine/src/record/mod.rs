//! Telling the page what happens. With recording off, each of these methods only tests a pointer.

mod expression;
mod outline;
mod retrace;
mod sentence;
mod snapshot;
mod twins;
mod values;

use pathfold_smt::{Answer, Outcome, Solver, Term};
use pathfold_wire::{self as wire, Decision, Event, Finding, Side, Site, TreeId, TreeKind, TreeNode};

pub use self::outline::outline;
pub(crate) use self::outline::side_label;
pub use self::retrace::Inspection;
pub(crate) use self::retrace::{Guide, Retracer};
pub(crate) use self::twins::Twin;
use crate::explore::Purpose;
use crate::machine::{Machine, Step};
use crate::state::Location;
use crate::value::Word;

const MOST_STEPS: u32 = 200_000;
const MOST_NODES: u32 = 250_000;
/// Later nodes go without example inputs and without a comparison of states.
const MOST_DETAILED_NODES: u32 = 5_000;

#[derive(Default)]
pub(crate) struct Recorder {
    events: Vec<Event>,
    steps: u32,
    nodes: u32,
    /// Where the path is in the tree.
    parent: Option<TreeId>,
    decision: Option<Decision>,
    steps_since_decision: u32,
}

/// What a fork asks, and what its sides are called.
pub(crate) struct ForkLabels {
    pub(crate) question: String,
    pub(crate) sides: Vec<String>,
}

impl ForkLabels {
    /// For the decision that ends the current node.
    pub(crate) fn of_decision(machine: &Machine) -> Self {
        let (body, node) = (machine.state.frame().body, machine.state.at.node);
        let sides = 0..body.nodes[node].terminator.successors().count();
        Self {
            question: machine.excerpt(),
            sides: sides.map(|side| outline::side_label(machine.program, body, node, side)).collect(),
        }
    }
}

impl Recorder {
    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub(crate) fn restart(&mut self) {
        (self.steps, self.nodes) = (0, 0);
        self.events.push(Event::Restart);
    }

    pub(crate) fn add_finding(&mut self, finding: &Finding) {
        self.events.push(Event::Found(Box::new(finding.clone())));
    }

    fn keeps_steps(&self) -> bool {
        self.steps < MOST_STEPS && self.keeps_tree()
    }

    fn keeps_tree(&self) -> bool {
        self.nodes < MOST_NODES
    }

    fn move_to(&mut self, fork: TreeId, decision: Decision) {
        (self.parent, self.decision, self.steps_since_decision) = (Some(fork), Some(decision), 0);
    }
}

impl Machine<'_> {
    /// Readies a new machine for the recorder that its ledger may hold.
    pub(crate) fn prepare(&mut self) {
        let Some(recorder) = &mut self.ledger.recorder else { return };
        (recorder.parent, recorder.decision, recorder.steps_since_decision) = (None, None, 0);
        self.state.log.is_verbose = recorder.keeps_steps();
    }

    #[inline]
    pub(crate) fn is_recording(&self) -> bool {
        self.ledger.recorder.as_ref().is_some_and(|recorder| recorder.keeps_tree())
    }

    fn is_recording_details(&self) -> bool {
        self.ledger.recorder.as_ref().is_some_and(|recorder| recorder.nodes < MOST_DETAILED_NODES)
            && !self.is_guided()
    }

    #[inline]
    fn recorder(&mut self) -> Option<&mut Recorder> {
        self.ledger.recorder.as_deref_mut().filter(|recorder| recorder.keeps_tree())
    }

    /// The node of the user's own code that is running.
    pub(crate) fn site(&self) -> Site {
        let site =
            self.own_activations().next().map(|it| Site { function: it.frame.function.0, node: it.node.0 });
        site.unwrap_or(Site { function: self.entry.0, node: 0 })
    }

    #[inline]
    pub(crate) fn record_step(&mut self) {
        if self.is_recording() && !self.state.frame().routine.is_built_in {
            self.add_step();
        }
    }

    fn add_step(&mut self) {
        let step = wire::Step { site: self.site(), depth: self.state.at.depth, log: self.state.log.length() };
        let Some(recorder) = self.recorder() else { return };
        recorder.steps_since_decision = recorder.steps_since_decision.saturating_add(1);
        if recorder.keeps_steps() {
            recorder.steps += 1;
            recorder.events.push(Event::Step(step));
            if !recorder.keeps_steps() {
                recorder.events.push(Event::StepsOmitted);
                self.state.log.is_verbose = false;
            }
        }
    }

    pub(crate) fn record_query(&mut self, condition: Term, purpose: Purpose, outcome: &Outcome) {
        if let Some(recorder) = self.recorder().filter(|recorder| recorder.keeps_steps()) {
            recorder.events.push(Event::Query {
                satisfiable: feasibility(outcome.answer),
                layer: outcome.layer.name().to_owned(),
            });
        }
        self.note_query_for_guide(condition, purpose, outcome.answer);
    }

    /// Adds a node where the path is, and gives its id.
    pub(crate) fn record_node(&mut self, kind: impl FnOnce(&Self) -> TreeKind) -> TreeId {
        if !self.is_recording() {
            return 0;
        }
        let (site, kind) = (self.site(), kind(self));
        self.note_node_for_guide(&kind);
        let Some(recorder) = self.recorder() else { return 0 };
        let is_aside =
            matches!(kind, TreeKind::Fault { certain: false, .. } | TreeKind::Cut { partial: true, .. });
        let node = TreeNode {
            parent: recorder.parent,
            decision: recorder.decision,
            site,
            steps: recorder.steps_since_decision,
            kind,
        };
        recorder.events.push(Event::Node(Box::new(node)));
        let id = recorder.nodes;
        if !is_aside {
            (recorder.parent, recorder.decision) = (Some(id), None);
        }
        recorder.nodes += 1;
        if !recorder.keeps_tree() {
            recorder.events.push(Event::TreeOmitted);
            self.state.log.is_verbose = false;
        }
        id
    }

    pub(crate) fn record_fork(
        &mut self,
        conditions: &[Word],
        answers: &[Answer],
        labels: &dyn Fn(&Self) -> ForkLabels,
    ) -> TreeId {
        self.record_node(|machine| {
            let ForkLabels { question, sides } = labels(machine);
            let printer = machine.printer();
            let side = |((label, &condition), &answer): ((String, &Word), &Answer)| {
                let condition =
                    if condition == Word::TRUE { String::new() } else { printer.condition(condition) };
                Side { label, condition, feasible: feasibility(answer) }
            };
            TreeKind::Fork {
                question,
                sides: sides.into_iter().zip(conditions).zip(answers).map(side).collect(),
            }
        })
    }

    pub(crate) fn record_take(&mut self, fork: TreeId, side: u32) {
        if let Some(recorder) = self.recorder() {
            recorder.events.push(Event::Take { fork, side });
            recorder.move_to(fork, Decision::Side(side));
        }
    }

    pub(crate) fn record_backtrack(&mut self, fork: TreeId) {
        let log = self.state.log.length();
        if let Some(recorder) = self.recorder() {
            recorder.events.push(Event::Backtrack { to: fork, log });
        }
    }

    pub(crate) fn record_combination(
        &mut self,
        fork: TreeId,
        group: u32,
        arms: Vec<TreeId>,
        changes: &[Location],
    ) {
        if let Some(recorder) = self.recorder() {
            recorder.move_to(fork, Decision::Both(group));
            self.record_node(|machine| TreeKind::Combined { arms, values: machine.bindings(changes) });
        }
    }

    pub(crate) fn record_finding(&mut self, finding: &Finding) {
        if let Some(recorder) = &mut self.ledger.recorder {
            recorder.add_finding(finding);
        }
    }

    pub(crate) fn record_fault(&mut self, finding: u32, fault: Word, certain: bool) {
        self.record_node(|machine| {
            let condition = if certain || fault == Word::TRUE {
                String::new()
            } else {
                machine.printer().condition(fault)
            };
            TreeKind::Fault { finding, condition, certain }
        });
    }

    pub(crate) fn record_end(&mut self, how: &str) -> Step {
        let mut witness = wire::Witness::default();
        if self.is_recording_details() {
            // The instruction is run again if Z3 is needed and not there yet.
            self.begin_attempt();
            let mut observer = self.observer.take().unwrap_or_else(|| Solver::new(self.z3.clone()));
            let example = self.example_from(&mut observer);
            self.observer = Some(observer);
            witness = self.witness(&example?);
        }
        self.record_node(|_| TreeKind::End { how: how.to_owned(), witness });
        Ok(())
    }
}

fn feasibility(answer: Answer) -> Option<bool> {
    (answer != Answer::Unknown).then_some(answer == Answer::Sat)
}
