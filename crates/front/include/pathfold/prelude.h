/* What the compiler defines before every file. */
#define __STDC__ 1
#define __STDC_VERSION__ 201710L
#define __STDC_HOSTED__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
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
#define __CHAR_BIT__ 8
#define __FLT_EVAL_METHOD__ 0
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __LONG_LONG_MAX__ 9223372036854775807LL
#define __SIZE_MAX__ 18446744073709551615UL
#define __PTRDIFF_MAX__ __LONG_MAX__
#define __WCHAR_MAX__ __INT_MAX__
#define __WCHAR_MIN__ (-__INT_MAX__-1)
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG_DOUBLE__ 16
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __INTMAX_TYPE__ long
#define __WCHAR_TYPE__ int
#define __WINT_TYPE__ unsigned
#define __INT16_TYPE__ short
#define __INT32_TYPE__ int
#define __INT64_TYPE__ long
#define __UINT32_TYPE__ unsigned
#define __INT8_TYPE__ signed char
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ unsigned short
#define __UINT64_TYPE__ unsigned long
#define __SIZE_TYPE__ unsigned long
#define __UINTPTR_TYPE__ unsigned long
#define __UINTMAX_TYPE__ unsigned long
#define __FLT_MANT_DIG__ 24
#define __FLT_MIN_EXP__ (-125)
#define __FLT_MAX_EXP__ 128
#define __FLT_MAX__ 0x1.fffffep127F
#define __FLT_MIN__ 0x1p-126F
#define __FLT_EPSILON__ 0x1p-23F
#define __DBL_MANT_DIG__ 53
#define __DBL_MIN_EXP__ (-1021)
#define __DBL_MAX_EXP__ 1024
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __LDBL_MANT_DIG__ 64
#define __LDBL_MIN_EXP__ (-16381)
#define __LDBL_MAX_EXP__ 16384
#define __LDBL_MAX__ 0x1.fffffffffffffffep16383L
#define __LDBL_MIN__ 0x1p-16382L
#define __LDBL_EPSILON__ 0x1p-63L
#define __USER_LABEL_PREFIX__
/* Fixed, so that a run can be repeated. */
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"
#define __has_attribute(name) 0
#define __has_c_attribute(name) 0
#define __has_builtin(name) 0

#define __builtin_va_end(list) ((void)(list))
#define __builtin_va_copy(to, from) ((void)((to) = (from)))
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
    __builtin_overflows(operator, (a), __pathfold_is_signed(a), (b), __pathfold_is_signed(b), (result), \
                        sizeof *(result), __pathfold_is_signed(*(result)))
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
