/* An old home of the allocation functions. */
#include <stdlib.h>
void *memalign(size_t, size_t);
