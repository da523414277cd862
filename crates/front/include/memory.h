/* An old home of the memory functions. */
#include <string.h>
