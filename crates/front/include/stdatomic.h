/* Atomics. */
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT {0}
#define ATOMIC_BOOL_LOCK_FREE 2
#define ATOMIC_CHAR_LOCK_FREE 2
#define ATOMIC_CHAR16_T_LOCK_FREE 2
#define ATOMIC_CHAR32_T_LOCK_FREE 2
#define ATOMIC_WCHAR_T_LOCK_FREE 2
#define ATOMIC_SHORT_LOCK_FREE 2
#define ATOMIC_INT_LOCK_FREE 2
#define ATOMIC_LONG_LOCK_FREE 2
#define ATOMIC_LLONG_LOCK_FREE 2
#define ATOMIC_POINTER_LOCK_FREE 2
#define memory_order_relaxed 0
#define memory_order_consume 1
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5
#define atomic_init __c11_atomic_init
#define atomic_thread_fence __c11_atomic_thread_fence
#define atomic_signal_fence __c11_atomic_signal_fence
#define atomic_is_lock_free(value) __c11_atomic_is_lock_free(sizeof *(value))
#define kill_dependency(value) (value)
#define atomic_load __c11_atomic_load
#define atomic_load_explicit __c11_atomic_load_explicit
#define atomic_store __c11_atomic_store
#define atomic_store_explicit __c11_atomic_store_explicit
#define atomic_exchange __c11_atomic_exchange
#define atomic_exchange_explicit __c11_atomic_exchange_explicit
#define atomic_compare_exchange_strong __c11_atomic_compare_exchange_strong
#define atomic_compare_exchange_strong_explicit __c11_atomic_compare_exchange_strong_explicit
#define atomic_compare_exchange_weak __c11_atomic_compare_exchange_weak
#define atomic_compare_exchange_weak_explicit __c11_atomic_compare_exchange_weak_explicit
#define atomic_fetch_add __c11_atomic_fetch_add
#define atomic_fetch_add_explicit __c11_atomic_fetch_add_explicit
#define atomic_fetch_sub __c11_atomic_fetch_sub
#define atomic_fetch_sub_explicit __c11_atomic_fetch_sub_explicit
#define atomic_fetch_and __c11_atomic_fetch_and
#define atomic_fetch_and_explicit __c11_atomic_fetch_and_explicit
#define atomic_fetch_or __c11_atomic_fetch_or
#define atomic_fetch_or_explicit __c11_atomic_fetch_or_explicit
#define atomic_fetch_xor __c11_atomic_fetch_xor
#define atomic_fetch_xor_explicit __c11_atomic_fetch_xor_explicit
#define atomic_flag_test_and_set __c11_atomic_flag_test_and_set
#define atomic_flag_test_and_set_explicit __c11_atomic_flag_test_and_set_explicit
#define atomic_flag_clear __c11_atomic_flag_clear
#define atomic_flag_clear_explicit __c11_atomic_flag_clear_explicit
typedef int memory_order;
typedef _Atomic _Bool atomic_flag;
typedef _Atomic _Bool atomic_bool;
typedef _Atomic char atomic_char;
typedef _Atomic signed char atomic_schar;
typedef _Atomic unsigned char atomic_uchar;
typedef _Atomic short atomic_short;
typedef _Atomic unsigned short atomic_ushort;
typedef _Atomic int atomic_int;
typedef _Atomic unsigned atomic_uint;
typedef _Atomic long atomic_long;
typedef _Atomic unsigned long atomic_ulong;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
typedef _Atomic unsigned long atomic_size_t;
typedef _Atomic long atomic_intptr_t;
typedef _Atomic unsigned long atomic_uintptr_t;
typedef _Atomic long atomic_intmax_t;
typedef _Atomic unsigned long atomic_uintmax_t;
typedef _Atomic long atomic_ptrdiff_t;
typedef _Atomic int atomic_wchar_t;
typedef _Atomic unsigned short atomic_char16_t;
typedef _Atomic unsigned atomic_char32_t;
typedef _Atomic signed char atomic_int_least8_t;
typedef _Atomic unsigned char atomic_uint_least8_t;
typedef _Atomic short atomic_int_least16_t;
typedef _Atomic unsigned short atomic_uint_least16_t;
typedef _Atomic int atomic_int_least32_t;
typedef _Atomic unsigned int atomic_uint_least32_t;
typedef _Atomic long atomic_int_least64_t;
typedef _Atomic unsigned long atomic_uint_least64_t;
typedef _Atomic signed char atomic_int_fast8_t;
typedef _Atomic unsigned char atomic_uint_fast8_t;
typedef _Atomic long atomic_int_fast16_t;
typedef _Atomic unsigned long atomic_uint_fast16_t;
typedef _Atomic long atomic_int_fast32_t;
typedef _Atomic unsigned long atomic_uint_fast32_t;
typedef _Atomic long atomic_int_fast64_t;
typedef _Atomic unsigned long atomic_uint_fast64_t;
