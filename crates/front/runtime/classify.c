/* The classes of floating-point numbers, numbered as FP_NAN to FP_NORMAL are. */
#include <float.h>

#define CLASSIFY(x, least, greatest) \
    ((x == x) + ((x >= -greatest) & (x <= greatest)) * (1 + (x != 0) + ((x >= least) | (x <= -least))))

int __builtin_classifyf(float x) { return CLASSIFY(x, FLT_MIN, FLT_MAX); }
int __builtin_classify(double x) { return CLASSIFY(x, DBL_MIN, DBL_MAX); }
int __builtin_classifyl(long double x) { return CLASSIFY(x, LDBL_MIN, LDBL_MAX); }

int __builtin_infinity_sign(long double x) { return (x > LDBL_MAX) - (x < -LDBL_MAX); }

int __builtin_signbit(double x) {
    union { double real; unsigned long bits; } both = {x};
    return both.bits >> 63;
}

/* 1 for less or greater, 2 for equal, and 0 if either is a NaN. */
int __builtin_order(long double x, long double y) { return (x < y) + (x > y) + 2 * (x == y); }
