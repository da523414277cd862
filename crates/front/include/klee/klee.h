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
float klee_get_valuef(float);
double klee_get_valued(double);
long klee_get_valuel(long);
long long klee_get_valuell(long long);
int klee_get_value_i32(int);
long klee_get_value_i64(long);
size_t klee_get_obj_size(void *);
int klee_get_errno(void);
void klee_check_memory_access(const void *, size_t);
void klee_define_fixed_object(void *, size_t);
void klee_mark_global(void *);
void klee_set_forking(unsigned);
void klee_stack_trace(void);
void klee_open_merge(void);
void klee_close_merge(void);
void klee_print_range(const char *, int);
void klee_posix_prefer_cex(void *, unsigned long);
void klee_prefer_cex(void *, unsigned long);
void klee_print_expr(const char *, ...);
void klee_warning(const char *);
void klee_warning_once(const char *);
_Noreturn void klee_abort(void);
_Noreturn void klee_silent_exit(int);
_Noreturn void klee_report_error(const char *, int, const char *, const char *);
