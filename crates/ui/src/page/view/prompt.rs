//! The card under the tree that asks the user to steer or to guess.

use pathfold_ui::app::{App, Guess, Mode, Prompt};
use pathfold_wire::Side;
use yew::prelude::*;

use super::{Icon, Ui, button, icon_button, prose, threads};

pub(super) fn prompt(ui: &Ui) -> Html {
    let app = ui.app;
    let title = match (&app.mode, app.mode.score()) {
        (Mode::Watch, _) => return Html::default(),
        (Mode::Steer(_), _) if app.run.has_threads => "You are the scheduler".into(),
        (Mode::Steer(_), _) => "Steering".into(),
        (Mode::Predict(_), (_, 0)) => "Predicting".into(),
        (Mode::Predict(_), (right, all)) => format!("Predicting: {right} of {all} right"),
    };
    let restart = button("outlined", "Start again", ui.on(|app| app.set_mode(app.mode.fresh())));
    let (question, answers) = match app.prompt() {
        Some(Prompt::Choose(sides)) => {
            let question = if sides[0].prospect.is_some() { "Who goes next?" } else { "Which side?" };
            (question.into(), (0..).zip(sides).map(|(index, it)| side(ui, index, it)).collect())
        }
        Some(Prompt::PathEnded(Some(_))) => {
            let back = html! {
                <button type="button" class="primary" title="Backspace" aria-keyshortcuts="Backspace" onclick={ui.on(App::backtrack)}>{ "Backtrack" }</button>
            };
            (
                app.schedule_outcome().unwrap_or_else(|| "This path is over.".into()),
                html! { <>{ back }{ restart }</> },
            )
        }
        Some(Prompt::PathEnded(None)) => ("This path is over, and no side above it is left.".into(), restart),
        Some(Prompt::Guess(it)) => guess(ui, it),
        None if app.live_moment().is_none() => ("That was the last one.".into(), restart),
        None if app.player.is_playing => ("…".into(), Html::default()),
        None => ("Paused.".into(), button("primary", "Go on", ui.on(App::play))),
    };
    html! {
        <div class="prompt" role="group" aria-label="Your turn">
            <div class="ask"><h3>{ title }</h3><p aria-live="polite">{ prose(&question) }</p></div>
            <div class="answers">{ answers }</div>
            { icon_button(Icon::Close, "Just watch", ui.on(|app| app.set_mode(Mode::Watch))) }
        </div>
    }
}

fn side(ui: &Ui, index: u32, side: &Side) -> Html {
    let class = classes!("outlined", (side.feasible != Some(true)).then_some("infeasible"));
    let (key, text) = match &side.prospect {
        Some(prospect) => (threads::badge(index), &*prospect.deed),
        None => (
            html! { <kbd>{ index + 1 }</kbd> },
            if side.condition.is_empty() { &*side.label } else { &side.condition },
        ),
    };
    html! {
        <button type="button" {class} onclick={ui.on(move |app| app.choose(index))}>
            { key }<code>{ text }</code>
        </button>
    }
}

fn guess(ui: &Ui, guess: Guess) -> (String, Html) {
    let Some(was_right) = guess.was_right else {
        let answer = |text, answer| button("outlined", text, ui.on(move |app| app.guess(answer)));
        return (guess.question, html! { <>{ answer("Yes", true) }{ answer("No", false) }</> });
    };
    let (praise, truth) =
        (if was_right { "Right" } else { "Not so" }, if guess.truth { "yes" } else { "no" });
    (format!("{praise}: the answer is {truth}."), button("primary", "Go on", ui.on(App::play)))
}
