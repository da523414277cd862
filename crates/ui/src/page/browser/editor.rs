//! Keeps CodeMirror and the app in step.

use pathfold_ui::app::App;
use wasm_bindgen::prelude::*;
use yew::NodeRef;

use super::host;
use crate::root::Handle;

pub(super) struct EditorPane {
    editor: host::Editor,
    /// The generation, revision and file of the text that the editor has.
    text: Option<(u32, u32, usize)>,
    marks: String,
    /// The number of the last wish for the cursor.
    cursor: u32,
}

impl EditorPane {
    pub(super) fn new(parent: &NodeRef, handle: &Handle) -> Self {
        let writer = handle.clone();
        let on_edit = Closure::<dyn Fn(usize, String, bool)>::new(move |file, text, is_new_program| {
            writer.change(move |app| app.edit(file, text, is_new_program));
        });
        let on_hover = on_place(handle, |app, line, column| app.hover = app.pointer_in_editor(line, column));
        let on_cursor =
            on_place(handle, |app, line, column| app.selection = app.pointer_in_editor(line, column));
        let parent = parent.cast().expect("the source pane is always there");
        let editor = host::Editor::new(&parent, on_edit.into_js_value(), on_hover, on_cursor);
        Self { editor, text: None, marks: String::new(), cursor: 0 }
    }

    pub(super) fn show(&mut self, app: &App) {
        let (document, file) = (&app.document, app.shown_file());
        let text = Some((document.generation, document.revision, file));
        if self.text != text {
            (self.text, self.marks) = (text, String::new());
            self.editor.show(document.generation, file, &document.request.files[file].text);
        }
        let marks = serde_json::to_string(&app.editor_marks()).unwrap_or_default();
        if self.marks != marks {
            self.editor.mark(&marks);
            self.marks = marks;
        }
        let (place, wish) = &document.cursor;
        if std::mem::replace(&mut self.cursor, *wish) != *wish && place.line > 0 {
            self.editor.go_to(place.line, place.column);
        }
    }
}

fn on_place(handle: &Handle, change: fn(&mut App, u32, u32)) -> JsValue {
    let handle = handle.clone();
    Closure::<dyn Fn(u32, u32)>::new(move |line, column| handle.change(move |app| change(app, line, column)))
        .into_js_value()
}
