// One of the six orders goes wrong.
#include <assert.h>

int median(int a, int b, int c) {
    if (a < b) {
        if (b < c)
            return b;
        return a < c ? c : a;
    }
    if (a < c)
        return a;
    return b;
}

void check(int a, int b, int c) {
    int m = median(a, b, c);
    int below = (a < m) + (b < m) + (c < m);
    int above = (a > m) + (b > m) + (c > m);
    assert(below <= 1 && above <= 1);
}
