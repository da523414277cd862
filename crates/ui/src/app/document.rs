//! The files and options that are being edited.

use pathfold_wire::{File, Fix, Merge, Options, Request, View};

use super::player::Arrival;
use super::reports::is_sarif;
use super::{Alarm, App, Effect, Mode, Panel, Reports, options};

const MAX_FILES: usize = 100;
/// Milliseconds after the last keystroke.
const TYPING_PAUSE: u32 = 250;

#[derive(Debug, Default)]
pub struct Document {
    /// Always has a file.
    pub request: Request,
    /// The index of the open tab.
    pub file: usize,
    /// The draft that holds it, once the user has changed its text.
    pub draft: Option<u64>,
    /// Changes when the editor is to forget its undo history.
    pub generation: u32,
    /// Changes when anything but the editor changes the text.
    pub revision: u32,
}

/// What a first visit shows.
pub fn opening_example() -> Request {
    let mut options = Options::default();
    options.merge = Merge::Exit;
    Request::new(vec![File::new("toss.c", include_str!("../../../../www/examples/three-calls.c"))], options)
}

impl App {
    /// Opens another program as a new history entry. The draft stays in the list of drafts.
    pub fn open(&mut self, request: Request, view: View) {
        self.leave_address();
        self.load(request, view);
        self.push_address();
    }

    pub fn open_blank(&mut self) {
        let file = File::new("main.c", "int main(void) {\n    return 0;\n}\n");
        self.open(Request::new(vec![file], opening_example().options), self.view_of_panels());
    }

    /// A view that keeps the panels as they are, for opening another program.
    pub fn view_of_panels(&self) -> View {
        let mut view = View::default();
        view.panels = self.panels.iter().map(|panel| panel.name().to_owned()).collect();
        view
    }

    pub(super) fn load(&mut self, mut request: Request, view: View) {
        self.limit_files(&mut request.files);
        if request.files.is_empty() {
            request.files.push(File::new("main.c", ""));
        }
        request.files.iter_mut().for_each(tidy);
        options::clamp(&mut request.options);
        self.document = Document {
            file: (view.file as usize).min(request.files.len() - 1),
            draft: self.drafts.holding(&request.files),
            generation: self.document.generation + 1,
            revision: 0,
            request,
        };
        self.panels = Panel::ALL
            .into_iter()
            .filter(|panel| view.panels.iter().any(|name| name == panel.name()))
            .collect();
        self.reports = Reports::new(&view);
        (self.lesson, self.menu, self.mode) = (view.lesson, None, Mode::Watch);
        self.expect_run(view.step.map_or(Arrival::Play, |step| Arrival::At(step, view.whole_tree)));
        self.analyse();
    }

    /// The editor's text has changed. A new program, pasted over the old one, plays from its start.
    pub fn edit(&mut self, file: usize, text: String, is_new_program: bool) {
        let Some(edited) = self.document.request.files.get_mut(file) else { return };
        edited.text = text;
        self.document.file = file;
        self.save_draft();
        self.expect_run(if is_new_program { Arrival::Play } else { Arrival::End });
        self.effects.push(Effect::Alarm(Alarm::Analyse, if is_new_program { 0 } else { TYPING_PAUSE }));
    }

    pub fn select_file(&mut self, index: usize) {
        self.pause();
        self.document.file = index.min(self.document.request.files.len() - 1);
    }

    /// Files from the user's disk.
    pub fn add_files(&mut self, files: Vec<File>) {
        let (sarif, sources): (Vec<_>, Vec<_>) = files.into_iter().partition(is_sarif);
        if !sources.is_empty() {
            self.add_sources(sources);
        }
        if !sarif.is_empty() {
            self.open_reports(self.document.request.clone(), sarif);
        }
    }

