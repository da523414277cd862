//! Carries out the app's effects, and reports what comes of them.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use pathfold_ui::app::{Alarm, App, Effect, Status};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use super::{address, host, keys, saving, window};
use crate::root::Handle;

pub(crate) struct Services {
    handle: Handle,
    engine: host::Engine,
    counter: host::Engine,
    layouter: host::Layouter,
    /// Dropping a timeout cancels it.
    alarms: FxHashMap<Alarm, Timeout>,
}

impl Services {
    pub(crate) fn new(handle: &Handle) -> Self {
        let engine = host::Engine::new(
            on_text(handle, |app, json| match serde_json::from_str(json) {
                Ok(reply) => app.receive(reply),
                Err(error) => app.worker_crashed(&error.to_string()),
            }),
            on_text(handle, App::worker_crashed),
            on_text(handle, |app, percent| app.analysis.z3_download = percent.parse().ok()),
            on_text(handle, App::z3_failed),
        );
        let counter = host::Engine::new(
            on_text(handle, |app, json| match serde_json::from_str(json) {
                Ok(reply) => app.counted(reply),
                Err(_) => app.counter_crashed(),
            }),
            on_text(handle, |app, _| app.counter_crashed()),
            on_text(handle, |_, _| {}),
            on_text(handle, App::z3_failed),
        );
        let layouter =
            host::Layouter::new(on_text(handle, |app, json| app.laid_out(serde_json::from_str(json).ok())));
        host::watch_files(
            on_text(handle, |app, json| app.add_files(serde_json::from_str(json).unwrap_or_default())),
            on_text(handle, |app, json| {
                app.drop_on_reference(serde_json::from_str(json).unwrap_or_default())
            }),
            on_text(handle, |app, why| app.refuse(why.to_owned())),
        );
        listen(handle);
        Self { handle: handle.clone(), engine, counter, layouter, alarms: FxHashMap::default() }
    }

    pub(crate) fn settle(&mut self, app: &mut App) {
        // An old verdict goes at once. A new one waits until the page shows it.
        if app.analysis.status == Status::Running {
            super::publish(app);
        }
        for effect in app.settle() {
            match effect {
                Effect::Send(command) => {
                    self.engine.send(&serde_json::to_string(&command).unwrap_or_default())
                }
                Effect::EndWorker => self.engine.end(),
                Effect::Count(command) => {
                    self.counter.send(&serde_json::to_string(&command).unwrap_or_default())
                }
                Effect::EndCounter => self.counter.end(),
                Effect::Save(name, content) => {
                    saving::save(&name, &content, on_text(&self.handle, |app, why| app.notify(why)))
                }
                Effect::LayOut(shape) => {
                    self.layouter.send(&serde_json::to_string(&shape).unwrap_or_default())
                }
                Effect::Alarm(alarm, milliseconds) => {
                    let handle = self.handle.clone();
                    self.alarms.insert(
                        alarm,
                        Timeout::new(milliseconds, move || handle.change(move |app| app.ring(alarm))),
                    );
                }
                Effect::Store(key, value) => {
                    store(&key, value.as_deref()).unwrap_or_else(|| app.storing_failed())
                }
                Effect::ReplaceAddress(fragment) => address::set(&fragment, false),
                Effect::DeferAddress(fragment) => address::defer(&fragment),
                Effect::PushAddress(fragment) => address::set(&fragment, !app.environment.is_embedded),
                Effect::FetchCourse => host::fetch_course(on_text(&self.handle, App::receive_course)),
                Effect::Copy(text) => {
                    host::copy_text(&text, on_text(&self.handle, |app, _| app.has_copy_failed = true))
                }
            }
        }
    }
}

fn on_text(handle: &Handle, change: fn(&mut App, &str)) -> JsValue {
    let handle = handle.clone();
    Closure::<dyn Fn(String)>::new(move |text: String| handle.change(move |app| change(app, &text)))
        .into_js_value()
}

fn listen(handle: &Handle) {
    let navigator = handle.clone();
    EventListener::new(&window(), "popstate", move |_| {
        navigator.change(|app| app.navigate(&super::fragment()))
    })
    .forget();
    // A tab that was asleep gets no storage events, but it gets the focus before anything is typed.
    for event in ["storage", "focus", "pageshow"] {
        let reader = handle.clone();
        let reread = |app: &mut App| {
            if super::storage().is_some() && !app.environment.is_embedded {
                app.reread_drafts(&super::stored());
            }
        };
        EventListener::new(&window(), event, move |_| reader.change(reread)).forget();
    }
    let typist = handle.clone();
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&window(), "keydown", options, move |event| {
        keys::press(event.unchecked_ref(), &typist)
    })
    .forget();
}

fn store(key: &str, value: Option<&str>) -> Option<()> {
    let storage = super::storage()?;
    value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)).ok()
}
