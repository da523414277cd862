//! A tidy layout of the tree: subtrees are pushed together until their outlines touch, and a parent stands
//! over its trunk, or else the middle of its paths. Outlines are joined short into long, in linear time.

use pathfold_wire::Decision;

use super::glyph::TEXT_SIZE;
use super::{Face, Glyph, Item, Point, Rect, arrow, fold};

pub(super) const ROW: f64 = 20.0;
/// From a glyph to a caption at its right.
pub(super) const BESIDE: f64 = 20.0;
/// A side branch of more rows than this stands beside the trunk.
const TWIG_ROWS: usize = 12;
const GAP: f64 = 16.0;

/// Gives each item its place, and returns the bounds of them all.
pub(super) fn arrange(items: &mut [Item]) -> Rect {
    let (roots, children) = family(items);
    choose_flanks(items, &children);
    let head = |(index, item): (usize, &Item)| {
        Some((index, *item.links.first().filter(|_| item.glyph == Glyph::Fold)?))
    };
    let folds: Vec<_> = items.iter().enumerate().filter_map(head).collect();
    let mut layout = Layout { outlines: vec![Outline::default(); items.len()], items, folds: &folds };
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
        let is_low = item.caption.is_empty() || item.glyph.holds_caption() || item.flank.is_some();
        let (left, right) = reach(item);
        let own =
            Rect { min: Point::new(left, -15.0), max: Point::new(right, if is_low { 15.0 } else { 33.0 }) };
        let label = Rect::around(item.at, Point::new(edge_width(item), 0.0));
        bounds = bounds.union(label).union(Rect { min: item.at + own.min, max: item.at + own.max });
    }
    for item in items.iter().filter(|item| item.glyph == Glyph::Merged) {
        bounds = item.links.iter().fold(bounds, |all, &twin| all.union(arrow::bounds(item, items[twin].at)));
    }
    for &(fold, head) in &folds {
        let below = fold::rows_below(&items[fold]) as f64 * ROW;
        let corner = Point::new(items[head].at.x + items[fold].lane, items[fold].at.y + below);
        bounds = bounds.union(Rect::around(corner, Point::new(8.0, 0.0)));
    }
    measure_crowding(items, bounds.min.x);
    bounds
}

/// What branches off left of a trunk faces left, and so does what is below it.
fn choose_flanks(items: &mut [Item], family: &[Vec<usize>]) {
    for (index, children) in family.iter().enumerate() {
        let Some(flank) = items[index].flank else { continue };
        let trunk = children.iter().position(|&child| items[child].is_trunk);
        for (position, &child) in children.iter().enumerate() {
            let item = &mut items[child];
            let is_enclosed = position > 0 && position + 1 < children.len() && family[child].is_empty();
            item.flank = match trunk {
                _ if is_enclosed => None,
                Some(trunk) => Some(if position < trunk { -1.0 } else { 1.0 }),
                None if item.is_aside && item.decision.is_none() => Some(-1.0),
                None => Some(flank),
            };
        }
    }
}

/// Compares each text with what stands next to it in its rows.
fn measure_crowding(items: &mut [Item], leftmost: f64) {
    /// An item's label, caption or glyph.
    struct Piece {
        x: f64,
        reach: (f64, f64),
        /// The item, and which of its crowdings this is about.
        owner: (usize, usize),
    }
    let (mut pieces, mut order) = (Vec::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        // Rows count from that of the label.
        let mut add = |rows: usize, reach: (f64, f64), which: usize| {
            order.push((
                (item.at.y / ROW).round() as usize + rows,
                (item.at.x - leftmost) as usize,
                pieces.len(),
            ));
            pieces.push(Piece { x: item.at.x, reach, owner: (index, which) });
        };
        add(0, (-edge_width(item) / 2.0, edge_width(item) / 2.0), 0);
        if item.caption_flank().is_some() || (item.glyph.holds_caption() && !item.caption.is_empty()) {
            add(1, reach(item), 1);
        } else {
            add(1, (-10.0, 10.0), 2);
            if !item.caption.is_empty() {
                add(2, reach(item), 1);
            }
        }
    }
    order.sort_unstable();
    for [left, right] in order.array_windows().filter(|[left, right]| left.0 == right.0) {
        let (left, right) = (&pieces[left.2], &pieces[right.2]);
        let crowding = (left.reach.1 - right.reach.0 + GAP / 4.0) / (right.x - left.x).max(1.0);
        for (index, which) in [left.owner, right.owner] {
            let crowdings = &mut items[index].crowding;
            crowdings[which] = crowdings[which].max(crowding.min(1.0));
            crowdings[2] = crowdings[2].max((20.0 + GAP / 4.0) / (right.x - left.x).max(20.0));
        }
    }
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
        _ if is_beside_rung(item) => 1,
        // Its box is wide, so it stands below the leaves next to it.
        Glyph::Fold if is_boxed(item) && !item.label.is_empty() => 6,
        _ if is_boxed(item) && item.label.is_empty() => 3,
        _ if is_boxed(item) => 5,
        _ if item.label.is_empty() => 2,
        Glyph::Infeasible | Glyph::Spared => 3,
        _ => 4,
    }
}

