//! From a place in another tool's report to our instructions.

use std::collections::BTreeMap;

use pathfold_flow::Point;
use pathfold_ir::{FileId, FunctionId, Op, Program, Span};
use pathfold_wire::Place;

pub(crate) struct Locator<'p> {
    program: &'p Program,
    /// For the lines that a preprocessed file's markers name: the file, its line in there and that in ours.
    markers: BTreeMap<&'p str, Vec<Stretch>>,
}

/// A source that the program was made from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'p> {
    File(FileId, &'p str),
    /// It is known only from the line markers of a preprocessed file.
    Marked(&'p str),
}

impl Origin<'_> {
    pub(crate) fn name(&self) -> &str {
        let (Self::File(_, name) | Self::Marked(name)) = self;
        name
    }

    pub(crate) fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file, _) => Some(file),
            Self::Marked(_) => None,
        }
    }
}

struct Stretch {
    file: FileId,
    original: std::ops::Range<u32>,
    first: u32,
}

impl<'p> Locator<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        let mut markers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, source) in program.sources.iter().filter(|(_, it)| it.name.ends_with(".i")) {
            let mut end = source.text.lines().count() as u32 + 1;
            let lines: Vec<_> =
                source.text.lines().zip(1..).filter_map(|(text, line)| Some((marker(text)?, line))).collect();
            for ((start, name), line) in lines.into_iter().rev() {
                let original = start..start.saturating_add(std::mem::replace(&mut end, line) - line - 1);
                markers.entry(name).or_default().push(Stretch { file, original, first: line + 1 });
            }
        }
        Self { program, markers }
    }

    /// All that a report's path may mean. A file goes before the markers that name it.
    pub(crate) fn origins(&self) -> Vec<Origin<'p>> {
        let own = || self.program.sources.iter().filter(|(_, it)| !it.built_in);
        let marked = self.markers.keys().filter(|&&name| own().all(|(_, it)| it.name != name));
        own().map(|(id, it)| Origin::File(id, &it.name)).chain(marked.map(|it| Origin::Marked(it))).collect()
    }

    /// The same place under our name for its file.
    pub(crate) fn resolve(&self, origin: Origin, place: &Place) -> Option<(FileId, Place)> {
        let stretches = match origin {
            Origin::File(file, name) => {
                let (start, end) = ((place.line, place.column), (place.end_line, place.end_column));
                return Some((file, Place::new(name, start, end)));
            }
            Origin::Marked(name) => self.markers.get(name)?,
        };
        let stretch = stretches.iter().find(|it| it.original.contains(&place.line))?;
        // Macros have moved the columns.
        let line = stretch.first + (place.line - stretch.original.start);
        Some((stretch.file, Place::new(&self.program.sources[stretch.file].name, (line, 1), (line + 1, 1))))
    }

    fn overlaps(&self, span: Span, file: FileId, start: (u32, u32), end: (u32, u32)) -> bool {
        let source = &self.program.sources[file];
        span.file == file && source.position(span.start) < end && start < source.position(span.end)
    }

    /// Of several on the place's line, the one that holds its column.
    pub(crate) fn function(&self, file: FileId, place: &Place) -> Option<FunctionId> {
        let (start, end) = ((place.line, place.column), (place.line, place.column.saturating_add(1)));
        let holds = |it: FunctionId| {
            self.program.functions[it]
                .body
                .as_ref()
                .is_some_and(|it| self.overlaps(it.span, file, start, end))
        };
        self.functions(file, place).min_by_key(|&it| !holds(it))
    }

    fn functions(&self, file: FileId, place: &Place) -> impl Iterator<Item = FunctionId> {
        let line = place.line;
        let holds = move |span| self.overlaps(span, file, (line, 1), (line.saturating_add(1), 1));
        let functions = self.program.functions.iter();
        functions
            .filter(move |(_, it)| it.body.as_ref().is_some_and(|body| holds(body.span)))
            .map(|(id, _)| id)
    }

    pub(crate) fn is_at(&self, point: Point, file: FileId, place: &Place) -> bool {
        let (start, end) = ((place.line, place.column), (place.end_line, place.end_column));
        self.overlaps(point.span(self.program), file, start, end)
    }

    /// A write's span is its target, but tools also place it at the operator, which may be on the next line.
    fn extent(&self, point: Point) -> Span {
        let (span, op) = (point.span(self.program), point.get(self.program).map(|it| &it.op));
        let rest = self.program.sources[span.file].text.get(span.end as usize..).unwrap_or_default();
        let operator = rest.trim_start_matches(|it: char| it.is_whitespace() || "+-*/%&|^<>".contains(it));
        match op {
            Some(Op::Store { .. } | Op::CopyBytes { .. } | Op::ZeroBytes { .. })
                if operator.starts_with('=') =>
            {
                Span { end: span.end + (rest.len() - operator.len()) as u32 + 1, ..span }
            }
            _ => span,
        }
    }

    /// The wanted instructions that overlap the place, or else its line.
    pub(crate) fn instructions(
        &self,
        file: FileId,
        place: &Place,
        is_wanted: impl Fn(Point) -> bool,
    ) -> Vec<Point> {
        let within = |start, end| -> Vec<_> {
            let all = self
                .functions(file, place)
                .flat_map(|function| Point::with_decisions(self.program, function));
            all.filter(|&point| self.overlaps(self.extent(point), file, start, end) && is_wanted(point))
                .collect()
        };
        let exact = within((place.line, place.column), (place.end_line, place.end_column));
        if exact.is_empty() { within((place.line, 1), (place.line.saturating_add(1), 1)) } else { exact }
    }
}

/// Whether the text has this name, and not as a part of a longer one.
pub(crate) fn has_word(text: &str, name: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let mut starts = text.match_indices(name).map(|it| it.0);
    starts.any(|at| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter))
}

/// `# 12 "list.c"` or `#line 12 "list.c"`.
fn marker(line: &str) -> Option<(u32, &str)> {
    let (number, rest) = line.strip_prefix('#')?.trim_start_matches("line").split_once('"')?;
    Some((number.trim().parse().ok()?, rest.split_once('"')?.0))
}
