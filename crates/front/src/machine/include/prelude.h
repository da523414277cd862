/* What the compiler also defines when it reads the machine's headers. */
/* The analyses know isdigit and its kin as functions, and not the tables behind glibc's macros. */
#define __NO_CTYPE 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1
#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1
#define __GCC_ATOMIC_BOOL_LOCK_FREE 2
#define __GCC_ATOMIC_CHAR_LOCK_FREE 2
#define __GCC_ATOMIC_SHORT_LOCK_FREE 2
#define __GCC_ATOMIC_INT_LOCK_FREE 2
#define __GCC_ATOMIC_LONG_LOCK_FREE 2
#define __GCC_ATOMIC_LLONG_LOCK_FREE 2
#define __GCC_ATOMIC_POINTER_LOCK_FREE 2
#define __BASE_FILE__ __FILE__
#define __has_cpp_attribute(name) 0

/* The attributes that change what a program means. */
#define __pathfold_has_aligned 1
#define __pathfold_has___aligned__ 1
#define __pathfold_has_constructor 1
#define __pathfold_has___constructor__ 1
#define __pathfold_has_destructor 1
#define __pathfold_has___destructor__ 1
#define __pathfold_has_mode 1
#define __pathfold_has___mode__ 1
#define __pathfold_has_noreturn 1
#define __pathfold_has___noreturn__ 1
#define __pathfold_has_packed 1
#define __pathfold_has___packed__ 1
#define __pathfold_has_weak 1
#define __pathfold_has___weak__ 1

#undef __has_builtin
#define __has_builtin(name) __pathfold_has##name
#define __pathfold_has__builtin_add_overflow 1
#define __pathfold_has__builtin_sub_overflow 1
#define __pathfold_has__builtin_mul_overflow 1
#define __pathfold_has__builtin_expect 1
#define __pathfold_has__builtin_trap 1
#define __pathfold_has__builtin_unreachable 1

#define __builtin_add_overflow_p(a, b, like) __builtin_add_overflow(a, b, &(__typeof__(((void)0, (like)))){0})
#define __builtin_sub_overflow_p(a, b, like) __builtin_sub_overflow(a, b, &(__typeof__(((void)0, (like)))){0})
#define __builtin_mul_overflow_p(a, b, like) __builtin_mul_overflow(a, b, &(__typeof__(((void)0, (like)))){0})
#define __builtin_dynamic_object_size __builtin_object_size
#define __builtin_expect_with_probability(value, likely, probability) ((long)(value))
#define __builtin_isnanf __builtin_isnan
#define __builtin_isnanl __builtin_isnan
#define __builtin_signbitf __builtin_signbit
#define __builtin_signbitl __builtin_signbit

/* They change nothing, so a lazy search can pass them. */
void __builtin_cpu_init(void);
void __builtin_ia32_pause(void);
int __builtin_cpu_is(const char *);
int __builtin_cpu_supports(const char *);
void *__builtin_frame_address(unsigned);
void *__builtin_return_address(unsigned);