/// Whether it is so high that the label above it must make room.
pub(super) fn is_boxed(item: &Item) -> bool {
    matches!(item.glyph, Glyph::Rung | Glyph::Handle)
        || (item.glyph == Glyph::Fold && !item.caption.is_empty())
}

fn edge_width(item: &Item) -> f64 {
    Face::Code.width(&item.label, TEXT_SIZE).max(8.0) + if item.badge.is_some() { 14.0 } else { 0.0 }
}

fn width(item: &Item) -> f64 {
    item.glyph.width(&item.caption)
}

/// How far an item and its caption reach to the left and to the right.
fn reach(item: &Item) -> (f64, f64) {
    // What ends in a rung stands at its side, so it needs the room of that.
    let near = if is_beside_rung(item) { 3.0 * BESIDE } else { BESIDE };
    match item.caption_flank() {
        Some(..0.0) => (-BESIDE - width(item), near),
        Some(_) => (-near, BESIDE + width(item)),
        None => (-width(item) / 2.0, width(item) / 2.0),
    }
}

fn is_beside_rung(item: &Item) -> bool {
    item.glyph == Glyph::Summary && item.is_aside
}

struct Layout<'a> {
    items: &'a mut [Item],
    /// Of each subtree with the edge above it, until its parent takes it.
    outlines: Vec<Outline>,
    /// Each with its head.
    folds: &'a [(usize, usize)],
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
        if item.glyph == Glyph::Fold {
            (0..fold::rows_below(item)).for_each(|_| outline.push_centered(width(item)));
        } else if children.is_empty() && item.flank.is_none() {
            let rows = if item.caption.is_empty() && item.glyph != Glyph::Merged { 0 } else { 2 };
            (0..rows).for_each(|_| outline.push_centered(width(item)));
        }
        outline.push(reach(item));
        let (rows, edge) = (edge_rows(item), edge_width(item).max(22.0));
        let nearest = if item.glyph == Glyph::Fold { width(item).max(edge) } else { edge };
        for &(fold, _) in self.folds.iter().filter(|it| it.1 == index) {
            self.items[fold].lane = self.keep_lane(fold, index, &mut outline);
        }
        (1..rows).for_each(|row| outline.push_centered(if row == 1 { nearest } else { edge }));
        self.outlines[index] = outline;
    }

    /// Widens a head's outline by the arrow that comes back to it, on the side that is nearer to the fold.
    fn keep_lane(&self, fold: usize, head: usize, outline: &mut Outline) -> f64 {
        let way = std::iter::successors(Some(fold), |&it| self.items[it].parent).take_while(|&it| it != head);
        let at = way.fold(Point::default(), |sum, it| sum + self.items[it].at);
        let rows = ((at.y / ROW).round() as usize).saturating_sub(1);
        let (left, right) =
            outline.top_down().take(rows).fold((0.0, 0.0), |a: (f64, f64), b| (a.0.min(b.0), a.1.max(b.1)));
        let lane = if at.x - left <= right - at.x { left - fold::CLEARANCE } else { right + fold::CLEARANCE };
        let own = lane - outline.shift;
        outline.rows.iter_mut().rev().take(rows + 2).for_each(|row| *row = (row.0.min(own), row.1.max(own)));
        lane
    }

    /// Places siblings under a parent at 0, and returns their outline from the row below the parent.
    fn side_by_side(&mut self, siblings: &[usize], rows_above: usize) -> Outline {
        let mut all = Outline::default();
        let heights =
            siblings.iter().filter(|&&it| !self.items[it].is_trunk).map(|&it| self.outlines[it].rows.len());
        let twig = heights.filter(|&rows| rows <= TWIG_ROWS).max().unwrap_or(0);
        for &sibling in siblings {
            let mut next = std::mem::take(&mut self.outlines[sibling]);
            // The trunk waits for a twig to end, so that twigs stand under each other and do not fan out.
            let item = &self.items[sibling];
            let wait = if item.is_trunk && next.rows.len() > twig {
                let is_head = self.folds.iter().any(|it| it.1 == sibling);
                (twig + if is_head { 2 } else { usize::from(item.glyph == Glyph::Rung) })
                    .saturating_sub(edge_rows(item))
            } else {
                0
            };
            (0..wait).for_each(|_| next.push_centered(edge_width(item)));
            let x = all.clearance(&next);
            next.shift += x;
            all = all.beside(next);
            let item = &mut self.items[sibling];
            item.at = Point::new(x, (rows_above + wait + edge_rows(item)) as f64 * ROW);
        }
        let has_path = siblings.iter().any(|&sibling| !self.items[sibling].is_aside);
        let mut xs = siblings
            .iter()
            .map(|&it| &self.items[it])
            .filter(|it| !(has_path && it.is_aside))
            .map(|it| it.at.x);
        let first = xs.next().unwrap_or(0.0);
        let trunk = siblings.iter().map(|&it| &self.items[it]).find(|it| it.is_trunk);
        let middle = trunk.map_or((first + xs.next_back().unwrap_or(first)) / 2.0, |trunk| trunk.at.x);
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
