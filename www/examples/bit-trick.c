// Two ways to test for a power of two.
// They agree on all inputs but one.
#include <assert.h>

void compare(unsigned char x) {
    int bits = 0;
    for (int i = 0; i < 8; i++)
        bits += x >> i & 1;
    int trick = (x & (x - 1)) == 0;
    assert(trick == (bits == 1));
}
