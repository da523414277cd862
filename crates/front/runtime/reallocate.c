/* Growing an array without letting its size wrap around. */
#include <errno.h>
#include <stdlib.h>

void *reallocarray(void *old, size_t count, size_t each) {
    if (each != 0 && count > -1UL / each) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(old, count * each);
}
