/* Diagnostics. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __pathfold_assert(!!(__VA_ARGS__), #__VA_ARGS__)
#endif
void __pathfold_assert(int, const char *);
_Noreturn void __assert_fail(const char *, const char *, unsigned, const char *);
