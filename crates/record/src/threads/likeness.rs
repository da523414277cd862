//! Why two schedules merged: their threads and their memory side by side.

use pathfold_explore::Likeness;
use pathfold_state::Location;
use pathfold_wire::{TreeId, TwinRow, Twins};

use super::Choices;
use crate::contents::Outlook;
use crate::scene::{MOST_THREADS, Shown};
use crate::twins::MOST_ROWS;
use crate::view::View;

/// The state at a crossing.
pub(crate) struct Sketch {
    threads: Vec<Figure>,
    shared: Vec<Line>,
}

struct Figure {
    place: String,
    variables: Vec<Line>,
}

#[derive(PartialEq)]
struct Line {
    name: String,
    text: String,
    /// Unless it is known that nothing reads it again.
    is_live: bool,
}

impl View<'_, '_> {
    /// Nothing for more threads than a table could hold.
    #[inline(never)]
    pub(crate) fn sketch(&self) -> Option<Sketch> {
        let threads = Some(&self.state.roster().threads).filter(|it| it.len() <= MOST_THREADS)?;
        let scene = self.scene(&Outlook::default());
        let speller = self.speller(&scene);
        let lines = |shown: &Shown, is_live: bool| -> Vec<_> {
            let line = |cell| Line { name: shown.name_of(cell), text: speller.cell(cell), is_live };
            shown.cells.iter().map(line).collect()
        };
        let figure = |thread: usize| {
            let mut variables = Vec::new();
            let activations = self.activations_of(thread).filter(|it| !it.frame.is_built_in);
            for (activation, frame) in activations.zip(scene.frames_of(thread, self.state.running())) {
                let read = &self.live_slots(&activation).read;
                let is_read = |slot: u32| read.iter().any(|&it| activation.frame.slot(it) == slot as usize);
                for shown in frame {
                    let is_dead = matches!(shown.slot(), Some(Location::Slot(slot)) if !is_read(slot));
                    variables.extend(lines(shown, !is_dead));
                }
            }
            let place = match threads[thread].has_ended() {
                true => "ended".to_owned(),
                false => {
                    format!("{}, line {}", self.next_deed(thread), self.code.place(self.span_of(thread)).line)
                }
            };
            Figure { place, variables }
        };
        let shared = scene.others.iter().flat_map(|it| lines(it, true)).collect();
        Some(Sketch { threads: (0..threads.len()).map(figure).collect(), shared })
    }

    #[inline(never)]
    pub(crate) fn rejoined(
        &self,
        twin: TreeId,
        theirs: Option<&Sketch>,
        likeness: Likeness,
        choices: &Choices,
    ) -> Twins {
        let sketches = theirs.and_then(|theirs| Some((theirs, self.sketch()?)));
        let (mut rows, swapped) = sketches.map(|(theirs, ours)| compare(theirs, &ours)).unwrap_or_default();
        let but = match swapped {
            Some((one, other)) => format!(", once threads {one} and {other} swap names"),
            None if rows.is_empty() || rows.iter().any(|it| it.live && it.theirs != it.ours) => {
                ", but for names and dead values".to_owned()
            }
            None if rows.iter().any(|it| it.theirs != it.ours) => ", but for dead values".to_owned(),
            None => String::new(),
        };
        let reason = match choices.parting(twin) {
            _ if likeness == Likeness::Circle => {
                format!("The threads have gone round in a circle, back to the same state{but}.")
            }
            Some([(first, theirs), (second, ours)]) => format!(
                "{}: whether thread {first} goes first (`{theirs}`) or thread {second} (`{ours}`), the state is the same{but}.",
                if swapped.is_some() { "The two orders mirror each other" } else { "The two orders commute" }
            ),
            None => format!("The threads and all that they can still read are the same{but}."),
        };
        if rows.len() > MOST_ROWS {
            rows.sort_by_key(|it| it.theirs == it.ours);
            rows.truncate(MOST_ROWS);
        }
        Twins { twin, reason, rows }
    }
}

/// Also gives two threads that have swapped their parts, if any have.
fn compare(theirs: &Sketch, ours: &Sketch) -> (Vec<TwinRow>, Option<(usize, usize)>) {
    let is_like =
        |own: usize, other: usize| theirs.threads.get(other).is_some_and(|it| it.is_like(&ours.threads[own]));
    let mut unmatched: Vec<_> =
        (0..theirs.threads.len()).filter(|&it| it >= ours.threads.len() || !is_like(it, it)).collect();
    let (mut rows, mut variables, mut swapped) = (Vec::new(), Vec::new(), None);
    for (number, own) in ours.threads.iter().enumerate() {
        let stand_in = unmatched.iter().position(|&it| !is_like(number, number) && is_like(number, it));
        let partner = stand_in.map_or(number, |index| unmatched.remove(index));
        let Some(other) = theirs.threads.get(partner) else { continue };
        let name = if partner == number {
            format!("thread {number}")
        } else {
            format!("thread {partner} ↔ {number}")
        };
        swapped = swapped.or((partner != number).then_some((number, partner)));
        rows.push(TwinRow {
            name,
            theirs: other.place.clone(),
            ours: own.place.clone(),
            live: true,
            blocks: false,
        });
        variables.extend(paired(&other.variables, &own.variables, &format!("{number}: ")));
    }
    rows.extend(paired(&theirs.shared, &ours.shared, ""));
    rows.extend(variables.into_iter().filter(|it| it.live || it.theirs != it.ours));
    (rows, swapped)
}

fn paired(theirs: &[Line], ours: &[Line], prefix: &str) -> Vec<TwinRow> {
    let mut unmatched: Vec<_> = theirs.iter().collect();
    let row = |own: &Line| {
        let other = unmatched.iter().position(|it| it.name == own.name).map(|index| unmatched.remove(index));
        let (name, theirs) =
            (format!("{prefix}{}", own.name), other.map(|it| it.text.clone()).unwrap_or_default());
        TwinRow { name, theirs, ours: own.text.clone(), live: own.is_live, blocks: false }
    };
    ours.iter().map(row).collect()
}

impl Figure {
    fn is_like(&self, other: &Self) -> bool {
        let is_live = |it: &&Line| it.is_live;
        self.place == other.place
            && self.variables.iter().filter(is_live).eq(other.variables.iter().filter(is_live))
    }
}
