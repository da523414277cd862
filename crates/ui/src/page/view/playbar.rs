//! The sentence about the current step, and the controls that move along the timeline.

use pathfold_ui::app::{App, Menu, SPEEDS};
use pathfold_ui::run::{Happening, Stride};
use pathfold_ui::text::grouped;
use yew::prelude::*;

use super::{Icon, Ui, icon_button, menus, prose, threads};

pub(super) fn playbar(ui: &Ui) -> Html {
    let (app, player) = (ui.app, &ui.app.player);
    let (icon, label) = if player.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let narration = if app.secret().is_some() { "What do you expect?".into() } else { app.narration() };
    let runner = app
        .moment()
        .filter(|it| {
            matches!(it.what, Happening::Step | Happening::Take | Happening::MergePoint | Happening::Fault)
        })
        .and_then(|it| it.thread);
    html! {
        <footer class="playbar">
            <p class="narration" aria-live={if player.is_playing { "off" } else { "polite" }}>{ runner.map(threads::badge) }{ prose(&narration) }</p>
            <div class="controls">
                <div class="transport">
                    { icon_button(Icon::First, "To the start", ui.on(|app| app.scrub(0))) }
                    { icon_button(Icon::Back, "Step back", ui.on(|app| app.stride(Stride::Step, false))) }
                    <span class="play">{ icon_button(icon, label, ui.on(App::toggle_play)) }</span>
                    { icon_button(Icon::Forward, "Step forward", ui.on(|app| app.stride(Stride::Step, true))) }
                    { icon_button(Icon::Last, "To the end", ui.on(|app| app.scrub(usize::MAX))) }
                </div>
                { scrubber(ui) }
                <span class="position">{ format!("{} / {}", grouped(player.at as u64), grouped(app.last_moment() as u64)) }</span>
                <div class="anchor">
                    <button type="button" class="entry" aria-expanded={(app.menu == Some(Menu::Steps)).to_string()}
                        onclick={ui.on(|app| app.toggle_menu(Menu::Steps))}>{ "Go to" }{ Icon::More.view() }</button>
                    { menus::popover(ui, Menu::Steps) }
                </div>
                { speed(ui) }
            </div>
        </footer>
    }
}

fn scrubber(ui: &Ui) -> Html {
    let (at, last) = (ui.app.player.at, ui.app.last_moment());
    let along = |index: usize| format!("{}%", (index as u64 * 10_000 / last.max(1) as u64) as f32 / 100.0);
    let landmarks =
        ui.app.landmarks().into_iter().filter_map(|index| match ui.app.run.timeline.moments[index].what {
            Happening::Meeting | Happening::Combination => {
                Some(html! { <circle class="merge" cx={along(index)} cy="50%" r="4" /> })
            }
            Happening::Fault => {
                Some(html! { <line class="fault" x1={along(index)} x2={along(index)} y1="28%" y2="72%" /> })
            }
            _ => None,
        });
    html! {
        <div class="scrubber">
            <svg aria-hidden="true">
                <line class="track" x1="0" x2="100%" y1="50%" y2="50%" />
                <line class="played" x1="0" x2={along(at)} y1="50%" y2="50%" />
                { for landmarks }
            </svg>
            <input type="range" aria-label="Timeline" min="0" max={last.to_string()} value={at.to_string()}
                oninput={ui.on_value(|app, index| app.scrub(index.parse().unwrap_or(0)))} />
        </div>
    }
}

fn speed(ui: &Ui) -> Html {
    let option = |speed: f64| html! { <option value={speed.to_string()} selected={speed == ui.app.player.speed}>{ format!("{speed}×") }</option> };
    let onchange = ui.on_value(|app, speed| app.player.speed = speed.parse().unwrap_or(1.0));
    html! { <select class="speed" aria-label="Speed" title="Speed" {onchange}>{ for SPEEDS.map(option) }</select> }
}
