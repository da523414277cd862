//! The reference's editor, the settings of a comparison, and both ends of an exercise.

use pathfold_ui::app::{App, Menu, Status};
use pathfold_wire::{Ignore, Likeness, Pairing};
use yew::prelude::*;

use super::menus::{copyable, item, saved_at};
use super::{Icon, Ui, button, hint, icon_button, prose, toggle};

/// It is always there, so that the editor keeps its element.
pub(super) fn reference(ui: &Ui) -> Html {
    let file = ui.app.shown_reference();
    html! {
        <section class="pane reference" aria-label="Reference" hidden={file.is_none()}>
            if let Some(file) = file {
                <div class="pane-head">
                    <h2>{ "Reference" }</h2><code class="function">{ &file.name }</code>
                    { icon_button(Icon::Close, "Close the reference", ui.on(App::close_reference)) }
                </div>
            }
            <div class={file.map(|_| "editor")} ref={&ui.refs.reference} />
        </section>
    }
}

/// A student can't change them.
pub(super) fn settings(ui: &Ui) -> Html {
    let Some(pairing) = ui.app.pairing().filter(|it| !it.is_exercise()) else { return Html::default() };
    let chosen = ui.app.document.request.options.entry.clone().unwrap_or_default();
    let option = |name: &str, text: &str| html! { <option value={name.to_owned()} selected={name == chosen}>{ text }</option> };
    let functions = ui.app.comparable_functions();
    let has_main = ui.app.run.outline.functions.iter().any(|it| it.name == "main");
    let ignore = |&what: &Ignore| {
        toggle(ignored(what), pairing.ignore.contains(&what), ui.on(move |app| app.toggle_ignore(what)))
    };
    html! {
        <div class="settings">
            if functions.len() + usize::from(has_main) > 1 || !chosen.is_empty() {
                <select aria-label="What to compare" ~value={chosen.clone()} onchange={ui.on_value(|app, name| app.compare_function(&name))}>
                    { option("", if has_main { "Whole programs" } else { "The outermost function" }) }
                    { for functions.iter().map(|name| option(name, &format!("{name}()"))) }
                </select>
            }
            <div class="merging">
                <span id="ignoring">{ "Ignore" }</span>
                <div class="segmented" role="group" aria-labelledby="ignoring">{ for Ignore::ALL.iter().map(ignore) }</div>
            </div>
            { button("outlined", "Make an exercise", ui.on(|app| app.toggle_menu(Menu::Exercise))) }
        </div>
    }
}

fn ignored(what: Ignore) -> &'static str {
    match what {
        Ignore::Whitespace => "Whitespace",
        Ignore::Case => "Case",
        _ => "Text",
    }
}

pub(super) fn exercise_menu(ui: &Ui) -> Html {
    let app = ui.app;
    let Some(pairing) = app.pairing() else { return Html::default() };
    let assumed = app.document.request.options.assume.join("\n");
    let warning = match app.likeness().map(|it| it.verdict) {
        Some(Likeness::Same) => "The starting program is a solution already.",
        _ if app.analysis.status == Status::Rejected => {
            "There are errors. Students can mend only those in the starting program."
        }
        _ => "",
    };
    let link = app.exercise_link();
    html! {
        <div class="setting">
            <h2>{ "Make an exercise" }</h2>
            <label>
                { "Task" }
                <textarea rows="5" value={pairing.task.clone()} placeholder="Read three numbers, and print the largest."
                    oninput={ui.on_value(App::type_task)} />
            </label>
            <label>
                { "Preconditions" }<small>{ "C over the reference’s variables, one on each line. Students see them." }</small>
                <textarea rows="2" class="code" value={app.typed_in("assume").unwrap_or(&assumed).to_owned()} placeholder="n >= 1 && n <= 100"
                    spellcheck="false" oninput={ui.on_value(App::type_preconditions)} onblur={ui.on(App::stop_typing)} />
            </label>
            <p class="hint warning" role="status">{ warning }</p>
            { App::is_too_long(&link).then(|| hint("This link is too long for some browsers, and for most mail and chat.")) }
            <h3>{ "Link for students" }</h3>
            { copyable(ui, "Link for students", link) }
            { app.has_copy_failed.then(|| hint("The browser won’t let the page copy: select the link.")) }
            { hint("Students start from the program as it is now. The page keeps the reference out of their sight, but a link can’t keep it secret: whoever unpacks the link can read it.") }
            { item("Open it as a student", "Back returns here", ui.on(App::preview_exercise)) }
        </div>
    }
}

pub(super) fn task(ui: &Ui) -> Html {
    let Some(exercise) = ui.app.exercise() else { return Html::default() };
    let resume = ui.app.earlier_attempt().map(|draft| {
        let id = draft.id;
        button(
            "primary",
            &format!("Go on with your attempt of {}", saved_at(ui, draft)),
            ui.on(move |app| app.open_draft(id)),
        )
    });
    let paragraphs = exercise.task.split("\n\n").filter(|it| !it.trim().is_empty());
    html! {
        <aside class="pane task" aria-label="Exercise">
            <div class="pane-head">
                <h2>{ "Exercise" }</h2>
                { ui.app.is_attempted().then(|| button("outlined", "Start again", ui.on(App::start_again))) }
            </div>
            <article tabindex="0">
                { resume }
                if exercise.task.trim().is_empty() {
                    <p>{ "Make the program agree with the reference." }</p>
                }
                <>{ for paragraphs.map(|it| html! { <p class="wording">{ prose(it.trim_matches('\n')) }</p> }) }</>
                { terms(ui, exercise) }
                { hint("Your program is compared with a reference as you type. That is out of sight, but not secret: it travels in the link.") }
            </article>
        </aside>
    }
}

/// What the lecturer has set beside the text.
fn terms(ui: &Ui, exercise: &Pairing) -> Html {
    let options = &ui.app.document.request.options;
    let ignored = exercise
        .ignore
        .iter()
        .map(|it| if *it == Ignore::Text { "text around the values" } else { it.name() });
    let code = |text: &String| html! { <code>{ text }</code> };
    html! {
        <dl class="terms">
            if let Some(entry) = &options.entry {
                <dt>{ "Compared" }</dt><dd>{ code(entry) }</dd>
            }
            if !options.assume.is_empty() || options.valid_input {
                <dt>{ "You may assume" }</dt>
                <dd>{ options.valid_input.then_some("well-formed input") }{ for options.assume.iter().map(code) }</dd>
            }
            if !exercise.ignore.is_empty() {
                <dt>{ "Ignored" }</dt><dd>{ ignored.collect::<Vec<_>>().join(", ") }</dd>
            }
        </dl>
    }
}

/// What Share's link gives away.
pub(super) fn share_note(ui: &Ui) -> Option<Html> {
    Some(match ui.app.pairing()?.is_exercise() {
        true => hint("It opens the exercise with your program in it."),
        false => item(
            "Make an exercise",
            "This link shows the reference. That one is for students.",
            ui.on(|app| app.toggle_menu(Menu::Exercise)),
        ),
    })
}
