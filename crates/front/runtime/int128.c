/* Integers of 128 bits, as two words. Only division branches on its operands, so that symbolic ones
   seldom fork. A fault is raised by a narrow operation that has the same fault. */

typedef unsigned long word;
typedef struct { word low, high; } wide;

word __builtin_high_product(word, word);

static int overflow_if(int fault) { return __INT_MAX__ + fault; }

static word sign_mask(word value) { return (long)value >> 63; }

static word pick(word mask, word then, word otherwise) { return (then & mask) | (otherwise & ~mask); }

static wide negated_if(word mask, wide a) { return (wide){(a.low ^ mask) - mask, (a.high ^ mask) + (mask & (a.low == 0))}; }

/* Whether it is a `long`. */
static int is_narrow(wide a) { return a.high == sign_mask(a.low); }

int __int128_equal(wide a, wide b, int is_signed) { return (a.low == b.low) & (a.high == b.high); }

int __int128_less(wide a, wide b, int is_signed) {
    return (is_signed ? (long)a.high < (long)b.high : a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

int __int128_greater(wide a, wide b, int is_signed) { return __int128_less(b, a, is_signed); }

wide __int128_and(wide a, wide b, int is_signed) { return (wide){a.low & b.low, a.high & b.high}; }
wide __int128_or(wide a, wide b, int is_signed) { return (wide){a.low | b.low, a.high | b.high}; }
wide __int128_xor(wide a, wide b, int is_signed) { return (wide){a.low ^ b.low, a.high ^ b.high}; }

wide __int128_add(wide a, wide b, int is_signed) {
    word low = a.low + b.low, high = a.high + b.high + (low < a.low);
    if (is_signed)
        overflow_if(((a.high ^ high) & (b.high ^ high)) >> 63);
    return (wide){low, high};
}

wide __int128_subtract(wide a, wide b, int is_signed) {
    word high = a.high - b.high - (a.low < b.low);
    if (is_signed)
        overflow_if(((a.high ^ b.high) & (a.high ^ high)) >> 63);
    return (wide){a.low - b.low, high};
}

static int product_overflows(wide a, wide b) {
    word is_negative = (a.high ^ b.high) >> 63;
    a = negated_if(sign_mask(a.high), a);
    b = negated_if(sign_mask(b.high), b);
    word cross = a.high * b.low + a.low * b.high, high = __builtin_high_product(a.low, b.low) + cross;
    word lost = __builtin_high_product(a.high, b.low) | __builtin_high_product(a.low, b.high);
    wide largest = {is_negative - 1, __LONG_MAX__ + is_negative};
    return ((a.high != 0) & (b.high != 0)) | (lost != 0) | (high < cross) | __int128_less(largest, (wide){a.low * b.low, high}, 0);
}

wide __int128_multiply(wide a, wide b, int is_signed) {
    word low = a.low * b.low, high = __builtin_high_product(a.low, b.low) + a.high * b.low + a.low * b.high;
    if (!is_signed)
        return (wide){low, high};
    word are_narrow = -(word)(is_narrow(a) & is_narrow(b));
    overflow_if(!are_narrow & product_overflows(a, b));
    /* This changes nothing, but it shows the solver the sign and the range of the product of two `long`s. */
    word is_negative = sign_mask(a.high ^ b.high) & sign_mask(high);
    word is_possible = -(word)((high ^ is_negative) <= 1UL << 62);
    return (wide){low, high & (is_possible | ~are_narrow)};
}

static int check_count(word count) { return 1U << (count >= 128) * 32; }

wide __int128_shift_right(wide a, word count, int is_signed) {
    check_count(count);
    word step = count & 63, is_far = -(count >> 6), fill = is_signed ? sign_mask(a.high) : 0;
    word low = a.low >> step | a.high << 1 << (63 - step), high = a.high >> step | fill << 1 << (63 - step);
    return (wide){pick(is_far, high, low), pick(is_far, fill, high)};
}

wide __int128_shift_left(wide a, word count, int is_signed) {
    check_count(count);
    if (is_signed) {
        (void)((long)sign_mask(a.high) << 0);
        overflow_if(__int128_less(__int128_shift_right((wide){-1, __LONG_MAX__}, count, 0), a, 0));
    }
    word step = count & 63, is_far = -(count >> 6);
    word low = a.low << step, high = a.high << step | a.low >> 1 >> (63 - step);
    return (wide){low & ~is_far, pick(is_far, low, high)};
}

/* Long division without signs, a bit at a time. The quotient takes the place of `a`. */
static wide divide_magnitudes(wide a, wide b, int wants_rest) {
    if ((a.high | b.high) == 0)
        return (wide){wants_rest ? a.low % b.low : a.low / b.low, 0};
    word a_low = a.low, a_high = a.high, b_low = b.low, b_high = b.high, low = 0, high = 0;
    for (int step = 0; step < 128; step++) {
        high = high << 1 | low >> 63;
        low = low << 1 | a_high >> 63;
        a_high = a_high << 1 | a_low >> 63;
        word goes = (high > b_high) | ((high == b_high) & (low >= b_low));
        a_low = a_low << 1 | goes;
        high -= (b_high + (low < b_low)) & -goes;
        low -= b_low & -goes;
    }
    if (!wants_rest)
        return (wide){a_low, a_high};
    /* This changes nothing, but it shows the solver that the rest is less than the divisor. */
    high &= -(word)(b_high != 0);
    word is_less = -(word)__int128_less((wide){low, high}, b, 0);
    return (wide){low & is_less, high & is_less};
}

static wide divide(wide a, wide b, int is_signed, int wants_rest) {
    (void)(1U / ((b.low | b.high) != 0));
    if (!is_signed)
        return divide_magnitudes(a, b, wants_rest);
    overflow_if((a.low == 0) & (a.high == 1UL << 63) & ((b.low & b.high) == -1UL));
    word a_sign = sign_mask(a.high), b_sign = sign_mask(b.high);
    wide result = divide_magnitudes(negated_if(a_sign, a), negated_if(b_sign, b), wants_rest);
    return negated_if(wants_rest ? a_sign : a_sign ^ b_sign, result);
}

wide __int128_divide(wide a, wide b, int is_signed) { return divide(a, b, is_signed, 0); }
wide __int128_remainder(wide a, wide b, int is_signed) { return divide(a, b, is_signed, 1); }

wide __int128_from_word(word value, int is_signed) { return (wide){value, is_signed ? sign_mask(value) : 0}; }
word __int128_to_word(wide a) { return a.low; }
word __int128_to_count(wide a) { return a.low | -(word)(a.high != 0); }

/* One of the narrow conversions faults if the whole does not fit. */
#define FROM_FLOAT \
    word sign = -(word)(value <= -1); \
    (void)(is_signed ? (long)(value * 0x1p-64) : (word)(value * (value < 0))); \
    __typeof__(value) size = value * (1 - 2 * (value < 0)); \
    word high = size * 0x1p-64; \
    return negated_if(sign, (wide){size - high * (__typeof__(value))0x1p64, high});

wide __int128_from_double(double value, int is_signed) { FROM_FLOAT }
wide __int128_from_long_double(long double value, int is_signed) { FROM_FLOAT }

/* The upper 64 significant bits, with a last one that stands for the others, are rounded only once. */
#define TO_FLOAT(type) \
    word sign = is_signed ? sign_mask(a.high) : 0; \
    a = negated_if(sign, a); \
    word count = 64 - __builtin_clzl(a.high), half = count / 2; \
    word top = __int128_shift_right(a, count, 0).low | (__int128_shift_left(a, 64 - count, 0).low != 0); \
    return (type)top * (1UL << half) * (1UL << (count - half)) * (long)(sign | 1);

float __int128_to_float(wide a, int is_signed) { TO_FLOAT(float) }
double __int128_to_double(wide a, int is_signed) { TO_FLOAT(double) }

long double __int128_to_long_double(wide a, int is_signed) {
    return (is_signed ? (long double)(long)a.high : a.high) * 0x1p64L + a.low;
}
