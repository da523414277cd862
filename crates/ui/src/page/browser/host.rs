//! What `www/src/host.ts` offers. Callbacks are made once and live as long as the page.

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlCanvasElement};

#[wasm_bindgen(raw_module = "pathfold-host")]
extern "C" {
    pub(crate) type Engine;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new(
        on_reply: JsValue,
        on_crash: JsValue,
        on_z3_download: JsValue,
        on_z3_failure: JsValue,
    ) -> Engine;
    #[wasm_bindgen(method)]
    pub(crate) fn send(this: &Engine, command: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn end(this: &Engine);

    pub(crate) type Layouter;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new(on_layout: JsValue) -> Layouter;
    #[wasm_bindgen(method)]
    pub(crate) fn send(this: &Layouter, shape: &str);

    pub(crate) type Editor;
    #[wasm_bindgen(constructor)]
    pub(crate) fn new(
        parent: &Element,
        name: &str,
        on_edit: JsValue,
        on_hover: JsValue,
        on_cursor: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    pub(crate) fn show(this: &Editor, generation: u32, file: usize, text: &str);
    #[wasm_bindgen(method)]
    pub(crate) fn clear(this: &Editor);
    #[wasm_bindgen(method)]
    pub(crate) fn mark(this: &Editor, marks: &str);
    #[wasm_bindgen(method, js_name = goTo)]
    pub(crate) fn go_to(this: &Editor, line: u32, column: u32);

    #[wasm_bindgen(js_name = watchStage)]
    pub(crate) fn watch_stage(canvas: &HtmlCanvasElement, on_gesture: JsValue);
    #[wasm_bindgen(js_name = showTip)]
    pub(crate) fn show_tip(canvas: &HtmlCanvasElement, text: &str, x: f64, y: f64);

    #[wasm_bindgen(js_name = watchSplitter)]
    pub(crate) fn watch_splitter();

    #[wasm_bindgen(js_name = watchFiles)]
    pub(crate) fn watch_files(on_files: JsValue, on_reference: JsValue, on_failure: JsValue);
    #[wasm_bindgen(js_name = pickFiles)]
    pub(crate) fn pick_files();

    #[wasm_bindgen(js_name = saveText)]
    pub(crate) fn save_text(name: &str, text: &str);
    #[wasm_bindgen(js_name = saveBytes)]
    pub(crate) fn save_bytes(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = saveAsPng)]
    pub(crate) fn save_as_png(name: &str, svg: &str, on_failure: JsValue);
    pub(crate) fn colour(property: &str) -> String;

    #[wasm_bindgen(js_name = fetchCourse)]
    pub(crate) fn fetch_course(on_text: JsValue);
    #[wasm_bindgen(js_name = copyText)]
    pub(crate) fn copy_text(text: &str, on_failure: JsValue);
    #[wasm_bindgen(js_name = applySettings)]
    pub(crate) fn apply_settings(theme: &str, projector: bool);
    pub(crate) fn decorate();
    pub(crate) fn reveal();
}