    /// They join the open draft if they have no `main` of their own. Otherwise they are a new program.
    fn add_sources(&mut self, mut files: Vec<File>) {
        let mut request = self.document.request.clone();
        let mut view = self.view_of_panels();
        if self.document.draft.is_some() && !files.iter().any(has_main) {
            request.files.retain(|old| files.iter().all(|new| new.name != old.name));
            view.file = request.files.len() as u32;
            request.files.append(&mut files);
        } else {
            (request.files, request.options.entry) = (files, None);
        }
        view.sarif.clone_from(&self.reports.sarif);
        self.open(request, view);
        self.save_draft();
    }

    pub fn new_file(&mut self) {
        let mut files = std::mem::take(&mut self.document.request.files);
        let mut names = (2..).map(|number| format!("file{number}.c"));
        files.extend(
            names.find(|name| files.iter().all(|file| file.name != *name)).map(|name| File::new(name, "")),
        );
        self.limit_files(&mut files);
        self.document.file = files.len() - 1;
        self.document.request.files = files;
        self.files_changed();
    }

    pub fn rename_file(&mut self, name: &str) {
        let (name, document) = (name.trim(), &mut self.document);
        if name.is_empty() || document.request.files[document.file].name == name {
            return;
        } else if document.request.files.iter().any(|file| file.name == name) {
            return self.notify(format!("There is a file named {name} already."));
        }
        document.request.files[document.file].name = name.to_owned();
        self.files_changed();
    }

    /// The program without that file is a new history entry and a new draft, so the file's text is not lost.
    pub fn close_file(&mut self, index: usize) {
        let mut request = self.document.request.clone();
        if request.files.len() > 1 && index < request.files.len() {
            request.files.remove(index);
            self.open(request, self.view_of_panels());
            self.save_draft();
        }
    }

    pub fn set_options(&mut self, mut options: Options) {
        options::clamp(&mut options);
        if options != self.document.request.options {
            self.document.request.options = options;
            if self.document.draft.is_some() {
                self.save_draft();
            }
            self.rerun();
        }
    }

    pub fn set_merge(&mut self, merge: Merge) {
        let mut options = self.document.request.options.clone();
        options.merge = merge;
        self.set_options(options);
    }

    /// Applies a diagnostic's fix. The editor can undo it.
    pub fn mend(&mut self, fix: &Fix) {
        let mut edits: Vec<_> = fix.edits.iter().collect();
        edits.sort_by_key(|(place, _)| (place.line, place.column));
        for file in &mut self.document.request.files {
            let lines: Vec<_> =
                [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let (mut text, mut done) = (String::new(), 0);
            for (place, replacement) in edits.iter().filter(|(place, _)| place.file == file.name) {
                let start = offset(&file.text, &lines, place.line, place.column).max(done);
                text.extend([&file.text[done..start], replacement]);
                done = offset(&file.text, &lines, place.end_line, place.end_column).max(start);
            }
            file.text = text + &file.text[done..];
        }
        self.files_changed();
    }

    fn files_changed(&mut self) {
        self.document.revision += 1;
        self.save_draft();
        self.rerun();
    }

    fn limit_files(&mut self, files: &mut Vec<File>) {
        if files.len() > MAX_FILES {
            files.truncate(MAX_FILES);
            self.notify(format!("The page holds at most {MAX_FILES} files. The others are left out."));
        }
    }
}

/// The editor knows one kind of line end, and places must mean the same to it as to the compiler.
fn tidy(file: &mut File) {
    file.text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
}

fn has_main(file: &File) -> bool {
    let text = &file.text;
    text.match_indices("main").any(|(at, name)| {
        text[at + name.len()..].trim_start().starts_with('(')
            && !text[..at].ends_with(|before: char| before.is_alphanumeric() || before == '_')
    })
}

/// The byte offset of a line and column, given the offsets at which lines start.
fn offset(text: &str, lines: &[usize], line: u32, column: u32) -> usize {
    let Some(&start) = lines.get(line.saturating_sub(1) as usize) else { return text.len() };
    let characters = text[start..].chars().take(column.saturating_sub(1) as usize);
    start + characters.take_while(|&character| character != '\n').map(char::len_utf8).sum::<usize>()
}
