//! The open lesson, and the menus of lessons and of the gallery.

use pathfold_course::{Block, Experiment, Lesson, gallery, lessons};
use yew::prelude::*;

use super::menus::item;
use super::{Icon, Ui, button, icon_button};

pub(super) fn lesson(ui: &Ui) -> Html {
    let Some((index, lesson)) = ui.app.shown_lesson() else { return Html::default() };
    let next = lessons().get(index + 1).map(|next| {
        button("primary", &format!("Next: {}", next.title), ui.on(move |app| app.open_lesson(next)))
    });
    html! {
        <aside class="pane lesson" aria-label="Lesson">
            <div class="pane-head">
                <h2><span class="number">{ index + 1 }</span>{ &lesson.title }</h2>
                { icon_button(Icon::Close, "Close the lesson", ui.on(|app| app.lesson = None)) }
            </div>
            // The key makes another lesson start at its top, with its answers hidden.
            <>
                <article key={index} tabindex="0">{ blocks(ui, lesson, &lesson.blocks) }{ next }</article>
            </>
        </aside>
    }
}

fn blocks(ui: &Ui, lesson: &'static Lesson, list: &'static [Block]) -> Html {
    // Lessons are part of the build: no user's text gets here.
    let markup = |html: &'static str| Html::from_html_unchecked(AttrValue::Static(html));
    let block = |block: &'static Block| match block {
        Block::Heading(title) => html! { <h3>{ title.as_str() }</h3> },
        Block::Prose(html) => markup(html),
        Block::Question(question, answer) => html! {
            <div class="question">
                { markup(question) }
                <details><summary>{ "Predict, then open the answer" }</summary>{ blocks(ui, lesson, answer) }</details>
            </div>
        },
        Block::Run(it) => experiment(ui, lesson, it),
    };
    list.iter().map(block).collect()
}

fn experiment(ui: &Ui, lesson: &'static Lesson, experiment: &'static Experiment) -> Html {
    html! {
        <button type="button" class="experiment" aria-current={ui.app.is_staged(experiment).then_some("true")}
            onclick={ui.on(move |app| app.open_experiment(experiment, Some(lesson)))}>
            { Icon::Play.view() }{ experiment.label.as_str() }
        </button>
    }
}

pub(super) fn lesson_menu(ui: &Ui) -> Html {
    let row = |lesson: &'static Lesson| html! { <li>{ item(&lesson.title, "", ui.on(move |app| app.open_lesson(lesson))) }</li> };
    html! { <><h2>{ "Learn symbolic execution" }</h2><ol class="lessons">{ for lessons().iter().map(row) }</ol></> }
}

pub(super) fn gallery_menu(ui: &Ui) -> Html {
    let entry = |block: &'static Block| match block {
        Block::Heading(title) => html! { <h2>{ title.as_str() }</h2> },
        Block::Run(it) => item(&it.label, &it.about, ui.on(move |app| app.open_experiment(it, None))),
        Block::Prose(_) | Block::Question(..) => Html::default(),
    };
    html! { <div class="gallery">{ for gallery().blocks.iter().map(entry) }</div> }
}
