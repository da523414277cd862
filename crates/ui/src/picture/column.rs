//! Lays a control-flow graph out as its code is written: in one column, which a narrow pane can hold. Control
//! falls straight down, jumps ahead by a lane on the right, and comes round again by a lane on the left.

use pathfold_wire::{Graph, Shape};

use super::{GraphLayout, Point};

const GAP: f64 = 18.0;
/// Between lanes, and the room that an edge needs to turn.
const LANE: f64 = 12.0;
const LEFT: usize = 0;
const RIGHT: usize = 1;

/// The nodes, each before all that it leads to except by a loop, and the true side before the false.
fn in_order(graph: &Graph) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    let start = graph.nodes.iter().position(|node| node.shape == Shape::Start);
    for root in start.into_iter().chain(0..graph.nodes.len()) {
        let (done, mut pending) = (order.len(), vec![(root, false)]);
        while let Some((node, is_finished)) = pending.pop() {
            if is_finished {
                order.push(node);
            } else if !std::mem::replace(&mut is_seen[node], true) {
                pending.push((node, true));
                pending.extend(graph.nodes[node].successors.iter().map(|&next| (next as usize, false)));
            }
        }
        order[done..].reverse();
    }
    order
}

pub(super) fn has_loop(graph: &Graph) -> bool {
    let mut is_above = vec![false; graph.nodes.len()];
    in_order(graph).into_iter().any(|node| {
        is_above[node] = true;
        graph.nodes[node].successors.iter().any(|&next| is_above[next as usize])
    })
}

struct Column<'a> {
    graph: &'a Graph,
    sizes: &'a [Point],
    /// The nodes in the column. The sides of a decision are not: they hang under it, and share its row.
    rows: Vec<usize>,
    row_of: Vec<usize>,
    centers: Vec<Point>,
    /// How far out each row is taken, on the left and on the right.
    extents: Vec<[f64; 2]>,
}

pub(super) fn lay_out(graph: &Graph, sizes: &[Point]) -> GraphLayout {
    let count = graph.nodes.len();
    let mut column = Column {
        graph,
        sizes,
        rows: Vec::new(),
        row_of: vec![0; count],
        centers: vec![Point::default(); count],
        extents: Vec::new(),
    };
    column.rows = in_order(graph).into_iter().filter(|&node| !column.is_side(node)).collect();
    for (row, node) in column.rows.clone().into_iter().enumerate() {
        column.sides(node).chain([node]).for_each(|node| column.row_of[node] = row);
    }
    column.stack();
    let lanes = column.lanes();
    let routes = column.edges().map(|(from, to)| hugging(&column.route(from, to, &lanes))).collect();
    GraphLayout { centers: column.centers, routes }
}

