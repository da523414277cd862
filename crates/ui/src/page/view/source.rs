//! The source pane: tabs, the editor, and what was found.

use pathfold_ui::app::App;
use pathfold_wire::File;
use yew::prelude::*;

use super::{Icon, Ui, button, findings, icon_button};

const FILE_NAME: &str = "File name";

pub(super) fn pane(ui: &Ui) -> Html {
    let files = &ui.app.document.request.files;
    html! {
        <section class="pane source" aria-label="Source">
            <div class="pane-head tabs" role="group" aria-label="Files">
                <>{ for files.iter().enumerate().map(|(index, file)| tab(ui, index, file)) }</>
                { icon_button(Icon::Plus, "Add a file", ui.on(App::new_file)) }
            </div>
            <div class="editor" ref={&ui.refs.editor} />
            { findings::list(ui) }
        </section>
    }
}

/// The open tab is also where its file is renamed.
fn tab(ui: &Ui, index: usize, file: &File) -> Html {
    if index != ui.app.shown_file() {
        return button("tab", &file.name, ui.on(move |app| app.select_file(index)));
    }
    let name = ui.app.typed_in(FILE_NAME).unwrap_or(&file.name).to_owned();
    let size = name.chars().count().clamp(4, 40).to_string();
    let (oninput, onchange, onblur) = ui.entering(FILE_NAME, |app, name| app.rename_file(name));
    html! {
        <div class="tab open">
            <input value={name} {size} {oninput} {onchange} {onblur} aria-label={FILE_NAME} spellcheck="false" />
            if ui.app.document.request.files.len() > 1 {
                { icon_button(Icon::Close, "Close this file", ui.on(move |app| app.close_file(index))) }
            }
        </div>
    }
}
