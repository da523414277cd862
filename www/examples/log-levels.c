// The first report may be forgotten.
// The second tests a value that lives
// on, so its paths must stay apart.
#include <stdio.h>
#include <stdlib.h>

void report(int level) {
    if (level > 2)
        puts("warning");
    else
        puts("note");
}

int run(int load) {
    report(rand());
    report(load);
    return 100 / load;
}
