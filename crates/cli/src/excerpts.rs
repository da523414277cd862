//! Messages with the source lines that they are about, in the manner of a compiler.

use std::cell::OnceCell;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use pathfold::{Diagnostic, File, Place, Remark, Severity};

use crate::terminal::harmless;

/// Marks that are more lines apart get an excerpt each, since drawing one takes time for every line in between.
const NEAR: u32 = 200;

/// A message about a place. All of its text may be the user's.
pub(crate) struct Message<'a> {
    pub(crate) level: Level<'static>,
    /// Shown in brackets after the level.
    pub(crate) code: Option<&'static str>,
    pub(crate) title: &'a str,
    pub(crate) place: &'a Place,
    pub(crate) remarks: Vec<&'a Remark>,
    /// Lines below the excerpt, each with its heading.
    pub(crate) footers: Vec<(&'static str, String)>,
}

/// An error that has no place.
pub(crate) fn error(message: &str) -> String {
    render(Group::with_title(Level::ERROR.primary_title(harmless(message)))) + "\n"
}

pub(crate) struct Excerpts<'a> {
    files: Vec<(&'a File, OnceCell<Lines>)>,
    is_late: &'a dyn Fn() -> bool,
}

impl<'a> Excerpts<'a> {
    pub(crate) fn new(files: &'a [File]) -> Self {
        Self { files: files.iter().map(|file| (file, OnceCell::new())).collect(), is_late: &|| false }
    }

    /// Once it is late, messages name their lines without showing them.
    pub(crate) fn until(self, is_late: &'a dyn Fn() -> bool) -> Self {
        Self { is_late, ..self }
    }

    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic]) -> String {
        let messages = diagnostics.iter().map(|diagnostic| Message {
            level: if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING },
            code: None,
            title: &diagnostic.message,
            place: &diagnostic.place,
            remarks: diagnostic.notes.iter().collect(),
            footers: diagnostic.fix.iter().map(|fix| ("help", fix.title.clone())).collect(),
        });
        messages.map(|message| self.message(message)).collect()
    }

    /// The message, followed by an empty line.
    pub(crate) fn message(&self, message: Message<'_>) -> String {
        let mut title = message.level.primary_title(harmless(message.title));
        if let Some(code) = message.code {
            title = title.id(code);
        }
        let mut group = Group::with_title(title);
        if (self.is_late)() {
            return render(group) + &without_excerpts(message.place, &message.remarks, message.footers);
        }
        let mut marks = Vec::new();
        match self.lines(message.place) {
            Some(_) => marks.push((message.place, None)),
            None if message.place.line == 0 => {}
            None => {
                group = group
                    .element(Origin::path(harmless(&message.place.file)).line(message.place.line as usize))
            }
        }
        let (shown, placeless): (Vec<&Remark>, _) =
            message.remarks.iter().partition(|it| self.lines(&it.place).is_some());
        marks.extend(shown.iter().map(|remark| (&remark.place, Some(remark.message.as_str()))));
        while let Some(&(first, _)) = marks.first() {
            let is_near = |place: &Place| place.file == first.file && place.line.abs_diff(first.line) <= NEAR;
            let near: Vec<_> = marks.extract_if(.., |(place, _)| is_near(place)).collect();
            group = group.elements(self.lines(first).map(|lines| lines.snippet(&first.file, &near)));
        }
        let notes = placeless.iter().map(|remark| ("note", remark.message.clone()));
        let footers = notes.chain(message.footers);
        render(
            group.elements(footers.map(|(name, text)| Level::NOTE.with_name(name).message(harmless(&text)))),
        ) + "\n\n"
    }

    fn lines(&self, place: &Place) -> Option<&Lines> {
        let (file, lines) = self.files.iter().find(|(file, _)| place.line > 0 && file.name == place.file)?;
        Some(lines.get_or_init(|| Lines::new(&file.text)))
    }
}

fn without_excerpts(place: &Place, remarks: &[&Remark], footers: Vec<(&str, String)>) -> String {
    let origin = (place.line > 0).then(|| format!(" --> {place}"));
    let notes = remarks.iter().map(|it| format!("  = note: {}: {}", it.place, it.message));
    let footers = footers.into_iter().map(|(name, text)| format!("  = {name}: {text}"));
    origin
        .into_iter()
        .chain(notes)
        .chain(footers)
        .map(|line| format!("\n{}", harmless(&line)))
        .collect::<String>()
        + "\n\n"
}

fn render(group: Group<'_>) -> String {
    Renderer::styled().render(&[group])
}

/// A file's text made harmless, with plain line ends.
struct Lines {
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Lines {
    fn new(source: &str) -> Self {
        let mut lines = Self { text: String::new(), ranges: Vec::new() };
        for line in source.replace("\r\n", "\n").split(['\n', '\r']) {
            let start = lines.text.len();
            lines.text += &harmless(line);
            lines.ranges.push(start..lines.text.len());
            lines.text.push('\n');
        }
        lines
    }

    /// A mark without a label is the primary one.
    fn snippet(
        &self,
        name: &str,
        marks: &[(&Place, Option<&str>)],
    ) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        let first = marks.iter().map(|(place, _)| place.line).min().unwrap_or(1);
        let last = marks.iter().map(|(place, _)| place.line).max().unwrap_or(1);
        let shown = self.line(first).start..self.line(last).end + 1;
        let annotations = marks.iter().map(|(place, label)| {
            let span = self.first_line_of(place);
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(span.start - shown.start..span.end - shown.start).label(label.map(harmless))
        });
        let annotations: Vec<_> = annotations.collect();
        Snippet::source(&self.text[shown])
            .line_start(first as usize)
            .path(harmless(name))
            .annotations(annotations)
    }

    fn first_line_of(&self, place: &Place) -> Range<usize> {
        let line = self.line(place.line);
        let offset = |column: u32| {
            let found = self.text[line.clone()].char_indices().nth(column.saturating_sub(1) as usize);
            found.map_or(line.end, |(offset, _)| line.start + offset)
        };
        let end =
            if place.end_line > place.line { line.end } else { offset(place.end_column.max(place.column)) };
        offset(place.column)..end
    }

    fn line(&self, number: u32) -> Range<usize> {
        self.ranges[(number as usize).clamp(1, self.ranges.len()) - 1].clone()
    }
}
