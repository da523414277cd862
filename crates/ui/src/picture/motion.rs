//! Glides from one scene to the next.
//!
//! An item that both scenes have moves. One that comes or goes does so from its counterpart in the other
//! scene: where its decisions lead if merges are followed. That one rule folds a ghost into its twin, and
//! morphs an unmerged tree into a merged one and back.

use rustc_hash::FxHashMap;

use super::scene::{Key, extend};
use super::spring::Spring;
use super::{Glyph, Item, Lens, Point, Scene};

/// How near the pointer must be to an item, in pixels.
const REACH: f64 = 20.0;
const GLIDE: f64 = 9.0;
/// A fold is slower than other moves, since it is the thing to watch.
const FOLD: f64 = 5.0;
/// Seconds by which each level of a fold lags behind the one above.
const RIPPLE: f64 = 0.04;
/// Seconds before the tree closes the gap that a ghost leaves.
const STILLNESS: f64 = 0.4;
const LINK_SECONDS: f64 = 0.55;
const PULSE_SECONDS: f64 = 1.0;

#[derive(Debug, Default)]
pub struct Motion {
    pub scene: Scene,
    /// One for each item of the scene, in its order, and then those that are leaving.
    pub(super) sprites: Vec<Sprite>,
    pub(super) cursor: Cursor,
}

#[derive(Clone, Debug)]
pub(super) struct Sprite {
    /// Its `parent` and `links` are indices of sprites.
    pub(super) item: Item,
    x: Spring,
    y: Spring,
    alpha: Spring,
    rate: f64,
    delay: f64,
    /// How far it was from its goal when it began to fold. It fades only as it arrives.
    fold_distance: Option<f64>,
    /// Seconds since it appeared, which draws its link.
    age: f64,
    /// Seconds since something began to fold into it.
    pulse: Option<f64>,
}

/// The dot that shows where the engine is. It runs along the edges, so backtracking is seen as a retreat.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    /// Sprites from a root downwards.
    pub(super) trail: Vec<usize>,
    /// How far along the trail it is, in edges.
    pub(super) progress: Spring,
    goal: Option<(usize, f64)>,
}

impl Motion {
    /// Returns for how many seconds the tree keeps still, while something folds into it.
    pub fn show(&mut self, scene: Scene) -> f64 {
        let old_scene = std::mem::replace(&mut self.scene, scene);
        let old = std::mem::take(&mut self.sprites);
        let by_key: FxHashMap<Key, usize> =
            old.iter().enumerate().map(|(index, it)| (it.item.key, index)).collect();
        for (item, origin) in self.scene.items.iter().zip(counterparts(&self.scene, &old_scene)) {
            let mut sprite = match (by_key.get(&item.key), origin) {
                (Some(&same), _) => old[same].becoming(item),
                (None, Some(origin)) => Sprite::leaving_from(&old[origin.index], item, origin),
                (None, None) => Sprite::new(item),
            };
            sprite.aim(item.at, 1.0);
            self.sprites.push(sprite);
        }
        let renumbered = self.dismiss(&old, &old_scene);
        let is_ghost_folding = old_scene.items.iter().any(|item| item.is_ghost) && self.folding() > 0;
        let stillness = if is_ghost_folding { STILLNESS } else { 0.0 };
        self.sprites[..self.scene.items.len()].iter_mut().for_each(|sprite| sprite.delay = stillness);
        let trail = self.cursor.trail.iter().map_while(|&index| renumbered[index]);
        self.cursor.trail = trail.last().map_or_else(Vec::new, |tip| self.trail_to(tip));
        self.cursor.goal = None;
        stillness
    }

    /// Sends off the sprites that the new scene lacks. Returns each old sprite's new index.
    fn dismiss(&mut self, old: &[Sprite], old_scene: &Scene) -> Vec<Option<usize>> {
        let goals = counterparts(old_scene, &self.scene);
        let mut renumbered: Vec<_> = old.iter().map(|sprite| self.scene.find(sprite.item.key)).collect();
        let first = self.sprites.len();
        for (index, sprite) in old.iter().enumerate() {
            if renumbered[index].is_some() || (index >= goals.len() && sprite.alpha() < 0.02) {
                continue;
            }
            let mut sprite = sprite.clone();
            match goals.get(index) {
                Some(Some(goal)) => {
                    sprite.aim(self.scene.items[goal.index].at, 0.0);
                    if let Some(level) = goal.folded {
                        sprite.fold(level);
                    }
                }
                _ => sprite.alpha.goal = 0.0,
            }
            renumbered[index] = Some(self.sprites.len());
            self.sprites.push(sprite);
        }
        for sprite in &mut self.sprites[first..] {
            sprite.item.parent = sprite.item.parent.and_then(|parent| renumbered[parent]);
            sprite.item.links = sprite.item.links.iter().filter_map(|&link| renumbered[link]).collect();
        }
        self.hand_over_ghosts(first);
        renumbered
    }