impl<'a> Column<'a> {
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let nodes = self.graph.nodes.iter().enumerate();
        nodes.flat_map(|(from, node)| node.successors.iter().map(move |&to| (from, to as usize)))
    }

    fn is_side(&self, node: usize) -> bool {
        self.graph.nodes[node].shape == Shape::Branch
    }

    fn sides(&self, node: usize) -> impl Iterator<Item = usize> + use<'a> {
        let nodes = &self.graph.nodes;
        nodes[node].successors.iter().map(|&it| it as usize).filter(|&it| nodes[it].shape == Shape::Branch)
    }

    /// The side by whose lane an edge goes, unless it goes straight down.
    fn flank(&self, from: usize, to: usize) -> Option<usize> {
        let (here, there) = (self.row_of[from], self.row_of[to]);
        // Several cases may lead to the next row, and only one can stand over it.
        let leads_there = |&side: &usize| self.graph.nodes[side].successors == [to as u32];
        let is_straight =
            there == here + 1 && self.sides(self.rows[here]).find(leads_there).is_none_or(|it| it == from);
        (!self.is_side(to) && !is_straight).then_some(if there > here { RIGHT } else { LEFT })
    }

    fn flank_after(&self, node: usize) -> Option<usize> {
        self.graph.nodes[node].successors.iter().find_map(|&to| self.flank(node, to as usize))
    }

    fn stack(&mut self) {
        let mut is_entered = vec![false; self.sizes.len()];
        self.edges().for_each(|(from, to)| is_entered[to] |= self.flank(from, to).is_some());
        let mut y = 0.0;
        for node in self.rows.clone() {
            let size = self.sizes[node];
            y += if is_entered[node] && !self.is_dot(node) { LANE } else { 0.0 };
            self.centers[node] = Point::new(0.0, y + size.y / 2.0);
            y += size.y;
            let straight = self.sides(node).find(|&side| self.flank_after(side).is_none());
            let inner = straight.map_or(0.0, |side| self.sizes[side].x / 2.0) + 2.0 * LANE;
            let (mut extent, mut bottoms) = ([size.x / 2.0; 2], [y + 8.0; 3]);
            for side in self.sides(node) {
                let (flank, size) = (self.flank_after(side), self.sizes[side]);
                let bottom = &mut bottoms[flank.unwrap_or(2)];
                let x = flank.map_or(0.0, |flank| outwards(flank) * (inner + size.x / 2.0));
                self.centers[side] = Point::new(x, *bottom + size.y / 2.0);
                *bottom += size.y;
                flank.into_iter().for_each(|flank| extent[flank] = extent[flank].max(inner + size.x));
                y = y.max(*bottom);
            }
            y += if self.flank_after(node).is_some() {
                GAP + LANE
            } else if self.is_dot(node) {
                GAP - 4.0
            } else {
                GAP
            };
            self.extents.push(extent);
        }
    }

    fn is_dot(&self, node: usize) -> bool {
        self.graph.nodes[node].shape == Shape::Connector
    }

    /// For each node, how far out the lanes into it are. Short lanes go first, so that long ones go round them.
    fn lanes(&mut self) -> Vec<[f64; 2]> {
        let mut lengths = vec![[None; 2]; self.sizes.len()];
        for (from, to) in self.edges() {
            if let Some(flank) = self.flank(from, to) {
                lengths[to][flank] =
                    lengths[to][flank].max(Some(self.row_of[from].abs_diff(self.row_of[to])));
            }
        }
        let mut wanted: Vec<_> = (0..lengths.len() * 2)
            .filter_map(|it| Some((lengths[it / 2][it % 2]?, it / 2, it % 2)))
            .collect();
        wanted.sort_unstable();
        let mut lanes = vec![[0.0; 2]; lengths.len()];
        for (length, to, flank) in wanted {
            let row = self.row_of[to];
            let passed =
                &mut self.extents[if flank == LEFT { row..=row + length } else { row - length..=row - 1 }];
            let lane = passed.iter().map(|extent| extent[flank]).fold(LANE, f64::max) + LANE;
            passed.iter_mut().for_each(|extent| extent[flank] = lane);
            lanes[to][flank] = lane;
        }
        lanes
    }

    /// The ends and corners of an edge.
    fn route(&self, from: usize, to: usize, lanes: &[[f64; 2]]) -> Vec<Point> {
        let (start, end) = (self.centers[from], self.centers[to]);
        let (bottom, top) = (start.y + self.sizes[from].y / 2.0, end.y - self.sizes[to].y / 2.0);
        let Some(flank) = self.flank(from, to) else {
            if end.x == 0.0 {
                return vec![Point::new(0.0, bottom), Point::new(0.0, top)];
            }
            let near = end.x - end.x.signum() * self.sizes[to].x / 2.0;
            let stem = near - end.x.signum() * LANE;
            return vec![start, Point::new(stem, start.y), Point::new(stem, end.y), Point::new(near, end.y)];
        };
        let (out, lane) = (outwards(flank), outwards(flank) * lanes[to][flank]);
        let mut route = if self.is_side(from) {
            vec![start + Point::new(out * self.sizes[from].x / 2.0, 0.0), Point::new(lane, start.y)]
        } else {
            vec![Point::new(0.0, bottom), Point::new(0.0, bottom + LANE), Point::new(lane, bottom + LANE)]
        };
        if self.is_dot(to) {
            route.extend([Point::new(lane, end.y), Point::new(out * 5.0, end.y)]);
        } else {
            route.extend([Point::new(lane, top - GAP), Point::new(0.0, top - GAP), Point::new(0.0, top)]);
        }
        route
    }
}

fn outwards(flank: usize) -> f64 {
    if flank == LEFT { -1.0 } else { 1.0 }
}

/// With a point near each end of each leg, so that a spline through them rounds only the corners.
fn hugging(corners: &[Point]) -> Vec<Point> {
    let mut points = vec![corners[0]];
    for &[from, to] in corners.array_windows() {
        let part = (GAP / (to - from).length()).min(0.49);
        points.extend([from.towards(to, part), to.towards(from, part), to]);
    }
    points
}
