//! The menus.

use pathfold_ui::app::{App, Draft, Menu, Mode, Theme, opening_example};
use pathfold_ui::run::Stride;
use pathfold_ui::text::capitalized;
use yew::prelude::*;

use super::{Icon, Ui, button, course, exports, hint, icon_button, pairing, toggle};
use crate::browser::{SHORTCUTS, host};

/// Nothing, unless that menu is open.
pub(super) fn popover(ui: &Ui, menu: Menu) -> Html {
    let (label, content) = match menu {
        _ if ui.app.menu != Some(menu) => return Html::default(),
        Menu::Programs => ("Open", programs(ui)),
        Menu::Gallery => ("Gallery", course::gallery_menu(ui)),
        Menu::Exercise => ("Make an exercise", pairing::exercise_menu(ui)),
        Menu::Lessons => ("Lessons", course::lesson_menu(ui)),
        Menu::Display => ("Present", display(ui)),
        Menu::Share => ("Share", share(ui)),
        Menu::Steps => ("Go to", steps(ui)),
        Menu::Keys => ("Keyboard", keys()),
    };
    html! {
        <>
            <div class="backdrop" onclick={ui.on(|app| app.menu = None)} />
            <div class="menu" role="group" aria-label={label}>{ content }</div>
        </>
    }
}

fn programs(ui: &Ui) -> Html {
    let pick = |app: &mut App| {
        app.menu = None;
        host::pick_files();
    };
    let drafts = &ui.app.drafts.list;
    html! {
        <>
            { item("Gallery…", "Faults, puzzles, exercises and the papers’ figures", ui.on(|app| app.toggle_menu(Menu::Gallery))) }
            { item("New program", "", ui.on(App::open_blank)) }
            if ui.app.pairing().is_none() {
                { item("Compare with a reference", "Two programs side by side, or an exercise", ui.on(App::add_reference)) }
            }
            { item("Files from disk…", "or drop them on the page", ui.on(pick)) }
            { item("The opening example", "", ui.on(|app| app.open(opening_example(), app.view_of_panels()))) }
            if !drafts.is_empty() {
                <h2>{ "Your drafts" }</h2>
                <ul class="drafts">{ for drafts.iter().map(|it| draft(ui, it)) }</ul>
            }
            if drafts.iter().any(|draft| draft.deleted.is_some()) {
                { item("Remove deleted drafts for good", "or they go after 30 days", ui.on(|app| app.forget_deleted_drafts(false))) }
            }
            { offline() }
        </>
    }
}

pub(super) fn saved_at(ui: &Ui, draft: &Draft) -> String {
    let saved = web_sys::js_sys::Date::new(&(draft.saved as f64).into());
    draft.time(ui.app.environment.now, -saved.get_timezone_offset() as i64)
}

fn draft(ui: &Ui, draft: &Draft) -> Html {
    let (id, note) = (draft.id, format!("{}, {}", draft.extent(), saved_at(ui, draft)));
    // The row stays, with nothing where the cross was, so that a second click does no harm.
    if draft.deleted.is_some() {
        let restore = ui.on(move |app| app.restore_draft(id));
        return html! { <li class="deleted">{ item(&draft.gist(), "Deleted. Click to restore it.", restore) }</li> };
    }
    html! {
        <li>
            <button type="button" class="item" onclick={ui.on(move |app| app.open_draft(id))}>
                <span>{ draft.gist() }</span>
                { ui.app.drafts.difference(draft).map(|line| html! { <code>{ line }</code> }) }
                <small>{ note }</small>
            </button>
            { icon_button(Icon::Close, "Delete this draft", ui.on(move |app| app.delete_draft(id))) }
        </li>
    }
}

/// The root's `data-offline` decides which half shows.
fn offline() -> Html {
    html! { <p class="hint offline"><span>{ "Not stored for offline use yet" }</span><span>{ "Ready for offline use" }</span></p> }
}

pub(super) fn item(text: &str, note: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="item" {onclick}><span>{ text }</span><small>{ note }</small></button> }
}

fn display(ui: &Ui) -> Html {
    let settings = ui.app.settings;
    let theme = |theme: Theme| {
        toggle(&capitalized(theme.name()), settings.theme == theme, ui.on(move |app| app.set_theme(theme)))
    };
    html! {
        <>
            <h2>{ "In class" }</h2>
            { item("Steer by hand", "Choose the side at each fork", ui.on(|app| app.set_mode(Mode::steer()))) }
            { item("Predict, then reveal", "Is it feasible? Will they merge?", ui.on(|app| app.set_mode(Mode::predict()))) }
            <h2>{ "Display" }</h2>
            <div class="segmented" role="group" aria-label="Theme">{ for Theme::ALL.map(theme) }</div>
            <label class="switch">
                <input type="checkbox" checked={settings.projector} onchange={ui.on(App::toggle_projector)} />
                { "Projector mode: big type" }
            </label>
            { item("Keyboard shortcuts", "", ui.on(|app| app.toggle_menu(Menu::Keys))) }
            <a class="item" href="licenses.txt" target="_blank">{ "Licences" }</a>
            { offline() }
        </>
    }
}

fn share(ui: &Ui) -> Html {
    html! {
        <>
            <h2>{ if ui.app.has_copy_failed { "The browser won’t let the page copy: select the link" } else { "Link copied" } }</h2>
            { hint("It holds the files, the options, this step and the open panels. Nothing is sent to a server.") }
            { copyable(ui, "Link", ui.app.link()) }
            { pairing::share_note(ui) }
            if App::is_too_long(&ui.app.link()) {
                <p class="hint warning" role="alert">{ "This link is too long for some browsers, and for most mail and chat." }</p>
                { item("Save it as a file", "It opens when it is dropped on the page", ui.on(App::save_link)) }
            }
            <h2>{ "For a slide or a course page" }</h2>
            { copyable(ui, "HTML to embed", ui.app.embedding()) }
            { exports::exports(ui) }
        </>
    }
}

pub(super) fn copyable(ui: &Ui, label: &'static str, text: String) -> Html {
    html! {
        <div class="copyable">
            <input readonly=true aria-label={label} value={text.clone()} />
            { button("outlined", "Copy", ui.on(move |app| app.copy(text.clone()))) }
        </div>
    }
}

fn steps(ui: &Ui) -> Html {
    let strides = [
        (Stride::Over, "Step over calls", "Shift →"),
        (Stride::Out, "Step out of this call", "O"),
        (Stride::Fork, "Next fork", "F"),
        (Stride::Merge, "Next merge", "M"),
        (Stride::Finding, "Next fault", "B"),
    ];
    let row = |(stride, text, key): (Stride, &str, &str)| {
        let disabled = ui.app.run.stride(ui.app.player.at, stride, true).is_none();
        let onclick = ui.on(move |app| app.stride(stride, true));
        html! { <button type="button" class="item keyed" {disabled} {onclick}><span>{ text }</span><kbd>{ key }</kbd></button> }
    };
    strides.map(row).into_iter().collect()
}

fn keys() -> Html {
    let row = |(keys, meaning): (&str, &str)| {
        html! { <><dt>{ for keys.split(' ').map(|key| html! { <kbd>{ key }</kbd> }) }</dt><dd>{ meaning }</dd></> }
    };
    html! { <><h2>{ "Keyboard" }</h2><dl class="keys">{ for SHORTCUTS.map(row) }</dl></> }
}
