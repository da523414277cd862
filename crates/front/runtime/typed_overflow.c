/* The overflow built-ins of GCC that have fixed types. */

_Bool __builtin_sadd_overflow(int a, int b, int *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_saddl_overflow(long a, long b, long *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_saddll_overflow(long long a, long long b, long long *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_uadd_overflow(unsigned int a, unsigned int b, unsigned int *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_uaddl_overflow(unsigned long a, unsigned long b, unsigned long *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_uaddll_overflow(unsigned long long a, unsigned long long b, unsigned long long *result) {
    return __builtin_add_overflow(a, b, result);
}

_Bool __builtin_ssub_overflow(int a, int b, int *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_ssubl_overflow(long a, long b, long *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_ssubll_overflow(long long a, long long b, long long *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_usub_overflow(unsigned int a, unsigned int b, unsigned int *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_usubl_overflow(unsigned long a, unsigned long b, unsigned long *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_usubll_overflow(unsigned long long a, unsigned long long b, unsigned long long *result) {
    return __builtin_sub_overflow(a, b, result);
}

_Bool __builtin_smul_overflow(int a, int b, int *result) {
    return __builtin_mul_overflow(a, b, result);
}

_Bool __builtin_smull_overflow(long a, long b, long *result) {
    return __builtin_mul_overflow(a, b, result);
}

_Bool __builtin_smulll_overflow(long long a, long long b, long long *result) {
    return __builtin_mul_overflow(a, b, result);
}

_Bool __builtin_umul_overflow(unsigned int a, unsigned int b, unsigned int *result) {
    return __builtin_mul_overflow(a, b, result);
}

_Bool __builtin_umull_overflow(unsigned long a, unsigned long b, unsigned long *result) {
    return __builtin_mul_overflow(a, b, result);
}

_Bool __builtin_umulll_overflow(unsigned long long a, unsigned long long b, unsigned long long *result) {
    return __builtin_mul_overflow(a, b, result);
}
