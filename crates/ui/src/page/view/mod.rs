//! The page's HTML, as plain functions of the app.

mod contrast;
mod course;
mod exports;
mod findings;
mod header;
mod icon;
mod menus;
mod pairing;
mod panels;
mod pictures;
mod playbar;
mod prompt;
mod source;
mod threads;

use std::rc::Rc;

use pathfold_ui::app::App;
use web_sys::js_sys::Reflect;
use yew::prelude::*;

use crate::root::Handle;
use icon::Icon;

/// What every part of the view is given.
pub(crate) struct Ui<'a> {
    pub(crate) app: &'a App,
    pub(crate) handle: &'a Handle,
    pub(crate) refs: &'a Refs,
}

/// The elements that the editor and the canvases take over.
#[derive(Default)]
pub(crate) struct Refs {
    pub(crate) editor: NodeRef,
    pub(crate) reference: NodeRef,
    pub(crate) graph: NodeRef,
    pub(crate) tree: NodeRef,
}

pub(crate) fn page(ui: &Ui) -> Html {
    let app = ui.app;
    let is_stale = !app.is_current();
    html! {
        <div class={classes!("page", app.environment.is_embedded.then_some("embedded"), is_stale.then_some("stale"))}>
            { header::header(ui) }
            <div class="notices" role="alert">{ for app.notices.iter().map(|message| notice(ui, message)) }</div>
            <main class="panes">
                { course::lesson(ui) }
                { pairing::task(ui) }
                { pairing::reference(ui) }
                { source::pane(ui) }
                { contrast::pane(ui) }
                <div class="splitter" role="separator" aria-orientation="vertical" aria-label="Width of the source" aria-valuenow="33" tabindex="0" />
                { pictures::graph_pane(ui) }
                { pictures::tree_pane(ui) }
                { panels::drawer(ui) }
            </main>
            { playbar::playbar(ui) }
        </div>
    }
}

fn notice(ui: &Ui, message: &str) -> Html {
    let dismissed = message.to_owned();
    html! {
        <div class="notice">
            <p>{ message }</p>
            { icon_button(Icon::Close, "Dismiss", ui.on(move |app| app.dismiss(&dismissed))) }
        </div>
    }
}

impl Ui<'_> {
    /// A handler that changes the app, whatever the event.
    fn on<E: 'static>(&self, change: impl Fn(&mut App) + 'static) -> Callback<E> {
        self.handler(Rc::new(change))
    }

    /// Apart from `on`, so that the code is not made anew for each closure.
    fn handler<E: 'static>(&self, change: Rc<dyn Fn(&mut App)>) -> Callback<E> {
        let handle = self.handle.clone();
        Callback::from(move |_| {
            let change = change.clone();
            handle.change(move |app| change(app));
        })
    }

    /// A handler that is given the value of the input, text area or select that the event is about.
    fn on_value<E: AsRef<Event> + 'static>(
        &self,
        change: impl Fn(&mut App, String) + 'static,
    ) -> Callback<E> {
        let (handle, change) = (self.handle.clone(), Rc::new(change));
        Callback::from(move |event: E| {
            let value = event
                .as_ref()
                .target()
                .and_then(|target| Reflect::get(&target, &"value".into()).ok()?.as_string());
            let change = change.clone();
            handle.change(move |app| change(app, value.unwrap_or_default()));
        })
    }

    /// The handlers for the input, change and blur of a box whose text counts once it is entered.
    fn entering(
        &self,
        name: impl Into<String>,
        enter: impl Fn(&mut App, &str) + 'static,
    ) -> (Callback<InputEvent>, Callback<Event>, Callback<FocusEvent>) {
        let name = name.into();
        let enter = move |app: &mut App, text: String| {
            app.stop_typing();
            enter(app, &text);
        };
        (
            self.on_value(move |app, text| app.type_in(&name, text)),
            self.on_value(enter),
            self.on(App::stop_typing),
        )
    }
}

fn button(class: &'static str, text: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ text }</button> }
}

/// A button that is either on or off.
fn toggle(text: &str, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" aria-pressed={is_on.to_string()} {onclick}>{ text }</button> }
}

fn icon_button(icon: Icon, label: &str, onclick: Callback<MouseEvent>) -> Html {
    let label = AttrValue::from(label.to_owned());
    html! { <button type="button" class="icon-button" aria-label={label.clone()} title={label} {onclick}>{ icon.view() }</button> }
}

fn hint(text: &str) -> Html {
    html! { <p class="hint">{ prose(text) }</p> }
}

/// A message in which code stands between backticks.
fn prose(text: &str) -> Html {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.split(|character| is_paired && character == '`').enumerate();
    parts
        .map(|(index, part)| {
            if index % 2 == 1 {
                html! { <code>{ part }</code> }
            } else {
                part.into()
            }
        })
        .collect()
}
