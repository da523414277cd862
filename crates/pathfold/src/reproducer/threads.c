/* Runs one thread at a time, in the order of `pathfold_turns`. No sanitizer sees this code, so it hides no race. */
#ifdef __linux__
#include <asm/unistd.h>
#define PATHFOLD_PLAIN __attribute__((unused, no_sanitize("thread", "address", "undefined")))
#define PATHFOLD_CALLER __builtin_return_address(0)
#define PATHFOLD_TURNS (int)(sizeof pathfold_turns / sizeof *pathfold_turns)

long pathfold_syscall(long, ...) PATHFOLD_AS(syscall);
int pathfold_fork(void) PATHFOLD_AS(fork);
int pathfold_waitpid(int, int *, int) PATHFOLD_AS(waitpid);
int pathfold_atexit(void (*)(void)) PATHFOLD_AS(atexit);
int pathfold_fclose(void *) PATHFOLD_AS(fclose);
long pathfold_pread(int, void *, unsigned long, long) PATHFOLD_AS(pread);
void *pathfold_mmap(void *, unsigned long, int, int, int, long) PATHFOLD_AS(mmap);
void *pathfold_dlsym(void *, const char *) PATHFOLD_AS(dlsym);
int *pathfold_errno(void) PATHFOLD_AS(__errno_location);
__attribute__((weak)) void pathfold_symbolize(void *, const char *, char *, unsigned long) PATHFOLD_AS(__sanitizer_symbolize_pc);
__attribute__((weak)) void pathfold_enter(void *) PATHFOLD_AS(__tsan_func_entry);
__attribute__((weak)) void pathfold_leave(void) PATHFOLD_AS(__tsan_func_exit);
__attribute__((weak)) void pathfold_acquire(void *) PATHFOLD_AS(__tsan_acquire);
__attribute__((weak)) void pathfold_release(void *) PATHFOLD_AS(__tsan_release);

PATHFOLD_PLAIN const char *__tsan_default_options(void) {
    return "handle_abort=1:atexit_sleep_ms=0:report_thread_leaks=0:detect_deadlocks=0:"
           "suppress_equal_addresses=0:" PATHFOLD_THREAD_OPTIONS;
}

static struct pathfold_thread {
    int may_run, has_ended;
    void *id, *(*start)(void *), *argument, *condition, *once;
} pathfold_threads[4096];
static __thread struct pathfold_thread *pathfold_self;
static int pathfold_created = 1, pathfold_turn, pathfold_stalls, pathfold_any_line;
static long pathfold_points, pathfold_overtime, pathfold_key;
/* For each turn: how many chances to stop it lets pass, and whether it has taken the next. */
static int pathfold_skips[PATHFOLD_TURNS], *pathfold_has_stopped;

PATHFOLD_PLAIN static void pathfold_await_turn(void) {
    while (!__atomic_exchange_n(&pathfold_self->may_run, 0, __ATOMIC_SEQ_CST))
        pathfold_syscall(__NR_futex, &pathfold_self->may_run, 0, 0, 0);
}

/* After the last turn, each thread goes on in turn. */
PATHFOLD_PLAIN static void pathfold_end_turn(void) {
    int next = pathfold_self - pathfold_threads, error = *pathfold_errno();
    pathfold_points = 0;
    for (int tries = 0; tries < PATHFOLD_TURNS + pathfold_created; tries++) {
        pathfold_turn += pathfold_turn < PATHFOLD_TURNS;
        next = pathfold_turn < PATHFOLD_TURNS ? pathfold_turns[pathfold_turn].thread : (next + 1) % pathfold_created;
        if (next < pathfold_created && !pathfold_threads[next].has_ended) break;
    }
    __atomic_store_n(&pathfold_threads[next].may_run, 1, __ATOMIC_SEQ_CST);
    pathfold_syscall(__NR_futex, &pathfold_threads[next].may_run, 1, 1);
    if (!pathfold_self->has_ended) pathfold_await_turn();
    *pathfold_errno() = error;
}

PATHFOLD_PLAIN static void pathfold_give_up(const char *words) {
    if (!pathfold_last_words) pathfold_last_words = words;
    pathfold_self = 0;
    pathfold_stop(0);
}

PATHFOLD_PLAIN static void pathfold_block(void) {
    if (pathfold_turn == PATHFOLD_TURNS && ++pathfold_stalls > 2 * pathfold_created) pathfold_give_up("Every thread waits.\n");
    pathfold_end_turn();
}

