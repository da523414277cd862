//! What threads promise beyond their findings: short schedules, few paths, and a true sentence on what was covered.

use pathfold::{CutReason, Kind, Merge, Options, Report, Size, Verdict};

use crate::fixtures::Fixture;
use crate::{analyse, options};

/// So many threads that each do this three times, with `i` as their number.
fn workers(count: usize, argument: &str, work: &str) -> String {
    format!(
        "#include <pthread.h>
         pthread_mutex_t m[{count}];
         int total[{count}];
         void *work(void *p) {{ long i = (long)p; for (int k = 0; k < 3; k++) {{ {work} }} return 0; }}
         int main(void) {{
             pthread_t t[{count}];
             for (long i = 0; i < {count}; i++) pthread_create(&t[i], 0, work, (void *)({argument}));
             for (long i = 0; i < {count}; i++) pthread_join(t[i], 0);
             return 0;
         }}"
    )
}

const COUNT: &str = "pthread_mutex_lock(&m[i]); total[i]++; pthread_mutex_unlock(&m[i]);";

fn leaves(source: &str, options: &Options) -> u64 {
    let report = analyse(source, options);
    assert_eq!(report.verdict, Verdict::Safe);
    report.stats.paths + report.stats.merged
}

fn turns(report: &Report, kind: Kind) -> Vec<u32> {
    let finding = report.findings.iter().find(|it| it.kind == kind).expect("it is found");
    finding.witness.schedule.iter().map(|it| it.thread).collect()
}

#[test]
fn threads_that_share_nothing_have_one_schedule() {
    assert_eq!(leaves(&workers(12, "i", COUNT), &Options::default()), 1);
    let mut whole = Options::default();
    whole.reduction = false;
    assert!(leaves(&workers(2, "i", COUNT), &whole) > 20);
}

#[test]
fn threads_that_differ_only_in_name_count_once() {
    // With their names, eight such threads have more than 4^8 states.
    assert!(leaves(&workers(8, "0", COUNT), &options("--search dfs")) < 2_000);
}

#[test]
fn a_witness_has_the_fewest_switches() {
    let lost_update = Fixture::load("threads/lost_update.c").analyse(Merge::Values);
    assert_eq!(turns(&lost_update, Kind::DataRace).len(), 3);
    assert_eq!(turns(&lost_update, Kind::Assertion).len(), 5);
    let deadlock = Fixture::load("threads/locks_in_two_orders.c").analyse(Merge::Values);
    assert_eq!(turns(&deadlock, Kind::Deadlock).len(), 3);
}

#[test]
fn a_witness_has_a_spurious_wakeup_only_if_it_needs_one() {
    let is_spurious = |name| {
        let report = Fixture::load(name).analyse(Merge::Values);
        let last = report.findings.iter().max_by_key(|it| it.place.line).expect("it is faulty");
        last.witness.schedule.iter().any(|it| it.spurious)
    };
    assert!(!is_spurious("threads/wait_without_loop.c"));
    assert!(is_spurious("threads/spurious_wakeup.c"));
}

#[test]
fn a_bound_on_preemptions_is_a_cut_that_says_what_it_covers() {
    let source = Fixture::load("threads/unchecked_race.c").source;
    let within = |most| analyse(&source, &options(&format!("--no-check data-race --max-preemptions {most}")));
    let none = within(0);
    assert_eq!(none.sentence(), "no fault for schedules without a preemption; data-race is not checked");
    assert!(none.cuts.iter().all(|it| it.reason == CutReason::ScheduleBound));
    assert_eq!((within(1).verdict, within(1).covered.get(&Size::Preemptions)), (Verdict::Faulty, Some(&1)));
}

#[test]
fn a_long_run_says_how_far_it_is_covered() {
    let source = workers(2, "0", &format!("for (int n = 0; n < 1000000; n++) {{ {COUNT} }}"));
    let report = analyse(&source, &options("--max-steps 30000"));
    assert_eq!(report.verdict, Verdict::Unknown);
    assert_eq!(Vec::from_iter(report.covered), [(Size::Preemptions, 0), (Size::Operations, 4096)]);
}