    /// A folding ghost lets go of its merged node, and the twin that takes it answers with a pulse.
    fn hand_over_ghosts(&mut self, first_leaving: usize) {
        for index in first_leaving..self.sprites.len() {
            let sprite = &self.sprites[index];
            let merged = sprite.item.parent.map(|parent| &self.sprites[parent].item);
            let twin = merged.filter(|it| it.glyph == Glyph::Merged).and_then(|it| it.links.first().copied());
            if let Some(twin) = twin.filter(|_| sprite.fold_distance.is_some()) {
                self.sprites[twin].pulse.get_or_insert(-0.45);
            }
        }
    }

    /// Sends the cursor to an item, or `short` of it by that part of an edge.
    pub fn point_at(&mut self, goal: Option<(usize, f64)>) {
        self.cursor.goal = goal;
        if goal.is_none() {
            self.cursor.trail.clear();
        }
        self.steer_cursor();
    }

    /// The cursor first retreats to where its trail and the goal's part, and only then changes trails.
    fn steer_cursor(&mut self) {
        let Some((goal, short)) = self.cursor.goal else { return };
        let trail = self.trail_to(goal);
        let end = ((trail.len() - 1) as f64 - short).max(0.0);
        let cursor = &mut self.cursor;
        let shared = trail.iter().zip(&cursor.trail).take_while(|(new, old)| new == old).count();
        if shared == 0 {
            cursor.progress = Spring::at(end);
        } else if cursor.progress.value > (shared - 1) as f64 + 0.25 && shared < cursor.trail.len() {
            cursor.progress.goal = end.min((shared - 1) as f64);
            return;
        }
        cursor.progress.goal = end;
        cursor.trail = trail;
    }

    fn trail_to(&self, tip: usize) -> Vec<usize> {
        let mut trail: Vec<_> =
            std::iter::successors(Some(tip), |&index| self.sprites[index].item.parent).collect();
        trail.reverse();
        trail
    }

    /// Returns whether anything is still moving.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let mut moving = self.cursor.progress.advance(seconds, 13.0, 0.002);
        self.steer_cursor();
        for sprite in &mut self.sprites {
            moving |= sprite.advance(seconds);
        }
        let kept = self.scene.items.len();
        if self.sprites[kept..].iter().all(|sprite| sprite.alpha() < 0.02) {
            self.sprites.truncate(kept);
            self.cursor.trail.retain(|&index| index < kept);
        }
        moving || self.cursor.progress.value != self.cursor.progress.goal
    }

    /// A scene at rest.
    pub fn still(scene: Scene) -> Self {
        let mut motion = Self::default();
        motion.show(scene);
        motion.settle();
        motion
    }

    pub fn settle(&mut self) {
        while self.advance(1000.0) {}
    }

    /// The item that is nearest to a pixel just now, if any is within reach.
    pub fn pick(&self, lens: &Lens, pixel: Point) -> Option<usize> {
        let distances = self.sprites[..self.scene.items.len()].iter().map(|sprite| {
            let (Item { glyph, caption, .. }, offset) = (&sprite.item, lens.project(sprite.at()) - pixel);
            let half =
                if glyph.holds_caption() { (glyph.width(caption) / 2.0 - 10.0) * lens.zoom() } else { 0.0 };
            Point::new((offset.x.abs() - half).max(0.0), offset.y).length()
        });
        let near = distances.enumerate().filter(|&(_, distance)| distance < REACH);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// How many items are on their way into a twin.
    pub fn folding(&self) -> usize {
        self.sprites.iter().filter(|sprite| sprite.fold_distance.is_some()).count()
    }
}

impl Sprite {
    fn new(item: &Item) -> Self {
        let (x, y, alpha) = (Spring::at(item.at.x), Spring::at(item.at.y), Spring::at(0.0));
        Self {
            item: item.clone(),
            x,
            y,
            alpha,
            rate: GLIDE,
            delay: 0.0,
            fold_distance: None,
            age: 0.0,
            pulse: None,
        }
    }

    fn becoming(&self, item: &Item) -> Self {
        let age = if self.item.links.is_empty() { 0.0 } else { self.age };
        let alpha = if self.fold_distance.is_some() { Spring::at(self.alpha()) } else { self.alpha };
        Self { item: item.clone(), alpha, rate: GLIDE, delay: 0.0, fold_distance: None, age, ..*self }
    }

