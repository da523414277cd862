//! Hands files to the user.

use pathfold_ui::app::Content;
use pathfold_ui::picture::Ink;
use wasm_bindgen::JsValue;

use super::host;

pub(super) fn save(name: &str, content: &Content, on_failure: JsValue) {
    match content {
        Content::Text(text) => host::save_text(name, text),
        Content::Bytes(bytes) => host::save_bytes(name, bytes),
        Content::Svg(drawing) => host::save_text(name, &drawing.svg(&colours())),
        Content::Png(drawing) => host::save_as_png(name, &drawing.svg(&colours()), on_failure),
    }
}

/// Those of the current theme.
fn colours() -> Vec<String> {
    Ink::ALL.iter().map(|(_, property)| host::colour(property)).collect()
}
