//! Programs with threads: their schedules in each format, their reproducers and their tests.

use serde_json::json;

use crate::Project;

/// The update is lost only if a thread is stopped in the middle of line 7.
const LOST_UPDATE: &str = "\
#include <assert.h>
#include <pthread.h>
int nondet_int(void), total, fork;
void *add(void *p) {
    if (total == 5)
        return 0;
    total += fork;
    return p;
}
int main(void) {
    pthread_t a, b;
    fork = nondet_int() == 77;
    pthread_create(&a, 0, add, 0), pthread_create(&b, 0, add, 0);
    pthread_join(a, 0), pthread_join(b, 0);
    assert(total != 1);
}
";

/// With the threads of C11, and the line markers of a preprocessor.
#[cfg(target_os = "linux")]
const DEADLOCK: &str = "\
#include <threads.h>
# 70 \"other.c\"
mtx_t locks[2];
int take(void *first) {
    mtx_lock(&locks[!first]);
    mtx_lock(&locks[!!first]);
    mtx_unlock(&locks[0]), mtx_unlock(&locks[1]);
    return 0;
}
int main(void) {
    thrd_t other;
    mtx_init(&locks[0], mtx_plain), mtx_init(&locks[1], mtx_plain);
    thrd_create(&other, take, locks);
    take(0);
    return thrd_join(other, 0);
}
";

#[test]
fn a_finding_has_its_schedule_in_each_format_and_runs_by_it() {
    let project = Project::new(LOST_UPDATE);
    project.run("check a.c").exits(1).says("= schedule: thread 1 (add) runs until it is preempted at line 7");

    let sarif = project.run("check a.c --format sarif --no-check data-race").json();
    let flows = sarif["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"].as_array().unwrap();
    let names: Vec<_> = flows.iter().map(|it| &it["message"]["text"]).collect();
    assert_eq!(json!(names), json!(["main", "thread 1 (add)", "thread 2 (add)"]));
    let orders = flows[0]["locations"].as_array().unwrap().iter().map(|it| &it["executionOrder"]);
    assert_eq!(json!(Vec::from_iter(orders)), json!([1, 5, 6]));

    let finding =
        project.run("check a.c --format json --no-check data-race").json()["findings"][0].to_string();
    let project = project.with("finding.json", finding);
    project.run("run a.c --input finding.json").exits(134).says("error[data-race]").says("error[assertion]");
}

/// Builds and runs the first reproducer of a kind, as its comment says.
#[cfg(target_os = "linux")]
fn reproduce(project: &Project, kind: &str) -> crate::Ran {
    use std::fs;
    use std::process::Command;

    project.run("check a.c --reproducers out").exits(1);
    let files = fs::read_dir(project.0.path().join("out")).unwrap().map(|it| it.unwrap().path());
    let file = files.filter(|it| it.to_string_lossy().ends_with(&format!("{kind}.c"))).min().unwrap();
    let text = fs::read_to_string(file).unwrap();
    fs::write(project.0.path().join("reproducer.c"), &text).unwrap();
    let command = text.lines().find_map(|line| line.strip_prefix("//     ")).unwrap();
    assert!(command.contains("-fsanitize=thread -pthread"), "{command}");
    Command::new("sh").args(["-c", command]).current_dir(&project.0).output().unwrap().into()
}

#[cfg(target_os = "linux")]
#[test]
fn a_reproducer_follows_the_schedule() {
    let project = Project::new(LOST_UPDATE);
    reproduce(&project, "data-race").says("ThreadSanitizer: data race").says("a.c:7");
    reproduce(&project, "assertion").says("a.c:15").says("Assertion");
    reproduce(&Project::new(DEADLOCK), "deadlock").exits(1).says("a.c:6:5: deadlock");
}

#[test]
fn what_only_another_schedule_reaches_is_not_called_unreachable() {
    let project = Project::new(
        "#include <pthread.h>
        _Atomic int step; int seen;
        void *look(void *p) { if (step == 1) seen = 1; return p; }
        int main(void) { pthread_t t; pthread_create(&t, 0, look, 0); step = 1; step = 2; pthread_join(t, 0); }",
    );
    let report = project.run("check a.c --tests out --format json").exits(0).json();
    assert_eq!(report["coverage"]["branches"]["unreachable"], 0);
    assert_eq!(report["coverage"]["by_function"][0]["status"], "reached");
    assert!(report["tests"][0]["schedule"].is_array());
    project.run("compare a.c a.c").says("unknown").says("not supported: threads");
}
