use pathfold_wire::protocol::{News, Reply};
use pathfold_wire::{
    Diagnostic, File, Fix, Merge, Options, Place, Report, Request, Severity, Stats, View, permalink,
};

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
    assert!(!app.settle().iter().any(|effect| matches!(effect, Effect::ReplaceAddress(_))));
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
fn the_address_follows_at_once_and_after_a_burst_stands_for_the_latest_link() {
    let mut app = start(&[], &permalink::encode(&opening_example(), &View::default()));
    for count in 0..30 {
        app.edit(0, format!("int x{count};"), false);
        let effect = if count < 20 { Effect::ReplaceAddress } else { Effect::DeferAddress };
        assert!(app.settle().contains(&effect(app.link())));
    }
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
    let place = |column| Place::new("main.c", (1, column), (1, column + 1));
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
fn dropped_files_add_up_in_any_order() {
    let files = [
        File::new("stack.h", "/* main() uses this */ int top(void);"),
        File::new(
            "stack.c",
            "#include \"stack.h\"\nint top(void) { puts(\"main() {\"); return 0; } // main() {",
        ),
        File::new("use.c", "\u{feff}#include \"include/stack.h\"\r\nint main (void) { return top(); }"),
        File::new("Makefile", "all: main"),
    ];
    let other = Request::new(vec![File::new("old.c", "int main(void) {}")], Options::default());
    for fragment in [String::new(), permalink::encode(&other, &View::default())] {
        for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 2, 0, 3]] {
            let mut app = start(&[], &fragment);
            order.iter().for_each(|&index| app.add_files(vec![files[index].clone()]));
            let mut names: Vec<_> = app.document.request.files.iter().map(|file| &file.name).collect();
            names.sort();
            assert_eq!(names, ["include/stack.h", "stack.c", "use.c"], "{order:?}");
            assert!(order[3] != 3 || app.notices[0].contains("Makefile"));
            app.close_file(1);
            assert!(app.drafts.list.iter().any(|draft| draft.request.files.len() == 3));
        }
    }
}

#[test]
fn a_new_program_leaves_the_old_one_its_draft_and_its_reports() {
    let mut app = start(&[], "");
    app.edit(0, "int first(void) { return 12345; }".into(), true);
    app.add_files(vec![File::new("old.sarif", "{}")]);
    app.edit(0, "long second;".into(), true);
    let gists: Vec<_> = app.drafts.list.iter().map(Draft::gist).collect();
    assert_eq!(
        (&gists[..], app.reports.sarif.len()),
        (&["long second;".into(), "int first(void) { return 12345; }".into()][..], 0)
    );
}

#[test]
fn a_paste_that_shares_much_with_a_draft_spares_it_and_its_reports() {
    let program = |body| format!("#include <stdio.h>\nint main(void) {{\n    int count = 0;\n    {body}\n}}");
    let mut app = start(&[], "");
    app.edit(0, program("return 1;"), true);
    app.add_files(vec![File::new("old.sarif", "{}")]);
    app.edit(0, format!("\n\n{}", program("return 2;")), true);
    app.edit(0, format!("\n\n{}", program("return 3;")), true);
    assert_eq!((app.drafts.list.len(), &app.reports.analysed[0].text), (3, &program("return 1;")));
}

#[test]
fn two_tabs_on_one_draft_keep_both_texts() {
    let mut first = start(&[], "");
    first.edit(0, "shared".into(), false);
    let mut second = start(&stored(&mut first), "");
    first.edit(0, "shared, first".into(), false);
    let mut storage = stored(&mut first);
    second.reread_drafts(&storage);
    second.set_merge(Merge::None);
    storage.extend(stored(&mut second));
    let gists: Vec<_> = start(&storage, "").drafts.list.iter().map(Draft::gist).collect();
    assert_eq!(
        (&gists[..], storage[0].0 != storage[1].0),
        (&["shared, first".into(), "shared".into()][..], true)
    );
}

