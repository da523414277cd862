//! The picture of one function's control-flow graph.

use pathfold_wire::{Graph, GraphNode, Shape};
use serde::{Deserialize, Serialize};

use super::column;
use super::glyph::TEXT_SIZE;
use super::mark::{arrowhead, badge};
use super::{Face, Figure, Ink, Lens, Mark, Pen, Point, Rect};
use crate::text::shortened;

/// A layered layout that is wider than this would not be readable in its pane.
const WIDE: f64 = 340.0;

/// What the layout worker needs to know of a graph.
#[derive(Debug, PartialEq, Serialize)]
pub struct GraphShape {
    sizes: Vec<Point>,
    edges: Vec<(u32, u32)>,
}

/// Its answer: a center for each node, and points along each edge.
#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct GraphLayout {
    pub centers: Vec<Point>,
    pub routes: Vec<Vec<Point>>,
}

#[derive(Debug)]
pub struct GraphPicture {
    nodes: Vec<Node>,
    edges: Vec<((u32, u32), Vec<Point>)>,
    pub bounds: Rect,
}

#[derive(Debug)]
struct Node {
    shape: Shape,
    text: String,
    rect: Rect,
}

/// How one node stands out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GraphEmphasis {
    pub is_visited: bool,
    pub is_dead: bool,
    pub is_faulty: bool,
    pub is_current: bool,
    /// Pointed at, or passed by the user's own input.
    pub is_linked: bool,
}

impl GraphShape {
    pub fn of(graph: &Graph) -> Self {
        let sizes = graph.nodes.iter().map(|node| size(node.shape, &text(graph, node))).collect();
        let edges = (0..)
            .zip(&graph.nodes)
            .flat_map(|(from, node)| node.successors.iter().map(move |&to| (from, to)));
        Self { sizes, edges: edges.collect() }
    }
}

fn text(graph: &Graph, node: &GraphNode) -> String {
    match node.shape {
        Shape::Start => shortened(&graph.name, 26),
        Shape::Exit => "exit".into(),
        Shape::Connector => String::new(),
        _ => {
            shortened(&node.label.trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" "), 26)
        }
    }
}

fn size(shape: Shape, text: &str) -> Point {
    let width = Face::Code.width(text, TEXT_SIZE);
    match shape {
        Shape::Connector => Point::new(8.0, 8.0),
        Shape::Branch => Point::new(width + 10.0, 20.0),
        Shape::Decision => Point::new(width + 44.0, 32.0),
        Shape::Statement => Point::new(width + 22.0, 30.0),
        Shape::Start | Shape::Exit => Point::new(width + 28.0, 28.0),
    }
}

impl GraphPicture {
    /// A function with a loop needs no layout worker: it stands in a column.
    pub fn of_loop(graph: &Graph) -> Option<Self> {
        column::has_loop(graph).then(|| Self::in_column(graph))
    }

    /// As the layout worker has it, unless that is too wide and it `may_be_column`.
    pub fn layered(graph: &Graph, layout: GraphLayout, may_be_column: bool) -> Self {
        let mut picture = Self::new(graph, layout);
        if may_be_column && picture.bounds.size().x > WIDE {
            return Self::in_column(graph);
        }
        for index in 0..picture.edges.len() {
            let ((from, to), route) = &picture.edges[index];
            picture.edges[index].1 = picture.anchored(*from, *to, route);
        }
        picture
    }

    fn in_column(graph: &Graph) -> Self {
        Self::new(graph, column::lay_out(graph, &GraphShape::of(graph).sizes))
    }

    fn new(graph: &Graph, layout: GraphLayout) -> Self {
        let shape = GraphShape::of(graph);
        let place = |((node, center), size): ((&GraphNode, Point), Point)| Node {
            shape: node.shape,
            text: text(graph, node),
            rect: Rect::around(center, size),
        };
        let nodes: Vec<_> = graph.nodes.iter().zip(layout.centers).zip(shape.sizes).map(place).collect();
        let bends = layout.routes.iter().flatten().map(|&point| Rect { min: point, max: point });
        let bounds = nodes.iter().map(|node| node.rect).chain(bends).reduce(Rect::union).unwrap_or_default();
        Self { nodes, edges: shape.edges.into_iter().zip(layout.routes).collect(), bounds }
    }