    fn leaving_from(origin: &Self, item: &Item, counterpart: Counterpart) -> Self {
        // What takes the place of a bud takes over its edge, and a copy peels off its twin: neither fades in.
        let is_there = origin.item.key.path == item.key.path || counterpart.folded.is_some();
        let alpha = Spring::at(if is_there { origin.alpha() } else { 0.0 });
        let rate = if counterpart.folded.is_some() || item.is_ghost { FOLD * 1.25 } else { GLIDE };
        Self { x: origin.x, y: origin.y, alpha, rate, ..Self::new(item) }
    }

    fn aim(&mut self, at: Point, alpha: f64) {
        (self.x.goal, self.y.goal, self.alpha.goal) = (at.x, at.y, alpha);
    }

    fn fold(&mut self, level: u32) {
        (self.rate, self.delay) = (FOLD, (f64::from(level) * RIPPLE).min(0.4));
        (self.alpha.goal, self.fold_distance) = (self.alpha.value, Some(self.distance().max(1.0)));
    }

    fn distance(&self) -> f64 {
        (Point::new(self.x.goal, self.y.goal) - self.at()).length()
    }

    fn advance(&mut self, seconds: f64) -> bool {
        self.age += seconds;
        self.pulse = self.pulse.map(|pulse| pulse + seconds).filter(|&pulse| pulse < PULSE_SECONDS);
        self.delay -= seconds;
        let moving = self.delay > 0.0
            || self.x.advance(seconds, self.rate, 0.1)
                | self.y.advance(seconds, self.rate, 0.1)
                | self.alpha.advance(seconds, GLIDE, 0.01);
        moving || self.pulse.is_some() || (!self.item.links.is_empty() && self.age < LINK_SECONDS)
    }

    pub(super) fn at(&self) -> Point {
        Point::new(self.x.value, self.y.value)
    }

    pub(super) fn alpha(&self) -> f64 {
        (self.alpha.value * (self.unfolded() * 5.0).min(1.0)).clamp(0.0, 1.0)
    }

    /// From 1 down to 0 as it folds.
    pub(super) fn unfolded(&self) -> f64 {
        self.fold_distance.map_or(1.0, |start| (self.distance() / start).min(1.0))
    }

    /// Whether it is on its way into a twin, or out of one.
    pub(super) fn is_in_flight(&self) -> bool {
        self.is_folding() || (self.rate < GLIDE && self.distance() > 4.0)
    }

    pub(super) fn is_folding(&self) -> bool {
        self.fold_distance.is_some()
    }

    /// How much of its link is drawn, from 0 to 1.
    pub(super) fn link_progress(&self) -> f64 {
        1.0 - (1.0 - (self.age / LINK_SECONDS).min(1.0)).powi(3)
    }

    /// From 0 to 1 while a ring spreads from it.
    pub(super) fn pulse(&self) -> Option<f64> {
        self.pulse.filter(|&seconds| seconds > 0.0).map(|seconds| seconds / PULSE_SECONDS)
    }
}

#[derive(Clone, Copy, Debug)]
struct Counterpart {
    index: usize,
    /// Where the item's decisions lead in the other scene.
    path: u64,
    /// If a merge was followed on the way, how many levels above.
    folded: Option<u32>,
}

/// For each item of one scene, the item that stands for it in another.
fn counterparts(scene: &Scene, other: &Scene) -> Vec<Option<Counterpart>> {
    let mut found: Vec<Option<Counterpart>> = Vec::with_capacity(scene.items.len());
    for item in &scene.items {
        if let Some(index) = other.find(item.key) {
            found.push(Some(Counterpart { index, path: item.key.path, folded: None }));
            continue;
        }
        let above = item.parent.and_then(|parent| found[parent]);
        let mut path = above.map_or(item.key.path, |above| extend(above.path, item.decision));
        let mut folded = above.and_then(|above| above.folded).map(|level| level + 1);
        let passes_by = |path| item.key.slot > 0 && other.find(Key { path, ..item.key }).is_some();
        // A twin is always older than what merges into it, so this ends.
        while let Some(&twin) = other.aliases.get(&path).filter(|_| !passes_by(path)) {
            (path, folded) = (twin, folded.or(Some(0)));
        }
        let index = [item.key.slot, 0, 1].into_iter().find_map(|slot| other.find(Key { path, slot }));
        found.push(index.or(above.map(|above| above.index)).map(|index| Counterpart { index, path, folded }));
    }
    found
}
