//! Systems of inequalities `a + gap <= b` over the integers, solved by Bellman and Ford's method.

/// Vertex 0 stands for the number 0.
pub(super) const ZERO: usize = 0;

/// The value of a vertex plus a constant.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Point {
    pub vertex: usize,
    pub offset: i128,
}

pub(super) struct Differences {
    /// A solution after a successful `solve`, relative to the value of [`ZERO`].
    potentials: Vec<i128>,
    edges: Vec<Edge>,
    /// Edges looked at so far.
    pub steps: usize,
}

struct Edge {
    lesser: usize,
    greater: usize,
    gap: i128,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Feasibility {
    Solved,
    Impossible,
    TooLong,
}

impl Differences {
    const MOST_STEPS: usize = 2_000_000;

    pub(super) fn new() -> Self {
        Self { potentials: vec![0], edges: Vec::new(), steps: 0 }
    }

    /// A new unknown, which will stay near `start` if it can.
    pub(super) fn add_vertex(&mut self, start: i128) -> usize {
        self.potentials.push(start + self.potentials[ZERO]);
        self.potentials.len() - 1
    }

    /// Requires `a + gap <= b`.
    pub(super) fn require(&mut self, a: Point, gap: i128, b: Point) {
        self.edges.push(Edge { lesser: a.vertex, greater: b.vertex, gap: a.offset + gap - b.offset });
    }

    /// Requires `low <= a - b <= high`.
    pub(super) fn require_between(&mut self, a: Point, b: Point, (low, high): (i128, i128)) {
        self.require(b, low, a);
        self.require(a, -high, b);
    }

    pub(super) fn value(&self, point: Point) -> i128 {
        self.potentials[point.vertex] - self.potentials[ZERO] + point.offset
    }

    /// Requires `a < b` if that can be solved, and otherwise leaves the system as it was.
    pub(super) fn try_below(&mut self, a: Point, b: Point) -> Feasibility {
        let potentials = self.potentials.clone();
        self.require(a, 1, b);
        let feasibility = self.solve();
        if feasibility != Feasibility::Solved {
            self.retract();
            self.potentials = potentials;
        }
        feasibility
    }

    /// Drops the latest requirement.
    pub(super) fn retract(&mut self) {
        self.edges.pop();
    }

    pub(super) fn solve(&mut self) -> Feasibility {
        let mut lowered_by = vec![None; self.potentials.len()];
        while self.steps < Self::MOST_STEPS {
            self.steps += self.edges.len() + self.potentials.len();
            let mut is_settled = true;
            for edge in &self.edges {
                let limit = self.potentials[edge.greater] - edge.gap;
                if self.potentials[edge.lesser] > limit {
                    self.potentials[edge.lesser] = limit;
                    lowered_by[edge.lesser] = Some(edge.greater);
                    is_settled = false;
                }
            }
            if is_settled {
                return Feasibility::Solved;
            }
            // Vertices that keep lowering each other make a chain from a number to something less than itself.
            if has_cycle(&lowered_by) {
                return Feasibility::Impossible;
            }
        }
        Feasibility::TooLong
    }
}

fn has_cycle(next: &[Option<usize>]) -> bool {
    let mut reached_from = vec![None; next.len()];
    (0..next.len()).any(|start| {
        let mut at = Some(start);
        while let Some(vertex) = at {
            if let Some(earlier) = reached_from[vertex] {
                return earlier == start;
            }
            reached_from[vertex] = Some(start);
            at = next[vertex];
        }
        false
    })
}
