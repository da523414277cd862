// Programs that several files of tests use.

/** A merge, and then a fault that only Z3 can find: it has to invert a hash that passes through a double. */
export const HASH = `#include <assert.h>
unsigned nondet_uint(void);
void toss(void) {
    unsigned coin = nondet_uint();
    if (coin > 9) coin = 0;
}
int main(void) {
    toss();
    unsigned key = nondet_uint();
    if (key == 0) return 0;
    unsigned hash = (key ^ key << 7) + ((unsigned)(double)key ^ key >> 11);
    assert((hash ^ hash >> 5) + key != 0xc0ffee);
    return 0;
}`;

/** An infeasible side on line 5, which is also dead code, and a fault for x = 7. */
export const NESTED = `int nondet_int(void);
int main(void) {
    int x = nondet_int();
    if (x > 5) {
        if (x < 3)
            return 1;
        return 100 / (x - 7);
    }
    return 0;
}`;

/** Counts the positive ones among `N` inputs: nothing merges at an exit, and much at joins. */
export const COUNTING = `int nondet_int(void);
int main(void) {
    int count = 0;
    for (int i = 0; i < N; i++)
        if (nondet_int() > 0) count++;
    return count;
}`;

/** A fault that is found at once, and then more work than any test waits for. No proof covers `ungetc`. */
export const ENDLESS = `#include <stdio.h>
int nondet_int(void);
int main(void) {
    int quotient = 100 / nondet_int();
    ungetc('a', stdin);
    for (unsigned long i = 0; ; i++) quotient ^= 1;
}`;
