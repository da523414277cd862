/* Common definitions. */
#include <pathfold/types.h>
#define offsetof(type, member) __builtin_offsetof(type, member)
typedef struct { long long __integer; long double __float; } max_align_t;
