//! The tree as text, for screen readers and the keyboard.

use super::App;
use crate::picture::{Glyph, Item, Scene};
use crate::run::Spot;

/// The most rows at a time. They are those around the current one.
const WINDOW: usize = 200;

#[derive(Debug, PartialEq)]
pub struct OutlineRow {
    pub spot: Spot,
    /// The number of decisions above it.
    pub level: usize,
    /// The condition under which the path comes here from a fork.
    pub condition: String,
    pub text: String,
    pub is_current: bool,
}

impl App {
    /// The rows, and how many more there are.
    pub fn outline(&self) -> (Vec<OutlineRow>, usize) {
        let scene = Scene::new(&self.run, &self.viewpoint());
        let current = self.cursor_in(&scene).map(|(index, _)| index);
        let order = scene.depth_first();
        let middle = order.iter().position(|&(index, _)| Some(index) == current).unwrap_or(0);
        let row = |&(index, level): &(usize, usize)| {
            let item = &scene.items[index];
            let (condition, text) = (item.label.clone(), self.describe(item));
            OutlineRow { spot: item.spot, level, condition, text, is_current: Some(index) == current }
        };
        let rows: Vec<_> =
            order.iter().skip(middle.saturating_sub(WINDOW / 2)).take(WINDOW).map(row).collect();
        let omitted = order.len() - rows.len();
        (rows, omitted)
    }

    /// What an item of the tree stands for, without giving away an answer that is being guessed.
    pub fn describe(&self, item: &Item) -> String {
        match item.glyph {
            _ if self.secret() == Some(item.spot.node) => "Make your guess first.".into(),
            _ if item.is_ghost => "A ghost: this would be explored again, were the path not merged.".into(),
            Glyph::Bud => "Still to be explored.".into(),
            Glyph::Junction => "A check: some inputs fail it, and the path goes on with the others.".into(),
            Glyph::Summary => {
                format!("{} nodes. Select it to open them.", item.caption.trim_end_matches(" ✕"))
            }
            Glyph::Earlier => format!("{}. Select it to go up.", item.caption),
            _ => self.run.describe(item.spot),
        }
    }
}