/* Whether a text has the place `file:line`. */
PATHFOLD_PLAIN static int pathfold_names(const char *text, const char *place) {
    for (int at; *text; text++) {
        for (at = 0; place[at] && text[at] == place[at];) at++;
        if (!place[at] && (text[at] < '0' || text[at] > '9')) return 1;
    }
    return 0;
}

PATHFOLD_PLAIN static int pathfold_is_at(void *caller, const char *place) {
    char text[1024];
    text[0] = 0;
    if (pathfold_symbolize) pathfold_symbolize(caller, "%s:%l", text, sizeof text);
    return pathfold_names(text, place);
}

/* Comes before each access and each call of the threads' library. */
PATHFOLD_PLAIN static void pathfold_point(void *caller, int yields) {
    if (!pathfold_self || pathfold_self->has_ended) return;
    pathfold_stalls = 0;
    if (pathfold_turn == PATHFOLD_TURNS) {
        if (++pathfold_overtime > 100000) pathfold_give_up("The schedule is over.\n");
        if (yields || ++pathfold_points > 1000) pathfold_end_turn();
        return;
    }
    const struct pathfold_turn *turn = &pathfold_turns[pathfold_turn];
    if ((turn->stop == 'p' || (turn->stop == 'w' && yields)) && (pathfold_any_line || pathfold_is_at(caller, turn->place)) &&
        !pathfold_skips[pathfold_turn]--) {
        pathfold_has_stopped[pathfold_turn] = 1;
        pathfold_end_turn();
    } else if (++pathfold_points > 2 * turn->operations + 16) {
        /* It spins. */
        pathfold_end_turn();
    }
}

/* Calls the library, so that a sanitizer's report names the program's line. */
PATHFOLD_PLAIN static long pathfold_call(void *caller, const char *name, void *a, void *b, void *c, void *d, void *e) {
    long (*function)(void *, void *, void *, void *, void *) = pathfold_dlsym(name[0] == '_' ? (void *)-1 : 0, name);
    if (pathfold_enter) pathfold_enter(caller);
    long result = function(a, b, c, d, e);
    if (pathfold_leave) pathfold_leave();
    return result;
}
#define PATHFOLD_CALL(name, a, b) ({ (int)pathfold_call(caller, name, a, b, 0, 0, 0); })

/* A second round of destructors comes after the program's own. */
PATHFOLD_PLAIN static void pathfold_end_thread(void *round) {
    void *caller = PATHFOLD_CALLER;
    if (round == (void *)1) return (void)PATHFOLD_CALL("pthread_setspecific", (void *)pathfold_key, (void *)2);
    pathfold_self->has_ended = 1;
    pathfold_stalls = 0;
    pathfold_end_turn();
}

PATHFOLD_PLAIN static void pathfold_begin_thread(struct pathfold_thread *thread) {
    void *caller = PATHFOLD_CALLER;
    pathfold_self = thread;
    pathfold_await_turn();
    PATHFOLD_CALL("pthread_setspecific", (void *)pathfold_key, (void *)1);
}

PATHFOLD_PLAIN static void *pathfold_start(void *thread) {
    pathfold_begin_thread(thread);
    return pathfold_self->start(pathfold_self->argument);
}

PATHFOLD_PLAIN static int pathfold_create(void *caller, void **id, void *attributes, void *start, void *argument) {
    struct pathfold_thread *thread = &pathfold_threads[pathfold_created++];
    thread->start = start;
    thread->argument = argument;
    int error = pathfold_call(caller, "pthread_create", id, attributes, pathfold_start, thread, 0);
    if (error) pathfold_created--;
    else thread->id = *id;
    return error;
}

PATHFOLD_PLAIN static int pathfold_join(void *caller, void *id, void *result) {
    struct pathfold_thread *thread = &pathfold_threads[pathfold_created - 1];
    while (thread > pathfold_threads && thread->id != id) thread--;
    while (thread->id == id && thread != pathfold_self && !thread->has_ended) pathfold_block();
    return PATHFOLD_CALL("pthread_join", id, result);
}

/* Takes a lock or a semaphore by a function that does not wait. */
PATHFOLD_PLAIN static int pathfold_take(void *caller, const char *attempt, void *object, int is_timed) {
    static long long_ago[2];
    for (int tries = 0;; tries++) {
        int error = PATHFOLD_CALL(attempt, object, long_ago);
        if (error != 16 && error != 110 && (error != -1 || *pathfold_errno() != 11)) return error;
        if (is_timed && tries) return error == -1 ? (*pathfold_errno() = 110, -1) : 110;
        if (is_timed) pathfold_point(caller, 1);
        else pathfold_block();
    }
}
#define PATHFOLD_LOCK(mutex, is_timed) pathfold_take(caller, "pthread_mutex_timedlock", mutex, is_timed)

