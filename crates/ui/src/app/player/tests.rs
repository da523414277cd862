use pathfold_wire::{Event, Finding, Kind, Place, Site, Step, Witness};

use super::*;
use crate::picture::{Click, Glyph, Item, Scene};
use crate::script::{DECISION, Script};

fn at_end(script: Script) -> App {
    let mut app = App { run: script.run(), ..App::default() };
    app.scrub(usize::MAX);
    app
}

fn scene(app: &App) -> Scene {
    Scene::new(&app.run, &app.viewpoint())
}

fn captions(app: &App, glyph: Glyph) -> Vec<String> {
    scene(app).items.into_iter().filter(|item| item.glyph == glyph).map(|item| item.caption).collect()
}

fn click(app: &mut App, glyph: Glyph) {
    app.click_tree(Click::on(scene(app).items.iter().find(|item| item.glyph == glyph).unwrap()));
}

/// One of the leaves becomes a fault.
fn with_fault(mut script: Script, leaf: usize) -> Script {
    let nodes =
        script.events.iter_mut().filter_map(|it| if let Event::Node(it) = it { Some(it) } else { None });
    let mut leaves = nodes.filter(|it| matches!(it.kind, TreeKind::End { .. } | TreeKind::Merged { .. }));
    leaves.nth(leaf).unwrap().kind = TreeKind::Fault { finding: 0, condition: String::new(), certain: true };
    let finding = Finding::new(Kind::DivisionByZero, Place::default(), "by zero".into(), Witness::default());
    script.events.insert(0, Event::Found(Box::new(finding)));
    script
}

/// Each decision is made in a call of its own.
fn in_calls(mut script: Script) -> Script {
    for event in std::mem::take(&mut script.events) {
        let Event::Step(step) = event else {
            script.events.push(event);
            continue;
        };
        let start = (step.site == DECISION).then_some(Step { site: Site::default(), depth: 2, ..step });
        let depth = if step.site == Site::default() { 1 } else { 2 };
        script.events.extend(start.into_iter().chain([Step { depth, ..step }]).map(Event::Step));
    }
    script
}

/// At each moment the cursor has a place, and each leaf is either drawn or counted, once.
fn assert_tells_everything(app: &mut App, stride: usize) {
    for index in (0..app.last_moment()).step_by(stride) {
        for horizon in [0, app.last_moment()] {
            app.player.horizon = horizon;
            app.visit(index);
            let scene = scene(app);
            assert!(app.cursor_in(&scene).is_some(), "{:?}", app.moment());
            let leaves = |item: &Item| match (item.glyph, &item.hides) {
                _ if item.is_ghost => 0,
                (Glyph::End | Glyph::Merged, _) => 1,
                (Glyph::Fault, _) => u32::from(!item.is_aside),
                (Glyph::Summary, Some(stretch)) => stretch.contents.paths + stretch.contents.merges,
                _ => 0,
            };
            let tally = app.run.tree.tally(app.viewpoint().nodes);
            assert_eq!(scene.items.iter().map(leaves).sum::<u32>(), tally.paths + tally.merged, "{index}");
        }
    }
}

#[test]
fn like_rounds_are_one_rung_that_opens_and_closes() {
    let mut app = at_end(Script::calls(78, true));
    assert_eq!((captions(&app, Glyph::Rung), captions(&app, Glyph::Fork).len()), (vec!["× 76".into()], 2));
    assert_eq!(captions(&app, Glyph::Summary), ["76 merges"]);
    click(&mut app, Glyph::Rung);
    assert_eq!((captions(&app, Glyph::Handle), captions(&app, Glyph::Fork).len()), (vec!["× 76".into()], 78));
    click(&mut app, Glyph::Handle);
    assert_eq!(captions(&app, Glyph::Rung), ["× 76"]);
    app.toggle_nearest();
    assert_eq!(captions(&app, Glyph::Fork).len(), 78);
}

#[test]
fn a_tooltip_has_the_condition_of_its_edge() {
    let app = at_end(Script::calls(1, false));
    assert!(app.tooltip(scene(&app).items.last().unwrap()).starts_with("Here `x <= 0`. The path ends"));
}

