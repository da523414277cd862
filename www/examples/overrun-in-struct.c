// The copy on line 17 never leaves the
// struct, but it overruns the member.
#include <stdlib.h>
#include <string.h>

struct parcel {
    char label[8];
    int weight;
};

const char *town = "Aberystwyth";

int main(void) {
    struct parcel box;
    box.weight = 3;
    if (rand() % 2)
        memcpy(box.label, town,
               sizeof box);
    else
        memcpy(box.label, town,
               sizeof box.label);
    return box.weight;
}
