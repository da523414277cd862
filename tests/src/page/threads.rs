//! Threads in the page: the tree, the lanes, steering and links.

use pathfold::{Kind, Merge};
use pathfold_ui::app::{Alarm, Mode, Prompt};
use pathfold_ui::export::tree_as_dot;
use pathfold_ui::picture::{Glyph, Motion, Scene};
use pathfold_ui::run::{Happening, Stride};
use pathfold_wire::{Snapshot, TreeKind};

use super::{Page, link_to};

const LOST_UPDATE: &str = include_str!("../../../www/examples/lost-update.c");
const PHILOSOPHERS: &str = include_str!("../../../www/examples/philosophers.c");
const BAKERY: &str = include_str!("../../../www/examples/producer-consumer.c");
/// Calls of several depths, a fork on an input before and among the threads, and most ways to synchronise.
const MIXED: &str = r#"#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
int nondet_int(void);
struct job { int done; pthread_mutex_t m; } *job;
sem_t go;
atomic_int flag;
pthread_barrier_t gate;
static void finish(int deep) {
    if (deep) return finish(deep - 1);
    pthread_mutex_lock(&job->m);
    job[0 < 1 && "<b>" ? 0 : 1].done++;
    pthread_mutex_unlock(&job->m);
}
static void *work(void *unused) {
    sem_wait(&go);
    finish(2);
    flag = 1;
    pthread_barrier_wait(&gate);
    pthread_exit(NULL);
}
int main(void) {
    pthread_t t;
    int early = nondet_int() > 0 ? 1 : 2;
    job = calloc(1, sizeof *job);
    sem_init(&go, 0, 0);
    pthread_barrier_init(&gate, NULL, 2);
    pthread_create(&t, NULL, work, NULL);
    sem_post(&go);
    if (early == 1) finish(0);
    while (!flag);
    pthread_barrier_wait(&gate);
    pthread_join(t, NULL);
    free(job);
}"#;

impl Page {
    fn at_end_of(source: &str) -> Self {
        let mut page = Self::open(&link_to(source, Merge::Values));
        page.app.scrub(usize::MAX);
        page.settle();
        page
    }

    fn play_on(&mut self) {
        self.settle();
        while self.app.player.is_playing {
            self.app.ring(Alarm::Play);
            self.settle();
        }
    }

    fn steer(&mut self, threads: &[u32]) {
        self.app.set_mode(Mode::steer());
        self.play_on();
        for &thread in threads {
            self.app.choose(thread);
            self.play_on();
        }
    }

    fn snapshot(&self) -> &Snapshot {
        self.app.inspector.snapshot().expect("the step can be retraced")
    }

    /// As a screen reader has them.
    fn lanes(&self) -> Vec<&str> {
        self.app
            .lanes()
            .0
            .unwrap_or_default()
            .split("<li>")
            .skip(1)
            .filter_map(|it| it.split("</li>").next())
            .collect()
    }

    fn glyphs(&self, glyph: Glyph) -> usize {
        Scene::new(&self.app.run, &self.app.viewpoint()).items.iter().filter(|it| it.glyph == glyph).count()
    }

    fn reasons(&self) -> Vec<String> {
        let nodes = self.app.run.tree.iter();
        let merges = nodes.filter_map(|it| {
            if let TreeKind::Merged { twins } = &it.kind { Some(&twins.reason) } else { None }
        });
        merges
            .chain(self.app.run.tree.iter().flat_map(|it| &it.left_out).map(|it| &it.reason))
            .cloned()
            .collect()
    }
}

#[track_caller]
fn assert_has(lines: &[impl AsRef<str> + std::fmt::Debug], part: &str) {
    assert!(lines.iter().any(|it| it.as_ref().contains(part)), "no `{part}` in {lines:#?}");
}

#[test]
fn every_moment_is_retraced_to_its_place_and_drawn() {
    for source in [LOST_UPDATE, BAKERY, MIXED] {
        let (mut page, mut motion) = (Page::at_end_of(source), Motion::default());
        for index in 0..page.app.last_moment() {
            page.app.scrub(index);
            page.settle();
            let (moment, snapshot) = (page.app.moment().expect("it is on the timeline"), page.snapshot());
            if let (Happening::Step, Some(thread)) = (moment.what, moment.thread) {
                let own = snapshot.frames.iter().rfind(|it| it.thread == thread);
                assert!(own.is_some() || snapshot.threads[thread as usize].site.is_none(), "{moment:?}");
            }
            assert!(!snapshot.lanes.contains("<b>") && !page.app.narration().is_empty(), "{moment:?}");
            let scene = Scene::new(&page.app.run, &page.app.viewpoint());
            assert!(scene.is_compact || page.app.cursor_in(&scene).is_some(), "{moment:?}");
            motion.show(scene);
            motion.settle();
        }
        page.app.scrub(usize::MAX);
        assert_eq!(page.glyphs(Glyph::Bud), 0, "a finished tree has no open end");
    }
}

