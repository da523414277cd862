use pathfold_wire::protocol::{News, Reply};
use pathfold_wire::{Diagnostic, File, Fix, Place, Report, Severity, Stats, View, permalink};

use super::*;
use crate::run::{Happening, Stride};
use crate::script::{self, Script};

fn start(stored: &[(String, String)], fragment: &str) -> App {
    let mut app = App::start(Environment::default(), stored, fragment);
    app.settle();
    app
}

fn tell(app: &mut App, news: News) {
    app.receive(Reply { run: app.analysis.id, news });
}

/// Plays the worker's part, up to the end of the events.
fn stream(app: &mut App, script: Script) {
    tell(app, News::Loaded { outline: script::outline(), warnings: Vec::new() });
    tell(app, News::Progress { events: script.events, stats: Stats::default() });
}

fn finished(fragment: &str, script: Script) -> App {
    let mut app = start(&[], fragment);
    stream(&mut app, script);
    tell(&mut app, News::Finished(Box::<Report>::default()));
    app.settle();
    app
}

fn play_on(app: &mut App) -> Happening {
    while app.player.is_playing {
        app.ring(Alarm::Play);
    }
    app.moment().unwrap().what
}

fn stored(app: &mut App) -> Vec<(String, String)> {
    let item = |effect| if let Effect::Store(key, Some(value)) = effect { Some((key, value)) } else { None };
    app.settle().into_iter().filter_map(item).collect()
}

fn text(app: &App) -> &str {
    &app.document.request.files[0].text
}

#[test]
fn the_opening_example_plays_to_its_end_and_leaves_the_address_alone() {
    let mut app = finished("", Script::calls(3, true));
    assert!(app.player.is_playing);
    assert_eq!(play_on(&mut app), Happening::Finish);
    assert!(!app.settle().contains(&Effect::Alarm(Alarm::Address, 400)));
}

#[test]
fn a_link_restores_the_step_and_the_panels() {
    let mut app = finished("", Script::calls(3, true));
    app.scrub(0);
    app.stride(Stride::Merge, true);
    app.toggle_panel(Panel::Merge);
    let other = finished(&app.link(), Script::calls(3, true));
    assert_eq!(
        (other.player.at, other.player.is_playing, &other.panels),
        (app.player.at, false, &app.panels)
    );
    assert_eq!(other.link(), app.link());
}

#[test]
fn an_edit_takes_the_old_link_out_of_the_address_at_once() {
    let mut app = start(&[], &permalink::encode(&opening_example(), &View::default()));
    app.edit(0, "int x;".into(), false);
    assert!(app.settle().contains(&Effect::ReplaceAddress(String::new())));
    app.ring(Alarm::Address);
    assert_eq!(app.settle(), [Effect::ReplaceAddress(app.link())]);
}

#[test]
fn a_draft_outlives_a_reload_and_the_editing_of_a_link() {
    let mut app = start(&[], "");
    app.edit(0, "mine".into(), false);
    let mut storage = stored(&mut app);
    assert_eq!(text(&start(&storage, "")), "mine");

    let mut app = start(&storage, &permalink::encode(&opening_example(), &View::default()));
    app.edit(0, "theirs, changed".into(), false);
    storage.extend(stored(&mut app));
    let gists: Vec<_> = start(&storage, "").drafts.list.iter().map(Draft::gist).collect();
    assert_eq!(gists, ["mine", "theirs, changed"]);
}

