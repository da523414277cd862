//! The whole tree in miniature, with its faults and cuts, in a corner of its pane.

use pathfold_wire::TreeId;
use rustc_hash::FxHashSet;

use super::glyph::Stamp;
use super::{Figure, Glyph, Ink, Mark, Pen, Point, Rect};
use crate::run::Run;

/// The miniature has so many places across, and as many down.
const GRID: f64 = 64.0;
/// Faults or cuts within so many places of each other share a mark.
const MARK_SPACING: u8 = 4;
const PADDING: f64 = 10.0;
/// How near a click must be to a mark, in pixels.
const REACH: f64 = 10.0;

/// A place on the grid.
type Cell = [u8; 2];

#[derive(Debug, Default)]
pub struct Overview {
    /// For each node. Across go the leaves in their order, and down goes the depth.
    cells: Vec<Cell>,
    /// Each with the first node that it leads to.
    strokes: Vec<(TreeId, Cell, Cell)>,
    /// Faults and cuts, each with whether it is the first of its kind.
    marks: Vec<(TreeId, Glyph, bool)>,
}

/// What the miniature shows of the large picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bearings {
    /// How many nodes exist by now.
    pub nodes: TreeId,
    /// The current path, upwards.
    trail: Vec<Cell>,
}

impl Overview {
    pub fn new(run: &Run) -> Self {
        let tree = &run.tree;
        let (mut leaves, mut height) = (vec![0u32], 1);
        for node in tree.iter() {
            leaves.push(leaves[node.id as usize] + u32::from(node.children.is_empty()));
            height = height.max(node.depth);
        }
        let width = f64::from(leaves[leaves.len() - 1].max(1));
        let mut overview = Self::default();
        let mut drawn = FxHashSet::default();
        // The end of a subtree that is too narrow to have a shape, and its one stroke.
        let mut thread = (0, None);
        for node in tree.iter() {
            let [left, right] =
                [node.id, tree.subtree(node.id).end].map(|id| f64::from(leaves[id as usize]) / width);
            let cell =
                [(left + right) / 2.0, f64::from(node.depth) / f64::from(height)].map(|it| (it * GRID) as u8);
            overview.cells.push(cell);
            if let (true, Some(stroke)) = (node.id < thread.0, thread.1) {
                let (_, _, bottom): &mut (TreeId, Cell, Cell) = &mut overview.strokes[stroke];
                bottom[1] = bottom[1].max(cell[1]);
            } else if let Some(above) = node.parent.map(|parent| overview.cells[parent as usize]) {
                let mut stroke = |from: Cell| {
                    let is_new =
                        drawn.insert(u64::from(u32::from_le_bytes([from[0], from[1], cell[0], cell[1]])));
                    overview.strokes.extend(is_new.then_some((node.id, from, cell)));
                    is_new.then(|| overview.strokes.len() - 1)
                };
                stroke(above);
                if (right - left) * GRID <= 1.0 && !node.children.is_empty() {
                    thread = (tree.subtree(node.id).end, stroke(cell));
                }
            }
            if run.is_trouble(node) {
                let (glyph, [x, y]) = (Glyph::of(&node.kind), cell.map(|it| it / MARK_SPACING));
                if drawn.insert(u64::from_le_bytes([x, y, glyph as u8, 0, 1, 0, 0, 0]))
                    || run.structure[node.id].is_news
                {
                    overview.marks.push((node.id, glyph, run.structure[node.id].is_news));
                }
            }
        }
        overview
    }

    /// How many nodes the tree had when this was made.
    pub fn nodes(&self) -> TreeId {
        self.cells.len() as TreeId
    }

    pub fn bearings(&self, run: &Run, nodes: TreeId, current: Option<TreeId>) -> Bearings {
        let path = current.into_iter().flat_map(|node| run.tree.ancestry(node));
        let mut trail: Vec<_> = path.filter_map(|node| self.cells.get(node.id as usize).copied()).collect();
        trail.dedup();
        Bearings { nodes, trail }
    }

    /// Where it stands in a pane of some size.
    pub fn frame(pane: Point) -> Rect {
        let size = Point::new((pane.x * 0.2).min(150.0), (pane.y * 0.4).min(170.0));
        let corner = Point::new(pane.x - PADDING, 4.0);
        Rect { min: corner - Point::new(size.x, 0.0), max: corner + Point::new(0.0, size.y) }
    }

    pub fn place(&self, frame: Rect, node: TreeId) -> Option<Point> {
        self.cells.get(node as usize).map(|&cell| project(frame, cell))
    }

    /// The fault or cut at a pixel, or else the nearest node.
    pub fn pick(&self, frame: Rect, pixel: Point) -> Option<TreeId> {
        let distance = |node: TreeId| (project(frame, self.cells[node as usize]) - pixel).length();
        let nearest = |nodes: &mut dyn Iterator<Item = TreeId>| {
            nodes.map(|node| (distance(node), node)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mark = nearest(&mut self.marks.iter().map(|mark| mark.0)).filter(|mark| mark.0 < REACH);
        mark.or_else(|| nearest(&mut (0..self.nodes()))).map(|(_, node)| node)
    }

    /// `in_sight` are the nodes that the large picture has in its pane, if that is not all of them.
    pub fn paint(&self, frame: Rect, bearings: &Bearings, in_sight: &[TreeId], marks: &mut Vec<Mark>) {
        marks.push(Pen::fill(Ink::Wash).draw(Figure::Box { rect: frame, radius: 8.0 }));
        let places = in_sight.iter().filter_map(|&node| self.place(frame, node));
        if let Some(rect) = places.map(|at| Rect { min: at, max: at }).reduce(Rect::union) {
            let pen = Pen::stroke(Ink::Line, 1.0).filled(Ink::Paper);
            marks.push(pen.draw(Figure::Box { rect: rect.grown(5.0), radius: 4.0 }));
        }
        let shade = |node: TreeId| if node < bearings.nodes { 1.0 } else { 0.3 };
        for &(node, from, to) in &self.strokes {
            let line = vec![project(frame, from), project(frame, to)];
            marks.push(Pen::stroke(Ink::Line, 0.8).faded(shade(node)).draw(Figure::Line(line)));
        }
        let trail: Vec<_> = bearings.trail.iter().map(|&cell| project(frame, cell)).collect();
        let tip = trail.first().copied();
        marks.extend(tip.map(|_| Pen::stroke(Ink::Now, 2.0).draw(Figure::Line(trail))));
        for is_on_top in [false, true] {
            for &(node, glyph, is_first) in self.marks.iter().filter(|mark| mark.2 == is_on_top) {
                let at = project(frame, self.cells[node as usize]);
                let ink = if glyph == Glyph::Cut { Ink::Text } else { glyph.ink() };
                let zoom = if is_first { 0.65 } else { 0.3 };
                Stamp { at, zoom, ink, alpha: shade(node), is_ghost: false }.draw(glyph, marks);
            }
        }
        marks.extend(
            tip.map(|center| Pen::stroke(Ink::Now, 2.0).draw(Figure::Circle { center, radius: 6.0 })),
        );
    }
}

fn project(frame: Rect, [x, y]: Cell) -> Point {
    let inner = frame.grown(-PADDING);
    inner.min + Point::new(inner.size().x * f64::from(x), inner.size().y * f64::from(y)) * (1.0 / GRID)
}
