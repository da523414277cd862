use pathfold_wire::{Cut, CutReason, Invariant, Report};

use super::*;
use crate::run::Run;
use crate::script::Script;

fn whole(run: &Run) -> Viewpoint {
    Viewpoint { nodes: run.tree.len(), ..Viewpoint::default() }
}

fn count(scene: &Scene, glyph: Glyph, is_ghost: bool) -> usize {
    scene.items.iter().filter(|item| item.glyph == glyph && item.is_ghost == is_ghost).count()
}

/// Plays a change of scene frame by frame, and returns where each leaving sprite is last seen.
fn glide(motion: &mut Motion, scene: Scene) -> Vec<Point> {
    let before: Vec<_> = motion.sprites.iter().map(|sprite| sprite.at()).collect();
    motion.show(scene);
    let mut last: Vec<_> = motion.sprites.iter().map(|sprite| sprite.at()).collect();
    assert!(last.iter().all(|at| before.contains(at)), "everything starts where something was");
    while motion.advance(1.0 / 60.0) {
        for (sprite, last) in motion.sprites.iter().zip(&mut last) {
            assert!((sprite.at() - *last).length() < 25.0, "{:?} jumps", sprite.item);
            *last = sprite.at();
        }
    }
    last.split_off(motion.scene.items.len())
}

#[test]
fn items_of_a_row_never_overlap() {
    for run in [Script::calls(5, false).run(), Script::calls(5, true).run(), Script::region().run()] {
        for nodes in 1..=run.tree.len() {
            let scene =
                Scene::new(&run, &Viewpoint { nodes, ghost: Some(nodes - 1), ..Viewpoint::default() });
            for (index, a) in scene.items.iter().enumerate() {
                for b in scene.items[..index].iter().filter(|b| b.at.y == a.at.y) {
                    let labels = Face::Code.width(&a.label, 13.0) + Face::Code.width(&b.label, 13.0);
                    assert!((a.at.x - b.at.x).abs() > (labels / 2.0).max(20.0), "{a:?} {b:?}");
                }
            }
        }
    }
}

#[test]
fn a_ghost_is_the_whole_tree_that_the_merge_spares() {
    let run = Script::calls(3, true).run();
    let scene = Scene::new(&run, &Viewpoint { ghost: Some(run.tree.len() - 1), ..whole(&run) });
    assert_eq!((count(&scene, Glyph::End, false), count(&scene, Glyph::End, true)), (1, 4));
    let run = Script::calls(40, true).run();
    assert!(
        Scene::new(&run, &Viewpoint { ghost: Some(run.tree.len() - 1), ..whole(&run) }).items.len() < 500
    );
}

#[test]
fn a_ghost_folds_onto_its_twin() {
    let run = Script::calls(3, true).run();
    let mut motion =
        Motion::still(Scene::new(&run, &Viewpoint { ghost: Some(run.tree.len() - 1), ..whole(&run) }));
    let ghosts: Vec<_> =
        motion.scene.items.iter().filter(|item| item.is_ghost).map(|item| item.glyph).collect();
    let landings = glide(&mut motion, Scene::new(&run, &whole(&run)));
    assert_eq!(landings.len(), ghosts.len());
    for (glyph, at) in ghosts.into_iter().zip(landings).filter(|(glyph, _)| *glyph != Glyph::MergePoint) {
        assert!(
            motion.scene.items.iter().any(|item| item.glyph == glyph && (item.at - at).length() < 3.0),
            "{glyph:?}"
        );
    }
}

#[test]
fn switching_merging_morphs_all_ends_into_one_and_back() {
    let (apart, merged) = (Script::calls(3, false).run(), Script::calls(3, true).run());
    let mut motion = Motion::still(Scene::new(&apart, &whole(&apart)));
    let landings = glide(&mut motion, Scene::new(&merged, &whole(&merged)));
    let end = motion.scene.items.iter().find(|item| item.glyph == Glyph::End).unwrap().at;
    assert_eq!(landings.iter().filter(|&&at| (at - end).length() < 3.0).count(), 7);
    glide(&mut motion, Scene::new(&apart, &whole(&apart)));
    assert_eq!(motion.sprites.len(), 16);
}

