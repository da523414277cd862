//! The reference beside the program, and the exercise that is made of the two.

use pathfold_wire::{File, Ignore, Merge, Pairing, Place, Request, View, permalink};

use super::document::{TYPING_PAUSE, is_mostly_lost, tidy};
use super::player::Arrival;
use super::{Alarm, App, Draft, Effect, FIELDS, Panel};

const REFERENCE: &str = "reference.c";

impl App {
    pub fn pairing(&self) -> Option<&Pairing> {
        self.document.request.pairing.as_deref()
    }

    /// The pairing, if its reference is out of sight.
    pub fn exercise(&self) -> Option<&Pairing> {
        self.pairing().filter(|it| it.is_exercise())
    }

    /// The file in the second editor.
    pub fn shown_reference(&self) -> Option<&File> {
        self.pairing().filter(|it| !it.is_exercise())?.reference.first()
    }

    pub fn is_in_reference(&self, place: &Place) -> bool {
        self.shown_reference().is_some_and(|file| file.name == place.file)
    }

    /// Most panels are about one program, and those that show conditions would give a reference away.
    pub fn offers(&self, panel: Panel) -> bool {
        match panel {
            _ if self.pairing().is_none() => true,
            Panel::State | Panel::Input | Panel::Outline => true,
            Panel::Path | Panel::Solver | Panel::Log | Panel::Options => self.exercise().is_none(),
            _ => false,
        }
    }

    pub(super) fn close_other_panels(&mut self) {
        self.panels = self.panels.iter().copied().filter(|&panel| self.offers(panel)).collect();
    }

    /// The reference starts as a copy of the open file, and either can then be changed.
    pub fn add_reference(&mut self) {
        let mut request = self.document.request.clone();
        let open = &request.files[self.document.file];
        let copied = request.files.iter().find(|file| open.is_header() && !file.is_header()).unwrap_or(open);
        let reference = vec![File::new(REFERENCE, &copied.text)];
        request.pairing = Some(Box::new(Pairing { reference, ..Pairing::default() }));
        request.options.merge = Merge::None;
        self.open(request, at_end());
    }

    /// The program alone is a new history entry and a new draft, so the reference's text is not lost.
    pub fn close_reference(&mut self) {
        let Request { files, mut options, .. } = self.document.request.clone();
        options.merge = Merge::Values;
        self.open(Request::new(files, options), at_end());
    }

    pub fn edit_reference(&mut self, text: String, is_new_program: bool) {
        let Some(file) = self.document.request.pairing.as_mut().and_then(|it| it.reference.first_mut())
        else {
            return;
        };
        let old = std::mem::replace(&mut file.text, text);
        self.document.draft.take_if(|_| is_mostly_lost(&old, &file.text, is_new_program));
        self.compare_after_pause();
    }

    /// Files that were dropped on the reference's editor. The first C file takes its place.
    pub fn drop_on_reference(&mut self, mut files: Vec<File>) {
        let is_c = |file: &File| file.name.to_lowercase().ends_with(".c");
        if let Some(index) = files.iter().position(is_c).filter(|_| self.shown_reference().is_some()) {
            let mut request = self.document.request.clone();
            request.pairing.iter_mut().for_each(|it| it.reference[0] = files.remove(index));
            self.open(request, at_end());
            self.save_draft();
        }
        self.add_files(files);
    }

    fn compare_after_pause(&mut self) {
        self.save_draft();
        self.expect_run(Arrival::End);
        self.effects.push(Effect::Alarm(Alarm::Analyse, TYPING_PAUSE));
    }

    pub fn toggle_ignore(&mut self, what: Ignore) {
        let Some(pairing) = &mut self.document.request.pairing else { return };
        let is_ignored = |it: &Ignore| pairing.ignore.contains(it) != (*it == what);
        pairing.ignore = Ignore::ALL.iter().copied().filter(is_ignored).collect();
        if self.document.is_own {
            self.save_draft();
        }
        self.rerun();
    }

    /// The reference's functions, other than `main`, and the one that is chosen even if it is gone.
    pub fn comparable_functions(&self) -> Vec<&str> {
        let outline = &self.run.outline;
        let own = outline.functions.iter().take(outline.reference.map_or(0, |it| it.functions as usize));
        let mut names: Vec<_> =
            own.filter(|it| !it.nodes.is_empty() && it.name != "main").map(|it| &*it.name).collect();
        let chosen = self.document.request.options.entry.as_deref();
        names.extend(chosen.filter(|name| !names.contains(name)));
        names
    }

    /// Without a name, the whole programs.
    pub fn compare_function(&mut self, name: &str) {
        let mut options = self.document.request.options.clone();
        options.entry = Some(name.to_owned()).filter(|name| !name.is_empty());
        self.set_options(options);
    }

    pub fn type_task(&mut self, text: String) {
        let Some(pairing) = &mut self.document.request.pairing else { return };
        self.document.draft.take_if(|_| is_mostly_lost(&pairing.task, &text, false));
        pairing.task = text;
        self.document.task_revision += 1;
        self.save_draft();
    }

    /// They count as they are typed, so that the link beside them is never behind.
    pub fn type_preconditions(&mut self, text: String) {
        let (options, field) =
            (&mut self.document.request.options, FIELDS.iter().find(|it| it.key == "assume"));
        let Some((field, changed)) = field.and_then(|it| Some((it, it.set(options, &text)?))) else { return };
        *options = changed;
        self.type_in(field.key, text);
        self.compare_after_pause();
    }

    /// The open comparison as a student gets it, with the program as it is now to start from.
    fn as_exercise(&self) -> Request {
        let mut request = self.document.request.clone();
        request.pairing.iter_mut().for_each(|it| it.start.clone_from(&request.files));
        request
    }

    pub fn exercise_link(&self) -> String {
        format!("{}{}", self.environment.base, permalink::encode(&self.as_exercise(), &View::default()))
    }

    pub fn preview_exercise(&mut self) {
        self.save_draft();
        self.open(self.as_exercise(), View::default());
    }

    pub fn is_attempted(&self) -> bool {
        self.exercise().is_some_and(|it| it.start != self.document.request.files)
    }

    /// The attempt stays among the drafts.
    pub fn start_again(&mut self) {
        let Some(start) = self.exercise().map(|it| it.start.clone()) else { return };
        let mut request = self.document.request.clone();
        request.files = start;
        self.open(request, View::default());
    }

    /// The student's latest work on an exercise that is open at its start.
    pub fn earlier_attempt(&self) -> Option<&Draft> {
        let (open, _) = (&self.document.request, self.exercise().filter(|_| !self.is_attempted())?);
        self.drafts.kept().find(|it| it.request.pairing == open.pairing && it.request.files != open.files)
    }
}

fn at_end() -> View {
    let mut view = View::default();
    view.at_end = true;
    view
}

/// Only a place's file says which program it is in, so the reference needs a name of its own.
pub(super) fn tidy_pairing(request: &mut Request) {
    let Some(pairing) = &mut request.pairing else { return };
    if pairing.reference.is_empty() {
        pairing.reference.push(File::new(REFERENCE, ""));
    }
    pairing.reference.iter_mut().chain(&mut pairing.start).for_each(tidy);
    let name = &mut pairing.reference[0].name;
    while request.files.iter().any(|file| file.name == *name) {
        name.insert_str(name.rfind('/').map_or(0, |slash| slash + 1), "reference-");
    }
}

#[cfg(test)]
mod tests;
