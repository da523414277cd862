//! The path to a finding that the tree lacks. It is shown in place of the tree, which goes on growing behind it.

use pathfold_wire::{Cut, CutReason, Detour, Event, Place, Position, TreeId, TreeKind};

use super::Run;

impl Run {
    /// Set while only the path to one finding is on show.
    pub fn detour(&self) -> Option<&Detour> {
        self.behind.as_ref()?.0.detour.as_deref()
    }

    /// Whether only one schedule is on show, which the user has made.
    pub fn is_own_schedule(&self) -> bool {
        self.has_threads && self.behind.is_some() && self.detour().is_none()
    }

    /// The run itself, even during a detour.
    pub fn whole(&self) -> &Self {
        self.behind.as_ref().map_or(self, |behind| &behind.1)
    }

    pub fn route_to(&self, finding: usize) -> Option<&Position> {
        self.routes
            .iter()
            .rfind(|route| route.detour.as_ref().is_some_and(|it| it.finding as usize == finding))
    }

    /// Whether earlier paths have used up the steps that would lead to this leaf.
    pub fn lacks_steps_to(&self, leaf: TreeId) -> bool {
        !self.has_steps_to(leaf) && self.tree.tally(self.nodes_with_steps).paths > 0
    }

    pub fn has_steps_to(&self, node: TreeId) -> bool {
        !self.steps_omitted || node < self.nodes_with_steps
    }

    /// `events` are those of the route's path alone, which numbers its findings in its own way.
    pub fn take_detour(&mut self, route: Position, events: Vec<Event>) {
        self.end_detour();
        let mut path = Self::new(self.id, self.outline.clone());
        (path.findings, path.routes) = (self.findings.clone(), self.routes.clone());
        (path.stats, path.report) = (self.stats.clone(), self.report.clone());
        (path.value_flow, path.restarts, path.stage) = (self.value_flow, self.restarts + 1, self.stage);
        path.has_threads = self.has_threads;
        let mut numbers = Vec::new();
        for mut event in events {
            match &mut event {
                Event::Found(found) => {
                    numbers.push(
                        self.findings
                            .iter()
                            .position(|it| (it.kind, &it.place) == (found.kind, &found.place)),
                    );
                    continue;
                }
                Event::Route(_) => continue,
                Event::Node(node) => renumber(&mut node.kind, &numbers),
                _ => {}
            }
            path.apply(event);
        }
        path.review_cuts();
        let whole = std::mem::replace(self, path);
        self.behind = Some(Box::new((route, whole)));
    }

    pub fn end_detour(&mut self) {
        if let Some((_, whole)) = self.behind.take().map(|behind| *behind) {
            *self = Self { stats: std::mem::take(&mut self.stats), restarts: self.restarts + 1, ..whole };
        }
    }

    /// Gives the event back, unless the run that it belongs to is behind a detour.
    pub(super) fn pass_behind(&mut self, event: Event) -> Option<Event> {
        let Some((_, whole)) = self.behind.as_deref_mut() else { return Some(event) };
        let shared =
            matches!(event, Event::Found(_) | Event::Shortened(..) | Event::Route(_)).then(|| event.clone());
        whole.apply(event);
        shared
    }
}

/// Gives a fault the number that its finding has in the run. It has none if the run could not confirm it.
fn renumber(kind: &mut TreeKind, numbers: &[Option<usize>]) {
    let TreeKind::Fault { finding, certain, .. } = kind else { return };
    if let Some(&Some(number)) = numbers.get(*finding as usize) {
        *finding = number as u32;
    } else {
        let message = "a fault seemed possible here, but no input has shown it".to_owned();
        *kind =
            TreeKind::Cut { cut: Cut::new(CutReason::Solver, Place::default(), message), partial: !*certain };
    }
}
