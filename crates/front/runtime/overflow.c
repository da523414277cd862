/* Checked arithmetic on two integers of any type, computed in 128 bits. No branch here
   depends on the operands, so that symbolic ones do not fork. */

typedef unsigned long word;

static word negated_if(word is_negative, word value) { return (value ^ -is_negative) + is_negative; }

word __builtin_high_product(word a, word b) {
    word a_low = (unsigned)a, a_high = a >> 32, b_low = (unsigned)b, b_high = b >> 32;
    word middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (unsigned)middle) >> 32);
}

_Bool __builtin_overflows(int operator, word a, int a_is_signed, word b, int b_is_signed, void *result, int size,
                          int is_signed) {
    /* The two halves of a number of 128 bits. */
    word a_is_negative = a >> 63 & a_is_signed, b_is_negative = b >> 63 & b_is_signed, low, high;
    word is_huge = 0;
    if (operator == '+') {
        low = a + b;
        high = (low < a) - a_is_negative - b_is_negative;
    } else if (operator == '-') {
        low = a - b;
        high = b_is_negative - a_is_negative - (a < b);
    } else {
        word left = negated_if(a_is_negative, a), right = negated_if(b_is_negative, b);
        is_huge = __builtin_high_product(left, right) != 0;
        low = a * b;
        high = -((a_is_negative ^ b_is_negative) & (low != 0));
    }
    if (size == 1)
        *(unsigned char *)result = low;
    else if (size == 2)
        *(unsigned short *)result = low;
    else if (size == 4)
        *(unsigned *)result = low;
    else
        *(word *)result = low;
    int unused = 64 - 8 * size;
    word stored = is_signed ? (word)((long)(low << unused) >> unused) : low << unused >> unused;
    return is_huge | (stored != low) | (high != -(stored >> 63 & is_signed));
}
