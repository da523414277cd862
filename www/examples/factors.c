// Few paths, and one hard question. The
// page's own solver hands it to Z3.
#include <assert.h>

void factor(unsigned p, unsigned q) {
    unsigned long product = p;
    product *= q;
    if (p > 1 && p < q && q < 65536)
        assert(product != 21906299);
}
