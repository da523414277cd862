//! Why two paths merged, or why not: their states side by side.

use pathfold_explore::Live;
use pathfold_state::{Location, Value, Word};
use pathfold_wire::{TreeId, TwinRow, Twins};

use super::contents::Outlook;
use crate::view::View;

pub(crate) const MOST_ROWS: usize = 24;
const MOST_CLAUSES: usize = 32;

#[derive(Default)]
pub(crate) struct Portrait {
    values: Vec<Line>,
    /// The newest clauses.
    clauses: Vec<Line>,
}

#[derive(Clone)]
struct Line {
    name: String,
    text: String,
    is_live: bool,
}

impl View<'_, '_> {
    pub(crate) fn merge_point_title(&self) -> String {
        let frame = self.state.frame();
        let (node, loops) = (self.state.at().node, self.code.loops(frame));
        if node == frame.body.exit {
            return format!("exit of {}", self.program.functions[frame.function].name);
        }
        let line = self.code.place(self.span()).line;
        match loops.innermost(node) {
            Some(around) if loops.head(around) == node => format!("loop on line {line}"),
            _ => format!("join on line {line}"),
        }
    }

    pub(crate) fn portrait(&self, live: Option<&Live>) -> Portrait {
        let scene = self.scene(&Outlook::default());
        let speller = self.speller(&scene);
        let printer = &speller.printer;
        let locations = live.map_or(&[][..], |live| &live.locations);
        let mut values = Vec::new();
        for shown in scene.all() {
            for cell in &shown.cells {
                let is_live = cell.is_among(locations);
                values.push(Line { name: shown.name_of(cell), text: speller.cell(cell), is_live });
            }
            if let (Some(object), pathfold_wire::Region::Heap) = (shown.object, shown.region) {
                let is_live = locations.iter().any(|it| {
                    matches!(*it, Location::Header(id) | Location::Contents(id) if id == object)
                        || *it == Location::Heap
                });
                let size = printer.number(self.state[object].header.size, pathfold_ir::Scalar::SIZE);
                let text = if shown.is_alive {
                    format!("{size} bytes, {}", self.object_name(object))
                } else {
                    "freed".to_owned()
                };
                values.push(Line { name: shown.name.clone(), text, is_live });
            }
        }
        for (slot, cell) in pathfold_state::cell::PATH.iter().enumerate() {
            if let Value::Known(bits @ 1..) = self.state.peek_slot(slot) {
                values.push(Line {
                    name: cell.label.to_owned(),
                    text: bits.to_string(),
                    is_live: locations.contains(&Location::Slot(slot as u32)),
                });
            }
        }
        let clauses = self.solver.constraints().iter().enumerate().rev().take(MOST_CLAUSES).rev().map(
            |(position, &term)| Line {
                name: String::new(),
                text: printer.condition(Word::Symbolic { term, width: 1 }),
                is_live: live.is_some_and(|live| live.clauses.contains(&position)),
            },
        );
        Portrait { values, clauses: clauses.collect() }
    }
}

pub(crate) fn merged(twin: TreeId, portraits: Option<(&Portrait, Portrait)>) -> Twins {
    let rows = portraits.map(|(theirs, ours)| compare(theirs, &ours, false)).unwrap_or_default();
    Twins { twin, reason: reason_to_merge(&rows), rows }
}

pub(crate) fn refused(twin: TreeId, portraits: Option<(&Portrait, &Portrait)>) -> Twins {
    let rows = portraits.map(|(theirs, ours)| compare(theirs, ours, true)).unwrap_or_default();
    Twins { twin, reason: reason_to_refuse(&rows), rows }
}

/// The rows that differ or are live, differences first if there are too many.
fn compare(theirs: &Portrait, ours: &Portrait, is_refusal: bool) -> Vec<TwinRow> {
    let row = |theirs: Option<&Line>, ours: Option<&Line>| {
        let text = |line: Option<&Line>| line.map(|line| line.text.clone()).unwrap_or_default();
        let live = [theirs, ours].into_iter().flatten().any(|line| line.is_live);
        let name = theirs.or(ours).map(|line| line.name.clone()).unwrap_or_default();
        TwinRow {
            name,
            blocks: is_refusal && live && text(theirs) != text(ours),
            theirs: text(theirs),
            ours: text(ours),
            live,
        }
    };
    let mut unmatched: Vec<_> = theirs.values.iter().collect();
    let mut rows = Vec::new();
    for line in &ours.values {
        let partner =
            unmatched.iter().position(|other| other.name == line.name).map(|index| unmatched.remove(index));
        rows.push(row(partner, Some(line)));
    }
    rows.extend(unmatched.into_iter().map(|line| row(Some(line), None)));

    let has = |clauses: &[Line], line: &Line| clauses.iter().any(|other| other.text == line.text);
    let mut only_theirs = theirs.clauses.iter().filter(|line| !has(&ours.clauses, line));
    for line in &ours.clauses {
        let partner =
            theirs.clauses.iter().find(|other| other.text == line.text).or_else(|| only_theirs.next());
        rows.push(row(partner, Some(line)));
    }
    rows.extend(only_theirs.map(|line| row(Some(line), None)));

    rows.retain(|row| row.live || row.theirs != row.ours);
    if rows.len() > MOST_ROWS {
        rows.sort_by_key(|row| (!row.blocks, row.theirs == row.ours));
        rows.truncate(MOST_ROWS);
    }
    rows
}

fn reason_to_merge(rows: &[TwinRow]) -> String {
    let dead: Vec<_> = rows.iter().filter(|row| !row.live && row.theirs != row.ours).collect();
    let mut names: Vec<_> =
        dead.iter().filter(|row| !row.name.is_empty()).map(|row| format!("`{}`", row.name)).take(4).collect();
    if dead.iter().any(|row| row.name.is_empty()) {
        if names.is_empty() {
            return "The two differ only in conditions on values that nothing reads again.".to_owned();
        }
        names.push("conditions on dead values".to_owned());
    }
    match names.split_last() {
        None => "The paths agree on everything that can still be read.".to_owned(),
        Some((only, [])) => format!("The paths differ only in {only}, which nothing reads again."),
        Some((last, rest)) => {
            format!("The paths differ only in {} and {last}, which nothing reads again.", rest.join(", "))
        }
    }
}

fn reason_to_refuse(rows: &[TwinRow]) -> String {
    let or =
        |text: &str, missing: &str| if text.is_empty() { missing.to_owned() } else { format!("`{text}`") };
    match rows.iter().find(|row| row.blocks) {
        Some(row) if row.name.is_empty() => format!(
            "The paths know different things about a live value: {} here, but {} on the earlier path.",
            or(&row.ours, "nothing"),
            or(&row.theirs, "nothing")
        ),
        Some(row) => {
            format!("`{}` is still live, and it is {} here but {} on the earlier path.", row.name, or(&row.ours, "absent"), or(&row.theirs, "absent"))
        }
        None => "The paths differ in something that can still be read, such as a value that an expression is waiting on.".to_owned(),
    }
}
