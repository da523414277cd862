//! Hand-built events for tests.

use pathfold_wire::{
    Cut, CutReason, Decision, Event, Finding, Graph, GraphNode, Kind, Outline, Place, Shape, Side, Site,
    Step, TreeId, TreeKind, TreeNode, Twins, Witness,
};

use crate::run::Run;

pub(crate) const DECISION: Site = Site { function: 0, node: 1 };
pub(crate) const BRANCHES: [Site; 2] = [Site { function: 0, node: 2 }, Site { function: 0, node: 3 }];
pub(crate) const EXIT: Site = Site { function: 0, node: 4 };

/// One function with one decision, each node on a line of its own.
pub(crate) fn outline() -> Outline {
    let nodes = [
        (Shape::Start, "", vec![1]),
        (Shape::Decision, "x > 0", vec![2, 3]),
        (Shape::Branch, "true", vec![4]),
        (Shape::Branch, "false", vec![4]),
        (Shape::Exit, "", vec![]),
    ];
    let nodes = (1..).zip(nodes).map(|(line, (shape, label, successors))| GraphNode {
        shape,
        label: label.into(),
        place: Place::new("toss.c", (line, 1), (line, 9)),
        successors,
    });
    Outline {
        parameters: Vec::new(),
        reference: None,
        functions: vec![Graph { name: "main".into(), place: Place::default(), nodes: nodes.collect() }],
        entries: vec![0],
    }
}

#[derive(Default)]
pub(crate) struct Script {
    pub(crate) events: Vec<Event>,
    nodes: TreeId,
    parent: Option<TreeId>,
    decision: Option<Decision>,
    site: Site,
    steps: u32,
}

impl Script {
    /// So many decisions in a row, with or without a merge after each.
    pub(crate) fn calls(count: u32, merging: bool) -> Self {
        let mut script = Self::start();
        script.call(count, merging);
        script
    }

    /// One decision whose sides are combined, and then a possible fault and an infeasible side.
    pub(crate) fn region() -> Self {
        let mut script = Self::start();
        let fork = script.fork(true);
        let arms = [0, 1].map(|side| script.take(fork, side).step(EXIT).node(TreeKind::Parked)).into();
        script.events.push(Event::Backtrack { to: fork, log: 0 });
        (script.parent, script.decision, script.steps) = (Some(fork), Some(Decision::Both(0)), 0);
        script.node(TreeKind::Combined { arms, values: Vec::new() });
        let finding =
            Finding::new(Kind::DivisionByZero, Place::default(), "by zero".into(), Witness::default());
        script.step(EXIT).events.push(Event::Found(Box::new(finding)));
        let path = script.parent;
        script.node(TreeKind::Fault { finding: 0, condition: "y == 0".into(), certain: false });
        script.parent = path;
        let fork = script.fork(false);
        script.take(fork, 0).end();
        script
    }

    /// A loop that may be left in each of so many rounds. The last goes on to a cut, or else to nothing yet.
    pub(crate) fn rounds(count: u32, is_cut: bool) -> Self {
        let (mut script, mut forks) = (Self::start(), Vec::new());
        for _ in 0..count {
            let fork = script.fork(true);
            script.take(fork, 0);
            forks.push(fork);
        }
        if is_cut {
            let cut =
                Cut::new(CutReason::LoopBound, outline().functions[0].nodes[1].place.clone(), String::new());
            script.node(TreeKind::Cut { cut, partial: false });
        }
        forks.into_iter().rev().for_each(|fork| script.take(fork, 1).end());
        script
    }

    pub(crate) fn run(self) -> Run {
        let mut run = Run::new(1, outline());
        self.events.into_iter().for_each(|event| run.apply(event));
        run.finish(None);
        run
    }

    fn start() -> Self {
        let mut script = Self::default();
        script.node(TreeKind::Root);
        script.step(Site::default());
        script
    }

    fn call(&mut self, left: u32, merging: bool) {
        if left == 0 {
            return self.end();
        }
        let fork = self.fork(true);
        self.take(fork, 0).step(EXIT);
        let twin =
            merging.then(|| self.node(TreeKind::MergePoint { title: "returns".into(), refused: None }));
        self.call(left - 1, merging);
        self.take(fork, 1).step(EXIT);
        match twin {
            Some(twin) => {
                self.node(TreeKind::Merged {
                    twins: Twins { twin, reason: "same".into(), rows: Vec::new() },
                });
            }
            None => self.call(left - 1, merging),
        }
    }

    fn fork(&mut self, second_is_feasible: bool) -> TreeId {
        let sides = [("true", "x > 0", true), ("false", "x <= 0", second_is_feasible)].map(
            |(label, condition, is)| Side {
                label: label.into(),
                condition: condition.into(),
                feasible: Some(is),
                prospect: None,
            },
        );
        self.step(DECISION).node(TreeKind::Fork {
            question: "x > 0".into(),
            sides: sides.into(),
            is_variation: false,
        })
    }

    fn take(&mut self, fork: TreeId, side: u32) -> &mut Self {
        if side > 0 {
            self.events.push(Event::Backtrack { to: fork, log: 0 });
        }
        self.events.push(Event::Take { fork, side });
        (self.parent, self.decision, self.steps) = (Some(fork), Some(Decision::Side(side)), 0);
        self.step(BRANCHES[side as usize])
    }

    fn end(&mut self) {
        self.step(EXIT).node(TreeKind::End { how: "main returns 0".into(), witness: Witness::default() });
    }

    fn step(&mut self, site: Site) -> &mut Self {
        (self.site, self.steps) = (site, self.steps + 1);
        self.events.push(Event::Step(Step { site, depth: 1, log: 0, thread: None }));
        self
    }

    fn node(&mut self, kind: TreeKind) -> TreeId {
        let (id, decision) = (self.nodes, self.decision.take());
        let node = TreeNode {
            parent: self.parent.replace(id),
            decision,
            site: self.site,
            steps: self.steps,
            kind,
            paths: None,
            thread: None,
        };
        self.events.push(Event::Node(Box::new(node)));
        self.nodes += 1;
        id
    }
}