PATHFOLD_PLAIN static int pathfold_wait(void *caller, void *condition, void *mutex, int is_timed) {
    int error = PATHFOLD_CALL("pthread_mutex_unlock", mutex, 0);
    if (error) return error;
    pathfold_self->condition = condition;
    if (is_timed) pathfold_point(caller, 1);
    else do pathfold_block();
        while (pathfold_self->condition && !(pathfold_turn < PATHFOLD_TURNS && pathfold_turns[pathfold_turn].is_spurious));
    error = is_timed && pathfold_self->condition ? 110 : 0;
    pathfold_self->condition = 0;
    PATHFOLD_LOCK(mutex, 0);
    return error;
}

/* A signal goes to the waiter whose turn comes first. */
PATHFOLD_PLAIN static int pathfold_wake(void *condition, int most) {
    for (int at = pathfold_turn; most && at < PATHFOLD_TURNS + pathfold_created; at++) {
        if (at < PATHFOLD_TURNS && pathfold_turns[at].is_spurious) continue;
        void **own = &pathfold_threads[at < PATHFOLD_TURNS ? pathfold_turns[at].thread : at - PATHFOLD_TURNS].condition;
        if (*own == condition) *own = 0, most--;
    }
    return 0;
}

PATHFOLD_PLAIN static int pathfold_once(void *caller, void *flag, void *function) {
    for (int at = 0; at < pathfold_created; at++)
        if (pathfold_threads[at].once == flag) pathfold_block(), at = -1;
    void *outer = pathfold_self->once;
    pathfold_self->once = flag;
    int error = PATHFOLD_CALL("pthread_once", flag, function);
    pathfold_self->once = outer;
    return error;
}

/* A barrier holds its size and the number of arrivals so far. */
PATHFOLD_PLAIN static int pathfold_meet(long *barrier) {
    long size = barrier[0], arrival = barrier[1]++, *round = &barrier[2 + arrival / size % 2];
    if (pathfold_release) pathfold_release(round);
    while (barrier[1] / size == arrival / size) pathfold_block();
    if (pathfold_acquire) pathfold_acquire(round);
    return -(arrival % size == size - 1);
}

/* ThreadSanitizer does not know the threads of C11, so they become those of POSIX. */
PATHFOLD_PLAIN static int pathfold_c11(int error) { return error == 16 ? 1 : error == 110 ? 4 : error ? 2 : 0; }

#define PATHFOLD_DEFINE(name, yields, result) \
    int pathfold_own_version_##name(void *, void *, void *, void *) PATHFOLD_AS(pathfold_##name); \
    PATHFOLD_PLAIN int pathfold_own_version_##name(void *a, void *b, void *c, void *d) { \
        void *caller = PATHFOLD_CALLER, *value = 0; \
        pathfold_point(caller, yields); \
        return (void)value, result; \
    }
PATHFOLD_WRAPPERS
#if defined __SANITIZE_THREAD__ && !defined __clang__
#define PATHFOLD_ACCESS(name) \
    void pathfold_real_##name(void *, void *) PATHFOLD_AS(__tsan_##name##_pc); \
    PATHFOLD_PLAIN void __tsan_##name(void *at) { pathfold_point(PATHFOLD_CALLER, 0), pathfold_real_##name(at, PATHFOLD_CALLER); }
#define PATHFOLD_ATOMIC(name) \
    long pathfold_##name(void *, void *, void *, void *, void *) PATHFOLD_AS(__tsan_##name); \
    PATHFOLD_PLAIN long pathfold_##name(void *a, void *b, void *c, void *d, void *e) { \
        return pathfold_point(PATHFOLD_CALLER, 0), pathfold_call(PATHFOLD_CALLER, "__tsan_" #name, a, b, c, d, e); \
    }
