/* Atomic objects can be declared. A path that uses one is cut. */
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT {0}
#define memory_order_relaxed 0
#define memory_order_consume 1
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5
#define atomic_init __atomic_init
#define atomic_thread_fence __atomic_thread_fence
#define atomic_signal_fence __atomic_signal_fence
#define atomic_is_lock_free __atomic_is_lock_free
#define atomic_load __atomic_load
#define atomic_load_explicit __atomic_load_explicit
#define atomic_store __atomic_store
#define atomic_store_explicit __atomic_store_explicit
#define atomic_exchange __atomic_exchange
#define atomic_exchange_explicit __atomic_exchange_explicit
#define atomic_compare_exchange_strong __atomic_compare_exchange_strong
#define atomic_compare_exchange_strong_explicit __atomic_compare_exchange_strong_explicit
#define atomic_compare_exchange_weak __atomic_compare_exchange_weak
#define atomic_compare_exchange_weak_explicit __atomic_compare_exchange_weak_explicit
#define atomic_fetch_add __atomic_fetch_add
#define atomic_fetch_add_explicit __atomic_fetch_add_explicit
#define atomic_fetch_sub __atomic_fetch_sub
#define atomic_fetch_sub_explicit __atomic_fetch_sub_explicit
#define atomic_fetch_and __atomic_fetch_and
#define atomic_fetch_and_explicit __atomic_fetch_and_explicit
#define atomic_fetch_or __atomic_fetch_or
#define atomic_fetch_or_explicit __atomic_fetch_or_explicit
#define atomic_fetch_xor __atomic_fetch_xor
#define atomic_fetch_xor_explicit __atomic_fetch_xor_explicit
#define atomic_flag_test_and_set __atomic_flag_test_and_set
#define atomic_flag_test_and_set_explicit __atomic_flag_test_and_set_explicit
#define atomic_flag_clear __atomic_flag_clear
#define atomic_flag_clear_explicit __atomic_flag_clear_explicit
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