#[test]
fn drafts_that_begin_alike_differ_in_a_line_and_in_their_time() {
    let draft = |id: u64, text: &str| {
        let request = Request::new(vec![File::new("a.c", text)], Options::default());
        Draft { id, saved: id * 3_600_000, request, deleted: None }
    };
    let mut drafts = Drafts::default();
    drafts.list =
        vec![draft(23, "int main() {\n  a();\n}"), draft(22, "int main() {\n  b();\n}"), draft(1, "int x;")];
    let notes =
        drafts.list.iter().map(|it| (drafts.difference(it).unwrap_or_default(), it.time(24 * 3_600_000, 90)));
    let notes: Vec<_> = notes.map(|(line, time)| format!("{line} {time}")).collect();
    assert_eq!(notes, ["a(); today 00:30", "b(); yesterday 23:30", " yesterday 02:30"]);
}

#[test]
fn an_entry_function_goes_with_its_name_and_a_chosen_merge_mode_stays() {
    let mut request =
        Request::new(vec![File::new("a.c", "int f(int x) { if (x) return 1; }")], Options::default());
    request.options.entry = Some("f".into());
    let mut app = start(&[], &permalink::encode(&request, &View::default()));
    app.edit(0, "int f(int x) { if (x) return 2; }".into(), false);
    assert!(app.document.request.options.entry.is_some());
    app.edit(0, "int g(int x) { if (x) return 2; }".into(), false);
    assert_eq!(app.document.request.options.entry, None);
    app.set_merge(Merge::None);
    app.edit(0, "long another_program;".into(), true);
    assert_eq!(app.document.request.options.merge, Merge::None);
}

#[test]
fn a_deleted_draft_can_be_restored_after_a_reload() {
    let mut app = start(&[], "");
    app.edit(0, "mine".into(), false);
    app.settle();
    app.delete_draft(app.drafts.list[0].id);
    let mut app = start(&stored(&mut app), "");
    assert_eq!(app.document.request, opening_example());
    app.restore_draft(app.drafts.list[0].id);
    assert_eq!(text(&start(&stored(&mut app), "")), "mine");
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

#[test]
fn tests_are_asked_for_by_the_open_panel_and_go_with_their_run() {
    let asks = |app: &mut App| app.settle().contains(&Effect::Send(Command::Test(Vec::new())));
    let mut app = finished("", Script::region());
    assert!(!asks(&mut app));
    app.show_panel(Panel::Tests);
    assert!(asks(&mut app) && !asks(&mut app) && app.suite().is_none());
    tell(&mut app, News::Tested(Box::default()));
    app.save_suite();
    assert!(app.settle().iter().any(|it| matches!(it, Effect::Send(Command::Write(_)))));
    app.rerun();
    assert!(app.suite().is_none() && !asks(&mut app));
}

#[test]
fn guesses_are_asked_for_once_and_only_by_the_open_panel() {
    let asks = |app: &mut App| app.settle().contains(&Effect::Send(Command::Explain));
    let (mut app, mut report, mut invariant) =
        (start(&[], ""), Report::default(), pathfold_wire::Invariant::default());
    report.invariants.push(invariant.clone());
    stream(&mut app, Script::rounds(2, true));
    tell(&mut app, News::Finished(Box::new(report)));
    assert!(!asks(&mut app));
    app.show_panel(Panel::Proof);
    assert!(asks(&mut app) && !asks(&mut app) && app.guesses_for(&invariant).is_none());

    let guess = |(text, fell_in): (&str, _)| pathfold_wire::Guess {
        text: text.into(),
        fell_in,
        ..Default::default()
    };
    invariant.guesses = [("a", Some(1)), ("b", None), ("c", Some(0)), ("d", Some(1))].map(guess).into();
    tell(&mut app, News::Explained(vec![invariant.clone()]));
    let fallen = fellings(app.guesses_for(&invariant).unwrap()).into_iter().map(|it| (it.round, it.guesses));
    assert_eq!(fallen.collect::<Vec<_>>(), [(0, vec!["c"]), (1, vec!["a", "d"])]);
}
