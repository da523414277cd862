// The freed entry seems to flow to the
// last line, but no path takes it there.
// Make `failed != 0` into `failed == 0`.
#include <stdlib.h>

int *shelf;

int store(int *entry, int room) {
    if (room <= 0) {
        free(entry);
        return -1;
    }
    shelf = entry;
    return 0;
}

int enrol(int room) {
    int *entry = malloc(sizeof *entry);
    *entry = 1;
    int failed = store(entry, room);
    if (failed != 0)
        return 0;
    return *entry;
}
