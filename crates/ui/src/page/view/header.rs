//! The top line: the name, the verdict, and the way to everything else.

use pathfold_ui::app::{App, Menu, Panel, Status, Tone};
use yew::prelude::*;

use super::icon::{Icon, logo};
use super::{Ui, button, menus, prose};

pub(super) fn header(ui: &Ui) -> Html {
    html! {
        <header class="top">
            <h1 class="brand">{ logo() }<span>{ "Pathfold" }</span></h1>
            { verdict(ui) }
            if ui.app.environment.is_embedded {
                <a class="full-page" href={ui.app.link()} target="_blank" rel="noopener">{ "Open in Pathfold ↗" }</a>
            } else {
                { navigation(ui) }
            }
        </header>
    }
}

fn verdict(ui: &Ui) -> Html {
    let (analysis, headline) = (&ui.app.analysis, ui.app.headline());
    let (tone, icon) = match headline.tone {
        Tone::Busy => ("busy", Icon::Busy),
        Tone::Safe => ("safe", Icon::Tick),
        Tone::Faulty => ("faulty", Icon::Cross),
        Tone::Unknown => ("unknown", Icon::Question),
    };
    let is_running = analysis.status == Status::Running;
    let is_long = headline.detail.len() > 56;
    html! {
        <div class={classes!("verdict", tone)}>
            <p role="status" aria-busy={is_running.to_string()}>
                <span class="badge">{ icon.view() }</span>
                <strong>{ headline.word }</strong>{ " " }
                <span class={classes!("detail", is_long.then_some("long"))}>{ prose(&headline.detail) }</span>
            </p>
            if let Some(percent) = analysis.z3_download {
                <progress max="100" value={percent.to_string()} aria-label="Z3’s download" />
            }
            if is_running {
                { button("outlined", "Stop", ui.on(App::stop)) }
            } else if ui.app.is_worth_repeating() {
                { button("outlined", "Run again", ui.on(App::rerun)) }
            }
        </div>
    }
}

fn navigation(ui: &Ui) -> Html {
    let panels = &ui.app.panels;
    let share = |app: &mut App| {
        app.toggle_menu(Menu::Share);
        if app.menu.is_some() {
            app.pause();
            app.copy(app.link());
        }
    };
    html! {
        <nav aria-label="Main">
            { with_menu(ui, Menu::Lessons, Icon::Book, "Lessons", ui.on(|app| app.toggle_menu(Menu::Lessons))) }
            { with_menu(ui, Menu::Programs, Icon::Folder, "Open", ui.on(|app| app.toggle_menu(Menu::Programs))) }
            { entry(Icon::Panels, "Inspect", ui.app.is_inspecting(), ui.on(App::toggle_drawer)) }
            if ui.app.offers(Panel::Options) {
                { entry(Icon::Sliders, "Options", panels.contains(&Panel::Options), ui.on(|app| app.toggle_panel(Panel::Options))) }
            }
            { with_menu(ui, Menu::Display, Icon::Display, "Present", ui.on(|app| app.toggle_menu(Menu::Display))) }
            { with_menu(ui, Menu::Share, Icon::Link, "Share", ui.on(share)) }
            { menus::popover(ui, Menu::Gallery) }
            { menus::popover(ui, Menu::Exercise) }
            { menus::popover(ui, Menu::Keys) }
        </nav>
    }
}

fn with_menu(ui: &Ui, menu: Menu, icon: Icon, text: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <div class="anchor">{ entry(icon, text, ui.app.menu == Some(menu), onclick) }{ menus::popover(ui, menu) }</div> }
}

fn entry(icon: Icon, text: &'static str, is_open: bool, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button type="button" class="entry" aria-expanded={is_open.to_string()} title={text} {onclick}>
            { icon.view() }<span>{ text }</span>
        </button>
    }
}
