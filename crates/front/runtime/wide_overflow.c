/* Checked arithmetic where an operand or the result has 128 bits, by sign and magnitude. */
#include <string.h>

typedef unsigned __int128 wide;

_Bool __builtin_wide_overflows(int operator, wide a, int a_is_signed, wide b, int b_is_signed, void *result,
                               int size, int is_signed) {
    wide value = operator == '+' ? a + b : operator == '-' ? a - b : a * b;
    memcpy(result, &value, size);
    int is_negative = a_is_signed && a >> 127, b_is_negative = b_is_signed && b >> 127;
    a = is_negative ? -a : a;
    b = b_is_negative ? -b : b;
    if (operator == '*') {
        if (a != 0 && b > (wide)-1 / a)
            return 1;
        is_negative ^= b_is_negative;
        value = a * b;
    } else if (is_negative == (b_is_negative ^ (operator == '-'))) {
        if (b > ~a)
            return 1;
        value = a + b;
    } else {
        is_negative ^= a < b;
        value = a < b ? b - a : a - b;
    }
    wide largest = (wide)-1 >> (128 - 8 * size + is_signed);
    return value > (!is_negative ? largest : is_signed ? largest + 1 : 0);
}
