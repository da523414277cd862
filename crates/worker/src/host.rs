//! The worker's way to the page, to a clock and to Z3.

use pathfold::{Z3, Z3Backend, Z3Error};
use pathfold_wire::protocol::{News, Reply};
use wasm_bindgen::prelude::*;

pub(crate) fn reply(run: u32, news: News) {
    send_reply(&serde_json::to_string(&Reply { run, news }).expect("replies are plain data"));
}

/// A Z3 that failed in an earlier run gets another chance.
pub(crate) fn z3() -> Z3 {
    forgive_z3();
    Z3::new(WasmZ3)
}

struct WasmZ3;

impl Z3Backend for WasmZ3 {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        let output =
            evaluate(script).map_err(|why| Z3Error::Unavailable(why.as_string().unwrap_or_default()))?;
        output.ok_or(Z3Error::NotReady)
    }
}

#[wasm_bindgen(raw_module = "pathfold-worker-host")]
extern "C" {
    pub(crate) fn crash(message: &str);
    #[wasm_bindgen(js_name = sendReply)]
    fn send_reply(json: &str);
    #[wasm_bindgen(catch)]
    fn evaluate(script: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_name = forgive)]
    fn forgive_z3();
    /// In milliseconds, without those spent waiting for the engine's own code.
    pub(crate) fn now() -> f64;
}
