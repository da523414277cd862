/* The calls of KLEE. */
#include <pathfold/types.h>
#define klee_assert(condition) __pathfold_assert(!!(condition), #condition)
void __pathfold_assert(int, const char *);
void klee_make_symbolic(void *, size_t, const char *);
void klee_assume(unsigned long);
int klee_int(const char *);
int klee_range(int, int, const char *);
unsigned long klee_choose(unsigned long);
unsigned klee_is_symbolic(unsigned long);
void klee_prefer_cex(void *, unsigned long);
void klee_print_expr(const char *, ...);
void klee_warning(const char *);
void klee_warning_once(const char *);
_Noreturn void klee_abort(void);
_Noreturn void klee_silent_exit(int);
_Noreturn void klee_report_error(const char *, int, const char *, const char *);
