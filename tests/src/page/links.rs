use pathfold::{Merge, SearchOrder};
use pathfold_ui::app::{Mode, opening_example};
use pathfold_ui::run::{Happening, Spot};
use pathfold_wire::{Decision, Position, Stage, permalink};

use super::{Page, for_each_run, link_to};

const NESTED: &str = "int f(int x) { if (x > 5) { if (x < 3) return 1; return 100 / (x - 7); } return 0; }";

#[test]
fn a_link_to_any_step_opens_on_that_step() {
    for source in [&opening_example().files[0].text, NESTED] {
        for &merge in Merge::ALL {
            let mut page = Page::open(&link_to(source, merge));
            for index in 0..=page.app.last_moment() {
                page.app.scrub(index);
                let other = Page::open(&page.app.link()).app;
                assert_eq!(
                    (other.player.at, other.player.horizon, other.player.is_playing),
                    (index, index, false),
                    "{merge}"
                );
                assert_eq!(other.link(), page.app.link());
            }
        }
    }
}

#[test]
fn every_moment_of_every_fixture_has_a_name_of_its_own() {
    const SAMPLES: usize = 150;
    for_each_run([Merge::Exit, Merge::Values], |run, _| {
        let moments = &run.timeline.moments;
        let sampled = moments.iter().enumerate().step_by(moments.len() / SAMPLES + 1);
        let mut live = sampled.filter(|(_, moment)| moment.what != Happening::Finish);
        let lost = live
            .find(|&(index, it)| run.repeated_moment(&run.position(it), run.repeat_of(index)) != Some(index));
        lost.map(|lost| format!("{lost:?}"))
    });
}

#[test]
fn a_link_keeps_an_infeasible_side_and_keeps_a_prediction_secret() {
    let mut page = Page::open(&link_to(NESTED, Merge::None));
    let is_inner =
        |node: &&pathfold_ui::run::Node| node.sides().iter().any(|side| side.feasible == Some(false));
    let fork = page.app.run.tree.iter().find(is_inner).unwrap().id;
    page.app.select_spot(Spot { node: fork, side: Some(0) });
    assert_eq!(Page::open(&page.app.link()).app.player.side, Some(0));

    page.app.set_mode(Mode::predict());
    page.app.scrub(page.app.run.timeline.birth(fork));
    let other = Page::open(&page.app.link()).app;
    assert_eq!((other.secret(), other.hides_outcome()), (Some(fork), true));
}

#[test]
fn a_link_names_the_order_and_the_stage_of_its_step() {
    let source =
        "int f(unsigned n, int a) { if (a) while (n) n--; else if (n) a = 1; else a = 2; return a; }";
    for (&order, &merge) in
        SearchOrder::ALL.iter().flat_map(|it| Merge::ALL.iter().map(move |merge| (it, merge)))
    {
        let (mut request, mut view) = permalink::decode(&link_to(source, merge)).unwrap();
        request.options.search = order;
        view.stage = (order != SearchOrder::Deepening).then_some(Stage::Small(3));
        let mut page = Page::open(&permalink::encode(&request, &view));
        assert_eq!(page.app.run.stage, Some(Stage::Small(3)));
        for index in (0..page.app.last_moment()).step_by(3) {
            page.app.scrub(index);
            let other = Page::open(&page.app.link()).app;
            assert_eq!((other.player.at, other.run.stage), (index, page.app.run.stage), "{order}, {merge}");
        }
    }
}

#[test]
fn a_step_that_names_no_stage_is_one_of_the_full_tree() {
    let (request, mut view) =
        permalink::decode(&link_to("void f(unsigned n) { while (n) n--; }", Merge::None)).unwrap();
    view.step = Some(Position { decisions: vec![Decision::Side(0); 50], steps: 1, ..Position::default() });
    let app = Page::open(&permalink::encode(&request, &view)).app;
    assert_eq!(app.run.position(app.moment().unwrap()).decisions.len(), 50);
}
