int *pathfold_errno(void) PATHFOLD_AS(__errno_location);
int pathfold_fflush(void *) PATHFOLD_AS(fflush);
int pathfold_ftruncate(int, long) PATHFOLD_AS(ftruncate);

/* Uses up the first event of this name, whatever its spacing. An ellipsis stands for the end of a long call. */
static struct pathfold_event *pathfold_event(const char *pathfold_name) {
    for (struct pathfold_event *pathfold_it = pathfold_events; pathfold_it->name; pathfold_it++) {
        const char *pathfold_own = pathfold_it->name, *pathfold_at = pathfold_name;
        for (;; pathfold_own++, pathfold_at++) {
            while (*pathfold_own == ' ') pathfold_own++;
            while (*pathfold_at == ' ') pathfold_at++;
            if (!__builtin_strncmp(pathfold_own, "\342\200\246", 3)) {
                pathfold_own += 3;
                while (__builtin_strlen(pathfold_at) > __builtin_strlen(pathfold_own)) pathfold_at++;
            }
            if (!*pathfold_own || *pathfold_own != *pathfold_at) break;
        }
        if (!pathfold_it->is_used && *pathfold_own == *pathfold_at) {
            pathfold_it->is_used = 1;
            return pathfold_it;
        }
    }
    return 0;
}

long pathfold_outcome(const char *pathfold_name, int pathfold_error) {
    struct pathfold_event *pathfold_it = pathfold_event(pathfold_name);
    if (pathfold_it && pathfold_it->value && pathfold_error) {
        char pathfold_reason[1024];
        *pathfold_errno() = pathfold_error;
        for (pathfold_error = 1; pathfold_error < 64; pathfold_error++) {
            __builtin_snprintf(pathfold_reason, 1024, "%s with errno %d", pathfold_name, pathfold_error);
            struct pathfold_event *pathfold_why = pathfold_event(pathfold_reason);
            if (pathfold_why && pathfold_why->value) *pathfold_errno() = pathfold_error;
        }
    }
    return pathfold_it ? pathfold_it->value : 0;
}

/* A temporary file with the contents of this name, or an empty one. */
static void *pathfold_stream(struct pathfold_event *pathfold_it) {
    void *pathfold_file = pathfold_tmpfile();
    for (long pathfold_at = 0; pathfold_it && pathfold_at < pathfold_it->value; pathfold_at++)
        pathfold_fputc(pathfold_it->bytes[pathfold_at], pathfold_file);
    pathfold_fflush(pathfold_file);
    if (pathfold_it && pathfold_it->length > pathfold_it->value)
        pathfold_ftruncate(pathfold_fileno(pathfold_file), pathfold_it->length);
    pathfold_rewind(pathfold_file);
    return pathfold_file;
}

/* An input file is a temporary one from its first opening on, so that no real file is overwritten. */
const char *pathfold_path(const char *pathfold_name, const char *pathfold_real) {
    struct pathfold_event *pathfold_it = pathfold_event(pathfold_name);
    if (pathfold_it) {
        pathfold_it->real = __builtin_strdup(pathfold_real);
        __builtin_sprintf(pathfold_it->path, "/dev/fd/%d", pathfold_fileno(pathfold_stream(pathfold_it)));
        return pathfold_it->path;
    }
    for (pathfold_it = pathfold_events; pathfold_it->name; pathfold_it++)
        if (pathfold_it->real && !__builtin_strcmp(pathfold_it->real, pathfold_real)) return pathfold_it->path;
    return pathfold_real;
}