#define PATHFOLD_HOOKS(size, bits) \
    PATHFOLD_ACCESS(read##size) PATHFOLD_ACCESS(write##size) PATHFOLD_ATOMIC(bits##_load) PATHFOLD_ATOMIC(bits##_store) \
    PATHFOLD_ATOMIC(bits##_exchange) PATHFOLD_ATOMIC(bits##_fetch_add) PATHFOLD_ATOMIC(bits##_fetch_sub) \
    PATHFOLD_ATOMIC(bits##_fetch_and) PATHFOLD_ATOMIC(bits##_fetch_or) PATHFOLD_ATOMIC(bits##_fetch_xor) \
    PATHFOLD_ATOMIC(bits##_compare_exchange_strong) PATHFOLD_ATOMIC(bits##_compare_exchange_weak)
#elif defined __SANITIZE_ADDRESS__ && !defined __clang__
#define PATHFOLD_ACCESS(name, size) \
    PATHFOLD_PLAIN void __asan_##name##size(void *at) { pathfold_point(PATHFOLD_CALLER, 0), pathfold_real_##name(at, size); }
#define PATHFOLD_HOOKS(size, bits) PATHFOLD_ACCESS(load, size) PATHFOLD_ACCESS(store, size)
void pathfold_real_load(void *, long) PATHFOLD_AS(__asan_loadN);
void pathfold_real_store(void *, long) PATHFOLD_AS(__asan_storeN);
#else
#define PATHFOLD_HOOKS(size, bits)
#endif
PATHFOLD_HOOKS(1, atomic8) PATHFOLD_HOOKS(2, atomic16) PATHFOLD_HOOKS(4, atomic32) PATHFOLD_HOOKS(8, atomic64)

/* The others have their turns before the program ends. */
PATHFOLD_PLAIN static void pathfold_linger(void) {
    if (pathfold_self && !pathfold_self->has_ended && pathfold_turn + 1 < PATHFOLD_TURNS) pathfold_end_turn();
}

/* Whether a silent run misses the fault. That is in a child, to which this gives 0. */
PATHFOLD_PLAIN static int pathfold_misses(int is_any_enough) {
    static char said[1 << 18];
    void *messages = pathfold_tmpfile(), *output = pathfold_tmpfile();
    int child = messages && output ? pathfold_fork() : -1, status = 0;
    if (child < 0) return 0;
    if (child == 0) {
        pathfold_dup2(pathfold_fileno(output), 1);
        pathfold_dup2(pathfold_fileno(messages), 2);
        pathfold_setrlimit(4, (unsigned long[]){0, 0});
        pathfold_alarm(2);
        return 0;
    }
    pathfold_waitpid(child, &status, 0);
    long length = pathfold_pread(pathfold_fileno(messages), said, sizeof said - 1, 0);
    said[length > 0 ? length : 0] = 0;
    pathfold_fclose(messages), pathfold_fclose(output);
    return !(status && (pathfold_names(said, PATHFOLD_FAULT) || (is_any_enough && pathfold_names(said, "Sanitizer:"))));
}

/* A schedule names the line at which a thread stops, but not which of the accesses there. So each is tried in turn,
   for ten seconds at most. This returns in each trial, and at last with the choices that have shown the fault. */
PATHFOLD_PLAIN static void pathfold_search(int has_lines) {
    long begun = pathfold_syscall(__NR_times, 0);
    /* The compiler may give some code another line. So then any fault will do, and at last any line. */
    for (int round = has_lines ? 0 : 2; round < 3; round++) {
        pathfold_any_line = round == 2;
        for (int turn = 0; turn >= 0 && pathfold_syscall(__NR_times, 0) - begun < 333 * (round + 1);) {
            for (turn = 0; turn < PATHFOLD_TURNS; turn++) pathfold_has_stopped[turn] = 0;
            if (!pathfold_misses(round > 0)) return;
            while (--turn >= 0 && !pathfold_has_stopped[turn]) pathfold_skips[turn] = 0;
            if (turn >= 0) pathfold_skips[turn]++;
        }
        for (int turn = 0; turn < PATHFOLD_TURNS; turn++) pathfold_skips[turn] = 0;
    }
    pathfold_any_line = !has_lines;
}

/* Gives the room to leave on the stack, so that the program's variables last while it lingers. */
PATHFOLD_PLAIN static int pathfold_follow_schedule(void) {
    void *caller = PATHFOLD_CALLER;
    int has_lines = pathfold_symbolize && !pathfold_is_at(caller, ":0");
    pathfold_has_stopped = pathfold_mmap(0, sizeof pathfold_skips + 1, 3, 0x21, -1, 0);
    if (*PATHFOLD_FAULT) pathfold_search(has_lines);
    PATHFOLD_CALL("pthread_key_create", &pathfold_key, pathfold_end_thread);
    pathfold_atexit(pathfold_linger);
    pathfold_threads[0].may_run = 1;
    pathfold_threads[0].id = (void *)pathfold_call(caller, "pthread_self", 0, 0, 0, 0, 0);
    pathfold_begin_thread(pathfold_threads);
    return 1 << 16;
}
#else
#define pathfold_follow_schedule() 1
#endif