#[test]
fn combined_paths_go_on_below_their_arms() {
    let run = Script::region().run();
    let scene = Scene::new(&run, &whole(&run));
    let combined = scene.items.iter().find(|item| item.glyph == Glyph::Combined).unwrap();
    let arms: Vec<_> = combined.links.iter().map(|&arm| scene.items[arm].at).collect();
    assert!(arms[0].x < combined.at.x && combined.at.x < arms[1].x && arms[0].y < combined.at.y);
    assert_eq!(
        [Glyph::Junction, Glyph::Fault, Glyph::Infeasible].map(|glyph| count(&scene, glyph, false)),
        [1, 1, 1]
    );
}

#[test]
fn a_large_tree_is_summarised_but_open_at_the_focus() {
    for run in [Script::calls(15, false).run(), Script::calls(1000, true).run()] {
        let focus = run.tree.len() / 2;
        let scene = Scene::new(&run, &Viewpoint { focus: Some(focus), ..whole(&run) });
        assert!(scene.items.len() < 1000 && count(&scene, Glyph::Summary, false) > 0);
        assert!(scene.items.iter().any(|item| item.spot.node == focus && item.glyph != Glyph::Summary));
    }
}

#[test]
fn the_camera_fits_and_zooms_about_the_pointer() {
    let mut camera = Camera::new(1.3, false);
    camera.fit();
    camera.resize(Point::new(440.0, 440.0));
    camera.show(Rect { min: Point::default(), max: Point::new(800.0, 800.0) }, Point::default(), None);
    assert!((camera.lens().project(Point::new(800.0, 0.0)) - Point::new(420.0, 20.0)).length() < 0.01);
    let pixel = Point::new(100.0, 300.0);
    let under = camera.lens().unproject(pixel);
    camera.zoom(2.0, pixel);
    assert!(
        (camera.lens().project(under) - pixel).length() < 0.01 && (camera.lens().zoom() - 1.0).abs() < 0.01
    );
}

fn texts(marks: &[Mark]) -> Vec<Rect> {
    let text = |mark: &Mark| match mark {
        Mark::Text { text, at, size, face, alpha, .. } if *alpha > 0.99 => {
            Some(Rect::around(*at, Point::new(face.width(text, *size), *size)))
        }
        _ => None,
    };
    marks.iter().filter_map(text).collect()
}

#[test]
fn text_is_readable_and_apart_at_any_zoom() {
    for run in [Script::calls(6, false).run(), Script::calls(30, true).run(), Script::region().run()] {
        let motion = Motion::still(Scene::new(&run, &whole(&run)));
        for side in (200..2000).step_by(90) {
            let mut camera = Camera::new(1.3, true);
            camera.resize(Point::new(side.into(), 500.0));
            camera.fit();
            camera.show(motion.scene.bounds, Point::default(), None);
            let texts = texts(&paint_tree(&motion, &camera.lens(), &Emphasis::default()));
            assert!(!texts.is_empty());
            for (index, a) in texts.iter().enumerate() {
                let overlaps = |b: &Rect| {
                    a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y
                };
                assert!(a.size().y > 11.99 && !texts[..index].iter().any(overlaps), "{side} {a:?}");
            }
        }
    }
}

#[test]
fn a_long_arrow_is_a_stub_until_an_end_is_attended_to() {
    let run = Script::calls(10, true).run();
    let motion =
        Motion::still(Scene::new(&run, &Viewpoint { ghost: Some(run.tree.len() - 1), ..whole(&run) }));
    let merged = motion.scene.items.iter().position(|item| item.glyph == Glyph::Merged).unwrap();
    let stubs = |attended| Emphasis { attended: [None, attended], ..Emphasis::default() }.stubs(&motion);
    assert_eq!([None, Some(merged), Some(motion.scene.items[merged].links[0])].map(stubs), [1, 0, 0]);
}

#[test]
fn an_exported_picture_holds_all_of_its_arrows() {
    let run = Script::calls(2, true).run();
    for nodes in 1..=run.tree.len() {
        let motion = Motion::still(Scene::new(&run, &Viewpoint { nodes, ..Viewpoint::default() }));
        let lens = Lens::natural(motion.scene.bounds);
        for mark in paint_tree(&motion, &lens, &Emphasis { is_print: true, ..Emphasis::default() }) {
            if let Mark::Shape { figure: Figure::Curve(curve), .. } = mark {
                let middle = geometry::curve_up_to(curve.try_into().unwrap(), 0.5)[3];
                assert!(motion.scene.bounds.contains(lens.unproject(middle)));
            }
        }
    }
}

