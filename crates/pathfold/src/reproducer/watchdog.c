void *pathfold_signal(int, void (*)(int)) PATHFOLD_AS(signal);
unsigned pathfold_alarm(unsigned) PATHFOLD_AS(alarm);
int pathfold_dprintf(int, const char *, ...) PATHFOLD_AS(dprintf);

static const char *pathfold_last_words;

static void pathfold_stop(int pathfold_number) {
    pathfold_dprintf(2, "\n%s", pathfold_last_words);
    __builtin__Exit(1);
}

__attribute__((unused)) static void pathfold_stop_soon(const char *pathfold_words) {
    pathfold_last_words = pathfold_words;
    pathfold_signal(14, pathfold_stop);
    pathfold_alarm(1);
}

