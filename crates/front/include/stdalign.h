/* Alignment. `alignas` and `alignof` are keywords. */
#define __alignas_is_defined 1
#define __alignof_is_defined 1
