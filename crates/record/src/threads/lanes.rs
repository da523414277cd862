//! A path as lanes, one for each thread, in the markup that `www/styles/lanes.css` styles.
//!
//! Across, all is in percent, so the lanes share the width of their pane. Down, it is in `em`, with a row for each entry.

use std::collections::BTreeMap;

use pathfold_state::{ObjectId, Wait};
use pathfold_wire::{Kind, thread_colour};

use super::history::{Entry, History, Number, Sign};
use crate::view::View;

const MOST_ROWS: usize = 200;
const LONGEST_LABEL: usize = 26;
/// In hundredths of an `em`: a row, a character, the least between two lanes, and the least room after the last.
const ROW: usize = 180;
const CHARACTER: usize = 60;
const PITCH: usize = 370;
const MARGIN: usize = 900;

struct Row<'h> {
    /// Missing for a wait that is still going on.
    number: Option<Number>,
    entry: &'h Entry,
}

struct Lanes<'h> {
    history: &'h History,
    rows: Vec<Row<'h>>,
    count: usize,
}

/// Who has accessed some memory.
#[derive(Default)]
struct Users {
    first: Option<usize>,
    are_several: bool,
    have_written: bool,
}

impl History {
    /// Empty while there is one thread.
    #[inline(never)]
    pub(crate) fn lanes(&self, view: &View) -> String {
        if view.shown_thread().is_none() {
            return String::new();
        }
        let (mut rows, waits) = (self.rows(), self.waits(view));
        let omitted = rows.drain(..rows.len().saturating_sub(MOST_ROWS)).count();
        let deadlock = rows.pop_if(|it| it.entry.sign == Sign::Fault(Kind::Deadlock));
        let class = if deadlock.is_some() { "chart-of-lanes deadlocked" } else { "chart-of-lanes" };
        rows.extend(waits.iter().map(|entry| Row { number: None, entry }).chain(deadlock));
        let lanes = Lanes { history: self, rows, count: view.state.roster().threads.len() };
        let note = if omitted > 0 || self.first > 0 {
            r#"<p class="hint">Earlier steps are left out.</p>"#
        } else {
            ""
        };
        let (heads, body, list) = (lanes.heads(view), lanes.body(view), lanes.list(view));
        format!(r#"<div class="{class}">{heads}{note}{body}<ol class="spoken">{list}</ol></div>"#)
    }

    /// Without the accesses to what one thread has for itself, or what all only read.
    fn rows(&self) -> Vec<Row<'_>> {
        /// An object, and one scalar of it or else the whole.
        type Memory = ((ObjectId, u32), Option<u64>);
        let mut users = BTreeMap::<Memory, Users>::new();
        let mut rivals = Vec::new();
        for entry in &self.entries {
            let Some(access) = &entry.access else { continue };
            for offset in [access.offset, None] {
                let users = users.entry((access.object, offset)).or_default();
                users.are_several |= *users.first.get_or_insert(entry.thread) != entry.thread;
                users.have_written |= entry.sign == Sign::Write;
            }
            rivals.extend(entry.races_with);
        }
        rivals.sort_unstable();
        let is_shown = |&(number, entry): &(Number, &Entry)| {
            entry.access.as_ref().is_none_or(|access| {
                let users = &users[&(access.object, access.offset)];
                (users.are_several && users.have_written)
                    || access.is_contested
                    || entry.races_with.is_some()
                    || rivals.binary_search(&number).is_ok()
            })
        };
        let shown = (self.first..).zip(&self.entries).filter(is_shown);
        shown.map(|(number, entry)| Row { number: Some(number), entry }).collect()
    }

