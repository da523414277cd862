//! Keeps CodeMirror and the app in step.

use pathfold_ui::app::{App, Pointer};
use pathfold_wire::File;
use wasm_bindgen::prelude::*;
use yew::NodeRef;

use super::host;
use crate::root::Handle;

/// Whose text an editor has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Program,
    Reference,
}

pub(super) struct EditorPane {
    editor: host::Editor,
    role: Role,
    /// The generation, revision and file of the text that the editor has.
    text: Option<(u32, u32, usize)>,
    marks: String,
    /// The number of the last wish for the cursor.
    cursor: u32,
}

impl Role {
    /// With its index.
    fn file(self, app: &App) -> Option<(usize, &File)> {
        match self {
            Self::Program => Some((app.shown_file(), &app.document.request.files[app.shown_file()])),
            Self::Reference => Some((0, app.shown_reference()?)),
        }
    }
}

impl EditorPane {
    pub(super) fn new(parent: &NodeRef, role: Role, handle: &Handle) -> Self {
        let writer = handle.clone();
        let on_edit = Closure::<dyn Fn(usize, String, bool)>::new(move |file, text, is_new_program| {
            writer.change(move |app| match role {
                Role::Program => app.edit(file, text, is_new_program),
                Role::Reference => app.edit_reference(text, is_new_program),
            });
        });
        let on_hover = on_place(handle, role, |app, pointer| app.hover = pointer);
        let on_cursor = on_place(handle, role, |app, pointer| app.selection = pointer);
        let parent = parent.cast().expect("both editors' panes are always there");
        let name = if role == Role::Program { "C source" } else { "The reference’s C source" };
        let editor = host::Editor::new(&parent, name, on_edit.into_js_value(), on_hover, on_cursor);
        Self { editor, role, text: None, marks: String::new(), cursor: 0 }
    }

    pub(super) fn show(&mut self, app: &App) {
        let document = &app.document;
        let Some((index, file)) = self.role.file(app) else {
            if self.text.take().is_some() {
                self.editor.clear();
            }
            return;
        };
        let text = Some((document.generation, document.revision, index));
        if self.text != text {
            (self.text, self.marks) = (text, String::new());
            self.editor.show(document.generation, index, &file.text);
        }
        let marks = serde_json::to_string(&app.editor_marks(&file.name)).unwrap_or_default();
        if self.marks != marks {
            self.editor.mark(&marks);
            self.marks = marks;
        }
        let (place, wish) = &document.cursor;
        if std::mem::replace(&mut self.cursor, *wish) != *wish && place.line > 0 && place.file == file.name {
            self.editor.go_to(place.line, place.column);
        }
    }
}

fn on_place(handle: &Handle, role: Role, change: fn(&mut App, Option<Pointer>)) -> JsValue {
    let handle = handle.clone();
    let point = move |line, column| {
        handle.change(move |app| {
            let pointer =
                role.file(app).and_then(|(_, file)| app.pointer_in_editor(&file.name, line, column));
            change(app, pointer);
        });
    };
    Closure::<dyn Fn(u32, u32)>::new(point).into_js_value()
}