#[test]
fn the_overview_leads_to_a_fault_and_stays_small() {
    let frame = Overview::frame(Point::new(600.0, 600.0));
    let run = Script::region().run();
    let (overview, fault) = (Overview::new(&run), run.leaf_of(0).unwrap().id);
    assert_eq!(
        overview.pick(frame, overview.place(frame, fault).unwrap() + Point::new(4.0, 4.0)),
        Some(fault)
    );
    for run in [Script::calls(15, false).run(), Script::calls(1000, true).run()] {
        let (overview, mut marks) = (Overview::new(&run), Vec::new());
        overview.paint(frame, &overview.bearings(&run, run.tree.len(), Some(0)), &[], &mut marks);
        assert!((64..1000).contains(&marks.len()), "{}", marks.len());
    }
}

#[test]
fn a_loop_falls_through_when_true_leaves_by_the_right_and_comes_round_by_the_left() {
    let mut graph = crate::script::outline().functions.remove(0);
    assert!(!column::has_loop(&graph));
    let body = pathfold_wire::GraphNode { successors: vec![1], ..graph.nodes[0].clone() };
    graph.nodes.push(pathfold_wire::GraphNode { shape: pathfold_wire::Shape::Statement, ..body });
    graph.nodes[2].successors = vec![5];
    assert!(column::has_loop(&graph));
    let GraphLayout { centers, routes } = column::lay_out(&graph, &[Point::new(60.0, 20.0); 6]);
    assert!([0, 1, 2, 5, 4].map(|node| centers[node].y).is_sorted_by(|a, b| a < b));
    let reach = |edge: usize| {
        routes[edge].iter().fold((0.0, 0.0), |(left, right), it| (it.x.min(left), it.x.max(right)))
    };
    assert_eq!([reach(1), reach(3)], [(0.0, 0.0); 2]);
    assert!(reach(4).0 == 0.0 && reach(4).1 > centers[3].x + 30.0);
    assert!(reach(5).0 < -30.0 && reach(5).1 == 0.0);
}

/// Gives a run of [`Script::rounds`] a report in which its loop has an invariant, and is cut or not.
fn prove(mut run: Run, is_cut: bool) -> Run {
    let nodes = &mut run.outline.functions[0].nodes;
    nodes[2].successors = vec![1];
    let (mut report, mut invariant) = (Report::default(), Invariant::default());
    (invariant.place, invariant.invariant) = (nodes[1].place.clone(), "x >= 0".into());
    report
        .cuts
        .extend(is_cut.then(|| Cut::new(CutReason::LoopBound, invariant.place.clone(), String::new())));
    (report.complete, report.invariants) = (!is_cut, vec![invariant]);
    run.finish(Some(report));
    run
}

#[test]
fn a_proved_loop_bends_back_into_its_head_clear_of_the_tree() {
    for (rounds, has_cut) in [(3, true), (40, true), (40, false)] {
        let run = prove(Script::rounds(rounds, has_cut).run(), false);
        let scene = Scene::new(&run, &whole(&run));
        assert_eq!([Glyph::Fold, Glyph::Cut].map(|glyph| count(&scene, glyph, false)), [1, 0]);
        let fold = scene.items.iter().find(|item| item.glyph == Glyph::Fold).unwrap();
        let target = &scene.items[fold.links[0]];
        assert_eq!((fold.caption.as_str(), target.glyph, target.spot.node), ("x >= 0", Glyph::Fork, 1));
        let lane = target.at.x + fold.lane;
        assert!(scene.bounds.min.x < lane && scene.items.iter().all(|item| lane < item.at.x));
        assert_eq!(run.structure.contents(0..run.tree.len()).cuts, 0);
        assert!(!run.knows_dead_code(0), "the tree lacks the rounds that the proof covers");
    }
}

#[test]
fn a_cut_that_the_report_keeps_is_no_fold() {
    let run = prove(Script::rounds(3, true).run(), true);
    let scene = Scene::new(&run, &whole(&run));
    assert_eq!([Glyph::Fold, Glyph::Cut].map(|glyph| count(&scene, glyph, false)), [0, 1]);
}