#[test]
fn the_lost_update_has_a_small_tree_and_its_lanes_show_the_race() {
    let page = Page::at_end_of(LOST_UPDATE);
    assert!(
        page.glyphs(Glyph::Switch) <= 4 && page.glyphs(Glyph::Pleat) > 0 && page.glyphs(Glyph::Fork) == 0
    );
    let lanes = page.lanes();
    assert_eq!(lanes.iter().filter(|it| it.contains("(sell): read stock: 10, on line 9")).count(), 2);
    assert_has(&lanes, "write stock: 9, on line 10. It races with thread");
    assert_has(&lanes, "main: join 2, on line 19. It comes after thread 2 (sell): end.");
    assert!(lanes.iter().all(|it| !it.contains("one") && !it.contains("seen")), "{lanes:#?}");
    assert_has(&page.reasons(), "The two orders commute: whether thread 1 goes first (`write stock`)");
    assert_has(&page.reasons(), "it differs from thread 1 (sell) only in name");
    assert_has(&page.reasons(), "commutes with `create` by main");
    let dot = tree_as_dot(&page.app.run, &Scene::new(&page.app.run, &page.app.viewpoint()));
    assert_has(&[dot], r#"[label="2 read stock", color=chocolate]"#);
}

#[test]
fn lanes_have_an_arrow_for_each_way_to_synchronise() {
    let page = Page::at_end_of(MIXED);
    assert_has(&page.lanes(), "wait go, on line 17. It comes after main: post go.");
    assert_has(&page.lanes(), "read flag: 1, on line 32. It comes after thread 1 (work): write flag: 1.");
    assert_has(&page.lanes(), ": wait gate.");
    let page = Page::at_end_of(BAKERY);
    assert_has(&page.lanes(), "main: wake up, on line 28. It comes after thread 1 (bake): signal moved.");
    assert_has(&page.lanes(), "main: lock m, on line 28. It comes after thread 1 (bake): unlock m.");
    assert_has(&page.reasons(), "round in a circle");
}

#[test]
fn a_deadlock_is_a_leaf_whose_state_says_who_holds_what() {
    let mut page = Page::at_end_of(PHILOSOPHERS);
    assert_eq!(page.app.tally().paths, page.app.run.stats.paths as u32);
    assert_has(
        &page.lanes(),
        "waits for stick[0], on line 13. That is held since thread 1 (dine): lock stick[0].",
    );
    page.app.select_finding(0);
    page.settle();
    let snapshot = page.snapshot();
    assert_eq!(
        snapshot.threads[2].status,
        "holds `stick[1]` and waits for stick[2], which thread 3 (dine) holds"
    );
    let blocks = snapshot.frames.iter().flat_map(|it| &it.variables).chain(&snapshot.blocks);
    let values: Vec<_> = blocks.flat_map(|it| &it.cells).filter_map(|it| it.value.clone()).collect();
    assert_has(&values, "held by 3");
    assert_has(&values, "thread 3");
}

#[test]
fn the_user_schedules_what_the_search_has_left_out_and_a_link_keeps_it() {
    let mut page = Page::at_end_of(LOST_UPDATE);
    page.steer(&[1, 1, 0, 2, 2, 1]);
    assert!(page.app.run.is_own_schedule());
    let friend = Page::open(&page.app.link());
    assert_eq!((friend.lanes(), friend.app.narration()), (page.lanes(), page.app.narration()));
    while let Some(Prompt::Choose(sides)) = page.app.prompt() {
        page.app
            .choose(sides.iter().rposition(|it| it.feasible == Some(true)).expect("a thread can run") as u32);
        page.play_on();
    }
    assert_eq!(page.app.schedule_outcome().as_deref(), Some("You broke it. Failed assertion on line 20."));
    page.app.backtrack();
    assert!(matches!(page.app.prompt(), Some(Prompt::Choose(_))));
    page.app.set_mode(Mode::Watch);
    assert!(!page.app.run.is_own_schedule() && page.app.run.stride(0, Stride::Merge, true).is_some());
}

#[test]
fn trying_and_following_a_finding_keep_its_schedule() {
    let mut page = Page::at_end_of(LOST_UPDATE);
    let index =
        page.app.run.findings.iter().position(|it| it.kind == Kind::Assertion).expect("the update is lost");
    let witness = page.app.run.findings[index].witness.clone();
    page.app.follow_finding(index);
    page.settle();
    let followed: Vec<_> = page.lanes().into_iter().map(str::to_owned).collect();
    assert_has(&followed, "assertion fails");
    page.app.try_witness(&witness);
    page.settle();
    for page in [&Page::open(&page.app.link()), &page] {
        assert_eq!(
            page.app.inspector.attempt.trial.as_ref().map(|it| &*it.ending),
            Some("assertion on line 20")
        );
        assert_eq!(page.lanes(), followed);
    }
}
