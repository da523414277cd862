//! The files and options that are being edited.

use pathfold_wire::{File, Fix, Merge, Options, Place, Request, Stage, View};
use rustc_hash::FxHashSet;

use super::pairing::tidy_pairing;
use super::player::Arrival;
use super::{Alarm, App, Attempt, Effect, Mode, Panel, Reports, options};

const NEW_FILE: &str = "main.c";
const MAX_FILES: usize = 100;
/// Milliseconds after the last keystroke.
pub(super) const TYPING_PAUSE: u32 = 250;
/// In bytes, of a text that one edit throws away.
const SHORTEST_WORTH_KEEPING: usize = 20;

#[derive(Debug, Default)]
pub struct Document {
    /// Always has a file.
    pub request: Request,
    /// The index of the open tab.
    pub file: usize,
    /// The draft that holds it, once the user has changed its text.
    pub draft: Option<u64>,
    /// Whether it is the user's own work, even if another tab has taken its draft elsewhere.
    pub(super) is_own: bool,
    /// Changes when the editor is to forget its undo history.
    pub generation: u32,
    /// Changes when anything but the editor changes the text.
    pub revision: u32,
    /// Changes with the text of an exercise's task, which starts no run.
    pub(super) task_revision: u32,
    /// Where the editor is to put its cursor, and a number that changes with each such wish.
    pub cursor: (Place, u32),
    /// Whether the user has chosen the merge mode, rather than an example or a link.
    is_merge_chosen: bool,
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
        let file = File::new(NEW_FILE, "int main(void) {\n    return 0;\n}\n");
        self.open(Request::new(vec![file], Options::default()), self.view_of_panels());
    }

    /// A view that keeps the panels as they are, for opening another program.
    pub fn view_of_panels(&self) -> View {
        let mut view = View::default();
        view.panels = self.panels.iter().map(|panel| panel.name().to_owned()).collect();
        view
    }

    pub(super) fn load(&mut self, mut request: Request, mut view: View) {
        self.limit_files(&mut request.files);
        if request.files.is_empty() {
            request.files.push(File::new(NEW_FILE, ""));
        }
        request.files.iter_mut().for_each(tidy);
        options::clamp(&mut request.options);
        tidy_pairing(&mut request);
        let draft = self.drafts.holding(&request);
        self.document = Document {
            file: (view.file as usize).min(request.files.len() - 1),
            draft,
            is_own: draft.is_some(),
            generation: self.document.generation + 1,
            request,
            ..Document::default()
        };
        self.panels = Panel::ALL
            .into_iter()
            .filter(|panel| view.panels.iter().any(|name| name == panel.name()))
            .collect();
        self.close_other_panels();
        (self.reports, self.findings) = (Reports::new(&view), Default::default());
        self.inspector.attempt = Attempt::new(view.tried.take().unwrap_or_default());
        (self.lesson, self.menu, self.mode) = (view.lesson.take(), None, Mode::named(view.mode.as_deref()));
        self.stage = view.stage.or(view.step.as_ref().map(|_| Stage::Full));
        self.stop_typing();
        self.expect_run(match view {
            View { step: Some(_), .. } => Arrival::At(Box::new(view)),
            View { at_end: true, .. } => Arrival::End,
            _ if self.pairing().is_some() => Arrival::End,
            _ => Arrival::Play,
        });
        self.analyse();
    }

    /// The editor's text has changed. A new program, pasted over the old one, plays from its start.
    pub fn edit(&mut self, file: usize, text: String, is_new_program: bool) {
        let Some(edited) = self.document.request.files.get_mut(file) else { return };
        let old = std::mem::replace(&mut edited.text, text);
        let (lost, is_drastic) =
            (lost_bytes(&old, &edited.text), is_mostly_lost(&old, &edited.text, is_new_program));
        let is_replaced = is_drastic && lost > SHORTEST_WORTH_KEEPING && !has_most_lines(&edited.text, &old);
        self.reports.note_edit(&edited.name, &old);
        // The old text stays in its draft.
        self.document.draft.take_if(|_| is_drastic);
        // A comparison's options belong to its reference.
        let is_alone = self.pairing().is_none();
        if is_replaced && is_alone {
            self.leave_program();
        }
        let Request { files, options, .. } = &mut self.document.request;
        options.entry.take_if(|name| {
            is_alone && mentions(&old, name) && !files.iter().any(|file| mentions(&file.text, name))
        });
        self.document.file = file;
        self.save_draft();
        self.expect_run(if is_new_program && is_alone { Arrival::Play } else { Arrival::End });
        self.effects.push(Effect::Alarm(Alarm::Analyse, if is_new_program { 0 } else { TYPING_PAUSE }));
    }

    /// What belonged to the old program does not carry over.
    fn leave_program(&mut self) {
        self.stage = None;
        let document = &mut self.document;
        if let [only] = &mut document.request.files[..] {
            if !document.is_own {
                only.name = NEW_FILE.into();
            }
            let options = &mut document.request.options;
            (options.entry, options.seed) = (None, None);
            if !document.is_merge_chosen {
                options.merge = Options::default().merge;
            }
            (self.reports, self.inspector.attempt) = (Reports::new(&View::default()), Attempt::default());
        }
    }

    pub fn select_file(&mut self, index: usize) {
        self.pause();
        self.document.file = index.min(self.document.request.files.len() - 1);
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
        if document.request.files[document.file].name == name {
            return;
        } else if name.is_empty() {
            return self.refuse("A file needs a name.".into());
        } else if document
            .request
            .files
            .iter()
            .chain(document.request.pairing.iter().flat_map(|it| it.reference.first()))
            .any(|file| file.name == name)
        {
            return self.refuse(format!("There is a file named {name} already."));
        }
        let old = std::mem::replace(&mut document.request.files[document.file].name, name.to_owned());
        self.reports.note_renaming(&old, name);
        self.files_changed();
    }

    /// The program without that file is a new history entry and a new draft, so the file's text is not lost.
    pub fn close_file(&mut self, index: usize) {
        let mut request = self.document.request.clone();
        if request.files.len() > 1 && index < request.files.len() {
            request.files.remove(index);
            request.options.entry.take_if(|name| {
                request.pairing.is_none() && !request.files.iter().any(|file| mentions(&file.text, name))
            });
            self.open(request, self.view_of_reports());
            self.save_draft();
        }
    }

    pub fn set_options(&mut self, mut options: Options) {
        options::clamp(&mut options);
        if options != self.document.request.options {
            self.document.is_merge_chosen |= options.merge != self.document.request.options.merge;
            self.document.request.options = options;
            if self.document.is_own {
                self.save_draft();
            }
            self.rerun();
        }
    }

    pub fn set_merge(&mut self, merge: Merge) {
        let mut options = self.document.request.options.clone();
        (options.merge, self.document.is_merge_chosen) = (merge, true);
        self.set_options(options);
    }

    /// Applies a diagnostic's fix. The editor can undo it.
    pub fn mend(&mut self, fix: &Fix) {
        let mut edits: Vec<_> = fix.edits.iter().collect();
        edits.sort_by_key(|(place, _)| (place.line, place.column));
        let Request { files, pairing, .. } = &mut self.document.request;
        for file in files.iter_mut().chain(pairing.iter_mut().flat_map(|it| it.reference.first_mut())) {
            let lines: Vec<_> =
                [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let (mut text, mut done) = (String::new(), 0);
            for (place, replacement) in edits.iter().filter(|(place, _)| place.file == file.name) {
                let start = offset(&file.text, &lines, place.line, place.column).max(done);
                text.extend([&file.text[done..start], replacement]);
                done = offset(&file.text, &lines, place.end_line, place.end_column).max(start);
            }
            self.reports.note_edit(&file.name, &file.text);
            file.text = text + &file.text[done..];
        }
        self.files_changed();
    }

    /// Puts the editor's cursor there, as for a place in a text that does not compile.
    pub fn go_to(&mut self, place: &Place) {
        self.select_place(place);
        if self.document.request.files[self.document.file].name == place.file || self.is_in_reference(place) {
            self.document.cursor = (place.clone(), self.document.cursor.1 + 1);
        }
    }

    fn files_changed(&mut self) {
        tidy_pairing(&mut self.document.request);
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
pub(super) fn tidy(file: &mut File) {
    file.text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
}

/// Whether a text is another version of the old one. Programs that have nothing to do with each other share headers.
fn has_most_lines(new: &str, old: &str) -> bool {
    let lines: FxHashSet<_> = new.lines().map(str::trim).collect();
    let own = || old.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    2 * own().filter(|line| lines.contains(line)).map(str::len).sum::<usize>() > own().map(str::len).sum()
}

/// Whether an edit throws so much away that the old text is to keep its draft.
pub(super) fn is_mostly_lost(old: &str, new: &str, is_new_program: bool) -> bool {
    let lost = lost_bytes(old, new);
    lost > 0 && is_new_program || lost > SHORTEST_WORTH_KEEPING.max(old.len() / 2)
}

/// How much of the old text lies between the first change and the last.
fn lost_bytes(old: &str, new: &str) -> usize {
    let same = |(a, b): &(u8, u8)| a == b;
    let start = old.bytes().zip(new.bytes()).take_while(same).count();
    let end = old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev()).take_while(same).count();
    old.len() - start - end
}

/// The byte offset of a line and column, given the offsets at which lines start.
fn offset(text: &str, lines: &[usize], line: u32, column: u32) -> usize {
    let Some(&start) = lines.get(line.saturating_sub(1) as usize) else { return text.len() };
    let characters = text[start..].chars().take(column.saturating_sub(1) as usize);
    start + characters.take_while(|&character| character != '\n').map(char::len_utf8).sum::<usize>()
}
