/* Memory that lasts until the function returns. */
#include <pathfold/types.h>
void *alloca(size_t);
