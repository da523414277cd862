/* What the compiler defines before every file. */
#define __STDC__ 1
#define __STDC_VERSION__ 201710L
#define __STDC_HOSTED__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __STDC_NO_COMPLEX__ 1
#define __PATHFOLD__ 1
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GNUC_STDC_INLINE__ 1
#define __NO_INLINE__ 1
#define __VERSION__ "Pathfold"
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __LP64__ 1
#define _LP64 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __ORDER_PDP_ENDIAN__ 3412
#define __FLOAT_WORD_ORDER__ 1234
#define __amd64 1
#define __STDC_IEC_559__ 1
#define __STDC_ISO_10646__ 201706L
#define __FINITE_MATH_ONLY__ 0
#define __REGISTER_PREFIX__
#include <pathfold/ranges.h>
#define __USER_LABEL_PREFIX__
/* Fixed, so that a run can be repeated. */
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"
#define __has_attribute(name) __pathfold_has_##name
#define __pathfold_has_cleanup 1
#define __pathfold_has___cleanup__ 1
#define __has_c_attribute(name) 0
#define __has_builtin(name) 0

#define __builtin_expect(value, likely) ((long)(value))
#define __builtin_prefetch(address, ...) ((void)(address))
#define __builtin_assume_aligned(address, ...) ((void *)(address))
#define __builtin_object_size(address, kind) ((kind) & 2 ? 0UL : -1UL)
#define __builtin_trap() __builtin_abort()
#define __builtin_inf() (1.0 / 0.0)
#define __builtin_inff() (1.0f / 0.0f)
#define __builtin_infl() (1.0L / 0.0L)
#define __builtin_huge_val __builtin_inf
#define __builtin_huge_valf __builtin_inff
#define __builtin_huge_vall __builtin_infl
#define __builtin_nan(payload) (0.0 / 0.0)
#define __builtin_nanf(payload) (0.0f / 0.0f)
#define __builtin_nanl(payload) (0.0L / 0.0L)
#define __pathfold_classify(x) \
    _Generic((x), float: __builtin_classifyf(x), long double: __builtin_classifyl(x), default: __builtin_classify(x))
#define __builtin_isnan(x) (__pathfold_classify(x) == 0)
#define __builtin_isinf(x) (__pathfold_classify(x) == 1)
#define __builtin_isinf_sign(x) __builtin_infinity_sign(x)
#define __builtin_isfinite(x) (__pathfold_classify(x) > 1)
#define __builtin_isnormal(x) (__pathfold_classify(x) == 4)
#define __builtin_fpclassify(nan, inf, normal, subnormal, zero, x) \
    ((int[]){nan, inf, zero, subnormal, normal}[__pathfold_classify(x)])
#define __builtin_isgreater(x, y) ((x) > (y))
#define __builtin_isgreaterequal(x, y) ((x) >= (y))
#define __builtin_isless(x, y) ((x) < (y))
#define __builtin_islessequal(x, y) ((x) <= (y))
#define __builtin_islessgreater(x, y) (__builtin_order(x, y) & 1)
#define __builtin_isunordered(x, y) (__builtin_order(x, y) == 0)
#define __pathfold_is_signed(x) ((__typeof__(x))-1 < 0)
#define __pathfold_overflow(operator, a, b, result) \
    __builtin_choose_expr(sizeof((a) + (b) + *(result)) > 8, \
                          __pathfold_checked(__builtin_wide_overflows, operator, a, b, result), \
                          __pathfold_checked(__builtin_overflows, operator, a, b, result))
#define __pathfold_checked(function, operator, a, b, result) \
    function(operator, (a), __pathfold_is_signed(a), (b), __pathfold_is_signed(b), (result), sizeof *(result), \
             __pathfold_is_signed(*(result)))
#define __builtin_add_overflow(a, b, result) __pathfold_overflow('+', a, b, result)
#define __builtin_sub_overflow(a, b, result) __pathfold_overflow('-', a, b, result)
#define __builtin_mul_overflow(a, b, result) __pathfold_overflow('*', a, b, result)

typedef char *__builtin_va_list;
typedef _Bool bool;
typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;
typedef float _Float32;
typedef double _Float64;
typedef double _Float32x;
typedef long double _Float64x;
typedef __float128 _Float128;
