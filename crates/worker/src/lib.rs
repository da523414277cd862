//! The engine, as the page's worker runs it. Internal to Pathfold.
//!
//! `www/src/workers/engine-worker.ts` hands over each command, and asks for work in slices between them.

#![cfg(target_arch = "wasm32")]

mod comparer;
mod host;
mod session;
mod tester;
mod triager;

use pathfold_wire::protocol::{Command, News};
use wasm_bindgen::prelude::*;

use comparer::Comparer;
use session::Session;

pub fn start() {
    std::panic::set_hook(Box::new(|panic| host::crash(&panic.to_string())));
}

/// As the page sends them, for the build's rehearsal in `www/split-engine.js`.
#[wasm_bindgen(js_name = defaultOptions)]
pub fn default_options() -> String {
    serde_json::to_string(&pathfold_wire::Options::default()).expect("options are plain data")
}

#[wasm_bindgen]
pub struct Engine {
    session: Option<Session>,
    /// In place of the session, for a program that has a reference.
    comparer: Option<Comparer>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self { session: None, comparer: None }
    }

    pub fn command(&mut self, json: &str) -> Result<(), JsError> {
        match (serde_json::from_str(json)?, &mut self.session) {
            (Command::Load { run, request, task, stage }, session) => {
                host::reply(run, News::Accepted);
                (*session, self.comparer) = (None, None);
                match &request.pairing {
                    Some(pairing) => self.comparer = Comparer::load(run, &request, pairing, &task),
                    None => *session = Session::load(run, &request, &task, stage),
                }
            }
            (command, _) if let Some(comparer) = &mut self.comparer => comparer.obey(command),
            (Command::Follow(_), _) => {}
            (Command::Show(stage), Some(session)) => session.show(stage),
            (Command::Stop, Some(session)) => session.stop(),
            (Command::Inspect(position), Some(session)) => session.inspect(position),
            (Command::Retrace(route), Some(session)) => session.retrace(route),
            (Command::Try(witness), Some(session)) => session.try_input(&witness),
            (Command::Explain, Some(session)) => session.explain(),
            (Command::Write(writing), Some(session)) => session.write(&writing),
            (Command::Test(findings), Some(session)) => session.test(findings),
            (_, None) => {}
        }
        Ok(())
    }

    /// Returns whether there is more to do right now.
    pub fn work(&mut self) -> bool {
        self.session.as_mut().is_some_and(Session::work) || self.comparer.as_mut().is_some_and(Comparer::work)
    }
}
