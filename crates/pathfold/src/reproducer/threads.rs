//! The scheduler in the reproducer of a finding that has a schedule. Macros lead the program's calls to it.

use pathfold_ir::Program;
use pathfold_wire::{Finding, Kind, Place, Stop, Turn};

use super::{comment, string_literal};

const YIELDS: &str = "sched_yield pthread_yield thrd_yield sleep usleep nanosleep clock_nanosleep thrd_sleep";
/// These never wait, so the library's own will do.
const FORWARDED: &str = "free pthread_detach pthread_mutex_trylock pthread_mutex_unlock pthread_mutex_destroy \
    pthread_rwlock_tryrdlock pthread_rwlock_trywrlock pthread_rwlock_unlock pthread_spin_trylock pthread_spin_unlock \
    sem_post sem_trywait sem_getvalue";

/// What stands for each function, whose arguments are `a` to `d`.
const REPLACED: &[(&str, &str)] = &[
    ("pthread_create", "pathfold_create(caller, a, b, c, d)"),
    ("pthread_join", "pathfold_join(caller, a, b)"),
    ("pthread_once call_once", "pathfold_once(caller, a, b)"),
    ("pthread_mutex_lock mtx_lock", "PATHFOLD_LOCK(a, 0)"),
    ("pthread_mutex_timedlock pthread_mutex_clocklock mtx_timedlock", "PATHFOLD_LOCK(a, 1)"),
    ("pthread_rwlock_rdlock", r#"pathfold_take(caller, "pthread_rwlock_timedrdlock", a, 0)"#),
    ("pthread_rwlock_wrlock", r#"pathfold_take(caller, "pthread_rwlock_timedwrlock", a, 0)"#),
    ("pthread_rwlock_timedrdlock", r#"pathfold_take(caller, "pthread_rwlock_timedrdlock", a, 1)"#),
    ("pthread_rwlock_timedwrlock", r#"pathfold_take(caller, "pthread_rwlock_timedwrlock", a, 1)"#),
    ("pthread_spin_lock", r#"pathfold_take(caller, "pthread_spin_trylock", a, 0)"#),
    ("sem_wait", r#"pathfold_take(caller, "sem_trywait", a, 0)"#),
    ("sem_timedwait sem_clockwait", r#"pathfold_take(caller, "sem_trywait", a, 1)"#),
    ("pthread_cond_wait cnd_wait", "pathfold_wait(caller, a, b, 0)"),
    ("pthread_cond_timedwait pthread_cond_clockwait cnd_timedwait", "pathfold_wait(caller, a, b, 1)"),
    ("pthread_cond_signal cnd_signal", "pathfold_wake(a, 1)"),
    ("pthread_cond_broadcast cnd_broadcast", "pathfold_wake(a, -1)"),
    ("pthread_barrier_init", "(((long *)a)[0] = (unsigned)(long)c, ((long *)a)[1] = 0)"),
    ("pthread_barrier_wait", "pathfold_meet(a)"),
    ("pthread_barrier_destroy", "0"),
    ("thrd_create", "pathfold_create(caller, a, 0, b, c)"),
    ("thrd_join", "pathfold_join(caller, a, &value) ?: (b ? *(int *)b = (long)value : 0, 0)"),
    ("thrd_detach", r#"PATHFOLD_CALL("pthread_detach", a, 0)"#),
    ("thrd_exit", r#"PATHFOLD_CALL("pthread_exit", a, 0)"#),
    ("mtx_init", r#"PATHFOLD_CALL("pthread_mutex_init", a, &(int){(long)b & 1})"#),
    ("mtx_trylock", r#"PATHFOLD_CALL("pthread_mutex_trylock", a, 0)"#),
    ("mtx_unlock", r#"PATHFOLD_CALL("pthread_mutex_unlock", a, 0)"#),
    ("mtx_destroy", r#"PATHFOLD_CALL("pthread_mutex_destroy", a, 0)"#),
];

pub(super) struct Scheduler {
    /// Goes before the user's source, in one unit.
    pub(super) code: String,
    /// These go before it in every unit.
    pub(super) macros: String,
}

/// A thread that is alone has no schedule, but may still wait for itself.
pub(super) fn needs_scheduler(finding: &Finding) -> bool {
    !finding.witness.schedule.is_empty() || matches!(finding.kind, Kind::Deadlock | Kind::ThreadMisuse)
}

/// Unless the fault `is_seen` by some sanitizer, no trial can tell whether it has been met.
pub(super) fn scheduler(program: &Program, finding: &Finding, is_seen: bool) -> Scheduler {
    let (mut wrappers, mut macros) = (String::new(), String::new());
    for function in program.functions.values().filter(|it| it.body.is_none()) {
        let name = function.name.as_str();
        let Some(result) = replacement(name).filter(|_| !macros.contains(&format!(" {name} "))) else {
            continue;
        };
        wrappers += &format!("PATHFOLD_DEFINE({name}, {}, ({result}))\n", u8::from(lists(YIELDS, name)));
        macros += &format!("#define {name} pathfold_{name}\n");
    }
    // A race on the way to another fault has a reproducer of its own.
    let reports = u8::from(matches!(finding.kind, Kind::DataRace | Kind::ThreadMisuse));
    let code = format!(
        "#define PATHFOLD_THREAD_OPTIONS \"report_bugs={reports}\"\n#define PATHFOLD_FAULT {}\n\
         static const struct pathfold_turn {{\n    int thread, stop, is_spurious;\n    long operations;\n    \
         const char *place;\n}} pathfold_turns[] = {{\n{}}};\n\n{}",
        if is_seen { file_and_line(&finding.place) } else { string_literal(b"") },
        finding.witness.schedule.iter().map(row).collect::<String>(),
        source().replace("PATHFOLD_WRAPPERS", &wrappers)
    );
    Scheduler { code, macros: format!("#ifdef __linux__\n{macros}#endif\n") }
}

pub(super) fn source() -> String {
    pathfold_deferred::text!("src/reproducer/threads.c")
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

fn replacement(name: &str) -> Option<String> {
    let result = match REPLACED.iter().find(|it| lists(it.0, name)) {
        Some((_, result)) => (*result).to_owned(),
        None if lists(FORWARDED, name) => format!("PATHFOLD_CALL(\"{name}\", a, b)"),
        None if lists(YIELDS, name) => "0".to_owned(),
        None => return None,
    };
    let is_c11 = ["thrd_", "mtx_", "cnd_"].iter().any(|prefix| name.starts_with(prefix));
    Some(if is_c11 { format!("pathfold_c11({result})") } else { result })
}

fn row(turn: &Turn) -> String {
    let stop = match turn.stop {
        Stop::Preempted => 'p',
        Stop::Waits => 'w',
        _ => 'e',
    };
    let (thread, is_spurious, place) = (turn.thread, u8::from(turn.spurious), file_and_line(&turn.place));
    format!(
        "    {{{thread}, '{stop}', {is_spurious}, {}, {place}}}, {}",
        turn.operations,
        comment(&turn.sentence())
    )
}

/// Without the directory, which a sanitizer may spell in another way.
fn file_and_line(place: &Place) -> String {
    let name = place.file.rsplit('/').next().unwrap_or_default();
    string_literal(format!("{name}:{}", place.line).as_bytes())
}
