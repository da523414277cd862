//! A tidy layout of the tree: subtrees are pushed together until their outlines touch, and a parent stands
//! over the middle of the paths that go on from it. Outlines are joined short into long, in linear time.

use pathfold_wire::Decision;

use super::glyph::TEXT_SIZE;
use super::{Face, Glyph, Item, Point, Rect};

pub(super) const ROW: f64 = 20.0;
const GAP: f64 = 16.0;

/// Gives each item its place, and returns the bounds of them all.
pub(super) fn arrange(items: &mut [Item]) -> Rect {
    let (roots, children) = family(items);
    let mut layout = Layout { outlines: vec![Outline::default(); items.len()], items };
    for (index, children) in children.iter().enumerate().rev() {
        layout.subtree(index, children);
    }
    layout.side_by_side(&roots, 0);
    // Until here, each place is relative to the parent's.
    let mut bounds = Rect::default();
    for index in 0..items.len() {
        let above = items[index].parent.map_or(Point::default(), |parent| items[parent].at);
        let item = &mut items[index];
        item.at = item.at + above;
        let height = if item.caption.is_empty() || item.glyph.holds_caption() { 30.0 } else { 66.0 };
        bounds = bounds.union(Rect::around(item.at, Point::new(edge_width(item).max(width(item)), height)));
    }
    bounds
}

/// The roots, and each item's children from left to right.
pub(super) fn family(items: &[Item]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); items.len()]);
    for (index, item) in items.iter().enumerate() {
        item.parent.map_or(&mut roots, |parent| &mut children[parent]).push(index);
    }
    let order = |&child: &usize| match items[child].decision {
        // A fault hangs to the left, out of the way of the links, which come from the right.
        None => (0, u32::from(!items[child].is_aside)),
        Some(Decision::Side(side)) => (1, side),
        Some(Decision::Both(group)) => (2, group),
    };
    children.iter_mut().for_each(|children| children.sort_by_key(order));
    (roots, children)
}

/// The number of rows between an item and its parent.
fn edge_rows(item: &Item) -> usize {
    match item.glyph {
        _ if item.parent.is_none() => 0,
        _ if item.label.is_empty() => 2,
        Glyph::Infeasible => 3,
        _ => 4,
    }
}

fn edge_width(item: &Item) -> f64 {
    Face::Code.width(&item.label, TEXT_SIZE).max(8.0)
}

fn width(item: &Item) -> f64 {
    item.glyph.width(&item.caption)
}

struct Layout<'a> {
    items: &'a mut [Item],
    /// Of each subtree with the edge above it, until its parent takes it.
    outlines: Vec<Outline>,
}

impl Layout<'_> {
    fn subtree(&mut self, index: usize, children: &[usize]) {
        let (combined, sides): (Vec<_>, Vec<_>) = children
            .iter()
            .partition(|&&child| matches!(self.items[child].decision, Some(Decision::Both(_))));
        let mut outline = self.side_by_side(&sides, 0);
        if !combined.is_empty() {
            // Combined paths go on below the whole region that they come out of.
            outline = self.side_by_side(&combined, outline.rows.len()).below(&outline);
        }
        let item = &self.items[index];
        if children.is_empty() {
            let rows = if item.caption.is_empty() && item.glyph != Glyph::Merged { 0 } else { 2 };
            (0..rows).for_each(|_| outline.push_centered(width(item)));
        }
        outline.push_centered(width(item));
        (1..edge_rows(item)).for_each(|_| outline.push_centered(edge_width(item).max(22.0)));
        self.outlines[index] = outline;
    }

    /// Places siblings under a parent at 0, and returns their outline from the row below the parent.
    fn side_by_side(&mut self, siblings: &[usize], rows_above: usize) -> Outline {
        let mut all = Outline::default();
        for &sibling in siblings {
            let mut next = std::mem::take(&mut self.outlines[sibling]);
            let x = all.clearance(&next);
            next.shift += x;
            all = all.beside(next);
            let item = &mut self.items[sibling];
            item.at = Point::new(x, (rows_above + edge_rows(item)) as f64 * ROW);
        }
        let has_path = siblings.iter().any(|&sibling| !self.items[sibling].is_aside);
        let mut xs = siblings
            .iter()
            .map(|&it| &self.items[it])
            .filter(|it| !(has_path && it.is_aside))
            .map(|it| it.at.x);
        let first = xs.next().unwrap_or(0.0);
        let middle = (first + xs.next_back().unwrap_or(first)) / 2.0;
        siblings.iter().for_each(|&sibling| self.items[sibling].at.x -= middle);
        all.shift -= middle;
        all
    }
}

/// The left and right edge of a subtree in each row.
#[derive(Clone, Debug, Default)]
struct Outline {
    /// The bottom row first, so that a parent is pushed at the end.
    rows: Vec<(f64, f64)>,
    /// Added to every edge.
    shift: f64,
}

impl Outline {
    fn top_down(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        self.rows.iter().rev().map(|(left, right)| (left + self.shift, right + self.shift))
    }

    fn push(&mut self, (left, right): (f64, f64)) {
        self.rows.push((left - self.shift, right - self.shift));
    }

    fn push_centered(&mut self, width: f64) {
        self.push((-width / 2.0, width / 2.0));
    }

    /// How far right `next` must move to clear this outline.
    fn clearance(&self, next: &Self) -> f64 {
        self.top_down()
            .zip(next.top_down())
            .map(|((_, right), (left, _))| right + GAP - left)
            .fold(0.0, f64::max)
    }

    fn beside(self, other: Self) -> Self {
        let (mut long, short) =
            if self.rows.len() >= other.rows.len() { (self, other) } else { (other, self) };
        for (row, (left, right)) in long.rows.iter_mut().rev().zip(short.top_down()) {
            *row = (row.0.min(left - long.shift), row.1.max(right - long.shift));
        }
        long
    }

    /// Puts `above` on top. Its short arms reach down as edges, so each row keeps the width of those over it.
    fn below(mut self, above: &Self) -> Self {
        let widest = above.top_down().fold((0.0, 0.0), |a: (f64, f64), b| (a.0.min(b.0), a.1.max(b.1)));
        (0..above.rows.len()).for_each(|_| self.push(widest));
        self
    }
}