    /// For each blocked thread. One that waits for a lock has the taking of that lock as its cause.
    fn waits(&self, view: &View) -> Vec<Entry> {
        let wait = |thread: usize| {
            let (text, line) = (view.hindrance(thread)?, view.code.place(view.span_of(thread)).line);
            let wait = view.state.roster().threads[thread].wait();
            let is_awaited = |lock| matches!(wait, Some(Wait::Lock { lock: own, .. }) if own == lock);
            let causes =
                self.holds.iter().filter(|it| is_awaited(it.1) && it.0 != thread).map(|it| it.2).collect();
            Some(Entry { thread, text, sign: Sign::Wait, line, causes, ..Entry::default() })
        };
        (0..view.state.roster().threads.len()).filter_map(wait).collect()
    }
}

impl Lanes<'_> {
    fn x(&self, thread: usize) -> String {
        format!("{}%", decimal(thread * 10_000 / (self.count - 1)))
    }

    fn row_of(&self, number: Number) -> Option<usize> {
        self.rows.iter().position(|it| it.number == Some(number))
    }

    /// The last lane lies on the picture's right edge, and an empty one beside that keeps room for its labels.
    fn frame(&self, class: &str, height: usize, contents: &str) -> String {
        let beyond = |it: &Row| {
            let length = label(it.entry).chars().count() + if it.entry.races_with.is_some() { 7 } else { 2 };
            (length * CHARACTER + CHARACTER / 2).saturating_sub((self.count - 1 - it.entry.thread) * PITCH)
        };
        let margin = self.rows.iter().map(beyond).fold(MARGIN, usize::max);
        let [width, height, margin] = [(self.count - 1) * PITCH, height, margin].map(em);
        format!(
            r#"<div class="{class}" aria-hidden="true"><svg width="{width}" height="{height}">{contents}</svg><svg width="{margin}" height="0"></svg></div>"#
        )
    }

    fn heads(&self, view: &View) -> String {
        let head = |thread: usize| {
            let function = &view.program.functions[view.state.roster().threads[thread].function].name;
            let (x, colour, name) = (self.x(thread), thread_colour(thread as u32), escaped(function));
            let room = if thread + 1 == self.count { em(MARGIN) } else { self.x(1) };
            format!(
                r#"<g class="t{colour}"><svg x="{x}" width="{room}"><text x="1em" y="1.35em">{name}</text></svg><svg class="at" x="{x}" y="1em"><title>{}</title><circle r="0.75em"/><text y="0.35em">{thread}</text></svg></g>"#,
                escaped(&view.thread_name(thread))
            )
        };
        self.frame("lane-heads", 200, &(0..self.count).map(head).collect::<String>())
    }

    fn body(&self, view: &View) -> String {
        let mut marks = r#"<marker id="lane-arrow" viewBox="0 -4 10 8" refX="15" markerWidth="6" markerHeight="5" orient="auto"><path d="M0-4 10 0 0 4 2 0z"/></marker>"#.to_owned();
        (0..self.count).for_each(|thread| marks += &self.lane(view, thread));
        let point = |row: usize| (self.rows[row].entry.thread, middle(row));
        for (index, Row { entry, .. }) in self.rows.iter().enumerate() {
            for cause in entry.causes.iter().filter_map(|&it| self.row_of(it)) {
                marks += &match entry.sign {
                    Sign::Wait => self.line("awaits", [index, cause].map(point)),
                    _ => self.arrow([cause, index].map(point)),
                };
            }
            marks.extend(
                entry
                    .races_with
                    .and_then(|it| self.row_of(it))
                    .map(|it| self.line("race", [it, index].map(point))),
            );
        }
        self.rows.iter().enumerate().for_each(|(index, row)| marks += &self.event(index, row));
        self.frame("lane-rows", self.rows.len() * ROW + ROW / 2, &marks)
    }

    fn line(&self, class: &str, [from, to]: [(usize, usize); 2]) -> String {
        let ([x1, x2], [y1, y2]) = ([from.0, to.0].map(|it| self.x(it)), [from.1, to.1].map(em));
        format!(r#"<line class="{class}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>"#)
    }

    /// It crosses between two rows, and comes down left of both lanes, since labels stand to the right.
    fn arrow(&self, [from, to]: [(usize, usize); 2]) -> String {
        // A path knows no units, so each end has its own scale, of a hundred to the `em`.
        let end = |(thread, y): (usize, usize), path: String| {
            format!(
                r#"<svg class="at" x="{}" y="{}" width="1em" height="1em" viewBox="0 0 100 100">{path}</svg>"#,
                self.x(thread),
                em(y)
            )
        };
        let (gap, is_rightward) = (ROW / 2, from.0 < to.0);
        let fall = if is_rightward { to.1 - from.1 - gap } else { gap };
        let rise = to.1 - from.1 - fall;
        // The line across is moved to end at the last bend, and a first gap in it takes back what then sticks out.
        let (start, bend, skipped) = match is_rightward {
            true if fall > gap => (format!("H-80q-30 0-30 30V{}q0 45 50 45", fall - 45), 150, 90),
            true => (format!("q0 {gap} 60 {gap}"), 150, 210),
            false => (format!("q0 {gap}-60 {gap}"), 60, 0),
        };
        let head = r#"<path class="head" d="M-30 0l-55-24v48z"/>"#;
        let last = end(
            to,
            format!(r#"<path d="M-{bend}-{rise}Q-110-{rise}-110-{}V-30q0 30 30 30"/>{head}"#, rise - 45),
        );
        let first = end(from, format!(r#"<path d="M0 0{start}"/>"#));
        let ([x1, x2], [y, bend, skipped]) =
            ([from.0, to.0].map(|it| self.x(it)), [from.1 + fall, bend, skipped].map(em));
        let across =
            format!(r#"<line x1="{x1}" y1="{y}" x2="{x2}" y2="{y}" stroke-dasharray="0 {skipped} 999em"/>"#);
        let colour = thread_colour(from.0 as u32);
        format!(r#"<g class="before t{colour}">{first}<svg class="at" x="-{bend}">{across}</svg>{last}</g>"#)
    }

    /// A thread's life, the locks that it holds, and its turns.
    fn lane(&self, view: &View, thread: usize) -> String {
        let bottom = self.rows.len() * ROW + ROW / 3;
        let own = || self.rows.iter().enumerate().filter(|it| it.1.entry.thread == thread);
        let end = own().find(|it| it.1.entry.sign == Sign::End).map(|it| middle(it.0));
        let end = end.unwrap_or(if view.state.roster().threads[thread].has_ended() { 0 } else { bottom });
        let creation = own().next().filter(|it| it.1.entry.text == "start").map(|it| middle(it.0));
        let is_to_start = thread > 0 && !self.history.latest.contains_key(&thread);
        let start = creation.unwrap_or(if is_to_start { end } else { 0 });
        let mut marks = self.line("unborn", [(thread, 0), (thread, start)])
            + &self.line("life", [(thread, start), (thread, end)]);
        let top = |taken| self.row_of(taken).map_or(0, middle);
        let released = own().filter_map(|(index, it)| Some((top(it.entry.releases?), middle(index))));
        let held = self.history.holds.iter().filter(|it| it.0 == thread).map(|it| (top(it.2), bottom));
        let mut holds: Vec<_> = released.chain(held).collect();
        holds.sort_unstable();
        // A lock inside another stands out further, and lies under it.
        for (index, &(from, to)) in holds.iter().enumerate().rev() {
            let reach = 45 + 25 * holds[..index].iter().filter(|it| it.1 > from).count().min(2);
            let [y, height] = [from.saturating_sub(45), to - from + 90].map(em);
            marks += &format!(
                r#"<svg class="at" x="{}"><rect class="hold" x="-{}" y="{y}" width="{}" height="{height}" rx="0.45em"/></svg>"#,
                self.x(thread),
                em(reach),
                em(2 * reach)
            );
        }
        let runs = |it: &Row| {
            it.entry.thread == thread && !matches!(it.entry.sign, Sign::Wait | Sign::Fault(Kind::Deadlock))
        };
        for index in (1..self.rows.len()).filter(|&it| runs(&self.rows[it - 1]) && runs(&self.rows[it])) {
            marks += &self.line("turn", [(thread, middle(index - 1)), (thread, middle(index))]);
        }
        format!(r#"<g class="t{}">{marks}</g>"#, thread_colour(thread as u32))
    }

    fn event(&self, index: usize, &Row { number, entry }: &Row) -> String {
        let (kind, sign) = match entry.sign {
            Sign::Sync => ("sync", r#"<circle r="0.24em"/>"#),
            Sign::Read => ("read", r#"<circle r="0.3em"/>"#),
            Sign::Write => ("write", r#"<rect x="-0.33em" y="-0.33em" width="0.66em" height="0.66em"/>"#),
            Sign::End => ("sync", r#"<rect x="-0.45em" y="-0.1em" width="0.9em" height="0.2em"/>"#),
            Sign::Wait => ("waits", r#"<circle r="0.3em"/>"#),
            Sign::Fault(_) => (
                "fault",
                r#"<circle r="0.62em"/><line x1="-0.22em" y1="-0.22em" x2="0.22em" y2="0.22em"/><line x1="-0.22em" y1="0.22em" x2="0.22em" y2="-0.22em"/>"#,
            ),
        };
        let is_rival = number.is_some() && self.rows.iter().any(|it| it.entry.races_with == number);
        let racing = if is_rival || entry.races_with.is_some() { " racing" } else { "" };
        let race = if entry.races_with.is_some() { "<tspan dx=\"0.4em\"> race</tspan>" } else { "" };
        let is_now = entry.moment.is_some() && entry.moment == self.history.moment && kind != "fault";
        let halo = if is_now { r#"<circle class="now" r="0.7em"/>"# } else { "" };
        let moment = entry.moment.map(|(decisions, steps)| format!(r#" data-moment="{decisions} {steps}""#));
        format!(
            r#"<svg class="at t{} {kind}{racing}" x="{}" y="{}"><g{}><title>{}, line {}</title>{halo}{sign}<text x="1em" y="0.35em">{}{race}</text></g></svg>"#,
            thread_colour(entry.thread as u32),
            self.x(entry.thread),
            em(middle(index)),
            moment.unwrap_or_default(),
            escaped(&entry.text),
            entry.line,
            escaped(&label(entry)),
        )
    }

    /// For screen readers.
    fn list(&self, view: &View) -> String {
        let named = |entry: &Entry| format!("{}: {}", view.thread_name(entry.thread), entry.text);
        let item = |&Row { entry, .. }: &Row| {
            let relation = if entry.sign == Sign::Wait { "That is held since" } else { "It comes after" };
            let links = entry
                .causes
                .iter()
                .map(|&it| (relation, it))
                .chain(entry.races_with.map(|it| ("It races with", it)));
            let links =
                links.filter_map(|(words, it)| Some(format!(" {words} {}.", named(self.history.get(it)?))));
            format!(
                "<li>{}</li>",
                escaped(&format!("{}, on line {}.{}", named(entry), entry.line, links.collect::<String>()))
            )
        };
        self.rows.iter().map(item).collect()
    }
}

fn middle(row: usize) -> usize {
    row * ROW + ROW / 2
}

fn label(entry: &Entry) -> String {
    let is_long = entry.text.chars().nth(LONGEST_LABEL).is_some();
    entry.text.chars().take(LONGEST_LABEL - usize::from(is_long)).chain(is_long.then_some('…')).collect()
}

fn decimal(hundredths: usize) -> String {
    format!("{}.{:02}", hundredths / 100, hundredths % 100)
}

fn em(hundredths: usize) -> String {
    decimal(hundredths) + "em"
}

/// The program's text only ever stands between tags, never in an attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