    pub fn center(&self, node: u32) -> Option<Point> {
        self.nodes.get(node as usize).map(|node| node.rect.center())
    }

    /// Where reading starts.
    pub fn top(&self) -> Point {
        self.nodes
            .iter()
            .map(|node| node.rect.center())
            .min_by(|a, b| a.y.total_cmp(&b.y))
            .unwrap_or_default()
    }

    pub fn node_at(&self, point: Point) -> Option<usize> {
        self.nodes.iter().position(|node| node.rect.grown(4.0).contains(point))
    }

    /// `emphasis` has an entry for each node.
    pub fn paint(&self, lens: &Lens, emphasis: &[GraphEmphasis]) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut lit = Vec::new();
        for ((from, to), route) in &self.edges {
            let ends = [*from as usize, *to as usize];
            let is_sideways = route.last().is_some_and(|end| end.y == self.nodes[ends[1]].rect.center().y);
            let has_arrow = match self.nodes[ends[1]].shape {
                Shape::Branch => false,
                Shape::Connector => is_sideways,
                _ => true,
            };
            // A side of a decision is the whole way from there to what comes next.
            let side =
                ends.iter().find(|&&end| self.nodes[end].shape == Shape::Branch).map(|&end| emphasis[end]);
            let (ink, marks) = match side {
                Some(GraphEmphasis { is_current: true, .. }) => (Ink::Now, &mut lit),
                Some(GraphEmphasis { is_linked: true, .. }) => (Ink::Link, &mut lit),
                _ => (Ink::Line, &mut marks),
            };
            let pen = Pen::stroke(ink, (if ink == Ink::Line { 1.5 } else { 2.4 } * lens.zoom()).max(0.8));
            paint_edge(
                route,
                lens,
                pen.dashed(ends.iter().any(|&end| emphasis[end].is_dead)),
                has_arrow,
                marks,
            );
        }
        marks.append(&mut lit);
        self.nodes.iter().zip(emphasis).for_each(|(node, emphasis)| node.paint(lens, *emphasis, &mut marks));
        marks
    }

    /// Each thread's sign at the corner of the node where it is.
    pub fn paint_threads(&self, lens: &Lens, threads: &[(u32, u32)], marks: &mut Vec<Mark>) {
        let size = TEXT_SIZE * lens.text_zoom();
        for (index, &(thread, node)) in threads.iter().enumerate() {
            let Some(Node { rect, .. }) = self.nodes.get(node as usize) else { continue };
            let before = threads[..index].iter().filter(|it| it.1 == node).count();
            let at = lens.project(rect.min) + Point::new(before as f64 * size * 1.5, -0.2 * size);
            marks.extend(badge(thread, Ink::of_thread(thread), at, size, 1.0));
        }
    }

    /// An edge that runs downwards leaves by the middle of a node's bottom and arrives at the middle of a top.
    fn anchored(&self, from: u32, to: u32, route: &[Point]) -> Vec<Point> {
        let (from, to) = (self.nodes[from as usize].rect, self.nodes[to as usize].rect);
        if to.min.y < from.max.y || route.len() < 3 {
            return route.to_vec();
        }
        let (start, end) = (Point::new(from.center().x, from.max.y), Point::new(to.center().x, to.min.y));
        let bends = &route[1..route.len() - 1];
        let (out, into) =
            (Point::new(start.x, bends[0].y - 2.0), Point::new(end.x, bends[bends.len() - 1].y - 4.0));
        [start, out]
            .into_iter()
            .chain(bends.iter().copied().skip(1).take(bends.len().saturating_sub(2)))
            .chain([into, end])
            .collect()
    }
}

