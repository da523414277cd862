//! The tree as text, for screen readers and the keyboard.

use super::App;
use crate::picture::{Click, Glyph, Item, Part, Scene};
use crate::run::{Contents, Spot};
use crate::text::{counted, shortened};

/// The most rows at a time. They are those around the current one.
const WINDOW: usize = 200;

#[derive(Debug, PartialEq)]
pub struct OutlineRow {
    pub spot: Spot,
    pub click: Click,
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
        let scene = Scene::new(self.drawn(), &self.viewpoint());
        let current = self.cursor_in(&scene).map(|(index, _)| index);
        let order = scene.depth_first();
        let middle = order.iter().position(|&(index, _)| Some(index) == current).unwrap_or(0);
        let row = |&(index, level): &(usize, usize)| {
            let item = &scene.items[index];
            let (condition, text) = (item.label.clone(), self.describe(item));
            OutlineRow {
                spot: item.spot,
                click: Click::on(item),
                level,
                condition,
                text,
                is_current: Some(index) == current,
            }
        };
        let rows: Vec<_> =
            order.iter().skip(middle.saturating_sub(WINDOW / 2)).take(WINDOW).map(row).collect();
        let omitted = order.len() - rows.len();
        (rows, omitted)
    }

    /// The first of each kind of fault and cut, as the overview marks them.
    pub fn troubles(&self) -> Vec<Spot> {
        let news = self.drawn().structure.news.iter().filter(|_| !self.mode.is_interactive());
        news.filter(|&&node| self.drawn().is_trouble(&self.drawn().tree[node]))
            .take(WINDOW)
            .map(|&node| node.into())
            .collect()
    }

    /// What an item of the tree stands for, without giving away an answer that is being guessed.
    pub fn describe(&self, item: &Item) -> String {
        match item.glyph {
            _ if self.secret() == Some(item.spot.node) => "Make your guess first.".into(),
            _ if item.is_ghost => "A ghost: this would be explored again, were the path not merged.".into(),
            _ if let Some(index) = item.fold => self.drawn().describe_fold(index),
            Glyph::Bud if self.drawn().is_proved() && self.live_moment().is_none() => {
                "A proof covers this side, so it was not explored.".into()
            }
            Glyph::Bud if item.spot.side.is_some() && self.drawn().tree[item.spot.node].is_schedule() => {
                let side = self.drawn().tree.side(item.spot).and_then(|it| it.prospect.as_ref());
                side.map_or_else(String::new, |it| it.about.clone())
            }
            Glyph::Bud => "Still to be explored.".into(),
            Glyph::Junction => "A check: some inputs fail it, and the path goes on with the others.".into(),
            Glyph::Handle => format!("{}. Select it to close.", self.name_part(item)),
            Glyph::Rung => {
                format!("{}{}. Select it to open.", self.name_part(item), holding(item, ", with "))
            }
            Glyph::Summary if item.part.is_some() => {
                format!("What ends or branches off there{}. Select it to open.", holding(item, ": "))
            }
            Glyph::Summary => format!("A branch{}. Select it to open.", holding(item, " with ")),
            _ => self.drawn().describe(item.spot),
        }
    }

    /// The same, after the condition on its edge, for which the picture may have had no room.
    pub fn tooltip(&self, item: &Item) -> String {
        let from = item.from.filter(|&from| !item.label.is_empty() && !item.is_aside && from != item.spot);
        match from.and_then(|from| self.drawn().tree.side(from)).filter(|side| !side.condition.is_empty()) {
            Some(side) => format!("Here `{}`. {}", shortened(&side.condition, 160), self.describe(item)),
            None => self.describe(item),
        }
    }

    fn name_part(&self, item: &Item) -> String {
        let fork = &self.drawn().tree[item.spot.node];
        let line = self.drawn().place(fork.site).map_or(0, |place| place.line);
        match item.part {
            Some(Part::Call { function, .. }) => {
                format!("A call of `{}`", self.drawn().function_name(function))
            }
            Some(Part::Rounds { count: count @ 1.., .. }) => {
                let rounds = item.hides.as_ref().map_or(count, |stretch| stretch.rounds);
                format!("{} of line {line}", counted(rounds.into(), "more round"))
            }
            _ => format!("The forks from line {line} on"),
        }
    }
}

/// What an item hides, after an opening word, or nothing.
fn holding(item: &Item, opening: &str) -> String {
    let Contents { forks, paths, merges, faults, cuts, folds } =
        item.hides.as_ref().map(|it| it.contents).unwrap_or_default();
    let mut text = String::new();
    for (count, noun) in [
        (forks, "fork"),
        (paths, "path"),
        (merges, "merge"),
        (faults, "fault"),
        (cuts, "cut"),
        (folds, "fold"),
    ] {
        if count > 0 {
            text += if text.is_empty() { opening } else { ", " };
            text += &counted(count.into(), noun);
        }
    }
    text
}
