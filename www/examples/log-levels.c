// The sensor's reading is forgotten, so
// its paths merge. The load lives on,
// so its paths must stay apart.
#include <stdio.h>
#include <stdlib.h>

void report(int level) {
    puts(level > 2 ? "high" : "low");
}

void report_sensor(void) {
    report(rand());
}

int run(int load) {
    report_sensor();
    report(load);
    return 100 / load;
}