#[test]
fn drafts_of_the_first_version_still_load() {
    let draft =
        r#"{"saved":5,"request":{"files":[{"name":"a.c","text":"int a;"}],"options":{"merge":"join"}}}"#;
    let storage = [
        ("pathfold.draft.5", draft),
        ("pathfold.draft.6", "{"),
        ("pathfold.settings", r#"{"theme":"dark"}"#),
    ];
    let app = start(&storage.map(|(key, value)| (key.to_owned(), value.to_owned())), "");
    assert_eq!((text(&app), app.document.draft, app.settings.theme), ("int a;", Some(5), Theme::Dark));
}

#[test]
fn a_damaged_link_gives_a_message_and_the_example() {
    let app = start(&[], "#v1/eJyr");
    assert_eq!((app.notices.len(), &app.document.request), (1, &opening_example()));
}

#[test]
fn a_link_cannot_ask_for_an_endless_run() {
    let mut request = opening_example();
    (request.options.timeout, request.files) = (u32::MAX, Vec::new());
    let app = start(&[], &permalink::encode(&request, &View::default()));
    assert_eq!((app.document.request.options.timeout, app.document.request.files.len()), (600, 1));
}

#[test]
fn an_error_keeps_the_old_picture_and_its_fix_mends_the_text() {
    let mut app = finished("", Script::calls(1, true));
    app.edit(0, "é = “a”;\n".into(), false);
    app.ring(Alarm::Analyse);
    let place = |column| Place::new("toss.c", (1, column), (1, column + 1));
    tell(&mut app, News::Rejected(vec![Diagnostic::new(Severity::Error, place(5), "curly quotes")]));
    assert!(!app.is_current() && !app.run.tree.is_empty());
    assert_eq!(app.headline().detail, "Line 1: curly quotes");
    app.mend(&Fix::new("Straighten".into(), vec![(place(7), "\"".into()), (place(5), "\"".into())]));
    assert_eq!((text(&app), app.analysis.status), ("é = \"a\";\n", Status::Running));
}

#[test]
fn stop_ends_a_worker_that_does_not_answer_and_keeps_the_findings() {
    let mut app = start(&[], "");
    stream(&mut app, Script::region());
    app.stop();
    app.ring(Alarm::Patience);
    assert!(app.settle().contains(&Effect::EndWorker));
    assert_eq!((app.headline().word, app.headline().tone), ("Stopped", Tone::Faulty));
}

#[test]
fn files_without_main_join_a_draft_and_a_whole_program_opens_alone() {
    let mut app = start(&[], "");
    app.add_files(vec![File::new("a.c", "\u{feff}int main (void);\r\n")]);
    assert_eq!(text(&app), "int main (void);\n");
    app.add_files(vec![File::new("b.c", "int domain(void);")]);
    assert_eq!((app.document.request.files.len(), app.document.file), (2, 1));
    app.close_file(1);
    assert!(app.drafts.list.iter().any(|draft| draft.request.files.len() == 2));
}

#[test]
fn steering_waits_at_forks_and_shows_only_what_was_visited() {
    let mut app = finished("", Script::calls(2, false));
    app.set_mode(Mode::steer());
    for side in [1, 0] {
        assert_eq!(play_on(&mut app), Happening::Fork);
        app.choose(side);
    }
    assert_eq!(play_on(&mut app), Happening::Leaf);
    assert!(matches!(app.prompt(), Some(Prompt::PathEnded(Some(5)))));
    assert_eq!(app.viewpoint().seen.unwrap().len(), 4);
}

#[test]
fn predicting_hides_each_answer_until_it_is_guessed() {
    let mut app = finished("", Script::region());
    app.set_mode(Mode::predict());
    for _ in 0..2 {
        assert_eq!(play_on(&mut app), Happening::Fork);
        app.play();
        assert_eq!((play_on(&mut app), app.secret().is_some()), (Happening::Fork, true));
        app.guess(true);
        assert_eq!(app.secret(), None);
        app.play();
    }
    assert_eq!(app.mode.score(), (1, 2));
}

#[test]
fn the_cursor_is_somewhere_in_the_scene_at_every_moment() {
    for script in [Script::calls(3, true), Script::region()] {
        let mut app = finished("", script);
        for (index, keeps_tree) in (0..app.last_moment()).flat_map(|index| [(index, false), (index, true)]) {
            app.scrub(if keeps_tree { app.last_moment() } else { index });
            app.visit(index);
            let scene = crate::picture::Scene::new(&app.run, &app.viewpoint());
            assert!(app.cursor_in(&scene).is_some(), "{:?}", app.moment());
        }
    }
}
