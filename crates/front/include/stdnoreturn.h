/* Functions that do not return. */
#define noreturn _Noreturn