#[test]
fn a_very_long_rung_opens_a_part_at_a_time() {
    let mut app = at_end(Script::calls(1000, true));
    click(&mut app, Glyph::Rung);
    assert_eq!([Glyph::Handle, Glyph::Rung].map(|it| captions(&app, it)), [["× 400"], ["× 598"]]);
}

#[test]
fn a_long_row_of_unlike_forks_is_closed_too() {
    let mut script = Script::calls(1000, true);
    for (index, event) in (0..).zip(&mut script.events) {
        if let Event::Node(node) = event {
            node.site.node = index;
        }
    }
    let mut app = at_end(script);
    let forks = captions(&app, Glyph::Fork).len();
    assert!(forks < 200 && captions(&app, Glyph::Rung) == ["more forks"]);
    click(&mut app, Glyph::Rung);
    assert_eq!(captions(&app, Glyph::Fork).len(), forks + 400);
    assert_tells_everything(&mut app, 499);
}

#[test]
fn the_current_round_and_a_fault_stay_in_sight() {
    let mut app = at_end(with_fault(Script::calls(50, true), 10));
    assert_eq!(
        (captions(&app, Glyph::Rung), captions(&app, Glyph::Fault).len()),
        (vec!["× 39".into(), "× 8".into()], 1)
    );
    let fork = app.run.tree.iter().filter(|node| !node.sides().is_empty()).nth(20).unwrap().id;
    app.select_spot(fork.into());
    assert_eq!(captions(&app, Glyph::Rung), ["× 19", "× 19", "× 8"]);
}

#[test]
fn the_trunk_follows_the_current_path() {
    let mut app = at_end(Script::calls(13, false));
    let last_but_one_level = app.run.tree.len() - 7;
    app.select_spot(last_but_one_level.into());
    let scene = scene(&app);
    assert_eq!(scene.items[app.cursor_in(&scene).unwrap().0].at.x, 0.0);
    assert_eq!(captions(&app, Glyph::Summary), ["4,096 paths", "4,092 paths"]);
}

#[test]
fn a_compact_tree_leaves_nothing_uncounted() {
    assert_tells_everything(&mut at_end(with_fault(Script::calls(30, true), 10)), 1);
    assert_tells_everything(&mut at_end(in_calls(Script::calls(13, false))), 997);
    let mut region = at_end(Script::region());
    region.show_whole(false);
    assert_tells_everything(&mut region, 1);
}

#[test]
fn a_call_closes_to_one_node_with_each_way_out_of_it() {
    let mut app = at_end(in_calls(Script::calls(3, false)));
    app.select_spot(1.into());
    app.toggle_nearest();
    assert_eq!((captions(&app, Glyph::Rung), captions(&app, Glyph::Fork).len()), (vec!["main()".into()], 6));
    assert_tells_everything(&mut app, 1);
    app.scrub(usize::MAX);
    click(&mut app, Glyph::Rung);
    assert_eq!(captions(&app, Glyph::Fork).len(), 7);
}

/// Plays to the end, and gives each moment that shows with its milliseconds.
fn watch(mut app: App) -> Vec<(Happening, u32)> {
    let mut shown = Vec::new();
    app.play();
    while app.player.is_playing {
        app.effects.clear();
        app.tick();
        if let Some(Effect::Alarm(Alarm::Play, milliseconds)) = app.effects.pop() {
            shown.push((app.moment().unwrap().what, milliseconds));
        }
    }
    shown
}

#[test]
fn a_long_run_plays_by_forks_merges_and_faults_within_a_minute() {
    let app = at_end(with_fault(Script::calls(14, false), 5000));
    assert!(app.last_moment() > 58_000);
    let shown = watch(app);
    assert!((30_000..60_000).contains(&shown.iter().map(|it| it.1).sum::<u32>()));
    assert!(shown.iter().all(|&(what, milliseconds)| {
        matches!(what, Happening::Fork | Happening::Fault | Happening::Leaf) && milliseconds >= 250
    }));
    assert!(shown.iter().any(|&(what, milliseconds)| what == Happening::Fault && milliseconds >= 1000));
}

#[test]
fn a_short_run_plays_every_moment() {
    let app = at_end(Script::calls(3, true));
    let moments = app.last_moment();
    assert_eq!(watch(app).len(), moments - 1);
}