fn paint_edge(route: &[Point], lens: &Lens, pen: Pen, has_arrow: bool, marks: &mut Vec<Mark>) {
    let points: Vec<_> = route.iter().map(|&point| lens.project(point)).collect();
    let [first, .., before, last] = points[..] else { return };
    // A B-spline: it passes the middle of each leg and rounds each corner.
    let mut curve = vec![first];
    for (index, legs) in points.windows(3).enumerate() {
        let end = if index + 3 == points.len() { legs[2] } else { legs[1].towards(legs[2], 0.5) };
        let start = curve[curve.len() - 1];
        curve.extend([start.towards(legs[1], 0.75), end.towards(legs[1], 0.75), end]);
    }
    marks.push(pen.draw(Figure::Curve(curve)));
    if let Some(ink) = pen.stroke.filter(|_| has_arrow) {
        marks.push(Pen::fill(ink).draw(arrowhead(last, before, 8.0 * lens.zoom())));
    }
}

impl Node {
    fn paint(&self, lens: &Lens, emphasis: GraphEmphasis, marks: &mut Vec<Mark>) {
        let (rect, zoom) =
            (Rect { min: lens.project(self.rect.min), max: lens.project(self.rect.max) }, lens.zoom());
        if !lens.sees(rect.min, rect.max, 8.0) {
            return;
        }
        let pen = match emphasis {
            GraphEmphasis { is_current: true, .. } => Pen::stroke(Ink::Now, 2.8 * zoom).filled(Ink::NowWash),
            GraphEmphasis { is_linked: true, .. } => Pen::stroke(Ink::Link, 2.2 * zoom).filled(Ink::LinkWash),
            GraphEmphasis { is_faulty: true, .. } => {
                Pen::stroke(Ink::Fault, 1.6 * zoom).filled(Ink::FaultWash)
            }
            _ if self.shape == Shape::Branch => Pen::fill(Ink::Paper),
            _ if self.shape == Shape::Connector => Pen::fill(Ink::Line),
            GraphEmphasis { is_visited: true, .. } => Pen::stroke(Ink::Line, 1.2 * zoom).filled(Ink::Wash),
            _ => Pen::stroke(Ink::Line, zoom).filled(Ink::Paper).dashed(emphasis.is_dead),
        };
        marks.push(pen.draw(self.figure(rect, zoom)));
        // From afar the text keeps its size, and gives up its end.
        let size = TEXT_SIZE * lens.text_zoom();
        let room = (Face::Code.width(&self.text, TEXT_SIZE) + 10.0) * zoom / Face::Code.width(" ", size);
        let text = shortened(&self.text, (room as usize).max(1));
        if self.rect.size().y * zoom >= size && !matches!(text.as_str(), "" | "…") {
            let is_quiet = !emphasis.is_visited || self.shape == Shape::Branch;
            let ink =
                if is_quiet && !emphasis.is_current && !emphasis.is_linked { Ink::Muted } else { Ink::Text };
            let (at, half) = (rect.center(), Point::new(Face::Code.width(&text, size) / 2.0, 0.0));
            marks.push(Mark::Text { text, at, size, face: Face::Code, ink, alpha: 1.0 });
            if emphasis.is_dead {
                marks.push(Pen::stroke(ink, zoom).faded(0.7).draw(Figure::Line(vec![at - half, at + half])));
            }
        }
    }

    fn figure(&self, rect: Rect, zoom: f64) -> Figure {
        let Rect { min, max } = rect;
        match self.shape {
            Shape::Statement | Shape::Branch => Figure::Box { rect, radius: 6.0 * zoom },
            Shape::Start | Shape::Exit | Shape::Connector => {
                Figure::Box { rect, radius: rect.size().y / 2.0 }
            }
            Shape::Decision => {
                let (left, right, middle) = (min.x + 14.0 * zoom, max.x - 14.0 * zoom, rect.center().y);
                let corners = [
                    (left, min.y),
                    (right, min.y),
                    (max.x, middle),
                    (right, max.y),
                    (left, max.y),
                    (min.x, middle),
                ];
                Figure::Polygon(corners.map(|(x, y)| Point::new(x, y)).into())
            }
        }
    }
}
