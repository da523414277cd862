// Both functions fork, and both write
// only to their own variables: four
// paths fold into one.
#include <stdlib.h>
#include <string.h>

const char *town = "Aberystwyth";

void good(void) {
    char label[8];
    if (rand() % 2)
        memcpy(label, town, 8);
    else
        memcpy(label, town, 4);
}

void bad(void) {
    char label[8];
    if (rand() % 2)
        memcpy(label, town, 12);
    else
        memcpy(label, town, 8);
}

int main(void) {
    good();
    bad();
}
