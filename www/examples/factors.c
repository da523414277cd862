// Few paths, and one hard question. The
// solver has to take it bit by bit.
#include <assert.h>

void factor(unsigned p, unsigned q) {
    unsigned long product = p;
    product *= q;
    if (p > 1 && p < q && q < 65536)
        assert(product != 21906299);
}
